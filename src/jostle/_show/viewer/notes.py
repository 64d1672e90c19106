"""A check's report in the page's terms."""

import math
from collections.abc import Mapping, Sequence

from jostle._judge.check.findings import Finding
from jostle._judge.check.summary import message_text, size_text
from jostle._show.viewer.values import Figure, Mark


def marks_of(findings: Sequence[Finding]) -> list[Mark]:
    return [
        Mark(
            each.rule,
            each.start_s,
            each.end_s,
            each.part,
            size=size_text(each),
            message=message_text(each),
            remedy=each.remedy,
            worst_s=each.worst_s,
            is_error=each.level == "error",
            who=each.character,
        )
        for each in findings
    ]


def figures_of(measures: Mapping[str, float | None]) -> list[Figure]:
    """The headline measures that were counted, coloured by the targets in benchmarks/README.md."""
    figures = []
    if (kept := measures.get("touches_kept")) is not None:
        figures.append(Figure("touches kept", _percent(kept), "good" if kept >= 0.9 else "bad"))
    if (inside := measures.get("penetrating")) is not None:
        figures.append(Figure("penetrating", _percent(inside), "good" if inside <= 0.02 else "bad"))
    if (kept := measures.get("set_touches_kept")) is not None:
        figures.append(Figure("set touches kept", _percent(kept), "good" if kept >= 0.9 else "bad"))
    if (inside := measures.get("in_set")) is not None:
        figures.append(Figure("in the set", _percent(inside), "good" if inside <= 0.02 else "bad"))
    if (slide := measures.get("foot_slide_cm_s")) is not None:
        figures.append(Figure("foot slide", f"{slide:.1f} cm/s", "good" if slide <= 0.2 else "bad"))
    return figures


def _percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(round(100 * share), math.ceil(share)), 99 + math.floor(share))}%"
