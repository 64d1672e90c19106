"""How near the stage's walkers come to each other and to props, in crowded random scenes.

    python -m benchmarks.stage_ways [--scenes 100] [--seed 1000]

Three to six characters each walk or run up to three times, on 8 by 6 m with up to three boxes.
Distances are from the hips as animated. The way-finding was tuned on seeds under 1,000.
"""

import argparse
import math
import random
import warnings
from itertools import combinations

import numpy as np

from jostle._apps.stage.camera import shot_of
from jostle._apps.stage.casting import cast_of
from jostle._apps.stage.staging import directed
from jostle._apps.stage.world_state import ground_of
from jostle.stage import Story, tell

BRUSHING_M = (0.45, 0.2)
"""From hips to hips, and from hips to a prop."""


def random_scene(seed: int) -> dict:
    draw, taken = random.Random(seed), []

    def spot(clear_m: float = 0.0) -> list[float]:
        while True:
            place = [round(draw.uniform(-4, 4), 1), round(draw.uniform(-3, 3), 1)]
            if all(math.dist(place, other) >= clear_m for other in taken):
                taken.extend([place] * bool(clear_m))
                return place

    def step(who: str) -> dict:
        named = draw.choice([name for name in (*names, *props) if name != who])
        to = named if draw.random() < 0.2 else spot()
        return {"do": draw.choice(["walk", "walk", "run"]), "to": to}

    props = {
        f"box {number}": {
            "kind": "box",
            "at": spot(2.2),
            "size": [draw.choice([0.5, 1.6]), 1, 0.4],
            "facing": [draw.uniform(-5, 5), 9],
        }
        for number in range(draw.randint(0, 3))
    }
    names = [f"walker {number}" for number in range(draw.randint(3, 6))]
    cast = {
        who: {"at": spot(1.3), "script": [step(who) for _ in range(draw.randint(0, 3))]}
        for who in names
    }
    return {"version": 1, "props": props, "cast": cast}


def nearest_m(story: Story) -> tuple[float, float]:
    """The least between two characters, and between one and a prop."""
    shot, roles = shot_of(story), cast_of(story._play, {})
    company, _ = directed(story, roles, shot, {})
    company.record(lambda _: None)
    tracks = [np.array(track) for track in company.places.values()]
    apart_m = (np.linalg.norm(a - b, axis=1).min() for a, b in combinations(tracks, 2))
    solids = ground_of(story._play.file).solids.values()
    gaps_m = (solid.gap_m(track).min() for solid in solids for track in tracks)
    return min(apart_m, default=math.inf), min(gaps_m, default=math.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000)
    options, rows = parser.parse_args(), []
    with warnings.catch_warnings(action="ignore"):
        for seed in range(options.seed, options.seed + options.scenes):
            rows.append(nearest_m(tell(random_scene(seed))))
    for what, gaps_m, limit_m in zip(
        ("another", "a prop"), np.array(rows).T, BRUSHING_M, strict=True
    ):
        print(
            f"within {limit_m:g} m of {what}: {(gaps_m < limit_m).sum()} of {len(rows)} scenes; "
            f"the nearest is {gaps_m.min():.2f} m"
        )


if __name__ == "__main__":
    main()
