"""The file's nodes: those that are written anew, added or left out."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import cast

import numpy as np

from jostle._io.fbx.amending.filed import (
    Filed,
    with_properties,
)
from jostle._io.fbx.amending.transforms import Nodes
from jostle._io.fbx.origin import FbxOrigin, Model
from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.contacts import Contacts
from jostle._io.fbx.writing.curves import Curve
from jostle._io.fbx.writing.document import document
from jostle._io.fbx.writing.draft import ROOT, Draft, animatable, properties, setting, titled
from jostle._io.fbx.writing.models import Kind, add_attributes, add_model

_OUTWARD = {"Min": -1, "Max": 1}
_SPARE = 1e-4  # degrees, or the file's lengths
_AXES = ("CoordAxis", "UpAxis", "FrontAxis")


def restated(origin: FbxOrigin) -> tuple[list[Record], dict[int, int]]:
    """An FBX 7 with an older file's nodes, units and axes and no more, and its models by rank."""
    layout, draft = origin.layout, Draft()
    stated = sorted([*layout.joints.values(), *layout.others], key=lambda model: model.rank)
    ids = {model.rank: draft.next_id + place for place, model in enumerate(stated)}
    meshes = {part.model for part in origin.parts}
    kinds: dict[str, list[int]] = {}
    for model in stated:
        kind = "Mesh" if model.rank in meshes else model.kind
        key = _add_stated(draft, model, cast(Kind, kind), ids.get(model.parent, ROOT))
        kinds.setdefault(kind, []).append(key)
    for kind, keys in kinds.items():
        if kind != "Mesh":
            flags = record("TypeFlags", "Skeleton" if kind == "LimbNode" else kind)
            title = titled("", "NodeAttribute")
            own = draft.add_alike(len(keys), "NodeAttribute", title, kind, flags, properties())
            draft.connect_all(own.tolist(), keys)

    unit_cm = 100 * float(np.abs(layout.tree.basis).max())
    space = [setting(f"{which}UnitScaleFactor", "double", unit_cm) for which in ("", "Original")]
    for name, row in zip(_AXES, layout.tree.basis, strict=True):
        axis = int(np.abs(row).argmax())
        space += [
            setting(name, "int", axis),
            setting(f"{name}Sign", "int", int(np.sign(row[axis]))),
        ]
    sections = document(draft, [], "", "")
    return [with_properties(e, *space) if e.name == "GlobalSettings" else e for e in sections], ids


def _add_stated(draft: Draft, model: Model, kind: Kind, parent: int, *more: Record) -> int:
    rows = [setting("RotationOrder", "enum", model.order), setting("RotationActive", "bool", 1)]
    rows += [
        animatable(name, name, value)
        if name.startswith("Lcl")
        else setting(name, "Vector3D", *value)
        for name, value in model.values.items()
    ]
    key = add_model(draft, model.name, kind, parent, rows=[*rows, *more])
    inherits = setting("InheritType", "enum", model.inherits)
    draft.objects[-1] = with_properties(cast(Record, draft.objects[-1]), inherits)
    return key


def models_of(filed: Filed, origin: FbxOrigin) -> dict[int, int]:
    """The file's models by rank."""
    ids = dict(enumerate(filed.ranked("Model")))
    for model in origin.layout.joints.values():
        # ufbx replaces what is not UTF-8, and a damaged file may hold two nodes with one id.
        if (
            (name := filed.name(ids[model.rank])).isascii()
            and name.isprintable()
            and name != model.name
        ):
            raise ValueError(f"the node {model.name!r} is not in its place")
    return ids


def joint_ids(
    filed: Filed, nodes: Nodes, models: Mapping[int, int], contacts: Contacts
) -> list[int]:
    """Each joint's model. An added root bone is put in, and the contacts' properties."""
    ids: list[int] = []
    for name, model, parent in zip(
        nodes.skeleton.names, nodes.models, nodes.tree.parents, strict=True
    ):
        above, rows = (
            ROOT if parent < 0 else ids[parent],
            contacts.rows() if name == contacts.carrier else [],
        )
        if model.rank < 0:
            ids.append(_add_stated(filed.draft, model, "LimbNode", above, *rows))
            add_attributes(filed.draft, ids[-1:], "LimbNode")
            continue
        ids.append(models[model.rank])
        if rows:
            filed[ids[-1]] = with_properties(filed[ids[-1]], *rows)
        if parent >= 0 and nodes.models[parent].rank < 0:
            filed.disconnect(ids[-1], models.get(model.parent, ROOT))
            filed.draft.connect(ids[-1], above)
    return ids


def remove_nodes(filed: Filed, models: Collection[int]) -> None:
    """With all that hangs from them, and the skins that only they move."""
    gone, pending = set(), list(models)
    while pending:
        gone.add(model := pending.pop())
        pending += [child for child in filed.below(model, "Model") if child not in gone]
    clusters = {cluster for model in gone for cluster in filed.above(model, "Deformer")}
    skins = {skin for cluster in clusters for skin in filed.above(cluster, "Deformer")}
    filed.remove(gone | clusters)
    for skin in skins:
        if skin in filed and not filed.below(skin, "Deformer"):
            for geometry in filed.above(skin, "Geometry"):
                filed.remove(filed.above(geometry, "Model"))


def as_null(filed: Filed, model: int) -> None:
    """A mesh's node without the mesh."""
    filed.strip(model, "Geometry", "Material", "Texture")
    filed.retitle(model, subclass="Null")
    add_attributes(filed.draft, [model], "Null")


def lift_limits(filed: Filed, nodes: Nodes, ids: Sequence[int], curves: Iterable[Curve]) -> None:
    """Switch off those that these curves pass, to which Autodesk's SDK would clamp them.

    3ds Max's Biped, for one, has knees and elbows that cannot twist.
    """
    limited = {key: m.limits for key, m in zip(ids, nodes.models, strict=True) if m.limits}
    for key, name, values, _ in curves if limited else ():
        passed = [
            setting(flag, "bool", 0)
            for flag, bound in limited.get(key, ())
            if name == f"Lcl {flag[:-4]}"
            and ((values[:, "XYZ".index(flag[-1])] - bound) * _OUTWARD[flag[-4:-1]]).max() > _SPARE
        ]
        if passed:
            filed[key] = with_properties(filed[key], *passed)
