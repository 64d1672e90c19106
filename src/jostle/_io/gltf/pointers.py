"""`KHR_animation_pointer` channels on nodes, restated as the plain channels that they equal."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._io import limits
from jostle._io.gltf.accessors import FLOAT, WIDTHS, bounds_of, layout_of, read_floats
from jostle._io.gltf.document import Document, drop_declarations
from jostle._io.gltf.draft import add_channel
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.morphs import stated_weights
from jostle._io.gltf.samplers import interpolate, interpolation_of, key_times_of, sampler_of
from jostle._io.gltf.timing import frame_grid, time_error_s

_EXTENSION = "KHR_animation_pointer"
_ON_NODE = re.compile(r"/nodes/(\d{1,9})/(translation|rotation|scale|weights(?:/(\d{1,9}))?)")


def with_plain_channels(document: Document) -> Document:
    """It takes over the given document's JSON. Pointers at materials and the like are left."""
    top = document.top
    animations = top.children("animations")
    if not any(True for animation in animations for _ in _pointing(animation)):
        return document
    document = replace(document, buffers=list(document.buffers))
    for animation in animations:
        single: dict[int, dict[int, Entry]] = {}  # node to morph target to channel
        for channel, pointer in list(_pointing(animation)):
            if found := _ON_NODE.fullmatch(pointer):
                node = int(found[1])
                if node >= (count := len(top.children("nodes"))):
                    raise channel.error(f"it points at node {node}, but there are {count}")
                if found[3] is not None:
                    single.setdefault(node, {})[int(found[3])] = channel
                    continue
                channel.data["target"] = {"node": node, "path": found[2]}
                sampler = sampler_of(channel, animation.children("samplers"))
                # A pointer's values may be whole numbers, which a plain channel's may not.
                if sampler.follow("output", "accessors").integer("componentType") != FLOAT:
                    values = read_floats(document, sampler, "output", *WIDTHS)
                    sampler.data["output"] = _added(document, values)
        for node, channels in single.items():
            _join_weights(document, animation, node, channels)
    if not any(True for animation in animations for _ in _pointing(animation)):
        drop_declarations(top, _EXTENSION)
    return document


def _pointing(animation: Entry) -> Iterator[tuple[Entry, str]]:
    """The channels that have a pointer. Faults in the others are for the clip's reader to find."""
    channels = animation.data.get("channels")
    for index, channel in enumerate(channels if isinstance(channels, list) else ()):
        target = channel.get("target") if isinstance(channel, dict) else None
        if isinstance(target, dict) and target.get("path") == "pointer":
            entry = replace(
                animation, data=channel, pointer=f"{animation.pointer}/channels/{index}"
            )
            yield entry, entry.child("target", "extensions", _EXTENSION).text("pointer")


def _join_weights(
    document: Document, animation: Entry, node: int, channels: dict[int, Entry]
) -> None:
    """Put one channel for all of a node's morph targets in place of one for each."""
    holder = document.top.lookup("nodes", node)
    rests = stated_weights(holder) if "mesh" in holder else []
    tracks = {}
    for slot, channel in channels.items():
        if slot >= len(rests):
            raise channel.error(f"it points at morph target {slot}, but there are {len(rests)}")
        sampler = sampler_of(channel, animation.children("samplers"))
        kind, per_key = interpolation_of(sampler)
        keys = key_times_of(document, sampler)
        stored = read_floats(document, sampler, "output", "SCALAR")
        if len(stored) != per_key * len(keys):
            raise sampler.error(f"it has {len(stored)} values for {len(keys)} {kind} keys")
        tracks[slot] = keys, stored, kind
    key_times = [keys for keys, _, _ in tracks.values()]
    kinds = {kind for _, _, kind in tracks.values()}
    if kinds not in ({"LINEAR"}, {"STEP"}):  # then the keys alone do not give the curves
        start_s, fps, frames = frame_grid(key_times)
        limits.check_limit(animation.place, frames, limits.MAX_FRAMES, "frames")
        key_times.append((start_s + np.arange(frames) / fps).astype(np.float32))
    times = np.unique(np.concatenate(key_times))
    error_s = time_error_s(times[-1])
    times = times[np.append(True, np.diff(times) > error_s)]
    limits.check_limit(animation.place, len(times) * len(rests), limits.MAX_KEYS, "keys")
    weights = np.tile(rests, (len(times), 1))
    for slot, track in tracks.items():
        weights[:, slot] = interpolate(*track, times, error_s)[:, 0]

    joined = {id(each.data) for each in channels.values()}
    animation.data["channels"] = [c for c in animation.data["channels"] if id(c) not in joined]
    stored_keys = {
        "input": _added(document, times[:, None]),
        "output": _added(document, weights.reshape(-1, 1)),
        "interpolation": "STEP" if kinds == {"STEP"} else "LINEAR",
    }
    add_channel(animation.data, node, "weights", stored_keys)


def _added(document: Document, values: Floats) -> int:
    """A new accessor of (count, width) values, in a buffer of its own."""
    root, stored = document.top.data, values.astype("<f4")
    size = {"byteLength": stored.nbytes}
    root.setdefault("buffers", []).append(dict(size))
    root.setdefault("bufferViews", []).append({"buffer": len(document.buffers)} | size)
    document.buffers.append(stored.tobytes())
    view = {"bufferView": len(root["bufferViews"]) - 1}
    root["accessors"].append(view | layout_of(stored) | bounds_of(stored))
    return len(root["accessors"]) - 1
