"""The findings of Hoyet et al. that come with no figure, as advice for one push."""

# Ours: errors smaller than these are about what the measuring itself leaves.
_LEAST_MS, _LEAST_LEVELS, _LEAST_DEG = 50.0, 0.5, 10.0


def is_outward(angle_deg: float, hand: str) -> bool:
    """Whether a reaction veers away from the pusher's body, which is to the pushing hand's side."""
    return (angle_deg < 0) == (hand == "right")


def advice_for(
    *,
    timing_ms: float,
    mismatch: float,
    angle_deg: float,
    level: float,
    direction_deg: float,
    hand: str,
    contact: bool,
) -> tuple[str, ...]:
    """`level` and `direction_deg` are the push's own. None of this changes a predicted share."""
    is_late, is_early = timing_ms > _LEAST_MS, timing_ms < -_LEAST_MS
    veers, off_centre = abs(angle_deg) > _LEAST_DEG, abs(direction_deg)
    from_behind, from_front = off_centre < 45, off_centre > 135
    said = {
        "light pushes forgive lateness, so this may fare better than its share": (
            is_late and level < 2.5
        ),
        "heavy pushes forgive timing errors least, so this may fare worse than its share": (
            (is_late or is_early) and level > 3.5
        ),
        "early reactions are forgiven more from the front, where the target sees the push coming": (
            is_early and from_front and level <= 3.5
        ),
        "a strong reaction that comes early from the front is particularly implausible": (
            is_early and from_front and level > 3.5
        ),
        "from behind, an over-reaction beats an under-reaction, so err on the heavy side": (
            abs(mismatch) > _LEAST_LEVELS and from_behind and contact
        ),
        "it veers outward, away from the pusher's body, which tends to beat veering inward": (
            veers and is_outward(angle_deg, hand)
        ),
        "it veers inward, across the pusher's body; the same error outward tends to look better": (
            veers and not is_outward(angle_deg, hand)
        ),
        "pushes far off the centre of the back convince least, so push nearer to it if you can": (
            56 < off_centre < 112
        ),
        "a camera that hides the contact hides errors too": (
            contact and (is_late or is_early or veers or abs(mismatch) > _LEAST_LEVELS)
        ),
    }
    return tuple(text for text, applies in said.items() if applies)
