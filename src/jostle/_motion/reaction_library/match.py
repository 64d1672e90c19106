"""Whether a library's clip or a generated reaction should answer a push.

A clip starts from standing, so on a moving body it has two errors: the one that its own level and
direction make, and the one in the change of velocity that playing it brings. The worse counts.
That rule is ours; the shares are Hoyet et al.'s, who pushed only people who stood.
"""

import cmath
import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from jostle._judge.push.levels import level_of_speed, speed_of_level, wrapped_deg
from jostle._motion.reaction_library.library import ReactionLibrary
from jostle._motion.reaction_library.reactions import Hand, LibraryReaction

if TYPE_CHECKING:
    from jostle._judge.perception.model import PushModel
    from jostle._judge.perception.push import Share

LEAST_SHARE = 0.7
"""Published: about this many accepted an error of one level, or of 22°."""
_STANDING_M_S = 0.1


@dataclass(frozen=True)
class Match:
    """How a push was answered. The shares are predictions, and must not be multiplied."""

    chosen: Literal["library", "generated"]
    reason: str
    force_share: "Share"
    """Who would accept what was chosen, like `angle_share`. A generated reaction has no error."""
    angle_share: "Share"
    reaction: LibraryReaction | None
    """The library's best, chosen or not. The next three are its own."""
    level_mismatch: float | None
    """Over-reaction is positive."""
    angle_deg: float | None
    clip_share: float | None
    """The lower of its two shares."""

    def __str__(self) -> str:
        return (
            f"{self.chosen}: {self.reason}; predicted to accept the force "
            f"{self.force_share.value:.0%}, the angle {self.angle_share.value:.0%}"
        )


def match_of(
    library: ReactionLibrary,
    model: "PushModel",
    push: complex,
    own: complex,
    *,
    hand: Hand = "right",
    least_share: float = LEAST_SHARE,
    bar: str | None = None,
) -> Match:
    """Velocities are an adult's, forward plus i times leftward. `bar` is why no clip will do."""
    from jostle._judge.perception.push import angle_share, force_share

    exact = force_share(model, 0.0), angle_share(model, 0.0)
    generated = Match("generated", "the library is empty", *exact, None, None, None, None)
    if not library.reactions:
        return generated
    own *= abs(own) > _STANDING_M_S

    def tried(wanted: complex) -> Match:
        clip = library.pick(
            level=level_of_speed(abs(wanted)), direction_deg=_degrees(wanted), hand=hand
        )
        played = cmath.rect(speed_of_level(clip.level), math.radians(clip.direction_deg))
        errors = [
            (level_of_speed(abs(each)) - level_of_speed(abs(push)), _degrees(each) - _degrees(push))
            for each in (played, played - own)
        ]
        levels = max((each for each, _ in errors), key=abs)
        degrees = max((wrapped_deg(each) for _, each in errors), key=abs)
        shares = force_share(model, levels), angle_share(model, degrees)
        lower = min(each.value for each in shares)
        return Match("library", "", *shares, clip, levels, degrees, lower)

    best = max(
        (tried(push + share * own) for share in (0.0, 0.5, 1.0)[: 3 if own else 1]),
        key=lambda each: each.clip_share or 0.0,
    )
    assert best.reaction is not None
    assert best.clip_share is not None
    errors = (
        f"{best.reaction.file} ({best.reaction.clip}) is {best.level_mismatch:+z.1f} levels and "
        f"{best.angle_deg:+z.0f}° out" + (" on a body that is already moving" if own else "")
    )
    # Shares are compared in whole percent, as they were published.
    if bar is None and round(100 * best.clip_share) >= round(100 * least_share):
        return replace(best, reason=errors)
    reason = bar or (
        f"the best clip, {errors}, which {best.clip_share:.0%} would accept, "
        f"under {least_share:.0%}"
    )
    return replace(
        best, chosen="generated", reason=reason, force_share=exact[0], angle_share=exact[1]
    )


def _degrees(velocity: complex) -> float:
    return math.degrees(cmath.phase(velocity))
