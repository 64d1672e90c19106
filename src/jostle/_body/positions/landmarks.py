"""The points of a body that are read: the humanoid's joints, and a few on its skin.

Lengths in this package are metres on a body scaled to the mannequin's 1.75 m, with Y up.
"""

from collections.abc import Container
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from jostle._body.roles import FINGERS, SIDES, SPINE, arm, finger, leg
from jostle._core.arrays import Floats

Tracks: TypeAlias = dict[str, Floats]
"""Landmark to (frames, 3), with NaN where it was not seen."""


def digit(side: str, name: str) -> tuple[str, ...]:
    """A finger's three joints and its tip."""
    return (*finger(side, name), f"{side}{name}Tip")


def _chains(side: str) -> list[tuple[str, ...]]:
    return [
        ("neck", *arm(side)),
        ("hips", *leg(side), f"{side}ToeTip"),
        ("head", f"{side}Eye"),
        ("head", f"{side}Ear"),
        (f"{side}Hand", f"{side}Palm"),
        *((f"{side}Hand", *digit(side, name)) for name in FINGERS),
    ]


ABOVE = {
    below: above
    for chain in ((*SPINE, "headTop"), ("head", "nose"), *_chains("left"), *_chains("right"))
    for above, below in pairwise(chain)
}
"""What carries each one along. `leftPalm` is the wrist of a hand that was estimated apart."""
LANDMARKS = ("hips", *ABOVE)
INDEX = {name: index for index, name in enumerate(LANDMARKS)}
COUNT = len(LANDMARKS)

HIPS, BACK, CHEST, UPPER_CHEST, NECK, HEAD, HEAD_TOP, NOSE = range(8)
COLLAR, SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, BALL, TOE_TIP, EYE, EAR, PALM, DIGITS = range(
    8, 21
)
SIDE = INDEX["rightShoulder"] - COLLAR
"""From a left landmark's index to the right one's."""

LIMBS = tuple(role for side in SIDES for role in (*arm(side)[1:], *leg(side)[:3]))
CORNERS = ("leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg")
ARMS = tuple(role for side in SIDES for role in arm(side)[1:])

BONES_M = {
    (chain[k], chain[k + 1]): length
    for side in SIDES
    for chain, lengths in ((arm(side)[1:], (0.285, 0.25)), (leg(side), (0.423, 0.422)))
    for k, length in enumerate(lengths)
}
"""The mannequin's limb bones."""
TRUNK_M, SHOULDERS_M, HIPS_M = 0.5, 0.374, 0.176
FACE_M = {
    "head": (0.0, 0.0, 0.0),
    "nose": (0.0, 0.018, 0.115),
    **{f"{side}Eye": (0.033 * x, 0.048, 0.088) for side, x in zip(SIDES, (1, -1), strict=True)},
    **{f"{side}Ear": (0.075 * x, 0.035, 0.0) for side, x in zip(SIDES, (1, -1), strict=True)},
}
"""From the head joint, on a level head: our own figures."""


def opposite(name: str) -> str:
    """The same landmark on the other side."""
    if name.startswith("left"):
        return "right" + name.removeprefix("left")
    return "left" + name.removeprefix("right") if name.startswith("right") else name


def carrier(name: str, among: Container[str]) -> str | None:
    """The nearest of these that is above a landmark."""
    while name in ABOVE:
        if (name := ABOVE[name]) in among:
            return name
    return None


def is_of_hand(name: str) -> bool:
    return carrier(name, ("leftHand", "rightHand")) is not None


def middle(tracks: Tracks, bone: str) -> Floats:
    """Half way between the left one and the right."""
    return np.asarray(0.5 * (tracks[f"left{bone}"] + tracks[f"right{bone}"]))


def breadth(tracks: Tracks, bone: str) -> Floats:
    """From the right one to the left."""
    return np.asarray(tracks[f"left{bone}"] - tracks[f"right{bone}"])


def norms(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(dots(vectors, vectors)))


def dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...a,...a->...", a, b))


def typical(values: Floats, otherwise: float = np.nan) -> float:
    """The median of those that are not NaN."""
    known = np.sort(values[~np.isnan(values)])
    return float(known[len(known) // 2]) if len(known) else otherwise


def some_frames(frames: int, most: int = 600) -> slice:
    return slice(None, None, -(-frames // most))
