"""A file as a set: a prop for each of its nodes, in metres with Y up."""

import re
from pathlib import Path

from jostle._core import quat
from jostle._core.character import Character
from jostle._core.errors import FormatError, warn
from jostle._core.filed_props import FROM_Z_UP, Placing
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._io.detection import detect_humanoid
from jostle._io.members import MEMBER
from jostle._io.scene.cast import cast_of
from jostle._io.scene.own_props import with_scenery
from jostle._io.scene.people import may_hold_a_body
from jostle._io.scene.props import as_prop, props_in

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
UP_AXES = {"y-up": quat.IDENTITY, "z-up": FROM_Z_UP}
_LARGEST_FACTOR = 1e6


def set_in(raw: Character) -> dict[str, Prop]:
    """The people in it are left out."""
    if not (props := _all_but_people(raw)):
        raise FormatError(
            f"{raw.name}: it holds no mesh that is not a character's; give the set as a glTF, FBX "
            "or OBJ model"
        )
    return props


def meaning_of(file: Path, spelling: str | None) -> Placing:
    """From a file's numbers to metres with Y up, by the words after its name."""
    meaning = Placing()
    for word in filter(None, re.split(r"[,#\s]+", (spelling or "").lower())):
        is_factor = re.fullmatch(r"\d*\.?\d+", word)
        if word in UP_AXES:
            meaning = meaning._replace(turn=UP_AXES[word])
        elif word in UNITS or (is_factor and 1 / _LARGEST_FACTOR < float(word) < _LARGEST_FACTOR):
            meaning = meaning._replace(scale=UNITS.get(word) or float(word))
        else:
            raise FormatError(
                f"{file.name}: {word!r} is no unit or up axis; after {MEMBER} give one of "
                f"{', '.join(UNITS)} or the metres in a unit, or z-up, or both as in "
                f"{file.name}{MEMBER}cm,z-up"
            )
    return meaning


def _all_but_people(raw: Character) -> dict[str, Prop]:
    whole = with_scenery(raw)
    if may_hold_a_body(raw.skeleton) and (whole is not raw or _has_bones(raw)):
        cast, owned = cast_of(whole)
        if cast:
            return props_in(whole, owned, None, as_set=True)
        if (person := detect_humanoid(raw)[0]).humanoid is not None:
            return dict(person.props)
    props = props_in(whole, set(), None, as_set=True)
    for mesh in (mesh for mesh in whole.meshes if not mesh.rigid):
        if len(whole.clips):
            warn(f"{raw.name}: {mesh.name!r} is skinned, and a set is rigid, so it stays at rest")
        props[free_name(mesh.name, props)] = as_prop(Character(raw.name, whole.skeleton, (mesh,)))
    return props


def _has_bones(raw: Character) -> bool:
    """Whether it has a skin or a clip. Without, a deep hierarchy is only a tidy level's."""
    return bool(len(raw.clips)) or not all(mesh.rigid for mesh in raw.meshes)
