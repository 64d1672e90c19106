"""What a child process is asked for: a whole file, or more of its takes."""

from contextlib import suppress
from dataclasses import dataclass

from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.errors import FormatError
from jostle._core.mesh import Material, MorphKey
from jostle._core.prop import Prop
from jostle._core.skeleton import Skeleton
from jostle._io.fbx.animations import AnimatedStack, list_takes, prop_tracks, sampled, scene_rate
from jostle._io.fbx.binding import Element, kept, open_scene
from jostle._io.fbx.images import Maps, Texture
from jostle._io.fbx.materials import read_paint, texture_files
from jostle._io.fbx.meshes import blend_channels, read_meshes
from jostle._io.fbx.nodes import Rig, bind_turns, model_of, other_nodes, ranks_of, read_rig
from jostle._io.fbx.origin import Layout, Part, Take

SPARE_KEYS = 60_000
"""How much is sampled before it is asked for: about what starting another process would cost."""


@dataclass(frozen=True, eq=False)
class Contents:
    skeleton: Skeleton
    parts: tuple[Part, ...]
    takes: dict[str, Take]
    clips: dict[str, Clip]
    """Those that are already sampled."""
    maps: dict[Material, Maps]
    """The images that the meshes' materials still lack."""
    bind_turns: dict[int, Floats]
    has_scenery: bool
    layout: Layout
    textures: list[Texture]
    """All the images that are kept in other files."""
    props: dict[str, dict[str | None, Prop]]


def read_contents(file: str, data: bytes, scenery: bool = False) -> Contents:
    scene = open_scene(file, data)
    rig = read_rig(file, scene, scenery)
    paints = [read_paint(file, material) for material in kept(scene.materials)]
    ranks = ranks_of(node for node in kept(scene.nodes) if not node.is_root)
    parts = read_meshes(file, rig, paints, ranks)
    used = {part.mesh.material for part in parts}
    takes, stacks = _takes(file, scene, rig), ranks_of(kept(scene.anim_stacks))
    return Contents(
        rig.skeleton,
        parts,
        {
            t.name: Take(stacks[t.stack.element_id], t.name, t.start_s, t.moves, t.note)
            for t in takes
        },
        _spare_clips(file, rig, takes),
        {paint.material: paint.maps for paint in paints if paint.material in used},
        {} if parts else bind_turns(file, rig),
        rig.has_scenery,
        _layout(scene, rig, ranks, takes),
        texture_files(scene) if parts else [],
        {rig.skeleton.names[joint]: prop_tracks(file, rig, joint, takes) for joint in rig.props},
    )


def read_clips(file: str, data: bytes, names: list[str], scenery: bool = False) -> dict[str, Clip]:
    """The first of these takes, and as many more as come cheaply."""
    scene = open_scene(file, data, motion_only=True)
    rig = read_rig(file, scene, scenery)
    by_name = {take.name: take for take in _takes(file, scene, rig)}
    wanted, *others = (by_name[name] for name in names)
    return {wanted.name: sampled(file, rig, wanted)} | _spare_clips(file, rig, others)


def _channels(rig: Rig) -> dict[MorphKey, Element]:
    return {key: channel for mesh in blend_channels(rig) for key, channel in mesh.items()}


def _takes(file: str, scene: Element, rig: Rig) -> list[AnimatedStack]:
    return list_takes(file, scene, rig, _channels(rig))


def _layout(scene: Element, rig: Rig, ranks: dict[int, int], takes: list[AnimatedStack]) -> Layout:
    about, names = scene.metadata, rig.skeleton.names
    is_current = about.version >= 7000 and not about.big_endian
    channels = ranks_of(kept(scene.blend_channels))
    return Layout(
        is_current,
        about.ktime_second,
        scene_rate(scene),
        rig.tree,
        rig.stretches,
        {name: model_of(node, ranks) for name, node in zip(names, rig.nodes, strict=True)},
        () if is_current else tuple(model_of(node, ranks) for node in other_nodes(scene, rig)),
        {key: (channels[c.element_id], c.weight) for key, c in _channels(rig).items()},
        frozenset((names[joint], prop) for take in takes for joint, prop in take.keyed),
        frozenset(key for take in takes for key in take.morphs),
    )


def _spare_clips(file: str, rig: Rig, takes: list[AnimatedStack]) -> dict[str, Clip]:
    clips, keys = {}, 0
    for take in takes:
        keys += take.frames * (len(rig.skeleton) + len(take.morphs))
        if keys > SPARE_KEYS:
            break
        with suppress(FormatError):  # a damaged take is refused when it is asked for
            clips[take.name] = sampled(file, rig, take)
    return clips
