"""The one way in: a file, or `FILE#MEMBER`, opened once and then taken as what the caller needs.

    open_file(path).character(map)      one humanoid, in our units and axes
    open_file(path).detections(map)     each of its people, with how everything was found
    open_file(path).contents(clip)      its people, props and events, for `joined_scene`
    open_prop(path)                     all of its meshes as one rigid thing
    open_set(path)                      a prop for each of its nodes

Beneath it, `read` parses the format, `scene.cast` tells the people apart, `detection` finds each
one's humanoid, and `scene.common_space` stands them on one floor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jostle._body.mapping.detect import Detection
from jostle._core.character import Character, clip_name
from jostle._core.errors import FormatError, arg, warn
from jostle._core.events import Timeline
from jostle._core.facets import as_one
from jostle._core.filed_props import FiledProps, moved, props_to_add
from jostle._core.names import free_name, unique_names
from jostle._core.prop import Prop
from jostle._core.scene import Scene
from jostle._io.atomic import FilePath
from jostle._io.detection import detect_humanoid
from jostle._io.members import MEMBER, file_and_member
from jostle._io.read import opening, read
from jostle._io.scene.cast import cast_of
from jostle._io.scene.common_space import in_one_space, moved_like
from jostle._io.scene.own_props import with_scenery
from jostle._io.scene.people import moves
from jostle._io.scene.props import as_prop, holds_only_props, props_in
from jostle._io.scene.sets import meaning_of, set_in
from jostle._io.scene.timelines import read_notes


def open_file(path: FilePath) -> "OpenedFile":
    file, member = file_and_member(path)
    return OpenedFile(file, member, read(file))


def mapped(raw: Character, map: FilePath | None = None) -> Character:
    """One that was made from arrays, examined as a file's is."""
    return detect_humanoid(raw, map=map)[0]


def is_obj(path: FilePath) -> bool:
    """Whether it can only be a prop or a set."""
    return file_and_member(path)[0].suffix.lower() == ".obj"


def open_prop(path: FilePath) -> Prop:
    """The meshes at rest, around the file's own origin."""
    if is_obj(path):
        return as_one(open_set(path).values())
    return as_prop(open_file(path)._whole_or_member())


def open_set(path: FilePath) -> dict[str, Prop]:
    """`FILE#cm,z-up` says what its numbers mean. The people in it are left out."""
    file, spelling = file_and_member(path)
    meaning = meaning_of(file, spelling)
    if not is_obj(file):
        return moved(set_in(read(file)), meaning)
    from jostle._io.obj import read_obj

    with opening(file, "glTF, GLB, FBX or OBJ"):
        return moved(read_obj(file), meaning)


@dataclass(frozen=True, eq=False)
class OpenedFile:
    path: Path
    member: str | None
    """The name or number that followed `#`."""
    _raw: Character

    def character(self, map: FilePath | None = None) -> Character:
        """Of several it is the member, or else the first, with a warning."""
        cast = self._cast(map)
        name = self._chosen(cast)
        if len(cast) == 1:
            return detect_humanoid(cast[name], map=map)[0]
        if self.member is None:
            warn(
                f"{self.path.name}: it holds {len(cast)} characters ({', '.join(cast)}), and "
                f"{name} is used; choose one as in {self.path.name}{MEMBER}{list(cast)[1]}"
            )
        maps = [map if each == name else None for each in cast]
        return in_one_space(list(cast.values()), maps)[list(cast).index(name)]

    def detections(
        self, map: FilePath | None = None
    ) -> dict[str, tuple[Character, Detection | None]]:
        """Everyone, or the member, each examined alone. One who is no humanoid has no detection."""
        return {name: detect_humanoid(raw, map=map) for name, raw in self._named(map).items()}

    def contents(self, clip: str | None = None) -> Scene:
        """As the file has them, with nothing detected yet. A member comes alone."""
        raw, name = self._raw, self.path.name
        if self.member is not None:
            return Scene(f"{name}{MEMBER}{self.member}", self._named())
        cast, owned = self._people
        if not cast and not holds_only_props(raw):
            return Scene(name, self._cast())
        if not cast and clip is not None:
            clip_name(raw, clip)
        props = props_in(raw, owned, clip)
        props = dict(zip(unique_names([*cast, *props])[len(cast) :], props.values(), strict=True))
        return Scene(name, cast, props, *read_notes(raw._origin))

    def fits(self, map: FilePath) -> bool:
        """Whether a map is for this file, or this member."""
        from jostle._io.map_file import map_fits  # pydantic is slow to import

        return map_fits(map, self._whole_or_member())

    @cached_property
    def _people(self) -> tuple[dict[str, Character], set[int]]:
        cast, owned = cast_of(raw := self._raw)

        def read_props(clip: str | None) -> dict[str, Prop]:
            whole = with_scenery(raw)
            return props_in(whole, owned if whole is raw else cast_of(whole)[1], clip, as_set=True)

        props = FiledProps(read_props)
        return {name: replace(each, props=props) for name, each in cast.items()}, owned

    def _cast(self, map: FilePath | None = None) -> dict[str, Character]:
        """A map that comes with no member's name picks its joints from the whole file."""
        whole = {Path(self._raw.name).stem: self._raw}
        if map is not None and self.member is None:
            return whole
        if not self._people[0] and holds_only_props(self._raw):
            raise FormatError(
                f"{self._raw.name}: it holds props and no character; give a file with one, "
                "or show this one with view or render"
            )
        return self._people[0] or whole

    def _named(self, map: FilePath | None = None) -> dict[str, Character]:
        cast = self._cast(map)
        return cast if self.member is None else {(name := self._chosen(cast)): cast[name]}

    def _whole_or_member(self) -> Character:
        return self._raw if self.member is None else next(iter(self._named().values()))

    def _chosen(self, cast: dict[str, Character]) -> str:
        wanted, numbered = self.member, {str(i): name for i, name in enumerate(cast, 1)}
        name = wanted if wanted in cast else numbered.get("1" if wanted is None else wanted)
        if name is None:
            raise FormatError(
                f"{self.path.name}: it has no character {wanted!r}; after {MEMBER} give one of "
                f"{', '.join(cast)}, or a number from 1 to {len(cast)}"
            )
        return name


def joined_scene(
    name: str, parts: Sequence[Scene], maps: Sequence[FilePath | None], clip: str | None
) -> Scene:
    """The `contents` of the files of one take, and a map or None for each, as one scene.

    Each member has the clip that it plays made its default.
    """
    raws = [raw for part in parts for raw in part.cast.values()]
    own_maps = [map for part, map in zip(parts, maps, strict=True) for _ in part.cast]
    if len(raws) == 1:
        only = raws[0] if raws[0].humanoid else detect_humanoid(raws[0], map=own_maps[0])[0]
        members = [only if clip is None else replace(only, default_clip=clip_name(only, clip))]
    else:
        members = in_one_space(_playing(name, raws, clip), own_maps) if raws else []
    examined = iter(members)
    names = iter(unique_names([own for part in parts for own in _names_in(part)]))
    cast: dict[str, Character] = {}
    timelines: dict[str, Timeline] = {}
    props, shots = {}, []
    for part in parts:
        renamed = {own: next(names) for own in _names_in(part)}
        cast |= {renamed[own]: next(examined) for own in part.cast}
        first = [(raw, cast[renamed[own]]) for own, raw in part.cast.items()][:1]
        for own, prop in part.props.items():
            props[renamed[own]] = moved_like(prop, *first[0]) if first else prop
        timelines |= {renamed[own]: timeline for own, timeline in part.timelines.items()}
        if part.shot is not None:
            shots.append(
                replace(part.shot, frame=tuple(renamed.get(n, n) for n in part.shot.frame))
            )
    for member in cast.values():
        for own, prop in props_to_add(member.props, member.default_clip).items():
            props[free_name(own, props if own not in cast else {*props, *cast})] = prop
    return Scene(name, cast, props, timelines, next(iter(shots), None))


def _names_in(scene: Scene) -> list[str]:
    return list(dict.fromkeys([*scene.cast, *scene.props, *scene.timelines]))


def _playing(name: str, members: Sequence[Character], clip: str | None) -> list[Character]:
    """A file may have one animation for everyone, one for each, or several of either kind."""
    names = list(dict.fromkeys(own for each in members for own in each.clips))
    if clip is not None and clip not in names:
        option = arg("clip")
        remedy = f"choose with {option}: {', '.join(names)}" if names else f"leave {option} out"
        raise FormatError(f"{name}: it has no clip {clip!r}; {remedy}")
    result = []
    for each in members:
        own = clip if clip in each.clips else each.default_clip
        if own is None and len(each.clips):
            moving = (own for own in each.clips if moves(each.clips[own]))
            own = next(moving, next(iter(each.clips)))
            if next(moving, None) is not None:
                warn(
                    f"{each.name}: it has several clips and plays {own!r}; choose with "
                    f"{arg('clip')}"
                )
        result.append(replace(each, default_clip=own))
    return result
