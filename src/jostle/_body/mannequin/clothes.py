"""Clothes and hair, cut from the skin itself, so that the body stays one closed surface."""

from dataclasses import replace

import numpy as np

from jostle._body.mannequin.appearance import Look
from jostle._body.mannequin.hair import hair_depth, hairline
from jostle._body.mannequin.head import carve_face, round_jaw
from jostle._body.mannequin.landmarks import CHIN_Y, HEIGHT, Figure
from jostle._body.mannequin.remeshing import Cloth, cut, refined
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.colour import linear
from jostle._core.easing import smoothstep
from jostle._core.mesh import Material
from jostle._core.topology import vertex_normals

_TOP, _TROUSERS, _SHOES, _SOLES, _HAIR = range(5)
_SOLE_COLOUR = "#ece7dc"
_HEM = 0.003  # the width of the step at the edge of a garment
_HAIR_EDGE = 0.009


def tailored(
    skin: Cloth, head: int, figure: Figure, look: Look
) -> tuple[Cloth, dict[Material, Ints]]:
    """The skin with a finer face, clothed, and each material's triangles. `head` is the column
    of the head's weights."""
    by_neck = np.linalg.norm(skin.points - _neck(figure), axis=1) < 0.125 * figure.neck
    cloth = refined(skin, (skin.weights[:, head] > 0.01) | by_neck)
    round_jaw(cloth.points, cloth.weights[:, head], figure)
    carve_face(cloth.points, figure)
    cloth = replace(cloth, normals=vertex_normals(cloth.points, cloth.triangles))
    cloth = replace(cloth, fields=_fields(cloth.points, cloth.weights[:, head], figure, look))
    for field in range(cloth.fields.shape[1]):
        cloth = cut(cloth, field, 0.0)
    for field in (_TOP, _TROUSERS, _HAIR):
        cloth = cut(cloth, field, _HEM)
    cloth = _with_hair(_with_clothes(cloth, figure), figure, look)

    regions = {  # an earlier one covers a later
        "soles": (_SOLES, _SOLE_COLOUR),
        "shoes": (_SHOES, look.shoes),
        "hair": (_HAIR, look.hair),
        "top": (_TOP, look.top),
        "trousers": (_TROUSERS, look.trousers),
    }
    inside = cloth.fields[cloth.triangles].mean(axis=1) > 0.0
    bare, covered = np.ones(len(inside), dtype=bool), {}
    for name, (field, colour) in regions.items():
        covered[_material(name, colour)] = cloth.triangles[bare & inside[:, field]]
        bare &= ~inside[:, field]
    return cloth, {_material("skin", look.skin): cloth.triangles[bare], **covered}


def _material(name: str, colour: str) -> Material:
    red, green, blue = linear(colour).tolist()
    return Material(name, (red, green, blue, 1.0))


def _neck(figure: Figure) -> Floats:
    """The centre of the ball that cuts the collar. It is set forward, so that the front dips."""
    y, z = figure.trunk_y(1.5) + 0.04 * figure.neck, figure.trunk_z(1.5) - 0.002 * figure.size
    return np.array([0.0, y, z])


def _fields(points: Floats, on_head: Floats, figure: Figure, look: Look) -> Floats:
    """(vertices, 5): how far inside each region a vertex is, in the tables' metres."""
    x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
    size, thick = figure.size, float(figure.girth(0.6))
    shoulder, elbow, _ = figure.limbs["left"].arm
    from_neck = points - _neck(figure)
    from_neck[:, 1] = np.minimum(from_neck[:, 1], 0.0)
    collar = np.linalg.norm(from_neck * [1.12, 1.0, 0.96], axis=1) - 0.089 * figure.neck
    sleeve = 0.42 * shoulder[0] + 0.58 * elbow[0] - x
    sleeve += 3.0 * np.maximum(shoulder[1] - 0.14 * thick - y, 0.0)
    hem = y - figure.trunk_y(0.955) + 0.08 * (z - figure.hip[2])
    foot = figure.limbs["left"].foot_size
    ankle = figure.limbs["left"].leg[2]
    cuff = y - ankle[1] - 0.02 * foot - 0.18 * np.clip(z - ankle[2], -0.05 * foot, 0.06 * foot)
    top = np.min([collar - size * np.maximum(on_head - 0.25, 0.0), sleeve, hem], axis=0)
    # The trousers run on under the top, so that no skin shows between them.
    trousers = np.minimum(cuff, 0.08 * size - hem)
    hair = np.full(len(points), -0.05)
    hair[on_head > 0.3] = hairline(figure.off_head(points[on_head > 0.3]), look.fringe)
    return np.column_stack([top / size, trousers / size, -cuff / size, 0.016 - y / foot, hair])


def _with_clothes(cloth: Cloth, figure: Figure) -> Cloth:
    """Sleeves, hem and trouser legs stand off the skin. The steps at their edges are not shaded."""
    x, y = np.abs(cloth.points[:, 0]), cloth.points[:, 1]
    top, trousers, shoes = smoothstep(cloth.fields[:, [_TOP, _TROUSERS, _SHOES]], 0.0, _HEM).T
    limbs = figure.limbs["left"]
    (shoulder, elbow, _), (_, knee, ankle) = limbs.arm, limbs.leg
    loose = 0.002 + 0.005 * smoothstep(
        x, 0.8 * shoulder[0] + 0.2 * elbow[0], 0.4 * shoulder[0] + 0.6 * elbow[0]
    )
    loose += 0.004 * smoothstep(y, figure.trunk_y(1.1), figure.trunk_y(0.95))
    # A trouser leg falls straight from the thigh, except where the calf fills it.
    down = (knee[1] - y) / (knee[1] - ankle[1])
    radial = (cloth.points - knee * np.outer(np.sign(cloth.points[:, 0]), [1, 0, 0])) * [1, 0, 1]
    radial[:, 2] -= knee[2] - 0.004 * figure.size
    radii = [0.07 * figure.girth(), 0.036 * figure.girth(0.6) + 0.011 * limbs.foot_size]
    slack = np.interp(down, [-0.35, 1.0], radii) - np.linalg.norm(radial, axis=1)
    falling = trousers * smoothstep(down, -0.5, -0.1)
    # Where the legs meet there is no room for cloth.
    drape = (
        falling * np.clip(slack, 0.0, None) * smoothstep(x, 0.004 * figure.size, 0.04 * figure.size)
    )
    points = cloth.points + drape[:, None] * quat.unit(radial)
    smoothed = (
        0.75 * smoothstep(down, -0.5, -0.1) * (1.0 - shoes) * (cloth.fields[:, _TROUSERS] > -1e-4)
    )
    normals = cloth.normals + smoothed[:, None] * (quat.unit(radial) - cloth.normals)
    toecap = (
        0.009
        * shoes
        * smoothstep(cloth.normals[:, 1], 0.0, 0.9)
        * smoothstep(cloth.fields[:, _SHOES], 0.02, 0.06)
    )
    lift = figure.size * top * loose + limbs.foot_size * toecap
    return replace(cloth, points=points + lift[:, None] * cloth.normals, normals=quat.unit(normals))


def _with_hair(cloth: Cloth, figure: Figure, look: Look) -> Cloth:
    """The hair's top takes the place of the crown, so the body keeps its height."""
    into = cloth.fields[:, _HAIR]
    own = into > 0.0
    rounded = np.sqrt(1.0 - np.square(1.0 - np.minimum(into[own] / _HAIR_EDGE, 1.0)))
    depth = hair_depth(figure.off_head(cloth.points[own]), look.fringe) * rounded
    points = cloth.points.copy()
    points[own] += figure.head_size * depth[:, None] * cloth.normals[own]
    start = figure.crown[1] - 0.25 * (HEIGHT - CHIN_Y) * figure.head_size
    above = np.maximum(points[:, 1] - start, 0.0)
    points[:, 1] -= (points[:, 1].max() - figure.crown[1]) * (above / above.max()) ** 1.5
    share = smoothstep(into, 0.0, 2.0 * _HAIR_EDGE)[:, None]
    normals = cloth.normals + share * (vertex_normals(points, cloth.triangles) - cloth.normals)
    return replace(cloth, points=points, normals=quat.unit(normals))
