"""A body file: a performer's joints and measures as JSON. See docs/reference/stored.md."""

import json
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from jostle._body.likeness.joint_places import Joint, Joints
from jostle._body.likeness.model import Likeness, likeness_body
from jostle._body.likeness.priors import BELIEVABLE_H, HEIGHTS_M
from jostle._body.roles import LIMB_BONES, PARENT, REQUIRED
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import FormatError, worded
from jostle._io.atomic import FilePath, check_place, write_whole
from jostle._io.origin import Origin
from jostle._io.sniff import BODY_MARK
from jostle._io.text import decoded

VERSION = 1
KIND = "body"
_MAX_BYTES = 1 << 20
_MAX_JOINTS = 200
_KEYS = ("format", "version", "measures_m", "joints", "basis")
_AGAIN = "correct it, or run `jostle calibrate` again"


def check_body_path(path: FilePath) -> None:
    check_place(path)
    if Path(path).suffix.lower() != ".json":
        raise FormatError(f"{path}: a calibration is saved as JSON; end the name with .json")


def write_body(likeness: Likeness, basis: Mapping[str, str], path: FilePath) -> None:
    """`basis` says where each measure came from. It is for people, and is not read back."""
    check_body_path(path)
    sections: dict[str, Mapping[str, object]] = {
        "measures_m": {name: round(value, 4) for name, value in likeness.measures_m.items()},
        "basis": basis,
        "joints": {
            name: {"parent": joint.parent, "at_m": (joint.at_m.round(5) + 0.0).tolist()}
            for name, joint in likeness.joints.items()
        },
    }
    blocks = [f'  "format": "{BODY_MARK}"', f'  "version": {VERSION}']
    for key, entries in sections.items():
        lines = (f"    {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
        blocks.append(f'  "{key}": {{\n' + ",\n".join(lines) + "\n  }")
    write_whole(path, ("{\n" + ",\n".join(blocks) + "\n}\n").encode(), KIND)


def read_body(path: Path) -> Character:
    top = _parsed(path)
    version = top.get("version")
    if version != VERSION or isinstance(version, bool):
        cause = "it is missing" if version is None else f"{version!r:.40} is unknown"
        raise _error(
            path, "version", cause, f"this jostle reads {VERSION}, so upgrade or correct it"
        )
    for key in top.keys() - _KEYS:
        raise _error(path, key, "there is no such key", f"the keys are {', '.join(_KEYS)}")
    measures = _measures(path, _table(path, top, "measures_m"))
    joints = _joints(path, _table(path, top, "joints"), measures["height"])
    try:
        with np.errstate(divide="raise", invalid="raise"):
            body = likeness_body(Likeness(joints, measures), path.name)
    except (ValueError, FloatingPointError):
        raise _error(path, "joints", "no body of these measures fits them", _AGAIN) from None
    roles = humanoid_of(body).roles
    origin = Origin(path=path.absolute(), format="jostle body", roles=roles)
    return replace(body, humanoid=None, _origin=origin)


def _error(path: Path, place: str, cause: str, remedy: str) -> FormatError:
    return FormatError(" ".join(f"{path.name}: {place:.100}: {cause}; {remedy}".split()))


def _parsed(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_BYTES:
        raise FormatError(f"{path.name}: it is over 1 MB, so it is not a body file; check the path")

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in pairs:
            if key in table:
                raise _error(path, key, "it is given twice", "remove one")
            table[key] = value
        return table

    text = decoded(path.read_bytes())
    try:
        return dict(json.loads(text, object_pairs_hook=once_each, parse_int=_whole_number))
    except json.JSONDecodeError as error:
        raise _error(
            path, f"line {error.lineno}", f"it is not JSON ({error.msg})", _AGAIN
        ) from None
    except RecursionError:
        raise _error(path, "line 1", "it is nested too deeply", _AGAIN) from None


def _whole_number(digits: str) -> float:
    """One of any length, which `int` is not able to convert."""
    return int(digits) if len(digits) < 15 else float(digits)


def _table(path: Path, top: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := top.get(key), dict):
        raise _error(path, key, "it is missing" if table is None else "it is not an object", _AGAIN)
    return table


def _is_within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _measures(path: Path, table: Mapping[str, Any]) -> dict[str, float]:
    for name in table.keys() - {"height", *BELIEVABLE_H}:
        near = get_close_matches(name[:100], ["height", *BELIEVABLE_H], n=3)
        remedy = f"nearest: {', '.join(near)}" if near else "remove it"
        raise _error(path, f"measures_m.{name}", "there is no such measure", remedy)
    for name in dict.fromkeys(["height", *table]):
        low, high = HEIGHTS_M
        if name != "height":
            low, high = (share * table["height"] for share in BELIEVABLE_H[name])
        if not _is_within(table.get(name), low - 1e-3, high + 1e-3):
            cause = f"{table[name]!r:.40} will not do" if name in table else "it is missing"
            remedy = f"give a number of metres from {low:.2f} to {high:.2f}"
            raise _error(path, f"measures_m.{name}", cause, remedy)
    return {name: float(value) for name, value in table.items()}


def _joints(path: Path, table: Mapping[str, Any], height_m: float) -> Joints:
    if len(table) > _MAX_JOINTS:
        raise _error(path, "joints", f"there are more than {_MAX_JOINTS}", _AGAIN)
    for role in REQUIRED:
        if role not in table:
            raise _error(path, f"joints.{role}", "it is missing", _AGAIN)
    for name, entry in table.items():
        if not name or not isinstance(entry, dict) or entry.keys() != {"parent", "at_m"}:
            raise _error(path, f"joints.{name}", "it needs `parent` and `at_m` alone", _AGAIN)
        at, parent, most = entry["at_m"], entry["parent"], 2.0 * height_m
        if not (
            isinstance(at, list) and len(at) == 3 and all(_is_within(v, -most, most) for v in at)
        ):
            remedy = "give x, y and z in metres, within reach of a body of this height"
            raise _error(path, f"joints.{name}.at_m", f"{at!r:.60} will not do", remedy)
        if not (parent is None if name == "hips" else isinstance(parent, str) and parent in table):
            remedy = "name another joint, or give null for the hips"
            raise _error(path, f"joints.{name}.parent", f"{parent!r:.60} will not do", remedy)
    # Other tools may sort the keys, so their order means nothing.
    lineages = {name: _lineage(path, table, name) for name in table}
    joints = {
        name: Joint(table[name]["parent"], np.array(table[name]["at_m"], dtype=float))
        for name in sorted(table, key=lambda name: (len(lineages[name]), name))
    }
    _check_shape(path, joints, height_m)
    return joints


def _lineage(path: Path, table: Mapping[str, Any], name: str) -> list[str]:
    chain = [name]
    while (parent := table[chain[-1]]["parent"]) is not None:
        if parent in chain:
            raise _error(path, f"joints.{name}.parent", "it leads round in a ring", _AGAIN)
        chain.append(parent)
    above = PARENT.get(name)
    while above is not None and above not in REQUIRED:
        above = PARENT[above]
    if above is not None and above not in chain:
        raise _error(path, f"joints.{name}.parent", f"it does not hang from {above}", _AGAIN)
    return chain


def _check_shape(path: Path, joints: Joints, height_m: float) -> None:
    for start, end in LIMB_BONES:
        way = [1.0 if end.startswith("left") else -1.0, 0.0, 0.0] if "Arm" in start else [0, -1, 0]
        if (joints[end].at_m - joints[start].at_m) @ way < 0.02 * height_m:
            raise _error(path, f"joints.{end}.at_m", "it is not where a T-pose has it", _AGAIN)
    if not 0.5 < (share := joints["leftUpperArm"].at_m[1] / height_m) < 0.92:
        cause = f"it puts the shoulders at {share:.0%} of the height"
        raise _error(
            path,
            "measures_m.height",
            cause,
            worded(
                program="calibrate again, with a height in `tape`",
                command="run `jostle calibrate` with --height",
            ),
        )
