"""Joint positions to a character, in their own units and axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from jostle._body.positions.landmarks import some_frames
from jostle._body.positions.layouts import KNOWN, NAMES, Layout, tracks_of
from jostle._body.positions.naming import lacking, named_layout
from jostle._body.positions.proportions import misfit
from jostle._body.positions.take import Reading, another_take, read_take
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip, world_blocks
from jostle._core.errors import FormatError, JostleError, arg, warn
from jostle._core.from_arrays import checked_parents
from jostle._core.skeleton import Pose
from jostle._core.transform import LazyClips
from jostle._io.arrays.arrangement import Arranged, arranged
from jostle._io.arrays.features import FEATURES
from jostle._io.arrays.stated import stated
from jostle._io.limits import MAX_POSITION_FRAMES, MAX_TAKES, check_limit
from jostle._io.origin import Origin

_GUESSED, _STATED = 1.0, 3.0  # the most that a layout may misfit: a stated one may be a cartoon's


@dataclass(frozen=True, eq=False, kw_only=True)
class PositionsOrigin(Origin):
    reading: Reading
    root: Pose
    """The hips at rest, as they were read."""


@dataclass(frozen=True, eq=False)
class Named:
    """Points that a user or a file has named."""

    title: str
    names: Sequence[str]
    parents: Ints | None = None
    roles: Mapping[str, int | None] = field(default_factory=dict)
    fps: float | None = None

    def layout(self, points: Floats) -> Layout:
        layout = named_layout(self.title, self.names, self.parents, points, self.roles)
        if missing := lacking(layout):
            raise FormatError(
                f"{self.title}: its names do not show which points are {', '.join(missing)}; say "
                f"so under `roles`, or give their `parents`, in a file for {arg('layout')}"
            )
        return layout


def named(title: str, names: Sequence[str], parents: Sequence[int] | Floats | None) -> Named:
    tree = checked_parents(title, names, np.full(len(names), -1) if parents is None else parents)
    return Named(title, names, None if parents is None else tree)


def chosen_layout(spelling: str | None) -> Named | str | None:
    """A known layout's name, or what a layout file says."""
    if spelling is None or spelling.lower() in NAMES:
        return spelling and spelling.lower()
    if not (path := Path(spelling)).exists():
        raise JostleError(
            f"{arg('layout', spelling)} is neither a file nor a known layout; give a layout file, "
            f"or one of {', '.join(NAMES)}"
        )
    from jostle._io.arrays.layout_file import read_layout  # pydantic is slow to import

    names, parents, roles, fps = read_layout(path)
    return replace(named(path.name, names, parents), roles=roles, fps=fps)


def arrangement_of(place: str, values: Floats, layout: Named | str | None) -> Arranged:
    if isinstance(layout, Named):
        return arranged(place, values, [len(layout.names)], lambda p: [layout.layout(p)], _STATED)
    known = [each for each in KNOWN if layout in (None, each.name)]

    def fitting(points: Floats) -> list[Layout]:
        return [each for each in known if each.count == points.shape[1]]

    counts = sorted({each.count for each in known})
    found = arranged(place, values, counts, fitting, _STATED if layout else _GUESSED)
    if layout and not found.has_features:
        some = found.points(0, some_frames(found.takes.shape[1], 200))
        same = (each for each in KNOWN if each.count == found.count)
        misfits = {each.name: misfit(tracks_of(some, each)) for each in same}
        best = min(misfits, key=misfits.__getitem__)
        if misfits[best] <= _GUESSED < misfits[layout]:
            raise FormatError(
                f"{place}: its points make a person in the order of {best}, and not in that of "
                f"{layout}; give {arg('layout', best)}"
            )
    return found


def usual_rate(found: Arranged, layout: Named | str | None) -> float | None:
    """That of a kind of data that has one."""
    if found.has_features:
        return FEATURES[found.takes.shape[2]].fps
    if isinstance(layout, Named):
        return layout.fps
    return next((each.fps for each in FEATURES.values() if each.layout == layout), None)


def character_of(
    name: str, clip: str, found: Arranged, fps: float, origin: Origin, up: str | None = None
) -> Character:
    """With one clip of this name, or with one for each take of a batch, numbered from 1."""
    assert found.layout is not None
    check_limit(name, found.takes.shape[1], MAX_POSITION_FRAMES, "frames")
    check_limit(name, len(found.takes), MAX_TAKES, "takes")
    reading, first = read_take(name, found.points(0), found.layout, fps, up)
    if up is None and (unseen := [each for each in reading.unseen if each in found.layout.marks]):
        warn(f"{name}: it hardly ever shows {', '.join(unseen)}, so those limbs are held at ease")

    def solved(take: str) -> Clip:
        if take in (clip, "1"):
            return first
        return another_take(f"{name}: take {take}", found.points(int(take) - 1), reading, fps)

    skeleton = reading.skeleton()
    takes = [clip] if len(found.takes) == 1 else [str(k + 1) for k in range(len(found.takes))]
    origin = PositionsOrigin(
        path=origin.path,
        format=origin.format,
        roles=reading.roles(),
        end_sites=reading.tips(),
        stated_up=reading.up,
        with_up=partial(character_of, name, clip, found, fps, origin),
        reading=reading,
        root=skeleton.rest[0],
    )
    return Character(name, skeleton, clips=LazyClips(takes, solved), _origin=origin)


def from_moved_joints(raw: Character) -> Character:
    """A skeleton whose joints move and never turn, as one whose joints turn."""
    assert isinstance(raw._origin, Origin)
    (name, clip), skeleton = next(iter(raw.clips.items())), raw.skeleton
    points = np.concatenate([each.translations for each in world_blocks(skeleton, clip)])
    spelling = stated().layout
    layout = chosen_layout(spelling) or Named(raw.name, skeleton.names, skeleton.parents)
    try:
        found = arrangement_of(raw.name, points, layout)
    except FormatError as error:
        if spelling is not None:
            raise
        cause = str(error).removeprefix(f"{raw.name}: ")
        return replace(raw, _refusal=f"it has positions and no rotations, and {cause}")
    return character_of(raw.name, name, found, clip.fps, raw._origin)
