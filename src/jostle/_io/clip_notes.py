"""What jostle notes beside a clip's keys, in glTF and FBX alike."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, TypeAlias, get_args

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.touch import Edit, Hold, Making, Touch

Note: TypeAlias = Mapping[str, Any]


def notes_of(clip: Clip) -> dict[str, Any]:
    """What a file should note of a clip."""
    note: dict[str, Any] = {"fps": float(clip.fps), "frames": clip.frames}
    if clip.touches:
        note["touches"] = [asdict(touch) for touch in clip.touches]
    if clip.holds:
        note["holds"] = [hold._asdict() for hold in clip.holds]
    if clip.making is not None and clip.making.method:
        note |= clip.making._asdict()
    if clip.labels:
        note["labels"] = {name: float(value) for name, value in clip.labels.items()}
    if clip.travel_m is not None:
        note["travel_m"] = (clip.travel_m.astype(float).round(5) + 0.0).tolist()
    return note


def with_notes(clip: Clip, note: Note | None) -> Clip:
    """A clip that was read, with what its file notes of it."""
    if note is None:
        return clip
    touches = _touches(note)
    clip = replace(clip, travel_m=_travel(note, clip.frames), labels=_labels(note))
    return replace(clip, touches=touches, holds=_holds(note), making=_making(note, touches))


def _labels(note: Note) -> dict[str, float]:
    labels = note.get("labels")
    pairs = labels.items() if isinstance(labels, dict) else ()
    return {name: float(v) for name, v in pairs if type(v) in (int, float) and abs(v) < 1e15}


def _travel(note: Note, frames: int) -> Floats | None:
    """None too if another tool has mangled it, or has changed the clip's length."""
    with suppress(TypeError, ValueError, OverflowError):
        path = np.array(note.get("travel_m"), dtype=float)
        if path.shape == (frames, 2) and (np.abs(path) < 1e15).all():
            return path
    return None


def _touches(note: Note) -> tuple[Touch, ...]:
    """They are only notes, so any that another tool has mangled are passed over."""
    rows = note.get("touches")
    touches = []
    for row in rows if isinstance(rows, list) else ():
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            numbers = [float(row[key]) for key in ("start_s", "end_s", "miss_m")]
            if np.isfinite(numbers).all():
                start_s, end_s, miss_m = numbers
                limb, surface = str(row["limb"]), str(row["surface"])
                edit = next((each for each in get_args(Edit) if each == row.get("edit")), None)
                verdict = bool(row["kept"]), edit, _seconds(row.get("worst_s"))
                sunk, *in_set = (
                    row.get(key) is True for key in ("sunk", "on_set", "stray", "held")
                )
                partner = name if isinstance(name := row.get("partner"), str) else None
                touches.append(
                    Touch(limb, surface, start_s, end_s, miss_m, *verdict, sunk, partner, *in_set)
                )
    return tuple(touches)


def _holds(note: Note) -> tuple[Hold, ...]:
    rows, holds = note.get("holds"), []
    for row in rows if isinstance(rows, list) else ():
        with suppress(KeyError, TypeError):
            start_s, end_s = _seconds(row["start_s"]), _seconds(row["end_s"])
            if start_s is not None and end_s is not None:
                names, grips = (str(row["limb"]), str(row["surface"])), row.get("grips") is True
                partner = name if isinstance(name := row.get("partner"), str) else None
                holds.append(Hold(*names, start_s, end_s, grips, partner))
    return tuple(holds)


def _making(note: Note, touches: tuple[Touch, ...]) -> Making:
    """Where the method is not noted, touches show it: only the contact method lists any."""
    method = note.get("method")
    if not isinstance(method, str):
        method = "duet " * any(touch.on_partner for touch in touches) + "contact" * bool(touches)
    return Making(method, _seconds(note.get("source_start_s")))


def _seconds(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e15 else None
