"""Two characters against each other, on their real skins. See docs/reference/measures.md."""

from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.box_tree import refit
from jostle._judge.measures.contact import PENETRATING_H
from jostle._judge.measures.figures import Tally, tally
from jostle._judge.measures.gaps import KEPT_H, TOUCH_H, gaps_h, within_reach
from jostle._judge.measures.playback import AnimatedBody, skins_of
from jostle._judge.measures.queries import deepest_vertex
from jostle._judge.measures.surface import FEET, FOREARMS, HANDS, TRUNK, UPPER_ARMS, Surface

_TOUCHABLE = np.array([part not in FEET for part in Part])
_GROUPS = (*zip(UPPER_ARMS, FOREARMS, HANDS, strict=True), (*TRUNK, *FEET))
_LEAST_H = 0.005

Member = tuple[AnimatedBody, Surface]


@dataclass(frozen=True, eq=False)
class Meeting:
    """The first two axes are (samples, body). Lengths are in the shorter body's height."""

    height_m: float
    gap_h: Floats
    """(..., hand, partner's `Part`); infinite where it is wider than a kept touch."""
    depth_h: Floats
    """(..., left arm, right arm, the rest): the deepest vertex inside the partner's trunk."""
    depth_by: Ints
    """That vertex's `Part`, or -1."""
    depth_in: Ints
    """The partner's `Part` that is nearest to it, or -1."""

    @property
    def touched(self) -> Bools:
        return self.gap_h < TOUCH_H

    @property
    def penetrating(self) -> Bools:
        """(samples, body, arm). A trunk or leg that is inside counts against both arms."""
        inside = self.depth_h > PENETRATING_H
        return inside[..., :2] | inside[..., 2:]


def meeting_of(members: tuple[Member, Member], times_s: Floats) -> Meeting:
    """The two must have surfaces of their own, though they be the same character."""
    height_m, groups = min(surface.height_m for _, surface in members), (len(times_s), 2, 3)
    gaps = np.full((len(times_s), 2, 2, len(Part)), np.inf)
    found = Meeting(height_m, gaps, np.zeros(groups), np.full(groups, -1), np.full(groups, -1))
    players = [take.on(surface) for take, surface in members]
    near = np.flatnonzero(within_reach(players[0], players[1], times_s))
    if not len(near):
        return found
    times_s = times_s[near]
    for who in range(2):
        gaps[near, who] = gaps_h(players[who], players[1 - who], times_s, _TOUCHABLE, KEPT_H)[0]
    for sample, *positions in zip(near, *(skins_of(*m, times_s) for m in members), strict=True):
        for who in range(2):
            pair = members[who][1], positions[who], members[1 - who][1], positions[1 - who]
            _record(found, (sample, who), *pair)
    return found


def partner_figures(source: Meeting, result: Meeting) -> tuple[Tally, Tally]:
    """The share of the source's touches that are kept, and that of samples which penetrate."""
    landed = (source.touched & (result.gap_h < KEPT_H)).any(axis=-1) & ~result.penetrating
    return tally(landed[source.touched.any(axis=-1)]), tally(result.penetrating)


def _record(
    into: Meeting, at: tuple[int, int], ours: Surface, own: Floats, theirs: Surface, other: Floats
) -> None:
    reach_m = KEPT_H * into.height_m
    both = np.concatenate([other, own])  # the partner's trees index the first of these
    near = _within(own, other, reach_m)
    if not near.any():
        return
    refit(theirs.trunk, both)
    for group, parts in enumerate(_GROUPS):
        vertices = np.flatnonzero(near & np.isin(ours.parts, parts)) + len(other)
        depth_m, vertex, triangle = deepest_vertex(
            theirs.trunk, theirs.trunk_rim, both, vertices, _LEAST_H * into.height_m
        )
        if vertex >= 0:
            into.depth_h[*at, group] = depth_m / into.height_m
            into.depth_by[*at, group] = ours.parts[vertex - len(other)]
            into.depth_in[*at, group] = theirs.trunk_parts[triangle]


def _within(points: Floats, others: Floats, reach_m: float) -> Bools:
    is_within = np.ones(len(points), dtype=bool)
    for ours, theirs in zip(points.T, others.T, strict=True):  # numpy is slow across short rows
        is_within &= (ours >= theirs.min() - reach_m) & (ours <= theirs.max() + reach_m)
    return is_within
