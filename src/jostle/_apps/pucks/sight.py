"""What one player knows of where the others are."""

from collections.abc import Sequence
from dataclasses import replace

from jostle._apps.pucks.bodies import Puck
from jostle._apps.pucks.pitch import dot, within

_FIELD_COSINE = -0.17  # 100 degrees to either side
_FELT_M = 2.0
_GLANCE_EVERY_S = 1.2
_GUESSED_S = 0.5


class Sight:
    """A player sees ahead, and glances behind now and then. Everyone knows where the ball is.

    `mates` and `rivals` are beliefs: someone out of sight is thought to have run on for a moment.
    """

    def __init__(self, me: Puck, pucks: Sequence[Puck]) -> None:
        self.me = me
        self._pairs = [(puck, replace(puck)) for puck in pucks if puck is not me]
        self.mates = [belief for _, belief in self._pairs if belief.team == me.team]
        self.rivals = [belief for _, belief in self._pairs if belief.team != me.team]
        self._seen_s = [0.0] * len(pucks)
        self.now_s = self._glance_s = 0.0
        self.leading = False

    def look(self, now_s: float, noticed: Sequence[bool]) -> None:
        """`noticed` says, by index, who draws the eye wherever they are."""
        me, elapsed_s = self.me, now_s - self.now_s
        self.now_s = now_s
        glancing = now_s >= self._glance_s
        if glancing:
            self._glance_s = now_s + _GLANCE_EVERY_S
        for puck, belief in self._pairs:
            gap = puck.place - me.place
            far_m = abs(gap)
            ahead = dot(gap, me.heading) > _FIELD_COSINE * far_m
            if glancing or ahead or far_m < _FELT_M or noticed[puck.index]:
                belief.place, belief.velocity = puck.place, puck.velocity
                belief.stumble_until_s = puck.stumble_until_s
                self._seen_s[puck.index] = now_s
            elif now_s - self._seen_s[puck.index] < _GUESSED_S:
                belief.place = within(belief.place + belief.velocity * elapsed_s, 0.5)

    def look_round(self) -> None:
        """Take in everyone at the next look."""
        self._glance_s = 0.0

    def mate(self, index: int) -> Puck:
        return next(mate for mate in self.mates if mate.index == index)
