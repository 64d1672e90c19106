"""A shove, made by `jostle.push` for these two bodies and put where the story has it."""

from dataclasses import dataclass, replace

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses, poses
from jostle._core.scene import played
from jostle._motion.puppet import moved_whole
from jostle._motion.push.act import act
from jostle._motion.push.pair import (
    CLIP,
    PUSHER,
    TARGET,
    ChosenClip,
    pair,
    reaction_in,
    take,
    thrust_in,
)
from jostle._motion.push.react import react

_FROM_THE_FRONT_DEG = {"left": 160.0, "right": -160.0}
"""By the hand that pushes. A target that stood square would fling an arm into the pusher."""


@dataclass(frozen=True, eq=False)
class Shove:
    """Two characters whose default clips share a clock and are in the world."""

    pusher: Character
    target: Character
    contact_s: float


def shove(
    pusher: Character,
    target: Character,
    place: Floats,
    way_deg: float,
    level: float,
    hand: str,
    action: Character | None = None,
) -> Shove:
    """The target stands at this place, and is pushed this way from the front.

    `action` is the pusher with a push of its own to play, whichever its hand.
    """
    if action is not None:
        hand = thrust_in(take(action, None, "action"), None, None).side
    direction_deg = _FROM_THE_FRONT_DEG[hand]
    reaction = react(target, level=level, direction_deg=direction_deg)
    cast = pair(action or act(pusher, level=level, hand=hand), reaction).cast
    heading_deg = way_deg - direction_deg
    ours, theirs = (_moved(cast[part], heading_deg, place) for part in (PUSHER, TARGET))
    return Shove(ours, theirs, reaction_in(ChosenClip(theirs, CLIP), None).start_s)


def _moved(character: Character, turn_deg: float, by_m: Floats) -> Character:
    clip = played(character)
    pose = moved_whole(character, poses(character.skeleton, clip), turn_deg, by_m)
    clips = {CLIP: clip_from_poses(character.skeleton, pose, clip.fps)}
    return replace(character, clips=clips, default_clip=CLIP)
