"""Whole files: the command against a Blender script, long takes, and Blender's reading."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import jostle
from benchmarks.blender_agreement import TARGET_MM, agreement
from benchmarks.timing.inputs import FPS, Bench, error_of, long_take
from benchmarks.timing.rows import Row
from jostle._core.character import Character, humanoid_of

PEERS = Path(__file__).parents[1] / "peers"
BODIES = ("makehuman_fat_male", "m2m_male")
CAPTURED_AT_120, FULL_OF_TOUCHES = "cmu_02_05_punch", "cmu_143_35_macarena"
_JOSTLE = (sys.executable, "-c", "from jostle._cli.main import main; main()")
_ROUNDS, _RUNS_A_ROUND = 2, 3

# A child's peak starts from its parent's size, so a small process stands between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024))
"""


class Ran(NamedTuple):
    seconds: float
    cpu_s: float
    """A busy machine changes this far less than the clock. Windows reports 0."""
    output: str


def run_process(command: Sequence[object]) -> Ran:
    """Python may keep bytecode, as it does for users."""
    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    words, began, used = list(map(str, command)), time.perf_counter(), _children_cpu_s()
    try:
        run = subprocess.run(words, capture_output=True, text=True, env=variables, check=False)
    except OSError as error:
        raise jostle.JostleError(
            f"{words[0]}: {error.strerror}; name a Python interpreter"
        ) from None
    if run.returncode:
        last = run.stderr.strip().rpartition("\n")[2]
        raise jostle.JostleError(f"{words[0]} ended with status {run.returncode}: {last}")
    return Ran(time.perf_counter() - began, _children_cpu_s() - used, run.stdout)


def _children_cpu_s() -> float:
    times = os.times()
    return times.children_user + times.children_system


def name_pairs(motion: Character, body: Character) -> dict[str, str]:
    """The character's bone names to the motion's, hips first, by our own mapping."""
    ours, theirs = humanoid_of(body).roles, humanoid_of(motion).roles
    shared = [role for role in dict.fromkeys(["hips", *ours]) if role in theirs]
    return {body.skeleton.names[ours[r]]: motion.skeleton.names[theirs[r]] for r in shared}


def command(bench: Bench) -> Iterator[Row]:
    """A warm `jostle retarget` of 20 s at 120 fps (real takes, played forward and backward)"""
    labels = {CAPTURED_AT_120: "punch", FULL_OF_TOUCHES: "macarena, resampled,"}
    for name, label in labels.items():
        take = long_take(bench, name, 20)
        for body in BODIES:
            yield _race(bench, f"{label} onto {body}", take, bench.body(body))
    if not bench.blender_python:
        yield Row(
            "the bpy script", skipped="name an interpreter that has bpy with --blender-python"
        )


def _race(bench: Bench, label: str, take: Path, body: Path) -> Row:
    """Each side's best time, with the two taking turns."""
    ours, theirs, pairs = (bench.scratch / name for name in ("ours.glb", "bpy.glb", "pairs.json"))
    motion, our_runs, their_runs = jostle.load(take), [], []
    pairs.write_text(json.dumps(name_pairs(motion, jostle.load(body))), "utf-8")
    script = [bench.blender_python, PEERS / "blender_retarget.py", take, body, pairs, theirs]
    for _ in range(_ROUNDS):
        for _ in range(_RUNS_A_ROUND):
            our_runs.append(run_process([*_JOSTLE, "retarget", take, body, "-o", ours]))
        if bench.blender_python:
            their_runs.append(run_process(script))
    beside = _best("jostle", our_runs) | error_of(bench, jostle.load(ours), motion)
    if not their_runs:
        return Row(label, beside.pop("jostle_s"), "s", beside=beside)
    baked = jostle.load(theirs)
    baked = replace(baked, default_clip=next(n for n in baked.clips if n.endswith("_retargeted")))
    beside |= _best("bpy", their_runs)
    beside |= {f"bpy_{key}": value for key, value in error_of(bench, baked, motion).items()}
    ratio = beside["bpy_s"] / beside["jostle_s"]
    return Row(f"{label}: times as fast", ratio, "×", at_least=10, beside=beside)


def _best(name: str, runs: list[Ran]) -> dict[str, object]:
    return {f"{name}_s": min(runs).seconds, f"{name}_cpu_s": min(run.cpu_s for run in runs)}


def length(bench: Bench) -> Iterator[Row]:
    """Ten times the frames, without start-up, which would flatter the ratio"""
    body = jostle.load(bench.body(BODIES[0]))

    def cpu_s(take: Path) -> float:
        began = time.process_time()
        jostle.save(jostle.retarget(jostle.load(take), body), bench.scratch / "long.glb")
        return time.process_time() - began

    short, long = (long_take(bench, CAPTURED_AT_120, seconds) for seconds in (60, 600))
    cpu_s(short)  # kernels load, or compile
    before, long_s, after = cpu_s(short), cpu_s(long), cpu_s(short)
    beside = {"1_minute_s": (before + after) / 2, "10_minutes_s": long_s}
    ratio = long_s / beside["1_minute_s"]
    yield Row("time for 10 minutes over 1 minute", ratio, "×", at_most=11, beside=beside)


def memory(bench: Bench) -> Iterator[Row]:
    """The command on 10 minutes at 120 fps"""
    if sys.platform == "win32":
        yield Row("peak memory", skipped="it is read with getrusage, which Windows lacks")
        return
    rest = [bench.body(BODIES[0]), "-o", bench.scratch / "long.glb"]
    run_process([*_JOSTLE, "retarget", long_take(bench, CAPTURED_AT_120, 20), *rest])  # compiles
    take = long_take(bench, CAPTURED_AT_120, 600)
    seconds, _, said = run_process([sys.executable, "-c", _PEAK, *_JOSTLE, "retarget", take, *rest])
    beside = {"frames": 600 * FPS, "seconds": seconds}
    yield Row("peak memory", int(said) / 1e6, "MB", at_most=1000, beside=beside)


def blender(bench: Bench) -> Iterator[Row]:
    """Where Blender finds the joints of contact output"""
    if not bench.blender_python:
        yield Row("Blender", skipped="name an interpreter that has bpy with --blender-python")
        return
    motion, path = jostle.load(bench.motion(FULL_OF_TOUCHES)), bench.scratch / "contact.glb"
    for body in (*BODIES, "m2m_bunny"):
        jostle.save(jostle.retarget(motion, jostle.load(bench.body(body))), path)
        miss_mm, joint, joints, frames = agreement(path, bench.blender_python)
        beside = {"at": joint, "joints": joints, "frames": frames}
        yield Row(f"{body}: largest difference", miss_mm, "mm", at_most=TARGET_MM, beside=beside)
