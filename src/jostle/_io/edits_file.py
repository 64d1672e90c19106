"""The edits file: the animator's last word on touches, and on what is body."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from jostle._contact.solver.relations import FLOOR
from jostle._contact.surface_names import LIMBS, SURFACES
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import arg
from jostle._core.mesh_patterns import is_named
from jostle._core.series import runs_of
from jostle._core.touch import Edit
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Lines, Strict, nearest, read_authored

_EASE_S = 0.2
_WEAKENED = 0.4


class _TouchEdit(Strict):
    limb: str = Field(description=" or ".join(LIMBS))
    action: Literal["pin", "weaken", "ignore"] = Field(description="pin, weaken or ignore")
    surface: str | None = Field(None, description="a body part, or floor")
    start: float = Field(0.0, ge=0, description="seconds into the result, from 0 up")
    end: float | None = Field(None, ge=0, description="seconds into the result, from 0 up")
    strength: float | None = Field(None, ge=0, le=1, description="a share from 0 to 1")


class _EditsFile(Strict):
    version: Literal["1"]
    touches: tuple[_TouchEdit, ...] | None = Field(None, description="a list of edits")
    not_body: tuple[str, ...] | None = Field(None, description="a list of mesh or material names")


@dataclass(frozen=True)
class Edits:
    touches: tuple[_TouchEdit, ...]
    not_body: tuple[str, ...]
    lines: Lines


def read_edits(path: FilePath) -> Edits:
    file = read_authored(path, _EditsFile, "an edits file", "start it with `version: 1`")
    edits = Edits(file.values.touches or (), file.values.not_body or (), file.lines)
    for index, edit in enumerate(edits.touches):
        if fault := _fault(edit):
            key, cause, remedy = fault
            raise edits.lines.error(("touches", index, key), cause, remedy)
    return edits


def _fault(edit: _TouchEdit) -> tuple[str, str, str] | None:
    """The key, cause and remedy of what is wrong with an edit, if anything is."""
    if edit.limb not in LIMBS:
        return "limb", f"{edit.limb!r:.60} is not a limb", f"give {' or '.join(LIMBS)}"
    if edit.surface is not None and edit.surface not in SURFACES:
        return "surface", f"{edit.surface!r:.60} is not a surface", nearest(edit.surface, SURFACES)
    side = edit.limb.split()[0]
    if edit.surface in (f"{side} upper arm", f"{side} forearm"):
        return "surface", "a hand cannot touch its own arm", "name the other side"
    if edit.surface == edit.limb and edit.action == "pin":
        return "surface", "a hand cannot be pinned to itself", "name the other hand"
    if edit.surface is None and edit.action == "pin":
        return "surface", "a pin needs one", "say what the hand touches, such as `surface: head`"
    if edit.end is not None and edit.end < edit.start:
        return "end", f"{edit.end:g} is before the start", f"give {edit.start:g} or more"
    if edit.strength is not None and edit.action != "weaken":
        return "strength", "only weaken takes one", "remove it"
    return None


def check_names(edits: Edits, characters: list[Character]) -> None:
    """Refuse a name in `not_body` that none of the characters has."""
    meshes = [mesh for character in characters for mesh in character.meshes]
    for index, pattern in enumerate(edits.not_body):
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
            cause = f"no mesh or material is called {pattern!r:.60}"
            raise edits.lines.error(("not_body", index), cause, nearest(pattern, names))


def emphasis_of(edits: Edits, clip: Clip) -> Floats:
    """(frames, hand, surface): 0 ignores, 1 leaves be and 2 pins. Later edits overrule earlier.

    An edit is in full force over its span, and eases in before it and out after it.
    """
    emphasis = np.ones((clip.frames, 2, FLOOR + 1), dtype=np.float32)
    times_s = np.arange(clip.frames) / clip.fps
    for index, edit in enumerate(edits.touches):
        if edit.start > clip.duration_s + 1 / clip.fps:
            cause = f"{edit.start:g} is after the result's end at {clip.duration_s:.2f} s"
            remedy = f"count seconds from the start of the result, after any {arg('start')}"
            raise edits.lines.error(("touches", index, "start"), cause, remedy)
        outside = np.maximum(
            edit.start - times_s, times_s - (np.inf if edit.end is None else edit.end)
        )
        ramp = np.clip(1.0 - outside / _EASE_S, 0.0, 1.0)
        weakened = _WEAKENED if edit.strength is None else edit.strength
        wanted = {"pin": 2.0, "weaken": weakened, "ignore": 0.0}[edit.action]
        for side, surface in _cells(edit):
            now = emphasis[:, side, surface]
            now += (wanted - now) * ramp**2 * (3.0 - 2.0 * ramp)
    return emphasis


def edited_in(emphasis: Floats, names: Sequence[str]) -> dict[Edit, Bools]:
    """(frames, hand, surface of these names): what the edits do in each frame.

    A touch has already begun to give way while an edit eases in.
    """
    columns = emphasis[..., [SURFACES[name][0] for name in names]]
    let_go, ignored = columns < 1.0, np.zeros(columns.shape, bool)
    for side, surface in np.argwhere((columns == 0.0).any(axis=0)).tolist():
        series = columns[:, side, surface]
        for first, last in runs_of(series < 1.0):
            run = series[first:last]
            is_level = (np.diff(run, prepend=1.0) == 0.0) & (run > 0.0)  # a weakening beside it
            ignored[first:last, side, surface] = (run == 0.0).any() & ~is_level
    return {"ignored": ignored, "weakened": let_go & ~ignored, "pinned": columns >= 2.0}


def _cells(edit: _TouchEdit) -> list[tuple[int, int]]:
    side = LIMBS.index(edit.limb)
    surfaces = list(range(FLOOR + 1)) if edit.surface is None else list(SURFACES[edit.surface])
    # A pin to the torso means the torso proper, not also the neck.
    cells = [(side, surface) for surface in surfaces[: 1 if edit.action == "pin" else None]]
    if edit.surface in (None, LIMBS[1 - side]):
        cells.append((1 - side, SURFACES[edit.limb][0]))
    return cells
