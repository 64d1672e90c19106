"""The edits file: the animator's last word on touches, on limbs, and on what is body."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from jostle._body.hand_shapes import SHAPES
from jostle._body.parts import Part
from jostle._body.places import PLACES
from jostle._body.proxy.layout import FOOT, HAND, NECK, SIDE
from jostle._contact.editing.values import HAND_PADS, LIMBS, LimbEdit, Vector
from jostle._contact.surface_names import SURFACES
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import arg
from jostle._core.mesh_patterns import is_named, without_meshes
from jostle._core.touch import PARTNERS
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Lines, Strict, nearest, read_authored
from jostle._io.furniture_edits import FurnitureEdit
from jostle._io.held_edits import HeldEdit

_EASE_S, _MOVING_EASE_S = 0.2, 0.5
_WEAKENED = 0.4
_WAYS = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    "forward": (0, 0, 1),
    "back": (0, 0, -1),
}
_A_WAY = "out, in, up, down, forward, back, left or right, or two such as `out back`"
_SOMEONE = "a name in the result's cast, or a number from 1"

_Centimetres: TypeAlias = Annotated[float, Field(ge=-200, le=200, description="cm, up to 200")]
_Fault: TypeAlias = tuple[str, str, str]
"""A key, a cause and a remedy."""


class _Offset(Strict):
    up: _Centimetres = 0.0
    down: _Centimetres = 0.0
    left: _Centimetres = 0.0
    right: _Centimetres = 0.0
    forward: _Centimetres = 0.0
    back: _Centimetres = 0.0
    off: float = Field(default=0.0, ge=0, le=200, description="cm from the skin, from 0 to 200")


class _TouchEdit(Strict):
    limb: str = Field(description="a side and a limb, such as left hand or right knee")
    action: Literal["pin", "weaken", "ignore"] | None = Field(
        None, description="pin, weaken or ignore"
    )
    surface: str | None = Field(None, description="a body part, or floor")
    place: str | None = Field(None, description="a place's name, such as chin")
    along: float | None = Field(None, ge=0, le=1, description="a share from 0 to 1")
    around: float | None = Field(None, ge=-360, le=360, description="degrees from the front")
    offset: _Offset | None = Field(None, description="cm by direction, such as {up: 3, back: 2}")
    pad: str | None = Field(None, alias="with", description=", ".join(HAND_PADS))
    fingers: str | None = Field(None, description=_A_WAY)
    elbow: str | None = Field(None, description=_A_WAY)
    knee: str | None = Field(None, description=_A_WAY)
    shape: str | None = Field(None, description=", ".join(SHAPES))
    who: str | None = Field(None, description=_SOMEONE)
    partner: str | None = Field(None, description=_SOMEONE)
    start: float = Field(0.0, ge=0, description="seconds into the result, from 0 up")
    end: float | None = Field(None, ge=0, description="seconds into the result, from 0 up")
    ease: float | None = Field(None, ge=0.01, le=10, description="seconds, from 0.01 to 10")
    strength: float | None = Field(None, ge=0, le=1, description="a share from 0 to 1")

    @property
    def on(self) -> str | None:
        """The surface that it names, or that its place is on."""
        if self.place is None:
            return self.surface and self.surface.removeprefix(PARTNERS)
        part = PLACES[self.place.removeprefix(PARTNERS)]
        return Part(part if part != NECK else Part.TORSO).label

    @property
    def on_partner(self) -> bool:
        return self.partner is not None or (self.place or self.surface or "").startswith(PARTNERS)

    @property
    def does(self) -> str | None:
        """To name what a limb touches is to pin it there."""
        return self.action or (self.on and "pin")

    def given(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, "pad" if key == "with" else key) is not None]


class _EditsFile(Strict):
    version: Literal["1"]
    touches: tuple[_TouchEdit, ...] | None = Field(None, description="a list of edits")
    not_body: tuple[str, ...] | None = Field(None, description="a list of mesh or material names")
    furniture: tuple[FurnitureEdit, ...] | None = Field(None, description="a list of furniture")
    held: tuple[HeldEdit, ...] | None = Field(None, description="a list of things to hold")


@dataclass(frozen=True)
class Edits:
    touches: tuple[_TouchEdit, ...]
    not_body: tuple[str, ...]
    furniture: tuple[FurnitureEdit, ...]
    held: tuple[HeldEdit, ...]
    lines: Lines


def read_edits(path: FilePath) -> Edits:
    file = read_authored(path, _EditsFile, "an edits file", "start it with `version: 1`")
    values = file.values
    lists = (values.touches or (), values.not_body or (), values.furniture or (), values.held or ())
    edits = Edits(*lists, file.lines)
    for index, edit in enumerate(edits.touches):
        for faults in (_unknown_words, _misfit_keys, _impossible_touches):
            for key, cause, remedy in faults(edit):
                raise edits.lines.error(("touches", index, key), cause, remedy)
    return edits


def _unknown_words(edit: _TouchEdit) -> Iterator[_Fault]:
    def unknown(key: str, word: str | None, kind: str, words: Collection[str]) -> Iterator[_Fault]:
        if word is not None and word not in words:
            yield key, f"{word!r:.60} is not {kind}", nearest(word, words)

    yield from unknown("limb", edit.limb, "a limb", LIMBS)
    surface, place = (w and w.removeprefix(PARTNERS) for w in (edit.surface, edit.place))
    if surface in PLACES and surface not in SURFACES:
        yield "surface", f"{surface!r} is a place on a surface", f"write `place: {surface}`"
    if place in SURFACES and place not in PLACES:
        yield "place", f"{place!r} is a whole surface", f"write `surface: {place}`"
    yield from unknown("surface", surface, "a surface", SURFACES)
    yield from unknown("place", place, "a place", PLACES)
    yield from unknown("with", edit.pad, "a part of a hand", HAND_PADS)
    yield from unknown("shape", edit.shape, "a hand's shape", SHAPES)
    for key in edit.given("elbow", "knee", "fingers"):
        if not any(_way(words := getattr(edit, key), 0) or ()):
            yield key, f"{words!r:.60} is no direction", f"give {_A_WAY}"


def _misfit_keys(edit: _TouchEdit) -> Iterator[_Fault]:
    limb, does = LIMBS[edit.limb], edit.does
    placing = edit.given("place", "along", "around", "offset", "with", "fingers")
    if edit.end is not None and edit.end < edit.start:
        yield "end", f"{edit.end:g} is before the start", f"give {edit.start:g} or more"
    if not (does or placing or edit.given("elbow", "knee", "shape")):
        yield "action", "it is missing", "give pin, weaken or ignore, or a place, offset or shape"
    for key in edit.given("knee") if limb.is_arm else edit.given("elbow", "shape"):
        yield key, f"a {edit.limb} has none", f"name {'a leg' if limb.is_arm else 'an arm'}"
    for key in edit.given("with", "fingers") * (not limb.is_hand):
        yield key, "only a hand takes it", "remove it, or name a hand"
    for key in placing * (does in ("weaken", "ignore")):
        yield key, f"{does} puts the limb nowhere", "remove it, or write another edit for it"
    if (placing or does == "pin") and limb.pad is None:
        parts = "hand, forearm or elbow" if limb.is_arm else "foot, shin or knee"
        yield "limb", "a whole limb has no one place", f"name its {parts}"
    if edit.strength is not None and does != "weaken" and (does or placing):
        yield "strength", "only weaken takes one, or a lone elbow, knee or shape", "remove it"
    for key in edit.given("surface", "along", "around") * (edit.place is not None):
        yield key, "`place` says where already", "remove one of the two"
    is_lifted = edit.offset is not None and edit.offset.off > 0
    if edit.on is None and is_lifted:
        yield "surface", "`off` needs one", "say which skin it leaves, such as `surface: torso`"
    elif edit.on is None and (does == "pin" or edit.given("along", "around", "with")):
        yield "surface", "a pin needs one", "say what the limb touches, such as `surface: head`"
    if edit.on_partner and does is None:
        yield "partner", "the edit touches nobody", "give a `place` on them, or remove it"


def _impossible_touches(edit: _TouchEdit) -> Iterator[_Fault]:
    if edit.on is None:
        return
    limb, part, key = LIMBS[edit.limb], SURFACES[edit.on][0], edit.given("place", "surface")[0]
    name, is_hand = edit.limb.split()[1], part in (HAND, HAND + SIDE)
    if edit.on == "floor" and edit.on_partner:
        yield key, "the floor is no partner's", "leave the partner out"
    if part in limb.whole and not edit.on_partner:
        if edit.on != edit.limb:
            own = "arm" if limb.is_arm else "leg"
            yield key, f"the {name} cannot touch its own {own}", "name the other side"
        if edit.does == "pin":
            yield key, f"a {name} cannot be pinned to itself", f"name the other {name}"
    if edit.given("along", "around") and (is_hand or part in (FOOT, FOOT + SIDE) or part > NECK):
        remedy = "give a `place` or an `offset`"
        yield edit.given("along", "around")[0], f"the {edit.on} has no axis to go by", remedy
    is_placed = edit.given("offset", "with", "fingers") or not limb.is_hand
    if is_hand and edit.place is None and edit.does == "pin" and is_placed:
        side = edit.on.split()[0]
        yield key, "say where on the hand", f"write `place: {side} palm` or `back of {side} hand`"


def _way(words: str | None, side: int) -> Vector | None:
    """None if there are no words, or one is unknown."""
    ways = _WAYS | {"out": (1 - 2 * side, 0, 0), "in": (2 * side - 1, 0, 0)}
    named = [word for word in (words or "").split() if word != "and"]
    if not named or not ways.keys() >= set(named):
        return None
    x, y, z = np.sum([ways[word] for word in named], axis=0, dtype=float).tolist()
    return x, y, z


def bodies_of(edits: Edits, characters: Sequence[Character]) -> list[Character]:
    """Without what is `not_body`. A name there that none of them has is refused."""
    meshes = [mesh for character in characters for mesh in character.meshes]
    for index, pattern in enumerate(edits.not_body):
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
            cause = f"no mesh or material is called {pattern!r:.60}"
            raise edits.lines.error(("not_body", index), cause, nearest(pattern, names))
    return [without_meshes(character, edits.not_body) for character in characters]


def limb_edits(edits: Edits, clip: Clip, cast: Sequence[str] = ("",)) -> list[LimbEdit]:
    """As plain values, for a result as long as this clip, whose bodies have these names."""
    values = []
    for index, edit in enumerate(edits.touches):
        for key, cause, remedy in _misfits(edit, clip, cast):
            raise edits.lines.error(("touches", index, key), cause, remedy)
        origin = f"{edits.lines.path}: line {edits.lines.line(('touches', index))}"
        values.append(_plain(edit, origin, cast))
    return values


def _misfits(edit: _TouchEdit, clip: Clip, cast: Sequence[str]) -> Iterator[_Fault]:
    if edit.start > clip.duration_s + 1 / clip.fps:
        cause = f"{edit.start:g} is after the result's end at {clip.duration_s:.2f} s"
        yield (
            "start",
            cause,
            f"count seconds from the start of the result, after any {arg('start')}",
        )
    if len(cast) == 1:
        for key in edit.given("who", "partner") + edit.given("place", "surface") * edit.on_partner:
            yield key, "there is only one body", "remove it, or use the file with duet"
        return
    choices = f"give {' or '.join(cast)}, or a number from 1 to {len(cast)}"
    for key in edit.given("who", "partner"):
        if member_of(name := getattr(edit, key), cast) is None:
            yield key, f"nobody is called {name!r:.60}", choices
    if edit.who is None:
        yield "who", "it is missing, and says whose limb this is", choices
    if edit.on_partner and edit.partner is None and len(cast) > 2:
        yield "partner", "it is missing, and there are several", choices
    if member_of(edit.who, cast) == member_of(edit.partner, cast):
        yield "partner", "that is whose limb it is", "name another, or remove it"


def member_of(name: str | None, cast: Sequence[str]) -> int | None:
    numbers = {str(number + 1): number for number in range(len(cast))}
    return (numbers | {each: number for number, each in enumerate(cast)}).get(str(name))


def _plain(edit: _TouchEdit, origin: str, cast: Sequence[str]) -> LimbEdit:
    side, who, offset = (
        LIMBS[edit.limb].side,
        member_of(edit.who, cast) or 0,
        edit.offset or _Offset(),
    )
    body = who if edit.on else None
    if edit.on_partner:
        body = 1 - who if edit.partner is None else member_of(edit.partner, cast)
    place: str | tuple[float, float] | None = edit.place and edit.place.removeprefix(PARTNERS)
    if edit.given("along", "around"):
        place = 0.5 if edit.along is None else edit.along, edit.around or 0.0
    offsets_m = [getattr(offset, word) * np.array(way) / 100 for word, way in _WAYS.items()]
    x, y, z = np.sum(offsets_m, axis=0).tolist()
    weakened = _WEAKENED if edit.strength is None else edit.strength
    travels = place or edit.given("offset", "with", "fingers", "elbow", "knee")
    return LimbEdit(
        origin,
        who,
        edit.limb,
        edit.start,
        math.inf if edit.end is None else edit.end,
        edit.ease or (_MOVING_EASE_S if travels else _EASE_S),
        emphasis={"pin": 2.0, "weaken": weakened, "ignore": 0.0}.get(edit.does or ""),
        body=body,
        surface=edit.on,
        place=place,
        offset_m=(x, y, z),
        lift_m=offset.off / 100,
        pad=edit.pad,
        fingers=_way(edit.fingers, side),
        swivel=_way(edit.elbow or edit.knee, side),
        shape=edit.shape,
        strength=1.0 if edit.does or edit.strength is None else edit.strength,
    )
