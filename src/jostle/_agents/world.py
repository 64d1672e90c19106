"""The world: where a game adds agents, tells them what happens, and moves time on."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from heapq import heappop
from types import MappingProxyType
from typing import Any

from jostle._agents import checks, expression, onlookers, saving, stages
from jostle._agents.actions import Act, Action, Intention
from jostle._agents.agent import Agent, Clock, Mind, draw
from jostle._agents.checks import Target
from jostle._agents.events import SIGNALS, Event
from jostle._agents.expression import CONDITIONS, WINDING_UP
from jostle._agents.minds import mind_for
from jostle._agents.personality import Personality
from jostle._agents.run import Judge, Run
from jostle._core.errors import JostleError

_TASKS: dict[str, Callable[[Run, Agent, Any, Any], object]] = {
    "think": lambda run, agent, _, __: stages.think(run, agent),
    "stage_ends": stages.stage_ends,
    "give_way": stages.cancel_if_unsure,
    "see_intent": onlookers.see_intent,
    "see_commitment": onlookers.see_commitment,
    "see_cancel": onlookers.see_cancel,
    "see_outcome": onlookers.see_outcome,
    "see_news": lambda run, agent, _, event: onlookers.see_news(run, agent, event),
    "hear": lambda run, agent, _, event: onlookers.hear(run, agent, event),
    "overhear": lambda run, agent, _, event: onlookers.overhear(run, agent, event),
    "take_signal": onlookers.take_signal,
    "take_approval": partial(onlookers.take_feedback, approves=True),
    "take_objection": partial(onlookers.take_feedback, approves=False),
    "show": expression.show,
}


class World:
    """Agents on one clock. Wherever an agent is asked for, its name will do; likewise an act's id.

    `judge` gives the outcome of an act whose time is up: success, or success and quality. Without
    it, or if it gives None, the outcome is drawn from the seed. `keep` bounds the trace, and None
    keeps all of it.
    """

    def __init__(
        self,
        actions: Iterable[Action] = (),
        *,
        seed: int = 0,
        condition: str = "full",
        judge: Judge | None = None,
        keep: int | None = 10_000,
    ) -> None:
        if isinstance(seed, bool) or not hasattr(seed, "__index__"):
            raise JostleError(f"the seed is {seed!r}; give a whole number")
        if judge is not None and not callable(judge):
            raise JostleError(f"the judge is {judge!r}; give a function of an act")
        length = None if keep is None else int(checks.number("keep", keep, 0.0, 1e12))
        condition = checks.choice("condition", condition, CONDITIONS)
        self._run = Run(Clock(self, int(seed)), condition, deque(maxlen=length), judge)
        self._stepping = False
        for action in checks.listed("the world", actions, Action):
            self.define(action)

    @property
    def time_s(self) -> float:
        return self._run.clock.time_s

    @property
    def actions(self) -> Mapping[str, Action]:
        return MappingProxyType(self._run.actions)

    @property
    def agents(self) -> Mapping[str, Agent]:
        return MappingProxyType(self._run.agents)

    @property
    def acts(self) -> Mapping[int, Act]:
        """Those under way, by id."""
        return MappingProxyType(self._run.acts)

    @property
    def trace(self) -> tuple[Event, ...]:
        return tuple(self._run.trace)

    @property
    def condition(self) -> str:
        """It changes what is shown, never what happens, and may be set at any time."""
        return self._run.condition

    @condition.setter
    def condition(self, name: str) -> None:
        expression.change_condition(self._run, checks.choice("condition", name, CONDITIONS))

    @property
    def shows_anticipation(self) -> bool:
        """Whether an actor should be drawn winding up, under this condition."""
        return self._run.condition in WINDING_UP

    def define(self, action: Action) -> None:
        """Add an action, or replace the one of its name for acts that begin later."""
        if not isinstance(action, Action):
            raise JostleError(f"the world was given {action!r}; give it an Action")
        self._run.actions[action.name] = action

    def add(
        self,
        name: str,
        mind: Mind | None = None,
        *,
        personality: Personality | str = "steady",
        desires: Mapping[str, float] | None = None,
        beliefs: Mapping[str, Any] | None = None,
        liking: Mapping[str, float] | None = None,
        fears: Mapping[str, float] | None = None,
        request: str | None = None,
        group: str = "all",
        human: bool = False,
    ) -> Agent:
        """An agent perceives its own group alone, which keeps a crowd's cost linear."""
        run = self._run
        if checks.name("an agent's name", name) in run.agents:
            raise JostleError(f"there is already an agent {name!r}; give each its own name")
        given: dict[str, Any] = {
            "personality": personality,
            "beliefs": beliefs or {},
            "desires": desires or {},
            "liking": liking or {},
            "fears": fears or {},
            "expectations": {},
            "request": request,
            "unaware_of": (),
        }
        agent = Agent(
            name,
            checks.flag("human", human),
            _mind=Mind(),
            _group=checks.name("the group", group),
            _clock=run.clock,
            **given,
        )
        agent._mind = mind_for(agent, mind)
        run.agents[name] = agent
        run.groups.setdefault(group, []).append(agent)
        # Each group thinks in a phase of its own, or a crowd's work would fall in the same frames.
        phase = 0.0 if group == "all" else draw(run.clock.seed, group)
        stages.wake(run, agent, phase * agent.mind.think_s)
        return agent

    def remove(self, agent: Agent | str) -> None:
        """Its acts are abandoned, and its group forgets what it expected of it."""
        run, agent = self._run, self._agent(agent)
        for act in agent.acts:
            stages.abandon(run, agent, act, f"{agent.name} was removed")
        for other in run.groups[agent._group]:
            other.expectations.pop(agent.name, None)
        self._leave(agent)
        del run.agents[agent.name]
        run.drop(lambda task: task.agent is agent)

    def regroup(self, agent: Agent | str, group: str) -> None:
        agent, group = self._agent(agent), checks.name("the group", group)
        if group != agent._group:
            self._leave(agent)
            agent._group = group
            self._run.groups.setdefault(group, []).append(agent)

    def relate(self, one: Agent | str, other: Agent | str, liking: float) -> None:
        """Both ways, from -1 to 1. For one way, set `agent.liking`."""
        one, other = self._agent(one), self._agent(other)
        one.liking[other.name] = other.liking[one.name] = checks.number("liking", liking, -1.0, 1.0)

    def step(self, dt_s: float) -> list[Event]:
        """Move time on. Gives all that has happened since the last step, in order."""
        run, clock, agenda = self._run, self._run.clock, self._run.agenda
        dt_s = checks.number("dt_s", dt_s, 0.0)
        end_s = checks.number("the time after this step", clock.time_s + dt_s)
        if self._stepping:
            raise JostleError(
                "step was called from a mind or a judge; call it from the game's loop"
            )
        self._stepping = True
        try:
            # Thirty steps of 1/30 s must reach what is due at 1 s.
            while agenda and agenda[0].time_s <= end_s + 1e-9:
                clock.time_s, _, kind, agent, act, event = heappop(agenda)
                _TASKS[kind](run, agent, act, event)
        finally:
            self._stepping = False
        clock.time_s = max(end_s, clock.time_s)
        events, run.fresh = run.fresh, []
        return events

    def begin(self, agent: Agent | str, intention: Intention) -> Act:
        """Start an act in a mind's place, as for a player. It may overlap the agent's others."""
        return stages.begin(self._run, self._agent(agent), intention)

    def commit(self, act: Act | int, why: str = "the game said so") -> None:
        """End the interruptible stage now, and go ahead."""
        stages.commit(self._run, *self._act(act, "committed", "interruptible"), str(why))

    def cancel(self, act: Act | int, why: str = "the game said so") -> None:
        agent, act = self._act(act, "cancelled", "interruptible")
        stages.cancel(self._run, agent, act, str(why), act._event)

    def reconsider(self, act: Act | int, confidence: float, why: str = "things changed") -> None:
        """Replace an announced act's own confidence. Feedback stands, and the threshold applies."""
        points = checks.number("the confidence", confidence, 0.0, 100.0)
        found = self._act(act, "reconsidered", "interruptible")
        stages.reconsider(self._run, *found, points, str(why))

    def resolve(
        self, act: Act | int, success: bool, quality: float = 1.0, why: str = "the game said so"
    ) -> None:
        """Give the outcome now. A `quality` under 1 is a narrow success or a slight failure."""
        found = self._act(act, "resolved", "uninterruptible", "moving")
        stages.resolve(self._run, *found, success, quality, str(why))

    def abandon(self, act: Act | int, why: str = "the game said so") -> None:
        """Make an act void, as when play stops. It has no outcome, and costs its actor nothing."""
        found = self._act(
            act, "abandoned", "interruptible", "uninterruptible", "moving", "follow_through"
        )
        stages.abandon(self._run, *found, str(why))

    def signal(
        self, agent: Agent | str, name: str, target: Target = None, why: str = "the game said so"
    ) -> Event:
        """Point, wave, reject or give a thumbs up. It counts as any agent's answer does."""
        name, target = checks.choice("signal", name, SIGNALS), checks.target(target)
        return onlookers.signal(self._run, self._agent(agent), name, target, str(why))

    def happen(
        self,
        fact: str,
        *,
        group: str | None = None,
        to: Iterable[Agent | str] | None = None,
        blame: Agent | str | None = None,
        why: str = "the game said so",
    ) -> Event:
        """A fact comes true through no act. All learn of it, or a `group`, or those told."""
        run, culprit = self._run, "" if blame is None else self._agent(blame).name
        if group is not None:
            checks.choice("group", group, run.groups)
        told = list(run.agents.values()) if group is None else run.groups[group]
        if to is not None:
            if isinstance(to, str) or not isinstance(to, Iterable):
                raise JostleError(f"`to` is {to!r}; give a list of agents")
            named = [self._agent(each) for each in to]
            told = [each for each in told if each in named]
        event = run.record("happen", culprit, checks.name("the fact", fact), str(why))
        for agent in told:
            run.later(agent.personality.reaction_s, "see_news", agent, None, event)
        return event

    def explain(self, event: Event | int) -> list[Event]:
        """An event and its causes, the first cause first, as far back as the trace goes."""
        trace, chain = self._run.trace, []
        wanted: int | None = event.id if isinstance(event, Event) else event
        if type(wanted) is not int or not trace or not trace[0].id <= wanted <= trace[-1].id:
            raise JostleError(f"event {wanted!r} is not in the trace; ask sooner, or keep more")
        while wanted is not None and wanted >= trace[0].id:
            chain.append(trace[wanted - trace[0].id])
            wanted = chain[-1].cause
        return chain[::-1]

    def save(self, *, trace: bool = True) -> dict[str, Any]:
        """The whole run as a value that fits JSON, at any time between steps."""
        if self._stepping:
            raise JostleError("save was called from a mind or a judge; call it between steps")
        return saving.saved(self._run, trace)

    @classmethod
    def restore(
        cls,
        saved: Mapping[str, Any],
        *,
        minds: Mapping[str, Mind] | None = None,
        judge: Judge | None = None,
    ) -> "World":
        """Code is not saved: give the `judge` again, and by agent any minds of your own."""
        world = cls(judge=judge)
        world._run = saving.restored(saved, world, judge, _TASKS)
        saving.give_minds(world._run, saved, checks.table("minds", minds or {}))
        return world

    def _hand_over(self, agent: Agent, mind: Mind | None, human: bool) -> None:
        agent._human, agent._mind = checks.flag("human", human), mind_for(agent, mind)
        stages.wake(self._run, agent)

    def _agent(self, agent: Agent | str) -> Agent:
        agents = self._run.agents
        found = agents[checks.choice("agent", getattr(agent, "name", agent), agents)]
        if isinstance(agent, Agent) and agent is not found:
            raise JostleError(
                f"this {agent.name} was removed, or is of another world; use its name"
            )
        return found

    def _act(self, act: Act | int, verb: str, *allowed: str) -> tuple[Agent, Act]:
        found = act if isinstance(act, Act) else type(act) is int and self._run.acts.get(act)
        if not found:
            raise JostleError(f"no act {act!r} is under way; it has ended, or never began")
        if found.stage not in allowed:
            raise JostleError(
                f"{found.agent}'s {found.action.name} cannot be {verb} in its {found.stage} stage; "
                f"that is possible only while it is {' or '.join(allowed)}"
            )
        if self._run.acts.get(found.id) is not found:
            raise JostleError(f"act {found.id} is not of this world; use world.acts[id]")
        return self._run.agents[found.agent], found

    def _leave(self, agent: Agent) -> None:
        groups = self._run.groups
        groups[agent._group].remove(agent)
        if not groups[agent._group]:
            del groups[agent._group]
