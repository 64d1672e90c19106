"""Each two members of a scene against each other, and against the same two in its source."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from jostle._core.character import Character
from jostle._core.names import printable
from jostle._core.scene import Scene
from jostle._judge.check import remedies
from jostle._judge.check.findings import Report
from jostle._judge.check.limits import Limits, Rule
from jostle._judge.check.preparation import body_of
from jostle._judge.check.rules.partner import in_partner
from jostle._judge.check.rules.touch import reached, touch_lost
from jostle._judge.check.rules.verdict import Verdict
from jostle._judge.measures.contact import PENETRATING_H
from jostle._judge.measures.figures import Tally, tally
from jostle._judge.measures.partner import Member, meeting_of, partner_figures
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.touches import (
    GUESSED_PERCENT,
    SKIN_RATE_HZ,
    partner_times_s,
    touched_in,
)

_Rule = TypeVar("_Rule", bound=Rule)


def between(
    scene: Scene, source: Scene | None, reports: Mapping[str, Report], limits: Limits
) -> tuple[list[tuple[str, Verdict]], Tally, Tally]:
    """Verdicts with whose they are, the touches on a partner that are kept, and the samples that
    are inside one. `reports` are of the members that have a clip."""
    times_s = partner_times_s(scene.duration_s)
    performers = dict(zip(scene.cast, source.cast.values(), strict=True)) if source else {}

    def member(character: Character, clip: str | None) -> Member:
        return take_of(character, clip), body_of(character, limits.not_body).surface

    ours = {name: member(each.character, each.clip) for name, each in reports.items()}
    # A report's own source stands on a floor of its own, and these must share theirs.
    theirs = {
        name: member(performers[name], each.source.default_clip)
        for name, each in reports.items()
        if each.source is not None
    }
    verdicts, kept, inside = [], Tally(), Tally()
    for a, b in combinations(reports, 2):
        meeting, start_s = meeting_of((ours[a], ours[b]), times_s), reports[a].source_start_s or 0.0
        inside += tally(meeting.penetrating)
        is_bare = is_either_bare = not (scene.cast[a].meshes and scene.cast[b].meshes)
        if theirs:
            performed = meeting_of((theirs[a], theirs[b]), start_s + times_s)
            kept += partner_figures(performed, meeting)[0]
            is_either_bare |= not (performers[a].meshes and performers[b].meshes)
        for who, (name, other) in enumerate([(a, b), (b, a)]):
            rules, clip = limits.for_clip(reports[name].clip).rules, ours[name][0].clip
            depth = _loosened(rules.in_partner, "depth_percent", is_bare)
            remedy, called = remedies.for_inside_partner(clip), printable(other)
            found: list[tuple[Rule, Verdict]] = [
                (depth, in_partner(meeting, who, called, SKIN_RATE_HZ, depth, remedy))
            ]
            if theirs:
                made, taken = (
                    [take.on(surface) for take, surface in (each[name], each[other])]
                    for each in (ours, theirs)
                )
                listed = tuple(each for each in clip.touches if each.partner in (None, other))
                made[0] = made[0]._replace(clip=replace(clip, touches=listed))
                touched = touched_in(taken[0], taken[1], start_s + times_s)
                gap = _loosened(rules.touch_lost, "gap_percent", is_either_bare)
                lost = touch_lost(
                    reached(touched, made[0], made[1], times_s),
                    meeting.depth_h[:, who, :2] > PENETRATING_H,
                    SKIN_RATE_HZ,
                    meeting.height_m,
                    gap,
                    remedies.for_partner_touch(clip),
                    called,
                )
                found.append((gap, lost))
            for rule, verdict in found:
                if rule.level != "off":
                    findings = [replace(each, level=rule.level) for each in verdict.findings]
                    verdicts.append((name, replace(verdict, findings=findings)))
    return verdicts, kept, inside


def _loosened(rule: _Rule, key: str, is_guessed: bool) -> _Rule:
    return rule.model_copy(update={key: getattr(rule, key) + GUESSED_PERCENT * is_guessed})
