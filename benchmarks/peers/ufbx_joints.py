"""Save where ufbx's own evaluation of a scene puts an FBX's nodes, in glTF's axes and metres.

python ufbx_joints.py IN.fbx OUT.npz FPS FRAMES [TAKE]
"""

import gc
import os
import sys
from collections import defaultdict

import numpy as np
import ufbx


def main(source: str, output: str, fps: str, frames: str, take: str | None = None) -> None:
    # The binding crashes when its objects are freed, so all are held until the process ends.
    gc.disable()
    axis = ufbx.CoordinateAxis
    axes = ufbx.CoordinateAxes(axis.POSITIVE_X, axis.POSITIVE_Y, axis.POSITIVE_Z)
    scene = ufbx.load_file(source, target_axes=axes, target_unit_meters=1.0)
    stacks = list(scene.anim_stacks)
    stack = next((stack for stack in stacks if stack.name == take), None)
    start_s = stack.time_begin if stack else 0.0
    places, held = defaultdict(list), []
    for frame in range(int(frames)):
        posed = scene.evaluate(stack.anim, start_s + frame / float(fps)) if stack else scene
        nodes = list(posed.nodes)
        held += [posed, nodes]
        for name, node in {node.name: node for node in reversed(nodes)}.items():
            places[name].append(node.node_to_world.c3)
    np.savez(output, **places, start_s=start_s)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
