"""Retarget through the public API, write the file, read it back and measure it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import jostle
from benchmarks.data import real
from benchmarks.quality.cases import SOURCE_BODY, Body, Case
from jostle._core.character import Character, clip_name
from jostle._core.clip import cut
from jostle._judge.measures.figures import Figures, tally
from jostle._judge.measures.ground import slide_cm_s
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import AnimatedBody, Tracks, take_of, tracks_of
from jostle._judge.measures.source import Source, analyse_source


@dataclass(frozen=True, eq=False)
class Performance:
    """One take in both of the forms in which it is given to jostle."""

    case: Case
    bare: Character
    bare_tracks: Tracks
    skinned: Source


@dataclass(frozen=True, eq=False)
class Run:
    take: str
    body: Body
    given: str
    """How the take was given: "skinned" or "bare"."""
    method: str
    figures: Figures


def load_body(data: Path, file: str) -> Character:
    return jostle.load(file if file.startswith("builtin:") else real(data, f"characters/{file}"))


def perform(case: Case, data: Path, out: Path, rate_hz: float | None) -> Performance:
    """Give a take a skin, and find what it touches."""
    if case.file.startswith("builtin:"):
        # It has a skin already, which a BVH leaves behind.
        made = jostle.load(case.file)
        bare = read_back(made, out / "sources" / f"{case.name}.bvh")
    else:
        bare = jostle.load(real(data, f"motions/{case.file}"))
        span = {"start": case.start_s, "end": case.end_s}
        made = jostle.retarget(bare, load_body(data, SOURCE_BODY), method="direct", **span)
    skinned = read_back(made, out / "sources" / f"{case.name}.glb")
    take = AnimatedBody(bare, cut(bare.clips[clip_name(bare)], case.start_s, case.end_s))
    tracks = tracks_of(take, take.times_s, take.clip.fps)
    return Performance(case, bare, tracks, analyse_source(skinned, rate_hz=rate_hz))


def run(
    performance: Performance,
    body: Body,
    character: Character,
    given: str,
    methods: Sequence[str],
    out: Path,
) -> tuple[list[Run], dict[str, Character]]:
    """One take on one body: each method's figures, and each method's file as it was read back."""
    case, source = performance.case, performance.skinned
    motion, span = source.take.character, {}
    if given == "bare":
        motion, span = performance.bare, {"start": case.start_s, "end": case.end_s}
    results = {
        method: read_back(
            jostle.retarget(motion, character, method=method, **span),
            out / body.name / f"{case.name}.{given}.{method}.glb",
        )
        for method in dict.fromkeys(["direct", *methods])
    }
    runs = []
    for method in methods:
        figures = measure(results[method], source, direct=results["direct"]).figures
        if given == "bare":
            # The skinned source has slide of its own, which a result made from the BVH never saw.
            take = take_of(results[method], None)
            tracks = tracks_of(take, source.take.times_s, source.take.clip.fps)
            slide = tally(slide_cm_s(performance.bare_tracks, tracks))
            figures = replace(figures, foot_slide_cm_s=slide)
        runs.append(Run(case.name, body, given, method, figures))
    return runs, results


def read_back(result: jostle.Retargeted | Character, path: Path) -> Character:
    path.parent.mkdir(parents=True, exist_ok=True)
    jostle.save(result, path)
    return jostle.load(path)
