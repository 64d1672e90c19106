"""Seats: the hips rest off the floor, where the feet could not be holding them."""

from dataclasses import replace

import numpy as np

from jostle._body.grounding.undersides import BACK, FEET, HANDS, KNEES, SEAT
from jostle._body.parts import Part
from jostle._contact.supports.carving import (
    GIVE_H,
    base_under,
    box_over,
    carved,
    is_crossed,
    widened,
)
from jostle._contact.supports.performance import Performance
from jostle._contact.supports.values import Box, Support, frame_at
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.series import runs_of

# Our own limits; lengths are in body heights.
_STILL_H_S, _LEAST_S, _PLAIN_S = 0.06, 0.6, 0.35
_LOWEST = 0.07
_HANGING_THIGH = -0.75  # the y of its direction: any steeper, and the body stands
_UPRIGHT, _RECLINED = 0.9, 0.4  # the y of the trunk's direction
_HEEL, _TOES, _HALF_FOOT = 0.035, 0.11, 0.03
_OFF_BALANCE, _FAR_OFF_BALANCE = 0.012, 0.05
_SAME_PLACE, _SAME_LEVEL = 0.17, 0.045
_HALF_WIDTH, _BEHIND, _KNEE_ROOM, _SLAB = 0.12, 0.11, 0.06, 0.03
_ENOUGH = 0.1  # of a seat, ahead of the hip joints
_LEANS_BACK = np.sin(np.radians(12.0))
_SHOULDER_BLADES = (0.14, 0.24)  # above the seat
_SEAT_PARTS = (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH)


def seats_in(take: Performance) -> list[Support]:
    """Sitting down again in the same place is the same seat."""
    groups: list[list[tuple[int, int]]] = []
    places: list[Floats] = []
    for start, stop in _sittings(take):
        place = np.median(take.body.roots[start:stop, 1], axis=0)
        for group, known in zip(groups, places, strict=True):
            if (
                np.hypot(*(place - known)[::2]) < _SAME_PLACE
                and abs(place - known)[1] < _SAME_LEVEL
            ):
                group.append((start, stop))
                break
        else:
            groups.append([(start, stop)])
            places.append(place)
    return [_seat(take, runs) for runs in groups]


def _sittings(take: Performance) -> list[tuple[int, int]]:
    body = take.body
    thighs = quat.unit(take.joints["LowerLeg"] - take.joints["UpperLeg"])[..., 1]
    may_sit = np.linalg.norm(body.rate_of(body.roots[:, 1], 0.08), axis=1) < _STILL_H_S
    may_sit &= (thighs.mean(axis=1) > _HANGING_THIGH) & (body.trunk[:, 1] > _RECLINED)
    may_sit &= body.heights[:, [SEAT, BACK]].min(axis=1) > _LOWEST
    # Someone who kneels, or sits on a raised floor, has no seat.
    feet = body.heights[:, FEET].min(axis=1)
    may_sit &= (body.heights[:, SEAT] > feet + _LOWEST) & ~_kneels(take)
    if not may_sit.any():
        return []
    # A squatter leans forward to make up for hips that are behind the heels.
    is_borne = (past_the_feet(take, body.centre) > _OFF_BALANCE) | (body.trunk[:, 1] > _UPRIGHT)
    is_borne &= past_the_feet(take, body.roots[:, 1]) > _OFF_BALANCE
    is_borne &= body.heights[:, HANDS].min(axis=1) > feet + _LOWEST / 2  # nor is it on its hands
    # A game's clip of sitting down ends as the body lands, and that of getting up starts so.
    is_far = past_the_feet(take, body.centre) > _FAR_OFF_BALANCE
    return [
        (start, stop)
        for start, stop in runs_of(may_sit, body.samples_in(0.4))
        if (
            stop - start >= body.samples_in(_LEAST_S)
            and (is_borne & may_sit)[start:stop].sum() >= body.samples_in(_PLAIN_S)
        )
        or ((start == 0 or stop == len(is_far)) and (is_borne & is_far)[start:stop].all())
    ]


def _kneels(take: Performance) -> Bools:
    knees_h = take.joints["LowerLeg"][..., 1].min(axis=1) / take.height_m
    return np.asarray(knees_h < take.body.heights[:, FEET + KNEES].min(axis=1) + _LOWEST)


def past_the_feet(take: Performance, places_h: Floats) -> Floats:
    """(samples,): how far places are outside the ground that the two feet span."""
    angles = np.arange(16) * np.pi / 8
    ways = np.stack([np.sin(angles), np.cos(angles)])
    ahead = take.facing[:, ::2] @ ways
    foot = np.maximum(np.maximum(_TOES * ahead, -_HEEL * ahead), _HALF_FOOT)
    reach = (take.body.ankles @ ways).max(axis=1) + foot
    return np.asarray((places_h[:, ::2] @ ways - reach).max(axis=1))


def _seat(take: Performance, runs: list[tuple[int, int]]) -> Support:
    h, samples = take.height_m, np.flatnonzero(take.during(runs))
    knees = take.joints["LowerLeg"][samples].mean(axis=1)
    way = take.facing[samples] + quat.unit(knees - take.hips[samples])
    frame = frame_at(take.hips[samples].mean(axis=0), way.mean(axis=0))
    few = samples[:: len(samples) // 24 + 1]
    seated = frame.into(take.skin_at(few))
    from_hips = seated - frame.into(take.hips[few])[:, None]
    # With the knees up the pelvis rolls back, and its lowest point is ahead of the hip joints.
    slope = quat.unit(take.joints["LowerLeg"][few].mean(axis=1) - take.hips[few])[:, 1:2]
    needed_m = np.interp(slope, (-0.2, 0.2), (0.02, _ENOUGH)) * h
    is_under = (from_hips[..., 2] < needed_m) & (np.abs(from_hips[..., 0]) < _HALF_WIDTH * h)
    is_under &= np.isin(take.parts, _SEAT_PARTS)
    top_m = float(np.median(np.where(is_under, seated[..., 1], np.inf).min(axis=1)))

    skin = frame.into(take.skin_around(frame.origin[None]))
    front_m = max(float(np.median(frame.into(knees)[:, 2])) - _KNEE_ROOM * h, _ENOUGH * h)
    whole = np.array([[-_HALF_WIDTH * h, -_BEHIND * h], [_HALF_WIDTH * h, front_m]])
    core = widened(np.array([[0.0, -0.01 * h]]), 0.05 * h, 0.035 * h)
    slab = carved(box_over(whole, top_m - _SLAB * h, top_m), core, skin, 1.3 * GIVE_H * h)
    trunk = seated[:, take.parts == Part.TORSO]
    is_low = trunk[..., 1] < top_m + _SHOULDER_BLADES[1] * h
    behind_m = np.where(is_low, trunk[..., 2], np.inf).min(axis=1)
    # Legs that once brush past cut the slab short, but a sitter needs more of a chair than that.
    edge_m = max(slab.high[2], np.median(needed_m))
    slab = replace(slab, used=(float(np.quantile(behind_m, 0.1)), float(edge_m)))
    boxes = [slab, *base_under(slab, skin, h)]
    leans = -frame.into(take.body.trunk[samples] + frame.origin)[:, 2] > _LEANS_BACK
    if leans.mean() > 0.5:
        back = _back(take, slab, frame.into(take.skin_at(samples[leans], 24)))
        joined = replace(back, low=np.array([back.low[0], slab.low[1], back.low[2]]))
        boxes += [box for box in (joined, back) if not is_crossed(box, skin, 1.3 * GIVE_H * h)][:1]
    ways = frame.into(np.array([take.facing[a:b].mean(axis=0) for a, b in runs]) + frame.origin)
    swivel = float(np.ptp(np.arctan2(ways[:, 0], ways[:, 2])))
    return Support("seat", frame, tuple(boxes), take.spans_s(runs), swivel=swivel)


def _back(take: Performance, slab: Box, leaning: Floats) -> Box:
    h, trunk = take.height_m, leaning[:, take.parts == Part.TORSO]
    low_m, high_m = (slab.top_m + share * h for share in _SHOULDER_BLADES)
    face_m = np.quantile(np.where(trunk[..., 1] < high_m, trunk[..., 2], np.inf).min(axis=1), 0.2)
    low = np.array([-0.8 * _HALF_WIDTH * h, low_m, face_m - _SLAB * h])
    return Box(low, np.array([-low[0], high_m, face_m]), "back")
