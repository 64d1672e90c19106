"""The public functions, and the values that they return."""

from jostle._api.calibrating import calibrate
from jostle._api.duet import duet
from jostle._api.libraries import RetargetedClips, retarget_all
from jostle._api.loading import BUILTIN, load
from jostle._api.retargeting import Retargeted, retarget
from jostle._api.saving import save
from jostle._api.scenes import load_prop, load_scene
from jostle._api.streaming import Stream, pose_at, step_all
from jostle._api.wrinkles import Wrinkled, wrinkle
from jostle._cloth.camera import Camera
from jostle._contact.calibration.result import Calibration
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.events import Curve, Event, Timeline
from jostle._core.prop import Prop
from jostle._core.scene import Scene, Shot
from jostle._core.skeleton import Pose
from jostle._core.touch import Touch

__all__ = [
    "BUILTIN",
    "Calibration",
    "Camera",
    "Character",
    "Clip",
    "Curve",
    "Event",
    "Pose",
    "Prop",
    "Retargeted",
    "RetargetedClips",
    "Scene",
    "Shot",
    "Stream",
    "Timeline",
    "Touch",
    "Wrinkled",
    "calibrate",
    "duet",
    "load",
    "load_prop",
    "load_scene",
    "pose_at",
    "retarget",
    "retarget_all",
    "save",
    "step_all",
    "wrinkle",
]
