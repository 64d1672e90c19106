"""Retarget a take in its set, write the file, read it back and measure it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import jostle
from benchmarks.furnished.cases import Staged
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import Target
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._judge.furniture.gaps import INSIDE_H, PERFORMER, SetGaps, Visitor
from jostle._judge.furniture.measure import (
    SITES,
    SetMeasures,
    ankle_speeds,
    by_site,
    in_the_set,
    stood_on,
)
from jostle._judge.furniture.zones import FEET, Zone
from jostle._judge.measures.figures import Figures, Tally, tally
from jostle._judge.measures.ground import ON_FLOOR_H, excess_cm_s
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import skins_of, take_of, tracks_of
from jostle._judge.measures.source import Source, analyse_source
from jostle._judge.measures.spans import peak, runs

_REACH_H = 0.3
_KINDS = ("seat", "foot", "hand")


@dataclass(frozen=True, eq=False)
class Performance:
    """A take in its set, and what the skinned performer does there."""

    staged: Staged
    given: Character
    source: Source
    gaps: SetGaps
    """In every frame."""
    ankle_speeds: Floats


@dataclass(frozen=True, eq=False)
class Run:
    take: str
    body: str
    figures: Figures
    further: Mapping[str, Tally]
    faults: list[str]


def perform(staged: Staged, out: Path, rate_hz: float | None, *, bare: bool) -> Performance:
    source = analyse_source(staged.skinned, rate_hz=rate_hz)
    player = source.take.on(source.surface)._replace(floor_m=source.floor_m)
    visitor = Visitor(player, staged.performed_in, PERFORMER)
    gaps, given = visitor.gaps(source.take.times_s, ON_FLOOR_H), staged.skinned
    if bare:
        given = read_back(given, out / "sources" / f"{staged.name}.bvh")
    speeds = ankle_speeds(visitor, source.tracks, stood_on(gaps))
    return Performance(staged, given, source, gaps, speeds)


def run(performance: Performance, target: Target, *, ignored: bool) -> Run:
    """`ignored` retargets as if there were no set."""
    staged, source, times_s = (
        performance.staged,
        performance.source,
        performance.source.take.times_s,
    )
    options = {
        name: each for name, each in staged.options.items() if name != "world" or not ignored
    }
    made = jostle.retarget(performance.given, target.character, **options)
    result = read_back(made, target.folder / f"{staged.name}.glb")
    direct = jostle.retarget(performance.given, target.character, method="direct").character
    surface, take = target.surface(result), take_of(result, None)
    measures = measure(result, source, direct=direct, surface=surface)

    visitor = Visitor(take.on(surface), staged.played_in(result))
    gaps, frames = visitor.gaps(times_s, _REACH_H), source.frames
    both = SetMeasures(*(SetGaps(*(a[frames] for a in each)) for each in (performance.gaps, gaps)))
    further = {"set_kept": tally(both.kept[both.touching])}
    for kind in _KINDS:
        sites = np.array([name.endswith(kind) for name in SITES])
        further[kind] = tally(both.kept[both.touching & sites])
    further["in_set"] = tally(in_the_set(both.result))
    further["source_in_set"] = tally(in_the_set(both.source))

    speeds = ankle_speeds(visitor, tracks_of(take, times_s, source.take.clip.fps), stood_on(gaps))
    slide = excess_cm_s(performance.ankle_speeds, speeds)
    feet = np.concatenate(surface.supports[:2])
    heights = np.array([skin[:, 1] for skin in skins_of(take, surface, times_s, feet)])
    soles_m = np.minimum.reduceat(heights, [0, len(surface.supports[0])], axis=1)
    is_standing = np.minimum(soles_m / surface.height_m, gaps.gaps_h[:, FEET]) <= ON_FLOOR_H
    further |= {"slide_cm_s": tally(slide[is_standing]), "strict_slide_cm_s": tally(slide)}
    faults = _faults(both, measures.times_s) + _slides(slide, is_standing, times_s)
    return Run(staged.name, target.body.name, measures.figures, further, faults)


def _faults(both: SetMeasures, times_s: Floats) -> list[str]:
    lines, gaps_h = [], by_site(both.result.gaps_h)

    def tell(words: str, flags: Floats, sizes_h: Floats) -> None:
        for span in runs(flags, 1.0, 2.0):
            worst = peak(np.where(flags, np.abs(sizes_h), 0.0), span)
            when = f"{times_s[span][0]:.2f}-{times_s[span][-1]:.2f} s"
            lines.append(
                f"{words} {when}: {100 * sizes_h[worst]:+.1f}% H at {times_s[worst]:.2f} s"
            )

    for zone in Zone:
        own = both.result.gaps_h[:, zone]
        tell(f"{zone.label} in the set", own < -INSIDE_H, own)
    for site, name in enumerate(SITES):
        tell(f"{name} not kept", (both.touching & ~both.kept)[:, site], gaps_h[:, site])
    return lines


def _slides(slide: Floats, is_standing: Floats, times_s: Floats) -> list[str]:
    lines = []
    for side, foot in enumerate(FEET):
        for span in runs(slide[:, side] > 1.0, 1.0, 3.0):
            worst = peak(slide[:, side], span)
            when = f"{times_s[span][0]:.2f}-{times_s[span][-1]:.2f} s"
            words = "slides" if is_standing[worst, side] else "moves in the air"
            lines.append(f"{foot.label} {words} {when}: up to {slide[worst, side]:.1f} cm/s")
    return lines
