"""What a page shows, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.scene import Scene
from jostle._core.touch import Touch


@dataclass(frozen=True)
class Figure:
    """A headline number under a character, such as "touches kept", "97%"."""

    label: str
    value: str
    tone: Literal["plain", "good", "bad"] = "plain"


@dataclass(frozen=True)
class Mark:
    """A finding on the timeline."""

    rule: str
    start_s: float
    end_s: float
    part: str
    """A body part ("left hand"), a joint in words ("left elbow"), a role, or a joint's name."""
    size: str = ""
    """With its unit."""
    message: str = ""
    remedy: str = ""
    worst_s: float | None = None
    """Where a click lands; the middle of the span by default."""
    is_error: bool = True
    """False for a finding that is only a warning."""
    who: str = ""
    """In a scene, the name of the member whose part it is; by default the first."""


@dataclass(frozen=True, eq=False)
class Plot:
    """Curves over time that share a unit. NaN leaves a gap."""

    title: str
    unit: str
    times_s: Floats
    curves: Mapping[str, Floats]
    """By name, each (times,)."""
    limit: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Notes:
    """What is known about one clip."""

    figures: Sequence[Figure] = ()
    findings: Sequence[Mark] | None = None
    """None when the clip was not checked, and empty when it is clean."""
    plots: Sequence[Plot] = ()
    touches: Sequence[Touch] | None = None
    """By default, those that the clip carries."""


@dataclass(frozen=True, eq=False)
class Panel(Notes):
    """A character, with notes on the clip that it opens with, or a scene, with notes on it.

    A scene's members play their default clips and show those clips' touches.
    """

    character: Character | Scene
    label: str
    clip: str | None = None
    """The default clip if None, failing that the first, failing that the rest pose."""
    other_clips: Mapping[str, Notes] = field(default_factory=dict)
    """Further clips to offer in a menu."""


@dataclass(frozen=True, eq=False)
class Exhibit:
    """Panels that play side by side. A page with several has a tab for each."""

    panels: Sequence[Panel]
    title: str = ""
    caption: str = ""
    start_s: float = 0.0
    angle_deg: float | None = None
    """The opening view: 0 shows the front, 90 the left side. By default it is 20, or side-on
    (0) if there is a scene."""
    close_up: bool = False
    """Open on the upper body."""


def opening_clip(character: Character, name: str | None) -> str | None:
    """The clip that a panel starts with; None for a character that has none."""
    return name or character.default_clip or next(iter(character.clips), None)
