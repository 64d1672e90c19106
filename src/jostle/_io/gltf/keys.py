"""Clips to glTF animations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import TypeAlias

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.key_reduction import ThinnedClip
from jostle._core.mesh import MorphKey
from jostle._io.clip_notes import notes_of
from jostle._io.gltf.draft import Draft, Pack, add_channel
from jostle._io.gltf.entry import Json
from jostle._io.gltf.extras import noted

Target: TypeAlias = tuple[int, str]
"""A joint, and "translation", "rotation" or "scale"."""

ToNode: TypeAlias = Callable[[int, str, Floats], tuple[int, Floats]]
"""A joint's (keys, 3 or 4) values for a path, to its node and the values to store."""


def clip_tracks(clip: Clip) -> dict[Target, Floats]:
    """Views of a clip's (frames, 3 or 4) values."""
    turns = {(j, "rotation"): clip.rotations[:, i] for i, j in enumerate(clip.rotated.tolist())}
    moves = {(j, "translation"): clip.translations[:, i] for i, j in enumerate(clip.moved.tolist())}
    return turns | moves


def add_animations(
    draft: Draft,
    clips: Mapping[str, Clip],
    held: Iterable[Target],
    rest: Mapping[str, Floats],
    to_node: ToNode,
    morphs: Mapping[int, Mapping[MorphKey, float]],
) -> set[int]:
    """Append the clips, and give the nodes that they animate.

    Engines leave an unkeyed joint wherever the last clip put it. So each clip holds at `rest`
    the targets in `held`, and those that another of these clips animates. `morphs` gives the rest
    weights of nodes' morph targets, which are held likewise.
    """
    morphed = {key for clip in clips.values() for key in clip.morphed}
    morphs = {node: rests for node, rests in morphs.items() if not morphed.isdisjoint(rests)}
    targets = set(held).union(*(clip_tracks(clip) for clip in clips.values()))
    targets = targets or {(0, "rotation")}  # an animation needs at least one channel
    nodes: set[int] = set()
    pack = Pack(draft)
    for name, clip in clips.items():
        own, keys = clip_tracks(clip), clip.keys if isinstance(clip, ThinnedClip) else {}
        tracks = (
            (
                path,
                *to_node(joint, path, own.get((joint, path), rest[path][joint][None])),
                keys.get((joint, path)),
            )
            for joint, path in sorted(targets)
        )
        weights = (
            ("weights", node, node_weights(clip, rests), None) for node, rests in morphs.items()
        )
        animation = _animation(pack, clip, chain(tracks, weights))
        draft.add("animations", {"name": name} | animation)
        nodes |= {channel["target"]["node"] for channel in animation["channels"]}
    return nodes


def node_weights(clip: Clip, rests: Mapping[MorphKey, float]) -> Floats:
    """(frames, targets) for one node."""
    curves = dict(zip(clip.morphed, clip.weights.T, strict=False))
    columns = [np.broadcast_to(curves.get(key, rest), clip.frames) for key, rest in rests.items()]
    return np.column_stack(columns)


def _animation(
    pack: Pack, clip: Clip, tracks: Iterator[tuple[str, int, Floats, Ints | None]]
) -> Json:
    """Each track is a path, a node, its values, and the frames to key if not all."""
    times_s: Floats = np.linspace(0, clip.duration_s, clip.frames)
    animation: Json = {"channels": [], "samplers": []}
    most_keys = 0
    for path, node, values, keys in tracks:
        times = times_s
        if keys is not None:
            times, values = times[keys], values[keys]
        if path == "rotation":
            # Sums over four numbers are several times as quick with each in a row of its own.
            values = quat.continuous(quat.unit(np.asfortranarray(values, dtype=float)))
            values = values * _sign(values)
        times, values = ends_if_still(times, values)
        stored = values.reshape(-1, 1) if path == "weights" else values
        add_channel(animation, node, path, pack.add_keys(times, stored))
        most_keys = max(most_keys, len(times))
    thinned = {"keys": most_keys} if isinstance(clip, ThinnedClip) else {}
    return animation | {"extras": noted(notes_of(clip) | thinned)}


def _sign(turns: Floats) -> float:
    """That of a track's first w, unless the joint seems to be held still.

    Godot drops a track whose numbers are those of the bone's rest, and the bone then stays as a
    clip from another file left it. Its rest has a positive w if that is over 0.5, and otherwise
    a positive largest part. The same turn with the other sign is kept.
    """
    first = turns[0].tolist()
    is_still = all(abs(a - b) < 1e-4 for a, b in zip(first, turns[len(turns) // 2], strict=True))
    if not is_still:
        return 1.0 if first[3] >= 0 else -1.0
    leading = first[3] if abs(first[3]) > 0.5 else max(first[:3], key=abs)
    return -1.0 if leading > 0 else 1.0


def ends_if_still(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    """A track that never changes keeps only its first and last keys."""
    ends = [0, -1][: len(times_s)]
    return (times_s[ends], values[ends]) if (values == values[0]).all() else (times_s, values)
