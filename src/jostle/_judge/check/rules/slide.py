"""Feet that slide while they are planted."""

import numpy as np

from jostle._core.arrays import Bools, Floats
from jostle._judge.check.findings import Finding, Plot
from jostle._judge.check.footing import Footing
from jostle._judge.check.limits import FootSlide
from jostle._judge.check.rules.verdict import Verdict, span_s
from jostle._judge.measures.ground import GRAZING_H, STANDARD_CM, STILL_H_S
from jostle._judge.measures.spans import MERGE_S, moving, peak, runs
from jostle._judge.measures.surface import FEET

_CREEP_H_S = 0.005
_BRISK_H_S = 0.3
_SETTLING_H_S = 0.1
_ROLL_OFF_S = 0.12
_UNEVEN = 0.05  # of the travel that a gait in place implies, which is only an estimate


def foot_slide(
    own: Footing, source: Footing | None, rate_hz: float, height_m: float, rule: FootSlide
) -> Verdict:
    """A source says when a foot should rest: a slide that was performed is no fault."""
    speeds = np.linalg.norm(own.slips_h_s, axis=-1)
    counts, performed = _bearing(own, rate_hz), np.zeros_like(speeds)
    if source is not None:
        performed = np.linalg.norm(source.slips_h_s, axis=-1)
        counts = (counts | _bearing(source, rate_hz)) & (performed < 2.0 * STILL_H_S)
        counts &= ~(own.dangling[:-1] | own.dangling[1:])
    if own.travel_h_s is not None:
        performed = performed + _UNEVEN * np.linalg.norm(own.travel_h_s)
    excess = np.where(counts, np.maximum(speeds - performed, 0.0), 0.0)
    steps_cm = own.slips_h_s * (excess / np.maximum(speeds, 1e-12))[..., None]
    steps_cm *= 100.0 * height_m / rate_hz

    findings, series = [], {}
    limit = rule.distance_percent * height_m
    for side, foot in enumerate(FEET):
        series[foot.label] = slid = np.zeros(len(speeds) + 1)
        for run in runs(excess[:, side] > _CREEP_H_S, rate_hz, 0.5 * MERGE_S):
            slid[1:][run] = np.linalg.norm(np.cumsum(steps_cm[run, side], axis=0), axis=1)
            size = float(slid[1:][run].max())
            if size > limit:
                worst = peak(excess[:, side], run)
                times = span_s(_core(excess[:, side], run), worst, rate_hz)
                words = _words(own, height_m, own.ground(worst, side))
                findings.append(
                    Finding("foot_slide", *times, foot.label, size, "cm", limit, *words)
                )
    times_s = np.arange(len(speeds) + 1) / rate_hz
    return Verdict(findings, Plot("foot_slide", "Distance slid", "cm", times_s, series, limit))


def planted_speeds_cm_s(footing: Footing, rate_hz: float) -> Floats:
    """The measure of slide where there is no source: over the steps that this rule looks at."""
    slips_h_s = footing.slips_h_s[_bearing(footing, rate_hz)]
    return np.asarray(STANDARD_CM * np.linalg.norm(slips_h_s, axis=-1))


def _bearing(footing: Footing, rate_hz: float) -> Bools:
    """(steps, 2): planted, and neither landing, leaving nor taking a low step."""
    planted, speeds = footing.planted, np.linalg.norm(footing.slips_h_s, axis=-1)
    if len(planted) < 3:
        return np.zeros_like(planted)
    reach = max(round(_ROLL_OFF_S * rate_hz), 1)
    result = np.zeros_like(planted)
    for side in (0, 1):
        # While the other foot has the weight, one that is lifted or swung briskly is stepping,
        # however near the floor it stays.
        relieved = planted[:, 1 - side] & (speeds[:, 1 - side] < 0.5 * speeds[:, side])
        lifts = moving(np.ptp, footing.ankles_h[1:, side, 1], 2 * reach) > GRAZING_H
        swings = ~planted[:, side] | (relieved & lifts & (speeds[:, side] > _BRISK_H_S))
        stepping = relieved & (moving(np.max, swings, reach) > 0)
        settled = moving(np.min, planted[:, side], 1) > 0
        settled[[0, -1]] = False  # the clip may start or end in a footfall
        for run in runs(planted[:, side], rate_hz):
            # A foot still has some of its swing as it lands, and gains it before it leaves.
            ends = np.r_[run.start : run.start + reach, run.stop - reach : run.stop]
            ends = ends[(ends >= run.start) & (ends < run.stop)]
            settled[ends] &= speeds[ends, side] < 2.0 * np.median(speeds[run, side]) + _SETTLING_H_S
        result[:, side] = settled & ~stepping
    return result


def _core(speeds: Floats, run: slice) -> slice:
    """The samples around the steps of a run, without any creep before and after the slide."""
    quick = np.flatnonzero(speeds[run] > 0.1 * speeds[run].max())
    return slice(run.start + int(quick[0]), run.start + int(quick[-1]) + 2)


def _words(footing: Footing, height_m: float, ground: str) -> tuple[str, str]:
    if footing.travel_h_s is None:
        return f"slides over {ground}", (
            "pin the foot while it is down, or match the root's travel to the steps; "
            "if the game moves the root in this clip, turn the rule off for it"
        )
    speed_m_s = float(np.linalg.norm(footing.travel_h_s)) * height_m
    message = f"slides against the {speed_m_s:.2f} m/s that the steps imply"
    return message, "move both feet back at one steady speed while they are down"
