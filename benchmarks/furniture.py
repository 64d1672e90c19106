"""The furniture suite: real takes in their sets onto real bodies, measured on the written files.

Exit status: 0 when every requirement is met, 1 when one is not, 2 for bad usage or input.
docs/reference/measures.md defines the measures.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

from benchmarks.data import add_data_option
from benchmarks.furnished import cases, report
from benchmarks.furnished.runs import Run, perform, run
from benchmarks.quality.cases import Body
from benchmarks.quality.runs import Target, load_body
from benchmarks.suite import chosen
from jostle import JostleError


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        with tempfile.TemporaryDirectory(prefix="jostle-furniture-") as scratch:
            runs = _run_all(options, options.out or Path(scratch))
    except JostleError as error:
        print(error, file=sys.stderr)
        return 2
    rows = report.rows_of(runs, judged=options.set != "held-out", detail=options.detail)
    if options.json:
        print(json.dumps({"rows": [{**asdict(row), "failed": row.failed} for row in rows]}))
    else:
        for each in runs if options.detail else ():
            if each.faults:
                print(f"{each.take} on {each.body}", *each.faults, sep="\n  ")
        print("\n".join(report.table(rows)))
    return int(any(row.failed for row in rows))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.furniture", description=__doc__)
    add = parser.add_argument
    add_data_option(parser)
    add("--set", choices=cases.SETS, default="suite", help="which takes; see benchmarks/README.md")
    add("--bodies", nargs="+", metavar="WORD", help="only bodies with a word in their name")
    add("--takes", nargs="+", metavar="WORD", help="only takes with a word in their name")
    add("--bare", action="store_true", help="give the takes as BVH")
    add("--ignore-set", action="store_true", help="retarget as if there were no set")
    add("--jobs", type=int, default=1, metavar="N", help="share the bodies among N processes")
    add("--rate", type=float, metavar="HZ", help="look at the skin this often, not in every frame")
    add("--detail", action="store_true", help="a row for every take, and a line for every fault")
    add("--json", action="store_true", help="one JSON object in place of the table")
    add("--out", type=Path, metavar="DIR", help="keep the retargeted files here")
    return parser


def _run_all(options: argparse.Namespace, out: Path) -> list[Run]:
    bodies = chosen(cases.BODIES, options.bodies)
    jobs = min(max(options.jobs, 1), len(bodies))
    if jobs == 1:
        return _run_bodies(bodies, options, out)
    with ProcessPoolExecutor(jobs) as pool:
        shares = [
            pool.submit(_run_bodies, bodies[job::jobs], options, out / f"job{job}")
            for job in range(jobs)
        ]
        return sorted((each for share in shares for each in share.result()), key=lambda r: r.body)


def _run_bodies(bodies: Sequence[Body], options: argparse.Namespace, out: Path) -> list[Run]:
    performances = [
        perform(cases.staged(case, options.data, out), out, options.rate, bare=options.bare)
        for case in chosen(cases.SETS[options.set], options.takes)
    ]
    runs = []
    for body in bodies:
        print(body.name, file=sys.stderr, flush=True)
        target = Target(body, load_body(options.data, body.file), out / body.name)
        runs += [run(each, target, ignored=options.ignore_set) for each in performances]
    return runs


if __name__ == "__main__":
    sys.exit(main())
