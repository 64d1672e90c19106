"""Play BVH files in Blender, and save beside each where its bones are, in the file's own axes.

python blender_bvh.py FRAMES IN.bvh...
"""

import sys
from collections import defaultdict

import bpy
import numpy as np


def main(frames: int, sources: list[str]) -> None:
    for source in sources:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        try:
            bpy.ops.import_anim.bvh(filepath=source, frame_start=1)
        except RuntimeError as error:
            print(f"{source}: {error}")
            continue
        places = defaultdict(list)
        for frame in range(frames):
            bpy.context.scene.frame_set(1 + frame)
            for armature in bpy.context.scene.objects:
                for bone in armature.pose.bones:
                    x, y, z = armature.matrix_world @ bone.head
                    places[bone.name].append((x, z, -y))
        np.savez(source + ".npz", names=list(places), places=list(places.values()))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
