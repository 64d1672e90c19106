"""The built-in scenes on built-in and real bodies, saved and put through `jostle check`.

    python -m benchmarks.stage [--scene NAME] [--cast NAME] [--conditions] [--keep DIR]

Each scene is played as written and with the personality that changes its story. The real
characters come from the real files.
"""

import argparse
import time
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

import jostle
from benchmarks.data import FOLDER, at_hand
from jostle._judge.check.scene import check_scene
from jostle.stage import CONDITIONS, stage

MAN, WOMAN = (
    FOLDER / "characters/rocketbox_male_biped.fbx",
    FOLDER / "formats/valid_avatar_meshopt.glb",
)
STORIES = {
    "throw": ("throw", ("Bob", "Hanna", "Steve"), {}),
    "pass": ("pass", ("Top", "Bottom"), {}),
    "stubborn": ("pass", ("Top", "Bottom"), {"Top": "stubborn"}),
    "shove": ("shove", ("Rex", "Sam", "Mia"), {}),
    "relents": ("shove", ("Rex", "Sam", "Mia"), {"Rex": "obliging"}),
}
CASTS = {
    "own": (),
    "man": (MAN, WOMAN),
    "woman": (WOMAN, MAN),
    "giant": ("builtin:giant", "builtin:average", "builtin:child"),
    "cartoon": ("builtin:cartoon", "builtin:child", "builtin:heavy"),
}
"""Bodies in the order of the parts, and round again."""


def row(story: str, cast: str, condition: str, folder: Path) -> tuple[str, bool]:
    scene, parts, personalities = STORIES[story]
    bodies, started_s = dict(zip(parts, cycle(CASTS[cast]))), time.process_time()
    made = stage(
        f"builtin:{scene}", condition=condition, bodies=bodies, personalities=personalities
    )
    took_s, path = time.process_time() - started_s, folder / f"{story}-{cast}-{condition}.glb"
    jostle.save(made.scene, path)
    report = check_scene(jostle.load_scene(path))
    found = "; ".join(
        f"{f.character} {f.rule} {f.part} at {f.worst_s:.2f} s, {f.size:.1f} of {f.limit:.1f}"
        for f in report.findings
    )
    push = report.push
    shares = (push.timing_share, push.force_share, push.angle_share) if push else ()
    cells = (
        *(story, cast, condition, f"{made.story.duration_s:.1f}", f"{took_s:.1f}"),
        *("yes" if report.passed else "no", ", ".join(f"{s.value:.0%}" for s in shares), found),
    )
    return f"| {' | '.join(cells)} |", report.passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scene", action="append", choices=STORIES)
    parser.add_argument("--cast", action="append", choices=CASTS)
    parser.add_argument("--conditions", action="store_true", help="All six, in place of full.")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="Leave the files in this folder.")
    options = parser.parse_args()
    has_real = at_hand(FOLDER, MAN.name) and at_hand(FOLDER, WOMAN.name)
    casts = options.cast or [name for name in CASTS if MAN not in CASTS[name] or has_real]
    conditions = CONDITIONS if options.conditions else ["full"]
    print("| Story | Cast | Condition | Length, s | CPU, s | Passes | Push accepted | Findings |")
    print("|---" * 8 + "|")
    results = []
    with TemporaryDirectory() as folder:
        for cast, story, condition in product(casts, options.scene or STORIES, conditions):
            line, passed = row(story, cast, condition, options.keep or Path(folder))
            results.append(passed)
            print(line, flush=True)
    print(f"\n{sum(results)} of {len(results)} pass")


if __name__ == "__main__":
    main()
