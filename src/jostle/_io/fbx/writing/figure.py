"""One character's joints and meshes as models, and its clips as their curves."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.facets import with_normals
from jostle._core.key_reduction import Slack
from jostle._core.mesh import Mesh, MorphKey, objects_of
from jostle._core.skeleton import Skeleton, forward_kinematics, lineage
from jostle._io.fbx.records import Record
from jostle._io.fbx.writing.contacts import Contacts
from jostle._io.fbx.writing.curves import (
    ROTATION,
    TRANSLATION,
    WEIGHT,
    Curve,
    euler_degrees,
    rotation_curves,
    steadiest_orders,
    translation_curve,
)
from jostle._io.fbx.writing.draft import CENTIMETRES, PER_METRE, ROOT, Draft
from jostle._io.fbx.writing.layout import Layout
from jostle._io.fbx.writing.meshes import add_geometry, dress
from jostle._io.fbx.writing.models import Kind, add_attributes, add_model
from jostle._io.fbx.writing.shapes import STAND_IN, Channel, add_shapes, stand_in
from jostle._io.fbx.writing.skins import Binding, add_bind_pose, add_skin

_ORDER_FRAMES = 128  # of each clip, which are looked at to choose the rotation orders


@dataclass(eq=False)
class Figure:
    models: dict[int, int]
    """By joint."""
    orders: Ints
    carrier: int
    """The model that has the contacts."""
    channels: list[Channel] = field(default_factory=list)
    held: list[Curve] = field(default_factory=list)
    """The rest of all that any clip moves. Engines leave an unkeyed bone where it was last put."""

    def curves(self, clip: Clip, slacks: Mapping[int, Slack]) -> list[Curve]:
        """With `slacks` for the joints whose keys are to be thinned."""
        turned = clip.rotated.tolist()
        curves = rotation_curves(
            [self.models[joint] for joint in turned],
            clip.rotations,
            self.orders[clip.rotated],
            [slacks[joint].angle if joint in slacks else None for joint in turned],
        )
        moves = PER_METRE * clip.translations
        for slot, joint in enumerate(clip.moved.tolist()):
            slack = PER_METRE * slacks[joint].distance_m if joint in slacks else None
            curves.append(translation_curve(self.models[joint], moves[:, slot], slack))
        slots = {key: slot for slot, key in enumerate(clip.morphed)}
        curves += [
            Curve(target, WEIGHT, 100 * clip.weights[:, slots[key], None])
            for key, target, _ in self.channels
            if key in slots
        ]
        keyed = {curve[:2] for curve in curves}
        return curves + [curve for curve in self.held if curve[:2] not in keyed]


def add_figure(
    draft: Draft,
    character: Character,
    layout: Layout,
    clips: Sequence[Clip],
    *,
    parent: int,
    prefix: str,
    named: Callable[[str], str],
    material: Callable[[Mesh], int] | None,
    contacts: Contacts,
) -> Figure:
    """Without `material` its meshes are nulls, or stand-ins where a clip moves their shapes.

    Every name gets the `prefix`, and `named` finds a free one for a mesh.
    """
    skeleton, orders = character.skeleton, _orders(character.skeleton, clips)
    turned = sorted({joint for clip in clips for joint in clip.rotated.tolist()})
    moved = sorted({joint for clip in clips for joint in clip.moved.tolist()})
    morphed = {key for clip in clips for key in clip.morphed}
    objects = [
        _object(parts, skeleton, layout, None if material else morphed)
        for parts in objects_of(character.meshes)
    ]
    own = {each.joint: each for each in objects if each.is_joint}
    kinds = layout.kinds | {joint: each.kind for joint, each in own.items()}
    rows = {joint: each.rows for joint, each in own.items()}
    carrier = skeleton.names.index(contacts.carrier) if contacts.carrier else -1
    rows[carrier] = contacts.rows()

    moves = PER_METRE * skeleton.rest.translations
    degrees = euler_degrees(skeleton.rest.rotations[None].astype(float), orders)[0]
    models, parents = {-1: parent}, skeleton.parents.tolist()
    for joint, kind in kinds.items():
        models[joint] = add_model(
            draft,
            prefix + skeleton.names[joint],
            kind,
            models[parents[joint]],
            translation=moves[joint].tolist(),
            degrees=degrees[joint].tolist(),
            order=int(orders[joint]),
            rows=rows.get(joint, ()),
        )
    for kind in ("LimbNode", "Null"):
        add_attributes(draft, [models[joint] for joint in kinds if kinds[joint] == kind], kind)

    binding = Binding(skeleton.parents, _world_matrices(skeleton), CENTIMETRES)
    binding.loosen(moved)
    figure, at_origin = Figure(models, orders, models[carrier]), [parent] * (parent != ROOT)
    for each in objects:
        model = models[each.joint]
        if not each.is_joint:
            name = each.parts[0].name
            name = named(prefix + name + "_mesh" * (name in layout.names))
            model = add_model(draft, name, each.kind, model, rows=each.rows)
            add_attributes(draft, [model] * (each.kind == "Null"), "Null")
            at_origin += [model] * (each.joint < 0)
        figure.channels += _add_surface(draft, each, model, models, binding, material)
    # Importers take the bind pose for the rest of a file without meshes too.
    pose = binding.pose()
    worlds = {models[joint]: pose[joint] for joint in layout.kinds if joint not in own}
    if worlds:
        add_bind_pose(draft, "BindPose", dict.fromkeys(at_origin, np.eye(4)) | worlds)

    if clips and not turned and not moved:  # a take with no curve is dropped
        turned = [next(iter(kinds))]
    figure.held = [
        *(Curve(models[joint], ROTATION, degrees[joint, None]) for joint in turned),
        *(Curve(models[joint], TRANSLATION, moves[joint, None]) for joint in moved),
        *(
            Curve(target, WEIGHT, np.array([[100.0 * rest]]))
            for key, target, rest in figure.channels
            if key in morphed
        ),
    ]
    return figure


class _Object(NamedTuple):
    parts: list[Mesh]
    joint: int
    """The one that it hangs from, or -1 if it is skinned."""
    is_joint: bool
    """Whether that joint is its own node."""
    armature: int | None
    """The null that its bones hang from."""
    kind: Kind
    rows: list[Record]


def _object(
    parts: list[Mesh], skeleton: Skeleton, layout: Layout, shapes: Set[MorphKey] | None
) -> _Object:
    """In a file without meshes, `shapes` are the morph targets that its clips move."""
    first = parts[0]
    joint = int(first.bind_joints[0]) if first.rigid else -1
    above = lineage(skeleton, int(first.bind_joints.min()))
    armature = next((each for each in above if layout.kinds[each] == "Null"), None)
    is_shown = shapes is None or any(not shapes.isdisjoint(part.morphs) for part in parts)
    rows = [STAND_IN] * (is_shown and shapes is not None)
    return _Object(
        parts,
        joint,
        layout.kinds.get(joint) == "Mesh",
        armature,
        "Mesh" if is_shown else "Null",
        rows,
    )


def _add_surface(
    draft: Draft,
    given: _Object,
    model: int,
    models: Mapping[int, int],
    binding: Binding,
    material: Callable[[Mesh], int] | None,
) -> list[Channel]:
    first = given.parts[0]
    if first.rigid:
        placing = np.diag([PER_METRE] * 3 + [1.0]) @ first.inverse_binds[0]
    else:
        placing, to_bones = binding.place(given.parts)
    if given.kind != "Mesh":
        return []
    parts = [with_normals(part) for part in given.parts] if material else [stand_in(given.parts)]
    geometry = add_geometry(draft, parts, placing)
    dress(draft, model, geometry, parts, material)
    if not first.rigid:
        bones = [models[bone] for bone in first.bind_joints.tolist()]
        armature = None if given.armature is None else binding.rest[given.armature]
        add_skin(draft, geometry, parts, bones, to_bones, armature)
    return add_shapes(draft, geometry, parts, placing[:3, :3])


def _orders(skeleton: Skeleton, clips: Sequence[Clip]) -> Ints:
    """A joint that no clip turns keeps XYZ."""
    samples = [quat.identity(1, len(skeleton)).astype(np.float32)]
    for clip in clips:
        some = clip.rotations[:: 1 + clip.frames // _ORDER_FRAMES]
        samples.append(samples[0].repeat(len(some), axis=0))
        samples[-1][:, clip.rotated] = some
    return steadiest_orders(np.concatenate(samples))


def _world_matrices(skeleton: Skeleton) -> Floats:
    world = forward_kinematics(skeleton, skeleton.rest)
    matrices = np.tile(np.eye(4), (len(skeleton), 1, 1))
    matrices[:, :3, :3] = quat.to_matrix(quat.unit(world.rotations))
    matrices[:, :3, 3] = PER_METRE * world.translations
    return matrices
