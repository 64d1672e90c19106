"""Where touches land, and penetration, in one posed frame."""

from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.box_tree import refit
from jostle._judge.measures.queries import deepest_vertex, patch_centre
from jostle._judge.measures.surface import Surface, cylinder_of, place_on

PENETRATING_H = 0.015

_DEPTH_LEAST_H = 0.005  # well inside that limit, so it saves time and changes no verdict


@dataclass(frozen=True, eq=False)
class Contacts:
    """What each arm does in each sample. The first two axes are (samples, left and right)."""

    gap_h: Floats
    """(..., parts): from the hand to the part's surface; infinite where it was not looked for.
    A gap under 0.002 may be smaller still."""
    along: Floats
    """(..., parts): where the hand lands, as a share of the part's length; NaN if it does not."""
    around_deg: Floats
    """(..., parts): the same place as an angle from the part's front."""
    on_head: Floats
    """(..., 3): the place on the head, from its middle: up, ahead and aside, in its own radii.
    It is well short of 1 if the hand goes through the head and so lands on both sides."""
    depth_h: Floats
    """How far inside the trunk the deepest hand or forearm vertex is; 0 if under 0.005."""
    depth_in: Ints
    """The trunk `Part` nearest to that vertex, or -1."""
    depth_by: Ints
    """That vertex's own `Part`, or -1."""

    @property
    def penetrating(self) -> Bools:
        return self.depth_h > PENETRATING_H


def no_contacts(samples: int) -> Contacts:
    """A table for the two functions below to fill."""
    arms, pairs = (samples, 2), (samples, 2, len(Part))
    return Contacts(
        np.full(pairs, np.inf),
        np.full(pairs, np.nan),
        np.full(pairs, np.nan),
        np.full((*arms, 3), np.nan),
        np.zeros(arms),
        np.full(arms, -1),
        np.full(arms, -1),
    )


def record_places(
    into: Contacts,
    sample: int,
    surface: Surface,
    positions: Floats,
    nearest: Ints,
    landing_h: float,
) -> None:
    """Where each hand lands whose gap is under `landing_h`, given its (2, parts) nearest vertex."""
    for side, part in np.argwhere(into.gap_h[sample] < landing_h).tolist():
        tree = surface.part_trees[part]
        refit(tree, positions)
        patch = np.append(surface.even_hands[side], nearest[side, part])
        centre = patch_centre(tree, positions, patch, landing_h * surface.height_m, surface.tposed)
        place = place_on(surface, Part(part), centre)
        into.along[sample, side, part], into.around_deg[sample, side, part] = place
        if part == Part.HEAD:
            frame = surface.part_frames[part]
            across = frame[2:] @ (centre - frame[0]) / cylinder_of(surface, Part.HEAD)[1]
            into.on_head[sample, side] = 2.0 * place[0] - 1.0, *across


def record_depths(into: Contacts, sample: int, surface: Surface, positions: Floats) -> None:
    """Each arm's deepest hand or forearm vertex inside the trunk."""
    refit(surface.trunk, positions)
    for side, vertices in enumerate(surface.lower_arms):
        depth_m, vertex, triangle = deepest_vertex(
            surface.trunk, surface.trunk_rim, positions, vertices, _DEPTH_LEAST_H * surface.height_m
        )
        if vertex >= 0:
            into.depth_h[sample, side] = depth_m / surface.height_m
            into.depth_in[sample, side] = surface.trunk_parts[triangle]
            into.depth_by[sample, side] = surface.parts[vertex]
