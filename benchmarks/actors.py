"""Fifty actors with contact against a 60 Hz frame.

    python -m benchmarks.actors [--count N] [--threads N] [BODY...]

All of them walk to moving points or follow another, look at each other, gesture and are pushed. One
in five plays a clip, and one in five has a hand on a point. A frame's time includes making every
`Activity`. A body is `builtin:NAME` or a file.

Exit status: 1 if the 95th percentile misses the frame, a push does not show in the next frame, or a
step allocates.
"""

import argparse
import math
import sys
import time
import tracemalloc

import numpy as np

import jostle
from jostle import Activity, Actor, Gesture, Playing, Reach

_DT_S, _WARM_UP = 1 / 60, 60
_GESTURES = ("wave", "point", "speak", "hope", "anger", "beckon", "shrug", "confidence")
_BODIES = [f"builtin:{name}" for name in ("average", "heavy", "thin", "child", "cartoon")]


def _activities(actors: list[Actor], time_s: float, clip: Playing) -> list[Activity]:
    made = []
    for k, actor in enumerate(actors):
        other, angle = actors[k - 1], 0.35 * time_s + k
        goal = (8.0 * (k % 8) + 3.0 * math.sin(angle), 0.0, 8.0 * (k // 8) + 3.0 * math.cos(angle))
        name = _GESTURES[int(k + time_s / 2.5) % len(_GESTURES)]
        made.append(
            Activity(
                go_to=other if k % 5 == 2 else goal,
                look_at=other,
                gestures=[Gesture(name, aim=other)],
                playing=clip if k % 5 == 3 else None,
                left_hand=Reach(actor.eyes - (0.0, 0.4, -0.3)) if k % 5 == 4 else None,
            )
        )
    return made


def _shown_mm(body: jostle.Character, activity: Activity) -> float:
    """How far the chest is from where it would have been, one frame after a push."""
    twins, chests = [Actor(body), Actor(body)], []
    for _ in range(90):
        jostle.step_all(twins, [activity] * 2, _DT_S)
    twins[0].push((80.0, 0.0, 0.0))
    for pose in jostle.step_all(twins, [activity] * 2, _DT_S):
        chests.append(jostle.world_pose(body, pose, "chest").translations)
    return 1e3 * math.dist(*chests)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bodies", nargs="*", default=_BODIES)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=10.0)
    options = parser.parse_args()
    bodies, clip = [*map(jostle.load, options.bodies)], Playing(jostle.load("builtin:clap"))
    for body in bodies:
        Actor(body).step(_DT_S, Activity(playing=clip))

    began_s = time.process_time()
    actors = [
        Actor(bodies[k // 5 % len(bodies)], at=(8.0 * (k % 8), 0.0, 8.0 * (k // 8)), seed=k)
        for k in range(options.count)
    ]
    print(f"making one: {1e3 * (time.process_time() - began_s) / len(actors):.0f} ms of CPU")

    rows, random = [], np.random.default_rng(0)
    for frame in range(_WARM_UP + round(options.seconds / _DT_S)):
        impulse_ns, pushed = random.normal(0.0, 50.0, 3), actors[random.integers(len(actors))]
        began = time.perf_counter(), time.process_time()
        if frame % 10 == 0:
            pushed.push(impulse_ns)
        activities = _activities(actors, frame * _DT_S, clip)
        told_s = time.process_time()
        jostle.step_all(actors, activities, _DT_S, threads=options.threads)
        rows.append(
            (time.perf_counter() - began[0], time.process_time() - began[1], told_s - began[1])
        )
    wall_ms, cpu_ms, told_ms = 1e3 * np.array(rows[_WARM_UP:]).T
    median, slow = np.percentile(wall_ms, [50, 95])
    print(f"{len(actors)} actors on {options.threads} threads, of a frame of 16.7 ms:")
    print(f"  median {median:.1f} ms, 95th percentile {slow:.1f} ms, worst {wall_ms.max():.1f} ms")
    print(f"  CPU {cpu_ms.mean():.1f} ms, of which making activities {told_ms.mean():.1f} ms")

    tracemalloc.start()
    for _ in range(20):
        for actor, activity in zip(actors, activities, strict=True):
            actor.step(_DT_S, activity)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"{20 * len(actors)} steps kept {kept} bytes, and held at most {peak}")

    cases = Activity(), Activity(velocity=(0.0, 0.0, 1.3)), Activity(playing=clip)
    shown = [_shown_mm(bodies[0], activity) for activity in cases]
    told = ", ".join(f"{mm:.1f}" for mm in shown)
    print(f"a frame after 80 N s, standing, walking and in a clip, the chest has moved {told} mm")
    is_allocating = peak > actors[0].step(_DT_S).rotations.nbytes
    return int(slow > 1e3 * _DT_S or min(shown) < 1.0 or is_allocating)


if __name__ == "__main__":
    sys.exit(main())
