"""VRM expressions and gaze: what they are on each avatar, and how a clip holds them.

They belong to no one mesh, so a clip keeps them as weight curves in two groups of their own.
Played on an avatar, they also become the morph weights and eye turns that the avatar binds.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jostle._core.mesh import MorphKey
from jostle._io.gltf import vrm
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.morphs import rest_weights
from jostle._io.gltf.nodes import NodeRig

EXPRESSION = "VRM expression"
YAW, PITCH = ("VRM gaze", "yaw"), ("VRM gaze", "pitch")
"""Degrees from straight ahead of the head: to its left, and down."""

MOODS = ("happy", "angry", "sad", "relaxed", "surprised", "neutral")
VOWELS = ("aa", "ih", "ou", "ee", "oh")
BLINKS = ("blink", "blinkLeft", "blinkRight")
LOOKS = ("lookLeft", "lookRight", "lookDown", "lookUp")

_NEWER_NAMES = {
    **dict(zip("aiueo", VOWELS, strict=True)),
    **dict(zip(("blink", "blink_l", "blink_r"), BLINKS, strict=True)),
    **{"joy": "happy", "angry": "angry", "sorrow": "sad", "fun": "relaxed", "neutral": "neutral"},
    **{name.lower(): name for name in LOOKS},
}
_RANGES = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")
_OVERRIDES = {"overrideBlink": BLINKS, "overrideLookAt": LOOKS, "overrideMouth": VOWELS}


@dataclass(frozen=True)
class Expression:
    binds: Mapping[MorphKey, float]
    is_binary: bool = False
    overrides: Mapping[str, bool] = field(default_factory=dict)
    """The expressions that it fades out, each with whether it blocks that one outright."""


@dataclass(frozen=True)
class Range:
    """A gaze of up to `degrees` gives up to `output`: an eye's degrees, or a weight."""

    degrees: float
    output: float


@dataclass(frozen=True)
class Face:
    """The default is for a character that is no VRM: its eyes follow the gaze, within reason."""

    expressions: Mapping[str, Expression] = field(default_factory=dict)
    looks_by_expression: bool = False
    ranges: tuple[Range, ...] = (Range(30.0, 30.0),) * 4
    """Inward, outward, down and up."""


def read_face(top: Entry, rig: NodeRig) -> Face:
    dialect = vrm.dialect(top)
    if dialect == vrm.VRM_1:
        return _newer_face(top, rig, top.child("extensions", "VRMC_vrm"))
    if dialect == vrm.VRM_0:
        return _older_face(top, rig, top.child("extensions", "VRM"))
    return Face()


def listed_expressions(extension: Entry) -> dict[str, Entry]:
    """The presets and the custom ones of a VRM 1.0 or a VRMA, by name."""
    groups = [extension.child("expressions", kind) for kind in ("custom", "preset")]
    return {name: group.child(name) for group in groups for name in group.data}


def _newer_face(top: Entry, rig: NodeRig, extension: Entry) -> Face:
    expressions = {}
    for name, entry in listed_expressions(extension).items():
        binds: dict[MorphKey, float] = {}
        for bind in entry.children("morphTargetBinds"):
            binds |= _bound(top, rig, [bind.data.get("node")], bind, bind.number("weight", 1.0))
        overrides = {
            other: entry.data[key] == "block"
            for key, others in _OVERRIDES.items()
            for other in others
            if entry.data.get(key) in ("block", "blend") and name not in others
        }
        expressions[name] = Expression(binds, entry.data.get("isBinary") is True, overrides)
    look = extension.child("lookAt")
    by_expression = look.data.get("type") == "expression"
    usual = 1.0 if by_expression else 10.0
    maps = [look.child(f"rangeMap{name}") for name in _RANGES]
    ranges = (Range(m.number("inputMaxValue", 90.0), m.number("outputScale", usual)) for m in maps)
    return Face(expressions, by_expression, tuple(ranges))


def _older_face(top: Entry, rig: NodeRig, extension: Entry) -> Face:
    expressions = {}
    for group in extension.child("blendShapeMaster").children("blendShapeGroups"):
        binds: dict[MorphKey, float] = {}
        for bind in group.children("binds"):
            mesh = bind.data.get("mesh")
            nodes = [node for node in rig.shown if top.lookup("nodes", node).data["mesh"] == mesh]
            binds |= _bound(top, rig, nodes, bind, bind.number("weight", 100.0) / 100)
        name = _NEWER_NAMES.get(group.text("presetName", "").lower(), group.name)
        expressions[name] = Expression(binds, group.data.get("isBinary") is True)
    look = extension.child("firstPerson")
    by_expression = look.data.get("lookAtTypeName") == "BlendShape"
    usual = 1.0 if by_expression else 10.0
    maps = [look.child(f"lookAt{name}") for name in _RANGES]
    ranges = (Range(m.number("xRange", 90.0), m.number("yRange", usual)) for m in maps)
    return Face(expressions, by_expression, tuple(ranges))


def _bound(
    top: Entry, rig: NodeRig, nodes: list[object] | list[int], bind: Entry, weight: float
) -> dict[MorphKey, float]:
    """Players pass over a bind whose target is gone, and avatars do have them."""
    return {
        key: weight
        for node in rig.shown
        if node in nodes
        for index, key in enumerate(rest_weights(top, rig, node))
        if index == bind.data.get("index")
    }
