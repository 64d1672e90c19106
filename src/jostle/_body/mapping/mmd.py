"""MikuMikuDance's standard bone names, in the words that other schemes use."""

import re
import unicodedata

_BONES = {
    "下半身": "pelvis",
    "上半身": "spine",
    "首": "neck",
    "頭": "head",
    "目": "eye",
    "肩": "clavicle",
    "腕": "upperarm",
    "ひじ": "elbow",
    "肘": "elbow",
    "手首": "wrist",
    "親指": "thumb",
    "人指": "index",
    "人差指": "index",
    "人差し指": "index",
    "中指": "middle",
    "薬指": "ring",
    "小指": "little",
    "足": "thigh",
    "ひざ": "knee",
    "膝": "knee",
    "足首": "ankle",
    "つま先": "toe end",
    "足先EX": "toe",
    "LegTipEX": "toe",
}
_SIDES = {"左": "left", "右": "right", "": ""}
# D marks the copy of a leg that has the skin, and 先 the tip of a bone.
_STANDARD = re.compile(rf"([左右]?)({'|'.join(_BONES)})\d?D?(先?)([._][LR])?")
_HELPER = re.compile("[捩髪袖胸]|ダミー|キャンセル|スカート|リボン|ネクタイ|尻尾|^_(dummy|shadow)_")


def in_english(name: str) -> str:
    """Any other name stays as it is. Letters and digits may be full width."""
    name = unicodedata.normalize("NFKC", name)
    if found := _STANDARD.fullmatch(name):
        side, bone, tip, suffix = found.groups("")
        return f"{_SIDES[side]} {_BONES[bone]} {'end' if tip else ''} {suffix}"
    return "helper" if _HELPER.search(name) else name
