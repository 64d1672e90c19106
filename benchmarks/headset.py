"""Real takes reduced to a simulated headset and two controllers, beside plain two-bone IK.

Each take is put on the wearer by rotation copy, as in the suite. jostle is told nothing of that
body but one frame of it with its arms out. Joint error is over the wearer's own 20 to 22 body
joints, with the wearer as the avatar. Touches and slide are on the real skin of every avatar.

Exit status: 1 if the suite's standing takes and the walks miss a requirement.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.quality.cases import SOURCE_BODY, Case
from benchmarks.quality.runs import load_body
from benchmarks.worn.baseline import two_bone
from benchmarks.worn.takes import FURTHER, REQUIRED, TUNED_ON
from jostle._body.armature import FINGERS, ROLES
from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import clip_from_poses, poses
from jostle._core.scene import played
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._judge.check.bones import bones_of
from jostle._judge.check.footing import footing_of
from jostle._judge.check.rules.slide import planted_speeds_cm_s
from jostle._judge.check.skin_samples import flesh_of
from jostle._judge.measures.figures import Tally, tally
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.source import Source, analyse_source
from jostle._judge.measures.surface import Surface, surface_of
from jostle._motion.headset.simulated import TRACKERS, Outfit

FPS = 60
LEAST_KEPT, MOST_SLIDE_CM_S, MOST_ERROR_SHARE, MOST_STEP_RATIO = 0.9, 0.2, 0.5, 1.5
AVATARS = ("makehuman_fat_male.glb", "makehuman_child.glb", "vrm0_godette.vrm")
_OWN = [Part.HEAD, Part.TORSO, Part.LEFT_HAND, Part.RIGHT_HAND]
_COLUMNS = {
    "error cm": ".1f",
    "two-bone": ".1f",
    "stream": ".1f",
    "kept": ".1%",
    "with legs": ".1%",
    "slide cm/s": ".2f",
    "misstep": ".1f",
    "eyes cm": ".2f",
    "jerk": ".2f",
}
_LEGEND = """error: from the devices. two-bone: the baseline's. stream: the full take's own,
through a Stream, which draws out arms that the rotation copy buried. kept: touches on the head,
the torso and the other hand. with legs: every touch. slide: of soles on the floor. misstep: ankle
speed in cm/s while the take's is still, which counts a step at another time.
jerk: of elbows and wrists, over the take's. *: held out."""

Frames = list[dict[str, Pose]]


@dataclass(frozen=True, eq=False)
class Worn:
    """A take, and its devices."""

    take: Character
    true: Pose
    frames: Frames
    arms_out: dict[str, Pose]
    source: Source


def worn(case: Case, wearer: Character, options: argparse.Namespace) -> Worn:
    motion = jostle.load(real(options.data, f"motions/{case.file}"))
    span = {"start": case.start_s, "end": case.end_s, "fps": FPS}
    take = jostle.retarget(motion, wearer, method="direct", **span).character
    true, outfit = poses(take.skeleton, played(take)), Outfit(wearer)
    devices, random = outfit.worn(true, options.trackers), np.random.default_rng(0)
    for name, (at, turn) in ((n, (d.translations, d.rotations)) for n, d in devices.items()):
        shake = 0.001 * options.noise_mm * random.normal(size=(2, *at.shape))
        at += shake[0]
        turn[:] = quat.multiply(quat.from_rotvec(shake[1] / 0.3), turn)
        if name != "head":  # it is lost for a quarter of a second at a time
            spells = random.random(len(at) * 4 // FPS + 1) < options.lost
            at[np.repeat(spells, FPS // 4)[: len(at)]] = np.nan
    frames = [{name: d[k] for name, d in devices.items()} for k in range(len(true.rotations))]
    arms_out = outfit.worn(humanoid_of(wearer).tpose, options.trackers)
    return Worn(take, true, frames, arms_out, analyse_source(take, rate_hz=options.rate))


def gathered(step: Callable[..., Pose], frames: Sequence[object]) -> Pose:
    made = (step(frame, 1 / FPS) for frame in frames)
    rows = [(pose.translations.copy(), pose.rotations.copy()) for pose in made]
    return Pose(*map(np.stack, zip(*rows, strict=True)))


def errors_cm(body: Character, ours: Pose, true: Pose, scale: float = 1.0) -> Floats:
    joints = [j for role, j in humanoid_of(body).roles.items() if role in ROLES[:FINGERS]]
    at, wanted = (
        forward_kinematics(body.skeleton, p).translations[:, joints] for p in (ours, true)
    )
    return np.asarray(100.0 * np.linalg.norm(at / scale - wanted, axis=-1).mean(axis=1))


def figures(w: Worn, avatar: Character, surface: Surface, is_wearer: bool) -> dict[str, Tally]:
    headset = jostle.Headset(avatar, springs=False)
    headset.calibrate(w.arms_out)
    pose = gathered(headset.step, w.frames)
    # The eyes are read from the result, as a headset on the avatar would be.
    eyes = Outfit(avatar).worn(pose)["head"].translations / headset.scale
    misses_m = np.linalg.norm(eyes - [frame["head"].translations for frame in w.frames], axis=1)
    clip = clip_from_poses(avatar.skeleton, pose, FPS)
    result = replace(avatar, clips={"worn": clip}, default_clip="worn")
    measures = measure(result, w.source, direct=w.take if is_wearer else None, surface=surface)
    take = take_of(result, None)
    arms, flesh = measures.arms, flesh_of(take, surface, 2)
    found = {
        "kept": tally(arms.kept[arms.touched[..., _OWN].any(axis=-1)]),
        "with legs": measures.figures.touches_kept,
        "slide cm/s": tally(planted_speeds_cm_s(footing_of(bones_of(take), flesh), flesh.rate_hz)),
        "eyes cm": tally(100.0 * misses_m),
    }
    if not is_wearer:
        return found
    plain = two_bone(avatar, forward_kinematics(avatar.skeleton, w.true), FPS)
    whole = gathered(jostle.Stream(w.take, avatar).step, [w.true[k] for k in range(clip.frames)])
    return found | {
        "error cm": tally(errors_cm(avatar, pose, w.true, headset.scale)),
        "two-bone": tally(errors_cm(avatar, plain, w.true)),
        "stream": tally(errors_cm(avatar, whole, w.true)),
        "misstep": measures.figures.foot_slide_cm_s,
        "jerk": tally(np.array([measures.figures.jerk], float)),
    }


def step_seconds(w: Worn, avatar: Character) -> Counter[str]:
    """The least CPU time of three laps, from the devices and from the full take."""
    headset, stream = jostle.Headset(avatar), jostle.Stream(w.take, avatar, close_gaps_m=0.03)
    headset.calibrate(w.arms_out)
    whole, laps = [w.true[k] for k in range(len(w.frames))], defaultdict(list)
    for _ in range(3):
        for name, step, frames in (
            ("headset", headset.step, w.frames),
            ("stream", stream.step, whole),
        ):
            start_s = time.process_time()
            for frame in frames:
                step(frame, 1 / FPS)
            laps[name].append(time.process_time() - start_s)
    return Counter({name: min(each) for name, each in laps.items()} | {"frames": len(whole)})


def shown(label: str, row: dict[str, Tally]) -> None:
    means = {name: row[name].mean if name in row else None for name in _COLUMNS}
    cells = ("-" if mean is None else format(mean, _COLUMNS[name]) for name, mean in means.items())
    print(f"{label:40}", *(f"{cell:>10}" for cell in cells), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=_LEGEND)
    add_data_option(parser)
    parser.add_argument("--wearer", default=SOURCE_BODY, help="a file in characters/")
    parser.add_argument("--avatars", nargs="*", default=AVATARS, help="besides the wearer")
    parser.add_argument("--trackers", nargs="*", default=(), choices=TRACKERS)
    parser.add_argument("--noise-mm", type=float, default=0.0, help="and 0.19° a millimetre")
    parser.add_argument("--lost", type=float, default=0.0, help="the share of the time")
    parser.add_argument("--rate", type=float, default=6.0, help="looks at the skin a second")
    parser.add_argument("--further", action="store_true", help="six other takes, only reported")
    parser.add_argument("--takes", nargs="*", default=[""], help="only those with these words")
    options = parser.parse_args()
    bodies = [load_body(options.data, file) for file in (options.wearer, *options.avatars)]
    surfaces, seconds = [surface_of(body) for body in bodies], Counter[str]()
    rows: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    print(f"{'simulated devices':40}", *(f"{name:>10}" for name in _COLUMNS))
    for case in FURTHER if options.further else REQUIRED:
        if not any(word in case.name for word in options.takes):
            continue
        w, is_held_out = worn(case, bodies[0], options), not case.name.startswith(TUNED_ON)
        for body, surface in zip(bodies, surfaces, strict=True):
            groups = (case.name, f"on {body.name}", "all", *["held out"] * is_held_out)
            for name, each in figures(w, body, surface, body is bodies[0]).items():
                for group in groups:
                    rows[group][name] += each
        shown(case.name + " *" * is_held_out, rows.pop(case.name))
        seconds += step_seconds(w, bodies[min(1, len(bodies) - 1)])
    for group in sorted(rows, reverse=True):
        shown(group, rows[group])

    total = {name: each.mean or 0.0 for name, each in rows["all"].items()}
    share, ratio = total["error cm"] / total["two-bone"], seconds["headset"] / seconds["stream"]
    step_us = 1e6 * seconds["headset"] / seconds["frames"]
    verdicts = {
        f"touches kept: {total['kept']:.1%}": total["kept"] >= LEAST_KEPT,
        f"slide: {total['slide cm/s']:.2f} cm/s": total["slide cm/s"] <= MOST_SLIDE_CM_S,
        f"joint error: {share:.2f} of the baseline's": share <= MOST_ERROR_SHARE,
        f"a step: {step_us:.0f} µs, {ratio:.2f} of the full-body one": ratio <= MOST_STEP_RATIO,
    }
    varied = options.further, options.noise_mm, options.lost, options.trackers, *options.takes
    is_judged = not any(varied)
    for words, is_met in verdicts.items():
        print(("met  " if is_met else "FAIL ") * is_judged + words)
    return int(is_judged and not all(verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())
