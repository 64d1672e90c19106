"""A run as JSON, and back."""

import json
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import asdict
from heapq import heapify
from typing import Any

from jostle._agents import checks, plain
from jostle._agents.actions import STAGES, Act, Outlook
from jostle._agents.agent import Agent, Clock, Face
from jostle._agents.expression import CONDITIONS
from jostle._agents.minds import Mind
from jostle._agents.run import Judge, Run, Task
from jostle._errors import FormatError, JostleError

FORMAT, VERSION = "jostle-agents-run", 1
_COUNTS = ("event_count", "act_count", "task_count")
_ACT_VALUES = ("id", "agent", "confidence", "expects_success", "stage", "since_s", "success")


class _MindError(JostleError):
    """The saved run is sound, but the caller left out a mind."""


def saved(run: Run, with_trace: bool) -> dict[str, Any]:
    # An act that has ended may still be waiting to be noticed.
    acts = {task.act.id: task.act for task in run.agenda if task.act} | run.acts
    data = {
        "format": FORMAT,
        "version": VERSION,
        # As text, which engines that hold every number as a double cannot round.
        "seed": str(run.clock.seed),
        "time_s": run.clock.time_s,
        "condition": run.condition,
        "keep": run.trace.maxlen,
        "judged": run.judge is not None,
        **{key: getattr(run, key) for key in _COUNTS},
        "actions": [asdict(action) for action in run.actions.values()],
        "agents": [_agent_data(agent) for agent in run.agents.values()],
        "groups": {key: [each.name for each in group] for key, group in run.groups.items()},
        "acts": [_act_data(acts[key]) for key in sorted(acts)],
        "agenda": [
            [time_s, order, kind, agent.name, act and act.id, event and plain.event_data(event)]
            for time_s, order, kind, agent, act, event in sorted(run.agenda)
        ],
        "fresh": [plain.event_data(event) for event in run.fresh],
        "trace": [plain.event_data(event) for event in run.trace] if with_trace else [],
    }
    try:
        return dict(json.loads(json.dumps(data, allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise JostleError(
            f"the run cannot be saved: {error}; keep to JSON's values in beliefs and minds' states"
        ) from None


def _act_data(act: Act) -> dict[str, Any]:
    return {
        **{key: getattr(act, key) for key in _ACT_VALUES},
        "action": asdict(act.action),
        "intention": asdict(act.intention),
        "quality": act.quality,
        "own": act._own,
        "feedback": list(act._feedback.items()),
        "outlooks": [[name, asdict(each)] for name, each in act._outlooks.items()],
        "event": act._event,
    }


def _agent_data(agent: Agent) -> dict[str, Any]:
    keys = ("name", "human", "beliefs", "desires", "liking", "expectations", "request")
    return {
        **{key: getattr(agent, key) for key in keys},
        "personality": asdict(agent.personality),
        "unaware_of": sorted(agent.unaware_of),
        "mind": plain.mind_data(agent._mind),
        "mind_state": agent._mind.state(),
        "think_s": agent._mind.think_s,
        "acts": [act.id for act in agent._acts],
        "feelings": [[name, *pair] for name, pair in agent._feelings.items()],
        "form": agent._form,
        "heard": [plain.event_data(event) for event in agent._heard],
        "dropped": [[asdict(intention), time_s] for intention, time_s in agent._dropped],
        "face": asdict(agent._face),
        "draws": agent._draws,
        "decided_s": agent._decided_s,
    }


def restored(
    data: Mapping[str, Any], minds: Mapping[str, Mind], judge: Judge | None, kinds: Collection[str]
) -> Run:
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise FormatError("this is not a saved run of agents; give what World.save returned")
    if data.get("version") != VERSION:
        raise FormatError(
            f"the saved run has version {data.get('version')!r}, and this jostle reads version "
            f"{VERSION}; upgrade jostle"
        )
    if data.get("judged") and judge is None:
        raise JostleError("the saved run had a judge, which is code; give it again as judge=")
    try:
        return _run_from(json.loads(json.dumps(dict(data), allow_nan=False)), minds, judge, kinds)
    except _MindError:
        raise
    except (
        JostleError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split(";")[0]
        raise FormatError(f"the saved run is damaged: {cause}; go back to another save") from None


def _run_from(
    data: dict[str, Any], minds: Mapping[str, Mind], judge: Judge | None, kinds: Collection[str]
) -> Run:
    clock = Clock(int(data["seed"]), checks.number("time_s", data["time_s"], 0.0))
    keep = None if data["keep"] is None else int(data["keep"])
    trace = deque(map(plain.event_from, data["trace"]), keep)
    run = Run(clock, checks.choice("condition", data["condition"], CONDITIONS), trace, judge)
    for key in _COUNTS:
        setattr(run, key, int(data[key]))
    run.actions = {action.name: action for action in map(plain.action_from, data["actions"])}
    run.fresh = [plain.event_from(each) for each in data["fresh"]]
    acts = {act.id: act for act in map(_act_from, data["acts"])}
    for each in data["agents"]:
        agent = _agent_from(each, minds, clock)
        agent._acts = [acts[key] for key in each["acts"]]
        run.agents[agent.name] = agent
    run.acts = dict(sorted((act.id, act) for a in run.agents.values() for act in a._acts))
    for key, names in data["groups"].items():
        run.groups[key] = [run.agents[name] for name in names]
        for agent in run.groups[key]:
            agent._group = key
    if not all(agent._group for agent in run.agents.values()):
        raise ValueError("an agent is in no group")
    for time_s, order, kind, name, act, event in data["agenda"]:
        due_s, agent = checks.number("a task's time", time_s, clock.time_s), run.agents[name]
        about = (None if act is None else acts[act], event and plain.event_from(event))
        run.agenda.append(
            Task(due_s, int(order), checks.choice("task", kind, kinds), agent, *about)
        )
        agent._thinking |= kind == "think"
    heapify(run.agenda)
    return run


def _act_from(data: dict[str, Any]) -> Act:
    return Act(
        int(data["id"]),
        checks.word("an act's agent", data["agent"]),
        plain.action_from(data["action"]),
        plain.intention_from(data["intention"]),
        float(data["confidence"]),
        bool(data["expects_success"]),
        checks.choice("stage", data["stage"], STAGES),
        float(data["since_s"]),
        data["success"],
        float(data["quality"]),
        float(data["own"]),
        dict(data["feedback"]),
        {name: Outlook(**each) for name, each in data["outlooks"]},
        data["event"],
    )


def _agent_from(data: dict[str, Any], minds: Mapping[str, Mind], clock: Clock) -> Agent:
    name = checks.word("an agent's name", data["name"])
    if (mind := minds.get(name)) is None:
        if data["mind"] is None:
            raise _MindError(f"{name}'s mind is code, which is not saved; give it again in minds=")
        mind = plain.mind_from(data["mind"])
        mind.think_s = checks.number("think_s", data["think_s"], 0.0)
    mind.restore(data["mind_state"])
    points, since_s = data["form"]
    return Agent(
        name,
        bool(data["human"]),
        plain.personality_from(data["personality"]),
        checks.table("beliefs", data["beliefs"]),
        checks.numbers("desires", data["desires"], -1e9, 1e9),
        checks.numbers("liking", data["liking"], -1e9, 1e9),
        {k: checks.numbers("expectations", v, -1e9, 1e9) for k, v in data["expectations"].items()},
        data["request"],
        set(data["unaware_of"]),
        mind,
        "",
        clock,
        _feelings={key: (float(value), float(time_s)) for key, value, time_s in data["feelings"]},
        _form=(float(points), float(since_s)),
        _heard=[plain.event_from(each) for each in data["heard"]],
        _dropped=[(plain.intention_from(each), float(time_s)) for each, time_s in data["dropped"]],
        _face=Face(**{**data["face"], "target": checks.target(data["face"]["target"])}),
        _draws=int(data["draws"]),
        _decided_s=data["decided_s"],
    )
