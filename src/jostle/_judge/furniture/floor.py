"""How far under the floor a body is, in a set that may have lower ground of its own."""

import numpy as np

from jostle._body.parts import Part
from jostle._body.props.shapes import block, prop_of
from jostle._contact.world.room import Room
from jostle._core.arrays import Floats
from jostle._judge.furniture.gaps import Visitor
from jostle._judge.furniture.underfoot import ground_under
from jostle._judge.furniture.zones import FEET, Zone

_FOOT_H, _BODY_H = 0.015, 0.03  # the defaults of `foot_sunken` and `body_sunken`
_BELOW_H = 0.07  # a performer who is this deep swims, or climbs down what the set does not show
_AROUND_H = 4.0


def under_floor_h(source: Visitor, result: Visitor, times_s: Floats, slack_h: float) -> Floats:
    """(times, `Zone`): each one's depth where that is over its limit, and else 0.

    What only follows a foot down is left to the foot.
    """
    player, limits_h = result.player, np.full(len(Zone), _BODY_H + slack_h)
    limits_h[FEET] = _FOOT_H + slack_h
    depths_h = _depths_h(result, times_s, limits_h)
    rows = np.flatnonzero(depths_h.any(axis=1))
    if not len(rows):
        return depths_h
    feet = Part.LEFT_FOOT, Part.RIGHT_FOOT
    ankles_m = np.stack([result.joint_m(foot, times_s[rows]) for foot in feet], axis=1)
    ground_h = ground_under(result, ankles_m / player.height_m, times_s[rows])[0]
    depths_h[rows] += ground_h.min(axis=1, keepdims=True).clip(max=0.0)
    depths_h[rows[_depths_h(source, times_s[rows], np.array(_BELOW_H)).any(axis=1)]] = 0.0
    is_own = depths_h > depths_h[:, FEET].max(axis=1, keepdims=True)
    is_own[:, FEET] = True
    return np.where(is_own & (depths_h > limits_h), depths_h, 0.0)


def _depths_h(visitor: Visitor, times_s: Floats, limits_h: Floats) -> Floats:
    player = visitor.player
    hips_m, around_m = player.hips_m(times_s), _AROUND_H * player.height_m
    size = np.ptp(hips_m, axis=0) + 2.0 * around_m
    middle = 0.5 * (hips_m.min(axis=0) + hips_m.max(axis=0))
    earth = block((middle[0], -0.5 * size[1], middle[2]), tuple(size), "#000000")
    gaps_h = visitor.gaps_in(Room({"": prop_of("", [earth])}), times_s, -limits_h).gaps_h
    return np.asarray((-gaps_h).clip(0.0))
