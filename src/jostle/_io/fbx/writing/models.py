"""The nodes of an FBX, which it calls models."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.curves import ROTATION, SCALING, TRANSLATION
from jostle._io.fbx.writing.draft import Draft, properties, setting, titled

Kind: TypeAlias = Literal["LimbNode", "Null", "Mesh"]

_VERSION = record("Version", 232)
_ALWAYS = (
    setting("InheritType", "enum", 1),  # a child's matrix is multiplied by its parent's
    setting("DefaultAttributeIndex", "int", 0),  # or Autodesk's SDK sees no bone and no mesh
)
_FLAGS = {"LimbNode": "Skeleton", "Null": "Null"}


def add_model(
    draft: Draft,
    name: str,
    kind: Kind,
    parent: int,
    *,
    translation: Sequence[float] = (),
    degrees: Sequence[float] = (),
    order: int = 0,
    scale: Sequence[float] = (),
    rows: Sequence[Record] = (),
) -> int:
    """`rows` are further properties. A bone or a null also needs `add_attributes`."""
    own = [*_ALWAYS]
    if order:
        own += [setting("RotationOrder", "enum", order), setting("RotationActive", "bool", 1)]
    for key, values in ((TRANSLATION, translation), (ROTATION, degrees), (SCALING, scale)):
        if values:
            own.append(record("P", key, key, "", "A", *values))
    model = draft.add("Model", titled(name, "Model"), kind, _VERSION, properties(*own, *rows))
    draft.connect(model, parent)
    return model


def add_attributes(draft: Draft, models: Sequence[int], kind: Kind) -> None:
    """Make these models bones, or nulls."""
    title, flags = titled("", "NodeAttribute"), record("TypeFlags", _FLAGS[kind])
    ids = draft.add_alike(len(models), "NodeAttribute", title, kind, flags)
    draft.connect_all(ids.tolist(), models)
