"""One character inside another, or missing a touch on it."""

import numpy as np

from jostle._body.parts import Part
from jostle._check.contact import PENETRATING_H
from jostle._check.limits import InPartner, TouchLost
from jostle._check.partner import Meeting
from jostle._check.rules.verdict import Verdict, lengths_verdict
from jostle._check.surface import HANDS
from jostle._rig.arrays import Floats

_GROUPS = ("left arm", "right arm", "body")


def in_partner(meeting: Meeting, who: int, other: str, rate_hz: float, rule: InPartner) -> Verdict:
    """The faults of one of the two. Trunks or legs in each other are one fault, the first's."""
    series = dict(zip(_GROUPS[:2], meeting.depth_h[:, who].T, strict=False))
    if who == 0:
        series["body"] = meeting.depth_h[:, :, 2].max(axis=1)

    def describe(group: str, sample: int) -> tuple[Part, str, str]:
        column = _GROUPS.index(group)
        inner = int(np.argmax(meeting.depth_h[sample, :, 2])) if group == "body" else who
        parts = [Part(each[sample, inner, column]) for each in (meeting.depth_by, meeting.depth_in)]
        ours, theirs = parts if inner == who else parts[::-1]
        remedy = "move the two apart, or retarget them together with jostle duet"
        return ours, f"inside the {theirs.label} of {other}", remedy

    return lengths_verdict(
        "in_partner",
        f"Inside {other}",
        series,
        describe,
        rate_hz=rate_hz,
        height_m=meeting.height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
    )


def partner_touch_lost(
    meeting: Meeting, misses_h: Floats, who: int, other: str, rate_hz: float, rule: TouchLost
) -> Verdict:
    """Where a hand of one of the two is away from all that it touches of the other in the source.

    A buried hand is left to `in_partner`.
    """
    hands, least_h = [hand.label for hand in HANDS], misses_h[:, who].min(axis=-1)
    counts = np.isfinite(least_h) & (meeting.depth_h[:, who, :2] <= PENETRATING_H)

    def describe(hand: str, sample: int) -> tuple[Part, str, str]:
        side = hands.index(hand)
        wanted = Part(int(np.argmin(misses_h[sample, who, side])))
        message = f"misses the {wanted.label} of {other}, which the source touches"
        return HANDS[side], message, "retarget the two together with jostle duet"

    return lengths_verdict(
        "touch_lost",
        f"Gap at a touch on {other}",
        dict(zip(hands, np.where(counts, least_h, np.nan).T, strict=True)),
        describe,
        rate_hz=rate_hz,
        height_m=meeting.height_m,
        limit_percent=rule.gap_percent,
        duration_s=rule.duration_s,
    )
