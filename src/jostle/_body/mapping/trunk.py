"""Finding the hips, spine, head, collarbones and toes, once the limbs are known."""

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed, skin_in
from jostle._body.mapping.findings import ADDED, Repair, RepairableError, UnmappableError
from jostle._body.mapping.geometry import direction
from jostle._body.mapping.limbs import USUAL_LIMB_COST, Pair
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.skeleton import lineage

_LOWEST_HEAD = 0.2  # below the shoulders, as a share of the trunk
_USUAL_HEAD = 0.25  # above them


def trunk_roles(figure: Figure, arms: Pair, legs: Pair, *, headless: bool) -> dict[str, int]:
    """Roles from the hips to the head, with the eyes and jaw if they are named.

    A body that has no head, or is said to be `headless`, is to be given a joint in its place.
    """
    typical = _typical(figure).positions
    shoulders, groin = (typical[[limb[0] for limb in p.limbs]].mean(axis=0) for p in (arms, legs))
    rise = shoulders - groin
    # 0 at the hip joints and 1 at the shoulders.
    heights = (typical - groin) @ rise / max(float(rise @ rise), 1e-30)

    if ADDED["head"] in figure.skeleton.names:
        head: int | None = figure.skeleton.names.index(ADDED["head"])
    else:
        head = None if headless else _head(figure, arms, legs, typical - shoulders, rise)
    if head is None:
        cause = "it has arms and legs, but no head between the shoulders"
        if not (headless or arms.named or max(arms.cost, legs.cost) < USUAL_LIMB_COST):
            raise UnmappableError(cause)
        step = shoulders + _USUAL_HEAD * rise - typical[arms.fork]
        added = ADDED["head"], arms.fork, step @ _typical(figure).turns[arms.fork]
        raise RepairableError(cause, Repair(joints=(added,)))
    fork = figure.fork(arms.fork, legs.fork, head)
    above = lineage(figure.skeleton, fork)[:3]
    named = [j for j in above if figure.hints[j].means("Hips")]
    # Biped hangs the thighs from the spine, and the pelvis above that has the seat's skin.
    fleshed = [j for j in above if j in figure.flesh and abs(heights[j]) < 0.3]
    roles = {"hips": named[0] if named else fleshed[-1] if fleshed else fork, "head": head}

    column = [j for j in figure.path(fork, head)[:-1] if not figure.hints[j].helper]
    back = [joint for joint in column if figure.below[joint, arms.fork]]
    necks = column[len(back) :]
    if not necks and len(back) > 1:
        # Biped hangs the collarbones from the neck.
        hint = figure.hints[back[-1]]
        if hint.means("Neck") or (not hint.bones and heights[back[-1]] > 0.97):
            necks = [back.pop()]
    if necks:
        necks = [j for j in necks if figure.hints[j].means("Neck")] or necks
        # CMU's first neck joint is in the middle of the chest.
        roles["neck"] = next((j for j in necks if heights[j] > 0.9), necks[0])
    if len(back) > 3:
        first = min(back[:-2], key=lambda j: abs(heights[j] - 0.2))
        midway = (heights[first] + heights[back[-1]]) / 2
        second = min(back[back.index(first) + 1 : -1], key=lambda j: abs(heights[j] - midway))
        back = [first, second, back[-1]]
    roles.update(zip(("spine", "chest", "upperChest"), back, strict=False))

    # The plainest name is the thing itself: "LEye" before "LEyeBlinkTop".
    names, inside = figure.skeleton.names, np.flatnonzero(figure.below[head])[1:].tolist()
    for joint in sorted(inside, key=lambda j: (len(names[j]), names[j])):
        hint = figure.hints[joint]
        if hint.means("Jaw") and hint.side is None:
            roles.setdefault("jaw", joint)
        elif hint.means("Eye") and hint.side in SIDES:
            roles.setdefault(f"{hint.side}Eye", joint)
    return roles


def _head(figure: Figure, arms: Pair, legs: Pair, places: Floats, rise: Floats) -> int | None:
    """`places` are the joints' positions from between the shoulders, and `rise` is the trunk."""
    tops = [limb[0] for limb in (*arms.limbs, *legs.limbs)]
    hips, up = figure.fork(*tops), direction(rise)
    free = figure.below[hips] & ~figure.below[tops].any(axis=0) & ~figure.below[:, tops].any(axis=1)
    named = [joint for joint in np.flatnonzero(free).tolist() if figure.hints[joint].means("Head")]
    if named:
        return max(named, key=figure.has_skin)

    def lift(joint: int) -> float:
        """How far a branch rises, less how far off the middle it starts."""
        off = places[joint] - (places[joint] @ up) * up
        return float((places[figure.below[joint]] @ up).max() - np.linalg.norm(off))

    for stem in lineage(figure.skeleton, arms.fork)[:2]:
        starts = [
            child
            for child in figure.branches(stem)
            if free[child] and _may_be_head(figure, child, arms, legs, rise)
        ]
        if starts:
            # A rig that marks the ends of its toes with joints marks its crown too.
            marked = any(figure.children[toe] for toe in figure.children[legs.limbs[0][2]])
            return _top_of_neck(figure, max(starts, key=lift), marked)
    return None


def _may_be_head(figure: Figure, start: int, arms: Pair, legs: Pair, rise: Floats) -> bool:
    """Whether a branch of the trunk could be a neck and head, and no lid, aerial or breast."""
    joints = np.flatnonzero(figure.below[start]).tolist()
    hints = [figure.hints[joint] for joint in joints]
    if any(hint.means(bone) for hint in hints for bone in ("Neck", "Jaw", "Eye")):
        return True
    if hints[0].helper:
        return False
    pose, fleshed = _typical(figure), [joint for joint in joints if joint in figure.flesh]
    shoulders = pose.positions[[limb[0] for limb in arms.limbs]]
    if not fleshed:
        highest = ((pose.positions[joints] - shoulders.mean(axis=0)) @ rise).max()
        return bool(highest > -_LOWEST_HEAD * (rise @ rise))
    skin = skin_in(figure, pose, fleshed)
    hip, _, ankle = pose.positions[list(legs.limbs[0])]
    # A stooped head stands out along the trunk, or upward.
    ups = np.array([direction(rise), direction(hip - ankle)]).T
    stands_out = ((skin - pose.positions[start]) @ ups).max()
    highest = ((skin - shoulders.mean(axis=0)) @ ups).max()
    width = np.ptp(skin @ direction(shoulders[0] - shoulders[1]))
    centred = skin - skin.mean(axis=0)
    sizes = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    return bool(highest > 0 and stands_out > 0.3 * width and sizes.min() > 0.15 * sizes.max())


def _typical(figure: Figure) -> Placed:
    return figure.seen[len(figure.seen.positions) // 2]


def _top_of_neck(figure: Figure, start: int, ends_marked: bool) -> int:
    """The joint at which the face branches off, or which has the skull's skin, or the last."""
    skin = sum(len(points) for joint, points in figure.flesh.items() if figure.below[start, joint])
    chain = [start]
    while len(onward := figure.branches(chain[-1])) == 1:
        if len(chain) > 1 and len(figure.flesh.get(chain[-1], ())) > 0.3 * skin:
            return chain[-1]
        chain += onward
    if len(chain) > 2 and not figure.children[chain[-1]]:
        neck, skull = figure.span(chain[-3], chain[-2]), figure.span(chain[-2], chain[-1])
        if ends_marked or (chain[-1] not in figure.flesh and skull > 1.5 * neck > 0):
            return chain[-2]
    return chain[-1]


def collarbone(figure: Figure, fork: int, upper_arm: int, other_arm: int) -> int | None:
    """The first joint on the way to the arm that is off the body's middle."""
    chain = [j for j in figure.path(fork, upper_arm)[:-1] if not figure.hints[j].helper]
    named = [joint for joint in chain if figure.hints[joint].means("Shoulder")]
    if named or not chain:
        return named[0] if named else None
    near = 0.01 * figure.span(upper_arm, other_arm)
    twins = figure.path(fork, other_arm)
    return next((j for j in chain if min(figure.span(j, t) for t in twins) > near), chain[-1])


def toes(figure: Figure, shin: int, foot: int) -> int | None:
    """The joint that bends all the toes. A foot with a joint for each toe has none."""
    near = 0.1 * figure.span(shin, foot)
    onward = [
        joint
        for joint in figure.branches(foot)
        if not figure.hints[joint].helper and (joint in figure.flesh or not figure.hints[joint].end)
    ]
    named = [joint for joint in onward if figure.hints[joint].means("Toes")]
    onward = named or onward
    if not onward or len(onward) > 2:
        return None
    joint = max(onward, key=lambda j: figure.span(foot, j))
    return joint if named or figure.span(foot, joint) > near else toes(figure, shin, joint)
