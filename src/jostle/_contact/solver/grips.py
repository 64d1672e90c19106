"""Two free hands that meet palm to palm: in a grip, or flat.

Captures roll wrists badly and miss a partner's hand by a span, so one frame cannot say what two
hands are doing. The evidence is added up over the time that they stay together: in a file from both
ends, which decides once for the whole touch, and in a stream so far. They grip if they stay, meet
flat if partners hold them up side by side, and else only brush or rest on each other.

Palm to palm, all that is left to choose is how the hands cross. At a `way` of 1 the second's
fingers go round the first's little-finger edge, which between two right hands is a handshake. At -1
they go round its thumb, as in arm wrestling.
"""

import math

from jostle._body.proxy.layout import CARRIER, FOREARM, HAND, HAND_PROBES, SIDE
from jostle._contact.solver.contacts import (
    CLOSED,
    EVIDENCE,
    OTHER_SHARES,
    SHARES,
    find,
    foreseen_at,
)
from jostle._contact.solver.dofs import WORLD
from jostle._contact.solver.hand_terms import meeting_points
from jostle._contact.solver.hands import KNUCKLE_PROBES, aim_of, side_of_hand
from jostle._contact.solver.least_squares import align, huber, involve, pull_all_ways
from jostle._contact.solver.limb_terms import help_for
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    PERFORMER,
    SPHERES,
    is_partners,
    own_row,
    unit_of,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    cross,
    dot,
    fade,
    from_rotvec,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    unit,
    vec,
)

# Evidence, in seconds: of touching, and of that time what speaks for each reading. The last is
# the first again, but takes a touch that the clip cuts off to have gone on.
_TOGETHER, _WAY, _FLAT, _CASUAL, _SETTLED = range(EVIDENCE)


@routine
def _performed(s: Record, part: int) -> Quat:
    return quat(s.copy.performed.turn, CARRIER[part])


@routine
def _easy_back(s: Record, part: int) -> Vec:
    """Where a hand's back would rather face: between the capture's roll and an untwisted arm's."""
    return add(rotate(_performed(s, part), UP), scale(rotate(_performed(s, part - 1), UP), 0.5))


@routine
def _over(s: Record, cosine: float, limit: float) -> float:
    doubt = min(s.tuning.doubt, 0.5 * (1.0 - limit))
    return fade(cosine, limit + doubt, limit - doubt)


@routine
def _signs(s: Record, o: Record, row: Record, c: Record) -> tuple[float, ...]:
    """What this frame says of two hands, in the order of the evidence."""
    side, other_side = side_of_hand(c.effector), side_of_hand(row.part)
    turn, other_turn = _performed(s, c.effector), _performed(o, row.part)
    aim, other_aim = rotate(turn, aim_of(side)), rotate(other_turn, aim_of(other_side))
    back, other_back = rotate(turn, UP), rotate(other_turn, UP)
    normal = sub(_easy_back(s, c.effector), _easy_back(o, row.part))
    way = (1.0 - 2.0 * side) * dot(unit(normal), cross(aim, other_aim))
    way += s.tuning.shake_bias * (side == other_side)
    ours, theirs, _ = meeting_points(s, o, row, PERFORMER, c)
    facing = 0.5 * dot(sub(back, other_back), unit(sub(ours, theirs)))  # 1 for palm to palm
    tuning, alike = s.tuning, dot(back, other_back)
    flat = _over(s, dot(aim, other_aim), tuning.side_by_side)
    if is_partners(s, row):
        raised = _over(s, min(aim[1], other_aim[1]), tuning.raised)
        hanging = _over(s, -max(aim[1], other_aim[1]), tuning.hand_hanging) * _over(s, -facing, 0.0)
        stacked = _over(s, alike, tuning.side_by_side) * (1.0 - raised)
        return 1.0, way, raised * flat, max(hanging, stacked), 1.0
    # A body's own hands are captured together, and believed: side by side they stay as they are.
    opposed = _over(s, min(facing, -alike), tuning.palm_to_palm)
    return 1.0, way, 0.0, 1.0 - opposed * (1.0 - flat), 1.0


@routine
def _gather(s: Record, o: Record, row: Record, surface: int, c: Record) -> tuple[float, float]:
    """Add this frame to `c.evidence`, and put the means over the whole touch in `c.verdict`.

    Returns how long they have been together, and how much longer they will be, or -1 if unknown.
    """
    tuning, signs = s.tuning, _signs(s, o, row, c)
    touch = fade(c.gap, 0.7 * tuning.touching, 1.7 * tuning.touching)
    kept = math.exp(-s.dt_s * (1.0 - touch) / tuning.grip_memory_s) * s.warm
    place = foreseen_at(s, -c.effector, surface, EVIDENCE)
    for k in range(EVIDENCE):
        before = c.evidence[k] * kept
        if k == _SETTLED and not s.warm:
            before = touch * tuning.grip_s
        c.evidence[k] = before + touch * s.dt_s * signs[k]
        if s.surveying and place >= 0:
            s.foresight[place + k] = c.evidence[k]
        c.verdict[k] = before + s.foresight[place + k] if place >= 0 else c.evidence[k]
    for k in range(_WAY, _SETTLED):
        c.verdict[k] = (c.verdict[k] + 1e-4 * signs[k]) / (c.verdict[_TOGETHER] + 1e-4)
    return c.evidence[_SETTLED], s.foresight[place + _SETTLED] if place >= 0 else -1.0


@routine
def _decide(s: Record, o: Record, row: Record, surface: int, c: Record) -> None:
    """Say, in both hands' records, how far they are palm to palm and closed."""
    tuning, ours = s.tuning, own_row(s, c.effector)
    hand, other = s.hands[side_of_hand(c.effector)], o.hands[side_of_hand(row.part)]
    past_s, future_s = _gather(s, o, row, surface, c)
    if s.surveying or hand.meets not in (0, surface) or other.meets not in (0, ours):
        return
    flat = fade(c.verdict[_FLAT], 0.55, 0.45)
    stays = fade(c.verdict[_TOGETHER], tuning.grip_s, 0.6 * tuning.grip_s)
    near = fade(c.gap, tuning.touching, tuning.grip_range)
    inside_s = past_s if future_s < 0.0 else min(past_s, future_s)
    if future_s >= 0.0 and is_partners(s, row):  # a capture loses a held hand for moments
        near = max(near, stays * fade(inside_s, 0.6 * tuning.grip_s, 0.1 * tuning.grip_s))
    meant = max(stays, flat * fade(c.verdict[_TOGETHER], 0.02, 0.0))
    meant *= fade(c.verdict[_CASUAL], 0.45, 0.55) * min(c.emphasis, 1.0)
    turning = max(near, fade(c.gap, tuning.touching, tuning.height_range))
    if meant * turning < 0.01:
        return
    if hand.meets == 0:
        hand.way = other.way = 1.0 if c.verdict[_WAY] >= 0.0 else -1.0
    clasp = (1.0 - flat) * fade(inside_s, tuning.clasp_s, 0.0)
    meant *= _turn_together(s, o, row, c, 1.0 - flat)
    hand.meets, other.meets = surface, ours
    hand.turning = other.turning = max(meant * turning, 1e-6)
    hand.meeting = other.meeting = meant * near
    hand.clasp = other.clasp = clasp * hand.meeting**2


@routine
def _carried(s: Record, part: int) -> Quat:
    """A hand's turn with its wrist as copied, on the forearm as it is corrected so far."""
    slot = CARRIER[part]
    return multiply(quat(s.copy.pose.turn, s.copy.target.parent[slot]), quat(s.joints.copied, slot))


@routine
def _turned_to(turn: Quat, side: int, aim: Vec, back: Vec) -> Quat:
    turn = multiply(between(rotate(turn, aim_of(side)), aim), turn)
    now = rotate(turn, UP)
    roll = math.atan2(dot(cross(now, back), aim), dot(now, back))
    return multiply(from_rotvec(scale(aim, roll)), turn)


@routine
def _turn_together(s: Record, o: Record, row: Record, c: Record, crossed: float) -> float:
    """Find both hands' turns. Returns 1, or less if wrists cannot turn so far."""
    tuning, side, other_side = s.tuning, side_of_hand(c.effector), side_of_hand(row.part)
    hand, other = s.hands[side], o.hands[other_side]
    turn, other_turn = _carried(s, c.effector), _carried(o, row.part)
    aim, other_aim = rotate(turn, aim_of(side)), rotate(other_turn, aim_of(other_side))
    sense = hand.way * (1.0 - 2.0 * side)

    # The palms' normal is square to both arms. Where those are in line, their rolls decide.
    line = unit(along(aim, other_aim, math.copysign(1.0, dot(aim, other_aim))))
    normal, square = sub(_easy_back(s, c.effector), _easy_back(o, row.part)), cross(aim, other_aim)
    spread = crossed * fade(length(square), 0.95, 0.4)
    if side == other_side and hand.way > 0.0:  # a handshake may be pumped either side of level
        spread *= fade(sense * dot(unit(square), unit(normal)), 0.5, 0.0)
    normal = unit(along(normal, line, (spread - 1.0) * dot(normal, line)))
    normal = unit(along(normal, sub(scale(unit(square), sense), normal), spread))

    aim = unit(along(aim, normal, -dot(aim, normal)))
    other_aim = unit(along(other_aim, normal, -dot(other_aim, normal)))
    least, most = tuning.least_crossing, tuning.most_crossing
    if side == other_side:
        middle = tuning.shake_crossing if hand.way > 0.0 else tuning.wrestle_crossing
        least, most = middle - tuning.crossing_play, middle + tuning.crossing_play
    crossing = sense * math.atan2(dot(normal, cross(aim, other_aim)), dot(aim, other_aim))
    crossing += math.tau * (crossing < 0.5 * (least + most) - math.pi)
    bend = 0.5 * crossed * (min(max(crossing, least), most) - crossing)
    half = scale(normal, sense * min(max(bend, -tuning.most_deviation), tuning.most_deviation))
    aim, other_aim = rotate(inverse(from_rotvec(half)), aim), rotate(from_rotvec(half), other_aim)
    put(hand.turn, 0, _turned_to(turn, side, aim, normal))
    put(other.turn, 0, _turned_to(other_turn, other_side, other_aim, scale(normal, -1.0)))
    wrench = max(
        length(to_rotvec(multiply(quat(hand.turn, 0), inverse(_performed(s, c.effector))))),
        length(to_rotvec(multiply(quat(other.turn, 0), inverse(_performed(o, row.part))))),
    )
    return fade(wrench, tuning.most_wrench, math.pi)


@routine
def decide_grips(bodies: Record, surfaces: Record) -> None:
    """Once all contacts are read. A hand keeps the hand that it has, and takes no second one."""
    for body in range(len(bodies)):
        for side in range(2):
            hand = bodies[body].hands[side]
            hand.meets = hand.meets if hand.turning > 0.0 else 0
            hand.turning = hand.meeting = hand.clasp = 0.0
    for body in range(len(bodies)):
        s = bodies[body]
        for part in (HAND + SIDE, HAND):
            for k in range(s.contact_count[part] if s.hands[side_of_hand(part)].is_free else 0):
                surface = s.contact_surface[part, k]
                row = surfaces[max(surface, 0)]
                # Of two partners' contacts, the first body's speaks for both.
                if row.kind == SPHERES and row.body >= body:
                    o = bodies[row.body]
                    if o.hands[side_of_hand(row.part)].is_free:
                        _decide(s, o, row, surface, s.contacts[part, k])
    for body in range(len(bodies)):
        for side in range(2):
            if bodies[body].hands[side].meeting > 0.0:
                _put_first(bodies[body], surfaces, side)


@routine
def _put_first(s: Record, surfaces: Record, side: int) -> None:
    """A partner's hand that is gripped is touched, and the arm's near misses around it are not."""
    hand = s.hands[side]
    for part in (FOREARM + SIDE * side, HAND + SIDE * side):
        for k in range(s.contact_count[part]):
            c, surface = s.contacts[part, k], s.contact_surface[part, k]
            if surface == CLOSED or not is_partners(s, surfaces[surface]):
                continue
            if surface == hand.meets:
                c.gap *= 1.0 - hand.meeting
            else:
                c.emphasis *= 1.0 - hand.meeting


@routine
def _take_by_palm(shares: Record, hand: Record, along_palm: float, edgeways: float) -> None:
    """Move a touch's shares to the palm, `edgeways` of the way to its little-finger edge."""
    for k in range(HAND_PROBES):
        row, lane = divmod(k - KNUCKLE_PROBES, 3)
        share = along_palm if row == 0 else 1.0 - along_palm if row == -1 else 0.0
        share *= max(1.0 - abs(lane - 1.0 - edgeways), 0.0)
        shares[k] += hand.meeting * (share - shares[k])


@routine
def carry_grips_over(s: Record, bodies: Record, surfaces: Record) -> None:
    """Once contacts are weighed: take those of hands that meet towards palm to palm."""
    for side in range(2):
        hand, part = s.hands[side], HAND + SIDE * side
        k = find(s, part, hand.meets) if hand.turning > 0.0 else -1
        if k < 0:
            continue
        c, row = s.contacts[part, k], surfaces[hand.meets]
        o = bodies[row.body]
        other = o.hands[side_of_hand(row.part)]
        # A small hand takes a large one near the edge that its fingers must get round.
        size = unit_of(s, row, CHARACTER) * o.target_proxy.hand_length / s.target_proxy.hand_length
        edge = hand.way * s.tuning.grip_edgeways
        mirrored = 1.0 if side == side_of_hand(row.part) else -1.0
        edge *= mirrored if row.body < s.index else 1.0
        depth = s.tuning.shake_along if mirrored > 0.0 and hand.way > 0.0 else s.tuning.grip_along
        _take_by_palm(c.reading[SHARES:], hand, depth, edge * min(max(1.0 - size, 0.0), 0.5))
        edge *= mirrored * min(max(1.0 - 1.0 / size, 0.0), 0.5)
        _take_by_palm(c.reading[OTHER_SHARES:], other, depth, edge)

        frame = quat(row.turn, PERFORMER) if is_partners(s, row) else quat(other.turn, 0)
        facing = multiply(inverse(frame), quat(hand.turn, 0))
        apart = s.tuning.grip_squeeze * meeting_points(s, o, row, CHARACTER, c)[2] + c.wanted_gap
        goal, performed = vec(c.goal, 0), quat(c.facing, 0)
        put(c.goal, 0, along(goal, sub(scale(rotate(facing, UP), apart), goal), hand.meeting))
        onward = scale(to_rotvec(multiply(facing, inverse(performed))), hand.turning)
        put(c.facing, 0, multiply(from_rotvec(onward), performed))
        c.importance = max(c.importance, hand.meeting)


@routine
def grip_terms(s: Record, o: Record, row: Record, c: Record) -> None:
    """Add the rows that lock a hand to the one that it meets, wherever that has got to."""
    tuning, slot, side = s.tuning, CARRIER[c.effector], side_of_hand(c.effector)
    hand, other = s.hands[side], o.hands[side_of_hand(row.part)]
    if hand.meets != own_row(o, row.part) or hand.meeting <= 0.0 or c.gap >= FAR:
        return
    share, mover = hand.meeting**4, WORLD if is_partners(s, row) else CARRIER[row.part]
    turn, other_turn = quat(s.copy.pose.turn, slot), quat(row.turn, CHARACTER)
    ours, theirs, _ = meeting_points(s, o, row, CHARACTER, c)
    normal = unit(sub(rotate(turn, UP), rotate(other_turn, UP)))
    error = along(sub(ours, theirs), normal, -length(vec(c.goal, 0)))
    involve(s.system, help_for(s, c.effector))
    weight = share * tuning.grip_weight * huber(length(error), tuning.touch_delta)
    pull_all_ways(s, slot, ours, mover, error, weight)
    wanted = multiply(other_turn, multiply(inverse(quat(other.turn, 0)), quat(hand.turn, 0)))
    involve(s.system, 0.0)
    align(s, slot, mover, multiply(turn, inverse(wanted)), share * tuning.grip_facing_weight)
