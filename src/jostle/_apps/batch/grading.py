"""How well a clip came out, in the few figures that a summary ranks by."""

from typing import TYPE_CHECKING

from jostle._apps.batch.jobs import ClipResult, Fault
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.touch import miss_text
from jostle._judge.measures.gaps import KEPT_H

if TYPE_CHECKING:
    from jostle._judge.check.findings import Report

_FAULTS_KEPT = 8
_SHORTEST_S = 0.1  # a fault of one frame still weighs something


def graded(name: str, clip: Clip, character: Character, report: "Report | None") -> ClipResult:
    """With a report its findings are the faults, and otherwise the missed touches."""
    missed = [touch for touch in clip.touches if touch.outcome == "missed"]
    sized: list[tuple[float, Fault]] = []
    errors = warnings = None
    if report is None:
        limit_m = KEPT_H * humanoid_of(character).height_m
        for touch in missed:
            fault = Fault("touch_missed", "warning", touch.start_s, touch.end_s, miss_text(touch))
            sized.append((touch.miss_m / limit_m, fault))
    else:
        from jostle._judge.check.summary import message_text, size_text

        for each in report.findings:
            text = f"{each.part}, {size_text(each)}: {message_text(each)}"
            fault = Fault(each.rule, each.level, each.start_s, each.end_s, text)
            sized.append((each.size / each.limit if each.limit > 0 else 1.0, fault))
        errors = sum(each.level == "error" for each in report.findings)
        warnings = len(report.findings) - errors
    weighed = [(size * max(f.end_s - f.start_s, _SHORTEST_S), f) for size, f in sized]
    weighed.sort(key=lambda pair: (pair[1].level != "error", -pair[0]))
    return ClipResult(
        name,
        frames=clip.frames,
        fps=float(clip.fps),
        duration_s=float(clip.duration_s),
        touches=len(missed) + sum(touch.outcome == "kept" for touch in clip.touches),
        touches_missed=len(missed),
        worst_miss_m=float(max((touch.miss_m for touch in missed), default=0.0)),
        check_errors=errors,
        check_warnings=warnings,
        badness=float(sum(weight for weight, _ in weighed)),
        faults=tuple(fault for _, fault in weighed[:_FAULTS_KEPT]),
    )
