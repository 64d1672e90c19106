"""What swings on a character: what its map says, then its file, and failing those what is found."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from jostle._body.dangling import Chain, dangling_chains
from jostle._body.parts import Part, heaviest_joints, joint_parts, skin_of
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.following import follower_joints
from jostle._core.joint_tracks import at_rest
from jostle._core.skeleton import forward_kinematics, lineage
from jostle._core.skinning import skin
from jostle._io.gltf.spring_bones import SpringJoint, spring_joints

_FIRM: WeakKeyDictionary[Character, Character | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Swinging:
    chains: tuple[Chain, ...]
    settings: Mapping[int, SpringJoint]
    """By joint, for the chains whose basis is the file."""

    def __bool__(self) -> bool:
        return bool(self.chains)


def what_swings(character: Character) -> Swinging:
    """A VRM that has springs has all that its author wanted, so no more are looked for."""
    skeleton, said = character.skeleton, humanoid_of(character).swings
    stated = spring_joints(character)
    found = dangling_chains(character, only_mapped=bool(stated))
    driven = follower_joints(character)
    settings: dict[int, SpringJoint] = {}
    lines: dict[int, list[int]] = {}
    for each in stated:
        above = lineage(skeleton, each.joint)
        if each.joint not in driven and all(said.get(skeleton.names[j], True) for j in above):
            settings[each.joint] = each
            lines.setdefault(min(j for j in above if j in settings), []).append(each.joint)
    chains = [Chain("spring", tuple(joints), "file") for joints in lines.values()]
    chains += [chain for chain in found if settings.keys().isdisjoint(chain.joints)]
    return Swinging(tuple(chains), settings)


def without_skirts(character: Character) -> Character:
    """The body that hands touch and keep out of. Cloth that swings about the legs gives way.

    The part that hangs from the waist stays, so that hands rest outside it. Where there are no
    thighs under it, all of it stands in for them.
    """
    if character not in _FIRM:
        _FIRM[character] = _without_skirts(character)
    return _FIRM[character] or character


def _without_skirts(character: Character) -> Character | None:
    joints = [joint for chain in what_swings(character).chains for joint in chain.joints]
    if not joints or not character.meshes:
        return None
    skeleton, humanoid, parts = character.skeleton, humanoid_of(character), joint_parts(character)
    is_soft = np.isin(range(len(skeleton)), joints) & (parts != Part.HEAD)
    tpose, owners = forward_kinematics(skeleton, humanoid.tpose), skin_of(character).joints
    if not np.isin([Part.LEFT_THIGH, Part.RIGHT_THIGH], parts[owners[~is_soft[owners]]]).all():
        return None
    hips_m, meshes = tpose.translations[humanoid.roles["leftUpperLeg"], 1], []
    for mesh in character.meshes:
        hangs = is_soft[heaviest_joints(mesh)]
        if hangs.any():
            hangs &= skin(mesh, tpose)[:, 1] < hips_m
        kept = mesh.triangles[~hangs[mesh.triangles].all(axis=1)]
        meshes += [replace(mesh, triangles=kept) if hangs.any() else mesh] * bool(len(kept))
    return None if tuple(meshes) == character.meshes else replace(character, meshes=tuple(meshes))


def without_swing(character: Character, clip: Clip) -> Clip:
    """A clip that jostle made, with its hair and skirts at rest, as they were for the solver.

    Swung cloth stretches, flies and lies on limbs, which is no fault of the body's motion.
    """
    if clip.making is None or not clip.making.method:
        return clip
    return at_rest(clip, [j for each in what_swings(character).chains for j in each.joints])
