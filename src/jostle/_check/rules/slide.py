"""Feet that slide while they are planted."""

from dataclasses import dataclass

import numpy as np

from jostle._check.bones import Bones
from jostle._check.findings import Finding, Plot
from jostle._check.flesh import Flesh
from jostle._check.ground import GRAZING_H, IN_PLACE_H, ON_FLOOR_H, STILL_H_S
from jostle._check.limits import FootSlide
from jostle._check.rules.floor import on_land
from jostle._check.rules.verdict import Verdict, span_s
from jostle._check.spans import MERGE_S, moving, peak, runs
from jostle._check.surface import FEET
from jostle._rig.arrays import Bools, Floats

_CREEP_H_S = 0.005
_STANCE_REACH_S = 0.3
_STRIDE_H = 0.1
_SKIMMING_H_S = 0.5


@dataclass(frozen=True, eq=False)
class Footing:
    """The steps from each sample of the skin to the next."""

    planted: Bools
    """(steps, 2)."""
    slips_h_s: Floats
    """(steps, 2, x and z): the velocity over the ground of the sole's stillest point."""
    travel_h_s: Floats | None
    """(x and z): the travel that a clip in place implies, which the slips allow for."""


def footing_of(bones: Bones, flesh: Flesh) -> Footing:
    heights = flesh.lowest_h[:, FEET]
    reach = round(_STANCE_REACH_S * flesh.rate_hz)
    # A clip that floats a little still has stances, at the lowest that each foot comes.
    levels = np.column_stack([moving(np.min, each, reach) for each in heights.T])
    down = heights <= np.clip(levels, 0.0, ON_FLOOR_H) + GRAZING_H
    down &= on_land(bones, flesh)[:, None]
    planted = down[:-1] & down[1:]
    slips = _slips(flesh, np.zeros(2))
    travel = _implied_travel(bones, flesh, planted, slips)
    return Footing(planted, slips if travel is None else _slips(flesh, travel), travel)


def foot_slide(
    own: Footing, source: Footing | None, rate_hz: float, height_m: float, rule: FootSlide
) -> Verdict:
    """A source says when a foot should rest: a slide that was performed is no fault."""
    cm = 100.0 * height_m
    speeds, planted = np.linalg.norm(own.slips_h_s, axis=-1), own.planted
    performed = np.zeros_like(speeds)
    if source is not None:
        performed = np.linalg.norm(source.slips_h_s, axis=-1)
        planted = (planted | source.planted) & (performed < 2.0 * STILL_H_S)
    excess = np.where(planted, np.maximum(speeds - performed, 0.0), 0.0)
    slips = own.slips_h_s * (excess / np.maximum(speeds, 1e-12))[..., None]

    findings, series = [], {}
    limit = rule.distance_percent * height_m
    for side, foot in enumerate(FEET):
        series[foot.label] = slid = np.zeros(len(speeds) + 1)
        for run in runs(excess[:, side] > _CREEP_H_S, rate_hz, 0.5 * MERGE_S):
            if source is None and _is_low_step(speeds[run], planted[run], side):
                continue
            path = np.cumsum(slips[run, side], axis=0) * cm / rate_hz
            slid[run.start + 1 : run.stop + 1] = np.linalg.norm(path, axis=1)
            size = float(slid[run.start + 1 : run.stop + 1].max())
            if size > limit:
                times = span_s(_core(excess[:, side], run), peak(excess[:, side], run), rate_hz)
                message, remedy = _words(own, height_m)
                findings.append(
                    Finding("foot_slide", *times, foot.label, size, "cm", limit, message, remedy)
                )
    times_s = np.arange(len(speeds) + 1) / rate_hz
    return Verdict(findings, Plot("foot_slide", "Distance slid", "cm", times_s, series, limit))


def _slips(flesh: Flesh, travel_h_s: Floats) -> Floats:
    """A foot that rolls or pivots has a point that rests, and so does not slide."""
    slips = np.zeros((len(flesh.frames) - 1, 2, 2))
    for side, points in enumerate(flesh.feet_h):
        if points.size and len(slips):
            heights = np.maximum(points[:-1, :, 1], points[1:, :, 1])
            touching = heights <= heights.min(axis=1, keepdims=True) + GRAZING_H
            moves = np.diff(points[..., ::2], axis=0) * flesh.rate_hz + travel_h_s
            # A sole of few vertices has none at the middle that it may turn about.
            middle = np.mean(moves, axis=1, where=touching[..., None], keepdims=True)
            moves = np.concatenate([np.where(touching[..., None], moves, np.inf), middle], axis=1)
            stillest = np.linalg.norm(moves, axis=-1).argmin(axis=1)
            slips[:, side] = moves[np.arange(len(moves)), stillest]
    return slips


def _implied_travel(bones: Bones, flesh: Flesh, planted: Bools, slips: Floats) -> Floats | None:
    """For a gait on the spot: the hips stay, and both feet are carried away and step back."""
    hips = bones.places_h["hips"][flesh.frames, ::2]
    if np.ptp(hips, axis=0).max() > IN_PLACE_H or not planted.any(axis=0).all():
        return None
    travel = -np.median(slips[planted], axis=0)
    carried = np.linalg.norm(travel) * len(planted) / flesh.rate_hz
    stepping = (~planted & (slips @ travel > 0.5 * travel @ travel)).any(axis=0).all()
    return np.asarray(travel) if stepping and carried > _STRIDE_H else None


def _is_low_step(speeds: Floats, planted: Bools, side: int) -> bool:
    """A foot that swings briskly while the other bears the weight is stepping, however low."""
    brisk = speeds[:, side] > _SKIMMING_H_S
    other_rests = planted[:, 1 - side] & (speeds[:, 1 - side] < 0.25 * speeds[:, side])
    return bool(brisk.any() and other_rests[brisk].all())


def _core(speeds: Floats, run: slice) -> slice:
    """The samples around the steps of a run, without any creep before and after the slide."""
    quick = np.flatnonzero(speeds[run] > 0.1 * speeds[run].max())
    return slice(run.start + int(quick[0]), run.start + int(quick[-1]) + 2)


def _words(footing: Footing, height_m: float) -> tuple[str, str]:
    if footing.travel_h_s is None:
        remedy = "pin the foot while it is down, or match the root's travel to the steps"
        return "slides over the floor", remedy
    speed_m_s = float(np.linalg.norm(footing.travel_h_s)) * height_m
    message = f"slides against the {speed_m_s:.2f} m/s that the clip's steps imply"
    return message, "move both feet back at one steady speed while they are down"
