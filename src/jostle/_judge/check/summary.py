"""Reports as a table to read, and as the JSON object that scripts rely on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from jostle._core.names import counted, printable
from jostle._judge.check.findings import Finding, Report
from jostle._judge.measures.figures import pooled

_ROWS_OF_ONE_CLIP = 24
_ROWS_EACH_OF_MANY = 6
_SHOWN_MEASURES = {
    "touches_kept": ("touches kept", "{:.0%}"),
    "penetrating": ("arms inside", "{:.0%}"),
    "buried": ("limbs buried", "{:.0%}"),
    "set_touches_kept": ("set kept", "{:.0%}"),
    "in_set": ("in the set", "{:.0%}"),
    "foot_slide_cm_s": ("foot slide", "{:.1f} cm/s"),
}


def as_json_object(file: str, source: str | None, reports: Sequence[Report]) -> dict[str, object]:
    return {
        "version": 1,
        "file": file,
        "source": source,
        "passed": all(report.passed for report in reports),
        "findings": [_rounded(asdict(each)) for report in reports for each in report.findings],
        "measures": _pooled(reports),
        "clips": [
            {
                "name": report.clip,
                "character": report.member,
                "duration_s": report.character.clips[report.clip].duration_s,
                "passed": report.passed,
                "measures": report.measures,
                "source_clip": report.source.default_clip if report.source else None,
                "source_start_s": report.source_start_s,
                "travel_m_s": report.travel_m_s,
                "notes": list(report.notes),
            }
            for report in reports
        ],
    }


def as_lines(file: str, reports: Sequence[Report], clips_held: int) -> list[str]:
    """Each clip that has findings, one remedy a rule, and a last line with the outcome."""
    alone = len(reports) == 1
    shown = [
        _worst(r.findings, _ROWS_OF_ONE_CLIP if alone else _ROWS_EACH_OF_MANY) for r in reports
    ]
    cells = {finding: _cells(finding) for findings in shown for finding in findings}
    widths = [max(map(len, column)) for column in zip(*cells.values(), strict=True)]
    lines = []
    for report, findings in zip(reports, shown, strict=True):
        if findings or alone or report.member:
            lines.append(_heading(report))
            lines += [f"  note: {note}" for note in report.notes]
            for finding in findings:
                sized = zip(cells[finding], "><<><", widths, strict=True)
                lines.append("".join(f"  {cell:{to}{width}}" for cell, to, width in sized).rstrip())
            if len(findings) < len(report.findings):
                more = len(report.findings) - len(findings)
                lines.append(f"  and {more} smaller; --json and --report have them all")
            lines.append("")

    every = [finding for report in reports for finding in report.findings]
    # The last of the sorted is the worst, and its remedy stands for the rule's.
    remedies = {each.rule: each.remedy for each in sorted(every, key=_severity)}
    counts = Counter(finding.rule for finding in every)
    lines += [f"{rule} ({count}): {remedies[rule]}" for rule, count in counts.most_common()]
    lines += [""] * bool(every)
    figures = headline(_pooled(reports))
    lines.append(", ".join(f"{label} {value}" for label, value in figures.items()))
    return [*lines, printable(f"{file}: {_outcome(reports, clips_held)}")]


def headline(measures: Mapping[str, float | None]) -> dict[str, str]:
    """The measures that say most, as label and text."""
    shown = dict(_SHOWN_MEASURES)
    if measures["bone_error_deg"] is None:
        # With no source these hold the capture's own slip, and the overlap that was keyed, too.
        del shown["foot_slide_cm_s"], shown["buried"]
    return {
        label: form.format(measures[name])
        for name, (label, form) in shown.items()
        if measures[name] is not None
    }


def size_text(finding: Finding) -> str:
    return f"{finding.size:.{1 if finding.unit in ('cm', 'levels') else 0}f} {finding.unit}"


def message_text(finding: Finding) -> str:
    return finding.message + (" (in the source too)" if finding.in_source else "")


def _pooled(reports: Sequence[Report]) -> dict[str, float | None]:
    """Slide beyond a source's and slide with no source are two measures, and do not add up."""
    compared = [report for report in reports if report.source is not None] or reports
    slide = pooled(report.figures for report in compared).foot_slide_cm_s.mean
    return pooled(report.figures for report in reports).means() | {"foot_slide_cm_s": slide}


def _rounded(values: dict[str, object]) -> dict[str, object]:
    return {key: round(v, 4) if isinstance(v, float) else v for key, v in values.items()}


def _severity(finding: Finding) -> tuple[bool, float]:
    return finding.level == "error", finding.size / max(finding.limit, 1e-6)


def _worst(findings: Sequence[Finding], count: int) -> list[Finding]:
    """So many of the findings in their order: each rule's worst, then each rule's next."""
    ranks: Counter[str] = Counter()
    turn = {}
    for finding in sorted(findings, key=_severity, reverse=True):
        turn[finding] = ranks[finding.rule]
        ranks[finding.rule] += 1
    chosen = set(sorted(turn, key=turn.__getitem__)[:count])
    return [finding for finding in findings if finding in chosen]


def _cells(finding: Finding) -> tuple[str, ...]:
    message = ("warning: " if finding.level == "warning" else "") + message_text(finding)
    span = f"{finding.start_s:.2f}-{finding.end_s:.2f} s"
    return span, finding.rule, finding.part, size_text(finding), message


def _heading(report: Report) -> str:
    facts = [report.clip, f"{report.character.clips[report.clip].duration_s:.2f} s"]
    facts[:0] = [report.member] if report.member else []
    if report.travel_m_s is not None:
        facts.append(f"in place at {report.travel_m_s:.2f} m/s")
    if report.source is not None:
        facts.append(f"against {report.source.name} from {report.source_start_s:.2f} s")
    return printable(", ".join(facts))


def _outcome(reports: Sequence[Report], clips_held: int) -> str:
    levels = Counter(finding.level for report in reports for finding in report.findings)
    counts = [counted(count, level) for level, count in sorted(levels.items())]
    failed = sum(not report.passed for report in reports)
    text = f"{'failed' if failed else 'passed'}, {' and '.join(counts) or 'no findings'}"
    if len(reports) > 1:
        kind = "characters" if reports[0].member else "clips"
        text += f"; {len(reports) - failed} of {len(reports)} {kind} pass"
    if 0 < (compared := sum(report.source is not None for report in reports)) < len(reports):
        text += f", and the source is for {compared}"
    if len(reports) < clips_held:
        text += f" (it holds {clips_held} clips; --clip '*' checks them all)"
    return text
