"""A performer's body, from a take of self-touches or from tape measurements."""

from collections.abc import Mapping

from jostle._contact.calibration.result import Calibration
from jostle._core.arguments import Progress, checked
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._io.performer import as_performer
from jostle._io.provenance import traced


@checked
@traced
def calibrate(
    take: Character | None = None,
    *,
    clip: str | None = None,
    tape: Mapping[str, float] | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Measure a performer. The result's `character` serves as a `source_body`.

    Args:
        take: A loaded motion in which the palms are held on the body, place after place.
        clip: Which of its clips, where it has several.
        tape: Metres, by any of the names height, chest, waist, hips, thigh, calf, upper_arm,
            head, hand, arm_span and inseam. They overrule the touches. With no take, height
            is needed.
        progress: Called now and then with the share done, from 0 to 1.

    Raises:
        NotHumanoidError: The take has no humanoid skeleton.
        JostleError: Nothing can be measured, or a measurement is not believable.
    """
    from jostle._contact.calibration.calibrate import from_take, from_tape

    if take is None:
        if clip is not None:
            raise JostleError(
                f"there is no take to hold the clip {clip!r}; leave {arg('clip')} out"
            )
        return from_tape(tape or {})
    humanoid_of(take)
    name = clip_name(take, clip)
    take = as_performer(take, name)
    return from_take(take, take.clips[name], tape or {}, progress or (lambda _: None))
