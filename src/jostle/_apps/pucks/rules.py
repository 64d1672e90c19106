"""Kick-offs, goals and the clock, and what became of each kick. Nobody ever restarts play."""

from dataclasses import dataclass
from random import Random
from typing import Literal, TypeAlias

from jostle._apps.pucks.bodies import STEPS_A_SECOND, Kick, Puck
from jostle._apps.pucks.physics import Contact, Physics
from jostle._apps.pucks.pitch import END_X, PITCH, forward, goal_of, unit

Phase: TypeAlias = Literal["kick-off", "play", "goal", "over"]

_READY_STEPS = STEPS_A_SECOND
_DEAD_SPEED = 2.0
_SHOT_LASTS_S = 1.6
# Places in red's half, by who kicks off
_KICKING = (-1.0 + 0j, -3.0 + 4.5j, -6.5 - 3.0j)
_WAITING = (-4.0 + 0j, -7.0 + 2.0j, -9.0 - 1.5j)


@dataclass(frozen=True, slots=True)
class Happening:
    """Something that `puck` did, or that befell it.

    pass, shot: it kicked. received, intercepted, astray: its pass ended. saved, miss: its shot
    ended. tackle: it robbed `other`. whiff: its tackle missed. goal: it touched the ball last, and
    `team` scored. kick-off and full-time have no puck.
    """

    kind: str
    puck: Puck | None = None
    other: Puck | None = None
    team: int | None = None


class Referee:
    def __init__(self, physics: Physics, length_s: float, first: int, random: Random) -> None:
        self.score = [0, 0]
        self.phase: Phase = "kick-off"
        self.flight: tuple[Puck, Kick] | None = None  # a kick whose fate is open
        self.celebration_s = 2.5
        self._physics, self._random = physics, random
        self._steps_left = max(round(length_s * STEPS_A_SECOND), 1)
        self._kicking = first
        self._wait = 0
        self._kicked_s = 0.0
        self._touched: Puck | None = None
        self._blocker: Puck | None = None

    @property
    def clock_s(self) -> float:
        """Playing time left. It stops for goals and kick-offs."""
        return self._steps_left / STEPS_A_SECOND

    def line_up(self) -> Happening:
        pucks = self._physics.pucks
        places = [0j] * len(pucks)
        for team in (0, 1):
            side = [puck for puck in pucks if puck.team == team]
            self._random.shuffle(side)
            flip = self._random.choice((1, -1))
            spots = _KICKING if team == self._kicking else _WAITING
            for puck, spot in zip(side, spots, strict=False):
                places[puck.index] = complex(spot.real * forward(team), spot.imag * flip)
        self._physics.arrange(places, [unit(-place) for place in places], 0j)
        self.phase, self._wait, self._touched = "kick-off", _READY_STEPS, None
        return Happening("kick-off", team=self._kicking)

    def watch(self, contacts: list[Contact]) -> list[Happening]:
        """Call after each step of the physics."""
        if self.phase == "play":
            return self._follow(contacts)
        self._wait -= 1
        if self._wait == 0 and self.phase == "goal":
            return [self.line_up() if self._steps_left else self._end()]
        if self._wait == 0 and self.phase == "kick-off":
            self.phase = "play"
        return []

    def _follow(self, contacts: list[Contact]) -> list[Happening]:
        ball, happened = self._physics.ball, []
        for contact in contacts:
            happened += self._note(contact)
        self._steps_left -= 1
        if abs(ball.place.real) > END_X + PITCH.ball_radius_m:
            team = 0 if ball.place.real > 0 else 1
            scorer = self.flight[0] if self.flight else self._touched
            self.score[team] += 1
            self.phase, self._kicking = "goal", 1 - team
            self._wait = round(self.celebration_s * STEPS_A_SECOND)
            self.flight = None
            self._physics.release()
            return [*happened, Happening("goal", scorer, team=team)]
        if self.flight is not None and self._spent(*self.flight):
            happened += self._settle(None)
        if not self._steps_left:
            happened.append(self._end())
        return happened

    def _note(self, contact: Contact) -> list[Happening]:
        puck = contact.puck
        if contact.kick is not None:
            self.flight, self._kicked_s = (puck, contact.kick), self._physics.time_s
            self._touched, self._blocker = puck, None
            receiver = contact.kick.receiver
            other = None if receiver is None else self._physics.pucks[receiver]
            return [Happening(contact.kick.kind, puck, other)]
        if contact.kind == "block":
            self._touched = self._blocker = puck
        elif contact.kind == "catch":
            self._touched = puck
            return self._settle(puck)
        elif contact.kind == "tackle":
            self._touched = puck
        if contact.kind in ("tackle", "whiff"):
            return [Happening(contact.kind, puck, contact.other)]
        return []

    def _spent(self, kicker: Puck, kick: Kick) -> bool:
        ball = self._physics.ball
        if kick.kind == "pass":
            return abs(ball.velocity) < _DEAD_SPEED
        going_away = ball.velocity.real * forward(kicker.team) < 0
        clear_of_goal = abs(ball.place - goal_of(1 - kicker.team)) > 2.5
        late = self._physics.time_s > self._kicked_s + _SHOT_LASTS_S
        return clear_of_goal and (going_away or late)

    def _settle(self, taker: Puck | None) -> list[Happening]:
        if self.flight is None:
            return []
        (kicker, kick), self.flight = self.flight, None
        if kick.kind == "shot":
            keeper = self._blocker or taker
            if keeper is not None and keeper.team != kicker.team:
                return [Happening("saved", kicker, keeper)]
            return [Happening("miss", kicker)]
        if taker is None or taker is kicker:
            return [Happening("astray", kicker)]
        return [
            Happening("received" if taker.team == kicker.team else "intercepted", kicker, taker)
        ]

    def _end(self) -> Happening:
        self.phase, self.flight = "over", None
        self._physics.release()
        return Happening("full-time")
