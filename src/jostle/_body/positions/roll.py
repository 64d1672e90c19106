"""Takes whose joints are in the right places, but whose bones are rolled about their length.

Networks and look-at solvers make them. A bone's roll is judged against what the joints' places
show: the lines of the hips and shoulders, and the planes in which limbs fold.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.floor import spread_poses
from jostle._body.roles import SIDES, arm, leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.skeleton import Pose, forward_kinematics, lineage

# Our own limits, in degrees. A take with one bone past the first is rolled, and then every bone
# past the second is turned back. A head, hand or foot may turn far, so it is no evidence.
_LIMITS_DEG = {
    "back": (40.0, 10.0),
    "neck": (45.0, 15.0),
    "collar": (60.0, 20.0),
    "upper": (55.0, 25.0),
    "lower": (75.0, 20.0),
    "head": (np.inf, 60.0),
    "hand": (np.inf, 105.0),
    "foot": (np.inf, 45.0),
}
PLAIN_DEG = {kind: plain for kind, (plain, _) in _LIMITS_DEG.items() if plain < np.inf}
_OFTEN = 0.6  # the quantile of its frames that a bone is judged by
_SAMPLED_FRAMES = 32
_BENT = np.sin(np.radians(30.0))
_X, _Y, _Z = np.eye(3)


@dataclass(frozen=True, eq=False)
class Bone:
    kind: str
    joint: int
    axis: Floats
    """Along it, in the T-pose's world."""
    side: Floats
    """Square to that, likewise."""
    ends: tuple[int, ...] = ()
    """The joints that it is judged by."""


class _Take:
    """Places, and turns from the T-pose, in the world."""

    def __init__(self, character: Character, local: Pose) -> None:
        humanoid, self.parents = humanoid_of(character), character.skeleton.parents
        self.roles, self.tpose = (
            humanoid.roles,
            forward_kinematics(character.skeleton, humanoid.tpose),
        )
        world = forward_kinematics(character.skeleton, local)
        self.at, self._rotations = world.translations, world.rotations
        self.mended: dict[int, Floats] = {}

    def turn(self, joint: int) -> Floats:
        if joint not in self.mended:
            undo = quat.inverse(self.tpose.rotations[joint])
            self.mended[joint] = quat.multiply(self._rotations[:, joint], undo)
        return self.mended[joint]

    def line(self, bone: str) -> Floats:
        return quat.unit(
            self.at[:, self.roles[f"left{bone}"]] - self.at[:, self.roles[f"right{bone}"]]
        )

    def roll_to(self, bone: Bone, side: Floats) -> Floats:
        """(frames,) radians about the bone, that take its side nearest to this direction."""
        own = quat.rotate(quat.inverse(self.turn(bone.joint)), side)
        return np.asarray(np.arctan2(own @ np.cross(bone.axis, bone.side), own @ bone.side))

    def roll_like(self, bone: Bone, turn: Floats) -> Floats:
        """Likewise, to have no twist from another joint."""
        between = quat.multiply(quat.inverse(self.turn(bone.joint)), turn)
        between = np.where(between[:, 3:] < 0, -between, between)
        return np.asarray(2.0 * np.arctan2(between[:, :3] @ bone.axis, between[:, 3]))

    def bounds(self, bone: Bone) -> tuple[Floats, Floats]:
        """Two rolls, between which a sound bone has no roll to make. NaN where nothing shows."""
        if bone.kind == "back":
            return self.roll_to(bone, self.line("UpperLeg")), self.roll_to(
                bone, self.line("UpperArm")
            )
        if bone.kind == "upper":
            a, b, c = (self.at[:, joint] for joint in (bone.joint, *bone.ends))
            plane = np.cross(quat.unit(b - a), quat.unit(c - b))
            roll = np.where(
                np.linalg.norm(plane, axis=1) > _BENT, self.roll_to(bone, plane), np.nan
            )
            return roll, roll
        first, last = (self.roll_like(bone, self.turn(j)) for j in (bone.ends[0], bone.ends[-1]))
        return first, last

    def excess_deg(self, bone: Bone) -> float:
        first, last = self.bounds(bone)
        is_between = (first * last < 0) & (np.abs(first - last) < np.pi)
        excess = np.where(is_between, 0.0, np.minimum(np.abs(first), np.abs(last)))
        excess = np.sort(excess[~np.isnan(excess)])
        enough = len(excess) > 0.15 * len(first)
        return float(np.degrees(excess[int(_OFTEN * len(excess))])) if enough else 0.0


def excesses_deg(character: Character, clip: Clip) -> dict[str, float]:
    """For each kind of bone, the most that one is rolled beyond what its neighbours explain.

    An animator may bend one limb off its hinge, so of upper arms and thighs it is the second most.
    """
    take = _Take(character, spread_poses(character.skeleton, clip, _SAMPLED_FRAMES))
    found = {kind: [0.0, 0.0] for kind in PLAIN_DEG}
    for bone in _bones(character, take.tpose.translations):
        if bone.kind in found:
            found[bone.kind].append(take.excess_deg(bone))
    return {kind: sorted(each)[-2 if kind == "upper" else -1] for kind, each in found.items()}


def unrolled(character: Character, clip: Clip) -> Clip:
    """With natural roll, and every joint where it was. A sound clip is returned as it is."""
    humanoid = character.humanoid
    if humanoid is None or humanoid.legless or clip.making is not None:
        return clip
    if all(deg <= PLAIN_DEG[kind] for kind, deg in excesses_deg(character, clip).items()):
        return clip
    local = poses(character.skeleton, clip)
    take, turns = _Take(character, local), local.rotations.copy()
    carries = {j for joint in humanoid.roles.values() for j in lineage(character.skeleton, joint)}
    changed, natural = set[int](), dict[str, Floats]()
    for bone in _bones(character, take.tpose.translations):
        if take.excess_deg(bone) <= _LIMITS_DEG[bone.kind][1]:
            continue
        if bone.kind == "upper":
            natural = natural or _natural_turns(take, humanoid.height_m, clip.fps)
        angles = _remedy(take, bone, natural)
        take.mended[bone.joint] = quat.multiply(
            take.turn(bone.joint), quat.from_rotvec(np.outer(angles, bone.axis))
        )
        axis = quat.rotate(quat.inverse(take.tpose.rotations[bone.joint]), bone.axis)
        roll = quat.from_rotvec(np.outer(angles, axis))
        turns[:, bone.joint] = quat.multiply(turns[:, bone.joint], roll)
        below = [j for j in np.flatnonzero(take.parents == bone.joint).tolist() if j in carries]
        turns[:, below] = quat.multiply(quat.inverse(roll)[:, None], turns[:, below])
        changed |= {bone.joint, *below}
    rotated = np.array(sorted({*clip.rotated.tolist(), *changed}), dtype=np.int64)
    rotations = np.ascontiguousarray(quat.continuous(turns[:, rotated]), dtype=np.float32)
    return replace(clip, rotated=rotated, rotations=rotations)


def _remedy(take: _Take, bone: Bone, natural: Mapping[str, Floats]) -> Floats:
    if bone.kind == "upper":
        role = next(role for role, joint in take.roles.items() if joint == bone.joint)
        return take.roll_like(bone, natural[role])
    if bone.kind == "back":
        heights = take.tpose.translations[:, 1]
        low, high = (heights[take.roles[f"left{each}"]] for each in ("UpperLeg", "UpperArm"))
        share = float(np.clip((heights[bone.joint] - low) / (0.7 * (high - low)), 0.0, 1.0))
        return take.roll_to(
            bone, (1 - share) * take.line("UpperLeg") + share * take.line("UpperArm")
        )
    rolls = take.bounds(bone)[0]
    if (
        bone.kind not in PLAIN_DEG
    ):  # nothing shows its own turning to be wrong, so only the offset goes
        usual = np.angle(np.exp(1j * rolls).mean())
        is_steady = np.abs(np.exp(1j * rolls).mean()) > 0.7
        return np.full(len(rolls), usual) if is_steady else rolls
    return rolls


def _natural_turns(take: _Take, height_m: float, fps: float) -> dict[str, Floats]:
    from jostle._body.positions.take import turns_for

    size = height_m / 1.75
    return turns_for({role: take.at[:, joint] / size for role, joint in take.roles.items()}, fps)


def _bones(character: Character, tpose: Floats) -> Iterator[Bone]:
    """Those whose roll moves no joint with a role, parents first."""
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    roles, near = humanoid.roles, 0.004 * humanoid.height_m
    carries = {j for joint in roles.values() for j in lineage(skeleton, joint)}
    children: dict[int, list[int]] = {joint: [] for joint in carries}
    for joint in carries:
        children.get(int(skeleton.parents[joint]), []).append(joint)

    def free(kind: str, joint: int, onward: list[int], side: Floats, *ends: int) -> Iterator[Bone]:
        ways = (tpose[each] - tpose[joint] for each in onward)
        way = next((way for way in ways if way @ way > near * near), None)
        if way is not None:
            axis, offsets = way / np.sqrt(way @ way), tpose[children[joint]] - tpose[joint]
            if (np.sum(offsets**2, axis=1) - (offsets @ axis) ** 2).max(initial=0.0) < near * near:
                yield Bone(kind, joint, axis, quat.unit(side - (side @ axis) * axis), ends)

    column = lineage(skeleton, roles["head"])[::-1]
    column = column[column.index(roles["hips"]) :]
    arms = lineage(skeleton, roles["leftUpperArm"])
    chest = next(joint for joint in arms if joint in column)
    for k, joint in enumerate(column[1:-1], 1):
        if k <= column.index(chest):
            yield from free("back", joint, column[k + 1 :], _X)
        else:
            yield from free("neck", joint, column[k + 1 :], _X, column[k - 1], roles["head"])
    if not children[roles["head"]]:
        yield Bone("head", roles["head"], _Y, _X, (chest,))
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        upper, lower, hand = (roles[role] for role in arm(side)[1:])
        if (collar := roles.get(arm(side)[0])) is not None:
            yield from free("collar", collar, [upper], _Z, chest)
        yield from free("upper", upper, [lower], -sign * _Y, lower, hand)
        yield from free("lower", lower, [hand], _Z, upper, hand)
        if not children[hand]:
            yield Bone("hand", hand, sign * _X, _Z, (upper,))
        upper, lower, foot = (roles[role] for role in leg(side)[:3])
        yield from free("upper", upper, [lower], _X, lower, foot)
        yield from free("lower", lower, [foot], _X, upper, foot)
        yield from free("foot", foot, children[foot], _X, lower)
