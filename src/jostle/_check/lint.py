"""Check one clip of any animated humanoid. docs/check.md gives the rules."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._check.align import source_span
from jostle._check.bones import Bones, bones_of
from jostle._check.findings import Finding, Report
from jostle._check.flesh import Flesh, flesh_of
from jostle._check.ground import leg_length_h
from jostle._check.limits import Limits, Rules
from jostle._check.measure import Measures, measure
from jostle._check.rules.floor import foot_floating, sunken
from jostle._check.rules.inside import arm_in_body, limb_in_limb
from jostle._check.rules.jitter import jitter
from jostle._check.rules.joints import joint_limit
from jostle._check.rules.pops import pop
from jostle._check.rules.slide import Footing, foot_slide, footing_of
from jostle._check.rules.touch import touch_lost, touch_moved
from jostle._check.rules.verdict import Verdict
from jostle._check.staging import alone, body_only, staged
from jostle._check.surface import FEET, Surface, surface_of
from jostle._check.take import Take
from jostle._errors import JostleError
from jostle._retarget.pairing import copied, pair
from jostle._rig.character import Character, clip_name

SKIN_RATE_HZ = 30.0
"""The skin is looked at no less often than this, or in every frame of a slower clip."""
GUESSED_PERCENT = 1.5
"""What is added to the limits on the skin where that is the mannequin's, and so a guess."""

_ON_SKIN = {
    **dict.fromkeys(("arm_in_body", "arm_in_arm", "leg_in_leg"), "depth_percent"),
    **dict.fromkeys(("foot_sunken", "body_sunken"), "depth_percent"),
    "foot_floating": "height_percent",
}
_ON_TOUCH = {"touch_lost": "gap_percent"}


@dataclass(frozen=True, eq=False)
class _Seen:
    take: Take
    surface: Surface
    bones: Bones
    flesh: Flesh
    footing: Footing


def check(
    character: Character,
    source: Character | None = None,
    *,
    clip: str | None = None,
    source_clip: str | None = None,
    source_start_s: float | None = None,
    limits: Limits | None = None,
) -> Report:
    """Find what is wrong with a clip. A bare skeleton wears the mannequin.

    Args:
        character: A humanoid with a clip.
        source: The motion that the clip was made from, at any frame rate. It may be longer.
        clip: Which of the character's clips, where it has several.
        source_clip: Likewise; by default the one of the same name, or the only one.
        source_start_s: Where in the source the clip starts; found by default.
        limits: As `read_limits` gives them.

    Raises:
        JostleError: An input is no humanoid, has no such clip, or the source does not match.
    """
    limits, name = limits or Limits(), clip_name(character, clip)
    settings = limits.for_clip(name)
    shown = staged(character, name, settings.floor_m, is_source=False)
    step = max(int(shown.clip.fps / SKIN_RATE_HZ + 0.01), 1)
    own = _look(body_only(shown, limits.not_body), step)
    rules = settings.rules if character.meshes else _loosened(settings.rules, _ON_SKIN)

    performed = shown_source = direct = None
    if source is not None:
        theirs = source_clip_name(source, name, source_clip)
        whole = staged(source, theirs, None, is_source=True)
        span, source_start_s = source_span(shown, whole, source_start_s)
        shown_source = alone(whole.character, theirs, span)
        performed = _look(body_only(shown_source, limits.not_body), step)
        copy = copied(pair(whole.character, span, shown.character, 0.0))
        direct = alone(own.take.character, name, copy).character
        if not (source.meshes and character.meshes):
            rules = _loosened(rules, _ON_TOUCH)
    measures = measure(
        own.take.character,
        performed.take.character if performed else None,
        direct=direct,
        rate_hz=own.flesh.rate_hz,
    )

    verdicts = _judge(own, performed, measures, rules)
    inherited = [] if performed is None else _alone(performed, rules)
    known = [finding for verdict in inherited for finding in verdict.findings]
    findings, plots = [], []
    for verdict in verdicts:
        level = getattr(rules, verdict.plot.rule).level
        if level != "off":
            plots.append(verdict.plot)
            findings += [
                replace(each, level=level, clip=name, in_source=_is_among(each, known))
                for each in verdict.findings
            ]
    travel = own.footing.travel_h_s
    return Report(
        clip=name,
        findings=tuple(sorted(findings, key=lambda each: (each.start_s, each.rule, each.part))),
        measures=measures.figures.means(),
        figures=measures.figures,
        plots=tuple(plots),
        character=shown.character,
        source=shown_source.character if shown_source else None,
        source_start_s=source_start_s if source else None,
        travel_m_s=None if travel is None else float(np.linalg.norm(travel)) * own.bones.height_m,
    )


def source_clip_name(source: Character, clip: str, named: str | None) -> str:
    """The source's clip for a clip: the one named, or of the same name, or the default."""
    if named is None:
        # A clip whose name the character already had was numbered when it was added.
        stem, _, number = clip.rpartition("_")
        likely = (clip, stem if number.isdigit() else clip)
        named = next((each for each in likely if each in source.clips), None)
    try:
        return clip_name(source, named)
    except JostleError as error:
        raise JostleError(str(error).replace("with --clip", "with --source-clip")) from None


def _look(take: Take, step: int) -> _Seen:
    surface, bones = surface_of(take.character), bones_of(take)
    flesh = flesh_of(take, surface, step)
    return _Seen(take, surface, bones, flesh, footing_of(bones, flesh))


def _judge(own: _Seen, source: _Seen | None, measures: Measures, rules: Rules) -> list[Verdict]:
    rate_hz, height_m = own.flesh.rate_hz, own.bones.height_m
    verdicts = [arm_in_body(measures.arms.contacts, rate_hz, height_m, rules.arm_in_body)]
    footing = soles_h = None
    if source is not None:
        verdicts.append(touch_lost(measures.arms, rate_hz, height_m, rules.touch_lost))
        verdicts.append(touch_moved(measures.arms, own.surface, rate_hz, rules.touch_moved))
        leg_ratio = leg_length_h(own.take.character) / leg_length_h(source.take.character)
        footing, soles_h = source.footing, leg_ratio * source.flesh.lowest_h[:, FEET]
    verdicts.append(foot_slide(own.footing, footing, rate_hz, height_m, rules.foot_slide))
    verdicts.append(foot_floating(own.bones, own.flesh, soles_h, rules.foot_floating))
    return verdicts + _alone(own, rules)


def _alone(seen: _Seen, rules: Rules) -> list[Verdict]:
    """The rules that a source has no bearing on, and so can be judged by too."""
    bones, flesh = seen.bones, seen.flesh
    return [
        sunken(bones, flesh, rules.foot_sunken),
        sunken(bones, flesh, rules.body_sunken),
        limb_in_limb(flesh, bones.height_m, rules.leg_in_leg),
        limb_in_limb(flesh, bones.height_m, rules.arm_in_arm),
        pop(bones, rules.pop),
        jitter(bones, rules.jitter),
        joint_limit(bones, rules.joint_limit),
    ]


def _is_among(finding: Finding, others: list[Finding]) -> bool:
    # Which of two crossed limbs is the deeper is chance.
    any_part = finding.rule in ("leg_in_leg", "arm_in_arm", "body_sunken")
    return any(
        other.rule == finding.rule
        and (any_part or other.part == finding.part)
        and other.start_s - 0.1 <= finding.worst_s <= other.end_s + 0.1
        for other in others
    )


def _loosened(rules: Rules, keys: dict[str, str]) -> Rules:
    changed = {}
    for name, key in keys.items():
        rule = getattr(rules, name)
        changed[name] = rule.model_copy(update={key: getattr(rule, key) + GUESSED_PERCENT})
    return rules.model_copy(update=changed)
