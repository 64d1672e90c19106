"""An FBX's objects and connections, to be changed, removed and added to."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from jostle._io.fbx.amending.binary import Stored, in_runs
from jostle._io.fbx.records import Record, Value, record
from jostle._io.fbx.writing.draft import Draft, titled

Row: TypeAlias = Record | Stored

_SECTIONS = (
    "FBXHeaderExtension",
    "GlobalSettings",
    "Definitions",
    "Objects",
    "Connections",
    "Takes",
)
_SPARE_IDS = 100_000_000
_GROUPS = ("Implementation", "Collection", "CollectionExclusive", "SelectionNode")
"""Being connected to one of these is no reason to be kept."""


class Link(NamedTuple):
    child: int
    parent: int


def rows_of(holder: Row | None, name: str | None = None) -> list[Row]:
    """A record's children, or those of one name."""
    children: Sequence[Any] = () if holder is None else holder.children
    return [each for each in children if name in (None, each.name)]


def row_of(holder: Row | None, name: str) -> Row | None:
    return next(iter(rows_of(holder, name)), None)


def value_of(holder: Row | None, name: str) -> Any:
    """The first value of the child of this name, or None."""
    row = row_of(holder, name)
    return None if row is None else next(iter(row.values), None)


def with_children(holder: Row, children: Iterable[Any]) -> Record:
    return Record(holder.name, holder.values, list(children))


def with_rows(holder: Row, *new: Record) -> Record:
    """The record with these children in the places of their namesakes, or else last."""
    waiting = {each.name: each for each in new}
    rows = [waiting.pop(each.name, each) for each in rows_of(holder)]
    return with_children(holder, [*rows, *waiting.values()])


def with_properties(holder: Row, *new: Record) -> Record:
    """Likewise, of its properties."""
    waiting = {each.values[0]: each for each in new}
    rows = [waiting.pop(each.values[0], each) for each in rows_of(row_of(holder, "Properties70"))]
    return with_rows(holder, Record("Properties70", (), [*rows, *waiting.values()]))


class Filed:
    """What is added goes in `draft`, and has no rank or connections here."""

    def __init__(self, sections: Sequence[Row], ticks_per_s: int) -> None:
        self.sections: list[Row] = list(sections)
        names = {each.name for each in sections}
        self.sections += [Record(name) for name in _SECTIONS if name not in names]
        self._read = rows_of(self.section("Objects"))
        self._objects: list[Row | None] = list(self._read)
        self._ids = [each.id if type(each) is Stored else _id(each) for each in self._read]
        self._places = {key: place for place, key in enumerate(self._ids)}
        self._cut: set[tuple[int, int]] = set()
        documents = (
            row for e in sections if e.name == "Documents" for row in rows_of(e, "Document")
        )
        first = Draft.next_id
        for taken in sorted([*self._places, *map(_id, documents)]):
            first = taken + 1 if first <= taken < first + _SPARE_IDS else first
        self.draft = Draft(first, ticks_per_s)

    def section(self, name: str) -> Row:
        return next(each for each in self.sections if each.name == name)

    def set_section(self, new: Record) -> None:
        self.sections = [new if each.name == new.name else each for each in self.sections]

    def ranked(self, kind: str, subclass: str | None = None) -> list[int]:
        """The ids of the objects of a kind, in the file's order, with those since removed."""
        found = [pair for pair in zip(self._ids, self._read, strict=True) if pair[1].name == kind]
        return [key for key, each in found if subclass is None or subclass in each.values[2:3]]

    def __contains__(self, key: int) -> bool:
        return key in self._places and self._objects[self._places[key]] is not None

    def __getitem__(self, key: int) -> Row:
        if (found := self._objects[self._places[key]]) is None:
            raise KeyError(key)
        return found

    def __setitem__(self, key: int, new: Record) -> None:
        self._objects[self._places[key]] = new

    def kind(self, key: int) -> str:
        return self._read[self._places[key]].name if key in self._places else ""

    def name(self, key: int) -> str:
        return str(self[key].values[1]).partition("\0\1")[0]

    def retitle(self, key: int, name: str | None = None, subclass: str | None = None) -> None:
        values: list[Value] = list(self[key].values)
        if name is not None:
            values[1] = titled(name, str(values[1]).partition("\0\1")[2])
        values[2:] = values[2:] if subclass is None else [subclass]
        self[key] = Record(self[key].name, values, self[key].children)

    def below(self, key: int, kind: str, subclass: str | None = None) -> list[int]:
        """The objects of a kind that are connected to this one."""
        found = [each for each in self._children.get(key, ()) if each in self]
        found = [each for each in found if self.kind(each) == kind and (each, key) not in self._cut]
        return [each for each in found if subclass in (None, *self[each].values[2:3])]

    def above(self, key: int, kind: str) -> list[int]:
        """Those that it is connected to."""
        return [e for e in self._parents.get(key, ()) if e in self and self.kind(e) == kind]

    def disconnect(self, child: int, parent: int) -> None:
        self._cut.add((child, parent))

    def strip(self, key: int, *kinds: str) -> None:
        """Take what is of these kinds off an object."""
        for child in [each for kind in kinds for each in self.below(key, kind)]:
            self.disconnect(child, key)
            self.remove([child] if self._is_orphan(child) else [])

    def remove(self, keys: Collection[int]) -> None:
        """With whatever served only them. Nodes go only if they are named."""
        pending = list(keys)
        while pending:
            if (key := pending.pop()) in self:
                self._objects[self._places[key]] = None
                below = self._children.get(key, ())
                pending += [each for each in below if self._is_orphan(each)]

    def records(self) -> list[Record]:
        """The whole file, with the draft in it."""
        objects = [each for each in self._objects if each is not None]
        links = rows_of(self.section("Connections"))
        if self._cut or len(objects) < len(self._objects):
            links = [row for row, link in zip(links, self._links, strict=True) if self._holds(link)]
        counts = Counter(each.name for each in objects) + self.draft.counts
        new = {
            "Definitions": self._definitions(counts),
            "Objects": in_runs(objects) + self.draft.objects,
            "Connections": in_runs(links) + self.draft.connections,
            "Takes": rows_of(self.section("Takes")) + self.draft.takes,
        }
        new |= {each.name: rows_of(each) for each in self.sections if each.name not in new}
        return [with_children(each, new[each.name]) for each in self.sections]

    @cached_property
    def _links(self) -> list[Link]:
        links = []
        for row in rows_of(self.section("Connections")):
            ends = [int(each) for each in row.values if isinstance(each, int | np.integer)]
            links.append(Link(*ends[:2]))
        return links

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        return _grouped((link.parent, link.child) for link in self._links)

    @cached_property
    def _parents(self) -> dict[int, list[int]]:
        return _grouped(self._links)

    def _holds(self, link: Link) -> bool:
        return link not in self._cut and all(end in self or end not in self._places for end in link)

    def _is_orphan(self, key: int) -> bool:
        kind, parents = self.kind(key), self._parents[key]
        if kind == "AnimationCurveNode":  # it needs both its layer and what it animates
            return True
        users = (each for each in parents if each in self and (key, each) not in self._cut)
        return kind != "Model" and all(self.kind(each) in _GROUPS for each in users)

    def _definitions(self, counts: Counter[str]) -> list[Row]:
        """Autodesk's SDK reads no objects of a kind that is not counted here."""
        counts["GlobalSettings"] = 1
        stated = {str(e.values[0]): e for e in rows_of(self.section("Definitions"), "ObjectType")}
        stated |= {kind: record("ObjectType", kind) for kind in counts if kind not in stated}
        kinds = [with_rows(e, record("Count", counts[k])) for k, e in stated.items() if counts[k]]
        return [record("Version", 100), record("Count", counts.total()), *kinds]


def _id(holder: Row) -> int:
    first: Any = holder.values[0]
    return int(first)


def _grouped(pairs: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
