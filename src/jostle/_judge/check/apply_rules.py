"""Every rule, applied to what was seen of a clip and of its source."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from jostle._body.parts import Part
from jostle._contact.world.room import Room
from jostle._core.arrays import Bools
from jostle._core.character import humanoid_of
from jostle._judge.check import remedies
from jostle._judge.check.bones import Bones, bones_of
from jostle._judge.check.findings import Finding
from jostle._judge.check.footing import Footing, footing_of
from jostle._judge.check.limits import Rules
from jostle._judge.check.rules.balance import off_balance
from jostle._judge.check.rules.floor import foot_floating, sunken
from jostle._judge.check.rules.furniture import in_set, set_touch_lost
from jostle._judge.check.rules.hover import body_hovering
from jostle._judge.check.rules.inside import arm_in_body, limb_buried, limb_in_limb
from jostle._judge.check.rules.jitter import jitter
from jostle._judge.check.rules.joints import joint_limit
from jostle._judge.check.rules.motion import motion_lost
from jostle._judge.check.rules.pops import pop
from jostle._judge.check.rules.skin import skin_left, skin_torn
from jostle._judge.check.rules.slide import foot_slide
from jostle._judge.check.rules.touch import (
    Reached,
    hand_wanders,
    touch_lost,
    touch_moved,
)
from jostle._judge.check.rules.verdict import Verdict
from jostle._judge.check.skin_samples import SkinSamples, flesh_of
from jostle._judge.check.standing import Standing, standing_of
from jostle._judge.furniture import zones
from jostle._judge.furniture.gaps import Visitor
from jostle._judge.furniture.touches import LIMBS, Contact, contacts_of, listed_contacts
from jostle._judge.furniture.zones import Zone
from jostle._judge.measures.burial import ARMS, Burials, no_burials, record_burials
from jostle._judge.measures.contact import no_contacts, record_depths
from jostle._judge.measures.ground import GRAZING_H, ON_FLOOR_H, leg_length_h
from jostle._judge.measures.measure import Measures
from jostle._judge.measures.playback import AnimatedBody, skins_of, tracks_of
from jostle._judge.measures.steadiness import wander_h
from jostle._judge.measures.surface import FEET, Surface
from jostle._judge.measures.touches import skin_step

_SAME_TIME_S = 0.15
_NEARLY = 0.7
_BURIED_H = 0.03
_CAUSES = {
    "hand_wanders": ("arm_in_body", "touch_lost", "pop", "foot_slide"),
    "limb_buried": ("arm_in_body",),
}
_LEG_PARTS = {part.label for part in Part if Part.LEFT_THIGH <= part <= Part.RIGHT_FOOT}
_ARM_SIDES = {part.label: side for side, parts in enumerate(ARMS) for part in parts}


@dataclass(frozen=True, eq=False)
class Observations:
    take: AnimatedBody
    surface: Surface
    bones: Bones
    flesh: SkinSamples
    footing: Footing
    standing: Standing | None
    """In a set."""

    @property
    def underside(self) -> SkinSamples:
        """The flesh, with its heights over whatever supports it."""
        return self.flesh if self.standing is None else self.standing.flesh

    def touches_set(self, zones: list[Zone]) -> Bools:
        """(samples, zones)."""
        if self.standing is None:
            return np.zeros((len(self.flesh.frames), len(zones)), bool)
        return self.standing.gaps.gaps_h[:, zones] < ON_FLOOR_H


def look(take: AnimatedBody, surface: Surface, step: int, room: Room) -> Observations:
    """The bones in every frame, and the skin in every `step`th."""
    bones, flesh = bones_of(take), flesh_of(take, surface, step)
    standing = standing_of(Visitor(take.on(surface), room), flesh) if room else None
    footing = footing_of(bones, standing.flesh if standing else flesh, standing)
    return Observations(take, surface, bones, flesh, footing, standing)


def judge(
    own: Observations,
    source: Observations | None,
    measures: Measures,
    touches: Reached | None,
    rules: Rules,
) -> list[Verdict]:
    """The verdicts of the rules that are on. Both clips have the same frames."""
    rate_hz, height_m = own.flesh.rate_hz, own.bones.height_m
    step, arms = skin_step(own.take.clip), measures.arms
    inside, missing = remedies.for_inside(own.take.clip), remedies.for_touch(own.take.clip)
    verdicts = [arm_in_body(arms.contacts, rate_hz, height_m, rules.arm_in_body, inside)]
    theirs = None if source is None else partial(_burials_around, source)
    clear = remedies.for_inside(own.take.clip, "limb")
    sunk = limb_buried(measures.burials, own.flesh, own.surface, theirs, rules.limb_buried, clear)
    verdicts.append(sunk)
    footing = soles_h = underside_h = None
    known: list[Finding] = []
    if source is not None and touches is not None:
        buried = arms.contacts.penetrating
        verdicts.append(touch_lost(touches, buried, rate_hz, height_m, rules.touch_lost, missing))
        buried = _buried(source, arms.kept & ~arms.right_place)
        verdicts.append(touch_moved(arms, buried, own.surface, rate_hz, rules.touch_moved, missing))
        clip, still = own.take.clip, remedies.for_wander(own.take.clip)
        # A rotation copy lacks what a source does by moving its joints, which is no wander.
        tracks = (tracks_of(each.take, own.take.times_s, clip.fps) for each in (own, source))
        strays_h = np.minimum(measures.wander_h, wander_h(*tracks))
        verdicts.append(hand_wanders(strays_h, clip, height_m, rules.hand_wanders, still))
        touching = touches.demand.touched.any(axis=-1) | own.touches_set(zones.HANDS)
        resting = own.touches_set([*LIMBS["seat"], *zones.FEET]).any(axis=1)
        touching, resting = (np.repeat(each, step, axis=0) for each in (touching, resting))
        verdicts.append(motion_lost(own.bones, source.bones, touching, resting, rules.motion_lost))
        if not humanoid_of(source.take.character).legless:
            leg_ratio = leg_length_h(own.take.character) / leg_length_h(source.take.character)
            footing, soles_h = source.footing, leg_ratio * source.underside.lowest_h[:, FEET]
            underside_h = leg_ratio * source.underside.lowest_h.min(axis=1)
            # A source that stands on what its file does not hold is no higher than that.
            soles_h[own.footing.is_over_set & footing.stances & ~footing.is_over_set] = 0.0
        if own.standing is not None:
            contacts = _contacts(own.standing.visitor, source)
            verdicts.append(set_touch_lost(own.standing, contacts, rules.set_touch_lost))
        known = [each for verdict in _alone(source, _keener(rules)) for each in verdict.findings]
    is_legless = humanoid_of(own.take.character).legless
    if not is_legless:
        verdicts.append(foot_slide(own.footing, footing, rate_hz, height_m, rules.foot_slide))
        floats = foot_floating(own.footing, own.underside, height_m, soles_h, rules.foot_floating)
        hovers = body_hovering(own.take, own.underside, height_m, underside_h, rules.body_hovering)
        stood = [] if rules.foot_floating.level == "off" else floats.findings
        unsaid = [
            h for h in hovers.findings if not any(f.start_s <= h.worst_s <= f.end_s for f in stood)
        ]
        verdicts += [floats, replace(hovers, findings=unsaid)]
    verdicts.append(skin_torn(own.take, own.surface, step, rules.skin_torn))
    verdicts.append(skin_left(own.take, own.surface, step, rules.skin_left))

    result, verdicts = [], verdicts + _alone(own, rules)
    every = [finding for verdict in verdicts for finding in verdict.findings]
    for verdict in verdicts:
        level = getattr(rules, verdict.plot.rule).level
        if level != "off":
            findings = [
                replace(
                    finding,
                    level=level if finding.level == "error" else finding.level,
                    in_source=finding.in_source or _is_among(finding, known),
                )
                for finding in verdict.findings
                if not any(_explains(other, finding) for other in every)
                and not (is_legless and finding.part in _LEG_PARTS)
            ]
            result.append(Verdict(findings, verdict.plot))
    return result


def _contacts(result: Visitor, source: Observations) -> list[Contact]:
    """Of furniture that only the result has, its clip says when the performer touched it."""
    times_s, performed = source.flesh.times_s, source.standing and source.standing.visitor
    contacts = contacts_of(performed, times_s, source.flesh.rate_hz) if performed else []
    added = result.props.keys() - (performed.props if performed else ())
    listed = result.player.clip.touches if added else ()
    return contacts + listed_contacts(listed, result, added, times_s)


def _buried(seen: Observations, wanted: Bools) -> Bools:
    """(samples, 2): which of the wanted arms are deep in the body."""
    samples = np.flatnonzero(wanted.any(axis=1))
    contacts = no_contacts(len(wanted))
    skins = skins_of(seen.take, seen.surface, samples / seen.flesh.rate_hz)
    for sample, positions in zip(samples.tolist(), skins, strict=True):
        record_depths(contacts, sample, seen.surface, positions)
    return contacts.depth_h > _BURIED_H


def _burials_around(seen: Observations, sample: int) -> Burials:
    """At a sample, and a moment before and after it."""
    times_s = sample / seen.flesh.rate_hz + _SAME_TIME_S * np.arange(-1, 2)
    times_s, burials = np.clip(times_s, 0.0, seen.take.clip.duration_s), no_burials(len(times_s))
    for index, positions in enumerate(skins_of(seen.take, seen.surface, times_s)):
        record_burials(burials, index, seen.surface, positions)
    return burials


def _alone(seen: Observations, rules: Rules) -> list[Verdict]:
    """The rules that a source has no bearing on, and so can be judged by too."""
    bones, flesh, standing = seen.bones, seen.flesh, seen.standing
    lowest = flesh
    if standing is not None:
        # Where the set goes lower, there is no floor to be under.
        is_open = standing.levels_h[:, None] < -GRAZING_H
        lowest = replace(flesh, lowest_h=np.maximum(flesh.lowest_h, np.where(is_open, 0, -np.inf)))
    return [
        *([] if standing is None else [in_set(standing, rules.in_set)]),
        sunken(seen.footing, lowest, bones.height_m, rules.foot_sunken),
        sunken(seen.footing, lowest, bones.height_m, rules.body_sunken),
        limb_in_limb(flesh, bones.height_m, rules.leg_in_leg),
        limb_in_limb(flesh, bones.height_m, rules.arm_in_arm),
        off_balance(seen.take, bones, seen.underside, seen.footing, rules.off_balance),
        *judge_bones(bones, rules),
    ]


def judge_bones(bones: Bones, rules: Rules) -> list[Verdict]:
    """The rules that need no skin. The small pops that a shake is made of are left to the shake."""
    pops, shakes = pop(bones, rules.pop), jitter(bones, rules.jitter)
    known = [] if rules.jitter.level == "off" else shakes.findings
    kept = [
        each
        for each in pops.findings
        if each.size > 3.0 * each.limit or not _is_among(replace(each, rule="jitter"), known)
    ]
    return [replace(pops, findings=kept), shakes, joint_limit(bones, rules.joint_limit)]


def _keener(rules: Rules) -> Rules:
    """A pop or a shake that just passes in the source is the same one that just fails here."""
    pop = rules.pop.model_copy(update={"angle_deg": _NEARLY * rules.pop.angle_deg})
    amplitude = _NEARLY * rules.jitter.amplitude_percent
    jitter = rules.jitter.model_copy(update={"amplitude_percent": amplitude, "duration_s": 0.0})
    return rules.model_copy(update={"pop": pop, "jitter": jitter})


def _explains(cause: Finding, finding: Finding) -> bool:
    """Whether an arm's finding is only what follows from another fault at the same time."""
    if cause.rule not in _CAUSES.get(finding.rule, ()) or finding.part not in _ARM_SIDES:
        return False
    is_same = cause.rule == "foot_slide" or _ARM_SIDES.get(cause.part) == _ARM_SIDES[finding.part]
    return (
        is_same and cause.start_s <= finding.worst_s + 0.5 and finding.worst_s - 0.5 <= cause.end_s
    )


def _is_among(finding: Finding, others: list[Finding]) -> bool:
    return any(
        (other.rule, _whereabouts(other)) == (finding.rule, _whereabouts(finding))
        and other.start_s - _SAME_TIME_S <= finding.worst_s <= other.end_s + _SAME_TIME_S
        for other in others
    )


def _whereabouts(finding: Finding) -> str:
    """Which of two limbs is deeper, or which bone of a limb shakes most, differs among bodies."""
    if finding.rule in ("leg_in_leg", "arm_in_arm", "body_sunken"):
        return ""
    return finding.part.split()[0] if finding.rule == "jitter" else finding.part
