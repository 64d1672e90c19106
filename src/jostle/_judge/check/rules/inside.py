"""Limbs inside the body, or inside each other."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Floats
from jostle._judge.check.limits import ArmInArm, ArmInBody, LegInLeg, LimbBuried
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.measures.burial import (
    ARM_IN_ARM,
    ARM_IN_TRUNK,
    BURIED_H,
    LEG_IN_LEG,
    LEG_IN_TRUNK,
    Burials,
)
from jostle._judge.measures.contact import Contacts
from jostle._judge.measures.surface import HANDS, Surface, cylinder_of

_ARMS = ("left arm", "right arm")
_VANISHING = 0.75  # of a limb's thickness
_BURIALS = {
    "left arm": ([0], ARM_IN_TRUNK),
    "right arm": ([1], ARM_IN_TRUNK),
    "left leg": ([0], LEG_IN_TRUNK),
    "right leg": ([1], LEG_IN_TRUNK),
    "arms": ([0, 1], ARM_IN_ARM),
    "legs": ([0, 1], LEG_IN_LEG),
}
_NOT_BODY = "if it is only in a cape or hair, name that mesh with --not-body"


def arm_in_body(
    contacts: Contacts, rate_hz: float, height_m: float, rule: ArmInBody, remedy: str
) -> Verdict:
    def describe(arm: str, sample: int) -> tuple[Part, str, str]:
        side = _ARMS.index(arm)
        part, around = Part(contacts.depth_by[sample, side]), Part(contacts.depth_in[sample, side])
        return part, f"inside the {around.label}", f"{remedy}; {_NOT_BODY}"

    return lengths_verdict(
        "arm_in_body",
        "Arm inside the body",
        dict(zip(_ARMS, contacts.depth_h.T, strict=True)),
        describe,
        rate_hz=rate_hz,
        height_m=height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
    )


def limb_in_limb(flesh: SkinSamples, height_m: float, rule: ArmInArm | LegInLeg) -> Verdict:
    """Each of two limbs that cross is in the other, which is one fault."""
    limb, way = ("leg", LEG_IN_LEG) if isinstance(rule, LegInLeg) else ("arm", ARM_IN_ARM)
    crossings, depths_h = flesh.crossings, _unclasped_h(flesh.crossings)[..., way]

    def describe(_: str, sample: int) -> tuple[Part, str, str]:
        at = sample, int(np.argmax(depths_h[sample])), way
        remedy = f"move the {limb}s apart, or pass one in front of the other"
        return (
            Part(crossings.depth_by[at]),
            f"inside the {Part(crossings.depth_in[at]).label}",
            remedy,
        )

    return lengths_verdict(
        f"{limb}_in_{limb}",
        f"{limb.title()} inside {limb}",
        {f"{limb}s": depths_h.max(axis=1)},
        describe,
        rate_hz=flesh.rate_hz,
        height_m=height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
    )


def limb_buried(
    burials: Burials,
    flesh: SkinSamples,
    surface: Surface,
    in_source: Callable[[int], Burials] | None,
    rule: LimbBuried,
    remedy: str,
) -> Verdict:
    """The Buried measure, where no rule on crossing limbs speaks for it.

    Animators key flesh into flesh on purpose, so a limb has to be nearly out of sight, unless the
    source is clear. `in_source` gives its burials around a sample.
    """
    depths_h, found = _unclasped_h(burials), []
    depths_h *= ~(flesh.crossings.depth_h > BURIED_H).any(axis=1, keepdims=True)

    def describe(name: str, sample: int) -> tuple[Part, str, str]:
        sides, way = _BURIALS[name]
        found.append((name, at := (sample, sides[depths_h[sample, sides, way].argmax()], way)))
        part, around = Part(burials.depth_by[at]), Part(burials.depth_in[at])
        return part, f"buried in the {around.label}", f"{remedy}; {_NOT_BODY}"

    verdict = lengths_verdict(
        "limb_buried",
        "Buried limb",
        {name: depths_h[:, sides, way].max(axis=1) for name, (sides, way) in _BURIALS.items()},
        describe,
        rate_hz=flesh.rate_hz,
        height_m=surface.height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
    )
    findings = []
    for finding, (name, at) in zip(verdict.findings, found, strict=True):
        sides, way = _BURIALS[name]
        is_shared = in_source is not None and bool(in_source(at[0]).depth_h[:, sides, way].any())
        radius_m = cylinder_of(surface, Part(burials.depth_by[at]))[1]
        under = np.nan_to_num(finding.size / (200.0 * radius_m), nan=1.0)
        if in_source is not None and not is_shared:
            findings.append(finding if under > 0.5 else replace(finding, level="warning"))
        elif under > _VANISHING:
            findings.append(replace(finding, in_source=is_shared))
    return Verdict(findings, verdict.plot)


def _unclasped_h(burials: Burials) -> Floats:
    """Clasped hands are always keyed a little into each other, where the fingers hide it."""
    clasped = np.isin(burials.depth_by, HANDS) & np.isin(burials.depth_in, HANDS)
    return np.where(clasped, 0.0, burials.depth_h)
