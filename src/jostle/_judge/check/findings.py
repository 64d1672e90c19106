"""What a check reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._judge.measures.figures import Figures

Level: TypeAlias = Literal["error", "warning"]


@dataclass(frozen=True)
class Finding:
    """One fault over a span of time. Every field is a plain value, as `--json` prints it."""

    rule: str
    start_s: float
    end_s: float
    worst_s: float
    part: str
    """The label of a body part, such as "left forearm"."""
    size: float
    """At its worst. Centimetres are the character's own."""
    unit: Literal["cm", "deg", "ms", "levels"]
    limit: float
    """The size that would just pass."""
    message: str
    remedy: str
    level: Level = "error"
    clip: str = ""
    in_source: bool = False
    """The source has the same fault at the same time, so retargeting did not bring it."""
    character: str = ""
    """In a scene, the member whose fault it is."""


@dataclass(frozen=True, eq=False)
class Plot:
    """What one rule looked at, over time."""

    rule: str
    title: str
    unit: str
    times_s: Floats
    series: Mapping[str, Floats]
    """Values at those times, by body part; NaN where there is nothing to measure."""
    limit: float


@dataclass(frozen=True, eq=False)
class Report:
    """The check of one clip."""

    clip: str
    findings: tuple[Finding, ...]
    """In order of time."""
    figures: Figures
    """The measures as sums, which `pooled` adds over clips."""
    plots: tuple[Plot, ...]
    character: Character
    """As it was checked: upright on y = 0, with a skin, and with this clip alone."""
    source: Character | None = None
    """Likewise, and cut to the span that was compared."""
    source_start_s: float | None = None
    travel_m_s: float | None = None
    """The speed that a clip in place implies; None for any other."""
    notes: tuple[str, ...] = ()
    """What was assumed, where that changes what is reported."""
    member: str = ""
    """Its name in a scene."""

    @property
    def measures(self) -> dict[str, float | None]:
        """Those of docs/reference/measures.md by name; None where nothing was counted."""
        return self.figures.means()

    @property
    def passed(self) -> bool:
        return all(finding.level != "error" for finding in self.findings)
