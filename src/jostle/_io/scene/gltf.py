"""A glTF of several people, cut into a glTF for each, so that each can be saved whole."""

from dataclasses import replace

import numpy as np

from jostle._body.roles import REQUIRED
from jostle._core.character import Character
from jostle._core.clip import Clip, sample
from jostle._core.names import printable
from jostle._core.transform import LazyClips
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.amend import embedded
from jostle._io.gltf.animations import read_clip
from jostle._io.gltf.document import Document
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.extras import note_of
from jostle._io.gltf.merge import Graft
from jostle._io.gltf.node_tree import above, below, scene_nodes
from jostle._io.gltf.nodes import read_nodes
from jostle._io.gltf.reader import GltfOrigin, character_of
from jostle._io.limits import MAX_FRAMES
from jostle._io.scene.people import people_in, person
from jostle._io.scene.props import noted_props


def gltf_people(raw: Character, origin: GltfOrigin) -> tuple[list[tuple[str, Character]], set[int]]:
    """The members that jostle noted, or else those found, and the joints that are theirs.

    A name is that of the top node.
    """
    if origin.roles:  # a VRM says that it is one person
        return [], set()
    top = origin.document.top
    nodes, shown = top.children("nodes"), scene_nodes(top)
    noted = [node for node in shown if note_of(nodes[node], "member") is not None]
    groups = [[node] for node in noted if not above(top, [node]).intersection(noted)]
    # Another tool may have added people, whom only their shape shows.
    unclaimed = {node for node in shown if "mesh" not in nodes[node]} - below(top, noted)
    unclaimed -= noted_props(top).keys()
    people = []
    if not groups or len(unclaimed) >= len(REQUIRED):
        whole, joint_nodes = _with_bare_skeletons(raw, origin, shown)
        found = people_in(whole)
        if len(found) > len(groups):
            groups = [[joint_nodes[joint] for joint in tops] for tops in found]
            if _share_a_skin(top, groups):
                people = [(whole.skeleton.names[tops[0]], person(whole, tops)) for tops in found]
    if groups and not people:
        source = embedded(origin.document)
        people = [_member(source, origin, tops) for tops in groups]
    owned = below(top, (node for tops in groups for node in tops))
    return people, {joint for node, joint in origin.rig.joints.items() if node in owned}


def _with_bare_skeletons(
    raw: Character, origin: GltfOrigin, shown: list[int]
) -> tuple[Character, list[int]]:
    """Beside a skin, reading passes over joints that carry none. Also gives each joint's node."""
    document, narrow = origin.document, origin.rig
    if len(shown) - len(narrow.joints) < len(REQUIRED):
        return raw, list(narrow.joints)
    rig = read_nodes(document.top, shown)
    index = np.array([rig.joints[node] for node in narrow.joints])
    meshes = tuple(replace(mesh, bind_joints=index[mesh.bind_joints]) for mesh in raw.meshes)
    animations = dict(zip(raw.clips, document.top.children("animations"), strict=True))
    clips = LazyClips(animations, lambda name: read_clip(document, rig, animations[name]))
    return replace(raw, skeleton=rig.skeleton, meshes=meshes, clips=clips), list(rig.joints)


def _skin_joints(top: Entry) -> list[set[int]]:
    return [set(skin.indices("joints", "nodes")) for skin in top.children("skins")]


def _share_a_skin(top: Entry, groups: list[list[int]]) -> bool:
    reaches = [below(top, tops) | above(top, tops) for tops in groups]
    owns = [below(top, tops) for tops in groups]
    return any(
        joints & own and not joints <= reach
        for joints in _skin_joints(top)
        for own, reach in zip(owns, reaches, strict=True)
    )


def _member(source: Draft, origin: GltfOrigin, tops: list[int]) -> tuple[str, Character]:
    top = origin.document.top
    nodes, own, skins = top.children("nodes"), below(top, tops), _skin_joints(top)
    note = note_of(nodes[tops[0]], "member") or {}
    name = printable(str(note.get("name", ""))) or nodes[tops[0]].name
    wearing = {
        index: bool(skins[nodes[index].index("skin", "skins")] & own)
        for index in scene_nodes(top)
        if "skin" in nodes[index]
    }
    own |= {index for index, is_own in wearing.items() if is_own}
    bare = (above(top, own) - own) | {index for index, is_own in wearing.items() if not is_own}
    kept = own | above(top, own)
    if note and _does_nothing(top, tops[0]):
        kept.remove(tops[0])

    asset = note.get("asset") if note else None
    credits: Json = {key: note[key] for key in ("VRM", "VRMC_vrm") if key in note}
    draft = Draft({"asset": _asset(top, asset, credits) if note else top.data["asset"], "scene": 0})
    graft = Graft(source, top.file, draft)
    draft.add(
        "scenes", {"nodes": graft.add_nodes(sorted(kept), bare | ({tops[0]} if note else set()))}
    )
    for node in draft.root["nodes"]:
        if isinstance(node.get("name"), str):
            node["name"] = node["name"].removeprefix(str(note.get("prefix", "")))
    delays_s = _add_animations(graft, origin.document, name, note)
    graft.declare_extensions()
    if draft.size:
        draft.root["buffers"] = [{"byteLength": draft.size}]
    entry = Entry(draft.root, top.file, "", draft.root)
    document = replace(origin.document, top=entry, buffers=[b"".join(draft.pieces)], _images={})
    return name, _as_in_scene(character_of(document, origin.path), note, delays_s)


def _asset(top: Entry, own: object, licences: Json) -> Json:
    """A noted member's own credits, in place of the scene's."""
    asset = (own if isinstance(own, dict) else {}) | {"version": "2.0", "generator": "jostle"}
    extras = asset.get("extras", {})
    return asset | {"extras": extras | licences} if licences and isinstance(extras, dict) else asset


def _does_nothing(top: Entry, node: int) -> bool:
    """Whether the node that holds a member can go, which leaves the joints that it came with."""
    channels = (
        c for animation in top.children("animations") for c in animation.children("channels")
    )
    return (
        top.lookup("nodes", node).data.keys() <= {"name", "children", "extras"}
        and not above(top, [node])
        and not any(node in joints for joints in _skin_joints(top))
        and all(channel.child("target").data.get("node") != node for channel in channels)
    )


def _add_animations(graft: Graft, document: Document, name: str, note: Json) -> list[float]:
    """Copy those that drive the member, and give how long after each one's start its keys begin."""
    delays_s = []
    spares = note["clips"] if isinstance(note.get("clips"), dict) else {}
    listed = list(enumerate(document.top.children("animations")))
    # The clips that it brought along come first, so that the scene's stays the last of jostle's.
    for index, animation in sorted(listed, key=lambda each: each[1].name not in spares):
        spare = spares[animation.name] if isinstance(spares.get(animation.name), dict) else {}
        called = str(spare.get("name") or animation.name or f"animation_{index}")
        own: Json = {"name": called, "channels": [], "samplers": []}
        graft.add_channels(animation, own)
        if not own["channels"]:
            continue
        if isinstance(extras := animation.data.get("extras"), dict) and spare:
            own["extras"] = extras
        mark = (note_of(animation, "cast") or {}).get(name, spare.get("mark"))
        if isinstance(mark, dict):
            own["extras"] = own.get("extras", {}) | {"jostle": mark}
        graft.into.add("animations", own)
        samplers = animation.children("samplers")
        inputs = {sampler.index("input", "accessors"): sampler for sampler in samplers}
        firsts = {
            key: float(read_floats(document, sampler, "input", "SCALAR").min(initial=np.inf))
            for key, sampler in inputs.items()
        }
        own_s = min(
            firsts[samplers[channel.integer("sampler")].index("input", "accessors")]
            for channel in animation.children("channels")
            if channel.child("target").data.get("node") in graft.nodes
        )
        delays_s.append(own_s - min(firsts.values()))
    return delays_s


def _as_in_scene(member: Character, note: Json, delays_s: list[float]) -> Character:
    """With the roles that its VRM declared, and its clips in step with the others'."""
    origin, clips = member._origin, member.clips
    assert isinstance(origin, GltfOrigin)
    joints = {name: joint for joint, name in enumerate(member.skeleton.names)}
    roles = note.get("roles")
    if isinstance(roles, dict) and all(str(name) in joints for name in roles.values()):
        origin = replace(origin, roles={role: joints[str(name)] for role, name in roles.items()})
    delays = dict(zip(clips, delays_s, strict=True))
    delayed = LazyClips(clips, lambda name: _delayed(clips[name], delays[name]))
    return replace(member, clips=delayed, _origin=origin)


def _delayed(clip: Clip, delay_s: float) -> Clip:
    """A clip is read from its first key, which holds until then."""
    if not 0.5 < delay_s * clip.fps < MAX_FRAMES:
        return clip
    times_s = np.arange(clip.frames + round(delay_s * clip.fps)) / clip.fps
    return sample(clip, times_s - delay_s, clip.fps)
