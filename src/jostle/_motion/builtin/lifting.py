"""A box from the floor to the built-in table. Times are in seconds."""

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.props.furniture import TABLE_M, table
from jostle._body.props.small_props import box
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import FPS, blurred, during, frame_at, keyed, pulse
from jostle._core.prop import Prop, placed
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion import arms, hands
from jostle._motion.builtin.arm_paths import reaching
from jostle._motion.builtin.on_foot import lean, paces, posed, stepped
from jostle._motion.builtin.self_touches import Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.posture import change
from jostle._motion.puppet import Puppet, puppet_of

_BOX_M = (0.36, 0.34, 0.28)
_STOPS_M = (0.75, 2.0)  # where it stands to take the box, and to put it down
_FROM = np.array([0.0, 0.0, _STOPS_M[0] + 0.44])
_TO = np.array([0.0, TABLE_M[1], _STOPS_M[1] + 0.5])
_WRIST = np.array([0.0, 0.265, -0.085])  # beside the box
_CARRIED = np.array([0.0, -0.585, 0.375])  # from between the shoulders
_GRIP_S = 0.15  # the hands are on it for so long before it moves, and after


def lift(body: Character, t: Floats, holds: Holds) -> Pose:
    """It walks up to a box, squats, lifts it between its palms, and carries it to the table."""
    puppet, ((start, end),) = puppet_of(body), holds
    up, down, (near, far) = start + _GRIP_S, end - _GRIP_S, _STOPS_M
    there = paces(0, 0.45, 0.56, [0.5 * near, near, near])
    there["out_m"][1:], there["out_deg"][1:] = 0.042, 5.0  # feet apart and toes out, to squat
    onward = paces(1, 4.9, 0.58, [near + (far - near) * share for share in (0.3, 0.68, 1.0, 1.0)])
    take = stepped(t, np.concatenate([there, onward]))
    squat = keyed(t, {1.95: 0, start - 0.05: 1, up: 1, up + 1.35: 0})
    stoop = keyed(t, {1.8: 0, start - 0.1: 1, up + 0.05: 1, up + 1.5: 0})
    laden = during(t, up + 1.5, down - 1.0, 0.7)
    placing = keyed(t, {down - 1.15: 0, down: 1, end + 0.05: 1, end + 1.2: 0})
    shift_m = np.outer(squat, (0.0, -0.45, -0.22)) + np.outer(placing, (0.0, -0.008, -0.035))
    tip, bow = 40 * stoop + 10 * placing - 2.5 * laden, 26 * stoop + 10 * placing - 4 * laden
    nod = 20 * pulse(t, 0.1, 3.0) - 24 * stoop + 8 * laden + 10 * pulse(t, down - 2.0, end + 0.8)
    take["pelvis"][:, 0] += shift_m
    lean(take, tip, bow, nod, 0.68)
    holding = during(t, start, end, 0.9)
    wide = change(
        spread=15.0 * during(t, 2.5, up, 0.7),
        elbow=30.0 * holding,
        hunch=12.0 * stoop + 6.0 * placing,
    )
    take["arms"] += wide[:, None]
    pose = posed(take)

    # The box hangs from the shoulders, which bear it a little less jerkily than they move.
    sockets = [puppet.roles[f"{side}UpperArm"] for side in SIDES]
    shoulders = puppet.world(pose).translations[:, sockets].mean(axis=1)
    shoulders = np.column_stack([blurred(track, 0.25) for track in shoulders.T])
    first, last = _FROM - shoulders[frame_at(up)], _TO - shoulders[frame_at(down)]
    drawn = keyed(t, {up: 0, up + 0.7: 0.3, up + 1.6: 1})
    put = [keyed(t, {down - 1.1: 0, down - early: 1}) for early in (0.0, 0.0, 0.15)]
    offset = first + np.outer(drawn, _CARRIED - first) + np.transpose(put) * (last - _CARRIED)
    offset[:, 1] += 0.03 * pulse(t, down - 1.4, down)
    offset[:, 2] += 0.05 * pulse(t, up, up + 1.3)  # round the knees
    rests = np.where((t < 0.5 * (up + down))[:, None], _FROM, _TO)
    borne = during(t, up + 0.25, down - 0.25, 0.25)[:, None]
    place = rests + borne * (shoulders + offset - rests)
    turn = quat.about((1, 0, 0), -9.0 * during(t, up + 1.5, down - 1.2, 0.9))
    for side in SIDES:
        pose = _holding(puppet, pose, side, Pose(place, turn), holding)

    watching = np.maximum(during(t, 0.5, up, 0.4), during(t, down - 1.3, end, 0.5))
    mood = Mood(
        smile=0.6 * during(t, end + 0.5, end + 1.0, 0.6) - 0.4 * pulse(t, start, up + 1.4),
        lids=blinks(t, (0.3, 2.2, 4.7, 6.6, 9.0)),
    )
    return express(body, pose, ahead(body, 0.0, -50.0 * watching), mood)


def _holding(puppet: Puppet, pose: Pose, side: str, held: Pose, share: Floats) -> Pose:
    """One hand laid flat on its side of the box, fingers forward and down."""
    body, flip = puppet.body, np.array([1.0, *[mirror(side)[0]] * 2, 1.0])
    flat, normal = hands.flat(body)
    skin = puppet.skin.posed(puppet.world(flat))[puppet.skin.parts == Part.LEFT_HAND]
    out_m = _BOX_M[0] / 2 + ((skin - puppet.at("leftHand")) @ normal).max()
    wrist = (_WRIST + np.array([out_m, 0.0, 0.0])) * mirror(side)
    turn = quat.multiply(arms.palm_inwards(-46.0), quat.between(normal, [0.0, -1.0, 0.0])) * flip
    goal = Pose(
        held.translations + quat.rotate(held.rotations, wrist), quat.multiply(held.rotations, turn)
    )
    left = [body.skeleton.names.index(n.replace("right", "left")) for n in body.skeleton.names]
    fingers = flat.rotations[left] * flip
    return reaching(puppet, pose, side, goal, fingers, share, mirror(side) * [1.0, 0.0, 0.0])


def furnish(body: Character, pose: Pose, holds: Holds) -> dict[str, Prop]:
    """The box goes wherever the hands take it."""
    ((start, end),), hand = holds, humanoid_of(body).roles["leftHand"]
    frames = np.clip(np.arange(len(pose.rotations)), frame_at(start), frame_at(end))
    world = forward_kinematics(body.skeleton, pose)
    wrists, turns = world.translations[frames, hand], world.rotations[frames, hand]
    turns = quat.multiply(turns, quat.inverse(turns[0]))
    places = wrists + quat.rotate(turns, _FROM - wrists[0])
    return {
        "table": placed(table(), (0.0, 0.0, _TO[2] + TABLE_M[2] / 2 - 0.19)),
        "box": placed(box(_BOX_M), places, turns, fps=FPS),
    }
