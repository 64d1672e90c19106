"""The files that a scene names, loaded. One that cannot be used is blamed on its line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from typing import TypeAlias

from jostle._api.loading import load
from jostle._api.retargeting import retarget
from jostle._apps.stage.scene_file import ClipEntry, LookEntry
from jostle._apps.stage.script import BUILTIN, Play, check_cast, mistake, source
from jostle._body.mannequin import LOOKS, PRESETS, mannequin, with_skin
from jostle._body.stray_weights import with_strays_bound
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.mesh_patterns import check_named, without_meshes
from jostle._core.scene import played
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Place
from jostle._io.origin import rescaled

Body: TypeAlias = Character | FilePath


@dataclass(frozen=True, eq=False)
class CustomClip:
    """A user's clip, in place of an action, a signal or an emotion."""

    body: Character
    """The part's own, with just that span of it as its default clip."""
    length_s: float
    key_s: float
    upper_body: bool


@dataclass(frozen=True, eq=False)
class Role:
    body: Character
    clips: Mapping[str, CustomClip]

    @property
    def height_m(self) -> float:
        return humanoid_of(self.body).height_m


def cast_of(play: Play, bodies: Mapping[str, Body]) -> dict[str, Role]:
    for who in bodies:
        check_cast(play.file, who, arg("bodies"))
    motion, roles = cache(load), {}
    for who, look in zip(play.file.cast, cycle(LOOKS.values())):
        body, clips = replace(with_skin(_body(play, who, bodies.get(who)), look), name=who), {}
        for name, (entry, place) in play.clips(who).items():
            file = source(play, entry.file, place)
            with blamed(play, place):
                clips[name] = _bound(motion(file), entry, body)
        roles[who] = Role(body, clips)
    return roles


@contextmanager
def blamed(play: Play, place: Place) -> Iterator[None]:
    try:
        yield
    except JostleError as error:
        cause, _, remedy = str(error).replace(arg("clip"), "`clip`").partition("; ")
        raise mistake(play.lines, place, cause, remedy or "give another") from None


def _body(play: Play, who: str, given: Body | None) -> Character:
    member, place = play.file.cast[who], ("cast", who, "body")
    if isinstance(given, Character):
        humanoid_of(given)
        return given
    if given is not None:
        return _loaded(given, None, member.look, {})
    file = source(play, member.body, place)
    map = member.map and source(play, member.map, ("cast", who, "map"))
    with blamed(play, place):
        body = _loaded(file, map, member.look, member.shape)
    with blamed(play, ("cast", who, "hide")):
        check_named(body.meshes, member.hide, "the pattern", "it has none, so leave this out")
        return without_meshes(body, member.hide)


def _loaded(
    file: FilePath, map: str | None, look: LookEntry | None, shape: Mapping[str, float]
) -> Character:
    """A built-in body has the part's look, whoever chose it."""
    preset = str(file).removeprefix(BUILTIN)
    if map is None and str(file).startswith(BUILTIN) and preset in PRESETS:
        worn = replace(LOOKS[preset], **(look.model_dump(exclude_none=True) if look else {}))
        return mannequin(replace(PRESETS[preset], **shape), str(file), worn)
    body = with_strays_bound(load(file, map=map))
    height_m = humanoid_of(body).height_m
    return rescaled(body, shape["height_m"] / height_m) if shape else body


def _bound(motion: Character, entry: ClipEntry, body: Character) -> CustomClip:
    humanoid_of(motion)
    name = clip_name(motion, entry.clip)
    length_s = motion.clips[name].duration_s
    if max(entry.start, entry.key or 0.0) >= length_s:
        raise JostleError(f"the clip ends at {length_s:.2f} s; give a start and a key before that")
    end_s = min(entry.end or length_s, length_s)
    key_s = 0.5 * (entry.start + end_s) if entry.key is None else entry.key
    moved = retarget(motion, body, clip=name, start=entry.start, end=end_s, springs=False).character
    return CustomClip(moved, played(moved).duration_s, key_s - entry.start, entry.upper_body)
