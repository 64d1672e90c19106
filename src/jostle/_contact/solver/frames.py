"""What goes into the solver and comes out of it, as arrays with a row a frame."""

from typing import NamedTuple

from jostle._contact.slot_tracks import read_slots, write_slots
from jostle._contact.solver.dofs import DOFS
from jostle._contact.solver.state import FLOOR, STIFFNESS
from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import Record, put, vec


class Frames(NamedTuple):
    """All are float32. The last four are the `SOLVER` fields of those names, and may be empty."""

    rotations: Floats
    """The performer's tracks."""
    translations: Floats
    turns: Floats
    """The character's tracks, to be filled."""
    places: Floats
    corrections: Floats
    """It comes in as the guide, and goes out as the result."""
    emphasis: Floats
    shift: Floats
    stiffness: Floats
    gaps: Floats

    def rows(self, block: slice) -> "Frames":
        return Frames(*(array[block] for array in self))


@routine
def load_emphasis(o: Record, emphasis: Floats, frame: int) -> None:
    for side in range(2 if len(emphasis) else 0):
        for surface in range(FLOOR + 1):
            o.emphasis[side, surface] = emphasis[frame, side, surface]


@routine
def load_frame(s: Record, frames: Frames, frame: int) -> None:
    copy, rotations, translations = s.copy, frames.rotations[frame], frames.translations[frame]
    for d in range(DOFS):
        s.guide[d] = frames.corrections[frame, d]
    load_emphasis(s, frames.emphasis, frame)
    for k in range(3 if len(frames.shift) else 0):
        put(s.shift, k, vec(frames.shift[frame], k))
    read_slots(copy.reader, copy.source, rotations, translations, copy.performed)


@routine
def store_frame(s: Record, frames: Frames, frame: int) -> None:
    write_slots(s.copy.writer, s.copy.pose, frames.turns[frame], frames.places[frame])
    for d in range(DOFS):
        frames.corrections[frame, d] = s.joints.value[d]
    for k in range(STIFFNESS if len(frames.stiffness) else 0):
        frames.stiffness[frame, k] = s.stiffness[k]
    for side in range(2 if len(frames.gaps) else 0):
        for surface in range(FLOOR + 1):
            for body in range(2):
                frames.gaps[frame, side, surface, body] = s.gaps[side, surface, body]
