"""A library's index as JSON. docs/reference/stored.md describes it."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

from jostle._core.errors import FormatError, worded
from jostle._io.atomic import FilePath, reading, write_whole
from jostle._io.limits import check_limit
from jostle._motion.reaction_library.reactions import (
    ROWS_A_LEVEL,
    TOP_LEVEL,
    LeftOut,
    LibraryReaction,
    Table,
)

VERSION = 1
_FORMAT = "jostle reaction library"
_HANDS = ("right", "left")
_ROWS = TOP_LEVEL * ROWS_A_LEVEL + 1
_MAX_BYTES = 1 << 28

_Entry = TypeVar("_Entry", LibraryReaction, LeftOut)


def check_index_name(path: FilePath) -> None:
    if Path(path).suffix.lower() != ".json":
        raise FormatError(f"{path}: an index is JSON; give a name that ends in .json")


def write_index(
    path: FilePath,
    reactions: Sequence[LibraryReaction],
    left_out: Sequence[LeftOut],
    tables: Mapping[str, Table],
    folder: Path | None,
) -> None:
    """The tables are flat lists under fixed keys, which the simplest JSON readers can take."""
    check_index_name(path)
    values: dict[str, object] = {
        "format": _FORMAT,
        "version": VERSION,
        "reactions": [asdict(each) for each in reactions],
        "left_out": [asdict(each) for each in left_out],
        "rows_per_level": ROWS_A_LEVEL,
        "rows": len(tables["right"]),
    }
    beside = Path(path).resolve().parent
    if folder is not None and folder.resolve().is_relative_to(beside):
        values["folder"] = folder.resolve().relative_to(beside).as_posix()
    for hand in _HANDS:
        values[f"{hand}_hand"] = [index for row in tables[hand] for index in row]
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in values.items())
    write_whole(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode(), "index")


def read_index(
    path: FilePath,
) -> tuple[tuple[LibraryReaction, ...], tuple[LeftOut, ...], dict[str, Table], Path]:
    with reading(path):
        check_limit(str(path), Path(path).stat().st_size, _MAX_BYTES, "bytes")
        data = Path(path).read_bytes()
    try:
        values = json.loads(data)
    except json.JSONDecodeError as error:
        raise _bad(path, f"line {error.lineno}", f"it is not JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise _bad(path, "byte 0", "it is not JSON in UTF-8") from None
    if not isinstance(values, dict) or values.get("format") != _FORMAT:
        raise _bad(path, "format", "it is not an index of reactions")
    if values.get("version") != VERSION:
        raise FormatError(
            f"{path}: version: it is {values.get('version')!r:.20}, and this jostle reads "
            f"{VERSION}; upgrade, or {_remedy()}"
        )
    reactions = _entries(path, values, "reactions", LibraryReaction)
    rows = _ROWS if reactions else 0
    for key, expected in (("rows_per_level", ROWS_A_LEVEL), ("rows", rows)):
        if values.get(key) != expected:
            raise _bad(path, key, f"it is not {expected}")
    tables = {hand: _table(path, values, f"{hand}_hand", rows, len(reactions)) for hand in _HANDS}
    folder = values.get("folder", ".")
    if not isinstance(folder, str) or Path(folder).anchor or ".." in Path(folder).parts:
        raise _bad(path, "folder", "it is not a folder beside the index or below it")
    left_out = _entries(path, values, "left_out", LeftOut)
    return reactions, left_out, tables, Path(path).resolve().parent / folder


def _entries(
    path: FilePath, values: dict[str, Any], key: str, kind: type[_Entry]
) -> tuple[_Entry, ...]:
    if not isinstance(values.get(key), list):
        raise _bad(path, key, "it is not a list")
    for index, entry in enumerate(values[key]):
        for field in fields(kind):
            is_there = isinstance(entry, dict) and field.name in entry
            if not (is_there and _is_a(entry[field.name], field.type)):
                raise _bad(path, f"{key}[{index}].{field.name}", "it is missing or out of range")
    return tuple(kind(*(entry[field.name] for field in fields(kind))) for entry in values[key])


def _is_a(value: object, kind: Any) -> bool:
    if kind is float:
        return isinstance(value, int | float) and 0 <= value < math.inf
    return isinstance(value, kind)


def _table(path: FilePath, values: dict[str, Any], key: str, rows: int, count: int) -> Table:
    cells = values.get(key)
    if not isinstance(cells, list) or len(cells) != 360 * rows:
        raise _bad(path, key, f"it is not a list of {360 * rows} numbers")
    for index, cell in enumerate(cells):
        if type(cell) is not int or not 0 <= cell < count:
            raise _bad(path, f"{key}[{index}]", f"{cell!r:.20} is none of the {count} reactions")
    return tuple(tuple(cells[start : start + 360]) for start in range(0, len(cells), 360))


def _bad(path: FilePath, place: str, cause: str) -> FormatError:
    return FormatError(f"{path}: {place}: {cause}; {_remedy()}")


def _remedy() -> str:
    how = worded(
        program="index_reactions(DIR).save", command="jostle push library DIR -o FILE.json"
    )
    return f"write it again with {how}"
