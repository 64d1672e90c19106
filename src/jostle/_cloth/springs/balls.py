"""Spheres that cover a body's real skin, for what swings to stay out of."""

from collections.abc import Iterator

import numpy as np

from jostle._body.parts import Part, face_parts
from jostle._core.arrays import Floats, Ints

_FINEST = 0.012  # body heights between samples of the skin
_MOST_CUTS = 12
_SPACING = 0.6  # of their radius, between neighbours
_MOST_ABREAST = 5
_COVERED = 99.0  # per cent of the skin: a spike or a buckle must not swell a whole ball
_FEET = (Part.LEFT_FOOT, Part.RIGHT_FOOT)


def fitted_balls(
    points: Floats, triangles: Ints, joints: Ints, parts: Ints, height_m: float
) -> Iterator[tuple[Part, int, Floats, float]]:
    """The part, joint, centre and radius of each, in order along each part of a T-posed skin."""
    faces = face_parts(parts, triangles)
    for part in Part:
        samples, nearest = _samples(points, triangles[faces == part], _FINEST * height_m)
        if not len(samples):
            continue
        axis = 0 if part >= Part.LEFT_UPPER_ARM else 2 if part in _FEET else 1
        girth = float(np.ptp(np.delete(samples, axis, axis=1), axis=0).min()) / 2
        if part == Part.TORSO:
            girth /= 2  # it bends, and narrows to the neck
        low, span = float(samples[:, axis].min()), max(float(np.ptp(samples[:, axis])), 1e-9)
        count = int(np.ceil(span / max(_SPACING * girth, 1.5 * _FINEST * height_m)))
        slices = np.minimum((samples[:, axis] - low) / span * count, count - 1).astype(np.int64)
        for k in np.flatnonzero(np.bincount(slices)):
            own, bones = samples[slices == k], joints[nearest[slices == k]]
            centres = _abreast(own, axis)
            distances = np.linalg.norm(own[:, None] - centres, axis=-1)
            which = distances.argmin(axis=1)
            for ball in np.flatnonzero(np.bincount(which)):
                reach = np.sort(distances[which == ball, ball])
                radius = float(reach[round((len(reach) - 1) * _COVERED / 100)])
                yield part, int(np.bincount(bones[which == ball]).argmax()), centres[ball], radius


def _abreast(points: Floats, axis: int) -> Floats:
    """Centres in a row across the wider way of a slice."""
    low, high = points.min(axis=0), points.max(axis=0)
    halves = (high - low) / 2
    narrow, wide = sorted({0, 1, 2} - {axis}, key=lambda k: halves[k])
    spare = halves[wide] - halves[narrow]
    count = min(1 + round(2 * spare / max(_SPACING * halves[narrow], 1e-9)), _MOST_ABREAST)
    centres = np.tile((low + high) / 2, (count, 1))
    if count > 1:
        centres[:, wide] += np.linspace(-spare, spare, count)
    return centres


def _samples(points: Floats, triangles: Ints, spacing: float) -> tuple[Floats, Ints]:
    """The corners and more points over large triangles, and the vertex that each is nearest to."""
    corners, used = points[triangles], np.flatnonzero(np.bincount(triangles.ravel()))
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=-1).max(axis=1)
    cuts = np.minimum(np.ceil(longest / spacing), _MOST_CUTS).astype(np.int64)
    samples, nearest = [points[used]], [used]
    for n in set(cuts[cuts > 1].tolist()):
        shares = np.array([(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)]) / n
        samples.append((shares @ corners[cuts == n]).reshape(-1, 3))
        nearest.append(triangles[cuts == n][:, shares.argmax(axis=1)].ravel())
    return np.vstack(samples), np.concatenate(nearest)
