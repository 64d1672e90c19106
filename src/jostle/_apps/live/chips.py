"""The words over a character's head, in the colours that a scene's timeline has for them."""

from jostle._agents.agent import Agent
from jostle._show.viewer.blobs import Json

_CALLED_OFF_S = 2.5  # for which that is said
_SIGNALS = {"reject": "objects", "thumbs_up": "approves", "wave": "waves", "point": "points"}


def chips_of(label: Agent | str | None, state: str) -> list[Json]:
    """From the top down. `state` is its actor's."""
    chips = [] if state in ("steady", "sitting") else [_chip("note", state)]
    if isinstance(label, Agent):
        return [*_shown_by(label), *chips]
    return [_chip("move", label), *chips] if label else chips


def _shown_by(agent: Agent) -> list[Json]:
    """No more than its world's condition lets its body show."""
    shown, winds_up, chips = agent.shown, agent.world.shows_anticipation, []
    act = next((each for each in reversed(agent.acts) if not each.action.plain), None)
    is_announced = winds_up and act is not None and act.intention.announced
    if act and (is_announced or act.stage != "interruptible") and act.success is None:
        words = act.action.name.replace("_", " ")
        words += f" {act.target}" if isinstance(act.target, str) else ""
        chips.append(_chip(act.stage, "about to " * (act.stage == "interruptible") + words))
    elif winds_up and agent.dropped:
        dropped, at_s = agent.dropped[-1]
        if dropped.announced and agent.time_s - at_s < _CALLED_OFF_S:
            chips.append(_chip("cancelled", f"{dropped.action.replace('_', ' ')} called off"))
    if shown.signal and not (act and agent.announcing and shown.signal == act.action.signal):
        chips.append(_chip("signal", _SIGNALS.get(shown.signal, shown.signal.replace("_", " "))))
    if shown.emotion and shown.intensity >= 0.2:
        chips.append({"kind": "emotion", "label": shown.emotion, "intensity": shown.intensity})
    return chips


def _chip(kind: str, words: str) -> Json:
    return {"kind": kind, "words": words}
