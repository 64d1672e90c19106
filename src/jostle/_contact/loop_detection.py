"""Whether a clip loops, and how each round lies on the floor after the last."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.roles import FINGERS
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses, world_poses
from jostle._core.skeleton import Pose, forward_kinematics, lineage

FEWEST_FRAMES = 4
LEVEL = np.array([1.0, 0.0, 1.0])

# Our own limits; lengths are in body heights.
_SAME_POSE = 0.006
_SAME_PLACE = 0.03
_STILL = 1e-4
_LEVER, _SMALL_LEVER = 0.1, 0.03  # how far from a joint its turn is judged
_SAME_TURN_RAD, _SAME_WEIGHT = np.radians(5.0), 0.05
_COMES_BACK, _GLANCES = 0.8, 16  # a loop ends nearer than this share of the furthest that it goes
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
    world = world_poses(skeleton, clip, np.array([0, 1, -2, -1]))
    hips = world.translations[:, humanoid.roles["hips"]] * LEVEL
    shapes = _shapes(character, world)
    bones = shapes[:, : len(humanoid.roles)]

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

    def seam(turn_rad: float) -> bool | None:
        repeats = _seam(shapes, turn_rad)
        return repeats if repeats is None or _returns(character, clip, turn_rad) else None

    if (repeats := seam(0.0)) is not None:
        return cycle(repeats, 0.0)
    turn_rad = _turn_between(bones[0], bones[3])
    onward_rad = turn_rad + _turn_between(bones[2], bones[3])
    for repeats, angle in ((True, turn_rad), (False, onward_rad)):
        if abs(angle) > _STRAIGHT_RAD and seam(angle) is repeats:
            return cycle(repeats, angle)
    if not force:
        return None
    return cycle(True, turn_rad * (abs(turn_rad) > _FORCED_STRAIGHT_RAD))


def yaw(angle_rad: float | Floats) -> Floats:
    return quat.from_rotvec(np.multiply.outer(angle_rad, [0.0, 1.0, 0.0]))


def _shapes(character: Character, world: Pose) -> Floats:
    """(frames, points, 3) from under the hips: the joints, then points that show their twists."""
    humanoid = humanoid_of(character)
    roles = humanoid.roles
    world = replace(world, translations=world.translations / humanoid.height_m)
    joints = world.translations[:, list(roles.values())]
    levers = np.array([_SMALL_LEVER if _is_small(role) else _LEVER for role in roles])
    axes = quat.to_matrix(world.rotations[:, list(roles.values())]) * levers[:, None, None]
    points = np.concatenate([joints, *(joints + axes[..., axis] for axis in range(3))], axis=1)
    return np.asarray(points - world.translations[:, [roles["hips"]]] * LEVEL)


def _is_small(role: str) -> bool:
    return any(name in role for name in (*FINGERS, "Toes"))


def _returns(character: Character, clip: Clip, turn_rad: float) -> bool:
    """Whether everything comes back from where it goes. A slight change may not, yet end near.

    It is asked of the whole body, of each of its points, and of morphs and joints with no role.
    """
    skeleton, roles = character.skeleton, humanoid_of(character).roles
    frames = np.linspace(0, clip.frames - 1, _GLANCES).round().astype(np.int64)
    local = poses(skeleton, clip, frames)
    shapes = _shapes(character, forward_kinematics(skeleton, local))
    shapes = quat.rotate(yaw(-turn_rad * frames / frames[-1])[:, None], shapes)
    moved = np.linalg.norm(shapes - shapes[0], axis=-1)
    turns = local.rotations[
        :, ~np.isin(range(len(skeleton)), [*roles.values(), *lineage(skeleton, roles["hips"])])
    ]
    changes = [
        moved.max(axis=1, keepdims=True) / _STILL,
        moved / _SAME_POSE,
        quat.angle_between(turns, turns[:1]) / _SAME_TURN_RAD,
    ]
    if clip.morphed:
        changes.append(np.abs(clip.weights[frames] - clip.weights[0]) / _SAME_WEIGHT)
    away = np.concatenate(changes, axis=1)
    return bool((away[-1] <= np.maximum(_COMES_BACK * away.max(axis=0), 1.0)).all())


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
