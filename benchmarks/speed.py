"""The speed benchmark: jostle beside its peers, each figure beside its target.

Exit status: 0 when every target that was measured is met, 1 when one is not, 2 for bad usage or
input. benchmarks/README.md gives the method.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.data import add_data_option
from jostle import JostleError

_SOLVER_PARTS = ("step", "against", "tiers", "crowd", "allocation", "vertices", "mink")
_PARTS = (*_SOLVER_PARTS, "world", "command", "length", "memory", "blender")
_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    os.environ.update(dict.fromkeys(_THREADS, "1"))  # before numpy loads; the peers inherit it
    from benchmarks.timing import commands, solver, world
    from benchmarks.timing.inputs import Bench
    from benchmarks.timing.rows import machine

    shown = sys.stderr if options.json else sys.stdout
    hardware, results = machine(), []
    print(", ".join(f"{name} {value}" for name, value in hardware.items()), file=shown)
    try:
        with tempfile.TemporaryDirectory(prefix="jostle-speed-") as scratch:
            peers = options.blender_python, options.mink_python, options.against
            bench = Bench(options.data, Path(scratch), *peers)
            for name in dict.fromkeys(options.only):
                module = solver if name in _SOLVER_PARTS else world if name == "world" else commands
                part = getattr(module, name)
                print(f"\n{name}: {part.__doc__}", file=shown, flush=True)
                for row in part(bench):
                    print("\n".join(row.lines()), file=shown, flush=True)
                    results.append({"part": name, **asdict(row), "verdict": row.verdict})
    except JostleError as error:
        print(error, file=sys.stderr)
        return 2
    if options.json:
        print(json.dumps({"version": 1, "machine": hardware, "results": results}))
    return int(any(result["verdict"] == "FAIL" for result in results))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=_PARTS, default=_PARTS, help="run just these parts")
    add("--blender-python", metavar="PATH", help="an interpreter that has bpy")
    add("--mink-python", metavar="PATH", help="an interpreter that has jostle, mink and daqp")
    add("--against", metavar="PYTHON", help="the interpreter of another install of jostle")
    add_data_option(parser)
    add("--json", action="store_true", help="one JSON object; the table goes to standard error")
    return parser


if __name__ == "__main__":
    sys.exit(main())
