"""A scene as one glTF, with one animation that drives everyone, and then each one's others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.character import Character, clip_name
from jostle._core.errors import FormatError, warn
from jostle._core.names import free_name, unique_names
from jostle._core.scene import Scene, played
from jostle._core.transform import LazyClips, with_clips
from jostle._io.atomic import FilePath, check_place
from jostle._io.gltf.credits import credits_of
from jostle._io.gltf.draft import Draft, write_gltf
from jostle._io.gltf.entry import Json
from jostle._io.gltf.extras import note_of, noted
from jostle._io.gltf.merge import Graft
from jostle._io.gltf.node_tree import above, scene_nodes
from jostle._io.gltf.reader import GltfOrigin, file_of
from jostle._io.origin import as_filed, declared_roles
from jostle._io.save import SCENE_SUFFIXES, check_format, draft_of
from jostle._io.scene.namespaces import namespaces
from jostle._io.scene.timelines import scene_notes
from jostle._io.scene.write_props import add_props, add_tracks


def save_scene(
    scene: Scene, path: FilePath, *, animation_only: bool = False, key_error_mm: float | None = None
) -> None:
    """Write .glb, .gltf or .fbx, whole or not at all."""
    check_scene_path(path)
    if not scene.cast and not scene.props:
        raise FormatError(f"{scene.name}: it has nobody in it; give it a character or a prop")
    for member in scene.cast.values():
        check_format(member, path, animation_only=animation_only, key_error_mm=key_error_mm)
    if Path(path).suffix.lower() == ".fbx":
        from jostle._io.fbx.writing.files import save_cast

        save_cast(scene, path, animation_only, key_error_mm)
    else:
        write_gltf(_scene_draft(scene, animation_only, key_error_mm), path)


def check_scene_path(path: FilePath) -> None:
    """Refuse now a name that cannot hold a scene, so that long work is not done in vain."""
    check_place(path)
    if Path(path).suffix.lower() not in SCENE_SUFFIXES:
        raise FormatError(f"{path}: it cannot hold a scene; end the name with .glb, .gltf or .fbx")


def _scene_draft(scene: Scene, animation_only: bool, key_error_mm: float | None) -> Draft:
    """Each member is under a node of its own name, and each prop is one node."""
    draft = Draft({"asset": {"version": "2.0", "generator": "jostle"}, "scene": 0})
    roots: list[int] = []
    animation: Json = {"name": scene.name or "scene", "channels": [], "samplers": []}
    marks: Json = {}
    images: dict[bytes, int] = {}
    groups = []
    spares: list[_Spare] = []
    for name, given in scene.cast.items():
        member = as_filed(_playing(replace(given, props={}), alone=animation_only))
        graft = Graft(draft_of(member, animation_only, key_error_mm), member.name, draft, images)
        holder, loose = _add_member(graft, name, member)
        roots += [holder, *loose]
        groups.append([holder, *graft.nodes.values()])
        if len(member.clips):
            own = graft.top.children("animations")[-1]
            graft.add_channels(own, animation)
            marks[name] = note_of(own)
            if not animation_only:
                spares += _spare_clips(graft, holder, member)
        graft.declare_extensions()
        _warn_of_losses(graft, member)
    props = add_props(draft, scene.props, animation_only)
    add_tracks(draft, props, scene.props.values(), animation)
    _tell_apart(draft, groups, props)
    extras = {"extras": noted(told)} if (told := scene_notes(scene)) else {}
    draft.add("scenes", {"name": scene.name, "nodes": roots + props} | extras)
    if animation["channels"]:
        draft.add("animations", animation | {"extras": noted({"cast": marks})})
    _add_spares(draft, spares, animation["name"])
    notes = [draft.root["nodes"][group[0]]["extras"]["jostle"]["member"] for group in groups]
    owners = [note.get("asset", {}).get("copyright") for note in notes]
    if credits := "; ".join(dict.fromkeys(each for each in owners if isinstance(each, str))):
        draft.root["asset"]["copyright"] = credits
    return draft


def _playing(member: Character, alone: bool) -> Character:
    """With the clip that it plays last, as a new one: it may have been moved since it was read."""
    if not len(member.clips):
        return member
    origin = member._origin
    others = [] if alone else [name for name in member.clips if name != clip_name(member)]
    name = free_name("scene", {*others, *(origin.clips if isinstance(origin, GltfOrigin) else ())})
    new = {name: played(member)}
    if isinstance(member.clips, dict):  # the caller's own, which may reuse a name of the file's
        return replace(member, clips={n: member.clips[n] for n in others} | new, default_clip=name)
    return with_clips(replace(member, clips=LazyClips(others, member.clips.__getitem__)), new)


class _Spare(NamedTuple):
    """A clip that a member has but does not play."""

    holder: int
    name: str
    animation: Json
    mark: Json | None


def _spare_clips(graft: Graft, holder: int, member: Character) -> Iterator[_Spare]:
    """Those of its file are copied key for key."""
    filed = list(origin.clips) if (origin := file_of(member)) else []
    for index, entry in enumerate(graft.top.children("animations")[:-1]):
        name = filed[index] if index < len(filed) else entry.name
        if index < len(filed) and name not in member.clips:
            continue
        animation: Json = {"channels": [], "samplers": []}
        graft.add_channels(entry, animation)
        if len(animation["channels"]) < len(entry.children("channels")):
            warn(f"{member.name}: clip {name!r} loses its tracks that are not of nodes in a scene")
        # jostle's mark would make it the default, so that is kept in the member's note instead.
        extras = entry.data.get("extras")
        if isinstance(extras, dict):
            extras = {key: value for key, value in extras.items() if key != "jostle"}
        if animation["channels"]:
            animation |= {"extras": extras} if extras else {}
            yield _Spare(holder, name, animation, note_of(entry))


def _add_spares(draft: Draft, spares: list[_Spare], scene: str) -> None:
    """Engines play by name, so one that is shared gets its member's in front."""
    uses, taken = Counter([scene, *(each.name for each in spares)]), {scene}
    for holder, own, animation, mark in spares:
        note = draft.root["nodes"][holder]["extras"]["jostle"]["member"]
        name = free_name(own if uses[own] == 1 else f"{note['name']}:{own}", taken)
        taken.add(name)
        draft.add("animations", {"name": name} | animation)
        note.setdefault("clips", {})[name] = {"name": own} | ({"mark": mark} if mark else {})


def _add_member(graft: Graft, name: str, member: Character) -> tuple[int, list[int]]:
    """The node that holds it, and the skinned meshes that glTF wants left at the top."""
    left_out = origin.left_out if (origin := file_of(member)) else frozenset[int]()
    own = set(scene_nodes(graft.top)) - left_out  # the scene has them as props
    tops = graft.add_nodes(sorted(own | above(graft.top, own)), left_out)
    nodes = graft.into.root["nodes"]
    loose = [top for top in tops if "skin" in nodes[top] and "children" not in nodes[top]]
    note: Json = {"name": name, **credits_of(graft.top)}
    holder: Json = {"name": name, "children": [top for top in tops if top not in loose]}
    if origin:  # it is written in that file's units and axes
        if not np.array_equal(origin.turn, quat.IDENTITY):
            holder["rotation"] = origin.turn.tolist()
        if origin.metres_per_unit != 1.0:
            holder["scale"] = [origin.metres_per_unit] * 3
        for node, joint in origin.rig.joints.items():  # a nameless joint was known by its index
            nodes[graft.nodes[node]]["name"] = member.skeleton.names[joint]
    if roles := declared_roles(member):
        note["roles"] = {role: member.skeleton.names[joint] for role, joint in roles.items()}
    return graft.into.add("nodes", holder | {"extras": noted({"member": note})}), loose


def _warn_of_losses(graft: Graft, member: Character) -> None:
    avatar = {name for name in graft.dropped if name.startswith("VRM")}
    if avatar:
        warn(
            f"{member.name}: a scene is no VRM avatar, so its expressions, springs and other "
            "avatar settings are left out; its licence is kept in its node's extras"
        )
    if others := sorted(graft.dropped - avatar):
        warn(f"{member.name}: {', '.join(others)} cannot be carried into a scene, and is left out")


def _tell_apart(draft: Draft, groups: list[list[int]], props: list[int]) -> None:
    """Engines bind by name. If two members share one, every node gets its member's namespace."""
    nodes = draft.root["nodes"]
    named = [[nodes[i] for i in group if isinstance(nodes[i].get("name"), str)] for group in groups]
    names = {own[0]["name"]: [node["name"] for node in own[1:]] for own in named}
    for own, prefix in zip(named, namespaces(names), strict=True):
        if prefix:
            own[0]["extras"]["jostle"]["member"]["prefix"] = prefix
            for node in own[1:]:
                node["name"] = prefix + node["name"]
    # Bones claim their names before meshes, and both before the nodes that hold them.
    everyone = sorted((n for own in named for n in own[1:]), key=lambda node: "mesh" in node)
    everyone += [own[0] for own in named] + [nodes[prop] for prop in props]
    for node, name in zip(everyone, unique_names([n["name"] for n in everyone]), strict=True):
        node["name"] = name
