"""Units, the up axis of a take, and whether its first frame belongs to it."""

from collections.abc import Mapping

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed, place
from jostle._body.mapping.findings import Finding
from jostle._body.mapping.geometry import AXES, degrees
from jostle._body.roles import LIMB_BONES, REQUIRED, SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import Clip, poses, sliced
from jostle._core.skeleton import Skeleton

UNITS = {
    "m": 1.0,
    "dm": 0.1,
    "cm": 0.01,
    "mm": 0.001,
    "in": 0.0254,
    "ft": 0.3048,
    "cmu": 0.0254 / 0.45,
}
"""Metres per unit. CMU's skeletons are in inches, scaled by 0.45."""

_POP_DEG = 20.0  # in one frame
_A_POSE_DEG = 25.0  # the least that its arms are raised
_ADULT_M = 1.7
_TALLEST_M = 20.0  # a taller character is taken to be in centimetres or millimetres


def unit_name(metres_per_unit: float) -> str:
    """A unit as a map spells it."""
    return next((n for n in UNITS if UNITS[n] == metres_per_unit), f"{metres_per_unit:.6g}")


def performer_units(height: float) -> Finding[float]:
    """The unit that makes a captured performer of this height a person's size."""
    # Metres, centimetres and millimetres are common enough to be believed of children and giants.
    for names, least_m, most_m in (
        (("m", "cm", "mm"), 0.95, 2.6),
        (UNITS, 1.25, 2.2),
        (("m", "cm", "mm"), 0.45, 4.5),
    ):
        fits = [name for name in names if least_m <= height * UNITS[name] <= most_m]
        if fits:
            unit = UNITS[min(fits, key=lambda name: abs(height * UNITS[name] - _ADULT_M))]
            usual = 1.4 <= height * unit <= 1.95
            basis = f"makes the body {height * unit:.2f} m tall"
            return Finding(unit, basis, "high" if usual else "medium")
    return Finding(_ADULT_M / height, f"no known unit fits; sized to {_ADULT_M} m", "low")


def character_units(height: float, *, bare: bool = False) -> Finding[float]:
    """Metres, as the format says, unless the body would be as tall as a building.

    A `bare` skeleton is a capture, and a person's size in some unit.
    """
    if bare and not 0.3 < height < 6:
        return performer_units(height)
    if height <= _TALLEST_M:
        return Finding(1.0, "the format's own", "high" if 0.3 < height < 6 else "low")
    unit = UNITS["cm" if height < 500 else "mm"]
    return Finding(unit, f"{height:.0f} m is no body's height", "medium")


def motion_up(figure: Figure, roles: Mapping[str, int], rest_up: str | None) -> Finding[str]:
    size = sum(figure.span(roles[a], roles[b]) for a, b in LIMB_BONES) / 1.6
    return up_among(figure.seen.positions, roles, size, rest_up, has_feet=not figure.is_legless)


def up_among(
    positions: Floats,
    roles: Mapping[str, int],
    size: float,
    rest_up: str | None,
    *,
    has_feet: bool = True,
) -> Finding[str]:
    """The axis along which the body stands, and has a steady lowest point, best of all at 0."""
    body = positions[:, [roles[role] for role in REQUIRED]]
    feet = positions[:, [roles[f"{side}Foot"] for side in SIDES]].mean(axis=1)
    rise = quat.unit(positions[:, roles["head"]] - feet)
    ranges = np.ptp(positions[:, roles["hips"]], axis=0) / size
    travels, likely = ranges > 0.03, {"+Y": 0.2, "+Z": 0.1}
    if rest_up is None and ranges[::2].max() > 0.3:
        likely["-Y"] = 0.1  # it may be crossing the floor of a camera's picture
    scores = {}
    for name, axis in AXES.items():
        lowest = np.sort((body @ axis).min(axis=1)) / size
        low, high = lowest[len(lowest) // 10], lowest[len(lowest) * 7 // 10]
        footing = 0.6 * (-0.02 < low < 0.1) - min(4 * (high - low), 1.0)
        if not travels[np.abs(axis).argmax()]:
            # With no root height, as from video, the feet leave the floor whenever the legs fold.
            # But a straight walk on a slope, as a tilted camera sees it, hardly goes sideways.
            is_held = ranges[np.abs(axis).argmax()] < 0.002 or np.mean(rise @ axis) > 0.3
            footing = 0.6 if travels.sum() == 2 and is_held else max(footing, 0.0)
        scores[name] = (
            float(np.mean(rise @ axis))
            + footing * has_feet
            + 0.45 * (name == rest_up)
            + likely.get(name, 0.0 if name == rest_up else -0.4)
        )
    best, second = sorted(scores, key=lambda name: -scores[name])[:2]
    margin = scores[best] - scores[second]
    return Finding(
        best, "the motion", "high" if margin > 0.6 else "medium" if margin > 0.25 else "low"
    )


def inserted_first_frame(
    skeleton: Skeleton, roles: Mapping[str, int], take: Clip, least_deg: float = 8.0
) -> Finding[bool]:
    """Whether frame 0 is a reference pose from which the take jumps away."""
    if take.frames < 3:
        return Finding(False, "too few frames to tell", "medium")
    local = poses(skeleton, take, slice(0, 6))
    joints = [roles[role] for role in REQUIRED]
    world = place(skeleton, local)
    turns = world.turns[:, joints]
    cosines = (np.sum(turns[1:] * turns[:-1], axis=(-1, -2)) - 1) / 2
    steps = np.degrees(np.arccos(np.clip(cosines, -1, 1))).max(axis=1)
    if steps[0] < max(least_deg, 3 * float(np.sort(steps[1:])[(len(steps) - 2) // 2])):
        return Finding(False, "it runs on into the next")
    off_zero = quat.angle_between(local.rotations[0], quat.IDENTITY)
    if np.degrees(off_zero[joints[1:]].max()) < 1 or is_spread(world[0], roles):
        return Finding(True, f"a reference pose, {steps[0]:.0f}° from the next frame")
    return Finding(False, f"{steps[0]:.0f}° from the next frame, but no reference pose", "medium")


def modelled_first_frame(skeleton: Skeleton, roles: Mapping[str, int], clip: Clip) -> Finding[bool]:
    """The same of a modelled character's clip. It may be keyed to snap out of a standing pose."""
    found = inserted_first_frame(skeleton, roles, clip, _POP_DEG)
    if not found.value:
        return found
    first = poses(skeleton, clip, slice(0, 1))[0]
    joints = [roles[role] for role in REQUIRED[1:]]
    off_rest = quat.angle_between(first.rotations[joints], skeleton.rest.rotations[joints])
    at = place(skeleton, first).positions
    arm, leg = (at[roles[f"leftLower{x}"]] - at[roles[f"leftUpper{x}"]] for x in ("Arm", "Leg"))
    if np.degrees(off_rest.max()) < 1 or degrees(arm, leg) > _A_POSE_DEG:
        return found
    return Finding(False, "a pose at ease, from which the clip snaps away", "medium")


def is_still(clip: Clip) -> bool:
    """Whether a clip holds one pose."""
    return not (np.abs(clip.rotations - clip.rotations[:1]) > 1e-4).any() and bool(
        np.allclose(clip.translations, clip.translations[:1], rtol=1e-4, atol=1e-5)
    )


def after_first_frame(clip: Clip) -> Clip:
    if clip.frames < 2:
        return clip
    return sliced(clip, slice(1, None))


def is_spread(pose: Placed, roles: Mapping[str, int]) -> bool:
    """Whether the limbs are straight and mirror each other, as in a T or an A."""
    bones = np.array([pose.positions[roles[b]] - pose.positions[roles[a]] for a, b in LIMB_BONES])
    left = quat.unit(pose.positions[roles["leftUpperLeg"]] - pose.positions[roles["rightUpperLeg"]])
    mirrored = bones[4:] - 2 * np.outer(bones[4:] @ left, left)
    return (
        max(map(degrees, bones[:4], mirrored)) < 15
        and max(map(degrees, bones[::2], bones[1::2])) < 50
    )
