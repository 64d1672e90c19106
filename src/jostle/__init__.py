"""Put any mocap on any rigged body with every touch kept.

The names in `__all__` are the whole public API. Each loads on first use, so that importing jostle
costs nothing.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from jostle._core.errors import FormatError, JostleError, JostleWarning, NotHumanoidError
from jostle._core.version import VERSION as _VERSION

if _TYPE_CHECKING:
    from jostle._api.actors import Activity, Actor, Gesture, Playing, Reach, Recorder, activity_of
    from jostle._api.bodies import body
    from jostle._api.calibrating import calibrate
    from jostle._api.checking import Checked, check, write_limits, write_model
    from jostle._api.crowd import step_all
    from jostle._api.duet import duet
    from jostle._api.events import contact_events, save_events
    from jostle._api.from_arrays import (
        character_from,
        clip_from_arrays,
        motion_from_positions,
        skeleton_from_arrays,
    )
    from jostle._api.headset import Headset, Wearer, simulated_devices
    from jostle._api.inspecting import Inspection, inspect
    from jostle._api.libraries import RetargetedClips, retarget_all
    from jostle._api.loading import load
    from jostle._api.poses import blend_poses, world_pose
    from jostle._api.records import Record
    from jostle._api.retargeting import Retargeted, retarget
    from jostle._api.saving import save
    from jostle._api.scenes import load_prop, load_scene, load_world
    from jostle._api.streaming import Stream, pose_at
    from jostle._api.wrinkles import Wrinkled, wrinkle
    from jostle._apps.batch.batching import Batch, batch
    from jostle._apps.demo.running import demo
    from jostle._apps.live.calibration_take import record_calibration
    from jostle._apps.live.controls import Controls
    from jostle._apps.live.running import live
    from jostle._apps.live.window import Window
    from jostle._apps.showing.render import render
    from jostle._apps.showing.view import view
    from jostle._cloth.camera import Camera
    from jostle._contact.calibration.result import Calibration
    from jostle._contact.contact_events import ContactEvent
    from jostle._core.character import Character
    from jostle._core.clip import Clip
    from jostle._core.events import Curve, Event, Timeline
    from jostle._core.prop import Prop
    from jostle._core.scene import Scene, Shot
    from jostle._core.skeleton import Pose, Skeleton
    from jostle._core.touch import Touch

__version__ = _VERSION
__all__ = [
    "Activity",
    "Actor",
    "Batch",
    "Calibration",
    "Camera",
    "Character",
    "Checked",
    "Clip",
    "ContactEvent",
    "Controls",
    "Curve",
    "Event",
    "FormatError",
    "Gesture",
    "Headset",
    "Inspection",
    "JostleError",
    "JostleWarning",
    "NotHumanoidError",
    "Playing",
    "Pose",
    "Prop",
    "Reach",
    "Record",
    "Recorder",
    "Retargeted",
    "RetargetedClips",
    "Scene",
    "Shot",
    "Skeleton",
    "Stream",
    "Timeline",
    "Touch",
    "Wearer",
    "Window",
    "Wrinkled",
    "activity_of",
    "batch",
    "blend_poses",
    "body",
    "calibrate",
    "character_from",
    "check",
    "clip_from_arrays",
    "contact_events",
    "demo",
    "duet",
    "inspect",
    "live",
    "load",
    "load_prop",
    "load_scene",
    "load_world",
    "motion_from_positions",
    "pose_at",
    "record_calibration",
    "render",
    "retarget",
    "retarget_all",
    "save",
    "save_events",
    "simulated_devices",
    "skeleton_from_arrays",
    "step_all",
    "view",
    "world_pose",
    "wrinkle",
    "write_limits",
    "write_model",
]
_NAMES_IN = {
    "_api.actors": "Activity Actor Gesture Playing Reach Recorder activity_of",
    "_api.bodies": "body",
    "_api.calibrating": "calibrate",
    "_api.checking": "Checked check write_limits write_model",
    "_api.crowd": "step_all",
    "_api.duet": "duet",
    "_api.events": "contact_events save_events",
    "_api.from_arrays": (
        "character_from clip_from_arrays motion_from_positions skeleton_from_arrays"
    ),
    "_api.headset": "Headset Wearer simulated_devices",
    "_api.inspecting": "Inspection inspect",
    "_api.libraries": "RetargetedClips retarget_all",
    "_api.loading": "load",
    "_api.poses": "blend_poses world_pose",
    "_api.records": "Record",
    "_api.retargeting": "Retargeted retarget",
    "_api.saving": "save",
    "_api.scenes": "load_prop load_scene load_world",
    "_api.streaming": "Stream pose_at",
    "_api.wrinkles": "Wrinkled wrinkle",
    "_apps.batch.batching": "Batch batch",
    "_apps.demo.running": "demo",
    "_apps.live.calibration_take": "record_calibration",
    "_apps.live.controls": "Controls",
    "_apps.live.running": "live",
    "_apps.live.window": "Window",
    "_apps.showing.render": "render",
    "_apps.showing.view": "view",
    "_cloth.camera": "Camera",
    "_contact.calibration.result": "Calibration",
    "_contact.contact_events": "ContactEvent",
    "_core.character": "Character",
    "_core.clip": "Clip",
    "_core.events": "Curve Event Timeline",
    "_core.prop": "Prop",
    "_core.scene": "Scene Shot",
    "_core.skeleton": "Pose Skeleton",
    "_core.touch": "Touch",
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES_IN.items():
        if name in names.split():
            globals()[name] = getattr(_import_module(f"jostle.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'jostle' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
