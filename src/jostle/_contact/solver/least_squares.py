"""One Gauss-Newton step: goals and one-sided bounds go in as rows, and a correction comes out.

Every term of a stage meets in the same system, so none can undo another afterwards.
"""

import math

import numpy as np

from jostle._contact.solver.dofs import LEVER, POSTURE_WEIGHT, STAGE_START, STAGE_WIDTH
from jostle._core.compiled import routine
from jostle._core.vec import ZERO, Quat, Record, Vec, basis, cross, dot, to_rotvec, vec

WORLD = -1
"""In place of a slot: something that the stage cannot move."""

_MAX_BOUNDS = 320
_MAX_NONZEROS = 26  # all of the stance's DoFs
_LIMIT_WEIGHT = 300.0
_ACTIVE_SET_ROUNDS = 5
_MAX_TURN = 0.5  # radians in one step, within which the linear model is trusted

# Powers of two all leave different remainders by 67, which tells a bit's place without a loop.
_BIT_PLACE = np.zeros(67, dtype=np.uint8)
_BIT_PLACE[[pow(2, place, 67) for place in range(STAGE_WIDTH)]] = range(STAGE_WIDTH)

SYSTEM = np.dtype(
    [
        ("stage", "i8"),
        ("start", "i8"),
        ("size", "i8"),
        ("bounds", "i8"),
        ("matrix", "f8", (STAGE_WIDTH, STAGE_WIDTH)),
        ("first_column", "i8", STAGE_WIDTH),  # each row's first column that any term has reached
        ("gradient", "f8", STAGE_WIDTH),
        ("load", "f8", STAGE_WIDTH),
        # The bounds, then the row being built: each as its DoFs, rising, and its Jacobian there.
        ("nonzeros", "u8", _MAX_BOUNDS + 1),
        ("dof", "u1", (_MAX_BOUNDS + 1, _MAX_NONZEROS)),
        ("jacobian", "f8", (_MAX_BOUNDS + 1, _MAX_NONZEROS)),
        ("value", "f8", _MAX_BOUNDS),
        ("weight", "f8", _MAX_BOUNDS),
        ("active", "u1", _MAX_BOUNDS),
        ("at_limit", "i8", STAGE_WIDTH),
        ("stiffness", "f8", (STAGE_WIDTH, STAGE_WIDTH)),  # the matrix with the active bounds
        ("factor", "f8", (STAGE_WIDTH, STAGE_WIDTH)),
        ("step", "f8", STAGE_WIDTH),
    ],
    align=True,
)


@routine
def begin(system: Record, stage: int) -> None:
    system.stage, system.start, system.bounds = stage, STAGE_START[stage], 0
    system.size = STAGE_START[stage + 1] - STAGE_START[stage]
    for i in range(system.size):
        system.gradient[i] = system.load[i] = 0.0
        for j in range(system.first_column[i], i + 1):  # the rest is still zero
            system.matrix[i, j] = system.stiffness[i, j] = system.factor[i, j] = 0.0
        system.first_column[i] = i


@routine
def weight_for(share: float, most: float) -> float:
    """The weight that takes a point about this share of the way from the copied pose to a goal."""
    return share / (1.0 - share + 1.0 / most) if most > 0.0 else 0.0


@routine
def huber(error: float, delta: float) -> float:
    """The pseudo-Huber weight: a goal missed by more than `delta` pulls no harder."""
    return 1.0 / math.sqrt(1.0 + (error / delta) ** 2)


@routine
def _jacobian_row(s: Record, a: int, b: int, force: Vec, torque_a: Vec, torque_b: Vec) -> None:
    """Build the row for how far slot a moves along a line, less how far slot b does."""
    system, joints = s.system, s.joints
    moves_a = joints.moved_by[system.stage, a]
    moves_b = joints.moved_by[system.stage, b] if b >= 0 else 0
    moves, r, nonzeros = moves_a ^ moves_b, np.uint64(system.bounds), np.uint64(0)
    while moves != 0:
        bit = moves & -moves
        moves ^= bit
        i = _BIT_PLACE[np.uint64(bit) % np.uint64(len(_BIT_PLACE))]
        d = system.start + i
        angular, linear = vec(joints.angular, d), vec(joints.linear, d)
        if moves_a & bit:
            system.jacobian[r, nonzeros] = dot(angular, torque_a) + dot(linear, force)
        else:
            system.jacobian[r, nonzeros] = -dot(angular, torque_b) - dot(linear, force)
        system.dof[r, nonzeros] = i
        system.first_column[i] = min(system.first_column[i], np.int64(system.dof[r, 0]))
        nonzeros += np.uint64(1)
    system.nonzeros[r] = nonzeros


@routine
def _add_row(
    system: Record, r: int, matrix: Record, side: Record, value: float, weight: float
) -> None:
    """Add a row's share of the normal equations: to a lower triangle, and to a right-hand side."""
    dof, jacobian = system.dof[r], system.jacobian[r]
    for m in range(system.nonzeros[r]):
        i, k = dof[m], jacobian[m] * weight
        side[i] += k * value
        for n in range(m + np.uint64(1)):
            matrix[i, dof[n]] += k * jacobian[n]


@routine
def _accumulate(system: Record, error: float, weight: float, load: float) -> None:
    r = system.bounds
    _add_row(system, r, system.matrix, system.gradient, error, weight)
    for m in range(system.nonzeros[r]):
        system.load[system.dof[r, m]] += load


@routine
def pull(
    s: Record, a: int, on_a: Vec, b: int, on_b: Vec, direction: Vec, error: float, weight: float
) -> None:
    """Add a goal: a point of slot a is `error` too far along `direction` from one of slot b."""
    if weight > 1e-4:
        _jacobian_row(s, a, b, direction, cross(on_a, direction), cross(on_b, direction))
        _accumulate(s.system, error, weight, abs(error) * weight)


@routine
def pull_all_ways(
    s: Record, a: int, on_a: Vec, b: int, on_b: Vec, error: Vec, weight: float
) -> None:
    for axis in range(3):
        pull(s, a, on_a, b, on_b, basis(axis), error[axis], weight)


@routine
def align(s: Record, a: int, b: int, excess: Quat, weight: float) -> None:
    """Add a goal for orientation: slot a is turned by `excess` too much against slot b."""
    if weight > 1e-6:
        error = to_rotvec(excess)
        for axis in range(3):
            _jacobian_row(s, a, b, ZERO, basis(axis), basis(axis))
            _accumulate(s.system, error[axis], weight, 0.0)


@routine
def keep_clear(
    s: Record, a: int, point: Vec, b: int, direction: Vec, gap: float, weight: float
) -> None:
    """Add a bound: `gap` must not be negative. It opens as a's point moves along `direction`."""
    system = s.system
    if system.bounds < _MAX_BOUNDS:
        torque = cross(point, direction)
        _jacobian_row(s, a, b, direction, torque, torque)
        system.value[system.bounds], system.weight[system.bounds] = gap, weight
        system.active[system.bounds] = gap < 0.0
        system.bounds += 1


@routine
def solve(s: Record) -> float:
    """Take the step. Returns about how far it moved the skin."""
    system, joints = s.system, s.joints
    start, size = system.start, system.size
    for i in range(size):
        d = start + i
        value, guided = joints.value[d], s.guide_weight[d]
        system.gradient[i] += POSTURE_WEIGHT[d] * value + guided * (value - s.guide[d])
        # A goal out of reach keeps pulling, and the linear model misses that such a pull
        # stiffens the joints it passes through. Without that a stretched limb flails.
        stiffened = 0.5 * system.load[i] * LEVER[d] if d >= 3 else 0.0
        system.matrix[i, i] += POSTURE_WEIGHT[d] + guided + stiffened
        system.at_limit[i] = (value > joints.high[d]) - (value < joints.low[d])

    for _ in range(_ACTIVE_SET_ROUNDS):
        _solve_active(system, joints)
        changed = False
        for r in range(system.bounds):
            gap = system.value[r]
            for m in range(system.nonzeros[r]):
                gap += system.jacobian[r, m] * system.step[system.dof[r, m]]
            changed |= (gap < 0.0) != system.active[r]
            system.active[r] = gap < 0.0
        for i in range(size):
            value = joints.value[start + i] + system.step[i]
            side = (value > joints.high[start + i]) - (value < joints.low[start + i])
            changed |= side != system.at_limit[i]
            system.at_limit[i] = side
        if not changed:
            break

    largest = moved = 0.0
    for i in range(size):
        largest = max(largest, abs(system.step[i]))
        moved = max(moved, abs(system.step[i]) * LEVER[start + i])
    share = _MAX_TURN / max(largest, _MAX_TURN)
    for i in range(size):
        value = joints.value[start + i] + share * system.step[i]
        joints.value[start + i] = min(max(value, joints.low[start + i]), joints.high[start + i])
    return moved


@routine
def _solve_active(system: Record, joints: Record) -> None:
    """Find the step with the active bounds and limits as springs, by Cholesky."""
    size, m, step = system.size, system.stiffness, system.step
    for i in range(size):
        step[i] = -system.gradient[i]
        for j in range(system.first_column[i], i + 1):
            m[i, j] = system.matrix[i, j]
        if system.at_limit[i] != 0:
            d = system.start + i
            limit = joints.high[d] if system.at_limit[i] > 0 else joints.low[d]
            m[i, i] += _LIMIT_WEIGHT
            step[i] += _LIMIT_WEIGHT * (limit - joints.value[d])
    for r in range(system.bounds):
        if system.active[r]:
            _add_row(system, r, m, step, -system.value[r], system.weight[r])

    stiffness, m = m, system.factor
    for i in range(size):
        # Limbs that nothing joins leave leading zeros, and those stay zero.
        first_column = system.first_column[i]
        while first_column < i and stiffness[i, first_column] == 0.0:
            m[i, first_column] = 0.0
            first_column += 1
        for j in range(first_column, i + 1):
            total = stiffness[i, j]
            for k in range(first_column, j):
                total -= m[i, k] * m[j, k]
            m[i, j] = total * m[j, j] if j < i else 1.0 / math.sqrt(max(total, 1e-12))
        total = step[i]
        for k in range(first_column, i):
            total -= m[i, k] * step[k]
        step[i] = total * m[i, i]
    for i in range(size - 1, -1, -1):
        step[i] *= m[i, i]
        for k in range(system.first_column[i], i):
            step[k] -= m[i, k] * step[i]
