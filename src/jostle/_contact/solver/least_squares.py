"""One Gauss-Newton step: goals and one-sided bounds go in as rows, and a correction comes out.

Every term of a stage meets in the same system, so none can undo another afterwards. A row says how
a point of one mover (`dofs`) moves against another. Rows are dense, which vector instructions
favour.
"""

import math

import numpy as np

from jostle._contact.solver.dofs import (
    BLEND,
    BODY,
    FIRST_LEG_DOF,
    FIRST_SHIFT_DOF,
    LEVER,
    STAGE_START,
    WIDTH,
)
from jostle._core.compiled import routine
from jostle._core.vec import ZERO, Quat, Record, Vec, basis, cross, to_rotvec

_MAX_BOUNDS = 320
_ACTIVE_SET_ROUNDS = 5
_BLOCK = 16  # the numbers that one turn of a vector loop covers

SYSTEM = np.dtype(
    [
        ("matrix", "f8", (WIDTH, WIDTH)),  # its upper triangle, with the active bounds and limits
        ("factor", "f8", (WIDTH, WIDTH)),
        ("gradient", "f8", WIDTH),
        ("load", "f8", WIDTH),
        ("free", "f8", WIDTH),  # 0 for a DoF that this solve leaves as it is
        ("involved", "f8", WIDTH),  # how much the next rows may ask of each DoF
        ("row", "f8", WIDTH),
        ("step", "f8", WIDTH),
        ("at_limit", "i8", WIDTH),
        ("jacobian", "f8", (_MAX_BOUNDS, WIDTH)),
        ("value", "f8", _MAX_BOUNDS),
        ("weight", "f8", _MAX_BOUNDS),
        ("active", "u1", _MAX_BOUNDS),
        ("bounds", "i8"),
        ("stage", "i8"),
        ("start", "i8"),
        ("size", "i8"),
    ],
    align=True,
)


@routine
def begin(system: Record, stage: int) -> None:
    system.stage, system.start, system.bounds = stage, STAGE_START[stage], 0
    system.size = STAGE_START[stage + 1] - STAGE_START[stage]
    for i in range(WIDTH):
        system.gradient[i] = system.load[i] = 0.0
        system.involved[i] = system.free[i] if stage == BODY else 1.0
        for j in range(WIDTH):
            system.matrix[i, j] = 0.0


@routine
def involve(system: Record, share: float) -> None:
    """Say how much the rows that follow may ask of the trunk and the legs, from 0 to 1."""
    if system.stage == BODY:
        for i in range(FIRST_LEG_DOF, WIDTH):
            system.involved[i] = share * system.free[i]


@routine
def blend_in(s: Record, mover: int, share: float) -> None:
    """Take `BLEND` this share of the way to a mover."""
    moves = s.joints.moves
    for i in range(WIDTH):
        s.system.row[i] = moves[BODY, mover, i]
    for i in range(WIDTH):
        moves[BODY, BLEND, i] += share * (s.system.row[i] - moves[BODY, BLEND, i])


@routine
def weight_for(share: float, most: float) -> float:
    """The weight that takes a point about this share of the way from the copied pose to a goal."""
    return share / (1.0 - share + 1.0 / most) if most > 0.0 else 0.0


@routine
def huber(error: float, delta: float) -> float:
    """The pseudo-Huber weight: a goal missed by more than `delta` pulls no harder."""
    return 1.0 / math.sqrt(1.0 + (error / delta) ** 2)


@routine
def build_row(s: Record, a: int, b: int, force: Vec, torque: Vec, kept: float) -> None:
    """Set `s.system.row` to how far a moves against b along a line, plus `kept` of the last row."""
    system, moves, screw, stage = s.system, s.joints.moves, s.joints.screw, s.system.stage
    for i in range(WIDTH):
        speed = screw[stage, 0, i] * torque[0] + screw[stage, 3, i] * force[0]
        speed += screw[stage, 1, i] * torque[1] + screw[stage, 4, i] * force[1]
        speed += screw[stage, 2, i] * torque[2] + screw[stage, 5, i] * force[2]
        share = (moves[stage, a, i] - moves[stage, b, i]) * system.involved[i]
        system.row[i] = kept * system.row[i] + share * speed


@routine
def _from_diagonal(i: int) -> range:
    """The columns of a row's part of the upper triangle, in whole blocks."""
    return range(np.uint64(i - i % _BLOCK), np.uint64(WIDTH))


@routine
def add_row(system: Record, error: float, weight: float, load: float) -> None:
    """Add the row that was built to the normal equations. A negative weight takes it out."""
    for i in range(WIDTH):
        system.gradient[i] += system.row[i] * (weight * error)
        system.load[i] += load if system.row[i] != 0.0 else 0.0
    for i in range(WIDTH):
        if system.row[i] != 0.0:
            k = system.row[i] * weight
            for j in _from_diagonal(i):
                system.matrix[i, j] += k * system.row[j]


@routine
def pull(
    s: Record, a: int, point: Vec, b: int, direction: Vec, error: float, weight: float
) -> None:
    """Add a goal: a's point is `error` too far along `direction`, as b sees it."""
    if weight > 1e-4:
        build_row(s, a, b, direction, cross(point, direction), 0.0)
        add_row(s.system, error, weight, abs(error) * weight)


@routine
def pull_all_ways(s: Record, a: int, point: Vec, b: int, error: Vec, weight: float) -> None:
    for axis in range(3):
        pull(s, a, point, b, basis(axis), error[axis], weight)


@routine
def align(s: Record, a: int, b: int, excess: Quat, weight: float) -> None:
    """Add a goal for orientation: a is turned by `excess` too much against b."""
    if weight > 1e-6:
        error = to_rotvec(excess)
        for axis in range(3):
            build_row(s, a, b, ZERO, basis(axis), 0.0)
            add_row(s.system, error[axis], weight, 0.0)


@routine
def keep_clear(
    s: Record, a: int, point: Vec, b: int, direction: Vec, gap: float, weight: float
) -> None:
    """Add a bound: `gap` must not be negative. It opens as a's point moves along `direction`.

    There may be any number. Past those that can be stored, one acts for this iteration only if it
    is broken already.
    """
    system, r = s.system, s.system.bounds
    if weight <= 1e-4:
        return
    build_row(s, a, b, direction, cross(point, direction), 0.0)
    if gap < 0.0:
        add_row(system, gap, weight, 0.0)
    if r < _MAX_BOUNDS:
        for i in range(WIDTH):
            system.jacobian[r, i] = system.row[i]
        system.value[r], system.weight[r], system.active[r] = gap, weight, gap < 0.0
        system.bounds += 1


@routine
def solve(s: Record) -> float:
    """Take the step. Returns about how far it moved the skin."""
    system, joints = s.system, s.joints
    start, size = system.start, system.size
    for i in range(size):
        d = start + i
        value, posture, guided = joints.value[d], joints.posture_weight[d], s.guide_weight[d]
        system.gradient[i] += posture * value + guided * (value - s.guide[d])
        # A goal out of reach keeps pulling, and the linear model misses that such a pull
        # stiffens the joints it passes through. Without that a stretched limb flails.
        stiffened = 0.0 if FIRST_SHIFT_DOF <= d < WIDTH else 0.5 * system.load[i] * LEVER[d]
        system.matrix[i, i] += posture + guided + stiffened
        system.at_limit[i] = 0

    for number in range(_ACTIVE_SET_ROUNDS):
        _eliminate(system)
        if number == _ACTIVE_SET_ROUNDS - 1 or not _update_active_set(s):
            break

    largest = moved = 0.0
    for i in range(size):
        largest = max(largest, abs(system.step[i]))
        moved = max(moved, abs(system.step[i]) * LEVER[start + i])
    share = s.tuning.most_turn / max(largest, s.tuning.most_turn)
    for i in range(size):
        value = joints.value[start + i] + share * system.step[i]
        joints.value[start + i] = min(max(value, joints.low[start + i]), joints.high[start + i])
    return moved


@routine
def _update_active_set(s: Record) -> bool:
    """Put springs on the bounds and limits that the step breaks, and take off the others."""
    system, joints, changed = s.system, s.joints, False
    for r in range(system.bounds):
        gap = system.value[r]
        for i in range(WIDTH):
            gap += system.jacobian[r, i] * system.step[i]
        if (gap < 0.0) != system.active[r] and abs(gap) * system.weight[r] > s.tuning.idle_force:
            system.active[r], changed = gap < 0.0, True
            for i in range(WIDTH):
                system.row[i] = system.jacobian[r, i]
            add_row(system, system.value[r], math.copysign(system.weight[r], -gap), 0.0)
    for i in range(system.size):
        d = system.start + i
        value = joints.value[d] + system.step[i]
        side = int(value > joints.high[d]) - int(value < joints.low[d])
        if side != system.at_limit[i]:
            for spring, sign in ((system.at_limit[i], -1.0), (side, 1.0)):
                weight = sign * abs(spring) * s.tuning.limit_weight
                limit = joints.high[d] if spring > 0 else joints.low[d]
                system.matrix[i, i] += weight
                system.gradient[i] += weight * (joints.value[d] - limit)
            system.at_limit[i], changed = side, True
    return changed


@routine
def _eliminate(system: Record) -> None:
    """Find the step, by Gaussian elimination. DoFs that no row joins cost nothing."""
    size, m, step, pivot = system.size, system.factor, system.step, system.row
    for i in range(WIDTH):
        step[i] = -system.gradient[i]
        for j in _from_diagonal(i):
            m[i, j] = system.matrix[i, j]
    for i in range(size):
        diagonal, own = max(m[i, i], 1e-12), step[i]
        k = 1.0 / diagonal
        for j in _from_diagonal(i):
            pivot[j] = m[i, j] * k if j > np.uint64(i) else 0.0
        for j in _from_diagonal(i):
            step[j] -= pivot[j] * own
            m[i, j] = pivot[j]
        step[i] = own * k
        for below in range(i + 1, size):
            if pivot[below] != 0.0:
                share = pivot[below] * diagonal
                for j in _from_diagonal(below):
                    m[below, j] -= share * pivot[j]
    for i in range(size - 2, -1, -1):
        total = 0.0
        for j in _from_diagonal(i):
            total += m[i, j] * step[j]
        step[i] -= total
