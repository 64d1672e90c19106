"""A living trunk and legs: breath, weight and posture, over feet that keep their places."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.rig import whole_skin
from jostle._body.parts import Part, skin_of
from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import beneath, blurred
from jostle._core.ik import Reach, reach
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin, some_vertices
from jostle._motion.feet import Sole, Tread, placed, sole_of

_KNEE_HINGE = np.array([1.0, 0.0, 0.0])
_LONGEST_LEG = 0.9965  # a knee never locks: this leaves it bent by ten degrees
_BREATH_S = 3.4
_X, _Y, _Z = np.eye(3)
_SPINE = {"spine": 0.38, "chest": 0.36, "upperChest": 0.26}
_NECK = {"neck": 0.55, "head": 0.45}


@dataclass(frozen=True, eq=False)
class IdlePosture:
    """Each is a number or (frames,). Lengths are in legs, from hip to ankle; angles are degrees,
    positive forward or to the body's left."""

    weight: Floats | float = 0.0
    """From -1 on the right leg to 1 on the left: that hip goes out and up, and the spine bends."""
    leftward: Floats | float = 0.0
    """Of the pelvis, like the four that follow."""
    forward: Floats | float = 0.0
    sink: Floats | float = 0.0
    """It also sinks as far as it must for both feet to reach."""
    tip: Floats | float = 0.0
    swivel: Floats | float = 0.0
    bow: Floats | float = 0.0
    """Of the chest on the pelvis, like `turn`."""
    turn: Floats | float = 0.0
    nod: Floats | float = 0.0
    """Of the head on the chest, like `look` and `tilt`."""
    look: Floats | float = 0.0
    tilt: Floats | float = 0.0
    feet: tuple[Tread, Tread] = (Tread(), Tread())


def stand(body: Character, sole: Sole, times_s: Floats, idle_posture: IdlePosture) -> Pose:
    """(frames, joints) poses, with the arms still out. The breath loops."""
    roles, rest = humanoid_of(body).roles, body.skeleton.rest
    still = np.zeros(len(times_s))
    breath = np.sin(2 * np.pi * max(round(times_s[-1] / _BREATH_S), 1) * times_s / times_s[-1])
    b, weight = idle_posture, idle_posture.weight + still
    degrees = {
        "hips": (b.tip, b.swivel, 3.6 * weight),
        "spine": (0.3 * b.bow, 0.25 * b.turn, -2.6 * weight),
        "chest": (0.38 * b.bow - 0.5 * breath, 0.4 * b.turn, -2.2 * weight),
        "upperChest": (0.32 * b.bow - 0.6 * breath, 0.35 * b.turn, -0.7 * weight),
        "neck": (0.45 * b.nod + 0.6 * breath, 0.4 * b.look, 0.9 * weight - 0.4 * b.tilt),
        "head": (0.55 * b.nod + 0.3 * breath, 0.6 * b.look, 0.7 * weight - 0.6 * b.tilt),
    }
    rotations = quat.identity(len(times_s), len(body.skeleton))
    for role, turn in degrees.items():
        rotvec = np.radians(np.stack([angle + still for angle in turn], axis=-1))
        rotations[:, roles[role]] = quat.from_rotvec(rotvec)
    translations = np.tile(rest.translations, (len(times_s), 1, 1))
    pelvis = translations[:, roles["hips"]]
    shift = [0.04 * weight + b.leftward, still, 0.025 + b.forward + still]
    pelvis += sole.leg_m * np.stack(shift, axis=-1)

    feet = [placed(sole, side, tread) for side, tread in zip(SIDES, b.feet, strict=True)]
    room = -b.sink * sole.leg_m + still
    headroom = []
    for side, (ankle, _) in zip(SIDES, feet, strict=True):
        socket = quat.rotate(rotations[:, roles["hips"]], rest.translations[roles[leg(side)[0]]])
        x, y, z = (pelvis + socket - ankle.translations).T
        headroom.append(
            np.sqrt(np.maximum((_LONGEST_LEG * sole.leg_m) ** 2 - x * x - z * z, 0)) - y
        )
    pelvis[:, 1] += room + beneath(np.minimum(np.min(headroom, axis=0) - room, 0.0), 0.17)

    return on_feet(body, Pose(translations, rotations), feet)


def on_feet(body: Character, pose: Pose, feet: Sequence[tuple[Pose, Floats]]) -> Pose:
    """(frames, joints) poses whose legs reach the left and right feet, as `placed` gives them."""
    roles, rest = humanoid_of(body).roles, body.skeleton.rest
    pelvis, tilt = pose.translations[:, roles["hips"]], pose.rotations[:, roles["hips"]]
    for side, (ankle, toes) in zip(SIDES, feet, strict=True):
        upper, lower, foot, ball = (roles[role] for role in leg(side))
        # The knee bends in the plane of the foot, however far up or down the thigh points.
        across = quat.rotate(ankle.rotations, _KNEE_HINGE)
        hip = pelvis + quat.rotate(tilt, rest.translations[upper])
        pole = np.cross(ankle.translations - hip, across + 0.6 * _KNEE_HINGE)
        goal = Reach((upper, lower, foot), _KNEE_HINGE, ankle.translations, pole, ankle.rotations)
        pose = reach(body.skeleton, pose, goal).pose
        pose.rotations[:, ball] = toes
    return pose


def trunk(body: Character, pelvis_m: Floats, *angles: tuple[Floats | float, ...]) -> Pose:
    """(frames, joints) poses from the angles of the pelvis, the back and the neck: each forward,
    to the left, and over to the right."""
    roles, frames = humanoid_of(body).roles, len(pelvis_m)
    rotations = quat.identity(frames, len(body.skeleton))
    for shares, degrees in zip(({"hips": 1.0}, _SPINE, _NECK), angles, strict=True):
        for role, share in shares.items():
            pitch, yaw, roll = (
                quat.about(axis, share * angle)
                for angle, axis in zip(degrees, (_X, _Y, _Z), strict=True)
            )
            rotations[:, roles[role]] = quat.multiply(quat.multiply(yaw, roll), pitch)
    translations = np.tile(body.skeleton.rest.translations, (frames, 1, 1))
    translations[:, roles["hips"]] = pelvis_m
    return Pose(translations, rotations)


def on_seat(body: Character, pose: Pose, feet: Sequence[tuple[Pose, Floats]]) -> Pose:
    """As `on_feet`, with the pelvis lowered until the seat or the back rests on the floor."""
    mesh, hips = whole_skin(body), humanoid_of(body).roles["hips"]
    is_seat = ~np.isin(skin_of(body).parts, [Part.HEAD, Part.LEFT_FOOT, Part.RIGHT_FOOT])
    seat = some_vertices(
        mesh, is_seat & (np.abs(mesh.positions[:, 0]) < 0.25 * sole_of(body).leg_m)
    )
    pose = Pose(pose.translations.copy(), pose.rotations)
    for _pass in range(2):
        world = forward_kinematics(body.skeleton, on_feet(body, pose, feet))
        lowest = [skin(seat, world[frame])[:, 1].min() for frame in range(len(world.rotations))]
        pose.translations[:, hips, 1] -= blurred(np.array(lowest), 0.15)
    return on_feet(body, pose, feet)


def place_of(body: Character, pose: Pose, role: str) -> Floats:
    """(..., 3): where a role's joint is in the world."""
    return forward_kinematics(body.skeleton, pose).translations[
        ..., humanoid_of(body).roles[role], :
    ]
