"""How much each of the performer's touches counts, frame by frame, after the edits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from jostle._body.proxy.layout import HAND, PARTS, SIDE
from jostle._contact.editing.values import LIMBS, LimbEdit
from jostle._contact.solver.edits import ANYWHERE, EDIT, MAX_EDITS
from jostle._contact.solver.surfaces import row_of
from jostle._contact.surface_names import SURFACES
from jostle._core.arrays import Bools, Floats
from jostle._core.errors import JostleError
from jostle._core.series import runs_of
from jostle._core.touch import Edit
from jostle._core.vec import Record

Cell: TypeAlias = tuple[int, int, int]
"""A body, a part of one of its limbs, and a row of the table of surfaces or `ANYWHERE`."""

# An arm resists a weakened touch this many times more than its posture alone would, as it also
# keeps its hand's facing and its clearance.
_ARM_STIFFNESS = 2.2


class Emphasis:
    """0 ignores a touch, 1 leaves it be and 2 pins it. What is set later overrules."""

    def __init__(self, frames: int, tracks: Mapping[Cell, Floats] | None = None) -> None:
        self.frames = frames
        self._tracks = {cell: track.astype(np.float32) for cell, track in (tracks or {}).items()}

    def of(self, cell: Cell) -> Floats:
        track = self._tracks.get(cell, self._tracks.get((*cell[:2], ANYWHERE)))
        return np.ones(self.frames, np.float32) if track is None else track

    def ease(self, cell: Cell, wanted: Floats | float, force: Floats | float) -> None:
        self._tracks[cell] = self.of(cell).copy()
        for other, track in self._tracks.items():
            if other == cell or cell == (*other[:2], ANYWHERE):
                track += (wanted - track) * force

    def records(self, who: int) -> Record:
        """(frames, edits) of `EDIT`."""
        cells = [cell for cell in self._tracks if cell[0] == who] or [(who, 0, ANYWHERE)]
        table, said = np.zeros((self.frames, len(cells)), EDIT), []
        for column, cell in zip(table.T, cells, strict=True):
            usual = 1.0 if cell[2] == ANYWHERE else self.of((*cell[:2], ANYWHERE))
            said.append(self.of(cell) != usual)
            column["effector"], column["surface"] = cell[1] * said[-1], cell[2]
            column["emphasis"] = self.of(cell)
        if (most := np.sum(said, axis=0).max()) > MAX_EDITS:
            raise JostleError(
                f"{most} touches of one body are edited at once, and {MAX_EDITS} is the limit; "
                "leave out `surface` and `partner` to edit all of a limb's"
            )
        order = np.argsort(table["effector"] == 0, axis=1, kind="stable")[:, : max(most, 1)]
        return np.take_along_axis(table, order, axis=1)


def pins_of(closing: Mapping[tuple[int, int], Floats]) -> dict[Cell, Floats]:
    """For a body on another: (frames, hand, part) shares of their gaps that are to be closed."""
    return {
        (who, HAND + SIDE * side, row_of(other, part)): 1.0 + shares[:, side, part]
        for (who, other), shares in closing.items()
        for side, part in np.argwhere(shares.any(axis=0)).tolist()
    }


def emphasis_of(
    edits: Sequence[LimbEdit],
    times_s: Floats,
    bodies: int,
    pins: Mapping[Cell, Floats] | None = None,
) -> Emphasis:
    emphasis = Emphasis(len(times_s), pins)
    for edit in edits:
        if edit.moves or edit.emphasis is not None:
            wanted, force = 0.0 if edit.moves else edit.emphasis or 0.0, edit.force(times_s)
            if wanted < 1.0:
                wanted *= _ARM_STIFFNESS / (1.0 + (_ARM_STIFFNESS - 1.0) * wanted)
            grips = {cell: emphasis.of(cell).copy() for cell in _grips(edit, bodies)}
            for cell in _cells(edit, bodies):
                emphasis.ease(cell, wanted, force)
            for cell, track in grips.items():
                emphasis.ease(cell, track, 1.0)
    return emphasis


def _grips(edit: LimbEdit, bodies: int) -> Iterator[Cell]:
    """A hand that is only shifted takes a partner's along, and one put on a palm still grips it."""
    limb = LIMBS[edit.limb]
    is_palms = str(edit.place).endswith("palm") and edit.pad in (None, "palm")
    for other in range(bodies * (edit.moves and limb.is_hand)):
        for hand in (HAND, HAND + SIDE) * (other != edit.who):
            is_meant = is_palms and other == edit.body and hand in SURFACES[str(edit.surface)]
            if edit.surface is None or is_meant:
                yield edit.who, limb.parts[0], row_of(other, hand)
                yield other, hand, row_of(edit.who, limb.parts[0])


def _cells(edit: LimbEdit, bodies: int) -> Iterator[Cell]:
    """A limb that is moved lets go of everything but its `_grips`."""
    body, surface = (None, None) if edit.moves else (edit.body, edit.surface)
    for effector in LIMBS[edit.limb].parts:
        parts: Sequence[int] = range(PARTS)
        if surface is not None:
            # A pin to the torso means the torso proper, not also the neck.
            parts = SURFACES[surface][: 1 if edit.pins else None]
        if body is None:
            yield edit.who, effector, ANYWHERE
        else:
            yield from ((edit.who, effector, row_of(body, part)) for part in parts)
        # Two of a kind, such as two hands, have one touch between them.
        left = effector - SIDE * LIMBS[edit.limb].side
        for other in range(bodies) if body is None else [body]:
            for part in {left, left + SIDE}.intersection(parts):
                if (other, part) != (edit.who, effector):
                    yield other, part, row_of(edit.who, effector)


def listed_as(
    edits: Sequence[LimbEdit],
    times_s: Floats,
    bodies: int,
    pair: tuple[int, int],
    names: Sequence[str],
    pins: Mapping[Cell, Floats] | None = None,
) -> dict[Edit, Bools]:
    """What the edits do to one body's hands on another or on itself, as tables of (frames, hand,
    surface of these names). A touch has already begun to give way while an edit eases in."""
    (who, body), emphasis = pair, emphasis_of(edits, times_s, bodies, pins)
    rows = [row_of(body, SURFACES[name][0]) for name in names]
    columns = np.array([[emphasis.of((who, h, r)) for r in rows] for h in (HAND, HAND + SIDE)])
    tables = _kinds(np.moveaxis(columns, 2, 0))
    for edit, share in zip(edits, shares_of(edits, times_s), strict=True):
        limb, is_touch = LIMBS[edit.limb], edit.pins and not edit.lift_m
        if edit.moves and is_touch and limb.is_hand and (edit.who, edit.body) == pair:
            tables["pinned"][:, limb.side, names.index(str(edit.surface))] |= share >= 1.0
    return tables


def shares_of(edits: Sequence[LimbEdit], times_s: Floats) -> list[Floats]:
    """(frames,) for each edit: how much of where its limb goes is its to say, after later ones."""
    shares = [edit.force(times_s) * edit.moves for edit in edits]
    for number, edit in enumerate(edits):
        for later in edits[number + 1 :] if edit.moves else ():
            if overrules(later, edit):
                shares[number] *= 1.0 - later.force(times_s) * (1.0 - kept_by(later))
    return shares


def overrules(later: LimbEdit, edit: LimbEdit) -> bool:
    """Whether a later edit takes a limb from where an earlier one moved it."""
    if later.who != edit.who or LIMBS[edit.limb].parts[0] not in LIMBS[later.limb].parts:
        return False
    is_meant = later.body in (None, edit.body) and later.surface in (None, edit.surface)
    return later.moves or later.pins or (later.emphasis is not None and is_meant)


def kept_by(later: LimbEdit) -> float:
    """The share of an earlier move that one which overrules it leaves."""
    return 0.0 if later.moves or later.pins else later.emphasis or 0.0


def _kinds(columns: Floats) -> dict[Edit, Bools]:
    let_go, ignored = columns < 1.0, np.zeros(columns.shape, bool)
    for side, surface in np.argwhere((columns == 0.0).any(axis=0)).tolist():
        series = columns[:, side, surface]
        for first, last in runs_of(series < 1.0):
            run = series[first:last]
            is_level = (np.diff(run, prepend=1.0) == 0.0) & (run > 0.0)  # a weakening beside it
            ignored[first:last, side, surface] = (run == 0.0).any() & ~is_level
    return {"ignored": ignored, "weakened": let_go & ~ignored, "pinned": columns >= 2.0}
