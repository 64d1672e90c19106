"""Run the two scripts of docs/engines.md in Godot 4, on a library made with root motion.

It reports how far the character strays from the clip when Godot moves it by the root bone, over
two rounds if the clip loops; the events that arrive; the clips' names and loop modes, with the
import script and without; and whether a rest pose from another file undoes the clip's pose.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.fbx_playback import PEERS, TARGET_MM
from jostle._contact.contact_events import contacts_of
from jostle._core import quat
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip, sliced, world_poses
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import with_clip, with_clips
from jostle._io.root_joint import root_bone

_GUIDE = Path(__file__).parents[1] / "docs" / "engines.md"
_FPS = 30
_NO_OPTIMISER = {"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": False}}}


def set_import(model: Path, *, library: bool, optimise: bool = False, script: str = "") -> None:
    """What a user would choose in the Import dock. All else is Godot's default."""
    lines = [
        "[remap]",
        f'importer="{"animation_library" if library else "scene"}"',
        "[params]",
        # Without these three it takes the file for one that an older Godot imported.
        *("fbx/importer=0", "fbx/naming_version=2", "gltf/naming_version=2"),
        f'import_script/path="{script}"',
        f"_subresources={json.dumps({} if optimise else _NO_OPTIMISER)}",
    ]
    model.with_name(f"{model.name}.import").write_text("\n".join(lines) + "\n")


def imported(program: str, folder: Path, script: str) -> list[object]:
    """Make a project of the folder and import it. Gives the command that runs a peer's script."""
    shutil.copy(PEERS / script, folder)
    settings = f"config_version=5\n[physics]\ncommon/physics_ticks_per_second={_FPS}\n"
    (folder / "project.godot").write_text(settings)
    start = [program, "--headless", "--path", str(folder)]
    subprocess.run([*start, "--import"], capture_output=True, timeout=300, check=True)
    return [*start, "--fixed-fps", _FPS, "--script", script]


def _expected(character: Character, clip: Clip, joints: list[int], frames: int) -> np.ndarray:
    """From a root at its rest, and with each round starting where the last one left the root."""
    skeleton, root = character.skeleton, root_bone(character)
    world, rest = world_poses(skeleton, clip), forward_kinematics(skeleton, skeleton.rest)

    def matrix(turn: np.ndarray, place: np.ndarray) -> np.ndarray:
        return np.block([[quat.to_matrix(turn), place[:, None]], [np.zeros(3), 1.0]])

    first, last = (matrix(world.rotations[f, root], world.translations[f, root]) for f in (0, -1))
    start = matrix(rest.rotations[root], rest.translations[root]) @ np.linalg.inv(first)
    places = []
    for frame in range(frames):
        rounds, within = divmod(frame, clip.frames - 1)
        placing = start @ np.linalg.matrix_power(last @ np.linalg.inv(first), rounds)
        places.append(world.translations[within, joints] @ placing[:3, :3].T + placing[:3, 3])
    return np.array(places)


def _write_project(folder: Path, made: Character, clip: Clip) -> None:
    skeleton, still = made.skeleton, sliced(clip, slice(2))
    rest = replace(still, rotations=np.tile(skeleton.rest.rotations[clip.rotated], (2, 1, 1)))
    library = with_clips(made, {"Walk": clip, "Run_Loop": still, "Jump": replace(still, labels={})})
    jostle.save(made, folder / "hero.glb")
    for name, character in (("moves", library), ("plain", library), ("rest", None)):
        character = character or with_clip(replace(made, clips={}), "rest", rest)
        jostle.save(character, folder / f"{name}.glb", animation_only=True)
        script = "res://jostle_import.gd" * (name == "moves")
        set_import(folder / f"{name}.glb", library=True, script=script)
    scripts = re.findall(r"```gdscript\n(.*?)```", _GUIDE.read_text(encoding="utf-8"), re.DOTALL)
    for name, text in zip(("jostle_import.gd", "hero.gd"), scripts, strict=True):
        (folder / name).write_text(text, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.godot", description=__doc__)
    parser.add_argument("godot", help="a Godot 4 editor")
    parser.add_argument("character", nargs="?", default="builtin:child")
    parser.add_argument("--motion", default="builtin:walk")
    parser.add_argument("--start", type=float, default=0.0, metavar="S")
    parser.add_argument("--end", type=float, metavar="S")
    parser.add_argument("--loop", action="store_const", const=True)
    given = parser.parse_args()
    span = {"start": given.start, "end": given.end, "loop": given.loop, "fps": _FPS}
    inputs = jostle.load(given.motion), jostle.load(given.character)
    made = jostle.retarget(*inputs, root_motion="root-bone", **span).character
    clip, joints = made.clips[clip_name(made)], list(humanoid_of(made).roles.values())
    rounds = 1 + clip.loops
    frames = rounds * (clip.frames - 1)
    with tempfile.TemporaryDirectory() as name:
        _write_project(folder := Path(name), made, clip)
        job = {"clip": "Walk", "frames": frames, "joints": [made.skeleton.names[j] for j in joints]}
        job["root"] = made.skeleton.names[root_bone(made)]
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        command = map(str, imported(given.godot, folder, "godot_guide.gd"))
        run = subprocess.run(list(command), capture_output=True, text=True, check=False)
        if not (folder / "answer.json").exists() or "ERROR" in run.stderr:
            sys.exit(run.stderr[:2000])
        answer = json.loads((folder / "answer.json").read_text(encoding="utf-8"))

    expected = _expected(made, clip, joints, frames)
    off_mm = 1000 * np.linalg.norm(expected - answer["places"], axis=-1).max()
    turns = world_poses(made.skeleton, clip).rotations[:, root_bone(made)]
    turn_deg = 2 * np.degrees(np.arccos(np.abs(turns @ turns[0]).clip(0, 1))).max()
    way_m = np.linalg.norm(np.diff(expected[:, 0, ::2], axis=0), axis=-1).sum()
    print(f"root motion: {off_mm:.3f} mm off in {way_m:.1f} m and {turn_deg:.0f} degrees of turn")
    sent = [f"{event.limb} {event.kind}" for event in contacts_of(made, clip).events] * rounds
    came = re.findall(r"^\w+ \w+ (?:foot_|touch|grab|release)\w*", run.stdout, re.MULTILINE)
    print(f"events: {len(came)} came, of {len(sent)}", *(Counter(sent) - Counter(came)))
    for file, label in (("moves.glb", "with"), ("plain.glb", "without")):
        print(f"loops, {label} the import script: {answer['clips'][file]}")
    print(f"another file's rest pose leaves a bone {answer['held_deg']:.2f} degrees off")
    is_right = off_mm < TARGET_MM and sorted(came) == sorted(sent) and answer["held_deg"] < 0.2
    return int(not (is_right and answer["clips"]["moves.glb"]["Walk"] == clip.loops))


if __name__ == "__main__":
    sys.exit(main())
