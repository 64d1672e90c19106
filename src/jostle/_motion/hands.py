"""Shapes of the mannequin's left hand, made in its T-pose, where the palm faces down.

Typed angles say only what is comfortable. Every contact is solved on the skin.
"""

from collections.abc import Sequence

import numpy as np

from jostle._body.mannequin.figure import curl_axis
from jostle._body.roles import FINGERS, finger
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.character import Character, humanoid_of
from jostle._rig.ik import Hinge, Level, Meet, Pad, Touch, bend, turned
from jostle._rig.skeleton import Pose, forward_kinematics
from jostle._rig.skinning import skin

_X, _Y = np.eye(3)[:2]
_FAN = {"Index": -1.0, "Middle": -0.15, "Ring": 0.7, "Little": 1.5}


def relaxed(body: Character) -> Pose:
    hinges = _thumb(body, across=14, forward=16, curl=14)
    for name, knuckle in zip(FINGERS[1:], (10, 15, 19, 22), strict=True):
        hinges += _finger(body, name, fan=-2, knuckle=knuckle, curl=knuckle + 10)
    return _at_ease(body, hinges)


def pinch(body: Character) -> tuple[Pose, Pose]:
    """Open, and with the pads of thumb and index together."""
    others = []
    for name, knuckle, curl in zip(FINGERS[2:], (20, 13, 5), (26, 22, 18), strict=True):
        others += _finger(body, name, fan=2, knuckle=knuckle, curl=curl)
    hinges = _thumb(body, across=32, forward=12, curl=14)
    hinges += _finger(body, "Index", fan=0, knuckle=42, curl=38)
    thumb, index = _pad_axis(body, "Thumb"), _pad_axis(body, "Index")
    facing = Meet(thumb, Pad(index.joint, index.points[::-1]), weight=0.15)
    touching = Touch(_fingertip(body, "Thumb"), _fingertip(body, "Index"), weight=2.0)
    # Touch alone cannot tell a pad from a nail, so the pads are also drawn face to face.
    start = _at_ease(body, others)
    closed = bend(body.skeleton, start, hinges, [facing, touching]).pose
    opened = _thumb(body, across=30, forward=-4, curl=2)
    opened += _finger(body, "Index", fan=0, knuckle=16, curl=20)
    for name, knuckle in zip(FINGERS[2:], (12, 10, 6), strict=True):
        opened += _finger(body, name, fan=1, knuckle=knuckle, curl=20)
    return _at_ease(body, opened), closed


def steeple(body: Character) -> tuple[Pose, Floats]:
    """All five fingertips on one plane, and the direction from the hand to that plane."""
    hinges = _thumb(body, across=20, forward=-4, curl=0)
    for name in FINGERS[1:]:
        hinges += _finger(body, name, fan=6, knuckle=14, curl=12, fixed_fan=True)
    tips = [_fingertip(body, name) for name in FINGERS]
    normal = quat.unit([0.2, -1.0, -0.1])
    return bend(body.skeleton, body.skeleton.rest, hinges, [Level(tips, normal)]).pose, normal


def flat(body: Character) -> tuple[Pose, Floats]:
    """The palm and fingertips on one plane, and the direction from the hand to that plane."""
    normal = quat.unit([0.085, -1.0, 0.0])
    start = _at_ease(body, _thumb(body, across=-36, forward=4, curl=0))
    hinges = []
    for name in FINGERS[1:]:
        hinges += _finger(body, name, fan=-3, knuckle=0, curl=2, fixed_fan=True)
    mesh, hand = body.meshes[0], humanoid_of(body).roles["leftHand"]
    wrist = forward_kinematics(body.skeleton, start).translations[hand]
    palm = skin(mesh, forward_kinematics(body.skeleton, start))[mesh.positions[:, 0] > wrist[0]]
    pads = [Pad(hand, palm - wrist), *(_fingertip(body, name) for name in FINGERS[1:])]
    return bend(body.skeleton, start, hinges, [Level(pads, normal)]).pose, normal


def _at_ease(body: Character, hinges: Sequence[Hinge]) -> Pose:
    return turned(body.skeleton.rest, hinges, np.array([hinge.easy for hinge in hinges]))


def _hinge(axes: dict[int, Floats], easy_deg: float, low_deg: float, high_deg: float) -> Hinge:
    return Hinge(axes, *np.radians([easy_deg, low_deg, high_deg]))


def _bones(body: Character, name: str) -> tuple[list[int], Floats, Floats]:
    """A finger's joints, the way it points and the axis about which it closes."""
    humanoid, roles = humanoid_of(body), finger("left", name)
    pointing = quat.unit(humanoid.tips[roles[2]])
    return [humanoid.roles[role] for role in roles], pointing, curl_axis(name, pointing)


def _finger(
    body: Character, name: str, *, fan: float, knuckle: float, curl: float, fixed_fan: bool = False
) -> list[Hinge]:
    """Its hinges, easy at these degrees. One tendon closes both outer joints."""
    (first, second, third), _, axis = _bones(body, name)
    sideways, play = fan * _FAN[name], 0 if fixed_fan else 6
    return [
        _hinge({first: _Y}, sideways, sideways - play, sideways + play),
        _hinge({first: axis}, knuckle, -25, 85),
        _hinge({second: axis, third: 0.55 * axis}, curl, 0, 95),
    ]


def _thumb(body: Character, *, across: float, forward: float, curl: float) -> list[Hinge]:
    """Its hinges, easy at these degrees: round to face the palm, towards the fingers, closed."""
    (first, second, third), pointing, axis = _bones(body, "Thumb")
    return [
        _hinge({first: _X}, across, -40, 65),
        _hinge({first: _Y}, forward, -20, 35),
        _hinge({first: pointing}, 0, -20, 20),
        _hinge({second: axis, third: axis}, curl, -5, 55),
    ]


def _fingertip(body: Character, name: str) -> Pad:
    """The skin that follows a finger's last joint alone."""
    mesh, joint = body.meshes[0], _bones(body, name)[0][2]
    own = (mesh.bind_joints[mesh.bones[:, 0]] == joint) & (mesh.weights[:, 0] > 0.999)
    origin = forward_kinematics(body.skeleton, body.skeleton.rest).translations[joint]
    return Pad(joint, mesh.positions[own] - origin)


def _pad_axis(body: Character, name: str) -> Pad:
    """Two points on the normal through the middle of a finger's pad, inside and outside."""
    _, pointing, axis = _bones(body, name)
    tip = _fingertip(body, name)
    normal = quat.unit(np.cross(axis, pointing) + 0.55 * pointing)
    radius = (tip.points @ axis).max()
    middle = pointing * ((tip.points @ pointing).max() - radius) + radius * normal
    return Pad(tip.joint, middle + np.outer([-0.6, 0.6], radius * normal))
