"""The layout file: YAML or JSON that names the points of an array."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from jostle._body.positions.landmarks import LANDMARKS
from jostle._io.arrays.stated import LEAST_FPS, MOST_FPS
from jostle._io.authored_yaml import Strict, nearest, read_authored

_MOST_POINTS = 2000
Names = tuple[list[str], list[int] | None, dict[str, int | None], float | None]
"""The points' names and parents, the landmarks that are stated, and the frame rate."""


class _Layout(Strict):
    version: Literal["1"]
    names: list[str] = Field(
        min_length=1, max_length=_MOST_POINTS, description="a name for each point, in order"
    )
    parents: list[str | None] | None = Field(
        None, description="each point's parent, by name or index, and -1 for a root"
    )
    roles: dict[str, str | None] | None = Field(None, description="lines of `role: point name`")
    fps: float | None = Field(
        None, ge=LEAST_FPS, le=MOST_FPS, description="the frames a second of its takes"
    )

    @model_validator(mode="before")
    @classmethod
    def _from_a_data_set(cls, values: Any) -> Any:
        """A data set's own description will do, if it lists `joint_names`."""
        own = values.get("skeleton", values) if isinstance(values, dict) else None
        if not isinstance(own, dict) or "joint_names" not in own:
            return values
        parents = own.get("parent_indices", own.get("parents"))
        return {"version": "1", "names": own["joint_names"], "parents": parents}


def read_layout(path: Path) -> Names:
    document = read_authored(path, _Layout, "a layout", "give `version: 1` and a list of `names`")
    values, lines = document.values, document.lines
    index: dict[str, int] = {}
    for point, name in enumerate(values.names):
        if index.setdefault(name, point) != point:
            raise lines.error(("names", point), f"{name!r:.60} is listed twice", "rename one")
    parents = None
    if values.parents is not None:
        if len(values.parents) != len(index):
            cause = f"it has {len(values.parents)} entries for {len(index)} names"
            raise lines.error(("parents",), cause, "give one for each")
        known = {str(point): point for point in range(-1, len(index))} | index
        for point, parent in enumerate(values.parents):
            if parent is not None and parent not in known:
                remedy = nearest(str(parent), index, "give a name, an index, or -1 for a root")
                raise lines.error(("parents", point), f"there is no point {parent!r:.60}", remedy)
        parents = [-1 if parent is None else known[parent] for parent in values.parents]
    stated: dict[str, int | None] = {}
    for role, own in (values.roles or {}).items():
        if role not in LANDMARKS:
            raise lines.error(("roles", role), "there is no such role", nearest(role, LANDMARKS))
        if own is not None and own not in index:
            cause = f"there is no point {own!r:.60}"
            raise lines.error(("roles", role), cause, nearest(own, index, "give one of `names`"))
        if own is not None and index[own] in stated.values():
            raise lines.error(("roles", role), f"{own!r:.60} has a role", "give a point one role")
        stated[role] = None if own is None else index[own]
    return values.names, parents, stated, values.fps
