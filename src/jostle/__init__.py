"""Put any mocap on any rigged body with every touch kept.

The names in `__all__` are the whole public API. They load on first use, so that importing jostle
costs nothing.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from jostle._core.errors import FormatError, JostleError, JostleWarning, NotHumanoidError

if _TYPE_CHECKING:
    from jostle._api import (
        Calibration,
        Camera,
        Character,
        Clip,
        Curve,
        Event,
        Pose,
        Prop,
        Retargeted,
        RetargetedClips,
        Scene,
        Shot,
        Stream,
        Timeline,
        Touch,
        Wrinkled,
        calibrate,
        duet,
        load,
        load_prop,
        load_scene,
        pose_at,
        retarget,
        retarget_all,
        save,
        step_all,
        wrinkle,
    )

__version__ = "0.1.0"
__all__ = [
    "Calibration",
    "Camera",
    "Character",
    "Clip",
    "Curve",
    "Event",
    "FormatError",
    "JostleError",
    "JostleWarning",
    "NotHumanoidError",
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


def __getattr__(name: str) -> object:
    if name in __all__:
        return getattr(_import_module("jostle._api"), name)
    raise AttributeError(f"module 'jostle' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
