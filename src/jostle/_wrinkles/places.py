"""Where clothes fold on a humanoid. The sizes are our choices, made by eye on a 1.75 m body."""

from dataclasses import replace

import numpy as np

from jostle._body.roles import SIDES
from jostle._wrinkles.chart import chart_of
from jostle._wrinkles.placement import Placement
from jostle._wrinkles.surface import Surface

# Each is for the left side, with the radius of the body that it was drawn on.
_PAIRED = (
    (Placement("knee_back", "LowerLeg", 0.25, 0.34, 0.046, 180.0, fan=0.15, seed=1), 0.06),
    (
        Placement(
            "knee_front", "LowerLeg", 0.32, 0.2, 0.05, 0.0, spread="both", height=0.6, seed=2
        ),
        0.065,
    ),
    (Placement("elbow", "LowerArm", 0.19, 0.25, 0.036, 0.0, fan=0.15, seed=3), 0.045),
    (Placement("hip", "UpperLeg", 0.17, 0.24, 0.046, 25.0, 0.04, tilt_deg=-18.0, seed=4), 0.085),
    (Placement("waist", "spine", 0.2, 0.24, 0.055, 100.0, tilt_deg=12.0, height=0.8, seed=5), 0.14),
)
_BELLY = Placement("belly", "spine", 0.24, 0.36, 0.052, 0.0, bow=0.12, seed=6), 0.11
_LEG_M, _ARM_M, _TRUNK_M = 0.83, 0.54, 0.5


def candidates(surface: Surface) -> list[Placement]:
    """Every usual place, sized for this body."""
    assert surface.character.humanoid is not None
    roles = surface.character.humanoid.roles
    at = {role: surface.world.translations[joint] for role, joint in roles.items()}
    trunk_m = at["leftUpperArm"][1] - at["leftUpperLeg"][1]
    leg = np.linalg.norm(at["leftUpperLeg"] - at["leftFoot"]) / _LEG_M
    arm = np.linalg.norm(at["leftUpperArm"] - at["leftHand"]) / _ARM_M
    scales = {"LowerLeg": leg, "UpperLeg": leg, "LowerArm": arm, "spine": trunk_m / _TRUNK_M}
    spine = "spine" if "spine" in roles else "hips"
    waist_m = at["leftUpperLeg"][1] + 0.38 * trunk_m - at[spine][1]

    found = []
    usual = [(_BELLY, ""), *((each, side) for each in _PAIRED for side in SIDES)]
    for (placement, radius_m), side in usual:
        scale = float(scales[placement.joint])
        placement = _sided(placement, side)
        is_trunk = placement.joint == "spine"
        sized = replace(
            placement,
            joint=spine if is_trunk else placement.joint,
            length_m=round(scale * placement.length_m, 4),
            width_m=0.0,
            wavelength_m=round(scale * placement.wavelength_m, 4),
            offset_m=round(float(waist_m) if is_trunk else scale * placement.offset_m, 4),
        )
        chart = chart_of(surface, sized) if sized.wavelength_m > 0 else None
        if chart is not None:
            width_m = round(placement.width_m * chart.radius_m / radius_m, 4)
            found.append(replace(sized, width_m=width_m))
    return found


def _sided(placement: Placement, side: str) -> Placement:
    if not side:
        return placement
    joint = placement.joint if placement.joint == "spine" else side + placement.joint
    placement = replace(placement, name=f"{side}_{placement.name}", joint=joint)
    if side == "left":
        return placement
    # The right has folds of its own: mirrored ones would look made.
    placement = replace(placement, seed=placement.seed + 10)
    if joint.endswith("Arm"):
        return placement
    return replace(
        placement, around_deg=-placement.around_deg % 360.0, tilt_deg=0.0 - placement.tilt_deg
    )
