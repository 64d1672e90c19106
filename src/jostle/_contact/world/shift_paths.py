"""The smoothest shifts of some bodies and their feet that meet some goals, over a whole take."""

from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jostle._contact.lookahead import smoothest_path
from jostle._core.arrays import Floats

_NEAR_M = 0.01
_FIRMNESS = 1e-5  # of a shift that nothing else holds


class Goal(NamedTuple):
    """For how far a mix of one body's shifts goes along a way, in each frame."""

    mix: Floats
    way: Floats
    value: Floats
    weight: Floats

    def reached(self, shifts: Floats) -> Floats:
        """By (frames, 3, 3) shifts."""
        return np.asarray(np.einsum("...s,...sx,...x->...", self.mix, shifts, self.way))


class Bounds:
    """Goals that only push. They are found again in each round, in the same order."""

    def __init__(self) -> None:
        self._found: list[Goal] = []
        self._before: list[Goal] = []
        self._shifts: Floats = np.zeros(0)

    @property
    def goals(self) -> list[Goal]:
        """One of the round before lasts while it is broken, as a soft one is that is needed."""
        kept = (
            b._replace(weight=b.weight * (b.reached(self._shifts) < b.value)) for b in self._before
        )
        return [*kept, *self._found]

    def next_round(self, shifts: Floats) -> None:
        self._before, self._found, self._shifts = self._found, [], shifts

    def add(self, push: Goal) -> None:
        """Its value is how much further the mix must go. Once pushed, it holds while near."""
        place = len(self._found)
        has_pushed = place < len(self._before) and self._before[place].weight > 0.0
        is_needed = push.value > -_NEAR_M * has_pushed
        value = push.reached(self._shifts) + push.value
        self._found.append(push._replace(value=value, weight=push.weight * is_needed))


class ShiftPaths:
    """A body has three shifts in metres: its trunk's, and each foot's. A *mix* of them is a (3,) or
    (frames, 3) array of shares."""

    def __init__(self, frames: int, bodies: int) -> None:
        self.drag = np.zeros((frames, bodies, 3, 3))
        """On each one's step to the next frame."""
        self.inertia = np.zeros((bodies, 3, 3))
        self.carried = np.zeros((frames, bodies, 3, 3))
        """The part of each that those two do not act on."""
        self._stiffness = np.zeros((frames, 9 * bodies, 9 * bodies))
        self._force = np.zeros((frames, 9 * bodies))

    def fork(self) -> "ShiftPaths":
        """With the goals so far, to add others to for one solve."""
        other = copy(self)
        other._stiffness, other._force = self._stiffness.copy(), self._force.copy()
        return other

    def pull(
        self, mixes: dict[int, ArrayLike], way: ArrayLike, goal: ArrayLike, weight: ArrayLike
    ) -> None:
        """Add a goal for how far a mix, by body, goes along a direction. All may vary by frame."""
        frames = len(self._force)
        row = np.zeros_like(self.drag)
        for body, mix in mixes.items():
            row[:, body] = np.asarray(mix)[..., :, None] * np.asarray(way)[..., None, :]
        weights = np.broadcast_to(np.asarray(weight, float), frames)
        used = np.flatnonzero(weights > 0.0)
        row = row.reshape(frames, -1)[used]
        weighted = weights[used, None] * row
        self._stiffness[used] += weighted[:, :, None] * row[:, None, :]
        self._force[used] += weighted * np.broadcast_to(np.asarray(goal), frames)[used, None]

    def pull_level(self, mixes: dict[int, ArrayLike], goal: Floats, weight: ArrayLike) -> None:
        """Likewise along the floor, to (frames, 3)."""
        for axis in (0, 2):
            self.pull(mixes, np.eye(3)[axis], goal[..., axis], weight)

    def solved(self) -> Floats:
        """(frames, bodies, 3, 3)."""
        frames, size = self._force.shape
        stiffness, diagonal = self._stiffness.copy(), np.arange(size)
        stiffness[:, diagonal, diagonal] *= 1.0 + 1e-6
        stiffness[:, diagonal, diagonal] += _FIRMNESS
        stiffness = stiffness.astype(np.float32)
        values = np.linalg.solve(stiffness.astype(float), self._force[..., None])[..., 0]
        path = smoothest_path(
            values - self.carried.reshape(frames, -1),
            stiffness[:, *np.tril_indices(size)],
            self.inertia.ravel(),
            self.drag.reshape(frames, -1),
        )
        return path.reshape(self.carried.shape) + self.carried
