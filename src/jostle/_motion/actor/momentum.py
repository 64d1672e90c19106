"""A push's momentum, given to the character's own centre of mass.

The gait balances the figure. Other proportions, the solver's corrections and the blend out of a
clip all move the character's mass besides, by as much as a light push does. So while a push lasts
the hips take that up, over feet that stay, and they give it back afterwards.
"""

from collections.abc import Callable

import numpy as np

from jostle._body import armature as slots
from jostle._body.mass import mass_model
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound, realtime, routine
from jostle._core.limbs import Posed, bend_limb, in_world
from jostle._core.skeleton import Pose
from jostle._core.vec import Record, add, fade, inverse, length, put, rotate, sub, vec
from jostle._motion.actor.blend import LIMB, plan_limb
from jostle._motion.actor.figure import at_most, floor_of, follow, in_space
from jostle._motion.actor.travel import CONTACT_S, part_along

MASS = np.dtype([("joint", "i8"), ("share", "f8"), ("at", "f8", (1, 3))], align=True)
_MOMENTUM = np.dtype(
    [
        ("size", "f8"),
        ("hips", "i8"),
        ("legs", np.dtype(LIMB, align=True), 2),
        # In the figure's metres and seconds.
        ("lead", "c16", 2),  # of the centre of mass on the gait's place, and its rate
        ("shift", "c16", 2),  # of the hips, likewise
        ("seen", "i8"),  # steps so far
    ],
    align=True,
)
_HELD_S, _RETURN_S, _FURTHEST_M = CONTACT_S + 0.05, 0.2, 0.15
_CARRIED = 0.8  # the share of the mass that goes with the hips while the feet stay


def masses_of(character: Character) -> Record:
    """A `MASS` for each joint that carries any."""
    model = mass_model(character)
    joints = np.unique(model.joints)
    masses, shares = np.zeros(len(joints), MASS), (model.joints == joints[:, None]) * model.shares
    masses["joint"], masses["share"] = joints, shares.sum(axis=1)
    masses["at"][:, 0] = shares @ model.offsets_m / masses["share"][:, None]
    return masses


def momentum_step(
    character: Character, size: float, figure: Record, gait: Record, result: Pose
) -> Callable[[], object]:
    states, parents = np.zeros(1, _MOMENTUM), np.ascontiguousarray(character.skeleton.parents)
    states["size"], states["hips"] = size, humanoid_of(character).roles["hips"]
    for side, leg in enumerate(states[0]["legs"]):
        plan_limb(leg, character, slots.THIGH + slots.LIMB * side, (1.0, 0.0, 0.0))
    posed = Posed(parents, result.rotations, result.translations)
    return bound(_keep_momentum, figure, gait, states, masses_of(character), posed)


@routine
def under_mass(p: Posed, masses: Record) -> complex:
    """The floor under a pose's centre of mass."""
    centre = 0j
    for k in range(len(masses)):
        turn, at = in_world(p, masses[k].joint)
        centre += masses[k].share * floor_of(add(at, rotate(turn, vec(masses[k].at, 0))))
    return centre


@routine
def _shift_hips(s: Record, p: Posed, shift: complex) -> None:
    """They sink as far as a straight leg needs."""
    feet, drop = (in_world(p, s.legs[0].joints[2]), in_world(p, s.legs[1].joints[2])), 0.0
    for side in range(2):
        joints = s.legs[side].joints
        hip, knee, ankle = in_world(p, joints[0])[1], in_world(p, joints[1])[1], feet[side][1]
        leg, longest = sub(hip, ankle), length(sub(hip, knee)) + length(sub(knee, ankle))
        stretch = part_along(shift, floor_of(leg) + 0.5 * shift) / max(leg[1], 0.5 * longest)
        drop = max(drop, stretch * fade(length(leg) / longest, 0.99, 0.9))
    moved = rotate(inverse(in_world(p, p.parents[s.hips])[0]), in_space(shift, -drop))
    put(p.places, s.hips, add(vec(p.places, s.hips), moved))
    for side in range(2):
        bend_limb(p, s.legs[side], feet[side][1], feet[side][0])


@realtime
def _keep_momentum(
    figures: Record, gaits: Record, states: Record, masses: Record, p: Posed
) -> None:
    t, s, dt_s = gaits[0].travel, states[0], figures[0].dt_s
    lead = under_mass(p, masses) * (1.0 / s.size) - t.place
    if dt_s > 0.0 and t.pushed_s - dt_s < _HELD_S and t.shove != 0j and s.seen > 1:
        shift = at_most((s.lead[0] + s.lead[1] * dt_s - lead) * (1.0 / _CARRIED), _FURTHEST_M)
        s.shift[0], s.shift[1] = shift, (shift - s.shift[0]) * (1.0 / dt_s)
    else:
        follow(s.shift, 0.0, _RETURN_S, dt_s)
    if abs(s.shift[0]) > 1e-5:
        _shift_hips(s, p, s.size * s.shift[0])
    if dt_s > 0.0:
        lead += _CARRIED * s.shift[0]
        s.lead[0], s.lead[1], s.seen = lead, (lead - s.lead[0]) * (1.0 / dt_s), s.seen + 1
