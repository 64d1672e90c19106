"""Two-person takes on unlike pairs of bodies, measured on the real skins of the written files.

python -m benchmarks.duet [--held-out]
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.quality.cases import SOURCE_BODY
from benchmarks.quality.runs import load_body
from jostle._judge.measures.figures import Tally
from jostle._judge.measures.measure import measure
from jostle._judge.measures.partner import Meeting, meeting_of, partner_figures
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.source import analyse_source, sampled_frames
from jostle._judge.measures.surface import surface_of

TAKES = ("18_01", "18_03", "18_05", "22_05", "22_17", "60_10")
PAIRS = (("child", "bulky_male"), ("fat_male", "thin_tall_male"))
HELD_OUT_TAKES = ("18_13", "20_02", "22_01", "22_03", "22_09", "22_10")
HELD_OUT_PAIRS = (("average_female", "long_arms"),)
HIGH_FIVE, CLOSE_M = "20_11", 0.3
LEAST_KEPT, MOST_PENETRATING = 0.85, 0.03
COLUMNS = ("kept %", "penetrating %", "own kept %", "in itself %", "slide cm/s", "jerk", "bones °")


def skinned_take(data: Path, take: str, folder: Path) -> jostle.Scene:
    """A CMU subject and its partner, who has the next number, each put on the source body."""
    subject, number = take.split("_")
    paths = []
    for own in (int(subject), int(subject) + 1):
        file = real(data, f"motions/cmu_{own}_{number}_*_[ab].bvh")
        paths.append(folder / f"{file.stem}.glb")
        made = jostle.retarget(jostle.load(file), load_body(data, SOURCE_BODY), method="direct")
        jostle.save(made, paths[-1])
    return jostle.load_scene(*paths)


def read_back(scene: jostle.Scene, path: Path) -> jostle.Scene:
    jostle.save(scene, path)
    return jostle.load_scene(path)


def meeting(scene: jostle.Scene, rate_hz: float | None) -> Meeting:
    a, b = ((take_of(each, None), surface_of(each)) for each in scene.cast.values())
    return meeting_of((a, b), a[0].times_s[sampled_frames(a[0], rate_hz)])


def tallies(source, met, result, direct, rate_hz) -> list[Tally]:
    """In the order of `COLUMNS`, with jerk as its two sums of squares."""
    members = zip(result.cast.values(), source, direct.cast.values(), strict=True)
    a, b = (measure(ours, theirs, direct=copy).figures for ours, theirs, copy in members)
    names = "touches_kept penetrating foot_slide_cm_s squared_jerk squared_jerk_direct"
    own = [getattr(a, name) + getattr(b, name) for name in (*names.split(), "bone_error_deg")]
    return [*partner_figures(met, meeting(result, rate_hz)), *own]


def line(label: str, rows: list[list[Tally]]) -> tuple[float, float]:
    kept, inside, own, itself, slide, jerk, copied, bones = (
        sum(column[1:], column[0]).mean for column in zip(*rows, strict=True)
    )
    shares = [None if share is None else 100 * share for share in (kept, inside, own, itself)]
    cells = [*shares, slide, (jerk / copied) ** 0.5, bones]
    print(f"{label:44}", *(f"{'-':>14}" if c is None else f"{c:14.2f}" for c in cells), flush=True)
    return kept, inside


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--held-out", action="store_true", help="other takes and bodies")
    parser.add_argument("--takes", nargs="+")
    parser.add_argument("--rate", type=float, help="samples a second; every frame by default")
    options = parser.parse_args()
    takes = options.takes or (HELD_OUT_TAKES if options.held_out else TAKES)
    # Either body takes either part.
    pairs = [p[::way] for p in (HELD_OUT_PAIRS if options.held_out else PAIRS) for way in (1, -1)]
    bodies = {n: load_body(options.data, f"makehuman_{n}.glb") for pair in pairs for n in pair}
    pooled, passed = defaultdict(list), True
    print(f"{'':44}", *(f"{column:>14}" for column in COLUMNS))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for take in takes:
            source = skinned_take(options.data, take, folder)
            met = meeting(source, options.rate)
            analysed = [analyse_source(m, rate_hz=options.rate) for m in source.cast.values()]
            for pair in pairs:
                cast = [bodies[name] for name in pair]
                made = {
                    method: read_back(jostle.duet(source, cast, method=method), folder / "out.glb")
                    for method in ("direct", "contact")
                }
                for method, result in made.items():
                    row = tallies(analysed, met, result, made["direct"], options.rate)
                    pooled[" with ".join(pair), method].append(row)
                line(f"{take} {' with '.join(pair)} ({row[0].count})", [row])
        print()
        for (pair, method), rows in pooled.items():
            kept, inside = line(f"{pair}, {method}", rows)
            passed &= method == "direct" or (kept >= LEAST_KEPT and inside <= MOST_PENETRATING)
        source = skinned_take(options.data, HIGH_FIVE, folder)
        for pair in pairs:
            gaps = []
            for close_m in (0.0, CLOSE_M):
                made = jostle.duet(source, [bodies[name] for name in pair], close_gaps_m=close_m)
                met = meeting(read_back(made, folder / "out.glb"), None)
                gaps.append(met.gap_h[..., [10, 13]].min() * met.height_m)
            passed &= gaps[1] < 0.015 * met.height_m
            left, closed = (f"{100 * gap:.1f} cm" if gap < 1 else "apart" for gap in gaps)
            print(f"high five, {' with '.join(pair)}: {left}; with near misses closed, {closed}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
