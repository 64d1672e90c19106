"""Check that Blender finds the joints of a written GLB where jostle does.

    python benchmarks/blender_agreement.py OUT.glb... [--blender-python PATH]

Blender's own importer reads each file, and plays its default clip. The result is the largest
distance, over every joint and frame, from jostle's forward kinematics. bpy needs numpy 1 and
jostle numpy 2, so bpy usually lives in an interpreter of its own: name it with
--blender-python. The exit status is 1 if any file is 1 mm or more out.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TARGET_MM = 1.0
PROBE = Path(__file__).parent / "peers" / "blender_joints.py"


def labelled_copy(path: Path, clip: int, copy: Path) -> None:
    """The GLB with only this animation, and with node i named `node_i`.

    Blender shortens and renumbers names, so they could not be matched otherwise.
    """
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    root = json.loads(data[20:end])
    root["animations"] = [root["animations"][clip]]
    for index, node in enumerate(root["nodes"]):
        node["name"] = f"node_{index}"
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    size = 20 + len(text) + len(data) - end
    header = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
    copy.write_bytes(header + text + data[end:])


def agreement(path: Path, blender_python: str) -> tuple[float, str, int, int]:
    """The largest difference in millimetres, its joint, and the joints and frames compared."""
    from jostle._formats.read import read
    from jostle._rig import quat
    from jostle._rig.character import clip_name
    from jostle._rig.clip import poses
    from jostle._rig.skeleton import forward_kinematics

    character = read(path)
    skeleton, origin, name = character.skeleton, character._origin, clip_name(character)
    clip = character.clips[name]
    world = forward_kinematics(skeleton, poses(skeleton, clip)).translations
    ours = quat.rotate(quat.inverse(origin.turn), world)  # Blender leaves VRM 0.x facing -Z
    with tempfile.TemporaryDirectory() as folder:
        copy, found = Path(folder, "labelled.glb"), Path(folder, "joints.npz")
        labelled_copy(path, list(character.clips).index(name), copy)
        command = [blender_python, PROBE, copy, found, str(clip.fps), str(clip.frames)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if not found.exists():
            sys.exit(f"{path}: Blender failed:\n{run.stdout}{run.stderr}")
        with np.load(found) as arrays:
            theirs = dict(arrays)
    # glTF ignores where a skinned mesh's own node is, and Blender moves it to the armature.
    nodes = origin.document.top.children("nodes")
    joints = {
        f"node_{n}": joint for n, joint in origin.rig.joints.items() if "skin" not in nodes[n]
    }
    misses = {
        skeleton.names[joint]: np.linalg.norm(theirs[label] - ours[:, joint], axis=-1).max()
        for label, joint in joints.items()
    }
    worst = max(misses, key=misses.get)
    return 1000 * float(misses[worst]), worst, len(misses), clip.frames


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="GLB")
    parser.add_argument("--blender-python", default=sys.executable, metavar="PATH")
    options = parser.parse_args()
    failed = False
    for path in options.files:
        miss_mm, joint, joints, frames = agreement(path, options.blender_python)
        print(f"{path.name}: {miss_mm:.4f} mm at {joint} ({joints} joints, {frames} frames)")
        failed |= not miss_mm < TARGET_MM
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
