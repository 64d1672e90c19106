"""Where the audience sits, and how far characters turn so as to be seen."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from jostle._apps.stage.places import left_of, on_floor, turn_deg, way_to
from jostle._apps.stage.prop_kinds import BALLS
from jostle._apps.stage.story import Deed, Story
from jostle._apps.stage.world_state import facing_of
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.scene import Shot

_OPEN_DEG, _MOST_CHEAT_DEG = 45.0, 55.0
_CLEAR_M = 0.9  # two who are nearer than this in the picture hide each other


def shot_of(story: Story) -> Shot:
    """It depends on the story alone, so every condition has the same."""
    file = story._play.file
    angle_deg = file.camera.angle if file.camera else None
    targets = {deed.step.target for deed in story._deeds}
    props = [n for n, prop in file.props.items() if n in targets and prop.kind not in BALLS]
    if angle_deg is None:
        deeds = [deed for deed in story._deeds if deed.is_staged]
        things = [(on_floor(file.props[name].at), facing_of(file, name)) for name in props]
        angles = sorted(range(-165, 181, 15), key=abs)
        angle_deg = max(angles, key=lambda a: sum(_clarity(deed, things, a) for deed in deeds))
    elevation_deg = file.camera.elevation if file.camera else 12.0
    lobbed = [str(deed.ball) for deed in story._deeds if deed.kind == "throw" and deed.done]
    return Shot(float(angle_deg), elevation_deg, (*file.cast, *props, *dict.fromkeys(lobbed)), 0.3)


def opened(heading_deg: float, shot: Shot) -> float:
    """As on a stage, someone who faces a thing stands turned part of the way to the audience."""
    away_deg = turn_deg(shot.angle_deg, heading_deg)
    cheat_deg = float(np.clip(abs(away_deg) - _OPEN_DEG, 0.0, _MOST_CHEAT_DEG))
    return heading_deg - math.copysign(cheat_deg, away_deg)


def _clarity(deed: Deed, things: Sequence[tuple[Floats, float]], angle_deg: float) -> float:
    """High when the action goes across the picture, faces show, and nothing is hidden.

    `things` are the places and headings of the props that matter.
    """
    out, stand = way_of(angle_deg), deed.path[0]
    across, score = left_of(out), 0.0
    if deed.aim is not None:
        way = way_to(stand, deed.aim)
        score += 3.0 * abs(float(way @ across)) + 0.5 * float(way @ out)
    faces = [float(way_to(deed.places[name], stand) @ out) for name in deed.seen_by]
    score += sum(faces) / max(len(faces), 1)
    score += sum(min(float(way_of(heading_deg) @ out), 0.3) for _, heading_deg in things) * 2.0
    for first, second in combinations([*deed.places.values(), *(at for at, _ in things)], 2):
        score -= 2.0 * max(1.0 - abs(float((first - second) @ across)) / _CLEAR_M, 0.0)
    return score
