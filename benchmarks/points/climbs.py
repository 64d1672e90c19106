"""Two real climbs, given as 53 joint positions with their boxes.

A contact is where the performer's hand or foot, with the mannequin's skin, is within 1% H of a box.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import jostle
from benchmarks.data import real
from benchmarks.furnished.cases import Staged
from benchmarks.furnished.runs import perform, run
from benchmarks.quality.cases import BODIES
from benchmarks.quality.runs import Target, load_body
from benchmarks.suite import chosen
from jostle._api.world import in_set, props_of
from jostle._body.mannequin import with_skin
from jostle._contact.world.room import Room
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._core.transform import with_clip
from jostle._judge.measures.figures import Tally

_RATE_HZ, _MEASURED_HZ, _LEAST_KEPT = 120.0, 30.0, 0.9
_BODIES = ("child", "fat_male", "thin_tall")


def main(options: argparse.Namespace, out: Path) -> bool:
    takes = []
    for name in (f"climb_{k}" for k in (0, 2) if f"climb_{k}" in (options.takes or [f"climb_{k}"])):
        motion = jostle.load(real(options.data, f"world/{name}.npy"), source_fps=_RATE_HZ)
        motion = with_clip(motion, "climb", cut(played(motion), fps=_MEASURED_HZ))
        world = real(options.data, f"world/{name}.obj")
        props, (placed,) = in_set(props_of(world), [motion], "climb")
        staged = Staged(name, with_skin(placed), Room(props), {"world": world})
        takes.append(replace(perform(staged, out, options.rate, bare=False), given=motion))
    print(f"{'':<36} hands%  feet%  in the set%  slide cm/s  samples")
    is_met = True
    for body in chosen(BODIES, options.bodies or _BODIES):
        target, kept = Target(body, load_body(options.data, body.file), out / body.name), Tally()
        for take in takes:
            found = run(take, target, ignored=False)
            hand, foot, inside, slide = (
                found.further[k] for k in ("hand", "foot", "in_set", "slide_cm_s")
            )
            kept += hand + foot
            shares = " ".join(f"{100 * (each.mean or 0.0):7.1f}" for each in (hand, foot, inside))
            label = f"{found.take} {body.name}"
            print(f"{label:<35} {shares} {slide.mean or 0.0:12.2f} {hand.count + foot.count:8}")
            if options.detail:
                print(*found.faults, sep="\n")
        is_met &= (kept.mean or 0.0) >= _LEAST_KEPT
    return is_met
