"""What a calibration found. Every command imports this, so it imports the rest on demand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._core.character import Character

if TYPE_CHECKING:
    from jostle._body.likeness.model import Likeness


@dataclass(frozen=True)
class Measure:
    """One measure of the performer, and how well it is known."""

    metres: float
    spread_m: float
    """One standard deviation, under the fit's own assumptions. 0 for what was given."""
    basis: str
    """One of "tape", "touches", "skeleton" and "assumed"."""
    evidence: tuple[str, ...] = ()
    """The places on that part that were touched."""


@dataclass(frozen=True)
class Held:
    """A hand that was held on something."""

    hand: str
    place: str
    start_s: float
    end_s: float
    gap_m: float
    """From the hand to the fitted skin; negative inside it."""
    used: bool


@dataclass(frozen=True, eq=False)
class Calibration:
    """What `calibrate` found. `save` writes it as a body file."""

    measures: Mapping[str, Measure]
    holds: tuple[Held, ...]
    _likeness: "Likeness"
    _inputs: tuple[tuple[Path, str], ...] = field(default=(), repr=False)
    """The files that it was made from, which saving it must not replace."""

    @cached_property
    def character(self) -> Character:
        """The performer's body, as loading the saved file gives it."""
        from jostle._body.likeness.model import likeness_body

        return likeness_body(self._likeness, "performer")
