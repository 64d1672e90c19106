"""Where other programs put the joints and vertices of an FBX, and how far that is from ours."""

import json
import platform
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from jostle._core.character import Character
from jostle._core.clip import frames_at, morph_weights, poses
from jostle._core.errors import JostleError, JostleWarning
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import morphed, skin
from jostle._io.read import read

TARGET_MM = 1.0
PEERS = Path(__file__).parent / "peers"
_BINARIES = {
    ("Linux", "x86_64"): "Linux/FBX2glTF",
    ("Darwin", "x86_64"): "Darwin/FBX2glTF",
    ("Windows", "AMD64"): "Windows_NT/FBX2glTF.exe",
}
_BINARY = _BINARIES.get((platform.system(), platform.machine()))
FBX2GLTF = _BINARY and PEERS.parents[1] / "tests/validator/node_modules/fbx2gltf/bin" / _BINARY
"""Where `make test` installs it; None on a machine that the package has no binary for."""


@dataclass(frozen=True)
class Job:
    file: Path
    take: str | None
    """None for the node pose."""
    times_s: Sequence[float]
    """From the take's start."""
    start_s: float = 0.0
    timed: bool = False
    """Whether Blender is to export it again."""


@dataclass(frozen=True)
class Played:
    """In glTF's axes and metres."""

    joints: dict[str, np.ndarray] = field(default_factory=dict)
    """(times, 3) each."""
    points: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 3)))
    """(times, vertices, 3), of all the meshes, in any order."""
    notes: dict = field(default_factory=dict)
    error: str = ""


Reader = Callable[[Sequence[Job]], list[Played]]


@dataclass(frozen=True)
class Gap:
    joints_mm: float
    vertices_mm: float
    remark: str

    @property
    def agrees(self) -> bool:
        return self.joints_mm < TARGET_MM and self.vertices_mm < TARGET_MM

    def __str__(self) -> str:
        figures = f"joints {self.joints_mm:.3f} mm, vertices {self.vertices_mm:.3f} mm"
        return figures if self.agrees else f"{figures}  MISSED: {self.remark}"


def played(character: Character, take: str | None, times_s: Sequence[float]) -> Played:
    """By jostle. Its notes name the nodes that only hold a mesh, whose vertices speak for them."""
    skeleton, worlds, points = character.skeleton, [], []
    clip, frames = frames_at(character.clips[take], np.array(times_s)) if take else (None, times_s)
    for frame in frames:
        local = poses(skeleton, clip, np.array([frame]))[0] if clip else skeleton.rest
        worlds.append(forward_kinematics(skeleton, local))
        weights = morph_weights(clip, frame) if clip else {}
        parts = [skin(morphed(mesh, weights), worlds[-1]) for mesh in character.meshes]
        points.append(np.vstack([np.zeros((0, 3)), *parts]))
    places = np.stack([world.translations for world in worlds], axis=1)
    skinned = [mesh for mesh in character.meshes if not mesh.rigid]
    holders = {mesh.name for mesh in skinned}
    holders |= {skeleton.names[mesh.bind_joints[0]] for mesh in character.meshes if mesh.rigid}
    holders -= {skeleton.names[j] for mesh in skinned for j in mesh.bind_joints}
    holders -= {skeleton.names[j] for j in skeleton.parents if j >= 0}
    joints = dict(zip(skeleton.names, places, strict=True))
    return Played(joints, np.array(points), {"holders": holders})


def gap(ours: Played, theirs: Played) -> Gap:
    """A joint that moves and is missing counts as infinitely far, as does a file that fails."""
    if theirs.error:
        return Gap(np.inf, np.inf, theirs.error)
    misses = {
        name: np.linalg.norm(theirs.joints[name] - at, axis=-1).max()
        if name in theirs.joints
        else np.inf
        for name, at in ours.joints.items()
        if name not in ours.notes["holders"] and (name in theirs.joints or np.ptp(at, axis=0).any())
    }
    misses = {name: np.nan_to_num(miss, nan=np.inf, posinf=np.inf) for name, miss in misses.items()}
    worst = max(misses, key=misses.get, default=None)
    lost, stray = _furthest(ours.points, theirs.points), _furthest(theirs.points, ours.points)
    remark = (
        f"worst joint {worst!r}; our vertices are within {1000 * lost:.3f} mm of theirs, and "
        f"theirs within {1000 * stray:.3f} mm of ours"
    )
    return Gap(1000 * misses.get(worst, np.inf), 1000 * max(lost, stray), remark)


def _furthest(points: np.ndarray, others: np.ndarray) -> float:
    """Readers split and reorder vertices, so each is paired by its whole path through the times."""
    if not (points.size and others.size and np.isfinite([points.sum(), others.sum()]).all()):
        return np.inf if points.size else 0.0
    paths, other_paths = (np.hstack(list(each)) for each in (points, others))
    # Pairing to within a factor of two bounds the search where nothing is near.
    nearest = KDTree(other_paths).query(paths, eps=1.0)[1]
    return float(np.linalg.norm(points - others[:, nearest], axis=-1).max())


def _by_script(python: str, script: str, jobs: Sequence[Job]) -> list[Played]:
    """One process plays all the files."""
    with tempfile.TemporaryDirectory() as folder:
        answers = [Path(folder, f"{index}.npz") for index in range(len(jobs))]
        tasks = [vars(job) | {"answer": path} for job, path in zip(jobs, answers, strict=True)]
        (listing := Path(folder, "jobs.json")).write_text(json.dumps(tasks, default=str))
        run = subprocess.run([python, PEERS / script, listing], capture_output=True, check=False)
        silence = f"no answer, status {run.returncode}: {run.stderr[-600:]!r}"
        return [_answer(path) if path.exists() else Played(error=silence) for path in answers]


def _answer(path: Path) -> Played:
    with np.load(path) as found:
        if "error" in found:
            return Played(error=str(found["error"]))
        joints = dict(zip(found["names"].tolist(), found["joints"].swapaxes(0, 1), strict=True))
        return Played(joints, found["points"], json.loads(str(found["notes"])))


ufbx: Reader = partial(_by_script, sys.executable, "ufbx_fbx.py")
assimp: Reader = partial(_by_script, sys.executable, "assimp_fbx.py")


def blender(python: str) -> Reader:
    return partial(_by_script, python, "blender_fbx.py")


def autodesk(program: Path) -> Reader:
    """FBX2glTF, which holds Autodesk's SDK. It bakes 30 keys a second and keeps four weights."""
    program.chmod(program.stat().st_mode | 0o111)  # the package leaves it without
    return lambda jobs: [_converted(program, job) for job in jobs]


def _converted(program: Path, job: Job) -> Played:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", JostleWarning)
        options = ["--binary", "--anim-framerate", "bake30", "--fbx-temp-dir", folder]
        command = [program, *options, "--input", job.file, "--output", Path(folder, "out")]
        run = subprocess.run(command, capture_output=True, check=False)
        try:
            return played(read(Path(folder, "out.glb")), job.take, job.times_s)
        except (JostleError, KeyError) as error:
            return Played(error=f"{error!r} after {(run.stdout + run.stderr)[-600:]!r}")


def stored_changes(before: Played, after: Played) -> list[str]:
    """How two files that `ufbx` played differ in names, hierarchy, rest, axes and unit."""
    if before.error or after.error:
        return [before.error or after.error]
    old, new = (sorted(each.notes["nodes"]) for each in (before, after))
    changes = [key for key in ("axes", "unit") if before.notes[key] != after.notes[key]]
    old_paths, new_paths = ([path for path, *_ in nodes] for nodes in (old, new))
    if old_paths != new_paths:
        return [*changes, f"nodes {sorted(set(old_paths) ^ set(new_paths))[:3]}"]
    return changes + [f"rest of {a[0]}" for a, b in zip(old, new, strict=True) if a != b]
