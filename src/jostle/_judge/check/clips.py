"""Check the clips of any animated humanoid. docs/check.md gives the rules."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.parts import Part
from jostle._contact.pairing import copied, pair
from jostle._contact.world.storey import storey_m
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.prop import Prop
from jostle._judge.check.align import source_span
from jostle._judge.check.apply_rules import judge, look
from jostle._judge.check.findings import Finding, Report
from jostle._judge.check.limits import Limits, Rules, Settings
from jostle._judge.check.preparation import Body, alone, body_of, staged, staged_source
from jostle._judge.check.remedies import with_method_seen
from jostle._judge.check.rules.slide import planted_speeds_cm_s
from jostle._judge.check.rules.touch import reached
from jostle._judge.check.set_figures import with_set_figures
from jostle._judge.check.surroundings import own_props, retimed, rooms_of
from jostle._judge.measures.figures import tally
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source
from jostle._judge.measures.touches import GUESSED_PERCENT, left_out, skin_step, touched_in

__all__ = ["Finding", "Report", "check", "check_clips"]

_ON_SKIN = {
    **dict.fromkeys(("arm_in_body", "arm_in_arm", "leg_in_leg", "limb_buried"), "depth_percent"),
    **dict.fromkeys(("foot_sunken", "body_sunken", "in_set"), "depth_percent"),
    "foot_floating": "height_percent",
}
_IN_HANDS = {"in_set": "held_depth_percent"}
_ON_BOTH_SKINS = dict.fromkeys(("touch_lost", "set_touch_lost"), "gap_percent")
_STAGES = 3


@dataclass(frozen=True, eq=False)
class _Performance:
    body: Body
    clip: str
    start_s: float | None
    stand_in: Body | None
    """Shaped like the performer, if the source's own skin is not."""


def check(
    character: Character,
    source: Character | None = None,
    *,
    clip: str | None = None,
    source_clip: str | None = None,
    source_start: float | None = None,
    source_body: Character | None = None,
    limits: Limits | None = None,
    world: Mapping[str, Prop] | None = None,
) -> Report:
    """Find what is wrong with a clip. A bare skeleton wears the mannequin.

    Args:
        character: A humanoid with a clip.
        source: The motion that the clip was made from, at any frame rate. It may be longer.
        clip: Which of the character's clips, where it has several.
        source_clip: Likewise; by default the one of the same name, or the only one.
        source_start: Seconds into the source at which the clip starts; found by default.
        source_body: A character shaped like the performer, as given to `retarget`.
        limits: As `read_limits` gives them.
        world: A set in the source's space and time. The props of both files count too.

    Raises:
        JostleError: An input is no humanoid or has no such clip, or the source does not match.
    """
    clips = [clip_name(character, clip)]
    (report,) = check_clips(
        character,
        clips,
        source,
        source_clip=source_clip,
        source_start=source_start,
        source_body=source_body,
        limits=limits,
        world=world,
    )
    return report


def check_clips(
    character: Character,
    clips: Sequence[str],
    source: Character | None = None,
    *,
    source_clip: str | None = None,
    source_start: float | None = None,
    source_body: Character | None = None,
    unpaired: Collection[str] = (),
    limits: Limits | None = None,
    world: Mapping[str, Prop] | None = None,
    progress: Callable[[float], None] | None = None,
) -> Iterator[Report]:
    """Like `check` for each of these clips in turn, with the skin indexed once.

    Those that are `unpaired` were not made from the source, and are checked without it.
    `progress` is called now and then with the share done, from 0 to 1.
    """
    limits = limits or Limits()
    body = body_of(character, limits.not_body)
    performer = None if source is None else body_of(source, limits.not_body)
    stand_in = None if source_body is None else body_of(source_body, limits.not_body)
    stages = itertools.count(1)

    def advance() -> None:
        share = next(stages) / (_STAGES * len(clips))
        if progress is not None and share < 1.0:
            progress(share)

    for clip in clips:
        paired = None
        if performer is not None and clip not in unpaired:
            theirs = _source_clip(performer.character, clip, source_clip)
            paired = _Performance(performer, theirs, source_start, stand_in)
        report = _report(body, clip, limits.for_clip(clip), paired, world or {}, advance)
        if clip in unpaired:
            report = replace(report, notes=(*report.notes, "it is checked without the source"))
        yield report


def namesake(source: Character, clip: str) -> str | None:
    """The source's clip of this name. One whose name was taken was numbered when it was added."""
    stem, _, number = clip.rpartition("_")
    likely = (clip, stem if number.isdigit() else clip)
    return next((name for name in likely if name in source.clips), None)


def _source_clip(source: Character, clip: str, named: str | None) -> str:
    try:
        return clip_name(source, namesake(source, clip) if named is None else named)
    except JostleError as error:
        raise JostleError(str(error).replace(arg("clip"), arg("source_clip"))) from None


def _report(
    body: Body,
    clip: str,
    settings: Settings,
    paired: _Performance | None,
    world: Mapping[str, Prop],
    advance: Callable[[], None],
) -> Report:
    notes: list[str] = []
    met = {**(own_props(paired.body.character, paired.clip, notes) if paired else {}), **world}
    made, source_start_s, level_m = body.character.clips[clip], None, None
    if paired is not None:
        whole, floor_m = staged_source(paired.body, paired.clip, body.character, made, met)
        level_m = storey_m(met, floor_m, paired.body.surface.height_m)
    stands_m = (level_m or None) if settings.floor_m is None else settings.floor_m
    take, floor_m = staged(body, clip, stands_m, in_set=bool(met))
    start_s = made.making and made.making.source_start_s
    if paired is not None:
        span, source_start_s = source_span(take, whole, paired.start_s)
        start_s = source_start_s
    props = own_props(body.character, clip, notes)
    if settings.floor_m is None:  # a floor that was found is only a guess at the set's
        floor_m = storey_m({**met, **props}, floor_m, body.surface.height_m)
    performed_in, room = rooms_of(
        retimed(met, take.clip, start_s or 0.0, floor_m if level_m is None else level_m),
        retimed(props, take.clip, 0.0, floor_m),
    )
    step, notes = skin_step(take.clip), list(dict.fromkeys(notes))
    own, rules = look(take, body.surface, step, room), settings.rules
    if paired is not None and room and not (met or any(touch.on_set for touch in made.touches)):
        notes.append("the source has no set, so the touches of this one are not judged")
    if not body.character.meshes:
        rules = _loosened(_loosened(rules, _ON_SKIN), _IN_HANDS)
        notes.append("it has no skin, so it wears the mannequin and has wider limits")
    if humanoid_of(body.character).legless:
        notes.append("it is an upper body alone, so nothing is asked of its legs")
    elif not own.footing.on_land.any():
        notes.append("it swims or is in the air, so it is not held to the floor")

    advance()

    performed = source = direct = touches = None
    if paired is not None:
        performer = paired.body
        acted = alone(whole.character, paired.clip, span)
        if paired.stand_in is not None:
            performer = paired.stand_in
            dressed = replace(performer.character, meshes=performer.meshes)
            motion = replace(whole.character, meshes=paired.body.character.meshes)
            acted = alone(
                dressed, paired.clip, copied(pair(motion, span, performer.character, 0.0))
            )
        performed, times_s = (
            look(acted, performer.surface, step, performed_in),
            take.times_s[::step],
        )
        theirs, ours = acted.on(performer.surface), take.on(body.surface)
        touched = touched_in(theirs, theirs, times_s)
        touches = reached(touched, ours, ours, times_s)
        source = analyse_source(
            acted.character, rate_hz=own.flesh.rate_hz, surface=performer.surface
        )
        if let_go := Counter(t.edit for t in take.clip.touches if t.outcome == t.edit):
            counts = " and ".join(f"{count} {edit}" for edit, count in let_go.items())
            causes = {
                "grips" if t.held else "edits" for t in take.clip.touches if t.outcome == t.edit
            }
            notes.append(
                f"{' and '.join(sorted(causes))} left {counts} of its touches, which are not judged"
            )
            source.contacts.gap_h[~touches.demand.performed[..., : len(Part)]] = np.inf
        direct = alone(
            take.character, clip, copied(pair(whole.character, span, take.character, 0.0))
        )
        notes += filter(None, [left_out(touched, ours, ours, own.flesh.rate_hz)])
        if not (performer.character.meshes and body.character.meshes):
            rules = _loosened(rules, _ON_BOTH_SKINS)
    advance()
    measures = measure(
        take.character,
        source,
        direct=direct.character if direct else None,
        rate_hz=own.flesh.rate_hz,
        surface=body.surface,
    )
    advance()

    take = alone(take.character, clip, with_method_seen(take.clip, measures.bone_error_deg))
    own = replace(own, take=take)
    verdicts = judge(own, performed, measures, touches, rules)
    findings = [replace(each, clip=clip) for verdict in verdicts for each in verdict.findings]
    travel, figures = own.footing.travel_h_s, measures.figures
    if paired is None:
        slide = tally(planted_speeds_cm_s(own.footing, own.flesh.rate_hz))
        figures = replace(figures, foot_slide_cm_s=slide)
    if room:
        figures = with_set_figures(figures, own, performed)
    return Report(
        clip=clip,
        findings=tuple(sorted(findings, key=lambda each: (each.start_s, each.rule, each.part))),
        figures=figures,
        plots=tuple(verdict.plot for verdict in verdicts),
        character=replace(take.character, props=room.shared),
        source=replace(performed.take.character, props=performed_in.shared) if performed else None,
        source_start_s=source_start_s,
        travel_m_s=None if travel is None else float(np.linalg.norm(travel)) * own.bones.height_m,
        notes=tuple(notes),
    )


def _loosened(rules: Rules, keys: dict[str, str]) -> Rules:
    changed = {}
    for name, key in keys.items():
        rule = getattr(rules, name)
        changed[name] = rule.model_copy(update={key: getattr(rule, key) + GUESSED_PERCENT})
    return rules.model_copy(update=changed)
