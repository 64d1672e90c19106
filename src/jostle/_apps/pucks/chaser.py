"""The baseline: everybody runs for the ball, and whoever has it makes for goal and shoots.

A chaser has an agent's body, reactions, wind-ups, eye for a rolling ball, dribble, tackle and aim.
It never passes, marks or keeps goal.
"""

from jostle._apps.pucks import bodies, chances, positions
from jostle._apps.pucks.bodies import Ball, Command, Kick, Puck
from jostle._apps.pucks.pitch import goal_of, unit

_RANGE_M = 9.0
_PATIENCE_S = 3.0
_PINNED_S, _PROGRESS_M = 2.5, 5.0


class Chaser:
    def __init__(self, me: Puck, pucks: list[Puck], ball: Ball) -> None:
        self.me, self.command = me, Command()
        self._ball = ball
        self._rivals = [puck for puck in pucks if puck.team != me.team]
        self._others = [puck for puck in pucks if puck is not me]
        self._spot, self._since_s = ball.place, 0.0
        self._kick: Kick | None = None
        self._lunge = 0j
        self._due_s = 0.0

    def think(self, now_s: float) -> None:
        me, ball, command = self.me, self._ball, self.command
        if abs(ball.place - self._spot) > _PROGRESS_M:
            self._spot, self._since_s = ball.place, now_s
        if self._due_s:
            return
        command.face = 0j
        if ball.holder is me:
            goal = goal_of(1 - me.team)
            command.move = unit(chances.best_dribble(me, self._rivals, now_s).target - me.place)
            in_range, pinned = abs(goal - me.place) < _RANGE_M, now_s > self._since_s + _PINNED_S
            if in_range or pinned or now_s > ball.taken_s + _PATIENCE_S:
                target = chances.best_shot(ball.place, me.team, self._rivals).target
                if pinned and not in_range:  # out of a scrum, by any way that nobody blocks
                    target = chances.clearance(ball.place, me.team, self._others).target
                self._kick = Kick("shot", ball.place, target, bodies.SHOT_SPEED)
                self._due_s = now_s + bodies.KICK_WIND_UP_S
                command.face = target - me.place
        elif ball.holder is None:
            command.move = unit(bodies.meeting(me, bodies.ball_path(ball))[1] - me.place)
        elif ball.holder.team == me.team:
            # Alongside, where it neither blocks its teammate nor loses the ball from reach.
            command.move = bodies.toward(me, ball.place + unit(me.place - ball.place) * 2.5)
        else:
            command.move = unit(positions.press(me, ball) - me.place)
            self._lunge = positions.lunge(me, ball, now_s)
            self._due_s = now_s + bodies.TACKLE_WIND_UP_S if self._lunge else 0.0

    def stop(self) -> None:
        self._kick, self._lunge, self._due_s = None, 0j, 0.0

    def act(self, now_s: float) -> None:
        if self._due_s and now_s >= self._due_s:
            self.command.kick, self.command.tackle = self._kick, self._lunge
            self.stop()
