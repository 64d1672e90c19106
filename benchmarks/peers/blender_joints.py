"""Play a GLB in Blender and save where its bones and objects are, in glTF's axes.

python blender_joints.py IN.glb OUT.npz FPS FRAMES
"""

import sys
from collections import defaultdict

import bpy
import numpy as np


def main(source: str, output: str, fps: float, frames: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    # The importer turns seconds into frames at the scene's rate.
    scene.render.fps, scene.render.fps_base = max(round(fps), 1), 1.0
    bpy.ops.import_scene.gltf(filepath=source)
    places = defaultdict(list)
    for frame in range(frames):
        whole, part = divmod(frame / fps * scene.render.fps, 1)
        scene.frame_set(int(whole), subframe=part)
        found = {thing.name: thing.matrix_world.translation for thing in scene.objects}
        for armature in (thing for thing in scene.objects if thing.type == "ARMATURE"):
            found |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
        for name, (x, y, z) in found.items():
            places[name].append((x, z, -y))
    np.savez(output, **places)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), int(sys.argv[4]))
