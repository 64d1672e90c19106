"""A shove, made by `jostle.push` for these two bodies and put where the story has it."""

from dataclasses import dataclass, replace

from jostle._motion.puppet import moved_whole
from jostle._push.act import act
from jostle._push.pair import CLIP, PUSHER, TARGET, Take, pair, reaction_in
from jostle._push.react import react
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.clip import clip_from_poses, poses
from jostle._rig.scene import played

_FROM_THE_FRONT_DEG = 180.0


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
    heading_deg: float,
    level: float,
    action: Character | None = None,
) -> Shove:
    """The target stands at this place with this heading, and is pushed from the front.

    `action` is the pusher with a push of its own to play.
    """
    reaction = react(target, level=level, direction_deg=_FROM_THE_FRONT_DEG)
    cast = pair(action or act(pusher, level=level), reaction).cast
    ours, theirs = (_moved(cast[part], heading_deg, place) for part in (PUSHER, TARGET))
    return Shove(ours, theirs, reaction_in(Take(theirs, CLIP), None).start_s)


def _moved(character: Character, turn_deg: float, by_m: Floats) -> Character:
    clip = played(character)
    pose = moved_whole(character, poses(character.skeleton, clip), turn_deg, by_m)
    return replace(character, clips={CLIP: clip_from_poses(character.skeleton, pose, clip.fps)})
