"""A `.npy` or `.npz` file to a character, in the file's own units and axes."""

from pathlib import Path

from jostle._core.character import Character
from jostle._core.errors import FormatError
from jostle._io.arrays.numpy_file import stored_arrays
from jostle._io.arrays.smpl.reader import read_smpl


def read_arrays(path: Path) -> Character:
    """The names and shapes of its arrays decide what kind of motion it is."""
    arrays = stored_arrays(path)
    if (smpl := read_smpl(path, arrays)) is not None:
        return smpl
    found = ", ".join(f"{name} {each.shape}".strip() for name, each in arrays.items())
    raise FormatError(f"{path.name}: it holds no motion, only {found:.200}; save joint positions")
