"""Actors of unlike bodies fall from eight directions and get up, and sit on seats of five heights.

All is simulated, and measured on each character's own skin. Exit status: 1 if a fall does not end
on the floor and then standing, if `check` finds a limb in the ground, a hovering body, a pop or a
joint past its limit, or if a seat is missed.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from tests.support.falls import FALL_RULES, fallen, seat_gap_h

BODIES = (
    "builtin:average",
    "builtin:heavy",
    "builtin:child",
    "makehuman_fat_male.glb",
    "rocketbox_male_biped.fbx",
    "kaykit_barbarian_chibi.glb",
)
SPEEDS_M_S = {"stand": 0.0, "walk": 1.3, "run": 3.5}
SEATS_LEGS = (0.25, 0.4, 0.5, 0.62, 0.85)
"""As shares of the height of the hip joints. An adult's chair is about a half."""
ON_IT_H = 0.02


def body_named(name: str, data: Path) -> jostle.Character:
    return jostle.load(name if name.startswith("builtin:") else real(data, name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--bodies", nargs="+", default=BODIES)
    parser.add_argument("--gaits", nargs="*", default=list(SPEEDS_M_S), choices=list(SPEEDS_M_S))
    parser.add_argument("--level", type=float, default=7.0)
    parser.add_argument("--fps", type=float, default=60.0)
    options, random, failures = parser.parse_args(), np.random.default_rng(0), 0
    for name in options.bodies:
        body = body_named(name, options.data)
        for gait in options.gaits:
            passed, others, gaps_h = 0, Counter[str](), []
            for direction in range(0, 360, 45):
                at_s = (1.5 if SPEEDS_M_S[gait] else 0.2) + 0.7 * random.random()
                fall = fallen(body, options.level, direction, SPEEDS_M_S[gait], at_s, options.fps)
                findings = jostle.check(fall.take).findings
                faults = [
                    f"{f.rule} of the {f.part}, {f.size:.1f} {f.unit}, "
                    f"{f.worst_s - at_s:.2f} s after the push"
                    for f in findings
                    if f.rule in FALL_RULES
                ]
                others.update({f.rule for f in findings if f.rule not in FALL_RULES})
                gaps_h.append(fall.lying_gap_h)
                if not (abs(fall.lying_gap_h) < ON_IT_H and fall.stands):
                    faults.append("it does not lie on the floor and then stand")
                passed += not faults
                for fault in faults:
                    print(f"  {direction}°: {fault}")
            failures += 8 - passed
            print(
                f"{name}, {gait}: {passed} of 8 pass; the lying trunk is {100 * min(gaps_h):+.1f} "
                f"to {100 * max(gaps_h):+.1f}% of its height over the floor; "
                f"falls with other findings: {dict(others) or 'none'}",
                flush=True,
            )
        gaps_h = [seat_gap_h(body, share) for share in SEATS_LEGS]
        failures += sum(not abs(gap) < ON_IT_H for gap in gaps_h)
        print(f"{name}, over its seats:", *(f"{100 * gap:+.1f}%" for gap in gaps_h), flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
