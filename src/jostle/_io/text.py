"""Bytes as text, for the files that do not say how they are encoded."""

import re

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")
# Plain words, numbers and padding say nothing about the encoding, and would outvote a few names.
# They go in pairs of bytes, which keeps UTF-16 in step.
_UNINFORMATIVE = re.compile(rb"(?:^|(?<=[\x01-?]))(?:[\x01-~]{2})*[\x01-~][\x01-?]|\0{3,}")


def encoding_of(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:
        return "utf-8"
    import chardet  # plain files are spared its start-up

    sample = _UNINFORMATIVE.sub(b"", data.rstrip(b"\0\x1a"))
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def decoded(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
