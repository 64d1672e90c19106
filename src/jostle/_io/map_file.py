"""The map file: YAML in which a user overrules what is detected."""

from typing import Annotated, Literal

import yaml
from pydantic import Field

from jostle._body.mapping.detect import Detection
from jostle._body.mapping.findings import ADDED, Overrides, UnmappableError
from jostle._body.mapping.space import UNITS, unit_name
from jostle._body.roles import LEGS, PARENT, REQUIRED
from jostle._core.character import Character
from jostle._core.errors import FormatError, map_writer
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Authored, Place, Strict, nearest, read_authored

_AXIS_CHOICES = "+X, -X, +Y, -Y, +Z or -Z"

Axis = Annotated[str, Field(pattern="^[+-]?[XYZxyz]$")]
Unit = Annotated[str, Field(pattern=f"^({'|'.join(UNITS)})$")]


class _Map(Strict):
    version: Literal["1"]
    units: Unit | Annotated[float, Field(ge=1e-6, le=1e6)] | None = Field(
        None, description=f"one of {', '.join(UNITS)}, or metres per unit from 1e-6 to 1e6"
    )
    up: Axis | None = Field(None, description=_AXIS_CHOICES)
    facing: Axis | None = Field(None, description=_AXIS_CHOICES)
    floor: float | None = Field(
        None, ge=-1e9, le=1e9, description="a number in the file's own units"
    )
    first_frame: Literal["keep", "skip"] | None = Field(None, description="keep or skip")
    legs: Literal["none"] | None = Field(None, description="none, for an upper body alone")
    roles: dict[str, str | None] | None = Field(None, description="lines of `role: joint name`")
    swing: list[str] | None = Field(None, description="a list of the joints at the top of chains")
    still: list[str] | None = Field(None, description="a list of joints that must not swing")
    joints: list[str] | None = Field(None, description="a list of joint names")


def _read(path: FilePath) -> Authored[_Map]:
    return read_authored(path, _Map, "a map", f"write one with {map_writer()}")


def read_map(path: FilePath, character: Character) -> Overrides:
    """The overrides in a map file, checked against the skeleton that they are for."""
    document = _read(path)
    values, lines = document.values, document.lines
    index = {name: joint for joint, name in enumerate(character.skeleton.names)}
    roles: dict[str, int | None] = {}
    for role, name in (values.roles or {}).items():
        place = ("roles", role)
        if role not in PARENT:
            raise lines.error(place, "there is no such role", nearest(role, PARENT, _see_a_map()))
        if values.legs and role in LEGS:
            if name is None:
                continue
            raise lines.error(place, "the map also says `legs: none`", "delete one or the other")
        if name is None and role in REQUIRED and role != "head":
            other = ", or give `legs: none` for an upper body alone" * (role in LEGS)
            raise lines.error(place, "every humanoid has this role", f"name its joint{other}")
        if name is not None and name not in index:
            cause = f"{character.name} has no joint {name!r}"
            raise lines.error(place, cause, nearest(name, index, _see_a_map()))
        joint = None if name is None else index[name]
        twin = next((r for r, j in roles.items() if j == joint and j is not None), None)
        if twin is not None:
            raise lines.error(place, f"{name!r} is already {twin}", "give a joint one role")
        roles[role] = joint

    up, facing = (axis and axis.upper().rjust(2, "+") for axis in (values.up, values.facing))
    if up and facing and up[1] == facing[1]:
        raise lines.error(("facing",), f"{facing} lies along up", "give one of the other axes")
    units = UNITS[values.units] if isinstance(values.units, str) else values.units
    skip = None if values.first_frame is None else values.first_frame == "skip"
    swings: dict[str, bool] = {}
    for key, listed in (("swing", values.swing), ("still", values.still)):
        for k, name in enumerate(listed or ()):
            if name not in index:
                cause = f"{character.name} has no joint {name!r}"
                raise lines.error((key, k), cause, nearest(name, index, _see_a_map()))
            if swings.setdefault(name, key == "swing") != (key == "swing"):
                raise lines.error((key, k), f"{name!r} is under swing too", "list it once")
    return Overrides(roles, units, up, facing, values.floor, skip, swings, values.legs is not None)


def roles_error(path: FilePath, character: Character, failure: UnmappableError) -> FormatError:
    """The error for a map whose roles make no humanoid, at the line of a role that is at fault."""
    lines = _read(path).lines
    places: list[Place] = [("roles", role) for role in failure.roles]
    place = next((place for place in places if place in lines.numbers), ("roles",))
    remedy = "correct it" if len(place) > 1 else f"name the joints of {', '.join(REQUIRED)}"
    return lines.error(place, f"in {character.name}, {failure}", remedy)


def check_map(path: FilePath) -> None:
    """Raise whatever is wrong with a map regardless of the file that it is used for."""
    _read(path)


def map_fits(path: FilePath, raw: Character) -> bool:
    """Whether a map is for this skeleton, as it was read: it has the joints that the map names.

    A map that names no joint fits any file. A few misspelt roles do not stop a map from fitting,
    so that loading it can point them out.
    """
    values = _read(path).values
    names = set(raw.skeleton.names)
    if values.joints:
        listed = set(values.joints)
        return len(listed & names) >= 0.9 * len(listed | names)
    named = {name for name in (values.roles or {}).values() if name is not None}
    return len(named & names) >= 0.75 * len(named)


def map_text(character: Character, found: Detection | None) -> str:
    """A map of what was found, to be edited. With nothing found, its roles are left to fill in.

    What was detected of a take is commented out, so that the map serves the rig's other takes.
    """
    names = character.skeleton.names
    added = set(ADDED.values())
    lines = [f"# A jostle map for {_quoted(character.name)}. Edit it, and pass it to --map."]
    lines += ["# Whatever is left out or commented out is detected.", "version: 1", ""]
    if found is not None:
        units, floor, skip = found.metres_per_unit, found.floor, found.skip_first_frame
        for key, value, basis in (
            ("units", unit_name(units.value), units.basis),
            ("up", found.up.value, found.up.basis),
            ("facing", found.facing.value, found.facing.basis),
            ("floor", f"{floor.value or 0.0:.6g}", floor.basis),
            ("first_frame", "skip" if skip.value else "keep", skip.basis),
        ):
            setting = f"{'' if basis == 'map' else '# '}{key}: {value}"
            lines.append(f"{setting:<22}# {_Map.model_fields[key].description}")
        lines.append("")

    if found is None or found.humanoid.legless:
        setting = "legs: none" if found else "# legs: none"
        lines += [f"{setting:<22}# {_Map.model_fields['legs'].description}", ""]
    lines.append("roles:  # null leaves a role empty")
    for role in PARENT:
        if found is None:
            lines.append(f"  # {role}:{'  # required' if role in REQUIRED else ''}")
        elif role in found.roles and names[found.roles[role].value] in added:
            lines.append(f"  # {role}:  # {found.roles[role].basis}")
        elif role in found.roles:
            finding = found.roles[role]
            doubt = "  # a guess: check it" if finding.confidence == "low" else ""
            lines.append(f"  {role}: {_quoted(names[finding.value])}{doubt}")
        else:
            lines.append(f"  {role}: null")
    said = character.humanoid.swings if character.humanoid else {}
    for key, remark in (("swing", "more chains to swing"), ("still", "joints that must not")):
        listed = [_quoted(name) for name in said if said[name] == (key == "swing")]
        lines += [""] * (key == "swing")
        lines.append(f"{'' if listed else '# '}{key}: [{', '.join(listed)}]  # {remark}")
    lines += ["", "joints:  # the skeleton that this map is for"]
    lines += [f"  - {_quoted(name)}" for name in names if name not in added]
    return "\n".join(lines) + "\n"


def _quoted(name: str) -> str:
    """A name as YAML that reads back the same."""
    if name.isascii() and name.replace(".", "_").isidentifier() and name.lower() != "null":
        return name
    return str(yaml.safe_dump(name, default_style='"', allow_unicode=True, width=1e9)).strip()


def _see_a_map() -> str:
    return f"see the map that {map_writer()} writes for the choices"
