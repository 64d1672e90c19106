"""Laying a hand flat, palm down, with straight fingers and the thumb at ease."""

from itertools import pairwise

import numpy as np

from jostle._body.mapping.fingers import digits
from jostle._body.mapping.geometry import (
    AXES,
    OUTWARD,
    Y,
    Z,
    about,
    across,
    cross,
    degrees,
    degrees_about,
    direction,
    length,
    nearest_axis,
)
from jostle._body.mapping.posing import Puppet, aim, bone, flesh_below, roll, seen_fold
from jostle._body.roles import FINGERS, finger
from jostle._core.arrays import Floats

THUMB = direction(np.array([0.7, -0.3, 0.65]))
"""Where every left thumb points in the T-pose. The right is its mirror image."""
THUMB_PAD = direction(across(np.array([0.0, -0.6, -0.8]), THUMB))
"""The way that it curls: down, and across the palm."""

_HAND_OVER_FOREARM = 0.72
_LAST_BONE = 0.85  # of the finger bone before it
_FEWEST_VERTICES = 8


def pose_hand(puppet: Puppet, side: str) -> dict[str, Floats]:
    """Pose a hand on its straightened arm. Returns where it and its fingers end in the world."""
    roles, out = puppet.roles, OUTWARD[side]
    hand = roles[f"{side}Hand"]
    chains = {name: [r for r in finger(side, name) if r in roles] for name in FINGERS}
    chains = {name: chain for name, chain in chains.items() if chain}
    knuckles = {name: roles[chain[0]] for name, chain in chains.items() if name != "Thumb"}
    if len(knuckles) > 1:
        rays = {name: bone(puppet, hand, joint) for name, joint in knuckles.items()}
        even = "Middle" in rays and len(rays) > 2
        aim(puppet, hand, rays["Middle"] if even else np.sum(list(rays.values()), axis=0), out)
        index, *_, little = knuckles.values()
        roll(puppet, hand, out, bone(puppet, little, index), Z)
    else:
        _lay_mitten(puppet, hand, out)

    tips = {}
    for name, chain in chains.items():
        joints = [roles[role] for role in chain]
        mirror = np.array([out[0], 1.0, 1.0])
        along = THUMB * mirror if name == "Thumb" else out
        tips[chain[-1]] = _lay_finger(puppet, hand, joints, along)
        if name == "Thumb":
            _roll_thumb(puppet, joints, along, THUMB_PAD * mirror)
    fingertips = [tip for role, tip in tips.items() if "Thumb" not in role]
    tips[f"{side}Hand"] = _hand_tip(puppet, side, fingertips)
    return tips


def _lay_mitten(puppet: Puppet, hand: int, out: Floats) -> None:
    """With no row of knuckles, the rest's convention holds unless thumb or skin contradict it."""
    pose = puppet.pose
    found = digits(puppet.figure, hand)
    ends = {name: _leaf_end(puppet, chain[-1]) for name, chain in found.items()}
    thumb = ends.pop("Thumb", None)
    skin = flesh_below(puppet, hand)
    wrist = pose.positions[hand].copy()
    start = pose.turns[hand].copy()
    if ends or hand in puppet.figure.ends:
        aim(puppet, hand, next(iter(ends.values()), _leaf_end(puppet, hand)) - wrist, out)
    elif len(skin) >= _FEWEST_VERTICES and degrees(skin.mean(axis=0) - wrist, out) > 25:
        aim(puppet, hand, skin.mean(axis=0) - wrist, out)

    moved = pose.turns[hand] @ start.T
    if thumb is not None:
        # A thumb is forward of the palm, and may hang well below it.
        usual = direction(Z - 0.4 * Y)
        if abs(degrees_about(out, moved @ (thumb - wrist), usual)) > 45:
            roll(puppet, hand, out, moved @ (thumb - wrist), usual)
    elif len(skin) >= _FEWEST_VERTICES:
        spreads, axes = np.linalg.eigh(np.cov(((skin - wrist) @ moved.T)[:, 1:].T))
        wide = np.array([0.0, *axes[:, 1]])
        # A hand on its edge has its thumb up.
        wide *= np.sign(wide[2] + 0.5 * wide[1])
        if spreads[1] > 3 * spreads[0] and degrees(wide, Z) > 30:
            roll(puppet, hand, out, wide, Z)


def _leaf_end(puppet: Puppet, joint: int) -> Floats:
    end = puppet.figure.ends.get(joint, np.zeros(3))
    return np.asarray(puppet.pose.positions[joint] + puppet.pose.turns[joint] @ end)


def _lay_finger(puppet: Puppet, hand: int, joints: list[int], along: Floats) -> Floats:
    """Straighten a finger along a direction, and return its tip."""
    last, tip = joints[-1], _last_bone(puppet, [hand, *joints])
    for joint, after in pairwise(joints):
        aim(puppet, joint, bone(puppet, joint, after), along)
    aim(puppet, last, puppet.pose.turns[last] @ tip, along)
    size = length(tip)
    skin = flesh_below(puppet, last)
    if len(skin) >= _FEWEST_VERTICES:
        size = max(float(((skin - puppet.pose.positions[last]) @ along).max()), 0.3 * size)
    return np.asarray(puppet.pose.positions[last] + size * along)


def _last_bone(puppet: Puppet, joints: list[int]) -> Floats:
    """A finger's last bone in its own frame: as stated, by the rig's axes, or by its curl.

    `joints` run from the wrist.
    """
    figure, turns = puppet.figure, puppet.pose.turns
    *_, before, last = joints
    previous = bone(puppet, before, last)
    size = length(previous)
    candidates = [turns[last].T @ bone(puppet, last, child) for child in figure.children[last]]
    candidates += [figure.ends[last]] if last in figure.ends else []
    inherited = turns[before].T @ previous
    if degrees(inherited, AXES[nearest_axis(inherited)]) < 1:
        candidates.append(_LAST_BONE * inherited)
    for tip in candidates:
        if 0.1 * size < length(tip) < 3 * size and degrees(turns[last] @ tip, previous) < 110:
            return np.asarray(tip)
    # One tendon bends a finger's last two joints together.
    earlier = bone(puppet, joints[1], before) if len(joints) == 4 else previous
    curl = about(direction(cross(earlier, previous)), 0.6 * degrees(earlier, previous))
    return np.asarray(_LAST_BONE * turns[last].T @ curl @ previous)


def _roll_thumb(puppet: Puppet, joints: list[int], along: Floats, pad: Floats) -> None:
    """Where the take shows which way the thumb curls, make that the common way."""
    seen = seen_fold(puppet, *joints) if len(joints) == 3 else None
    if seen is not None and degrees(seen, pad) < 60:
        roll(puppet, joints[0], along, seen, pad)


def _hand_tip(puppet: Puppet, side: str, fingertips: list[Floats]) -> Floats:
    """How far the open hand reaches along the arm."""
    hand, out = puppet.roles[f"{side}Hand"], OUTWARD[side]
    wrist = puppet.pose.positions[hand]
    usual = _HAND_OVER_FOREARM * length(bone(puppet, puppet.roles[f"{side}LowerArm"], hand))
    skin = flesh_below(puppet, hand)
    if len(skin):
        return np.asarray(wrist + float(((skin - wrist) @ out).max()) * out)
    ends = fingertips or [
        _leaf_end(puppet, j) for j in np.flatnonzero(puppet.figure.below[hand]).tolist()
    ]
    reach = max(float((end - wrist) @ out) for end in ends)
    # A bare hand's stubs often stop at the knuckles.
    return np.asarray(wrist + (reach if fingertips or reach > 0.8 * usual else usual) * out)
