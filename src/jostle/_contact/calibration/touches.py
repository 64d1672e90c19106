"""What a held hand lies on, and how far from it the model's skin leaves it."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.likeness.girth_fields import LEVELS, Flesh, level_m
from jostle._body.mannequin.cage import X, Y
from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import FINGERS, SIDES, arm
from jostle._contact.calibration.holds import Hold
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import humanoid_of
from jostle._core.skeleton import Pose, forward_kinematics, local_pose
from jostle._core.skinning import skin, skin_normals, some_vertices

PALMS, FINGERTIPS = "palms together", "fingertips together"

_BODY = (Part.TORSO, Part.HEAD, Part.LEFT_THIGH, Part.RIGHT_THIGH)
_FACING = 0.55  # the least cosine between a palm and the skin that it lies on
_HANGING_DEG = 35.0  # an arm straighter than this, with its palm to the side, merely hangs
# In body heights: how far from the model's skin a real one can be, and how far aside of the palm.
_FURTHEST_H = {"front": 0.17, "side": 0.09, "back": 0.11, "head": 0.06, "thigh": 0.05}
_DEEPEST_H = 0.06
_ASIDE_H = 0.035


@dataclass(frozen=True, eq=False)
class PosedHold:
    """A hold on the model. Skinning is linear, so it serves for any amounts of the blend shapes."""

    hold: Hold
    world: Pose
    pad: Ints
    """The vertices of the hand that can touch."""
    palm: Floats
    """(3,): the middle of the palm, on the line of the bones."""
    facing: Floats
    """(3,): the way that the palm faces."""


@dataclass(frozen=True, eq=False)
class Gap:
    """Between a hand and the skin that it faces."""

    metres: float
    """Negative if the hand is buried."""
    slopes: Floats
    """(shapes,)."""


def pose_hold(flesh: Flesh, hold: Hold) -> PosedHold:
    skeleton, side = flesh.body.skeleton, hold.side
    turns = quat.identity(len(skeleton))
    for joint, name in enumerate(skeleton.names):
        captured = name in hold.turns and (hold.has_fingers or not _is_finger(name))
        turns[joint] = hold.turns[name] if captured else turns[max(skeleton.parents[joint], 0)]
    local = local_pose(skeleton, Pose(skeleton.rest.translations, turns))
    world = forward_kinematics(skeleton, Pose(skeleton.rest.translations, local.rotations))

    wrist, hand = flesh.places[f"{side}Hand"], humanoid_of(flesh.body).roles[f"{side}Hand"]
    knuckle = flesh.places[f"{side}MiddleProximal"] - wrist
    pad: Ints = np.flatnonzero(flesh.parts == _hand(side))
    x, y, z = (flesh.skin.positions[pad] - wrist).T
    along = x / knuckle[0]
    # Fingers that were not captured are taken to be flat, but a thumb lies wherever it likes.
    by_thumb = (z > 0.35 * abs(knuckle[0])) | (y < -0.35 * abs(knuckle[0]))
    pad = pad[(y < knuckle[1] * along) & (hold.has_fingers | ~by_thumb)]
    pad = _thinned(flesh, pad, 0.005)
    palm = world.translations[hand] + quat.rotate(turns[hand], 0.7 * knuckle)
    return PosedHold(hold, world, pad, palm, quat.rotate(turns[hand], -Y))


def body_vertices(flesh: Flesh) -> Ints:
    """Trunk, head and thighs, thinned where they are modelled more finely than is of use."""
    return _thinned(flesh, np.flatnonzero(np.isin(flesh.parts, _BODY)), 0.008)


def _thinned(flesh: Flesh, vertices: Ints, spacing_h: float) -> Ints:
    """One vertex in each cell of a grid: the lowest, which on a hand is that nearest the palm."""
    vertices = vertices[np.argsort(flesh.skin.positions[vertices, 1], kind="stable")]
    grid = np.floor(flesh.skin.positions[vertices] / (spacing_h * _height_m(flesh)))
    cells = grid @ [1e6, 1e3, 1]
    return np.asarray(vertices[np.unique(cells, return_index=True)[1]])


def meeting(flesh: Flesh, posed: PosedHold) -> str | None:
    """`PALMS` or `FINGERTIPS`, if the hands are held so."""
    wrists, pointing, facing = _hands(flesh, posed)
    across, height_m = wrists[1] - wrists[0], _height_m(flesh)
    if facing[0] @ facing[1] < -0.85 and pointing[0] @ pointing[1] > 0.8:
        between = across @ quat.unit(facing[0] - facing[1])
        aside = np.sqrt(max(across @ across - between**2, 0.0))
        return PALMS if -0.01 < between / height_m < 0.045 and aside < 0.04 * height_m else None
    inward = quat.unit(across) @ (pointing * [[1.0], [-1.0]]).T
    if inward.min() > 0.45:
        length_m = meeting_length_m(flesh, posed)
        tips = wrists + length_m * pointing
        if (
            0.085 < length_m / height_m < 0.135
            and np.linalg.norm(tips[1] - tips[0]) < 0.03 * height_m
        ):
            return FINGERTIPS
    return None


def meeting_length_m(flesh: Flesh, posed: PosedHold) -> float:
    """How long two flat hands must be for their tips to come closest."""
    wrists, pointing, _ = _hands(flesh, posed)
    closing = pointing[0] - pointing[1]
    return float((wrists[1] - wrists[0]) @ closing / (closing @ closing))


def other_hand(flesh: Flesh, posed: PosedHold) -> Ints:
    """The vertices of the other hand's pad."""
    hold = posed.hold
    side = SIDES[1 - SIDES.index(hold.side)]
    return pose_hold(flesh, replace(hold, side=side)).pad


def under_palm(
    flesh: Flesh, posed: PosedHold, points: Floats, normals: Floats, vertices: Ints
) -> tuple[str, Ints] | None:
    """The place that a palm may be lying on, in words, and its vertices among `vertices`.

    The real skin is yet unknown, so this is whatever the palm squarely faces within reason.
    """
    at, outward = _posed(flesh, posed, points, normals, vertices)
    height_m, away = _height_m(flesh), at - posed.palm
    ahead = away @ posed.facing
    aside = np.linalg.norm(away - np.outer(ahead, posed.facing), axis=1)
    square = -outward @ posed.facing
    seen = (square > 0.3) & (aside < _ASIDE_H * height_m) & (ahead > -_DEEPEST_H * height_m)
    if not seen.any():
        return None
    best = int(np.where(seen, np.abs(ahead) + 4.0 * aside, np.inf).argmin())
    near = seen & (np.linalg.norm(at - at[best], axis=1) < _ASIDE_H * height_m)
    vertex = vertices[best]
    place, kind = _place(flesh, vertex, normals[vertices[near]].mean(axis=0))
    if square[near].max() < _FACING or ahead[best] > _FURTHEST_H[kind] * height_m:
        return None
    if abs(posed.facing[0]) > 0.6 and place.startswith(("hips", "thigh")) and _hangs(flesh, posed):
        return None
    same = (flesh.parts[vertices] == Part.HEAD) == (flesh.parts[vertex] == Part.HEAD)
    around = np.linalg.norm(at - at[best], axis=1) < 0.11 * height_m
    return place, vertices[same & around & (square > 0.0)]


def skin_gap(
    flesh: Flesh, posed: PosedHold, points: Floats, normals: Floats, vertices: Ints
) -> Gap:
    """The least height of the hand over some vertices of the skin as it now is."""
    pad, _ = _posed(flesh, posed, points, normals, posed.pad)
    at, outward = _posed(flesh, posed, points, normals, vertices)
    nearest = (np.square(at).sum(axis=1) - 2.0 * pad @ at.T).argmin(axis=1)
    away = pad - at[nearest]
    heights, lengths = (away * outward[nearest]).sum(axis=1), np.linalg.norm(away, axis=1)
    # Beside a vertex, as beyond the edge of the patch, its plane says nothing.
    beside: Bools = lengths**2 - heights**2 > np.square(0.015 * _height_m(flesh) + np.abs(heights))
    lowest = int(np.where(beside, lengths, heights).argmin())
    vertex = int(vertices[nearest[lowest]])
    squareness = -outward[nearest[lowest]] @ posed.facing
    slopes = squareness * flesh.blend_shapes[posed.pad[lowest], 1]
    slopes = slopes - normals[vertex] @ flesh.blend_shapes[vertex]
    return Gap(float((lengths if beside[lowest] else heights)[lowest]), slopes)


def palm_gap(flesh: Flesh, posed: PosedHold, points: Floats, normals: Floats, other: Ints) -> Gap:
    """Between two flat hands, straight across the plane in which they meet."""
    facing = _hands(flesh, posed)[2]
    across = quat.unit(facing[0] - facing[1]) * mirror(posed.hold.side)[0]
    ours, theirs = (
        _posed(flesh, posed, points, normals, v)[0] @ across for v in (posed.pad, other)
    )
    slopes = flesh.blend_shapes[[posed.pad[ours.argmax()], other[theirs.argmin()]], 1].sum(axis=0)
    return Gap(float(theirs.min() - ours.max()), slopes)


def _posed(
    flesh: Flesh, posed: PosedHold, points: Floats, normals: Floats, vertices: Ints
) -> tuple[Floats, Floats]:
    some = some_vertices(replace(flesh.skin, positions=points), vertices)
    return skin(some, posed.world), skin_normals(some, normals[vertices], posed.world)


def _place(flesh: Flesh, vertex: int, normal: Floats) -> tuple[str, str]:
    """Such as "waist, left side", and its key in `_FURTHEST_H`."""
    x, y, z = normal
    kind = "side" if abs(x) > abs(z) else "front" if z > 0 else "back"
    face = f"{'left' if x > 0 else 'right'} side" if kind == "side" else kind
    if flesh.parts[vertex] == Part.HEAD:
        return f"head, {'top' if y > max(abs(x), abs(z)) else face}", "head"
    height_m = flesh.skin.positions[vertex, 1]
    if height_m < level_m(flesh.places, -0.13):
        return f"thigh, {face}", "thigh"
    if height_m > level_m(flesh.places, 0.97):
        return "shoulder", "thigh"
    level = min(LEVELS, key=lambda name: abs(level_m(flesh.places, LEVELS[name]) - height_m))
    return f"{level}, {face}", kind


def _hangs(flesh: Flesh, posed: PosedHold) -> bool:
    roles = humanoid_of(flesh.body).roles
    joints = posed.world.translations[[roles[role] for role in arm(posed.hold.side)[1:]]]
    upper, lower = quat.unit(np.diff(joints, axis=0))
    return bool(upper @ lower > np.cos(np.radians(_HANGING_DEG)))


def _hands(flesh: Flesh, posed: PosedHold) -> tuple[Floats, Floats, Floats]:
    """(2, 3) each: the wrists, the ways that the hands point, and the ways that the palms face."""
    hands = [humanoid_of(flesh.body).roles[f"{side}Hand"] for side in SIDES]
    turns = posed.world.rotations[hands]
    pointing = quat.rotate(turns, [X * mirror(side) for side in SIDES])
    return posed.world.translations[hands], pointing, quat.rotate(turns, -Y)


def _hand(side: str) -> Part:
    return Part[f"{side.upper()}_HAND"]


def _is_finger(name: str) -> bool:
    return any(finger in name for finger in FINGERS)


def _height_m(flesh: Flesh) -> float:
    return humanoid_of(flesh.body).height_m
