"""What a morph target's name says of a face, and how one standard's shapes make another's.

The standards are ARKit's 52 shapes, VRM's preset expressions, and the 15 visemes of VRChat and
Meta. Each has a *shape* here: ARKit's and VRM's own names in lower case. The shares by which shapes
make up others are our own judgement; no standard gives them.
"""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

_PAIRED = (
    *("browdown", "browouterup", "cheeksquint", "nosesneer", "eyeblink", "eyesquint", "eyewide"),
    *(f"eyelook{way}" for way in ("down", "in", "out", "up")),
    *(f"mouth{how}" for how in ("dimple", "frown", "press", "smile", "stretch")),
    *("mouthlowerdown", "mouthupperup"),
)
_SINGLE = (
    *("browinnerup", "cheekpuff", "tongueout", "jawforward", "jawleft", "jawopen", "jawright"),
    *(f"mouth{how}" for how in ("close", "funnel", "left", "pucker", "right")),
    *(f"mouth{how}{lip}" for how in ("roll", "shrug") for lip in ("lower", "upper")),
)
ARKIT = (*(name + side for name in _PAIRED for side in ("left", "right")), *_SINGLE)
_HALVES = {name + side: name for name in ("browinnerup", "cheekpuff") for side in ("left", "right")}


def _sided(shares: Mapping[str, float]) -> dict[str, float]:
    """A pair's own name stands for both of its sides."""
    return {
        name + side: share
        for name, share in shares.items()
        for side in (("left", "right") if name in _PAIRED else ("",))
    }


_MADE_OF = {
    **{name: {name: 1.0} for name in _PAIRED},
    **{half: {whole: 0.5} for half, whole in _HALVES.items()},
    "aa": {"jawopen": 0.7, "mouthlowerdown": 0.2},
    "ih": {"jawopen": 0.15, "mouthstretch": 0.3, "mouthlowerdown": 0.4, "mouthupperup": 0.3},
    "ou": {"jawopen": 0.1, "mouthpucker": 0.8, "mouthfunnel": 0.3},
    "ee": {"jawopen": 0.3, "mouthstretch": 0.6, "mouthlowerdown": 0.3},
    "oh": {"jawopen": 0.45, "mouthfunnel": 0.7, "mouthpucker": 0.2},
    "pp": {"mouthpress": 0.5, "mouthrolllower": 0.3, "mouthrollupper": 0.3},
    "ff": {"jawopen": 0.05, "mouthrolllower": 0.6, "mouthupperup": 0.3},
    "th": {"jawopen": 0.2, "tongueout": 0.3},
    "dd": {"jawopen": 0.2, "mouthlowerdown": 0.25},
    "kk": {"jawopen": 0.25, "mouthstretch": 0.2},
    "ch": {"jawopen": 0.1, "mouthfunnel": 0.5, "mouthupperup": 0.3},
    "ss": {"jawopen": 0.05, "mouthstretch": 0.3, "mouthlowerdown": 0.3},
    "nn": {"jawopen": 0.15, "mouthlowerdown": 0.15},
    "rr": {"jawopen": 0.15, "mouthfunnel": 0.35},
    "happy": {"mouthsmile": 0.9, "cheeksquint": 0.5},
    "relaxed": {"mouthsmile": 0.4, "eyesquint": 0.3},
    "angry": {"browdown": 0.9, "nosesneer": 0.3, "mouthpress": 0.3},
    "sad": {"browinnerup": 0.9, "mouthfrown": 0.8},
    "surprised": {"eyewide": 0.8, "browouterup": 0.8, "browinnerup": 0.6},
    "lookleft": {"eyelookoutleft": 1.0, "eyelookinright": 1.0},
    "lookright": {"eyelookinleft": 1.0, "eyelookoutright": 1.0},
}
_MADE_OF = {name: _sided(shares) for name, shares in _MADE_OF.items()}
"""Each shape that is not ARKit's, in ARKit's."""

_READ_FROM = {
    **{name: {name: 0.5} for name in _PAIRED},
    "aa": {"jawopen": 1 / 0.7, "mouthclose": -1 / 0.7, "mouthfunnel": -0.9, "mouthstretch": -0.35},
    "ih": {"mouthupperup": 1.0, "mouthlowerdown": 0.5, "jawopen": -0.5, "mouthfunnel": -0.5},
    "ou": {"mouthpucker": 1.4, "mouthfunnel": -0.4},
    "ee": {"mouthstretch": 0.85, "mouthupperup": -0.85},
    "oh": {"mouthfunnel": 1.6, "mouthpucker": -0.6},
    "happy": {"mouthsmile": 0.55},
    "angry": {"browdown": 0.55},
    "sad": {"mouthfrown": 0.6},
    "surprised": {"eyewide": 0.6},
    "lookleft": {"eyelookoutleft": 0.5, "eyelookinright": 0.5},
    "lookright": {"eyelookinleft": 0.5, "eyelookoutright": 0.5},
}
_READ_FROM = {name: _sided(shares) for name, shares in _READ_FROM.items()}
"""The way back. Consonants cannot be told from a face's other movements, so vowels stand in."""

_ALIASES = {
    # VRM 0.x and 1.0, VRoid Studio, MMD and Autodesk Character Generator
    "aa": "a ah mtha あ aeaah",
    "ih": "i mthi い tdih",
    "ou": "u uu mthu う uwuh",
    "ee": "e mthe え axeh",
    "oh": "o mtho お aoah",
    "pp": "mpbuph mpbh",
    "ff": "fvh",
    "kk": "kgh",
    "ch": "shchh",
    "ss": "sh",
    "happy": "joy alljoy",
    "relaxed": "fun allfun",
    "angry": "allangry",
    "sad": "sorrow allsorrow",
    "surprised": "allsurprised",
    "eyeblink": "blink eyesclosed eyeclose まばたき",
    "eyeblinkleft": "blinkleft eyecloseleft leyecloseh ウィンク",
    "eyeblinkright": "blinkright eyecloseright reyecloseh ウィンク右",
    "eyelookup": "lookup eyeslookup lookingup",
    "eyelookdown": "lookdown eyeslookdown lookingdown",
    "jawopen": "mouthopen mouthopenh",
    "mouthpucker": "kissh",
    "jawforward": "jawfronth",
    **{
        shape + side: f"{side[0]}{name}h"
        for side in ("left", "right")
        for shape, name in {
            "mouthsmile": "smileopen",
            "mouthfrown": "mouthsad",
            "browouterup": "browup",
            "browdown": "browdown",
            "eyewide": "eyeopen",
            "eyesquint": "squint",
            "nosesneer": "disgust",
            "mouthupperup": "lipup",
            "mouthlowerdown": "lipdown",
            "jaw": "jaw",
            "browinnerup": "sad",
            "cheekpuff": "blow",
        }.items()
    },
}
_SHAPES = {name: name for name in (*ARKIT, *_MADE_OF)}
_SHAPES |= {alias: shape for shape, aliases in _ALIASES.items() for alias in aliases.split()}
_PREFIX = re.compile(r"^(vrc[._]v_|vrc[._]|v_|viseme_?|ak_\d+_|aa_vi_\d+_|.*fcl_|t_)")
_SIDE = re.compile(r"(?:[._ ]([lrLR])|(?<=[a-z])([LR]))$")
_MEANINGLESS = re.compile(r"(target|key|morph|shape|morphtarget|blendshape)?\d+")


@lru_cache(maxsize=4096)
def shape_of(name: str) -> str:
    """A standard shape, or else the name without its deformer's and its case. "" if it is a number.

    Two targets of one shape mean the same.
    """
    name = _SIDE.sub(lambda side: "left" if side[0][-1] in "lL" else "right", name)
    own = re.split(r"[:|]|(?<!vrc)\.(?=[^\W\d])", name.lower())[-1]
    plain = re.sub(r"[\W_]", "", own)
    standard = _SHAPES.get(plain) or _SHAPES.get(re.sub(r"[\W_]", "", _PREFIX.sub("", own)))
    return standard or ("" if _MEANINGLESS.fullmatch(plain) else plain)


def in_arkit(shape: str) -> Mapping[str, float]:
    """ARKit's shapes that make this one; none if it is of no standard."""
    return {shape: 1.0} if shape in ARKIT else _MADE_OF.get(shape, {})


def from_arkit(shapes: Collection[str]) -> dict[str, Mapping[str, float]]:
    """For a face with these shapes: how much each follows ARKit's, so that nothing shows twice.

    Its own ARKit shapes come first. Another is used only for a movement that they cannot make.
    """
    own = {shape: {shape: 1.0} for shape in ARKIT if shape in shapes}
    own |= {h: {whole: 1.0} for h, whole in _HALVES.items() if h in shapes and whole not in own}
    covered, has_jaw = {name for shares in own.values() for name in shares}, "jawopen" in own
    others: dict[str, Mapping[str, float]] = {}
    for shape, shares in _READ_FROM.items():
        lead = {name for name, share in shares.items() if share == max(shares.values())}
        opens_twice = has_jaw and "jawopen" in _MADE_OF[shape]
        if shape in shapes and not lead <= covered and not opens_twice:
            others[shape] = shares
            covered |= lead
    return {**own, **others}
