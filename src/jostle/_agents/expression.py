"""What is put on show. A condition changes only this, so that all conditions tell one story."""

from dataclasses import replace

from jostle._agents.actions import Act
from jostle._agents.agent import FAINTEST, Agent, Face, draw, intensity, shown_intensity
from jostle._agents.appraisal import PROSPECTS, Feeling
from jostle._agents.events import SIGNALS, Event
from jostle._agents.run import Run

CONDITIONS = ("full", "classic", "misguided", "reaction", "none", "random")
WINDING_UP = ("full", "misguided")
"""The conditions in which an actor is seen to prepare."""

_SIGNAL_S = 1.2
_REPLACING_SHARE = 0.7  # of the shown emotion's strength, which a new one needs to replace it
_LATE_S = (1.5, 3.0)
_RANDOM_S = (0.0, 3.0)
# Those that need no anticipation and no answer from anyone.
_ATOMIC = ("joy", "frustration", "anger")
_GLAD = ("joy", "happy_for")
_GESTURES = (*SIGNALS, *_ATOMIC)


def feel(
    run: Run, agent: Agent, feeling: Feeling, cause: int | None, act: Act | None
) -> Event | None:
    """Take on an emotion and express it. Gives None if it is too faint to feel."""
    name, before = feeling.emotion, intensity(agent, feeling.emotion)
    value = min(feeling.intensity, 1.0)
    if feeling.eases:
        value = min(value, 0.5 * before)
    elif value < FAINTEST:
        return None
    else:
        value = max(value, before)
    if name in _GLAD and value > before:
        in_prospect = act is not None and act.success is None
        (agent._early.add if in_prospect else agent._early.discard)(name)
    agent._feelings[name] = (value, run.clock.time_s)
    event = run.record(
        "feel", agent.name, name, feeling.why, cause, act, feeling.target, value, value - before
    )
    express(run, agent, event, act)
    return event


def clear_prospects(agent: Agent) -> None:
    """Hope, fear and gladness at a prospect end when the matter is settled."""
    over = (*PROSPECTS, *agent._early)
    agent._early.clear()
    for name in over:
        agent._feelings.pop(name, None)
    if agent._face.emotion in over:
        agent._face.intensity = 0.0


def change_condition(run: Run, condition: str) -> None:
    """What the old one has on show, or is yet to show, is taken down, but for a player's hand."""
    if condition != run.condition:
        run.condition = condition
        run.drop(lambda task: task.kind == "show")
        for agent in run.agents.values():
            face = agent._face
            agent._face = replace(face, intensity=0.0) if agent.human else Face(draws=face.draws)


def express(run: Run, agent: Agent, event: Event, act: Act | None) -> None:
    """Show a signal or a feeling as the condition has it: now, later, changed or not at all."""
    condition = run.condition
    # A player who presses a key must see the hand go up.
    if condition == "full" or (agent.human and event.kind == "signal"):
        show(run, agent, act, event)
    elif condition == "misguided":
        run.later(_between(agent, *_LATE_S), "show", agent, act, event)
    elif condition == "random":
        name = _GESTURES[int(_between(agent, 0, len(_GESTURES)))]
        group = run.groups[agent._group]
        other = group[int(_between(agent, 0, len(group)))]
        aim = None if other is agent else other.name
        kind = "signal" if name in SIGNALS else "feel"
        decoy = replace(event, kind=kind, name=name, target=aim, value=0.8, change=0.8)
        run.later(_between(agent, *_RANDOM_S), "show", agent, None, decoy)
    elif event.kind == "feel" and (act is None or act.success is not None):
        if condition == "reaction":
            show(run, agent, act, event)
        elif condition == "classic" and event.name in _ATOMIC:
            left_s = 0.0
            if act and act.stage != "done":
                left_s = act.since_s + act.action.follow_through_s - run.clock.time_s
            run.later(max(left_s, 0.0), "show", agent, act, event)


def show(run: Run, agent: Agent, act: Act | None, event: Event) -> None:
    face, now_s = agent._face, run.clock.time_s
    if event.kind == "signal":
        held = act is not None and act is agent.announcing
        face.signal, face.target = event.name, event.target
        face.act, face.until_s = (event.act, None) if held else (None, now_s + _SIGNAL_S)
    elif event.name == face.emotion or event.value >= _REPLACING_SHARE * shown_intensity(agent):
        face.emotion, face.intensity, face.since_s = event.name, event.value, now_s
    why = f"the condition is {run.condition}"
    run.record(
        "show", agent.name, event.name, why, event.id, act, event.target, event.value, event.change
    )


def lower_hand(agent: Agent, act: Act) -> None:
    if agent._face.act == act.id:
        agent._face.until_s = agent.time_s


def _between(agent: Agent, least: float, most: float) -> float:
    """From a stream of its own, so that a condition leaves the story's draws as they are."""
    agent._face.draws += 1
    return least + (most - least) * draw(agent._clock.seed, agent.name, agent._face.draws, "shown")
