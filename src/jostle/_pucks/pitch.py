"""The pitch and its coordinates.

Metres from the centre spot. x runs along the pitch, and red attacks +x. y runs across it and down
the screen, so (x, y) is (x, 0, y) in glTF's space. An angle is atan2(y, x), in radians.
"""

from dataclasses import dataclass

TEAMS = ("red", "blue")


@dataclass(frozen=True)
class Pitch:
    """Boards with round corners keep the ball in play. A goal is a box behind a gap in them."""

    length_m: float = 26.0
    width_m: float = 16.0
    corner_radius_m: float = 3.5
    goal_width_m: float = 4.4
    goal_depth_m: float = 1.5
    puck_radius_m: float = 0.55
    ball_radius_m: float = 0.24


PITCH = Pitch()
