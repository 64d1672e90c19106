"""Which way a body faces over a clip: radians about the vertical, from +Z towards +X."""

import numpy as np

from jostle._contact.footfalls import LowerBody
from jostle._core import quat
from jostle._core.arrays import Floats

_UP = np.array([0.0, 1.0, 0.0])
_UPRIGHT = 0.6  # how far up the pelvis points while its twist is a heading
_UPSIDE_DOWN = -0.5


def headings_rad(body: LowerBody) -> Floats:
    """(frames,), going on past a full turn. It follows the feet, so a twist is no turn.

    A body that lies or tumbles has no heading of its own. There it turns as the pelvis does about
    the vertical, which a roll or a cartwheel does not, and so as to get up facing the right way.
    """
    pelvis = body.hips.rotations
    steps = quat.to_rotvec(quat.multiply(pelvis[1:], quat.inverse(pelvis[:-1])))[:, 1]
    spun, upness = np.append(0.0, np.cumsum(steps)), quat.rotate(pelvis, _UP)[:, 1]
    known = np.flatnonzero(upness > _UPRIGHT)
    if not len(known) and upness.max() > _UPSIDE_DOWN:
        known = np.array([upness.argmax()])
    if len(known):
        ahead = np.unwrap(wrapped(twist_rad(pelvis[known]) - spun[known]))
        spun += np.interp(np.arange(len(pelvis)), known, ahead)
    offsets = np.zeros(len(pelvis))
    for foot in body.feet.rotations:
        trust = np.minimum(upness, quat.rotate(foot, _UP)[:, 1]) / _UPRIGHT
        offsets += trust.clip(0.0, 1.0) * wrapped(twist_rad(foot) - spun) / 2
    return np.asarray(spun + offsets)


def twist_rad(turns: Floats) -> Floats:
    """The part of each rotation that is about the vertical."""
    return wrapped(2 * np.arctan2(turns[..., 1], turns[..., 3]))


def wrapped(angles_rad: Floats | float) -> Floats:
    """The same angles, within half a turn of 0."""
    return np.asarray((angles_rad + np.pi) % (2 * np.pi) - np.pi)
