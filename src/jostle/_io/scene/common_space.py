"""One unit, one set of axes, one floor and one first frame for the people of one take.

Each of these is detected for one body at a time. Left to differ, they would move people apart.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from jostle._body.floor import GUESSWORK, floor_height, read_floor
from jostle._body.mapping.detect import Detection
from jostle._body.mapping.findings import Finding, Overrides
from jostle._core import quat
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import warn
from jostle._core.filed_props import Placing
from jostle._core.prop import Prop, placed
from jostle._core.scene import played
from jostle._io.atomic import FilePath
from jostle._io.detection import detect_humanoid
from jostle._io.origin import is_capture, relocated
from jostle._io.performer import as_performer

Value = TypeVar("Value")

_MOST_UNLIKE = 2.5  # of two people's heights: beyond it, their files are in different units
_TRUST = ("low", "medium", "high")


def in_one_space(raws: Sequence[Character], maps: Sequence[FilePath | None]) -> list[Character]:
    """Characters as `read` gave them, mapped, and standing on one floor at y = 0.

    A character that is already mapped, such as a built-in, is only stood on the floor.
    """
    examined = [
        (raw, None) if raw.humanoid else detect_humanoid(raw, map=map)
        for raw, map in zip(raws, maps, strict=True)
    ]
    characters = [character for character, _ in examined]
    found = {i: each for i, (_, each) in enumerate(examined) if each is not None}
    captures = {i: each for i, each in found.items() if is_capture(raws[i])}
    if len(captures) > 1:
        stated = {i: _stated(raws[i], maps[i]) for i in captures}
        for i, character in _agreed(raws, captures, stated).items():
            characters[i] = character
    modelled = [i for i, each in enumerate(characters) if each.humanoid and i not in captures]
    for i, character in zip(modelled, _lowered([characters[i] for i in modelled]), strict=True):
        characters[i] = character
    return [
        replace(each, humanoid=replace(each.humanoid, floor_m=0.0)) if each.humanoid else each
        for each in characters
    ]


def moved_like(prop: Prop, raw: Character, member: Character) -> Prop:
    """A prop of a file, resized, turned and shifted as one of its people was on being mapped."""
    root = member.skeleton.names[0]
    before, after = raw.skeleton.rest[raw.skeleton.names.index(root)], member.skeleton.rest[0]
    units = [getattr(each._origin, "metres_per_unit", 1.0) for each in (raw, member)]
    scale = units[1] / units[0]
    turn = quat.multiply(after.rotations, quat.inverse(before.rotations))
    moves = after.translations + scale * quat.rotate(turn, prop.translations - before.translations)
    return placed(prop, moves, quat.multiply(turn, prop.rotations), scale * prop.scales)


def _stated(raw: Character, map: FilePath | None) -> Overrides:
    if map is None:
        return Overrides()
    from jostle._io.map_file import read_map  # pydantic is slow to import

    return read_map(map, raw)


def _agreed(
    raws: Sequence[Character], found: dict[int, Detection], stated: dict[int, Overrides]
) -> dict[int, Character]:
    """Captures mapped again with what they have in common settled. A map has the last word."""
    # The tallest is the most likely to be an adult, whose size shows the unit.
    tallest = sorted(found.values(), key=lambda each: -each.humanoid.height_m)
    is_one_unit = tallest[0].humanoid.height_m < _MOST_UNLIKE * tallest[-1].humanoid.height_m
    units = [each.metres_per_unit for each in tallest]
    unit = next((each for each in units if each.basis == "map"), units[0]).value
    up = _surest([each.up for each in found.values()])
    facing = _surest([each.facing for each in found.values() if each.up.value == up])
    skips = [each.skip_first_frame for each in found.values()]
    skip = _surest(sorted(skips, key=lambda each: not each.value))
    settled = {
        i: replace(
            own,
            metres_per_unit=own.metres_per_unit or (unit if is_one_unit else None),
            up=own.up or up,
            facing=own.facing or facing,
            skip_first_frame=skip if own.skip_first_frame is None else own.skip_first_frame,
        )
        for i, own in stated.items()
    }
    levels_m = _floors([detect_humanoid(raws[i], settled=settled[i]) for i in found])
    result = {}
    for (i, own), level_m in zip(settled.items(), levels_m, strict=True):
        if own.floor is None:
            unit = own.metres_per_unit or found[i].metres_per_unit.value
            own = replace(own, floor=level_m / unit)
        result[i] = detect_humanoid(raws[i], settled=own)[0]
    return result


def _surest(findings: Sequence[Finding[Value]]) -> Value:
    """What a map says, or else the first of the most trusted."""
    return max(
        findings, key=lambda each: (each.basis == "map", _TRUST.index(each.confidence))
    ).value


def _floors(examined: Sequence[tuple[Character, Detection | None]]) -> list[float]:
    """The level to stand each on, in metres along the files' up axis: nearly always one for all.

    Someone who kneels or is carried gives a poor reading, so those who stand most decide. The floor
    is at zero if one of them stands there, and else under the lowest, since another may be on a
    step. Nobody stands beneath it: such a file was shifted, as some converters do to a sitter.
    """
    levels_m, shares = np.zeros((2, len(examined)))
    for i, (character, found) in enumerate(examined):
        assert found is not None
        levels_m[i] = (found.floor.value or 0.0) * found.metres_per_unit.value
        if found.floor.basis == "map":
            return [float(levels_m[i])] * len(examined)
        floor = read_floor(character.skeleton, humanoid_of(character), played(character))
        shares[i] = floor.standing
    near_m = GUESSWORK * max(humanoid_of(character).height_m for character, _ in examined)
    sure = levels_m[shares >= 0.5 * shares.max()]
    best = 0.0 if (np.abs(sure) <= near_m).any() else sure.min()
    floor_m = float(sure[np.abs(sure - best) <= 2 * near_m].mean())
    is_sunk = (shares > 0.5) & (levels_m < floor_m - 2 * near_m)
    for i in np.flatnonzero(is_sunk).tolist():
        warn(
            f"{examined[i][0].name}: its feet stand {100 * (floor_m - levels_m[i]):.0f} cm under "
            "the floor of the take, so it is raised onto it; a map's floor overrules that"
        )
    return [float(level) for level in np.where(is_sunk, levels_m, floor_m)]


def _lowered(characters: Sequence[Character]) -> list[Character]:
    """Modelled characters upright, and moved as one if none of them stands on y = 0."""
    upright = [
        as_performer(each, clip_name(each)) if len(each.clips) else each for each in characters
    ]
    levels = [floor_height(each, played(each)) for each in upright]
    if all(levels) and levels:
        down = Placing(shift=np.array([0.0, -min(levels), 0.0]))
        return [relocated(each, down) for each in upright]
    return upright
