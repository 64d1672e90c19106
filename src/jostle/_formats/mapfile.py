"""The map file: YAML in which a user overrules what is detected."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from jostle._body.mapping.detect import Detection
from jostle._body.mapping.findings import Overrides, UnmappableError
from jostle._body.mapping.space import UNITS, unit_name
from jostle._body.roles import PARENT, REQUIRED
from jostle._errors import FormatError
from jostle._formats.atomic import FilePath
from jostle._formats.read import read
from jostle._rig.character import Character

_MAX_BYTES = 1 << 20
_AXIS_CHOICES = "+X, -X, +Y, -Y, +Z or -Z"
_EXPECTED = {
    "version": "1, the only version that this jostle reads",
    "units": f"one of {', '.join(UNITS)}, or metres per unit from 1e-6 to 1e6",
    "up": _AXIS_CHOICES,
    "facing": _AXIS_CHOICES,
    "floor": "a number in the file's own units",
    "first_frame": "keep or skip",
    "roles": "lines of `role: joint name`",
    "joints": "a list of joint names",
}

Axis = Annotated[str, Field(pattern="^[+-]?[XYZxyz]$")]
Unit = Annotated[str, Field(pattern=f"^({'|'.join(UNITS)})$")]
Place = tuple[str, ...]


class _Map(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    version: Literal["1"]
    units: Unit | Annotated[float, Field(ge=1e-6, le=1e6)] | None = None
    up: Axis | None = None
    facing: Axis | None = None
    floor: Annotated[float, Field(ge=-1e9, le=1e9)] | None = None
    first_frame: Literal["keep", "skip"] | None = None
    roles: dict[str, str | None] | None = None
    joints: list[str] | None = None


class _Document:
    """A map file's values, with the line of each key. Scalars stay text until validated.

    YAML's own typing would turn joints called `01`, `no` or `1e3` into something else.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self.lines: dict[Place, int] = {(): 1}
        top = self._compose()
        if not isinstance(top, yaml.MappingNode):
            raise self.error((), "it is not a map", "write one with jostle inspect --write-map")
        try:
            self.values = _Map.model_validate(self._plain(top, ()))
        except ValidationError as error:
            raise self._explained(error) from None

    def error(self, place: Place, cause: str, remedy: str) -> FormatError:
        key = f"{'.'.join(place)}: " if place else ""
        line = self.lines.get(place, 1)
        return FormatError(" ".join(f"{self.path}: line {line}: {key}{cause}; {remedy}".split()))

    def _compose(self) -> yaml.Node | None:
        try:
            with self.path.open("rb") as file:
                data = file.read(_MAX_BYTES + 1)
        except OSError as error:
            cause = f"the map cannot be read ({error.strerror})"
            raise FormatError(f"{self.path}: {cause}; check the path") from error
        if len(data) > _MAX_BYTES:
            raise FormatError(f"{self.path}: it is over 1 MB, so it is no map; check the path")
        try:
            node: yaml.Node | None = yaml.compose(data, yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            self.lines[()] = mark.line + 1 if mark else 1
            cause = f"it is not YAML ({getattr(error, 'problem', None) or 'unreadable'})"
            raise self.error((), cause, "correct it, and quote unusual names") from None
        return node

    def _plain(self, node: yaml.Node, place: Place) -> object:
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if len(place) > 1:
            raise self.error(place, "this is not a name", "give one joint's name, or null")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, "item")) for item in node.value]
        result = {}
        for key, value in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            self.lines[*place, name] = key.start_mark.line + 1
            if name in result:
                raise self.error((*place, name), "it is given twice", "remove one")
            result[name] = self._plain(value, (*place, name))
        return result

    def _explained(self, error: ValidationError) -> FormatError:
        first = error.errors()[0]
        key = str(first["loc"][0])
        if first["type"] == "missing":
            return self.error((key,), "it is missing", "add `version: 1`")
        if first["type"] == "extra_forbidden":
            return self.error((key,), "there is no such key", _nearest(key, _EXPECTED))
        return self.error((key,), f"{first['input']!r:.60} will not do", f"give {_EXPECTED[key]}")


def read_map(path: FilePath, character: Character) -> Overrides:
    """The overrides in a map file, checked against the skeleton that they are for."""
    document = _Document(path)
    values = document.values
    index = {name: joint for joint, name in enumerate(character.skeleton.names)}
    roles: dict[str, int | None] = {}
    for role, name in (values.roles or {}).items():
        place = ("roles", role)
        if role not in PARENT:
            raise document.error(place, "there is no such role", _nearest(role, PARENT))
        if name is None and role in REQUIRED:
            raise document.error(place, "every humanoid has this role", "name its joint")
        if name is not None and name not in index:
            cause = f"{character.name} has no joint {name!r}"
            raise document.error(place, cause, _nearest(name, index))
        joint = None if name is None else index[name]
        twin = next((r for r, j in roles.items() if j == joint and j is not None), None)
        if twin is not None:
            raise document.error(place, f"{name!r} is already {twin}", "give a joint one role")
        roles[role] = joint

    up, facing = (axis and axis.upper().rjust(2, "+") for axis in (values.up, values.facing))
    if up and facing and up[1] == facing[1]:
        raise document.error(("facing",), f"{facing} lies along up", "give one of the other axes")
    units = UNITS[values.units] if isinstance(values.units, str) else values.units
    skip = None if values.first_frame is None else values.first_frame == "skip"
    return Overrides(roles, units, up, facing, values.floor, skip)


def roles_error(path: FilePath, character: Character, failure: UnmappableError) -> FormatError:
    """The error for a map whose roles make no humanoid, at the line of a role that is at fault."""
    document = _Document(path)
    places: list[Place] = [("roles", role) for role in failure.roles]
    place = next((place for place in places if place in document.lines), ("roles",))
    remedy = "correct it" if len(place) > 1 else f"name the joints of {', '.join(REQUIRED)}"
    return document.error(place, f"in {character.name}, {failure}", remedy)


def map_fits(map_path: FilePath, path: FilePath) -> bool:
    """Whether a map is for this file: it has the joints that the map lists, and gives roles to.

    A map that names no joint fits any file. A few misspelt roles do not stop a map from fitting,
    so that loading it can point them out.
    """
    values = _Document(map_path).values
    names = set(read(path).skeleton.names)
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
            lines.append(f"{setting:<22}# {_EXPECTED[key]}")
        lines.append("")

    lines.append("roles:  # null leaves a role empty")
    for role in PARENT:
        if found is None:
            lines.append(f"  # {role}:{'  # required' if role in REQUIRED else ''}")
        elif role in found.roles:
            finding = found.roles[role]
            doubt = "  # a guess: check it" if finding.confidence == "low" else ""
            lines.append(f"  {role}: {_quoted(names[finding.value])}{doubt}")
        else:
            lines.append(f"  {role}: null")
    lines += ["", "joints:  # the skeleton that this map is for"]
    lines += [f"  - {_quoted(name)}" for name in names]
    return "\n".join(lines) + "\n"


def _quoted(name: str) -> str:
    """A name as YAML that reads back the same."""
    if name.isascii() and name.replace(".", "_").isidentifier() and name.lower() != "null":
        return name
    return str(yaml.safe_dump(name, default_style='"', allow_unicode=True, width=1e9)).strip()


def _nearest(word: str, choices: Iterable[str]) -> str:
    lowered = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower()[:200], lowered, n=3, cutoff=0.5)
    if near:
        return "nearest: " + ", ".join(repr(lowered[choice]) for choice in near)
    return "see the map that jostle inspect --write-map writes for the choices"
