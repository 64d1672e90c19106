"""One frame: copy the pose, then correct the stance, the arms and the fingers in turn.

A step needs nothing but the frame, its time step and the `SOLVER` block, and allocates nothing.
"""

from jostle._body.proxy.layout import FOOT, GRIDS, HAND, PARTS, SIDE, SOFT, THIGH, TORSO, UPPER_ARM
from jostle._body.proxy.surface import pose_grid, pose_probes
from jostle._retarget.direct import copy_rotations, share_twist
from jostle._retarget.solver.floor import (
    arm_floor_terms,
    find_supports,
    finger_floor_terms,
    foot_terms,
    support_terms,
)
from jostle._retarget.solver.freedoms import ARMS, FINGERS, FREEDOMS, HOLD, STANCE, TRUNK_FREEDOMS
from jostle._retarget.solver.hands import fingertip_terms, hand_terms, sense_fingertips, sense_hands
from jostle._retarget.solver.kinematics import apply_correction, start_from_copy
from jostle._retarget.solver.limbs import MARGIN, finger_terms, limb_terms
from jostle._retarget.solver.plants import follow_solution, place_plants
from jostle._retarget.solver.relations import FIRST_ARM_RELATION, MOVER, RELATIONS, SURFACE_PART
from jostle._retarget.solver.sense import rank, sense
from jostle._retarget.solver.state import FAR, FLOOR, STIFFNESS, STIFFNESS_START
from jostle._retarget.solver.system import begin, solve
from jostle._retarget.tracks import read, write
from jostle._rig.arrays import Floats
from jostle._rig.compiled import realtime, routine
from jostle._rig.vec import Record

LIVE, GUIDED, FINISH = range(3)
"""What a step holds to. LIVE: the frame before. GUIDED: a smoothed earlier pass. FINISH: such a
pass outright, solving only the legs, to plant the feet exactly."""

# With nothing to start from, a limb first passes through the body to the side where its goal is.
_COLD_GHOST_ITERATIONS, _COLD_ITERATIONS = 6, 30


@routine
def _outdate_grids(s: Record, proxy: Record, pose: Record, surface: Record) -> None:
    """The torso is skinned now, and the other soft parts when something comes near."""
    for part in range(PARTS):
        surface.stale[part] = part in SOFT
        if part == TORSO or (not s.warm and GRIDS[part, 0] > 0):
            pose_grid(proxy, pose, surface, part)


@routine
def _add_terms(s: Record, stage: int, solid: bool) -> None:
    first = THIGH if stage == STANCE else UPPER_ARM
    last = FOOT + SIDE if stage == STANCE else HAND + SIDE
    pose_probes(s.target_proxy, s.copy.pose, s.target, first, last)
    if stage == STANCE:
        support_terms(s)
    else:
        gap = hand_terms(s, solid)
        if stage == ARMS:
            s.gaps[0, HAND + SIDE, 1] = s.gaps[1, HAND, 1] = gap
        fingertip_terms(s)
    for r in range(RELATIONS):
        by_hand = MOVER[r] in (HAND, HAND + SIDE)
        if stage == (STANCE if r < FIRST_ARM_RELATION else ARMS):
            limb_terms(s, r, solid)
            if by_hand:
                s.gaps[int(MOVER[r] > HAND), SURFACE_PART[r], 1] = s.reached[r]
        elif stage == FINGERS and by_hand and s.reached[r] < MARGIN:
            finger_terms(s, r)
    for side in range(2):
        if stage == ARMS:
            arm_floor_terms(s, side)
        elif stage == FINGERS and s.gaps[side, FLOOR, 1] < MARGIN:
            finger_floor_terms(s, side)


@routine
def _solve_stage(s: Record, stage: int, mode: int) -> None:
    started = s.warm or mode != LIVE
    for iteration in range(int(s.tuning.iterations) if started else _COLD_ITERATIONS):
        solid = started or iteration >= _COLD_GHOST_ITERATIONS
        begin(s.system, stage)
        if stage == STANCE:
            foot_terms(s)
        if mode != FINISH:
            _add_terms(s, stage, solid)
        moved = solve(s)
        apply_correction(s.joints, s.copy.target, s.copy.pose, stage)
        if solid and moved < s.tuning.tolerance:
            break
    place = STIFFNESS_START[stage]
    for i in range(s.system.size):
        for j in range(i if stage == FINGERS else 0, i + 1):
            s.stiffness[place] = s.system.stiffness[i, j]
            place += 1


@routine
def step(s: Record, dt_s: float, mode: int) -> None:
    """Correct the frame in `s.copy.performed`, into `s.copy.pose`.

    Unless the mode is LIVE, `s.guide` must hold this frame's guide.
    """
    copy, joints, tuning = s.copy, s.joints, s.tuning
    copy_rotations(copy)
    start_from_copy(joints, copy.target, copy.pose)
    for d in range(FREEDOMS):
        weight = tuning.guide_weight
        if mode == LIVE:
            s.guide[d], weight = joints.value[d], tuning.lag_s / dt_s if s.warm else 0.0
        elif mode == FINISH:
            weight = tuning.final_trunk_weight if d < TRUNK_FREEDOMS else tuning.final_leg_weight
        s.guide_weight[d] = weight * HOLD[d]
        joints.value[d] = min(max(s.guide[d], joints.low[d]), joints.high[d])
    place_plants(s, dt_s)
    apply_correction(joints, copy.target, copy.pose, STANCE)

    for stage in range(1 if mode == FINISH else 3):
        if mode != FINISH and stage != FINGERS:
            _sense_for(s, stage)
        _solve_stage(s, stage, mode)
    follow_solution(s)
    share_twist(copy)
    s.warm = True


@routine
def _sense_for(s: Record, stage: int) -> None:
    copy = s.copy
    if stage == ARMS or not s.warm:
        share_twist(copy)
        _outdate_grids(s, s.target_proxy, copy.pose, s.target)
    if stage == STANCE:
        for side in range(2):
            for surface in range(FLOOR + 1):
                s.gaps[side, surface, 0] = s.gaps[side, surface, 1] = FAR
        _outdate_grids(s, s.source_proxy, copy.performed, s.source)
        pose_probes(s.source_proxy, copy.performed, s.source, THIGH, HAND + SIDE)
        find_supports(s)
        sense(s, 0, FIRST_ARM_RELATION)
        rank(s, 0, FIRST_ARM_RELATION)
    else:
        sense(s, FIRST_ARM_RELATION, RELATIONS)
        sense_hands(s)
        sense_fingertips(s)
        rank(s, FIRST_ARM_RELATION, RELATIONS)


@realtime
def solve_frames(
    solvers: Record,
    dt_s: float,
    mode: int,
    rotations: Floats,
    translations: Floats,
    emphasis: Floats,
    turns: Floats,
    places: Floats,
    corrections: Floats,
    stiffness: Floats,
    gaps: Floats,
) -> None:
    """Step through frames of a clip's tracks, filling the character's `turns` and `places`.

    Every array has a row a frame. `corrections` comes in as the guide and goes out as the result.
    `emphasis`, `stiffness` and `gaps` are the `SOLVER` fields of those names, and may be empty.
    """
    s = solvers[0]
    copy = s.copy
    for frame in range(len(rotations)):
        for d in range(FREEDOMS):
            s.guide[d] = corrections[frame, d]
        for side in range(2 if len(emphasis) else 0):
            for surface in range(FLOOR + 1):
                s.emphasis[side, surface] = emphasis[frame, side, surface]
        read(copy.reader, copy.source, rotations[frame], translations[frame], copy.performed)
        step(s, dt_s, mode)
        write(copy.writer, copy.pose, turns[frame], places[frame])
        for d in range(FREEDOMS):
            corrections[frame, d] = s.joints.value[d]
        for k in range(STIFFNESS if len(stiffness) else 0):
            stiffness[frame, k] = s.stiffness[k]
        for side in range(2 if len(gaps) else 0):
            for surface in range(FLOOR + 1):
                for body in range(2):
                    gaps[frame, side, surface, body] = s.gaps[side, surface, body]
