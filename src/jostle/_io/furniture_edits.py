"""The `furniture` of an edits file: what stands in for the supports that a take shows."""

from pydantic import Field

from jostle._io.authored_yaml import Strict


class FurnitureEdit(Strict):
    support: str = Field(alias="for", description="a support that `inspect` lists, such as seat 1")
    use: str = Field(description="a glTF, FBX or OBJ file, or builtin:NAME")
