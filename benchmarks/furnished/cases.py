"""The takes, the sets that they are played in, and what is required of the results."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import jostle
from benchmarks.data import real
from benchmarks.quality import cases
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import load_body
from jostle._api.world import props_of
from jostle._contact.supports.finding import supports_in
from jostle._contact.supports.values import prop_of_boxes
from jostle._contact.world.room import Room, as_one
from jostle._core.character import Character
from jostle._core.mesh import Material
from jostle._core.prop import Prop, prop_mesh
from jostle._core.scene import played

_STEEPER = 1.2


@dataclass(frozen=True)
class Refurnished(cases.Case):
    """On props/chair.glb with its seat at this height, or with none on steeper stairs."""

    seat_cm: float | None = None

    @property
    def name(self) -> str:
        return "steeper_stairs" if self.seat_cm is None else f"chair_at_{self.seat_cm:g}_cm"


_SUITE = ("13_01_high_stool", "113_15_chair", "83_34_stairs", "03_01_uneven")
_WITH_NO_SET = ("143_19_stool", "113_19_stairs_up_down", "143_17_stairs_over", "81_14_off_ledge")
SETS: dict[str, tuple[cases.Case, ...]] = {
    "suite": tuple(cases.Case(f"cmu_{name}.glb") for name in _SUITE),
    "refurnished": (
        *(Refurnished("cmu_113_15_chair.glb", seat_cm=cm) for cm in (36.0, 49.0)),
        Refurnished("cmu_83_34_stairs.glb"),
    ),
    "held-out": (
        *(cases.Case(f"cmu_{name}.fbx") for name in _WITH_NO_SET),
        *(cases.Case(f"builtin:{name}") for name in ("sit_chair", "climb_stairs")),
    ),
}
BODIES = tuple(body for body in cases.BODIES if body.group == "human")

_HUMAN = cases.REQUIRED["human"]
REQUIRED: cases.Limits = {
    "set_kept": (0.97, None),
    "in_set": (None, 0.02),
    "slide_cm_s": _HUMAN["foot_slide_cm_s"],
    **{name: _HUMAN[name] for name in ("jerk", "buried", "touches_kept", "penetrating")},
}
REQUIRED_OF_EACH_BODY: cases.Limits = {
    "set_kept": (0.90, None),
    **cases.REQUIRED_OF_EACH_BODY["human"],
}


_SEAT_THICKNESS_M = 0.05


@dataclass(frozen=True, eq=False)
class Staged:
    name: str
    skinned: Character
    performed_in: Room
    options: Mapping[str, Any]
    """What tells `retarget` of the set."""

    def played_in(self, result: Character) -> Room:
        """Furniture that the edits put in is taken from the written file."""
        if "edits" in self.options and not result.props:
            raise jostle.JostleError(f"{self.name}: the result was saved without its furniture")
        return Room(dict(result.props)) if "edits" in self.options else self.performed_in


def staged(case: cases.Case, data: Path, out: Path) -> Staged:
    if isinstance(case, Refurnished):
        return _refurnished(case, data, out)
    if case.file.endswith(".glb"):
        world = real(data, f"world/{case.name}_set.glb")
        skinned = jostle.load(real(data, f"world/{case.file}"))
        return Staged(case.name, skinned, Room(props_of(world)), {"world": world})
    if case.file.startswith("builtin:"):
        made = jostle.load(case.file)
        skinned, props = replace(made, props={}), dict(made.props)
    else:
        bare = jostle.load(real(data, f"world/{case.file}"))
        made = jostle.retarget(bare, load_body(data, cases.SOURCE_BODY), method="direct").character
        skinned = read_back(made, out / "sources" / f"{case.name}.glb")
        found = supports_in(skinned, played(skinned), 0.0)
        props = {each.name: prop_of_boxes(each.name, each.boxes, each.frame) for each in found}
    return Staged(case.name, skinned, Room(props), {"world": jostle.Scene("set", {}, props)})


def _refurnished(case: Refurnished, data: Path, out: Path) -> Staged:
    """The performer's touches are those of the take's own set, and not of what jostle finds."""
    own = staged(cases.Case(case.file), data, out)
    if case.seat_cm is None:
        (stairs,) = supports_in(own.skinned, played(own.skinned), 0.0)
        entry, room = {"for": stairs.name, "rise": 100 * _STEEPER * stairs.rise_m}, own.performed_in
    else:
        chair = str(real(data, "props/chair.glb").resolve())
        entry = {"for": "seat 1", "use": chair, "height": case.seat_cm}
        room = Room({name: _top_of(box) for name, box in own.performed_in.shared.items()})
    edits = out / "sources" / f"{case.name}.yaml"
    edits.parent.mkdir(parents=True, exist_ok=True)
    edits.write_text(f"version: 1\nfurniture:\n  - {json.dumps(entry)}\n", encoding="utf-8")
    return Staged(case.name, own.skinned, room, {"edits": edits})


def _top_of(box: Prop) -> Prop:
    """A chair has no side for a heel to rest against, as the box that stands for one has."""
    points, triangles = as_one([("box", box)])
    points[:, 1] = np.maximum(points[:, 1], points[:, 1].max() - _SEAT_THICKNESS_M)
    return Prop((prop_mesh("seat", points, triangles, Material()),))
