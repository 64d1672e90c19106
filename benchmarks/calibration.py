"""Calibration against bodies whose girths are known, from their skeletons' motion alone.

Exit status: 0 when the judged bodies' girths are within 10% on every take of the routine and
calibrating keeps more touches, 1 when not, 2 for bad usage or input.
"""

import argparse
import json
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.calibrating import takes
from benchmarks.calibrating.tape import GIRTHS, girths_m
from benchmarks.data import add_data_option, real
from benchmarks.quality.cases import TAKES
from benchmarks.quality.runs import load_body
from jostle._api.calibrating import calibrate
from jostle._body.mannequin import dress
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses, poses
from jostle._core.skeleton import Pose
from jostle._judge.measures.figures import pooled
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source

JUDGED = ("makehuman_fat_male.glb", "makehuman_thin_tall_male.glb")
OTHERS = (
    *("makehuman_average_female.glb", "makehuman_bulky_male.glb", "makehuman_long_arms.glb"),
    *("m2m_male.glb", "vrm1_human_male.vrm", "builtin:heavy", "builtin:thin", "builtin:child"),
)
TARGETS = ("makehuman_average_female.glb", "builtin:heavy")
TOLERANCE = 0.10

_ORDINARY = TAKES[:6]  # those in which the hands touch the body
_TRACKERS = ((0.0, True), (0.01, True), (0.02, False))  # noise in metres, and whether fingers
_RATE_HZ = 5.0


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    add = parser.add_argument
    add_data_option(parser)
    add("--bodies", nargs="+", metavar="WORD", help="only bodies with a word in their name")
    add("--seeds", type=int, default=3, metavar="N", help="takes by IK for each body")
    add("--no-touches", action="store_true", help="leave out touches kept and the ordinary takes")
    add("--out", type=Path, metavar="DIR", help="keep the takes and body files here")
    add("--json", action="store_true", help="one JSON object in place of the tables")
    options = parser.parse_args(argv)
    files = [f for f in JUDGED + OTHERS if any(word in f for word in options.bodies or [""])]
    if not files:
        parser.error(f"no body matches; they are {', '.join(JUDGED + OTHERS)}")
    warnings.simplefilter("ignore", jostle.JostleWarning)
    results = {}
    try:
        with tempfile.TemporaryDirectory(prefix="jostle-calibration-") as scratch:
            for file in files:
                out = (options.out or Path(scratch)) / Path(file.replace(":", "_")).stem
                out.mkdir(parents=True, exist_ok=True)
                results[file] = _run(load_body(options.data, file), options, out)
                if not options.json:
                    print("\n".join(_table(file, results[file])), flush=True)
    except jostle.JostleError as error:
        print(error, file=sys.stderr)
        return 2
    if options.json:
        print(json.dumps(results))
    return int(not all(_passes(results[file]) for file in JUDGED if file in results))


def fitted(take: Character, path: Path) -> Character:
    """The take's calibration, saved and loaded as a user would."""
    jostle.save(calibrate(take), path)
    return jostle.load(path)


def errors(body: Character, truth_m: dict[str, float]) -> dict[str, float]:
    """Each girth's error as a share, with the same tape on both meshes."""
    return {name: value / truth_m[name] - 1.0 for name, value in girths_m(body).items()}


def _run(body: Character, options: argparse.Namespace, out: Path) -> dict:
    truth_m, rows, bodies = girths_m(body), [], {}
    for way, seed, performed in _routines(body, options.seeds):
        for noise_m, fingers in _TRACKERS:
            name = f"{way}_{100 * noise_m:.0f}cm{'' if fingers else '_no_fingers'}"
            take = takes.as_bvh(
                performed.character,
                out / f"{name}.bvh",
                noise_m=noise_m,
                fingers=fingers,
                seed=seed,
            )
            bodies[name] = fitted(take, out / f"{name}.json")
            gaps_cm = np.abs(100 * performed.gaps_m)
            on_skin = {"median_gap_cm": np.median(gaps_cm), "worst_gap_cm": gaps_cm.max()}
            stated_m = json.loads((out / f"{name}.json").read_text())["measures_m"]
            stated = {girth: stated_m[girth] / truth_m[girth] - 1.0 for girth in GIRTHS}
            rows.append(
                {"take": name, "errors": errors(bodies[name], truth_m), "stated": stated, **on_skin}
            )
    result = {"truth_m": truth_m, "uncalibrated": errors(dress(take), truth_m), "routines": rows}
    if not options.no_touches:
        chosen = {name: bodies[name] for name in ("retarget_0cm", "retarget_2cm_no_fingers")}
        result |= _on_ordinary_takes(body, truth_m, {"none": None, **chosen}, options.data, out)
    return result


def _routines(body: Character, seeds: int) -> Iterator[tuple[str, int, takes.Performed]]:
    yield "retarget", 0, takes.by_retarget(body)
    for seed in range(1, seeds + 1):
        yield f"ik{seed}", seed, takes.by_ik(body, seed)


def _on_ordinary_takes(
    body: Character, truth_m: dict[str, float], bodies: dict, data: Path, out: Path
) -> dict:
    """The body performs ordinary mocap. Its bare skeleton is then retargeted with each source
    body, and is also calibrated from, which such takes were never meant for."""
    bodies = bodies | {"the real mesh": body}
    figures, played = {name: [] for name in bodies}, []
    targets = [load_body(data, file) for file in TARGETS]
    for case in _ORDINARY:
        motion = jostle.load(real(data, f"motions/{case.file}"))
        span = {"start": case.start_s, "end": case.end_s, "fps": takes.FPS, "loop": False}
        made = jostle.retarget(motion, body, **span)
        played.append(poses(body.skeleton, made.clip))
        source = analyse_source(made.character, rate_hz=_RATE_HZ)
        bare = takes.as_bvh(made.character, out / f"{case.name}.bvh")
        for target in targets:
            for name, source_body in bodies.items():
                result = jostle.retarget(bare, target, source_body=source_body, loop=False)
                jostle.save(result, out / "result.glb")
                figures[name].append(measure(jostle.load(out / "result.glb"), source).figures)
    joined = Pose(
        np.concatenate([each.translations for each in played]),
        np.concatenate([each.rotations for each in played]),
    )
    clips = {"all": clip_from_poses(body.skeleton, joined, takes.FPS)}
    take = takes.as_bvh(replace(body, clips=clips, default_clip="all"), out / "ordinary.bvh")
    means = {name: pooled(each).means() for name, each in figures.items()}
    wanted = ("touches_kept", "right_place", "penetrating")
    return {
        "ordinary": errors(fitted(take, out / "ordinary.json"), truth_m),
        "touches": {name: {key: each[key] for key in wanted} for name, each in means.items()},
    }


def _passes(result: dict) -> bool:
    worst = max(abs(error) for row in result["routines"] for error in row["errors"].values())
    kept = {name: each["touches_kept"] for name, each in result.get("touches", {}).items()}
    return worst <= TOLERANCE and (not kept or kept["retarget_0cm"] > kept["none"])


def _table(file: str, result: dict) -> list[str]:
    def line(label: str, shares: dict[str, float], rest: str = "") -> str:
        return f"  {label:<26}" + "".join(f"{shares[name]:+8.1%}" for name in GIRTHS) + rest

    truth = ", ".join(f"{name} {100 * result['truth_m'][name]:.1f}" for name in GIRTHS)
    lines = [f"{file}: {truth} cm", line("no calibration", result["uncalibrated"])]
    for row in result["routines"]:
        gaps = f"   hands off by {row['median_gap_cm']:.1f} cm, {row['worst_gap_cm']:.1f} at worst"
        stated = " ".join(f"{error:+6.1%}" for error in row["stated"].values())
        lines.append(line(row["take"], row["errors"], f"   as stated {stated}{gaps}"))
    if "touches" in result:
        lines.append(line("ordinary takes (stress)", result["ordinary"]))
        for name, each in result["touches"].items():
            shares = ", ".join(f"{key.replace('_', ' ')} {v:.1%}" for key, v in each.items())
            lines.append(f"  source body {name}: {shares}")
    return lines


if __name__ == "__main__":
    sys.exit(main())
