"""A humanoid's clip as a VRM Animation (VRMC_vrm_animation 1.0).

There is a node for each role, unrotated in the T-pose, so its keys are the normalised rotations
that every player converts to. Only the hips have a position track.
"""

from dataclasses import replace

import numpy as np

from jostle._body.roles import LEGS, PARENT, SIDES, finger
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, world_poses
from jostle._core.errors import warn
from jostle._core.joint_tracks import at_rest
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._io.events_file import note_events
from jostle._io.gltf import vrm
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Json
from jostle._io.gltf.expression_transfer import expression_curves, gaze_curves
from jostle._io.gltf.expressions import BLINKS, LOOKS, MOODS, VOWELS
from jostle._io.gltf.keys import add_animations
from jostle._io.gltf.vrma_tracks import gaze_turns
from jostle._io.origin import format_name
from jostle._io.performer import as_performer

_BLOCK_FRAMES = 1024
_NOTABLE_DRIFT_M = 0.02


def vrm_animation(character: Character, name: str) -> Draft:
    """The file for one of the character's clips."""
    humanoid_of(character)
    character = as_performer(character, name)
    source = character.clips[name]
    bones = _bones(character)
    skeleton, tpose = _normalised(character, bones)
    clip = _body_clip(character, source, skeleton, np.array(list(bones.values())), tpose)

    nodes: list[Json] = [
        {"name": role, "translation": offset}
        for role, offset in zip(bones, skeleton.rest.translations.tolist(), strict=True)
    ]
    for child, parent in enumerate(skeleton.parents.tolist()[1:], 1):
        nodes[parent].setdefault("children", []).append(child)
    listed = {role: {"node": node} for node, role in enumerate(bones)}
    extension: Json = {"specVersion": "1.0", "humanoid": {"humanBones": listed}}
    if humanoid_of(character).legless:  # the format requires the nodes, and a player has its legs
        clip = at_rest(clip, [node for node, role in enumerate(bones) if role in LEGS])
    clip = _with_face_nodes(character, source, clip, nodes, extension)
    draft = Draft(
        {
            "asset": {"version": "2.0", "generator": "jostle"},
            "scene": 0,
            "scenes": [{"nodes": [0, *range(len(bones), len(nodes))]}],
            "nodes": nodes,
            "extensionsUsed": [vrm.ANIMATION],
            "extensions": {vrm.ANIMATION: extension},
        }
    )
    rest = {"translation": np.zeros((len(nodes), 3)), "rotation": quat.identity(len(nodes))}
    add_animations(draft, {name: clip}, (), rest, lambda node, _, values: (node, values), {})
    note_events(draft.root, character, {name: source})
    return draft


def _bones(character: Character) -> dict[str, int]:
    """Roles to joints, parents first. One that VRM needs and the rig lacks shares its parent's."""
    roles = humanoid_of(character).roles
    wanted = {"spine", *(role for role in roles if not role.endswith("Eye"))}
    for role in reversed(PARENT):
        is_chained = role.endswith(("upperChest", "Proximal", "Intermediate", "Distal"))
        if role in wanted and is_chained:
            wanted.add(str(PARENT[role]))
    bones: dict[str, int] = {}
    for role in filter(wanted.__contains__, PARENT):
        bones[role] = roles[role] if role in roles else bones[_above(role, bones)]
    return bones


def _above(role: str, bones: dict[str, int]) -> str:
    parent = PARENT[role]
    while parent is not None and parent not in bones:
        parent = PARENT[parent]
    return parent or role


def _normalised(character: Character, bones: dict[str, int]) -> tuple[Skeleton, Floats]:
    """The skeleton to write, and the (bones, 4) world rotations that its rest stands for."""
    # Players take an avatar's own rest for its T-pose, however rough, so its clips must too.
    is_vrm = format_name(character).startswith("VRM")
    pose = character.skeleton.rest if is_vrm else humanoid_of(character).tpose
    world, joints = forward_kinematics(character.skeleton, pose), list(bones.values())
    places, turns = world.translations[joints], world.rotations[joints]
    order = list(bones)
    parents = np.array([-1, *(order.index(_above(role, bones)) for role in order[1:])])
    offsets = places - np.where(parents[:, None] < 0, 0.0, places[parents])
    for side, outward in zip(() if is_vrm else SIDES, (1.0, -1.0), strict=False):
        # VRM's T-pose has straight, level thumbs, half way between outward and forward.
        thumb = [order.index(role) for role in finger(side, "Thumb") if role in bones]
        swing = quat.IDENTITY
        for bone, below in zip(thumb, [*thumb[1:], None], strict=False):
            if below is not None and np.linalg.norm(offsets[below]) > 1e-6:
                swing = quat.between(quat.unit(offsets[below]), quat.unit([outward, 0.0, 1.0]))
                offsets[below] = quat.rotate(swing, offsets[below])
            if joints[bone] != joints[parents[bone]]:
                turns[bone] = quat.multiply(swing, turns[bone])
    return Skeleton(tuple(order), parents, Pose(offsets, quat.identity(len(order)))), turns


def _body_clip(
    character: Character, clip: Clip, skeleton: Skeleton, joints: Ints, tpose: Floats
) -> Clip:
    """Every bone keeps its turn in the world, whatever joints without a role lie between."""
    rotations = np.empty((clip.frames, len(joints), 4), dtype=np.float32)
    hips = np.empty((clip.frames, 1, 3), dtype=np.float32)
    drift = np.zeros(len(joints))
    for block in blocks(clip.frames, _BLOCK_FRAMES):
        world = world_poses(character.skeleton, clip, block)
        places = world.translations[:, joints]
        turns = quat.multiply(world.rotations[:, joints], quat.inverse(tpose))
        turns[:, 1:] = quat.multiply(quat.inverse(turns[:, skeleton.parents[1:]]), turns[:, 1:])
        rotations[block], hips[block] = turns, places[:, :1]
        offsets = np.tile(skeleton.rest.translations, (len(turns), 1, 1))
        offsets[:, 0] = places[:, 0]
        played = forward_kinematics(skeleton, Pose(offsets, turns)).translations
        drift = np.maximum(drift, np.linalg.norm(played - places, axis=-1).max(axis=0))
    if drift.max() > _NOTABLE_DRIFT_M:
        warn(
            f"{character.name}: a VRMA holds only the turns of humanoid bones, which leaves "
            f"{skeleton.names[int(drift.argmax())]} up to {100 * drift.max():.0f} cm from its "
            "place; for exact touches, retarget onto the VRM avatar that will play it"
        )
    hips[..., 1] -= humanoid_of(character).floor_m or 0.0
    return replace(
        clip,
        rotated=np.arange(len(joints)),
        rotations=rotations,
        moved=np.zeros(1, dtype=np.int64),
        translations=hips,
        morphed=(),
    )


def _with_face_nodes(
    character: Character, source: Clip, clip: Clip, nodes: list[Json], extension: Json
) -> Clip:
    """Add a node and a track for each expression, and for the gaze."""
    for name, weights in expression_curves(character, source).items():
        if name not in LOOKS:
            kind = "preset" if name in (*MOODS, *VOWELS, *BLINKS) else "custom"
            group = extension.setdefault("expressions", {}).setdefault(kind, {})
            group[name] = {"node": len(nodes)}
            track = np.outer(np.clip(weights, 0, 1), [1, 0, 0])[:, None]
            moves = np.concatenate([clip.translations, track], axis=1, dtype=np.float32)
            clip = replace(clip, moved=np.append(clip.moved, len(nodes)), translations=moves)
            nodes.append({"name": f"expression_{name}"})
    if (gaze := gaze_curves(character, source)) is not None:
        extension["lookAt"] = {"node": len(nodes)}
        track = gaze_turns(*gaze)[:, None]
        turns = np.concatenate([clip.rotations, track], axis=1, dtype=np.float32)
        clip = replace(clip, rotated=np.append(clip.rotated, len(nodes)), rotations=turns)
        nodes.append({"name": "lookAt"})
    return clip
