"""Wrinkles as ordinary morph weights in a character's clips."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from jostle._cloth.fit import Wrinkles, played
from jostle._cloth.morph_weights import limit
from jostle._cloth.region import Gains, is_wrinkle
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.transform import LazyClips, added_names


def baked(
    wrinkles: Wrinkles, gains: Gains | None = None, max_active: int | None = None
) -> Character:
    """The character with every clip animating its wrinkles."""
    character = wrinkles.character
    clips = LazyClips(
        character.clips, lambda name: baked_clip(wrinkles, character.clips[name], gains, max_active)
    )
    clips.added = added_names(character)
    return replace(character, clips=clips)


def baked_clip(
    wrinkles: Wrinkles, clip: Clip, gains: Gains | None = None, max_active: int | None = None
) -> Clip:
    """Any weights that the clip had for wrinkles are dropped."""
    driver, character = wrinkles.driver, wrinkles.character
    weights = played(driver, character, clip)[1]
    if gains is not None:
        shares = gains(character, wrinkles.regions, clip, _highest(wrinkles, weights))
        weights *= shares[:, driver.regions]
    if max_active is not None:
        limit(weights, driver.heights_m, max_active)
        _limit_between_keys(weights, max_active)
    slots = {name: slot for slot, name in enumerate(wrinkles.targets)}
    keys = dict.fromkeys(key for mesh in character.meshes for key in mesh.morphs if key[1] in slots)
    weights = weights[:, [slots[name] for _, name in keys]]
    kept = {key: slot for slot, key in enumerate(clip.morphed) if not is_wrinkle(key)}
    if kept:
        weights = np.hstack([clip.weights[:, list(kept.values())], weights])
    return replace(clip, morphed=(*kept, *keys), weights=weights.astype(np.float32))


def heights_m(wrinkles: Wrinkles, clip: Clip) -> Floats:
    """(frames, regions): the highest fold on each control curve."""
    return _highest(wrinkles, played(wrinkles.driver, wrinkles.character, clip)[1])


def _highest(wrinkles: Wrinkles, weights: Floats) -> Floats:
    starts = np.searchsorted(wrinkles.driver.regions, np.arange(len(wrinkles.regions)))
    return np.asarray(np.maximum.reduceat(weights * wrinkles.driver.heights_m, starts, axis=1))


def _limit_between_keys(weights: Floats, most: int) -> None:
    """Between two keys the targets of both are active, so a newcomer may have to wait a frame."""
    for before, now in pairwise(weights):
        new = np.flatnonzero((now > 0.0) & (before == 0.0))
        room = most - np.count_nonzero(before)
        now[new[np.argsort(-now[new])][room:]] = 0.0
