"""What swings on a character: what its map says, then its file, and failing those what is found."""

from collections.abc import Mapping
from dataclasses import dataclass

from jostle._body.dangling import Chain, dangling_chains
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.following import follower_joints
from jostle._core.skeleton import lineage
from jostle._io.gltf.spring_bones import SpringJoint, spring_joints, without_tracks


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


def without_swing(character: Character, clip: Clip) -> Clip:
    """A clip that jostle made, with its hair and skirts at rest, as they were for the solver.

    Swung cloth stretches, flies and lies on limbs, which is no fault of the body's motion.
    """
    if clip.making is None or not clip.making.method:
        return clip
    return without_tracks(clip, [j for each in what_swings(character).chains for j in each.joints])
