"""Which jostle this is. Two checkouts can share a version number and give different results."""

import hashlib
from functools import cache
from pathlib import Path

from jostle._core.version import VERSION

_PACKAGE = Path(__file__).parents[2]


def this_release() -> str:
    """Such as `0.1.0+3fa2c41b09de`."""
    return f"{VERSION}+{_code_checksum(_PACKAGE)}"


@cache
def _code_checksum(package: Path) -> str:
    """The same on every system, whatever line endings the checkout has."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        code = (package / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(b"\0".join([name.encode(), code, b""]))
    return digest.hexdigest()[:12]
