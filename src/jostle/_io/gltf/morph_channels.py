"""The file's own animations, made to fit meshes whose morph targets have changed."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.animations import joint_target, start_of
from jostle._io.gltf.document import Document
from jostle._io.gltf.draft import Draft, Pack
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.keys import ends_if_still, node_weights
from jostle._io.gltf.mesh_changes import Change
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.gltf.samplers import sampler_of


def reweigh(
    draft: Draft, origin: GltfOrigin, clips: Mapping[str, Clip], changes: Mapping[int, Change]
) -> None:
    """Write the weights that `clips` have for the file's clips. No other channel is touched."""
    document, pack = origin.document, Pack(draft)
    listed = document.top.children("animations")
    for index, (name, animation) in enumerate(zip(origin.clips, listed, strict=True)):
        own = draft.root["animations"][index] = deepcopy(animation.data)
        is_posing = any(joint_target(each, origin.rig) for each in animation.children("channels"))
        for node, change in changes.items():
            channel = _weights_channel(animation, own, node)
            if not change.rests:
                own["channels"] = [each for each in own["channels"] if each is not channel]
                continue
            filed = origin.clips[name]
            clip = clips.get(name, filed)
            weights = node_weights(clip, change.rests)
            # Loading may have skipped a first frame that an exporter put in.
            skipped = max(filed.frames - clip.frames, 0)
            is_new = not change.renewed.isdisjoint(clip.morphed) or not np.array_equal(
                weights, node_weights(filed, change.rests)[skipped:]
            )
            if channel is None and not is_posing and (weights == [*change.rests.values()]).all():
                continue  # such as a camera's, which is played together with the body's
            if is_new or (channel is None and change.renewed):
                weights = np.pad(weights, ((skipped, 0), (0, 0)), "edge")[: filed.frames]
                start_s = start_of(document, origin.rig, animation)
                times_s: Floats = start_s + np.arange(filed.frames) / filed.fps
                times_s, weights = ends_if_still(times_s, weights)
                _set(own, channel, node, pack.add_keys(times_s, weights.reshape(-1, 1)))
            elif channel and (sampler := _widened(pack, document, animation, channel, change)):
                _set(own, channel, node, sampler)


def _weights_channel(animation: Entry, own: Json, node: int) -> Json | None:
    """The channel of the copy `own` that drives a node's weights."""
    for channel in replace(animation, data=own).children("channels"):
        target = channel.child("target")
        if target.data.get("node") == node and target.text("path") == "weights":
            sampler_of(channel, animation.children("samplers"))
            return channel.data
    return None


def _widened(
    pack: Pack, document: Document, animation: Entry, channel: Json, change: Change
) -> Json | None:
    """The channel's own keys, with every renewed target at rest. None if it fits no mesh."""
    sampler = animation.children("samplers")[int(channel["sampler"])]
    keys = sampler.follow("input", "accessors").integer("count")
    per_key = 3 if sampler.data.get("interpolation") == "CUBICSPLINE" else 1
    stored = read_floats(document, sampler, "output", "SCALAR")
    if len(stored) != keys * per_key * len(change.filed):
        return None
    stored = stored.reshape(keys, per_key, len(change.filed))
    weights = np.zeros((keys, per_key, len(change.rests)))
    weights[:, per_key // 2] = list(change.rests.values())
    same = [i for i, key in enumerate(change.filed[: change.kept]) if key not in change.renewed]
    weights[..., same] = stored[..., same]
    return sampler.data | {"output": pack.add_accessor(weights.reshape(-1, 1))}


def _set(animation: Json, channel: Json | None, node: int, sampler: Json) -> None:
    samplers, channels = (animation.setdefault(key, []) for key in ("samplers", "channels"))
    if channel is None:
        channel = {"target": {"node": node, "path": "weights"}}
        channels.append(channel)
    elif sum(each.get("sampler") == channel["sampler"] for each in channels) == 1:
        samplers[int(channel["sampler"])] = sampler
        return
    channel["sampler"] = len(samplers)
    samplers.append(sampler)
