"""`jostle batch`: clips a minute on one core and on two, and peak memory at 20 and 200 clips.

The whole command is timed, from its start to its summary, with the compiled code in the cache.
The clips are copies of real takes. Memory is the resident sets of the command and its workers
added up, sampled 20 times a second. Exit status: 0 when both targets are met, 1 when one is not.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.data import add_data_option, real
from benchmarks.timing.rows import Row, machine

TAKES = (
    *("cmu_02_03_run", "cmu_12_01_walk", "cmu_18_01_handshake_a", "cmu_20_11_high_five_a"),
    *("cmu_22_05_hands_on_shoulders_a", "cmu_79_68_cold_arms_crossed", "cmu_90_18_rug_pull_fall"),
    *("cmu_141_13_stretch_yawn", "cmu_143_24_kicking", "cmu_143_35_macarena"),
)
BODY = "makehuman_fat_male.glb"
_JOSTLE = (sys.executable, "-c", "from jostle._cli.main import main; main()")


class Ran(NamedTuple):
    clips: int
    seconds: float
    motion_s: float
    peak_mb: float

    @property
    def a_minute(self) -> float:
        return 60 * self.clips / self.seconds


def run(data: Path, scratch: Path, clips: int, jobs: int, *, keep: bool = False) -> Ran:
    """With `keep`, the last run's results stay, so that this one finds them up to date."""
    folder, out = scratch / str(clips), scratch / "out"
    if not folder.exists():
        folder.mkdir()
        for number in range(clips):
            take = TAKES[number % len(TAKES)]
            shutil.copy2(real(data, f"motions/{take}.bvh"), folder / f"{take}_{number}.bvh")
    if not keep:
        shutil.rmtree(out, ignore_errors=True)
    words = ["batch", folder, "--onto", real(data, f"characters/{BODY}"), "-o", out, "--jobs", jobs]
    line, variables = [*_JOSTLE, *map(str, words), "--json"], {"PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryFile() as report:
        began, peak, family = time.perf_counter(), 0, []
        process = psutil.Popen(line, stdout=report, env=os.environ | variables)
        if hasattr(process, "cpu_affinity"):  # macOS has none, and the parent may use another core
            process.cpu_affinity(process.cpu_affinity()[:jobs])
        while process.poll() is None:
            with suppress(psutil.Error):
                if len(family) <= jobs:  # looking for children costs more than measuring them
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, line)
        report.seek(0)
        rows = json.load(report)["results"]
    return Ran(len(rows), seconds, sum(row["duration_s"] for row in rows), peak / 1e6)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.batch", description=__doc__)
    add = parser.add_argument
    add("--clips", type=int, default=200, help="the large run; the small one is a tenth of it")
    add_data_option(parser)
    add("--json", action="store_true", help="one JSON object; the table goes to standard error")
    options = parser.parse_args(argv)
    hardware, many, few = machine(), options.clips, max(options.clips // 10, 2)
    with tempfile.TemporaryDirectory(prefix="jostle-batch-") as name:
        place = (options.data, Path(name))
        run(*place, 1, 1)  # fills the caches
        small, one, two = run(*place, few, 2), run(*place, many, 1), run(*place, many, 2)
        again = run(*place, many, 2, keep=True)
    beside = {"clips": many, "mean_clip_s": one.motion_s / one.clips}
    peaks = {f"mb_at_{few}": small.peak_mb, f"mb_at_{many}": two.peak_mb}
    rows = [
        Row("clips a minute, one core", one.a_minute, beside=beside | {"seconds": one.seconds}),
        Row("clips a minute, two cores", two.a_minute, beside=beside | {"seconds": two.seconds}),
        Row("two cores against one", two.a_minute / one.a_minute, "x", at_least=1.7),
        Row(
            "peak memory, large run against small",
            two.peak_mb / small.peak_mb,
            "x",
            1.1,
            None,
            peaks,
        ),
        Row("a rerun with everything up to date", again.seconds, "s"),
    ]
    shown = sys.stderr if options.json else sys.stdout
    print(", ".join(f"{name} {value}" for name, value in hardware.items()), file=shown)
    print("\n".join(line for row in rows for line in row.lines()), file=shown)
    if options.json:
        results = [{**asdict(row), "verdict": row.verdict} for row in rows]
        print(json.dumps({"version": 1, "machine": hardware, "results": results}))
    return int(any(row.verdict == "FAIL" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
