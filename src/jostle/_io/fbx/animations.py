"""FBX animation stacks to clips."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import ufbx

from jostle._core.clip import Clip, clip_from_poses
from jostle._core.errors import warn
from jostle._core.mesh import MorphKey
from jostle._core.names import printable, unique_names
from jostle._core.prop import Prop
from jostle._core.series import blocks
from jostle._core.skeleton import Pose
from jostle._io.clip_notes import Note, with_notes
from jostle._io.fbx.binding import Element, kept, note_of, usable
from jostle._io.fbx.nodes import Rig, flat, rigid_poses
from jostle._io.fbx.origin import Tree
from jostle._io.gltf.nodes import SCALE_TOLERANCE
from jostle._io.limits import MAX_FRAMES, MAX_KEYS, check_limit
from jostle._io.rates import snapped_rate

_BLOCK_KEYS = 200_000  # bounds the temporaries on long takes
_FASTEST_FPS = 1000.0
_MIXAMO_TAKE = "mixamo.com"  # the name of every one, whereas engines play clips by name
_STILL = 1e-4  # of a curve's own units: degrees, or the file's lengths


@dataclass(frozen=True, eq=False)
class AnimatedStack:
    """A stack that animates something of ours, before it is sampled."""

    name: str
    stack: Element
    start_s: float
    fps: float
    frames: int
    joints: list[int]
    morphs: dict[MorphKey, Element]
    moves: bool
    """False for a pose."""
    keyed: set[tuple[int, str]]
    """The joints and their properties that it animates."""
    note: Note | None


def list_takes(
    file: str, scene: Element, rig: Rig, channels: dict[MorphKey, Element]
) -> list[AnimatedStack]:
    """The takes that move and then the poses, each in the file's order. Empty ones are left out."""
    stacks = kept(scene.anim_stacks)
    names, scene_fps = _names(file, stacks), scene_rate(scene)
    joints = {node.element_id: joint for joint, node in enumerate(rig.nodes)}
    ours = joints.keys() | {channel.element_id for channel in channels.values()}
    takes = []
    for name, stack in zip(names, stacks, strict=True):
        props = [prop for layer in kept(stack.layers) for prop in kept(layer.anim_props)]
        props = [prop for prop in props if prop.element.element_id in ours]
        curves = [c for prop in props for c in prop.anim_value.curves if c is not None]
        curves = [curve for curve in curves if len(curve.keyframes)]
        if not curves:
            continue
        start_s, end_s = stack.time_begin, stack.time_end
        if not end_s > start_s:
            start_s, end_s = min(c.min_time for c in curves), max(c.max_time for c in curves)
        note = note_of(stack)
        fps = _noted_rate(note or {}, end_s - start_s) or _rate(scene_fps, curves)
        frames = max(round((end_s - start_s) * fps), 0) + 1
        animated = {prop.element.element_id for prop in props}
        takes.append(
            AnimatedStack(
                name,
                stack,
                start_s,
                fps,
                frames,
                [joint for key, joint in joints.items() if key in animated],
                {key: c for key, c in channels.items() if c.element_id in animated},
                frames > 2 and any(c.max_value - c.min_value > _STILL for c in curves),
                {
                    (joints[key], p.prop_name)
                    for p in props
                    if (key := p.element.element_id) in joints
                },
                note,
            )
        )
    return sorted(takes, key=lambda take: not take.moves)


def sampled(file: str, rig: Rig, take: AnimatedStack) -> Clip:
    """The take with its layers blended, from time 0."""
    place, anim, count = f"{file}: take {take.name!r}", take.stack.anim, len(rig.skeleton)
    check_limit(place, take.frames, MAX_FRAMES, "frames")
    check_limit(place, take.frames * (count + len(take.morphs)), MAX_KEYS, "keys")
    times_s = (take.start_s + np.arange(take.frames) / take.fps).tolist()
    poses = Pose(np.empty((take.frames, count, 3)), np.empty((take.frames, count, 4)))
    resized, step = np.zeros(count, dtype=bool), 1 + _BLOCK_KEYS // count
    sizes = np.linalg.norm(rig.stretches, axis=-2)
    for block in blocks(take.frames, step):
        values = np.tile(rig.tree.stored, (len(times_s[block]), 1, 1))
        for joint in take.joints:
            node = rig.nodes[joint]
            found = [ufbx.evaluate_transform(anim, node, time_s) for time_s in times_s[block]]
            values[:, joint] = flat(found, f"{place}: joint {rig.skeleton.names[joint]!r}")
        values[:, rig.props, 7:] = 1.0
        pose, stretches = rigid_poses(rig.tree, values, place)
        poses.translations[block], poses.rotations[block] = pose.translations, pose.rotations
        change = np.abs(np.linalg.norm(stretches, axis=-2) - sizes)
        resized |= (change > SCALE_TOLERANCE * sizes).any(axis=(0, 2))
    if rig.shown and resized.any():
        warn(
            f"{place}: it scales {rig.skeleton.names[int(resized.argmax())]!r}; the joints follow, "
            "but the skin keeps its size"
        )
    clip = with_notes(clip_from_poses(rig.skeleton, poses, take.fps), take.note)
    if not take.morphs:
        return clip
    curves = [
        [ufbx.evaluate_blend_weight(anim, channel, time_s) for channel in take.morphs.values()]
        for time_s in times_s
    ]
    weights = usable(np.array(curves), place).astype(np.float32)
    return replace(clip, morphed=tuple(take.morphs), weights=weights)


def prop_tracks(
    file: str, rig: Rig, joint: int, takes: list[AnimatedStack]
) -> dict[str | None, Prop]:
    """One of `rig.props` without its meshes: in each take that moves it, and under None at rest."""
    node, place = rig.nodes[joint], f"{file}: node {rig.skeleton.names[joint]!r}"
    note = (note_of(node) or {})["prop"]
    noted_fps = _as_rate(note.get("fps")) if isinstance(note, dict) else None
    alone = Tree([-1], ["NORMAL"], rig.tree.basis, rig.tree.stored[joint, None])

    def prop(transforms: list[Element], fps: float) -> Prop:
        values = flat(transforms, place)
        pose = rigid_poses(alone, values[:, None], place)[0]
        scales = values[:, 7:].round(6)  # or what is hidden is a speck
        return Prop((), pose.translations[:, 0], pose.rotations[:, 0], scales, fps)

    tracks: dict[str | None, Prop] = {None: prop([node.local_transform], noted_fps or 30.0)}
    for take in (take for take in takes if joint in take.joints):
        fps = noted_fps or take.fps
        frames = int((take.frames - 1) / take.fps * fps + 1e-3) + 1
        check_limit(place, frames, MAX_FRAMES, "frames")
        times_s = (take.start_s + np.arange(frames) / fps).tolist()
        found = [ufbx.evaluate_transform(take.stack.anim, node, time_s) for time_s in times_s]
        tracks[take.name] = prop(found, fps)
    return tracks


def scene_rate(scene: Element) -> float:
    """The file's own, which jostle notes where it has changed it to that of a new take."""
    earlier = ((note_of(stack) or {}).get("scene_fps") for stack in kept(scene.anim_stacks))
    stated = next(filter(None, map(_as_rate, earlier)), scene.settings.frames_per_second)
    return snapped_rate(1 / stated, 1e-7) if _as_rate(stated) else 30.0


def _names(file: str, stacks: list[Element]) -> list[str]:
    """A take that is named after the file gives way to one that states that name."""
    stated = [PurePath(file).stem if s.name == _MIXAMO_TAKE else s.name for s in stacks]
    by_claim = sorted(range(len(stacks)), key=lambda index: stacks[index].name == _MIXAMO_TAKE)
    claimed = unique_names([printable(stated[i]) or f"take_{i}" for i in by_claim])
    return [name for _, name in sorted(zip(by_claim, claimed, strict=True))]


def _as_rate(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0.1 <= value <= _FASTEST_FPS else None


def _noted_rate(note: Note, span_s: float) -> float | None:
    """The rate that we noted, unless another tool has changed the take's length since."""
    fps = _as_rate(note.get("fps"))
    return fps if fps and note.get("frames") == round(span_s * fps) + 1 else None


def _rate(fps: float, curves: list[Element]) -> float:
    """The scene's rate, or that of the keys where a faster capture was put in a slower scene."""
    densest = max(curves, key=lambda curve: len(curve.keyframes))
    steps, span_s = len(densest.keyframes) - 1, densest.max_time - densest.min_time
    if steps >= 8 and 1.1 * fps * span_s < steps <= _FASTEST_FPS * span_s:
        keyed = snapped_rate(span_s / steps, 1e-6)
        is_even = abs((densest.keyframes[1].time - densest.min_time) * keyed - 1) < 0.01
        return keyed if is_even else fps
    return fps
