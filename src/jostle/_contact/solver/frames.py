"""What goes into the solver and comes out of it, as arrays of (frames, bodies, ...)."""

from typing import NamedTuple

from jostle._contact.slot_tracks import read_slots, write_slots
from jostle._contact.solver.contacts import FORESIGHT
from jostle._contact.solver.dofs import DOFS
from jostle._contact.solver.relations import FLOOR
from jostle._contact.solver.state import FOLLOWED, STIFFNESS
from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import Record, put, vec


class Frames(NamedTuple):
    """Numbers are float32. Tracks are padded to the most that any body has.

    From `edits` on they may have no frames. Up to `gaps` they are `SOLVER`'s fields.
    """

    rotations: Floats
    """The performers' tracks."""
    translations: Floats
    turns: Floats
    """The characters' tracks, to be filled."""
    places: Floats
    corrections: Floats
    """It comes in as the guide, and goes out as the result."""
    edits: Record
    direction: Record
    shift: Floats
    bend: Floats
    route: Record
    foresight: Floats
    """A survey fills it, and drafts read it."""
    stiffness: Floats
    gaps: Floats
    placements: Record
    """(frames or one, performer and character, solids): where the set is."""
    followed: Floats
    """The places of the `FOLLOWED` slots in the copied pose."""
    slip: Floats
    """How far each of the character's feet was pushed from its plant."""

    def rows(self, block: slice) -> "Frames":
        rows = Frames(*(array[block] for array in self))
        return rows._replace(placements=self.placements) if len(self.placements) == 1 else rows


@routine
def load_frame(s: Record, frames: Frames, frame: int) -> None:
    copy, body = s.copy, s.index
    for d in range(DOFS):
        s.guide[d] = frames.corrections[frame, body, d]
    s.edit_count = 0
    for k in range(frames.edits.shape[2] if len(frames.edits) else 0):
        if frames.edits[frame, body, k].effector > 0:
            s.edits[s.edit_count] = frames.edits[frame, body, k]
            s.edit_count += 1
    if len(frames.direction):
        s.direction[0] = frames.direction[frame, body, 0]
    for k in range(3 if len(frames.shift) else 0):
        put(s.shift, k, vec(frames.shift[frame, body], k))
    if len(frames.route):
        s.route[0] = frames.route[frame, body]
    s.is_bent = len(frames.bend) > 0
    for slot in range(len(s.bend) if s.is_bent else 0):
        put(s.bend, slot, vec(frames.bend[frame, body], slot))
    s.foresight[0] = 0.0
    for k in range(FORESIGHT if len(frames.foresight) and not s.surveying else 0):
        s.foresight[k] = frames.foresight[frame, body, k]
    rotations, translations = frames.rotations[frame, body], frames.translations[frame, body]
    read_slots(copy.reader, copy.source, rotations, translations, copy.performed)


@routine
def store_frame(s: Record, frames: Frames, frame: int) -> None:
    body = s.index
    for side in range(2 if len(frames.gaps) else 0):
        for part in range(FLOOR + 1):
            for which in range(2):
                frames.gaps[frame, body, side, part, which] = s.gaps[side, part, which]
    for k in range(len(FOLLOWED) if len(frames.followed) else 0):
        put(frames.followed[frame, body], k, vec(s.copied_at, k))
    for foot in range(2 if len(frames.slip) else 0):
        put(frames.slip[frame, body], foot, vec(s.plants.slip, foot))
    if s.surveying:
        for k in range(FORESIGHT):
            frames.foresight[frame, body, k] = s.foresight[k]
        return
    write_slots(s.copy.writer, s.copy.pose, frames.turns[frame, body], frames.places[frame, body])
    for d in range(DOFS):
        frames.corrections[frame, body, d] = s.joints.value[d]
    for k in range(STIFFNESS if len(frames.stiffness) else 0):
        frames.stiffness[frame, body, k] = s.stiffness[k]
