"""Plays FBX files by ufbx's own evaluation and skinning. benchmarks/fbx_playback.py gives the jobs.

It also answers with each file's nodes as they are stored, and its axes and unit.
"""

import gc
import json
import os
import sys
from itertools import chain
from pathlib import Path

import numpy as np
import ufbx

_held = []


def kept(items):
    """The binding crashes when its objects are freed, so all are held until the process ends."""
    _held.append(listed := list(items))
    return listed


def vertices(node) -> np.ndarray:
    """Those that a face uses, in the world."""
    layer = node.mesh.skinned_position
    points = np.fromiter(chain.from_iterable(layer.values), float).reshape(-1, 3)
    points = points[np.unique(np.fromiter(layer.indices, int))]
    if not node.mesh.skinned_is_local:
        return points
    columns = np.array(list(node.geometry_to_world))
    return points @ columns[:3] + columns[3]


def stored(file: str) -> dict:
    (scene,) = kept([ufbx.load_file(file, ignore_all_content=True)])
    nodes = [node for node in kept(scene.nodes) if not node.is_root]
    paths = {scene.root_node.typed_id: ""}
    for node in sorted(nodes, key=lambda node: node.node_depth):
        paths[node.typed_id] = f"{paths[node.parent.typed_id]}/{node.name}"
    rests = [
        [
            paths[node.typed_id],
            f"{node.attrib_type.name} {node.rotation_order.name} {node.inherit_mode.name}",
            [*chain(*node.local_transform, node.euler_rotation, *node.geometry_transform)],
        ]
        for node in nodes
    ]
    settings = scene.settings
    return {"nodes": rests, "axes": [*map(int, settings.axes)], "unit": settings.unit_meters}


def play(job: dict) -> None:
    axis = ufbx.CoordinateAxis
    axes = ufbx.CoordinateAxes(axis.POSITIVE_X, axis.POSITIVE_Y, axis.POSITIVE_Z)
    scene = ufbx.load_file(
        job["file"], target_axes=axes, target_unit_meters=1.0, evaluate_skinning=True
    )
    stack = job["take"] and {stack.name: stack for stack in kept(scene.anim_stacks)}[job["take"]]
    start_s = stack.time_begin if stack else 0.0
    joints, points = [], []
    for time_s in job["times_s"]:
        posed = scene
        if stack:
            posed = scene.evaluate(stack.anim, start_s + time_s, evaluate_skinning=True)
        _held.append(posed)
        nodes = kept(posed.nodes)
        joints.append([node.node_to_world.c3 for node in nodes])
        shown = [node for node in nodes if node.mesh is not None]
        kept(node.mesh for node in shown)
        points.append(np.vstack([np.zeros((0, 3)), *map(vertices, shown)]))
    names = [node.name for node in kept(scene.nodes)]
    notes = json.dumps(stored(job["file"]) | {"start_s": start_s})
    np.savez(job["answer"], names=names, joints=joints, points=points, notes=notes)


if __name__ == "__main__":
    gc.disable()
    for each in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
        try:
            play(each)
        except (ufbx.UfbxError, KeyError) as error:
            np.savez(each["answer"], error=repr(error))
    os._exit(0)
