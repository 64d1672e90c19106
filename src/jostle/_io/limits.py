"""How much a file may ask for. Each limit is checked before the memory is taken."""

from jostle._core.errors import FormatError

MAX_FILE_BYTES = 2**31
MAX_HIERARCHY_BYTES = 2**24
MAX_JOINTS = 20_000
MAX_DEPTH = 1_000
MAX_FRAMES = 5_000_000
MAX_UNKEYED_FRAMES = 250_000
"""In a glTF clip with under one key time to 100 frames: its bytes do not vouch for more."""
MAX_KEYS = 100_000_000
"""Frames times animated joints, in one clip."""
MAX_ELEMENTS = 20_000_000
"""Vertices in a character, and likewise triangles."""
MAX_ARRAY_VALUES = 100_000_000
"""Numbers in one NumPy array."""
MAX_ARRAYS = 1_000
MAX_POSITION_FRAMES = 500_000
MAX_TAKES = 10_000
"""In one batch of positions."""
MAX_MAGNITUDE = 1e12
"""Of any number. Larger ones are damage, and their products would overflow."""


def check_limit(place: str, count: float, limit: int, things: str) -> None:
    """Refuse a count above its limit. `place` names the file and where in it."""
    if not count <= limit:
        raise FormatError(
            f"{place}: {count:,.0f} {things} is over the limit of {limit:,}; export a smaller part"
        )
