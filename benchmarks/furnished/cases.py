"""The takes, the sets that they are played in, and what is required of the results."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jostle
from benchmarks.data import real
from benchmarks.quality import cases
from jostle._api.world import props_of
from jostle._contact.world.room import Room
from jostle._core.character import Character

TAKES = tuple(
    cases.Case(f"cmu_{name}.glb")
    for name in ("13_01_high_stool", "113_15_chair", "83_34_stairs", "03_01_uneven")
)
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


@dataclass(frozen=True, eq=False)
class Staged:
    name: str
    skinned: Character
    performed_in: Room
    options: Mapping[str, Any]
    """What tells `retarget` of the set."""

    def played_in(self, result: Character) -> Room:
        return self.performed_in


def staged(case: cases.Case, data: Path) -> Staged:
    world = real(data, f"world/{case.name}_set.glb")
    skinned = jostle.load(real(data, f"world/{case.file}"))
    return Staged(case.name, skinned, Room(props_of(world)), {"world": world})
