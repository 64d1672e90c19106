"""A body that stays up where nothing can be holding it.

One who sits or leans on furniture that the file lacks is as far outside the feet as one who sits
on air. But furniture stays where it is, so only a body that is on the move can be judged.
"""

import numpy as np

from jostle._body.mass import GRAVITY_M_S2, centre_of_mass, mass_model
from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats
from jostle._core.clip import world_blocks
from jostle._core.series import smoothed, windows
from jostle._judge.check.bones import Bones
from jostle._judge.check.footing import Footing
from jostle._judge.check.limits import OffBalance
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.measures.ground import ON_FLOOR_H
from jostle._judge.measures.playback import AnimatedBody
from jostle._judge.measures.spans import moving
from jostle._judge.measures.surface import FEET

_OVER_S, _SMOOTH_S = 0.5, 0.06
_TRAVELLING_H_S, _RESTING_H_S = 0.35, 0.1  # of the hips, and of a hand
_HELD_OUT_H, _STEADY_H = 0.15, 0.06  # such a hand, from the hips, may be on a cart or a partner
_WAYS = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2)
_REMEDY = (
    "step under its weight sooner, or let it fall; if it is towed, or rides on something, turn "
    "off_balance off in the limits"
)


def off_balance(
    take: AnimatedBody, bones: Bones, flesh: SkinSamples, footing: Footing, rule: OffBalance
) -> Verdict:
    """`flesh` has its heights over whatever supports it."""
    hips, *hands = (bones.places_h[r][flesh.frames] for r in ("hips", "leftHand", "rightHand"))
    reach, outside_h = round(0.5 * _OVER_S * flesh.rate_hz), np.zeros(len(hips))
    if len(hips) > 2 * reach > 0 and all(foot.size for foot in flesh.feet_h):
        is_judged = _is_on_feet_alone(flesh, hips, hands, reach) & footing.on_land
        if is_judged.any():
            outside_h = is_judged * _outside_h(take, bones.height_m, flesh, footing, reach)

    return lengths_verdict(
        "off_balance",
        "Weight outside the feet",
        {"body": outside_h},
        lambda *_: (Part.TORSO, "its weight stays outside its feet, yet it keeps up", _REMEDY),
        rate_hz=flesh.rate_hz,
        height_m=bones.height_m,
        limit_percent=rule.distance_percent,
    )


def _is_on_feet_alone(flesh: SkinSamples, hips: Floats, hands: list[Floats], reach: int) -> Bools:
    """(samples,): whether nothing but its feet can bear it for `reach` on either side."""
    is_free = np.linalg.norm(_rates(hips[:, ::2], flesh), axis=1) > _TRAVELLING_H_S
    is_towed = np.zeros(len(hips), bool)
    for hand in hands:
        is_free &= np.linalg.norm(_rates(hand, flesh), axis=1) > _RESTING_H_S
        is_steady = np.ptp(windows(hand - hips, reach, "held"), axis=-1).max(axis=1) < _STEADY_H
        is_towed |= is_steady & (np.linalg.norm((hand - hips)[:, ::2], axis=1) > _HELD_OUT_H)
    is_free &= np.delete(flesh.lowest_h, FEET, axis=1).min(axis=1) > ON_FLOOR_H
    is_free[[0, -1]] = False
    is_down = moving(np.mean, flesh.lowest_h[:, FEET].min(axis=1) < ON_FLOOR_H, reach) > 0.5
    return (moving(np.min, is_free, reach) > 0) & is_down & ~is_towed


def _outside_h(
    take: AnimatedBody, height_m: float, flesh: SkinSamples, footing: Footing, reach: int
) -> Floats:
    """(samples,): how far beyond the soles that are down the ground would have to push.

    It is a mean over `reach` on either side. A body that falls or speeds up the way that it leans
    needs no such push. Nor is one counted that is over its feet, so a shove is no fault.
    """
    model, skeleton = mass_model(take.character), take.character.skeleton
    worlds = world_blocks(skeleton, take.clip, flesh.frames)
    centre = np.concatenate([centre_of_mass(model, world) for world in worlds]) / height_m
    pulls = np.gradient(_rates(centre, flesh), axis=0) * flesh.rate_hz * height_m / GRAVITY_M_S2
    loads = np.maximum(1.0 + pulls[:, 1], 1e-3)
    tall = centre[:, 1] - footing.ankles_h[..., 1].min(axis=1)
    soles = np.concatenate(flesh.feet_h, axis=1)
    is_down = soles[..., 1] < soles[..., 1].min(axis=1, keepdims=True) + ON_FLOOR_H
    furthest = np.zeros(len(centre))
    for way in _WAYS:
        edge = np.max(soles[..., ::2] @ way, axis=1, where=is_down, initial=-np.inf)
        beyond = moving(np.mean, loads * (centre[:, ::2] @ way - edge), reach)
        explained = moving(np.mean, tall * (pulls[:, ::2] @ way), reach)
        furthest = np.maximum(furthest, beyond - np.maximum(explained, 0.0))
    return furthest / moving(np.mean, loads, reach)


def _rates(places_h: Floats, flesh: SkinSamples) -> Floats:
    return np.gradient(smoothed(places_h, _SMOOTH_S * flesh.rate_hz), axis=0) * flesh.rate_hz
