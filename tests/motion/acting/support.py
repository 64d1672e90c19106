from functools import cache

import numpy as np

import jostle
from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.easing import frame_at
from jostle._judge.check.clips import check
from jostle._motion.puppet import puppet_of


@cache
def body(name="average"):
    return jostle.load(f"builtin:{name}")


def faults(performance):
    return [(f.rule, f.part, round(f.start_s, 2)) for f in check(performance.character).findings]


def place_at(performance, time_s):
    return performance.place.points[frame_at(time_s)]


def facing_at(performance, time_s, role="hips"):
    x, _, z = quat.rotate(performance.frames[role].rotations[frame_at(time_s)], [0, 0, 1])
    return np.degrees(np.arctan2(x, z))


def feet_skin(performance, frames):
    """(frames, side) lists of the shoes' vertices."""
    puppet = puppet_of(performance.character)
    worlds = puppet.world(poses(puppet.body.skeleton, performance.clip, np.asarray(frames)))
    own = [puppet.skin.parts == part for part in (Part.LEFT_FOOT, Part.RIGHT_FOOT)]
    skins = (puppet.skin.posed(worlds[i]) for i in range(len(frames)))
    return [[skin[each] for each in own] for skin in skins]
