"""Check a scene: each member by the ordinary rules, and then what passes between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from jostle._body.grounding import grounded_together
from jostle._body.still_legs import stood_together
from jostle._core.character import clip_name, humanoid_of
from jostle._core.clip import on_same_frames
from jostle._core.errors import JostleError, arg
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._core.scene import Scene, played
from jostle._core.transform import with_clips
from jostle._judge.check.clips import check_clips
from jostle._judge.check.findings import Finding, Report
from jostle._judge.check.limits import Limits
from jostle._judge.check.rules.push import push_findings
from jostle._judge.check.scene_pairs import between
from jostle._judge.check.surroundings import among
from jostle._judge.measures.figures import Tally, pooled
from jostle._judge.perception.model import Model, load_model
from jostle._judge.push.judge import Judgement, find_push, judge_push


@dataclass(frozen=True, eq=False)
class SceneReport:
    """The check of several characters together."""

    scene: Scene
    members: Mapping[str, Report]
    """Of those that have a clip. A push's findings are its target's."""
    push: Judgement | None
    partner_touches_kept: Tally
    partner_penetrating: Tally

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(each for report in self.members.values() for each in report.findings)

    @property
    def measures(self) -> dict[str, float | None]:
        """The members' measures pooled, those between them, and the errors of any push."""
        errors = ("timing_ms", "level_mismatch", "angle_deg")
        own = pooled(report.figures for report in self.members.values()).means()
        own["partner_touches_kept"] = self.partner_touches_kept.mean
        own["partner_penetrating"] = self.partner_penetrating.mean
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
    world: Mapping[str, Prop] | None = None,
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
        world: A set in the source's space and time. The props of both scenes count too.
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
            f"{len(scene.cast)}; give a {arg('source')} for each, in the same order"
        )
    push = judge_push(scene, level=level, model=model)
    if push is not None and source is not None and find_push(source) is None:
        push = None  # a hand on a shoulder may look like one between bodies of other sizes
    if source is not None and not (world or source.props):
        source = _as_duet_saw_it(source, scene)
    sources = (
        [among(e, source) for e in source.cast.values()] if source else [None] * len(scene.cast)
    )
    members = {}
    for index, ((name, member), own) in enumerate(zip(scene.cast.items(), sources, strict=True)):
        if not member.clips:
            continue

        def advance(share: float, done: int = index) -> None:
            if progress is not None:
                progress((done + share) / len(scene.cast))

        clip = clip_name(member)
        (report,) = check_clips(
            among(member, scene),
            [clip],
            own,
            source_clip=own.default_clip if own else None,
            source_start=source_start,
            limits=limits,
            world=world,
            progress=advance,
        )
        findings = list(report.findings)
        if push is not None and push.target == name:
            findings += push_findings(push, model.push, limits.for_clip(clip).rules)
        findings.sort(key=lambda each: each.start_s)
        named = tuple(replace(each, clip=clip, character=name) for each in findings)
        members[name] = replace(report, findings=named, member=name)
    verdicts, kept, inside = between(scene, source, members, limits)
    for name, verdict in verdicts:
        report = members[name]
        found = [replace(each, clip=report.clip, character=name) for each in verdict.findings]
        findings = sorted([*report.findings, *found], key=lambda each: each.start_s)
        members[name] = replace(
            report, findings=tuple(findings), plots=(*report.plots, verdict.plot)
        )
    if world:
        met = next(iter(members.values())).character.props
        shown = {free_name(name, scene.cast): prop for name, prop in met.items()}
        scene = replace(scene, props={**shown, **scene.props})
    return SceneReport(scene, members, push, kept, inside)


def _as_duet_saw_it(source: Scene, scene: Scene) -> Scene:
    """On the floor together, as `duet` puts a take before it looks for the touches in it."""
    made = [played(member) for member in scene.cast.values() if member.clips]
    if not all(
        c.making and "duet" in c.making.method and "keep_height" not in c.labels for c in made
    ):
        return source
    performers = stood_together(list(source.cast.values()), list(scene.cast.values()))
    clips = grounded_together(performers, on_same_frames([played(each) for each in performers]))
    cast = {
        name: with_clips(member, {clip_name(member): clip})
        for name, member, clip in zip(source.cast, performers, clips, strict=True)
    }
    return replace(source, cast=cast)
