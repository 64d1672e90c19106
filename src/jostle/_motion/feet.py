"""Feet that roll from heel to toe on their real soles, without sliding."""

from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part, skin_of
from jostle._body.roles import leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import Pose, forward_kinematics, subtree

_TOE_OUT_DEG = 7.0
PITCHES_DEG = np.arange(-30.0, 90.1, 2.0)
MOST_TOE_BEND_DEG = 56.0


@dataclass(frozen=True, eq=False)
class Tread:
    """What a foot does: each a number or (frames,). Lengths are in legs, from hip to ankle."""

    forward: Floats | float = 0.0
    """Of its footprint. Change this and `outward` only while the foot is lifted."""
    outward: Floats | float = 0.0
    lift: Floats | float = 0.0
    pitch_deg: Floats | float = 0.0
    """Positive raises the heel, negative the toes."""
    slack: Floats | float = 0.0
    """From 0, with the toes bent as the floor bends them, to 1 with them straight."""
    turn_deg: Floats | float = 0.0
    """Of its footprint, to the body's left. Change it only while the foot is lifted."""


@dataclass(frozen=True, eq=False)
class Sole:
    """The left foot as it rolls through `PITCHES_DEG`."""

    leg_m: float
    footprint: Floats
    """(3,): the floor under the ankle, standing."""
    height_m: Floats
    """(pitches,): of the ankle, like `advance_m`."""
    advance_m: Floats


def sole_of(body: Character) -> Sole:
    """Of any skinned humanoid. A foot with no toe joint rolls onto its tip."""
    humanoid, surface = humanoid_of(body), skin_of(body)
    hip, _, foot = (humanoid.roles[role] for role in leg("left")[:3])
    toes = humanoid.roles.get("leftToes", foot)
    tpose = forward_kinematics(body.skeleton, humanoid.tpose)
    rest, own = tpose.translations, surface.parts == Part.LEFT_FOOT
    skin = surface.posed(tpose)
    if not own.any():  # the shin carries the foot's skin, or there is none
        own = np.arange(len(skin)) == np.linalg.norm(skin - rest[foot] * [1, 0, 1], axis=1).argmin()
    points, bends = skin[own], subtree(body.skeleton, toes) & (toes != foot)
    on_toes = np.concatenate(
        [(mesh.weights * bends[mesh.bind_joints[mesh.bones]]).sum(1) for mesh in surface.meshes]
    )
    bent = rest[toes] + quat.rotate(
        quat.about((1, 0, 0), -_toe_bend_deg(PITCHES_DEG))[:, None], points - rest[toes]
    )
    shaped = points + on_toes[own, None] * (bent - points)
    _, y, z = np.moveaxis(
        quat.rotate(quat.about((1, 0, 0), PITCHES_DEG)[:, None], shaped - rest[foot]), -1, 0
    )
    leg_m = float(rest[hip, 1] - rest[foot, 1])
    # From one pitch to the next, the skin that is on the floor at both stays where it is.
    above = y - y.min(axis=1, keepdims=True)
    grip = np.exp(-(above[1:] + above[:-1]) / (0.001 * leg_m))
    steps = -(grip * np.diff(z, axis=0)).sum(axis=1) / grip.sum(axis=1)
    advance = np.concatenate([[0.0], np.cumsum(steps)])
    footprint = np.array([rest[foot, 0] + 0.03 * leg_m, 0.0, rest[foot, 2]])
    return Sole(leg_m, footprint, -y.min(axis=1), advance - advance[PITCHES_DEG == 0])


def placed(sole: Sole, side: str, tread: Tread) -> tuple[Pose, Floats]:
    """The ankle in the world, and the toes' own rotation."""
    pitch = np.asarray(tread.pitch_deg)
    turn = np.radians(_TOE_OUT_DEG * mirror(side)[0] + np.asarray(tread.turn_deg))
    heading = quat.from_rotvec(turn[..., None] * [0.0, 1.0, 0.0])
    height, advance = (np.interp(pitch, PITCHES_DEG, v) for v in (sole.height_m, sole.advance_m))
    rolled = quat.rotate(heading, np.stack([0.0 * height, height, advance], axis=-1))
    moved = np.stack(np.broadcast_arrays(tread.outward, tread.lift, tread.forward), axis=-1)
    ankle = (sole.footprint + sole.leg_m * moved) * mirror(side) + rolled
    toes = quat.about((1, 0, 0), -_toe_bend_deg(pitch) * (1.0 - tread.slack))
    return Pose(ankle, quat.multiply(heading, quat.about((1, 0, 0), pitch))), toes


def _toe_bend_deg(pitch_deg: Floats) -> Floats:
    """Toes lie flat until they can bend no further, and then the foot rolls onto their tips."""
    share = np.maximum(pitch_deg, 0.0) / MOST_TOE_BEND_DEG
    return np.asarray(MOST_TOE_BEND_DEG * share / (1.0 + share**8) ** 0.125)
