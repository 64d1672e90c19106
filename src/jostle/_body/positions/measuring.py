"""A skeleton that fits a take of points: its joints, their lengths, and its posture at ease."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from jostle._body.mannequin.landmarks import BALL, KNUCKLES
from jostle._body.mapping.geometry import OUTWARD, X, Y, Z
from jostle._body.mapping.hands import THUMB
from jostle._body.positions.landmarks import (
    COUNT,
    FACE_M,
    INDEX,
    LANDMARKS,
    Tracks,
    breadth,
    digit,
    dots,
    middle,
    norms,
    opposite,
    some_frames,
    typical,
)
from jostle._body.positions.rig import RIG
from jostle._body.positions.solve import solve_frames
from jostle._body.positions.space import standing
from jostle._body.roles import FINGERS, SIDES, SPINE, arm, leg
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._core.vec import Record

# Our own limits, in degrees forward of upright.
_TRUNK_DEG, _BONE_DEG = (-6.0, 1.0), (-30.0, 30.0)
_NECK_DEG, _UNSURE_NECK_DEG = (-5.0, 40.0), (0.0, 20.0)
_COLLAR_FORWARD_DEG, _COLLAR_UP_DEG = (-45.0, 15.0), (-20.0, 30.0)
_FOOT_DOWN_DEG = (5.0, 42.0)
_MIRROR = np.array([-1.0, 1.0, 1.0])


def stacked(tracks: Tracks, frames: slice | Ints) -> Floats:
    """(frames, landmarks, 3), with zeros for those that there are not."""
    points = np.zeros((len(tracks["leftUpperArm"][frames]), COUNT, 3))
    for name, track in tracks.items():
        points[:, INDEX[name]] = track[frames]
    return points


def skeleton_of(rig: Record) -> Skeleton:
    """Its joints go by their roles, and its hips rest over the origin."""
    marks = np.flatnonzero(rig["joint"] >= 0)
    parents = np.where(marks == 0, -1, rig["joint"][rig["parent"][marks]])
    rest = Pose(rig["offset"][marks].copy(), quat.identity(len(marks)))
    return Skeleton(tuple(LANDMARKS[mark] for mark in marks), parents, rest)


def measured(tracks: Tracks, trust: Mapping[str, Floats], *, is_noisy: bool) -> Record:
    """A one-element array of `RIG`, for tracks with no gaps and every limb."""
    rigs = np.zeros(1, RIG)
    rig, frames = rigs[0], some_frames(len(tracks["leftUpperArm"]))
    _choose_joints(rig, tracks)
    some = solved_tracks(rigs, stacked(tracks, frames))[0]  # for the points that the solve puts in
    for name, own in trust.items():
        some[name] = np.where(own[frames, None] >= own[frames].max(), some[name], np.nan)
    points = stacked(tracks, frames)
    whole = {name: points[:, INDEX[name]] for name in tracks}
    trunk = quat.unit(middle(whole, "UpperArm") - middle(whole, "UpperLeg"))
    stands = standing(whole) & (trunk[:, 1] > np.cos(np.radians(15.0)))
    _measure_back(rig, solved_tracks(rigs, points)[0], stands)
    for side in SIDES:
        _measure_limbs(rig, some, side, stands)
    if is_noisy:  # one side is no longer than the other: it was only further from the camera
        for name in (*arm("left")[2:], *leg("left")[1:]):
            pair = [INDEX[name], INDEX[opposite(name)]]
            mean = norms(rig["offset"][pair]).mean()
            rig["offset"][pair] = quat.unit(rig["offset"][pair]) * mean
    apart = typical(norms(breadth(some, "Shoulder"))) if "leftShoulder" in tracks else 0.0
    rig["collars"] = 100.0 * (apart > 0.03 and not is_noisy and "rightShoulder" in tracks)
    _measure_fixed_points(rig, some, solved_tracks(rigs, points)[1])
    legs = [INDEX[name] for name in leg("left")]
    rig["offset"][0] = (BALL[1] - rig["offset"][legs, 1].sum()) * Y
    return rigs


def solved_tracks(rigs: Record, points: Floats) -> tuple[Tracks, Tracks]:
    """The completed points, and the joints' turns in the world."""
    skeleton = skeleton_of(rigs[0])
    turns, hips = np.empty((len(points), len(skeleton), 4)), np.empty((len(points), 3))
    solve_frames(rigs.copy(), points, np.ones(points.shape[:2]), turns, hips)
    world = forward_kinematics(skeleton, Pose(skeleton.rest.translations, turns)).rotations
    completed = dict(zip(LANDMARKS, points.swapaxes(0, 1), strict=True))
    return completed, dict(zip(skeleton.names, world.swapaxes(0, 1), strict=True))


def _choose_joints(rig: Record, tracks: Tracks) -> None:
    """Everything that follows from which landmarks there are. Lengths are only stand-ins."""
    back = [name for name in SPINE[1:4] if name in tracks] or list(SPINE[1:3])
    chains = [["hips", *back, "neck", "head"]]
    rig["has"][[INDEX[name] for name in tracks]] = True
    rig["joint"][:] = rig["target"][:] = rig["knuckles"][:] = rig["across"][:] = -1
    rig["chest"], rig["dt_s"], rig["aim"][:], rig["offset"][:] = INDEX[back[-1]], 1.0, Y, 0.1 * X
    for k, side in enumerate(SIDES):
        chains += [[back[-1], *arm(side)], ["hips", *leg(side)]]
        for name in FINGERS:
            marks = digit(side, name)
            count = next((n for n, mark in enumerate(marks) if mark not in tracks), 4)
            if count > 1:
                chains.append([f"{side}Hand", *marks[: min(count, 3)]])
                rig["target"][[INDEX[m] for m in marks[: count - 1]]] = [
                    INDEX[m] for m in marks[1:count]
                ]
        toes = [INDEX[name] for name in (f"{side}Toes", f"{side}ToeTip") if name in tracks]
        rig["target"][INDEX[f"{side}Foot"]] = next(iter(toes), -1)
        _choose_palm(rig, tracks, k)
    for above, below in (pair for chain in chains for pair in pairwise(chain)):
        rig["parent"][INDEX[below]] = INDEX[above]
    for above, below in pairwise(chains[0]):
        rig["target"][INDEX[above]] = INDEX[below]
    joints = sorted({INDEX[name] for chain in chains for name in chain})
    rig["joint"][joints] = range(len(joints))
    _choose_face(rig, tracks)


def _choose_palm(rig: Record, tracks: Tracks, k: int) -> None:
    side, wrist = SIDES[k], tracks[f"{SIDES[k]}Hand"]
    row = [f"{side}{name}Proximal" for name in FINGERS[1:] if f"{side}{name}Proximal" in tracks]
    row = [name for name in row if typical(norms(tracks[name] - wrist)) > 0.02]
    thumbs = [name for name in digit(side, "Thumb")[1:] if name in tracks]
    if row:
        ends = (
            [f"{side}MiddleProximal"] * 2 if f"{side}MiddleProximal" in row else [row[0], row[-1]]
        )
        rig["knuckles"][k] = [INDEX[name] for name in ends]
    if len(row) > 1 and typical(norms(tracks[row[0]] - tracks[row[-1]])) > 0.015:
        rig["across"][k] = INDEX[row[0]], INDEX[row[-1]]
    elif row and thumbs:
        rig["across"][k] = INDEX[thumbs[0]], INDEX[f"{side}Hand"]


def _choose_face(rig: Record, tracks: Tracks) -> None:
    ears, eyes = (
        [side + part for side in SIDES] if all(side + part in tracks for side in SIDES) else []
        for part in ("Ear", "Eye")
    )
    nose = ["nose"] * ("nose" in tracks)
    front, behind = eyes + nose, ears or ["head"] * ("head" in tracks)
    if not behind:
        front, behind = nose, eyes
    if not (front and behind and ears + eyes):
        return
    for row, names, weight in (
        (0, (ears + eyes)[::2], 1.0),
        (0, (ears + eyes)[1::2], -1.0),
        (1, front, 1 / len(front)),
        (1, behind, -1 / len(behind)),
        (2, behind, 1 / len(behind)),
    ):
        rig["face"][row, [INDEX[name] for name in names]] += weight
    rig["face_rest"] = rig["face"][:, [INDEX[name] for name in FACE_M]] @ list(FACE_M.values())


def _measure_back(rig: Record, some: Tracks, stands: Bools) -> None:
    """Layouts differ in how their spines zigzag, so its shape at ease is read from the take.

    That is its shape when standing. If it never stands, its smooth curve is taken for a slouch.
    """
    chain = [name for name in SPINE if rig["joint"][INDEX[name]] >= 0]
    chain += ["headTop"] * bool(rig["has"][INDEX["headTop"]])
    bones = np.stack([some[end] - some[start] for start, end in pairwise(chain)], axis=1)
    lengths, back = np.maximum(np.median(norms(bones), axis=0), 0.01), chain.index("neck")
    line = quat.unit(some["neck"] - some["hips"])
    left = quat.unit(breadth(some, "UpperArm")) + quat.unit(breadth(some, "UpperLeg"))
    forward = quat.unit(np.cross(left, line))
    pitches = np.degrees(np.arctan2(dots(bones, forward[:, None]), dots(bones, line[:, None])))
    heights = (np.cumsum(lengths) - lengths / 2)[:back] / lengths[:back].sum()
    slopes = pitches[:, :back] @ (lengths[:back] * (heights - 0.5))
    slopes /= lengths[:back] @ (heights - 0.5) ** 2
    if stands.any():
        lean = np.clip(np.degrees(np.median(np.arcsin(-forward[stands, 1]))), *_TRUNK_DEG)
        at_ease = np.median(pitches[stands], axis=0) + lean
        at_ease[back] = np.clip(np.quantile(pitches[stands, back], 0.3) + lean, *_NECK_DEG)
    else:
        pitches[:, :back] -= np.outer(slopes, heights - 0.5)
        pitches[:, back:] -= 0.5 * slopes[:, None]
        at_ease = np.median(pitches, axis=0) + np.mean(_TRUNK_DEG)
        at_ease[back:] = np.clip(np.quantile(pitches[:, back:], 0.1, axis=0), *_UNSURE_NECK_DEG)
    at_ease[:back] = np.clip(at_ease[:back], *_BONE_DEG)
    for (start, end), length, pitch in zip(pairwise(chain), lengths, at_ease, strict=True):
        rig["aim"][INDEX[start]] = way = quat.rotate(quat.about(X, pitch), Y)
        rig["offset"][INDEX[end]] = length * way
    rig["rise"][[INDEX[name] for name in chain[:back]]] = (heights - heights[0]) / np.ptp(heights)


def _measure_limbs(rig: Record, some: Tracks, side: str, stands: Bools) -> None:
    out, offset = OUTWARD[side], rig["offset"]

    def length(start: str, end: str) -> float:
        return max(typical(norms(some[end] - some[start]), 0.03), 0.005)

    offset[INDEX[f"{side}UpperLeg"]] = (
        0.5 * max(length("leftUpperLeg", "rightUpperLeg"), 0.04) * out
    )
    for chain, way in ((arm(side)[1:], out), (leg(side)[:3], -Y)):
        for start, end in pairwise(chain):
            offset[INDEX[end]] = length(start, end) * way
    for name in FINGERS:
        way = THUMB * [out[0], 1.0, 1.0] if name == "Thumb" else out
        for start, end in pairwise(digit(side, name)):
            rig["aim"][INDEX[start]] = way
            offset[INDEX[end]] = length(start, end) * way * rig["has"][INDEX[end]]

    ankle, ball, tip = (f"{side}{name}" for name in ("Foot", "Toes", "ToeTip"))
    shin = quat.unit(some[f"{side}LowerLeg"] - some[ankle])
    is_flat = (shin[:, 1] > 0.9) & (some[ankle][:, 1] < some[opposite(ankle)][:, 1] + 0.03)
    is_flat &= stands if (is_flat & stands).any() else True

    def sloping(start: str, end: str, drop_m: float, bounds: tuple[float, float]) -> Floats:
        """As it lies when it is stood on. A heel is more often raised than a toe."""
        span = length(start, end)
        sines = -quat.unit(some[end] - some[start])[is_flat, 1]
        sines = sines[~np.isnan(sines)]
        sine = np.quantile(sines, 0.4) if len(sines) else min(drop_m / span, 1.0)
        return span * quat.rotate(quat.about(X, np.clip(np.degrees(np.arcsin(sine)), *bounds)), Z)

    offset[INDEX[ball]] = BALL - 0.075 * Y
    if (toe := rig["target"][INDEX[ankle]]) >= 0:
        rig["aim"][INDEX[ankle]] = foot = sloping(ankle, LANDMARKS[toe], 0.055, _FOOT_DOWN_DEG)
        offset[INDEX[ball]] = foot if LANDMARKS[toe] == ball else foot * [1.0, 1.0, 0.7]
    if rig["has"][INDEX[ball]] and rig["has"][INDEX[tip]]:
        rig["aim"][INDEX[ball]] = sloping(ball, tip, 0.0, (-30.0, 30.0))


def _measure_fixed_points(rig: Record, some: Tracks, turns: Tracks) -> None:
    """Those that are carried by the chest or by a hand, in its frame."""

    def within(joint: str, start: str, end: str) -> Floats:
        offsets = quat.rotate(quat.inverse(turns[joint]), some[end] - some[start])
        return np.array([typical(each, 0.0) for each in offsets.T])

    def left_of_both(start: str, end: str) -> Floats:
        right = within(chest, opposite(start), opposite(end))
        return np.asarray(0.5 * (within(chest, start, end) + _MIRROR * right))

    chest = LANDMARKS[rig["chest"]]
    if rig["has"][INDEX["leftShoulder"]] and rig["has"][INDEX["rightShoulder"]]:
        root, bone = left_of_both(chest, "leftShoulder"), left_of_both(*arm("left")[:2])
        length = sum(typical(norms(some[arm(s)[1]] - some[arm(s)[0]])) for s in SIDES) / 2
    else:
        length = 0.0
    if not length > 0.03:
        shoulder = left_of_both(chest, "leftUpperArm")
        bone = np.array([0.85 * shoulder[0], -0.01, -0.01])
        root, length = shoulder - bone, float(norms(bone))
    forward = np.clip(np.degrees(np.arctan2(bone[2], bone[0])), *_COLLAR_FORWARD_DEG)
    up = np.clip(np.degrees(np.arctan2(bone[1], np.hypot(bone[0], bone[2]))), *_COLLAR_UP_DEG)
    bone = length * quat.rotate(quat.multiply(quat.about(Y, -forward), quat.about(Z, up)), X)
    for side, mirror in zip(SIDES, (np.ones(3), _MIRROR), strict=True):
        rig["offset"][[INDEX[name] for name in arm(side)[:2]]] = np.array([root, bone]) * mirror
        for name in FINGERS:
            knuckle, hand = digit(side, name)[0], f"{side}Hand"
            own = within(hand, hand, knuckle) if rig["has"][INDEX[knuckle]] else np.zeros(3)
            rig["offset"][INDEX[knuckle]] = own if own.any() else KNUCKLES[name] * mirror
