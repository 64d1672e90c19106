"""One character inside another."""

import numpy as np

from jostle._body.parts import Part
from jostle._judge.check.limits import InPartner
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.measures.partner import Meeting

_GROUPS = ("left arm", "right arm", "body")


def in_partner(
    meeting: Meeting, who: int, other: str, rate_hz: float, rule: InPartner, remedy: str
) -> Verdict:
    """The faults of one of the two. Trunks or legs in each other are one fault, the first's."""
    series = dict(zip(_GROUPS[:2], meeting.depth_h[:, who].T, strict=False))
    if who == 0:
        series["body"] = meeting.depth_h[:, :, 2].max(axis=1)

    def describe(group: str, sample: int) -> tuple[Part, str, str]:
        column = _GROUPS.index(group)
        inner = int(np.argmax(meeting.depth_h[sample, :, 2])) if group == "body" else who
        parts = [Part(each[sample, inner, column]) for each in (meeting.depth_by, meeting.depth_in)]
        ours, theirs = parts if inner == who else parts[::-1]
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
