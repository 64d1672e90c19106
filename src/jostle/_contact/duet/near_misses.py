"""Touches that the capture lost.

Two people's takes are often solved apart, or onto a stock skeleton, which leaves a hand-span of air
in a handshake. A hand that is held out, and comes nearest to the partner within a limit, is taken
to have touched there. A hand that hangs, or swings past as its owner walks by, is left alone.
"""

from collections.abc import Sequence

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._contact.duet.spheres import Spheres, hand_gaps
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.easing import smoothstep
from jostle._core.series import runs_of

# Body heights.
_HELD_OUT = 0.14  # from where the hand would hang
_TOWARDS = 0.05  # nearer to the partner than its shoulder is
_SAME_TOUCH, _LET_GO = 0.02, 0.12  # wider than the narrowest gap of an approach
_HANDS_FIRST = 0.05  # two hands that are held out meet each other, though a wrist be this nearer
_GUESSED_REACH = 0.07  # by which bare skeletons' guessed hands may fall short
_CARRIED = 2.0  # times as far as two held hands part, they swing
_HANDS = (layout.HAND, layout.HAND + layout.SIDE)
_LEGS = range(layout.THIGH, layout.UPPER_ARM)

Closing = dict[tuple[int, int], Floats]
"""For a body and a partner that it comes near, (frames, hand, partner's part): the share of each
gap to close, from 0 to 1."""


def near_misses(
    performers: Sequence[Spheres], pairs: Sequence[tuple[int, int]], within_m: float
) -> Closing:
    """Those between these pairs of performers. A hand is closed on one partner at a time."""
    ways = [*pairs, *(pair[::-1] for pair in pairs)]
    frames = len(performers[0].centres)
    closing: Closing = {way: np.zeros((frames, 2, layout.PARTS)) for way in ways}
    offered = {
        (a, b): [held_out(performers[a], performers[b], side) for side in range(2)] for a, b in ways
    }
    for who in {way[0] for way in ways}:
        ours, partners = performers[who], [b for a, b in ways if a == who]
        both = np.stack([_gaps(ours, performers[other]) for other in partners], axis=2)
        for side, gaps in enumerate(both):
            ranked = gaps.copy()
            ranked[..., _LEGS] = np.inf
            for k, other in enumerate(partners):
                ranked[~offered[who, other][side], k] = np.inf
                for theirs, part in zip(offered[other, who], _HANDS, strict=True):
                    ranked[:, k, part] -= np.where(theirs, _HANDS_FIRST, -np.inf)
            best = ranked.reshape(frames, -1).argmin(axis=1)
            nearest = gaps.reshape(frames, -1)[np.arange(frames), best]
            is_near = np.isfinite(ranked).any(axis=(1, 2)) & (nearest < within_m / ours.height_m)
            for span in _runs(is_near):
                chosen = int(np.bincount(best[span], _votes(nearest[span])).argmax())
                k, part = divmod(chosen, layout.PARTS)
                if part in _HANDS and both[:, span, k, part].mean(axis=1).argmin() != side:
                    continue  # that hand is our other hand's to take
                shares = closing[who, partners[k]][:, side, part]
                shares[:] = np.maximum(shares, _closed(gaps[:, k, part], span))
    for a, b in ways:  # both bodies must agree that two hands meet
        answer = closing[b, a][..., _HANDS].swapaxes(1, 2)
        closing[a, b][..., _HANDS] = np.maximum(closing[a, b][..., _HANDS], answer)
        for side, other in np.argwhere(closing[a, b][..., _HANDS].any(axis=0)).tolist():
            _hold_on(
                closing[a, b][:, side, _HANDS[other]], performers[a], side, performers[b], other
            )
    return closing


def guessed_holds(
    performers: Sequence[Spheres], pairs: Sequence[tuple[int, int]], guessed: Sequence[bool]
) -> Closing:
    """The near misses of two hands that may be no more than the error in a `guessed` body."""
    doubtful = [(a, b) for a, b in pairs if guessed[a] or guessed[b]]
    closing = near_misses(performers, doubtful, _GUESSED_REACH * performers[0].height_m)
    none = np.zeros((len(performers[0].centres), 2, layout.PARTS))
    of_hands = np.isin(np.arange(layout.PARTS), _HANDS)
    return {way: closing.get(way, none) * of_hands for p in pairs for way in (p, p[::-1])}


def _gaps(ours: Spheres, theirs: Spheres) -> Floats:
    """(hand, frames, part), in our heights."""
    gaps, table = np.full((2, len(ours.centres), layout.PARTS), np.inf), hand_gaps(ours, theirs)
    for part in np.unique(theirs.parts):
        gaps[..., part] = table[..., theirs.parts == part].min(axis=2)
    return gaps


def held_out(ours: Spheres, theirs: Spheres, side: int) -> Bools:
    """(frames,): whether a hand is held out to the partner."""
    shoulder = ours.slots[:, slots.UPPER_ARM + slots.LIMB * side]
    hand = ours.hand(side)
    raised = np.linalg.norm(hand - shoulder + (0.0, ours.arm_m, 0.0), axis=1)
    away = [np.linalg.norm((each - theirs.chest)[:, ::2], axis=1) for each in (shoulder, hand)]
    is_raised = raised > _HELD_OUT * ours.height_m
    return np.asarray(is_raised & (away[0] - away[1] > _TOWARDS * ours.height_m))


def _hold_on(shares: Floats, ours: Spheres, side: int, theirs: Spheres, other: int) -> None:
    """Close the gap between two holds all the way, if the hands swing together through it.

    Swinging arms are where a capture errs most. Hands that part to clap again have no such swing.
    """
    hands = ours.hand(side), theirs.hand(other)
    middle = (hands[0] + hands[1] - ours.pelvis - theirs.pelvis) / 2
    apart = np.linalg.norm(hands[0] - hands[1], axis=1)
    for first, last in runs_of(shares < 1.0):
        if first > 0 and last < len(shares) and shares[first:last].min() > 0.0:
            around = slice(first - 1, last + 1)
            if np.linalg.norm(np.ptp(middle[around], axis=0)) > _CARRIED * np.ptp(apart[around]):
                shares[first:last] = 1.0


def _votes(gaps: Floats) -> Floats:
    return np.asarray(np.exp((gaps.min() - gaps) / _SAME_TOUCH))


def _runs(flags: Bools) -> list[Ints]:
    return [np.arange(first, last) for first, last in runs_of(flags)]


def _closed(gaps: Floats, span: Ints) -> Floats:
    """(frames,): all of the gap where it is about its narrowest, and less as the hand leaves."""
    least = max(float(np.quantile(gaps[span], 0.1, method="lower")), 0.0)
    wider = np.clip((gaps - least - _SAME_TOUCH) / (_LET_GO - _SAME_TOUCH), 0.0, 1.0)
    shares = np.zeros(len(gaps))
    for run in _runs(wider < 1.0):
        if run[0] <= span[-1] and span[0] <= run[-1]:
            shares[run] = 1.0 - smoothstep(wider[run])
    return shares
