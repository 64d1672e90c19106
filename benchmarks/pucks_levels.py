"""How hard each level of Soccer Pucks is for a simulated person. No real person was measured.

python -m benchmarks.pucks_levels [--matches 20] [--team-size 2|3] [--seed 0]
"""

import argparse
import cmath
import math
from collections import deque

from jostle._apps.pucks.bodies import STEP_S
from jostle._apps.pucks.match import Match
from jostle._apps.pucks.person import Input
from jostle._apps.pucks.pitch import END_X, dot, unit, within
from jostle._apps.pucks.settings import LEVELS, Settings
from jostle._apps.pucks.snapshot import Snapshot

_LATE_STEPS = 15  # a quarter of a second
_PRESS_STEPS = 6
_GOAL = complex(END_X)


class Bot:
    """It sees what the page shows, late, and steers in a keyboard's eight directions.

    It expects whatever moves to keep moving, and changes keys ten times a second at most.
    """

    def __init__(self) -> None:
        self._seen: deque[Snapshot] = deque(maxlen=_LATE_STEPS + 3)
        self._steps, self._called_s, self._keys = 0, 0.0, Input()

    def keys(self, now: Snapshot) -> Input:
        self._seen.append(now)
        self._steps += 1
        if self._steps % _PRESS_STEPS == 0 and len(self._seen) == self._seen.maxlen:
            way, button = self._decide(self._seen[0], self._seen[3], complex(*now.pucks[0].place))
            way = cmath.rect(abs(way) > 0.4, round(cmath.phase(way) * 4 / math.pi) * math.pi / 4)
            tapped = {button: not getattr(self._keys, button)} if button else {}
            self._keys = Input((way.real, way.imag), **tapped)
        return self._keys

    def _decide(self, before: Snapshot, seen: Snapshot, me: complex) -> tuple[complex, str]:
        def guess(old: tuple, new: tuple) -> complex:
            return complex(*new) + (complex(*new) - complex(*old)) * _LATE_STEPS / 3

        size, ball = len(seen.pucks) // 2, within(guess(before.ball, seen.ball), 0.2)
        places = [guess(a.place, b.place) for a, b in zip(before.pucks, seen.pucks, strict=True)]
        mates, rivals = places[1:size], places[size:]
        if seen.holder == 0:
            return _with_ball(me, mates, rivals)
        if seen.holder is not None and seen.holder < size:
            free = min(abs(rival - me) for rival in rivals) > 3
            if free and seen.time_s > self._called_s + 3:
                self._called_s = seen.time_s
                return 0j, "passing"
            return complex(min(ball.real + 6, 8), -math.copysign(3.5, ball.imag)) - me, ""
        if seen.holder is None:
            speed = (ball - complex(*seen.ball)) / (_LATE_STEPS * STEP_S)
            return within(ball + speed * min(abs(ball - me) / 12, 0.5), 0.5) - me, ""
        if abs(ball - me) < 1.9:
            return ball - me, "tackling"
        return ball + unit(-_GOAL - ball) - me, ""


def _with_ball(me: complex, mates: list[complex], rivals: list[complex]) -> tuple[complex, str]:
    onward = unit(_GOAL - me)
    if abs(_GOAL - me) < 8:
        return onward, "shooting"
    ahead = [rival for rival in rivals if abs(rival - me) < 4 and dot(rival - me, onward) > 0]
    if not ahead:
        return onward, ""
    for mate in sorted(mates, key=lambda mate: -mate.real):
        if all(abs(r - me) + abs(r - mate) > abs(mate - me) + 1.5 for r in rivals):
            return unit(mate - me), "passing"
    nearest = min(ahead, key=lambda rival: abs(rival - me))
    return unit(onward + onward * math.copysign(1.5, ((me - nearest) / onward).imag) * 1j), ""


def played(settings: Settings) -> tuple[int, int, int, int]:
    """Goals for and against, the person's own goals scored, and how often it got the ball."""
    match, bot, touches, holder = Match(settings), Bot(), 0, None
    while not match.over:
        now = match.snapshot()
        touches += now.holder == 0 != holder
        holder = now.holder
        match.step(bot.keys(now))
    scored = sum(e.kind == "goal" and e.player == 0 and e.team == 0 for e in match.events)
    return *match.result().score, scored, touches


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=20)
    parser.add_argument("--team-size", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for level in LEVELS:
        seeds = range(options.seed, options.seed + options.matches)
        rows = [
            played(Settings(options.team_size, seed=s, person=True, level=level)) for s in seeds
        ]
        won, lost = sum(row[0] > row[1] for row in rows), sum(row[0] < row[1] for row in rows)
        ours, theirs, own, touches = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(
            f"{level}: won {won} and lost {lost} of {len(rows)}; a match ends {ours:.1f} to "
            f"{theirs:.1f}, and the person gets the ball {touches:.0f} times and scores {own:.1f}",
            flush=True,
        )
