"""The quality suite's takes, reduced to joint positions, beside the full takes.

Three angles are given for the eight limb bones. "take" is between the take and the motion that is
recovered from its points, "error" is the suite's bone error, and "apart" is between the character
as the full take poses it and as the points do. The first, and the rise in the second, are judged.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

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
_COLUMNS = ("kept%", "take°", "error°", "apart°", "jerk", "slide", "inside%")


class Row(NamedTuple):
    figures: Figures
    take_deg: Tally
    apart_deg: Tally


def main(options: argparse.Namespace, out: Path) -> bool:
    """Prints the table, and says whether the requirements are met."""
    every = cases.HELD_OUT_TAKES if options.held_out else cases.TAKES
    takes = [
        perform(c, options.data, out, options.rate, options.skin)
        for c in chosen(every, options.takes)
    ]
    rows: dict[str, list[Row]] = defaultdict(list)
    for body in chosen(cases.BODIES, options.bodies or ["human"]):
        target = Target(body, load_body(options.data, body.file), out / body.name)
        for take in takes:
            for label, row in _runs(take, target, options):
                rows[label].append(row)
                if options.detail:
                    print(_line(f"{take.case.name[:16]} {label}", row), flush=True)
    print(f"{'simulated input':<36}", *(f"{column:>7}" for column in _COLUMNS))
    full, is_met = _pooled(rows["full take"]).figures, True
    for label, own in rows.items():
        print(_line(label, row := _pooled(own)))
        missed = []
        if label.endswith("clean"):
            lost = _mean(full.touches_kept) - _mean(row.figures.touches_kept)
            rise = _mean(row.figures.bone_error_deg) - _mean(full.bone_error_deg)
            missed += ["touches"] * (not 100 * lost <= MOST_POINTS)
            missed += ["angles"] * (not max(rise, _mean(row.take_deg)) <= MOST_DEG)
        elif label != "full take":
            missed += ["jerk"] * (not (row.figures.jerk or 0.0) <= MOST_JERK)
            missed += ["slide"] * (not _mean(row.figures.foot_slide_cm_s) <= MOST_SLIDE_CM_S)
        if missed:
            print(f"  MISSED: {', '.join(missed)}")
            is_met = False
    return is_met


def _runs(
    take: Performance, target: Target, options: argparse.Namespace
) -> Iterator[tuple[str, Row]]:
    """The full take is the suite's skinned one with its skin left off, as positions have none."""
    source, skinned = take.skinned, take.given["skinned"].motion
    fps, bare = played(skinned).fps, read_back(skinned, target.folder / "bare.bvh")

    def written(label: str, result: object) -> Character:
        return read_back(result, target.folder / f"{take.case.name}.{label.replace(':', '')}.glb")

    def apart(*two: Character) -> Tally:
        a, b = (tracks_of(take_of(each, None), source.take.times_s, fps) for each in two)
        cosines = np.sum(a.bone_directions() * b.bone_directions(), axis=-1)
        return tally(np.degrees(np.arccos(np.clip(cosines, -1.0, 1.0))))

    def row(result: Character, motion: Character | None) -> Row:
        figures = measure(result, source, direct=direct, surface=target.surface(result)).figures
        return Row(figures, apart(motion, bare) if motion else Tally(), apart(result, full))

    direct = written("direct", jostle.retarget(bare, target.character, method="direct"))
    full = written("full", jostle.retarget(bare, target.character))
    yield "full take", row(full, bare)
    for layout, form in ((each, form) for each in options.layouts for form in options.forms):
        points = points_of(skinned, layout)
        points = points if form == "clean" else spoilt(points, NOISE_M, MISSING, options.seed)
        points = as_from_video(points, layout, 12.0) if form == "video" else points
        np.save(path := target.folder / "points.npy", points.astype(np.float32))
        motion = None if form == "streamed" else jostle.load(path, source_fps=fps)
        made = (
            jostle.retarget(motion, target.character)
            if motion
            else _streamed(points, fps, target.character)
        )
        yield f"{layout} {form}", row(written(f"{layout}.{form}", made), motion)


def _streamed(points: np.ndarray, fps: float, character: Character) -> Character:
    stream = jostle.Stream(jostle.motion_from_positions(points[: round(fps)], fps=fps), character)
    steps = (stream.step_positions(frame, 1 / fps) for frame in points)
    moves, turns = zip(*((p.translations.copy(), p.rotations.copy()) for p in steps), strict=True)
    clip = clip_from_poses(character.skeleton, Pose(np.array(moves), np.array(turns)), fps)
    return with_clip(replace(character), "streamed", clip)


def _pooled(rows: list[Row]) -> Row:
    figures, *angles = zip(*rows, strict=True)
    return Row(pooled(figures), *(sum(each, Tally()) for each in angles))


def _mean(each: Tally) -> float:
    return np.nan if each.mean is None else each.mean


def _line(label: str, row: Row) -> str:
    own = row.figures
    angles = map(_mean, (row.take_deg, own.bone_error_deg, row.apart_deg))
    values = 100 * _mean(own.touches_kept), *angles, own.jerk or 0.0, _mean(own.foot_slide_cm_s)
    return f"{label:<36} " + " ".join(f"{v:7.2f}" for v in (*values, 100 * _mean(own.penetrating)))
