"""Finding which chains of a hand are which fingers, and which of their joints are knuckles."""

import numpy as np

from jostle._body.mapping.evidence import Figure
from jostle._body.mapping.geometry import degrees, direction, length
from jostle._body.roles import FINGERS, finger
from jostle._core.arrays import Floats
from jostle._core.series import interpolated

_LONGEST_FINGER = 7  # joints, with a metacarpal and end markers
_MOST_CHAINS = 100
_THUMB_DEG = 28.0  # off the other fingers, as seen from the wrist
_WITHOUT_THUMB = {
    1: ("Index",),
    2: ("Index", "Middle"),
    3: ("Index", "Middle", "Ring"),
    4: FINGERS[1:],
}


def finger_roles(figure: Figure, side: str, hand: int) -> dict[str, int]:
    """The finger roles of one hand. Stubs, such as CMU's one-joint finger and thumb, get none."""
    chains = digits(figure, hand)
    roles: dict[str, int] = {}
    for name, chain in chains.items():
        joints = _phalanges(figure, hand, name, chain)
        if len(joints) < (2 if len(chains) < 3 else 1):
            continue
        slots: tuple[str, ...] = finger(side, name)
        if name == "Thumb" and len(joints) < 3:
            reach = max(_reach(figure, hand, other) for other in chains.values())
            slots = slots[figure.span(hand, joints[0]) > 0.33 * reach :]
        roles.update(zip(slots, joints, strict=False))
    return roles


def digits(figure: Figure, hand: int) -> dict[str, list[int]]:
    """Finger names to their chains of joints, with metacarpals and end markers still in."""
    chains = [
        chain
        for chain in _chains(figure, hand)[:_MOST_CHAINS]
        if len(chain) <= _LONGEST_FINGER
        and not all(figure.hints[j].helper or figure.hints[j].end for j in chain)
    ]
    # A four-fingered character on a five-fingered rig has a spare finger that moves no skin.
    chains = [chain for chain in chains if figure.flesh.keys() & chain] or chains
    # Some rigs lead every finger from one point in the palm, by a bone that only connects.
    near = 0.01 * figure.span(int(figure.skeleton.parents[hand]), hand)
    shared = [sum(figure.span(a[0], b[0]) <= near for b in chains) > 1 for a in chains]
    chains = [c[1:] if len(c) > 3 and s else c for c, s in zip(chains, shared, strict=True)]
    names = [
        next((n for j in reversed(chain) for n in FINGERS if n in figure.hints[j].bones), None)
        for chain in chains
    ]
    named = {name: chain for name, chain in zip(names, chains, strict=True) if name}
    if len(named) == len(chains) or len(named) == len(FINGERS):
        return named
    # A lone joint among jointed fingers is a socket for props.
    jointed = [chain for chain in chains if len(chain) > 1]
    chains = jointed if len(jointed) > 1 else chains
    chains = sorted(chains, key=lambda chain: -len(chain))[: len(FINGERS)]
    return _by_shape(figure, hand, chains, named.get("Thumb"))


def _chains(figure: Figure, joint: int) -> list[list[int]]:
    """The unbranched runs of joints that end the branches below a joint."""
    chains = []
    forks = [joint]
    while forks:
        for child in figure.branches(forks.pop()):
            chain = [child]
            while len(onward := figure.branches(chain[-1]) or figure.children[chain[-1]]) == 1:
                chain += onward
            if figure.branches(chain[-1]):
                forks.append(chain[-1])
            else:
                chains.append(chain)
    return chains


def _by_shape(
    figure: Figure, hand: int, chains: list[list[int]], thumb: list[int] | None
) -> dict[str, list[int]]:
    if len(chains) < 2:
        return {"Index": chains[0]} if chains and len(chains[0]) > 2 else {}
    reaches = [_reach(figure, hand, chain) for chain in chains]
    # Half way along a hand is at the knuckles, so this does not depend on the fingers' curl.
    knuckles = np.array([_along(figure, hand, chain, 0.55 * max(reaches)) for chain in chains])
    rays = np.array([direction(knuckle) for knuckle in knuckles])
    splays = [degrees(ray, rays.sum(axis=0) - ray) for ray in rays]
    oddness = [s - 60 * reach / max(reaches) for s, reach in zip(splays, reaches, strict=True)]
    first = chains.index(thumb) if thumb in chains else int(np.argmax(oddness))
    others = [index for index in range(len(chains)) if index != first]
    if thumb not in chains and len(chains) < len(FINGERS) and splays[first] < _THUMB_DEG:
        # With no thumb to count from, the shortest finger is the little one.
        little = knuckles[np.argmin(reaches)]
        order = sorted(range(len(chains)), key=lambda i: -length(knuckles[i] - little))
        return dict(zip(_WITHOUT_THUMB[len(order)], (chains[i] for i in order), strict=True))
    others.sort(key=lambda index: degrees(rays[index], rays[first]))
    names = ("Thumb", *_WITHOUT_THUMB[len(others)])
    return dict(zip(names, (chains[index] for index in (first, *others)), strict=True))


def _line(figure: Figure, hand: int, chain: list[int]) -> tuple[Floats, Floats]:
    """The points of a finger from the wrist, and the distance along it to each."""
    pose = figure.seen[0]
    points = [pose.positions[joint] for joint in (hand, *chain)]
    if chain[-1] in figure.ends:
        points.append(points[-1] + pose.turns[chain[-1]] @ figure.ends[chain[-1]])
    line = np.array(points) - points[0]
    return line, np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))])


def _reach(figure: Figure, hand: int, chain: list[int]) -> float:
    return float(_line(figure, hand, chain)[1][-1]) + 1e-30


def _along(figure: Figure, hand: int, chain: list[int], distance: float) -> Floats:
    line, distances = _line(figure, hand, chain)
    return interpolated(distance, distances, line)


def _phalanges(figure: Figure, hand: int, name: str, chain: list[int]) -> list[int]:
    hints = figure.hints
    joints = [j for j in chain if not (hints[j].helper or hints[j].end)]
    # A joint beyond the last that moves skin only marks the tip, unless its name says otherwise.
    joints = [j for j in joints if figure.live[j]] or joints
    if name != "Thumb":
        joints = [j for j in joints if "Palm" not in hints[j].bones] or joints
        # A metacarpal starts nearer to the wrist than to the knuckle.
        if len(joints) > 3 and figure.span(hand, joints[0]) < figure.span(joints[0], joints[1]):
            joints = joints[1:]
    return joints[:3]
