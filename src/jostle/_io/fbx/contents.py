"""What a child process is asked for: a whole file, or more of its takes."""

from contextlib import suppress
from dataclasses import dataclass

from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.errors import FormatError
from jostle._core.mesh import Material, Mesh
from jostle._core.skeleton import Skeleton
from jostle._io.fbx.animations import AnimatedStack, list_takes, sampled
from jostle._io.fbx.binding import Element, kept, open_scene
from jostle._io.fbx.images import Maps
from jostle._io.fbx.materials import read_paint
from jostle._io.fbx.meshes import blend_channels, read_meshes
from jostle._io.fbx.nodes import Rig, bind_turns, read_rig

SPARE_KEYS = 60_000
"""How much is sampled before it is asked for: about what starting another process would cost."""


@dataclass(frozen=True, eq=False)
class Contents:
    skeleton: Skeleton
    meshes: tuple[Mesh, ...]
    takes: dict[str, bool]
    """Each take's name, and whether it moves."""
    clips: dict[str, Clip]
    """Those that are already sampled."""
    maps: dict[Material, Maps]
    """The images that the meshes' materials still lack."""
    bind_turns: dict[int, Floats]
    has_scenery: bool


def read_contents(file: str, data: bytes, scenery: bool = False) -> Contents:
    scene = open_scene(file, data)
    rig = read_rig(file, scene, scenery)
    paints = [read_paint(file, material) for material in kept(scene.materials)]
    meshes = read_meshes(file, rig, paints)
    used = {mesh.material for mesh in meshes}
    takes = _takes(file, scene, rig)
    return Contents(
        rig.skeleton,
        meshes,
        {take.name: take.moves for take in takes},
        _spare_clips(file, rig, takes),
        {paint.material: paint.maps for paint in paints if paint.material in used},
        {} if meshes else bind_turns(file, rig),
        rig.has_scenery,
    )


def read_clips(file: str, data: bytes, names: list[str], scenery: bool = False) -> dict[str, Clip]:
    """The first of these takes, and as many more as come cheaply."""
    scene = open_scene(file, data, motion_only=True)
    rig = read_rig(file, scene, scenery)
    by_name = {take.name: take for take in _takes(file, scene, rig)}
    wanted, *others = (by_name[name] for name in names)
    return {wanted.name: sampled(file, rig, wanted)} | _spare_clips(file, rig, others)


def _takes(file: str, scene: Element, rig: Rig) -> list[AnimatedStack]:
    channels = {key: channel for mesh in blend_channels(rig) for key, channel in mesh.items()}
    return list_takes(file, scene, rig, channels)


def _spare_clips(file: str, rig: Rig, takes: list[AnimatedStack]) -> dict[str, Clip]:
    clips, keys = {}, 0
    for take in takes:
        keys += take.frames * (len(rig.skeleton) + len(take.morphs))
        if keys > SPARE_KEYS:
            break
        with suppress(FormatError):  # a damaged take is refused when it is asked for
            clips[take.name] = sampled(file, rig, take)
    return clips
