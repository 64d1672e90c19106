"""A character's springs made ready to step: a VRM's as it states them, and others by their kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._body.dangling import Chain, Kind
from jostle._body.roles import SIDES
from jostle._cloth.springs import declared, fitting, state
from jostle._cloth.springs.state import Springs
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage, subtree
from jostle._core.vec import Record
from jostle._io.gltf.spring_bones import Collider, SpringJoint
from jostle._io.swinging import Swinging


class _Feel(NamedTuple):
    stiffness: float
    """The pull back to its shape, in gravities."""
    bending: float
    """The length, in heights, that it could hold out level by its own stiffness."""
    damping: float
    """As a share of what would stop it swinging at all."""
    air: float
    """Per second."""
    droop: float
    """How much of its weight a long one that was modelled sticking out cannot bear."""


_FEELS: dict[Kind, _Feel] = {
    "hair": _Feel(0.08, 0.09, 0.3, 0.6, 1.0),
    "ribbon": _Feel(0.05, 0.05, 0.3, 1.0, 1.0),
    "skirt": _Feel(0.25, 0.1, 0.5, 0.4, 0.0),
    "cape": _Feel(0.05, 0.1, 0.4, 1.2, 1.0),
    "tail": _Feel(0.8, 0.2, 0.3, 0.3, 0.2),
    "ear": _Feel(3.0, 0.2, 0.35, 0.2, 0.0),
}
_RATE = 240.0
_GRAVITY = 9.81 / 1.75  # heights a second squared: a motion keeps its timing on any size of body
_STANDING = 2.0  # gravities more of stiffness, for what holds itself out or up
_SHORT = (0.08, 0.25)  # heights: a fringe keeps its shape, and a braid has none
_SHORT_STIFFNESS = 1.5
_STIFFEST = 0.05 * _RATE**2  # per second squared: what a step can follow
_ROWS_A_FACE = 4
_LEG = ("UpperLeg", "LowerLeg", "Foot")


def springs_of(character: Character, found: Swinging, free: Sequence[Chain]) -> Springs:
    """For the `free` ones among the chains that were found."""
    stated = [found.settings[j] for chain in free if chain.basis == "file" for j in chain.joints]
    chains = [chain for chain in free if chain.basis != "file"]
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    tpose, height_m = forward_kinematics(skeleton, humanoid.tpose), humanoid.height_m
    swung = sorted(joint for chain in free for joint in chain.joints)
    link_of = np.full(len(skeleton) + 1, -1)
    link_of[swung] = np.arange(len(swung))
    links = np.zeros(len(swung), state.LINK)
    links["joint"], links["root"], links["parent"], links["centre"] = swung, swung, -1, -1
    links["rest"][:, 0] = skeleton.rest.rotations[swung]
    links["seat"][:, 0] = skeleton.rest.translations[swung]
    colliders = _declare(links, link_of, stated)
    ties, points, faces, balls, clusters = (
        np.zeros(0, kind)
        for kind in (state.TIE, state.POINT, state.FACE, state.BALL, state.CLUSTER)
    )
    if chains:
        skin = fitting.dressed(character, tpose)
        for chain in chains:
            _hang(links, link_of, chain, character, skin, tpose)
        ties = _ties(links, link_of, skin)
        points, faces = fitting.swinging_skin(character, skin, tpose, chains)
        loose = fitting.below(character, found.chains)
        balls, clusters = fitting.body_balls(character, skin, tpose, loose)
    margin_m = fitting.MARGIN * height_m
    clearances = fitting.clearances(points, faces, balls, margin_m) if chains else np.zeros((0, 0))

    whole = np.zeros(1, state.WHOLE)
    whole["hips"], whole["height"], whole["margin"] = humanoid.roles["hips"], height_m, margin_m
    whole["rate"], whole["gravity"] = _RATE if chains else declared.RATE, _GRAVITY * height_m
    whole["legs"] = [[humanoid.roles[side + bone] for bone in _LEG] for side in SIDES]
    indices = [links[key] for key in ("joint", "root", "centre")]
    indices += [
        whole["hips"],
        colliders["joint"],
        whole["legs"],
        points["joints"],
        points["root"],
        balls["joint"],
    ]
    joints = _joints(character, link_of, indices)
    rows = np.zeros(_ROWS_A_FACE * len(faces) + 2 * len(points), state.ROW)
    return Springs(
        whole,
        joints,
        links,
        colliders,
        ties,
        points,
        faces,
        balls,
        clusters,
        clearances,
        np.zeros(len(clusters), np.int64),
        rows,
    )


def _joints(character: Character, link_of: Ints, indices: list[Ints]) -> Record:
    """The joints that are needed. `indices` into the skeleton become indices into these."""
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    wanted = {joint for each in indices for joint in each.ravel().tolist()}
    used = sorted({above for joint in wanted for above in lineage(skeleton, joint)})
    place = np.full(len(skeleton) + 1, -1)
    place[used] = np.arange(len(used))
    for each in indices:
        each[:] = place[each]
    joints = np.zeros(len(used), state.JOINT)
    joints["source"], joints["parent"] = used, place[skeleton.parents[used]]
    joints["link"], joints["tpose"][:, 0] = link_of[used], humanoid.tpose.rotations[used]
    joints["is_carried"] = [link_of[lineage(skeleton, joint)].max() >= 0 for joint in used]
    joints["is_body"] = subtree(skeleton, humanoid.roles["hips"])[used]
    joints["has_role"] = np.isin(used, list(humanoid.roles.values()))
    return joints


def _declare(links: Record, link_of: Ints, stated: Sequence[SpringJoint]) -> Record:
    """Fill in a VRM's links, and give their `COLLIDER`s."""
    rows: list[tuple[object, ...]] = []
    spans: dict[tuple[Collider, ...], tuple[int, int]] = {}
    for each in stated:
        if each.colliders not in spans:
            spans[each.colliders] = len(rows), len(rows) + len(each.colliders)
            for c in each.colliders:
                normal = np.zeros(3) if c.normal is None else c.normal
                rows.append((c.joint, c.start, c.end, c.radius, c.inside, normal.any(), normal))
        link = links[link_of[each.joint]]
        link["axis"], link["length"] = quat.unit(each.tail), np.linalg.norm(each.tail)
        link["is_declared"], link["stiffness"], link["pull"] = True, each.stiffness, each.gravity
        link["drag"], link["radius"], link["centre"] = each.drag, each.hit_radius, each.centre
        link["colliders"] = spans[each.colliders]
    return np.array(rows, state.COLLIDER)


def _hang(
    links: Record,
    link_of: Ints,
    chain: Chain,
    character: Character,
    skin: fitting.Dressed,
    tpose: Pose,
) -> None:
    """Fill in a chain's links, so that upright and still it has the shape that it was given."""
    skeleton, height_m = character.skeleton, humanoid_of(character).height_m
    feel, root = _FEELS[chain.kind], chain.joints[0]
    bones = {joint: _bone(skeleton, chain, joint, skin, tpose, height_m) for joint in chain.joints}
    lines = [[j for j in lineage(skeleton, joint) if j in bones] for joint in chain.joints]
    reach = max(sum(np.linalg.norm(bones[j]) for j in line) for line in lines) / height_m
    long = float(np.interp(reach, _SHORT, (0.0, 1.0)))
    undo = quat.inverse(tpose.rotations[skeleton.parents[root]])
    for joint, line in zip(chain.joints, lines, strict=True):
        link, way = links[link_of[joint]], quat.unit(bones[joint])
        link["root"], link["parent"] = root, link_of[line[1]] if line[1:] else -1
        link["axis"] = quat.rotate(quat.inverse(tpose.rotations[joint]), way)
        link["length"], link["tail"] = (
            np.linalg.norm(bones[joint]),
            tpose.translations[joint] + bones[joint],
        )
        link["load"] = sum(joint in each for each in lines)
        hanging = max(-way[1], 0.0)
        # The root of a ponytail stands out, and holds up the rest.
        limp = feel.droop * long * (joint != root) * float(np.interp(hanging, (0.6, 0.85), (1, 0)))
        stiffness = feel.stiffness + _SHORT_STIFFNESS * (1.0 - long)
        stiffness += _STANDING * (1.0 - hanging) ** 2 * (1.0 - limp)
        hold = stiffness * way + (1.0 - limp) * (hanging * way + [0.0, 1.0, 0.0])
        link["hold"] = quat.rotate(undo, hold) * _GRAVITY * height_m
        link["damping"] = 2.0 * feel.damping * np.sqrt((1.0 + stiffness) * _GRAVITY / reach)
        link["air"], link["is_skirt"] = feel.air, chain.kind == "skirt"
        if chain.kind in ("skirt", "cape") and hanging > 0.5:
            outward = fitting.outward_at(character, tpose, link["tail"][0])
            link["side"] = quat.rotate(undo, quat.unit(np.cross(way, outward)))
        bending = _GRAVITY * height_m * (feel.bending * height_m / link["length"]) ** 3
        link["bending"] = min(bending, _STIFFEST * link["length"])


def _bone(
    skeleton: Skeleton,
    chain: Chain,
    joint: int,
    skin: fitting.Dressed,
    tpose: Pose,
    height_m: float,
) -> Floats:
    """From a joint to its tail in the T-pose: the next joint, or most of the way down its skin."""
    head, least = tpose.translations[joint], 0.005 * height_m
    children = [j for j in chain.joints if skeleton.parents[j] == joint]
    if (
        children
        and np.linalg.norm(bone := tpose.translations[children].mean(axis=0) - head) > least
    ):
        return np.asarray(bone)
    weights = skin.weight_on(subtree(skeleton, joint))
    offsets = skin.places[weights > 0.5 * weights.max()] - head
    if not len(offsets) or np.linalg.norm(middle := offsets.mean(axis=0)) < least:
        return np.array([0.0, -least, 0.0])
    return np.asarray(quat.unit(middle) * max(0.8 * (offsets @ quat.unit(middle)).max(), least))


def _ties(links: Record, link_of: Ints, skin: fitting.Dressed) -> Record:
    """Each link is tied to the nearest of every other chain that its skin is joined to."""
    own = link_of[skin.joints[:, 0]][skin.triangles]
    pairs = np.column_stack([own.ravel(), np.roll(own, 1, axis=1).ravel()])
    pairs = pairs[(pairs.min(axis=1) >= 0) & ~links["is_declared"][pairs].any(axis=1)]
    pairs = pairs[links["root"][pairs[:, 0]] != links["root"][pairs[:, 1]]]
    tails, nearest = links["tail"][:, 0], dict[tuple[int, int], tuple[float, int]]()
    for one, other in {*map(tuple, pairs.tolist()), *map(tuple, pairs[:, ::-1].tolist())}:
        found, key = (
            (float(np.linalg.norm(tails[one] - tails[other])), other),
            (one, links["root"][other]),
        )
        nearest[key] = min(found, nearest.get(key, found))
    ties = {(min(a, b), max(a, b)): apart for (a, _), (apart, b) in nearest.items()}
    return np.array(sorted(ties.items()), state.TIE)
