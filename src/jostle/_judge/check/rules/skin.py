"""Skin that does not go with the body: torn from its neighbours, or left behind."""

from collections.abc import Iterator

import numpy as np

from jostle._body.parts import PART_ROLES, Part, joint_parts
from jostle._core import quat, vec
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import humanoid_of
from jostle._core.compiled import realtime
from jostle._core.skeleton import forward_kinematics, lineage, subtree
from jostle._core.skinning import skin
from jostle._judge.check.limits import SkinLeft, SkinTorn
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.measures.playback import AnimatedBody, skins_of, world_blocks
from jostle._judge.measures.surface import Surface, thinned

_SHORT_H = 0.1  # a longer edge is a sheet between two limbs, which is meant to stretch
_SPACING_H = 0.02
_ON_BODY_H = 0.12  # from the nearest bone
_HUGGING_H = 0.04
_SAME_PLACE_H = 0.02
_WEIGHTLESS = 0.01
_STILL_RAD = 0.01
_LIMBS = (Part.LEFT_THIGH, Part.RIGHT_THIGH, Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM)
_NOT_BODY = "if it is meant to, name its mesh with --not-body"


def skin_torn(take: AnimatedBody, surface: Surface, step: int, rule: SkinTorn) -> Verdict:
    """How much longer than at rest the most stretched edge is."""
    mesh, skeleton = surface.mesh, take.character.skeleton
    edges = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    rest = skin(mesh, forward_kinematics(skeleton, skeleton.rest))
    rest_m = np.linalg.norm(rest[edges[:, 0]] - rest[edges[:, 1]], axis=1)
    # An edge grows by no more than its ends' weights differ, times the reach of their bones.
    joints, weights = mesh.bind_joints[mesh.bones], mesh.weights
    is_outside = ~subtree(skeleton, humanoid_of(take.character).roles["hips"])
    is_loose = np.asarray((is_outside[joints] & (weights > 0)).any(axis=1))
    unlike = np.ones(len(edges))
    ours, others = (
        [(on[end], share[end]) for on, share in zip(joints.T, weights.T, strict=True)]
        for end in edges.T
    )
    for joint, weight in ours:
        unlike -= np.minimum(weight, sum(share * (on == joint) for on, share in others))
    can_tear = (unlike > rule.stretch_percent / 200) | is_loose[edges].any(axis=1) & (unlike > 1e-6)
    chosen = can_tear & (rest_m < _SHORT_H * surface.height_m)
    vertices, ends = np.unique(edges[chosen], return_inverse=True)
    ends, rest_m, times_s = ends.reshape(-1, 2), rest_m[chosen], take.times_s[::step]
    growth_h, worst = np.zeros(len(times_s)), np.zeros(len(times_s), np.int64)
    for sample, places in enumerate(
        skins_of(take, surface, times_s, vertices) if len(ends) else ()
    ):
        worst[sample], growth_m = _most_stretched(places, ends, rest_m)
        growth_h[sample] = growth_m / surface.height_m

    def describe(_: str, sample: int) -> tuple[Part, str, str]:
        pair = vertices[ends[worst[sample]]]
        more = np.subtract(*(np.bincount(joints[v], weights[v], len(skeleton)) for v in pair))
        a, b = (skeleton.names[int(joint)] for joint in (more.argmax(), more.argmin()))
        part = Part(int(surface.parts[pair[np.argmin(is_loose[pair])]]))
        remedy = f"mend the weights there; {_NOT_BODY}"
        return part, f"skin is torn between the bones {a!r} and {b!r}", remedy

    return lengths_verdict(
        "skin_torn",
        "Skin stretched",
        {"skin": growth_h},
        describe,
        rate_hz=take.clip.fps / step,
        height_m=surface.height_m,
        limit_percent=rule.stretch_percent,
    )


@realtime
def _most_stretched(places: Floats, ends: Ints, rest_m: Floats) -> tuple[int, float]:
    """Which edge has grown the most, and by how much."""
    worst, most_m = 0, -np.inf
    for edge in range(len(ends)):
        step = vec.sub(vec.vec(places, ends[edge, 0]), vec.vec(places, ends[edge, 1]))
        growth_m = vec.length(step) - rest_m[edge]
        if growth_m > most_m:
            worst, most_m = edge, growth_m
    return worst, most_m


def skin_left(take: AnimatedBody, surface: Surface, step: int, rule: SkinLeft) -> Verdict:
    """How much further than at rest the bones are from skin that they do not move.

    That is skin on the body which hangs on a bone outside it, skin around a limb whose bones have
    none, and skin that one such bone leaves to others. Hair, a skirt or a tail is none of these,
    however far it swings.
    """
    skeleton, times_s = take.character.skeleton, take.times_s[::step]
    rest = forward_kinematics(skeleton, skeleton.rest)
    mesh, spacing_m = surface.mesh, _SPACING_H * surface.height_m
    joints, places = mesh.bind_joints[mesh.bones], skin(mesh, rest)
    heaviest = joints[np.arange(len(joints)), mesh.weights.argmax(axis=1)]
    has_skin = np.bincount(joints[mesh.weights > _WEIGHTLESS], minlength=len(skeleton)) > 0
    starts, idle = _bones(take, rest.translations, has_skin)
    is_loose = _abandoned(take)[heaviest]
    bones = np.array([(starts[a], starts[b]) for a, b in _segments()])
    bare = ~has_skin[starts] & (np.arange(len(Part)) > Part.HEAD)
    layers = (np.flatnonzero(is_loose), np.flatnonzero(~is_loose & (idle | bare).any()))
    vertices = np.concatenate([thinned(layer, places, spacing_m) for layer in layers])
    distances_m = _to_bones(places[vertices], rest.translations[bones])
    parts = np.array([a for a, _ in _segments()])
    around, rest_m = parts[distances_m.argmin(axis=1)], distances_m.min(axis=1)
    apart_m = rest.translations[heaviest[vertices]] - rest.translations[starts[around]]
    on_twin = np.linalg.norm(apart_m, axis=1) < _SAME_PLACE_H * surface.height_m
    hugs = ~np.isin(around, surface.parts) & (rest_m < _HUGGING_H * surface.height_m)
    chosen = is_loose[vertices] | idle[around] | bare[around] & (on_twin | hugs)
    chosen &= rest_m < _ON_BODY_H * surface.height_m
    vertices, around, rest_m = vertices[chosen], around[chosen], rest_m[chosen]

    gaps_h, worst = np.zeros(len(times_s)), np.zeros(len(times_s), np.int64)
    posed = (each for world in world_blocks(take, times_s) for each in world.translations)
    frames = zip(skins_of(take, surface, times_s, vertices), posed, strict=True)
    for sample, (points, at) in enumerate(frames if len(vertices) else ()):
        away_m = _to_bones(points, at[bones]).min(axis=1) - rest_m
        worst[sample], gaps_h[sample] = away_m.argmax(), away_m.max() / surface.height_m

    def describe(_: str, sample: int) -> tuple[Part, str, str]:
        name = skeleton.names[heaviest[vertices[worst[sample]]]]
        remedy = f"bind it to the bones that move, or animate its own; {_NOT_BODY}"
        return Part(around[worst[sample]]), f"skin is left behind, on the bone {name!r}", remedy

    return lengths_verdict(
        "skin_left",
        "Skin left behind",
        {"skin": gaps_h},
        describe,
        rate_hz=take.clip.fps / step,
        height_m=surface.height_m,
        limit_percent=rule.distance_percent,
        merge_s=np.inf,
    )


def _segments() -> Iterator[tuple[int, int]]:
    """The body's bones, each from the start of one `Part` to that of another."""
    yield Part.TORSO, Part.HEAD
    for limb in _LIMBS:
        yield from (
            (Part.TORSO, limb),
            (limb, limb + 1),
            (limb + 1, limb + 2),
            (limb + 2, limb + 2),
        )


def _moving(take: AnimatedBody) -> Bools:
    """(joints,): those that the clip turns or moves."""
    clip, moving = take.clip, np.zeros(len(take.character.skeleton), bool)
    turned = quat.angle_between(clip.rotations, clip.rotations[:1]).max(axis=0) > _STILL_RAD
    moving[clip.rotated[turned]] = True
    moving[clip.moved[np.ptp(clip.translations, axis=0).max(axis=1, initial=0.0) > 1e-4]] = True
    return moving


def _abandoned(take: AnimatedBody) -> Bools:
    """(joints,): outside the body, but for what the clip moves by itself, such as a prop."""
    skeleton, hips = take.character.skeleton, humanoid_of(take.character).roles["hips"]
    is_driven = _moving(take)
    is_driven[lineage(skeleton, hips)] = False
    is_driven[hips] = True
    for joint, parent in enumerate(skeleton.parents.tolist()):
        is_driven[joint] |= parent >= 0 and is_driven[parent]
    return ~is_driven


def _bones(take: AnimatedBody, rest_m: Floats, has_skin: Bools) -> tuple[Ints, Bools]:
    """For each `Part`, the joint that starts it, and whether that one's limb moves no skin.

    Where a limb stays still, and the clip moves a second chain in the same place, that chain is
    the one that the motion was meant for.
    """
    skeleton, humanoid = take.character.skeleton, humanoid_of(take.character)
    starts = np.array([humanoid.roles[role] for role in PART_ROLES])
    moving = _moving(take)
    idle, parts = np.zeros(len(Part), bool), joint_parts(take.character)
    for limb in _LIMBS:
        chain = slice(limb, limb + 3)
        away_m = np.linalg.norm(rest_m[:, None] - rest_m[starts[chain]], axis=-1)
        is_twin = away_m < _SAME_PLACE_H * humanoid.height_m
        idle[chain] = not has_skin[(limb <= parts) & (parts < limb + 3)].any()
        for end in () if moving[starts[chain]].any() else np.flatnonzero(is_twin[:, 2]).tolist():
            above = np.array(lineage(skeleton, end))
            twins = [*(above[is_twin[above, k]][:1] for k in (0, 1)), [end]]
            if all(map(len, twins)) and moving[np.concatenate(twins[:2])].any():
                starts[chain], idle[chain] = np.concatenate(twins), True
    return starts, idle


def _to_bones(points: Floats, bones: Floats) -> Floats:
    """(points, bones): distances to (bones, 2, 3) segments."""
    offsets, along = points[:, None] - bones[:, 0], bones[:, 1] - bones[:, 0]
    shares = np.einsum("pba,ba->pb", offsets, along) / (np.sum(along**2, axis=1) + 1e-30)
    return np.asarray(np.linalg.norm(offsets - np.clip(shares, 0, 1)[..., None] * along, axis=-1))
