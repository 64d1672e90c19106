"""A mannequin made ready to be fitted, and the body that a person's measures give."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.likeness.girth_fields import TAPERS, Flesh, flesh_of, swollen
from jostle._body.likeness.joint_places import (
    HAND_SHARE,
    Joints,
    hand_length_m,
    skeleton_of,
    with_hands,
)
from jostle._body.likeness.measurements import MEASURES, SECTIONS, Gauge, gauges_of, readings
from jostle._body.likeness.priors import FREE, TAPER_H, whitening
from jostle._body.mannequin import LOOKS, Shape, dress
from jostle._body.mannequin.shape import LIMITS
from jostle._core.arrays import Floats
from jostle._core.character import Character

_EXACT_M = 2e-4
_OUTLINE_M = 2e-3  # a section's outline gives way to a girth that disagrees with it
_STEPS = 4
_TAILS = 4.0  # degrees of freedom


@dataclass(frozen=True, eq=False)
class Likeness:
    """A person in physical terms, which owe nothing to how the mannequin is modelled."""

    joints: Joints
    measures_m: Mapping[str, float]
    """`height`, and any of `hand` and the other `MEASURES`."""


@dataclass(frozen=True, eq=False)
class Model:
    flesh: Flesh
    gauges: list[Gauge]
    average_m: Floats
    """(measures,): of the average build on these joints."""
    whitening: Floats

    def at_rest(self) -> Floats:
        """(shapes,) of zero."""
        return np.zeros(self.flesh.blend_shapes.shape[-1])


def model_of(likeness: Likeness, name: str = "") -> Model:
    """The mannequin on a person's joints, of the build that is nearest to their measures."""
    known, height_m = likeness.measures_m, likeness.measures_m["height"]
    hand_m = known.get("hand") or hand_length_m(likeness.joints) or HAND_SHARE * height_m
    bones = skeleton_of(name, with_hands(likeness.joints, hand_m), height_m)

    def built(**factors: float) -> tuple[Flesh, list[Gauge]]:
        factors["hands"] = hand_m / (HAND_SHARE * height_m)
        shape = Shape(**{key: float(np.clip(v, *LIMITS[key])) for key, v in factors.items()})
        flesh = flesh_of(dress(bones, shape, LOOKS["average"]))
        return flesh, gauges_of(flesh)

    flesh, gauges = built()
    average_m = readings(gauges, np.zeros(flesh.blend_shapes.shape[-1]))[0]
    average = dict(zip(MEASURES, average_m, strict=True))
    if ratios := [known[key] / average[key] for key in ("chest", "hips", "thigh") if key in known]:
        girth = float(np.mean(ratios))
        paunch = known.get("waist", girth * average["waist"]) / average["waist"] - girth
        flesh, gauges = built(girth=girth, belly=1.0 + 1.5 * paunch)
    return Model(flesh, gauges, average_m, whitening(height_m))


def measure_rows(
    model: Model, amounts: Floats, known_m: Mapping[str, float]
) -> tuple[Floats, Floats]:
    """Errors, in standard deviations, and their (errors, shapes) slopes: how unusual the body
    is, and how far from what is known of it."""
    values, slopes = readings(model.gauges, amounts)
    rows = [i for i, name in enumerate(MEASURES) if name in known_m]
    wanted = np.array([known_m[MEASURES[i]] for i in rows])
    is_outline = [MEASURES[i].rpartition("_")[0] in SECTIONS for i in rows]
    slack = np.where(is_outline, _OUTLINE_M, _EXACT_M)
    tapering = np.eye(len(amounts))[TAPERS] / (TAPER_H * values[0])
    unusual = np.append(model.whitening @ (values - model.average_m)[FREE], tapering @ amounts)
    rates = np.vstack([model.whitening @ slopes[FREE], tapering])
    # A body that is far from average in one way is freer to be so in others: Student's t.
    scale = max(np.sqrt((_TAILS + unusual @ unusual) / (_TAILS + len(unusual))), 1.0)
    return (
        np.concatenate([unusual / scale, (values[rows] - wanted) / slack]),
        np.vstack([rates / scale, slopes[rows] / slack[:, None]]),
    )


def likeness_body(likeness: Likeness, name: str) -> Character:
    """A clothed, rigged body with these joints and measures, at rest in its T-pose."""
    model = model_of(likeness, name)
    amounts = model.at_rest()
    for _ in range(_STEPS):
        errors, slopes = measure_rows(model, amounts, likeness.measures_m)
        amounts = amounts - np.linalg.lstsq(slopes, errors, rcond=None)[0]
    return swollen(model.flesh, amounts)
