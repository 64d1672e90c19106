"""What the contact solver is told besides the pose: which touches to believe, and to keep a free
hand at its controller."""

from jostle._body import armature as slots
from jostle._body.proxy.layout import FOREARM, HAND, SIDE, THIGH, TORSO, UPPER_ARM
from jostle._contact.solver.dofs import FIRST_LEG_DOF, WIDTH
from jostle._contact.solver.relations import FLOOR
from jostle._contact.solver.surfaces import PERFORMER
from jostle._core.compiled import realtime, routine
from jostle._core.vec import UP, Record, fade, put, quat, rotate, sub, unit, vec

_RIGID = 1e6
_REST_S, _LAG_S, _REACH_DELTA = 1.0, 0.15, 0.05
_ARM_CLEARANCES = {UPPER_ARM: 0.03, FOREARM: 0.2}
"""Shares of the usual. A guessed chest is no reason to take a hand from its controller."""
_HOLD, _TOUCHING, _FREE = 0.97, 0.01, 0.05
_TORSO_MISS, _SWINGING_CLEARANCE = 1.5, 0.1


def steer(solver: Record, near_miss: float) -> None:
    """Set up one `SOLVER`."""
    # The eyes are at the headset and the feet on their footprints, so only arms are corrected.
    solver["legs"], solver["is_bent"], solver["near_miss"] = False, True, near_miss
    solver["joints"]["posture_weight"][FIRST_LEG_DOF:WIDTH] *= _RIGID
    tuning, relations, direction = solver["tuning"], solver["relations"][0], solver["direction"][0]
    tuning["directed_iterations"], tuning["live_rest_s"], tuning["lag_s"] = 0, _REST_S, _LAG_S
    tuning["reach_delta"] = _REACH_DELTA
    for side in range(2):
        for part, share in _ARM_CLEARANCES.items():
            relations["clearance"][part + SIDE * side] *= share
        reach = direction["reaches"][side]
        reach["effector"], reach["body"], reach["holds"] = HAND + SIDE * side, -1, True
        reach["own_way"] = (UP, (0.0, 0.0, 1.0))
    direction["reach_count"] = 2


@routine
def _believe(s: Record, wearer: Record, side: int, going: float) -> None:
    """The trunk is a guess, so a raised hand may miss it by more than usual. One that hangs only
    happens to be near it, and in a walk a guessed thigh must not carry it off."""
    forearm = slots.FOREARM + slots.LIMB * side
    line = unit(sub(vec(wearer.at, forearm + 1), vec(wearer.at, forearm - 1)))
    bone = unit(sub(vec(wearer.at, forearm + 1), vec(wearer.at, forearm)))
    hanging = fade(line[1] + bone[1], -1.8, -1.55)
    swinging = hanging * going
    for part in (TORSO, THIGH, THIGH + SIDE):
        relation = s.relations[0, HAND + SIDE * side, part]
        relation.near_miss = (_TORSO_MISS if part == TORSO else 1.0) * (1.0 - 0.75 * hanging)
        relation.worth = fade(swinging, 0.0, 0.7)
        relation.clearance = 1.0 - swinging * (1.0 - _SWINGING_CLEARANCE)
        s.relations[0, FOREARM + SIDE * side, part].worth = (
            0.03 if part == TORSO else 0.1
        ) * relation.worth


@realtime
def hold_hands(solvers: Record, copies: Record, footworks: Record) -> None:
    """Each keeps to its first pose, until the wearer's is near to touching."""
    s, pose = solvers[0], copies[0].pose
    for side in range(2):
        _believe(s, copies[0].performed, side, fade(abs(footworks[0].velocity), 0.4, 0.15))
        reach, slot, gap = s.direction[0].reaches[side], slots.HAND + slots.LIMB * side, 1.0
        for part in range(FLOOR):
            gap = min(gap, s.gaps[side, part, PERFORMER])
        reach.force = reach.turning = _HOLD * fade(gap, _FREE, _TOUCHING) * s.warm
        put(reach.goal, 0, vec(pose.at, slot))
        for k in range(2):
            put(reach.wanted_way, k, rotate(quat(pose.turn, slot), vec(reach.own_way, k)))
