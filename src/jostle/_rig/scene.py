"""Characters, props and timed events that share one floor and one clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jostle._rig.character import Character, clip_name
from jostle._rig.clip import Clip, clip_from_poses
from jostle._rig.events import Timeline
from jostle._rig.prop import Prop
from jostle._rig.skeleton import Pose


@dataclass(frozen=True)
class Shot:
    """The camera that a scene suggests."""

    angle_deg: float = 0.0
    """In the world: at 0 it stands on +Z, and at 90 on +X."""
    elevation_deg: float = 12.0
    frame: tuple[str, ...] = ()
    """The members and props to keep in view. With none named, all but the scenery."""
    margin_m: float = 0.0
    """How much floor to show around them."""


@dataclass(frozen=True, eq=False)
class Scene:
    """Each character plays its default clip from time 0, in one world with its floor at y = 0."""

    name: str
    cast: Mapping[str, Character]
    """By name, in the file's order. It may be empty if there are props."""
    props: Mapping[str, Prop] = field(default_factory=dict)
    """By name, which no member of the cast has."""
    timelines: Mapping[str, Timeline] = field(default_factory=dict)
    """By the name of a member or a prop. Any other name is for events that belong to nobody."""
    shot: Shot | None = None

    @property
    def duration_s(self) -> float:
        """That of the longest clip or track. A shorter one holds its last frame."""
        playing = [*map(played, self.cast.values()), *self.props.values()]
        return max((each.duration_s for each in playing), default=0.0)


def played(character: Character) -> Clip:
    """The clip that a member of a scene plays: one frame of its rest pose if it has none."""
    if not len(character.clips):
        rest = character.skeleton.rest
        return clip_from_poses(
            character.skeleton, Pose(rest.translations[None], rest.rotations[None]), 30.0
        )
    return character.clips[clip_name(character)]
