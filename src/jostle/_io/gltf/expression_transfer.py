"""A clip's expressions and gaze, taken from one character and played on another."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.mesh import MorphKey
from jostle._core.skeleton import forward_kinematics
from jostle._io.gltf.expressions import EXPRESSION, LOOKS, PITCH, YAW, Face, Range, read_face
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.gltf.vrma_tracks import gaze_angles, gaze_turns

_EYES = {"leftEye": 1.0, "rightEye": -1.0}  # the sign of a yaw that turns it outward


def with_expressions(result: Clip, character: Character, performer: Character, clip: Clip) -> Clip:
    """The character's clip with the performer's VRM expressions and gaze, frame for frame."""
    if not clip.morphed:
        return result
    shown = expression_curves(performer, clip)
    curves = _curves(result) | {(EXPRESSION, name): curve for name, curve in shown.items()}
    face, own = _face_of(character), _curves(clip)
    if YAW in own and PITCH in own:
        yaw, pitch = curves[YAW], curves[PITCH] = own[YAW], own[PITCH]
        if face.looks_by_expression:
            _, outward, down, up = face.ranges
            pairs = zip((outward, outward, down, up), (yaw, -yaw, pitch, -pitch), strict=True)
            shown = shown | dict(zip(LOOKS, (_mapped(*pair) for pair in pairs), strict=True))
        else:
            result = _with_eyes(result, character, face, yaw, pitch)
    curves |= _morph_curves(face, shown)
    if not curves:
        return result
    weights = np.column_stack(list(curves.values())).astype(np.float32)
    return replace(result, morphed=tuple(curves), weights=weights)


def expression_curves(character: Character, clip: Clip) -> dict[str, Floats]:
    """(frames,) weights by name: the clip's own, or else those that its morph weights make up."""
    curves = _curves(clip)
    named = {name: curve for (group, name), curve in curves.items() if group == EXPRESSION}
    if named or not curves:
        return named
    # The widest first, so that two closed eyes are a blink and not two winks as well.
    expressions = _face_of(character).expressions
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
    inward, outward, down, up = _face_of(character).ranges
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


def _face_of(character: Character) -> Face:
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


def _with_eyes(clip: Clip, character: Character, face: Face, yaw: Floats, pitch: Floats) -> Clip:
    inward, outward, down, up = face.ranges
    for joint, sign, rest, axes in _eyes(character):
        aside = sign * (_mapped(outward, sign * yaw) - _mapped(inward, -sign * yaw))
        turns = gaze_turns(aside, _mapped(down, pitch) - _mapped(up, -pitch))
        turns[:, :3] = quat.rotate(quat.inverse(axes), turns[:, :3])
        track, others = quat.multiply(rest, turns)[:, None], clip.rotated != joint
        rotations = np.concatenate([clip.rotations[:, others], track], axis=1, dtype=np.float32)
        clip = replace(clip, rotated=np.append(clip.rotated[others], joint), rotations=rotations)
    return clip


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
