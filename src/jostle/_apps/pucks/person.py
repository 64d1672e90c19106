"""A person's puck: from buttons to the same acts and signals as an agent's."""

import math
from dataclasses import dataclass

from jostle._apps.pucks import assist, desires, on_the_ball
from jostle._apps.pucks.actor import Actor, Ground
from jostle._apps.pucks.bodies import Puck
from jostle._apps.pucks.pitch import unit, within
from jostle._apps.pucks.settings import check_choice
from jostle._apps.pucks.sight import Sight
from jostle._apps.pucks.snapshot import Point
from jostle._core.errors import JostleError
from jostle.agents import SIGNALS, Intention

_CHARGE_S = 0.5
_EARLY_S = 0.3  # a kick asked for this long before the ball comes is made first time
_SIGNALS_EVERY_S = 0.3
_POINTED_M = 7.0
_DEAD_ZONE = 0.2


@dataclass(frozen=True)
class Input:
    """The state of the controls. `move` and `aim` are directions on the pitch, up to 1 long.

    Without an `aim`, it aims the way it moves or faces. Holding `passing` or `shooting` announces
    the kick, and letting go makes it. Without the ball, `passing` calls for a teammate's ball and
    `shooting` tackles a rival. `tackling` with the ball calls a kick off. A `signal` is made when
    it first appears, and points at `spot` if there is one.
    """

    move: Point = (0.0, 0.0)
    aim: Point = (0.0, 0.0)
    passing: bool = False
    shooting: bool = False
    tackling: bool = False
    signal: str | None = None
    spot: Point | None = None

    def __post_init__(self) -> None:
        for name in ("move", "aim") if self.spot is None else ("move", "aim", "spot"):
            pair = getattr(self, name)
            sound = isinstance(pair, tuple | list) and len(pair) == 2
            if not (sound and all(isinstance(v, int | float) and abs(v) < 1e6 for v in pair)):
                raise JostleError(f"{name} is {pair!r}; give two numbers")
        if self.signal is not None:
            check_choice("signal", self.signal, SIGNALS)


class Person(Actor):
    tackle_wind_up_s = 0.0

    def __init__(self, ground: Ground, me: Puck) -> None:
        super().__init__(ground, me)
        self.power = 0.0
        self._last = Input()
        self._wanted: str | None = None  # the kick whose button was pressed
        self._pressed_s = self._held_s = self._signalled_s = -math.inf

    def control(self, now: Input, now_s: float) -> None:
        """Call before each step of the world."""
        last, self._last = self._last, now
        me, ball = self.me, self.ground.ball
        move, aim = complex(*now.move), complex(*now.aim)
        aim = unit(aim if abs(aim) > _DEAD_ZONE else move if abs(move) > _DEAD_ZONE else me.heading)
        if now.signal and now.signal != last.signal:
            spot = me.place + aim * _POINTED_M if now.spot is None else complex(*now.spot)
            self._signal(now.signal, within(spot, 0.0), now_s)
        if not self.ground.live:
            self._wanted = None
            return
        self.command.move, self.command.face = move, 0j
        passes, shoots = now.passing and not last.passing, now.shooting and not last.shooting
        tackles = now.tackling and not last.tackling
        holder = ball.holder
        if holder is not None and holder.team != me.team:
            tackles |= shoots
        elif passes or shoots:
            self._wanted, self._pressed_s = "shoot" if shoots else "pass", now_s
        if passes and holder is not me and holder is not None and holder.team == me.team:
            self._signal("wave", 0j, now_s)
            self._wanted = None
        held = now.shooting if self._wanted == "shoot" else now.passing
        if held:
            self._held_s = now_s
        elif now_s > self._held_s + _EARLY_S:
            self._wanted = None
        if holder is not me:
            if tackles:
                self._tackle(aim, now_s)
        elif tackles:
            self._wanted = None
            if (act := self.agent.announcing) is not None:
                self.ground.world.cancel(act, "thought better of it")
        elif self._wanted and not self.winding_up:
            self._kick(self._wanted, aim, held, now_s)

    def _signal(self, name: str, spot: complex, now_s: float) -> None:
        if now_s >= self._signalled_s + _SIGNALS_EVERY_S:
            self._signalled_s = now_s
            target = (spot.real, spot.imag) if name in ("point", "reject") else None
            self.ground.world.signal(self.agent, name, target, "")

    def _tackle(self, aim: complex, now_s: float) -> None:
        if self.me.can_lunge(now_s) and not self.winding_up:
            self.lunge = assist.assisted_tackle(self.me, self.ground.ball, aim)
            self.ground.world.begin(self.agent, Intention("tackle", announced=False))

    def _kick(self, action: str, aim: complex, held: bool, now_s: float) -> None:
        ground, me, act = self.ground, self.me, self.agent.announcing
        if action == "shoot":
            self.power = min((now_s - self._pressed_s) / _CHARGE_S, 1.0)
            kick = assist.assisted_shot(me, ground.ball, ground.pucks, aim, self.power)
        else:
            self.power = 0.0
            kick = assist.assisted_pass(me, ground.ball, ground.pucks, aim)
        if act and self.kick and (kick.kind, kick.receiver) != (self.kick.kind, self.kick.receiver):
            ground.world.cancel(act, "aimed elsewhere")
            act = None
        self.intend(kick)
        if act is None:
            receiver = None if kick.receiver is None else ground.names[kick.receiver]
            option = on_the_ball.reassess(kick, Sight(me, ground.pucks), kick.start)
            act = ground.world.begin(
                self.agent, desires.intention(option, self.name, me.team, receiver)
            )
        if not held:
            self._wanted = None
            ground.world.commit(act, "let go of the button")
