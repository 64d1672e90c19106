"""Check a scene: each member by the ordinary rules, and then what passes between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from jostle._check.figures import pooled
from jostle._check.findings import Finding, Report
from jostle._check.limits import Limits
from jostle._check.lint import GUESSED_PERCENT, SKIN_RATE_HZ, check_clips
from jostle._check.partner import meeting_of
from jostle._check.rules.partner import in_partner
from jostle._check.rules.push import push_findings
from jostle._check.rules.verdict import Verdict
from jostle._check.staging import body_of
from jostle._check.take import take_of
from jostle._errors import JostleError
from jostle._perception.model import Model, load_model
from jostle._push.judge import Judgement, judge_push
from jostle._rig.character import clip_name, humanoid_of
from jostle._rig.names import printable
from jostle._rig.scene import Scene


@dataclass(frozen=True, eq=False)
class SceneReport:
    """The check of several characters together."""

    scene: Scene
    members: Mapping[str, Report]
    """Of those that have a clip. A push's findings are its target's."""
    push: Judgement | None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(each for report in self.members.values() for each in report.findings)

    @property
    def measures(self) -> dict[str, float | None]:
        """The members' measures pooled, and the push's errors, which are None without one."""
        errors = ("timing_ms", "level_mismatch", "angle_deg")
        own = pooled(report.figures for report in self.members.values()).means()
        return own | {name: getattr(self.push, name, None) for name in errors}

    @property
    def passed(self) -> bool:
        return all(report.passed for report in self.members.values())


def check_scene(
    scene: Scene,
    source: Scene | None = None,
    *,
    source_start: float | None = None,
    level: float | None = None,
    model: Model | None = None,
    limits: Limits | None = None,
    progress: Callable[[float], None] | None = None,
) -> SceneReport:
    """Find what is wrong with a scene.

    Args:
        scene: Humanoids on one floor.
        source: The take that it was made from, with as many members in the same order.
        source_start: Seconds into the source at which the scene starts; found by default.
        level: The pusher's level. By default its clip's label, and failing that an estimate.
        model: As `load_model` gives it.
        limits: As `read_limits` gives them.
        progress: Called now and then with the share done, from 0 to 1.

    Raises:
        JostleError: A member is no humanoid, none has a clip, or the source does not match.
    """
    limits, model = limits or Limits(), model or load_model()
    for member in scene.cast.values():
        humanoid_of(member)
    if not any(member.clips for member in scene.cast.values()):
        raise JostleError(f"{scene.name}: it holds no animation; give a file with a clip")
    if source is not None and len(source.cast) != len(scene.cast):
        raise JostleError(
            f"{source.name}: the source has a cast of {len(source.cast)}, and the scene of "
            f"{len(scene.cast)}; give a --source for each, in the same order"
        )
    push = judge_push(scene, level=level, model=model)
    sources = list(source.cast.values()) if source else [None] * len(scene.cast)
    members = {}
    for index, ((name, member), own) in enumerate(zip(scene.cast.items(), sources, strict=True)):
        if not member.clips:
            continue

        def advance(share: float, done: int = index) -> None:
            if progress is not None:
                progress((done + share) / len(scene.cast))

        clip = clip_name(member)
        (report,) = check_clips(
            member,
            [clip],
            own,
            source_clip=own.default_clip if own else None,
            source_start=source_start,
            limits=limits,
            progress=advance,
        )
        findings = list(report.findings)
        if push is not None and push.target == name:
            findings += push_findings(push, model.push, limits.for_clip(clip).rules)
        findings.sort(key=lambda each: each.start_s)
        named = tuple(replace(each, clip=clip, character=name) for each in findings)
        members[name] = replace(report, findings=named, member=name)
    for name, verdict in _in_partners(scene, members, limits):
        report = members[name]
        found = [replace(each, clip=report.clip, character=name) for each in verdict.findings]
        findings = sorted([*report.findings, *found], key=lambda each: each.start_s)
        members[name] = replace(
            report, findings=tuple(findings), plots=(*report.plots, verdict.plot)
        )
    return SceneReport(scene, members, push)


def _in_partners(
    scene: Scene, reports: Mapping[str, Report], limits: Limits
) -> list[tuple[str, Verdict]]:
    times_s = np.arange(int(scene.duration_s * SKIN_RATE_HZ) + 1) / SKIN_RATE_HZ
    rules = {name: limits.for_clip(each.clip).rules.in_partner for name, each in reports.items()}
    if all(rule.level == "off" for rule in rules.values()):
        return []
    bodies = {
        name: (take_of(each.character, each.clip), body_of(each.character, limits.not_body).surface)
        for name, each in reports.items()
    }
    verdicts = []
    for names in combinations(reports, 2):
        meeting = meeting_of((bodies[names[0]], bodies[names[1]]), times_s)
        leeway = 0.0 if all(scene.cast[name].meshes for name in names) else GUESSED_PERCENT
        for who, name in enumerate(names):
            rule, level = rules[name], rules[name].level
            if level != "off":
                rule = rule.model_copy(update={"depth_percent": rule.depth_percent + leeway})
                verdict = in_partner(meeting, who, printable(names[1 - who]), SKIN_RATE_HZ, rule)
                findings = [replace(each, level=level) for each in verdict.findings]
                verdicts.append((name, replace(verdict, findings=findings)))
    return verdicts
