"""A character's meshes, as changes to those of its file. What did not change is not touched."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.facets import with_normals
from jostle._core.mesh import Mesh, MorphKey, objects_of
from jostle._core.skeleton import lineage
from jostle._io.fbx.amending.bind_poses import skin_binds
from jostle._io.fbx.amending.filed import Filed, Row, row_of, rows_of, with_properties
from jostle._io.fbx.amending.geometry import amended_geometry, descends
from jostle._io.fbx.amending.hierarchy import as_null
from jostle._io.fbx.amending.transforms import Nodes, world_matrices
from jostle._io.fbx.origin import FbxOrigin, Part
from jostle._io.fbx.writing.draft import ROOT, setting
from jostle._io.fbx.writing.meshes import add_geometry, dress
from jostle._io.fbx.writing.models import add_model
from jostle._io.fbx.writing.shapes import (
    STAND_IN,
    Channel,
    add_shapes,
    stand_in,
)
from jostle._io.fbx.writing.skins import Binding, add_skin

_AS_ITS_NODE = (
    setting("GeometricTranslation", "Vector3D", 0.0, 0.0, 0.0),
    setting("GeometricRotation", "Vector3D", 0.0, 0.0, 0.0),
    setting("GeometricScaling", "Vector3D", 1.0, 1.0, 1.0),
)


class Surfaces:
    """`models` are the file's by rank, and `ids` are the joints'."""

    def __init__(
        self,
        filed: Filed,
        origin: FbxOrigin,
        nodes: Nodes,
        models: Mapping[int, int],
        ids: Sequence[int],
    ) -> None:
        self._filed, self._origin, self._nodes, self._ids = filed, origin, nodes, ids
        self._parts: dict[int, list[Part]] = {}
        for part in origin.parts:
            if models[part.model] in filed:
                self._parts.setdefault(models[part.model], []).append(part)
        self.added: list[Channel] = []
        """The blend shapes that were added, which the file's own takes do not animate."""
        self.bound: dict[int, Floats] = {}
        """The world matrices that new skins were bound in, by model."""

    def amend(self, meshes: Sequence[Mesh], material: Callable[[Mesh], int]) -> None:
        """Make the file's meshes these."""
        origin, waiting, spare = self._origin, list(meshes), {}
        for model, parts in self._parts.items():
            found = [next((m for m in waiting if descends(m, p.mesh)), None) for p in parts]
            pairs = [(mesh, part) for mesh, part in zip(found, parts, strict=True) if mesh]
            added = None
            if len(pairs) == len(parts) and origin.layout.is_current:
                added = amended_geometry(
                    self._filed, origin, model, pairs, self._nodes.skeleton, self._ids
                )
            if added is None:
                spare[model] = parts[0]
                continue
            self.added += added
            for mesh, _ in pairs:
                waiting.remove(mesh)
        self._replace(spare, objects_of(waiting), material)

    def strip(self, meshes: Sequence[Mesh], morphed: Collection[MorphKey]) -> None:
        """Leave only specks, for the meshes that have any of these blend shapes.

        Their nodes stay, since an importer's paths depend on what is at the top of the file.
        """
        filed = self._filed
        self.bound = skin_binds(filed)
        for model in filed.ranked("Model", "Mesh"):
            is_spared = model in self._parts or model not in filed or _is_speck(filed[model])
            if not is_spared:
                as_null(filed, model)
        moving = (o for o in objects_of(meshes) if any(k in morphed for m in o for k in m.morphs))
        spare = {model: parts[0] for model, parts in self._parts.items()}
        self._replace(spare, [[stand_in(parts)] for parts in moving], None)
        for kind in ("Material", "Texture", "Video", "Implementation"):
            filed.remove(filed.ranked(kind))

    def channels(self) -> list[Channel]:
        """All that the file now has of the character's."""
        ids = (
            self._filed.ranked("Deformer", "BlendShapeChannel")
            if self._origin.layout.channels
            else []
        )
        own = {
            ids[rank]: Channel(key, ids[rank], rest)
            for key, (rank, rest) in self._origin.layout.channels.items()
            if ids and ids[rank] in self._filed
        }
        return [*own.values(), *self.added]

    def _replace(
        self,
        spare: dict[int, Part],
        objects: list[list[Mesh]],
        material: Callable[[Mesh], int] | None,
    ) -> None:
        """Each object is written anew, on the spare node of its name if there is one."""
        for model in spare:
            self._filed.strip(model, "Geometry", "Material", "Texture")
        for parts in objects:
            first = parts[0]
            own = (key for key, part in spare.items() if part.mesh.name == first.name)
            holder = self._ids[first.bind_joints[0]] if first.rigid else None
            found = next((key for key in own if holder in (key, None)), None)
            self._add(parts, None if found is None else (found, spare.pop(found)), material)
        for model in spare:
            as_null(self._filed, model)

    def _add(
        self, whole: list[Mesh], on: tuple[int, Part] | None, material: Callable[[Mesh], int] | None
    ) -> None:
        filed, draft, nodes, first = self._filed, self._filed.draft, self._nodes, whole[0]
        binds, bones = (
            first.inverse_binds.copy(),
            [self._ids[j] for j in first.bind_joints.tolist()],
        )
        binds[:, :3] = np.linalg.pinv(nodes.stretches[first.bind_joints]) @ binds[:, :3]
        parts = [replace(with_normals(part), inverse_binds=binds) for part in whole]
        rests, rows = world_matrices(nodes), [] if material else [STAND_IN]
        world: Floats = np.eye(4)
        if on is None:
            model = add_model(
                draft, first.name, "Mesh", bones[0] if first.rigid else ROOT, rows=rows
            )
            binding = Binding(nodes.skeleton.parents, rests, np.eye(3))
            placing = binds[0] if first.rigid else binding.place(parts)[0]
        else:  # it is bound where the node's own mesh was
            model, read = on
            filed[model] = with_properties(filed[model], *_AS_ITS_NODE, *rows)
            placing = binds[0] if first.rigid else np.linalg.inv(read.placing)
            world[:3] = np.linalg.solve(self._origin.layout.tree.basis, read.placing[:3])
        geometry = add_geometry(draft, parts, placing, flip=bool(np.linalg.det(placing) < 0))
        dress(draft, model, geometry, parts, material)
        if not first.rigid:
            above = lineage(nodes.skeleton, int(first.bind_joints.min()))
            armature = next((rests[j] for j in above if not nodes.models[j].is_bone), None)
            to_bones = binds @ np.linalg.pinv(placing)
            add_skin(draft, geometry, parts, bones, to_bones, armature, world)
            links = dict(zip(bones, world @ np.linalg.inv(to_bones), strict=True))
            self.bound |= {model: world} | links
        self.added += add_shapes(draft, geometry, parts, placing[:3, :3])


def _is_speck(model: Row) -> bool:
    rows = rows_of(row_of(model, "Properties70"))
    return any(row.values[0] == "jostle" and row.values[-1] == STAND_IN.values[-1] for row in rows)
