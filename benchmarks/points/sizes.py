"""Ten minutes of SIMULATED positions through the command, and arrays that it must refuse."""

import argparse
import io
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import real
from benchmarks.points.simulated import points_of, spoilt
from jostle._core.clip import cut
from jostle._core.scene import played

_FPS, _FRAMES = 30, 18_000
_MOST_S, _MOST_MB, _MOST_REFUSAL_S = 10.0, 1000.0, 2.0


def header(shape: tuple[int, ...], kind: str = "<f4") -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": kind, "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def refused_files(sound: bytes) -> Iterator[tuple[str, bytes]]:
    yield "cut_short.npy", sound[: len(sound) // 2]
    yield "bad_header.npy", sound[:20] + b"\0" * 20 + sound[40:]
    yield "claims_a_terabyte.npy", header((4_000_000_000, 22, 3)) + bytes(1000)
    yield "pickled.npy", header((), "|O") + b"\x80\x04N."
    yield "all_nan.npy", header((100, 22, 3)) + b"\xff" * 26_400
    archive, frames = io.BytesIO(), 1_000_000
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:  # noqa: SIM117
        with zipped.open("positions.npy", "w") as file:
            file.write(header((frames, 22, 3)))
            for _ in range(100):
                file.write(bytes(frames * 264 // 100))
    yield "zip_bomb.npz", archive.getvalue()
    yield "cut_short.npz", archive.getvalue()[:5000]


def _run(*words: object) -> tuple[int, float, float, float, str]:
    """The status, seconds, CPU seconds, peak megabytes and standard error of a command."""
    start_s, program = time.perf_counter(), "from jostle._cli.main import main; exit(main())"
    line = [sys.executable, "-c", program, "retarget", *map(str, words), "--overwrite"]
    with subprocess.Popen(
        line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as child:
        said = child.stderr.read() if child.stderr else ""
        _, status, used = os.wait4(child.pid, 0)
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds, cpu_s = time.perf_counter() - start_s, used.ru_utime + used.ru_stime
    return os.waitstatus_to_exitcode(status), seconds, cpu_s, megabytes, said.strip()


def main(options: argparse.Namespace, out: Path) -> bool:
    take = jostle.load(real(options.data, "motions/cmu_143_35_macarena.bvh"))
    performer = jostle.retarget(take, jostle.load("builtin:average"), method="direct").character
    body, is_met = real(options.data, "characters/makehuman_fat_male.glb"), True
    rest = [body, "--source-fps", _FPS, "-o", out / "out.glb"]
    out.mkdir(parents=True, exist_ok=True)
    for layout, form in ((each, form) for each in options.layouts for form in options.forms):
        points = points_of(performer, layout, cut(played(performer), fps=_FPS))
        points = np.resize(np.concatenate([points, points[::-1]]), (_FRAMES, *points.shape[1:]))
        points = points if form == "clean" else spoilt(points, 0.02, 0.05)
        np.save(out / "short.npy", points[:90].astype(np.float32))
        np.save(out / "long.npy", points.astype(np.float32))
        _run(out / "short.npy", *rest)  # which compiles
        for method in options.methods:
            status, seconds, cpu_s, peak, _ = _run(out / "long.npy", *rest, "--method", method)
            used = f"{seconds:.1f} s, {cpu_s:.1f} CPU s, {peak:.0f} MB"
            print(f"ten minutes, {layout} {form}, {method}: {used}")
            is_met &= status == 0 and seconds < _MOST_S and peak < _MOST_MB
    for name, content in refused_files((out / "short.npy").read_bytes()):
        (out / name).write_bytes(content)
        status, seconds, _, megabytes, said = _run(out / name, *rest)
        print(f"status {status} in {seconds:.2f} s, {megabytes:.0f} MB: {said}")
        is_met &= status == 2 and seconds < _MOST_REFUSAL_S and "\n" not in said
    return is_met
