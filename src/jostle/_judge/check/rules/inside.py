"""Limbs inside the body, or inside each other."""

import numpy as np

from jostle._body.parts import Part
from jostle._judge.check.limits import ArmInArm, ArmInBody, LegInLeg
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.measures.contact import Contacts
from jostle._judge.measures.surface import HANDS

_ARMS = ("left arm", "right arm")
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
    limb, first = ("leg", 0) if isinstance(rule, LegInLeg) else ("arm", 2)
    # Clasped hands are always keyed a little into each other, where the fingers hide it.
    clasped = np.isin(flesh.crossing_by, HANDS) & np.isin(flesh.crossing_in, HANDS)
    depths_h = np.where(clasped, 0.0, flesh.crossing_h)[:, first : first + 2]

    def describe(_: str, sample: int) -> tuple[Part, str, str]:
        at = sample, first + int(np.argmax(depths_h[sample]))
        remedy = f"move the {limb}s apart, or pass one in front of the other"
        return (
            Part(flesh.crossing_by[at]),
            f"inside the {Part(flesh.crossing_in[at]).label}",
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
