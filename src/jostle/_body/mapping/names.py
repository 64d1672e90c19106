"""What a joint's name says about it.

Names only narrow the choice. "Shoulder", "Leg", "Hip" and "Foot" each mean one bone in some
schemes and its neighbour in others, so a name yields every bone that it may mean.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from jostle._body.mapping.mmd import in_english

_MEANINGS = {
    "Hips": "hips hip pelvis lowerbody",
    "Spine": "spine chest abdomen torso waist thorax upperback lowerback upperbody",
    "Neck": "neck lowerneck upperneck",
    "Head": "head",
    "Jaw": "jaw",
    "Eye": "eye",
    "Shoulder": "shoulder clavicle collar collarbone clav scapula",
    "UpperArm": "upperarm uparm armupper arm shoulder shldr humerus bicep",
    "LowerArm": "lowerarm loarm lowarm armlower forearm elbow radius ulna",
    "Hand": "hand wrist",
    "UpperLeg": "upperleg upleg legupper thigh femur hip leg",
    "LowerLeg": "lowerleg loleg lowleg leglower shin calf knee tibia leg",
    "Foot": "foot ankle",
    "Toes": "toe toes ball",
    "Thumb": "thumb",
    "Index": "index pointer",
    "Middle": "middle mid",
    "Ring": "ring",
    "Little": "little pinky pinkie small",
    "Finger": "finger fingers",
    "Palm": "metacarpal carpal palm inhand",
}
_BONES = {
    word: frozenset(bone for bone, words in _MEANINGS.items() if word in words.split())
    for word in " ".join(_MEANINGS.values()).split()
}
_SIDES = {"l": "left", "lf": "left", "left": "left", "r": "right", "rt": "right", "right": "right"}
_HELPERS = re.compile(
    "ik|pole|target|ctrl|control|mch|twist|roll|helper|socket|slot|handslot|prop|weapon|attach"
    "|hair|skirt|cape|cloth|tail|wing|ear|breast|bust|ponytail|braid|hat|helmet|backpack"
    "|sword|shield|gun|camera|hatch|lid|door|flap|antenna"
)
_ENDS = re.compile("end|leaf|tip|nub|top|site")
_WORDS = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HAND_PARTS = frozenset(("Thumb", "Index", "Middle", "Ring", "Little", "Finger", "Palm"))


@dataclass(frozen=True)
class Hint:
    """One name, read."""

    side: str | None = None
    bones: frozenset[str] = frozenset()
    """The bones that it may be, as roles without their side."""
    helper: bool = False
    """An IK, twist, hair or prop bone."""
    end: bool = False
    """A marker for where its parent ends."""

    def means(self, bone: str) -> bool:
        return bone in self.bones and not self.helper and not self.end


def plain_name(name: str) -> str:
    """In lower case and without a namespace, as two exports of one rig have it in common."""
    return re.split("[:|]", name)[-1].lower()


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """In English and in lower case, without a namespace or numbers."""
    bare = in_english(re.split("[:|]", name)[-1])
    return tuple(part for word in _WORDS.findall(bare) for part in _unfused(word.lower()))


@lru_cache(maxsize=4096)
def read_name(name: str) -> Hint:
    bare, words = re.split("[:|]", name)[-1], list(words_of(name))
    side = next((_SIDES[word] for word in reversed(words) if word in _SIDES), None)
    words = [word for word in words if word not in _SIDES]
    bones: frozenset[str] = frozenset()
    for index, word in enumerate(words):
        # The last word counts, since a prefix is a rig's or a parent's name: "HandIndex1".
        found = _BONES.get(words[index - 1] + word if index else "") or _BONES.get(word)
        if found and bones & _HAND_PARTS and found <= _HAND_PARTS:
            bones |= found
        elif found:
            bones = found
    helper = bare.startswith("__") or any(map(_HELPERS.fullmatch, words))
    return Hint(side, bones, helper, any(map(_ENDS.fullmatch, words)))


def _unfused(word: str) -> tuple[str, ...]:
    """Part a side from the bone that it is joined to, as in "lfemur" and "lefthand"."""
    if word not in _BONES:
        for side in _SIDES:
            if word.startswith(side) and word[len(side) :] in _BONES:
                return side, word[len(side) :]
    return (word,)
