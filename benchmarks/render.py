"""How fast two characters are drawn at 1280x1024, antialiased, beside software OpenGL.

    python -m benchmarks.render [FILE FILE] [--opengl-python PATH]

Without files it uses the first seconds of a mocap take on two of the suite's bodies, or built-in
motions where that data is absent. The peer needs moderngl, numpy and Mesa's EGL driver: name an
interpreter that has them. It draws the same posed meshes from the same cameras, with four samples
a pixel, mip-mapped textures, a shadow map and a gridded floor. It is spared skinning, ambient
occlusion, soft floor shadows and labels. The exit status is 1 if MP4 is written at under 20 fps.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, at_hand, real
from jostle._core.character import Character
from jostle._show.render.camera import projection
from jostle._show.render.cast import instants, surface_of
from jostle._show.render.film import Film, film_of, frames
from jostle._show.render.gif import save_gif
from jostle._show.render.mp4 import save_mp4
from jostle._show.render.tracking import camera_at

TARGET_FPS = 20.0
SIZE = (1280, 1024)
SECONDS = 4.0
_PEER = Path(__file__).parent / "peers" / "opengl_render.py"


def usual_pair(data: Path) -> list[Character]:
    """One textured body and one dense one."""
    if not at_hand(data, "characters/makehuman_fat_male.glb"):
        return [jostle.load("builtin:clap")] * 2
    take = jostle.load(real(data, "motions/cmu_143_35_macarena.bvh"))
    bodies = (
        real(data, f"characters/{name}") for name in ("m2m_male.glb", "makehuman_fat_male.glb")
    )
    span = {"start": 1.0, "end": 1.0 + SECONDS}
    return [
        jostle.retarget(take, jostle.load(b), method="direct", **span).character for b in bodies
    ]


def timed(work: Callable[[Film], object], film: Film) -> dict[str, float]:
    """Frames a second and CPU time a frame, after a run of one frame that compiles."""
    work(replace(film, times_s=film.times_s[:1]))
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work(film)
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    return {"fps": len(film.times_s) / wall_s, "cpu_ms": 1000 * cpu_s / len(film.times_s)}


def opengl(film: Film, python: str, folder: Path) -> dict[str, float]:
    """The peer's figures. It leaves its last frame in the folder, as opengl.ppm."""
    for index, panel in enumerate(film.panels):
        surfaces = [surface_of(panel.troupe, now) for now in instants(panel.troupe, film.times_s)]
        cameras = [camera_at(panel.track, time_s) for time_s in film.times_s]
        paint = surfaces[0].paint
        np.savez(
            folder / f"panel{index}.npz",
            vertices=np.array([np.c_[s.positions, s.normals] for s in surfaces], np.float32),
            projections=[projection(camera, *panel.box[2:]) for camera in cameras],
            centres=[camera.eye + camera.distance_m * camera.axes[2] for camera in cameras],
            right=cameras[0].axes[0],
            box=panel.box,
            scale_m=panel.troupe.scale_m,
            **paint._asdict(),
        )
    command = [python, str(_PEER), str(folder), *map(str, film.size)]
    return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.render", description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE", help="animated characters")
    add_data_option(parser)
    parser.add_argument("--opengl-python", metavar="PATH", help="has moderngl and numpy")
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep what is drawn here")
    options = parser.parse_args()
    characters = list(map(jostle.load, options.files)) or usual_pair(options.data)
    film = film_of(characters, size=SIZE, end_s=SECONDS)
    with tempfile.TemporaryDirectory(prefix="jostle-render-") as scratch:
        folder = options.out or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        rows = {
            "jostle, to MP4": timed(lambda film: save_mp4(film, folder / "jostle.mp4"), film),
            "jostle, to GIF": timed(lambda film: save_gif(film, folder / "jostle.gif"), film),
            "jostle, drawing only": timed(lambda film: list(frames(film, len)), film),
        }
        if options.opengl_python:
            rows["Mesa llvmpipe, drawing only"] = opengl(film, options.opengl_python, folder)
    triangles = sum(len(panel.troupe.paint.triangles) for panel in film.panels)
    print(f"{', '.join(each.name for each in characters)}: {triangles:,} triangles")
    print(f"{len(film.times_s)} frames of {SIZE[0]}x{SIZE[1]}", end=" ")
    print(f"on {os.cpu_count()} {platform.machine()} cores")
    for name, row in rows.items():
        print(f"{name:<30}{row['fps']:6.1f} fps{row['cpu_ms']:8.1f} ms of CPU a frame")
    return int(rows["jostle, to MP4"]["fps"] < TARGET_FPS)


if __name__ == "__main__":
    sys.exit(main())
