"""The clip itself, on every part of the character that no layer has changed on the figure.

The way through the figure and the solver would cost a clip its detail, and a clip that has been
retargeted already has its touches.
"""

import numpy as np

from jostle._core.compiled import realtime, routine
from jostle._core.limbs import Posed, bend_limb, in_world, towards
from jostle._core.vec import Record, along, inverse, length, multiply, put, quat, rotate, sub, vec
from jostle._motion.actor.blend import blend_pose
from jostle._motion.actor.reel import HEAD, LOWER, Player

KEPT = np.dtype(
    [
        ("is_shown", "?"),
        ("groups", "f8", 5),  # 1 where the clip is shown as it is
        ("feet", "f8"),  # likewise for the places of the feet, whatever the legs do
        ("switch_s", "f8"),
    ],
    align=True,
)


@routine
def go_home(player: Player, result: Posed) -> None:
    """Take back what a clip or a blend did to the joints that the solver leaves alone."""
    for j in range(len(player.joints)):
        joint = player.joints[j]
        if not joint.is_solved:
            put(result.turns, j, quat(joint.home_turn, 0))
        if j != player.rig[0].hips:
            put(result.places, j, vec(joint.home_at, 0))


@routine
def _mix(kept: Record, legs: Record, player: Player, result: Posed) -> None:
    own = player.pose
    for j in range(len(player.joints)):
        joint, turn, at = player.joints[j], quat(own.turns, j), vec(own.places, j)
        share = kept.groups[joint.group]
        if not joint.is_solved:
            off = multiply(inverse(quat(joint.home_turn, 0)), turn)
            is_used = (
                length((off[0], off[1], off[2])) + length(sub(at, vec(joint.home_at, 0))) > 1e-6
            )
            share = (share if joint.group == HEAD else 1.0) * is_used
        if share > 0.0:
            put(result.turns, j, towards(quat(result.turns, j), turn, share))
            solved = vec(result.places, j)
            put(result.places, j, along(solved, sub(at, solved), share))
    if kept.feet > 0.0 and kept.groups[LOWER] < 1.0:
        for side in range(2):
            foot = legs[side].joints[2]
            (turn, at), (goal_turn, goal) = in_world(result, foot), in_world(own, foot)
            turn = towards(turn, goal_turn, kept.feet)
            bend_limb(result, legs[side], along(at, sub(goal, at), kept.feet), turn)


@realtime
def show_own(
    figures: Record, kepts: Record, blends: Record, tracks: Record, player: Player, result: Posed
) -> None:
    f, kept, b, rig = figures[0], kepts[0], blends[0], player.rig[0]
    if kept.is_shown:
        _mix(kept, b.feet, player, result)
    pace = rig.size**0.5
    kick = (pace * f.kick.imag, 0.0, pace * f.kick.real)
    kick = rotate(inverse(quat(player.joints[rig.hips].above_turn, 0)), kick)
    blend_pose(b, tracks, result, pace * kept.switch_s, pace * f.dt_s, kick)
    kept.switch_s = 0.0
