"""Fitting the whole proxy to a character."""

import numpy as np

from jostle._body.armature import Armature
from jostle._body.proxy import layout
from jostle._body.proxy.hands import fit_hand
from jostle._body.proxy.overlaps import note_overlaps
from jostle._body.proxy.packed_weights import lay_out_runs
from jostle._body.proxy.shrink_wrap import wrap
from jostle._body.proxy.tpose_skin import TSkin, tskin_of
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.vec import Record

_LONGEST_PROBE = 0.22  # of its bone, so that a short, stout limb's do not stand out past its ends


def fit_proxy(character: Character, armature: Armature) -> Record:
    """The `PROXY` of a humanoid that has a skin."""
    skin = tskin_of(character, armature)
    proxy = np.zeros(1, layout.PROXY)[0]
    for part in range(layout.PARTS):
        probes = slice(*layout.PROBE_START[part : part + 2])
        if part in (layout.HAND, layout.HAND + layout.SIDE):
            carriers, spheres, length = fit_hand(skin, int(part > layout.HAND))
            proxy["hand_length"] += length / 2
            proxy["probe_axes"][probes] = spheres[:, 3:]
        else:
            grid = slice(*layout.GRID_START[part : part + 2])
            points, proxy["slot"][grid], proxy["weighted"][grid], to_flesh = wrap(skin, part)
            proxy["to_flesh"][grid] = to_flesh
            around = points[layout.NEIGHBOURS[grid] - grid.start]
            normals = quat.cross(around[:, 3] - around[:, 2], around[:, 1] - around[:, 0])
            proxy["normal"][grid] = quat.unit(normals)
            spheres, proxy["probe_axes"][probes] = _limb_probes(points, part)
            carriers = np.full(len(spheres), layout.CARRIER[part])
            if part in (layout.FOOT, layout.FOOT + layout.SIDE):
                sole = slice(*(np.array([0, 1]) + (part > layout.FOOT)) * layout.SOLE_POINTS)
                proxy["sole_slot"][sole], proxy["sole_offset"][sole] = _sole(skin, part, points)
        proxy["probe_slot"][probes] = carriers
        proxy["probe_offset"][probes] = spheres[:, :3] - armature.positions[carriers]
        proxy["probe_radius"][probes] = spheres[:, 3]
        if len(spheres):
            away = np.linalg.norm(spheres[:, :3] - spheres[layout.MIDDLE_PROBE[part], :3], axis=1)
            proxy["extent"][part] = 1.1 * (away + spheres[:, 3]).max()
    note_overlaps(proxy, armature, character)
    lay_out_runs(proxy, armature.positions)
    return proxy


def tposed_grids(proxy: Record, armature: Armature) -> Floats:
    """(points, 3): every part's grid in the T-pose, in body heights."""
    weighted, at = proxy["weighted"], armature.positions[proxy["slot"]]
    return np.asarray((weighted[..., :3] + weighted[..., 3:] * at).sum(axis=1))


def _limb_probes(points: Floats, part: int) -> tuple[Floats, Floats]:
    """What fills rings of a limb's grid, from the body outward: (probes, 4) spheres, and (probes,
    3) radii along each axis."""
    rings, sectors, dome = layout.GRIDS[part]
    tube = points.reshape(rings, sectors, 3)[dome:-dome]
    centres = (tube.min(axis=1) + tube.max(axis=1)) / 2
    radii = np.quantile(np.linalg.norm(tube - centres[:, None], axis=2), 0.8, axis=1)
    span, axes = centres[-1] - centres[0], np.ptp(tube, axis=1) / 2
    if part >= layout.UPPER_ARM:  # an arm's skin turns about its bone
        axes[:] = radii[:, None]
    axes[:, np.abs(span).argmax()] = np.minimum(radii, _LONGEST_PROBE * np.linalg.norm(span))
    if part in (layout.FOREARM, layout.FOREARM + layout.SIDE):
        # The point of a bent elbow stands out behind the joint.
        centres[0] -= 0.35 * radii[0] * quat.unit(span)
    # Thighs and upper arms grow out of the trunk, so only their outer halves can be kept clear.
    upper = part > layout.HEAD and (part - layout.THIGH) % layout.SIDE == 0
    count = layout.PROBE_START[part + 1] - layout.PROBE_START[part]
    places, steps = np.linspace(0.45 if upper else 0.0, 1.0, count), np.linspace(0, 1, len(tube))
    table = np.column_stack([np.interp(places, steps, row) for row in (*centres.T, radii, *axes.T)])
    return table[:, :4], table[:, 4:]


def _sole(skin: TSkin, part: int, grid: Floats) -> tuple[Ints, Floats]:
    """Slots and offsets of the points of a foot that meet the floor first, from any side."""
    points, owners = skin.points[skin.parts == part], skin.slots[skin.parts == part]
    if not len(points):
        points, owners = grid, np.full(len(grid), layout.CARRIER[part])
    # A spiral of directions, densest underneath, where a foot rolls.
    steps = np.arange(layout.SOLE_POINTS)
    polar, around = np.pi * (steps / layout.SOLE_POINTS) ** 1.6, steps * 2.399963
    aims = np.column_stack(
        [np.sin(polar) * np.sin(around), -np.cos(polar), np.sin(polar) * np.cos(around)]
    )
    reach = points @ quat.unit(aims).T
    # A flat sole has many lowest points, and rounding must not choose among them.
    chosen = np.argmax(reach > reach.max(axis=0) - 1e-6, axis=0)
    # Shoes that are named as not body still have to stand on the floor.
    lowered = points[chosen] - [0.0, max(points[:, 1].min(), 0.0), 0.0]
    return owners[chosen], lowered - skin.armature.positions[owners[chosen]]
