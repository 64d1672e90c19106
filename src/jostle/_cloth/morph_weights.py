"""From a pose to the weights of the wrinkles' morph targets, compiled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._cloth.profile import KEPT_TO, MOST
from jostle._core import vec
from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage
from jostle._core.skinning import skin

LEAST_LEFT = 0.8
"""Skinning flattens what it bends. Weights make up for that until this much is left."""
HEADROOM = 2.0 / (1.0 + LEAST_LEFT)
"""The most that they grow by it."""
# The square root would leap from nothing, so the first compression is eased in. The length that
# this neglects is under a quarter of the figure.
_ONSET = 0.008
_FADE = 0.35  # a target is whole once it is this much more prominent than the best left out


class Driver(NamedTuple):
    """Each region has three anchors: its curve's start, end and middle."""

    joints: Ints
    """The joints that carry anchors, with their ancestors, parents first."""
    parents: Ints
    """Indices into `joints`."""
    carriers: Ints
    """(regions, 3, slots): indices into `joints`."""
    offsets: Floats
    """(regions, 3, slots, 4): weighted homogeneous points; for the middle, its normal."""
    chords_m: Floats
    """(regions,): between the ends at rest."""
    regions: Ints
    """(targets,)."""
    tables: Floats
    """(targets, steps): weights, at the steps of `profile.amplitude_table`."""
    heights_m: Floats
    """(targets,): each one's highest fold at weight 1."""


def driver_of(
    skeleton: Skeleton, curves: Sequence[Mesh], tables: Sequence[Floats], heights_m: Floats
) -> Driver:
    """`tables` has (steps, stages) weights for each curve."""
    carried = {int(joint) for curve in curves for joint in curve.bind_joints}
    joints = np.array(sorted({each for joint in carried for each in lineage(skeleton, joint)}))
    above = skeleton.parents[joints]
    rest = forward_kinematics(skeleton, skeleton.rest)
    carriers, offsets, chords = [], [], []
    for curve in curves:
        assert curve.normals is not None
        points = [0, -1, len(curve.positions) // 2]
        bones, binds = curve.bones[points], curve.inverse_binds[curve.bones[points]]
        anchors = np.column_stack([curve.positions[points], [1.0, 1.0, 0.0]])
        anchors[2, :3] = curve.normals[points[2]]
        local = np.einsum("psab,pb->psa", binds, anchors)
        local[2] /= np.maximum(np.linalg.norm(local[2], axis=-1, keepdims=True), 1e-12)
        offsets.append(local * curve.weights[points][..., None])
        carriers.append(np.searchsorted(joints, curve.bind_joints[bones]))
        ends = skin(curve, rest)
        chords.append(max(float(np.linalg.norm(ends[-1] - ends[0])), 1e-9))
    return Driver(
        joints,
        np.where(above < 0, -1, np.searchsorted(joints, above)),
        np.array(carriers),
        np.array(offsets),
        np.array(chords),
        np.repeat(np.arange(len(curves)), [table.shape[1] for table in tables]),
        np.ascontiguousarray(np.hstack(list(tables)).T),
        heights_m,
    )


def drive(driver: Driver, poses: Pose) -> tuple[Floats, Floats]:
    """(frames, regions) compressions and (frames, targets) weights, for parent-relative poses."""
    count = len(poses.rotations)
    compressions = np.empty((count, len(driver.chords_m)))
    weights = np.empty((count, len(driver.regions)))
    _drive(
        driver,
        np.ascontiguousarray(poses.translations, dtype=np.float64),
        np.ascontiguousarray(poses.rotations, dtype=np.float64),
        np.empty((len(driver.joints), 7)),
        compressions,
        weights,
    )
    return compressions, weights


def limit(weights: Floats, heights_m: Floats, most: int) -> None:
    """Keep only each frame's highest folds. Two that change places both pass through nothing."""
    if most < len(heights_m):
        _limit(weights, heights_m, most, np.empty(len(heights_m)))


@realtime
def _limit(weights: Floats, heights_m: Floats, most: int, scores: Floats) -> None:
    for frame in range(len(weights)):
        for target in range(len(scores)):
            scores[target] = weights[frame, target] * heights_m[target]
        bar = 0.0
        for target in range(len(scores)):
            as_high = 0
            for other in range(len(scores)):
                as_high += scores[other] >= scores[target]
            if as_high > most:
                bar = max(bar, scores[target])
        if bar > 0.0:
            for target in range(len(scores)):
                share = min(max((scores[target] - bar) / (_FADE * bar), 0.0), 1.0)
                weights[frame, target] *= share * share * (3.0 - 2.0 * share)


@realtime
def _drive(
    driver: Driver,
    translations: Floats,
    rotations: Floats,
    world: Floats,
    compressions: Floats,
    weights: Floats,
) -> None:
    last = driver.tables.shape[1] - 1
    for frame in range(len(rotations)):
        _place(driver, translations[frame], rotations[frame], world)
        target = 0
        for region in range(len(driver.chords_m)):
            start, end = _anchor(driver, world, region, 0), _anchor(driver, world, region, 1)
            chord = vec.length(vec.sub(end, start))
            squeeze = 1.0 - chord / driver.chords_m[region]
            if not squeeze > 1e-5:  # rounding, and NaN
                squeeze = 0.0
            compressions[frame, region] = squeeze
            if squeeze > KEPT_TO:
                squeeze = KEPT_TO + (MOST - KEPT_TO) * math.tanh(
                    (squeeze - KEPT_TO) / (MOST - KEPT_TO)
                )
            elif squeeze < _ONSET:
                squeeze *= squeeze / _ONSET * (2.0 - squeeze / _ONSET)
            # The middle is flattened and the ends are not, so half of its loss is made up.
            left = vec.length(_anchor(driver, world, region, 2))
            gain = 2.0 / (1.0 + (min(left, 1.0) if left > LEAST_LEFT else LEAST_LEFT))
            place = math.sqrt(squeeze / MOST) * last
            step = min(int(place), last - 1)
            while target < len(driver.regions) and driver.regions[target] == region:
                low, high = driver.tables[target, step], driver.tables[target, step + 1]
                weights[frame, target] = gain * (low + (place - step) * (high - low))
                target += 1


@routine
def _place(driver: Driver, translations: Floats, rotations: Floats, world: Floats) -> None:
    """Fill `world` with a row for each of the driver's joints: its position, then its rotation."""
    places, turns = world[:, :3], world[:, 3:]
    for slot in range(len(driver.joints)):
        joint, parent = driver.joints[slot], driver.parents[slot]
        place, turn = vec.vec(translations, joint), vec.normalised(vec.quat(rotations, joint))
        if parent >= 0:
            place = vec.add(vec.vec(places, parent), vec.rotate(vec.quat(turns, parent), place))
            turn = vec.multiply(vec.quat(turns, parent), turn)
        vec.put(places, slot, place)
        vec.put(turns, slot, turn)


@routine
def _anchor(driver: Driver, world: Floats, region: int, which: int) -> vec.Vec:
    offsets, total = driver.offsets[region, which], vec.ZERO
    for slot in range(len(offsets)):
        joint = driver.carriers[region, which, slot]
        turned = vec.rotate(vec.quat(world[:, 3:], joint), vec.vec(offsets, slot))
        total = vec.along(vec.add(total, turned), vec.vec(world, joint), offsets[slot, 3])
    return total
