"""A character or a scene as a new FBX."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip
from jostle._core.errors import warn
from jostle._core.filed_props import props_to_add
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._core.reparenting import grafted, tree_with
from jostle._core.scene import Scene
from jostle._io.atomic import FilePath
from jostle._io.clip_check import check_clip
from jostle._io.clip_notes import notes_of
from jostle._io.fbx.writing.clips import new_names, scene_rate, slacks_for, take_names
from jostle._io.fbx.writing.contacts import Contacts
from jostle._io.fbx.writing.curves import Curve
from jostle._io.fbx.writing.document import document, write_fbx
from jostle._io.fbx.writing.draft import ROOT, Draft, note
from jostle._io.fbx.writing.figure import Figure, add_figure
from jostle._io.fbx.writing.layout import Layout, layout_of
from jostle._io.fbx.writing.materials import material_adder
from jostle._io.fbx.writing.models import add_attributes, add_model
from jostle._io.fbx.writing.props import PropModel, add_props, prop_curves
from jostle._io.fbx.writing.ramps import with_ramp
from jostle._io.fbx.writing.takes import add_take, time_settings
from jostle._io.gltf.credits import credits_of
from jostle._io.gltf.entry import Json
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.origin import as_filed, declared_roles, source_path
from jostle._io.root_joint import root_bone
from jostle._io.scene.namespaces import namespaces
from jostle._io.scene.props import finished_meshes
from jostle._io.scene.timelines import scene_notes


def save_character(
    given: Character, path: FilePath, animation_only: bool, key_error_mm: float | None
) -> None:
    """Its props play in each new clip, or in the default one if none is new."""
    file, new = _File(animation_only), new_names(given)
    member = _Member.of(given, take_names(given, animation_only))
    contacts = Contacts(given, {n: given.clips[n] for n in member.clips if n in new or not new})
    figure = file.add_member(member, ROOT, "", contacts)
    props = file.add_props(props_to_add(given.props, given.default_clip))
    slacks = slacks_for(member.character, key_error_mm)
    for name, clip in member.clips.items():
        is_own = bool(new) and name not in new
        curves = figure.curves(clip, {} if is_own else slacks(clip))
        curves += [] if is_own else prop_curves(props, clip.fps, clip.frames)
        curves += contacts.curves(name, figure.carrier)
        notes = notes_of(clip) | ({"own": True} if is_own else {})
        file.add_take(name, clip.fps, clip.frames, curves, notes)
    file.write(path, main=-1)


def save_cast(
    scene: Scene, path: FilePath, animation_only: bool, key_error_mm: float | None
) -> None:
    """Each member hangs from a null of its own name. The first take drives everyone."""
    file, members = _File(animation_only), {}
    for name, given in scene.cast.items():
        playing = [clip_name(given)] if given.clips else []
        others = [] if animation_only else [each for each in given.clips if each not in playing]
        members[name] = _Member.of(given, playing + others)
    played = {name: next(iter(m.clips.values())) for name, m in members.items() if m.clips}
    rates = [each.fps for each in played.values()]
    fps = max(rates or [prop.fps for prop in scene.props.values() if prop.frames > 1] or [30.0])
    frames = int(np.ceil(scene.duration_s * fps - 1e-6)) + 1

    prefixes = namespaces({name: member.layout.names for name, member in members.items()})
    for member, prefix in zip(members.values(), prefixes, strict=True):
        file.names.update(prefix + name for name in member.layout.names)
    take, curves, spares = scene.name or "scene", [], []
    for (name, member), prefix in zip(members.items(), prefixes, strict=True):
        told: Json = {"name": name, "prefix": prefix}
        filed = as_filed(scene.cast[name])
        if roles := declared_roles(filed):
            told["roles"] = {role: filed.skeleton.names[joint] for role, joint in roles.items()}
        holder = add_model(
            file.draft, file.named(name), "Null", ROOT, rows=[note({"member": told})]
        )
        add_attributes(file.draft, [holder], "Null")
        given = scene.cast[name]
        contacts = Contacts(given, {take: given.clips[clip_name(given)]} if given.clips else {})
        figure = file.add_member(member, holder, prefix, contacts)
        spares += [(name, figure, *each) for each in [*member.clips.items()][1:]]
        if (clip := played.get(name)) is not None:
            own = figure.curves(clip, slacks_for(member.character, key_error_mm)(clip))
            own += contacts.curves(take, figure.carrier)
            curves += (
                own if (clip.fps, clip.frames) == (fps, frames) else _retimed(own, fps / clip.fps)
            )
    curves += prop_curves(file.add_props(scene.props), fps, frames)
    notes = {"fps": fps, "frames": frames, "cast": {n: notes_of(c) for n, c in played.items()}}
    file.add_take(take, fps, frames, curves, notes | scene_notes(scene))
    uses = Counter([take, *(spare for _, _, spare, _ in spares)])
    for name, figure, spare, clip in spares:  # engines play by name
        notes = notes_of(clip) | {"own": True, "member": name, "name": spare}
        called = spare if uses[spare] == 1 else f"{name}:{spare}"
        file.add_take(called, clip.fps, clip.frames, figure.curves(clip, {}), notes)
    file.write(path, main=0)


def _retimed(curves: list[Curve], ratio: float) -> list[Curve]:
    """For a take of another rate or length."""
    return [
        curve._replace(
            frames=ratio * (np.arange(len(curve.values)) if curve.frames is None else curve.frames)
        )
        for curve in curves
    ]


@dataclass(frozen=True, eq=False)
class _Member:
    character: Character
    """On the joints that are written."""
    clips: dict[str, Clip]
    layout: Layout

    @classmethod
    def of(cls, given: Character, names: list[str]) -> "_Member":
        character, root = as_filed(given), None
        labels = {label for name in names for label in check_clip(given, name).labels}
        if "root_bone" in labels and given.humanoid and (bone := root_bone(given)) is not None:
            character, root = _rooted(character, given.skeleton.names[bone])
        clips = {name: character.clips[name] for name in names}
        return cls(character, clips, layout_of(character, clips.values(), root))


def _rooted(character: Character, name: str) -> tuple[Character, int]:
    """With this joint at the top. Unreal would take any null above it for the root bone."""
    skeleton = character.skeleton
    if skeleton.parents[root := skeleton.names.index(name)] >= 0:
        character = grafted(character, tree_with(skeleton, {root: -1}))
    return character, character.skeleton.names.index(name)


class _File:
    def __init__(self, animation_only: bool) -> None:
        self.draft = Draft()
        self.names: set[str] = set()
        """Those that models have, or that joints will."""
        self._material = None if animation_only else material_adder(self.draft)
        self._takes: dict[str, tuple[float, int]] = {}
        self._credits: list[Json] = []

    def named(self, wanted: str) -> str:
        self.names.add(name := free_name(wanted, self.names))
        return name

    def add_member(self, member: _Member, parent: int, prefix: str, contacts: Contacts) -> Figure:
        character, clips = member.character, [*member.clips.values()]
        self.names.update(prefix + name for name in member.layout.names)
        if isinstance(origin := character._origin, GltfOrigin):
            self._credits.append(credits_of(top := origin.document.top))
            if self._material and "KHR_texture_basisu" in str(top.data.get("extensionsRequired")):
                warn(f"{character.name}: FBX cannot hold its KTX2 textures; convert them to PNG")
        if self._material:
            meshes = finished_meshes(character)
            # A file's vertex colours may be data for a shader. A built-in body's are its face.
            is_ours = source_path(character) is None
            character = replace(
                character, meshes=tuple(map(with_ramp, meshes)) if is_ours else meshes
            )
        return add_figure(
            self.draft,
            character,
            member.layout,
            clips,
            parent=parent,
            prefix=prefix,
            named=self.named,
            material=self._material,
            contacts=contacts,
        )

    def add_props(self, props: Mapping[str, Prop]) -> list[PropModel]:
        named = {self.named(name): prop for name, prop in props.items()}
        return add_props(self.draft, named, self._material)

    def add_take(
        self, wanted: str, fps: float, frames: int, curves: list[Curve], notes: Json
    ) -> None:
        name = free_name(wanted, self._takes)
        self._takes[name] = fps, frames
        add_take(self.draft, name, fps, frames, curves, notes)

    def write(self, path: FilePath, main: int) -> None:
        """`main` is the take that an editor opens."""
        name, (fps, frames) = [*self._takes.items()][main] if self._takes else ("", (30.0, 1))
        rate = scene_rate(fps, [each for each, _ in self._takes.values()])
        credits = dict.fromkeys(json.dumps(each) for each in self._credits if each)
        times = time_settings(self.draft, rate, (frames - 1) / fps)
        write_fbx(document(self.draft, times, name, " ".join(credits)), path)
