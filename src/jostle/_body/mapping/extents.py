"""Where a T-posed body ends: soles, toes and crown, from its skin or else from proportion."""

import numpy as np

from jostle._body.mapping.anatomy import foot_vector
from jostle._body.mapping.geometry import Y, Z, length
from jostle._body.mapping.posing import Puppet, bone, flesh_below
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats

# An adult's, as shares of the leg from hip joint to ankle.
_ANKLE = 0.085
_UNDER_TOES = 0.02
_FOOT = 0.23
_SKULL = 0.2
_ABOVE_EYES = 0.138
_TIE = 1e-4


def ankle_height(puppet: Puppet) -> float:
    """From the soles up to the ankles."""
    heights = []
    for side in SIDES:
        foot = puppet.roles[f"{side}Foot"]
        skin = flesh_below(puppet, foot)
        if not len(skin):
            skin = flesh_below(puppet, puppet.roles[f"{side}LowerLeg"])
            # Where even that ends at the ankle, the foot's skin is on some other bone.
            ankle = puppet.pose.positions[foot, 1] - 0.5 * _ANKLE * _leg(puppet)
            skin = skin[skin[:, 1] < ankle]
        if len(skin):
            heights.append(puppet.pose.positions[foot, 1] - skin[:, 1].min())
        else:
            drop = -foot_vector(puppet.figure, foot, puppet.pose)[1]
            heights.append(max(drop + _UNDER_TOES * _leg(puppet), _ANKLE * _leg(puppet)))
    return float(np.mean(heights))


def crown(puppet: Puppet) -> tuple[float, Floats]:
    """The body's height, and the top of its head. The soles must be on y = 0."""
    figure, pose, head = puppet.figure, puppet.pose, puppet.roles["head"]
    base = pose.positions[head]
    skin = flesh_below(puppet, head)
    if len(skin):
        top = float(skin[:, 1].max())
    else:
        worn = {c for c in figure.children[head] if figure.hints[c].helper}
        ends = [c for c in figure.children[head] if figure.hints[c].end]
        marks = [pose.positions[c] for c in ends or set(figure.children[head]) - worn]
        marks += [base + pose.turns[head] @ figure.ends[head]] if head in figure.ends else []
        stated = max((float(mark[1] - base[1]) for mark in marks), default=0.0)
        # Eyes and stub end sites stop half way up the skull.
        usual = _SKULL * _leg(puppet)
        for eye in {f"{side}Eye" for side in SIDES} & puppet.roles.keys():
            level = float(pose.positions[puppet.roles[eye], 1] - base[1])
            usual = max(usual, min(level, _SKULL * _leg(puppet)) + _ABOVE_EYES * _leg(puppet))
        top = base[1] + (stated if stated > 0.75 * usual else usual)
    peaks = [(p @ pose.turns[j, 1]).max() + pose.positions[j, 1] for j, p in figure.flesh.items()]
    return float(max([top, *peaks])), base + (top - base[1]) * Y


def foot_tips(puppet: Puppet, side: str) -> dict[str, Floats]:
    """The front of the foot, as the end of both the foot and its toes."""
    figure, pose = puppet.figure, puppet.pose
    foot, toes = puppet.roles[f"{side}Foot"], puppet.roles.get(f"{side}Toes")
    ankle = pose.positions[foot]
    last = foot if toes is None else toes
    tip = pose.positions[last] + foot_vector(figure, last, pose)
    skin = flesh_below(puppet, foot)
    usual = _FOOT * _leg(puppet)
    if len(skin):
        # A square toe has many foremost points, and rounding must not choose among them.
        front = skin[skin[:, 2] >= skin[:, 2].max() - _TIE * _leg(puppet)].mean(axis=0)
        tip = np.array([ankle[0], front[1], front[2]])
    elif tip[2] - ankle[2] < 0.75 * usual:
        tip = ankle * [1, 0, 1] + usual * Z + _UNDER_TOES * _leg(puppet) * Y
    return {role: tip for role in (f"{side}Foot", f"{side}Toes") if role in puppet.roles}


def _leg(puppet: Puppet) -> float:
    return length(bone(puppet, puppet.roles["leftUpperLeg"], puppet.roles["leftFoot"]))
