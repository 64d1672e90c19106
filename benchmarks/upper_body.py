"""An upper body alone: the suite's takes without their legs, and its bodies without theirs.

Each is measured beside the whole one. The touches are those of the whole take, on the mannequin,
that are not on a leg. `--rigs` instead cuts every real take and character, and sees what is found.

Exit status: 1 if touches kept fall by over 5 points, a foot moves 1 cm, or a rig is misread.
"""

import argparse
import sys
import tempfile
import warnings
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.quality.cases import BODIES, TAKES
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import load_body
from jostle._body.mannequin import with_skin
from jostle._body.parts import Part
from jostle._body.roles import LEGS
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._core.skeleton import forward_kinematics
from jostle._judge.measures.figures import pooled
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source
from tests.support.bodies import joints, with_only
from tests.support.halves import cut_off
from tests.support.streams import streamed

MOST_POINTS_LOST, MOST_FOOT_CM = 5.0, 1.0
_FPS, _SKIN_HZ = 30.0, 6.0
_BESIDE = {"upper take": "whole", "upper body": "whole", "upper take, streamed": "whole, streamed"}


def _travel_cm(result: Character, bone: str) -> float:
    places = joints(result, f"left{bone}", f"right{bone}")
    return 100 * float(np.linalg.norm(places - np.median(places, axis=0), axis=-1).max())


def quality(data: Path, files: list[str], folder: Path) -> list[str]:
    wholes = [load_body(data, file) for file in files]
    halves = [cut_off(whole, folder / f"half{k}.glb") for k, whole in enumerate(wholes)]
    found, travels = defaultdict(list), defaultdict(list)
    for case in TAKES:
        bare = jostle.load(real(data, f"motions/{case.file}"))
        take = with_only(bare, cut(played(bare), case.start_s, case.end_s, _FPS))
        upper = cut_off(take, folder / "upper.bvh")
        source = analyse_source(with_skin(take), rate_hz=_SKIN_HZ)
        source.contacts.gap_h[..., Part.LEFT_THIGH : Part.RIGHT_FOOT + 1] = np.inf
        for whole, half in zip(wholes, halves, strict=True):
            made = {
                "whole": jostle.retarget(take, whole).character,
                "upper take": jostle.retarget(upper, whole).character,
                "upper body": jostle.retarget(take, half).character,
                "whole, streamed": streamed(take, whole),
                "upper take, streamed": streamed(upper, whole),
            }
            for way, result in made.items():
                written = read_back(result, folder / "out.glb")
                found[way].append(measure(written, source).figures)
                if "upper take" in way:
                    travels[way].append([_travel_cm(written, b) for b in ("Foot", "LowerLeg")])
    means = {way: pooled(figures).means() for way, figures in found.items()}
    shown = ("touches_kept", "right_place", "penetrating")
    print(f"{'':22}", *(f"{name:>13}" for name in (*shown, "ankle cm", "knee cm")))
    missed = []
    for way, row in means.items():
        worst = np.max(travels[way], axis=0) if way in travels else []
        print(f"{way:22}", *(f"{row[n]:13.1%}" for n in shown), *(f"{cm:13.2f}" for cm in worst))
        if way in _BESIDE:
            lost = 100 * (means[_BESIDE[way]]["touches_kept"] - row["touches_kept"])
            missed += [f"{way}: {lost:.1f} points fewer touches"] * (lost > MOST_POINTS_LOST)
        missed += [f"{way}: an ankle moves {cm:.1f} cm" for cm in worst[:1] if cm > MOST_FOOT_CM]
    return missed


def _in_tpose(body: Character, role: str) -> Floats:
    world = forward_kinematics(body.skeleton, body.humanoid.tpose)
    return world.translations[body.humanoid.roles[role]]


def _misread(whole: Character, half: Character) -> str:
    if half.humanoid is None or not half.humanoid.legless:
        return half._refusal or "it is taken for a whole body"
    own, names = half.skeleton.names, whole.skeleton.names
    for role in ("hips", "head", "leftUpperArm", "rightLowerArm"):
        if own[half.humanoid.roles[role]] != names[whole.humanoid.roles[role]]:
            return f"{role} is {own[half.humanoid.roles[role]]}"
    arms = (_in_tpose(c, "leftHand") - _in_tpose(c, "head") for c in (half, whole))
    if (off_m := np.abs(np.subtract(*arms)).max()) > 0.03 * whole.humanoid.height_m:
        return f"its T-pose has a hand {100 * off_m:.0f} cm from the whole one's"
    if whole.clips and not whole.meshes:
        ours, theirs = (np.diff(joints(c, "hips", "head"), axis=1) for c in (half, whole))
        if np.abs(ours[-1] - theirs[-1]).max() > 0.02:
            return "its units or axes differ"
    return ""


def rigs(data: Path, skipped: list[str], folder: Path) -> list[str]:
    """Without legs it must be an upper body, and with what is left of them it must not be."""
    missed, count, ratios = [], 0, []
    for path in sorted([*data.glob("motions/*.bvh"), *data.glob("characters/*")]):
        if path.name in skipped or (whole := jostle.load(path)).humanoid is None:
            continue
        if whole.meshes:
            whole, out = replace(whole, clips={}, default_clip=None), folder / "rig.glb"
        else:
            whole, out = with_only(whole, cut(played(whole), 0.0, 6.0, _FPS)), folder / "rig.bvh"
        count, half = count + 1, cut_off(whole, out)
        if cause := _misread(whole, half):
            missed.append(f"{path.name}: {cause}")
        else:
            ratios.append(half.humanoid.height_m / whole.humanoid.height_m)
        for roles in (LEGS[:1], ("leftFoot", "rightFoot")):
            maimed = cut_off(whole, out, roles, nameless=True).humanoid
            if maimed is not None and maimed.legless:
                missed.append(f"{path.name}: without only {', '.join(roles)}, it is an upper body")
    print(f"{count} rigs; height over the whole one's: {min(ratios):.2f} to {max(ratios):.2f}")
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    humans = [body.file for body in BODIES if body.group == "human"]
    parser.add_argument("--bodies", nargs="+", default=humans, help="the human ones by default")
    parser.add_argument("--rigs", nargs="*", metavar="LEFT_OUT", help="detection, not quality")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        if options.rigs is None:
            missed = quality(options.data, options.bodies, Path(name))
        else:
            missed = rigs(options.data, options.rigs, Path(name))
    print(*missed, sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
