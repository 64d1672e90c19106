"""The quality suite's takes, reduced to joint positions, beside the full takes."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.points.simulated import as_from_video, points_of, spoilt
from benchmarks.quality import cases
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import Performance, Target, load_body, perform
from benchmarks.suite import chosen
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses
from jostle._core.scene import played
from jostle._core.skeleton import Pose
from jostle._core.transform import with_clip
from jostle._judge.measures.figures import Figures, Tally, pooled, tally
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of, tracks_of

NOISE_M, MISSING = 0.02, 0.05
MOST_DEG, MOST_POINTS, MOST_JERK, MOST_SLIDE_CM_S = 3.0, 5.0, 1.5, 0.2
FORMS = ("clean", "noisy", "video", "streamed")


def main(options: argparse.Namespace, out: Path) -> bool:
    """Prints the table, and says whether the requirements are met."""
    every = cases.HELD_OUT_TAKES if options.held_out else cases.TAKES
    takes = [
        perform(c, options.data, out, options.rate, options.skin)
        for c in chosen(every, options.takes)
    ]
    rows: dict[str, list[tuple[Figures, Tally]]] = defaultdict(list)
    for body in chosen(cases.BODIES, options.bodies or ["human"]):
        target = Target(body, load_body(options.data, body.file), out / body.name)
        for take in takes:
            for label, *row in _runs(take, target, options):
                rows[label].append((row[0], row[1]))
                if options.detail:
                    print(_line(f"{take.case.name[:16]} {label}", row[0], row[1]), flush=True)
    print(f"{'simulated input':<36} kept%  bones°  jerk  slide cm/s  penetrating%")
    full, is_met = pooled(each for each, _ in rows["full take"]), True
    for label, own in rows.items():
        figures, apart = pooled(each for each, _ in own), sum((each for _, each in own), Tally())
        print(_line(label, figures, apart))
        if label.endswith("clean"):
            lost = 100 * ((full.touches_kept.mean or 0.0) - (figures.touches_kept.mean or 0.0))
            is_met &= lost <= MOST_POINTS and (apart.mean or 0.0) <= MOST_DEG
        elif label.endswith("noisy"):
            is_met &= (figures.jerk or 0.0) <= MOST_JERK
            is_met &= (figures.foot_slide_cm_s.mean or 0.0) <= MOST_SLIDE_CM_S
    return is_met


def _runs(
    take: Performance, target: Target, options: argparse.Namespace
) -> Iterator[tuple[str, Figures, Tally]]:
    """The full take is the suite's skinned one with its skin left off, as positions have none."""
    source, skinned = take.skinned, take.given["skinned"].motion
    fps, bare = played(skinned).fps, read_back(skinned, target.folder / "bare.bvh")

    def written(label: str, result: object) -> Character:
        return read_back(result, target.folder / f"{take.case.name}.{label.replace(':', '')}.glb")

    def directions(result: Character) -> np.ndarray:
        return tracks_of(take_of(result, None), source.take.times_s, fps).bone_directions()

    def row(label: str, result: Character) -> tuple[str, Figures, Tally]:
        figures = measure(result, source, direct=direct, surface=target.surface(result)).figures
        cosines = np.clip(np.sum(directions(result) * directions(full), axis=-1), -1.0, 1.0)
        return label, figures, tally(np.degrees(np.arccos(cosines)))

    direct = written("direct", jostle.retarget(bare, target.character, method="direct"))
    full = written("full", jostle.retarget(bare, target.character))
    yield row("full take", full)
    for layout, form in ((each, form) for each in options.layouts for form in options.forms):
        points = points_of(skinned, layout)
        points = points if form == "clean" else spoilt(points, NOISE_M, MISSING, options.seed)
        points = as_from_video(points, layout, 12.0) if form == "video" else points
        np.save(path := target.folder / "points.npy", points.astype(np.float32))
        if form == "streamed":
            result: object = _streamed(points, fps, target.character)
        else:
            result = jostle.retarget(jostle.load(path, source_fps=fps), target.character)
        yield row(f"{layout} {form}", written(f"{layout}.{form}", result))


def _streamed(points: np.ndarray, fps: float, character: Character) -> Character:
    stream = jostle.Stream(jostle.motion_from_positions(points[: round(fps)], fps=fps), character)
    steps = (stream.step_positions(frame, 1 / fps) for frame in points)
    moves, turns = zip(*((p.translations.copy(), p.rotations.copy()) for p in steps), strict=True)
    clip = clip_from_poses(character.skeleton, Pose(np.array(moves), np.array(turns)), fps)
    return with_clip(replace(character), "streamed", clip)


def _line(label: str, figures: Figures, apart: Tally) -> str:
    kept, inside = (
        100 * (each.mean or 0.0) for each in (figures.touches_kept, figures.penetrating)
    )
    jerk, slide = figures.jerk or 0.0, figures.foot_slide_cm_s.mean or 0.0
    return (
        f"{label:<36} {kept:5.1f} {apart.mean or 0.0:6.1f} {jerk:6.2f} {slide:8.2f} {inside:12.1f}"
    )
