"""The pitch and its coordinates.

Metres from the centre spot. x runs along the pitch, and red attacks +x. y runs across it and down
the screen, so (x, y) is (x, 0, y) in glTF's space. An angle is atan2(y, x), in radians. Inside the
game a point or a vector is the complex number x + yj, which is Python's quickest pair of floats.
"""

from dataclasses import dataclass

TEAMS = ("red", "blue")


@dataclass(frozen=True)
class Pitch:
    """Boards with round corners keep the ball in play. A goal is a box behind a gap in them."""

    length_m: float = 26.0
    width_m: float = 16.0
    corner_radius_m: float = 3.5
    goal_width_m: float = 4.0
    goal_depth_m: float = 1.5
    puck_radius_m: float = 0.55
    ball_radius_m: float = 0.24


PITCH = Pitch()
END_X = PITCH.length_m / 2
SIDE_Y = PITCH.width_m / 2
POST_Y = PITCH.goal_width_m / 2
_BEND_X = END_X - PITCH.corner_radius_m
_BEND_Y = SIDE_Y - PITCH.corner_radius_m


def forward(team: int) -> float:
    """The sign of x in which a team attacks."""
    return -1.0 if team else 1.0


def goal_of(team: int) -> complex:
    """The middle of the goal line that a team defends."""
    return complex(END_X if team else -END_X)


def unit(vector: complex) -> complex:
    """Zero stays zero."""
    length = abs(vector)
    return vector / length if length > 1e-9 else 0j


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def within(point: complex, margin_m: float) -> complex:
    """The nearest point that is at least `margin_m` inside the boards and the goal lines."""
    x, y = point.real, point.imag
    core = complex(
        _BEND_X if x > _BEND_X else -_BEND_X if x < -_BEND_X else x,
        _BEND_Y if y > _BEND_Y else -_BEND_Y if y < -_BEND_Y else y,
    )
    beyond, room = abs(point - core), PITCH.corner_radius_m - margin_m
    return point if beyond <= room else core + (point - core) * (room / beyond)


def on_pitch(point: complex) -> bool:
    """Whether a point is inside the boards or inside a goal."""
    in_goal = abs(point.imag) <= POST_Y and abs(point.real) <= END_X + PITCH.goal_depth_m
    return in_goal or within(point, 0.0) == point
