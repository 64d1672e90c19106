"""What the wrinkles' level of detail saves on the sit-ups, the walk and the kick boxing.

    python -m benchmarks.wrinkle_detail [--motion NAME] [--json]

Savings are counts, so they are the same on any machine. They follow from the model's assumed
values: this measures cost, and not what viewers see.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from jostle._api.wrinkles import Camera, wrinkle
from jostle._core.clip import poses
from jostle._core.colour import linear
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin, skin_normals

MOTIONS = ("sit_up", "walk", "kick")
WHITE, BLACK = "#e8e8e6", "#161618"
VIEWS = {  # the cloth, the camera and the budget
    "all wrinkles": (WHITE, None, None),
    "side": (WHITE, Camera(), None),
    "side, budget 2": (WHITE, Camera(), 2),
    "front": (WHITE, Camera(angle_deg=0), None),
    "side, black": (BLACK, Camera(), None),
    "side, 25 m": (WHITE, Camera(distance_m=25), None),
}


def dyed(character, code):
    colour = (*linear(code).tolist(), 1.0)
    meshes = (
        replace(mesh, material=replace(mesh.material, colour=colour))
        if mesh.material.name in ("top", "trousers")
        else mesh
        for mesh in character.meshes
    )
    return replace(character, meshes=tuple(meshes))


def saved_bytes(character):
    with tempfile.TemporaryDirectory() as folder:
        jostle.save(character, Path(folder, "out.glb"))
        return Path(folder, "out.glb").stat().st_size


def costs(plain, wrinkled, motion):
    """`moved` is the work of a frame: the vertices of every target that has a weight."""
    meshes, clip = wrinkled.character.meshes, wrinkled.character.clips[motion]
    sizes = [
        sum(mesh.morphs[key].positions.any(axis=1).sum() for mesh in meshes if key in mesh.morphs)
        for key in clip.morphed
    ]
    before, after = (sum(len(m.positions) for m in each) for each in (plain.meshes, meshes))
    return {
        "regions": len(wrinkled.regions),
        "vertices_added": after - before,
        "bytes_added": saved_bytes(wrinkled.character) - saved_bytes(plain),
        "moved": float(((clip.weights > 0) @ sizes).mean()) if sizes else 0.0,
    }


def frame_us(wrinkled, motion):
    """Mean microseconds a frame, best of three passes, beside skinning the same meshes."""
    character, camera = wrinkled.character, Camera()
    clip, detail = character.clips[motion], wrinkled.detail(budget=2)
    local = poses(character.skeleton, clip)
    world = forward_kinematics(character.skeleton, local)

    def skinning(frame):
        for mesh in character.meshes:
            skin(mesh, world[frame])
            skin_normals(mesh, mesh.normals, world[frame])

    def timed(work):
        start = time.perf_counter()
        for frame in range(clip.frames):
            work(frame)
        return 1e6 * (time.perf_counter() - start) / clip.frames

    works = {
        "weights": lambda frame: wrinkled.weights(local[frame]),
        "with_detail": lambda frame: detail.weights(local[frame], camera=camera, dt_s=1 / clip.fps),
        "skinning": skinning,
    }
    return {name: min(timed(work) for _ in range(3)) for name, work in works.items()}


def measure(motion):
    source, views, times = jostle.load(f"builtin:{motion}"), {}, {}
    for view, (colour, camera, budget) in VIEWS.items():
        plain = dyed(source, colour)
        wrinkled = wrinkle(plain, camera=camera, budget=budget)
        views[view] = costs(plain, wrinkled, motion)
        views[view]["moved_saved"] = 1 - views[view]["moved"] / views["all wrinkles"]["moved"]
        times = times or frame_us(wrinkled, motion)
    return {"views": views, "frame_us": times}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--motion", action="append", choices=MOTIONS)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    results = {motion: measure(motion) for motion in options.motion or MOTIONS}
    if options.json:
        print(json.dumps(results))
        return
    print("| Motion | View | Regions | Vertices added | kB added | Moved a frame | Saved |")
    print("|---" * 7 + "|")
    for motion, result in results.items():
        for view, row in result["views"].items():
            print(
                f"| {motion} | {view} | {row['regions']} | {row['vertices_added']:,} | "
                f"{row['bytes_added'] / 1000:,.0f} | {np.rint(row['moved']):,.0f} | "
                f"{row['moved_saved']:.0%} |"
            )
    for motion, result in results.items():
        print(motion, ", ".join(f"{name} {us:.0f} us" for name, us in result["frame_us"].items()))


if __name__ == "__main__":
    main()
