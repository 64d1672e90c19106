"""Plays FBX files in Blender, and times its exporter. benchmarks/fbx_playback.py gives the jobs."""

import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np

_TO_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def load(source: str, take: str | None) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # The add-on has a parser of its own but refuses ASCII. Blender 5's built-in one uses ufbx.
    with Path(source).open("rb") as file:
        importer = bpy.ops.import_scene.fbx if file.read(7) == b"Kaydara" else bpy.ops.wm.fbx_import
    importer(filepath=source, anim_offset=0.0, use_anim=take is not None)
    for thing in bpy.context.scene.objects:
        thing.hide_viewport = False
    for owner in [*bpy.context.scene.objects, *bpy.data.shape_keys]:
        # The importer names an action after its owner, its take and perhaps its layer.
        for action in bpy.data.actions:
            if f"{action.name}|".startswith(f"{owner.name}|{take}|"[:63]):
                owner.animation_data_create().action = action
                owner.animation_data.action_slot = action.slots[0]


def vertices(thing: bpy.types.Object) -> np.ndarray:
    """Those that a face uses, in the world."""
    mesh = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points, used = np.zeros(3 * len(mesh.vertices), "f"), np.zeros(len(mesh.loops), "i")
    mesh.vertices.foreach_get("co", points)
    mesh.loops.foreach_get("vertex_index", used)
    placing = np.array(thing.matrix_world)
    return points.reshape(-1, 3)[np.unique(used)] @ placing[:3, :3].T + placing[:3, 3]


def export_s(job: dict) -> float:
    """Seconds to write what was just imported, with its textures and every take."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 0, round(job["times_s"][-1] * scene.render.fps)
    takes = {action.name.split("|")[1] for action in bpy.data.actions}
    if len(takes) > 1:
        # It would bake every action on every object, which is far more than the file held.
        rigs = tuple(f"{thing.name}|" for thing in scene.objects if thing.type == "ARMATURE")
        for thing in (thing for thing in scene.objects if thing.type != "ARMATURE"):
            thing.animation_data_clear()
        bpy.data.batch_remove([each for each in bpy.data.actions if not each.name.startswith(rigs)])
    began = time.perf_counter()
    bpy.ops.export_scene.fbx(
        filepath=f"{job['answer']}.fbx",
        path_mode="COPY",
        embed_textures=True,
        add_leaf_bones=False,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=len(takes) > 1,
    )
    return time.perf_counter() - began


def play(job: dict) -> None:
    load(job["file"], job["take"])
    scene, joints, points = bpy.context.scene, [], []
    for time_s in job["times_s"]:
        whole, part = divmod((job["start_s"] + time_s) * scene.render.fps, 1)
        scene.frame_set(int(whole), subframe=part)
        found = {thing.name: thing.matrix_world.translation for thing in scene.objects}
        for armature in (thing for thing in scene.objects if thing.type == "ARMATURE"):
            found |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
        joints.append(np.array(list(found.values())) @ _TO_Y_UP)
        meshes = [vertices(thing) for thing in scene.objects if thing.type == "MESH"]
        points.append(np.vstack([np.zeros((0, 3)), *meshes]) @ _TO_Y_UP)
    notes = json.dumps({"export_s": export_s(job)} if job["timed"] else {})
    np.savez(job["answer"], names=list(found), joints=joints, points=points, notes=notes)


if __name__ == "__main__":
    for each in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
        try:
            play(each)
        except RuntimeError as error:  # as which bpy raises whatever an importer does
            np.savez(each["answer"], error=str(error)[-600:])
