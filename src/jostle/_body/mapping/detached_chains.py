"""Finding where the loose pieces of a rig belong: feet on IK handles, or limbs hung from a root."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.mapping.evidence import gather, hints_of, place, skin_in, weighted_joints
from jostle._body.mapping.names import Hint, read_name
from jostle._body.roles import FINGERS, SIDES
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.skeleton import lineage

_TRUNK = ("Hips", "Spine", "Neck", "Head")
_HANGS_FROM = {
    "UpperLeg": (),
    "LowerLeg": ("UpperLeg",),
    "Foot": ("LowerLeg",),
    "Toes": ("Foot",),
    "Shoulder": (),
    "UpperArm": ("Shoulder",),
    "LowerArm": ("UpperArm",),
    "Hand": ("LowerArm",),
    **dict.fromkeys((*FINGERS, "Finger", "Palm"), ("Hand",)),
}
"""Limb bones, from the trunk outward, and the bones of the same side that each may hang from."""
_MOST_PIECES = 400
_TOUCHING = 0.1  # of the body's size


@dataclass(frozen=True, eq=False)
class _Rig:
    hints: tuple[Hint, ...]
    at: Floats
    """(joints, 3) at rest."""
    body: Bools
    """(joints,): the bones of the body itself, as opposed to its handles."""
    above: dict[int, list[int]]
    """Each of those bones' ancestors that are body too, nearest first."""

    def named(self, bones: tuple[str, ...], side: str | None) -> list[int]:
        hints = self.hints
        return [j for j in self.above if hints[j].side == side and hints[j].bones & set(bones)]

    def gap(self, a: int, b: int) -> float:
        return float(np.linalg.norm(self.at[a] - self.at[b]))


def joins_by_name(character: Character, known: Mapping[str, int]) -> dict[int, int]:
    """Joint to the parent that anatomy gives it. Empty for a rig whose limbs hang together."""
    rig = _rig(character, known)
    trunk = rig.named(_TRUNK, None)
    if not trunk or not _is_loose(rig, trunk):
        return {}
    pieces = [joint for joint in rig.above if _is_astray(rig, joint)]
    if len(pieces) > _MOST_PIECES:
        return {}
    # The body is put together outward from the trunk bone nearest the legs.
    thighs = [j for side in SIDES for j in rig.named(("UpperLeg",), side)[:1]]
    nearest = min(trunk, key=lambda j: (not rig.hints[j].means("Hips"), _gaps(rig, j, thighs)))
    root = [nearest, *rig.above[nearest]][-1]
    piece_of = {j: next(a for a in (j, *up) if a in pieces) for j, up in rig.above.items()}
    joins: dict[int, int] = {}
    for kind in ("trunk", *_HANGS_FROM, "other"):
        waiting = [j for j in pieces if j != root and _kind(rig.hints[j]) == kind]
        while waiting:
            placed = [j for j, piece in piece_of.items() if piece == root or piece in joins]
            offers = [(_parent(rig, joint, kind, root, placed), joint) for joint in waiting]
            parent, joint = min(offers, key=lambda offer: rig.gap(*offer))
            # Only bones of one name form chains, in which each placing opens the way to the next.
            chosen = offers if kind == "other" else [(parent, joint)]
            joins |= {joint: parent for parent, joint in chosen}
            waiting = [joint for joint in waiting if joint not in joins]
    return joins


def joins_by_skin(character: Character) -> dict[int, int]:
    """The same where names say nothing: a piece joins the bone whose skin it shares most."""
    if not character.meshes:
        return {}
    rig, count = _rig(character, {}), len(character.skeleton)
    if all(rig.named((end,), side) for end in ("Hand", "Foot") for side in SIDES):
        return {}
    piece_of = {joint: [joint, *above][-1] for joint, above in rig.above.items()}
    pieces = list(piece_of.values())
    if not 1 < len(set(pieces)) <= _MOST_PIECES:
        return {}
    shared = {piece: np.zeros(count) for piece in pieces}
    for mesh in character.meshes:
        owners = mesh.bind_joints[mesh.bones]
        for piece, sums in shared.items() if not mesh.rigid else ():
            own = np.sum(mesh.weights * (owners == piece), axis=1, keepdims=True)
            sums += np.bincount(owners.ravel(), (mesh.weights * own).ravel(), count)
    root = max(shared, key=pieces.count)
    joins: dict[int, int] = {}
    while waiting := [piece for piece in shared if piece != root and piece not in joins]:
        placed = [j for j, piece in piece_of.items() if piece == root or piece in joins]
        share, piece, parent = max((shared[p][j], p, j) for p in waiting for j in placed)
        if share <= 0:
            if not (met := _meeting(character, waiting, placed)):
                break
            piece, parent = met
        joins[piece] = parent
    # Hips without skin leave the legs and spine as pieces too, but those meet at their tops.
    depths = (len(rig.above[parent]) + (piece_of[parent] != root) for parent in joins.values())
    return joins if any(depth > 1 for depth in depths) else {}


def _meeting(character: Character, waiting: list[int], placed: list[int]) -> tuple[int, int] | None:
    """Rigid pieces share no skin, so each joins the one whose surface comes nearest its pivot."""
    if not any(mesh.piece for mesh in character.meshes):
        return None
    figure = gather(character, {}, None, {})
    at = figure.rest.positions
    skins = {j: skin_in(figure, figure.rest, [j]) for j in placed if j in figure.flesh}
    gaps = [
        (float(np.linalg.norm(skin - at[piece], axis=1).min()), piece, joint)
        for piece in waiting
        for joint, skin in skins.items()
    ]
    gap, piece, joint = min(gaps, default=(np.inf, -1, -1))
    return (piece, joint) if gap < _TOUCHING * np.ptp(at, axis=0).max() else None


def _rig(character: Character, known: Mapping[str, int]) -> _Rig:
    skeleton, hints = character.skeleton, hints_of(character, known)
    body = weighted_joints(character)
    named = np.array([any(map(hint.means, hint.bones)) for hint in hints])
    if body.any():
        # A body bone may have no skin of its own, but then it leads to one that has.
        leads = body.copy()
        for joint in reversed(range(len(skeleton))):
            if leads[joint] and skeleton.parents[joint] >= 0:
                leads[skeleton.parents[joint]] = True
        named &= leads
    body |= named
    body[list(known.values())] = True
    above: dict[int, list[int]] = {
        joint: [j for j in lineage(skeleton, joint)[1:] if body[j]]
        for joint in np.flatnonzero(body).tolist()
    }
    # A map may call a joint a hand, but not thereby take it off the trunk.
    own = [read_name(name) for name in skeleton.names]
    hints = tuple(
        own[j] if j in above and above[j] and own[j].bones else hint for j, hint in enumerate(hints)
    )
    return _Rig(hints, place(skeleton, skeleton.rest).positions, body, above)


def _is_loose(rig: _Rig, trunk: list[int]) -> bool:
    """Whether some limb bone has a namesake of its parent, and hangs from none."""
    for side in SIDES:
        links = [(bone, _HANGS_FROM[bone]) for bone in ("LowerLeg", "Foot", "LowerArm", "Hand")]
        pairs = [(rig.named((bone,), side), rig.named(above, side)) for bone, above in links]
        pairs.append((rig.named(("LowerArm",), side), trunk))
        for lower, upper in pairs:
            apart = not any(set(rig.above[joint]) & set(upper) for joint in lower)
            if lower and set(upper) - set(lower) and apart:
                return True
    return False


def _is_astray(rig: _Rig, joint: int) -> bool:
    above = rig.above[joint]
    is_end = _kind(rig.hints[joint]) in ("Foot", "Hand")
    return not above or (is_end and _kind(rig.hints[above[0]]) == "trunk")


def _kind(hint: Hint) -> str:
    if hint.side is None:
        return "trunk" if hint.bones & set(_TRUNK) else "other"
    return next((bone for bone in _HANGS_FROM if bone in hint.bones), "other")


def _gaps(rig: _Rig, joint: int, others: list[int]) -> float:
    return sum(rig.gap(joint, other) for other in others)


def _parent(rig: _Rig, joint: int, kind: str, root: int, placed: list[int]) -> int:
    """The nearest of the placed bones that this one may hang from."""
    hint, reach = rig.hints[joint], rig.gap(root, joint)
    trunk = [j for j in placed if _kind(rig.hints[j]) == "trunk"] or [root]
    if kind == "trunk":
        return min(trunk, key=lambda j: rig.gap(j, joint))
    # A neck starts about level with the collarbones, and the chest well below them.
    below = [j for j in trunk if rig.gap(root, j) < 0.92 * reach and not rig.hints[j].means("Neck")]
    if kind == "other":
        nearest = min(placed, key=lambda j: rig.gap(j, joint))
        arms = [j for side in SIDES for j in rig.named(("UpperArm",), side)[:1]]
        if nearest not in trunk:
            return nearest
        if arms and reach > 1.1 * np.linalg.norm(rig.at[arms].mean(axis=0) - rig.at[root]):
            return max(trunk, key=lambda j: rig.gap(root, j))  # a part of the face
        return min(below or [root], key=lambda j: rig.gap(j, joint))
    bones = {kind, *_HANGS_FROM[kind]}
    limb = [
        j
        for j in placed
        if rig.hints[j].side == hint.side and not rig.hints[j].helper
        if rig.hints[j].bones & bones
    ]
    fallback = [root] if kind == "UpperLeg" else below or [root]
    return min(limb or fallback, key=lambda j: rig.gap(j, joint))
