"""Parameters, a shape or a model as a character, in the file's own axes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from jostle._body.floor import spread_poses
from jostle._body.roles import LEGS
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip, sample
from jostle._core.errors import FormatError, arg, warn
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._io.arrays.smpl.hands import finger_turns
from jostle._io.arrays.smpl.joints import BODY, HANDS, NAMES, ROLES, SMPL_X, parents_of
from jostle._io.arrays.smpl.model import Model, gender_in, holds_model, model_at, model_in
from jostle._io.arrays.smpl.parameters import (
    Arrays,
    Parameters,
    betas_in,
    finite,
    holds_poses,
    holds_shape,
    parameters_in,
    stated_kind,
    text_in,
)
from jostle._io.arrays.smpl.placing import in_the_world, travels
from jostle._io.arrays.smpl.stand_in import average_places, size_from_steps
from jostle._io.arrays.smpl.steadying import noise_in, with_feet_held, without_noise
from jostle._io.arrays.stated import frame_rate, stated
from jostle._io.limits import MAX_FRAMES, check_limit
from jostle._io.origin import SMPL_FORMAT, Origin

_FEET = [k for k, role in enumerate(BODY) if role in LEGS and role.endswith(("Foot", "Toes"))]
_ONLY_IN_AMASS = ("dmpls", "mocap_time_length", "markers_latent", "marker_data")
_ON_THE_FLOOR_M = (-0.15, 0.45)
_STRAYING_M = 0.02  # as noise: a planted foot on another's legs, or under inferred travel
_AT_THE_FEET = 3.0  # a foot has the slow errors of the travel and of every joint above it
_LOOKED_AT = 200


def read_smpl(path: Path, arrays: Arrays) -> Character | None:
    """None if the arrays are nothing of the SMPL family's."""
    if holds_model(arrays):
        warn(
            f"{path.name}: it is a model, so it has its average shape; for the performer's own, "
            f"give it as {arg('smpl_model')} with the motion"
        )
        return _shaped(path, model_in(path.name, arrays), np.zeros(0))
    if holds_poses(arrays):
        return _motion(path, arrays, parameters_in(arrays))
    if not holds_shape(arrays):
        return None
    if (model := _model_for(path, arrays, stated_kind(arrays))) is None:
        raise FormatError(
            f"{path.name}: it holds a performer's shape and no poses; give one of their takes, "
            f"which in AMASS end in _poses or _stageii, or {arg('smpl_model')} to make it a body"
        )
    return _shaped(path, model, betas_in(arrays))


def _model_for(path: Path, arrays: Arrays, kind: str | None) -> Model | None:
    if (given := stated().smpl_model) is None:
        return None
    gender = gender_in(text_in(arrays, "gender")) or "neutral"
    model = model_at(Path(given), path.name, kind, gender)
    own = gender_in("/".join(Path(given).parts[-2:])) if Path(given).is_file() else ""
    if own and own != gender and "gender" in arrays:
        warn(f"{path.name}: its shape is for the {gender} model, and {given} is the {own} one")
    return model


def _shaped(path: Path, model: Model, betas: Floats) -> Character:
    """At rest, standing on y = 0."""
    places, skin = model.body(betas)
    roles = tuple(places)
    skeleton = _skeleton(roles, places)
    skeleton.rest.translations[0, 1] -= skin.positions[:, 1].min()
    return Character(path.name, skeleton, (skin,), _origin=_origin(path, roles, {}, "+Y"))


def _motion(path: Path, arrays: Arrays, given: Parameters) -> Character:
    fps = frame_rate(path.name, arrays, given.usual_fps)
    model = _model_for(path, arrays, given.kind)
    turns = given.turns | finger_turns(path.name, given.hands, arrays, model, given.frames)
    meshes: tuple[Mesh, ...] = ()
    if model is None:
        roles = tuple(role for role in ROLES[SMPL_X] if role in turns)
        places, ends = average_places()
    else:
        places, skin = model.body(given.betas)
        places |= _lacking_fingers(places) if given.hands else {}
        roles, ends, meshes = tuple(places), {}, (skin,)
    skeleton = _skeleton(roles, places)
    rotated = [joint for joint, role in enumerate(roles) if role in turns]
    rotations = np.stack([turns[roles[joint]] for joint in rotated], axis=1, dtype=np.float32)
    travel = np.zeros((given.frames, 3)) if given.travel is None else given.travel
    root = (places["hips"] + travel)[:, None].astype(np.float32)
    clip = Clip(fps, np.array(rotated), quat.continuous(rotations), np.zeros(1, np.int64), root)
    clip = _without_gaps(clip, arrays)
    if noise_m := noise_in(skeleton, clip):
        clip = without_noise(skeleton, clip)
    size = 1.0
    if model is None:
        size = size_from_steps(skeleton, clip, _FEET)
        skeleton.rest.translations[:] *= size
        ends = {role: size * end for role, end in ends.items()}
    strays = model is None or not travels(clip)
    leeway_m = max(_AT_THE_FEET * noise_m / max(size, 1.0), _STRAYING_M * strays)
    origin = _origin(path, roles, ends, "+Z" if _is_amass(arrays, skeleton, clip) else None)

    def with_up(up: str | None) -> Character:
        placed = in_the_world(skeleton, clip, size, up)
        if leeway_m and travels(placed):
            placed = with_feet_held(skeleton, placed, leeway_m, size)
        own = replace(origin, stated_up=up, with_up=with_up)
        return Character(path.name, skeleton, meshes, {path.stem: placed}, _origin=own)

    return with_up(origin.stated_up)


def _lacking_fingers(places: Mapping[str, Floats]) -> dict[str, Floats]:
    """Ours, on the wrists of a model that has none."""
    ours = average_places()[0]
    return {
        role: places[f"{side}Hand"] + ours[role] - ours[f"{side}Hand"]
        for side, roles in HANDS.items()
        for role in roles
        if role not in places
    }


def _skeleton(roles: tuple[str, ...], places: Mapping[str, Floats]) -> Skeleton:
    parents, at = np.array(parents_of(roles)), np.array([places[role] for role in roles])
    offsets = at - np.where(parents[:, None] < 0, 0.0, at[parents])
    names = tuple(NAMES[role] for role in roles)
    return Skeleton(names, parents, Pose(offsets, quat.identity(len(roles))))


def _origin(
    path: Path, roles: tuple[str, ...], ends: Mapping[str, Floats], up: str | None
) -> Origin:
    parents = parents_of(roles)
    leaves = (j for j, role in enumerate(roles) if j not in parents or role == "head")
    return Origin(
        path=path.resolve(),
        format=SMPL_FORMAT,
        end_sites={joint: ends[roles[joint]] for joint in leaves if roles[joint] in ends},
        stated_up=up,
        has_own_rest=False,
    )


def _without_gaps(clip: Clip, arrays: Arrays) -> Clip:
    """A video tool may list only the frames in which it saw the person."""
    listed = arrays.get("frame_ids")
    if listed is None or listed.shape != (clip.frames,) or not listed.is_numbers:
        return clip
    frames = finite(listed).astype(float)
    if clip.frames < 2 or np.diff(frames).min() < 1 or np.diff(frames).max() == 1:
        return clip
    check_limit(listed.place, frames[-1] - frames[0] + 1, MAX_FRAMES, "frames")
    rows = np.interp(np.arange(frames[0], frames[-1] + 1), frames, np.arange(clip.frames))
    return sample(clip, rows / clip.fps, clip.fps)


def _is_amass(arrays: Arrays, skeleton: Skeleton, clip: Clip) -> bool:
    """Then Z is up, however the body lies. Others borrow its fields, so the floor must agree."""
    if arrays.keys().isdisjoint(_ONLY_IN_AMASS) or not travels(clip):
        return False
    at = forward_kinematics(skeleton, spread_poses(skeleton, clip, _LOOKED_AT)).translations
    y, z = np.median(at[..., 1:].min(axis=1), axis=0)
    on_y, on_z = (_ON_THE_FLOOR_M[0] < level < _ON_THE_FLOOR_M[1] for level in (y, z))
    return on_z and not on_y
