"""Shapes of the mannequin's left hand, made in its T-pose, where the palm faces down.

Typed angles say only what is comfortable. Every contact is solved on the skin.
"""

from collections.abc import Sequence

import numpy as np

from jostle._body.hand_shapes import FANS
from jostle._body.mannequin.landmarks import curl_axis
from jostle._body.mannequin.rig import whole_skin
from jostle._body.parts import skin_of
from jostle._body.roles import FINGERS, finger
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.ik import Hinge, Level, Meet, Pad, Touch, bend, turned
from jostle._core.skeleton import Pose, forward_kinematics

_X, _Y = np.eye(3)[:2]


def relaxed(body: Character) -> Pose:
    hinges = _thumb(body, across=14, forward=16, curl=14)
    for name, knuckle in zip(FINGERS[1:], (10, 15, 19, 22), strict=True):
        hinges += _finger(body, name, fan=1.5, knuckle=knuckle, curl=knuckle + 10)
    return _at_ease(body, hinges)


def pinch(body: Character) -> tuple[Pose, Pose]:
    """Open, and with the pads of thumb and index together."""
    others = []
    for name, knuckle, curl in zip(FINGERS[2:], (20, 13, 5), (26, 22, 18), strict=True):
        others += _finger(body, name, fan=5, knuckle=knuckle, curl=curl)
    hinges = _thumb(body, across=34, forward=14, curl=8)
    hinges += _finger(body, "Index", fan=4, knuckle=48, curl=28)
    thumb, index = _pad_axis(body, "Thumb"), _pad_axis(body, "Index")
    facing = Meet(thumb, Pad(index.joint, index.points[::-1]), weight=0.2)
    touching = Touch(_fingertip(body, "Thumb"), _fingertip(body, "Index"))
    # Touch alone cannot tell a pad from a nail, so the pads are also drawn face to face.
    start = _at_ease(body, others)
    near = bend(body.skeleton, start, hinges, [facing, touching]).pose
    last_hair = [Hinge(hinge.axes, 0.0, -0.06, 0.06) for hinge in hinges]
    closed = bend(body.skeleton, near, last_hair, [touching]).pose
    opened = _thumb(body, across=30, forward=-4, curl=2)
    opened += _finger(body, "Index", fan=4, knuckle=20, curl=18)
    for name, knuckle in zip(FINGERS[2:], (12, 10, 6), strict=True):
        opened += _finger(body, name, fan=4, knuckle=knuckle, curl=20)
    return _at_ease(body, opened), closed


def steeple(body: Character) -> tuple[Pose, Floats]:
    """All five fingertips on one plane, and the direction from the hand to that plane."""
    hinges = _thumb(body, across=20, forward=-4, curl=0)
    for name in FINGERS[1:]:
        hinges += _finger(body, name, fan=9, knuckle=14, curl=12, fixed_fan=True)
    tips = [_fingertip(body, name) for name in FINGERS]
    normal = quat.unit([0.2, -1.0, -0.1])
    return bend(body.skeleton, body.skeleton.rest, hinges, [Level(tips, normal)]).pose, normal


def flat(body: Character) -> tuple[Pose, Floats]:
    """The palm and fingertips on one plane, and the direction from the hand to that plane."""
    normal = quat.unit([0.075, -1.0, -0.05])
    start = _at_ease(body, _thumb(body, across=-35, forward=4, curl=0))
    hinges = []
    for name in FINGERS[1:]:
        hinges += _finger(body, name, fan=1, knuckle=0, curl=2, fixed_fan=True)
    surface, hand = skin_of(body), humanoid_of(body).roles["leftHand"]
    world = forward_kinematics(body.skeleton, start)
    palm = surface.posed(world)[surface.joints == hand] - world.translations[hand]
    pads = [Pad(hand, palm), *(_fingertip(body, name) for name in FINGERS[1:])]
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
    sideways, play = fan * FANS[FINGERS.index(name) - 1], 0 if fixed_fan else 6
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
        _hinge({second: axis, third: axis}, curl, -10, 55),
    ]


def _fingertip(body: Character, name: str) -> Pad:
    """The skin that follows a finger's last joint alone."""
    mesh, joint = whole_skin(body), _bones(body, name)[0][2]
    own = (mesh.bind_joints[mesh.bones[:, 0]] == joint) & (mesh.weights[:, 0] > 0.999)
    origin = forward_kinematics(body.skeleton, body.skeleton.rest).translations[joint]
    return Pad(joint, mesh.positions[own] - origin)


def _pad_axis(body: Character, name: str) -> Pad:
    """Two points on the normal through the middle of a finger's pad, inside and outside."""
    _, pointing, axis = _bones(body, name)
    tip = _fingertip(body, name)
    normal = quat.unit(np.cross(axis, pointing) + 0.4 * pointing)
    radius = (tip.points @ axis).max()
    middle = pointing * ((tip.points @ pointing).max() - radius) + radius * normal
    return Pad(tip.joint, middle + np.outer([-0.6, 0.6], radius * normal))
