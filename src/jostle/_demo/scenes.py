"""The demo's scenes, in the order of their tabs."""

from pathlib import Path
from typing import Protocol

from jostle._demo.comparison import Comparison
from jostle._viewer.values import Exhibit


class Scene(Protocol):
    """Anything that can write its files and show them."""

    @property
    def files(self) -> tuple[str, ...]:
        """The names of the files that `make` writes."""

    def make(self, folder: Path) -> Exhibit: ...


SCENES: tuple[Scene, ...] = (
    Comparison("belly-pat", "heavy", "Belly pat", "A slim performer pats their belly.", 40),
)
