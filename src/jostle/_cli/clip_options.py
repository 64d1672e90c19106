"""The options that `retarget` and `batch` share, each declared once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Method(StrEnum):
    CONTACT = "contact"
    DIRECT = "direct"


class Loop(StrEnum):
    AUTO = "auto"
    YES = "yes"
    NO = "no"

    @property
    def verdict(self) -> bool | None:
        """As the `loop` argument of `retarget` takes it."""
        return None if self is Loop.AUTO else self is Loop.YES


class RootMotion(StrEnum):
    KEEP = "keep"
    IN_PLACE = "in-place"
    ROOT_BONE = "root-bone"


MethodOption = Annotated[
    Method, typer.Option("--method", help="contact keeps touches; direct only copies rotations.")
]
FpsOption = Annotated[
    float | None, typer.Option("--fps", metavar="N", help="Frame rate; the motion's by default.")
]
AllClipsOption = Annotated[
    bool, typer.Option("--all-clips", help="Take every clip of the motion, under its own name.")
]
LoopOption = Annotated[
    Loop, typer.Option("--loop", help="Whether the result must loop; auto looks at the motion.")
]
RootMotionOption = Annotated[
    RootMotion,
    typer.Option(
        "--root-motion",
        help="Keep the travel on the hips, take it out, or move it to the bone above them.",
    ),
]
KeepHeightOption = Annotated[
    bool,
    typer.Option("--keep-height", help="Leave the body at the motion's height, even in mid-air."),
]
AnimationOnlyOption = Annotated[
    bool, typer.Option("--animation-only", help="Write the bones and new clips, with no meshes.")
]
WrinklesOption = Annotated[
    bool, typer.Option("--wrinkles", help="Fold the clothes too, as `jostle wrinkle` does.")
]
WrinkleSpecOption = Annotated[
    Path | None,
    typer.Option("--wrinkle-spec", metavar="FILE", help="Fold the clothes as this spec says."),
]
KeyErrorOption = Annotated[
    float | None,
    typer.Option(
        "--key-error-mm",
        metavar="MM",
        help="Drop keys while no joint or skin moves by more than this. Try 1.",
    ),
]
