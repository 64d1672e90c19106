"""Takes of several people on unlike bodies, measured on the real skins of the written files.

python -m benchmarks.duet [--sets NAME ...] [--held-out] [--bare]
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.duet_measures import arm_in_arm, bearings, gaze_change_deg, meetings, members_of
from benchmarks.quality.cases import SOURCE_BODY
from benchmarks.quality.runs import load_body
from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.character import humanoid_of
from jostle._core.joint_tracks import world_track
from jostle._core.scene import played
from jostle._core.transform import transformed
from jostle._judge.measures.balance import off_balance_h
from jostle._judge.measures.figures import Tally, pooled, tally
from jostle._judge.measures.gaps import gaps_h
from jostle._judge.measures.measure import measure
from jostle._judge.measures.partner import Meeting, partner_figures
from jostle._judge.measures.source import analyse_source, sampled_frames
from jostle._judge.measures.surface import HANDS


@dataclass(frozen=True)
class Set:
    """Some takes, each on each cast. A cast is the MakeHuman bodies that play the parts."""

    takes: tuple[str, ...]
    casts: tuple[tuple[str, ...], ...]
    least_kept: float = 0.85


def both_ways(*pairs: tuple[str, str]) -> tuple[tuple[str, ...], ...]:
    return tuple(pair[::way] for pair in pairs for way in (1, -1))


TAKES = ("18_01", "18_03", "18_05", "22_05", "22_17", "60_10")
WORLD_TAKES = ("22_08", "22_13", "22_18")
COMPOSED = "22_05, composed of three"
PAIRS = (("child", "bulky_male"), ("fat_male", "thin_tall_male"))
ADULTS = ("average_female", "bulky_male", "thin_tall_male")
TRIO = ("child", "average_female", "bulky_male")
HELD_OUT_TAKES = ("18_13", "20_02", "22_01", "22_03", "22_09", "22_10")
HELD_OUT_PAIRS = (("average_female", "long_arms"),)
SETS = {
    "adults": Set(TAKES, both_ways(PAIRS[1])),
    "child": Set(TAKES, both_ways(*(("child", adult) for adult in ADULTS)), 0.95),
    "world": Set(WORLD_TAKES, both_ways(*PAIRS), 0.95),
    "three": Set((COMPOSED,), tuple(TRIO[k:] + TRIO[:k] for k in range(3))),
}
HELD_OUT = Set(HELD_OUT_TAKES, both_ways(*HELD_OUT_PAIRS))
HIGH_FIVE, CLOSE_M = "20_11", 0.3
HANDOVER, _SLACK_M = "22_13", 0.03
MOST_PENETRATING = 0.03
SHARES = (
    "kept %",
    "penetrating %",
    "arm in arm %",
    "own kept %",
    "in itself %",
    "floor % H",
    "buried %",
    "balance % H",
)
COLUMNS = (*SHARES, "gaze °", "slide cm/s", "bones °", "jerk")


def files_of(data: Path, take: str) -> list[Path]:
    """A CMU subject's, and that of its partner, who has the next number."""
    subject, number = take.split("_")
    place = "world/{}.fbx" if take in WORLD_TAKES else "motions/{}.bvh"
    names = [f"cmu_{int(subject) + later}_{number}_*_[ab]" for later in (0, 1)]
    return [real(data, place.format(name)) for name in names]


def skinned_take(data: Path, take: str, folder: Path) -> jostle.Scene:
    """Each performer put on the source body."""
    paths = []
    for file in files_of(data, take):
        paths.append(folder / f"{file.stem}.glb")
        made = jostle.retarget(jostle.load(file), load_body(data, SOURCE_BODY), method="direct")
        jostle.save(made, paths[-1])
    return jostle.load_scene(*paths)


def with_a_third(take: jostle.Scene) -> jostle.Scene:
    """No capture of three is at hand. The first performer comes again, behind the second.

    He stands a chest's depth further off, or his hands would meet the first's inside the second.
    """
    first, second = take.cast.values()
    near, far = (
        np.median(world_track(m.skeleton, played(m), humanoid_of(m).roles["neck"]).translations, 0)
        for m in (first, second)
    )
    shift = (2 * far + 0.15 * quat.unit(far - near)) * (1.0, 0.0, 1.0)
    third = transformed(first, turn=quat.from_rotvec([0.0, np.pi, 0.0]), shift=shift)
    return replace(take, cast={**take.cast, "third": third})


def source_of(data: Path, take: str, folder: Path, bare: bool) -> jostle.Scene:
    pair = take.partition(",")[0]
    source = jostle.load_scene(*files_of(data, pair)) if bare else skinned_take(data, pair, folder)
    return with_a_third(source) if take == COMPOSED else source


def read_back(scene: jostle.Scene, path: Path) -> jostle.Scene:
    jostle.save(scene, path)
    return jostle.load_scene(path)


def meeting(scene: jostle.Scene, rate_hz: float | None) -> Meeting:
    """Of a scene of two."""
    members = members_of(scene)
    (met,) = meetings(members, members[0][0].times_s[sampled_frames(members[0][0], rate_hz)])
    return met


class Performance:
    """A source, measured once for all the results that are made from it."""

    def __init__(self, source: jostle.Scene, rate_hz: float | None) -> None:
        members = members_of(source)
        self.times_s = members[0][0].times_s[sampled_frames(members[0][0], rate_hz)]
        self.met, self.bearings = meetings(members, self.times_s), bearings(members, self.times_s)
        self.alone = [analyse_source(each, rate_hz=rate_hz) for each in source.cast.values()]

    def tallies(self, result: jostle.Scene, direct: jostle.Scene) -> list[Tally]:
        """In the order of `COLUMNS`, with jerk as its two sums of squares."""
        members = members_of(result)
        own = pooled(
            measure(take.character, theirs, direct=copy, surface=surface).figures
            for (take, surface), theirs, copy in zip(
                members, self.alone, direct.cast.values(), strict=True
            )
        )
        pairs = zip(self.met, meetings(members, self.times_s), strict=True)
        return [
            *summed([list(partner_figures(*pair)) for pair in pairs]),
            arm_in_arm(members, self.times_s),
            *(own.touches_kept, own.penetrating, own.floor_h, own.buried),
            tally(
                np.concatenate(
                    [off_balance_h(*m, s) for m, s in zip(members, self.alone, strict=True)]
                )
            ),
            gaze_change_deg(self.bearings, bearings(members, self.times_s)),
            *(own.foot_slide_cm_s, own.bone_error_deg, own.squared_jerk, own.squared_jerk_direct),
        ]


def summed(rows: list[list[Tally]]) -> list[Tally]:
    return [sum(column, Tally()) for column in zip(*rows, strict=True)]


def line(label: str, rows: list[list[Tally]]) -> tuple[float, float]:
    """Print the rows pooled, and give the shares kept and penetrating."""
    *means, jerk, copied = (each.mean for each in summed(rows))
    shares = [None if share is None else 100 * share for share in means[: len(SHARES)]]
    cells = [*shares, *means[len(SHARES) :], (jerk / copied) ** 0.5]
    print(f"{label:52}", *(f"{'-':>13}" if c is None else f"{c:13.2f}" for c in cells), flush=True)
    return 1.0 if means[0] is None else means[0], means[1]


def run_set(chosen: Set, options: argparse.Namespace, folder: Path) -> bool:
    """Whether every cast meets what is required."""
    bodies = {n: load_body(options.data, f"makehuman_{n}.glb") for c in chosen.casts for n in c}
    rows = defaultdict(list)
    for take in options.takes or chosen.takes:
        source = source_of(options.data, take, folder, options.bare)
        performance = Performance(source, options.rate)
        for cast in chosen.casts:
            label, characters = " with ".join(cast), [bodies[name] for name in cast]
            made = {
                method: read_back(jostle.duet(source, characters, method=method), folder / "a.glb")
                for method in ("direct", "contact")
            }
            for method in list(made)[options.no_copy :]:
                rows[label, method].append(performance.tallies(made[method], made["direct"]))
            last = rows[label, "contact"][-1]
            line(f"{take.partition(',')[0]} {label} ({last[0].count})", [last])
    print()
    passed = True
    for (label, method), each in rows.items():
        kept, inside = line(f"{label}, {method}", each)
        passed &= method == "direct" or (kept >= chosen.least_kept and inside <= MOST_PENETRATING)
    return passed


def high_five(casts: tuple[tuple[str, ...], ...], data: Path, folder: Path) -> bool:
    source, passed = skinned_take(data, HIGH_FIVE, folder), True
    for cast in casts:
        gaps, characters = [], [load_body(data, f"makehuman_{name}.glb") for name in cast]
        for close_m in (0.0, CLOSE_M):
            made = jostle.duet(source, characters, close_gaps_m=close_m)
            met = meeting(read_back(made, folder / "a.glb"), None)
            gaps.append(met.gap_h[..., HANDS].min() * met.height_m)
        passed &= gaps[1] < 0.015 * met.height_m
        left, closed = (f"{100 * gap:.1f} cm" if gap < 1 else "apart" for gap in gaps)
        print(f"high five, {' with '.join(cast)}: {left}; with near misses closed, {closed}")
    return passed


def handover(casts: tuple[tuple[str, ...], ...], data: Path, folder: Path) -> bool:
    """Hands that pass a can have it between them, so they must come as near as the performers'."""

    def nearest_m(scene: jostle.Scene) -> float:
        takes = members_of(scene)
        a, b = (take.on(surface) for take, surface in takes)
        gaps = gaps_h(a, b, takes[0][0].times_s, np.isin(list(Part), HANDS))[0]
        return float(gaps.min() * min(a.height_m, b.height_m))

    source = jostle.load_scene(*files_of(data, HANDOVER))
    passed, performed_m = True, nearest_m(source)
    for cast in casts:
        characters = [load_body(data, f"makehuman_{name}.glb") for name in cast]
        gap_m = nearest_m(read_back(jostle.duet(source, characters), folder / "a.glb"))
        passed &= gap_m < performed_m + _SLACK_M
        label = " with ".join(cast)
        print(f"handover, {label}: {100 * gap_m:.1f} cm; as captured, {100 * performed_m:.1f} cm")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--sets", nargs="+", choices=SETS, help="all, and the high five, if none")
    parser.add_argument("--held-out", action="store_true", help="other takes and bodies")
    parser.add_argument("--takes", nargs="+", help="in place of a set's own")
    parser.add_argument("--bare", action="store_true", help="as captured, with a guessed skin")
    parser.add_argument("--no-copy", action="store_true", help="leave out the rotation copy's rows")
    parser.add_argument("--rate", type=float, help="samples a second; every frame by default")
    options = parser.parse_args()
    sets = (
        {"held out": HELD_OUT} if options.held_out else {n: SETS[n] for n in options.sets or SETS}
    )
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for name, chosen in sets.items():
            title = name + " (composed)" * (COMPOSED in chosen.takes)
            print(f"\n{title:52}", *(f"{column:>13}" for column in COLUMNS))
            passed &= run_set(chosen, options, Path(folder))
        if not options.sets:
            casts = HELD_OUT.casts if options.held_out else both_ways(*PAIRS)
            passed &= high_five(casts, options.data, Path(folder))
        if "world" in sets:
            passed &= handover(SETS["world"].casts, options.data, Path(folder))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
