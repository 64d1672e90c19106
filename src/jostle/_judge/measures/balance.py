"""Whether a body's weight is over its feet."""

import numpy as np

from jostle._body.mass import centre_of_mass, mass_model
from jostle._core.arrays import Bools, Floats
from jostle._core.clip import frames_at, world_poses
from jostle._judge.measures.ground import ON_FLOOR_H
from jostle._judge.measures.playback import AnimatedBody, skins_of
from jostle._judge.measures.source import Source
from jostle._judge.measures.surface import Surface

STANDING_H = 0.03
"""A source whose weight is further than this outside its feet sits, leans or is in mid stride."""

_ANGLES = np.radians(np.arange(0, 360, 3))
_WAYS = np.stack([np.cos(_ANGLES), np.zeros(len(_ANGLES)), np.sin(_ANGLES)])


def off_balance_h(result: AnimatedBody, surface: Surface, source: Source) -> Floats:
    """(samples,): how much further outside its feet the centre of mass is than the source's.

    NaN unless the source stands: on its soles alone, and with its weight near them.
    """
    times_s, is_down = source.take.times_s[source.frames], source.supports_h <= ON_FLOOR_H
    planted = is_down[:, :2] & ~is_down[:, 2:].any(axis=1, keepdims=True)
    theirs = _outside_h(source.take, source.surface, times_s, planted)
    further = np.maximum(_outside_h(result, surface, times_s, planted) - theirs, 0.0)
    return np.where(theirs <= STANDING_H, further, np.nan)


def _outside_h(take: AnimatedBody, surface: Surface, times_s: Floats, planted: Bools) -> Floats:
    """From the centre of mass to the convex hull of the planted feet, seen from above."""
    world = world_poses(take.character.skeleton, *frames_at(take.clip, times_s))
    edges = np.full((len(times_s), len(_ANGLES)), -np.inf)
    for side, foot in enumerate(surface.supports[:2]):
        samples = np.flatnonzero(planted[:, side] & bool(len(foot)))
        for sample, points in zip(
            samples, skins_of(take, surface, times_s[samples], foot), strict=True
        ):
            edges[sample] = np.maximum(edges[sample], (points @ _WAYS).max(axis=0))
    beyond = centre_of_mass(mass_model(take.character), world) @ _WAYS - edges
    outside_m = np.maximum(beyond.max(axis=1), 0.0)
    return np.where(np.isfinite(outside_m), outside_m / surface.height_m, np.nan)
