"""The library as JSON lines, for engines that cannot import Python."""

import inspect
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from math import isfinite
from typing import Any

from jostle._agents import checks, json_values
from jostle._agents.actions import Act
from jostle._agents.agent import SETTABLE, Agent, Mind
from jostle._agents.events import EMOTIONS, KINDS, SIGNALS
from jostle._agents.expression import CONDITIONS
from jostle._agents.personality import PERSONALITIES
from jostle._agents.world import World
from jostle._core.errors import JostleError

PROTOCOL, VERSION = "jostle-agents", 1
Reply = dict[str, Any]
_SAID = "the game said so"
_UNSET: Any = object()


class Session:
    """One method an operation. A request's other keys are its arguments."""

    def __init__(self) -> None:
        self._world = World()

    def hello(self, version: int = VERSION) -> Reply:
        if version != VERSION:
            raise JostleError(f"this jostle speaks version {VERSION}, not {version!r}; upgrade it")
        return {
            "protocol": PROTOCOL,
            "version": VERSION,
            "signals": SIGNALS,
            "emotions": EMOTIONS,
            "conditions": CONDITIONS,
            "personalities": {name: asdict(each) for name, each in PERSONALITIES.items()},
        }

    def new(
        self, actions: Any = (), seed: int = 0, condition: str = "full", keep: int | None = 10_000
    ) -> None:
        if not isinstance(actions, list | tuple):
            raise JostleError(f"actions is {actions!r}; give a list")
        defined = map(json_values.action_from, actions)
        self._world = World(defined, seed=seed, condition=condition, keep=keep)

    def define(self, action: Any) -> None:
        self._world.define(json_values.action_from(action))

    def add(
        self,
        agent: str,
        mind: Any = None,
        personality: Any = "steady",
        desires: Any = None,
        beliefs: Any = None,
        liking: Any = None,
        fears: Any = None,
        request: str | None = None,
        group: str = "all",
        human: bool = False,
    ) -> None:
        self._world.add(
            agent,
            None if mind is None else self._mind(mind),
            personality=json_values.personality_from(personality),
            desires=desires,
            beliefs=beliefs,
            liking=liking,
            fears=fears,
            request=request,
            group=group,
            human=human,
        )

    def relate(self, agent: str, other: str, liking: float) -> None:
        self._world.relate(agent, other, liking)

    def set(
        self,
        agent: str,
        personality: Any = None,
        desires: Any = None,
        beliefs: Any = None,
        liking: Any = None,
        fears: Any = None,
        expectations: Any = None,
        request: str | None = _UNSET,
        unaware_of: Any = None,
        group: str | None = None,
        mind: Any = None,
        human: bool | None = None,
    ) -> None:
        """Tables are merged. All is checked before anything changes."""
        found = self._agent(agent)
        merged = {"desires": desires, "beliefs": beliefs, "liking": liking, "fears": fears}
        values = {
            key: SETTABLE[key](getattr(found, key) | checks.table(key, each))
            for key, each in merged.items()
            if each
        }
        if expectations:
            values["expectations"] = SETTABLE["expectations"](found.expectations)
            for name, chances in SETTABLE["expectations"](expectations).items():
                values["expectations"].setdefault(name, {}).update(chances)
        if personality is not None:
            values["personality"] = json_values.personality_from(personality)
        if request is not _UNSET:
            values["request"] = SETTABLE["request"](request)
        if unaware_of is not None:
            values["unaware_of"] = SETTABLE["unaware_of"](unaware_of)
        if human is not None:
            values["human"] = checks.flag("human", human)
        if mind is not None:
            values["mind"] = self._mind(mind)
        if group is not None:
            self._world.regroup(found, group)
        for key, value in values.items():
            setattr(found, key, value)

    def get(self, agent: str) -> Reply:
        found = self._agent(agent)
        keys = ("name", "human", "group", "beliefs", "desires", "liking", "expectations", "request")
        return {
            "agent": {
                **{
                    key: getattr(found, key) for key in (*keys, "fears", "emotions", "form", "mood")
                },
                "personality": asdict(found.personality),
                "unaware_of": sorted(found.unaware_of),
                "shown": asdict(found.shown),
                "acts": [_act_data(act) for act in found.acts],
            }
        }

    def condition(self, name: str) -> Reply:
        self._world.condition = name
        return {"shows_anticipation": self._world.shows_anticipation}

    def step(self, dt_s: float, kinds: Any = None, shown: bool = False) -> Reply:
        wanted = None if kinds is None else checks.names("kinds", kinds)
        for kind in wanted or ():
            checks.choice("kind of event", kind, KINDS)
        world = self._world
        events = world.step(checks.number("dt_s", dt_s, 0.0, 3600.0))
        reply: Reply = {
            "time_s": world.time_s,
            "events": [
                json_values.event_data(e) for e in events if wanted is None or e.kind in wanted
            ],
        }
        if shown:
            reply["shown"] = {name: asdict(each.shown) for name, each in world.agents.items()}
        return reply

    def begin(self, agent: str, intention: Any) -> Reply:
        return {"act": _act_data(self._world.begin(agent, json_values.intention_from(intention)))}

    def reconsider(self, act: int, confidence: float, why: str = _SAID) -> None:
        self._world.reconsider(act, confidence, why)

    def signal(self, agent: str, name: str, target: Any = None, why: str = _SAID) -> Reply:
        return {"event": self._world.signal(agent, name, target, why).id}

    def happen(
        self, fact: str, group: str | None = None, blame: str | None = None, why: str = _SAID
    ) -> Reply:
        return {"event": self._world.happen(fact, group=group, blame=blame, why=why).id}

    def explain(self, event: int) -> Reply:
        return {"events": [json_values.event_data(each) for each in self._world.explain(event)]}

    def save(self, trace: bool = True) -> Reply:
        return {"saved": self._world.save(trace=trace)}

    def restore(self, saved: Any) -> Reply:
        self._world = World.restore(saved)
        return {"time_s": self._world.time_s}

    def quit(self) -> None:
        """`converse` ends once this is answered."""

    def _mind(self, data: object) -> Mind:
        """An action that is not defined is refused now, or it would break off a later step."""
        mind = json_values.mind_from(data)
        for intention in getattr(mind, "steps", ()) or getattr(mind, "options", ()):
            while intention:
                checks.choice("action", intention.action, self._world.actions)
                intention = intention.otherwise
        return mind

    def _agent(self, name: str) -> Agent:
        return self._world.agents[checks.choice("agent", name, self._world.agents)]


_OF_WORLD = ("remove", "commit", "cancel", "resolve", "abandon")
"""Operations that are the world's own methods, as they stand."""
_METHODS = {name: method for name, method in vars(Session).items() if not name.startswith("_")}
_OPERATIONS = {
    name: dict(list(inspect.signature(method).parameters.items())[1:])
    for name, method in (_METHODS | {name: getattr(World, name) for name in _OF_WORLD}).items()
}
"""The keys that each takes."""


def converse(lines: Iterable[bytes]) -> Iterator[bytes]:
    """A greeting, then one reply for each line that is not blank, until `quit`."""
    session = Session()
    yield _line({"protocol": PROTOCOL, "version": VERSION})
    for line in lines:
        if not line.strip():
            continue
        request: Any = {}
        try:
            request = _parsed(line)
            reply = {"ok": True, **_answer(session, request)}
        except JostleError as error:
            reply = {"ok": False, "error": str(error)}
        yield _line({"id": request.get("id"), **reply})
        if reply["ok"] and request["op"] == "quit":
            return


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        # .NET's writers begin with a byte order mark unless told not to.
        request = json.loads(line.decode("utf-8-sig"), parse_constant=_finite, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise JostleError(f"the line is not JSON: {error}; send one UTF-8 object a line") from None
    if not isinstance(request, dict):
        raise JostleError('the line is not an object; send such as {"op": "step", "dt_s": 0.1}')
    return request


def _answer(session: Session, request: dict[str, Any]) -> Reply:
    operation = request.get("op")
    if not isinstance(operation, str) or operation not in _OPERATIONS:
        raise JostleError(f"there is no op {operation!r}; choose from: {', '.join(_OPERATIONS)}")
    parameters = _OPERATIONS[operation]
    values = {key: value for key, value in request.items() if key not in ("op", "id")}
    for key in values:
        if key not in parameters:
            known = ", ".join(parameters) or "nothing"
            raise JostleError(f"{operation} has no key {key!r}; it takes {known}")
    values = json_values.stated(values, "keep", "request")
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in values:
            raise JostleError(f"{operation} needs {key!r}; add it")
    return getattr(session._world if operation in _OF_WORLD else session, operation)(**values) or {}


def _finite(text: str) -> float:
    if not isfinite(value := float(text)):
        raise ValueError(f"{text} is not a finite number")
    # Godot and Lua hold every number of JSON's as a float, and send 3.0 for 3.
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _act_data(act: Act) -> Reply:
    keys = ("id", "stage", "since_s", "target", "confidence", "expects_success", "success")
    return {"action": act.action.name, **{key: getattr(act, key) for key in keys}}


def _line(reply: Reply) -> bytes:
    return json.dumps(reply, separators=(",", ":")).encode("ascii") + b"\n"
