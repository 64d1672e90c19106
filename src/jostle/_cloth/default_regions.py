"""Where clothes fold on a humanoid. The sizes are our choices, made by eye on a 1.75 m body."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jostle._body.roles import SIDES, SPINE
from jostle._cloth.parameterisation import Chart, chart_of
from jostle._cloth.placement import Placement
from jostle._cloth.surface import Surface
from jostle._core.arrays import Floats
from jostle._core.character import humanoid_of


class _Place(NamedTuple):
    left: Placement
    radius_m: float
    """Of the body that it was drawn on."""
    right_seed: int | None = None
    """The right has folds of its own, since mirrored ones look made. None if it has no twin."""


# Heights are under 1: much of what a bent curve's ends lose is the bend itself, or hidden in it.
# Slack is greatest at hinges, whose curves lose most of their length in a deep bend.
_BELLY = Placement("belly", "spine", 0.27, 0.38, 0.058, height=0.7, fan=0.15, bow=0.1, seed=5)
_WAIST = Placement("waist", "spine", 0.22, 0.26, 0.058, 90.0, height=0.65, fan=0.4, seed=8)
_HIP = Placement(
    "hip", "UpperLeg", 0.2, 0.25, 0.05, 25.0, 0.075, height=0.5, tilt_deg=-18.0, fan=0.2
)
_KNEE_BACK = Placement("knee_back", "LowerLeg", 0.29, 0.33, 0.048, 180.0, height=0.55, fan=0.45)
_KNEE_FRONT = Placement("knee_front", "LowerLeg", 0.38, 0.24, 0.06, spread="both", height=0.25)
_ELBOW = Placement("elbow", "LowerArm", 0.22, 0.24, 0.038, height=0.55, fan=0.5, seed=6)
_PLACES = (
    _Place(replace(_BELLY, slack=0.05), 0.11),
    _Place(replace(_WAIST, slack=0.05), 0.14, 18),
    _Place(replace(_HIP, seed=4, slack=0.2), 0.085, 14),
    _Place(replace(_KNEE_BACK, seed=7, slack=0.3), 0.06, 0),
    _Place(replace(_KNEE_FRONT, fan=-0.35, seed=2, slack=0.1), 0.065, 12),
    _Place(replace(_ELBOW, slack=0.3), 0.045, 0),
)
USUAL_NAMES = tuple(
    side + place.left.name
    for place in _PLACES
    for side in (("",) if place.right_seed is None else ("left_", "right_"))
)
_LEG_M, _ARM_M, _TRUNK_M = 0.83, 0.54, 0.5
_WAIST_SHARE = 0.38  # of the way from the hip joints to the shoulders


def candidates(surface: Surface) -> list[Placement]:
    """Every usual place, sized for this body."""
    roles = humanoid_of(surface.character).roles
    at = {role: surface.world.translations[joint] for role, joint in roles.items()}
    found = []
    for place in _PLACES:
        for side in ("",) if place.right_seed is None else SIDES:
            placement = _lengthened(_sided(place, side), at)
            chart = chart_of(surface, placement) if placement.wavelength_m > 0.001 else None
            if chart is None:
                continue
            if place.left.name == _WAIST.name:
                placement = _behind_the_spine(placement, chart, at)
            found.append(_widened(placement, place, chart))
    return found


def _sided(place: _Place, side: str) -> Placement:
    placement = place.left
    if place.right_seed is None:
        return placement
    joint = placement.joint if placement.joint == "spine" else side + placement.joint
    placement = replace(placement, name=f"{side}_{placement.name}", joint=joint)
    if side == "left":
        return placement
    around_deg, tilt_deg = -placement.around_deg % 360.0, 0.0 - placement.tilt_deg
    return replace(placement, around_deg=around_deg, tilt_deg=tilt_deg, seed=place.right_seed)


def _lengthened(placement: Placement, at: dict[str, Floats]) -> Placement:
    """In proportion to its limb, or to the trunk. Its width is left for the flesh to decide."""
    joint, hip, shoulder = placement.joint, at["leftUpperLeg"], at["leftUpperArm"]
    if joint == "spine":
        joint, trunk_m = joint if joint in at else "hips", float(shoulder[1] - hip[1])
        scale, offset_m = trunk_m / _TRUNK_M, hip[1] + _WAIST_SHARE * trunk_m - at[joint][1]
    else:
        leg, arm = (hip - at["leftFoot"]) / _LEG_M, (shoulder - at["leftHand"]) / _ARM_M
        scale = float(np.linalg.norm(arm if joint.endswith("Arm") else leg))
        offset_m = scale * placement.offset_m
    return replace(
        placement,
        joint=joint,
        length_m=round(scale * placement.length_m, 4),
        width_m=0.0,
        wavelength_m=round(scale * placement.wavelength_m, 4),
        offset_m=round(float(offset_m), 4),
    )


def _widened(placement: Placement, place: _Place, chart: Chart) -> Placement:
    """To the body's girth. A much stouter tube also buckles in fewer, larger folds."""
    girth = chart.radius_m / place.radius_m
    stoutness = girth * place.left.length_m / placement.length_m
    wavelength_m = placement.wavelength_m * min(max(stoutness / 1.4, 1.0) ** 0.7, 1.8)
    width_m = place.left.width_m * girth
    return replace(placement, width_m=round(width_m, 4), wavelength_m=round(wavelength_m, 4))


def _behind_the_spine(placement: Placement, chart: Chart, at: dict[str, Floats]) -> Placement:
    """There a curve at the side is left alone when the body bends forwards."""
    depth_m = chart.origin[2] - min(at[role][2] for role in SPINE[:4] if role in at)
    back_deg = 8 + round(np.clip(np.degrees(depth_m / chart.radius_m), -20.0, 20.0))
    way = 1 if placement.around_deg < 180.0 else -1
    return replace(placement, around_deg=placement.around_deg + way * back_deg)
