"""A character made ready to draw: given a body, stood on the floor, and posed at any time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from jostle._body.floor import floor_height, read_floor
from jostle._body.mannequin import LOOKS, Look, dress
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, morph_weights, poses, sample
from jostle._core.errors import JostleError
from jostle._core.mesh import MorphKey
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, forward_kinematics, repeated, subtree
from jostle._core.skinning import heaviest_bones
from jostle._show.render.bone_mesh import sticks
from jostle._show.render.marker_mesh import with_dots
from jostle._show.render.model import Model, model_of, shaped

_BLOCK_FRAMES = 128
_SURVEYED_FRAMES = 48
_MORPH_PEAKS = 8
_GROUPS = {
    "hands": [f"{side}Hand" for side in SIDES],
    "feet": [f"{side}Foot" for side in SIDES],
    "upper": ["hips", "head", *(s + bone for s in SIDES for bone in ("LowerArm", "Hand"))],
}
_WAYS = quat.unit(np.delete(np.indices((3, 3, 3)).reshape(3, -1).T - 1.0, 13, axis=0))
"""(26, 3): to the faces, edges and corners of a cube."""


@dataclass(frozen=True, eq=False)
class Actor:
    character: Character
    clip: Clip | None
    """With none it is in its rest pose."""
    model: Model
    mark_joints: Ints
    marks: Floats
    """(marks, 3): the outermost points of each joint's skin, in that joint's frame."""
    floor_m: float = 0.0
    """The height, in the file, that is drawn as the floor."""
    scale_m: float = 1.0
    """About how tall it is."""


class Moment(NamedTuple):
    world: Pose
    weights: Mapping[MorphKey, float]


def actor_of(character: Character, clip: Clip | None, look: Look = LOOKS["average"]) -> Actor:
    """A bare skeleton is shown as a mannequin, as sticks if it is no humanoid's, or as dots."""
    shown = character = with_dots(character)
    if character.humanoid is not None and not character.meshes:
        shown = dress(character, look=look)
    model = model_of(shown.meshes or [sticks(shown.skeleton)])
    actor = Actor(shown, clip, model, *_marks(model, clip))
    points = outline(actor, np.linspace(0, clip.duration_s if clip else 0, _SURVEYED_FRAMES))
    scale_m = float(np.median(np.ptp(points, axis=1).max(axis=1))) or 1.0
    lowest = float(points[..., 1].min())
    if shown is not character:
        floor_m = lowest if clip is None else floor_height(character, clip)
    else:
        # A skinned character stands on y = 0, so that floating and sinking show; but a model
        # built around the origin must not be cut in half.
        body_m = lowest
        if shown.humanoid is not None and clip is not None:  # its hair may trail far below
            body_m = max(lowest, read_floor(shown.skeleton, shown.humanoid, clip).level_m)
        floor_m = 0.0 if shown.meshes and body_m > -0.25 * scale_m else lowest
    if shown.humanoid is not None:
        scale_m = shown.humanoid.height_m
    return replace(actor, floor_m=floor_m, scale_m=scale_m)


def moments(actor: Actor, times_s: Floats) -> Iterator[Moment]:
    """Past the clip's end, its last pose is held."""
    for worlds, clip in _blocks(actor, times_s):
        for i in range(len(worlds.translations)):
            yield Moment(worlds[i], {} if clip is None else morph_weights(clip, i))


def outline(actor: Actor, times_s: Floats, focus: str | None = None) -> Floats:
    """(times, points, 3) that a picture must show: of the whole body, or of a close-up.

    It moves a few points with their joints in place of skinning, so a long take is quick.
    """
    if focus is None:
        joints, marks, margin_m = actor.mark_joints, actor.marks, 0.0
    else:
        joints, marks = _focus_marks(actor.character, focus)
        margin_m = 0.06 * humanoid_of(actor.character).height_m
    found = []
    for worlds, _ in _blocks(actor, times_s):
        turns = quat.to_matrix(worlds.rotations)[:, joints]
        points = worlds.translations[:, joints] + np.einsum("fmab,mb->fma", turns, marks)
        outermost = (_WAYS @ points.swapaxes(1, 2)).argmax(axis=2)
        found.append(np.take_along_axis(points, outermost[..., None], axis=1) + margin_m * _WAYS)
    return np.concatenate(found)


def facings(actor: Actor, times_s: Floats) -> Floats:
    """(times, 3): level directions, from the line of the hips, which holds when bent double."""
    humanoid = actor.character.humanoid
    if humanoid is None:
        return np.tile((0.0, 0.0, 1.0), (len(times_s), 1))
    left, right = (humanoid.roles[f"{side}UpperLeg"] for side in SIDES)
    across = [
        w.translations[:, left] - w.translations[:, right] for w, _ in _blocks(actor, times_s)
    ]
    return quat.unit(np.cross(np.concatenate(across), (0.0, 1.0, 0.0)))


def _blocks(actor: Actor, times_s: Floats) -> Iterator[tuple[Pose, Clip | None]]:
    """World poses over the floor, a block of frames at a time, with the clip at those frames."""
    skeleton = actor.character.skeleton
    for block in blocks(len(times_s), _BLOCK_FRAMES):
        times = times_s[block]
        clip = actor.clip and sample(actor.clip, times, actor.clip.fps)
        local = poses(skeleton, clip) if clip else repeated(skeleton.rest, len(times))
        worlds = forward_kinematics(skeleton, local)
        worlds.translations[..., 1] -= actor.floor_m
        yield worlds, clip


def _marks(model: Model, clip: Clip | None) -> tuple[Ints, Floats]:
    """Each vertex goes with its heaviest bone. Morphs count at the peaks of their weights."""
    whole, shapes = model.whole, [model.whole.positions]
    if clip is not None and clip.morphed:
        peaks = np.unique(np.abs(clip.weights).argmax(axis=0))[:_MORPH_PEAKS]
        shapes += [shaped(model, morph_weights(clip, frame)).positions for frame in peaks]
    heaviest = heaviest_bones(whole)
    joints, marks = [], []
    for bone in np.unique(heaviest):
        bind = whole.inverse_binds[bone]
        points = np.concatenate([shape[heaviest == bone] for shape in shapes])
        points = points[np.unique((_WAYS @ points.T).argmax(axis=1))]
        marks.append(points @ bind[:3, :3].T + bind[:3, 3])
        joints.append(np.full(len(points), whole.bind_joints[bone]))
    return np.concatenate(joints), np.concatenate(marks)


def _focus_marks(character: Character, focus: str) -> tuple[Ints, Floats]:
    humanoid = humanoid_of(character)
    if focus not in _GROUPS and focus not in humanoid.roles:
        raise JostleError(
            f"{character.name}: it has no {focus!r} to focus on; choose "
            f"{', '.join(_GROUPS)} or one of its roles, such as head or leftHand"
        )
    marks: list[tuple[int, Floats]] = []
    for role in _GROUPS.get(focus, [focus]):
        joint = humanoid.roles[role]
        marks += [(joint, np.zeros(3)), (joint, humanoid.tips.get(role, np.zeros(3)))]
        if role.endswith("Hand"):
            below = subtree(character.skeleton, joint)
            marks += [(j, np.zeros(3)) for j in humanoid.roles.values() if below[j]]
    return np.array([joint for joint, _ in marks]), np.array([mark for _, mark in marks])
