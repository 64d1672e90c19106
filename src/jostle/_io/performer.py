"""A loaded character made ready to have one of its clips read."""

from dataclasses import replace

from jostle._body.mapping.detect import stood_up
from jostle._body.mapping.fists import with_open_rest
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.filed_props import Placing, carried_along
from jostle._io.origin import is_capture


def as_performer(character: Character, clip: str) -> Character:
    """A Z-up glTF or FBX is stood up, and a resting fist opened."""
    if is_capture(character):
        return character
    upright = stood_up(character, clip)
    if upright is not character:
        after, before = (each.skeleton.rest.rotations[0] for each in (upright, character))
        turned = Placing(turn=quat.multiply(after, quat.inverse(before)))
        upright = replace(upright, props=carried_along(character.props, turned))
    return with_open_rest(upright)
