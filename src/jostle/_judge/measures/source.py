"""What a source performance does, found once and compared with any number of results."""

from dataclasses import dataclass

import numpy as np

from jostle._body.floor import floor_height
from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._judge.measures.contact import Contacts, no_contacts, record_places
from jostle._judge.measures.gaps import TOUCH_H, gaps_h
from jostle._judge.measures.ground import leg_length_h, support_heights_h
from jostle._judge.measures.playback import AnimatedBody, Tracks, skins_of, take_of, tracks_of
from jostle._judge.measures.surface import SUPPORTS, TOUCHABLE, Surface, surface_of

_TOUCHABLE = np.array([[part in parts for part in Part] for parts in TOUCHABLE])


@dataclass(frozen=True, eq=False)
class Source:
    take: AnimatedBody
    tracks: Tracks
    """At every frame."""
    frames: Ints
    """(samples,): the frames at which the skin was looked at."""
    contacts: Contacts
    """Its touches; depths are not looked for."""
    supports_h: Floats
    """(samples, supports): above the source's own floor."""
    leg_length_h: float
    surface: Surface
    floor_m: float

    @property
    def touched(self) -> Bools:
        """(samples, 2, parts)."""
        return self.contacts.gap_h < TOUCH_H


def analyse_source(
    character: Character,
    *,
    clip: str | None = None,
    rate_hz: float | None = None,
    surface: Surface | None = None,
) -> Source:
    """Find a performance's touches and supports, in every frame or about `rate_hz` a second."""
    take = take_of(character, clip)
    surface, frames = surface or surface_of(take.character), sampled_frames(take, rate_hz)
    contacts, heights = no_contacts(len(frames)), np.empty((len(frames), len(SUPPORTS)))
    player, times_s = take.on(surface), take.times_s[frames]
    contacts.gap_h[:], nearest = gaps_h(player, player, times_s, _TOUCHABLE, TOUCH_H)
    for sample, positions in enumerate(skins_of(take, surface, times_s)):
        record_places(contacts, sample, surface, positions, nearest[sample], TOUCH_H)
        heights[sample] = support_heights_h(surface, positions)
    floor_m = floor_height(take.character, take.clip)
    heights -= floor_m / surface.height_m
    tracks = tracks_of(take, take.times_s, take.clip.fps)
    leg_h = leg_length_h(take.character)
    return Source(take, tracks, frames, contacts, heights, leg_h, surface, floor_m)


def sampled_frames(take: AnimatedBody, rate_hz: float | None) -> Ints:
    """Every frame, or every so many frames to come near the rate."""
    if rate_hz is not None and not rate_hz > 0:
        raise JostleError(f"the rate is {rate_hz}; give a number of samples a second above 0")
    step = 1 if rate_hz is None else max(round(take.clip.fps / rate_hz), 1)
    return np.arange(0, take.clip.frames, step)
