"""The cast and script of the paper's scene."""

from dataclasses import replace

from jostle._apps.pucks import bodies, desires
from jostle._apps.pucks.actor import Actor, Ground
from jostle._apps.pucks.bodies import Kick, Puck
from jostle._apps.pucks.match import Match
from jostle._apps.pucks.pitch import goal_of, unit
from jostle._apps.pucks.replay import Player
from jostle._apps.pucks.settings import Settings
from jostle.agents import PERSONALITIES, Event, Intention, Personality, Scripted

_TOP, _BOTTOM = "Tom", "Tam"
_STARTS = (-4.0 - 1.0j, -3.0 + 3.0j)
_PACE = 0.66
_SCORES = (desires.fact(0, "scores"),)
_HAS_BALL, _THERE = "I have the ball", "I am in place"


def _script(name: str) -> list[Intention]:
    goal = (goal_of(1).real, 0.0)
    if name == _BOTTOM:
        return [
            Intention("run", (6.5, 2.6)),
            Intention("shoot", goal, 80, achieves=_SCORES, needs=(_HAS_BALL,), times=_held(1.2)),
        ]
    relent = Intention("pass", _BOTTOM, 70, times=_held(1.3))
    return [
        Intention("dribble", (6.0, -4.6), achieves=(_THERE,)),
        Intention(
            "shoot", goal, 60, achieves=_SCORES, needs=(_THERE,), times=_held(3.0), otherwise=relent
        ),
    ]


def _held(seconds: float) -> dict[str, float | None]:
    return {"interruptible_s": seconds}


class _Player(Actor):
    """Carries out whatever its script begins."""

    def __init__(self, ground: Ground, me: Puck) -> None:
        super().__init__(ground, me)
        self.mind = Scripted(_script(self.name))

    def take(self, event: Event) -> None:
        target = self.ground.place_of(event.target)
        if event.kind == "stage" and event.name == "interruptible" and target is not None:
            if event.action == "shoot":
                self.intend(Kick("shot", self.me.place, target, bodies.SHOT_SPEED * 0.8))
            else:
                self.intend(
                    Kick("pass", self.me.place, target, 10.0, self.ground.names.index(_BOTTOM))
                )
        super().take(event)

    def act(self, now_s: float) -> None:
        me, ball, command = self.me, self.ground.ball, self.command
        self.agent.beliefs[_HAS_BALL] = ball.holder is me
        command.move, command.face = 0j, 0j if ball.holder is me else ball.place - me.place
        for act in self.agent.acts:
            place = self.ground.place_of(act.target)
            if act.stage == "moving" and place is not None:
                command.move, command.face = _PACE * bodies.toward(me, place), 0j
                if abs(place - me.place) < 0.2:
                    self.ground.world.resolve(act, True, why="arrived")
            elif act.stage == "interruptible" and place is not None:
                command.face = place - me.place
        super().act(now_s)


class PaperMatch(Match):
    def __init__(self, condition: str, seed: int) -> None:
        super().__init__(Settings(team_size=2, seed=seed, condition=condition))
        self.events.clear()
        self.referee.celebration_s = self.settings.length_s
        heading = unit(10 - 3.6j)
        self.physics.arrange(_STARTS, (heading, 1), _STARTS[0] + heading * bodies.TOUCHING_M)
        self.ground.world.define(replace(self.ground.world.actions["dribble"], name="run"))
        self.ground.world.agents[_BOTTOM].request = "pass"

    def _players(self) -> tuple[Player, ...]:
        threshold = PERSONALITIES["steady"].threshold / 100
        return tuple(Player(name, 0, "steady", threshold) for name in (_TOP, _BOTTOM))

    def _physics_seed(self) -> int:
        return 0

    def _personality(self, name: str) -> Personality:
        """Slow to react, so that a viewer can follow who answers whom."""
        return replace(PERSONALITIES[name], reaction_s=0.6, half_life_s=2.0)

    def _driver(self, puck: Puck) -> Actor:
        return _Player(self.ground, puck)
