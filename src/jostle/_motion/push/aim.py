"""Where on a body a push lands."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.places import PLACES, Atlas, Place, slot_pose
from jostle._body.proxy.layout import SIDE, TORSO, UPPER_ARM
from jostle._contact.fit_cache import fit_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.actor.actor import Actor

MOST_RISE = 0.4
"""How far above its shoulder a hand can push, in arms."""
_UP, _LEVEL = np.array([0.0, 1.0, 0.0]), np.array([1.0, 0.0, 1.0])
# From the hip joints to the shoulder joints.
_BELLY, _BLADES, _COLLARBONES = 0.3, 0.85, 1.02
_TO_SHOULDER = 0.75  # of the way from the breastbone


def check_place(name: str, place: str | None) -> None:
    if place is not None and place not in PLACES:
        raise JostleError(
            f"{arg(name, place)} is no place on a body; give one of {', '.join(PLACES)}"
        )


def atlas_of(character: Character) -> Atlas:
    fit = fit_of(character, skin=True)
    return Atlas(fit.body, fit.armature, fit.proxy)


def posed_now(atlas: Atlas, actor: Actor) -> Pose:
    """(slots,): an actor's last pose, as its atlas takes it."""
    return slot_pose(atlas.armature, forward_kinematics(actor.character.skeleton, actor.pose))


def turned_from(along: Floats, normals: Floats) -> Floats:
    """The skin's (..., 3) normals as a palm can take them, which turns only so far from a push."""
    return quat.unit(normals - along * np.clip(2.0 + 2.5 * normals @ along, 0.0, 2.0)[..., None])


def usual_height(character: Character, place: str) -> float:
    """In metres, as the body stands."""
    atlas = atlas_of(character)
    erect = slot_pose(atlas.armature, atlas.armature.erect)
    return float(atlas.named(place).posed(erect)[0][1] * atlas.armature.height_m)


def landing(
    atlas: Atlas,
    pose: Pose,
    along: Floats,
    side: str,
    *,
    aim: str | None = None,
    apart_m: float = 0.0,
    highest_m: float = np.inf,
) -> dict[str, Place]:
    """The place for each of the pusher's hands.

    From the front it is the shoulder, from the side the top of the arm, and from behind the upper
    back. A pusher too short for the shoulder has the belly, and never what lies between.

    Args:
        atlas: The target's.
        pose: Its (slots,) pose.
        along: (3,): the way that the push goes.
        side: The pusher's hand.
        aim: A named place, instead.
        apart_m: Of two hands, or 0 for one.
        highest_m: That the pusher can reach.
    """
    height_m, at = atlas.armature.height_m, pose.translations
    hips, shoulders = (at[[slot, slot + slots.LIMB]] for slot in (slots.THIGH, slots.UPPER_ARM))
    half_span = 0.5 * (shoulders[0] - shoulders[1])
    left, to_left = quat.unit(half_span * _LEVEL), np.cross(_UP, along)
    is_front, sideways = np.cross(left, _UP) @ along < -0.15, float(left @ along)
    foot, top, part = hips.mean(axis=0), shoulders.mean(axis=0), TORSO
    highest = (highest_m / height_m - foot[1]) / max(top[1] - foot[1], 1e-6)
    share = min(_BLADES, highest)
    if is_front:
        share = _COLLARBONES if highest > 0.95 else min(_BELLY, highest)
    middle = foot + max(share, 0.0) * (top - foot)
    if aim is not None:
        named = atlas.named(aim)
        part, (middle, normal) = named.part, named.posed(pose)
        if normal @ along > 0.5:
            raise JostleError(
                f"{atlas.body.name}: its {aim} faces away from the push; "
                f"give another {arg('aim')}, or push it from that side"
            )
        if not apart_m:
            return {side: named}
    elif abs(sideways) > 0.75 and share > 0.6:  # the nearer arm is in the way
        is_right = int(sideways > 0.0)
        part, slot = UPPER_ARM + SIDE * is_right, slots.UPPER_ARM + slots.LIMB * is_right
        middle = np.array([0.75, 0.25]) @ at[slot : slot + 2]
    elif is_front and share > _BELLY and not apart_m:
        # The nearer shoulder, or of two as near the one that faces the hand's own.
        is_left = sideways < 0.0 if abs(sideways) > 0.4 else side == "right"
        middle = middle + _TO_SHOULDER * (half_span if is_left else -half_span)
    if not apart_m:
        return {side: atlas.hit(part, middle, -along, pose)}
    # Two hands close up on what is narrow.
    across = (atlas.grid(part, pose)[0] - middle) @ to_left
    half = min(0.5 * apart_m / height_m, 0.38 * float(np.ptp(across)))
    return {
        hand: atlas.hit(part, middle + sign * half * to_left, -along, pose)
        for hand, sign in (("left", 1.0), ("right", -1.0))
    }
