"""Tables and messages to datagrams."""

import struct
from collections.abc import Iterable, Sequence
from functools import cache

from pythonosc.osc_message_builder import build_msg

from jostle._core.arrays import Floats
from jostle._io.vmc.bones import NAMES, ROOT
from jostle._io.vmc.reading import BONE, BUNDLE, ROOT_POSE

AT_ONCE = BUNDLE + (1).to_bytes(8, "big")
"""The head of a bundle that is to be acted on when it arrives."""
_MOST_BYTES = 1400  # so that no network splits a datagram
_SIZE = struct.Struct(">i")


def message(address: str, *values: str | int | float) -> bytes:
    return build_msg(address, list(values)).dgram


def pose_messages(table: Floats, rows: Iterable[int], room: Sequence[float] = ()) -> list[bytes]:
    """The root, with the six numbers of `room` if there are any, and then these bones."""
    data, heads = table.astype(">f4").tobytes(), _bone_heads()
    root = _head(ROOT_POSE, "root", 7 + len(room)) + data[28 * ROOT :]
    bones = [heads[row] + data[28 * row : 28 * row + 28] for row in rows]
    return [root + struct.pack(f">{len(room)}f", *room), *bones]


def bundled(messages: Iterable[bytes], head: bytes = AT_ONCE) -> list[bytes]:
    """The messages in order, in as few bundles as will cross a network whole."""
    bundles: list[list[bytes]] = []
    free = 0
    for each in messages:
        size = len(each)
        if size + 4 > free:
            bundles.append([head])
            free = _MOST_BYTES - len(head)
        bundles[-1] += (_SIZE.pack(size), each)
        free -= size + 4
    return [b"".join(parts) for parts in bundles]


@cache
def _head(address: str, name: str, numbers: int) -> bytes:
    return message(address, name, *[0.0] * numbers)[: -4 * numbers]


@cache
def _bone_heads() -> tuple[bytes, ...]:
    return tuple(_head(BONE, name, 7) for name in NAMES)
