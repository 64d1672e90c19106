"""One frame of any number of bodies: copy each pose, read its contacts, then correct it.

Trunk, legs and arms are solved together, and the fingers after them. Bodies take turns at each
iteration, each seeing the others' latest. A step needs nothing but the frame, its time step and the
state's block, and allocates nothing.
"""

from jostle._body.proxy.layout import GRIDS, HAND, NECK, PARTS, SIDE, SOFT, TORSO
from jostle._body.proxy.surface import pose_grid, pose_probes
from jostle._contact.rotation_copy import copy_rotations, share_twist
from jostle._contact.solver.balance_terms import balance_terms, note_balance, weigh_stance
from jostle._contact.solver.clasp import close_fingers
from jostle._contact.solver.contacts import CLOSED
from jostle._contact.solver.directed_terms import (
    direct_joints,
    direct_plants,
    directed_terms,
    shape_hands,
)
from jostle._contact.solver.dofs import (
    BODY,
    DOFS,
    FINGERS,
    FIRST_HIPS_DOF,
    FIRST_LEG_DOF,
    FIRST_TRUNK_DOF,
    LEVER,
    WIDTH,
)
from jostle._contact.solver.drape_terms import drape_terms
from jostle._contact.solver.finger_terms import finger_terms
from jostle._contact.solver.fingertip_terms import fingertip_terms, read_fingertips
from jostle._contact.solver.frames import Frames, load_frame, store_frame
from jostle._contact.solver.grips import carry_grips_over, decide_grips, grip_terms
from jostle._contact.solver.ground_terms import (
    find_supports,
    foot_terms,
    support_terms,
    wrist_terms,
)
from jostle._contact.solver.hand_terms import hand_placement_terms, hand_terms
from jostle._contact.solver.hands import note_capture, note_ease, set_fingers
from jostle._contact.solver.kinematics import apply_correction, bend_pose, start_from_copy
from jostle._contact.solver.least_squares import begin, solve
from jostle._contact.solver.limb_terms import limb_terms, place_terms
from jostle._contact.solver.palm_terms import lay_free_palms, palm_terms, weigh_palms
from jostle._contact.solver.partner_terms import body_clearance_terms, meeting_terms
from jostle._contact.solver.planting import follow_solution, place_plants
from jostle._contact.solver.reading import (
    first_effector,
    note_gaps,
    own_hands_gap,
    read_contacts,
    watch_character,
    weigh_contacts,
)
from jostle._contact.solver.route import take_route
from jostle._contact.solver.set_planes import find_arm_planes, find_ring_planes, forget_planes
from jostle._contact.solver.set_terms import set_terms
from jostle._contact.solver.state import BODY_STIFFNESS, ELBOWS, FOLLOWED, WRISTS
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    GROUND,
    PERFORMER,
    SPHERES,
    has_places,
    is_partners,
    move_rows,
    own_row,
)
from jostle._core.compiled import realtime, routine
from jostle._core.solids import Solids
from jostle._core.vec import Record, length, put, sub, vec

LIVE, GUIDED, FINISH, SURVEY = range(4)
"""What a step holds to. LIVE: the frame before. GUIDED: a smoothed earlier pass. FINISH: such a
pass outright, solving only the legs, to plant the feet exactly. SURVEY: nothing is solved, and the
contacts are only read."""


@routine
def _pose_surfaces(s: Record, surfaces: Record, which: int) -> None:
    """The torso is skinned now, and the other soft parts when something comes near."""
    proxy, pose, surface = s.target_proxy, s.copy.pose, s.target
    if which == PERFORMER:
        proxy, pose, surface = s.source_proxy, s.copy.performed, s.source
    for part in range(PARTS):
        surface.stale[part] = part in SOFT
        if part == TORSO or (not s.warm and GRIDS[part, 0] > 0):
            pose_grid(proxy, pose, surface, part)
    pose_probes(proxy, pose, surface, first_effector(s), HAND + SIDE)
    move_rows(s, surfaces, which)


@routine
def _pose_fingers(s: Record, jointed: bool) -> None:
    set_fingers(s, jointed)
    for side in range(2):
        if s.hands[side].is_free:
            hand = HAND + SIDE * side
            pose_probes(s.target_proxy, s.copy.pose, s.target, hand, hand)


@routine
def _is_free(s: Record, d: int, mode: int) -> bool:
    if d < FIRST_LEG_DOF or d >= WIDTH:
        return mode != FINISH
    return bool(s.legs or (s.whole_hands and FIRST_TRUNK_DOF <= d < FIRST_HIPS_DOF))


@routine
def _arm_lag_s(s: Record, side: int) -> float:
    """Live, an arm's correction changes slowly while the arm rests, so that it does not creep."""
    tuning, travel = s.tuning, 0.0
    for k in (WRISTS + side, ELBOWS + side):
        travel += 0.5 * length(sub(vec(s.copy.pose.at, FOLLOWED[k]), vec(s.copied_at, k)))
    resting_s = tuning.live_rest_s / (
        1.0 + tuning.live_rest_s * travel / s.dt_s / tuning.live_travel
    )
    return float(max(tuning.lag_s, resting_s))


@routine
def _start(s: Record, ground: Record, mode: int) -> None:
    """Copy the frame in `s.copy.performed`, and put the guide's correction on it."""
    copy, joints, tuning, dt_s = s.copy, s.joints, s.tuning, s.dt_s
    copy_rotations(copy)
    if s.is_bent:
        bend_pose(copy.target, copy.pose, s.bend)
    take_route(s, ground)
    lags_s = _arm_lag_s(s, 0), _arm_lag_s(s, 1), tuning.lag_s
    for k in range(len(FOLLOWED)):
        put(s.copied_at, k, vec(copy.pose.at, FOLLOWED[k]))
    last = DOFS if s.whole_hands else FIRST_LEG_DOF
    shape_hands(s)
    start_from_copy(joints, copy.target, copy.pose, 0, last)
    direct_joints(s)
    mass = (tuning.inertia_s / dt_s) ** 2
    for d in range(last):
        drag = lags_s[min(2 * d // FIRST_LEG_DOF, 2)] / dt_s
        weight, joints.before[d], is_free = (
            tuning.guide_weight,
            joints.value[d],
            _is_free(s, d, mode),
        )
        if mode == LIVE and not is_free:
            s.guide[d] = joints.value[d] * drag / (1.0 + drag)
        elif mode == LIVE:
            s.guide[d] = joints.value[d] + joints.rate[d] * dt_s * mass / (drag + mass)
            weight = drag + mass if s.warm else 0.0
        elif mode == FINISH:
            weight = tuning.final_leg_weight if d < FIRST_TRUNK_DOF else tuning.final_trunk_weight
        s.guide_weight[d] = (weight if is_free else 1e9) * joints.posture_weight[d]
        joints.value[d] = min(max(s.guide[d], joints.low[d]), joints.high[d])
        if d < WIDTH:
            s.system.free[d] = is_free
    if not s.warm:
        note_ease(s)
    if mode != FINISH:
        set_fingers(s, False)
    place_plants(s, ground)
    direct_plants(s, ground)
    note_balance(s)
    apply_correction(joints, copy.target, copy.pose, BODY)


@routine
def _contact_terms(s: Record, bodies: Record, surfaces: Record, collide: bool) -> None:
    """Without `collide`, a limb may pass through anything."""
    is_body = s.system.stage == BODY
    for effector in range(first_effector(s), NECK):
        is_hand = effector in (HAND, HAND + SIDE)
        if is_body:
            place_terms(s, bodies, surfaces, effector)
        elif not is_hand:
            continue
        for k in range(s.contact_count[effector]):
            if s.contact_surface[effector, k] == CLOSED:
                continue
            c, row = s.contacts[effector, k], surfaces[s.contact_surface[effector, k]]
            o = bodies[row.body]
            if row.kind == SPHERES and is_body and c.gap < FAR:
                if is_partners(s, row):
                    meeting_terms(s, o, row, c)
                else:
                    hand_placement_terms(s, row, c)
                grip_terms(s, o, row, c)
            elif has_places(row) and is_body and is_hand and c.gap < FAR:
                palm_terms(s, o, row, c)
            if not collide or not (is_body or c.target_gap < s.tuning.margin):
                continue
            if row.kind == SPHERES:
                hand_terms(s, o, row, c)
            elif is_body:
                limb_terms(s, o, row, c)
            else:
                finger_terms(s, o, row, c)


@routine
def _add_terms(s: Record, bodies: Record, surfaces: Record, mode: int, collide: bool) -> None:
    ground = surfaces[GROUND]
    if s.system.stage == BODY and s.legs:
        foot_terms(s, ground)
    if mode == FINISH:
        return
    if s.system.stage == BODY:
        if s.legs:
            support_terms(s, ground)
            balance_terms(s)
        wrist_terms(s, ground)
        directed_terms(s, bodies)
        watch_character(s, bodies, surfaces)
        for other in range(len(bodies)):
            if other != s.index:
                body_clearance_terms(s, bodies[other], surfaces)
    _contact_terms(s, bodies, surfaces, collide)
    fingertip_terms(s)
    if s.system.stage == FINGERS:
        drape_terms(s)


@routine
def _iterate(s: Record, surfaces: Record, mode: int) -> bool:
    """Solve the rows that were added, and show the others the result. Says if it is at rest."""
    moved, system = solve(s), s.system
    apply_correction(s.joints, s.copy.target, s.copy.pose, system.stage)
    if mode != FINISH:
        pose_probes(s.target_proxy, s.copy.pose, s.target, first_effector(s), HAND + SIDE)
        move_rows(s, surfaces, CHARACTER)
    for d in range(FIRST_TRUNK_DOF, FIRST_HIPS_DOF if system.stage == BODY else 0):
        s.bent += abs(system.step[d]) * LEVER[d]
    if s.bent > s.tuning.tolerance:
        for part in (TORSO, NECK):
            s.bent, s.target.stale[part] = 0.0, True
            surfaces[own_row(s, part)].shape += 1
    return bool(moved < s.tuning.tolerance)


@routine
def _keep_stiffness(s: Record) -> None:
    stage = s.system.stage
    place = 0 if stage == BODY else BODY_STIFFNESS
    for i in range(s.system.size):
        for j in range(i if stage == FINGERS else 0, i + 1):
            s.stiffness[place] = s.system.matrix[j, i]
            place += 1


@routine
def _end(s: Record, ground: Record) -> None:
    follow_solution(s, ground)
    share_twist(s.copy)
    for d in range(DOFS):
        s.joints.rate[d] = (s.joints.value[d] - s.joints.before[d]) / s.dt_s if s.warm else 0.0


@routine
def step(
    bodies: Record,
    surfaces: Record,
    room: tuple[Solids, Record],
    dt_s: float,
    mode: int,
    records: bool,
) -> None:
    """Correct the frame in each body's `copy.performed`, into its `copy.pose`.

    Where the mode is GUIDED or FINISH, `guide` must hold this frame's guide. If it `records`, it
    fills `stiffness`. The first body's tuning says how long to iterate. `room` has the set's
    solids, and their (performer and character, solids) placements.
    """
    ground, tuning, count = surfaces[GROUND], bodies[0].tuning, len(bodies)
    solids, placements = room
    has_set = placements.shape[1] > 0 and mode != FINISH
    for body in range(count):
        s = bodies[body]
        s.dt_s, s.bent = dt_s, 0.0
        if mode != FINISH:
            note_capture(s)
            _pose_surfaces(s, surfaces, PERFORMER)
        if has_set:
            forget_planes(s)
            find_arm_planes(s, solids, placements, PERFORMER)
        if mode != SURVEY:
            _start(s, ground, mode)
        if mode in (LIVE, GUIDED):
            share_twist(s.copy)
            _pose_surfaces(s, surfaces, CHARACTER)
    for body in range(0 if mode == FINISH else count):
        if not bodies[body].is_held:
            read_contacts(bodies[body], bodies, surfaces)
    if mode != FINISH:
        decide_grips(bodies, surfaces)
    for body in range(count if mode in (LIVE, GUIDED) else 0):
        s = bodies[body]
        if s.is_held:
            continue
        lay_free_palms(s, surfaces)
        weigh_contacts(s, bodies, surfaces)
        carry_grips_over(s, bodies, surfaces)
        weigh_palms(s, surfaces)
        _pose_fingers(s, False)
        read_fingertips(s, own_hands_gap(s))
        if s.legs:
            find_supports(s, ground)
            weigh_stance(s)

    started = bodies[0].warm or mode != LIVE
    stages = 0 if mode == SURVEY else 2 if mode != FINISH and bodies[0].whole_hands else 1
    iterations = tuning.iterations if started else tuning.cold_iterations
    for body in range(count if mode != FINISH else 0):
        if bodies[body].direction[0].reach_count > 0:
            iterations = max(iterations, tuning.directed_iterations)
    for stage in range(stages):
        for body in range(count if stage == FINGERS else 0):
            s = bodies[body]
            if s.hands[0].meeting + s.hands[1].meeting > 0.0:
                close_fingers(s, bodies, surfaces)
                apply_correction(s.joints, s.copy.target, s.copy.pose, FINGERS)
            _pose_fingers(s, True)
        for iteration in range(int(iterations)):
            at_rest = collide = started or iteration >= tuning.pass_through_iterations
            for body in range(count):
                s = bodies[body]
                if not s.is_held:
                    begin(s.system, stage)
                    if has_set:
                        find_arm_planes(s, solids, placements, CHARACTER)
                    if has_set and stage == BODY and s.legs:
                        find_ring_planes(s, solids, placements)
                        set_terms(s)
                    _add_terms(s, bodies, surfaces, mode, collide)
                    at_rest &= _iterate(s, surfaces, mode)
            if at_rest:
                break
        for body in range(count if records else 0):
            _keep_stiffness(bodies[body])
    for body in range(count):
        if mode != SURVEY:
            _end(bodies[body], ground)
        if mode != FINISH:
            note_gaps(bodies[body], surfaces)
        bodies[body].warm = True


@realtime
def solve_frames(
    bodies: Record, surfaces: Record, solids: Solids, dt_s: float, mode: int, frames: Frames
) -> None:
    """Step through frames of the clips' tracks. A survey takes them from the last to the first."""
    count = len(frames.rotations)
    for number in range(count):
        frame = count - 1 - number if mode == SURVEY else number
        for body in range(len(bodies)):
            bodies[body].surveying = mode == SURVEY
            load_frame(bodies[body], frames, frame)
        room = solids, frames.placements[min(frame, len(frames.placements) - 1)]
        step(bodies, surfaces, room, dt_s, mode, len(frames.stiffness) > 0)
        for body in range(len(bodies)):
            store_frame(bodies[body], frames, frame)
