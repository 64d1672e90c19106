"""All of a take's supports, by name."""

from collections import Counter
from dataclasses import replace

import numpy as np

from jostle._body.grounding import SAMPLE_HZ, frames_at
from jostle._body.grounding.undersides import undersides_of
from jostle._contact.supports.flights import flights_in, with_footrests
from jostle._contact.supports.performance import Performance
from jostle._contact.supports.seats import seats_in
from jostle._contact.supports.tables import tables_in
from jostle._contact.supports.values import Support
from jostle._core.arrays import Bools
from jostle._core.character import Character
from jostle._core.clip import Clip

_SHORTEST_S = 0.5


def supports_in(character: Character, clip: Clip, floor_m: float) -> list[Support]:
    """Of a grounded clip, in the order of their first use, by which each kind is numbered."""
    if clip.duration_s < _SHORTEST_S:
        return []
    frames = frames_at(clip, SAMPLE_HZ)
    body = undersides_of(character, clip, frames, floor_m)
    take, times_s = Performance(character, clip, frames, floor_m, body), frames / clip.fps

    def in_use(supports: list[Support]) -> Bools:
        spans_s = np.reshape([span for each in supports for span in each.spans_s], (-1, 2, 1))
        return np.asarray(((times_s >= spans_s[:, 0]) & (times_s <= spans_s[:, 1])).any(axis=0))

    seats = seats_in(take)
    flights = flights_in(take, in_use(seats))
    tables = tables_in(take, in_use(seats), in_use([f for f in flights if f.kind == "ladder"]))
    counts: Counter[str] = Counter()
    named = []
    for support in sorted(
        [*with_footrests(seats, flights), *tables], key=lambda each: each.spans_s[0]
    ):
        counts[support.kind] += 1
        named.append(replace(support, name=f"{support.kind} {counts[support.kind]}"))
    return named
