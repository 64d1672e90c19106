"""Without the ball: which job is mine now, and the move that does it."""

from dataclasses import dataclass

from jostle._pucks import bodies, positions
from jostle._pucks.bodies import Ball, Kick, Puck
from jostle._pucks.pitch import dot, goal_of, unit
from jostle._pucks.sight import Sight

_DANGER_M = 13.0


@dataclass(frozen=True, slots=True)
class Job:
    """`name` is fetch, receive, support, cover, press, cut-out, mark or guard."""

    name: str
    place: complex

    def move(self, me: Puck) -> complex:
        hurried = self.name in ("fetch", "press")
        return unit(self.place - me.place) if hurried else bodies.toward(me, self.place)


def choose_job(sight: Sight, ball: Ball, last: Job, announced: Kick | None) -> Job:
    me, holder = sight.me, ball.holder
    if holder is None:
        return _loose(sight, ball, last)
    if holder.team != me.team:
        return _defend(sight, ball, holder, last, announced)
    if announced is not None and announced.receiver == me.index:
        return Job("receive", announced.target)
    return _attack(sight, ball.place, holder.index, last)


def _loose(sight: Sight, ball: Ball, last: Job) -> Job:
    me, path = sight.me, bodies.ball_path(ball)
    mine_s, place = bodies.meeting(me, path)
    first_s, first, there = mine_s - 0.15 * (last.name in ("fetch", "receive")), me, place
    for mate in sight.mates:
        time_s, spot = bodies.meeting(mate, path)
        # Nobody leaves the ball to a teammate who is not going for it.
        if abs(spot - mate.place) > 2.0 and dot(mate.velocity, spot - mate.place) <= 0:
            time_s += 0.4 + 1.0 / max(abs(ball.velocity), 0.2)
        if time_s < first_s:
            first_s, first, there = time_s, mate, spot
    if first is me:
        return Job("fetch" if abs(place - me.place) > 0.5 else "receive", place)
    if all(bodies.meeting(rival, path)[0] > first_s + 0.1 for rival in sight.rivals):
        return _attack(sight, there, first.index, last)
    return _hold_back(sight, there, first.index, -1)


def _attack(sight: Sight, ball: complex, busy: int, last: Job) -> Job:
    me = sight.me
    if len(sight.mates) > 1 and positions.is_last(sight, busy):
        return Job("cover", positions.cover(me.team, ball))
    kept = last.place if last.name == "support" else me.place
    return Job("support", positions.find_space(sight, ball, kept))


def _defend(sight: Sight, ball: Ball, holder: Puck, last: Job, announced: Kick | None) -> Job:
    me, home = sight.me, goal_of(sight.me.team)
    ahead = ball.place + unit(home - ball.place) * 1.5

    def cost(puck: Puck) -> float:
        keen = puck is me and last.name == "press"
        return abs(puck.place - ahead) - 0.5 * keen + 2.0 * (puck.stumble_until_s > sight.now_s)

    presser = min([me, *sight.mates], key=cost)
    if presser is me:
        return Job("press", positions.press(me, ball))
    job = _hold_back(sight, ball.place, presser.index, holder.index)
    if announced is not None and (job.name == "mark" or announced.kind == "shot"):
        spot = positions.cut_out(me, ball.place, announced.target)
        if abs(spot - me.place) < 5.0:
            return Job("cut-out", spot)
    return job


def _hold_back(sight: Sight, ball: complex, busy: int, holder: int) -> Job:
    team = sight.me.team
    alone, in_danger = len(sight.mates) < 2, abs(ball - goal_of(team)) < _DANGER_M
    if not (in_danger if alone else positions.is_last(sight, busy)):
        place = positions.mark(sight, ball, holder)
        if place is not None:
            return Job("mark", place)
    return Job("guard", positions.guard(team, ball))
