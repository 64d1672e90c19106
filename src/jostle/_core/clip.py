"""Clips: evenly sampled animation of a skeleton."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.mesh import MorphKey
from jostle._core.series import blocks, interpolated
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, repeated
from jostle._core.touch import Hold, Making, Touch

_BLOCK_FRAMES = 2048  # bounds the temporaries on long takes


@dataclass(frozen=True, eq=False)
class Clip:
    """Parent-relative transforms at even steps from time 0. Joints not listed stay at rest."""

    fps: float
    rotated: Ints
    """(rotated joints,): indices into the skeleton."""
    rotations: Floats
    """(frames, rotated joints, 4), xyzw, float32."""
    moved: Ints
    """(moved joints,): indices into the skeleton."""
    translations: Floats
    """(frames, moved joints, 3), metres, float32."""
    morphed: tuple[MorphKey, ...] = ()
    """The morph targets that it animates. Others keep their rest weights."""
    weights: Floats = field(default_factory=lambda: np.zeros((0, 0), dtype=np.float32))
    """(frames, morphed), float32. With nothing morphed it may have any number of rows."""
    touches: tuple[Touch, ...] = ()
    """What the contact method found when it made the clip. A part of a clip has none."""
    labels: Mapping[str, float] = field(default_factory=dict)
    """What its maker knew that the motion does not show, such as a push's `level`."""
    travel_m: Floats | None = None
    """(frames, 2): the world x and z taken out to make it play in place. A part has none."""
    making: Making | None = None
    """None unless jostle retargeted it, or wrote it to the file that it was read from."""
    holds: tuple[Hold, ...] = ()
    """What a stage had it grab and touch. A part has none."""

    @property
    def frames(self) -> int:
        return len(self.rotations)

    @property
    def loops(self) -> bool:
        """Whether jostle made it as a loop."""
        return "loop" in self.labels

    @property
    def duration_s(self) -> float:
        """Seconds from the first frame to the last."""
        return (self.frames - 1) / self.fps


def clip_from_poses(skeleton: Skeleton, poses: Pose, fps: float) -> Clip:
    """A clip of (frames, joints) poses, without the joints that never leave their rest."""
    rest = skeleton.rest
    rotated = np.flatnonzero((np.abs(poses.rotations - rest.rotations) > 1e-7).any(axis=(0, 2)))
    moved = np.flatnonzero((np.abs(poses.translations - rest.translations) > 1e-7).any(axis=(0, 2)))
    rotations = np.ascontiguousarray(poses.rotations[:, rotated], dtype=np.float32)
    translations = np.ascontiguousarray(poses.translations[:, moved], dtype=np.float32)
    return Clip(fps, rotated, rotations, moved, translations)


def poses(skeleton: Skeleton, clip: Clip, frames: slice | Ints = slice(None)) -> Pose:
    """Some frames of a clip as (frames, joints) poses. Take a long clip a block at a time."""
    keyed = clip.rotations[frames]
    pose = repeated(skeleton.rest, len(keyed))
    pose.rotations[:, clip.rotated] = quat.unit(keyed)
    pose.translations[:, clip.moved] = clip.translations[frames]
    return pose


def sample(clip: Clip, times_s: Floats, fps: float) -> Clip:
    """The clip at these times, as a clip of that rate. Times outside it hold its ends."""
    place = np.clip(np.asarray(times_s) * clip.fps, 0, clip.frames - 1)
    rotations = np.empty((len(place), len(clip.rotated), 4), dtype=np.float32)
    translations = np.empty((len(place), len(clip.moved), 3), dtype=np.float32)
    for block in blocks(len(place), _BLOCK_FRAMES):
        before = place[block].astype(np.int64)
        after = np.minimum(before + 1, clip.frames - 1)
        share = (place[block] - before)[:, None]
        rotations[block] = quat.slerp(clip.rotations[before], clip.rotations[after], share)
        step = clip.translations[after] - clip.translations[before]
        translations[block] = clip.translations[before] + share[..., None] * step
    weights = clip.weights
    if clip.morphed:
        weights = interpolated(place, np.arange(clip.frames), weights).astype(np.float32)
    clip = replace(clip, touches=(), holds=(), travel_m=None)
    return replace(clip, fps=fps, rotations=rotations, translations=translations, weights=weights)


def world_poses(skeleton: Skeleton, clip: Clip, frames: slice | Ints = slice(None)) -> Pose:
    """As `poses`, in the world."""
    return forward_kinematics(skeleton, poses(skeleton, clip, frames))


def world_blocks(skeleton: Skeleton, clip: Clip, frames: Ints | None = None) -> Iterator[Pose]:
    """The world poses of all frames or of these, a block at a time."""
    frames = np.arange(clip.frames) if frames is None else frames
    return (world_poses(skeleton, clip, frames[block]) for block in blocks(len(frames)))


def frames_at(clip: Clip, times_s: Floats) -> tuple[Clip, Ints]:
    """A clip and its frames that show these times: this clip's own, if all fall on frames."""
    frames = np.minimum(np.rint(times_s * clip.fps).astype(np.int64), clip.frames - 1)
    if np.abs(frames - times_s * clip.fps).max(initial=0.0) < 1e-2:
        return clip, frames
    return sample(clip, times_s, clip.fps), np.arange(len(times_s))


def on_same_frames(clips: Sequence[Clip]) -> list[Clip]:
    """At the highest of their rates, and as long as the longest. A shorter one holds its end."""
    rate = max(clip.fps for clip in clips)
    times_s = np.arange(round(max(clip.duration_s for clip in clips) * rate) + 1) / rate
    return [
        c if (c.fps, c.frames) == (rate, len(times_s)) else sample(c, times_s, rate) for c in clips
    ]


def sliced(clip: Clip, span: slice) -> Clip:
    """Some of a clip's frames, with its rate left as it is."""
    if span.indices(clip.frames) != (0, clip.frames, 1):
        clip = replace(clip, touches=(), holds=(), travel_m=None)
    return replace(
        clip,
        rotations=clip.rotations[span],
        translations=clip.translations[span],
        weights=clip.weights[span],
    )


def morph_weights(clip: Clip, frame: int) -> dict[MorphKey, float]:
    """One frame's weight for each morph target that the clip animates."""
    return {key: float(clip.weights[frame, slot]) for slot, key in enumerate(clip.morphed)}


def cut(
    clip: Clip, start_s: float = 0.0, end_s: float | None = None, fps: float | None = None
) -> Clip:
    """A span of a clip, moved to time 0. At the clip's own rate it keeps whole frames."""
    end_s = clip.duration_s if end_s is None else min(end_s, clip.duration_s)
    if fps is None or abs(fps - clip.fps) < 1e-6:
        return sliced(clip, slice(round(start_s * clip.fps), round(end_s * clip.fps) + 1))
    count = int((end_s - start_s) * fps + 1e-3) + 1
    return sample(clip, start_s + np.arange(count) / fps, fps)
