"""Finding the hips, spine, head, collarbones and toes, once the limbs are known."""

import numpy as np

from jostle._body.mapping.figure import Figure
from jostle._body.mapping.findings import UnmappableError
from jostle._body.mapping.geometry import direction
from jostle._body.mapping.limbs import Pair
from jostle._body.roles import SIDES
from jostle._rig.arrays import Floats
from jostle._rig.skeleton import lineage


def trunk_roles(figure: Figure, arms: Pair, legs: Pair) -> dict[str, int]:
    """Roles from the hips to the head, with the eyes and jaw if they are named."""
    typical = figure.seen.positions[len(figure.seen.positions) // 2]
    shoulders, groin = (typical[[limb[0] for limb in p.limbs]].mean(axis=0) for p in (arms, legs))
    rise = shoulders - groin
    # 0 at the hip joints and 1 at the shoulders.
    heights = (typical - groin) @ rise / max(float(rise @ rise), 1e-30)

    head = _head(figure, arms, legs, typical - shoulders, direction(rise))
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


def _head(figure: Figure, arms: Pair, legs: Pair, places: Floats, up: Floats) -> int:
    """`places` are the joints' positions from between the shoulders."""
    tops = [limb[0] for limb in (*arms.limbs, *legs.limbs)]
    hips = figure.fork(*tops)
    free = figure.below[hips] & ~figure.below[tops].any(axis=0) & ~figure.below[:, tops].any(axis=1)
    for joint in np.flatnonzero(free).tolist():
        if figure.hints[joint].means("Head"):
            return joint

    def lift(joint: int) -> float:
        """How far a branch rises, less how far off the middle it starts."""
        off = places[joint] - (places[joint] @ up) * up
        return float((places[figure.below[joint]] @ up).max() - np.linalg.norm(off))

    for stem in lineage(figure.skeleton, arms.fork)[:2]:
        starts = [child for child in figure.branches(stem) if free[child]]
        if starts:
            # A rig that marks the ends of its toes with joints marks its crown too.
            marked = any(figure.children[toe] for toe in figure.children[legs.limbs[0][2]])
            return _top_of_neck(figure, max(starts, key=lift), marked)
    raise UnmappableError("it has arms and legs, but no head between the shoulders")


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
        if not (figure.hints[joint].helper or figure.hints[joint].end)
    ]
    named = [joint for joint in onward if figure.hints[joint].means("Toes")]
    onward = named or onward
    if not onward or len(onward) > 2:
        return None
    joint = max(onward, key=lambda j: figure.span(foot, j))
    return joint if named or figure.span(foot, joint) > near else toes(figure, shin, joint)
