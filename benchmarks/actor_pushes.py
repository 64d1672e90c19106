"""Seeded pushes on an actor that walks or runs, and on one that stands beside real people's.

    python -m benchmarks.actor_pushes [--phases N] [--seed N] [--bodies BODY...]

Each of five levels comes from eight directions, at N instants spread over a stride. Everything is
measured on the character's own poses. Exit status: 1 if a change of velocity is over 10% out, if
`check` finds a foot that slides or sinks or a pop, or if a light push leaves the gait unresumed.
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

import jostle
from benchmarks.actor_falls import BODIES, body_named
from benchmarks.data import add_data_option
from jostle._body.mass import centre_of_mass, mass_model
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._judge.measures.spans import runs
from jostle._judge.push.levels import (
    ADULT_LEG_M,
    assumed_mass_kg,
    direction_vector,
    speed_of_level,
)
from jostle._motion.actor.travel import CONTACT_S

FPS = 60
GAITS = {"walk": (1.3, 1.05), "run": (3.2, 0.71)}
"""An adult's metres a second, and seconds to a stride."""
REAL = {
    (0.0, 0.3): ((0, 0), None, None, None, (0.05, 0.08)),
    (0.3, 0.9): ((1, 2), (0.28, 0.93), (0.65, 1.18), (0.19, 0.61), (0.17, 0.61)),
    (0.9, 1.5): ((1, 2), (0.22, 0.5), (0.6, 0.87), (0.5, 0.78), (0.36, 0.94)),
    (1.5, 2.0): ((2, 3), (0.27, 0.37), (0.58, 0.73), (0.69, 0.86), (0.76, 1.78)),
    (2.0, 3.0): ((3, 4), (0.25, 0.37), (0.55, 0.68), (0.66, 0.97), (1.64, 2.69)),
}
"""By peak hip speed, the least and most of: steps, the first one's start, end and length, and
travel. Measured on 45 pushes of 4 people from Yue et al., "Human Motion Prediction under
Unexpected Perturbation", CVPR 2024. Most takes end before rest, so steps and travel are lower
bounds."""
_STARTING_S, _BEFORE_S, _AFTER_S = 1.6, 0.25, 3.0
_STILL_M_S = 0.25
_MOST_ERROR, _LIGHT = 0.1, 2
_RULES = {"foot_slide", "foot_sunken", "pop"}


@dataclass(frozen=True)
class Push:
    gait: str
    level: float
    direction_deg: float
    phase: float


@dataclass(frozen=True)
class Outcome:
    error: float
    """Of the centre of mass's change of velocity, as a share of what the impulse calls for."""
    faults: list[str]
    slide_cm_s: float
    dip_m: float
    fell: bool
    resumed: bool
    """Its last stride is within a tenth of the velocity that it was asked for."""


@dataclass(frozen=True)
class Recovery:
    peak_m_s: float
    steps: int
    """That start before the hips have all but stopped."""
    start_s: float
    end_s: float
    length_m: float
    travel_m: float
    dip_m: float


def pushes(phases: int, seed: int) -> Iterator[Push]:
    random = np.random.default_rng(seed)
    for gait, level, direction, k in product(
        GAITS, range(1, 6), range(-135, 181, 45), range(phases)
    ):
        yield Push(gait, level, direction, (k + random.random()) / phases)


def _leg_m(body: Character) -> float:
    humanoid = humanoid_of(body)
    tpose = forward_kinematics(body.skeleton, humanoid.tpose)
    return float(tpose.translations[humanoid.roles["leftUpperLeg"], 1])


def _take(
    body: Character, speed: float, change: Floats, at_s: float, pace: float
) -> tuple[Character, Pose, int, bool]:
    """The take, its world poses, its last frame before the push, and whether it fell."""
    actor, recorder = jostle.Actor(body, springs=False), jostle.Recorder(body, fps=FPS)
    activity, before, fell = jostle.Activity(velocity=(0, 0, speed)), round(_BEFORE_S * FPS), False
    for frame in range(-max(round(at_s * FPS), before), round(_AFTER_S * pace * FPS)):
        if frame == 0:
            actor.push(assumed_mass_kg(body) * change)
        pose = actor.step(1 / FPS, activity)
        fell |= actor.state == "falling"
        if frame >= -before:
            recorder.add(pose)
    world = forward_kinematics(body.skeleton, poses(body.skeleton, recorder.clip()))
    return recorder.character(), world, before - 1, fell


def outcome(body: Character, push: Push) -> Outcome:
    leg_m, (speed, stride_s) = _leg_m(body), GAITS[push.gait]
    pace = math.sqrt(leg_m / ADULT_LEG_M)
    change = speed_of_level(push.level, leg_m) * direction_vector(push.direction_deg)
    at_s = pace * (_STARTING_S + push.phase * stride_s)
    take, world, start, fell = _take(body, speed * pace, change, at_s, pace)
    centre = centre_of_mass(mass_model(body), world) * [1, 0, 1]
    end, stride = start + math.ceil(CONTACT_S * pace * FPS), round(stride_s * pace * FPS)
    gained = FPS * (centre[end + 1] - centre[end] - centre[start] + centre[start - 1])
    last = (centre[-1] - centre[-1 - stride]) * FPS / stride / (speed * pace)
    report, hips = jostle.check(take), world.translations[:, humanoid_of(body).roles["hips"], 1]
    return Outcome(
        float(np.linalg.norm(gained - change) / np.linalg.norm(change)),
        [finding.rule for finding in report.findings],
        report.measures["foot_slide_cm_s"] or 0.0,
        float(hips[: start + 1].max() - hips.min()),
        fell,
        bool(np.linalg.norm(last - [0, 0, 1]) < 0.1),
    )


def recovery(body: Character, change_m_s: float, direction_deg: float = 0.0) -> Recovery:
    """From standing."""
    _, world, start, _ = _take(body, 0.0, change_m_s * direction_vector(direction_deg), 0.5, 1.0)
    roles, at = humanoid_of(body).roles, world.translations[start:]
    hips = at[:, roles["hips"]]
    speeds = FPS * np.linalg.norm(np.diff(hips[:, ::2], axis=0), axis=1)
    stopped = np.flatnonzero(speeds > _STILL_M_S).max(initial=0)
    steps: list[tuple[float, float, float]] = []
    for toes in (at[:, roles[f"{side}Toes"], ::2] for side in ("left", "right")):
        for run in runs(FPS * np.linalg.norm(np.diff(toes, axis=0), axis=1) > 0.15, FPS):
            length = float(np.linalg.norm(toes[run.stop] - toes[run.start]))
            if length > 0.1 and run.start < stopped:
                steps.append((run.start / FPS, run.stop / FPS, length))
    return Recovery(
        float(speeds.max()),
        len(steps),
        *min(steps, default=(math.nan, math.nan, math.nan)),
        float(np.linalg.norm(hips[:, ::2] - hips[0, ::2], axis=1).max()),
        float(hips[0, 1] - hips[:, 1].min()),
    )


def _print_sweep(body: Character, phases: int, seed: int) -> int:
    """It says how many pushes fail."""
    print(
        "| Gait | Level | Pushes | Velocity error, median / worst | Slide cm/s | Hips sink cm |",
        end="",
    )
    print(" Fell | Resumed | Faults on its feet | Faults in falls |\n" + "|---" * 10 + "|")
    groups: dict[tuple[str, float], list[Outcome]] = {}
    failures = []
    for push in pushes(phases, seed):
        got = outcome(body, push)
        groups.setdefault((push.gait, push.level), []).append(got)
        is_stalled = push.level <= _LIGHT and not got.resumed
        if got.error > _MOST_ERROR or _RULES.intersection(got.faults) or is_stalled:
            failures.append(f"{push}: {got.error:.0%} out, {got.faults}, resumed: {got.resumed}")
    for (gait, level), group in groups.items():
        errors, stood = [each.error for each in group], [each for each in group if not each.fell]
        faults = (
            Counter(rule for each in group if each.fell == fell for rule in set(each.faults))
            for fell in (False, True)
        )
        cells = (
            *(gait, level, len(group), f"{np.median(errors):.1%} / {max(errors):.1%}"),
            f"{max((each.slide_cm_s for each in stood), default=math.nan):.1f}",
            f"{100 * max((each.dip_m for each in stood), default=math.nan):.0f}",
            *(len(group) - len(stood), sum(each.resumed for each in group)),
            *(", ".join(f"{rule} {n}" for rule, n in each.items()) or "none" for each in faults),
        )
        print("|", " | ".join(map(str, cells)), "|")
    print(f"\n{len(failures)} of {sum(map(len, groups.values()))} fail", *failures, sep="\n  ")
    return len(failures)


def _print_recoveries(body: Character) -> None:
    print("From behind, standing. Real people's ranges are in brackets.\n")
    print(
        "| Push m/s | Peak m/s | Steps | First starts s | Ends s | Length m | Travel m | Sinks cm |"
    )
    print("|---" * 8 + "|")
    for change in (0.18, 0.3, 0.45, *(speed_of_level(level) for level in range(1, 6))):
        got = recovery(body, change)
        ranges = next((r for (_, top), r in REAL.items() if got.peak_m_s <= top), [None] * 5)
        values = got.steps, got.start_s, got.end_s, got.length_m, got.travel_m
        cells = (
            f"{round(value, 2):g}" + (f" ({span[0]:g} to {span[1]:g})" if span else "")
            for value, span in zip(values, ranges, strict=True)
        )
        print(f"| {change:.2f} | {got.peak_m_s:.2f}", *cells, f"{100 * got.dip_m:.0f} |", sep=" | ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--bodies", nargs="+", default=BODIES)
    parser.add_argument("--phases", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options, failures = parser.parse_args(), 0
    for name in options.bodies:
        print(f"\n{name}\n")
        failures += _print_sweep(body_named(name, options.data), options.phases, options.seed)
    print()
    _print_recoveries(jostle.load("builtin:average"))
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
