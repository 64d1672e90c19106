"""A push whose reaction too few viewers are expected to accept."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from jostle._judge.check.findings import Finding
from jostle._judge.check.limits import PushRule, Rules
from jostle._judge.perception.model import PushModel
from jostle._judge.perception.push import Share, curve_limit, timing_limit_ms
from jostle._judge.push.judge import Judgement


@dataclass(frozen=True)
class Error:
    """One of a push's three errors, whether or not it is large enough to be a finding."""

    name: Literal["timing", "force", "angle"]
    size: float
    unit: Literal["ms", "levels", "deg"]
    words: str
    share: Share
    remedy: str
    """Empty where the error rounds to nothing."""


def errors_of(push: Judgement) -> tuple[Error, Error, Error]:
    ms, levels, deg = round(push.timing_ms), round(push.level_mismatch, 1), round(push.angle_deg)
    timing = f"{abs(ms)} ms {'late' if ms > 0 else 'early'}" if ms else "on time"
    retime = f"start the reaction {abs(ms)} ms {'sooner' if ms > 0 else 'later'}"
    force = (
        f"{'over' if levels > 0 else 'under'}-reacts by {abs(levels):g}" if levels else "matched"
    )
    force += f" level{'s' * (abs(levels) != 1)}" * bool(levels)
    rematch = f"use a level {push.pusher_level:.2g} reaction"
    if push.reaction.level >= 0.75:
        rematch += f", or a level {push.reaction.level:.2g} push"
    angle = f"veers {abs(deg)} deg {'left' if deg > 0 else 'right'}" if deg else "in line"
    turn = f"turn the reaction {abs(deg)} deg to the pusher's {'right' if deg > 0 else 'left'}"
    return (
        Error("timing", abs(push.timing_ms), "ms", timing, push.timing_share, retime * bool(ms)),
        Error(
            "force",
            abs(push.level_mismatch),
            "levels",
            force,
            push.force_share,
            rematch * bool(levels),
        ),
        Error("angle", abs(push.angle_deg), "deg", angle, push.angle_share, turn * bool(deg)),
    )


def push_findings(push: Judgement, model: PushModel, rules: Rules) -> Iterator[Finding]:
    """A mismatch with a level that is only estimated is never more than a warning."""
    start_s, end_s = sorted((push.thrust.start_s, push.reaction.start_s))
    for error in errors_of(push):
        rule: PushRule = getattr(rules, f"push_{error.name}")
        least = rule.accepted_percent / 100
        if rule.level == "off" or error.share.value >= least or not error.remedy:
            continue
        if error.name == "timing":
            limit = timing_limit_ms(model, least, contact=push.contact)
        else:
            limit = curve_limit(getattr(model, error.name), least)
        is_guess = error.name == "force" and push.level_estimated
        judges = "simulated observers" if error.share.basis == "simulated" else "viewers"
        yield Finding(
            rule=f"push_{error.name}",
            start_s=start_s if error.name == "timing" else push.reaction.start_s,
            end_s=end_s if error.name == "timing" else push.reaction.end_s,
            worst_s=end_s if error.name == "timing" else push.reaction.end_s,
            part="torso",
            size=error.size,
            unit=error.unit,
            limit=limit,
            message=f"{error.words}; {error.share.value:.0%} of {judges} accept that",
            remedy=error.remedy + "; the push's level is an estimate, so give --level" * is_guess,
            level="warning" if is_guess else rule.level,
            character=push.target,
        )
