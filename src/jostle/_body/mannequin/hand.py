"""The palm and five fingers."""

import numpy as np

from jostle._body.mannequin.cage import Cage, Y, Z, along, hoops, rim
from jostle._body.mannequin.landmarks import KNUCKLES, Figure
from jostle._body.roles import FINGERS, arm, finger
from jostle._core import quat
from jostle._core.arrays import Floats, Ints

# A ring of the palm has five vertices over its back from the little finger's side, one on the
# thumb's edge, five back across the palm, and one on the little finger's edge.
_ACROSS = np.array([-0.88, -0.48, 0, 0.48, 0.88, 1, 0.88, 0.48, 0, -0.48, -0.88, -1])
_THROUGH = np.array([0.62, 0.93, 1, 0.93, 0.62, 0, -0.72, -0.95, -0.9, -1, -0.78, 0])
_PALM = np.array(
    [  # share of the way to the knuckles; half-width, half-thickness; up
        [0.00, 0.0275, 0.0185, 0.000],
        [0.17, 0.0320, 0.0190, -0.002],
        [0.44, 0.0375, 0.0175, -0.002],
        [0.72, 0.0405, 0.0150, -0.001],
        [0.97, 0.0415, 0.0130, -0.001],
    ]
)
_THUMBHOLE = (slice(2, 4), slice(5, 7))
_ORDER = FINGERS[:0:-1]
_RADII = {"Thumb": 0.0112, "Index": 0.0092, "Middle": 0.0094, "Ring": 0.0089, "Little": 0.0081}
_FINGER = np.array(
    [  # place; radius; shares of the second and third bones
        [0.68, 0.97, 0.00, 0.00],
        [0.86, 0.98, 0.04, 0.00],
        [1.00, 1.00, 0.50, 0.00],
        [1.30, 0.94, 1.00, 0.00],
        [1.76, 0.90, 1.00, 0.00],
        [2.00, 0.89, 1.00, 0.50],
        [2.24, 0.88, 1.00, 1.00],
    ]
)
_THUMB = np.array(
    [
        [1.02, 1.22, 0.50, 0.00],
        [1.45, 1.04, 0.95, 0.00],
        [1.80, 0.98, 1.00, 0.00],
        [2.00, 0.98, 1.00, 0.50],
        [2.22, 0.94, 1.00, 1.00],
    ]
)
_TIP_RADIUS = 0.85
_TIP_LATITUDES = np.radians([8.0, 50.0])


def add_hand(cage: Cage, figure: Figure, cuff: Ints) -> None:
    limbs = figure.limbs[cage.side]
    wrist, size = limbs.arm[2], limbs.hand_size
    plump = float(figure.girth(0.35)) / figure.size
    lines = np.array([limbs.fingers[name] for name in _ORDER])
    knuckles = lines[:, 0]
    pitch = np.linalg.norm(np.diff(knuckles, axis=0), axis=1).mean()
    usual = np.linalg.norm(np.diff([KNUCKLES[name] for name in _ORDER], axis=0), axis=1).mean()
    # Fingers cannot be thicker than their knuckles are apart.
    thickness = min(size * plump, 1.02 * pitch / usual)

    share, width, height, up = _PALM.T[..., None]
    edges = _between(knuckles)
    ends = edges[[0, 1, 2, 3, 4, 4, 4, 3, 2, 1, 0, 0]] - wrist
    ends[:, 2] -= _ACROSS * _PALM[-1, 1] * size
    points = wrist + share[..., None] * ends + (size * width * _ACROSS)[..., None] * Z
    points += (size * (plump * height * _THROUGH + up))[..., None] * Y
    palm = np.concatenate([cuff[None], cage.add(points)])
    cage.join(palm, [_THUMBHOLE])
    cage.weigh(palm[1:], arm(cage.side)[2])
    cage.weigh(palm[1:], arm(cage.side)[3], np.array([[0.5], [0.94], [1], [1], [1]]))

    # The webs slope from the knuckles on the back to the middle of the first bone on the palm.
    webs = [
        _between(knuckles + reach * (lines[:, 1] - knuckles)) + lift * thickness * Y
        for reach, lift in ((0.24, 0.0085), (0.36, -0.001), (0.33, -0.0095))
    ]
    for web in (webs[0], webs[2]):
        web[[0, -1]] += 0.18 * (web[[1, -2]] - web[[0, -1]])
    back, middle, front = cage.add(np.array(webs))
    cage.weigh(np.array([back, middle, front]), arm(cage.side)[3])
    cage.join([palm[-1], np.concatenate([back, middle[-1:], front[::-1], middle[:1]])])
    for i, name in enumerate(_ORDER):
        root = np.array([back[i], back[i + 1], middle[i + 1], front[i + 1], front[i], middle[i]])
        knuckle = palm[-1, [i, i + 1, 5, 9 - i, 10 - i, 11]]
        # A web goes half with each neighbour; the later one takes its share out of the earlier.
        near, far = (1.0 if i == 0 else 0.0), (1.0 if i == 3 else 0.0)
        for ring, whole in ((root, 0.86), (knuckle, 0.36)):
            earlier = whole if near else whole / 2
            later = whole if far else whole / (2 - whole)
            shares = np.array([earlier, later, later, later, earlier, earlier])
            if ring is knuckle:
                shares[[2, 5]] *= far, near
            cage.weigh(ring, finger(cage.side, name)[0], shares)
        points = _finger_hoops(lines[i], _FINGER, _RADII[name] * thickness, Y, -30.0, 6)
        cage.join([root, _add_finger(cage, name, points, _FINGER, lines[i, 3])])
    _add_thumb(cage, palm, limbs.fingers["Thumb"], size * plump)


def _add_thumb(cage: Cage, palm: Ints, line: Floats, size: float) -> None:
    root = rim(palm, _THUMBHOLE)
    cage.move(root[5:7], cage.at(root[5:7]) + size * np.array([0.009, 0.0, 0.0]))
    cage.move(root[7:], cage.at(root[7:]) + size * np.array([0.0, 0.003, 0.003]))
    points = _finger_hoops(line, _THUMB, _RADII["Thumb"] * size, Y, 45.0, 8)
    # The first rings lean outwards on the index finger's side, to leave room for a web.
    webward = np.maximum(np.cos(np.radians(45.0 * (np.arange(8) - 5))) + 0.4, 0.0)
    points[:2] += np.outer([0.3, 0.12], webward)[..., None] * (line[2] - line[1])
    first = _add_finger(cage, "Thumb", points, _THUMB, line[3])
    # The ball of the thumb swells between the palm and the first ring.
    ball = 0.5 * (cage.at(root) + points[0])
    ball += 0.001 * size * quat.unit(ball - ball.mean(axis=0))
    ball[4:7] -= size * np.outer([0.001, 0.004, 0.003], [1.0, 0.0, 0.0])
    ball[[6, 7, 0], 1] += 0.003 * size
    ring = cage.add(ball)
    cage.join([root, ring, first])
    metacarpal = finger(cage.side, "Thumb")[0]
    cage.weigh(ring, arm(cage.side)[3])
    cage.weigh(ring, metacarpal, [0.8, 0.8, 0.8, 0.75, 0.65, 0.6, 0.6, 0.7])
    cage.weigh(root, metacarpal, [0.3, 0.35, 0.25, 0.3, 0.1, 0.12, 0.1, 0.25])


def _between(points: Floats) -> Floats:
    """(5, 3): the places between four fingers' points, and outside the first and last."""
    outer = 1.48 * points[[0, -1]] - 0.48 * points[[1, -2]]
    outer[:, :2] = 0.5 * (outer + points[[0, -1]])[:, :2]
    return np.concatenate([outer[:1], 0.5 * (points[1:] + points[:-1]), outer[1:]])


def _finger_hoops(
    line: Floats, table: Floats, radius: float, up: Floats, start_deg: float, around: int
) -> Floats:
    """Round sections along a finger, which may be bent, and the first rings of its dome."""
    places = table[:, 0]
    pointing = quat.unit(along(line, places + 0.1) - along(line, places - 0.1))
    last = np.linalg.norm(line[3] - line[2])
    dome = min(_TIP_RADIUS * radius, 0.6 * last) * (1.0 - np.sin(_TIP_LATITUDES))
    centres = along(line, np.concatenate([places, 3.0 - dome / last]))
    radii = radius * np.concatenate([table[:, 1], _TIP_RADIUS * np.cos(_TIP_LATITUDES)])[:, None]
    pointing = np.concatenate([pointing, pointing[[-1, -1]]])
    second = quat.unit(np.cross(pointing, up))
    degrees = start_deg + np.arange(around) * 360.0 / around
    return hoops(centres, radii * np.cross(second, pointing), radii * second, degrees)


def _add_finger(cage: Cage, name: str, points: Floats, table: Floats, tip: Floats) -> Ints:
    """Add a finger from its hoops, and return its first ring."""
    rings = cage.add(points)
    shares = np.concatenate([table[:, 2:], np.ones((len(_TIP_LATITUDES), 2))])
    for bone, share in zip(finger(cage.side, name), (1.0, *shares.T[..., None]), strict=True):
        cage.weigh(rings, bone, share)
    cage.join(rings)
    cage.close(rings[-1], tip)
    return np.asarray(rings[0])
