"""The built-in scenes on built-in and real bodies, saved and put through `jostle check`.

    python -m benchmarks.stage [--scene NAME] [--cast NAME] [--conditions] [--keep DIR]

Each scene is played as written and with the personality that changes its story. The real
characters come from the real files.
"""

import argparse
import time
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import jostle
from benchmarks.data import FOLDER, at_hand
from jostle._core import quat
from jostle._core.clip import world_poses
from jostle._core.scene import played
from jostle._judge.check.scene import check_scene
from jostle._judge.push.levels import facing_of
from jostle.stage import CONDITIONS, stage

MAN, WOMAN = (
    FOLDER / "characters/rocketbox_male_biped.fbx",
    FOLDER / "formats/valid_avatar_meshopt.glb",
)
CHIBI = FOLDER / "characters/kaykit_barbarian_chibi.glb"
OTHER = FOLDER / "characters/m2m_male.glb"
STORIES = {
    "throw": ("throw", ("Bob", "Hanna", "Steve"), {}),
    "pass": ("pass", ("Top", "Bottom"), {}),
    "stubborn": ("pass", ("Top", "Bottom"), {"Top": "stubborn"}),
    "shove": ("shove", ("Rex", "Sam", "Mia"), {}),
    "relents": ("shove", ("Rex", "Sam", "Mia"), {"Rex": "obliging"}),
    "theft": ("theft", ("Kit", "Olga", "Ned"), {}),
}
CASTS = {
    "own": (),
    "man": (MAN, WOMAN),
    "woman": (WOMAN, MAN),
    "chibi": (CHIBI, MAN),
    "others": (FOLDER / "characters/makehuman_average_female.glb", OTHER),
    "blocky": (FOLDER / "characters/kenney_small.fbx", OTHER),
    "giant": ("builtin:giant", "builtin:average", "builtin:child"),
    "cartoon": ("builtin:cartoon", "builtin:child", "builtin:heavy"),
}
"""Bodies in the order of the parts, and round again."""


def nearest_to_neutral(scene: jostle.Scene, who: str, start_s: float, end_s: float) -> float:
    """How near a member comes to standing at ease as in its first frame, in body heights.

    It is the mean distance of the hands and the head from where they were then, seen from the floor
    under the hips.
    """
    member = scene.cast[who]
    clip, roles = played(member), member.humanoid.roles
    frames = np.array([0, *range(round(start_s * clip.fps), round(end_s * clip.fps))])
    world = world_poses(member.skeleton, clip, frames)
    at = world.translations
    ends = at[:, [roles[role] for role in ("leftHand", "rightHand", "head")]]
    turns = quat.about((0, 1, 0), -np.array([facing_of(member, world[k]) for k in range(len(at))]))
    own = quat.rotate(turns[:, None], ends - at[:, [roles["hips"]]] * (1.0, 0.0, 1.0))
    return float(
        np.linalg.norm(own[1:] - own[0], axis=-1).mean(axis=1).min() / member.humanoid.height_m
    )


def shove_from_neutral(scene: jostle.Scene) -> dict[str, float]:
    """For the pusher and his target, from the point of no return until just after the contact."""
    return {
        each: nearest_to_neutral(scene, each, event.start_s - 0.5, event.end_s + 0.4)
        for who, timeline in scene.timelines.items()
        for event in timeline.events
        if (event.kind, event.label) == ("uninterruptible", "shove")
        for each in (who, *(hold.partner for hold in played(scene.cast[who]).holds if hold.partner))
    }


def row(story: str, cast: str, condition: str, folder: Path) -> tuple[str, bool]:
    scene, parts, personalities = STORIES[story]
    bodies, started_s = dict(zip(parts, cycle(CASTS[cast]))), time.process_time()
    made = stage(
        f"builtin:{scene}", condition=condition, bodies=bodies, personalities=personalities
    )
    took_s, path = time.process_time() - started_s, folder / f"{story}-{cast}-{condition}.glb"
    jostle.save(made.scene, path)
    report = check_scene(jostle.load_scene(path))
    found = "; ".join(
        f"{f.character} {f.rule} {f.part} at {f.worst_s:.2f} s, {f.size:.1f} of {f.limit:.1f}"
        for f in report.findings
    )
    push = report.push
    shares = (push.timing_share, push.force_share, push.angle_share) if push else ()
    cells = (
        *(story, cast, condition, f"{made.story.duration_s:.1f}", f"{took_s:.1f}"),
        *("yes" if report.passed else "no", ", ".join(f"{s.value:.0%}" for s in shares)),
        *(", ".join(f"{each:.0%}" for each in shove_from_neutral(made.scene).values()), found),
    )
    return f"| {' | '.join(cells)} |", report.passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scene", action="append", choices=STORIES)
    parser.add_argument("--cast", action="append", choices=CASTS)
    parser.add_argument("--conditions", action="store_true", help="All six, in place of full.")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="Leave the files in this folder.")
    options = parser.parse_args()
    casts = options.cast or [
        name
        for name, bodies in CASTS.items()
        if all(isinstance(body, str) or at_hand(FOLDER, body.name) for body in bodies)
    ]
    conditions = CONDITIONS if options.conditions else ["full"]
    heads = "Story | Cast | Condition | Length, s | CPU, s | Passes | Push accepted | From neutral"
    print(f"| {heads} | Findings |")
    print("|---" * 9 + "|")
    results = []
    with TemporaryDirectory() as folder:
        for cast, story, condition in product(casts, options.scene or STORIES, conditions):
            line, passed = row(story, cast, condition, options.keep or Path(folder))
            results.append(passed)
            print(line, flush=True)
    print(f"\n{sum(results)} of {len(results)} pass")


if __name__ == "__main__":
    main()
