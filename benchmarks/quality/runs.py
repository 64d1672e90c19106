"""Retarget through the public API, write the file, read it back and measure it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import real
from benchmarks.quality.cases import SOURCE_BODY, Body, Case
from benchmarks.quality.repeats import LATER_S, change, cut_file, exported_again, read_back
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._judge.measures.balance import off_balance_h
from jostle._judge.measures.figures import Figures, Tally, Worst, tally, worst
from jostle._judge.measures.ground import slide_cm_s
from jostle._judge.measures.measure import measure
from jostle._judge.measures.palms import palms_of
from jostle._judge.measures.playback import AnimatedBody, Tracks, take_of, tracks_of
from jostle._judge.measures.source import Source, analyse_source
from jostle._judge.measures.surface import Surface, surface_of

_PALMS_HZ = 4.0


@dataclass(frozen=True, eq=False)
class Given:
    """A motion file, and the span of it that is the take."""

    motion: Character
    start_s: float
    end_s: float
    cut_path: Path

    def onto(self, character: Character, path: Path, **options: object) -> Character:
        options = {"start": self.start_s, "end": self.end_s} | options
        return read_back(jostle.retarget(self.motion, character, **options), path)

    @cached_property
    def cut_later(self) -> "Given":
        start_s = self.start_s + LATER_S
        motion = cut_file(self.motion, start_s, self.cut_path)
        return replace(self, motion=motion, start_s=0.0, end_s=self.end_s - start_s)


@dataclass(frozen=True, eq=False)
class Performance:
    """One take in both of the forms in which it is given to jostle."""

    case: Case
    given: Mapping[str, Given]
    """As "skinned" and as "bare"."""
    bare_tracks: Tracks
    skinned: Source

    @cached_property
    def laid_palms(self) -> tuple[Floats, Bools]:
        """Times at which the source lays a palm on something, and (times, 2) which."""
        source = self.skinned
        times_s = np.arange(0.0, source.take.clip.duration_s, 1 / _PALMS_HZ)
        laid = palms_of(source.take, source.surface, times_s, source.floor_m).laid
        return times_s[laid.any(axis=1)], laid[laid.any(axis=1)]


@dataclass(eq=False)
class Target:
    """A body, and what all its takes share."""

    body: Body
    character: Character
    folder: Path
    _surface: Surface | None = None

    def surface(self, result: Character) -> Surface:
        """Every file that is written for it has the same skin."""
        self._surface = self._surface or surface_of(result)
        return self._surface

    @cached_property
    def exported_again(self) -> Character:
        return exported_again(self.character, self.folder / "exported_again.glb")


@dataclass(frozen=True, eq=False)
class Run:
    take: str
    body: Body
    given: str
    """How the take was given: "skinned" or "bare"."""
    method: str
    figures: Figures
    further: Mapping[str, Tally | Worst] = field(default_factory=dict)
    """The measures that only the benchmark takes."""


def load_body(data: Path, file: str) -> Character:
    return jostle.load(file if file.startswith("builtin:") else real(data, f"characters/{file}"))


def perform(
    case: Case, data: Path, out: Path, rate_hz: float | None, skin: str = SOURCE_BODY
) -> Performance:
    """Give a take a skin, and find what it touches."""
    stem = out / "sources" / case.name
    if case.file.startswith("builtin:"):
        # It has a skin already, which a BVH leaves behind.
        made = jostle.load(case.file)
        bare = read_back(made, stem.with_suffix(".bvh"))
    else:
        bare = jostle.load(real(data, f"motions/{case.file}"))
        span = {"start": case.start_s, "end": case.end_s}
        made = jostle.retarget(bare, load_body(data, skin), method="direct", **span)
    skinned = read_back(made, stem.with_suffix(".glb"))
    take = AnimatedBody(bare, cut(played(bare), case.start_s, case.end_s))
    start_s, length_s = round(case.start_s * take.clip.fps) / take.clip.fps, take.clip.duration_s
    given = {
        "skinned": Given(skinned, 0.0, length_s, stem.with_suffix(".cut.glb")),
        "bare": Given(bare, start_s, start_s + length_s, stem.with_suffix(".cut.bvh")),
    }
    tracks = tracks_of(take, take.times_s, take.clip.fps)
    return Performance(case, given, tracks, analyse_source(skinned, rate_hz=rate_hz))


def run(
    performance: Performance, target: Target, given: str, methods: Sequence[str], *, repeats: bool
) -> tuple[list[Run], dict[str, Character]]:
    """One take on one body: each method's figures, and each method's file as it was read back."""
    take = performance.given[given]
    stem = f"{performance.case.name}.{given}"
    results = {
        method: take.onto(target.character, target.folder / f"{stem}.{method}.glb", method=method)
        for method in dict.fromkeys(["direct", *methods])
    }
    runs = []
    for method in methods:
        result, surface = results[method], target.surface(results[method])
        further = _posture(take_of(result, None), surface, performance)
        figures = figures_of(result, results["direct"], surface, performance, given)
        if repeats and method == "contact":
            further |= _repeated(result, take, target, stem)
        runs.append(Run(performance.case.name, target.body, given, method, figures, further))
    return runs, results


def figures_of(
    result: Character, direct: Character, surface: Surface, performance: Performance, given: str
) -> Figures:
    source = performance.skinned
    figures = measure(result, source, direct=direct, surface=surface).figures
    if given == "skinned":
        return figures
    # The skinned source has slide of its own, which a result made from the BVH never saw.
    tracks = tracks_of(take_of(result, None), source.take.times_s, source.take.clip.fps)
    return replace(figures, foot_slide_cm_s=tally(slide_cm_s(performance.bare_tracks, tracks)))


def _posture(
    result: AnimatedBody, surface: Surface, performance: Performance
) -> dict[str, Tally | Worst]:
    found = {"off_balance_h": worst(off_balance_h(result, surface, performance.skinned))}
    times_s, laid = performance.laid_palms
    if len(times_s):
        palms = palms_of(result, surface, times_s)
        found |= {"palm_deg": tally(palms.angle_deg[laid]), "drape_h": tally(palms.drape_h[laid])}
    return found


def _repeated(first: Character, take: Given, target: Target, stem: str) -> dict[str, Worst]:
    def path(way: str) -> Path:
        return target.folder / f"{stem}.{way}.glb"

    found = {"repeat_export_h": change(first, take.onto(target.exported_again, path("export")))}
    if take.end_s - take.start_s > LATER_S + 0.5:
        options = {"start": take.start_s + LATER_S, "fps": 2 * played(first).fps}
        later = take.onto(target.character, path("later"), **options)
        found["repeat_later_h"] = change(first, later, LATER_S)
        # A file is cut at a whole frame.
        cut_s = round(LATER_S * played(first).fps) / played(first).fps
        shorter = take.cut_later.onto(target.character, path("cut"))
        found["repeat_cut_h"] = change(first, shorter, cut_s)
    return found
