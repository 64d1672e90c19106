"""Damaged BVH and glTF files through `jostle.load`, under a memory cap and a watchdog.

    python -m benchmarks.fuzz [bvh] [gltf] [--inputs 100000] [--seed 0] [--keep out/fuzz]

Every clip and morph target is decoded and checked, and one input in ten is saved and read back.
A fault is a crash, a hang, an exception or warning that is not ours, or an unsound result. The
first input for each kind is kept, and the exit status is 1. Only Linux enforces the cap.
"""

import argparse
import faulthandler
import json
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

MEMORY_BYTES = 2 * 2**30
MOST_CPU_S = 10.0
WATCHDOG_S = 180.0  # by the clock, so it allows for a busy machine
_OUTPUTS = (".glb", ".bvh", ".glb", ".vrma")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("readers", nargs="*", default=["bvh", "gltf"])
    parser.add_argument("--inputs", type=int, default=100_000, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("out/fuzz"), help="for faulty inputs")
    parser.add_argument("--work", nargs=2, metavar=("FIRST", "FOLDER"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if set(options.readers) - {"bvh", "gltf"}:
        parser.error("the readers are bvh and gltf")
    if options.work:
        first, folder = options.work
        _work(options.readers[0], options.seed, range(int(first), options.inputs), Path(folder))
    else:
        sys.exit(int(sum(_supervise(reader, options) for reader in options.readers) > 0))


def _supervise(reader: str, options: argparse.Namespace) -> int:
    """Run workers until every input has an outcome, and give the number of faults."""
    from benchmarks.fuzzing.inputs import damaged
    from benchmarks.fuzzing.trial import OUTCOMES

    counts: Counter[str] = Counter()
    by_file: Counter[str] = Counter()
    saved, slowest_s = 0, 0.0

    def note(found: str) -> None:
        index = counts.total()
        if found not in OUTCOMES and found not in counts:
            name, data = damaged(reader, options.seed, index)
            options.keep.mkdir(parents=True, exist_ok=True)
            (kept := options.keep / f"{index} {name}").write_bytes(data)
            print(f"{kept}: {found}", flush=True)
        counts[found] += 1
        if counts.total() % 10_000 == 0:
            print(f"{reader}: {counts.total():,} inputs", file=sys.stderr, flush=True)

    command = [sys.executable, "-m", "benchmarks.fuzz", reader]
    command += ["--seed", str(options.seed), "--inputs", str(options.inputs), "--work"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        while counts.total() < options.inputs:
            words = [*command, str(counts.total()), folder]
            with subprocess.Popen(words, stdout=subprocess.PIPE, env=environment) as worker:
                if worker.stdout.readline().strip() != b"ready":
                    sys.exit("the worker did not start")
                for line in worker.stdout:
                    name, found, was_saved, cpu_s = json.loads(line)
                    note(found)
                    by_file[name] += 1
                    saved, slowest_s = saved + was_saved, max(slowest_s, cpu_s)
            if counts.total() < options.inputs:
                note(f"crashed or hung (status {worker.returncode})")
    faults = sum(count for found, count in counts.items() if found not in OUTCOMES)
    print(f"{reader}: {counts.total():,} inputs, {faults} faults, slowest {slowest_s:.2f} s of CPU")
    for found, count in [*counts.most_common(), ("also saved and read back", saved)]:
        print(f"  {count:7,}  {count / options.inputs:6.1%}  {found}")
    print("  from " + ", ".join(f"{name} {n:,}" for name, n in by_file.most_common()), flush=True)
    return faults


def _work(reader: str, seed: int, indices: range, folder: Path) -> None:
    """Print a line for each input, so that the supervisor knows which one was fatal."""
    from benchmarks.fuzzing.inputs import damaged, seeds
    from benchmarks.fuzzing.trial import outcome

    seeds(reader)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    print("ready", flush=True)
    for index in indices:
        name, data = damaged(reader, seed, index)
        (path := folder / name).write_bytes(data)
        output = None if index % 10 else folder / f"saved{_OUTPUTS[index // 10 % len(_OUTPUTS)]}"
        faulthandler.dump_traceback_later(WATCHDOG_S, exit=True)
        start_s = time.process_time()
        try:
            found = outcome(path, output)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            found = f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
        cpu_s = time.process_time() - start_s
        was_saved = output is not None and output.exists()
        if was_saved:
            output.unlink()
        path.unlink()
        found = found if cpu_s <= MOST_CPU_S else f"took over {MOST_CPU_S:g} s of CPU"
        print(json.dumps([name, found, was_saved, cpu_s]), flush=True)


if __name__ == "__main__":
    main()
