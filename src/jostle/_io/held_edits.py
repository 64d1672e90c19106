"""The `held` of an edits file: what is put into a performer's hands."""

from pydantic import Field

from jostle._io.authored_yaml import Strict


class HeldEdit(Strict):
    use: str = Field(description="a glTF, FBX or OBJ file, or builtin:NAME")
