"""A body that leans keeps its weight where the performer had it, by shifting its hips."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._body.proxy import layout
from jostle._body.proxy.fit import tposed_grids
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.dofs import WORLD
from jostle._contact.solver.least_squares import add_row, build_row, involve
from jostle._contact.solver.route import SEAT
from jostle._contact.solver.state import MASSES, SUPPORTS
from jostle._core.compiled import routine
from jostle._core.vec import ZERO, Record, Vec, along, basis, cross, dot, fade, put, scale, sub, vec

_LEGS, _ARMS = 0.2, 0.1  # of the body's mass, which go along with the hips and the chest


def plan_balance(balance: Record, armature: Armature, proxy: Record) -> None:
    """Share the weight among the belly, the chest and the head, by their bulk."""
    grids = tposed_grids(proxy, armature) + proxy["to_flesh"]
    torso, head = (grids[slice(*layout.GRID_START[p : p + 2])] for p in (layout.TORSO, layout.HEAD))
    lumps = (*np.split(torso, 2), head)
    bulk = np.array([np.prod(np.ptp(lump, axis=0)) for lump in lumps])
    shares = bulk / bulk.sum() * 0.6 + (_LEGS, _ARMS, 0.0)
    balance["slot"] = slots.HIPS, slots.UPPER_CHEST, slots.HEAD
    balance["offset"] = [lump.mean(axis=0) for lump in lumps] - armature.positions[balance["slot"]]
    balance["share"] = shares / shares.sum()


@routine
def _centre(s: Record) -> Vec:
    centre, balance = ZERO, s.balance
    for k in range(MASSES):
        point = to_world(s.copy.pose, balance.slot[k], vec(balance.offset, k))
        centre = along(centre, point, balance.share[k])
    return centre


@routine
def note_balance(s: Record) -> None:
    """The character must still be in the copied pose."""
    put(s.balance.copied, 0, _centre(s))


@routine
def weigh_stance(s: Record) -> None:
    """Find whether the feet alone bear the performer."""
    tuning, plants, at = s.tuning, s.plants, s.copy.performed.at
    left, right = vec(at, slots.FOOT), vec(at, slots.FOOT + slots.LIMB)
    span, hips = sub(right, left), sub(vec(at, slots.HIPS), left)
    span, hips = (span[0], 0.0, span[2]), (hips[0], 0.0, hips[2])
    aside = along(hips, span, -min(max(dot(hips, span) / (dot(span, span) + 1e-9), 0.0), 1.0))
    standing = fade(dot(aside, aside), 0.08**2, 0.16**2)  # or it sits, on something unseen
    standing *= 1.0 - max(plants.grounded[2], plants.grounded[3], s.route[0].rests[SEAT])
    for k in range(SUPPORTS):
        if plants.support_slot[k] >= 0:
            standing *= fade(plants.support_height[k], tuning.off_ground, tuning.on_ground)
    s.balance.standing = standing


@routine
def balance_terms(s: Record) -> None:
    balance, weight = s.balance, s.balance.standing * s.tuning.balance_weight
    error = sub(_centre(s), vec(balance.copied, 0))
    involve(s.system, 1.0)
    for axis in range(0, 3 if weight > 0.0 else 0, 2):
        for k in range(MASSES):
            point = to_world(s.copy.pose, balance.slot[k], vec(balance.offset, k))
            force = scale(basis(axis), balance.share[k])
            build_row(s, balance.slot[k], WORLD, force, cross(point, force), 1.0 * (k > 0))
        add_row(s.system, error[axis], weight, 0.0)
