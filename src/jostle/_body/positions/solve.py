"""One frame's points to one pose. Files and streams both come through `solve_frame`."""

import math

from jostle._body.positions.hands import pose_hands
from jostle._body.positions.landmarks import (
    ANKLE,
    BACK,
    CHEST,
    COLLAR,
    COUNT,
    HEAD,
    HEAD_TOP,
    HIP,
    HIPS,
    NECK,
    SHOULDER,
    SIDE,
)
from jostle._body.positions.limbs import natural_span, pose_arm, pose_leg
from jostle._body.positions.rig import X, across, aimed, aligned, attach, seen
from jostle._body.positions.travel import underside
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.limbs import towards
from jostle._core.vec import (
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    fade,
    from_rotvec,
    inverse,
    length,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    unit,
    vec,
)

_NECK_M, _HEAD_M = 0.055, 0.11
_MOST_GIVE_M, _GIVE_S = 0.06, 0.05
_STANDING_M_S, _SWINGING_M_S = 0.1, 1.0
_HEAD_GOES_ON = 0.3  # of the neck's turn, where nothing shows the head's own


@routine
def _weighted(rig: Record, row: int) -> Vec:
    total = ZERO
    for mark in range(COUNT):
        if rig.face[row, mark] != 0.0:
            total = along(total, vec(rig.points, mark), rig.face[row, mark])
    return total


@routine
def _face_turn(rig: Record) -> Quat:
    rest = rig.face_rest
    return aligned(vec(rest, 0), vec(rest, 1), _weighted(rig, 0), _weighted(rig, 1))


@routine
def _complete(rig: Record) -> None:
    """Put in the points of the back, neck and head that the layout lacks."""
    points, has = rig.points, rig.has
    base = scale(add(vec(points, HIP), vec(points, HIP + SIDE)), 0.5)
    top = scale(add(vec(points, SHOULDER), vec(points, SHOULDER + SIDE)), 0.5)
    trunk = sub(top, base)
    up = unit(across(trunk, unit(seen(rig, SHOULDER + SIDE, SHOULDER))))
    put(points, HIPS, base)
    if not has[BACK]:
        put(points, BACK, along(base, across(trunk, unit(seen(rig, HIP + SIDE, HIP))), 0.28))
        put(points, CHEST, along(top, unit(add(up, unit(trunk))), -0.44 * length(trunk)))
    if not has[NECK]:
        put(points, NECK, along(top, up, _NECK_M))
    if has[HEAD]:
        return
    if rig.face_rest[0, 0] > 0.0:
        put(points, HEAD, sub(_weighted(rig, 2), rotate(_face_turn(rig), vec(rig.face_rest, 2))))
    elif has[HEAD_TOP]:
        put(points, HEAD, along(vec(points, NECK), seen(rig, NECK, HEAD_TOP), 0.4))
    else:
        put(points, HEAD, along(vec(points, NECK), up, _HEAD_M))


@routine
def _given_way(rig: Record, centre: Vec, left: Vec, only_to_reach: bool) -> tuple[Vec, Vec]:
    """The pelvis where standing legs have the bend that they were seen with, or can just reach."""
    half = rig.offset[HIP, 0]
    for _ in range(5):
        shift, roll = ZERO, ZERO
        for side in range(2):
            sign, hip = 1.0 - 2.0 * side, HIP + SIDE * side
            span, straight = natural_span(rig, hip)
            leg = sub(along(centre, left, sign * half), vec(rig.points, hip + 2))
            give = length(span) - length(leg)
            if only_to_reach:
                give = min(-rig.offset[hip + 1, 1] - rig.offset[hip + 2, 1] - length(leg), 0.0)
            give = min(max(give, -_MOST_GIVE_M), _MOST_GIVE_M) * straight * rig.firm[side]
            shift, roll = along(shift, unit(leg), give), along(roll, unit(leg), sign * give)
        centre, left = along(centre, shift, 0.5), unit(along(left, roll, 0.25 / half))
    return centre, left


@routine
def _pose_pelvis(rig: Record) -> Vec:
    """It gives way to straight legs, whose knees would snap if they took up any error."""
    for side in range(2):
        ankle = vec(rig.points, ANKLE + SIDE * side)
        rig.moved[side] = length(sub(ankle, vec(rig.last_ankle, side))) if rig.warm else 0.0
        rig.firm[side] = fade(rig.moved[side] / rig.dt_s, _STANDING_M_S, _SWINGING_M_S)
        put(rig.last_ankle, side, ankle)
    centre, left = vec(rig.points, HIPS), unit(seen(rig, HIP + SIDE, HIP))
    wanted = _given_way(rig, centre, left, False)
    share = 1.0 - math.exp(-rig.dt_s / _GIVE_S) if rig.warm else 1.0
    for k in range(4):  # twice over, since a jolt here would shake the whole body
        goal = sub(wanted[k], (centre, left)[k]) if k < 2 else vec(rig.give, k - 2)
        put(rig.give, k, along(vec(rig.give, k), sub(goal, vec(rig.give, k)), share))
    centre, left = add(centre, vec(rig.give, 2)), unit(add(left, vec(rig.give, 3)))
    centre, left = _given_way(rig, centre, left, True)
    put(rig.at, HIPS, centre)
    put(rig.turn, HIPS, aligned(X, vec(rig.aim, HIPS), left, seen(rig, HIPS, BACK)))
    return left


@routine
def _pose_trunk(rig: Record) -> None:
    """Each bone points at the next, and the twist from hips to shoulders is shared among them."""
    hips = _pose_pelvis(rig)
    shoulders = seen(rig, SHOULDER + SIDE, SHOULDER)
    if rig.collars > 0.0:
        shoulders = along(shoulders, seen(rig, COLLAR + SIDE, COLLAR), rig.collars)
    for mark in range(BACK, rig.chest + 1):
        attach(rig, mark)
        left = along(scale(hips, 1.0 - rig.rise[mark]), unit(shoulders), rig.rise[mark])
        way = seen(rig, mark, rig.target[mark])
        put(rig.turn, mark, aligned(vec(rig.aim, mark), X, way, left))
    chest = attach(rig, NECK)
    neck = aimed(chest, vec(rig.aim, NECK), seen(rig, NECK, HEAD))
    if rig.face_rest[0, 0] > 0.0:
        head = _face_turn(rig)
        neck = aimed(towards(chest, head, 0.4), vec(rig.aim, NECK), seen(rig, NECK, HEAD))
    elif rig.has[HEAD_TOP]:
        head = aimed(neck, vec(rig.aim, HEAD), seen(rig, HEAD, HEAD_TOP))
    else:
        onward = scale(to_rotvec(multiply(neck, inverse(chest))), _HEAD_GOES_ON)
        head = multiply(from_rotvec(onward), neck)
    put(rig.turn, NECK, neck)
    attach(rig, HEAD)
    put(rig.turn, HEAD, head)


@routine
def solve_frame(rig: Record, turns: Floats) -> None:
    """From `rig.points` to each joint's turn in its parent's frame. The hips are at `rig.at[0]`."""
    _complete(rig)
    rig.floor = underside(rig.has, rig.points)
    _pose_trunk(rig)
    for side in range(2):
        pose_leg(rig, side)
        pose_arm(rig, side)
    pose_hands(rig)
    put(turns, 0, normalised(quat(rig.turn, HIPS)))
    for mark in range(1, COUNT):
        if rig.joint[mark] >= 0:
            above = inverse(quat(rig.turn, rig.parent[mark]))
            put(turns, rig.joint[mark], normalised(multiply(above, quat(rig.turn, mark))))
    rig.warm = True


@realtime
def solve_frames(rigs: Record, points: Floats, trust: Floats, turns: Floats, hips: Floats) -> None:
    """(frames, landmarks) points to (frames, joints) turns. The points are left completed."""
    rig = rigs[0]
    for frame in range(len(points)):
        for mark in range(COUNT):
            put(rig.points, mark, vec(points[frame], mark))
            rig.trust[mark] = trust[frame, mark]
        solve_frame(rig, turns[frame])
        put(hips, frame, vec(rig.at, HIPS))
        for mark in range(HEAD + 1):
            put(points[frame], mark, vec(rig.points, mark))
