"""Finding the bones of hair, skirts, capes, tails and ears. Lengths are in body heights.

Swinging what should be still is worse than the reverse. So a chain needs a name that says what it
is and skin that hangs from it, or with no such name a shape that nothing else has.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from jostle._body.mapping.names import read_name, words_of
from jostle._body.roles import LIMB_BONES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.following import follower_joints
from jostle._core.skeleton import Pose, forward_kinematics, lineage
from jostle._core.skinning import skin

Kind = Literal["hair", "skirt", "cape", "ribbon", "tail", "ear", "spring"]
"""A "spring" is whatever a file has settings for."""

# Whole words, and then what may stand anywhere in a name. The first kind that fits counts.
_NAMES: dict[Kind, tuple[str, str]] = {
    "ribbon": (
        "ribbon|scarf|muffler|necktie|sash|tassel|earring|sleeve",
        "リボン|ネクタイ|マフラー|袖",
    ),
    "hair": (
        "[a-z]*(?<!c)hair[a-z]*|(pony|pig|twin)(tail)?|braid|plait|bang|fringe|ahoge|dreadlock",
        "髪|髮|头发|アホ毛|もみあげ|モミアゲ|ポニテ|ポニー|ツインテ|おさげ|三つ編|머리카락",
    ),
    "skirt": (
        "[a-z]*skirt[a-z]*|dress|robe|gown|coat(tail)?|apron|loincloth",
        "スカート|裾|裙|치마",
    ),
    "cape": ("cape|cloak|mantle", "マント|ケープ|披风"),
    "tail": ("tail|shippo", "尾|しっぽ|シッポ|꼬리"),
    "ear": ("ear|(cat|fox|bunny|rabbit|dog)ear|(kemo|neko|usa)?mimi", "耳|ミミ"),
}
_STILL = (
    "twist|roll|ik|pole|target|ctrl|control|mch|org|helper|corrective|adj|aim|socket|slot|attach"
    "|prop|weapon|sword|blade|shield|gun|bow|quiver|scabbard|sheath|holster|staff|backpack|bag"
    "|armou?r|plate|tasset|pauldron|guard|metal|hat|cap|helmet|crown|pin|clip|hairpin|horn|antler"
    "|wing|breast|bust|belly|butt|tongue|lip|brow|lid|cheek|nose|teeth|collider|dummy|shadow",
    "捩|ダミー|鎧|帽|角|剣|刀|翼|羽|胸|舌|補助",
)
_ANCHORS = re.compile("hips|spine|chest|upperChest|neck|head|.*(Shoulder|Arm|Leg)")
_TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")

_OWN_WEIGHT = 0.25  # of a vertex, from which it shows where a bone's skin is
_SHORTEST, _SHORTEST_EAR, _SHORTEST_UNNAMED = 0.03, 0.06, 0.12
_ONE_SIDED = 0.6  # the skin's mean offset from a joint, as a share of its mean distance
_SLENDER = 1.5
_ON_A_LIMB = 0.025
_FEWEST_PANELS = 4


@dataclass(frozen=True)
class Chain:
    """A joint that swings, and those below it."""

    kind: Kind
    joints: tuple[int, ...]
    """Parents first, and only those that move skin."""
    basis: Literal["name", "shape", "map", "file"]


def dangling_chains(character: Character, *, only_mapped: bool = False) -> list[Chain]:
    """What should swing. A skeleton with nothing of the kind costs no look at its skin."""
    humanoid = humanoid_of(character)
    if not character.meshes or (only_mapped and not any(humanoid.swings.values())):
        return []
    rig = _Rig(character)
    chains = [chain for top in rig.tops for chain in rig.chains_from(top, None, False)]
    return [chain for chain in chains if chain.basis == "map" or not only_mapped]


def _says(name: str, patterns: tuple[str, str]) -> bool:
    name = unicodedata.normalize("NFKC", re.split("[:|]", name)[-1])
    if not name.isascii() and re.search(patterns[1], name):
        return True
    latin = name.encode("ascii", "replace").decode()
    return any(re.fullmatch(f"({patterns[0]})s?", word) for word in words_of(latin))


class _Rig:
    def __init__(self, character: Character) -> None:
        self.character, self.humanoid = character, humanoid_of(character)
        self.names, skeleton = character.skeleton.names, character.skeleton
        self.role_of = {joint: role for role, joint in self.humanoid.roles.items()}
        body = {above for joint in self.role_of for above in lineage(skeleton, joint)}
        bones = {
            j for mesh in character.meshes if not mesh.rigid for j in mesh.bind_joints.tolist()
        }
        self.driven = set(follower_joints(character).tolist())
        named = {self.names[joint]: role for joint, role in self.role_of.items()}
        copies = {f.joint: named[f.leader] for f in self.humanoid.followers if f.leader in named}
        self.anchors = copies | named
        self.children: list[list[int]] = [[] for _ in self.names]
        self.tops: list[int] = []
        for joint, parent in reversed(list(enumerate(skeleton.parents.tolist()))):
            if joint not in body and (joint in bones or self.children[joint]):
                (self.tops if parent in body or parent < 0 else self.children[parent]).insert(
                    0, joint
                )

    def chains_from(self, joint: int, kind: Kind | None, is_asked: bool) -> list[Chain]:
        """`kind` is what a joint above was called, and `is_asked` whether a map named one."""
        name = self.names[joint]
        said = self.humanoid.swings.get(name)
        if said is False:
            return []
        is_asked = is_asked or bool(said)
        kind = next((each for each, words in _NAMES.items() if _says(name, words)), kind)
        is_root = self.character.skeleton.parents[joint] < 0
        if is_root or joint in self.driven or (not is_asked and _says(name, _STILL)):
            kind = None
        elif is_asked and (said or self._hangs(joint)) and self._is_link(joint):
            kind = kind or self._kind_by_shape(joint) or "ribbon"
            return [Chain(kind, self._skinned(joint), "map")]
        elif _ANCHORS.fullmatch(self._anchor(joint)):
            if kind and self._suits(joint, kind):
                return [Chain(kind, self._skinned(joint), "name")]
            if not kind and (found := self._kind_by_shape(joint)):
                return [Chain(found, self._skinned(joint), "shape")]
        return [
            c for child in self.children[joint] for c in self.chains_from(child, kind, is_asked)
        ]

    @cached_property
    def places(self) -> Floats:
        return self._world.translations / self.humanoid.height_m

    @cached_property
    def _world(self) -> Pose:
        return forward_kinematics(self.character.skeleton, self.humanoid.tpose)

    @cached_property
    def _skins(self) -> dict[int, Floats]:
        """The T-posed vertices of each joint that has some."""
        found: dict[int, list[Floats]] = {}
        for mesh in self.character.meshes:
            if not mesh.rigid:
                vertices, slots = np.nonzero(mesh.weights >= _OWN_WEIGHT)
                joints = mesh.bind_joints[mesh.bones[vertices, slots]]
                points = skin(mesh, self._world)[vertices] / self.humanoid.height_m
                for joint in set(joints.tolist()).difference(self.role_of):
                    found.setdefault(joint, []).append(points[joints == joint])
        return {joint: np.vstack(points) for joint, points in found.items()}

    def _anchor(self, joint: int) -> str:
        """The role that it hangs from, or of which a second armature has a copy there."""
        above = (self.names[j] for j in lineage(self.character.skeleton, joint))
        return next((self.anchors[name] for name in above if name in self.anchors), "")

    def _skinned(self, joint: int) -> tuple[int, ...]:
        if joint in self.driven or self.humanoid.swings.get(self.names[joint]) is False:
            return ()
        below = tuple(j for child in self.children[joint] for j in self._skinned(child))
        return (joint, *below) if below or joint in self._skins else ()

    def _is_link(self, joint: int) -> bool:
        """Not so the hub from which a skirt's chains or a head's strands start."""
        forks = sum(bool(self._skinned(child)) for child in self.children[joint])
        return forks == 1 or (joint in self._skins and (not forks or self._hangs(joint)))

    def _offsets(self, joint: int) -> Floats:
        """From a joint to all the skin below it."""
        points = [self._skins[j] for j in self._skinned(joint) if j in self._skins]
        return np.asarray(np.vstack(points or [self.places[joint]]) - self.places[joint])

    def _hangs(self, joint: int) -> bool:
        """Whether its own skin lies to one side of it, unlike a scalp or a waistband."""
        if joint not in self._skins:
            return False
        own = self._skins[joint] - self.places[joint]
        if len(children := [c for c in self.children[joint] if self._skinned(c)]) == 1:
            # Smooth weights spread to both sides of a joint, so it is enough to be slim.
            bone = self.places[children[0]] - self.places[joint]
            aside = np.linalg.norm(np.cross(own, quat.unit(bone)), axis=1).mean()
            if aside < np.linalg.norm(bone) and not self._wraps(joint):
                return True
        lean = np.linalg.norm(own.mean(axis=0)) / max(np.linalg.norm(own, axis=1).mean(), 1e-9)
        return bool(lean > _ONE_SIDED) and not self._wraps(joint)

    def _wraps(self, joint: int) -> bool:
        """Whether its skin goes right round the head or the hips."""
        anchor, own = self._anchor(joint), self._skins[joint]
        if anchor not in _TRUNK:
            return False
        around = (own - self.places[self.humanoid.roles[anchor]])[:, ::2]
        return bool(min(around.max(axis=0).min(), -around.min(axis=0).max()) > _SHORTEST)

    def _suits(self, joint: int, kind: Kind) -> bool:
        if not (self._hangs(joint) and self._is_link(joint)) or self._lies_on_a_limb(joint):
            return False
        offsets = self._offsets(joint)
        way = quat.unit(offsets.mean(axis=0))
        reach, width = (offsets @ way).max(), np.linalg.norm(np.cross(offsets, way), axis=1).max()
        if reach < (_SHORTEST_EAR if kind == "ear" else _SHORTEST):
            return False
        # A lone bone may as well hold a bun, a cuff or a human ear.
        return len(self._skinned(joint)) > 1 or way[1] < -0.7 or reach > 2 * _SLENDER * width

    def _lies_on_a_limb(self, joint: int) -> bool:
        """As a twist bone does, a tight sleeve's, or a copy of the limb."""
        roles = self.humanoid.roles
        starts, ends = (self.places[[roles[bone[k]] for bone in LIMB_BONES]] for k in (0, 1))
        bones, offsets = ends - starts, self.places[list(self._skinned(joint)), None] - starts
        shares = np.sum(offsets * bones, axis=-1) / np.maximum(np.sum(bones**2, axis=-1), 1e-12)
        away = np.linalg.norm(offsets - shares.clip(0, 1)[..., None] * bones, axis=-1)
        return bool((away.min(axis=1) < _ON_A_LIMB).all())

    def _line(self, joint: int) -> list[int]:
        """The joints down to the end, or none if they fork or one is called something else."""
        line = [joint]
        while len(self.children[line[-1]]) == 1:
            line += self.children[line[-1]]
        is_other = (read_name(self.names[j]).bones or _says(self.names[j], _STILL) for j in line)
        return [] if self.children[line[-1]] or any(is_other) else line

    def _kind_by_shape(self, joint: int) -> Kind | None:
        anchor, line = self._anchor(joint), self._line(joint)
        if anchor not in _TRUNK or len(line) < 2:
            return None
        span = self.places[line[-1]] - self.places[joint]
        if np.linalg.norm(span) < _SHORTEST_UNNAMED or not self._suits(joint, "hair"):
            return None
        way, bones = quat.unit(span), len(self._skinned(joint))
        is_low = anchor in ("hips", "spine")
        if is_low and way[1] < -0.7 and self._is_in_a_ring(joint):
            return "skirt"
        start = self.places[joint] - self.places[self.humanoid.roles[anchor]]
        if bones < 3:
            return None
        if anchor == "head":
            return "hair" if way[1] < -0.7 else None
        if is_low:
            is_central = max(abs(start[0]), abs(span[0])) < _ON_A_LIMB
            return "tail" if is_central and start[2] + span[2] < -_SHORTEST_UNNAMED / 2 else None
        return "cape" if way[1] < -0.85 and start[2] < -_ON_A_LIMB else None

    def _is_in_a_ring(self, joint: int) -> bool:
        """Whether chains of two skinned bones or more hang on every side of it and its like."""
        parents = self.character.skeleton.parents
        siblings = np.flatnonzero(parents == parents[joint]).tolist()
        ring = [j for j in siblings if len(self._line(j)) > 1 and len(self._skinned(j)) > 1]
        if len(ring) < _FEWEST_PANELS or joint not in ring:
            return False
        return bool(np.ptp(self.places[ring], axis=0)[::2].min() > 2 * _ON_A_LIMB)
