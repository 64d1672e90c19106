"""Small good files, and the damage that is done to them."""

import copy
import json
import re
import struct
from collections.abc import Iterator
from functools import cache
from random import Random

import numpy as np

from tests.io import figures, files, packed

_BYTES = b'\0\1\x7f\x80\xff\r\n\t {}[]",:-.019e'
_WORDS = re.split(
    " ",
    "0 -0 1 -1 2 3 7 1e-5 1e-30 1e-320 3600 1e6 1e11 -1e12 1e39 1e999 1e9999999999 nan -inf "
    "0x10 1_0 1,5 . - 1e \u0663 sNaN 1e-999999999 99999999999999999999 { } : # // "
    "ROOT JOINT End Site OFFSET CHANNELS MOTION Frames: Frame Time: Xposition Yscale ",
)
_NUMBERS = (0, 1, -1, 2, 3, 4, 5, 6, 255, 65535, 5120, 5121, 5123, 5125, 5126, 10**7, 2**31, 2**64)
_FLOATS = (0.0, -1.0, 0.5, 1e-30, 1e-7, 3e3, 1e6, 9e11, -9e11, 3e38, np.nan, np.inf)
_OTHERS = (None, True, "", "\n\ud800", "VEC4", "SCALAR", "STEP", "CUBICSPLINE", "scale", "weights")
_ODDITIES = ([], [[]], [0, 0], [0] * 3, [0] * 4, [0] * 16, {}, 1e300, 10**400, "x.bin", "data:")


@cache
def seeds(reader: str) -> list[tuple[str, float, object]]:
    """(name, share of the inputs, content). The dear ones get a small share."""
    if reader == "bvh":
        moving = files.BVH.replace(
            "3 Xrotation Yrotation Zrotation", "3 Xposition Yscale Zrotation"
        )
        return [
            ("three joints.bvh", 0.5, files.BVH),
            ("odd channels.bvh", 0.2, moving),
            (
                "one line.bvh",
                0.15,
                re.sub(r"\n\s*([{}O])", r" \1", files.BVH).replace("\n", "\r\n"),
            ),
            ("humanoid.bvh", 0.15, figures.stick_bvh()),
        ]
    walking = figures.stick()
    walking.animate("go", (0, "translation", [0, 0.1], [[0, 1, 0], [0, 1, 1]]))
    return [
        ("everything.glb", 0.33, files.full_gltf()),
        ("everything.gltf", 0.15, files.full_gltf()),
        ("sparse and cubic.glb", 0.396, _sparse_and_cubic()),
        ("humanoid.glb", 0.03, walking),
        ("older.vrm", 0.025, figures.stick_vrm(0)),
        ("newer.vrm", 0.025, figures.stick_vrm(1)),
        ("motion.vrma", 0.04, figures.stick_vrma()),
        ("draco.glb", 0.002, packed.with_draco(files.Gltf())),
        ("meshopt.glb", 0.002, packed.with_meshopt(files.Gltf())),
    ]


def _sparse_and_cubic() -> files.Gltf:
    gltf = files.Gltf()
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.ones(3, "f4").tobytes())},
    }
    moves = {"count": 4, "type": "VEC3", "componentType": 5126, "sparse": sparse}
    gltf.primitive |= {"mode": 5, "targets": [{"POSITION": gltf.add("accessors", moves)}]}
    gltf.attributes["NORMAL"] = gltf.accessor([[0, 127, 0]] * 4, "i1", normalized=True)
    gltf.root["bufferViews"][-1]["byteStride"] = 3
    gltf.nodes[files.HEAD] |= {"mesh": 0, "scale": [1, -2, 1]}
    tracks = (
        (files.HIPS, "rotation", [0, 0.2], [files.turn(9, 0, 0)] * 6),
        (files.BODY, "weights", [0, 0.2], [0, 0, 1, 1, 1, 0]),
    )
    touch = {"limb": "a", "surface": "b", "start_s": 0, "end_s": 1, "miss_m": 0, "kept": True}
    mark = {"version": 1, "fps": 30, "frames": 7, "touches": [touch], "labels": {"level": 2}}
    gltf.animate("a", *tracks, interpolation="CUBICSPLINE")["extras"] = {"jostle": mark}
    return gltf


def damaged(reader: str, seed: int, index: int) -> tuple[str, bytes]:
    """The good file's name and its damaged bytes, which depend on the arguments alone."""
    chance, choices = Random(f"{reader} {seed} {index}"), seeds(reader)
    name, _, content = chance.choices(choices, [share for _, share, _ in choices])[0]
    kind = chance.choices(("values", "structure", "bytes", "cut"), (0.4, 0.4, 0.15, 0.05))[0]
    times = chance.choice((1, 1, 1, 2, 2, 3, 6))
    rounds, is_gentle = times if kind in ("values", "structure") else 0, kind == "values"
    if isinstance(content, str):
        for _ in range(rounds):
            content = (_revalued if is_gentle else _reworded)(chance, content)
        data = content.encode(chance.choice(["utf-8"] * 9 + ["utf-16"]))
    else:
        data = _restructured(chance, content, rounds, is_gentle, name.endswith(".gltf"))
    for _ in range(times if kind == "bytes" else 0):
        data = _scratched(chance, data)
    if kind == "cut":
        data = data[: chance.randrange(len(data))]
        if data.startswith(b"glTF") and len(data) > 12 and chance.random() < 0.5:
            data = data[:8] + struct.pack("<I", len(data)) + data[12:]  # as if it were whole
    return name, data


def _scratched(chance: Random, data: bytes) -> bytes:
    at, size = chance.randrange(len(data) or 1), chance.choice((1, 1, 4, 30))
    new, old = chance.choice(
        [
            (bytes([chance.choice(_BYTES)]), 1),
            (bytes([chance.choice(_BYTES)]), 1),
            (bytes(byte ^ 1 << chance.randrange(8) for byte in data[at : at + 1]), 1),
            (chance.randbytes(size), size),
            (b"", size),
            (data[at : at + size], 0),
        ]
    )
    return data[:at] + new + data[at + old :]


def _revalued(chance: Random, text: str) -> str:
    """Still BVH, but with lengths and angles that no body has."""
    numbers = list(re.finditer(r"(?<!\S)(?<!CHANNELS )[-\d]\S*", text))
    at = chance.randrange(len(numbers))
    value = str(chance.choice(_FLOATS[:-3]))
    for number in reversed(numbers[at : at + chance.choice((1, 1, 3, 12, 60))]):
        text = text[: number.start()] + value + text[number.end() :]
    return text


def _reworded(chance: Random, text: str) -> str:
    roll = chance.random()
    if roll < 0.65:
        words = list(re.finditer(r"(?<!\S)[-\d]\S*" if roll < 0.45 else r"\S+", text))
        start, end = chance.choice(words).span() if words else (0, 0)
        return text[:start] + chance.choice(_WORDS[:14] if roll < 0.3 else _WORDS) + text[end:]
    if roll < 0.72:  # every bone, or every value, at once
        return re.sub(chance.choice((r"(?<=OFFSET )\S+", r"\b0\b")), chance.choice(_WORDS), text)
    lines = text.splitlines(keepends=True) or [""]
    at, size = chance.randrange(len(lines)), chance.choice((1, 1, 2, 4, 9))
    taken = lines[at : at + size]
    lines[at : at + size] = taken * chance.choice((0, 0, 2, 40))
    if chance.random() < 0.3:
        lines.insert(chance.randrange(len(lines) + 1), "".join(taken))
    return "".join(lines)


def _restructured(
    chance: Random, good: files.Gltf, rounds: int, is_gentle: bool, as_text: bool
) -> bytes:
    gltf = copy.copy(good)
    buffer = {"byteLength": len(gltf.binary)}
    gltf.root = json.loads(json.dumps({"buffers": [buffer]} | good.root))
    first = gltf.root["buffers"][0]
    for _ in range(rounds):
        if chance.random() < 0.25:
            at = 4 * chance.randrange(len(gltf.binary) // 4)
            word = struct.pack("<f", chance.choice(_FLOATS))
            gltf.binary = gltf.binary[:at] + word + gltf.binary[at + 4 :]
        elif is_gentle:
            _change_number(chance, gltf.root)
        else:
            _change_value(chance, gltf.root)
    if not as_text:
        return gltf.glb()
    first.setdefault("uri", files.data_uri(gltf.binary))
    return json.dumps(gltf.root).encode()


def _change_number(chance: Random, root: dict) -> None:
    """Still well formed, but with an absurd transform or a reference to the wrong thing."""
    if chance.random() < 0.5:
        key = chance.choice(("translation", "scale", "rotation", "matrix"))
        size = {"rotation": 4, "matrix": 16}.get(key, 3)
        values = chance.choices((1.0, *_FLOATS[:-3]), k=chance.choice((1, 2)))
        chance.choice(root["nodes"])[key] = chance.choices(values, k=size)
    else:
        holder, key = chance.choice([(h, k) for h, k in _slots(root) if type(h[k]) in (int, float)])
        is_index = type(holder[key]) is int
        holder[key] = (
            chance.randint(0, abs(holder[key]) + 1) if is_index else chance.choice(_FLOATS)
        )


def _change_value(chance: Random, root: dict) -> None:
    slots = list(_slots(root))
    (holder, key), roll = chance.choice(slots), chance.random()
    if roll < 0.15:
        del holder[key]
    elif roll < 0.3:  # a value that is right somewhere else
        alike = [h[k] for h, k in slots if type(h[k]) is type(holder[key])]
        holder[key] = copy.deepcopy(chance.choice(alike))
    elif roll < 0.35 and isinstance(holder, list):
        holder += copy.deepcopy([holder[key]] * chance.choice((1, 20)))
    elif roll < 0.4 and isinstance(holder, dict):
        holder[chance.choice((*holder, "\x1b\n"))] = chance.choice((holder.pop(key), 1))
    elif roll < 0.75 and type(holder[key]) in (int, float):
        holder[key] = chance.choice(chance.choice((_NUMBERS[:8], _NUMBERS, _FLOATS)))
    else:
        holder[key] = copy.deepcopy(chance.choice((*_NUMBERS[:4], *_OTHERS, *_ODDITIES)))


def _slots(value: object) -> Iterator[tuple]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from _slots(value[key])
