"""What a rig with known roles still needs before they move all of its skin."""

from collections.abc import Mapping
from itertools import compress, pairwise

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed, skin_in
from jostle._body.mapping.findings import ADDED, Finding, Repair
from jostle._body.mapping.geometry import direction, length
from jostle._body.roles import FINGERS, LEGS, SIDES, arm, leg
from jostle._core import quat
from jostle._core.arrays import Floats

_LIMBS = {
    f"{side} {name}": chain
    for side in SIDES
    for name, chain in (("arm", arm(side)[1:]), ("leg", leg(side)))
}
_SAME_PLACE = 0.02  # of a limb's length
_FAR_HIPS = 0.4  # of the trunk's length, from the hip joints
_HUGGING = 0.35  # of a bone's length: skin this near is the bone's own, and no robe
_CENTRED = 0.15  # of a bone's length, from the middle of skin that is all around it
_ONE_SIDED = 0.8
_FEWEST_VERTICES = 8


def repair_for(figure: Figure, found: Mapping[str, Finding[int]]) -> Repair | None:
    """The next thing to be done to the rig, if any."""
    roles = {role: finding.value for role, finding in found.items()}
    guessed = {role for role, finding in found.items() if "shape" in finding.basis}
    joins = _twin_limbs(figure, roles) or _twin_bones(figure, roles)
    joins |= _spine(figure, roles) if "hips" in guessed else {}
    if joins:
        return Repair(joins=joins)
    hands = {role for role in guessed if ADDED.get(role) not in figure.skeleton.names}
    sides = [side for side in SIDES if f"{side}Hand" in hands]
    return next(filter(None, (_wrist(figure, roles, side) for side in sides)), None)


def unskinned_limbs(figure: Figure, found: Mapping[str, Finding[int]]) -> str:
    """Why the body cannot be animated, with the remedy; empty if it can.

    A limb may well be missing from the mesh. One that is there has to follow its bones.
    """
    roles = {role: finding.value for role, finding in found.items()}
    bare = [
        name
        for name, chain in _own_limbs(figure).items()
        if not _has_skin_between(figure, roles[chain[0]], roles[chain[2]])
    ]
    if not figure.flesh or not bare:
        return ""
    points = skin_in(figure, figure.seen[0], figure.flesh)
    owners = np.repeat(list(figure.flesh), [len(each) for each in figure.flesh.values()])
    what = "arms and legs"
    if any(figure.has_skin(roles[chain[0]]) for chain in _LIMBS.values()):
        stiff = {}
        for name in bare:
            _, lower, end = (found[role] for role in _LIMBS[name][:3])
            along, off = _beside(figure.seen[0], lower.value, end.value, points)
            around = (along > 0.3) & (along < 1.2) & (np.linalg.norm(off, axis=1) < _HUGGING)
            around &= ~figure.below[end.value, owners]
            if around.sum() < _FEWEST_VERTICES or lower.basis == "map":
                continue
            # The other leg is as near, but all to one side.
            if length(quat.unit(off[around]).mean(axis=0)) < _ONE_SIDED:
                stiff[name] = around
        if not stiff:
            return ""
        what, owners = " and ".join(stiff), owners[np.any(list(stiff.values()), axis=0)]
    owner = figure.skeleton.names[int(np.bincount(owners).argmax())]
    return (
        f"the bones of its {what} move no skin, which follows {owner!r} instead; weight the mesh "
        "to them (in Blender: Parent, With Automatic Weights) and export it again"
    )


def _own_limbs(figure: Figure) -> dict[str, tuple[str, ...]]:
    """Without the legs that an upper body was given."""
    return {name: c for name, c in _LIMBS.items() if not (figure.is_legless and c[0] in LEGS)}


def _has_skin_between(figure: Figure, start: int, end: int) -> bool:
    """Whether a bone has, or a twist bone or any other that it carries short of `end`."""
    return bool((figure.below[start] & ~figure.below[end])[list(figure.flesh)].any())


def _beside(pose: Placed, start: int, end: int, points: Floats) -> tuple[Floats, Floats]:
    """How far along a bone some points are, and the (points, 3) way off it, in bone lengths."""
    span = pose.positions[end] - pose.positions[start]
    along = (points - pose.positions[start]) @ span / (span @ span)
    off = points - pose.positions[start] - np.multiply.outer(along, span)
    return along, off / length(span)


def _twin_limbs(figure: Figure, roles: Mapping[str, int]) -> dict[int, int]:
    """Where a second chain in a limb's place has skin, each of its bones rides the limb's own."""
    at = figure.seen[0].positions
    joins: dict[int, int] = {}
    tops = [roles[chain[0]] for chain in _LIMBS.values()]
    others = figure.below[roles["hips"]] & ~figure.below[tops].any(axis=0)
    others &= figure.below[:, list(figure.flesh)].any(axis=1) & ~figure.below[:, tops].any(axis=1)
    for chain in _own_limbs(figure).values():
        joints = [roles[role] for role in chain if role in roles]
        near = _SAME_PLACE * (figure.span(*joints[:2]) + figure.span(*joints[1:3]))
        twins: dict[int, int] = {}
        among = others
        for joint in joints:
            same = np.flatnonzero(among & (np.linalg.norm(at - at[joint], axis=1) < near))
            if not len(same):
                break
            twin = max(same.tolist(), key=lambda j: int(figure.below[j].sum()))
            twins[twin], among = joint, others & figure.below[twin]
        if len(twins) >= 3:
            joins |= twins
    return joins


def _twin_bones(figure: Figure, roles: Mapping[str, int]) -> dict[int, int]:
    """A single bone in the place of a limb's rides that one too, if its skin is around it."""
    pose, joins = figure.seen[0], {}
    is_free = figure.below[roles["hips"]] & ~figure.below[:, list(roles.values())].any(axis=1)
    free = [joint for joint in figure.flesh if is_free[joint]]
    for chain in _own_limbs(figure).values():
        joints = [roles[role] for role in chain[:3]]
        near = _SAME_PLACE * (figure.span(*joints[:2]) + figure.span(*joints[1:]))
        for start, end in pairwise(joints):
            apart = np.linalg.norm(pose.positions[free] - pose.positions[start], axis=1)
            for twin in compress(free, (apart < near) & ~figure.below[start, free]):
                along, off = _beside(pose, start, end, skin_in(figure, pose, [twin]).mean(axis=0))
                # Beside a bone with skin of its own, one that only rings the joint is a helper.
                if 0.2 * (start in figure.flesh) < along < 1.0 and length(off) < _CENTRED:
                    joins[twin] = start
    return joins


def _spine(figure: Figure, roles: Mapping[str, int]) -> dict[int, int]:
    """Trunk and pelvis may meet only at a control far below, as MMD's do at its centre."""
    at = figure.seen[0].positions
    thighs, arms = ([roles[side + bone] for side in SIDES] for bone in ("UpperLeg", "UpperArm"))
    pelvis, chest, groin = figure.fork(*thighs), figure.fork(*arms), at[thighs].mean(axis=0)
    far = _FAR_HIPS * length(at[arms].mean(axis=0) - groin)
    fork = figure.fork(pelvis, chest)
    if fork in (pelvis, chest) or not length(at[pelvis] - groin) < far < length(at[fork] - groin):
        return {}
    return {figure.path(fork, chest)[0]: pelvis}


def _wrist(figure: Figure, roles: Mapping[str, int], side: str) -> Repair | None:
    """Palm and finger bones may hang from the forearm side by side, with no hand above them."""
    pose = figure.bind or figure.rest
    elbow, hand = roles[f"{side}LowerArm"], roles[f"{side}Hand"]
    path, is_named = figure.path(elbow, hand), figure.hints[hand].means("Hand")
    is_whole = is_named or len(figure.branches(hand)) > 1

    def is_palm(joint: int) -> bool:
        hint, below = figure.hints[joint], np.flatnonzero(figure.below[joint])
        skin = skin_in(figure, pose, below) if figure.flesh else pose.positions[below]
        if not len(skin):
            return False
        points = np.array([pose.positions[joint], skin.mean(axis=0)])
        start, middle = _beside(pose, elbow, hand, points)[0]
        if any(map(hint.means, (*FINGERS, "Finger", "Palm"))):
            return bool(start > (0.85 if is_named else 0.6))
        # A twist bone's skin stops at the wrist, and nothing hangs from it.
        is_beyond = start > 0.6 and middle > (0.8 if figure.branches(joint) else 1.05)
        return bool(is_beyond and figure.flesh) and not (is_whole or hint.helper)

    for fork, onward in zip((elbow, *path), path, strict=False):
        if figure.hints[fork].means("Hand") or figure.span(fork, hand) < 0.1 * figure.span(
            elbow, hand
        ):
            break  # there is a wrist
        if palms := [
            joint for joint in figure.branches(fork) if joint != onward and is_palm(joint)
        ]:
            if is_named:
                return Repair(joins=dict.fromkeys(palms, hand))
            return _added_wrist(figure, side, elbow, fork, [*palms, onward])
    return None


def _added_wrist(figure: Figure, side: str, elbow: int, fork: int, palms: list[int]) -> Repair:
    """A joint on the line to the palm bones, level with the first. It carries all skin beyond."""
    pose = figure.bind or figure.rest
    starts = pose.positions - pose.positions[elbow]
    axis = direction(starts[palms].mean(axis=0))
    reach = (starts[palms] @ axis).min()
    for joint in set(figure.branches(fork)).difference(palms):
        skin = skin_in(figure, pose, np.flatnonzero(figure.below[joint]))
        if len(skin) and (skin.mean(axis=0) - pose.positions[elbow]) @ axis > reach:
            palms = [*palms, joint]
    step = pose.positions[elbow] + (starts[palms] @ axis).min() * axis - pose.positions[fork]
    wrist = ADDED[f"{side}Hand"], fork, step @ pose.turns[fork]
    return Repair(joins=dict.fromkeys(palms, len(figure.skeleton)), joints=(wrist,))
