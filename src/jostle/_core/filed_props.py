"""The props of a character's own file, which follow it through every change of units and axes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop, placed

FROM_Z_UP = quat.from_rotvec(np.array([-np.pi / 2, 0.0, 0.0]))
"""Takes +Z to +Y, and +Y to -Z, as exporters do."""


class Placing(NamedTuple):
    """A scale about the origin, then a turn, then a shift."""

    scale: float = 1.0
    turn: Floats = quat.IDENTITY
    shift: Floats = np.zeros(3)

    def of(self, points: Floats) -> Floats:
        return np.asarray(quat.rotate(self.turn, self.scale * points) + self.shift)

    def then(self, other: "Placing") -> "Placing":
        turn = quat.multiply(other.turn, self.turn)
        return Placing(self.scale * other.scale, turn, other.of(self.shift))

    def undone(self) -> "Placing":
        back = Placing(1 / self.scale, quat.inverse(self.turn))
        return back._replace(shift=-back.of(self.shift))

    @property
    def is_none(self) -> bool:
        return bool(np.allclose(self.of(np.eye(4, 3)), np.eye(4, 3), rtol=0.0, atol=1e-7))


def moved(props: Mapping[str, Prop], by: Placing) -> dict[str, Prop]:
    if by.is_none:
        return dict(props)
    return {
        name: placed(
            prop,
            by.of(prop.translations),
            quat.multiply(by.turn, prop.rotations),
            by.scale * prop.scales,
        )
        for name, prop in props.items()
    }


@dataclass(frozen=True, eq=False)
class FiledProps(Mapping[str, Prop]):
    """They are read on first use, and play the default clip."""

    read: Callable[[str | None], Mapping[str, Prop]] = field(repr=False)
    """Gives them in the file's space, playing a clip."""
    from_file: Placing = field(default_factory=Placing)
    """The file's space to the character's."""
    are_left_out: bool = False
    """True if they were taken out of a lone character, so that a picture of it has to add them."""
    _played: dict[str | None, dict[str, Prop]] = field(default_factory=dict, init=False, repr=False)

    def playing(self, clip: str | None) -> dict[str, Prop]:
        if clip not in self._played:
            self._played[clip] = moved(self.read(clip), self.from_file)
        return self._played[clip]

    def __getitem__(self, name: str) -> Prop:
        return self.playing(None)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.playing(None))

    def __len__(self) -> int:
        return len(self.playing(None))

    def __reduce__(self) -> tuple[object, ...]:
        # `read` holds the whole file, which another process is spared.
        return FiledProps, (partial(_same, self.read(None)), self.from_file, self.are_left_out)


def _same(props: Mapping[str, Prop], _: str | None) -> Mapping[str, Prop]:
    return props


def carried_along(props: Mapping[str, Prop], by: Placing) -> Mapping[str, Prop]:
    """A character's props, once it has been so placed. None is read for it."""
    if isinstance(props, FiledProps):
        return replace(props, from_file=props.from_file.then(by))
    return moved(props, by)


def props_to_add(props: Mapping[str, Prop], clip: str | None = None) -> dict[str, Prop]:
    """Those of a character's that are not among its meshes."""
    if isinstance(props, FiledProps):
        return props.playing(clip) if props.are_left_out else {}
    return dict(props)
