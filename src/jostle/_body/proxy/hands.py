"""Fitting a hand's probes: to its fingers where it has bones for them, else to its shape."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.tpose_skin import TSkin, scatter
from jostle._core import quat
from jostle._core.arrays import Floats, Ints

_SAMPLES = 5000
_ENOUGH = 12  # samples, to say that a bone carries skin


def fit_hand(skin: TSkin, side: int) -> tuple[Ints, Floats, float]:
    """The probes' slots and (probes, 4) T-pose centres and radii, and the hand's length."""
    hand = slots.HAND + slots.LIMB * side
    wrist, outward = skin.armature.positions[hand], 1.0 - 2.0 * side
    points, owners = scatter(skin, layout.HAND + layout.SIDE * side, _SAMPLES)
    if len(points) < _ENOUGH:
        box = np.stack(np.meshgrid(np.linspace(0, 0.1, 20), [-0.006, 0.006], [-0.02, 0, 0.02]), -1)
        points = wrist + box.reshape(-1, 3) * [outward, 1, 1]
        owners = np.full(len(points), hand)
    length = max(float(((points - wrist)[:, 0] * outward).max()), 0.01)

    knuckles = slots.FINGERS + slots.HAND_SLOTS * side + 3 * np.arange(5)
    fingers = {
        finger: _finger(skin, points[own], knuckle)
        for finger, knuckle in enumerate(knuckles.tolist())
        if (own := (owners >= knuckle) & (owners < knuckle + 3)).sum() >= _ENOUGH
    }
    jointed = [finger for finger in fingers if finger > 0]
    mitten = points[(owners < knuckles[0]) | (owners > knuckles[0] + 2)]
    mitten = mitten if len(mitten) else points

    def across(share: float, lanes: int) -> Floats:
        return _lanes(mitten, wrist[0] + outward * share * length, lanes, wrist[0], length)

    probe_slots, spheres = np.full(layout.HAND_PROBES, hand), np.zeros((layout.HAND_PROBES, 4))
    if len(jointed) >= 2:
        palm = float(np.mean(skin.armature.positions[knuckles[jointed], 0] - wrist[0])) * outward
        palm /= length
        for finger in range(1, 5):
            fingers.setdefault(finger, fingers[min(jointed, key=lambda f: abs(f - finger))])
    else:
        palm = 0.53
        lanes = np.stack([across(share, 4) for share in (0.68, 0.81, 0.93)], axis=1)
        for finger in range(1, 5):
            carrier = fingers[jointed[0]][0] if jointed else np.full(3, hand)
            fingers[finger] = (carrier, lanes[finger - 1])
    if 0 not in fingers:
        edge = [across(share, 4)[0] for share in (0.25, 0.4, 0.55)]
        fingers[0] = (np.full(3, hand), np.array(edge))
    for finger, (carriers, balls) in fingers.items():
        probe_slots[3 * finger : 3 * finger + 3] = carriers
        spheres[3 * finger : 3 * finger + 3] = balls
    spheres[layout.FINGER_PROBES :] = np.concatenate(
        [across(share * palm, 3) for share in (0.2, 0.58, 0.96)]
    )
    return probe_slots, spheres, length


def _finger(skin: TSkin, points: Floats, knuckle: int) -> tuple[Ints, Floats]:
    """Spheres that fill a finger at its two outer joints and at its tip."""
    record, at = skin.armature.record, skin.armature.positions
    bones = [slot for slot in range(knuckle, knuckle + 3) if record["real"][slot]]
    last = bones[-1]
    aim = record["direction"][last]
    reach = float(((points - at[last]) @ aim).max())
    stations = [(slot - 1, at[slot]) for slot in bones[1:]]
    missing = 2 - len(stations)
    stations += [(last, at[last] + aim * reach * (k + 1) / (missing + 1.3)) for k in range(missing)]
    spheres = [_section(points, place, record["direction"][slot]) for slot, place in stations]
    radius = spheres[-1][3]
    for _ in range(2):
        tip = _section(points, at[last] + aim * (reach - radius), aim)
        radius = tip[3]
    carriers = [slot if record["real"][slot] else bones[0] for slot, _ in stations]
    return np.array([*carriers, last]), np.array([*spheres, tip])


def _section(points: Floats, place: Floats, aim: Floats) -> Floats:
    """The centre and mean radius of a slice through a finger."""
    offsets = points - place
    ring = offsets[np.argsort(np.abs(offsets @ aim))[: max(_ENOUGH, len(points) // 10)]]
    sideways = quat.unit(quat.cross(aim, np.eye(3)[np.argmin(np.abs(aim))]))
    plane = np.array([sideways, quat.cross(aim, sideways)])
    flat = ring @ plane.T
    middle = (flat.min(axis=0) + flat.max(axis=0)) / 2
    return np.append(place + middle @ plane, np.linalg.norm(flat - middle, axis=1).mean())


def _lanes(points: Floats, x: float, lanes: int, wrist_x: float, length: float) -> Floats:
    """(lanes, 4): spheres side by side across a hand at one distance, thumb side first."""
    off = np.abs(points[:, 0] - x)
    slab = points[off <= off.min() + 0.05 * length]
    low, high = slab.min(axis=0), slab.max(axis=0)
    inset = min(high[1] - low[1], high[2] - low[2]) * 0.4
    spheres = []
    for z in np.linspace(high[2] - inset, low[2] + inset, lanes):
        off = np.abs(slab[:, 2] - z)
        heights = slab[off <= off.min() + 0.15 * (high[2] - low[2]), 1]
        radius = max(min(np.ptp(heights), high[2] - low[2]) / 2, 0.03 * length)
        inside = np.sign(x - wrist_x) * min(abs(x - wrist_x), length - radius)
        spheres.append([wrist_x + inside, (heights.min() + heights.max()) / 2, z, radius])
    return np.array(spheres)
