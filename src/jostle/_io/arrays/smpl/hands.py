"""Fingers from a hand's numbers: angles or components, from a flat hand or a relaxed one."""

import numpy as np

from jostle._body.roles import FINGERS, finger
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import arg, warn
from jostle._io.arrays.smpl.joints import HANDS
from jostle._io.arrays.smpl.model import Model
from jostle._io.arrays.smpl.parameters import Arrays

_RELAXED_DEG = (25.0, 30.0, 15.0)  # our own stand-in for a model's mean hand
_AT_EASE = 0.4  # of that, where there is no data
_BENT_BACK_DEG = 8.0  # on average over the outer joints, which no hand is
_MOST_OPEN = 0.1


def finger_turns(
    name: str, hands: dict[str, Floats], arrays: Arrays, model: Model | None, frames: int
) -> dict[str, Floats]:
    """By role, (frames, 4). Without a model, a hand that has no usable data has none."""
    is_pca, is_flat = _flag(arrays, "use_pca"), _flag(arrays, "flat_hand_mean")
    angles, is_lost = {}, False
    for side, values in hands.items():
        components = model.hand_components(side) if model else None
        if not (is_pca or values.shape[1] < 3 * len(HANDS[side])):
            angles[side] = values
        elif components is not None:
            angles[side], is_flat = values @ components[: values.shape[1]], bool(is_flat)
        else:
            is_lost |= bool(values.any())
    if is_lost:
        remedy = f"give it with {arg('smpl_model')}"
        remedy = f"{model.name} has no `hands_componentsl`; give one that has" if model else remedy
        warn(
            f"{name}: its fingers are principal components, which only the model can decode, so "
            f"they are left relaxed; {remedy}"
        )
    if is_flat is None:
        is_flat = not any(_is_bent_back(side, own) for side, own in angles.items())
    turns: dict[str, Floats] = {}
    for side, roles in HANDS.items():
        if side in angles and (angles[side].any() or not is_flat):
            mean = model.hand_mean(side) if model else None
            own = angles[side] + (0.0 if is_flat else _relaxed(side) if mean is None else mean)
        elif model is not None:  # a skin's fingers are believed, so they must not stay flat
            own = np.tile(_AT_EASE * _relaxed(side), (frames, 1))
        else:
            continue
        by_joint = quat.from_rotvec(own.reshape(frames, -1, 3)).swapaxes(0, 1)
        turns.update(zip(roles, by_joint, strict=True))
    return turns


def _flag(arrays: Arrays, name: str) -> bool | None:
    return bool(arrays[name].number()) if name in arrays and arrays[name].is_numbers else None


def _curl_axis(side: str) -> Floats:
    return np.array([0.0, 0.0, -1.0 if side == "left" else 1.0])


def _relaxed(side: str) -> Floats:
    """(45,)."""
    curls = {r: d for n in FINGERS[1:] for r, d in zip(finger(side, n), _RELAXED_DEG, strict=True)}
    degrees = [curls.get(role, 0.0) for role in HANDS[side]]
    return np.outer(np.radians(degrees), _curl_axis(side)).ravel()


def _is_bent_back(side: str, angles: Floats) -> bool:
    """Angles that count from a relaxed hand are, whenever the hand opens."""
    outer = [HANDS[side].index(role) for name in FINGERS[1:] for role in finger(side, name)[1:]]
    curls = (angles.reshape(len(angles), -1, 3)[:, outer] @ _curl_axis(side)).mean(axis=1)
    return bool(np.degrees(np.quantile(curls, _MOST_OPEN)) < -_BENT_BACK_DEG)
