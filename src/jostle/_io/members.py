"""Naming one of a file's several people."""

import os
from contextlib import suppress
from pathlib import Path

from jostle._io.atomic import FilePath

MEMBER = "#"
"""Between a file and the name or number of one of its people."""


def file_and_member(path: FilePath) -> tuple[Path, str | None]:
    """`scene.glb#ann` names a member, unless a file has that very name."""
    text = os.fspath(path)
    marks = [at for at, letter in enumerate(text) if letter == MEMBER]
    with suppress(OSError):  # reading will say what is wrong with the path
        for at in marks if marks and not Path(text).exists() else ():
            if Path(text[:at]).is_file():
                return Path(text[:at]), text[at + 1 :]
    return Path(text), None
