"""A throwing target: a pyramid of cans on a crate, which a hit sends flying."""

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.props.shapes import UP
from jostle._body.props.small_props import CAN_HEIGHT_M, CAN_RADIUS_M, can, crate
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop, placed

_CRATE_M = (0.56, 0.85, 0.36)
CANS_AIM_M = _CRATE_M[1] + CAN_HEIGHT_M
"""The height to throw at."""

_SLOTS = ((-2, 0), (0, 0), (2, 0), (-1, 1), (1, 1), (0, 2))  # across in half cans, and the row
_LABELS = ("#d93a32", "#2f7fd1", "#f0b429")
_GRAVITY, _BOUNCE, _SLIDE_S = 9.81, 0.3, 0.22


def can_stack(
    name: str,
    at: ArrayLike,
    facing_deg: float = 0.0,
    *,
    hit_s: float | None = None,
    direction: ArrayLike | None = None,
    frames: int = 1,
    fps: float = 30.0,
    seed: int = 0,
) -> dict[str, Prop]:
    """The crate under `name`, and six cans. They fly along `direction`, by default backwards."""
    origin, turn = np.asarray(at, dtype=float), quat.about(UP, facing_deg)
    ahead = quat.rotate(turn, (0, 0, -1)) if direction is None else np.asarray(direction)
    ahead, random = quat.unit(ahead * (1.0, 0.0, 1.0)), np.random.default_rng(seed)
    props = {name: placed(crate(_CRATE_M), origin, turn, fps=fps)}
    fan = np.cross(ahead, UP)
    fan *= np.copysign(1.0, fan @ quat.rotate(turn, (1, 0, 0)))
    tins = [can(colour) for colour in _LABELS]
    for number, (across, row) in enumerate(_SLOTS, 1):
        aside = quat.rotate(turn, (1.06 * CAN_RADIUS_M * across, 0.0, 0.0))
        base = origin + aside + (_CRATE_M[1] + row * CAN_HEIGHT_M) * UP
        tin = placed(tins[row], base, turn, fps=fps)
        if hit_s is not None:
            # They fan out, and higher rows fly farther, so that no two land on one spot.
            push = (1.6 + 0.3 * row) * ahead + 0.35 * across * fan + random.uniform(-0.08, 0.08, 3)
            push[1] = 1.3 + 0.45 * row + random.uniform(0.0, 0.3)
            since_s = np.maximum(np.arange(frames) / fps - hit_s, 0.0)
            bases, turns = _tumble(base, push, since_s, random.uniform(-1.5, 1.5))
            tin = placed(tin, bases, quat.multiply(turns, turn))
        props[f"{name} can {number}"] = tin
    return props


def _tumble(base: Floats, push: Floats, since_s: Floats, twist: float) -> tuple[Floats, Floats]:
    """A can's base and turn: it somersaults, bounces twice and slides to rest on its side."""
    half = 0.5 * CAN_HEIGHT_M * UP
    drop_m = base[1] + half[1] - CAN_RADIUS_M
    speed = np.sqrt(push[1] ** 2 + 2 * _GRAVITY * drop_m)
    lands_s = (push[1] + speed) / _GRAVITY
    height = np.maximum(drop_m + since_s * (push[1] - 0.5 * _GRAVITY * since_s), 0.0)
    ends_s = lands_s
    for _ in range(2):
        speed, hop_s = _BOUNCE * speed, np.maximum(since_s - ends_s, 0.0)
        height += np.maximum(hop_s * (speed - 0.5 * _GRAVITY * hop_s), 0.0)
        ends_s += 2 * speed / _GRAVITY
    slid_s = 0.6 * _SLIDE_S * (1 - np.exp(-np.maximum(since_s - lands_s, 0.0) / _SLIDE_S))
    gone_s = np.minimum(since_s, lands_s) + slid_s
    tilt = 2.5 * np.pi * np.sin(0.5 * np.pi * np.minimum(since_s / ends_s, 1.0))
    turns = quat.multiply(
        quat.from_rotvec(np.outer(twist * gone_s, UP)),
        quat.from_rotvec(np.outer(tilt, quat.unit(np.cross(UP, push)))),
    )
    centres = base + np.outer(gone_s, push)
    lowest = CAN_RADIUS_M * np.abs(np.sin(tilt)) + half[1] * np.abs(np.cos(tilt))
    centres[:, 1] = np.maximum(height + CAN_RADIUS_M, lowest)
    return centres - quat.rotate(turns, half), turns
