"""Several characters that share one floor and one clock."""

from collections.abc import Mapping
from dataclasses import dataclass

from jostle._rig.character import Character, clip_name
from jostle._rig.clip import Clip, clip_from_poses
from jostle._rig.skeleton import Pose


@dataclass(frozen=True, eq=False)
class Scene:
    """Each character plays its default clip from time 0, in one world with its floor at y = 0."""

    name: str
    cast: Mapping[str, Character]
    """By name, in the file's order."""

    @property
    def duration_s(self) -> float:
        """That of the longest clip. A shorter one holds its last frame."""
        return max(played(each).duration_s for each in self.cast.values())


def played(character: Character) -> Clip:
    """The clip that a member of a scene plays: one frame of its rest pose if it has none."""
    if not len(character.clips):
        rest = character.skeleton.rest
        return clip_from_poses(
            character.skeleton, Pose(rest.translations[None], rest.rotations[None]), 30.0
        )
    return character.clips[clip_name(character)]
