"""The parameters in a file's arrays, under the names and in the shapes that tools write."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import FormatError, JostleError
from jostle._core.from_arrays import as_quaternions
from jostle._io.arrays.numpy_file import Stored
from jostle._io.arrays.smpl.joints import BODY, FACE, HANDS, KINDS, ROLES, SMPL, SMPL_H, SMPL_X
from jostle._io.arrays.stated import stated
from jostle._io.limits import MAX_FRAMES, MAX_MAGNITUDE, check_limit

Arrays = Mapping[str, Stored]

# In each, the first that a file has is used.
_WHOLE = ("pose_world", "poses_world", "poses", "smpl_poses", "fullpose", "pose", "thetas", "")
_BODY = ("pose_body", "body_pose", "body_pose_axis")
_ROOT = ("root_orient", "global_orient")
_TRAVEL = ("trans", "transl", "smpl_trans")
_WORLD_TRAVEL = "trans_world"
_SHAPE = ("betas", "shape")
_FACE = {
    FACE[:1]: ("pose_jaw", "jaw_pose"),
    FACE[1:]: ("pose_eye",),
    FACE[1:2]: ("leye_pose",),
    FACE[2:]: ("reye_pose",),
}
_MOTION_X = {"poses": (0, 156), "jaw": (156, 159), "trans": (309, 312), "betas": (312, 322)}
_MOTION_X_WIDTH, _MOTION_X_FPS = 322, 30.0
_HAND_WIDTH = 3 * len(HANDS["left"])
_MOST_RAD = 4 * math.pi
_STEADY = 0.2  # of a leg bone's length
_LOOKED_AT = 200


@dataclass(eq=False)
class Parameters:
    turns: dict[str, Floats] = field(default_factory=dict)
    """By role, (frames, 4) in the parent's frame. Fingers are in `hands`."""
    hands: dict[str, Floats] = field(default_factory=dict)
    """By side, (frames, 45) axis times angle, or (frames, fewer) principal components."""
    travel: Floats | None = None
    """(frames, 3): how far the pelvis is from where it rests."""
    betas: Floats = field(default_factory=lambda: np.zeros(0))
    kind: str | None = None
    """None if the arrays would fit any."""
    usual_fps: float | None = None

    @property
    def frames(self) -> int:
        return len(self.turns["hips"])


def first_of(arrays: Arrays, names: tuple[str, ...]) -> Stored | None:
    return next((arrays[name] for name in names if name in arrays), None)


def holds_poses(arrays: Arrays) -> bool:
    """Whether they are a model's rotations. An array alone could as well be joint positions."""
    if first_of(arrays, _BODY):
        return True
    if (whole := first_of(arrays, _WHOLE)) is None:
        return False
    if first_of(arrays, (*_TRAVEL, _WORLD_TRAVEL, *_SHAPE)) or _is_motion_x(whole):
        return True
    if stated().layout is not None or not whole.is_numbers:
        return False
    if (found := _layout(whole.shape, (len(BODY), *KINDS))) is None:
        return False
    frames, joints, width = found
    if width == 9:
        return True
    if "" in arrays and whole.shape[-1] == 3:
        return False
    values = whole.numbers().reshape(frames, joints, 3)[:: 1 + frames // _LOOKED_AT]
    return bool(np.abs(values).max() <= _MOST_RAD) and not _are_places(values.astype(float))


def holds_shape(arrays: Arrays) -> bool:
    """Whether they are a performer's shape alone, as AMASS has beside each one's takes."""
    return "betas" in arrays and all(len(each.shape) < 3 for each in arrays.values())


def _are_places(values: Floats) -> bool:
    """As places, hips, knees and ankles would keep four like distances."""
    lengths = np.linalg.norm(values[:, [1, 2, 4, 5]] - values[:, [4, 5, 7, 8]], axis=-1)
    return bool(np.quantile(np.abs(lengths - lengths.mean()), 0.9) < _STEADY * lengths.mean())


def _is_motion_x(array: Stored) -> bool:
    return len(array.shape) == 2 and array.shape[1] == _MOTION_X_WIDTH


def parameters_in(arrays: Arrays) -> Parameters:
    found = Parameters(kind=stated_kind(arrays))
    whole, body = first_of(arrays, _WHOLE), first_of(arrays, _BODY)
    is_world = whole is first_of(arrays, _WHOLE[:2]) is not None
    if body is not None and not is_world and (whole is None or first_of(arrays, _ROOT)):
        turns = _turns(body, (len(BODY) - 1, len(ROLES[SMPL]) - 1))
        found.turns = dict(zip(BODY[1:], turns.swapaxes(0, 1), strict=False))
        found.turns["hips"] = quat.identity(len(turns))
        found.kind = found.kind or (SMPL if turns.shape[1] >= len(BODY) else None)
    elif whole is not None and _is_motion_x(whole):
        return _from_motion_x(whole)
    elif whole is not None:
        _take_whole(found, _turns(whole, (len(BODY), *KINDS)))

    root = {} if is_world else {BODY[:1]: _ROOT}
    for roles, names in (root | _FACE).items():
        if (array := first_of(arrays, names)) is not None:
            turns = _turns(array, (len(roles),), found.frames)
            found.turns.update(zip(roles, turns.swapaxes(0, 1), strict=True))
    if not found.turns.keys().isdisjoint(FACE):
        found.kind = SMPL_X
    if (both := arrays.get("pose_hand")) is not None:
        found.hands = dict(zip(SIDES, np.hsplit(_hands(both, found.frames, 2), 2), strict=True))
    for side in SIDES:
        if (one := arrays.get(f"{side}_hand_pose")) is not None:
            found.hands[side] = _hands(one, found.frames, 1)
    if (travel := first_of(arrays, (_WORLD_TRAVEL,) * is_world + _TRAVEL)) is not None:
        found.travel = _travel(travel, found.frames)
        if (scaling := arrays.get("smpl_scaling")) is not None and scaling.number() > 0:
            found.travel /= scaling.number()
    found.betas = betas_in(arrays)
    return found


def betas_in(arrays: Arrays) -> Floats:
    """One shape for the take, where a tool gives one a frame."""
    if (array := first_of(arrays, _SHAPE)) is None or not math.prod(array.shape):
        return np.zeros(0)
    return np.asarray(np.median(finite(array).reshape(-1, (1, *array.shape)[-1]), axis=0))


def text_in(arrays: Arrays, *names: str) -> str:
    """In lower case; empty if there is none."""
    array = first_of(arrays, names)
    return " ".join(array.texts()[:1]).lower() if array is not None and array.is_text else ""


def finite(array: Stored) -> Floats:
    values = array.numbers()
    is_sound = np.abs(values) <= np.float64(MAX_MAGNITUDE)
    if not is_sound.all():
        index = np.argwhere(np.atleast_1d(~is_sound))[0].tolist()
        raise FormatError(
            f"{array.place}: it has {np.atleast_1d(values)[*index]} at {index}; give finite numbers"
        )
    return values if values.dtype in (np.float32, np.float64) else values.astype(float)


def stated_kind(arrays: Arrays) -> str | None:
    said = "".join(
        filter(str.isalpha, text_in(arrays, "surface_model_type", "model_type", "model"))
    )
    return SMPL_X if "smplx" in said else SMPL_H if "smplh" in said else None


def _take_whole(found: Parameters, turns: Floats) -> None:
    found.kind = KINDS.get(turns.shape[1], found.kind)
    roles = BODY if turns.shape[1] <= len(ROLES[SMPL]) else ROLES[KINDS[turns.shape[1]]]
    found.turns = {role: turns[:, k] for k, role in enumerate(roles) if role in (*BODY, *FACE)}
    for side, fingers in HANDS.items():
        if fingers[0] in roles:
            own = turns[:, roles.index(fingers[0]) :][:, : len(fingers)]
            found.hands[side] = quat.to_rotvec(own).reshape(len(turns), -1)


def _from_motion_x(array: Stored) -> Parameters:
    check_limit(array.place, array.shape[0], MAX_FRAMES, "frames")
    values, found = finite(array), Parameters(usual_fps=_MOTION_X_FPS)
    if not len(values):
        raise FormatError(f"{array.place}: it has no frames; save the motion again")
    part = {name: values[:, start:stop] for name, (start, stop) in _MOTION_X.items()}
    _take_whole(found, _from_axis_angles(array.place, part["poses"].reshape(len(values), -1, 3)))
    found.turns["jaw"] = _from_axis_angles(array.place, part["jaw"][:, None])[:, 0]
    found.travel, found.kind = part["trans"].astype(float), SMPL_X
    found.betas = np.median(part["betas"], axis=0)
    return found


def _layout(shape: tuple[int, ...], counts: tuple[int, ...]) -> tuple[int, int, int] | None:
    """The frames, the joints and the numbers for each. Axes of length 1 are passed over."""
    axes = tuple(size for size in shape if size != 1)
    for joints in counts:
        for tail in ((joints, 3, 3), (joints, 3), (3 * joints,), (joints, 9), (9 * joints,)):
            lead = axes[: -len(tail)]
            if axes[-len(tail) :] == tail and len(lead) <= 1 and 0 not in lead:
                return math.prod(lead), joints, math.prod(tail) // joints
    return None


def _turns(array: Stored, counts: tuple[int, ...], frames: int | None = None) -> Floats:
    """(frames, one of the `counts` of joints, 4). Where `frames` is known, one row serves all."""
    values = finite(array)
    if frames is None:
        found = _layout(array.shape, counts)
    else:
        fits = [(rows, counts[0], width) for rows in (frames, 1) for width in (3, 9)]
        fits = [each for each in fits if each[0] in (1, *array.shape)]
        found = next((each for each in fits if math.prod(each) == values.size), None)
    if found is None:
        raise _misshapen(array, counts, frames)
    rows, joints, width = found
    check_limit(array.place, rows, MAX_FRAMES, "frames")
    if width == 3:
        turns = _from_axis_angles(array.place, values.reshape(rows, joints, 3))
    else:
        turns = _from_matrices(array.place, values.reshape(rows, joints, 3, 3))
    return np.broadcast_to(turns, (frames or rows, joints, 4))


def _from_axis_angles(place: str, values: Floats) -> Floats:
    # The first joint may be the root, whose angle some tools let run on past a whole turn.
    if (most := float(np.abs(values[:, 1:]).max(initial=0.0))) > _MOST_RAD:
        raise FormatError(f"{place}: it has an angle of {most:.4g}; give radians")
    return as_quaternions(place, values, values.shape[1], frames=True)


def _from_matrices(place: str, values: Floats) -> Floats:
    try:
        return as_quaternions(place, values, values.shape[1], frames=True)
    except JostleError as error:
        raise FormatError(str(error)) from None


def _misshapen(array: Stored, counts: tuple[int, ...], frames: int | None) -> FormatError:
    rows, axes = frames or "frames", [size for size in array.shape if size != 1]
    if len(axes) > 2 and _layout(tuple(axes[1:]), counts):
        remedy = f"if that is {axes[0]} people or samples, save each in a file of its own"
    else:
        widths = " or ".join(str(3 * count) for count in counts)
        remedy = (
            f"give ({rows}, {widths}) for axis times angle in radians, or ({rows}, joints, 3, 3) "
            "for matrices"
        )
    return FormatError(f"{array.place}: it has shape {array.shape}; {remedy}")


def _hands(array: Stored, frames: int, count: int) -> Floats:
    """(frames, the numbers of `count` hands)."""
    rows = frames if frames in array.shape else 1
    width, spare = divmod(math.prod(array.shape), rows * count)
    is_flat = sum(size != 1 for size in array.shape) <= 1 + (rows > 1)
    if not spare and is_flat and 0 < width <= _HAND_WIDTH:
        return np.broadcast_to(finite(array).reshape(rows, -1), (frames, count * width))
    turns = _turns(array, (count * _HAND_WIDTH // 3,), frames)
    return quat.to_rotvec(turns).reshape(frames, -1)


def _travel(array: Stored, frames: int) -> Floats:
    values = finite(array)
    if array.shape[-1:] != (3,) or values.size not in (3, 3 * frames):
        raise FormatError(
            f"{array.place}: it has shape {array.shape}, and the poses have {frames} frames; give "
            f"({frames}, 3)"
        )
    return np.broadcast_to(values.reshape(-1, 3), (frames, 3)).astype(float)
