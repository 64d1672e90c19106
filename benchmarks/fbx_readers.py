"""Check that the FBX that jostle writes agrees with its GLB, in four other programs.

Each character gets a second of motion, with some of its morphs moving, and is saved both ways.
The figures are the furthest that a reader puts a joint or a skinned vertex of the FBX from the
GLB's, at five times. A character that came as FBX must also keep its names, hierarchy, rest
transforms, axes and unit. Last comes a control, an FBX with a forearm turned by 3 degrees, which
every reader must catch. The exit status is 1 if anything is missed.
"""

import argparse
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks import fbx_playback as playback
from benchmarks.data import add_data_option, at_hand
from benchmarks.fbx_playback import Job, Played, gap, played, stored_changes
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.transform import with_clip
from jostle._io.read import read

TAKE = "Probe"
TIMES_S = [frame / 30 for frame in (0, 7, 15, 22, 30)]
_KINDS = (".glb", ".gltf", ".vrm", ".fbx")
_MOST_OVER_GLB, _LEAST_UNDER_BLENDER = 2.0, 10.0


@dataclass(frozen=True)
class Case:
    source: str
    clip: Clip
    fbx: Path
    ours: Played
    """The GLB."""


def probe_clip(motion: Character, character: Character) -> Clip:
    """The motion's first second, in which some morphs move too."""
    result = jostle.retarget(motion, character, method="direct", fps=30, end=1.05, loop=False)
    return with_morphs_moving(character, result.clip)


def with_morphs_moving(character: Character, clip: Clip) -> Clip:
    """The first and the last of each mesh."""
    listed = [list(mesh.morphs) for mesh in character.meshes]
    keys = tuple(dict.fromkeys(key for own in listed for key in own[:1] + own[-1:]))
    phases = np.linspace(0, 3, clip.frames)[:, None] + np.arange(len(keys))
    return replace(clip, morphed=keys, weights=np.sin(phases, dtype=np.float32) ** 2)


def with_forearm_turned(character: Character, clip: Clip) -> Clip:
    slot = clip.rotated.tolist().index(humanoid_of(character).roles["leftLowerArm"])
    half, rotations = np.radians(3) / 2, clip.rotations.copy()
    turn = np.array([*[np.sin(half) / 3**0.5] * 3, np.cos(half)])
    rotations[:, slot] = quat.multiply(rotations[:, slot], turn)
    return replace(clip, rotations=rotations)


def written(source: str, character: Character, clip: Clip, stem: Path) -> Case:
    glb, fbx = (stem.with_name(stem.name + suffix) for suffix in (".glb", ".fbx"))
    for path in (glb, fbx):
        jostle.save(with_clip(character, TAKE, clip), path, overwrite=True)
    return Case(source, clip, fbx, played(read(glb), TAKE, TIMES_S))


def writing_s(case: Case, suffix: str) -> float:
    """The best of three, each of a character just loaded, so that nothing is decoded yet."""
    laps = []
    for _ in range(3):
        character = with_clip(jostle.load(case.source), TAKE, case.clip)
        began = time.perf_counter()
        jostle.save(character, case.fbx.with_name(f"timed{suffix}"), overwrite=True)
        laps.append(time.perf_counter() - began)
    return min(laps)


def _speed(case: Case, blender_s: float | None) -> tuple[bool, str]:
    fbx_s, glb_s = writing_s(case, ".fbx"), writing_s(case, ".glb")
    is_met = fbx_s <= _MOST_OVER_GLB * glb_s
    line = f"{1000 * fbx_s:.1f} ms, {fbx_s / glb_s:.2f} times GLB's {1000 * glb_s:.1f} ms"
    if blender_s is not None:
        is_met &= blender_s >= _LEAST_UNDER_BLENDER * fbx_s
        line += f"; {blender_s / fbx_s:.0f} times as fast as Blender's {blender_s:.2f} s"
    return is_met, line + "  MISSED" * (not is_met)


def _report(cases: list[Case], control: Case, readers: dict, *, timed: bool) -> bool:
    jobs = [Job(case.fbx, TAKE, TIMES_S, timed=timed) for case in cases]
    jobs.append(Job(control.fbx, TAKE, TIMES_S))
    answers, verdicts = {name: reader(jobs) for name, reader in readers.items()}, []
    for index, case in enumerate(cases):
        print(Path(case.source).name)
        is_fbx = case.source.lower().endswith(".fbx")
        for name, theirs in answers.items():
            verdicts.append((found := gap(case.ours, theirs[index])).agrees)
            print(f"  {name:9} {found}")
            if is_fbx and not found.agrees:  # which tells a reader's limit from a fault of ours
                (given,) = readers[name]([Job(source := Path(case.source), None, [0.0])])
                print(f"{'':12}the input, at rest: {gap(played(read(source), None, [0.0]), given)}")
        if is_fbx:
            pair = [Job(Path(file), None, [0.0]) for file in (case.source, case.fbx)]
            verdicts.append(not (changes := stored_changes(*playback.ufbx(pair))))
            print(f"  in, out   {f'MISSED: {changes[:4]}' if changes else 'unchanged'}")
        if timed:
            notes = answers["blender"][index].notes if "blender" in answers else {}
            is_met, line = _speed(case, notes.get("export_s"))
            verdicts.append(is_met)
            print(f"  writing   {line}", flush=True)
    print(f"The control, {Path(control.source).name} with a forearm turned")
    for name, theirs in answers.items():
        found = gap(control.ours, theirs[-1])
        verdicts.append(playback.TARGET_MM < found.joints_mm < np.inf)
        print(f"  {name:9} {'caught' if verdicts[-1] else 'MISSED'} at {found.joints_mm:.1f} mm")
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fbx_readers", description=__doc__)
    parser.add_argument("characters", nargs="*", help="every real humanoid by default")
    parser.add_argument("--motion", default="builtin:walk")
    names = ["autodesk", "blender", "assimp", "ufbx"]
    parser.add_argument("--readers", nargs="+", choices=names, default=names)
    parser.add_argument("--blender-python", metavar="PATH", help="an interpreter that has bpy")
    parser.add_argument("--fbx2gltf", type=Path, default=playback.FBX2GLTF, metavar="PATH")
    parser.add_argument("--time", action="store_true", help="time writing, and Blender's exporter")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the written files there")
    add_data_option(parser)
    given = parser.parse_args()
    if "blender" in given.readers and not given.blender_python:
        parser.error("give --blender-python, or --readers without blender")
    if "autodesk" in given.readers and not (given.fbx2gltf and given.fbx2gltf.is_file()):
        parser.error("`make test` installs FBX2glTF; or give --fbx2gltf, or other --readers")
    makers = {
        "autodesk": lambda: playback.autodesk(given.fbx2gltf),
        "blender": lambda: playback.blender(given.blender_python),
        "assimp": lambda: playback.assimp,
        "ufbx": lambda: playback.ufbx,
    }
    readers = {name: makers[name]() for name in given.readers}
    sources = given.characters or [
        str(path)
        for pattern in ("characters/*", "formats/*", "formats/*/*")
        for path in at_hand(given.data, pattern)
        if path.suffix in _KINDS
    ]
    warnings.simplefilter("ignore", jostle.JostleWarning)
    motion, cases, control = jostle.load(given.motion), [], None
    with tempfile.TemporaryDirectory() as scratch:
        (folder := given.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for source in sources:
            if (character := jostle.load(source)).humanoid is None:
                print(f"{character.name} is no humanoid")
                continue
            clip, stem = probe_clip(motion, character), Path(source).stem.replace(":", "_")
            cases.append(written(source, character, clip, folder / f"{stem}.out"))
            if control is None:
                wrong = with_forearm_turned(character, clip)
                control = written(source, character, wrong, folder / "control")
                control = replace(control, ours=cases[0].ours)
        return int(control is None or not _report(cases, control, readers, timed=given.time))


if __name__ == "__main__":
    sys.exit(main())
