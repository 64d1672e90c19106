"""What moves because the body does: the joints that follow it, and those that swing."""

from typing import TYPE_CHECKING

from jostle._cloth.springs.swinging import with_springs
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.following import followed

if TYPE_CHECKING:
    from jostle._contact.loop_detection import Cycle
    from jostle._contact.world.room import Room


def with_secondary_motion(
    character: Character,
    clip: Clip,
    springs: bool,
    cycle: "Cycle | None" = None,
    room: "Room | None" = None,
) -> Clip:
    """For a clip whose body is finished, and still travels."""
    clip = followed(character, clip)
    swung = with_springs(character, clip, cycle, room) if springs else clip
    # A coat's tails hang from followers, and an outfit's copy of a braid follows that.
    return clip if swung is clip else followed(character, swung)
