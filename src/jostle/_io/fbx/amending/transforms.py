"""Our rigid poses as the `Lcl` values of a file's own nodes: the inverse of `nodes.rigid_poses`.

A node's rotation is `pre * lcl / post`. Its translation is `Lcl Translation`, plus a constant,
plus its rotation of an `arm` that pivots and offsets make.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.clip import Clip, poses
from jostle._core.key_reduction import Slack
from jostle._core.series import blocks
from jostle._core.skeleton import Skeleton, forward_kinematics
from jostle._io.fbx.nodes import mirrors_of, rigid_poses, turn_and_size, xyz_turns
from jostle._io.fbx.origin import FbxOrigin, Model, Tree
from jostle._io.fbx.writing.curves import (
    ORDERS,
    ROTATION,
    SCALING,
    TRANSLATION,
    Curve,
    rotation_curves,
    translation_curve,
)

_UNMOVED = np.array([0.0, 0, 0, 0, 0, 0, 1, 1, 1, 1])
_EVEN = 1e-4  # scales that differ by less are an exporter's rounding
_BLOCK_KEYS = 200_000  # bounds the temporaries on long takes


@dataclass(frozen=True, eq=False)
class Nodes:
    """The file's nodes in the order of a character's joints. An added joint's is the identity."""

    skeleton: Skeleton
    models: list[Model]
    tree: Tree
    stretches: Floats
    """(joints + 1, 3, 3): a node's own space to its joint's frame in metres; last, the file's."""
    rest: Floats
    """(joints, 3): the joints' translations when the nodes are as filed."""
    to_node: Floats
    """(joints, 4, 4): takes a joint's quaternion, as a row, to its node's whole rotation."""
    to_lcl: Floats
    """Likewise to its `Lcl Rotation`."""
    arms: Floats
    """(joints, 3)."""
    is_turned: Bools
    """(joints,): whether the character's rest is no longer the file's, so that it is keyed."""
    is_moved: Bools


def nodes_of(skeleton: Skeleton, origin: FbxOrigin) -> Nodes:
    """For a skeleton of the file's joints, or some of them, and perhaps an added root."""
    layout, parents = origin.layout, skeleton.parents
    places = {name: joint for joint, name in enumerate(layout.joints)}
    filed = np.array([places.get(name, -1) for name in skeleton.names])
    models = [
        layout.joints.get(n) or Model(-1, n, -1, "LimbNode", {}, 0, 1) for n in skeleton.names
    ]
    modes = [layout.tree.modes[joint] if joint >= 0 else "NORMAL" for joint in filed.tolist()]
    basis = layout.tree.basis * origin.metres_per_unit
    tree = Tree(parents.tolist(), modes, basis, np.vstack([layout.tree.stored, _UNMOVED])[filed])
    stretches = np.concatenate([layout.stretches[filed] * origin.metres_per_unit, basis[None]])
    is_top = parents < 0
    for joint in np.flatnonzero(filed < 0):
        stretches[joint] = stretches[parent := parents[joint]]
        is_ignored = any(modes[child] != "NORMAL" for child in np.flatnonzero(parents == joint))
        if is_ignored and parent >= 0 and not np.allclose(scale := tree.stored[parent, 7:], 1):
            # Its children treat their parent's own scale apart, so it takes that scale over.
            modes[joint], tree.stored[joint, 7:] = "IGNORE_PARENT_SCALE", scale
            models[joint] = models[joint]._replace(values={SCALING: tuple(scale)}, inherits=2)

    # Above the file's top nodes is the turn of its axes into ours, which an added root passes on.
    upright, ones = turn_and_size(basis)[0], np.eye(4)
    is_holder = is_top & (filed < 0)
    before = np.where((is_top | is_holder[parents])[:, None], quat.inverse(upright), quat.IDENTITY)
    after = np.where(is_holder[:, None], upright, quat.IDENTITY)
    to_node = quat.multiply(quat.multiply(before[:, None], ones), after[:, None])
    to_node *= mirrors_of(tree)[:, None]
    pre, post = (xyz_turns(_vectors(models, name)) for name in ("PreRotation", "PostRotation"))
    to_lcl = quat.multiply(quat.multiply(quat.inverse(pre)[:, None], to_node), post[:, None])

    arms = _vectors(models, "ScalingOffset") - _vectors(models, "RotationPivot")
    arms += (1 - tree.stored[:, 7:]) * _vectors(models, "ScalingPivot")
    rest = np.einsum("jab,jb->ja", stretches[parents], tree.stored[:, :3])
    turns = np.einsum("ja,jab->jb", skeleton.rest.rotations, to_node)
    is_turned = quat.angle_between(turns, tree.stored[:, 3:7]) > 1e-6
    is_moved = np.abs(skeleton.rest.translations - rest).max(axis=1) > 1e-6
    return Nodes(
        skeleton, models, tree, stretches, rest, to_node, to_lcl, arms, is_turned, is_moved
    )


def world_matrices(nodes: Nodes) -> Floats:
    """(joints, 4, 4): each node at rest, in the file's units and axes."""
    world = forward_kinematics(nodes.skeleton, nodes.skeleton.rest)
    matrices = np.tile(np.eye(4), (len(nodes.models), 1, 1))
    matrices[:, :3, :3] = quat.to_matrix(world.rotations) @ nodes.stretches[:-1]
    matrices[:, :3, 3] = world.translations
    matrices[:, :3] = np.linalg.inv(nodes.tree.basis) @ matrices[:, :3]
    return matrices


def shears(nodes: Nodes) -> Floats:
    """(joints,): by what share the scale that each inherits is uneven, which turning shears."""
    stretches = nodes.stretches[nodes.tree.parents]
    squares = stretches.swapaxes(1, 2) @ stretches
    sizes = np.maximum(np.trace(squares, axis1=1, axis2=2) / 3, 1e-300)[:, None, None]
    shares = np.abs(squares - sizes * np.eye(3)).max(axis=(1, 2)) / (2 * sizes[:, 0, 0])
    return np.where(np.array(nodes.tree.modes) == "NORMAL", shares, 0.0)


def changed_by(nodes: Nodes, clip: Clip) -> dict[str, Bools]:
    """(joints,) for each property: where it has to be keyed for the clip to play."""
    is_turned, is_moved = nodes.is_turned.copy(), nodes.is_moved.copy()
    is_turned[clip.rotated], is_moved[clip.moved] = True, True
    is_moved |= is_turned & nodes.arms.any(axis=1)
    return {ROTATION: is_turned, TRANSLATION: is_moved | _is_dragged(nodes)}


def joint_curves(
    nodes: Nodes,
    ids: Sequence[int],
    clip: Clip,
    held: Collection[tuple[int, str]],
    slacks: Mapping[int, Slack],
) -> list[Curve]:
    """`held` are the joints and properties that are keyed as filed, unless the clip moves them."""
    changed = changed_by(nodes, clip)
    rotated, moved = (np.flatnonzero(changed[name]) for name in (ROTATION, TRANSLATION))
    turns = _tracks(clip.rotated, clip.rotations, nodes.skeleton.rest.rotations, rotated)
    turns = (turns.swapaxes(0, 1) @ nodes.to_lcl[rotated].astype(np.float32)).swapaxes(0, 1)
    orders = np.array([nodes.models[joint].order for joint in rotated], dtype=int) % len(ORDERS)
    angles = [slacks[joint].angle if joint in slacks else None for joint in rotated.tolist()]
    curves = (
        rotation_curves([ids[j] for j in rotated.tolist()], turns, orders, angles) if angles else []
    )
    for joint, values in zip(moved.tolist(), _translations(nodes, clip, moved), strict=True):
        slack = None
        if joint in slacks and joint in clip.moved:
            size = float(np.linalg.norm(nodes.stretches[nodes.tree.parents[joint]], 2))
            slack = slacks[joint].distance_m / max(size, 1e-12)
        curves.append(translation_curve(ids[joint], values, slack))
    for joint, name in sorted(held):
        if name == SCALING or not changed[name][joint]:
            value = nodes.models[joint].values.get(name, (name == SCALING,) * 3)
            curves.append(Curve(ids[joint], name, np.array([value], dtype=float)))
    return curves


def _vectors(models: Sequence[Model], name: str) -> Floats:
    return np.array([model.values.get(name, (0.0, 0.0, 0.0)) for model in models]).reshape(-1, 3)


def _tracks(joints: Ints, keys: Floats, rest: Floats, wanted: Ints) -> Floats:
    """(frames, wanted, 3 or 4), at rest where a joint has no keys."""
    if np.array_equal(joints, wanted):
        return keys
    tracks = np.tile(rest[wanted].astype(keys.dtype), (len(keys), 1, 1))
    is_wanted = np.isin(joints, wanted)
    tracks[:, np.searchsorted(wanted, joints[is_wanted])] = keys[:, is_wanted]
    return tracks


def _is_dragged(nodes: Nodes) -> Bools:
    """Whether a joint's parent is stretched in a way that changes as it, or one above, turns."""
    is_sheared, is_dragged = shears(nodes) > _EVEN, np.zeros(len(nodes.models), dtype=bool)
    for joint, parent in enumerate(nodes.tree.parents) if is_sheared.any() else ():
        is_dragged[joint] = parent >= 0 and (is_sheared[parent] or is_dragged[parent])
    return is_dragged


def _translations(nodes: Nodes, clip: Clip, joints: Ints) -> Floats:
    """(joints, frames, 3) values of `Lcl Translation`."""
    skeleton, stored = nodes.skeleton, nodes.tree.stored
    parents = skeleton.parents[joints]
    moves = _tracks(clip.moved, clip.translations, skeleton.rest.translations, joints)
    # Measured from rest, so that a child of a node with scale zero keeps its place.
    steps = (moves - nodes.rest[joints]).swapaxes(0, 1)
    steps = steps @ np.linalg.pinv(nodes.stretches[parents]).swapaxes(1, 2)
    if (is_dragged := _is_dragged(nodes)[joints]).any():
        for block in blocks(clip.frames, 1 + _BLOCK_KEYS // len(skeleton)):
            turns = poses(skeleton, clip, block).rotations
            values = np.tile(stored, (len(turns), 1, 1))
            values[..., 3:7] = np.einsum("fja,jab->fjb", turns, nodes.to_node)
            stretches = rigid_poses(nodes.tree, values, skeleton.names[0])[1][
                :, parents[is_dragged]
            ]
            own = np.linalg.pinv(stretches) @ moves[block, is_dragged, :, None]
            steps[is_dragged, block] = (own[..., 0] - stored[joints[is_dragged], :3]).swapaxes(0, 1)
    if (is_pivoted := nodes.arms[joints].any(axis=1)).any():
        own = joints[is_pivoted]
        turns = _tracks(clip.rotated, clip.rotations, skeleton.rest.rotations, own).swapaxes(0, 1)
        swung = quat.rotate(quat.unit(turns) @ nodes.to_node[own], nodes.arms[own, None])
        steps[is_pivoted] -= swung - quat.rotate(stored[own, 3:7], nodes.arms[own])[:, None]
    return np.asarray(steps + _vectors(nodes.models, TRANSLATION)[joints, None])
