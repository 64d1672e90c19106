"""Finding the two arms and two legs, and the three main joints of each."""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, permutations

import numpy as np

from jostle._body.mapping.evidence import Figure
from jostle._body.mapping.findings import ADDED, UnmappableError
from jostle._body.mapping.geometry import degrees
from jostle._body.roles import SIDES, leg

USUAL_LIMB_COST = 4.0
_LONGEST_LIMB = 16  # joints; bounds the search on ropes and tails
_MOST_BRANCHES = 12
_MOST_PAIRS = 10
_MOST_NAMESAKES = 100
_FAR_BETTER = 2.0


@dataclass(frozen=True)
class Kind:
    """What is usual for a pair of limbs."""

    bones: tuple[str, str, str]
    width: float
    """Half the distance between the two upper joints, over the limb's length."""
    width_spread: float
    """The standard deviation of its logarithm."""
    bend_deg: float
    """A bend that is surprising in the straightest pose."""


ARMS = Kind(("UpperArm", "LowerArm", "Hand"), 0.33, 0.5, 70.0)
LEGS = Kind(("UpperLeg", "LowerLeg", "Foot"), 0.13, 1.2, 40.0)

Limb = tuple[int, int, int]


@dataclass(frozen=True)
class Pair:
    """Two limbs, each as its upper, lower and end joint. Left is first if they were `named`."""

    limbs: tuple[Limb, Limb]
    fork: int
    cost: float
    """How unlike such limbs they are; about 1 for a usual pair."""
    named: bool


def find_limbs(figure: Figure) -> tuple[Figure, Pair, Pair]:
    """The arms and the legs: by the names of hands and feet, or else as mirrored branches.

    They are sought among the bones that move skin, unless the others make a far better body.
    The figure that is returned has their joints live.
    """
    best = _best_body(figure)
    if best is None or not (best[1].named and best[2].named):
        is_bone = np.array([not hint.helper for hint in figure.hints])
        every = figure.live | figure.below[:, is_bone].any(axis=1)
        other = _best_body(replace(figure, live=every)) if (every & ~figure.live).any() else None
        if other is not None and (best is None or other[0] > best[0] + _FAR_BETTER):
            best, limbs = other, np.array([*other[1].limbs, *other[2].limbs])
            bare = [top for top in limbs[:, 0].tolist() if not figure.live[top]]
            found = figure.below[bare].any(axis=0) | figure.below[:, limbs[:, 2]].any(axis=1)
            figure = replace(figure, live=figure.live | (every & found))
    if best is None:
        raise UnmappableError("no two arms and two legs of three joints each hang from one trunk")
    return figure, best[1], best[2]


def find_arms(figure: Figure, *, by_shape: bool) -> Pair | None:
    """The likeliest pair, whatever else the body has."""
    pairs = _named(figure, ARMS)
    if by_shape and not pairs:
        shaped = _shaped(figure, _mirrored_chains(figure), ARMS)
        pairs = [pair for pair in shaped if pair.cost < USUAL_LIMB_COST]
    return max(pairs, key=lambda pair: _pair_merit(figure, pair), default=None)


def _added_legs(figure: Figure) -> list[Pair]:
    names = figure.skeleton.names
    if not figure.is_legless:
        return []
    a, b, c, d, e, f = (names.index(ADDED[role]) for side in SIDES for role in leg(side)[:3])
    return [Pair(((a, b, c), (d, e, f)), figure.fork(a, d), 0.0, named=True)]


def _best_body(figure: Figure) -> tuple[float, Pair, Pair] | None:
    """Its merit, arms and legs."""
    arms, legs = _named(figure, ARMS), _added_legs(figure) or _named(figure, LEGS)
    if not (arms and legs):
        mirrored = _mirrored_chains(figure)
        arms = arms or _shaped(figure, mirrored, ARMS)
        legs = legs or _shaped(figure, mirrored, LEGS)
    bodies = [(_merit(figure, a, b), a, b) for a in arms for b in legs if _one_body(figure, a, b)]
    return max(bodies, key=lambda body: body[0], default=None)


def _named(figure: Figure, kind: Kind) -> list[Pair]:
    ends = []
    for side in SIDES:
        found = [j for j, h in enumerate(figure.hints) if h.side == side and h.means(kind.bones[2])]
        found = found[:_MOST_NAMESAKES]
        highest = [joint for joint in found if figure.below[found, joint].sum() == 1]
        ends.append(highest[:_MOST_PAIRS])
    pairs = []
    for left, right in ((a, b) for a in ends[0] for b in ends[1]):
        fork = figure.fork(left, right)
        if fork < 0:
            continue
        chains = [figure.path(fork, end)[-_LONGEST_LIMB:] for end in (left, right)]
        if min(map(len, chains)) < 3:
            continue
        fits = [_fit(figure, a, b, kind, whole=True) for a, b in permutations(chains)]
        cost = (fits[0][0] + fits[1][0]) / 2
        if math.isfinite(cost):
            limbs = [_limb(figure, chain, fit[1]) for chain, fit in zip(chains, fits, strict=True)]
            pairs.append(Pair((limbs[0], limbs[1]), fork, cost, named=True))
    return pairs


def _shaped(figure: Figure, mirrored: list[tuple[list[int], list[int]]], kind: Kind) -> list[Pair]:
    pairs = []
    for one, other in mirrored:
        cost, places = _fit(figure, one, other, kind, whole=False)
        if math.isfinite(cost):
            limbs = _limb(figure, one, places), _limb(figure, other, places)
            fork = figure.fork(one[0], other[0])
            pairs.append(Pair(limbs, fork, cost + _asymmetry(figure, fork, limbs), named=False))
    return pairs


def _asymmetry(figure: Figure, fork: int, limbs: tuple[Limb, Limb]) -> float:
    """A cost for limbs that differ in their bones' lengths, or in how many joints they carry."""
    one, other = (np.array([*map(figure.span, (fork, *limb), limb)]) for limb in limbs)
    joints = [figure.live[figure.below[limb[0]]].sum() for limb in limbs]
    return float(20 * np.abs(one - other).sum() / one.sum() + abs(np.log(joints[0] / joints[1])))


def _mirrored_chains(figure: Figure) -> list[tuple[list[int], list[int]]]:
    """The longest pairs of chains that leave one joint and match bone for bone."""
    parents = figure.skeleton.parents.tolist()
    bone = [figure.span(j, parent) if parent >= 0 else 0.0 for j, parent in enumerate(parents)]
    reach = [0.0] * len(parents)
    for joint in reversed(range(len(parents))):
        if parents[joint] >= 0 and figure.live[joint]:
            reach[parents[joint]] = max(reach[parents[joint]], reach[joint] + bone[joint])

    def longest(joint: int, count: int) -> list[int]:
        return sorted(figure.branches(joint), key=lambda j: -reach[j] - bone[j])[:count]

    @cache
    def match(a: int, b: int, room: int) -> tuple[float, list[int], list[int]]:
        best: tuple[float, list[int], list[int]] = (0.0, [], [])
        for c, d in ((c, d) for c in longest(a, 3) for d in longest(b, 3) if room):
            gap = abs(bone[c] - bone[d])
            if gap <= 0.3 * max(bone[c], bone[d]) + 0.02 * reach[a]:
                size, one, other = match(c, d, room - 1)
                size += min(bone[c], bone[d]) - gap + 1e-9
                best = max(best, (size, one, other))
        return best[0], [a, *best[1]], [b, *best[2]]

    found = [
        match(a, b, _LONGEST_LIMB - 1)
        for joint in range(len(parents))
        for a, b in combinations(longest(joint, _MOST_BRANCHES), 2)
    ]
    found = sorted((pair for pair in found if len(pair[1]) >= 3), reverse=True)
    return [(one, other) for _, one, other in found[:_MOST_PAIRS]]


def _fit(
    figure: Figure, chain: list[int], mirror: list[int], kind: Kind, *, whole: bool
) -> tuple[float, Limb]:
    """The places along a chain that look most like a limb's joints, and what that costs.

    With `whole`, the chain is known to stop at the wrist or ankle.
    """
    positions = np.concatenate([figure.seen.positions, figure.rest.positions[None]])
    ends = np.linalg.norm(positions[:, chain[0]] - positions[:, chain[-1]], axis=-1)
    points = positions[np.argmax(ends), chain]  # where it is straightest
    gaps = np.linalg.norm(points[:, None] - points, axis=-1)
    along = np.concatenate([[0.0], np.cumsum(np.diagonal(gaps, 1))]).tolist()
    total = along[-1]
    palm = max((n for n, joint in enumerate(chain) if len(figure.branches(joint)) > 1), default=0)
    fingers = sum(bool(figure.children[child]) for child in figure.branches(chain[palm]))
    best: tuple[float, Limb] = (math.inf, (0, 1, 2))
    for i, j, k in combinations(range(len(chain)), 3):
        upper, lower = float(gaps[i, j]), float(gaps[j, k])
        if (whole and k < len(chain) - 1) or min(upper, lower) <= 0.05 * total:
            continue
        size = upper + lower
        twin = mirror[max(i - len(chain), -len(mirror))]
        width = figure.span(chain[i], twin) / 2 / size
        narrow = math.log(kind.width / max(width, 0.005)) / kind.width_spread
        cost = (
            0.5 * (math.log(lower / upper / 0.95) / 0.3) ** 2
            + 0.5 * max(narrow, -1.3) ** 2  # cartoons may be any amount broader
            + (degrees(points[j] - points[i], points[k] - points[j]) / kind.bend_deg) ** 2
            + 30 * (along[k] - along[i] - size) / size
            + 3 * math.log(total / size)
        )
        # Only twist bones lie between the main joints: they are few, and nothing hangs from them.
        for skipped in range(i + 1, k):
            if gaps[skipped, [i, j, k]].min() > 0.01 * size:
                cost += 0.35 + 1.5 * (len(figure.branches(chain[skipped])) > 1)
        if kind is ARMS and (palm > k or fingers > 2):
            cost += 8 * abs(along[palm] - along[k]) / size
        for place, bone in zip((i, j, k), kind.bones, strict=True):
            hint = figure.hints[chain[place]]
            cost += -2.0 if hint.means(bone) else 2.0 * (hint.helper or hint.end)
        # Of a bone's segments (upperarm01, upperarm02) the first is the joint.
        for place in (i, j):
            bones = figure.hints[chain[place]].bones
            cost += 2.0 * (
                place > 0 and len(bones) == 1 and figure.hints[chain[place - 1]].bones == bones
            )
        best = min(best, (cost, (i, j, k)))
    return best


def _limb(figure: Figure, chain: list[int], places: Limb) -> Limb:
    """The joints at these places. Of several at the wrist, the last has all the hand's turn."""
    upper, lower, end = (chain[place] for place in places)
    near = 0.01 * figure.span(lower, end)
    if end in figure.flesh and any(figure.span(lower, j) < near for j in figure.branches(lower)):
        return upper, lower, end  # each of its bones carries a twin, and both have skin
    while True:
        stacked = [
            child
            for child in figure.branches(end)
            if figure.span(end, child) < near
            and figure.children[child]
            and not figure.hints[child].helper
        ]
        # It must carry most of what follows, or it is the root of one finger.
        if len(stacked) != 1 or 2 * figure.below[stacked[0]].sum() < figure.below[end].sum() - 1:
            return upper, lower, end
        end = stacked[0]


def _one_body(figure: Figure, arms: Pair, legs: Pair) -> bool:
    hips = figure.fork(arms.fork, legs.fork)
    if hips < 0:
        return False
    tops = [limb[0] for limb in (*arms.limbs, *legs.limbs)]
    if figure.below[np.ix_(tops, tops)].sum() > len(tops):
        return False
    if arms.named or legs.named:
        return True
    return figure.span(hips, legs.fork) < figure.span(hips, arms.fork)


def _merit(figure: Figure, arms: Pair, legs: Pair) -> float:
    """Long limbs with skin and fingers win over skirts, wings, ears and plaits."""
    merit = _pair_merit(figure, arms) + _pair_merit(figure, legs)
    hand = arms.limbs[0][2]
    fingers = sum(not figure.children[j] for j in np.flatnonzero(figure.below[hand]))
    has_neck = len(figure.branches(arms.fork)) > 2
    return merit + 0.4 * min(fingers, 5) + has_neck


def _pair_merit(figure: Figure, pair: Pair) -> float:
    upper, lower, end = pair.limbs[0]
    size = figure.span(upper, lower) + figure.span(lower, end)
    merit = 2 * math.log(max(size, 1e-30)) - pair.cost / 2
    # Of two chains that are named alike, as MMD's legs are, only one may have the skin.
    merit += (4.0 if pair.named else 0.5) * sum(_skinned(figure, limb) for limb in pair.limbs)
    return merit + 0.75 * sum(_bends(figure, limb) for limb in pair.limbs)


def _skinned(figure: Figure, limb: Limb) -> float:
    """The share of a limb's three bones that have skin."""
    counts = [*figure.below[np.ix_(limb, list(figure.flesh))].sum(axis=1).tolist(), 0]
    return float(np.mean(np.diff(counts) < 0))


def _bends(figure: Figure, limb: Limb) -> bool:
    """Whether the take folds it."""
    at = figure.seen.positions
    reach = np.linalg.norm(at[:, limb[0]] - at[:, limb[2]], axis=1)
    return bool(np.ptp(reach) > 1e-3 * reach.max())
