"""A character's own FBX with takes added, and all else as it was."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from jostle._body.roles import REQUIRED
from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip
from jostle._core.errors import FormatError, JostleError, warn
from jostle._core.filed_props import FiledProps, props_to_add
from jostle._core.names import unique_names
from jostle._io.atomic import FilePath
from jostle._io.clip_check import check_clip
from jostle._io.clip_notes import notes_of
from jostle._io.fbx.amending import hierarchy
from jostle._io.fbx.amending.binary import DAMAGE, binary_records
from jostle._io.fbx.amending.bind_poses import list_in_skins, loosened, mend_bind_poses
from jostle._io.fbx.amending.filed import Filed, with_rows
from jostle._io.fbx.amending.surfaces import Surfaces
from jostle._io.fbx.amending.takes import (
    add_weights,
    make_way,
    new_clip_names,
    open_at,
    weight_curves,
)
from jostle._io.fbx.amending.text import text_records
from jostle._io.fbx.amending.textures import embed_images
from jostle._io.fbx.amending.transforms import (
    Nodes,
    changed_by,
    joint_curves,
    nodes_of,
    shears,
    world_matrices,
)
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.fbx.records import MAGIC, VERSION, encoded
from jostle._io.fbx.writing.clips import scene_rate, slacks_for
from jostle._io.fbx.writing.contacts import Contacts
from jostle._io.fbx.writing.curves import ROTATION, SCALING, TRANSLATION
from jostle._io.fbx.writing.document import SEAL, write_fbx
from jostle._io.fbx.writing.draft import TICKS_PER_S
from jostle._io.fbx.writing.materials import material_adder
from jostle._io.fbx.writing.props import PropModel, add_props, prop_curves
from jostle._io.fbx.writing.takes import add_take
from jostle._io.gltf.amend import MOST_SHEAR
from jostle._io.origin import as_filed


def fits_its_file(given: Character) -> bool:
    """Whether it came as FBX, and its joints still hang as that file's nodes do."""
    origin = given._origin
    if not isinstance(origin, FbxOrigin):
        return False
    skeleton = as_filed(given).skeleton
    stated = _parents_by_name([*origin.layout.joints], origin.layout.tree.parents)
    above = _parents_by_name(skeleton.names, skeleton.parents.tolist())
    if origin.added_root in above:
        root = above.pop(origin.added_root)
        above = {name: root if own == origin.added_root else own for name, own in above.items()}
    if above.items() <= stated.items():
        return True
    warn(f"{given.name}: its joints were changed, so it is written anew, in centimetres and Y up")
    return False


def _parents_by_name(names: Sequence[str], parents: list[int]) -> dict[str, str]:
    return {name: names[p] if p >= 0 else "" for name, p in zip(names, parents, strict=True)}


def save_amended(
    given: Character, path: FilePath, animation_only: bool, key_error_mm: float | None
) -> None:
    """For a character that `fits_its_file`."""
    origin = given._origin
    assert isinstance(origin, FbxOrigin)
    if animation_only and not given.clips:
        clip_name(given)
    new, character = new_clip_names(given, origin), as_filed(given)
    if key_error_mm is not None and not new and given.clips:
        warn(f"{given.name}: its file's own clips are saved untouched, so no keys are dropped")
    own = [name for name in given.clips if name not in new]
    # Its own takes are written from their clips if the objects that they animate are not kept.
    is_restated = not origin.layout.is_current
    if animation_only:
        has_shapes = any(mesh.morphs for mesh in given.meshes)
        is_restated = not new and (
            is_restated or (has_shapes and any(given.clips[n].morphed for n in own))
        )
    clips = {name: check_clip(character, name) for name in own * is_restated + new}
    earlier = [] if animation_only and new else [name for name in own if name in origin.added]
    contacts = Contacts(given, {name: given.clips[name] for name in earlier + new})
    try:
        file = _Amendment(character, origin, contacts)
        if animation_only:
            file.strip_meshes(clips.values())
        else:
            file.add_meshes([] if is_restated else own)
        file.add_takes(clips, new, animation_only, key_error_mm)
        file.write(path, clips.values())
    except DAMAGE as error:
        raise FormatError(
            f"{origin.path.name}: it is damaged, so nothing can be added to it ({error!s:.80}); "
            f"export it again, or save {Path(path).stem} as a .glb"
        ) from error


class _Amendment:
    def __init__(self, character: Character, origin: FbxOrigin, contacts: Contacts) -> None:
        self.character, self.origin, layout = character, origin, origin.layout
        self.contacts = contacts
        if layout.is_current:
            parse = binary_records if origin.data.startswith(MAGIC[:18]) else text_records
            sections, self.version = parse(origin.data)
            self.filed = filed = Filed(sections, layout.ticks_per_s)
            self.models = hierarchy.models_of(filed, origin)
        else:
            records, self.models = hierarchy.restated(origin)
            sections, self.version = binary_records(b"".join(encoded(records, VERSION)))
            self.filed = filed = Filed(sections, TICKS_PER_S)
        self.nodes = nodes = nodes_of(character.skeleton, origin)
        self.ids = hierarchy.joint_ids(filed, nodes, self.models, contacts)
        others = layout.joints.keys() - set(character.skeleton.names)
        hierarchy.remove_nodes(filed, [self.models[layout.joints[name].rank] for name in others])
        self.has_lost_nodes = bool(others)
        self.material = material_adder(filed.draft)
        self.surfaces = Surfaces(filed, origin, nodes, self.models, self.ids)

    def add_meshes(self, own_takes: list[str]) -> None:
        character, origin, filed = self.character, self.origin, self.filed
        self.surfaces.amend(character.meshes, self.material)
        for name in own_takes if self.surfaces.added else ():
            add_weights(filed, origin, name, check_clip(character, name), self.surfaces.added)
        embed_images(filed, origin.images)

    def strip_meshes(self, clips: Collection[Clip]) -> None:
        """And the file's own takes, if any of these clips are to be written."""
        self.surfaces.strip(self.character.meshes, {key for clip in clips for key in clip.morphed})
        self.filed.remove(self.filed.ranked("AnimationStack") if clips else [])

    def add_takes(
        self,
        clips: Mapping[str, Clip],
        new: list[str],
        animation_only: bool,
        key_error_mm: float | None,
    ) -> None:
        """Engines leave an unkeyed bone where it was last put, so each take keys what any does."""
        character, filed, layout = self.character, self.filed, self.origin.layout
        _check_shear(character, self.nodes, [clips[name] for name in new])
        joints = {name: joint for joint, name in enumerate(character.skeleton.names)}
        held = {
            (joints[name], kind)
            for name, kind in layout.keyed
            if name in joints and kind in (TRANSLATION, ROTATION, SCALING)
        }
        for clip in clips.values():
            for kind, is_changed in changed_by(self.nodes, clip).items():
                held.update((joint, kind) for joint in np.flatnonzero(is_changed).tolist())
        held = held or {(0, ROTATION)}  # a take with no curve is dropped
        morphed = layout.morphed.union(*(clip.morphed for clip in clips.values()))
        props, slacks = self._add_props(animation_only), slacks_for(character, key_error_mm)
        if layout.is_current:
            make_way(filed, self.origin, clips)
        channels = self.surfaces.channels()
        carrier = self.ids[joints.get(self.contacts.carrier or "", 0)]
        for name, clip in clips.items():
            is_own = name not in new
            curves = joint_curves(self.nodes, self.ids, clip, held, {} if is_own else slacks(clip))
            hierarchy.lift_limits(filed, self.nodes, self.ids, curves if layout.is_current else ())
            curves += weight_curves(clip, channels, morphed)
            curves += self.contacts.curves(name, carrier)
            curves += [] if new and is_own else prop_curves(props, clip.fps, clip.frames)
            notes = notes_of(clip) | ({"own": True} if is_own else {"scene_fps": layout.fps})
            add_take(filed.draft, name, clip.fps, clip.frames, curves, notes)
        if clips:
            name, main = [*clips.items()][-1]
            rates = [layout.fps] * bool(layout.keyed and not animation_only)
            rate = scene_rate(main.fps, rates + [clip.fps for clip in clips.values()])
            open_at(filed, name, rate, main.duration_s)

    def write(self, path: FilePath, clips: Collection[Clip]) -> None:
        filed, nodes, ids = self.filed, self.nodes, self.ids
        added = [joint for joint, model in enumerate(nodes.models) if model.rank < 0]
        lacking = added if self.origin.layout.is_current else list(range(len(ids)))
        worlds = world_matrices(nodes)[lacking] if lacking else ()
        bound = {ids[joint]: world for joint, world in zip(lacking, worlds, strict=True)}
        moved = {
            joint
            for clip in clips
            for joint in clip.moved[np.ptp(clip.translations, axis=0).max(axis=1) > 1e-4].tolist()
        }
        bound = loosened(filed, nodes, ids, sorted(moved), bound | self.surfaces.bound)
        for root in added:
            list_in_skins(filed, nodes, ids, root, bound[ids[root]])
        if bound or self.has_lost_nodes:
            mend_bind_poses(filed, bound)
        filed.set_section(with_rows(filed.section("FBXHeaderExtension"), SEAL))
        write_fbx(filed.records(), path, self.version)

    def _add_props(self, animation_only: bool) -> list[PropModel]:
        """Those that came with a result. Its own file's are in that file."""
        props, filed = self.character.props, self.filed
        if isinstance(props, FiledProps):
            props = {} if self.origin.layout.is_current else props_to_add(props)
        if not props:
            return []
        taken = [filed.name(key) for key in self.models.values() if key in filed]
        names = unique_names([*taken, *props])[len(taken) :]  # engines bind by name
        material = None if animation_only else self.material
        basis = np.linalg.inv(self.nodes.tree.basis)
        return add_props(
            filed.draft, dict(zip(names, props.values(), strict=True)), material, basis
        )


def _check_shear(character: Character, nodes: Nodes, clips: list[Clip]) -> None:
    if character.humanoid and any(c.making and c.making.method.endswith("contact") for c in clips):
        limbs = [joint for role, joint in character.humanoid.roles.items() if role in REQUIRED]
        if (shares := shears(nodes)[limbs]).max() > MOST_SHEAR:
            name = character.skeleton.names[nodes.tree.parents[limbs[shares.argmax()]]]
            raise JostleError(
                f"{character.name}: {name!r} is scaled unevenly, so players would shear the body "
                "off its touches; apply the scale in your modelling tool, or save a .glb"
            )
