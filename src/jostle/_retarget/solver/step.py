"""One frame: copy the pose, then correct the stance, the arms and the fingers in turn.

A step needs nothing but the frame, its time step and the `SOLVER` block, and allocates nothing.
"""

from jostle._body.proxy.layout import FOOT, GRIDS, HAND, PARTS, SIDE, SOFT, THIGH, UPPER_ARM
from jostle._body.proxy.surface import pose_grid, pose_probes
from jostle._retarget.direct import copy_rotations, share_twist
from jostle._retarget.solver.floor import (
    arm_floor_terms,
    find_supports,
    finger_floor_terms,
    stance_terms,
)
from jostle._retarget.solver.freedoms import ARM_FREEDOMS, ARMS, FINGERS, FREEDOMS, STANCE
from jostle._retarget.solver.hands import fingertip_terms, hand_terms, sense_fingertips, sense_hands
from jostle._retarget.solver.kinematics import apply_correction, start_from_copy
from jostle._retarget.solver.limbs import MARGIN, finger_terms, limb_terms
from jostle._retarget.solver.plants import follow_solution, place_plants
from jostle._retarget.solver.relations import FIRST_ARM_RELATION, MOVER, RELATIONS, SURFACE_PART
from jostle._retarget.solver.sense import sense
from jostle._retarget.solver.state import FAR
from jostle._retarget.solver.system import begin, solve
from jostle._retarget.tracks import read, write
from jostle._rig.arrays import Floats
from jostle._rig.compiled import realtime, routine
from jostle._rig.vec import Record

# With no frame before it, a limb first passes through the body to the side where its goal is.
_COLD_GHOST_ITERATIONS, _COLD_ITERATIONS = 6, 30


@routine
def _pose_grids(s: Record, proxy: Record, pose: Record, surface: Record, slots: int) -> None:
    for part in range(PARTS):
        if part in SOFT or (not s.warm and GRIDS[part, 0] > 0):
            pose_grid(proxy, pose, surface, part, slots)


@routine
def _add_terms(s: Record, stage: int, solid: bool) -> None:
    first = THIGH if stage == STANCE else UPPER_ARM
    last = FOOT + SIDE if stage == STANCE else HAND + SIDE
    pose_probes(s.target_proxy, s.copy.pose, s.target, first, last)
    if stage == STANCE:
        stance_terms(s)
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
        elif stage == FINGERS and s.gaps[side, PARTS, 1] < MARGIN:
            finger_floor_terms(s, side)


@routine
def _solve_stage(s: Record, stage: int) -> None:
    started = s.warm or s.guided
    iterations = int(s.tuning.iterations) if started else _COLD_ITERATIONS
    for iteration in range(iterations):
        solid = started or iteration >= _COLD_GHOST_ITERATIONS
        begin(s.system, stage)
        _add_terms(s, stage, solid)
        moved = solve(s)
        apply_correction(s.joints, s.copy.target, s.copy.pose, stage)
        if solid and moved < s.tuning.tolerance:
            break
    if stage == ARMS:
        for i in range(ARM_FREEDOMS):
            for j in range(i + 1):
                s.arm_stiffness[i, j] = s.system.stiffness[i, j]


@routine
def step(s: Record, dt_s: float) -> None:
    """Correct the frame that is in `s.copy.performed`, into `s.copy.pose`.

    It starts from the correction in `s.joints.value`, and holds to `s.guide`.
    """
    copy = s.copy
    for side in range(2):
        for part in range(PARTS + 1):
            s.gaps[side, part, 0] = s.gaps[side, part, 1] = FAR
    _pose_grids(s, s.source_proxy, copy.performed, s.source, copy.source.count)
    pose_probes(s.source_proxy, copy.performed, s.source, THIGH, HAND + SIDE)
    copy_rotations(copy)
    start_from_copy(s.joints, copy.target, copy.pose)
    place_plants(s, dt_s)
    apply_correction(s.joints, copy.target, copy.pose, STANCE)

    for stage in range(3):
        if stage == ARMS or (stage == STANCE and not s.warm):
            share_twist(copy)
            _pose_grids(s, s.target_proxy, copy.pose, s.target, copy.target.count)
        if stage == STANCE:
            find_supports(s)
            sense(s, 0, FIRST_ARM_RELATION)
        elif stage == ARMS:
            sense_hands(s)
            sense_fingertips(s)
            sense(s, FIRST_ARM_RELATION, RELATIONS)
        _solve_stage(s, stage)
    follow_solution(s)
    share_twist(copy)
    s.warm = True


@realtime
def solve_frames(
    solvers: Record,
    dt_s: float,
    rotations: Floats,
    translations: Floats,
    guides: Floats,
    turns: Floats,
    places: Floats,
    corrections: Floats,
    stiffness: Floats,
    gaps: Floats,
) -> None:
    """Step through frames of a clip's tracks, filling the character's `turns` and `places`.

    `guides` is the smoothed correction of an earlier pass, one row a frame. With no rows there is
    no look-ahead, and each frame holds to the one before. `corrections` and `gaps` get each
    frame's `joints.value` and `gaps`.
    """
    s = solvers[0]
    copy, value = s.copy, s.joints.value
    for frame in range(len(rotations)):
        if not s.guided:
            for stage in range(3):
                s.guide_weight[stage] = s.tuning.lag_s / dt_s if s.warm else 0.0
        for d in range(FREEDOMS):
            s.guide[d] = value[d] = guides[frame, d] if s.guided else value[d]
        read(copy.reader, copy.source, rotations[frame], translations[frame], copy.performed)
        step(s, dt_s)
        write(copy.writer, copy.pose, turns[frame], places[frame])
        for d in range(FREEDOMS):
            corrections[frame, d] = value[d]
        for i in range(ARM_FREEDOMS if len(stiffness) else 0):
            for j in range(i + 1):
                stiffness[frame, i, j] = s.arm_stiffness[i, j]
        for side in range(2):
            for part in range(PARTS + 1):
                for body in range(2):
                    gaps[frame, side, part, body] = s.gaps[side, part, body]
