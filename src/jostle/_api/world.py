"""A set: the furniture, stairs and things that a take is played among."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from jostle._api.scenes import load_prop
from jostle._api.subjects import listed
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._core.scene import Scene

_Part: TypeAlias = str | os.PathLike[str] | Scene | Prop
World: TypeAlias = _Part | Sequence[_Part]


def props_of(world: World | None) -> dict[str, Prop]:
    """Each under a name of its own."""
    props: dict[str, Prop] = {}
    for part in listed(world):
        if isinstance(part, Scene):
            named = dict(part.props)
        elif isinstance(part, Prop):
            named = {"prop": part}
        else:
            named = {Path(part).stem.rpartition(":")[2]: load_prop(part)}
        for name, prop in named.items():
            props[free_name(name, props)] = prop
    return props
