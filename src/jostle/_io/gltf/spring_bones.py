"""A VRM's spring bones: `VRMC_springBone` 1.0 with its extended colliders, and 0.x's own."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import FormatError, warn
from jostle._core.joint_tracks import at_rest
from jostle._core.skeleton import forward_kinematics, lineage
from jostle._io.gltf import vrm
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.reader import GltfOrigin

_LAST_BONE_M = 0.07  # what VRM 0.x gives a joint that has no child
_ORIGIN, _DOWN = (0.0, 0.0, 0.0), (0.0, -1.0, 0.0)


@dataclass(frozen=True, eq=False)
class Collider:
    """A capsule in a joint's frame, in metres. A sphere's ends are the same."""

    joint: int
    start: Floats
    end: Floats
    radius: float
    inside: bool = False
    """Whether it keeps things in."""
    normal: Floats | None = None
    """Makes it a plane through `start`."""


@dataclass(frozen=True, eq=False)
class SpringJoint:
    """One joint that turns, with its settings as the specification names them."""

    joint: int
    tail: Floats
    """(3,) metres in its own frame."""
    stiffness: float
    gravity: Floats
    """(3,) in the world: the direction times the power."""
    drag: float
    hit_radius: float
    centre: int
    """The joint in whose frame it has inertia, or -1 for the world."""
    colliders: tuple[Collider, ...]


def spring_joints(character: Character) -> list[SpringJoint]:
    """Those that its file declares, parents first. Broken settings give a warning and none."""
    origin = character._origin
    if not isinstance(origin, GltfOrigin):
        return []
    extensions = origin.document.top.child("extensions")
    if "VRMC_springBone" not in extensions and origin.format != vrm.VRM_0:
        return []
    reader = _Reader(character, origin)
    try:
        if "VRMC_springBone" in extensions:
            found = list(reader.newer(extensions.child("VRMC_springBone")))
        else:
            found = list(reader.older(extensions.child("VRM", "secondaryAnimation")))
    except FormatError as error:
        warn(f"{error}. Its spring settings are not used")
        return []
    roles = character.humanoid.roles.values() if character.humanoid else ()
    body = {above for joint in roles for above in lineage(character.skeleton, joint)}
    firsts = {each.joint: each for each in reversed(found) if np.linalg.norm(each.tail) > 1e-6}
    return [firsts[joint] for joint in sorted(firsts.keys() - body)]


def without_spring_tracks(character: Character, clip: Clip) -> Clip:
    """The clip for a VRM player, which swings the avatar's own spring joints itself."""
    return at_rest(clip, [each.joint for each in spring_joints(character)])


class _Reader:
    """Nodes that are no part of the character, such as another's in a scene, are passed over."""

    def __init__(self, character: Character, origin: GltfOrigin) -> None:
        self._origin, self._skeleton = origin, character.skeleton
        self._rest = forward_kinematics(character.skeleton, character.skeleton.rest)
        named = {name: joint for joint, name in enumerate(character.skeleton.names)}
        names = {node: origin.rig.skeleton.names[j] for node, j in origin.rig.joints.items()}
        self._joints = {node: named[name] for node, name in names.items() if name in named}

    def newer(self, top: Entry) -> Iterator[SpringJoint]:
        colliders = [self._newer_collider(each) for each in top.children("colliders")]
        groups = [
            [colliders[k] for k in _within(group, "colliders", len(colliders))]
            for group in top.children("colliderGroups")
        ]
        for spring in top.children("springs"):
            met = _met(spring, groups)
            for head, tail in pairwise(spring.children("joints")):
                joint, end = self._joint(head, "node"), self._joint(tail, "node")
                if min(joint, end) < 0:
                    continue
                if joint not in lineage(self._skeleton, end)[1:]:
                    raise tail.error("its node is not below the joint before it")
                yield self._spring(
                    head,
                    joint,
                    self._rest.translations[end] - self._rest.translations[joint],
                    (head.number("stiffness", 1.0), head.number("dragForce", 0.5)),
                    head.numbers("gravityDir", _DOWN),
                    (self._joint(spring, "center"), met),
                )

    def older(self, top: Entry) -> Iterator[SpringJoint]:
        groups = [
            [
                self._collider(group, _from_unity(ball, "offset", _ORIGIN), None, ball)
                for ball in group.children("colliders")
            ]
            for group in top.children("colliderGroups")
        ]
        places = self._rest.translations
        for group in top.children("boneGroups"):
            met = _met(group, groups)
            waiting = [
                n for n in _within(group, "bones", len(top.root["nodes"])) if n in self._joints
            ]
            while waiting:
                node = waiting.pop()
                children = top.lookup("nodes", node).indices("children", "nodes")
                waiting += (children := [child for child in children if child in self._joints])
                joint = self._joints[node]
                if children:
                    bone = places[self._joints[children[0]]] - places[joint]
                else:
                    onward = quat.unit(places[joint] - places[self._skeleton.parents[joint]])
                    bone = onward * _LAST_BONE_M * self._origin.metres_per_unit
                # The format spells it so.
                forces = group.number("stiffiness", 1.0), group.number("dragForce", 0.4)
                down = _from_unity(group, "gravityDir", _DOWN)
                yield self._spring(
                    group, joint, bone, forces, down, (self._joint(group, "center"), met)
                )

    def _spring(
        self,
        settings: Entry,
        joint: int,
        bone: Floats,
        forces: tuple[float, float],
        down: Floats,
        among: tuple[int, tuple[Collider, ...]],
    ) -> SpringJoint:
        unit = self._origin.metres_per_unit
        return SpringJoint(
            joint,
            quat.rotate(quat.inverse(self._rest.rotations[joint]), bone),
            max(forces[0], 0.0) * unit,
            quat.rotate(self._origin.turn, down) * settings.number("gravityPower", 0.0) * unit,
            min(max(forces[1], 0.0), 1.0),
            max(settings.number("hitRadius", 0.0), 0.0) * unit,
            *among,
        )

    def _joint(self, entry: Entry, key: str) -> int:
        if entry.data.get(key) in (None, -1):
            return -1
        return self._joints.get(entry.index(key, "nodes"), -1)

    def _newer_collider(self, entry: Entry) -> Collider | None:
        extended = entry.child("extensions", "VRMC_springBone_extended_collider")
        shapes = (extended if "shape" in extended else entry).child("shape")
        kind = next((kind for kind in ("sphere", "capsule", "plane") if kind in shapes), None)
        if kind is None:
            return None
        shape = shapes.child(kind)
        start = shape.numbers("offset", _ORIGIN)
        end = shape.numbers("tail", _ORIGIN) if kind == "capsule" else None
        normal = shape.numbers("normal", (0.0, 0.0, 1.0)) if kind == "plane" else None
        return self._collider(entry, start, end, shape, normal)

    def _collider(
        self,
        holder: Entry,
        start: Floats,
        end: Floats | None,
        shape: Entry,
        normal: Floats | None = None,
    ) -> Collider | None:
        if (joint := self._joint(holder, "node")) < 0:
            return None
        rig = self._origin.rig
        stretch = rig.stretches[rig.joints[holder.index("node", "nodes")]]
        stretch = stretch * self._origin.metres_per_unit
        return Collider(
            joint,
            stretch @ start,
            stretch @ (start if end is None else end),
            max(shape.number("radius", 0.0), 0.0) * float(np.linalg.norm(stretch, axis=0).max()),
            shape.data.get("inside") is True,
            None if normal is None else quat.unit(np.linalg.pinv(stretch).T @ normal),
        )


def _met(spring: Entry, groups: list[list[Collider | None]]) -> tuple[Collider, ...]:
    chosen = _within(spring, "colliderGroups", len(groups))
    return tuple(each for k in chosen for each in groups[k] if each is not None)


def _within(entry: Entry, key: str, count: int) -> list[int]:
    """Indices into a list of so many. Exporters write -1 for what was deleted."""
    indices = [int(k) for k in entry.numbers(key, (), any_count=True) if k != -1]
    if not all(0 <= k < count for k in indices):
        raise entry.error(f"{key} refers to one that is not among the {count} there are")
    return indices


def _from_unity(entry: Entry, key: str, default: tuple[float, float, float]) -> Floats:
    """VRM 0.x leaves these vectors in Unity's axes, where Z is the other way."""
    if key not in entry:
        return np.array(default)
    x, y, z = (entry.child(key).number(axis, 0.0) for axis in "xyz")
    return np.array([x, y, -z])
