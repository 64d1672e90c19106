"""What the speed benchmark runs on, and the error of a result."""

import re
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import real
from benchmarks.quality.cases import SOURCE_BODY
from jostle._core.character import Character
from jostle._core.mesh import Mesh
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source

FPS = 120
_MEASURED_HZ = 6.0


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    blender_python: str | None = None
    mink_python: str | None = None
    other_python: str | None = None

    def motion(self, name: str) -> Path | str:
        return name if name.startswith("builtin:") else real(self.data, f"motions/{name}.bvh")

    def body(self, name: str) -> Path:
        return real(self.data, f"characters/{name}.glb")


def error_of(
    bench: Bench, result: Character, motion: Character, **span: float
) -> dict[str, object]:
    """Two of the quality suite's measures. A bare take is given a skin as the suite does."""
    body = motion if motion.meshes else jostle.load(bench.body(Path(SOURCE_BODY).stem))
    skinned = jostle.retarget(motion, body, method="direct", **span).character
    means = measure(result, analyse_source(skinned, rate_hz=_MEASURED_HZ)).figures.means()
    return {name: means[name] for name in ("touches_kept", "penetrating")}


def long_take(bench: Bench, name: str, seconds: int) -> Path:
    """A BVH of this length at 120 fps: a real take, played forward and backward in turn."""
    source, path = Path(bench.motion(name)), bench.scratch / f"{name}_{seconds}s.bvh"
    motion = jostle.load(source)
    if round(next(iter(motion.clips.values())).fps) != FPS:
        source = bench.scratch / f"{name}_resampled.bvh"
        jostle.save(jostle.retarget(motion, motion, method="direct", fps=FPS), source)
    path.write_text(lengthened(source.read_text("latin-1"), seconds * FPS), "latin-1")
    return path


def lengthened(text: str, frames: int) -> str:
    """BVH text with so many frames after its first, which may be a T-pose and plays only once."""
    header, rate, body = re.split(r"(Frame Time:.*\n)", text)
    first, *rows = body.strip().splitlines()
    played = islice(cycle([*rows, *rows[-2:0:-1]]), frames)
    header = re.sub(r"Frames:\s*\d+", f"Frames: {frames + 1}", header)
    return header + rate + "\n".join([first, *played, ""])


def denser(character: Character) -> Character:
    """The same body with 16 times the triangles."""
    return replace(character, meshes=tuple(_split(_split(mesh)) for mesh in character.meshes))


def _split(mesh: Mesh) -> Mesh:
    """Each triangle as four, by a vertex in the middle of each edge."""
    edges = np.sort(np.stack([mesh.triangles, np.roll(mesh.triangles, -1, axis=1)], -1), axis=-1)
    ends, edge_of = np.unique(edges.reshape(-1, 2), axis=0, return_inverse=True)
    (a, b, c), (ab, bc, ca) = mesh.triangles.T, edge_of.reshape(-1, 3).T + len(mesh.positions)
    corners = np.array([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]])
    # A new vertex takes the heaviest bones of its two ends, each bone once.
    bones, weights = (values[ends].reshape(len(ends), -1) for values in (mesh.bones, mesh.weights))
    same = bones[:, :, None] == bones[:, None]
    weights = (same * weights[:, None]).sum(axis=2) * ~np.tril(same, -1).any(axis=2)
    kept = np.argsort(-weights, axis=1)[:, : mesh.bones.shape[1]]
    bones, weights = (np.take_along_axis(values, kept, axis=1) for values in (bones, weights))
    return Mesh(
        mesh.name,
        np.concatenate([mesh.positions, mesh.positions[ends].mean(axis=1)]),
        corners.transpose(0, 2, 1).reshape(-1, 3),
        np.concatenate([mesh.bones, bones]),
        np.concatenate([mesh.weights, weights / weights.sum(axis=1, keepdims=True)]),
        mesh.bind_joints,
        mesh.inverse_binds,
        rigid=mesh.rigid,
    )
