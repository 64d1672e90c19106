"""The taller of two who touch stoops: it bows and bends its knees, with its weight over its feet.

The solver makes the smallest change that serves, and that is always the arm's. But people stoop
well before their arm runs out, start before the touch and stay down through it. So the stoop is
planned over the whole clip, and the solver starts from it. Lengths are in the stooping body's
height, and the numbers are our own.
"""

from collections.abc import Sequence

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._contact.clip_solve import TUNED
from jostle._contact.duet.near_misses import Closing, held_out
from jostle._contact.duet.spheres import Spheres, bent, hand_gaps
from jostle._contact.lookahead import blurred
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep
from jostle._core.series import windows

_TOUCHING, _APART = 0.02, 0.06
_SLACK, _SHARE = 0.05, 0.4  # of a difference in height, the arms take the slack and then the rest
_WALKING, _SHARE_WALKING = 0.4, 0.1  # at this speed a second, and the share then
_LOWEST, _HIGHEST, _HIGHEST_HELD = -0.8, 0.7, 0.1  # a hand at ease, in arms over its shoulder
_BOW, _MOST_PITCH = np.radians(50.0), np.radians(70.0)
_SINK, _LEAST_LEG, _KNEE_ROOM = 0.17, 0.55, 0.1
_SEATED = 0.08, 0.16  # the hips are this far from between the feet
_EARLY_S, _EASE_S = 0.25, 0.25
_BALANCING_ROUNDS = 4  # knees that bend take weight forward, which the hips answer
_DEPTHS = np.linspace(0.0, 1.0, 11)
# How much of a bow each slot takes. Arms hang as they did.
_BOWED = np.zeros(slots.FINGERS)
_BOWED[: slots.HEAD + 1] = 0.55, 0.75, 0.9, 1.0, 0.8, 0.6
_BOWED[[slots.COLLAR, slots.COLLAR + slots.LIMB]] = 1.0
_LEVEL = np.array([1.0, 0.0, 1.0])
_UP, _AHEAD = np.eye(3)[1:]


def plan_stoops(
    performers: Sequence[Spheres], characters: Sequence[Spheres], closing: Closing, fps: float
) -> list[tuple[Floats, Floats]]:
    """For each character, the bends and the move of its hips that `bent` takes."""
    frames = len(performers[0].centres)
    drops_m = np.zeros((len(characters), frames))
    shares = []
    for body in characters:
        speed = np.linalg.norm(np.diff(body.pelvis, axis=0, append=body.pelvis[-1:]), axis=1) * fps
        walking = smoothstep(blurred(speed / body.height_m, _EARLY_S * fps), 0.0, _WALKING)
        shares.append(_SHARE + walking * (_SHARE_WALKING - _SHARE))
    for (who, other), closed in closing.items():
        pair = (performers[who], performers[other]), (characters[who], characters[other])
        for side, gaps in enumerate(hand_gaps(*pair[0])):
            wanted = _drops_m(*pair, side, gaps, closed[:, side], (shares[who], shares[other]))
            drops_m[[who, other]] = np.maximum(drops_m[[who, other]], wanted)
    return [stoop_of(body, drop_m, fps) for body, drop_m in zip(characters, drops_m, strict=True)]


def _drops_m(
    performers: tuple[Spheres, Spheres],
    characters: tuple[Spheres, Spheres],
    side: int,
    gaps: Floats,
    closed: Floats,
    shares: tuple[Floats, Floats],
) -> Floats:
    """(2, frames): how far each one's shoulders should come down for the first's hand."""
    (ours, theirs), open_share = characters, 1.0 - closed[:, characters[1].parts]
    gaps = np.maximum(gaps, 0.0) * open_share
    hand = ours.hand(side)[:, 1:2]
    above = performers[0].hand(side)[:, 1:2] - performers[1].centres[..., 1]
    place = theirs.centres[..., 1] + above * open_share * theirs.height_m / performers[1].height_m
    low, high = place.copy(), place.copy()
    for other in range(2):
        held = theirs.of_hand(other)
        low[:, held], high[:, held] = _at_ease(theirs, other, place[:, held], _HIGHEST_HELD)
        offered = held_out(*performers, side) & held_out(performers[1], performers[0], other)
        gaps[:, held] -= TUNED.handover * offered[:, None]
    is_hand = np.isin(theirs.parts, (layout.HAND, layout.HAND + layout.SIDE))
    our_low, our_high = _at_ease(ours, side, hand, np.where(is_hand, _HIGHEST_HELD, _HIGHEST))
    by_choice = [
        share[:, None] * (way * (hand - place) - _SLACK * body.height_m)
        for way, share, body in zip((1, -1), shares, characters, strict=True)
    ]
    drops = np.maximum(np.maximum(by_choice, [our_low - high, low - our_high]), 0.0)
    least = gaps.min(axis=1, keepdims=True)
    weights = np.exp((least - gaps) / _TOUCHING)
    weights *= smoothstep(least, _APART, _TOUCHING) / weights.sum(axis=1, keepdims=True)
    return np.asarray((drops * weights).sum(axis=2))


def _at_ease(body: Spheres, side: int, hand: Floats, highest: float | Floats) -> list[Floats]:
    """The lowest and the highest that a hand goes with no strain, given the height that it has."""
    shoulder = body.slots[:, slots.UPPER_ARM + slots.LIMB * side, 1:2]
    return [
        np.minimum(hand, shoulder + _LOWEST * body.arm_m),
        np.maximum(hand, shoulder + highest * body.arm_m),
    ]


def stoop_of(body: Spheres, drop_m: Floats, fps: float) -> tuple[Floats, Floats]:
    """Knees join in as the bow deepens. One who sits or kneels only bows."""
    bends, move_m = np.zeros((len(drop_m), slots.FINGERS, 3)), np.zeros((len(drop_m), 3))
    if not drop_m.any():
        return bends, move_m
    axis = blurred(quat.rotate(body.turns[:, slots.HIPS], [1.0, 0.0, 0.0]) * _LEVEL, _EASE_S * fps)
    trunk = body.chest - body.pelvis
    pitch = np.arctan2(np.sum(trunk * np.cross(axis, _UP), axis=1), trunk[:, 1])
    most = np.column_stack([np.clip(_MOST_PITCH - np.abs(pitch), 0.0, _BOW), _room_to_sink(body)])
    bow, sink_m = blurred(most, _EASE_S * fps).T
    pitches = pitch[:, None] + _BOWED[slots.SPINE] * np.outer(bow, _DEPTHS)
    bowed_m = np.linalg.norm(trunk, axis=1)[:, None] * (np.cos(pitches[:, :1]) - np.cos(pitches))
    table = bowed_m + np.outer(sink_m, _DEPTHS**3)
    steps = np.maximum(np.diff(table), 0.01 * body.height_m)
    depth = np.clip((drop_m[:, None] - np.cumsum(steps, axis=1)) / steps + 1.0, 0, 1).mean(axis=1)
    depth = blurred(windows(depth, round(_EARLY_S * fps), "held").max(axis=1), _EASE_S * fps)

    bends = (axis * (bow * depth)[:, None])[:, None] * _BOWED[:, None]
    bowed, standing = bent(body, bends, move_m), _standing(body, fps)[:, None]
    hips = [slots.THIGH, slots.THIGH + slots.LIMB]
    wanted_m = body.pelvis - bowed.pelvis - np.outer(sink_m * depth**3, _UP)
    were = body.slots[:, hips] - body.slots[:, np.add(hips, 2)]
    for _ in range(_BALANCING_ROUNDS):
        # Hips that go back over straight legs have to come down too.
        legs = were + (bowed.slots - body.slots)[:, hips] + wanted_m[:, None]
        rise = np.sqrt(np.maximum((were**2 - legs**2 * _LEVEL).sum(axis=2), 0.0))
        lower_m = blurred(np.maximum(legs[..., 1] - rise, 0.0).max(axis=1), 0.5 * _EASE_S * fps)
        move_m = wanted_m - np.outer(lower_m, _UP)
        for hip in hips:
            bends[:, hip : hip + 2] = _leg_bends(body, hip, bowed.slots[:, hip] + move_m)
        wanted_m += (body.weight - bent(body, bends, move_m).weight) * _LEVEL * standing
    return bends, move_m


def _standing(body: Spheres, fps: float) -> Floats:
    """(frames,): 1 while the hips are over the feet, and 0 while something else bears them."""
    left, right = (body.slots[:, slots.FOOT + step] * _LEVEL for step in (0, slots.LIMB))
    span, hips = right - left, body.pelvis * _LEVEL - left
    along = np.clip((hips * span).sum(axis=1) / ((span**2).sum(axis=1) + 1e-9), 0.0, 1.0)
    aside = np.linalg.norm(hips - along[:, None] * span, axis=1) / body.height_m
    return blurred(smoothstep(aside, *_SEATED[::-1]), _EASE_S * fps)


def _room_to_sink(body: Spheres) -> Floats:
    """(frames,) in metres."""
    room = np.full(len(body.slots), _SINK * body.height_m)
    for step in (0, slots.LIMB):
        hip, knee, ankle = np.moveaxis(body.slots[:, slots.THIGH + step :][:, :3], 1, 0)
        leg_m = np.linalg.norm(hip[0] - knee[0]) + np.linalg.norm(knee[0] - ankle[0])
        room = np.minimum(room, hip[:, 1] - _LEAST_LEG * leg_m)
        room = np.minimum(room, 2.0 * (knee[:, 1] - _KNEE_ROOM * body.height_m))
    return np.asarray(np.maximum(room, 0.0) * _standing(body, 1.0))


def _leg_bends(body: Spheres, slot: int, new_hip: Floats) -> Floats:
    """(frames, thigh and shin, 3): the turns that leave the ankle where it is."""
    hip, knee, ankle = np.moveaxis(body.slots[:, slot : slot + 3], 1, 0)
    upper, lower = np.linalg.norm(knee[0] - hip[0]), np.linalg.norm(ankle[0] - knee[0])
    hinge = quat.rotate(body.turns[:, slot], [1.0, 0.0, 0.0])

    def bones(start: Floats) -> Floats:
        line = quat.unit(ankle - start)
        span = np.linalg.norm(ankle - start, axis=1, keepdims=True).clip(1e-6, upper + lower)
        along = (upper**2 - lower**2 + span**2) / (2 * span)
        out = quat.unit(np.cross(line, hinge)) * np.sqrt(np.maximum(upper**2 - along**2, 0.0))
        return np.stack([line * along + out, line * (span - along) - out], axis=1)

    return quat.to_rotvec(quat.between(bones(hip), bones(new_hip)))
