"""A file that was read, with clips added, meshes refined, and everything else as it was."""

from collections.abc import Mapping

import numpy as np

from jostle._body.roles import REQUIRED
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.mesh import MorphKey
from jostle._core.names import free_name
from jostle._io.events_file import note_events
from jostle._io.gltf.animations import joint_target
from jostle._io.gltf.document import Document
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.keys import Target, add_animations
from jostle._io.gltf.mesh_changes import Change, changes_of, write_change
from jostle._io.gltf.morph_channels import reweigh
from jostle._io.gltf.morphs import rest_weights
from jostle._io.gltf.nodes import unevenly_scaled
from jostle._io.gltf.prune import pruned
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.origin import Origin

MOST_SHEAR = 0.05  # which moves a hand by about the gap at which a touch is lost
_EDITED_TABLES = ("accessors", "animations", "bufferViews", "images", "meshes", "nodes")


def amended(character: Character, origin: GltfOrigin) -> Draft:
    """The character's file in one buffer, plus what the character has that the file does not."""
    draft, changes = embedded(origin.document), changes_of(character.meshes, origin)
    renewed = frozenset(key for change in changes.values() for key in change.renewed)
    clips, own = _added_clips(character, origin, renewed)
    for node, change in changes.items():
        write_change(draft, origin.document, node, change)
    if changes:
        reweigh(draft, origin, {name: character.clips[name] for name in own}, changes)
    if clips:
        _add_clips(draft, character, origin, clips, changes)
        note_events(draft.root, character, clips)
    return pruned(draft, origin.document.top) if changes else draft


def _add_clips(
    draft: Draft,
    character: Character,
    origin: GltfOrigin,
    clips: Mapping[str, Clip],
    changes: Mapping[int, Change],
) -> None:
    rig, nodes = origin.rig, list(origin.rig.joints)
    if any(clip.making and clip.making.method.endswith("contact") for clip in clips.values()):
        limbs = [joint for role, joint in humanoid_of(character).roles.items() if role in REQUIRED]
        if name := unevenly_scaled(rig, limbs, MOST_SHEAR):
            raise JostleError(
                f"{character.name}: {name!r} is scaled unevenly, so players would shear the body "
                "off its touches; apply the scale in your modelling tool, or use the direct method"
            )

    def to_node(joint: int, path: str, values: Floats) -> tuple[int, Floats]:
        return nodes[joint], _node_values(origin, joint, path, values)

    pose = character.skeleton.rest
    rest = {"translation": pose.translations, "rotation": pose.rotations}
    held = _animated(origin) | _reposed(origin, rest)
    rest["scale"] = rig.stored["scale"]
    morphs = {node: rest_weights(origin.document.top, rig, node) for node in rig.shown}
    morphs |= {node: dict(change.rests) for node, change in changes.items()}
    for node in add_animations(draft, clips, held, rest, to_node, morphs):
        stored = dict(draft.root["nodes"][node])
        if stored.pop("matrix", None) is not None:  # not allowed on an animated node
            parts = {path: values[rig.joints[node]].tolist() for path, values in rig.stored.items()}
            draft.root["nodes"][node] = stored | parts


def _added_clips(
    character: Character, origin: GltfOrigin, renewed: frozenset[MorphKey]
) -> tuple[dict[str, Clip], list[str]]:
    """The clips that the file lacks, and the names of those that it has."""
    clips = character.clips
    own = [name for name in clips if name in origin.clips]
    added = {name: clips[name] for name in clips if name not in origin.clips}
    if isinstance(clips, dict):  # put together by the caller, who may have reused a name
        for name, clip in clips.items():
            if name in origin.clips and not is_as_filed(clip, origin.clips[name], origin, renewed):
                own.remove(name)
                added[free_name(name, {*origin.clips, *added})] = clip
    if character.default_clip in added:  # a reader takes the last as the default
        added[character.default_clip] = added.pop(character.default_clip)
    return added, own


def is_as_filed(clip: Clip, stored: Clip, origin: Origin, renewed: frozenset[MorphKey]) -> bool:
    """Whether they differ only in the weights of renewed morph targets."""
    curves, filed = (
        {key: each.weights[:, slot] for slot, key in enumerate(each.morphed) if key not in renewed}
        for each in (clip, stored)
    )
    return (
        clip.fps == stored.fps
        and np.array_equal(clip.rotations, stored.rotations)
        and curves.keys() == filed.keys()
        and all(np.array_equal(curves[key], filed[key]) for key in curves)
        and clip.translations.shape == stored.translations.shape
        and np.allclose(clip.translations, stored.translations * origin.metres_per_unit)
    )


def _node_values(origin: GltfOrigin, joint: int, path: str, values: Floats) -> Floats:
    """Undo, for one joint's keys, all that reading and rescaling did."""
    rig = origin.rig
    undo = quat.inverse(origin.turn) if rig.skeleton.parents[joint] < 0 else None
    if path == "rotation":
        values = values if undo is None else quat.multiply(undo, values)
        return np.asarray(values * rig.mirrors[joint])
    if path == "translation":
        values = values.astype(float) if undo is None else quat.rotate(undo, values)
        # Measured from rest, so that a child of a node with scale zero keeps its place.
        step = values / origin.metres_per_unit - rig.skeleton.rest.translations[joint]
        if not step.any():
            return np.asarray(rig.stored[path][joint] + step)
        shrink = np.linalg.pinv(rig.parent_stretch(joint))
        return np.asarray(rig.stored[path][joint] + step @ shrink.T)
    return values


def _animated(origin: GltfOrigin) -> set[Target]:
    """What the file's own animations move."""
    animations = origin.document.top.children("animations")
    channels = (channel for animation in animations for channel in animation.children("channels"))
    return {target for channel in channels if (target := joint_target(channel, origin.rig))}


def _reposed(origin: GltfOrigin, rest: Mapping[str, Floats]) -> set[Target]:
    """Where the character's rest is no longer the file's, so that a clip has to key it."""
    targets = set()
    for path, values in rest.items():
        for joint, stored in enumerate(origin.rig.stored[path]):
            miss = np.abs(_node_values(origin, joint, path, values[joint]) - stored).max()
            if miss > 1e-6 * (1 + np.abs(stored).max()):
                targets.add((joint, path))
    return targets


def embedded(document: Document) -> Draft:
    """A copy of the JSON, with every buffer and image that can be had in the draft's buffer.

    A document that `read_gltf` gave holds no compression, so neither does the draft.
    """
    top = document.top
    tables = {
        key: [item.data for item in top.children(key)] for key in _EDITED_TABLES if key in top
    }
    draft = Draft(top.data | tables)
    starts = [draft.add_bytes(buffer) for buffer in document.buffers]
    for index, view in enumerate(top.children("bufferViews")):
        document.view(view)  # one that overran its buffer would now run into the next
        draft.root["bufferViews"][index] = _relocated(view, starts)
    for index, image in enumerate(top.children("images")):
        if "uri" in image and (content := document.image(index)):
            kept = {key: value for key, value in image.data.items() if key != "uri"}
            embedded = draft.embedded_image(content, kept.get("mimeType"))
            draft.root["images"][index] = kept | embedded
    return draft


def _relocated(view: Entry, starts: list[int]) -> Json:
    moved = dict(view.data)
    if buffer := view.index("buffer", "buffers"):
        moved |= {"buffer": 0, "byteOffset": starts[buffer] + view.integer("byteOffset", 0)}
    return moved
