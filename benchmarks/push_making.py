"""Generated pushes and reactions on unlike bodies, saved and put through `jostle check`.

    python -m benchmarks.push_making [--quick] [BODY...]

A body is `builtin:NAME` or a file. By default it takes slim, fat, child and cartoon bodies, built
in and from the real files. `benchmarks.push` measures the impulses and the injected errors.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import jostle
from benchmarks.data import FOLDER, at_hand
from jostle._api.push_react import react
from jostle._judge.check.clips import check
from jostle._motion.push.act import act

BUILT_IN = [f"builtin:{name}" for name in ("thin", "heavy", "child", "cartoon")]
REAL = [
    "makehuman_thin_tall_male",
    "makehuman_fat_male",
    "makehuman_child",
    "kaykit_barbarian_chibi",
]
CASES = list(product(range(1, 6), [*range(-135, 181, 45), None]))
"""A level and a direction; None is the push itself."""
QUICK_CASES = [
    (1, -45),
    (2, 90),
    (3, -90),
    (3, 135),
    (4, 45),
    (4, -135),
    (5, 0),
    (5, 180),
    (5, None),
]


def row(name: str, cases: list[tuple[int, int | None]], path: Path) -> str:
    body, slides, failures = jostle.load(name), [], []
    for level, direction in cases:
        if direction is None:
            jostle.save(act(body, level=level), path)
        else:
            jostle.save(react(body, level=level, direction_deg=direction), path)
        report = check(jostle.load(path))
        slides.append(report.measures["foot_slide_cm_s"] or 0.0)
        if report.findings:
            found = ", ".join(f"{f.rule} {f.size:.1f} of {f.limit:.1f}" for f in report.findings)
            failures.append(f"level {level} {'push' if direction is None else direction}: {found}")
    passed = f"{len(cases) - len(failures)} of {len(cases)}"
    return f"| {Path(name).stem} | {passed} | {max(slides):.2f} | {'; '.join(failures)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bodies", nargs="*")
    parser.add_argument("--quick", action="store_true", help="Nine cases a body, in place of 45.")
    options = parser.parse_args()
    files = [str(path) for name in REAL for path in at_hand(FOLDER, f"characters/{name}.glb")]
    print("| Body | Pass | Worst foot slide, cm/s | Findings |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for name in options.bodies or files[::-1] + BUILT_IN:
            cases = QUICK_CASES if options.quick else CASES
            print(row(name, cases, Path(folder) / "made.glb"), flush=True)


if __name__ == "__main__":
    main()
