"""Animations to evenly sampled clips."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.errors import warn
from jostle._core.mesh import MorphKey
from jostle._core.series import blocks
from jostle._io import limits
from jostle._io.clip_notes import with_notes
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.document import Document
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.extras import note_of
from jostle._io.gltf.morphs import rest_weights
from jostle._io.gltf.nodes import SCALE_TOLERANCE, NodeRig
from jostle._io.gltf.samplers import interpolate, interpolation_of, key_times_of, sampler_of
from jostle._io.gltf.timing import frame_grid, time_error_s
from jostle._io.gltf.vrma_tracks import face_curves

_BLOCK_KEYS = 20_000  # bounds the temporaries on long takes


@dataclass(frozen=True, eq=False)
class _Track:
    sampler: Entry
    times: Floats


def joint_target(channel: Entry, rig: NodeRig) -> tuple[int, str] | None:
    """The joint that a channel moves and which part of its transform, if it moves one."""
    target = channel.child("target")
    path = target.text("path")
    if "node" not in target or path not in rig.stored:
        return None
    joint = rig.joints.get(target.index("node", "nodes"))
    return None if joint is None else (joint, path)


def read_clip(document: Document, rig: NodeRig, animation: Entry) -> Clip:
    """An animation from its first key to its last, in the file's units and axes."""
    tracks, others, key_times = _tracks(document, rig, animation)
    start_s, fps, frames = _marked_grid(animation, key_times) or _shown_grid(animation, key_times)
    animated = len({joint for joint, _ in tracks})
    limits.check_limit(animation.place, frames * animated, limits.MAX_KEYS, "keys")
    times = start_s + np.arange(frames) / fps

    # Exporters key every joint whether it moves or not, so most tracks are dropped here.
    sampled: dict[str, dict[int, Floats]] = {path: {} for path in rig.stored}
    for path, stored in rig.stored.items():
        own = {joint: track for (joint, each), track in tracks.items() if each == path}
        sampled[path] = _sample_all(document, own, path, times, stored)
    turns = sampled["rotation"]
    rotated = sorted(turns)
    rotations = np.empty((frames, len(rotated), 4), dtype=np.float32)
    for slot, joint in enumerate(rotated):
        rotations[:, slot] = turns.pop(joint) * rig.mirrors[joint]
    moves = _translations(animation, rig, sampled["translation"], sampled["scale"], frames)
    translations = np.empty((frames, len(moves), 3), dtype=np.float32)
    for slot, values in enumerate(moves.values()):
        translations[:, slot] = values
    moved = np.array(list(moves), dtype=np.int64)
    clip = Clip(fps, np.array(rotated, dtype=np.int64), rotations, moved, translations)
    if curves := _weight_curves(document, rig, others, times) | _face(document, others, times):
        weights = np.column_stack(list(curves.values())).astype(np.float32, copy=False)
        clip = replace(clip, morphed=tuple(curves), weights=weights)
    return with_notes(clip, note_of(animation))


class NodeSampler:
    """One animation's transforms by node, as they are stored, for what is no skeleton's."""

    def __init__(self, document: Document, rig: NodeRig, animation: Entry) -> None:
        of_joints, others, key_times = _tracks(document, rig, animation)
        nodes = list(rig.joints)
        self._document, self._animation, self._keys = document, animation, 0
        self._tracks = {(nodes[joint], path): track for (joint, path), track in of_joints.items()}
        self._tracks |= {key: track for key, track in others.items() if key[1] in rig.stored}
        self._start_s = min(float(times[0]) for times in key_times)
        self._nodes = {node for node, _ in self._tracks}

    def drives(self, nodes: Iterable[int]) -> bool:
        return not self._nodes.isdisjoint(nodes)

    def sampled(
        self, nodes: list[int], fps: float | None
    ) -> tuple[float, dict[tuple[int, str], Floats]]:
        """The rate, which is found if not given, and (frames, 3 or 4) by node and path.

        The frames run from the animation's first key to the last key of these nodes.
        """
        own = {key: track for key, track in self._tracks.items() if key[0] in nodes}
        key_times = [track.times for track in own.values()]
        fps = fps or _shown_grid(self._animation, [np.array([self._start_s]), *key_times])[1]
        frames = round((max(float(times[-1]) for times in key_times) - self._start_s) * fps) + 1
        self._keys += frames * len(own)
        limits.check_limit(self._animation.place, frames, limits.MAX_FRAMES, "frames")
        limits.check_limit(self._animation.place, self._keys, limits.MAX_KEYS, "keys")
        times = self._start_s + np.arange(frames) / fps
        found = {key: _sample(self._document, own[key], key[1], times) for key in own}
        return fps, found


def start_of(document: Document, rig: NodeRig, animation: Entry) -> float:
    """The time in the file of its clip's first frame."""
    key_times = _tracks(document, rig, animation)[2]
    return (_marked_grid(animation, key_times) or _shown_grid(animation, key_times))[0]


def _shown_grid(animation: Entry, key_times: list[Floats]) -> tuple[float, float, int]:
    start_s, fps, frames = frame_grid(key_times)
    limits.check_limit(animation.place, frames, limits.MAX_FRAMES, "frames")
    keys = sum(map(len, key_times))
    if frames > max(limits.MAX_UNKEYED_FRAMES, 100 * keys):
        raise animation.error(
            f"its {keys} key times span {frames / fps:,.0f} s, so one of them is damaged or they "
            "are not seconds"
        )
    return start_s, fps, frames


def _face(
    document: Document, tracks: dict[tuple[int, str], _Track], times: Floats
) -> dict[MorphKey, Floats]:
    """A VRMA's expressions and gaze."""
    sampled_keys = count(len(times), len(times))

    def sampled(node: int, path: str) -> Floats | None:
        if (track := tracks.get((node, path))) is None:
            return None
        limits.check_limit(track.sampler.place, next(sampled_keys), limits.MAX_KEYS, "keys")
        return _sample(document, track, path, times)

    return face_curves(document.top, sampled)


def _tracks(
    document: Document, rig: NodeRig, animation: Entry
) -> tuple[dict[tuple[int, str], _Track], dict[tuple[int, str], _Track], list[Floats]]:
    """Tracks by joint and path, the others by node and path, and the key times of every channel."""
    samplers, tracks, others = animation.children("samplers"), {}, {}
    times: dict[int, Floats] = {}
    distinct: dict[bytes, Floats] = {}  # exporters store the same times again for each joint
    for channel in animation.children("channels"):
        sampler = sampler_of(channel, samplers)
        source = sampler.index("input", "accessors")
        if source not in times:
            found = key_times_of(document, sampler)
            times[source] = distinct.setdefault(found.tobytes(), found)
        if target := joint_target(channel, rig):
            tracks[target] = _Track(sampler, times[source])
        elif "node" in (aim := channel.child("target")):
            others[aim.index("node", "nodes"), aim.text("path")] = _Track(sampler, times[source])
    return tracks, others, list(times.values()) or [np.zeros(1)]


def _weight_curves(
    document: Document, rig: NodeRig, tracks: dict[tuple[int, str], _Track], times: Floats
) -> dict[MorphKey, Floats]:
    """(frames,) float32 for each morph target that leaves its rest weight."""
    curves: dict[MorphKey, Floats] = {}
    for (node, path), track in tracks.items():
        if path != "weights" or node not in rig.shown:
            continue
        rests, sampler = rest_weights(document.top, rig, node), track.sampler
        kind, per_key = interpolation_of(sampler)
        stored = read_floats(document, sampler, "output", "SCALAR")
        if len(stored) != per_key * len(track.times) * len(rests):
            # The joints' motion is still of use, and exporters do leave stale morph tracks.
            warn(
                f"{sampler.place}: it has {len(stored)} weights for {len(track.times)} {kind} "
                f"keys of {len(rests)} morph targets; the track is not played"
            )
            continue
        for slot, (key, rest) in enumerate(rests.items()):
            own = stored[slot :: len(rests)]
            if per_key == 3 or np.abs(own - rest).max() > 1e-6:
                keys = len(times) * (len(curves) + 1)
                limits.check_limit(sampler.place, keys, limits.MAX_KEYS, "keys")
                curve = interpolate(track.times, own, kind, times, time_error_s(times[-1]))
                curves[key] = curve[:, 0].astype(np.float32)
    return curves


def _marked_grid(animation: Entry, key_times: list[Floats]) -> tuple[float, float, int] | None:
    """The rate that we noted, unless another tool has changed the keys since."""
    mark = note_of(animation) or {}
    fps, frames = mark.get("fps"), mark.get("frames")
    if not isinstance(fps, int | float) or not isinstance(frames, int):
        return None
    if not (1e-6 < fps < 1e6 and 0 < frames <= limits.MAX_FRAMES):
        return None
    # A still clip has keys only at its ends, and a thinned one notes how many are left.
    if max(map(len, key_times)) not in (frames, 2, mark.get("keys")):
        return None
    last_s = max(float(times[-1]) for times in key_times)
    fits = abs((frames - 1) / fps - last_s) <= time_error_s(last_s)
    return (0.0, float(fps), frames) if fits else None


def _sample(document: Document, track: _Track, path: str, times: Floats) -> Floats:
    return _sample_all(document, {0: track}, path, times, None)[0]


def _sample_all(
    document: Document, tracks: dict[int, _Track], path: str, times: Floats, rests: Floats | None
) -> dict[int, Floats]:
    """(frames, 3 or 4) float32 by joint, but for the tracks that never leave their rest.

    A library has thousands of short tracks, so those with the same key times go together.
    """
    alike: dict[tuple[int, str, int], list[int]] = {}
    for joint, track in tracks.items():
        alike.setdefault((id(track.times), *interpolation_of(track.sampler)), []).append(joint)
    found: dict[int, Floats] = {}
    for (_, kind, per_key), group in alike.items():
        key_times = tracks[group[0]].times
        for block in blocks(len(group), 1 + _BLOCK_KEYS // max(len(times), len(key_times))):
            joints = np.array(group[block])
            stored = np.stack([_stored(document, tracks[j], path) for j in group[block]], axis=1)
            if per_key == 1 and rests is not None:
                leaves = np.abs(stored - rests[joints]).max(axis=0).max(axis=1)
                moves = leaves > 1e-6 * np.abs(rests[joints]).max(axis=1)
                if not moves.any():
                    continue
                joints, stored = joints[moves], stored[:, moves]
            values = stored[per_key // 2 :: per_key]
            if path == "rotation":
                lengths = np.einsum("kja,kja->kj", values, values).min(axis=0)
                if lengths.min() < 1e-12:
                    sampler = tracks[joints[lengths.argmin()]].sampler
                    raise sampler.error("one of its rotations is all zeros")
            error_s = time_error_s(times[-1])
            if len(values) != len(times) or np.abs(key_times - times).max() > error_s:
                values = interpolate(key_times, stored, kind, times, error_s)
            values = quat.continuous(quat.unit(values)) if path == "rotation" else values
            found.update(
                zip(joints.tolist(), values.astype(np.float32).swapaxes(0, 1), strict=True)
            )
    return found


def _stored(document: Document, track: _Track, path: str) -> Floats:
    sampler, (kind, per_key) = track.sampler, interpolation_of(track.sampler)
    stored = read_floats(document, sampler, "output", "VEC4" if path == "rotation" else "VEC3")
    if len(stored) != per_key * len(track.times):
        raise sampler.error(f"it has {len(stored)} values for {len(track.times)} {kind} keys")
    return stored


def _translations(
    animation: Entry, rig: NodeRig, moves: dict[int, Floats], scales: dict[int, Floats], frames: int
) -> dict[int, Floats]:
    """The joints' translations, with their ancestors' scales folded in frame by frame."""
    growths: dict[int, Floats] = {}  # (frames, 1): size over size at rest
    place, resized, result = animation.place, [], {}
    for joint, parent in enumerate(rig.skeleton.parents.tolist()):
        if joint in moves or parent in growths:
            stored = moves.get(joint, rig.stored["translation"][joint])
            folded = stored @ rig.parent_stretch(joint).T * growths.get(parent, 1.0)
            if np.abs(folded).max() > limits.MAX_MAGNITUDE:
                raise animation.error("its scales and translations multiply beyond any real size")
            result[joint] = folded.astype(np.float32)
        if parent in growths:
            growths[joint] = growths[parent]
        rest = rig.stored["scale"][joint]
        if joint in scales and np.abs(rest).min() > 1e-12:
            ratios = np.abs(scales[joint] / rest)
            if np.abs(ratios - 1).max() > SCALE_TOLERANCE:
                resized.append(rig.skeleton.names[joint])
                growths[joint] = growths.get(joint, 1.0) * ratios.mean(axis=1, keepdims=True)
        limits.check_limit(place, frames * len(result), limits.MAX_KEYS, "keys")
    if resized:
        warn(
            f"{animation.place}: clip {animation.name!r} animates the scale of {resized[0]!r}; "
            "joints follow its average over the three axes, and the skin keeps its size"
        )
    return result
