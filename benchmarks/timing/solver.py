"""The solver's step, one frame at a time."""

import json
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass
from unittest import mock

import numpy as np

import jostle
from benchmarks.timing.commands import PEERS, run_process
from benchmarks.timing.inputs import Bench, denser, error_of
from benchmarks.timing.rows import Row
from jostle._retarget import contact
from jostle._retarget.solver.frames import Frames
from jostle._retarget.solver.step import solve_frames
from jostle._rig.character import Character
from jostle._rig.native.symbols import needed_symbols

BODY = "makehuman_fat_male"
TAKES = {
    "cmu_143_35_macarena": {},
    "cmu_79_68_cold_arms_crossed": {},
    "cmu_13_04_sit_chin_in_hand": {"start": 10.0, "end": 20.0},
    "sign_isl_thanks_fingers": {"fps": 30.0},
    "builtin:steeple": {"fps": 30.0},
}
"""At these rates the first pass solves every frame. Frames further apart make a harder step."""
_FIRST = next(iter(TAKES))
_REPEATS = 7
_ALLOCATORS = ("alloc", "memalign", "mmap", "brk", "nrt", "heap")


@dataclass(frozen=True, eq=False)
class Steps:
    """A solver before its first frame, and the other arguments of `solve_frames` for each frame."""

    solver: np.ndarray
    frames: list[list[object]]
    result: jostle.Retargeted

    def times_ms(self) -> np.ndarray:
        solver, times = self.solver.copy(), np.empty(len(self.frames))
        for frame, arguments in enumerate(self.frames):
            began = time.perf_counter()
            solve_frames(solver, *arguments)
            times[frame] = time.perf_counter() - began
        return 1e3 * times


def record(motion: Character, body: Character, **span: float) -> Steps:
    """Listen in on a retarget's first pass, which has no look-ahead and so runs as if live."""
    solvers, frames = [], []

    def listener(solver: np.ndarray, dt_s: float, mode: int, block: Frames) -> None:
        if not solvers:
            solvers.extend([solver, solver.copy()])
        if solver is solvers[0]:
            for f in range(len(block.rotations)):
                frames.append([dt_s, mode, Frames(*(a[f : f + 1].copy() for a in block))])
        solve_frames(solver, dt_s, mode, block)

    with mock.patch.object(contact, "solve_frames", listener):
        result = jostle.retarget(motion, body, loop=False, **span)
    if len(frames) != result.clip.frames:
        raise RuntimeError(f"the first pass solved {len(frames)} of {result.clip.frames} frames")
    return Steps(solvers[1], frames, result)


def step(bench: Bench) -> Iterator[Row]:
    """The solver's step on one core, with fingers"""
    body = jostle.load(bench.body(BODY))
    for name, span in TAKES.items():
        motion = jostle.load(bench.motion(name))
        steps = record(motion, body, **span)
        (times,) = _typical_ms(steps)
        beside = {
            "p99_ms": float(np.percentile(times, 99)),
            "frames": len(times),
            "file_mode_ms_a_frame": 1e3 * _retarget_s(motion, body, **span) / len(times),
            **error_of(bench, steps.result.character, motion, **span),
        }
        yield Row(f"{name}: median", float(np.median(times)), "ms", at_most=0.3, beside=beside)


def allocation(bench: Bench) -> Iterator[Row]:
    """Memory taken by a step"""
    steps = record(jostle.load(bench.motion(_FIRST)), jostle.load(bench.body(BODY)))
    entries = list(solve_frames._entries.values())
    if all(entries):
        called = sorted({name for entry in entries for name in needed_symbols(entry.code.image)})
        count = sum(any(word in name.lower() for word in _ALLOCATORS) for name in called)
        beside = {"all_it_calls": " ".join(called)}
        yield Row("allocators that its machine code can call", count, at_most=0, beside=beside)
    else:
        yield Row("allocators that its machine code can call", skipped="it runs through numba here")

    solver, held = steps.solver.copy(), np.zeros(3, dtype=np.int64)
    tracemalloc.start()
    for lap in range(len(held)):  # the first lap fills Python's free lists
        for arguments in steps.frames:
            solve_frames(solver, *arguments)
        held[lap] = tracemalloc.get_traced_memory()[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    kept = int(held[2] - held[1]) // len(steps.frames)
    beside = {"python_call_peak_bytes": peak}
    yield Row("kept by each call from Python", kept, "bytes", at_most=0, beside=beside)


def vertices(bench: Bench) -> Iterator[Row]:
    """The same body with more vertices"""
    motion, body = jostle.load(bench.motion(_FIRST)), jostle.load(bench.body(BODY))
    bodies = {"plain": body, "dense": denser(body)}
    recorded = [record(motion, each) for each in bodies.values()]
    medians = [float(np.median(times)) for times in _typical_ms(*recorded)]
    beside: dict[str, object] = {}
    for (name, each), median in zip(bodies.items(), medians, strict=True):
        beside[f"{name}_vertices"] = sum(len(mesh.positions) for mesh in each.meshes)
        beside[f"{name}_ms"] = median
        beside[f"{name}_whole_retarget_s"] = _retarget_s(motion, each)
    ratio = medians[1] / medians[0]
    yield Row("median step, dense over plain", ratio, "×", at_most=1.1, beside=beside)


def mink(bench: Bench) -> Iterator[Row]:
    """The step against mink, which is handed the solved goals"""
    if not bench.mink_python:
        yield Row("mink", skipped="name an interpreter that has it with --mink-python")
        return
    body, solved = jostle.load(bench.body(BODY)), bench.scratch / "solved.glb"
    for name in (_FIRST, "cmu_79_68_cold_arms_crossed", "builtin:steeple"):
        steps = record(jostle.load(bench.motion(name)), body, **TAKES[name])
        jostle.save(steps.result, solved)
        said = run_process([bench.mink_python, PEERS / "mink_reach.py", solved]).output
        theirs, ours = json.loads(said.splitlines()[-1]), float(np.median(_typical_ms(steps)))
        shown = ("median_ms", "p99_ms", "mean_miss_mm", "frames_within_5_mm", "goals")
        beside = {"jostle_median_ms": ours, **{f"mink_{key}": theirs[key] for key in shown}}
        beside["mink_version"] = theirs["mink"]
        ratio = theirs["median_ms"] / ours
        yield Row(f"{name}: times as fast", ratio, "×", at_least=10, beside=beside)


def _typical_ms(*recorded: Steps) -> np.ndarray:
    """(recordings, frames): each frame's median over several runs, which are taken in turn."""
    return np.median([[steps.times_ms() for steps in recorded] for _ in range(_REPEATS)], axis=0)


def _retarget_s(motion: Character, body: Character, **span: float) -> float:
    began = time.perf_counter()
    jostle.retarget(motion, body, **span)
    return time.perf_counter() - began
