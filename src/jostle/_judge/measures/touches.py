"""Which of a source's touches a result loses: the one rule behind `retarget` and `check`.

Tables are (samples, left and right hand, surface), where a surface is a `Part` or `FLOOR`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.clip import Clip
from jostle._core.touch import PARTNERS, Touch
from jostle._judge.measures.gaps import TOUCH_H, Player, gaps_h, has_skin
from jostle._judge.measures.skin_tree import FLOOR
from jostle._judge.measures.spans import MERGE_S, runs
from jostle._judge.measures.surface import FEET, HANDS, TOUCHABLE

SKIN_RATE_HZ = 30.0
"""The skin is looked at no less often than this, or in every frame of a slower clip."""
GUESSED_PERCENT = 1.5
"""What is added to the limits on the skin where that is the mannequin's, and so a guess."""
LOST_S = 0.1
"""By default, how long a hand must be away to have lost its touch."""

LIMBS = tuple(hand.label for hand in HANDS)
SURFACES = (*(part.label for part in Part), "floor")

_MEASURED = np.array([[each in parts for each in range(FLOOR + 1)] for parts in TOUCHABLE])
_OWN = _MEASURED | np.array([each in (*FEET, FLOOR) for each in range(FLOOR + 1)])
_PARTNERS = np.array([[each not in (*FEET, FLOOR) for each in range(FLOOR + 1)]] * 2)
_LEGS = slice(Part.LEFT_THIGH, Part.RIGHT_FOOT + 1)
_TELLING = (Part.HEAD, FLOOR)


class Span(NamedTuple):
    """One approach of a hand to a surface."""

    side: int
    surface: int
    samples: Ints
    """Those in which the source touches."""


class Demand(NamedTuple):
    """What a result has to touch."""

    performed: Bools
    """The source's touches, less those that an edit let go."""
    pinned: Bools

    @property
    def touched(self) -> Bools:
        return self.performed | self.pinned


def skin_step(clip: Clip) -> int:
    """The skin is looked at in every so many frames."""
    return max(int(clip.fps / SKIN_RATE_HZ + 0.01), 1)


def partner_times_s(duration_s: float) -> Floats:
    """When two people's skins are looked at. Their clips may differ in rate."""
    return np.arange(int(duration_s * SKIN_RATE_HZ) + 1) / SKIN_RATE_HZ


def touched_in(ours: Player, theirs: Player, times_s: Floats) -> Bools:
    """What a source's hands touch: of a partner, or of their own body and the floor."""
    wanted = _OWN if ours is theirs else _PARTNERS
    touched = gaps_h(ours, theirs, times_s, wanted, TOUCH_H, TOUCH_H)[0] < TOUCH_H
    if touched[..., FLOOR].any():
        touched[ours.hips_m(times_s)[:, 1] < ours.floor_m, :, FLOOR] = False  # it swims
    return touched


def demanded(
    touched: Bools, ours: Player, theirs: Player, times_s: Floats, listed: Iterable[Touch]
) -> Demand:
    """Of a result: with the edits of its `listed` touches, and as far as it has the skin."""
    on_partner, skinned = ours is not theirs, has_skin(ours.tree, theirs.tree)
    pinned, let_go = np.zeros((2, *touched.shape), bool)
    names = [PARTNERS * on_partner + name for name in SURFACES]
    for touch in listed:
        if touch.edit is not None and touch.limb in LIMBS and touch.surface in names:
            during = (touch.start_s - 1e-3 <= times_s) & (times_s <= touch.end_s + 1e-3)
            span = Span(LIMBS.index(touch.limb), names.index(touch.surface), np.flatnonzero(during))
            for cell in cells_of(span, on_partner):
                (pinned if touch.edit == "pinned" else let_go)[span.samples, *cell] = True
    return Demand(touched & ~let_go & skinned, pinned & skinned)


def left_out(touched: Bools, ours: Player, theirs: Player, rate_hz: float) -> str:
    """Words for the touches that a result has no skin for, such as of a head that it lacks."""
    skinned, bare = has_skin(ours.tree, theirs.tree), set()
    lacking = ~skinned
    if not skinned[:, _LEGS].any() and skinned.any():  # an upper body alone, as its user knows
        lacking[:, _LEGS] = False
    for span in spans_of(touched & lacking, rate_hz, ours is not theirs):
        if not is_brush(span, rate_hz, len(touched)):
            bare.add(SURFACES[span.surface] if skinned[span.side, FLOOR] else LIMBS[span.side])
    parts = " or ".join(sorted(bare))
    return parts and f"it has no skin on the {parts}, so the motion's touches there are left out"


def lost_in(
    demand: Demand, held: Bools, rate_hz: float, *, on_partner: bool, least_s: float = LOST_S
) -> Bools:
    """Where a touch is lost, given where the result's hand is near enough to be `held`.

    A hand that is away from all the parts that it should touch, for `least_s`, has lost them all:
    on a knee it touches thigh and shin, and either will do. A touch that is missed for most of its
    length is lost too if the hand holds nothing else, or if it is of the head or the floor.
    Pins are judged apart, so that holding one makes up for no touch of the source's.
    """
    performed, pinned = (_lost(each, held, rate_hz, on_partner, least_s) for each in demand)
    return performed | pinned


def _lost(touched: Bools, held: Bools, rate_hz: float, on_partner: bool, least_s: float) -> Bools:
    if not touched.any():
        return touched
    lost, held = np.zeros_like(touched), held & touched
    measured = touched & (_PARTNERS if on_partner else _MEASURED)
    away = measured.any(axis=-1) & ~(measured & held).any(axis=-1)
    for side in range(2):
        for run in runs(away[:, side], rate_hz, MERGE_S, least_s):
            lost[run, side] = measured[run, side] & away[run, side, None]
    holding = np.asarray(held.any(axis=-1))
    missed = touched & ~told_once(held, on_partner, both=True)
    for span in spans_of(touched, rate_hz, on_partner):
        if is_brush(span, rate_hz, len(touched), least_s):
            continue
        samples, side, surface = span.samples, span.side, span.surface
        is_idle = surface in _TELLING or not is_mostly(holding[samples, side])
        if is_idle and is_mostly(~told_once(held[samples], on_partner)[:, side, surface]):
            for cell in cells_of(span, on_partner):
                lost[samples, *cell] |= missed[samples, *cell]
    return lost


def spans_of(touched: Bools, rate_hz: float, on_partner: bool) -> Iterator[Span]:
    """Each approach. A body's two hands on each other are the left hand's."""
    touched = told_once(touched, on_partner)
    for side, surface in np.argwhere(touched.any(axis=0)).tolist():
        flags = touched[:, side, surface]
        for run in runs(flags, rate_hz, MERGE_S):
            yield Span(side, surface, run.start + np.flatnonzero(flags[run]))


def cells_of(span: Span, on_partner: bool) -> list[tuple[int, int]]:
    """The hand and surface of each column of a table that a span stands for."""
    is_both = span.surface == HANDS[1 - span.side] and not on_partner
    return [(span.side, span.surface), (1 - span.side, HANDS[span.side])][: 1 + is_both]


def told_once(table: Bools, on_partner: bool, *, both: bool = False) -> Bools:
    """With a body's hand on its other hand under the left one, or under `both`."""
    if on_partner:
        return table
    table = table.copy()
    table[:, 0, HANDS[1]] |= table[:, 1, HANDS[0]]
    table[:, 1, HANDS[0]] = table[:, 0, HANDS[1]] & both
    return table


def is_brush(span: Span, rate_hz: float, samples: int, least_s: float = LOST_S) -> bool:
    """Too short to be meant. A clap is over in a frame or two, and counts as `LOST_S` long."""
    if span.surface in HANDS and least_s <= LOST_S:
        # A single frame at either end is the tail of something that the clip does not show.
        return samples > 1 and span.samples.tolist() in ([0], [samples - 1])
    return len(span.samples) < min(least_s * rate_hz - 1e-6, samples)


def is_mostly(flags: Bools) -> bool:
    return bool(2 * np.count_nonzero(flags) > len(flags))
