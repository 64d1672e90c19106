"""How large a body of points is, how noisy, and whether it is a body at all."""

import numpy as np

from jostle._body.positions.landmarks import (
    BONES_M,
    CORNERS,
    HIPS_M,
    LIMBS,
    SHOULDERS_M,
    TRUNK_M,
    Tracks,
    breadth,
    middle,
    norms,
    opposite,
    typical,
)
from jostle._core.arrays import Floats

CLEAN_M = 0.0015
"""Less noise than this is the performance's own."""
_MEDIAN_SIGMAS = 0.6745  # of a normal variable's size
_FOURTH_GAIN = 70**0.5  # of white noise, through a fourth difference


def limb_lengths(tracks: Tracks) -> dict[tuple[str, str], Floats]:
    """(frames,) for each limb bone that was ever seen."""
    bones = (bone for bone in BONES_M if bone[0] in tracks and bone[1] in tracks)
    lengths = {(start, end): norms(tracks[end] - tracks[start]) for start, end in bones}
    return {bone: each for bone, each in lengths.items() if not np.isnan(each).all()}


def size_of(tracks: Tracks) -> float:
    """Its units in one of the mannequin's metres; 0 if no limb was seen."""
    lengths = limb_lengths(tracks)
    return sum(map(typical, lengths.values())) / (sum(BONES_M[bone] for bone in lengths) or 1.0)


def misfit(tracks: Tracks) -> float:
    """How unlike a person's these landmarks are. People and their estimates score under 1."""
    size = size_of(tracks)
    lengths = limb_lengths(tracks)
    if not size > 0 or not all(typical(each) > 0 for each in lengths.values()):
        return np.inf
    usual = {bone: typical(each) for bone, each in lengths.items()}
    # Each is a length, the mannequin's, and the factor by which they may well differ.
    spans = [(length, BONES_M[bone], 1.6) for bone, length in usual.items()]
    spans.append((typical(norms(breadth(tracks, "UpperArm")), 0.0), SHOULDERS_M, 2.0))
    if all(name in tracks for name in CORNERS):
        trunk = middle(tracks, "UpperArm") - middle(tracks, "UpperLeg")
        spans.append((typical(norms(trunk)), TRUNK_M, 1.7))
        spans.append((typical(norms(breadth(tracks, "UpperLeg"))), HIPS_M, 2.5))
    scores = [
        abs(np.log(max(length / size, 1e-9) / ours)) / np.log(factor)
        for length, ours, factor in spans
        if not np.isnan(length)
    ]
    for (start, end), length in usual.items():
        twin = usual.get((opposite(start), opposite(end)), length)
        scores.append(abs(np.log(length / twin)) / np.log(1.4))
        scores.append(typical(np.abs(lengths[start, end] / length - 1)) / 0.25)
    for name in ("neck", "head", "nose"):
        if name in tracks:
            away = typical(norms(tracks[name] - middle(tracks, "UpperArm")), 0.0)
            scores.append(away / size / 0.5)
    # What is not there cannot misfit, so a reading that shows more of a body is the better.
    return float(max(scores)) + 0.05 * (len(BONES_M) - len(lengths))


def shaking_of(values: Floats) -> Floats:
    """(axes,): the white noise in (frames, ..., axes) values."""
    shakes = np.abs(np.diff(values, 4, axis=0)) / (_FOURTH_GAIN * _MEDIAN_SIGMAS)
    return np.array([typical(axis.ravel(), 0.0) for axis in np.moveaxis(shakes, -1, 0)])


def noise_of(tracks: Tracks) -> Floats:
    """(3,): a point's error along each axis, or 0 for a clean take.

    It shows as shaking from frame to frame, or as bones that change their length.
    """
    limbs = np.stack([tracks[name] for name in LIMBS if name in tracks], axis=1)
    changes = [np.abs(each - typical(each)) for each in limb_lengths(tracks).values()]
    stretching = typical(np.concatenate(changes)) / (2**0.5 * _MEDIAN_SIGMAS)
    # Quick movement at a low rate shakes too, but leaves bones as they are.
    least = CLEAN_M if stretching > CLEAN_M / 3 else 2.5 * CLEAN_M
    noise = np.maximum(shaking_of(limbs), stretching)
    return np.asarray(noise * (noise.max() > least))
