"""Props as models of their own, and their tracks as curves."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.facets import with_normals
from jostle._core.mesh import Mesh
from jostle._core.prop import Prop, needed_rows, placed, until
from jostle._io.fbx.writing.curves import (
    SCALING,
    TRANSLATION,
    Curve,
    euler_degrees,
    rotation_curves,
    steadiest_orders,
)
from jostle._io.fbx.writing.draft import CENTIMETRES, ROOT, Draft, note
from jostle._io.fbx.writing.meshes import add_geometry, dress
from jostle._io.fbx.writing.models import add_attributes, add_model


class PropModel(NamedTuple):
    model: int
    prop: Prop
    """With its tracks in the file's units and axes."""
    order: Ints


def add_props(
    draft: Draft,
    props: Mapping[str, Prop],
    material: Callable[[Mesh], int] | None,
    basis: Floats = CENTIMETRES,
) -> list[PropModel]:
    """Each rests as in its first frame. Without `material` they are nulls.

    `basis` is (3, 3), from our units and axes to the file's.
    """
    placing = np.eye(4)
    placing[:3, :3] = basis

    @cache
    def geometry(parts: tuple[Mesh, ...]) -> int:
        flip = bool(np.linalg.det(basis) < 0)
        return add_geometry(draft, [with_normals(part) for part in parts], placing, flip=flip)

    models = []
    for name, given in props.items():
        prop = _in_basis(given, basis)
        order, is_shown = steadiest_orders(prop.rotations[:, None]), bool(material and prop.meshes)
        told = {"name": name, "fps": float(prop.fps), "scenery": bool(prop.scenery)}
        model = add_model(
            draft,
            name,
            "Mesh" if is_shown else "Null",
            ROOT,
            translation=prop.translations[0].tolist(),
            degrees=euler_degrees(prop.rotations[:1, None], order)[0, 0].tolist(),
            order=int(order[0]),
            scale=prop.scales[0].tolist(),
            rows=[note({"prop": told})],
        )
        if material and is_shown:
            dress(draft, model, geometry(prop.meshes), prop.meshes, material)
        else:
            add_attributes(draft, [model], "Null")
        models.append(PropModel(model, prop, order))
    return models


def prop_curves(models: list[PropModel], fps: float, frames: int) -> list[Curve]:
    """For a take of this rate and length."""
    curves = []
    for model, whole, order in models:
        if whole.frames == 1:
            continue
        prop, times_s = until(whole, (frames - 1) / fps)
        for name, track in ((TRANSLATION, prop.translations), (SCALING, prop.scales)):
            if len(track) > 1:
                keys = np.flatnonzero(needed_rows(track))
                curves.append(Curve(model, name, track[keys], times_s[keys] * fps))
        if len(prop.rotations) > 1:
            keys = np.flatnonzero(needed_rows(prop.rotations))
            (curve,) = rotation_curves([model], prop.rotations[keys, None], order)
            places = np.arange(len(keys)) if curve.frames is None else curve.frames
            at_s = np.interp(places, np.arange(len(keys)), times_s[keys])
            curves.append(curve._replace(frames=at_s * fps))
    return curves


def _in_basis(prop: Prop, basis: Floats) -> Prop:
    axes = quat.unit(basis)
    turns = prop.rotations.copy()
    turns[:, :3] = turns[:, :3] @ axes.T * np.linalg.det(axes)
    return placed(prop, prop.translations @ basis.T, turns, prop.scales @ np.abs(axes).T)
