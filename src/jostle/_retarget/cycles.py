"""Whether a clip loops, and how each round lies on the floor after the last."""

from dataclasses import dataclass

import numpy as np

from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.character import Character, humanoid_of
from jostle._rig.clip import Clip, poses
from jostle._rig.skeleton import forward_kinematics

FEWEST_FRAMES = 4
LEVEL = np.array([1.0, 0.0, 1.0])

# Our own limits; lengths are in body heights.
_SAME_POSE = 0.006
_SAME_PLACE = 0.03
_STILL = 1e-4
_REPEAT_STEPS, _NEXT_STEPS = 0.6, 2.0  # how many frames' movement a seam of each kind may span
_STRAIGHT_RAD, _FORCED_STRAIGHT_RAD = np.radians([5.0, 20.0])


@dataclass(frozen=True, eq=False)
class Cycle:
    """Each round is the last one turned about the world's Y axis, and then shifted."""

    repeats_first: bool
    """Whether the last frame is the first again. If not, the first follows it."""
    turn_rad: float
    shift_m: Floats
    rough: bool
    """Whether the ends miss each other by enough to see."""

    def period(self, clip: Clip) -> int:
        """Frames in a round."""
        return clip.frames - self.repeats_first


def find_cycle(character: Character, clip: Clip, *, force: bool = False) -> Cycle | None:
    """The loop that a clip makes. With `force` there is one, given enough frames."""
    if clip.frames < FEWEST_FRAMES:
        return None
    humanoid, skeleton = humanoid_of(character), character.skeleton
    world = forward_kinematics(skeleton, poses(skeleton, clip, np.array([0, 1, -2, -1])))
    hips = world.translations[:, humanoid.roles["hips"]] * LEVEL
    joints = world.translations[:, list(humanoid.roles.values())]
    shapes = (joints - hips[:, None]) / humanoid.height_m

    def cycle(repeats_first: bool, turn_rad: float) -> Cycle:
        turn, end, slack = yaw(turn_rad), hips[3], _SAME_PLACE * humanoid.height_m
        if not repeats_first:
            step = (hips[3] - hips[2] + quat.rotate(turn, hips[1] - hips[0])) / 2
            end, slack = end + step, slack + float(np.linalg.norm(step))
        stays = not turn_rad and np.linalg.norm(end - hips[0]) < slack
        first, second = quat.rotate(turn, shapes[:2])
        miss = (
            first - shapes[3] - (not repeats_first) * (second - first + shapes[3] - shapes[2]) / 2
        )
        rough = bool(np.linalg.norm(miss, axis=-1).max() > _SAME_POSE)
        shift_m = (end - quat.rotate(turn, hips[0])) * (not stays)
        return Cycle(repeats_first, turn_rad, shift_m, rough)

    if (repeats := _seam(shapes, 0.0)) is not None:
        return cycle(repeats, 0.0)
    turn_rad = _turn_between(shapes[0], shapes[3])
    onward_rad = turn_rad + _turn_between(shapes[2], shapes[3])
    for repeats, angle in ((True, turn_rad), (False, onward_rad)):
        if abs(angle) > _STRAIGHT_RAD and _seam(shapes, angle) is repeats:
            return cycle(repeats, angle)
    if not force:
        return None
    return cycle(True, turn_rad * (abs(turn_rad) > _FORCED_STRAIGHT_RAD))


def yaw(angle_rad: float | Floats) -> Floats:
    return quat.from_rotvec(np.multiply.outer(angle_rad, [0.0, 1.0, 0.0]))


def _seam(shapes: Floats, turn_rad: float) -> bool | None:
    """True if the last pose is the first, False if it is the one before, and otherwise None."""
    first, second = quat.rotate(yaw(turn_rad), shapes[:2])
    gap, leaving, arriving = first - shapes[3], second - first, shapes[3] - shapes[2]
    size, out, into = (np.linalg.norm(v, axis=-1).max() for v in (gap, leaving, arriving))
    # The geometric mean, so that one violent end does not excuse any gap.
    step = np.sqrt(out * into)
    is_a_step = size > max(_STILL, _REPEAT_STEPS * step) and np.sum(gap * (leaving + arriving)) > 0
    if is_a_step and size <= _NEXT_STEPS * step:
        return False
    return True if size <= _SAME_POSE + _REPEAT_STEPS * step else None


def _turn_between(before: Floats, after: Floats) -> float:
    """The turn about Y that best takes one set of (joints, 3) points to the other."""
    sine = np.sum(before[:, 2] * after[:, 0] - before[:, 0] * after[:, 2])
    return float(np.arctan2(sine, np.sum(before * after * LEVEL)))
