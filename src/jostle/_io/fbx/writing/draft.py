"""The objects, connections and takes of an FBX that is being written or added to."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Floats, Ints
from jostle._io.fbx.records import Alike, Each, Record, Value, record
from jostle._io.gltf.entry import Json
from jostle._io.gltf.extras import noted

ROOT = 0
"""The id of the scene's root node."""
TICKS_PER_S = 46_186_158_000
PER_METRE = 100.0
CENTIMETRES = PER_METRE * np.eye(3)
"""From our units and axes to those of a new file."""


@dataclass
class Draft:
    next_id: int = 1_000_000
    ticks_per_s: int = TICKS_PER_S
    objects: list[Record | Alike] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """Of each kind of object, for the file's `Definitions`."""
    takes: list[Record] = field(default_factory=list)
    """For the file's `Takes`."""
    _links: dict[str, tuple[list[int], list[int]]] = field(default_factory=dict)

    def add(self, kind: str, title: str, subclass: str, *children: Record | Alike) -> int:
        """Give the new object's id. The title is made by `titled`."""
        self.objects.append(Record(kind, (np.int64(self.next_id), title, subclass), children))
        self.counts[kind] += 1
        self.next_id += 1
        return self.next_id - 1

    def add_alike(
        self, count: int, kind: str, title: str, subclass: str, *children: Record
    ) -> Ints:
        """Many objects, which differ only where a child holds `Each`. Give their ids."""
        ids = np.arange(self.next_id, self.next_id + count, dtype=np.int64)
        self.objects.append(Alike(count, Record(kind, (Each(ids), title, subclass), children)))
        self.counts[kind] += count
        self.next_id += count
        return ids

    def connect(self, child: int, parent: int, to: str = "") -> None:
        """To the parent itself, or to its property of that name."""
        self.connect_all([child], [parent], to)

    def connect_all(self, children: Iterable[int], parents: Iterable[int], to: str = "") -> None:
        own = self._links.setdefault(to, ([], []))
        own[0].extend(children)
        own[1].extend(parents)

    @property
    def connections(self) -> list[Record | Alike]:
        rows: list[Record | Alike] = []
        for to, ends in self._links.items():
            ids = [Each(np.array(end, dtype=np.int64)) for end in ends]
            shape = record("C", "OP", *ids, to) if to else record("C", "OO", *ids)
            rows.append(Alike(len(ends[0]), shape))
        return rows


def titled(name: str, kind: str) -> str:
    """An object's name and class, as a binary file joins them."""
    return f"{name}\0\1{kind}"


def properties(*rows: Record) -> Record:
    return Record("Properties70", (), rows)


def setting(name: str, kind: str, *values: Value) -> Record:
    """A property that cannot be animated."""
    return record("P", name, kind, _LABELS.get(kind, ""), "", *values)


def animatable(name: str, kind: str, values: ArrayLike) -> Record:
    return record("P", name, kind, "", "A", *np.ravel(values).astype(float).tolist())


def note(values: Json) -> Record:
    """A user property with what jostle would note in a glTF's `extras`."""
    text = json.dumps(noted(values)["jostle"], separators=(",", ":"))
    return record("P", "jostle", "KString", "", "U", text)


def matrix(name: str, values: Floats) -> Record:
    """Of (4, 4) for column vectors."""
    return record(name, np.ascontiguousarray(values.T, dtype=float))


_LABELS = {"int": "Integer", "double": "Number", "KTime": "Time", "Vector3D": "Vector"}
