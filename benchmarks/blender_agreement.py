"""Check that Blender finds the joints of a written GLB, or of an FBX, where jostle does.

    python -m benchmarks.blender_agreement FILE... [--blender-python PATH]

Blender's own importer reads each file, and plays a GLB's default clip or each take of an FBX. The
result is the largest distance, over every joint and frame, from jostle's forward kinematics. An
FBX's skin is compared too.

Binary FBX goes to Blender's add-on, which shares no code with us. That refuses ASCII, which goes
to the importer built into Blender 5; like us, it parses with ufbx. Both join keys with straight
lines, whatever the file says. So a take that misses is tried again in a copy whose keys are marked
linear, which shows whether that is the whole cause. Each is also compared with ufbx's own
evaluation of the scene, which follows the curves.

bpy needs numpy 1 and jostle numpy 2, so bpy usually lives in an interpreter of its own: name it
with --blender-python. The exit status is 1 if any joint is 1 mm or more out, in that copy if any.
"""

import argparse
import json
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.fbx_playback import PEERS, TARGET_MM, Job, blender, gap, played, ufbx
from jostle._core import quat
from jostle._core.character import clip_name
from jostle._core.clip import poses
from jostle._core.skeleton import forward_kinematics
from jostle._io.read import read

LINEAR = 0x4  # among an FBX key's flags
PROBE = PEERS / "blender_joints.py"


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


def probed(probe: list, path: Path, *arguments: object) -> dict[str, np.ndarray]:
    """The arrays that a peer's script saves for this file."""
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder, "joints.npz")
        command = [*probe, path, found, *map(str, arguments)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if not found.exists():
            sys.exit(f"{path}: {probe[-1].name} failed:\n{run.stdout}{run.stderr}")
        with np.load(found) as arrays:
            return dict(arrays)


def fbx_agreement(path: Path, blender_python: str) -> Iterator[tuple[bool, str]]:
    """For the node pose and each take, whether the joints agree, and a line on it."""
    character, jobs = read(path), [Job(path, None, [0.0])]
    for name, clip in character.clips.items():
        jobs.append(Job(path, name, (np.arange(clip.frames) / clip.fps).tolist()))
    evaluated = ufbx(jobs)
    starts_s = [each.notes.get("start_s", 0.0) for each in evaluated]
    jobs = [replace(job, start_s=start_s) for job, start_s in zip(jobs, starts_s, strict=True)]
    for job, theirs, own in zip(jobs, blender(blender_python)(jobs), evaluated, strict=True):
        ours = played(character, job.take, job.times_s)
        found = gap(ours, theirs)
        line = f"{job.take or 'node pose'}: {found}; by ufbx, {gap(ours, own)}"
        yield found.joints_mm < TARGET_MM, line


def linear_copy(path: Path, copy: Path) -> None:
    """A binary FBX with every key marked linear, and every byte where it was."""
    data = bytearray(path.read_bytes())
    for mark in list(re.finditer(b"KeyAttrFlagsi", data)):
        count, is_packed, size = struct.unpack_from("<3I", data, mark.end())
        flags = struct.pack("<i", LINEAR) * count
        stored = (zlib.compress(flags) if is_packed else flags).ljust(size, b"\0")
        data[mark.end() + 12 : mark.end() + 12 + size] = stored
    copy.write_bytes(data)


def fbx_agrees(path: Path, blender_python: str, *, retry: bool = True) -> bool:
    agrees = True
    for is_near, line in fbx_agreement(path, blender_python):
        print(f"{path.name}: {line}")
        agrees &= is_near
    if agrees or not retry:
        return agrees
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"{path.stem} with linear keys.fbx")
        linear_copy(path, copy)
        return fbx_agrees(copy, blender_python, retry=False)


def agreement(path: Path, blender_python: str) -> tuple[float, str, int, int]:
    """The largest difference in millimetres, its joint, and the joints and frames compared."""
    character = read(path)
    skeleton, origin, name = character.skeleton, character._origin, clip_name(character)
    clip = character.clips[name]
    world = forward_kinematics(skeleton, poses(skeleton, clip)).translations
    ours = quat.rotate(quat.inverse(origin.turn), world)  # Blender leaves VRM 0.x facing -Z
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "labelled.glb")
        labelled_copy(path, list(character.clips).index(name), copy)
        theirs = probed([blender_python, PROBE], copy, clip.fps, clip.frames)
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
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--blender-python", default=sys.executable, metavar="PATH")
    options = parser.parse_args()
    failed = False
    for path in options.files:
        if path.suffix.lower() == ".fbx":
            failed |= not fbx_agrees(path, options.blender_python)
            continue
        miss_mm, joint, joints, frames = agreement(path, options.blender_python)
        print(f"{path.name}: {miss_mm:.4f} mm at {joint} ({joints} joints, {frames} frames)")
        failed |= not miss_mm < TARGET_MM
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
