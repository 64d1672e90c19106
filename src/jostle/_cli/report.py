"""Reports of `check` on the viewer's page."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jostle._check.findings import Report
from jostle._check.summary import headline
from jostle._rig.character import Character
from jostle._viewer.notes import marks_of
from jostle._viewer.page import Exhibit, Figure, Notes, Panel, Plot, gallery


def report_page(reports: Sequence[Report]) -> str:
    """A page that opens on the first clip that failed.

    Clips share one panel, with a menu, unless each needs its own source or floor.
    """
    ordered = sorted(reports, key=lambda report: (report.passed, not report.findings))
    first = ordered[0]
    title = f"jostle check: {first.character.name}"
    if all(
        each.source is None and _stand_alike(each.character, first.character) for each in ordered
    ):
        clips = {each.clip: each.character.clips[each.clip] for each in ordered}
        panel = replace(
            _panel(first),
            character=replace(first.character, clips=clips),
            other_clips={each.clip: notes_of(each) for each in ordered[1:]},
        )
        return gallery([Exhibit([panel], caption=_caption(reports))], title=title)
    exhibits = []
    for report in ordered:
        sources = [Panel(report.source, f"source: {report.source.name}")] if report.source else []
        tab = report.clip if len(reports) > 1 else ""
        exhibits.append(Exhibit([*sources, _panel(report)], tab, _caption([report])))
    return gallery(exhibits, title=title)


def notes_of(report: Report) -> Notes:
    """A report's findings, with plots for the rules that found something, and else for all."""
    marks = marks_of(report.findings)
    broken = {each.rule for each in report.findings}
    plots = [
        Plot(plot.title, plot.unit, plot.times_s, plot.series, plot.limit)
        for plot in report.plots
        if plot.rule in broken or not broken
    ]
    figures = [Figure("findings", str(len(marks)), "good" if report.passed else "bad")]
    figures += [Figure(label, value) for label, value in headline(report.measures).items()]
    return Notes(figures=figures, findings=marks, plots=plots)


def _panel(report: Report) -> Panel:
    return Panel(report.character, report.character.name, report.clip, **vars(notes_of(report)))


def _stand_alike(a: Character, b: Character) -> bool:
    ours, theirs = a.skeleton.rest, b.skeleton.rest
    same_place = np.array_equal(ours.translations, theirs.translations)
    return same_place and np.array_equal(ours.rotations, theirs.rotations)


def _caption(reports: Sequence[Report]) -> str:
    if len(reports) > 1:
        return f"{sum(report.passed for report in reports)} of {len(reports)} clips pass."
    return " ".join(f"{note.capitalize()}." for note in reports[0].notes)
