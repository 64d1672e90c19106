"""Reports of `check` on the viewer's page."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.names import free_name
from jostle._core.scene import Scene, played
from jostle._judge.check.findings import Report
from jostle._judge.check.rules.push import errors_of
from jostle._judge.check.scene import SceneReport
from jostle._judge.check.scene_summary import NO_PUSH, push_heading
from jostle._judge.check.summary import headline
from jostle._judge.push.judge import Judgement
from jostle._judge.push.reaction import level_velocity
from jostle._judge.push.touch import world_at
from jostle._judge.push.velocity import velocity_of
from jostle._show.viewer.notes import marks_of
from jostle._show.viewer.page import Exhibit, Figure, Notes, Panel, Plot, gallery


def report_page(reports: Sequence[Report]) -> str:
    """A page that opens on the first clip that failed.

    Clips share one panel, with a menu, unless each needs its own source, floor or set.
    """
    ordered = sorted(reports, key=lambda report: (report.passed, not report.findings))
    first = ordered[0]
    title = f"jostle check: {first.character.name}"
    if not any(each.character.props for each in ordered) and all(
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
        sources = (
            [Panel(_in_set(report.source), f"source: {report.source.name}")]
            if report.source
            else []
        )
        tab = report.clip if len(reports) > 1 else ""
        exhibits.append(Exhibit([*sources, _panel(report)], tab, _caption([report])))
    return gallery(exhibits, title=title)


def scene_page(report: SceneReport) -> str:
    """A page that plays the members together, with the push's three shares under them."""
    members, push = report.members.items(), report.push
    own = {name: notes_of(each) for name, each in members}
    marks = [replace(mark, who=name) for name in own for mark in own[name].findings or ()]
    plots = [
        replace(plot, title=f"{name}: {plot.title}")
        for name, each in members
        for plot in own[name].plots
        if each.findings
    ]
    figures = [Figure("findings", str(len(marks)), "good" if report.passed else "bad")]
    caption, start_s = f"{NO_PUSH.capitalize()}.", 0.0
    if push is not None:
        broken = {each.rule for each in report.findings}
        for error in errors_of(push):
            label = f"accept the {error.name} ({error.words}; {error.share.basis})"
            is_bad = f"push_{error.name}" in broken
            figures.append(Figure(label, f"{error.share.value:.0%}", "bad" if is_bad else "good"))
        advice = (f"{text[0].upper()}{text[1:]}." for text in push.advice)
        caption = " ".join([f"{push_heading(push)}.", *advice])
        start_s = max(push.thrust.start_s - 1.0, 0.0)
        plots.insert(0, _push_plot(report.scene, push))
    marks.sort(key=lambda mark: mark.start_s)
    panel = Panel(report.scene, report.scene.name, figures=figures, findings=marks, plots=plots)
    exhibit = Exhibit([panel], caption=caption, start_s=start_s)
    return gallery([exhibit], title=f"jostle check: {report.scene.name}")


def _push_plot(scene: Scene, push: Judgement) -> Plot:
    """The two cues: the hand's speed falls as the target's should rise."""
    pusher, track = scene.cast[push.pusher], push.track
    world = world_at(pusher, played(pusher), track.times_s)
    wrist = world.translations[:, humanoid_of(pusher).roles[f"{push.thrust.side}Hand"], ::2]
    velocities = {
        f"{push.pusher}'s hand": velocity_of(wrist, track.fps, 0.015),
        f"{push.target}'s centre of mass": level_velocity(track),
    }
    speeds = {name: np.linalg.norm(each, axis=1) for name, each in velocities.items()}
    return Plot("Push and reaction", "m/s", track.times_s, speeds)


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
    shown = _in_set(report.character)
    return Panel(shown, report.character.name, report.clip, **vars(notes_of(report)))


def _in_set(character: Character) -> Character | Scene:
    name = free_name(clip_name(character), character.props)
    return Scene(name, {name: character}, character.props) if character.props else character


def _stand_alike(a: Character, b: Character) -> bool:
    ours, theirs = a.skeleton.rest, b.skeleton.rest
    same_place = np.array_equal(ours.translations, theirs.translations)
    return same_place and np.array_equal(ours.rotations, theirs.rotations)


def _caption(reports: Sequence[Report]) -> str:
    if len(reports) > 1:
        return f"{sum(report.passed for report in reports)} of {len(reports)} clips pass."
    return " ".join(f"{note.capitalize()}." for note in reports[0].notes)
