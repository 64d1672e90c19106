"""A run as JSON, and back."""

import json
from collections import deque
from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import asdict
from heapq import heapify
from typing import Any

from jostle._agents import checks, json_values
from jostle._agents.actions import STAGES, Act, Outlook
from jostle._agents.agent import Agent, Clock, Face, Mind
from jostle._agents.expression import CONDITIONS
from jostle._agents.minds import mind_for
from jostle._agents.run import Judge, Run, Task
from jostle._core.errors import FormatError, JostleError

FORMAT, VERSION = "jostle-agents-run", 1
_COUNTS = ("event_count", "act_count", "task_count")
_ACT_VALUES = ("id", "agent", "confidence", "expects_success", "stage", "since_s", "success")


def saved(run: Run, with_trace: bool) -> dict[str, Any]:
    # An act that has ended may still be waiting to be noticed.
    acts = {task.act.id: task.act for task in run.agenda if task.act} | run.acts
    agents = [_agent_data(agent) for agent in run.agents.values()]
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
        "agents": agents,
        "groups": {key: [each.name for each in group] for key, group in run.groups.items()},
        "acts": [_act_data(acts[key]) for key in sorted(acts)],
        "agenda": [
            [
                time_s,
                order,
                kind,
                agent.name,
                act and act.id,
                event and json_values.event_data(event),
            ]
            for time_s, order, kind, agent, act, event in sorted(run.agenda)
        ],
        "fresh": [json_values.event_data(event) for event in run.fresh],
        "trace": [json_values.event_data(event) for event in run.trace] if with_trace else [],
    }
    try:
        text = json.dumps(data, allow_nan=False)
        _check_keys([[each["beliefs"], each["mind_state"]] for each in agents])
        return dict(json.loads(text))
    except (TypeError, ValueError) as error:
        raise JostleError(
            f"the run cannot be saved: {error}; keep to JSON's values in beliefs and minds' states"
        ) from None


def _check_keys(value: object) -> None:
    """JSON would turn any other key into text, and the restored run would not find it."""
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise TypeError(f"the key {key!r} is not text")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for each in value:
            _check_keys(each)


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
        **({"fears": agent.fears} if agent.fears else {}),
        "personality": asdict(agent.personality),
        "unaware_of": sorted(agent.unaware_of),
        "mind": json_values.mind_data(agent._mind),
        "mind_state": agent._mind.state(),
        "think_s": agent._mind.think_s,
        "acts": [act.id for act in agent._acts],
        "feelings": [[name, *pair] for name, pair in agent._feelings.items()],
        "early": sorted(agent._early),
        "form": agent._form,
        "heard": [json_values.event_data(event) for event in agent._heard],
        "dropped": [[asdict(intention), time_s] for intention, time_s in agent._dropped],
        "face": asdict(agent._face),
        "draws": agent._draws,
        "decided_s": agent._decided_s,
    }


def restored(
    data: Mapping[str, Any], world: object, judge: Judge | None, kinds: Collection[str]
) -> Run:
    """With the minds that were saved. `give_minds` adds those that are code."""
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
        return _run_from(json.loads(json.dumps(dict(data), allow_nan=False)), world, judge, kinds)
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


def give_minds(run: Run, data: Mapping[str, Any], minds: Mapping[str, Mind]) -> None:
    for name in minds:
        checks.choice("agent", name, run.agents)
    for each in data["agents"]:
        if each["mind"] is None and each["name"] not in minds:
            raise JostleError(
                f"{each['name']}'s mind is code, which is not saved; give it again in minds="
            )
    for each in data["agents"]:
        if (agent := run.agents[each["name"]]).name in minds:
            agent._mind = mind_for(agent, minds[agent.name])
            # A copy, or a mind that keeps its state as given would change the save.
            agent._mind.restore(deepcopy(each["mind_state"]))


def _run_from(
    data: dict[str, Any], world: object, judge: Judge | None, kinds: Collection[str]
) -> Run:
    clock = Clock(world, int(data["seed"]), checks.number("time_s", data["time_s"], 0.0))
    keep = None if data["keep"] is None else int(data["keep"])
    trace = deque(map(json_values.event_from, data["trace"]), keep)
    run = Run(clock, checks.choice("condition", data["condition"], CONDITIONS), trace, judge)
    for key in _COUNTS:
        setattr(run, key, int(data[key]))
    run.actions = {action.name: action for action in map(json_values.action_from, data["actions"])}
    run.fresh = [json_values.event_from(each) for each in data["fresh"]]
    acts = {act.id: act for act in map(_act_from, data["acts"])}
    for each in data["agents"]:
        agent = _agent_from(each, clock)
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
        about = (None if act is None else acts[act], event and json_values.event_from(event))
        run.agenda.append(
            Task(due_s, int(order), checks.choice("task", kind, kinds), agent, *about)
        )
        agent._thinking |= kind == "think"
    heapify(run.agenda)
    return run


def _act_from(data: dict[str, Any]) -> Act:
    return Act(
        int(data["id"]),
        checks.name("an act's agent", data["agent"]),
        json_values.action_from(data["action"]),
        json_values.intention_from(data["intention"]),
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


def _agent_from(data: dict[str, Any], clock: Clock) -> Agent:
    mind = json_values.mind_from(data["mind"] or {})
    mind.think_s = checks.number("think_s", data["think_s"], 0.0)
    mind.restore(data["mind_state"])
    points, since_s = data["form"]
    agent = Agent(
        checks.name("an agent's name", data["name"]),
        bool(data["human"]),
        json_values.personality_from(data["personality"]),
        data["beliefs"],
        {},
        {},
        {},
        data["request"],
        set(data["unaware_of"]),
        mind,
        "",
        clock,
        _feelings={key: (float(value), float(time_s)) for key, value, time_s in data["feelings"]},
        _early=set(data["early"]),
        _form=(float(points), float(since_s)),
        _heard=[json_values.event_from(each) for each in data["heard"]],
        _dropped=[
            (json_values.intention_from(each), float(time_s)) for each, time_s in data["dropped"]
        ],
        _face=Face(**{**data["face"], "target": checks.target(data["face"]["target"])}),
        _draws=int(data["draws"]),
        _decided_s=data["decided_s"],
    )
    agent._mind = mind_for(agent, mind)
    # A game that changes these in place is not held to their ranges, and its saves must open.
    agent.desires.update(checks.numbers("desires", data["desires"]))
    agent.liking.update(checks.numbers("liking", data["liking"]))
    agent.fears.update(checks.numbers("fears", data.get("fears", {})))
    for name, chances in data["expectations"].items():
        agent.expectations[name] = checks.numbers("expectations", chances)
    return agent
