"""The landmarks around which the skin is modelled.

The modelling tables describe an average adult of 1.75 m in a T-pose, in metres. A `Figure` says
where that body's joints have gone and how large its parts are.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.shape import Shape
from jostle._body.roles import FINGERS, SIDES
from jostle._core import quat
from jostle._core.arrays import Floats

HEIGHT = 1.75
HIP = np.array([0.088, 0.92, 0.0])
SHOULDER = np.array([0.187, 1.42, -0.018])
ANKLE_Y = 0.075
BALL = np.array([0.0, 0.022, 0.135])
"""Like `TOE`, from the floor under the ankle."""
TOE = np.array([0.0, 0.018, 0.2])
CHIN_Y = 1.518
NECK_Y = 1.475

KNUCKLES = {
    "Thumb": np.array([0.021, -0.006, 0.02]),
    "Index": np.array([0.092, -0.002, 0.0215]),
    "Middle": np.array([0.095, 0.0, 0.0]),
    "Ring": np.array([0.091, -0.001, -0.021]),
    "Little": np.array([0.083, -0.002, -0.04]),
}
"""Each finger's first joint, from the left wrist."""
_THUMB_POINTING = (0.7, -0.3, 0.65)  # as in every humanoid's T-pose
_PHALANGES = {
    "Thumb": (0.045, 0.034, 0.03),
    "Index": (0.042, 0.025, 0.023),
    "Middle": (0.046, 0.028, 0.024),
    "Ring": (0.043, 0.026, 0.023),
    "Little": (0.035, 0.02, 0.021),
}


@dataclass(frozen=True, eq=False)
class Limbs:
    """One side's joints in the T-pose. The right side's are mirrored to lie on the left."""

    arm: Floats
    """(3, 3): shoulder, elbow and wrist."""
    leg: Floats
    """(3, 3): hip, knee and ankle."""
    fingers: Mapping[str, Floats]
    """(4, 3) for each of `FINGERS`: three joints and the tip."""
    hand_size: float
    foot_size: float


@dataclass(frozen=True, eq=False)
class Figure:
    """Sizes are factors on the tables' metres."""

    shape: Shape
    size: float
    head_size: float
    crown: Floats
    limbs: Mapping[str, Limbs]

    @property
    def hip(self) -> Floats:
        """The mean of the two hip joints, on the left."""
        return np.asarray(0.5 * (self.limbs["left"].leg[0] + self.limbs["right"].leg[0]))

    @property
    def shoulder(self) -> Floats:
        """The mean of the two shoulder joints, on the left."""
        return np.asarray(0.5 * (self.limbs["left"].arm[0] + self.limbs["right"].arm[0]))

    def girth(self, share: float | Floats = 1.0) -> Floats:
        """The size of a cross-section that takes this share of the shape's girth."""
        return np.asarray(self.size * (1.0 + (self.shape.girth - 1.0) * share))

    @property
    def neck(self) -> float:
        """The size of the neck, which thickens with the body and under a large head."""
        return float(self.girth(0.7)) + 0.15 * max(self.head_size - self.size, 0.0)

    def trunk_y(self, table_y: float | Floats) -> Floats:
        """Heights on the trunk. The ribs and waist stretch; pelvis and shoulders keep shape."""
        hip, shoulder, thick = self.hip[1], self.shoulder[1], self.girth(0.6)
        ribs = max(shoulder - 0.12 * thick, 0.5 * (hip + shoulder))
        placed = [hip - 0.2 * self.size, hip, ribs, shoulder, shoulder + 0.2 * thick]
        table = [HIP[1] - 0.2, HIP[1], SHOULDER[1] - 0.12, SHOULDER[1], SHOULDER[1] + 0.2]
        return np.asarray(np.interp(table_y, table, placed))

    def trunk_z(self, table_y: float | Floats) -> Floats:
        """Where the tables' plane z = 0 lies at these heights."""
        placed = [self.hip[2], self.shoulder[2] - SHOULDER[2] * self.size]
        return np.asarray(np.interp(table_y, [HIP[1], SHOULDER[1]], placed))

    @property
    def youth(self) -> float:
        """From 0 to 1. A large head is also a young one: round, with a small face low down."""
        return float(np.tanh(1.8 * max(self.shape.head - 1.0, 0.0)))

    def on_head(self, table_points: Floats) -> Floats:
        stretch, table_y, young_y = self._head_warp()
        points = table_points * stretch
        points[..., 1] = np.interp(points[..., 1], table_y, young_y) - HEIGHT
        return np.asarray(self.crown + points * self.head_size)

    def off_head(self, points: Floats) -> Floats:
        """The inverse of `on_head`."""
        stretch, table_y, young_y = self._head_warp()
        table = (points - self.crown) / (self.head_size * stretch)
        table[..., 1] = np.interp(table[..., 1] + HEIGHT, young_y, table_y)
        return np.asarray(table)

    def _head_warp(self) -> tuple[Floats, Floats, Floats]:
        table_y = np.linspace(HEIGHT - 0.35, HEIGHT, 71)
        face = np.clip((HEIGHT - table_y) / (HEIGHT - CHIN_Y), 0.0, 1.0)
        young_y = table_y - 0.014 * self.youth * np.sin(np.pi * face**1.5)
        return (
            1.0 + self.youth * np.array([0.28, 0.0, 0.05]) + np.array([0.03, 0.0, 0.0]),
            table_y,
            young_y,
        )


def figure_of(shape: Shape) -> Figure:
    """The mannequin's own landmarks."""
    stout = shape.girth - 1.0
    ankle_y = ANKLE_Y * shape.feet
    hip = np.array([HIP[0] * (1 + 0.75 * stout), ankle_y + (HIP[1] - ANKLE_Y) * shape.legs, 0.0])
    leg = np.array([hip, [hip[0], 0.5 * (hip[1] + ankle_y), 0.0], [hip[0], ankle_y, 0.0]])
    width = SHOULDER[0] * shape.shoulders * (1 + 0.5 * stout)
    shoulder = np.array([width, hip[1] + SHOULDER[1] - HIP[1], SHOULDER[2]])
    arm = shoulder + np.outer([0.0, 0.285, 0.535], [shape.arms, 0.0, 0.0])
    neck = (CHIN_Y - SHOULDER[1]) * (1 + 0.3 * stout) - 0.012 * np.tanh(3.0 * (shape.head - 1))
    size = shape.height_m / (shoulder[1] + neck + (HEIGHT - CHIN_Y) * shape.head)
    hand_size = size * shape.hands
    fingers = {name: arm[2] * size + finger_line(name, shape) * hand_size for name in FINGERS}
    limbs = Limbs(arm * size, leg * size, fingers, hand_size, size * shape.feet)
    crown = np.array([0.0, shape.height_m, 0.0])
    return Figure(shape, size, size * shape.head, crown, dict.fromkeys(SIDES, limbs))


def finger_line(name: str, shape: Shape) -> Floats:
    """(4, 3): a straight finger's joints and tip from the left wrist, at the tables' size."""
    along = np.cumsum([0.0, *_PHALANGES[name]]) * getattr(shape, name.lower())
    pointing = quat.unit(_THUMB_POINTING if name == "Thumb" else (1.0, 0.0, 0.0))
    return np.asarray(KNUCKLES[name] + np.outer(along, pointing))


def curl_axis(name: str, pointing: Floats) -> Floats:
    """The axis about which a left finger that points this way closes. The thumb closes across
    the palm, the others into it."""
    pad = (0.35, -0.5, -0.8) if name == "Thumb" else (0.0, -1.0, 0.0)
    return quat.unit(np.cross(pointing, pad))


def mirror(side: str) -> Floats:
    """Multiplies a point on the left to give this side's, and back."""
    return np.array([1.0 if side == "left" else -1.0, 1.0, 1.0])
