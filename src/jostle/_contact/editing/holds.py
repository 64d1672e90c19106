"""Hands that an edit did not ask to move are held where they were without it."""

from collections.abc import Iterator, Sequence

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import CARRIER, FOREARM, HAND, SIDE
from jostle._contact.editing.direction import Figure, Reach
from jostle._contact.editing.values import HAND_PADS, LIMBS, LimbEdit, Pad
from jostle._contact.surface_names import SURFACES
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep

_WRIST, _PALM = Pad((), HAND_PADS["palm"].way), HAND_PADS["palm"]
_AS_A_TOUCH = 0.9  # a force that holds a hand about as firmly as a touch does
_FOLLOWING = 0.06, 0.09  # body heights from a moved forearm, within which the other hand goes along
_GRIPPING = 0.04, 0.07  # between the palms of partners
_HELD = 0.25  # of an ease: from here on, a hand is held


def holds_of(
    edits: Sequence[LimbEdit],
    reaches: Sequence[tuple[LimbEdit, Reach]],
    times_s: Floats,
    figures: list[Figure],
    who: int,
) -> Iterator[Reach]:
    """A hand is held firmly while its elbow turns or a partner's hand is put on it, and lightly
    while the other arm is moved. One that grips a partner's goes along when that is offset."""
    own = figures[who]
    for side in range(2):
        hand = HAND + SIDE * side
        moved, turned, met, beside = np.zeros((4, len(times_s)))
        for edit in edits:
            limb, force = LIMBS[edit.limb], smoothstep(edit.force(times_s) / _HELD)
            surface = SURFACES.get(edit.surface or "", [None])[0] if edit.body == who else None
            is_on_it = surface in (hand, hand - 1)
            if edit.who != who:
                np.maximum(met, force * (edit.moves and is_on_it), out=met)
            elif limb.is_arm and limb.side == side:
                np.maximum(moved, force * edit.moves, out=moved)
                np.maximum(turned, force * (edit.swivel is not None), out=turned)
            elif limb.is_arm and not is_on_it:
                np.maximum(beside, force * edit.moves, out=beside)
        at_m, palm_m = (own.pad_m(hand, pad)[0] for pad in (_WRIST, _PALM))
        for edit, reach in reaches:
            if edit.who != who and edit.surface is None and LIMBS[edit.limb].is_hand:
                theirs_m = figures[edit.who].pad_m(reach.part, reach.pad)[0]
                apart = np.linalg.norm(theirs_m - palm_m, axis=1) / own.height_m
                grips = reach.force * (1.0 - smoothstep(apart, *_GRIPPING))
                at_m = at_m + grips[:, None] * (reach.goal_m - theirs_m)
                np.maximum(met, grips, out=met)
        beside *= _AS_A_TOUCH * smoothstep(_from_other_forearm(own, side), *_FOLLOWING)
        force = np.maximum.reduce([turned, met, beside]) * (1.0 - moved)
        if force.any():
            ways = own.way(hand, _WRIST.way), own.way(hand, (1, 0, 0))
            yield Reach(
                hand, _WRIST, at_m, force, force, *ways, body=who, slots=slots.HIPS, holds=True
            )


def _from_other_forearm(own: Figure, side: int) -> Floats:
    """(frames,): a palm's distance from the middle of the other forearm, in body heights."""
    ends = CARRIER[np.array([FOREARM, HAND]) + SIDE * (1 - side)]
    middle = own.pose.translations[:, ends].mean(axis=1)
    palm = own.pad_m(HAND + SIDE * side, _PALM)[0] / own.height_m
    return np.asarray(np.linalg.norm(palm - middle, axis=1))
