"""A clip's morph weights, expressions and gaze, taken from one character and played on another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from jostle._body.face_bones import FaceBones, face_bones
from jostle._body.face_shapes import shape_of
from jostle._body.morph_matching import Matching, matching
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.mesh import MorphKey
from jostle._core.reposing import with_tracks
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.gltf.expressions import (
    BLINKS,
    EXPRESSION,
    LOOKS,
    MOODS,
    PITCH,
    VOWELS,
    YAW,
    Face,
    Range,
    read_face,
)
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.gltf.vrma_tracks import gaze_angles, gaze_turns

Curves: TypeAlias = dict[MorphKey, Floats]
"""(frames,) for each key."""

_EYES = {"leftEye": 1.0, "rightEye": -1.0}  # the sign of a yaw that turns it outward
_FULL_LOOK = Range(30.0, 1.0)  # ARKit does not say how far its eyes turn
_LOOK_SHAPES = [
    f"eyelook{way}{eye}"
    for ways in (("out", "in"), ("in", "out"), ("down", "down"), ("up", "up"))
    for way, eye in zip(ways, ("left", "right"), strict=True)
]
_MOST_MATCHINGS = 64
_STILL = 1e-4


class Shown(NamedTuple):
    curves: Curves
    joints: Ints
    bones: Pose
    """(frames, joints): those of the face that show what no morph target does."""


class FaceTransfer:
    """From one character's curves to another's face. `taken` joints are left to other tracks."""

    def __init__(self, character: Character, performer: Character, taken: Collection[int]) -> None:
        self._character, self._taken = character, taken
        self._face, self._theirs = face_of(character), face_of(performer)
        self._targets = list(dict.fromkeys(key for m in character.meshes for key in m.morphs))
        self._shapes = {shape_of(name) for _, name in self._targets}
        self._is_twin = character.skeleton.names == performer.skeleton.names
        self._matchings: dict[tuple[MorphKey, ...], Matching] = {}
        self._eyes = [] if self._face.looks_by_expression else _eyes(character)

    def shown(self, given: Curves) -> Shown:
        named = _expressions_in(self._theirs, given)
        curves = {(EXPRESSION, name): curve for name, curve in named.items()}
        gaze = (given[YAW], given[PITCH]) if YAW in given and PITCH in given else None
        inputs = self._inputs(given, named)
        if gaze and not self._eyes:
            ranges = self._face.ranges if self._face.looks_by_expression else (_FULL_LOOK,) * 4
            spans, angles = ranges[1:2] + ranges[1:], (gaze[0], -gaze[0], gaze[1], -gaze[1])
            for name, span, angle in zip(LOOKS, spans, angles, strict=True):
                inputs[EXPRESSION, name] = _mapped(span, angle)
        frames = len(next(iter(given.values())))
        match = self._matching(tuple(inputs))
        weights, spare = match.applied(np.reshape(list(inputs.values()), (-1, frames)))
        own = dict(zip(match.targets, weights, strict=True))
        if not own and not named:  # a VRMA can hold a face that this character cannot show
            curves = {(EXPRESSION, name): curve for name, curve in _as_presets(given).items()}
        expressed = {name: curve for (group, name), curve in own.items() if group == EXPRESSION}
        curves |= {
            key: curve for key, curve in own.items() if key[0] != EXPRESSION or key[1] not in LOOKS
        }
        for key, curve in _morph_curves(self._face, expressed).items():
            curves[key] = np.maximum(curve, curves.get(key, 0.0))
        if gaze is None and not spare.keys().isdisjoint(_LOOK_SHAPES):
            looks = np.array([spare.get(shape, np.zeros(frames)) for shape in _LOOK_SHAPES])
            left, right, down, up = 0.5 * _FULL_LOOK.degrees * (looks[::2] + looks[1::2])
            gaze = left - right, down - up
        if gaze:
            curves[YAW], curves[PITCH] = gaze
        return Shown(curves, *self._on_bones(spare, gaze, frames))

    def _inputs(self, given: Curves, named: Mapping[str, Floats]) -> Curves:
        """An expression, or else the morph targets that show it, but never both."""
        inputs = {key: c for key, c in given.items() if key[0] not in (EXPRESSION, YAW[0])}
        for name, curve in named.items():
            binds = self._theirs.expressions[name].binds if name in self._theirs.expressions else {}
            is_shared = binds and all(
                key in given and shape_of(key[1]) in self._shapes for key in binds
            )
            if name in self._face.expressions or not is_shared:
                inputs[EXPRESSION, name] = curve
                for key in binds:
                    inputs.pop(key, None)
        return inputs

    def _matching(self, keys: tuple[MorphKey, ...]) -> Matching:
        if keys not in self._matchings:
            if len(self._matchings) >= _MOST_MATCHINGS:
                self._matchings.clear()
            bound = [(EXPRESSION, n) for n, each in self._face.expressions.items() if each.binds]
            bound = [key for key in bound if not (self._eyes and key[1] in LOOKS)]
            self._matchings[keys] = matching(keys, bound, self._targets, numbered=self._is_twin)
        return self._matchings[keys]

    @cached_property
    def _bones(self) -> FaceBones:
        return face_bones(self._character)

    def _on_bones(
        self, spare: Mapping[str, Floats], gaze: Sequence[Floats] | None, frames: int
    ) -> tuple[Ints, Pose]:
        tpose, posed = humanoid_of(self._character).tpose, dict[int, tuple[Floats, Floats]]()
        if spare and (rows := [k for k, name in enumerate(self._bones.shapes) if name in spare]):
            joints, shapes, effects = self._bones
            moved = np.einsum("sf,sja->jfa", [spare[shapes[k]] for k in rows], effects[rows])
            places = tpose.translations[joints, None] + moved[..., :3]
            turns = quat.multiply(tpose.rotations[joints, None], quat.from_rotvec(moved[..., 3:]))
            for k in np.flatnonzero(effects[rows].any(axis=(0, 2))).tolist():
                posed[int(joints[k])] = places[k], turns[k]
        posed = {joint: each for joint, each in posed.items() if joint not in self._taken}
        inward, outward, down, up = self._face.ranges
        for joint, sign, rest, axes in self._eyes if gaze else ():
            yaw, pitch = gaze or ()
            aside = sign * (_mapped(outward, sign * yaw) - _mapped(inward, -sign * yaw))
            turns = gaze_turns(aside, _mapped(down, pitch) - _mapped(up, -pitch))
            turns[:, :3] = quat.rotate(quat.inverse(axes), turns[:, :3])
            posed[joint] = (
                np.tile(tpose.translations[joint], (frames, 1)),
                quat.multiply(rest, turns),
            )
        places, turns = (
            np.reshape([each[k] for each in posed.values()], (-1, frames, 3 + k)) for k in (0, 1)
        )
        return np.array(list(posed), dtype=np.int64), Pose(
            places.swapaxes(0, 1), turns.swapaxes(0, 1)
        )


def with_expressions(result: Clip, character: Character, performer: Character, clip: Clip) -> Clip:
    """The character's clip with the performer's morph weights and gaze, frame for frame.

    A target that the performer leaves at rest keeps the character's own weight.
    """
    given = _curves(clip)
    for mesh in performer.meshes:
        for key in given.keys() & mesh.morphs.keys():
            if (
                np.ptp(given[key]) < _STILL
                and abs(given[key][0] - mesh.morphs[key].rest_weight) < _STILL
            ):
                del given[key]
    has_morphs = any(mesh.morphs for mesh in character.meshes)
    if (
        has_morphs
        and YAW not in given
        and (face_of(character).looks_by_expression or not _eyes(character))
    ):
        given |= zip((YAW, PITCH), gaze_curves(performer, clip) or (), strict=False)
    return with_face(result, character, performer, given)


def with_face(result: Clip, character: Character, performer: Character, given: Curves) -> Clip:
    """The character's clip with these curves of the performer's, of as many frames."""
    if not given:
        return result
    taken = {
        joint
        for joints, keys in (
            (result.rotated, result.rotations),
            (result.moved, result.translations),
        )
        for joint in joints[np.ptp(keys, axis=0).max(axis=1, initial=0.0) > _STILL].tolist()
    }
    shown, joints, bones = FaceTransfer(character, performer, taken).shown(given)
    if len(joints):
        result = with_tracks(
            character.skeleton, result, joints, bones.rotations, joints, bones.translations
        )
    if not (curves := _curves(result) | shown):
        return result
    weights = np.column_stack(list(curves.values())).astype(np.float32)
    return replace(result, morphed=tuple(curves), weights=weights)


def expression_curves(character: Character, clip: Clip) -> dict[str, Floats]:
    """(frames,) weights by name: the clip's own, or else those that its morph weights make up."""
    if not clip.morphed:
        return {}
    return _expressions_in(face_of(character), _curves(clip)) or _as_presets(_curves(clip))


def _as_presets(curves: Curves) -> dict[str, Floats]:
    """VRM's own expressions, by what the names of morph targets mean."""
    match = _preset_matching(tuple(curves))
    weights, _ = match.applied(np.array(list(curves.values())))
    return {name: curve for (_, name), curve in zip(match.targets, weights, strict=True)}


@lru_cache(maxsize=_MOST_MATCHINGS)
def _preset_matching(keys: tuple[MorphKey, ...]) -> Matching:
    presets = [(EXPRESSION, name) for name in (*MOODS, *VOWELS, *BLINKS)]
    return matching(keys, presets, [], numbered=False)


def _expressions_in(face: Face, curves: Curves) -> dict[str, Floats]:
    named = {name: curve for (group, name), curve in curves.items() if group == EXPRESSION}
    if named:
        return named
    # The widest first, so that two closed eyes are a blink and not two winks as well.
    expressions, curves = face.expressions, dict(curves)
    for name in sorted(expressions, key=lambda name: -len(expressions[name].binds)):
        binds = {key: share for key, share in expressions[name].binds.items() if share > 0}
        if binds and binds.keys() <= curves.keys() and name not in LOOKS:
            weight = np.clip(np.min([curves[key] / binds[key] for key in binds], axis=0), 0, 1)
            curves |= {key: curves[key] - weight * binds[key] for key in binds}
            if weight.max() > 1e-4:
                named[name] = weight
    return named


def gaze_curves(character: Character, clip: Clip) -> tuple[Floats, Floats] | None:
    """(frames,) yaw and pitch: the clip's own, or else the gaze that would turn its eyes so."""
    curves = _curves(clip)
    if YAW in curves and PITCH in curves:
        return curves[YAW], curves[PITCH]
    inward, outward, down, up = face_of(character).ranges
    slots = {joint: slot for slot, joint in enumerate(clip.rotated.tolist())}
    gazes = []
    for joint, sign, rest, axes in _eyes(character):
        if joint in slots:
            turns = quat.multiply(quat.inverse(rest), clip.rotations[:, slots[joint]])
            turns[:, :3] = quat.rotate(axes, turns[:, :3])
            yaw, pitch = gaze_angles(turns)
            yaw = sign * (_unmapped(outward, sign * yaw) - _unmapped(inward, -sign * yaw))
            gazes.append((yaw, _unmapped(down, pitch) - _unmapped(up, -pitch)))
    if not gazes or np.abs(gazes).max() < 0.01:
        return None
    yaw, pitch = np.mean(gazes, axis=0)
    return yaw, pitch


def has_expressions(character: Character) -> bool:
    return any(each.binds for each in face_of(character).expressions.values())


def face_of(character: Character) -> Face:
    origin = character._origin
    return read_face(origin.document.top, origin.rig) if isinstance(origin, GltfOrigin) else Face()


def _curves(clip: Clip) -> dict[MorphKey, Floats]:
    return dict(zip(clip.morphed, clip.weights.T, strict=False))


def _mapped(span: Range, degrees: Floats) -> Floats:
    return np.asarray(np.clip(degrees / max(span.degrees, 1e-3), 0, 1) * span.output)


def _unmapped(span: Range, output: Floats) -> Floats:
    return _mapped(Range(span.output, span.degrees), output)


def _eyes(character: Character) -> list[tuple[int, float, Floats, Floats]]:
    """Each eye's joint, outward sign, and its rotations in the T-pose: local, then world."""
    humanoid = humanoid_of(character)
    world = forward_kinematics(character.skeleton, humanoid.tpose).rotations
    joints = {humanoid.roles[role]: sign for role, sign in _EYES.items() if role in humanoid.roles}
    return [(j, sign, humanoid.tpose.rotations[j], world[j]) for j, sign in joints.items()]


def _morph_curves(face: Face, shown: Mapping[str, Floats]) -> dict[MorphKey, Floats]:
    known = {name: face.expressions[name] for name in shown if name in face.expressions}
    weights = {
        name: (shown[name] > 0.5) * 1.0 if expression.is_binary else np.clip(shown[name], 0, 1)
        for name, expression in known.items()
    }
    curves: dict[MorphKey, Floats] = {}
    for name, expression in known.items():
        fading = sum(
            np.sign(weights[other]) if known[other].overrides[name] else weights[other]
            for other in known
            if name in known[other].overrides
        )
        left = np.equal(fading, 0) if expression.is_binary else np.clip(1 - fading, 0, 1)
        for key, share in expression.binds.items():
            curves[key] = curves.get(key, 0.0) + weights[name] * left * share
    return curves
