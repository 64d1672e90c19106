"""Play a GLB or FBX in Blender and save where its bones and objects are, in glTF's axes.

python blender_joints.py IN.glb OUT.npz FPS FRAMES
python blender_joints.py IN.fbx OUT.npz FPS FRAMES [TAKE START_S]

Without a take, an FBX stays at its node pose. Its meshes are saved too, at the last frame.
"""

import sys
from collections import defaultdict
from pathlib import Path

import bpy
import numpy as np


def import_fbx(source: str, take: str | None) -> None:
    # The add-on has a parser of its own but refuses ASCII. Blender 5's built-in one uses ufbx.
    with Path(source).open("rb") as file:
        importer = bpy.ops.import_scene.fbx if file.read(7) == b"Kaydara" else bpy.ops.wm.fbx_import
    importer(filepath=source, anim_offset=0.0, use_anim=take is not None)
    for thing in bpy.context.scene.objects:
        thing.hide_viewport = False
        # The importer names an action after its object, its take and perhaps its layer.
        for action in bpy.data.actions:
            if f"{action.name}|".startswith(f"{thing.name}|{take}|"):
                thing.animation_data_create().action = action
                thing.animation_data.action_slot = action.slots[0]


def skins() -> dict[str, np.ndarray]:
    graph, found = bpy.context.evaluated_depsgraph_get(), {}
    for thing in bpy.context.scene.objects:
        if thing.type == "MESH":
            points = [thing.matrix_world @ v.co for v in thing.evaluated_get(graph).data.vertices]
            found[f"skin of {thing.name}"] = np.array([(x, z, -y) for x, y, z in points])
    return found


def main(
    source: str, output: str, fps: float, frames: int, take: str | None = None, start_s: str = "0"
) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    # The importer turns seconds into frames at the scene's rate.
    scene.render.fps, scene.render.fps_base = max(round(fps), 1), 1.0
    is_fbx = source.lower().endswith(".fbx")
    if is_fbx:
        import_fbx(source, take)
    else:
        bpy.ops.import_scene.gltf(filepath=source)
    places = defaultdict(list)
    for frame in range(frames):
        whole, part = divmod((float(start_s) + frame / fps) * scene.render.fps, 1)
        scene.frame_set(int(whole), subframe=part)
        found = {thing.name: thing.matrix_world.translation for thing in scene.objects}
        for armature in (thing for thing in scene.objects if thing.type == "ARMATURE"):
            found |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
        for name, (x, y, z) in found.items():
            places[name].append((x, z, -y))
    np.savez(output, **places, **(skins() if is_fbx else {}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), int(sys.argv[4]), *sys.argv[5:])
