"""Characters, props and timed events that share one floor and one clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from jostle._core.arguments import check_type, checked
from jostle._core.arrays import Floats
from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip, clip_from_poses
from jostle._core.errors import JostleError
from jostle._core.events import Event, Timeline, numbers
from jostle._core.prop import Prop, corners_at, transforms_at
from jostle._core.skeleton import repeated
from jostle._core.touch import Touch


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

    def __post_init__(self) -> None:
        given = (self.angle_deg, self.elevation_deg, self.margin_m)
        angle_deg, elevation_deg, margin_m = numbers("a shot", given)
        if not 0 <= elevation_deg <= 90 or not 0 <= margin_m < 1e6:
            raise JostleError(
                f"a shot has an elevation of {elevation_deg:g} and a margin of {margin_m:g}; "
                "give 0 to 90 degrees, and metres from 0 up"
            )
        check_type("Shot", "frame", self.frame, str | Sequence[object])
        names = (self.frame,) if isinstance(self.frame, str) else tuple(map(str, self.frame))
        vars(self).update(angle_deg=angle_deg, elevation_deg=elevation_deg)
        vars(self).update(frame=names, margin_m=margin_m)


@checked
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

    def __post_init__(self) -> None:
        if shared := sorted(self.cast.keys() & self.props.keys()):
            raise JostleError(f"{self.name}: {shared[0]!r} is a member and a prop; rename one")

    @property
    def clips(self) -> Mapping[str, Clip]:
        """The clip that each member plays, by the member's name."""
        return {name: played(member) for name, member in self.cast.items()}

    @property
    def touches(self) -> tuple[Touch, ...]:
        """Those that `duet` found, one member after another."""
        return tuple(touch for clip in self.clips.values() for touch in clip.touches)

    @property
    def duration_s(self) -> float:
        """That of the longest clip or track. A shorter one holds its last frame."""
        playing: list[Clip | Prop] = [*self.clips.values(), *self.props.values()]
        return max((each.duration_s for each in playing), default=0.0)


def with_cast(scene: Scene) -> Scene:
    """The scene, or an error if there is nobody in it."""
    if not scene.cast:
        raise JostleError(f"{scene.name}: it holds props and no character; give a file with one")
    return scene


def framed(scene: Scene) -> set[str]:
    """The names of the members and props that a camera should keep in view."""
    everything = {*scene.cast, *scene.props}
    named = everything.intersection(scene.shot.frame if scene.shot else ())
    return (
        named or everything - {n for n, prop in scene.props.items() if prop.scenery} or everything
    )


def with_props(
    bodies: Sequence[Floats], props: Sequence[Prop], shot: Shot | None, times_s: Floats
) -> Floats:
    """(times, points, 3) to keep in view: the bodies' own, the props' and the shot's margin."""
    if not props and shot is None:
        return np.hstack(bodies)
    points = np.hstack([*bodies, *(corners_at(prop, times_s) for prop in props)])
    # What is hidden is counted as being where something else is, or failing that where it waits.
    is_shown = ~np.isnan(points[..., :1])
    spare = points[np.arange(len(points)), is_shown[..., 0].argmax(axis=1)]
    if props:
        spare = np.where(np.isnan(spare), transforms_at(props[0], times_s)[0], spare)
    points = np.where(is_shown, points, spare[:, None])
    if shot is None or not shot.margin_m:
        return points
    angles = np.radians(shot.angle_deg + np.arange(0, 360, 90))
    ways = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    outermost = np.take_along_axis(points, (points @ ways.T).argmax(axis=1)[..., None], axis=1)
    return np.hstack([points, outermost * (1.0, 0.0, 1.0) + shot.margin_m * ways])


def captions_of(scene: Scene) -> tuple[Event, ...]:
    events = (event for timeline in scene.timelines.values() for event in timeline.events)
    return tuple(event for event in events if event.kind == "caption")


def members(subject: Character | Scene) -> list[Character]:
    return list(subject.cast.values()) if isinstance(subject, Scene) else [subject]


def played(character: Character) -> Clip:
    """The clip that a member of a scene plays: one frame of its rest pose if it has none."""
    if not len(character.clips):
        return clip_from_poses(character.skeleton, repeated(character.skeleton.rest, 1), 30.0)
    return character.clips[clip_name(character)]


def is_lone_character(scene: Scene) -> bool:
    """Whether nothing is lost by taking its first member for the whole of it."""
    return len(scene.cast) == 1 and not (scene.props or scene.timelines or scene.shot)
