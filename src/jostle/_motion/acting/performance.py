"""What comes of acting: the clip, and what props and other characters need to follow it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.skeleton import Pose
from jostle._motion.acting.cues import Track
from jostle._motion.acting.plan import BallTouch

__all__ = ["BallTouch", "Performance"]


@dataclass(frozen=True, eq=False)
class Performance:
    character: Character
    """With the clip as its default."""
    clip: Clip
    frames: Mapping[str, Pose]
    """(frames,) in the world: "hips", "head", "leftHand", "rightHand", "leftFoot", "rightFoot".
    Rotations are turns since the T-pose, so they mean the same on every rig."""
    place: Track
    """The floor under the pelvis."""
    heading_deg: Floats
    """(frames,): of the feet. A spliced clip's turn shows all at once, in its middle."""
    ball: tuple[BallTouch, ...]
    """In order of time. A ball that rolls from each to the next stays clear of the feet."""
    hands: tuple[str, ...] = ()
    """The side that leads each of the script's gestures, in their order."""

    @property
    def times_s(self) -> Floats:
        return np.arange(self.clip.frames) / self.clip.fps
