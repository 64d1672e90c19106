"""The source's touches that the result misses, makes in another place, or does not hold still."""

from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats
from jostle._core.clip import Clip
from jostle._judge.check.findings import Finding
from jostle._judge.check.limits import HandWanders, TouchLost, TouchMoved
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.measures.gaps import Player, gaps_h
from jostle._judge.measures.measure import ArmSamples
from jostle._judge.measures.spans import moving
from jostle._judge.measures.steadiness import WANDER_S
from jostle._judge.measures.surface import HANDS, Surface, cylinder_of
from jostle._judge.measures.touches import LIMBS, SURFACES, Demand, demanded, lost_in


class Reached(NamedTuple):
    """(samples, hand, surface): what a result has to touch, and how far from it it is."""

    demand: Demand
    gap_h: Floats


def reached(touched: Bools, ours: Player, theirs: Player, times_s: Floats) -> Reached:
    """A result against what its source `touched`, with the edits that its clip lists."""
    demand = demanded(touched, ours, theirs, times_s, ours.clip.touches)
    return Reached(demand, gaps_h(ours, theirs, times_s, demand.touched)[0])


def touch_lost(
    result: Reached,
    buried: Bools,
    rate_hz: float,
    height_m: float,
    rule: TouchLost,
    remedy: str,
    partner: str = "",
) -> Verdict:
    """A hand that is `buried`, by (samples, 2), is another rule's finding."""
    touched, gap_h = result.demand.touched, result.gap_h
    held = (gap_h < rule.gap_percent / 100) | buried[..., None]
    lost = lost_in(result.demand, held, rate_hz, on_partner=bool(partner), least_s=rule.duration_s)
    is_lost = np.asarray(lost.any(axis=-1))
    shown = np.where(np.where(is_lost[..., None], lost, touched), np.maximum(gap_h, 0.0), np.inf)
    least_h = np.where(touched.any(axis=-1) & ~buried, shown.min(axis=-1), np.nan)

    def describe(hand: str, sample: int) -> tuple[Part, str, str]:
        side = LIMBS.index(hand)
        wanted = SURFACES[int(np.argmin(shown[sample, side]))] + f" of {partner}" * bool(partner)
        return HANDS[side], f"misses the {wanted}, which the source touches", remedy

    return lengths_verdict(
        "touch_lost",
        "Gap at a touch" + f" on {partner}" * bool(partner),
        dict(zip(LIMBS, least_h.T, strict=True)),
        describe,
        rate_hz=rate_hz,
        height_m=height_m,
        limit_percent=rule.gap_percent,
        faulty=dict(zip(LIMBS, is_lost.T, strict=True)),
    )


def touch_moved(
    arms: ArmSamples, buried: Bools, surface: Surface, rate_hz: float, rule: TouchMoved, remedy: str
) -> Verdict:
    """The distance over the part, taken as a cylinder, for touches that are not in their place.

    Where the source's own arm is `buried`, its fingers come out anywhere, and give no place.
    """
    lengths_m, radii_m = np.array([cylinder_of(surface, part) for part in Part]).T
    around_m = np.radians(arms.around_error_deg) * radii_m
    away_h = np.hypot(arms.along_error * lengths_m, around_m) / surface.height_m
    away_h = np.where(np.isnan(away_h), np.inf, away_h)
    least_h = away_h.min(axis=-1)
    moved_h = np.where(arms.right_place, 0.0, least_h)
    moved_h = np.where(arms.kept & ~buried & np.isfinite(least_h), moved_h, np.nan)

    def describe(hand: str, sample: int) -> tuple[Part, str, str]:
        side = LIMBS.index(hand)
        part = Part(int(np.argmin(away_h[sample, side])))
        return HANDS[side], f"touches the {part.label} away from where the source does", remedy

    verdict = lengths_verdict(
        "touch_moved",
        "Touch out of place",
        dict(zip(LIMBS, moved_h.T, strict=True)),
        describe,
        rate_hz=rate_hz,
        height_m=surface.height_m,
        limit_percent=rule.distance_percent,
        duration_s=rule.duration_s,
    )
    on_face = [
        each
        for each in _moved_on_face(arms, surface, rate_hz, rule, remedy)
        if not any(
            f.part == each.part and f.start_s <= each.worst_s <= f.end_s for f in verdict.findings
        )
    ]
    return Verdict(verdict.findings + on_face, verdict.plot)


def _moved_on_face(
    arms: ArmSamples, surface: Surface, rate_hz: float, rule: TouchMoved, remedy: str
) -> list[Finding]:
    """The eye tells a cheek from a nose, though both are the measure's right place."""
    h_per_deg = np.radians(cylinder_of(surface, Part.HEAD)[1]) / surface.height_m
    moved_h = np.where(arms.kept, h_per_deg * arms.face_error_deg, np.nan)
    message = "touches the face away from where the source does"
    return lengths_verdict(
        "touch_moved",
        "",
        dict(zip(LIMBS, moved_h.T, strict=True)),
        lambda hand, _: (HANDS[LIMBS.index(hand)], message, remedy),
        rate_hz=rate_hz,
        height_m=surface.height_m,
        limit_percent=100.0 * h_per_deg * rule.face_deg,
        duration_s=rule.duration_s / 2,
    ).findings


def hand_wanders(
    wander_h: Floats, clip: Clip, height_m: float, rule: HandWanders, remedy: str
) -> Verdict:
    """A finding spans every second in which the hand wanders. What an edit moves is meant."""
    half, times_s = round(WANDER_S * clip.fps / 2), np.arange(clip.frames) / clip.fps
    centred_h = np.roll(wander_h, half, axis=0)  # the last second's frames are all NaN
    for touch in clip.touches:
        if touch.edit is not None and touch.limb in LIMBS:
            is_near = (touch.start_s - WANDER_S < times_s) & (times_s < touch.end_s + WANDER_S)
            centred_h[is_near, LIMBS.index(touch.limb)] = np.nan
    faulty = moving(np.max, centred_h > rule.distance_percent / 100, half)
    return lengths_verdict(
        "hand_wanders",
        "Resting hand's wander",
        dict(zip(LIMBS, centred_h.T, strict=True)),
        lambda hand, _: (HANDS[LIMBS.index(hand)], "wanders while the source's rests", remedy),
        rate_hz=clip.fps,
        height_m=height_m,
        limit_percent=rule.distance_percent,
        faulty=dict(zip(LIMBS, faulty.T > 0, strict=True)),
    )
