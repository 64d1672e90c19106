"""The solver's step, one frame at a time."""

import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

import jostle
from benchmarks.timing.commands import PEERS, run_process
from benchmarks.timing.inputs import Bench, denser, error_of
from benchmarks.timing.rows import Row
from jostle._contact.solver.stream_step import solve_live
from jostle._core.character import Character
from jostle._core.clip import cut, poses
from jostle._core.native.symbols import needed_symbols
from jostle._core.scene import played

BODY = "makehuman_fat_male"
TAKES = {
    "cmu_143_35_macarena": {},
    "cmu_79_68_cold_arms_crossed": {},
    "cmu_13_04_sit_chin_in_hand": {"start": 10.0, "end": 20.0},
    "sign_isl_thanks_fingers": {"fps": 30.0},
    "builtin:steeple": {"fps": 30.0},
}
"""At 24 or 30 fps. Frames further apart make a harder step."""
_LIVE_HZ = 90.0
_AIMS_US = {"wrists": 30, "full": None}
_FIRST = next(iter(TAKES))
_REPEATS, _CROWD_FRAMES = 7, 300
_ALLOCATORS = ("alloc", "memalign", "mmap", "brk", "nrt", "heap")


@dataclass(frozen=True, eq=False)
class Steps:
    """A stream, a take's poses to give it, and what the file mode makes of the same take."""

    stream: jostle.Stream
    poses: list[jostle.Pose]
    dt_s: float
    result: jostle.Retargeted

    def times_ms(self) -> np.ndarray:
        self.stream.reset()
        times = np.empty(len(self.poses))
        for frame, pose in enumerate(self.poses):
            began = time.perf_counter()
            self.stream.step(pose, self.dt_s)
            times[frame] = time.perf_counter() - began
        return 1e3 * times


def record(motion: Character, body: Character, quality: str = "full", **span: float) -> Steps:
    every, dt_s = _poses(motion, span)
    return Steps(
        jostle.Stream(motion, body, quality=quality),
        [every[frame] for frame in range(len(every.rotations))],
        dt_s,
        jostle.retarget(motion, body, loop=False, **span),
    )


def _poses(motion: Character, span: dict[str, float]) -> tuple[jostle.Pose, float]:
    """Every frame's pose, and the time between them."""
    clip = cut(played(motion), span.get("start", 0.0), span.get("end"), span.get("fps"))
    return poses(motion.skeleton, clip), 1 / clip.fps


def step(bench: Bench) -> Iterator[Row]:
    """The solver's step on one core, with fingers"""
    body = jostle.load(bench.body(BODY))
    for name, span in TAKES.items():
        motion = jostle.load(bench.motion(name))
        steps = record(motion, body, **span)
        (times,) = typical_ms(steps)
        beside = {
            "p99_ms": float(np.percentile(times, 99)),
            "frames": len(times),
            "file_mode_ms_a_frame": 1e3 * _retarget_s(motion, body, **span) / len(times),
            **error_of(bench, steps.result.character, motion, **span),
        }
        yield Row(f"{name}: median", float(np.median(times)), "ms", at_most=0.3, beside=beside)


def against(bench: Bench) -> Iterator[Row]:
    """The step over another install's, taking turns"""
    if not bench.other_python:
        yield Row("against", skipped="name another install's interpreter with --against")
        return
    for name, span in TAKES.items():
        every, dt_s = _poses(jostle.load(bench.motion(name)), span)
        path = bench.scratch / "poses.npz"
        np.savez(path, translations=every.translations, rotations=every.rotations, dt_s=dt_s)
        words = [PEERS / "stream_steps.py", bench.motion(name), bench.body(BODY), path]
        ours, theirs = _laps_ms(
            [[python, *words] for python in (sys.executable, bench.other_python)]
        )
        for kind, statistic in (("median", np.median), ("mean", np.mean)):
            own_ms, other_ms = float(statistic(ours)), float(statistic(theirs))
            beside = {"ms": own_ms, "other_ms": other_ms}
            yield Row(f"{name}: {kind}", own_ms / other_ms, "×", at_most=1.5, beside=beside)


def _laps_ms(lines: list[list[object]]) -> np.ndarray:
    """(processes, frames): each frame's median over laps that they take in turn, after a first."""
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = [stack.enter_context(subprocess.Popen(line, **pipes)) for line in lines]

        def told(worker: subprocess.Popen) -> list[float]:
            if not (said := worker.stdout.readline()):
                raise jostle.JostleError(f"{worker.args[0]} could not step a stream; see above")
            return json.loads(said)

        def lap(worker: subprocess.Popen) -> list[float]:
            print(file=worker.stdin, flush=True)
            return told(worker)

        for worker in workers:
            told(worker)
        return np.median([list(map(lap, workers)) for _ in range(_REPEATS)], axis=0)


def tiers(bench: Bench) -> Iterator[Row]:
    """A stream's step at 90 Hz in each quality tier, on one core, over all the takes"""
    for quality, aim in _AIMS_US.items():
        recorded = _live_takes(bench, quality)
        runs = [[1e3 * steps.times_ms() for steps in recorded] for _ in range(_REPEATS)]
        every = np.concatenate([times for run in runs for times in run])
        beside = {"p99_us": float(np.percentile(every, 99)), "steps": len(every)}
        for name, own in zip(TAKES, zip(*runs, strict=True), strict=True):
            beside[name] = float(np.median(own))
        yield Row(f"{quality}: median", float(np.median(every)), "µs", at_most=aim, beside=beside)


def crowd(bench: Bench) -> Iterator[Row]:
    """Characters held at 90 Hz on two threads: 99 calls in 100 fit in a frame"""
    for quality, aim in (("full", 50), ("wrists", None)):
        takes, streams = _live_takes(bench, quality), []
        motions, body = [jostle.load(bench.motion(n)) for n in TAKES], jostle.load(bench.body(BODY))
        held, beside, count = 0, {}, 20
        while True:
            for k in range(len(streams), count):
                streams.append(jostle.Stream(motions[k % len(takes)], body, quality=quality))
            times = _crowd_ms(streams, takes)
            if np.percentile(times, 99) > 1e3 / _LIVE_HZ:
                break
            held, count = count, count + max(10, count // 50 * 10)
            beside = {"median_ms": np.median(times), "p99_ms": np.percentile(times, 99)}
        yield Row(f"{quality}: characters", held, at_least=aim, beside=beside)


def _live_takes(bench: Bench, quality: str) -> list[Steps]:
    body = jostle.load(bench.body(BODY))
    return [
        record(jostle.load(bench.motion(name)), body, quality, **span | {"fps": _LIVE_HZ})
        for name, span in TAKES.items()
    ]


def _crowd_ms(streams: list[jostle.Stream], takes: list[Steps]) -> np.ndarray:
    """Each character plays one of the takes, from a place of its own, to and fro."""
    times = []
    for frame in range(_CROWD_FRAMES + 1):
        given = []
        for k in range(len(streams)):
            own = takes[k % len(takes)].poses
            given.append(own[abs((frame + 97 * k) % (2 * len(own) - 2) - len(own) + 1)])
        began = time.perf_counter()
        jostle.step_all(streams, given, 1 / _LIVE_HZ, threads=2)
        times.append(1e3 * (time.perf_counter() - began))
    return np.array(times[1:])


def allocation(bench: Bench) -> Iterator[Row]:
    """Memory taken by a step"""
    yield from allocated(record(jostle.load(bench.motion(_FIRST)), jostle.load(bench.body(BODY))))


def allocated(steps: Steps) -> Iterator[Row]:
    entries = list(solve_live._entries.values())
    if all(entries):
        called = sorted({name for entry in entries for name in needed_symbols(entry.code.image)})
        count = sum(any(word in name.lower() for word in _ALLOCATORS) for name in called)
        beside = {"all_it_calls": " ".join(called)}
        yield Row("allocators that its machine code can call", count, at_most=0, beside=beside)
    else:
        yield Row("allocators that its machine code can call", skipped="it runs through numba here")

    held = np.zeros(3, dtype=np.int64)
    tracemalloc.start()
    for lap in range(len(held)):  # the first lap fills Python's free lists
        for pose in steps.poses:
            steps.stream.step(pose, steps.dt_s)
        held[lap] = tracemalloc.get_traced_memory()[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    kept = int(held[2] - held[1]) // len(steps.poses)
    beside = {"python_call_peak_bytes": peak}
    yield Row("kept by each call from Python", kept, "bytes", at_most=0, beside=beside)


def vertices(bench: Bench) -> Iterator[Row]:
    """The same body with more vertices"""
    motion, body = jostle.load(bench.motion(_FIRST)), jostle.load(bench.body(BODY))
    bodies = {"plain": body, "dense": denser(body)}
    recorded = [record(motion, each) for each in bodies.values()]
    medians = [float(np.median(times)) for times in typical_ms(*recorded)]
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
        theirs, ours = json.loads(said.splitlines()[-1]), float(np.median(typical_ms(steps)))
        shown = ("median_ms", "p99_ms", "mean_miss_mm", "frames_within_5_mm", "goals")
        beside = {"jostle_median_ms": ours, **{f"mink_{key}": theirs[key] for key in shown}}
        beside["mink_version"] = theirs["mink"]
        ratio = theirs["median_ms"] / ours
        yield Row(f"{name}: times as fast", ratio, "×", at_least=10, beside=beside)


def typical_ms(*recorded: Steps) -> np.ndarray:
    """(recordings, frames): each frame's median over several runs, which are taken in turn."""
    return np.median([[steps.times_ms() for steps in recorded] for _ in range(_REPEATS)], axis=0)


def _retarget_s(motion: Character, body: Character, **span: float) -> float:
    began = time.perf_counter()
    jostle.retarget(motion, body, loop=False, **span)
    return time.perf_counter() - began
