"""Steering, dribbling, kicks and tackles, at a fixed step. pymunk does the collisions."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import pymunk

from jostle._apps.pucks import bodies
from jostle._apps.pucks.bodies import STEP_S, Ball, Command, Kick, Puck
from jostle._apps.pucks.pitch import END_X, PITCH, POST_Y, SIDE_Y, dot, unit

_BOARD_M = 3.0  # so thick that neither a shot nor a scrum gets the ball through
_CORNER_PIECES = 8
_CARRY_M = bodies.TOUCHING_M + 0.06
_LOST_M = 1.6
_GRIP = 18.0  # per second: how quickly a dribbled ball returns to its place
_BALL_GROUP = 1
_BALL_KG = 0.4
_SUBSTEPS = 2  # a shot moves less than the ball's radius in each
_TURN = cmath.rect(1.0, bodies.TURN_RATE * STEP_S)


@dataclass(frozen=True, slots=True)
class Contact:
    """`kind` is kick, catch, block, tackle (won from `other`), lunge, whiff or spill."""

    kind: str
    puck: Puck
    other: Puck | None = None
    kick: Kick | None = None


class Physics:
    def __init__(self, teams: Sequence[int], random: Random) -> None:
        self.pucks = [Puck(index, team) for index, team in enumerate(teams)]
        self.ball = Ball()
        self.time_s = 0.0
        self._steps = 0
        self._random = random
        self._space = pymunk.Space()
        self._space.collision_slop = 0.01
        self._space.collision_bias = 0.7**60
        for corners in _boards():
            board = pymunk.Poly(self._space.static_body, [(c.real, c.imag) for c in corners])
            board.elasticity = bodies.BOARD_BOUNCE
            self._space.add(board)
        self._ball_body, ball_shape = self._disc(_BALL_KG, PITCH.ball_radius_m, 1.0)
        ball_shape.filter = pymunk.ShapeFilter(group=_BALL_GROUP)
        discs = [self._disc(10.0, PITCH.puck_radius_m, 0.4) for _ in teams]
        self._bodies, self._shapes = [body for body, _ in discs], [shape for _, shape in discs]
        self._ghost: Puck | None = None
        self._grazing: Puck | None = None

    def arrange(
        self, places: Sequence[complex], headings: Sequence[complex], ball: complex
    ) -> None:
        """Put everything down, at rest."""
        for puck, body, place, heading in zip(
            self.pucks, self._bodies, places, headings, strict=True
        ):
            puck.place, puck.velocity, puck.heading = place, 0j, heading
            puck.lunge_until_s = puck.stumble_until_s = puck.no_touch_until_s = 0.0
            body.position = place.real, place.imag
        self.ball.place, self.ball.velocity, self.ball.holder = ball, 0j, None
        self._ball_body.position = ball.real, ball.imag
        self._ball_body.velocity = 0.0, 0.0
        self._let_through(None)

    def step(self, commands: Sequence[Command], live: bool = True) -> list[Contact]:
        """Unless play is `live`, nobody can take the ball or tackle."""
        contacts: list[Contact] = []
        ball = self.ball
        for puck, command, body in zip(self.pucks, commands, self._bodies, strict=True):
            if command.kick is not None:
                if live and ball.holder is puck:
                    self._kick(puck, command.kick)
                    contacts.append(Contact("kick", puck, kick=command.kick))
                command.kick = None
            if command.tackle:
                if live and ball.holder is not puck and puck.can_lunge(self.time_s):
                    puck.heading = unit(command.tackle)
                    puck.velocity = puck.heading * bodies.LUNGE_SPEED
                    puck.lunge_until_s = self.time_s + bodies.LUNGE_S
                    contacts.append(Contact("lunge", puck))
                command.tackle = 0j
            if not puck.lunge_until_s:
                self._steer(puck, command)
            body.velocity = puck.velocity.real, puck.velocity.imag
        self._roll(live)
        for _ in range(_SUBSTEPS):
            self._space.step(STEP_S / _SUBSTEPS)
        self._steps += 1
        self.time_s = self._steps * STEP_S
        for puck, body in zip(self.pucks, self._bodies, strict=True):
            puck.place, puck.velocity = complex(*body.position), complex(*body.velocity)
        speed = abs(ball.velocity)
        ball.place = complex(*self._ball_body.position)
        ball.velocity = complex(*self._ball_body.velocity)
        if live:
            self._contest(speed, contacts)
        return contacts

    def release(self) -> None:
        """End a dribble and any lunge, because play has stopped."""
        self.ball.holder = None
        for puck in self.pucks:
            puck.lunge_until_s = 0.0

    def _disc(self, kg: float, radius_m: float, bounce: float) -> tuple[pymunk.Body, pymunk.Shape]:
        body = pymunk.Body(kg, math.inf)
        shape = pymunk.Circle(body, radius_m)
        shape.elasticity = bounce
        self._space.add(body, shape)
        return body, shape

    def _let_through(self, puck: Puck | None) -> None:
        """The ball does not collide with its dribbler, who could otherwise not turn with it."""
        if self._ghost is not None:
            self._shapes[self._ghost.index].filter = pymunk.ShapeFilter()
        if puck is not None:
            self._shapes[puck.index].filter = pymunk.ShapeFilter(group=_BALL_GROUP)
        self._ghost = puck

    def _steer(self, puck: Puck, command: Command) -> None:
        speed = bodies.DRIBBLE_SPEED if self.ball.holder is puck else bodies.TOP_SPEED
        speed *= 0.25 if self.time_s < puck.stumble_until_s else puck.pace
        move = command.move
        change = (move if abs(move) <= 1 else unit(move)) * speed - puck.velocity
        size, most = abs(change), bodies.ACCELERATION * STEP_S
        puck.velocity += change if size <= most else change * (most / size)
        wanted = command.face or move
        if abs(wanted) > 0.05:
            wanted /= abs(wanted)
            turn = wanted / puck.heading
            if turn.real >= _TURN.real:
                puck.heading = wanted
            else:
                puck.heading *= _TURN if turn.imag >= 0 else _TURN.conjugate()

    def _roll(self, live: bool) -> None:
        ball, holder = self.ball, self.ball.holder
        if holder is None:
            ball.velocity *= math.exp(-bodies.BALL_DRAG * (1 if live else 8) * STEP_S)
            self._ball_body.velocity = ball.velocity.real, ball.velocity.imag
            return
        # The ball goes round its dribbler, and never across it.
        bearing = unit(ball.place - holder.place) or holder.heading
        swing = max(-0.9, min(0.9, cmath.phase(holder.heading / bearing)))
        home = holder.place + bearing * cmath.rect(_CARRY_M, swing)
        # A force, since boards and pucks can resist one. A velocity would drive it through them.
        change = holder.velocity + (home - ball.place) * _GRIP - ball.velocity
        force = change * (_BALL_KG * _SUBSTEPS / STEP_S)
        self._ball_body.force = force.real, force.imag

    def _kick(self, puck: Puck, kick: Kick) -> None:
        direction = unit(kick.target - self.ball.place) or puck.heading
        speed = min(kick.speed, bodies.SHOT_SPEED)
        error = self._random.gauss(0.0, bodies.kick_spread(puck, direction, speed))
        self.ball.velocity = direction * cmath.rect(speed, error)
        self.ball.holder = None
        puck.no_touch_until_s = self.time_s + 0.3

    def _contest(self, speed: float, contacts: list[Contact]) -> None:
        """Settle who has the ball. `speed` is the ball's before this step's collisions."""
        ball, now = self.ball, self.time_s
        holder, ghost = ball.holder, self._ghost
        if holder is not None and abs(ball.place - holder.place) > _LOST_M:
            contacts.append(Contact("spill", holder))
            holder.no_touch_until_s = now + 0.2
            holder = ball.holder = None
        if holder is None and ghost and abs(ball.place - ghost.place) > bodies.TOUCHING_M:
            self._let_through(None)
        taker, nearest, grazing = None, bodies.REACH_M, None
        for puck in self.pucks:
            gap = abs(ball.place - puck.place)
            if gap < nearest and puck is not holder and now >= puck.no_touch_until_s:
                if holder is None and speed > bodies.CATCH_SPEED:
                    grazing = puck if gap < bodies.TOUCHING_M else grazing
                elif holder is None or self._robs(puck, holder, gap):
                    taker, nearest = puck, gap
            if puck.lunge_until_s and now >= puck.lunge_until_s and puck is not taker:
                puck.lunge_until_s = 0.0
                puck.stumble_until_s = now + bodies.STUMBLE_S
                puck.no_touch_until_s = now + bodies.STUMBLE_S / 2
                contacts.append(Contact("whiff", puck))
        if grazing is not None and grazing is not self._grazing:
            contacts.append(Contact("block", grazing))
        self._grazing = grazing
        if taker is not None:
            if holder is not None:
                holder.stumble_until_s = holder.no_touch_until_s = now + bodies.ROBBED_S
                ball.safe_until_s = now + bodies.ROBBED_S
            taker.lunge_until_s = 0.0
            ball.holder, ball.taken_s = taker, now
            self._let_through(taker)
            contacts.append(Contact("catch" if holder is None else "tackle", taker, holder))

    def _robs(self, puck: Puck, holder: Puck, gap_m: float) -> bool:
        """A lunge wins the ball unless the dribbler's body is in the way. So does standing in the
        way of the ball. Neither works on a ball that was just won."""
        ball = self.ball
        if puck.team == holder.team or self.time_s < ball.safe_until_s:
            return False
        if puck.lunge_until_s:
            return dot(ball.place - holder.place, puck.place - holder.place) > 0.0
        touching = gap_m < bodies.TOUCHING_M and dot(puck.heading, ball.place - puck.place) > 0.0
        return touching and self.time_s >= puck.stumble_until_s


def _boards() -> Iterator[list[complex]]:
    """Convex blocks: one quarter of the boards and the goals, mirrored four ways."""
    radius, back = PITCH.corner_radius_m, END_X + PITCH.goal_depth_m
    centre = complex(END_X - radius, SIDE_Y - radius)

    def box(left: float, right: float, near: float, far: float) -> list[complex]:
        return [complex(x, y) for x in (left, right) for y in (near, far)]

    # Blocks overlap behind their faces, so that a sliding ball finds no seam to catch on.
    quarter = [box(END_X, back + _BOARD_M, POST_Y, SIDE_Y + _BOARD_M)]
    for piece in range(_CORNER_PIECES):
        out = cmath.rect(1.0, (piece + 0.5) * math.pi / 2 / _CORNER_PIECES)
        quarter.append([centre + out * c for c in box(radius, radius + _BOARD_M, -1.5, 1.5)])
    for sign in (1, -1):
        yield [sign * c for c in box(-END_X, END_X, SIDE_Y, SIDE_Y + _BOARD_M)]
        yield [sign * c for c in box(back, back + _BOARD_M, -SIDE_Y, SIDE_Y)]
        for block in quarter:
            yield [sign * c for c in block]
            yield [sign * c.conjugate() for c in block]
