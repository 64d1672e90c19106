"""A touch that a retarget found and tried to keep, and how a clip was made."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from jostle._core.names import printable

Edit: TypeAlias = Literal["pinned", "weakened", "ignored"]
Outcome: TypeAlias = Literal["kept", "missed", "weakened", "ignored"]

PARTNERS = "partner's "
"""Comes before the name of a surface that is another person's."""
FLOOR = "floor"


@dataclass(frozen=True)
class Touch:
    """A span of time in which the performer touched something, and how the result did.

    It is measured on the two real skins, by the rule of `jostle check`.
    """

    limb: str
    """"left hand" or "right hand". On a set also "seat", "back", or a knee, foot or elbow."""
    surface: str
    """A body part, such as "head", "left thigh" or "partner's torso"; "floor"; or a prop."""
    start_s: float
    end_s: float
    miss_m: float
    """The gap left on the character: the widest if the touch is missed, and else that at
    `worst_s`. It is 0 when they touch."""
    kept: bool
    """False when the hand is away for long enough to show, and for an ignored touch."""
    edit: Edit | None = None
    """What an edits file did to it."""
    worst_s: float | None = None
    """When `miss_m` was measured."""
    sunk: bool = False
    """It is missed because the arm is inside the trunk, or the limb in the set. `miss_m` is how
    deep."""
    partner: str | None = None
    """Whose surface it is, by its name in the cast, where there are several partners."""
    on_set: bool = False
    """The surface is a prop's name."""
    stray: bool = False
    """It is no touch of the performer's, but a spell in which that part is inside the set, or
    under its floor."""
    held: bool = False
    """It is a grip on a thing that is carried or, if not `on_set`, was let go for one."""

    @property
    def outcome(self) -> Outcome:
        """A touch that an edit let go is neither kept nor missed."""
        if self.edit == "weakened" or self.edit == "ignored":
            return self.edit
        return "kept" if self.kept else "missed"

    @property
    def under_floor(self) -> bool:
        return self.stray and self.surface == FLOOR

    @property
    def on_partner(self) -> bool:
        return self.surface.startswith(PARTNERS) and not self.on_set


def miss_text(touch: Touch) -> str:
    when = "" if touch.worst_s is None else f" at {touch.worst_s:.2f} s"
    size_cm = round(100 * touch.miss_m, 1 if touch.miss_m < 0.1 else 0)
    if touch.on_set:
        how = "under the" if touch.under_floor else "inside" if touch.sunk else "from"
        return f"the {touch.limb} is {size_cm:g} cm {how} {printable(touch.surface)}{when}"
    place = f"{PARTNERS * touch.on_partner}body" if touch.sunk else touch.surface
    if touch.partner is not None:
        place = f"{place.removeprefix(PARTNERS)} of {printable(touch.partner)}"
    if touch.sunk:
        return f"the {touch.limb} or forearm is {size_cm:g} cm inside the {place}{when}"
    return f"the {touch.limb} is {size_cm:g} cm from the {place}{when}"


class Hold(NamedTuple):
    """A span in which a limb is on something, as whoever acted it knows without measuring."""

    limb: str
    surface: str
    start_s: float
    end_s: float
    grips: bool = False
    """It carries the thing."""
    partner: str | None = None


class Making(NamedTuple):
    """What jostle knows of a clip that it wrote."""

    method: str = ""
    """"contact" or "direct", with "duet " before it for several people; empty if unknown."""
    source_start_s: float | None = None
    """Where in its source the clip starts."""
