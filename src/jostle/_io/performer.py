"""A loaded character made ready to have one of its clips read."""

from dataclasses import replace

from jostle._body.mapping.detect import stood_up
from jostle._body.mapping.fists import with_open_rest
from jostle._body.positions.roll import unrolled
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.filed_props import Placing, carried_along
from jostle._core.transform import LazyClips
from jostle._io.origin import is_capture


def as_performer(character: Character, clip: str) -> Character:
    """A Z-up glTF or FBX is stood up, arbitrary roll is repaired, and a resting fist opened."""
    if is_capture(character):
        return character
    upright = stood_up(character, clip)
    if upright is not character:
        after, before = (each.skeleton.rest.rotations[0] for each in (upright, character))
        turned = Placing(turn=quat.multiply(after, quat.inverse(before)))
        upright = replace(upright, props=carried_along(character.props, turned))
    if (mended := unrolled(upright, upright.clips[clip])) is not upright.clips[clip]:
        clips = upright.clips
        upright = replace(
            upright, clips=LazyClips(clips, lambda n: mended if n == clip else clips[n])
        )
    return with_open_rest(upright)
