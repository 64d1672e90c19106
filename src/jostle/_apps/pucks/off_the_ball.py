"""Without the ball: which job is mine now, and the move that does it."""

import math
from dataclasses import dataclass

from jostle._apps.pucks import bodies, positions
from jostle._apps.pucks.bodies import Ball, Kick, Puck
from jostle._apps.pucks.pitch import dot, goal_of, unit
from jostle._apps.pucks.sight import Sight


@dataclass(frozen=True, slots=True)
class Job:
    """`name` is fetch, receive, support, cover, press, cut-out, mark or guard."""

    name: str
    place: complex
    wins_in_s: float = math.inf  # when it will have a loose ball that no rival can reach first

    def move(self, me: Puck) -> complex:
        return (
            unit(self.place - me.place) if self.name == "fetch" else bodies.toward(me, self.place)
        )


def choose_job(sight: Sight, ball: Ball, last: Job, announced: Kick | None) -> Job:
    """`announced` is a kick of either side that this player has seen pointed out."""
    me, holder = sight.me, ball.holder
    if holder is None:
        job = _loose(sight, ball, last)
    elif holder.team != me.team:
        job = _defend(sight, ball, holder, last)
    else:
        job = _attack(sight, ball.place, holder.index, last)
    if announced is None or job.name in ("fetch", "receive", "press"):
        return job
    if announced.receiver == me.index:
        return Job("receive", announced.target)
    if job.name == ("guard" if announced.kind == "shot" else "mark"):
        spot = positions.cut_out(me, announced.start, announced.target)
        return Job("cut-out", spot) if abs(spot - me.place) < 5.0 else job
    return job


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
    ours = all(bodies.meeting(rival, path)[0] > first_s + 0.15 for rival in sight.rivals)
    if first is me:
        name = "fetch" if abs(place - me.place) > 0.5 else "receive"
        return Job(name, place, mine_s if ours and sight.now_s > me.no_touch_until_s else math.inf)
    return (
        _attack(sight, there, first.index, last)
        if ours
        else _hold_back(sight, there, first.index, -1)
    )


def _attack(sight: Sight, ball: complex, busy: int, last: Job) -> Job:
    """One of three stays back. One of two does while they lead."""
    if (len(sight.mates) > 1 or sight.leading) and positions.is_last(sight, busy):
        return Job("cover", positions.cover(sight, ball))
    kept = last.place if last.name == "support" else sight.me.place
    return Job("support", positions.find_space(sight, ball, kept))


def _defend(sight: Sight, ball: Ball, holder: Puck, last: Job) -> Job:
    """The nearest presses, though the last line of defence is slow to leave its goal."""
    me, home = sight.me, goal_of(sight.me.team)
    ahead = ball.place + unit(home - ball.place) * 1.5
    keeper = min([me, *sight.mates], key=lambda puck: abs(puck.place - home))

    reluctance_m = 3.0 if len(sight.mates) > 1 else 12.0  # in a pair, nobody would take over

    def cost(puck: Puck) -> float:
        keen = puck is me and last.name == "press"
        down = puck.stumble_until_s > sight.now_s
        return abs(puck.place - ahead) - 0.5 * keen + 2.0 * down + reluctance_m * (puck is keeper)

    presser = min([me, *sight.mates], key=cost)
    if presser is me:
        return Job("press", positions.press(me, ball))
    return _hold_back(sight, ball.place, presser.index, holder.index)


def _hold_back(sight: Sight, ball: complex, busy: int, holder: int) -> Job:
    if not positions.is_last(sight, busy):
        place = positions.mark(sight, ball, holder)
        if place is not None:
            return Job("mark", place)
    return Job("guard", positions.guard(sight.me.team, ball))
