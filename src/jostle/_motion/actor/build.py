"""What a character's legs do not tell of its build, and the solver's allowance for that."""

from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._contact.solver.dofs import FIRST_LEG_DOF, FIRST_SHIFT_DOF, FIRST_TRUNK_DOF
from jostle._core import quat as quats
from jostle._core.character import humanoid_of
from jostle._core.vec import Record
from jostle._motion.actor.figure import performer

_NO_NOISE_S = 0.002  # the figure's feet need no smoothing, which would outlast a runner's stance
SLIM_M = 0.125  # the figure's `behind`
_FIRM, _LOOSEST = 30.0, 6e-4  # times the usual stiffness of the hips' place, and of the legs
_LEAST_KNEE = np.radians(20.0)


class Build(NamedTuple):
    """In the figure's metres."""

    tall: float
    under: float
    """How high the figure's hip joints are over what the character sits on."""
    behind: float
    """From its hip joints to its back."""
    lying: float
    """Like `under`, for lying on its back."""
    calf: float
    """Its radius."""


def foot_ratio(solver: Record) -> float:
    """Of its foot's length to the figure's."""
    ours, theirs = (solver[f"{each}_proxy"]["extent"][layout.FOOT] for each in ("target", "source"))
    return float(ours / theirs / solver["copy"]["stride"])


def tune_for_figure(solver: Record) -> None:
    """Have the solver leave the hips where the gait has them, and fit the legs to the feet.

    Its stiffnesses are for an adult. Short legs need far larger corrections, and new ones at every
    step. A thigh that is kept out of a thick trunk would drive its foot into the floor.
    """
    joints, short = solver["joints"], min(float(solver["copy"]["stride"]), 1.0)
    loose = max(min(short**8, (SLIM_M / build_of(solver).behind) ** 4), _LOOSEST)
    solver["tuning"]["noise_s"] = _NO_NOISE_S
    joints["posture_weight"][FIRST_SHIFT_DOF : FIRST_SHIFT_DOF + 3] *= _FIRM, short**-2, _FIRM
    joints["posture_weight"][FIRST_LEG_DOF:FIRST_TRUNK_DOF] *= loose
    own, legs = solver["relations"][0], slice(layout.THIGH, layout.UPPER_ARM)
    own["clearance"][legs, layout.TORSO] *= loose
    # Nor may a near touch, such as a hanging hand's, pull loose legs about.
    own["worth"][legs] *= loose
    own["worth"][layout.UPPER_ARM :, legs] *= min(short / 0.8, 1.0) ** 8
    # So loose a knee would snap out of being straight.
    knees = np.isin(joints["slot"], (slots.SHIN, slots.SHIN + slots.LIMB))
    joints["range"][knees, 0] = _LEAST_KNEE * (1.0 - short)


def build_of(solver: Record) -> Build:
    proxy, armature = solver["target_proxy"], solver["copy"]["target"]
    at = np.zeros((slots.MAX_SLOTS, 3))
    on_leg = np.zeros(slots.MAX_SLOTS, bool)
    thighs = [slots.THIGH, slots.THIGH + slots.LIMB]
    for slot in armature["order"][1 : armature["count"]]:
        parent = armature["parent"][slot]
        at[slot], on_leg[slot] = at[parent] + armature["offset"][slot], on_leg[parent]
        on_leg[slot] |= slot in thighs
    parts = (layout.TORSO, layout.THIGH, layout.THIGH + layout.SIDE)
    grid = np.concatenate([np.arange(*layout.GRID_START[part : part + 2]) for part in parts])
    bones, weighted = proxy["slot"][grid], proxy["weighted"][grid]
    origins = at[bones] - at[thighs].mean(axis=0) + proxy["to_flesh"][grid, None]
    shares = weighted[..., :3] + weighted[..., 3:] * origins
    raised = quats.rotate(quats.about((1, 0, 0), -80.0), shares)
    points = np.where(on_leg[bones, None], raised, shares).sum(axis=1)
    points = quats.rotate(quats.about((1, 0, 0), -5.0), points)
    is_seat = points[:, 2] < 0.4 * np.linalg.norm(armature["offset"][slots.SHIN])
    is_low = points[:, 1] < 0.1
    tall, lift = (
        humanoid_of(performer()).height_m / solver["copy"]["stride"],
        solver["copy"]["lift"],
    )
    shin = slice(*layout.PROBE_START[layout.SHIN : layout.SHIN + 2])
    return Build(
        tall=tall,
        under=tall * (-points[is_seat, 1].min() - lift),
        behind=-tall * points[is_low, 2].min(),
        lying=tall * (-points[is_low, 2].min() - lift),
        calf=tall * proxy["probe_radius"][shin].max(),
    )
