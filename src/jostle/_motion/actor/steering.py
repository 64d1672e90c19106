"""A cycle of a walk or a run, made to go at the actor's speed and round its bends."""

import numpy as np

from jostle._core.compiled import routine
from jostle._core.limbs import bend_limb, in_world
from jostle._core.vec import Record, along
from jostle._motion.actor.blend import unlocked
from jostle._motion.actor.figure import at_most, clamp, floor_of, in_space, share_of, way
from jostle._motion.actor.reel import Player, Reel
from jostle._motion.actor.travel import velocity_of, way_to

STEER = np.dtype(
    [
        ("stride", "f8"),  # as a share of the clip's own
        ("left", "c16", 2),  # where each foot has stayed, from where the clip has it
    ],
    align=True,
)
_RUN_M_S, _SLOWEST_RUN, _SHORTEST_STRIDE = 2.2, 0.85, 0.5  # a run that is played slower floats
_FURTHEST_M, _CATCH_UP_S = 0.25, 0.08


@routine
def speed_share(t: Record, clip: Record) -> float:
    """The actor's speed, as a share of the cycle's own."""
    return (velocity_of(t) * way(-t.heading[0]) / clip.gait).real  # type: ignore[no-any-return]


@routine
def steer_feet(
    s: Record, t: Record, reel: Reel, frame: float, player: Player, is_cut: bool, dt_s: float
) -> None:
    """Shorten a slow run's stride, and leave a planted foot behind as the body turns or drifts."""
    clip, rig, row = reel.clip[0], player.rig[0], reel.frames[int(frame + 0.5)]
    share, gait = speed_share(t, clip), clip.gait * way(t.heading[0])
    shortest = 1.0 if abs(gait) < _RUN_M_S else _SHORTEST_STRIDE
    s.stride, onward = clamp(share / _SLOWEST_RUN, shortest, 1.0), way_to(gait)
    for side in range(2):
        leg, planted = rig.legs[side], row.planted[side]
        turn, ankle = in_world(player.pose, leg.joints[2])
        arm = floor_of(ankle) * (1.0 / rig.size) - t.place
        shift = onward * ((s.stride - 1.0) * (arm * onward.conjugate()).real)
        slip = velocity_of(t) - share * gait + 1j * t.heading[1] * (arm + shift)
        left = s.left[side] * (1.0 - (1.0 - planted) * share_of(dt_s, _CATCH_UP_S))
        s.left[side] = 0j if is_cut else at_most(left - slip * (planted * dt_s), _FURTHEST_M)
        shift += s.left[side]
        if abs(shift) > 1e-4:
            goal = along(ankle, in_space(shift, 0.0), rig.size)
            goal = unlocked(player.pose, leg, goal, min(abs(shift) / 0.05, 1.0))
            bend_limb(player.pose, leg, goal, turn)
