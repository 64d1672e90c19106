"""Table tops and rails: a hand or an elbow stays put in mid air, under a body that leans on it."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.grounding.undersides import FEET, HANDS
from jostle._body.parts import Part
from jostle._contact.supports.carving import (
    GIVE_H,
    base_under,
    box_over,
    carved,
    extent_of,
    widened,
)
from jostle._contact.supports.performance import Performance
from jostle._contact.supports.seats import past_the_feet
from jostle._contact.supports.values import Support, frame_at
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.series import runs_of

# Our own limits; lengths are in body heights.
_STILL_H_S, _LEAST_S = 0.08, 0.8
_LOWEST, _BELOW_SHOULDER = 0.15, 0.1
_LEANS = np.sin(np.radians(18.0))
_SWAY, _STEADIER = 0.004, 0.6  # a shoulder moves this much, and what is leant on this share of it
_OWN_BODY, _PAST_ARMRESTS = 0.05, 0.14
_STRAIGHT, _STEEP = np.cos(np.radians(65.0)), -0.7
_SAME_LEVEL, _SAME_TABLE = 0.04, 0.45
_MARGIN, _SLAB = 0.08, 0.025
_ARMS = ((Part.LEFT_FOREARM, Part.LEFT_HAND), (Part.RIGHT_FOREARM, Part.RIGHT_HAND))


@dataclass(frozen=True, eq=False)
class _Lean:
    run: tuple[int, int]
    pad: Floats
    """(points, 3): the skin that bears."""
    top_m: float


def tables_in(take: Performance, is_seated: Bools, is_climbing: Bools) -> list[Support]:
    groups: list[list[_Lean]] = []
    for lean in sorted(_leans(take, is_seated, is_climbing), key=lambda each: each.run):
        group = next((g for g in groups if any(_is_beside(take, lean, each) for each in g)), None)
        if group is None:
            groups.append(group := [])
        group.append(lean)
    return [_table(take, group) for group in groups]


def _is_beside(take: Performance, a: _Lean, b: _Lean) -> bool:
    apart_h = np.linalg.norm(a.pad.mean(axis=0) - b.pad.mean(axis=0)) / take.height_m
    return bool(apart_h < _SAME_TABLE and abs(a.top_m - b.top_m) < _SAME_LEVEL * take.height_m)


def _leans(take: Performance, is_seated: Bools, is_climbing: Bools) -> list[_Lean]:
    body, h, found = take.body, take.height_m, []
    is_propped = _is_propped(take)
    for side, arm in enumerate(HANDS):
        shoulder, lowest = take.joints["UpperArm"][:, side] / h, body.places[:, arm]
        out = (lowest - body.roots[:, 1])[:, ::2]
        towards = (body.trunk[:, ::2] * out).sum(axis=1) / (np.linalg.norm(out, axis=1) + 1e-9)
        may_lean = (np.linalg.norm(body.moves[:, arm], axis=1) < _STILL_H_S) & ~is_climbing
        may_lean &= lowest[:, 1] > body.heights[:, FEET].min(axis=1) + _LOWEST
        may_lean &= lowest[:, 1] < shoulder[:, 1] - _BELOW_SHOULDER
        may_lean &= (body.trunk[:, 1] > 0.0) & (towards > np.where(is_seated, 0.0, _LEANS))
        may_lean &= ~is_seated | ((out * take.facing[:, ::2]).sum(axis=1) > _PAST_ARMRESTS)
        for start, stop in runs_of(may_lean, 2):
            if stop - start < body.samples_in(_LEAST_S):
                continue
            # A limb that is only held out sways with the shoulder, or more.
            ends = (take.joints[bone][start:stop, side] / h for bone in ("LowerArm", "Hand"))
            sway, lower = _spread(shoulder[start:stop]), min(ends, key=lambda e: e[:, 1].mean())
            is_pinned = sway > _SWAY and _spread(lower) < _STEADIER * sway
            if is_pinned or is_propped[start:stop].sum() >= body.samples_in(_LEAST_S):
                room = _OWN_BODY * (1 + is_seated[(start + stop) // 2])  # a lap is poorly known
                found.append(_lean(take, side, start, stop, room * h))
    return [lean for lean in found if lean]


def _is_propped(take: Performance) -> Bools:
    """(samples,): both arms are struts, straight and steep, to a level that is beyond the feet."""
    shoulders, elbows, wrists = (take.joints[bone] for bone in ("UpperArm", "LowerArm", "Hand"))
    is_straight = (quat.unit(elbows - shoulders) * quat.unit(wrists - elbows)).sum(
        axis=-1
    ) > _STRAIGHT
    is_strut = is_straight & (quat.unit(wrists - shoulders)[..., 1] < _STEEP)
    is_level = np.ptp(wrists[..., 1], axis=1) < _SAME_LEVEL * take.height_m
    is_out = past_the_feet(take, wrists.mean(axis=1) / take.height_m) > _OWN_BODY
    return np.asarray(is_strut.all(axis=1) & is_level & is_out)


def _spread(places: Floats) -> float:
    return float(np.sqrt(places.var(axis=0).sum()))


def _lean(take: Performance, side: int, start: int, stop: int, room_m: float) -> _Lean | None:
    """None if the arm rests on the body itself."""
    h, skin = take.height_m, take.skin_at(np.array([(start + stop) // 2]))[0]
    arm = skin[np.isin(take.parts, _ARMS[side])]
    pad = arm[arm[:, 1] < arm[:, 1].min() + 2 * GIVE_H * h]
    own = skin[take.parts < Part.LEFT_UPPER_ARM]
    hand = skin[take.parts == _ARMS[side][1]]
    for points in (pad, hand[:: len(hand) // 16 + 1]):
        if np.linalg.norm(own[:, None] - points, axis=-1).min() < room_m:
            return None
    return _Lean(
        (start, stop), pad, float(np.median(take.body.heights[start:stop, HANDS[side]])) * h
    )


def _table(take: Performance, leans: list[_Lean]) -> Support:
    h, in_use = take.height_m, take.during(lean.run for lean in leans)
    middles = np.array([lean.pad.mean(axis=0) for lean in leans])
    way = (middles.mean(axis=0) - take.hips[in_use].mean(axis=0)) / h
    frame = frame_at(middles.mean(axis=0), way + 0.3 * take.facing[in_use].mean(axis=0))
    top_m = min(lean.top_m for lean in leans) + GIVE_H * h / 2
    pads = extent_of(frame.into(np.vstack([lean.pad for lean in leans])))
    skin = frame.into(take.skin_around(middles))
    core = widened(extent_of(frame.into(middles)), GIVE_H * h, GIVE_H * h)
    slab = box_over(widened(pads, _MARGIN * h, _MARGIN * h), top_m - _SLAB * h, top_m)
    slab = carved(slab, core, skin, 1.5 * GIVE_H * h)
    slab = replace(slab, used=(float(pads[0, 1]), float(pads[1, 1])))
    spans_s = take.spans_s(runs_of(in_use, take.body.samples_in(_LEAST_S)))
    return Support("table", frame, (slab, *base_under(slab, skin, h)), spans_s)
