"""One frame: copy the pose, then correct the stance, the arms and the fingers in turn.

A step needs nothing but the frame, its time step and the `SOLVER` block, and allocates nothing.
"""

from jostle._body import armature as slots
from jostle._body.proxy.layout import FOOT, GRIDS, HAND, PARTS, SIDE, SOFT, THIGH, TORSO, UPPER_ARM
from jostle._body.proxy.surface import pose_grid, pose_probes
from jostle._contact.rotation_copy import copy_rotations, share_twist
from jostle._contact.solver.dofs import (
    ARMS,
    DOFS,
    FINGERS,
    POSTURE_WEIGHT,
    STAGE_START,
    STANCE,
    TRUNK_DOFS,
)
from jostle._contact.solver.egocentric import measure_relations, weigh_importance
from jostle._contact.solver.fingertip_terms import fingertip_terms, measure_fingertips
from jostle._contact.solver.floor_terms import (
    arm_floor_terms,
    find_supports,
    finger_floor_terms,
    foot_terms,
    support_terms,
)
from jostle._contact.solver.frames import Frames, load_frame, store_frame
from jostle._contact.solver.hand_terms import hand_placement_terms, hand_terms, measure_hands
from jostle._contact.solver.kinematics import apply_correction, start_from_copy
from jostle._contact.solver.least_squares import begin, solve
from jostle._contact.solver.limb_terms import MARGIN, relation_terms
from jostle._contact.solver.planting import follow_solution, place_plants
from jostle._contact.solver.relations import FIRST_ARM_RELATION, OWN_RELATIONS
from jostle._contact.solver.state import FAR, FLOOR, STIFFNESS_START
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, add, put, vec

LIVE, GUIDED, FINISH = range(3)
"""What a step holds to. LIVE: the frame before. GUIDED: a smoothed earlier pass. FINISH: such a
pass outright, solving only the legs, to plant the feet exactly."""

# With nothing to start from, a limb first passes through the body to the side where its goal is.
PASS_THROUGH_ITERATIONS, COLD_ITERATIONS = 6, 30


@routine
def invalidate_grids(proxy: Record, pose: Record, surface: Record, warm: bool) -> None:
    """The torso is skinned now, and the other soft parts when something comes near."""
    for part in range(PARTS):
        surface.stale[part] = part in SOFT
        if part == TORSO or (not warm and GRIDS[part, 0] > 0):
            pose_grid(proxy, pose, surface, part)


@routine
def clear_gaps(o: Record) -> None:
    for side in range(2):
        for surface in range(FLOOR + 1):
            o.gaps[side, surface, 0] = o.gaps[side, surface, 1] = FAR


@routine
def start_step(s: Record, dt_s: float, mode: int) -> None:
    """Copy the frame in `s.copy.performed`, and put the guide's correction on it."""
    copy, joints, tuning = s.copy, s.joints, s.tuning
    copy_rotations(copy)
    for slot in range(copy.target.count):
        put(copy.pose.at, slot, add(vec(copy.pose.at, slot), vec(s.shift, 0)))
    for side in range(2):
        put(s.copied_wrist, side, vec(copy.pose.at, slots.HAND + slots.LIMB * side))
    first, last = (0, DOFS) if s.whole_hands else (STAGE_START[ARMS], STAGE_START[FINGERS])
    start_from_copy(joints, copy.target, copy.pose, first, last)
    s.dt_s, drag, mass = dt_s, tuning.lag_s / dt_s, (tuning.inertia_s / dt_s) ** 2
    for d in range(first, last):
        weight, joints.before[d] = tuning.guide_weight, joints.value[d]
        if mode == LIVE and d < STAGE_START[ARMS] and not s.legs:
            s.guide[d] = joints.value[d] * drag / (1.0 + drag)
        elif mode == LIVE:
            s.guide[d] = joints.value[d] + joints.rate[d] * dt_s * mass / (drag + mass)
            weight = drag + mass if s.warm else 0.0
        elif mode == FINISH:
            weight = tuning.final_trunk_weight if d < TRUNK_DOFS else tuning.final_leg_weight
        s.guide_weight[d] = weight * POSTURE_WEIGHT[d]
        joints.value[d] = min(max(s.guide[d], joints.low[d]), joints.high[d])
    place_plants(s, dt_s)
    apply_correction(joints, copy.target, copy.pose, STANCE if s.whole_hands else ARMS)


@routine
def measure_stage(s: Record, stage: int) -> None:
    copy = s.copy
    if stage == ARMS or not s.warm:
        share_twist(copy)
        invalidate_grids(s.target_proxy, s.copy.pose, s.target, s.warm)
    if stage == STANCE:
        clear_gaps(s)
        invalidate_grids(s.source_proxy, s.copy.performed, s.source, s.warm)
        pose_probes(
            s.source_proxy, copy.performed, s.source, THIGH if s.legs else UPPER_ARM, HAND + SIDE
        )
        if not s.legs:
            return
        find_supports(s)
    first = 0 if stage == STANCE else FIRST_ARM_RELATION
    last = FIRST_ARM_RELATION if stage == STANCE else OWN_RELATIONS
    measure_relations(s, s, first, last)
    if stage == ARMS:
        measure_hands(s, s, s.hands)
        s.gaps[1, HAND, 0] = s.hands.gap
        if s.whole_hands:
            measure_fingertips(s)
    weigh_importance(s, first, last)


@routine
def add_terms(s: Record, stage: int, mode: int, collide: bool) -> None:
    """Begin an iteration with the rows that a body has by itself."""
    begin(s.system, stage)
    if stage == STANCE:
        foot_terms(s)
    if mode == FINISH:
        return
    first = THIGH if stage == STANCE else UPPER_ARM
    last = FOOT + SIDE if stage == STANCE else HAND + SIDE
    pose_probes(s.target_proxy, s.copy.pose, s.target, first, last)
    if stage == STANCE:
        support_terms(s)
    else:
        if stage == ARMS:
            hand_placement_terms(s)
        gap = hand_terms(s, s, s.hands) if collide else FAR
        if stage == ARMS:
            s.gaps[0, HAND + SIDE, 1] = s.gaps[1, HAND, 1] = gap
        fingertip_terms(s)
    relation_terms(s, s, 0, OWN_RELATIONS, collide)
    for side in range(2):
        if stage == ARMS:
            arm_floor_terms(s, side)
        elif stage == FINGERS and s.gaps[side, FLOOR, 1] < MARGIN:
            finger_floor_terms(s, side)


@routine
def iterate(s: Record) -> bool:
    """End an iteration. Returns whether it has come to rest."""
    moved = solve(s)
    apply_correction(s.joints, s.copy.target, s.copy.pose, s.system.stage)
    return bool(moved < s.tuning.tolerance)


@routine
def keep_stiffness(s: Record) -> None:
    place = STIFFNESS_START[s.system.stage]
    for i in range(s.system.size):
        for j in range(i if s.system.stage == FINGERS else 0, i + 1):
            s.stiffness[place] = s.system.stiffness[i, j]
            place += 1


@routine
def end_step(s: Record) -> None:
    follow_solution(s)
    share_twist(s.copy)
    for d in range(DOFS):
        s.joints.rate[d] = (s.joints.value[d] - s.joints.before[d]) / s.dt_s if s.warm else 0.0
    s.warm = True


@routine
def step(s: Record, dt_s: float, mode: int, records: bool) -> None:
    """Correct the frame in `s.copy.performed`, into `s.copy.pose`.

    Unless the mode is LIVE, `s.guide` must hold this frame's guide. If it `records`, it fills
    `s.stiffness`.
    """
    start_step(s, dt_s, mode)
    started = s.warm or mode != LIVE
    for stage in range(1 if mode == FINISH else 3):
        if mode != FINISH and stage != FINGERS:
            measure_stage(s, stage)
        if not (s.legs if stage == STANCE else s.whole_hands or stage == ARMS):
            continue
        for iteration in range(int(s.tuning.iterations) if started else COLD_ITERATIONS):
            collide = started or iteration >= PASS_THROUGH_ITERATIONS
            add_terms(s, stage, mode, collide)
            if iterate(s) and collide:
                break
        if records:
            keep_stiffness(s)
    end_step(s)


@realtime
def solve_frames(solvers: Record, dt_s: float, mode: int, frames: Frames) -> None:
    """Step through frames of a clip's tracks."""
    s = solvers[0]
    for frame in range(len(frames.rotations)):
        load_frame(s, frames, frame)
        step(s, dt_s, mode, len(frames.stiffness) > 0)
        store_frame(s, frames, frame)
