"""Poses, gathered into a clip."""

import math
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arguments import check_range, checked
from jostle._core.character import Character, check_fits
from jostle._core.clip import Clip, clip_from_poses, sample
from jostle._core.errors import JostleError
from jostle._core.mesh import MorphKey
from jostle._core.skeleton import Pose
from jostle._core.transform import with_clip
from jostle._motion.actor.morphs import rest_weights, with_mouth


@checked
class Recorder:
    """Gathers a character's poses, as from an `Actor` or a `Stream`, into a clip.

    Args:
        character: Whose poses they are.
        fps: The clip's frame rate.
    """

    def __init__(self, character: Character, *, fps: float = 60.0) -> None:
        check_range("fps", fps, 1, 1000)
        self._character, self._fps, self._rest = character, fps, rest_weights(character)
        self._poses: list[Pose] = []
        self._times_s: list[float] = []
        self._shown: list[dict[MorphKey, float]] = []

    def __len__(self) -> int:
        return len(self._poses)

    @checked
    def add(self, pose: Pose, dt_s: float | None = None) -> None:
        """Copy a pose, with its morph weights. The first is at time 0.

        Args:
            pose: Of the character.
            dt_s: Seconds since the last, where that is not one frame. The clip is resampled.
        """
        name = self._character.name
        check_fits("add", self._character, pose)
        check_range("dt_s", dt_s, 0.0, 3600.0)
        morphs: dict[MorphKey, float] = dict(pose.morphs or {})  # type: ignore[assignment]
        if not morphs.keys() <= self._rest.keys():  # an actor gives a mannequin its mouth
            self._character = with_mouth(self._character)
            self._rest = rest_weights(self._character)
        rest = self._rest
        if strange := [key for key in morphs if key not in rest]:
            raise JostleError(
                f"{name}: it has no morph target {strange[0]!r}; give weights by (mesh, name)"
            )
        if not math.isfinite(pose.rotations.sum() + pose.translations.sum() + sum(morphs.values())):
            raise JostleError(f"{name}: pose {len(self)} holds a NaN or an infinity; give numbers")
        step_s = 1.0 / self._fps if dt_s is None else dt_s
        self._times_s.append(self._times_s[-1] + step_s if self._poses else 0.0)
        self._poses.append(Pose(pose.translations.astype("f4"), pose.rotations.astype("f4")))
        self._shown.append({key: w for key, w in morphs.items() if w != rest[key]})

    def clip(self) -> Clip:
        """All that has been added so far."""
        if not self._poses:
            raise JostleError(f"{self._character.name}: nothing is recorded yet; add a pose first")
        turns = np.stack([pose.rotations for pose in self._poses])
        whole = Pose(np.stack([pose.translations for pose in self._poses]), quat.continuous(turns))
        clip = clip_from_poses(self._character.skeleton, whole, self._fps)
        if morphed := tuple(dict.fromkeys(key for shown in self._shown for key in shown)):
            rows = [[shown.get(key, self._rest[key]) for key in morphed] for shown in self._shown]
            clip = replace(clip, morphed=morphed, weights=np.array(rows, dtype=np.float32))
        frames = np.array(self._times_s) * self._fps
        if np.abs(frames - np.arange(len(frames))).max() < 1e-3:
            return clip
        places = np.interp(np.arange(int(frames[-1] + 1e-3) + 1), frames, np.arange(len(frames)))
        return sample(clip, places / self._fps, self._fps)

    @checked
    def character(self, name: str = "take") -> Character:
        """The character with that clip as its default, for `save`, `check` or a `Scene`."""
        return with_clip(self._character, name, self.clip())
