"""Whether `retarget` says of touches what `check` finds, and what that costs the command.

    python -m benchmarks.verdict agreement
    python -m benchmarks.verdict cost --against OTHER/.venv/bin/python

Exit status: 1 if a clip that is called wholly kept has a lost touch, or the command is over 10%
slower than the other install's.
"""

import argparse
import statistics
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.quality import cases
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import load_body
from benchmarks.timing import commands
from benchmarks.timing.inputs import Bench, long_take
from jostle._judge.check.clips import check_clips
from jostle._judge.check.findings import Report

_LIBRARY = "quaternius_mannequin_anims.glb"
_LIBRARY_BODIES = ("makehuman_fat_male.glb", "m2m_bunny.glb", "kaykit_barbarian_chibi.glb")
_MAIN = ("-c", "from jostle._cli.main import main; main()")
_SLOWER_AT_MOST = 1.1

Checked = tuple[str, tuple[jostle.Touch, ...], Report]


def _suite(data: Path, folder: Path, words: list[str]) -> Iterator[Checked]:
    skin = load_body(data, cases.SOURCE_BODY)
    bodies = [load_body(data, b.file) for b in cases.BODIES if any(w in b.name for w in words)]
    for case in cases.TAKES:
        bare = jostle.load(real(data, f"motions/{case.file}"))
        span = {"start": case.start_s, "end": case.end_s}
        skinned = read_back(jostle.retarget(bare, skin, method="direct", **span), folder / "s.glb")
        for body in bodies:
            for given, motion, cut in (("skinned", skinned, {}), ("bare", bare, span)):
                made = jostle.retarget(motion, body, **cut)
                written = read_back(made, folder / "result.glb")
                (report,) = check_clips(written, [written.default_clip], motion)
                yield f"{case.name}, {given}, on {body.name}", made.touches, report


def _library(data: Path, folder: Path, words: list[str]) -> Iterator[Checked]:
    motion = load_body(data, _LIBRARY)
    for file in (each for each in _LIBRARY_BODIES if any(word in each for word in words)):
        made = jostle.retarget_all(motion, load_body(data, file))
        for report in check_clips(read_back(made, folder / "all.glb"), list(made.clips), motion):
            yield f"{report.clip} on {file}", made.clips[report.clip].touches, report


def agreement(data: Path, folder: Path, words: list[str]) -> bool:
    """Each file is written, read back, and checked against its source with no other option."""
    contradicted = 0
    for group in (_suite, _library):
        counts, rules = Counter(), Counter()
        for name, touches, report in group(data, folder, words):
            found = {finding.rule for finding in report.findings}
            is_kept, is_lost = all(touch.kept for touch in touches), "touch_lost" in found
            is_flawed = is_lost or "arm_in_body" in found
            counts["clips"] += 1
            counts["called wholly kept"] += is_kept
            counts["of those, with a lost touch in check"] += is_kept and is_lost
            counts["with a miss that check does not find"] += not is_kept and not is_flawed
            rules.update(found)
            if is_lost if is_kept else not is_flawed:
                print(f"  they disagree on {name}")
        contradicted += counts["of those, with a lost touch in check"]
        print(f"{group.__name__[1:]}:", "; ".join(f"{what} {n}" for what, n in counts.items()))
        print("  clips by rule:", ", ".join(f"{rule} {n}" for rule, n in rules.most_common()))
    return not contradicted


def _command_lines(bench: Bench) -> Iterator[tuple[str, list[object]]]:
    fat, large = (
        bench.body(commands.BODIES[0]),
        real(bench.data, "formats/valid_avatar_meshopt.glb"),
    )
    for name in (commands.CAPTURED_AT_120, commands.FULL_OF_TOUCHES):
        take = long_take(bench, name, 20)
        for body in commands.BODIES:
            yield f"20 s of {name} onto {body}", [take, bench.body(body)]
    yield "20 s of macarena onto the chibi", [take, bench.body("kaykit_barbarian_chibi")]
    yield f"20 s of macarena onto {large.stem}", [take, large]
    yield (
        "1.4 s of running onto m2m_bunny",
        [bench.motion("cmu_02_03_run"), bench.body("m2m_bunny")],
    )
    yield "40 s of chin in hand onto the fat man", [bench.motion("cmu_13_04_sit_chin_in_hand"), fat]
    yield (
        "2 min of macarena onto the fat man",
        [long_take(bench, commands.FULL_OF_TOUCHES, 120), fat],
    )
    yield (
        "50 clips onto the fat man",
        [real(bench.data, f"characters/{_LIBRARY}"), fat, "--all-clips"],
    )


def cost(bench: Bench, other: str, rounds: int) -> bool:
    """The two installs take turns. Wall time is each one's best, and CPU time its median."""
    worst = 0.0
    for label, words in _command_lines(bench):
        runs = {python: [] for python in (other, sys.executable)}
        for _ in range(rounds + 1):
            for index, (python, done) in enumerate(runs.items()):
                output = bench.scratch / f"{index}.glb"
                output.unlink(missing_ok=True)
                line = [python, *_MAIN, "retarget", *words, "-o", output]
                done.append(commands.run_process(line))
        warm = [done[1:] for done in runs.values()]
        wall = [min(run.seconds for run in done) for done in warm]
        cpu = [statistics.median(run.cpu_s for run in done) for done in warm]
        told = []
        for kind, (theirs, ours) in (("CPU", cpu), ("wall", wall)):
            if theirs:  # Windows reports no CPU time
                told.append(f"{kind} {theirs:.2f} to {ours:.2f} s ({ours / theirs - 1:+.0%})")
                worst = max(worst, ours / theirs)
        print(f"{label}: {', '.join(told)}", flush=True)
    return worst <= _SLOWER_AT_MOST


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figure", choices=("agreement", "cost"))
    add_data_option(parser)
    parser.add_argument("--bodies", nargs="+", default=[""], metavar="WORD", help="only these")
    parser.add_argument("--against", metavar="PYTHON", help="the interpreter of another install")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    if options.figure == "cost" and not options.against:
        parser.error("cost needs --against")
    warnings.simplefilter("ignore", jostle.JostleWarning)
    with tempfile.TemporaryDirectory(prefix="jostle-verdict-") as scratch:
        if options.figure == "agreement":
            return int(not agreement(options.data, Path(scratch), options.bodies))
        return int(not cost(Bench(options.data, Path(scratch)), options.against, options.rounds))


if __name__ == "__main__":
    sys.exit(main())
