"""What comes of acting: the clip, and what props and other characters need to follow it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._motion.acting.cues import Track
from jostle._motion.puppet import Puppet
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.clip import Clip
from jostle._rig.skeleton import Pose


@dataclass(frozen=True, eq=False)
class Base:
    """The body as its legs carry it, for gestures to build on. Tracks are at `timing.FPS`."""

    puppet: Puppet
    t: Floats
    pose: Pose
    """(frames, joints), with the arms at `arms`."""
    arms: Mapping[str, Floats]
    """By side, the (frames, angles) of `posture`: hanging, swinging or balancing."""
    heading_deg: Floats
    seed: int


@dataclass(frozen=True, eq=False)
class BallTouch:
    kind: str
    """"dribble", "trap", "shoot" or "pass"."""
    time_s: float
    centre: Floats
    """(3,): of the ball."""
    side: str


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
    """(frames,)."""
    ball: tuple[BallTouch, ...]
    """In order of time. A ball that rolls from each to the next stays clear of the feet."""

    @property
    def times_s(self) -> Floats:
        return np.arange(self.clip.frames) / self.clip.fps
