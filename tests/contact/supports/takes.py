"""Takes on supports of known sizes, beside those of the grounding tests."""

from dataclasses import replace
from functools import cache

import numpy as np

from jostle._contact.supports.finding import supports_in
from jostle._core import quat
from tests.body.grounding import takes as side_on
from tests.body.grounding.takes import STANDING, keyed, posed
from tests.support.bodies import clip_of, with_only

sits, stairs = cache(side_on.sits), cache(side_on.stairs)


@cache
def found(body):
    return supports_in(body, clip_of(body), 0.0)


def played(body, frames):
    clip = clip_of(body)
    return with_only(
        body,
        replace(clip, rotations=clip.rotations[frames], translations=clip.translations[frames]),
    )


def there_and_back(body):
    frames = np.arange(clip_of(body).frames)
    return played(body, np.append(frames, frames[::-1]))


def ladder(rise_m=0.3, going_m=0.08):
    """Climbs three rungs, bringing both feet onto each."""
    hips, left, right = {0: (-0.1, STANDING - 0.05)}, {0: (0, 0)}, {0: (0, 0)}
    for rung in range(3):
        below, above = (
            np.array([going_m, rise_m]) * k + (0.2 * bool(k), 0) for k in (rung, rung + 1)
        )
        for foot, start in ((left, 1.6 * rung + 0.4), (right, 1.6 * rung + 1.1)):
            foot |= {
                start: below,
                start + 0.3: (below[0] - 0.1, above[1] + 0.05),
                start + 0.5: above,
            }
        hips[1.6 * rung + 1.0] = (below[0] - 0.1, below[1] + STANDING - 0.05)
        hips[1.6 * rung + 1.6] = (above[0] - 0.1, above[1] + STANDING - 0.05)
    return posed(*(keyed(keys | {5.6: keys[max(keys)]}) for keys in (hips, left, right)))


def stoops(arms_deg):
    """Holds still, bent over by 50°, with straight arms this far ahead of plumb."""
    body = posed(keyed({0: (-0.05, STANDING), 2: (-0.05, STANDING)}), np.zeros(2), lean_deg=50.0)
    clip, roles = clip_of(body), body.humanoid.roles
    rotations = clip.rotations.copy()
    for side, down in (("left", -90.0), ("right", 90.0)):
        turn = quat.multiply(quat.about((1, 0, 0), -50.0 - arms_deg), quat.about((0, 0, 1), down))
        rotations[:, clip.rotated == roles[f"{side}UpperArm"]] = turn
    return with_only(body, replace(clip, rotations=rotations))
