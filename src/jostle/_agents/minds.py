"""The built-in minds: one that follows a script, and one that weighs its options."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any

from jostle._agents import checks
from jostle._agents.actions import Intention, described
from jostle._agents.agent import Agent, Mind, heeds, worth
from jostle._core.errors import JostleError


class Scripted(Mind):
    """Does its steps in order, each once it believes what the step needs.

    A step that is called off gives way to its `otherwise`. A script that is given to a second
    agent is copied for it, and starts from the top.
    """

    _owner: Agent | None = None

    def __init__(self, steps: Iterable[Intention], *, repeat: bool = False) -> None:
        self._steps = checks.listed("a script", steps, Intention)
        self.repeat = checks.flag("repeat", repeat)
        self._next = 0
        self._last: tuple[int, int, float] | None = None
        """The step last begun, how many times `otherwise` was followed, and when."""

    @property
    def steps(self) -> tuple[Intention, ...]:
        return self._steps

    def decide(self, agent: Agent) -> Intention | None:
        place = self._fallback(agent)
        if place is None:
            if not self.steps or (self._next >= len(self.steps) and not self.repeat):
                return None
            place = (self._next % len(self.steps), 0)
        step = self._at(*place)
        if step is None or not _ready(agent, step):
            return None
        self._next, self._last = place[0] + 1, (*place, agent.time_s)
        return step

    def _fallback(self, agent: Agent) -> tuple[int, int] | None:
        if self._last is None:
            return None
        index, depth, begun_s = self._last
        step = self._at(index, depth)
        called_off = any(each == step and time_s >= begun_s for each, time_s in agent._dropped)
        return (index, depth + 1) if called_off and step and step.otherwise else None

    def _at(self, index: int, depth: int) -> Intention | None:
        step: Intention | None = self.steps[index]
        for _ in range(depth):
            step = step and step.otherwise
        return step

    def state(self) -> Any:
        return {"next": self._next, "last": self._last and list(self._last)}

    def restore(self, state: Any) -> None:
        self._next, self._last = int(state["next"]), None
        if state["last"]:
            index, depth, begun_s = state["last"]
            self._last = (range(len(self.steps))[index], int(depth), float(begun_s))


class Utility(Mind):
    """Picks the option with the most expected worth, if any is worth something.

    It passes over what it has just called off, and what would change nothing that it believes.
    Calls and pointing from those it likes sway it by its `heed`, and a refusal by its fear.
    """

    def __init__(
        self,
        options: Iterable[Intention] | Callable[[Agent], Iterable[Intention]],
        *,
        sulk_s: float = 3.0,
    ) -> None:
        self.options = options if callable(options) else checks.listed("a mind", options, Intention)
        self.sulk_s = checks.number("sulk_s", sulk_s, 0.0)

    def score(self, agent: Agent, option: Intention) -> float:
        """Override this to weigh options in another way."""
        gain, loss = worth(agent, option)
        chance = max(0.0, min(1.0, (option.confidence + agent.form) / 100.0))
        return chance * gain + (1.0 - chance) * loss + _sway(agent, option)

    def decide(self, agent: Agent) -> Intention | None:
        options = self.options
        if callable(options):
            options = checks.listed(f"{agent.name}'s mind", options(agent), Intention)
        sore = [(i.action, i.target) for i, t in agent._dropped if agent.time_s - t < self.sulk_s]
        scored = [
            (self.score(agent, option), option)
            for option in options
            if _ready(agent, option)
            and _changes_beliefs(agent, option)
            and (option.action, option.target) not in sore
        ]
        scored.sort(key=lambda pair: -pair[0])
        if not scored or scored[0][0] <= 0.0:
            return None
        score, best = scored[0]
        why = f"it is worth {score:.2f}"
        if len(scored) > 1:
            why += f", against {scored[1][0]:.2f} for {described(scored[1][1])}"
        return best if best.why else replace(best, why=why)


def mind_for(agent: Agent, mind: object) -> Mind:
    """The mind, checked, as one that this agent can have to itself."""
    if mind is None:
        return Mind()
    if not isinstance(mind, Mind):
        raise JostleError(f"{agent.name}'s mind is {mind!r}; give a Mind, such as Scripted([...])")
    checks.number("think_s", mind.think_s, 0.0)
    if isinstance(mind, Scripted):
        if mind._owner not in (None, agent):
            mind = copy(mind)
            mind._next, mind._last = 0, None
        mind._owner = agent
    return mind


def _ready(agent: Agent, intention: Intention) -> bool:
    return all(agent.beliefs.get(fact) for fact in intention.needs)


def _changes_beliefs(agent: Agent, intention: Intention) -> bool:
    believed = agent.beliefs.get
    return (
        not (intention.achieves or intention.undoes)
        or not all(map(believed, intention.achieves))
        or any(map(believed, intention.undoes))
    )


def _sway(agent: Agent, option: Intention) -> float:
    sway = dread = 0.0
    for signal in agent.heard:
        if option.target is None:
            continue
        if option.target == signal.agent and signal.name == "reject":
            dread += agent.fears.get(signal.agent, 0.0)
        if not heeds(agent, signal.agent):
            continue
        if option.target == signal.agent:
            sway += {"wave": 1.0, "reject": -1.0}.get(signal.name, 0.0)
        elif option.target == signal.target and signal.name in ("point", "reject"):
            sway += 1.0
    return sway * agent.personality.heed - dread
