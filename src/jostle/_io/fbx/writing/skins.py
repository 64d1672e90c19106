"""Skins, their clusters, and the one bind pose that they share."""

from collections.abc import Mapping, Sequence

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.mesh import Mesh
from jostle._io.fbx.records import Alike, Each, Record, record
from jostle._io.fbx.writing.draft import Draft, matrix, titled

_VERSION = record("Version", 100)
_HAIR = 2e-5  # of a bone's length
_NOISE = 1e-3
_LEAST_SCALE = 1e-6  # of a bone that hides its skin


class Binding:
    """Where each joint was when the skins were bound, in the file's world.

    Importers keep one such place for a bone, whatever the skins say, and want no scale in it. So
    each mesh is stored at its real size, around the bones as the first skin has them.
    """

    def __init__(self, parents: Ints, rest: Floats, basis: Floats) -> None:
        """`rest` is (joints, 4, 4) in that world. `basis` takes our lengths to a node's own."""
        self._parents, self.rest = parents, rest
        self._basis = np.eye(4)
        self._basis[:3, :3] = basis
        self._nudges = np.zeros((len(parents), 3))
        self._bound: dict[int, Floats] = {}

    def loosen(self, joints: Sequence[int]) -> None:
        """Bind these a hair off their parents' Y axes, if they lie on them.

        Blender connects a bone that starts at its parent's tip, and then ignores its translation.
        """
        for joint in joints:
            if (parent := self._parents[joint]) >= 0:
                x, y, z = np.linalg.solve(self.rest[parent], self.rest[joint])[:3, 3]
                if np.hypot(x, z) < _HAIR * y:
                    self._nudges[joint] = (
                        self._nudges[parent] + 2 * _HAIR * y * self.rest[parent, :3, 0]
                    )

    def place(self, parts: Sequence[Mesh]) -> tuple[Floats, Floats]:
        """(4, 4) for an object's vertices, and (bones, 4, 4) from there to each bone."""
        joints, binds = parts[0].bind_joints, _invertible(self._basis @ parts[0].inverse_binds)
        used = np.flatnonzero(_shares(parts))
        sizes = np.abs(np.linalg.det(binds[used]))
        usual = used[np.abs(np.log(sizes / np.sort(sizes)[len(sizes) // 2])) < 0.03].tolist()
        anchor = min(usual, key=lambda bone: (joints[bone] not in self._bound, joints[bone]))
        placing = self._bound.get(joints[anchor], self.rest[joints[anchor]]) @ binds[anchor]
        links = _without_noise(placing @ np.linalg.inv(binds))
        self._bound = dict(zip(joints.tolist(), links, strict=True)) | self._bound
        return placing, np.linalg.inv(self._nudged(links, joints))

    def pose(self) -> Floats:
        """(joints, 4, 4). A joint in no skin keeps its place on its parent."""
        pose, moved = self.rest.copy(), set()
        for joint, parent in enumerate(self._parents.tolist()):
            if joint in self._bound:
                pose[joint] = self._bound[joint]
            elif parent in moved:
                pose[joint] = pose[parent] @ np.linalg.solve(self.rest[parent], self.rest[joint])
            else:
                continue
            moved.add(joint)
        return self._nudged(pose, np.arange(len(pose)))

    def _nudged(self, worlds: Floats, joints: Ints) -> Floats:
        worlds = worlds.copy()
        worlds[:, :3, 3] += self._nudges[joints]
        return worlds


def add_skin(
    draft: Draft,
    geometry: int,
    parts: Sequence[Mesh],
    models: Sequence[int],
    to_bones: Floats,
    armature: Floats | None = None,
    world: Floats | None = None,
) -> None:
    """For a model at `world`, or the origin. `models` and `to_bones` are by the parts' bones.

    `armature` is the (4, 4) world matrix of the null above the bones, which Blender needs.
    """
    skin = draft.add(
        "Deformer",
        titled(parts[0].name, "Deformer"),
        "Skin",
        record("Version", 101),
        record("Link_DeformAcuracy", 50.0),
    )
    draft.connect(skin, geometry)
    vertices, bones, weights = _influences(parts)
    ends = np.cumsum(np.bincount(bones, minlength=len(models))).tolist()
    title, links = titled("", "SubDeformer"), np.linalg.inv(to_bones)
    links = links if world is None else world @ links
    associate = [] if armature is None else [matrix("TransformAssociateModel", armature)]
    for bone, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        own = record("Indexes", vertices[start:end]), record("Weights", weights[start:end])
        cluster = draft.add(
            "Deformer",
            title,
            "Cluster",
            _VERSION,
            *(own if end > start else ()),
            matrix("Transform", to_bones[bone]),
            matrix("TransformLink", links[bone]),
            *associate,
        )
        draft.connect_all([cluster, models[bone]], [skin, cluster])


def add_bind_pose(draft: Draft, name: str, worlds: Mapping[int, Floats]) -> None:
    """Each model's (4, 4) in the world. Autodesk's SDK wants every bone's ancestors too."""
    columns = np.array(list(worlds.values())).swapaxes(1, 2).reshape(-1, 16)
    ids = np.array(list(worlds), dtype=np.int64)
    node = Record("PoseNode", (), [record("Node", Each(ids)), record("Matrix", Each(columns))])
    head = record("Type", "BindPose"), _VERSION, record("NbPoseNodes", len(ids))
    draft.add("Pose", titled(name, "Pose"), "BindPose", *head, Alike(len(ids), node))


def _shares(parts: Sequence[Mesh]) -> Floats:
    count = len(parts[0].bind_joints)
    each = [np.bincount(part.bones.ravel(), part.weights.ravel(), count) for part in parts]
    return np.asarray(np.sum(each, axis=0))


def _influences(parts: Sequence[Mesh]) -> tuple[Ints, Ints, Floats]:
    """Vertices, bones and weights, by bone and then vertex. No vertex is in one cluster twice."""
    found, first = [], 0
    for part in parts:
        slots = np.flatnonzero(part.weights > 0)
        vertices = first + slots.astype(np.int32) // part.weights.shape[1]
        found.append((vertices, part.bones.take(slots), part.weights.take(slots)))
        first += len(part.positions)
    vertices, bones, weights = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(bones.astype(np.uint16), kind="stable")  # a radix sort, at this width
    vertices, bones, weights = vertices[order], bones[order], weights[order].astype(float)
    is_repeat = (vertices[1:] == vertices[:-1]) & (bones[1:] == bones[:-1])
    if is_repeat.any():
        starts = np.flatnonzero(np.append(True, ~is_repeat))
        return vertices[starts], bones[starts], np.add.reduceat(weights, starts)
    return vertices, bones, weights


def _without_noise(links: Floats) -> Floats:
    """Near gimbal lock, Autodesk's SDK reads the shear of rounding as a turn of some degrees."""
    left, _, right = np.linalg.svd(links[:, :3, :3])
    turns = left @ right
    scales = np.sum(turns * links[:, :3, :3], axis=1, keepdims=True)
    plain = turns * np.where(np.abs(scales - 1) < _NOISE / 10, 1.0, scales)
    is_noise = np.abs(plain - links[:, :3, :3]).max(axis=(1, 2)) < _NOISE * scales.max(axis=(1, 2))
    links[is_noise, :3, :3] = plain[is_noise]
    return links


def _invertible(binds: Floats) -> Floats:
    """FBX stores a bind matrix's inverse too, so a bone that is scaled to nothing gets a speck."""
    sizes = np.abs(np.linalg.det(binds))
    least = _LEAST_SCALE * (np.cbrt(sizes.max()) or 1.0)
    for bone in np.flatnonzero(sizes <= least**3):
        left, scales, right = np.linalg.svd(binds[bone, :3, :3])
        binds[bone, :3, :3] = left * np.maximum(scales, least) @ right
    return binds
