"""How well pushes are measured and judged. Run `python -m benchmarks.push [--quick]`.

Reactions: generated at five levels from eight directions on several bodies, then measured.
Errors: injected by `pair`, saved, stripped of every name and extra, read back, and judged. `pair`
aligns clips by the cues that the judge reads, so this shows that the arm's edit, the placing and
the file hide nothing; it does not show that the cues are where a viewer would put them.
Duets: captured pairs that hold no push, none of which should be judged as one.
Alone: one body's motion, with no pusher. Light pushes are SIMULATED, to a description of real ones.
Pushes in real walks are generated. The captured takes and game clips are searched for false alarms.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, at_hand, every_real, real
from jostle._api.push_react import react
from jostle._api.scenes import load_scene
from jostle._body.sizes import leg_length_m
from jostle._core.character import Character
from jostle._core.scene import Scene, played
from jostle._io.scene.write import save_scene
from jostle._judge.check.clips import check
from jostle._judge.push.analyse import analyse
from jostle._judge.push.judge import judge_push
from jostle._judge.push.levels import assumed_mass_kg, impulse_of_level, level_of_speed, wrapped_deg
from jostle._judge.push.reaction import find_pushes, find_reactions
from jostle._judge.push.track import Track, track_of
from jostle._motion.push.act import act
from jostle._motion.push.pair import pair
from tests.motion.push.shoved import strip, toppled

ERRORS = [
    *((ms, 0) for ms in (0, -450, -250, -150, -50, 50, 150, 250, 450)),
    *((0, deg) for deg in (-67, -45, -22, 22, 45, 67)),
    *itertools.product((-450, 200, 450), (-67, 67)),
]
QUICK_ERRORS = [(0, 0), (-450, 67), (450, -67), (-150, 22)]
WALKS = {
    "12_01_walk": (1, 1.7, 2.5, 2.8),
    "91_26_hand_on_stomach_walk": (3, 6.3),
    "02_03_run": (0.7,),
}
IN_WALKS = [(1, 0), (1, 180), (1, 90), (2, 0), (2, -90), (2, 180), (3, 45), (4, -135)]
PAIRED_SUBJECTS = {"18": "19", "20": "21", "22": "23", "60": "61"}


def reactions(bodies: dict[str, Character], quick: bool) -> None:
    print("| Body | Reactions | Worst impulse | Worst direction | With foot slide |")
    print("|---|---|---|---|---|")
    for name, body in bodies.items():
        misses, slid = [], 0
        directions = (0, 135) if quick else range(-135, 181, 45)
        for level, direction in itertools.product((1, 5) if quick else range(1, 6), directions):
            made = react(body, level=level, direction_deg=direction)
            found = analyse(made)
            asked = impulse_of_level(level, leg_length_m(body), assumed_mass_kg(body))
            off_deg = wrapped_deg(found.direction_deg - direction) if found.found else 180
            misses.append(((found.impulse_ns or 0) / asked - 1, off_deg))
            slid += any(each.rule == "foot_slide" for each in check(made).findings)
        impulse, off_deg = np.abs(misses).max(axis=0)
        print(f"| {name} | {len(misses)} | {impulse:.1%} | {off_deg:.1f}° | {slid} |", flush=True)


def pairs(
    bodies: dict[str, Character], data: Path
) -> Iterator[tuple[str, Character, Character, float, float]]:
    """A name, an action, a reaction, and their levels. A found clip's is known only as measured."""
    made = [("average", "average", 3, 3, 0), ("average", "heavy", 5, 1, 180)]
    made += [("thin", "average", 1, 5, 90), ("child", "child", 2, 4, -45)]
    for pusher, target, pushing, pushed, direction in made:
        yield (
            f"{pusher} {pushing} on {target} {pushed} at {direction}°",
            act(bodies[pusher], level=pushing),
            react(bodies[target], level=pushed, direction_deg=direction),
            pushing,
            pushed,
        )
    if not at_hand(data, "characters/quaternius_*"):
        return
    library = jostle.load(real(data, "characters/quaternius_mannequin_anims.glb"))
    clips = {name: replace(library, default_clip=name) for name in library.clips}
    chibi = jostle.load(real(data, "characters/kaykit_barbarian_chibi.glb"))
    clips["KayKit Hit_A"] = replace(chibi, default_clip="Hit_A")
    clips["CMU stumble"] = jostle.load(real(data, "motions/cmu_104_13_stumble_walk.bvh"))
    clips["CMU punch"] = jostle.load(real(data, "motions/cmu_02_05_punch.bvh"))
    clips["act 3"], clips["react 3"] = (make(bodies["average"], level=3) for make in (act, react))
    for action, reaction in [
        ("Punch_Cross", "Hit_Chest"),
        ("Punch_Jab", "Hit_Head"),
        ("Punch_Cross", "CMU stumble"),
        ("Punch_Jab", "react 3"),
        ("Punch_Cross", "KayKit Hit_A"),
        ("CMU punch", "react 3"),
        ("act 3", "Hit_Chest"),
        ("act 3", "CMU stumble"),
    ]:
        target = _target(pair(clips[action], clips[reaction], contact=False))
        level = max(each.level for each in find_reactions(target))
        yield f"{action} on {reaction}", clips[action], clips[reaction], 3, level


def _target(scene: Scene) -> Track:
    return track_of(scene.cast["target"], played(scene.cast["target"]))


def errors(bodies: dict[str, Character], data: Path, quick: bool, only: str) -> None:
    print("| Pair | Contact | Scenes | Not judged | Worst ms | Worst degrees | Worst levels |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.glb"
        for name, action, reaction, pushing, pushed in pairs(bodies, data):
            for contact in (True, False) if only in name else ():
                misses, injected = [], QUICK_ERRORS if quick else ERRORS
                for ms, deg in injected:
                    path.unlink(missing_ok=True)  # once stripped, it is no longer our own
                    save_scene(
                        pair(action, reaction, delay_ms=ms, angle_deg=deg, contact=contact), path
                    )
                    strip(path)
                    scene = load_scene(path)
                    got = judge_push(scene, level=pushing)
                    if got is not None and got.pusher == next(iter(scene.cast)):
                        levels = got.level_mismatch - (pushed - pushing)
                        misses.append((got.timing_ms - ms, got.angle_deg - deg, levels))
                worst = np.abs(misses or [[np.nan] * 3]).max(axis=0)
                counts = f"{len(injected)} | {len(injected) - len(misses)}"
                figures = f"{worst[0]:.0f} | {worst[1]:.1f} | {worst[2]:.2f}"
                print(
                    f"| {name} | {'yes' if contact else 'no'} | {counts} | {figures} |", flush=True
                )


def duets(data: Path) -> None:
    judged, count = [], 0
    for first in every_real(data, "motions/cmu_*_a.bvh"):
        subject, take = first.name.split("_")[1:3]
        second = next(first.parent.glob(f"cmu_{PAIRED_SUBJECTS[subject]}_{take}_*_b.bvh"))
        count += 1
        judged += [first.stem] * (judge_push(load_scene(first, second)) is not None)
    print(f"{len(judged)} of {count} duets with no push are judged as one: {judged}")


def alone(body: Character, data: Path) -> None:
    found = []
    for seed, (lead_s, fps) in itertools.product(range(1000, 1040), ((0, 60), (0, 30), (0.8, 60))):
        take, speed_m_s, heading = toppled(body, seed, lead_s, fps)
        found.append(_miss(take, lead_s, level_of_speed(speed_m_s), heading))
    _tell("simulated light pushes", found)
    if not at_hand(data, "motions/cmu_*"):
        return
    found = []
    for name, times_s in WALKS.items():
        walk = jostle.load(real(data, f"motions/cmu_{name}.bvh"))
        for at_s, (level, direction) in itertools.product(times_s, IN_WALKS):
            made = react(walk, level=level, direction_deg=direction, at=at_s)
            found.append(_miss(made, at_s, level, direction))
    _tell("pushes in captured walks and a run", found)
    for patterns in (("*/cmu_*.bvh", "world/cmu_*.fbx"), ("*/quaternius_m*", "*/kaykit_b*")):
        takes = [jostle.load(file) for pattern in patterns for file in at_hand(data, pattern)]
        clips = [(name, track_of(t, clip)) for t in takes for name, clip in t.clips.items()]
        pushed = [name for name, track in clips if find_pushes(track)]
        print(f"{len(pushed)} of {len(clips)} in {patterns} are taken for pushes: {pushed}")


def _miss(take: Character, at_s: float, level: float, direction: float) -> tuple[float, ...]:
    got = analyse(take)
    if not got.found:
        return (np.inf,) * 3
    return got.start_s - at_s, got.level - level, wrapped_deg(got.direction_deg - direction)


def _tell(what: str, misses: list[tuple[float, ...]]) -> None:
    sizes = np.abs(misses)
    found = sizes[sizes[:, 0] < 0.2]
    usual, worst = (np.round(each(found, axis=0), 2) for each in (np.median, np.max))
    print(f"{len(found)} of {len(sizes)} {what} are found: {usual} s, levels and degrees out")
    print(f"in the median, and at worst {worst}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["reactions", "errors", "duets", "alone"])
    parser.add_argument("--quick", action="store_true", help="A few cases of each kind.")
    parser.add_argument("--only", default="", help="Bodies and pairs whose name holds this.")
    add_data_option(parser)
    options = parser.parse_args()
    presets = ("average", "heavy", "thin", "child", "giant", "cartoon")
    bodies = {name: jostle.load(f"builtin:{name}") for name in presets}
    if "reactions" in options.parts:
        files = at_hand(options.data, "characters/m2m_male.glb")
        files += at_hand(options.data, "characters/kaykit_barbarian_chibi.glb")
        every = bodies | {file.stem: jostle.load(file) for file in files}
        reactions({name: every[name] for name in every if options.only in name}, options.quick)
    if "errors" in options.parts:
        errors(bodies, options.data, options.quick, options.only)
    if "duets" in options.parts and at_hand(options.data, "motions/cmu_*_a.bvh"):
        duets(options.data)
    if "alone" in options.parts:
        alone(bodies["average"], options.data)


if __name__ == "__main__":
    main()
