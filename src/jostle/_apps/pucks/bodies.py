"""Pucks and the ball as plain values, what they can do, and where the ball will roll.

Every figure is the game's own, chosen for play. All pucks are alike, whoever steers them, unless a
person asks for slower rivals.
"""

import math
from dataclasses import dataclass

from jostle._apps.pucks.pitch import END_X, PITCH, POST_Y, SIDE_Y, dot, unit, within

STEPS_A_SECOND = 60
STEP_S = 1 / STEPS_A_SECOND

TOP_SPEED = 5.2  # m/s
DRIBBLE_SPEED = 4.3
ACCELERATION = 26.0  # m/s²: top speed in a fifth of a second
TURN_RATE = 13.0  # rad/s

BALL_DRAG = 0.65  # per second, so a ball loses this much speed with every metre
TOUCHING_M = PITCH.puck_radius_m + PITCH.ball_radius_m
REACH_M = TOUCHING_M + 0.22
CATCH_SPEED = 13.5  # a faster ball bounces off a puck
SHOT_SPEED = 19.0
BOARD_BOUNCE = 0.7

LUNGE_SPEED = 10.0
LUNGE_S = 0.18
STUMBLE_S = 0.75  # what a missed tackle costs
ROBBED_S = 0.55

KICK_WIND_UP_S = 0.12
TACKLE_WIND_UP_S = 0.15  # not for a person, whose own reactions take that long
THINK_STEPS = 8  # between one look at the game and the next


@dataclass(slots=True, eq=False)
class Puck:
    """`heading` is a unit vector. The times are when each state ends."""

    index: int
    team: int
    place: complex = 0j
    velocity: complex = 0j
    heading: complex = 1 + 0j
    pace: float = 1.0  # its share of the running speeds
    lunge_until_s: float = 0.0
    stumble_until_s: float = 0.0
    no_touch_until_s: float = 0.0

    def can_lunge(self, now_s: float) -> bool:
        return not self.lunge_until_s and now_s >= self.stumble_until_s


@dataclass(slots=True)
class Ball:
    place: complex = 0j
    velocity: complex = 0j
    holder: Puck | None = None
    taken_s: float = 0.0  # when the holder got it
    safe_until_s: float = 0.0  # a ball won by a tackle cannot be tackled straight back


@dataclass(frozen=True, slots=True)
class Kick:
    """`kind` is "pass" or "shot", and `start` is where it is planned from."""

    kind: str
    start: complex
    target: complex
    speed: float
    receiver: int | None = None


@dataclass(slots=True)
class Command:
    """All that a person, an agent or a chaser can ask of a puck. A kick or tackle is used once."""

    move: complex = 0j  # a share of top speed
    face: complex = 0j  # zero: the way it moves
    kick: Kick | None = None
    tackle: complex = 0j  # the direction of a lunge


def pass_speed(distance_m: float) -> float:
    """Firm, and still slow enough to be caught."""
    return min(9.0 + BALL_DRAG * distance_m, CATCH_SPEED + 1.5)


def roll_time_s(distance_m: float, speed: float) -> float:
    """How long a ball takes to roll so far; some seconds if it never gets there."""
    return -math.log(max(1 - BALL_DRAG * distance_m / speed, 0.05)) / BALL_DRAG


def kick_spread(puck: Puck, direction: complex, speed: float) -> float:
    """The standard deviation of a kick's angle: wider when hard, on the run, or on the turn."""
    twist = 1 - dot(puck.heading, direction)
    return 0.0026 * speed + 0.003 * abs(puck.velocity) + 0.04 * twist


_FORECAST = [(n / 10, (1 - math.exp(-BALL_DRAG * n / 10)) / BALL_DRAG) for n in range(26)]


def ball_path(ball: Ball) -> list[tuple[float, complex]]:
    """Times and places of a free ball, a tenth of a second apart, with one bounce on each axis."""
    side, end = SIDE_Y - PITCH.ball_radius_m, END_X - PITCH.ball_radius_m
    path = []
    for time_s, travel in _FORECAST:
        place = ball.place + ball.velocity * travel
        x, y = place.real, place.imag
        if abs(y) > side:
            y = math.copysign(side - (abs(y) - side) * BOARD_BOUNCE, y)
        if abs(x) > end:
            if abs(y) < POST_Y:
                path.append((time_s, complex(math.copysign(end, x), y)))
                break
            x = math.copysign(end - (abs(x) - end) * BOARD_BOUNCE, x)
        path.append((time_s, complex(x, y)))
    return path


def meeting(puck: Puck, path: list[tuple[float, complex]]) -> tuple[float, complex]:
    """When and where a puck can first reach the ball. If it cannot, where it comes closest."""
    start = puck.place + puck.velocity * 0.08
    least, nearest = math.inf, path[-1][1]
    for time_s, place in path:
        late_s = (abs(place - start) - TOUCHING_M) / TOP_SPEED - max(time_s - 0.08, 0.0)
        if late_s <= 0:
            return time_s, within(place, PITCH.ball_radius_m)
        if late_s < least:
            least, nearest = late_s, place
    return path[-1][0] + 1 + least, within(nearest, PITCH.ball_radius_m)


def toward(puck: Puck, place: complex) -> complex:
    """The move that arrives at a place and stops there."""
    gap = place - puck.place
    return unit(gap) if abs(gap) > 0.9 else gap / 0.9
