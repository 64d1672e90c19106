"""The few paths from which a push on a body is read."""

import math
from dataclasses import dataclass

import numpy as np

from jostle._body.mass import Sex, mass_model, mass_points
from jostle._body.roles import SIDES
from jostle._body.sizes import leg_length_m
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, world_blocks
from jostle._judge.push.levels import ADULT_LEG_M, direction_of


@dataclass(frozen=True, eq=False)
class Track:
    """A body over time, from its joints or from markers. Positions are world metres."""

    fps: float
    leg_m: float
    centre_m: Floats
    """(frames, 3): the centre of mass."""
    upper_m: Floats
    """(frames, points, 3): the chest and the head, which flinch."""
    feet_m: Floats
    """(frames, points, 3): heels and toe tips. Markers may give none."""
    leftward: Floats
    """(frames, 3): across the hips and shoulders."""

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.centre_m)) / self.fps

    @property
    def duration_s(self) -> float:
        return (len(self.centre_m) - 1) / self.fps

    @property
    def pace(self) -> float:
        """Its speeds and times, beside an adult's."""
        return math.sqrt(self.leg_m / ADULT_LEG_M)

    def frame_at(self, time_s: float) -> int:
        """The last frame that is not after this time."""
        return min(max(int(time_s * self.fps + 1e-6), 0), len(self.centre_m) - 1)

    def facing_deg(self, time_s: float) -> float:
        """The world bearing of the body's front, over the moment that leads up to this time."""
        frames = slice(self.frame_at(time_s - 0.1), self.frame_at(time_s) + 1)
        return direction_of(self.leftward[frames].mean(axis=0), 90.0)


def track_of(character: Character, clip: Clip, sex: Sex = "male") -> Track:
    roles, model = humanoid_of(character).roles, mass_model(character, sex)
    segments = np.array(model.segments)
    hips, shoulders = ([roles[s + bone] for s in SIDES] for bone in ("UpperLeg", "UpperArm"))
    blocks = []
    for world in world_blocks(character.skeleton, clip):
        at, points = world.translations, mass_points(model, world)
        upper = [at[:, shoulders].mean(axis=1), points[:, segments == "head"].mean(axis=1)]
        across = [quat.unit(at[:, left] - at[:, right]) for left, right in (hips, shoulders)]
        feet = points[:, segments == "foot"]
        blocks.append((model.shares @ points, np.stack(upper, 1), feet, across[0] + across[1]))
    paths = (np.concatenate(each) for each in zip(*blocks, strict=True))
    return Track(clip.fps, leg_length_m(character), *paths)
