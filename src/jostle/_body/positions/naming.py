"""A layout from the names of its points, or failing that from their tree and their places."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from jostle._body.mapping.anatomy import assign_roles
from jostle._body.mapping.evidence import gather
from jostle._body.mapping.findings import Overrides, UnmappableError
from jostle._body.mapping.names import read_name, words_of
from jostle._body.positions.landmarks import ARMS, LANDMARKS, LIMBS, digit, some_frames
from jostle._body.positions.layouts import Layout, tracks_of
from jostle._body.positions.proportions import misfit
from jostle._body.roles import FINGERS, SIDES
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.skeleton import Pose, Skeleton

# Names that are no bone's, or would be read as another's, with their words run together.
_ON_SKIN = {
    "headTop": "headtop|tophead|headend|crown",
    "nose": "^nose$",
    "ToeTip": "footindex|bigtoe|toetip|toe(base)?end",
    "Ear": "^ear$",
    "Palm": "handroot",
    "": "smalltoe|heel|eye.|face|mouth",
}
_SIDE_WORDS = {"l", "r", "lf", "rt", *SIDES}


def named_layout(
    title: str,
    names: Sequence[str],
    parents: Ints | None,
    points: Floats,
    stated: Mapping[str, int | None],
) -> Layout:
    """`stated` landmarks have the last word. Those that nothing shows are left out."""

    def layout_of(found: Mapping[str, int]) -> Layout:
        chosen = {
            **{m: point for m, point in found.items() if point not in stated.values()},
            **stated,
        }
        marks = {mark: (point,) for mark in LANDMARKS if (point := chosen.get(mark)) is not None}
        return Layout(title, len(names), marks, names=dict(enumerate(names)))

    layout = layout_of(_by_name(names))
    if parents is None or (
        layout.marks.keys() >= set(LIMBS) and misfit(tracks_of(points, layout)) < 1
    ):
        return layout
    by_shape = _by_shape(names, parents, points)
    return layout_of(by_shape) if by_shape else layout


def lacking(layout: Layout) -> list[str]:
    """What a layout must have and has not. An upper body is enough."""
    return [name for name in ARMS if name not in layout.marks]


def _by_name(names: Sequence[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    bones: dict[str | None, list[int]] = {side: [] for side in (None, *SIDES)}
    for point, name in enumerate(names):
        hint = read_name(name)
        stem = "".join(word for word in words_of(name) if word not in _SIDE_WORDS)
        mark = next((m for m, pattern in _ON_SKIN.items() if re.search(pattern, stem)), None)
        if name in LANDMARKS:
            found[name] = point
        elif mark is None and not hint.helper:
            bones[hint.side].append(point)
        elif mark and (hint.side is None) == mark[0].islower():
            found.setdefault((hint.side or "") + mark, point)
    for side, own in bones.items():
        free = {point: names[point].lower().replace("forefinger", "index") for point in own}
        meant = {point: read_name(names[point].replace("forefinger", "index")) for point in own}
        kinds = {point: hint.bones for point, hint in meant.items()}
        ends = {point for point, hint in meant.items() if hint.end}
        found = (_limbs(side, free, kinds, ends) if side else _trunk(kinds, ends)) | found
    return found


def _trunk(kinds: Mapping[int, frozenset[str]], ends: set[int]) -> dict[str, int]:
    def meaning(bone: str) -> list[int]:
        return [point for point in kinds if bone in kinds[point] and point not in ends]

    found = {bone.lower(): each for bone in ("Hips", "Neck", "Head") for each in meaning(bone)[:1]}
    back = meaning("Spine")
    back = back if len(back) <= 3 else [back[0], back[len(back) // 2], back[-1]]
    return found | dict(zip(("spine", "chest", "upperChest"), back, strict=False))


def _limbs(
    side: str, free: dict[int, str], kinds: Mapping[int, frozenset[str]], ends: set[int]
) -> dict[str, int]:
    """ "Shoulder", "leg", "foot" and "hand" are whichever bone no plainer name has taken."""
    found: dict[str, int] = {}

    def take(mark: str, *bones: str, word: str = "") -> None:
        fits = (p for p in free if kinds[p] == {*bones} and word in free[p] and p not in ends)
        if side + mark not in found and (point := next(fits, None)) is not None:
            found[side + mark] = point
            del free[point]

    for name in FINGERS:
        own = [point for point in free if name in kinds[point] and "Palm" not in kinds[point]]
        own.sort(key=lambda p: (p in ends, re.findall(r"\d+", free[p])[-1:] or ["0"]))
        if len(own) > 1 or name != "Thumb":
            found |= dict(zip(digit(side, name), own[-4:], strict=False))
    take("Hand", "Hand", word="wrist")
    take("Foot", "Foot", word="ankle")
    has_ankle, has_wrist = side + "Foot" in found, side + "Hand" in found
    for bone in ("Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"):
        take(bone, bone)
    take("Toes", "Toes")
    take("Eye", "Eye")
    take("UpperArm", "Shoulder", "UpperArm")
    take("Shoulder", "Shoulder", "UpperArm")
    take("LowerLeg", "UpperLeg", "LowerLeg")
    take("UpperLeg", "UpperLeg", "LowerLeg")
    free = dict(reversed(free.items()))  # a "hip joint" in the pelvis comes before the hip itself
    take("UpperLeg", "Hips", "UpperLeg")
    free = dict(reversed(free.items()))
    if has_ankle:
        take("Toes", "Foot")
    if has_wrist:
        take("MiddleProximal", "Hand")
    return found


def _by_shape(names: Sequence[str], parents: Ints, points: Floats) -> dict[str, int]:
    """As any rig's roles are found, with the points as joints that never turn."""
    at = points[some_frames(len(points)), :, :3].astype(float)
    is_seen = np.isfinite(at).all(axis=-1)
    order = [point for point in range(len(names)) if parents[point] < 0]
    for point in order:
        order += np.flatnonzero(parents == point).tolist()
    tree = np.array([order.index(parents[p]) if parents[p] >= 0 else -1 for p in order])
    at = np.nan_to_num(at[is_seen.sum(axis=1) == is_seen.sum(axis=1).max()][:, order], posinf=0.0)
    offsets = at - np.where(tree[:, None] < 0, 0.0, at[:, tree])
    rest = Pose(offsets[0], quat.identity(len(order)))
    skeleton = Skeleton(tuple(names[point] for point in order), tree, rest)
    joints = np.arange(len(order))
    take = Clip(30.0, joints[:0], np.zeros((len(at), 0, 4)), joints, offsets)
    try:
        roles = assign_roles(gather(Character("", skeleton), {}, take, {}), {}, Overrides())
    except UnmappableError:
        return {}
    return {role: order[finding.value] for role, finding in roles.items() if role in LANDMARKS}
