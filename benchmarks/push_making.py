"""Generated reactions and paired pushes, measured from the saved files.

    python -m benchmarks.push_making reactions [BODY...]   # five levels from eight directions
    python -m benchmarks.push_making pairs                 # injected errors, read back

A body is `builtin:NAME` or a file. Real files are looked for in ../shared/data.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import jostle
from jostle._api.scenes import load_scene
from jostle._check.lint import check
from jostle._push.act import act
from jostle._push.judge import judge_push
from jostle._push.levels import leg_length_m, speed_of_level, wrapped_deg
from jostle._push.pair import pair
from jostle._push.react import react
from jostle._push.reaction import find_reaction
from jostle._push.track import track_of
from jostle._rig.scene import played

DATA = Path(__file__).parents[2] / "shared" / "data"
BUILT_IN = [f"builtin:{name}" for name in ("thin", "heavy", "child", "cartoon")]
REAL = [
    "makehuman_thin_tall_male",
    "makehuman_fat_male",
    "makehuman_child",
    "kaykit_barbarian_chibi",
]
LEVELS, DIRECTIONS = range(1, 6), range(-135, 181, 45)
ERRORS = [(0, 0), (-250, 0), (-100, 22), (150, -45), (300, 67)]


def real(name: str) -> Path:
    return next(DATA.glob(f"*/{name}.*"))


def reactions(bodies: list[str], folder: Path) -> None:
    print("body, worst impulse error, worst direction error, worst slide, clips that pass check")
    for name in bodies:
        body, impulses, directions, slides, failures = jostle.load(name), [], [], [], []
        cases = [*product(LEVELS, DIRECTIONS), *product(LEVELS, [None])]
        for level, direction in cases:
            if direction is None:
                made = act(body, level=level)
            else:
                made = react(body, level=level, direction_deg=direction)
            jostle.save(made, folder / "made.glb")
            read = jostle.load(folder / "made.glb")
            report = check(read)
            slides.append(report.measures["foot_slide_cm_s"] or 0.0)
            if report.findings:
                worst = ", ".join(f"{f.rule} {f.part} {f.size:.1f}" for f in report.findings)
                failures.append(
                    f"level {level}, {'push' if direction is None else direction}: {worst}"
                )
            if direction is not None:
                found = find_reaction(track_of(read, played(read)))
                asked = speed_of_level(level, leg_length_m(body))
                impulses.append(abs(found.speed_m_s / asked - 1) if found else 1.0)
                directions.append(
                    abs(wrapped_deg(found.direction_deg - direction)) if found else 180
                )
        print(
            f"{Path(name).stem}, {max(impulses):.1%}, {max(directions):.1f}°, "
            f"{max(slides):.2f} cm/s, {len(cases) - len(failures)} of {len(cases)}",
            *failures,
            sep="\n    ",
            flush=True,
        )


def _couples() -> Iterator[tuple[str, jostle.Character, jostle.Character]]:
    def made(pusher, target, level, reacted, direction):
        action = act(jostle.load(pusher), level=level, hand="left" if level == 2 else "right")
        reaction = react(jostle.load(target), level=reacted, direction_deg=direction)
        return f"{Path(pusher).stem} {level} on {Path(target).stem} {reacted}", action, reaction

    yield made("builtin:average", "builtin:thin", 3, 3, 0)
    yield made("builtin:average", "builtin:thin", 1, 5, 180)
    yield made("builtin:heavy", "builtin:cartoon", 5, 1, 90)
    yield made("builtin:child", "builtin:heavy", 2, 4, -135)
    if not DATA.is_dir():
        return
    yield made(real("makehuman_fat_male"), real("makehuman_child"), 4, 4, 180)
    game = jostle.load(real("quaternius_mannequin_anims"))
    actions = {name: replace(game, default_clip=name) for name in ("Punch_Cross", "Punch_Jab")}
    actions["CMU punch"] = jostle.load(real("cmu_02_05_punch"))
    hits = {name: replace(game, default_clip=name) for name in ("Hit_Chest", "Hit_Head")}
    hits["CMU stumble"] = jostle.load(real("cmu_104_13_stumble_walk"))
    for action, hit in product(actions, hits):
        yield f"{action} on {hit}", actions[action], hits[hit]


def pairs(folder: Path) -> None:
    print("pair, worst timing error, worst angle error, scenes in which the push was found")
    for name, action, reaction in _couples():
        timings, angles = [], []
        for delay_ms, angle_deg in ERRORS:
            made = pair(action, reaction, delay_ms=delay_ms, angle_deg=angle_deg)
            cast = {
                f"body{index}": replace(
                    each, clips={"take": replace(played(each), labels={})}, default_clip="take"
                )
                for index, each in enumerate(reversed(made.cast.values()))
            }
            jostle.save(replace(made, cast=cast), folder / "pair.glb")
            if found := judge_push(load_scene(folder / "pair.glb")):
                timings.append(abs(found.timing_ms - delay_ms))
                angles.append(abs(wrapped_deg(found.angle_deg - angle_deg)))
        worst = f"{max(timings):.0f} ms, {max(angles):.1f}°" if timings else "none, none"
        print(f"{name}, {worst}, {len(timings)} of {len(ERRORS)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["reactions", "pairs"])
    parser.add_argument("bodies", nargs="*")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        if arguments.what == "pairs":
            pairs(Path(folder))
        else:
            files = [str(real(name)) for name in REAL] if DATA.is_dir() else []
            reactions(arguments.bodies or BUILT_IN + files, Path(folder))


if __name__ == "__main__":
    main()
