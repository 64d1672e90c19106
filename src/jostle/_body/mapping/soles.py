"""Standing a modelled foot on its shoe: high heels are often bound flat, and posed afterwards."""

import numpy as np

from jostle._body.mapping.evidence import Placed, unchained
from jostle._body.mapping.geometry import X, about, length
from jostle._body.mapping.posing import Puppet, bone, flesh_below, turn
from jostle._body.roles import leg
from jostle._core import quat

# Lengths are shares of the leg's.
_ON_FLOOR = 0.015
_LOWEST_HEEL = 0.02
_STEEPEST_DEG = 60.0
_FEWEST_VERTICES = 8


def stand_on_sole(puppet: Puppet, side: str, *, from_bind: bool) -> None:
    """Pitch a foot and its toes so that both rest on the floor. The leg must be straight."""
    joints = [puppet.roles[role] for role in leg(side) if role in puppet.roles]
    if len(flesh_below(puppet, joints[2])) < _FEWEST_VERTICES:
        return
    size = length(bone(puppet, joints[0], joints[2]))
    if not (from_bind and _as_at_rest(puppet, joints, size)):
        _off_the_spike(puppet, joints[2:], size)


def _as_at_rest(puppet: Puppet, joints: list[int], size: float) -> bool:
    """Give a foot its rest pose's pitch, if it was posed to stand so. Says whether it was."""
    figure, foot = puppet.figure, joints[2]
    bind = figure.bind or figure.rest
    resting, bound = (unchained(figure.skeleton, p.turns)[joints] for p in (figure.rest, bind))
    changes = quat.to_rotvec(quat.from_matrix(bound.swapaxes(1, 2) @ resting))
    is_posed = np.linalg.norm(changes, axis=1) > 0.02
    if not is_posed[2:].any():
        return False
    pose = Placed(puppet.pose.positions.copy(), puppet.pose.turns.copy())
    tried = Puppet(figure, puppet.roles, pose)
    for joint, change in zip(joints[2:], changes[2:], strict=True):
        turn(tried, joint, about(X, float(np.degrees(pose.turns[joint] @ change)[0])))
    support = _support(tried, foot, size)
    # With no heel under it a foot stands on less, but its rigger has lifted the body to suit.
    lowest = flesh_below(Puppet(figure, puppet.roles, figure.rest), foot)[:, 1].min()
    is_lifted = not is_posed[:2].any() and abs(lowest) < _ON_FLOOR * size and support > 0.15
    if not is_lifted and support < _support(puppet, foot, size) + 0.2:
        return False
    puppet.pose.positions[...], puppet.pose.turns[...] = pose.positions, pose.turns
    return True


def _support(puppet: Puppet, foot: int, size: float) -> float:
    """The share of the foot's length between the first and last points that are on the floor."""
    skin = flesh_below(puppet, foot)
    down = skin[skin[:, 1] < skin[:, 1].min() + _ON_FLOOR * size]
    return float(np.ptp(down[:, 2]) / max(np.ptp(skin[:, 2]), 1e-30))


def _off_the_spike(puppet: Puppet, joints: list[int], size: float) -> None:
    """Tip a foot that balances on its heel forward onto its ball. Its toes stay level."""
    foot, *toes = joints
    skin = flesh_below(puppet, foot)
    middle = (skin[:, 2].min() + skin[:, 2].max()) / 2
    front, back = skin[skin[:, 2] >= middle], skin[skin[:, 2] < middle]
    if not len(back) or front[:, 1].min() - back[:, 1].min() < _LOWEST_HEEL * size:
        return
    heel = back[back[:, 1] < back[:, 1].min() + 1e-3 * size].mean(axis=0)

    def toes_lifted(deg: float) -> float:
        """How far above the heel the front of the foot is, when it is pitched by this much."""
        pose = Placed(puppet.pose.positions.copy(), puppet.pose.turns.copy())
        tried = Puppet(puppet.figure, puppet.roles, pose)
        _pitch(tried, foot, toes, deg)
        now, ankle = flesh_below(tried, foot), pose.positions[foot]
        under = ankle + about(X, deg) @ (heel - ankle)
        return float(now[skin[:, 2] >= middle, 1].min() - under[1])

    low, high = 0.0, _STEEPEST_DEG
    for _ in range(10):
        deg = (low + high) / 2
        low, high = (deg, high) if toes_lifted(deg) > 0 else (low, deg)
    _pitch(puppet, foot, toes, low)


def _pitch(puppet: Puppet, foot: int, toes: list[int], deg: float) -> None:
    turn(puppet, foot, about(X, deg))
    for joint in toes:
        turn(puppet, joint, about(X, -deg))
