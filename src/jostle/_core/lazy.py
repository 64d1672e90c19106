"""A mapping whose values are decoded when they are first used."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Lazy(Mapping[Key, Value]):
    """Its keys are known at once, and `make` builds each value on first use."""

    def __init__(self, keys: Iterable[Key], make: Callable[[Key], Value]) -> None:
        self._made: dict[Key, Value | None] = dict.fromkeys(keys)
        self._make = make

    def __getitem__(self, key: Key) -> Value:
        value = self._made[key]
        if value is None:
            value = self._made[key] = self._make(key)
        return value

    def __contains__(self, key: object) -> bool:
        return key in self._made

    def __iter__(self) -> Iterator[Key]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {list(self._made)}>"

    def __reduce__(self) -> tuple[object, ...]:
        # `make` is a closure, which cannot be sent to another process.
        return dict, (dict(self),)
