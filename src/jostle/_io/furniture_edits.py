"""The `furniture` of an edits file: what stands in for the supports that a take shows."""

from pydantic import Field

from jostle._io.authored_yaml import Strict

_CM = "cm, up to 200"


class _Nudge(Strict):
    left: float = Field(0.0, ge=-200, le=200, description=_CM)
    right: float = Field(0.0, ge=-200, le=200, description=_CM)
    forward: float = Field(0.0, ge=-200, le=200, description=_CM)
    back: float = Field(0.0, ge=-200, le=200, description=_CM)


class FurnitureEdit(Strict):
    support: str = Field(alias="for", description="a support that `inspect` lists, such as seat 1")
    use: str | None = Field(None, description="a glTF, FBX or OBJ file, or builtin:NAME")
    height: float | None = Field(None, gt=0, description="cm from the floor to a seat or a top")
    rise: float | None = Field(None, gt=0, description="cm from one step up to the next")
    going: float | None = Field(None, gt=0, description="cm from one step's edge along to the next")
    scale: float | None = Field(None, gt=0, description="a number above 0; 1 is the model's size")
    offset: _Nudge | None = Field(None, description="cm by direction, such as {back: 5, left: 2}")
    turn: float = Field(0.0, ge=-360, le=360, description="degrees, anticlockwise from above")
    who: str | None = Field(None, description="a name in the result's cast, or a number from 1")
