"""Checked access to a glTF's JSON. Every fault is reported with its JSON pointer."""

from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.errors import FormatError
from jostle._core.names import printable
from jostle._io.limits import MAX_MAGNITUDE

Json: TypeAlias = dict[str, Any]
Value = TypeVar("Value")

_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}


@dataclass(frozen=True, eq=False)
class Entry:
    """One JSON object, and where it is. A null counts as absent."""

    data: Json
    file: str
    pointer: str
    root: Json

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    @property
    def place(self) -> str:
        return f"{self.file}: {printable(self.pointer) or '/'}"

    @property
    def name(self) -> str:
        """Its name fit for printing; empty if it has none."""
        name = self.data.get("name")
        return printable(name) if isinstance(name, str) else ""

    def error(self, cause: str, remedy: str = "export the file again") -> FormatError:
        return FormatError(f"{self.place}: {printable(cause)}; {remedy}")

    def child(self, *keys: str) -> "Entry":
        """The object down this path, which is empty if absent."""
        entry = self
        for key in keys:
            entry = entry._below(key, entry._value(key, dict, {}))
        return entry

    def children(self, key: str) -> list["Entry"]:
        """The objects in a list, which may be absent."""
        return [self._below(f"{key}/{i}", item) for i, item in enumerate(self._list(key))]

    def text(self, key: str, default: str | None = None) -> str:
        return self._value(key, str, default)

    def integer(self, key: str, default: int | None = None) -> int:
        """A whole number that is not negative."""
        value = self._value(key, int, default)
        if not 0 <= value <= MAX_MAGNITUDE:
            raise self.error(f"{key} is {value!r:.40}, which is out of range")
        return value

    def number(self, key: str, default: float) -> float:
        return float(self._floats(key, [self.data[key]])[0]) if key in self else default

    def numbers(self, key: str, default: tuple[float, ...], *, any_count: bool = False) -> Floats:
        """A list of finite numbers, as many as the default has."""
        values = self._value(key, list, list(default))
        if len(values) != len(default) and not any_count:
            raise self.error(f"{key} has {len(values)} numbers instead of {len(default)}")
        return self._floats(key, values)

    def index(self, key: str, table: str) -> int:
        """An index into one of the file's top-level lists."""
        value, items = self._value(key, int, None), self.root.get(table)
        if type(items) is list and 0 <= value < len(items):
            return value
        return self._within(key, value, table)

    def indices(self, key: str, table: str) -> list[int]:
        return [self._within(key, value, table) for value in self._list(key)]

    def follow(self, key: str, table: str) -> "Entry":
        """The object of a top-level list that `key` refers to."""
        return self.lookup(table, self.index(key, table))

    def lookup(self, table: str, index: int) -> "Entry":
        if type(data := self.root[table][index]) is dict:
            return Entry(data, self.file, f"/{table}/{index}", self.root)
        return Entry(self.root, self.file, "", self.root)._below(f"{table}/{index}", data)

    def _below(self, step: str, data: object) -> "Entry":
        if not isinstance(data, dict):
            raise self.error(f"{step} is {data!r:.40} instead of an object")
        return Entry(data, self.file, f"{self.pointer}/{step}", self.root)

    def _list(self, key: str) -> list[Any]:
        return self._value(key, list, [])

    def _value(self, key: str, kind: type[Value], default: Value | None) -> Value:
        value = self.data.get(key)
        if value is None:
            value = default
        if type(value) is kind:
            return value
        if value is None:
            raise self.error(f"{key} is missing")
        if kind is int:
            value = _whole(value)
        if not isinstance(value, kind) or isinstance(value, bool):
            raise self.error(f"{key} is {value!r:.40} instead of {_KINDS[kind]}")
        return value

    def _floats(self, key: str, values: list[Any]) -> Floats:
        for value in values:
            if type(value) not in (int, float) or not abs(value) <= MAX_MAGNITUDE:
                raise self.error(f"{key} holds {value!r:.40}, which is not a usable number")
        return np.array(values, dtype=float)

    def _within(self, key: str, value: object, table: str) -> int:
        items = self.root.get(table)
        count = len(items) if isinstance(items, list) else 0
        value = _whole(value)
        if type(value) is not int or not 0 <= value < count:
            raise self.error(f"{key} refers to {value!r:.40}, but there are {count} {table}")
        return value


def _whole(value: Any) -> Any:
    """JSON does not tell 3.0 from 3."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
