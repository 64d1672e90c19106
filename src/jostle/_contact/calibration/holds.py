"""When each hand keeps still on the body, whatever the order, pace and noise of the take."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from jostle._body.likeness.joint_places import finger_roles, kept_joints
from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import SIDES, SPINE
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, cut, world_blocks
from jostle._core.series import runs_of
from jostle._core.skeleton import Pose, forward_kinematics

_FPS = 30.0
_WINDOW_S = 0.27  # a hand's mean place over this long before a frame is compared with after it
_SHORTEST_S = 0.2  # of stillness so judged, which takes a hold of about 0.6 s
_LONGEST_S = 3.0  # a longer hold may have crept, so it is cut up
_STILL_H = (0.008, 0.025)  # the least and most drift allowed, according to the noise
_PALM_H = 0.04


@dataclass(frozen=True, eq=False)
class Hold:
    side: str
    start_s: float
    end_s: float
    turns: Mapping[str, Floats]
    """Each kept joint's mean (4,) turn from the T-pose, as seen from the hips."""
    has_fingers: bool
    """Whether this hand's fingers were captured."""


def holds_in(take: Character, clip: Clip) -> list[Hold]:
    """Both hands' holds, in order of time."""
    clip = cut(clip, fps=min(clip.fps, _FPS))
    kept, height_m = kept_joints(take), humanoid_of(take).height_m
    names, world = list(kept), _from_hips(take, clip, list(kept.values()))
    window = max(round(_WINDOW_S * clip.fps), 1)
    chest = next(role for role in SPINE[3::-1] if role in kept)
    holds = []
    for side in SIDES:
        hand = names.index(f"{side}Hand")
        reach = _PALM_H * height_m * mirror(side) * [1.0, 0.0, 0.0]
        palm = world.translations[:, hand] + quat.rotate(world.rotations[:, hand], reach)
        drifts = [
            _drift_m(_seen_from(world, names.index(carrier), palm), window)
            for carrier in ("hips", chest, "head", f"{side}UpperLeg")
        ]
        drift_h = np.min(drifts, axis=0) / height_m
        known = drift_h[np.isfinite(drift_h)]
        allowed = np.clip(3.0 * np.quantile(known, 0.2) if len(known) else 0.0, *_STILL_H)
        fingers = [names.index(role) for role in finger_roles(side) if role in kept]
        bends = quat.multiply(quat.inverse(world.rotations[:, [hand]]), world.rotations[:, fingers])
        has_fingers = bool(quat.angle_between(bends, bends[:1]).max(initial=0.0) > 0.02)
        for first, end in _runs(drift_h < allowed, clip.fps):
            mean = quat.unit(quat.continuous(world.rotations[first:end]).sum(axis=0))
            turns = dict(zip(names, mean, strict=True))
            holds.append(Hold(side, first / clip.fps, end / clip.fps, turns, has_fingers))
    return sorted(holds, key=lambda hold: hold.start_s)


def _from_hips(take: Character, clip: Clip, joints: list[int]) -> Pose:
    """(frames, joints): places, and turns since the T-pose, as the hips see them."""
    humanoid = humanoid_of(take)
    undo = quat.inverse(forward_kinematics(take.skeleton, humanoid.tpose).rotations)
    places, turns, hips = [], [], [humanoid.roles["hips"]]
    for world in world_blocks(take.skeleton, clip):
        turned = quat.multiply(world.rotations, undo)
        back = quat.inverse(turned[:, hips])
        places.append(
            quat.rotate(back, world.translations[:, joints] - world.translations[:, hips])
        )
        turns.append(quat.multiply(back, turned[:, joints]))
    return Pose(np.concatenate(places), np.concatenate(turns))


def _seen_from(world: Pose, joint: int, points: Floats) -> Floats:
    back = quat.inverse(world.rotations[:, joint])
    return quat.rotate(back, points - world.translations[:, joint])


def _drift_m(points: Floats, window: int) -> Floats:
    """(frames,): how far a point's mean moves between the windows on either side of a frame.
    Infinite where they run off the take."""
    drift = np.full(len(points), np.inf)
    if len(points) >= 2 * window:
        sums = np.cumsum(np.vstack([np.zeros(3), points]), axis=0)
        means = (sums[window:] - sums[:-window]) / window
        steps = np.linalg.norm(means[window:] - means[:-window], axis=1)
        drift[window : window + len(steps)] = steps
    return drift


def _runs(still: Bools, fps: float) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for first, end in runs_of(still):
        if end - first >= _SHORTEST_S * fps:
            pieces = int(np.ceil((end - first) / (_LONGEST_S * fps)))
            cuts = np.linspace(first, end, pieces + 1).astype(int).tolist()
            runs += pairwise(cuts)
    return runs
