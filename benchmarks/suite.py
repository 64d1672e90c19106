"""The quality suite: real takes onto real bodies, measured on the written files.

Built-in bodies and motions stand in for real files that are missing. The requirements were set for
the real ones, so such a run is only reported.

Exit status: 0 when every requirement is met, 1 when one is not, 2 for bad usage or input.
docs/reference/measures.md defines the measures.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from benchmarks.data import add_data_option
from benchmarks.quality import cases, report, sheets
from benchmarks.quality.inputs import Inputs, inputs_in
from benchmarks.quality.runs import Run, Target, load_body, perform, run
from jostle import JostleError

_METHODS = ("direct", "contact")
_GIVEN = ("skinned", "bare")

Named = TypeVar("Named", bound=cases.Case | cases.Body)


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    inputs = inputs_in(options.data, held_out=options.held_out)
    caveat = f"These are NOT the published figures: {'; '.join(inputs.departures)}."
    if inputs.departures:
        print(f"{caveat} See benchmarks/README.md.", file=sys.stderr)
    try:
        with tempfile.TemporaryDirectory(prefix="jostle-suite-") as scratch:
            runs = _run_all(inputs, options, options.out or Path(scratch))
    except JostleError as error:
        print(error, file=sys.stderr)
        return 2
    whole = options.repeats and not (options.bodies or options.takes)
    rows = report.rows_of(runs, judged=not (options.held_out or inputs.departures), whole=whole)
    if options.json:
        about = {"whole": whole, "rate_hz": options.rate, "departures": inputs.departures}
        print(json.dumps({**report.as_json(rows), **about}))
    else:
        print("\n".join(report.table(rows, detail=options.detail)))
        if not whole or options.rate or set(options.given) != set(_GIVEN):
            print("This was a part of the suite: leave out the filters and --rate for all of it.")
        if inputs.departures:
            print(caveat)
    return int(any(row.failed for row in rows))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suite", description=__doc__)
    add = parser.add_argument
    add_data_option(parser)
    add("--bodies", nargs="+", metavar="WORD", help="only bodies with a word in name or group")
    add("--takes", nargs="+", metavar="WORD", help="only takes with a word in their name")
    add("--methods", nargs="+", choices=_METHODS, default=_METHODS[1:])
    add("--given", nargs="+", choices=_GIVEN, default=_GIVEN, help="how the takes are given")
    add("--no-bare", dest="given", action="store_const", const=_GIVEN[:1], help="--given skinned")
    add("--no-repeats", dest="repeats", action="store_false", help="leave out Repeatable's runs")
    add("--jobs", type=int, default=1, metavar="N", help="share the bodies among N processes")
    add("--held-out", action="store_true", help="other takes and bodies, reported only")
    add("--rate", type=float, metavar="HZ", help="look at the skin this often, not in every frame")
    add("--detail", action="store_true", help="a row for every take")
    add("--json", action="store_true", help="one JSON object in place of the tables")
    add("--sheets", type=Path, metavar="DIR", help="write pictures of every body and take")
    add("--out", type=Path, metavar="DIR", help="keep the retargeted files here")
    return parser


def _run_all(inputs: Inputs, options: argparse.Namespace, out: Path) -> list[Run]:
    takes, bodies = chosen(inputs.takes, options.takes), chosen(inputs.bodies, options.bodies)
    jobs = min(max(options.jobs, 1), len(bodies))
    if jobs == 1:
        runs = _run_bodies(takes, bodies, options, out)
    else:
        with ProcessPoolExecutor(jobs) as pool:
            shares = [
                pool.submit(_run_bodies, takes, bodies[job::jobs], options, out / f"job{job}")
                for job in range(jobs)
            ]
            runs = [each for share in shares for each in share.result()]
    return sorted(runs, key=lambda each: (_GIVEN.index(each.given), bodies.index(each.body)))


def _run_bodies(
    takes: Sequence[cases.Case],
    bodies: Sequence[cases.Body],
    options: argparse.Namespace,
    out: Path,
) -> list[Run]:
    methods = [method for method in _METHODS if method in options.methods]
    performances = [perform(case, options.data, out, options.rate) for case in takes]
    runs = []
    for body in bodies:
        target = Target(body, load_body(options.data, body.file), out / body.name)
        for given in dict.fromkeys(options.given):
            print(f"{body.name}, takes given {given}", file=sys.stderr, flush=True)
            stem, columns = body.name if given == "skinned" else f"{body.name}_bare", []
            for performance in performances:
                measured, results = run(
                    performance, target, given, methods, repeats=options.repeats
                )
                runs += measured
                if options.sheets:
                    path = options.sheets / stem / f"{performance.case.name}.png"
                    columns.append(sheets.draw_take(performance.skinned, results, path))
            if options.sheets:
                names = [case.name for case in takes]
                sheets.draw_body(names, columns, options.sheets / f"{stem}.png")
    return runs


def chosen(every: Sequence[Named], words: Sequence[str] | None) -> list[Named]:
    """Those that any of the words picks. Words may also be joined by commas."""
    picked = set() if words else set(every)
    for word in ",".join(words).split(",") if words else ():
        found = {one for one in every if word in one.name or word == getattr(one, "group", None)}
        if not found:
            raise JostleError(f"{word!r} is in none of {', '.join(one.name for one in every)}")
        picked |= found
    return [one for one in every if one in picked]


if __name__ == "__main__":
    sys.exit(main())
