"""Results that are the very data that a command's `--json` prints."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn


class Record(Mapping[str, Any]):
    """A JSON object that cannot be changed. `record.name` and `record["name"]` are the same.

    The objects in it are records too, and its lists are tuples. Where the command has a report in
    words, `str` gives that.
    """

    _items: dict[str, Any]
    _lines: Sequence[str]

    def __init__(
        self, values: Mapping[str, object], lines: Sequence[str] = (), **private: object
    ) -> None:
        items = {key: _frozen(each) for key, each in values.items()}
        vars(self).update(private, _items=items, _lines=lines)

    def as_json(self) -> dict[str, Any]:
        """A copy in plain dicts and lists, as the command's `--json` prints it."""
        return {key: _plain(each) for key, each in self.items()}

    def __getattr__(self, name: str) -> Any:
        items = vars(self).get("_items", {})  # there are none while it is being unpickled
        if name not in items:
            raise AttributeError(f"there is no field {name!r}; the fields are {', '.join(items)}")
        return items[name]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a result cannot be changed; set {name!r} in its as_json()")

    def __getitem__(self, key: str) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __str__(self) -> str:
        return "\n".join(self._lines) or repr(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.items())})"


def _frozen(value: object) -> object:
    if isinstance(value, Mapping):
        return Record(value)
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _plain(value: object) -> object:
    if isinstance(value, Record):
        return value.as_json()
    return list(map(_plain, value)) if isinstance(value, tuple) else value
