"""A body inside the set, and touches of the set that are lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jostle._body.parts import Part
from jostle._core.names import printable
from jostle._judge.check import remedies
from jostle._judge.check.limits import InSet, SetTouchLost
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.check.standing import Standing
from jostle._judge.furniture.touches import LIMBS, REGIONS, Contact, depths_of, misses_h
from jostle._judge.furniture.zones import HANDS, PARTS_OF_ZONES


def in_set(own: Standing, rule: InSet) -> Verdict:
    visitor, times_s = own.visitor, own.flesh.times_s
    limits_h = rule.depth_percent / 100, rule.held_depth_percent / 100
    depths_h, pieces = depths_of(visitor, times_s, *limits_h)
    faulty = {name: depths_h[:, zones].max(axis=1) > 0.0 for name, zones in REGIONS.items()}
    # Under the limit, the plot has the depth from the search that found what is stood on.
    shown_h = np.where(depths_h > 0.0, depths_h, np.maximum(-own.gaps.gaps_h, 0.0))
    series_h = {name: shown_h[:, zones].max(axis=1) for name, zones in REGIONS.items()}

    def describe(region: str, sample: int) -> tuple[Part, str, str]:
        zone = REGIONS[region][depths_h[sample, REGIONS[region]].argmax()]
        prop = printable(visitor.prop_name(pieces[sample, zone], times_s[sample], zone))
        return PARTS_OF_ZONES[zone], f"inside {prop}", remedies.for_inside_set(visitor.player.clip)

    verdict = lengths_verdict(
        "in_set",
        "Depth inside the set",
        {name: each for name, each in series_h.items() if each.any() or name == "seat"},
        describe,
        rate_hz=own.flesh.rate_hz,
        height_m=visitor.player.height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
        faulty=faulty,
    )
    held_cm, hands = rule.held_depth_percent * visitor.player.height_m, [h.label for h in HANDS]
    findings = [
        replace(each, limit=held_cm) if each.part in hands and each.size <= each.limit else each
        for each in verdict.findings
    ]
    return replace(verdict, findings=findings)


def set_touch_lost(own: Standing, contacts: Sequence[Contact], rule: SetTouchLost) -> Verdict:
    visitor, times_s, rate_hz = own.visitor, own.flesh.times_s, own.flesh.rate_hz
    lost_h = misses_h(contacts, visitor, times_s, rate_hz, rule.gap_percent / 100, rule.duration_s)
    series_h = {contact.limb: np.full(len(times_s), np.nan) for contact in contacts}
    faulty = {limb: np.zeros(len(times_s), bool) for limb in series_h}
    for (limb, _, samples, *_), gaps_h in zip(contacts, lost_h, strict=True):
        near_h = own.gaps.gaps_h[samples][:, LIMBS[limb]].min(axis=1)
        near_h = np.where(np.isfinite(near_h), np.maximum(near_h, 0.0), np.nan)
        series_h[limb][samples] = np.where(gaps_h > 0.0, gaps_h, near_h)
        faulty[limb][samples] |= gaps_h > 0.0

    def describe(limb: str, sample: int) -> tuple[Part, str, str]:
        prop = next(each.prop for each in contacts if each.limb == limb and sample in each.samples)
        words = f"the {limb.split()[-1]} misses {printable(prop)}, which the source touches"
        return PARTS_OF_ZONES[LIMBS[limb][0]], words, remedy

    remedy = remedies.for_set_touch(visitor.player.clip)
    return lengths_verdict(
        "set_touch_lost",
        "Gap at a touch of the set",
        series_h,
        describe,
        rate_hz=rate_hz,
        height_m=visitor.player.height_m,
        limit_percent=rule.gap_percent,
        faulty=faulty,
    )
