"""The `held` of an edits file: what is put into a performer's hands."""

from typing import Literal

from pydantic import Field

from jostle._io.authored_yaml import Strict

_SOMEONE = "a name in the result's cast, or a number from 1"
_SECONDS = "seconds into the take, from 0 up"


class HeldEdit(Strict):
    use: str = Field(description="a glTF, FBX or OBJ file, or builtin:NAME")
    hold: str | None = Field(None, alias="for", description="one that `inspect` lists, as held 1")
    scale: float | None = Field(None, gt=0, le=1000, description="a factor above 0")
    size: float | None = Field(
        None, gt=0, le=10, description="its longest side in metres, up to 10"
    )
    hand: Literal["left", "right", "both"] | None = Field(None, description="left, right or both")
    start: float | None = Field(None, ge=0, description=_SECONDS)
    end: float | None = Field(None, ge=0, description=_SECONDS)
    reversed: bool = Field(False, description="true or false")
    sweeps: bool = Field(False, description="true or false")
    who: str | None = Field(None, description=_SOMEONE)
    to: str | None = Field(None, description=_SOMEONE)
    to_hand: Literal["left", "right"] | None = Field(None, description="left or right")
    at: float | None = Field(None, ge=0, description=_SECONDS)
