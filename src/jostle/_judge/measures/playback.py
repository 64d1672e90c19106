"""An animated humanoid, played back for measuring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin import with_skin
from jostle._body.roles import LIMB_BONES
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip, frames_at, world_poses
from jostle._core.series import blocks
from jostle._core.skeleton import Pose
from jostle._core.skinning import skin, some_vertices
from jostle._judge.measures.gaps import Player, player_of
from jostle._judge.measures.surface import Surface

_TRACKED = (*dict.fromkeys(role for bone in LIMB_BONES for role in bone), "head", "hips")


@dataclass(frozen=True, eq=False)
class AnimatedBody:
    character: Character
    """A humanoid with a skin."""
    clip: Clip

    @property
    def times_s(self) -> Floats:
        return np.arange(self.clip.frames) / self.clip.fps

    def on(self, surface: Surface) -> Player:
        return player_of(self.character, self.clip, surface.skin_tree)


@dataclass(frozen=True, eq=False)
class Tracks:
    """Where the ends of the eight limb bones are, and the head and hips, frame by frame."""

    positions_h: Floats
    """(frames, 14, 3), in body heights."""
    fps: float

    def of(self, roles: Sequence[str]) -> Floats:
        """(frames, roles, 3)."""
        return self.positions_h[:, [_TRACKED.index(role) for role in roles]]

    def speeds(self, roles: Sequence[str]) -> Floats:
        """(frames, roles): heights a second to the next frame; the last repeats the one before."""
        steps = np.linalg.norm(np.diff(self.of(roles), axis=0), axis=-1) * self.fps
        return np.vstack([steps, steps[-1:] if len(steps) else np.zeros((1, len(roles)))])

    def bone_directions(self) -> Floats:
        """(frames, 8, 3), in the order of `LIMB_BONES`."""
        starts, ends = zip(*LIMB_BONES, strict=True)
        return quat.unit(self.of(ends) - self.of(starts))


def take_of(character: Character, clip: str | None) -> AnimatedBody:
    """The named or default clip. A bare skeleton gets the mannequin's skin."""
    humanoid_of(character)
    chosen = character.clips[clip_name(character, clip)]
    return AnimatedBody(with_skin(character), chosen)


def tracks_of(take: AnimatedBody, times_s: Floats, fps: float) -> Tracks:
    """The limb joints at these times, which are 1 / fps apart."""
    humanoid = humanoid_of(take.character)
    joints = [humanoid.roles[role] for role in _TRACKED]
    places = [world.translations[:, joints] for world in world_blocks(take, times_s)]
    return Tracks(np.concatenate(places) / humanoid.height_m, fps)


def skins_of(
    take: AnimatedBody, surface: Surface, times_s: Floats, only: Ints | None = None
) -> Iterator[Floats]:
    """The surface's (vertices, 3), or only those of some vertices, at each of these times."""
    mesh = surface.mesh if only is None else some_vertices(surface.mesh, only)
    for world in world_blocks(take, times_s):
        for frame in range(len(world.translations)):
            yield skin(mesh, world[frame])


def world_blocks(take: AnimatedBody, times_s: Floats) -> Iterator[Pose]:
    for block in blocks(len(times_s)):
        yield world_poses(take.character.skeleton, *frames_at(take.clip, times_s[block]))
