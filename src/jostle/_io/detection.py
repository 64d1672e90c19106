"""A character as it was read, to one in our units and axes with its humanoid found."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from jostle._body.mapping.detached_chains import joins_by_name, joins_by_skin
from jostle._body.mapping.detect import (
    FEW_CLIPS,
    Detection,
    detect_capture,
    detect_character,
    upright_turn,
)
from jostle._body.mapping.findings import Overrides, Repair, RepairableError, UnmappableError
from jostle._body.mapping.followers import found_followers, on_carriers
from jostle._body.mapping.pieces import likely_pieces, with_pieces
from jostle._body.mapping.space import after_first_frame, is_still
from jostle._body.positions.roll import unrolled
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import arg, map_writer
from jostle._core.filed_props import FiledProps, Placing
from jostle._core.following import following_pose
from jostle._core.prop import Prop
from jostle._core.reparenting import Tree, grafted, places_in, tree_with, with_joint
from jostle._core.skeleton import lineage
from jostle._core.transform import LazyClips
from jostle._io.atomic import FilePath
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.gltf.bind_pose import bind_turns
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.origin import Origin, declared_roles, end_sites, is_capture, relocated, rescaled
from jostle._io.scene.own_props import (
    beside_the_skin,
    has_unread_scenery,
    props_beside,
    without_loose_meshes,
    without_saved_props,
)

_MOST_REPAIRS = 8
_NOTHING_SETTLED = Overrides()


def detect_humanoid(
    raw: Character, *, map: FilePath | None = None, settled: Overrides = _NOTHING_SETTLED
) -> tuple[Character, Detection | None]:
    """Also gives how each thing was found. One that is no humanoid comes back saying why.

    `settled` is used where there is no map.
    """
    if raw._refusal:
        return raw, None
    raw = _with_stated_up(raw, map)
    whole, raw = raw, without_saved_props(raw)
    character, found = _mapped(raw, map, settled)
    if found is None:
        return character, None
    if (bare := without_loose_meshes(raw, character, _own_joints(raw, character)[0])) is not raw:
        character, found = _mapped(raw := bare, map, settled)
        if found is None:
            return character, None
    if not isinstance(character.props, FiledProps):
        character = replace(character, props=_filed_props(whole, raw, character, found))
    scale = found.metres_per_unit.value
    if scale != 1.0:
        character = rescaled(character, scale)
    floor_m = scale * (found.floor.value or 0.0)
    if is_capture(raw):
        turn = upright_turn(found.up.value, found.facing.value)
        character = relocated(character, Placing(1.0, turn, np.array([0.0, -floor_m, 0.0])))
        floor_m = 0.0
    if character.humanoid is not None and character.humanoid.floor_m is not None:
        character = replace(character, humanoid=replace(character.humanoid, floor_m=floor_m))
    return character, found


def _with_stated_up(raw: Character, map: FilePath | None) -> Character:
    """Positions are solved with an up axis, so they are solved again if a map gives another."""
    origin = raw._origin
    if map is None or not isinstance(origin, Origin) or origin.with_up is None:
        return raw
    from jostle._io.map_file import read_map  # pydantic is slow to import

    up = read_map(map, raw).up or origin.stated_up
    return raw if up is None or up == origin.stated_up else origin.with_up(up)


def _own_joints(raw: Character, character: Character) -> list[str]:
    """The names of the joints with roles, hips first. An added one stands for the nearest above."""
    skeleton, roles, filed = character.skeleton, humanoid_of(character).roles, {*raw.skeleton.names}
    lines = (lineage(skeleton, joint) for joint in (roles["hips"], *roles.values()))
    own = (
        next((skeleton.names[j] for j in line if skeleton.names[j] in filed), "") for line in lines
    )
    return list(filter(None, own))


def _filed_props(
    whole: Character, raw: Character, character: Character, found: Detection
) -> FiledProps:
    """`raw` is the `whole` file without the meshes that were left out."""

    def read(clip: str | None) -> Mapping[str, Prop]:
        clip = clip or character.default_clip or next(iter(character.clips), None)
        joints = _own_joints(raw, character)
        return props_beside(whole, joints, clip, lambda: _is_cut(found, clip))

    turn = whole._origin.turn if isinstance(whole._origin, GltfOrigin) else quat.IDENTITY
    return FiledProps(read, Placing(turn=turn), raw is not whole or has_unread_scenery(whole))


def _is_cut(found: Detection, clip: str | None) -> bool:
    return clip in found.first_frames and bool(found.first_frames[str(clip)].value)


def _mapped(
    raw: Character, map: FilePath | None, overrides: Overrides
) -> tuple[Character, Detection | None]:
    """Still in the file's units and axes."""
    if map is not None:
        from jostle._io.map_file import read_map, roles_error  # pydantic is slow to import

        overrides = read_map(map, raw)
    chosen = {role: joint for role, joint in overrides.roles.items() if joint is not None}
    try:
        character, found = _with_followers(raw, overrides, declared_roles(raw) | chosen)
    except UnmappableError as error:
        if map is not None and chosen:
            raise roles_error(map, raw, error) from None
        remedy = f"give a humanoid, or name its joints in a map ({map_writer()}, then {arg('map')})"
        return replace(raw, _refusal=f"not a humanoid: {error}; {remedy}"), None
    humanoid = replace(found.humanoid, swings=overrides.swings)
    if overrides.floor is not None:
        humanoid = replace(humanoid, floor_m=overrides.floor)
    return _as_played(replace(character, humanoid=humanoid), found), found


def _with_followers(
    raw: Character, overrides: Overrides, known: Mapping[str, int]
) -> tuple[Character, Detection]:
    """The skin of followers counts as the body's own, for its height, its soles and its repair."""
    stated = raw._origin.constraints if isinstance(raw._origin, GltfOrigin) else ()
    bound, found = _joined_and_detected(on_carriers(raw, stated), overrides, known)
    character, humanoid = bound, replace(found.humanoid, followers=stated)
    if stated:
        index = places_in(Tree(bound.skeleton.names, bound.skeleton.parents), raw.skeleton)
        meshes = (
            replace(own, bind_joints=index[own.bind_joints], piece=mesh.piece)
            for own, mesh in zip(raw.meshes, bound.meshes, strict=True)
        )
        character = replace(bound, meshes=tuple(meshes))
    if not (followers := found_followers(replace(character, humanoid=humanoid))):
        return character, found
    if (whole := on_carriers(bound, followers)) is not bound:
        with suppress(UnmappableError):
            again = _detected(raw, whole, overrides)
            found = again if again.humanoid.roles == humanoid.roles else found
    tpose = following_pose(character.skeleton, followers, found.humanoid.tpose)
    humanoid = replace(found.humanoid, tpose=tpose, followers=followers)
    return character, replace(found, humanoid=humanoid)


def _joined_and_detected(
    raw: Character, overrides: Overrides, known: Mapping[str, int]
) -> tuple[Character, Detection]:
    raw = with_pieces(raw, likely_pieces(raw) - beside_the_skin(raw))
    if joins := joins_by_name(raw, known) or (not known and joins_by_skin(raw)):
        with suppress(UnmappableError):
            return _repaired_and_detected(raw, _repaired(raw, Repair(joins)), overrides)
    try:
        return _repaired_and_detected(raw, raw, overrides)
    except UnmappableError:
        if overrides.roles:
            # A map that jostle wrote has the roles of the rig as it was once repaired.
            with suppress(UnmappableError):
                unmapped = _joined_and_detected(raw, replace(overrides, roles={}), {})[0]
                return _repaired_and_detected(raw, unmapped, overrides)
        raise


def _repaired_and_detected(
    raw: Character, character: Character, overrides: Overrides
) -> tuple[Character, Detection]:
    for _ in range(_MOST_REPAIRS):
        try:
            return character, _detected(raw, character, overrides)
        except RepairableError as error:
            character = _repaired(character, error.repair)
    return character, _detected(raw, character, overrides)


def _repaired(character: Character, repair: Repair) -> Character:
    """The character so changed, with its file's own hierarchy noted in its origin."""
    if repair.pieces is not None:
        return with_pieces(character, repair.pieces)
    skeleton, origin = character.skeleton, character._origin
    filed = origin.tree if isinstance(origin, Origin) else None
    filed = filed or Tree(skeleton.names, skeleton.parents)
    for name, parent, offset in repair.joints:
        parents = np.append(filed.parents, filed.names.index(skeleton.names[parent]))
        filed = Tree((*filed.names, name), parents, filed.added + 1)
        skeleton = with_joint(skeleton, name, parent, offset)
    character = replace(character, skeleton=skeleton)
    if repair.joins:
        character = grafted(character, tree_with(skeleton, repair.joins))
    if isinstance(origin, Origin):
        character = replace(character, _origin=replace(origin, tree=filed))
    return character


def _detected(raw: Character, character: Character, overrides: Overrides) -> Detection:
    """What is found in a repaired character. The overrides are in terms of the `raw` one."""
    tree = Tree(character.skeleton.names, character.skeleton.parents)
    index = places_in(tree, raw.skeleton).tolist()
    roles = {role: None if j is None else index[j] for role, j in overrides.roles.items()}
    overrides = replace(overrides, roles=roles)
    declared = {role: index[joint] for role, joint in declared_roles(raw).items()}
    if is_capture(raw):
        take = next(iter(character.clips.values()), None)
        ends = {index[joint]: end for joint, end in end_sites(raw).items()}
        origin = raw._origin
        known = (
            (origin.stated_up, origin.has_own_rest) if isinstance(origin, Origin) else (None, True)
        )
        return detect_capture(character, take, ends, overrides, *known, declared)
    turns = {index[joint]: turn for joint, turn in _bind_turns(raw).items()}
    ours = raw._origin.ours if isinstance(raw._origin, GltfOrigin | FbxOrigin) else ()
    return detect_character(character, declared, overrides, turns, ours)


def _bind_turns(raw: Character) -> Mapping[int, Floats]:
    origin = raw._origin
    if raw.meshes or not isinstance(origin, Origin):
        return {}
    if isinstance(origin, GltfOrigin) and origin.rig.skeleton.names == raw.skeleton.names:
        return bind_turns(origin)
    return origin.bind_turns


def _as_played(character: Character, found: Detection) -> Character:
    """With no inserted first frames or arbitrary roll, and a lone moving take as the default."""
    clips, skips = character.clips, found.first_frames

    def played(name: str) -> Clip:
        clip = after_first_frame(clips[name]) if skips[name].value else clips[name]
        return unrolled(character, clip) if is_rolled_freely else clip

    # Other formats are written back as they came, so theirs are repaired only as a performer's.
    is_rolled_freely = is_capture(character) and not declared_roles(character)

    default = character.default_clip
    if not character.meshes and default is None and 1 < len(clips) <= FEW_CLIPS:
        moving = [name for name in clips if not is_still(clips[name])]
        default = moving[0] if len(moving) == 1 else None
    return replace(character, clips=LazyClips(clips, played), default_clip=default)
