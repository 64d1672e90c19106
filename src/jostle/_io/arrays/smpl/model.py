"""The user's own copy of a model: finding it, and the body that it gives for a shape."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import FormatError, arg
from jostle._core.mesh import Material, Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import inverse_binds
from jostle._core.topology import vertex_normals
from jostle._io.arrays.numpy_file import stored_arrays
from jostle._io.arrays.smpl.joints import KINDS, ROLES, SMPL_X
from jostle._io.arrays.smpl.parameters import Arrays, finite
from jostle._io.atomic import reading
from jostle._io.sniff import sniff

GENDERS = ("female", "male", "neutral")
_NEEDED = ("v_template", "shapedirs", "J_regressor", "weights", "f")
_PATTERNS = ("*.npz", "*/*.npz", "*/*/*.npz", "*/*/*/*.npz")
_INFLUENCES = 4
# SMPL-X keeps its expressions after its shapes, of which its first release has few.
_X_SHAPES, _FIRST_X_SHAPES = 300, 10
_HEIGHTS_M = (0.4, 3.0)
_SKIN = Material("skin", (0.72, 0.5, 0.36, 1.0))


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    kind: str
    arrays: Arrays

    def hand_mean(self, side: str) -> Floats | None:
        """(45,): the relaxed hand, if this copy has it."""
        return self._optional(f"hands_mean{side[0]}", 45)

    def hand_components(self, side: str) -> Floats | None:
        """(components, 45), likewise."""
        return self._optional(f"hands_components{side[0]}", 45, 45)

    def _optional(self, name: str, *shape: int) -> Floats | None:
        array = self.arrays.get(name)
        return finite(array) if array is not None and array.shape == shape else None

    def body(self, betas: Floats) -> tuple[dict[str, Floats], Mesh]:
        """Its joints' places at rest, by role and in order, and its skin on those joints."""
        template, shapes, regressor, weights, faces = (finite(self.arrays[n]) for n in _NEEDED)
        count = shapes.shape[-1]
        if self.kind == SMPL_X:
            count = min(count, _X_SHAPES if count >= _X_SHAPES else _FIRST_X_SHAPES)
        betas = betas[:count]
        points = (template + shapes[..., : len(betas)] @ betas).astype(float)
        if not _HEIGHTS_M[0] < (height_m := np.ptp(points[:, 1])) < _HEIGHTS_M[1]:
            raise FormatError(
                f"{self.name}: with this shape it is {height_m:.3g} m tall; give the model that "
                "the `betas` are for"
            )
        if not 0 <= faces.min() <= faces.max() < len(points):
            raise FormatError(f"{self.name}: its faces use vertices that it lacks; get it again")
        if weights.min() < -1e-3 or weights.sum(axis=1).min() < 0.5:
            raise FormatError(f"{self.name}: its weights do not sum to 1; get it again")
        own = ROLES[self.kind]
        roles = tuple(dict.fromkeys(own))
        places = dict(zip(roles, regressor @ points, strict=False))
        shares = weights @ np.eye(len(roles))[[roles.index(role) for role in own]]
        bones = np.argsort(-shares, axis=1, kind="stable")[:, :_INFLUENCES]
        shares = np.take_along_axis(shares, bones, axis=1)
        world = Pose(np.array([places[role] for role in roles]), quat.identity(len(roles)))
        triangles = faces.astype(np.int64)
        return places, Mesh(
            "body",
            points,
            triangles,
            bones.astype(np.int32),
            shares / shares.sum(axis=1, keepdims=True),
            np.arange(len(roles)),
            inverse_binds(world),
            vertex_normals(points, triangles),
            material=_SKIN,
        )


def holds_model(arrays: Arrays) -> bool:
    return "v_template" in arrays and "J_regressor" in arrays


def model_in(name: str, arrays: Arrays) -> Model:
    """With its arrays' shapes checked, and none of them read."""
    for key in _NEEDED:
        if key not in arrays:
            raise FormatError(
                f"{name}: it has no array {key!r}, so it is no SMPL model; give one such as "
                "SMPLX_NEUTRAL.npz"
            )
        if not arrays[key].is_numbers:
            arrays[key].numbers()  # which says what it holds instead
    vertices, joints = (*arrays["weights"].shape, 0, 0)[:2]
    if joints not in KINDS or not vertices:
        raise FormatError(
            f"{arrays['weights'].place}: it has shape {arrays['weights'].shape}; give a model of "
            f"a whole body, with {' or '.join(map(str, KINDS))} joints"
        )
    shapes, faces = (1, *arrays["shapedirs"].shape)[-1], max((*arrays["f"].shape, 1)[0], 1)
    wanted = (
        (vertices, 3),
        (vertices, 3, shapes),
        (joints, vertices),
        (vertices, joints),
        (faces, 3),
    )
    for key, shape in zip(_NEEDED, wanted, strict=True):
        if arrays[key].shape != shape:
            raise FormatError(
                f"{arrays[key].place}: it has shape {arrays[key].shape}; give {shape}"
            )
    return Model(name, KINDS[joints], arrays)


def model_at(path: Path, motion: str, kind: str | None, gender: str) -> Model:
    """That file, or the one in that folder for this kind and gender."""
    if path.is_dir():
        path = _chosen(path, motion, kind, gender)
    if not path.is_file():
        raise FormatError(f"{path}: there is no such file; check {arg('smpl_model')}")
    with reading(path):
        if sniff(path) != "NumPy":
            raise FormatError(f"{path.name}: it is no SMPL model; give that as a .npz")
        model = model_in(path.name, stored_arrays(path))
    if not _serves(model.kind, kind):
        raise FormatError(
            f"{path.name}: it is {model.kind}, and {motion} is for {kind}, whose shapes mean "
            f"something else; give that model, or leave {arg('smpl_model')} out"
        )
    return model


def gender_in(text: str) -> str:
    """Empty if it names none."""
    return next((word for word in re.findall("[a-z]+", text.lower())[::-1] if word in GENDERS), "")


def _serves(own: str, wanted: str | None) -> bool:
    return wanted is None or (own == SMPL_X) == (wanted == SMPL_X)


def _chosen(folder: Path, motion: str, kind: str | None, gender: str) -> Path:
    fitting: dict[str, list[Path]] = {}
    for path in sorted(each for pattern in _PATTERNS for each in folder.glob(pattern)):
        if gender_in(path.relative_to(folder).as_posix()) == gender and path.is_file():
            with reading(path):
                arrays = stored_arrays(path)
            if holds_model(arrays) and _serves(own := model_in(path.name, arrays).kind, kind):
                fitting.setdefault(own, []).append(path)
    paths = fitting.get(kind or "") or [path for each in fitting.values() for path in each]
    if len(paths) == 1:
        return paths[0]
    cause = f"it has {len(paths) or 'no'} {gender} {kind or 'SMPL'} models as .npz"
    raise FormatError(f"{folder}: {cause}, for {motion}; give one file as {arg('smpl_model')}")
