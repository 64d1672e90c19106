"""Heads turn so that partners who looked at each other still do.

A performer who faces a partner has that one's head at some place in its view. The character's neck
and head are turned until the other character's head is at the same place. Angles are our own.
"""

from collections.abc import Sequence

import numpy as np

from jostle._body import armature as slots
from jostle._contact.duet.spheres import Spheres, bent
from jostle._contact.lookahead import blurred
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep

_FACING, _AWAY = np.radians([35.0, 65.0])
_NEAREST = np.radians(5.0)  # a partner this much further from straight ahead counts for little
_MOST_TURN = np.radians(60.0)
_MOST_UP, _MOST_DOWN = np.radians([50.0, 55.0])  # of the head against the chest
_NECK_SHARE = 0.45
_EASE_S = 0.12
_ROUNDS = 3  # a head that turns also moves


def plan_gaze(
    performers: Sequence[Spheres], characters: Sequence[Spheres], fps: float
) -> list[Floats]:
    """For each character, which stands in its place, the bends that `bent` takes."""
    heads = np.stack([body.head for body in performers], axis=1)
    views = [_view(body, heads) for body in performers]
    shares = [_attention(view, who, fps) for who, view in enumerate(views)]
    bends: list[Floats] = [np.zeros((len(heads), slots.FINGERS, 3)) for _ in characters]
    for _ in range(_ROUNDS):
        turned = [bent(body, bend, 0.0) for body, bend in zip(characters, bends, strict=True)]
        heads = np.stack([body.head for body in turned], axis=1)
        for body, view, share, bend in zip(characters, views, shares, bends, strict=True):
            facing = body.turns[:, slots.HEAD, None]
            ways = heads - bent(body, bend, 0.0).head[:, None]
            turns = quat.to_rotvec(quat.between(quat.rotate(facing, view), ways))
            turn = _within_limits(body, (turns * share[..., None]).sum(axis=1))
            bend[:, slots.HEAD] = blurred(turn, _EASE_S * fps)
            bend[:, slots.NECK] = _NECK_SHARE * bend[:, slots.HEAD]
    return bends


def _view(body: Spheres, heads: Floats) -> Floats:
    """(frames, heads, 3): the way to each, in the frame of the body's own head."""
    seen = quat.rotate(quat.inverse(body.turns[:, slots.HEAD, None]), heads - body.head[:, None])
    return quat.unit(seen)


def _attention(view: Floats, who: int, fps: float) -> Floats:
    """(frames, heads): how much a performer looks at each. They sum to 1 at most."""
    angles = np.arccos(np.clip(view[..., 2], -1.0, 1.0))
    angles[:, who] = 2.0 * np.pi
    least = angles.min(axis=1, keepdims=True)
    shares = np.exp((least - angles) / _NEAREST)
    shares *= smoothstep(least, _AWAY, _FACING) / shares.sum(axis=1, keepdims=True)
    return blurred(shares, _EASE_S * fps)


def _within_limits(body: Spheres, turn: Floats) -> Floats:
    """As much of a turn as a neck can add. It may stay as bent as the performer's was."""
    size = np.linalg.norm(turn, axis=1, keepdims=True)
    turn = turn * _MOST_TURN / np.maximum(size, _MOST_TURN)
    head, chest = body.turns[:, slots.HEAD], body.turns[:, slots.UPPER_CHEST]
    across = quat.rotate(head, [1.0, 0.0, 0.0])
    ahead = quat.rotate(quat.multiply(quat.inverse(chest), head), [0.0, 0.0, 1.0])
    down, nod = -np.arcsin(np.clip(ahead[:, 1], -1.0, 1.0)), np.sum(turn * across, axis=1)
    allowed = np.clip(nod, np.minimum(-_MOST_UP - down, 0.0), np.maximum(_MOST_DOWN - down, 0.0))
    return np.asarray(turn + across * (allowed - nod)[:, None])
