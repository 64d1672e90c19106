"""Jitter: a part that keeps shaking, faster than a performer moves."""

from dataclasses import replace

import numpy as np

from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.series import filtered
from jostle._judge.check.bones import CHEST, JOINTS, PART_OF, Bones
from jostle._judge.check.limits import Jitter
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.measures.spans import moving

_FASTEST_HZ = 7.0  # above a scratch or a drum roll
_FILTER_REACH_S = 0.25
_WINDOW_REACH_S = 0.2
_HIDDEN_S = 0.01  # a part hides a shake of as much as it travels in this time
_INHERITED = 2.5  # a lever makes a part shake this much more than the one that carries it
_REMEDY = "smooth the curves over this span, or clean the capture"

_FAR_ENDS_H = {
    "hips": (0.0, 0.0, 0.06),
    CHEST: (0.0, 0.1, 0.06),
    "head": (0.0, 0.06, 0.06),
    "leftHand": (0.08, 0.0, 0.03),
    "rightHand": (-0.08, 0.0, 0.03),
    "leftFoot": (0.0, -0.03, 0.09),
    "rightFoot": (0.0, -0.03, 0.09),
}
"""In the T-pose, a point that shows each bone's turning. Other bones end where the next starts."""


def jitter(bones: Bones, rule: Jitter) -> Verdict:
    """A shake is blamed on the part nearest the hips that has it."""
    above = dict(pair[::-1] for pair in JOINTS.values())
    below = dict(JOINTS.values())
    shakes: dict[str, Floats] = {}
    series: dict[str, Floats] = {}
    explained: dict[str, Floats] = {"hips": np.zeros(len(bones.times_s))}
    reach = round(_WINDOW_REACH_S * bones.fps)
    end: Floats
    for bone in ("hips", *above):
        if bone in _FAR_ENDS_H:
            end = bones.places_h[bone] + quat.rotate(bones.turns[bone], _FAR_ENDS_H[bone])
        else:
            end = bones.places_h[below[bone]]
        shakes[bone] = _shake_h(end, bones.places_h["hips"], bones.fps)
        if bone in above:
            carrier = moving(np.max, shakes[above[bone]], reach)
            blamed = np.where(carrier > 0.01 * rule.amplitude_percent, carrier, 0.0)
            explained[bone] = np.maximum(explained[above[bone]], _INHERITED * blamed)
        own = np.where(shakes[bone] > explained[bone], shakes[bone], 0.0)
        label = PART_OF[bone].label
        series[label] = np.maximum(series.get(label, 0.0), own)

    parts = {part.label: part for part in Part}
    verdict = lengths_verdict(
        "jitter",
        "Shake",
        series,
        lambda label, _: (parts[label], "shakes", _REMEDY),
        rate_hz=bones.fps,
        height_m=bones.height_m,
        limit_percent=rule.amplitude_percent,
        duration_s=rule.duration_s,
    )
    greatest = {"any part": np.stack(list(verdict.plot.series.values())).max(axis=0)}
    return replace(verdict, plot=replace(verdict.plot, series=greatest))


def _shake_h(places: Floats, hips: Floats, fps: float) -> Floats:
    """(frames,): the usual size of the quick part of a path, where that keeps turning back.

    A median is deaf to a single blow, and a sprint is quick but seldom turns back.
    """
    reach, frames = round(_FILTER_REACH_S * fps), len(places)
    if fps < 2.5 * _FASTEST_HZ or frames <= reach + 2:
        return np.zeros(frames)
    taps = np.sinc(2 * _FASTEST_HZ / fps * np.arange(-reach, reach + 1)) * np.hanning(2 * reach + 1)
    slow = filtered(places, taps / taps.sum())
    window = round(_WINDOW_REACH_S * fps)
    sizes = moving(np.median, np.linalg.norm(places - slow, axis=1), window)
    # The eye follows the body, so its travel hides less than a limb's own swing does.
    swing, travel = (np.gradient(path, axis=0) * fps for path in (slow - hips, slow))
    speeds = np.maximum(np.linalg.norm(swing, axis=1), 0.4 * np.linalg.norm(travel, axis=1))
    hidden = sizes < _HIDDEN_S * moving(np.mean, speeds, window)

    # Steps of about 1/50 s, so that the faint noise of a fast capture does not count as turning.
    stride = max(round(fps / 50.0), 1)
    pulls = places[2 * stride :] - 2.0 * places[stride:-stride] + places[: -2 * stride]
    agreement = np.sum(pulls[stride:] * pulls[:-stride], axis=1)
    turning = np.pad(agreement < -1e-10, (stride, 2 * stride), mode="edge").astype(float)
    turns_a_second = moving(np.mean, turning, window) * fps / stride
    return np.where((turns_a_second > 2.0 * _FASTEST_HZ) & ~hidden, sizes, 0.0)
