"""Springs for a clip or a stream. With nothing to swing, no more than this is imported."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._io.swinging import Swinging, what_swings

if TYPE_CHECKING:
    from jostle._cloth.springs.playing import Swinger
    from jostle._contact.loop_detection import Cycle
    from jostle._contact.world.room import Room

_ANIMATED_RAD, _ANIMATED_M = np.radians(0.5), 0.001


def with_springs(
    character: Character, clip: Clip, cycle: "Cycle | None", room: "Room | None" = None
) -> Clip:
    """The finished clip with hair, skirts and tails swung, but for the chains that it animates.

    The clip still has its travel. `cycle` may be the performer's.
    """
    if not (found := what_swings(character)):
        return clip
    rest = character.skeleton.rest
    turns = quat.angle_between(quat.unit(clip.rotations), rest.rotations[clip.rotated]).max(axis=0)
    moves = np.abs(clip.translations - rest.translations[clip.moved]).max(axis=(0, 2))
    animated = {*clip.rotated[turns > _ANIMATED_RAD], *clip.moved[moves > _ANIMATED_M]}
    if (swinger := _swinger(character, found, animated)) is None:
        return clip
    from jostle._cloth.springs.playing import baked

    return baked(swinger, character, clip, cycle, room)


def swinger_for(character: Character, animated: Collection[int] = ()) -> "Swinger | None":
    """For a stream, or None if nothing swings. Chains with an `animated` joint are left alone."""
    return _swinger(character, what_swings(character), animated)


def _swinger(character: Character, found: Swinging, animated: Collection[int]) -> "Swinger | None":
    free = [chain for chain in found.chains if set(chain.joints).isdisjoint(animated)]
    if not free:
        return None
    from jostle._cloth.springs.playing import Swinger
    from jostle._cloth.springs.rigging import springs_of

    return Swinger(springs_of(character, found, free))
