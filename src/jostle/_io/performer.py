"""A loaded character made ready to have one of its clips read."""

from jostle._body.mapping.detect import stood_up
from jostle._body.mapping.fists import with_open_rest
from jostle._core.character import Character
from jostle._io.origin import format_name


def as_performer(character: Character, clip: str) -> Character:
    """A Z-up glTF or FBX is stood up, and a resting fist opened."""
    if format_name(character) == "BVH":
        return character
    return with_open_rest(stood_up(character, clip))
