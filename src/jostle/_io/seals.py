"""How jostle knows a result of its own that nobody has changed: by a digest of its content.

Where the format has room the digest is sealed into the file, and travels with it. The digests of
other results are kept in the user's cache folder, each as the name of an empty file.
"""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from jostle._core.native.store import user_cache

RECORD_VARIABLE = "JOSTLE_RECORD_DIR"
_MARK, _DIGITS = "jostle-seal-1:", 32
BLANK_SEAL = _MARK + "0" * _DIGITS
"""A model's writer leaves this near the start of the file, to be filled in."""
_SEAL = re.compile(f"{_MARK}[0-9a-f]{{{_DIGITS}}}".encode())
_MODELS = (".glb", ".gltf", ".vrm", ".vrma", ".fbx")
_TEXT = (".html", ".htm", ".bvh", ".csv", ".json", ".yaml", ".yml", ".svg", ".tex")
_HEAD_BYTES, _BLOCK_BYTES = 1 << 16, 1 << 20


def _png_chunk(content: bytes) -> bytes:
    return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))


# How each format spells a comment, and the bytes that must stay last in its files.
_COMMENTS: dict[str, tuple[Callable[[bytes], bytes], bytes]] = {
    ".png": (lambda text: _png_chunk(b"tEXtComment\0" + text), _png_chunk(b"IEND")),
    ".gif": (lambda text: b"!\xfe%c%b\0" % (len(text), text), b";"),
    ".mp4": (lambda text: struct.pack(">I4s", 8 + len(text), b"free") + text, b""),
    **dict.fromkeys((".html", ".htm", ".svg"), (lambda text: b"<!-- %b -->" % text, b"")),
}


def seal(draft: Path, suffix: str, kind: str) -> None:
    """Make a finished file known as a result of this kind. `suffix` is that of its final name."""
    suffix = suffix.lower()
    with draft.open("r+b") as file:
        if not kind and suffix in _COMMENTS:
            ending = _COMMENTS[suffix][1]
            file.seek(max(draft.stat().st_size - len(ending), 0))
            if file.read() == ending:
                file.seek(-len(ending), os.SEEK_END)
                file.write(_spelt(suffix, BLANK_SEAL) + ending)
        if not kind and (span := _span(file, suffix)):
            digest = _digest(file, suffix, kind, span)
            file.seek(span.start)
            file.write(_spelt(suffix, _MARK + digest))
            return
        digest = _digest(file, suffix, kind)
    with suppress(OSError, RuntimeError):  # with no home, a second run needs --overwrite
        _record().mkdir(parents=True, exist_ok=True)
        (_record() / digest).touch()


def is_untouched(path: Path, kind: str = "") -> bool:
    """Whether the file is just as `seal` left it, under whatever name and in whatever folder."""
    suffix = path.suffix.lower()
    try:
        with path.open("rb") as file:
            if not kind and (span := _span(file, suffix)):
                digest = _digest(file, suffix, kind, span)
                file.seek(span.start)
                return file.read(len(span)) == _spelt(suffix, _MARK + digest)
            return (_record() / _digest(file, suffix, kind)).exists()
    except (OSError, RuntimeError):
        return False


def _spelt(suffix: str, text: str) -> bytes:
    return _COMMENTS[suffix][0](text.encode()) if suffix in _COMMENTS else text.encode()


def _span(file: IO[bytes], suffix: str) -> range | None:
    """The bytes of the file's seal, if it has one."""
    size = len(_spelt(suffix, BLANK_SEAL))
    if suffix in _COMMENTS:
        start = file.seek(0, os.SEEK_END) - len(_COMMENTS[suffix][1]) - size
        file.seek(max(start, 0))
        return range(start, start + size) if start > 0 and _MARK.encode() in file.read() else None
    file.seek(0)
    found = _SEAL.search(file.read(_HEAD_BYTES)) if suffix in _MODELS else None
    return None if found is None else range(*found.span())


def _digest(file: IO[bytes], suffix: str, kind: str, without: range = range(0)) -> str:
    """Line endings are no part of it, since git changes them."""
    digest = hashlib.sha256(kind.encode() + b"\0")
    for start, end in ((0, without.start), (without.stop, file.seek(0, os.SEEK_END))):
        file.seek(start)
        for at in range(start, end, _BLOCK_BYTES):
            block = file.read(min(_BLOCK_BYTES, end - at))
            digest.update(block.replace(b"\r", b"") if suffix in _TEXT else block)
    return digest.hexdigest()[:_DIGITS]


def _record() -> Path:
    return Path(os.environ.get(RECORD_VARIABLE) or user_cache() / "jostle" / "results-1")
