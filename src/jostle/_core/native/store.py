"""The files of machine code. A cache that cannot be read or written only costs time."""

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

FOLDER_VARIABLE = "JOSTLE_CACHE_DIR"
_BESIDE_PACKAGE = Path(__file__).parents[2] / "__pycache__" / "kernels"
_VERSION = 1
_OUTDATED_KEPT = 4  # of each kernel, for other installs that share the folder
_ABANDONED_S = 3600.0


class Key(NamedTuple):
    kernel: str
    stamp: str
    variant: str
    """A checksum of the argument types and the processor."""

    @property
    def file_name(self) -> str:
        return f"{self.kernel}-{self.stamp}-{self.variant}.kernel"


class Code(NamedTuple):
    """An object file, and how to call it. `Code()` records that the kernel needs numba."""

    image: bytes = b""
    symbol: str = ""
    result: str = ""
    """The `struct` format of what it returns."""
    returns_tuple: bool = False


def folders() -> list[Path]:
    """Where code is looked for. It is written to the first that allows it."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return [Path(chosen)]
    try:
        return [_BESIDE_PACKAGE, user_cache() / "jostle" / "kernels"]
    except RuntimeError:  # an account with no home
        return [_BESIDE_PACKAGE]


def read(key: Key) -> Code | None:
    for folder in folders():
        with suppress(OSError, ValueError, TypeError):
            data = (folder / key.file_name).read_bytes()
            if data[:4] == _crc(data[4:]):
                header, _, image = data[4:].partition(b"\n")
                fields = json.loads(header)
                if fields.pop("version", None) == _VERSION:
                    return Code(image, **fields)
    return None


def write(key: Key, code: Code) -> None:
    """Other processes see the whole file or none of it."""
    fields = {"version": _VERSION, **code._asdict()}
    del fields["image"]
    data = json.dumps(fields).encode() + b"\n" + code.image
    for folder in folders():
        draft = folder / f"{os.urandom(8).hex()}.kernel-draft"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_crc(data) + data)
            draft.replace(folder / key.file_name)
        except OSError:
            with suppress(OSError):
                draft.unlink()
        else:
            with suppress(OSError):  # another process may be pruning too
                _prune(folder, key)
            return


def _prune(folder: Path, key: Key) -> None:
    others = [path for path in folder.glob(f"{key.kernel}-*.kernel") if key.stamp not in path.name]
    for path in sorted(others, key=lambda path: -path.stat().st_mtime)[_OUTDATED_KEPT:]:
        path.unlink()
    for path in folder.glob("*.kernel-draft"):
        if path.stat().st_mtime < time.time() - _ABANDONED_S:
            path.unlink()


def _crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def user_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
