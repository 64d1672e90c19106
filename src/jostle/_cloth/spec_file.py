"""The spec file: which meshes are cloth, and where each set of wrinkles lies."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Discriminator, Field, Tag

from jostle._cloth.exclusions import excludable, joint_names, names_any, unknown
from jostle._cloth.placement import Placement, Spec, Spread, Zone
from jostle._core.character import Character
from jostle._core.errors import worded
from jostle._core.mesh_patterns import is_named
from jostle._io.atomic import FilePath, write_whole
from jostle._io.authored_yaml import Lines, Place, Strict, nearest, read_authored

_MOST_REGIONS = 64
_MOST_WAVES = 40
_HEADER = """\
# Wrinkles for jostle. Edit this file and pass it back with --spec.
# A region's control curve runs along the bone of its joint, and folds form across it.
#   around_deg    round the bone in the T-pose: 0 front, 90 left (top, on an arm), 180 back
#   offset_m      from the joint to the middle of the curve: down a limb, up the trunk
#   length_m      of the curve; width_m is across it, and wavelength_m from fold to fold
#   spread        where folds rise first: even, start, end, both or middle
#   height        1 keeps the curve's length; less is tighter cloth
#   tilt_deg, fan, bow    slant the folds, spread them at the sides, curve them
#   irregularity  0 gives plain waves; another seed gives other folds
#   slack         the compression that cloth takes up before it folds much; 0 folds at once
# `exclude` lists what must not fold: regions, meshes, materials or bones by name, or zones:
#   exclude: [left_knee_front, leftLowerLeg, {joint: rightLowerLeg, from_m: 0.05, to_m: 0.3}]
"""


def _number(low: float, high: float, what: str, **default: float) -> Any:
    return Field(ge=low, le=high, description=f"{what} from {low:g} to {high:g}", **default)  # type: ignore[call-overload]


_Names = Annotated[
    list[str] | None, Field(description="a list of names of meshes or materials, such as [top]")
]


class _Region(Strict):
    name: str = Field(
        pattern=r"^[\w-]{1,40}$", description="up to 40 letters, digits, - and _, with no spaces"
    )
    joint: str = Field(description="a role such as leftLowerLeg, or a joint's name")
    length_m: float = _number(0.001, 100, "metres")
    width_m: float = _number(0.001, 100, "metres")
    wavelength_m: float = _number(0.0005, 100, "metres")
    around_deg: float = _number(-360, 360, "degrees", default=0.0)
    offset_m: float = _number(-100, 100, "metres", default=0.0)
    spread: Spread = Field("even", description="even, start, end, both or middle")
    height: float = _number(0.01, 3, "a factor", default=1.0)
    tilt_deg: float = _number(-60, 60, "degrees", default=0.0)
    fan: float = _number(-0.5, 2, "a share", default=0.0)
    bow: float = _number(-1, 1, "a share", default=0.0)
    irregularity: float = _number(0, 1, "a number", default=1.0)
    seed: int = Field(0, ge=0, le=2**32, description="a whole number, such as 7")
    slack: float = _number(0, 1, "a share", default=0.0)


class _Zone(Strict):
    joint: str = Field(description="a role such as leftLowerLeg, or a joint's name")
    from_m: float = _number(-100, 100, "metres")
    to_m: float = _number(-100, 100, "metres")
    around_deg: float = _number(-360, 360, "degrees", default=0.0)
    arc_deg: float = _number(1, 360, "degrees", default=360.0)


_Exclusion = Annotated[
    Annotated[str, Tag("a name")] | Annotated[_Zone, Tag("a zone")],
    Discriminator(lambda value: "a zone" if isinstance(value, dict) else "a name"),
]


class _File(Strict):
    version: Literal["1"]
    cloth: _Names = None
    skin: _Names = None
    exclude: list[_Exclusion] | None = Field(
        None, description="a list of names or zones, such as [left_knee_front, leftLowerLeg]"
    )
    regions: list[_Region] | None = Field(
        None,
        min_length=1,
        max_length=_MOST_REGIONS,
        description=f"a list of 1 to {_MOST_REGIONS} regions, or leave the key out",
    )


def read_spec(path: FilePath, character: Character) -> Spec:
    """Checked against the character, so that a wrong name is reported with its line."""
    remedy = "write one with " + worded(
        program="Wrinkled.save_spec", command="`jostle wrinkle FILE --write-spec SPEC.yaml`"
    )
    file = read_authored(path, _File, "a spec of wrinkles", remedy)
    values, lines = file.values, file.lines
    meshes = [mesh for mesh in character.meshes if not mesh.rigid]
    names = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
    for key, patterns in (("cloth", values.cloth), ("skin", values.skin)):
        for index, pattern in enumerate(patterns or ()):
            if meshes and not any(is_named(mesh, pattern) for mesh in meshes):
                cause = f"{character.name} has no skinned mesh or material {pattern!r:.60}"
                raise lines.error((key, index), cause, nearest(pattern, names))
    placements = None
    if values.regions is not None:
        placements = tuple(Placement(**region.model_dump()) for region in values.regions)
        _check_placements(placements, character, lines)
    exclude = (e if isinstance(e, str) else Zone(**e.model_dump()) for e in values.exclude or ())
    spec = Spec(placements, tuple(values.cloth or ()), tuple(values.skin or ()), tuple(exclude))
    _check_exclusions(spec, character, lines)
    return spec


def write_spec(spec: Spec, path: FilePath) -> None:
    regions = [asdict(each) for each in spec.placements or ()]
    exclude = [each if isinstance(each, str) else asdict(each) for each in spec.exclude]
    values = {"version": 1, "cloth": list(spec.cloth), "skin": list(spec.skin)}
    values |= {"exclude": exclude, "regions": regions}
    text = yaml.safe_dump(values, sort_keys=False, allow_unicode=True)
    write_whole(Path(path), (_HEADER + text.replace("\n- name:", "\n\n- name:")).encode(), "spec")


def _check_exclusions(spec: Spec, character: Character, lines: Lines) -> None:
    names = excludable(character, spec)
    for index, each in enumerate(spec.exclude):
        if isinstance(each, Zone):
            _check_joint(each.joint, character, lines, ("exclude", index, "joint"))
            if each.to_m <= each.from_m:
                remedy = f"give more than from_m, which is {each.from_m:g}"
                raise lines.error(("exclude", index, "to_m"), "the zone has no length", remedy)
        elif not names_any(each, names):
            raise lines.error(("exclude", index), *unknown(each, character, names))


def _check_joint(name: str, character: Character, lines: Lines, place: Place) -> None:
    if name not in (joints := joint_names(character)):
        cause = f"{character.name} has no role or joint {name!r:.60}"
        raise lines.error(place, cause, nearest(name, joints, "`jostle inspect` lists them"))


def _check_placements(
    placements: tuple[Placement, ...], character: Character, lines: Lines
) -> None:
    for index, each in enumerate(placements):
        if any(each.name == other.name for other in placements[:index]):
            cause = f"an earlier region is called {each.name!r}"
            raise lines.error(("regions", index, "name"), cause, "rename one")
        _check_joint(each.joint, character, lines, ("regions", index, "joint"))
        if not 1.0 <= (waves := each.length_m / each.wavelength_m) <= _MOST_WAVES:
            raise lines.error(
                ("regions", index, "wavelength_m"),
                f"the curve would have {waves:.3g} waves",
                f"give from {each.length_m / _MOST_WAVES:g} to {each.length_m:g} metres",
            )
