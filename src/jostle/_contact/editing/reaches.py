"""From the edits that move a limb to its path, against where the limb would have been."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jostle._body.parts import Part
from jostle._body.proxy.layout import CARRIER, HAND, UPPER_ARM
from jostle._contact.editing.direction import Figure, Reach, heading
from jostle._contact.editing.emphasis import kept_by, overrules, shares_of
from jostle._contact.editing.values import HAND_PADS, LIMBS, LimbEdit, Pad
from jostle._contact.surface_names import SURFACES
from jostle._core import quat, series
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep

_UP = np.array([0.0, 1.0, 0.0])
_SHAPES_PADS = {"fist": "knuckles", "thumbs up": "knuckles", "point": "index finger"}
_ARC = 0.25  # of the way to a place: how far from the skin a limb swings out, half way there
_OUTWARD = 0.85  # the cosine within which an offset leaves the skin, and does not slide over it
_FAR = 0.08, 0.25  # body heights that a hand is moved, over which its elbow comes to be set
_ACROSS = 0.0, 0.06  # body heights past the middle, over which a path comes to go round the chest
_ELBOW_FORCE = 0.5
_GRIPPED = 0.25  # of an ease: from here on, the limb is on its path


def reaches_of(
    edits: Sequence[LimbEdit], times_s: Floats, figures: list[Figure]
) -> list[tuple[LimbEdit, Reach]]:
    """A limb glides from one edit's place to the next's, and to and from its own path."""
    found: list[tuple[LimbEdit, Reach]] = []
    ways: dict[tuple[int, int], Floats] = {}  # how far each part has been moved so far
    wholes: dict[tuple[int, int], Floats] = {}
    for edit, share in zip(edits, shares_of(edits, times_s), strict=True):
        force = edit.force(times_s)[:, None]
        if not edit.moves:
            for key in {(e.who, reach.part) for e, reach in found if overrules(edit, e)}:
                ways[key] *= 1.0 - force * (1.0 - kept_by(edit))
        elif force.any():
            reach, outward = _reach(edit, force[:, 0], figures)
            key, own = (edit.who, reach.part), figures[edit.who].pad_m(reach.part, reach.pad)[0]
            further = reach.goal_m - own - ways.setdefault(key, np.zeros_like(own))
            arc = 4.0 * _ARC * (1.0 - force) * np.linalg.norm(further, axis=1, keepdims=True)
            ways[key] += force * (further + arc * outward)
            wholes[key] = wholes.get(key, 0.0) + share
            found.append((edit, replace(reach, goal_m=own, turning=share)))
    return [
        (edit, replace(reach, goal_m=reach.goal_m + ways[key], force=force))
        for edit, reach in found
        for key in [(edit.who, reach.part)]
        for force in [smoothstep(wholes[key] / _GRIPPED) * reach.turning / (wholes[key] + 1e-12)]
    ]


def _reach(edit: LimbEdit, force: Floats, figures: list[Figure]) -> tuple[Reach, Floats]:
    """As it is in full force, and the (frames, 3) way out from where it goes."""
    limb, own, pad = LIMBS[edit.limb], figures[edit.who], _pad(edit)
    part, axes = limb.parts[0], heading(own, limb.is_arm)
    at_m, radius_m = own.pad_m(part, pad)
    fingers = None if edit.fingers is None else quat.unit(edit.fingers @ axes)
    reach = Reach(part, pad, at_m + edit.offset_m @ axes, force, force, fingers=fingers)
    if edit.surface is None or edit.body is None:
        if limb.is_hand and fingers is None:
            reach = replace(reach, facing=own.way(part, pad.way), fingers=own.way(part, (1, 0, 0)))
        return reach, np.zeros(3)
    if edit.surface == "floor":
        skin_m, normal, lift_m = reach.goal_m * (1.0 - _UP), _UP, max(edit.offset_m[1], 0.0)
    else:
        skin_m, normal, lift_m, slots = _on_skin(edit, at_m, force, figures[edit.body])
        reach = replace(reach, body=edit.body, slots=slots)
    goal_m = skin_m + normal * (radius_m + lift_m + edit.lift_m)
    reach = replace(reach, goal_m=goal_m, facing=-normal if any(pad.way) else None)
    if limb.is_hand and edit.body == edit.who and edit.surface in ("torso", "head"):
        return _round_own_body(reach, normal, own, at_m)
    return reach, normal


def _round_own_body(
    reach: Reach, normal: Floats, own: Figure, at_m: Floats
) -> tuple[Reach, Floats]:
    """A hand goes up in front of its body, and behind it by way of its own side. Where it goes
    far, the elbow that it had is no guide: it hangs, or stands out for a place at the back."""
    side = int(reach.part > HAND)
    left, up, ahead = np.moveaxis(heading(own, by_arms=True), 1, 0)
    out, shoulder = (1 - 2 * side) * left, own.pose.translations[:, CARRIER[reach.part - 2]]
    high = smoothstep(reach.goal_m[:, 1:2] / own.height_m - shoulder[:, 1:2], -0.1, 0.0)
    behind = smoothstep(-np.sum(normal * ahead, axis=1, keepdims=True), -0.2, 0.8)
    way = normal + behind * out + high * (0.7 + 1.3 * behind) * ahead
    elbow = 0.6 * out - (1.0 - behind) * up + (0.8 * high - 0.4) * ahead
    moved = np.linalg.norm(reach.goal_m - at_m, axis=1, keepdims=True) / own.height_m
    elbow = quat.unit(elbow) * _ELBOW_FORCE * smoothstep(moved, *_FAR)
    middle = own.pose.translations[:, CARRIER[Part.TORSO]]
    past = np.sum((middle - reach.goal_m / own.height_m) * out, axis=1, keepdims=True)
    across = smoothstep(past, *_ACROSS) * (1.0 - behind)
    if reach.fingers is None and (across * high).max() > 0.5:
        # Over the far shoulder, or the fingers would catch on its front.
        reach = replace(reach, fingers=quat.unit(up - out - 0.5 * ahead))
    return replace(reach, elbow=elbow), quat.unit(way) + across * (ahead + high * up)


def _pad(edit: LimbEdit) -> Pad:
    limb = LIMBS[edit.limb]
    assert limb.pad is not None
    name = edit.pad or _SHAPES_PADS.get(edit.shape or "") if edit.pins else None
    return HAND_PADS[name] if name and limb.is_hand else limb.pad


def _on_skin(
    edit: LimbEdit, limb_m: Floats, force: Floats, figure: Figure
) -> tuple[Floats, Floats, float, Ints]:
    """The place and its normal in each frame, how far the offset lifts it, and the slot it is on.

    With no place named, it is the skin that is nearest to the limb.
    """
    atlas, pose, size = figure.atlas, figure.pose, figure.height_m
    part, frames = SURFACES[str(edit.surface)][0], np.flatnonzero(force > 0.0)
    fullest = np.flatnonzero(force == force.max())
    middle = int(fullest[len(fullest) // 2])
    offsets = edit.offset_m @ heading(figure, part <= Part.HEAD or part >= UPPER_ARM) / size
    if edit.place is None:
        place = atlas.near(part, limb_m[middle] / size, pose[middle])
    elif isinstance(edit.place, str):
        place = atlas.named(edit.place)
    else:
        place = atlas.measured(Part(part), *edit.place)
    normal = place.posed(pose[middle])[1]
    lift = float(offsets[middle] @ normal)
    lift *= lift > _OUTWARD * np.linalg.norm(offsets[middle])
    if offsets.any():
        place = atlas.slid(place, offsets[middle] - lift * normal, pose[middle])
    (skin, normals), slots = place.posed(pose), np.full(len(force), place.slots[0])
    for block in series.blocks(len(frames) * (edit.place is None)):
        rows = frames[block]
        under = atlas.under(part, limb_m[rows] / size, pose[rows])[0]
        skin[rows], normals[rows], slots[rows] = atlas.under(
            part, under + offsets[rows], pose[rows]
        )
    return skin * size, normals, lift * size, slots
