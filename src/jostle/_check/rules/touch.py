"""The source's touches that the result misses, or makes in another place."""

import numpy as np

from jostle._body.parts import Part
from jostle._check.limits import TouchLost, TouchMoved
from jostle._check.measure import ArmSamples
from jostle._check.rules.verdict import Verdict, lengths_verdict
from jostle._check.surface import HANDS, Surface
from jostle._rig.arrays import Bools, Floats

_HANDS = tuple(hand.label for hand in HANDS)
_REMEDY = "retarget with --method contact, or key the hand onto the place that the source touches"


def touch_lost(arms: ArmSamples, rate_hz: float, height_m: float, rule: TouchLost) -> Verdict:
    """A hand that is buried has lost its touch too, but that is another rule's finding."""
    counts = arms.touching & ~arms.contacts.penetrating & np.isfinite(arms.gap_h)

    def describe(hand: str, sample: int) -> tuple[Part, str, str]:
        side = _HANDS.index(hand)
        wanted = Part(int(np.argmin(arms.contacts.gap_h[sample, side])))
        return HANDS[side], f"misses the {wanted.label}, which the source touches", _REMEDY

    return lengths_verdict(
        "touch_lost",
        "Gap at a touch",
        dict(zip(_HANDS, np.where(counts, arms.gap_h, np.nan).T, strict=True)),
        describe,
        rate_hz=rate_hz,
        height_m=height_m,
        limit_percent=rule.gap_percent,
        duration_s=rule.duration_s,
    )


def touch_moved(
    arms: ArmSamples, buried: Bools, surface: Surface, rate_hz: float, rule: TouchMoved
) -> Verdict:
    """The distance over the part, taken as a cylinder, for touches that are not in their place.

    Where the source's own arm is `buried`, its fingers come out anywhere, and give no place.
    """
    lengths_m, radii_m = np.array([_cylinder(surface, part) for part in Part]).T
    around_m = np.radians(arms.around_error_deg) * radii_m
    away_h = np.hypot(arms.along_error * lengths_m, around_m) / surface.height_m
    away_h = np.where(np.isnan(away_h), np.inf, away_h)
    least_h = away_h.min(axis=-1)
    moved_h = np.where(arms.right_place, 0.0, least_h)
    moved_h = np.where(arms.kept & ~buried & np.isfinite(least_h), moved_h, np.nan)

    def describe(hand: str, sample: int) -> tuple[Part, str, str]:
        side = _HANDS.index(hand)
        part = Part(int(np.argmin(away_h[sample, side])))
        return HANDS[side], f"touches the {part.label} away from where the source does", _REMEDY

    return lengths_verdict(
        "touch_moved",
        "Touch out of place",
        dict(zip(_HANDS, moved_h.T, strict=True)),
        describe,
        rate_hz=rate_hz,
        height_m=surface.height_m,
        limit_percent=rule.distance_percent,
        duration_s=rule.duration_s,
    )


def _cylinder(surface: Surface, part: Part) -> tuple[float, float]:
    """A part's length and mean radius in metres."""
    frame = surface.part_frames[part]
    points: Floats = surface.tposed[surface.parts == part] - frame[0]
    if not len(points) or not np.linalg.norm(frame[1]) > 0:
        return np.nan, np.nan
    radius = np.linalg.norm(points @ frame[2:].T, axis=1).mean()
    return 1.0 / float(np.linalg.norm(frame[1])), float(radius)
