"""The cameras that a glTF holds, and where each is through an animation."""

import math
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.clip import sample, world_poses
from jostle._core.skeleton import Pose, forward_kinematics, lineage
from jostle._io.gltf.animations import joint_target, read_clip, start_of
from jostle._io.gltf.document import Document
from jostle._io.gltf.nodes import read_nodes


@dataclass(frozen=True)
class Lens:
    half_height: float
    """Of the picture: the tangent of half the field of view, or an orthographic one's length."""
    aspect: float | None
    is_orthographic: bool


def camera_nodes(document: Document) -> dict[str, int]:
    """By the node's name and by its camera's."""
    nodes = [(i, node) for i, node in enumerate(document.top.children("nodes")) if "camera" in node]
    by_camera = {name: i for i, node in nodes if (name := node.follow("camera", "cameras").name)}
    by_node = {node.name or f"node_{i}": i for i, node in nodes}
    return by_node | {name: i for name, i in by_camera.items() if name not in by_node}


def lens_of(document: Document, node: int) -> Lens:
    camera = document.top.lookup("nodes", node).follow("camera", "cameras")
    if camera.text("type") == "orthographic":
        own = camera.child("orthographic")
        across, up = (abs(own.number(key, 0.0)) for key in ("xmag", "ymag"))
        if not across * up > 0:
            raise own.error("its xmag or ymag is missing or zero")
        return Lens(up, across / up, True)
    own = camera.child("perspective")
    if not 0 < (field := own.number("yfov", 0.0)) < math.pi:
        raise own.error(f"its yfov is {field:g}, which is no angle of view in radians")
    aspect = own.number("aspectRatio", 0.0)
    return Lens(math.tan(0.5 * field), aspect if aspect > 0 else None, False)


def camera_path(document: Document, node: int, animation: int | None, times_s: Floats) -> Pose:
    """(times,) world poses in the file's units, counted from the start of that animation.

    If it does not move the camera, the first that does is played: Blender exports each object's
    action as an animation of its own.
    """
    rig, listed = read_nodes(document.top, [node]), document.top.children("animations")
    joint = rig.joints[node]
    carriers = lineage(rig.skeleton, joint)
    own = [] if animation is None else [listed[animation]]
    for entry in (*own, *listed):
        targets = (joint_target(channel, rig) for channel in entry.children("channels"))
        if any(target is not None and target[0] in carriers for target in targets):
            late_s = start_of(document, rig, (own or [entry])[0]) - start_of(document, rig, entry)
            clip = sample(read_clip(document, rig, entry), times_s + late_s, 1.0)
            world = world_poses(rig.skeleton, clip)
            return Pose(world.translations[:, joint], world.rotations[:, joint])
    rest = forward_kinematics(rig.skeleton, rig.skeleton.rest)
    count = (len(times_s), 1)
    return Pose(np.tile(rest.translations[joint], count), np.tile(rest.rotations[joint], count))
