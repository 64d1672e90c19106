"""Touches of a set that are lost, and spells inside it: the rules of `retarget` and `check`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats, Ints
from jostle._core.touch import Touch
from jostle._judge.furniture.fists import empty_fists_h
from jostle._judge.furniture.gaps import SetGaps, Visitor
from jostle._judge.furniture.underfoot import ground_under
from jostle._judge.furniture.zones import FEET, HANDS, PARTS_OF_ZONES, THIGHS, Zone
from jostle._judge.measures.gaps import TOUCH_H
from jostle._judge.measures.ground import STRIDE_S
from jostle._judge.measures.spans import MERGE_S, moving, runs
from jostle._judge.measures.touches import GUESSED_PERCENT, LOST_S

GRIPPED_H = 0.003
"""A hand that is deeper than this in a thing that moves is inside it: 5 mm on an adult."""

_SIDED = {"knee": ("KNEE", "SHIN"), "foot": ("FOOT",), "elbow": ("ARM",), "hand": ("HAND",)}
LIMBS = {
    "seat": [Zone.PELVIS, *THIGHS],
    "back": [Zone.BACK],
    **{
        f"{side} {limb}": [Zone[f"{side.upper()}_{zone}"] for zone in zones]
        for limb, zones in _SIDED.items()
        for side in SIDES
    },
}
"""What rests on a set."""
REGIONS = {**LIMBS, **{zone.label: [zone] for zone in (Zone.CHEST, Zone.HEAD)}}
"""The whole body, as its spells inside the set are told."""

_FOUND = "found "  # begins the name of a support that furniture stands in for
_SWING_S = 0.5
_SWINGING_H_S = 0.25
_KNEELING_H = 0.03  # a shin that touches further from the knee is a calf that brushes


class Contact(NamedTuple):
    """One approach of the performer to a prop."""

    limb: str
    prop: str
    samples: Ints
    """Those in which it touches."""
    grips: bool = False
    """It is a hand's on a thing that moves, and not a fist's that knocks on it."""
    may_dangle: bool = False
    """It is a foot's on the floor, which a sitter's short legs need not reach."""


def contacts_of(source: Visitor, times_s: Floats, rate_hz: float) -> list[Contact]:
    """Those that last long enough to be meant."""
    reach_h, enough_h = np.full((2, len(Zone)), -np.inf)
    for zones in LIMBS.values():
        reach_h[zones] = enough_h[zones] = TOUCH_H
    if source.player.is_guessed:
        reach_h[LIMBS["seat"]] = enough_h[LIMBS["seat"]] = TOUCH_H + GUESSED_PERCENT / 100
    reach_h[[Zone.LEFT_KNEE, Zone.RIGHT_KNEE]] = _KNEELING_H
    gaps_h, pieces = source.gaps(times_s, reach_h, enough_h)
    names, props = source.props_of(np.where(gaps_h < enough_h, pieces, -1), times_s)
    contacts = []
    for number, name in enumerate(names):
        on = {limb: (props[:, zones] == number).any(axis=1) for limb, zones in LIMBS.items()}
        is_held = (props[:, HANDS] == number).any(axis=1) & source.is_moving(name)
        # `check` knows a found support's touches only by their spans, so those have no gaps.
        merge_s = 0.0 if name.startswith(_FOUND) else MERGE_S
        for limb, flags in on.items():
            if limb.endswith("knee"):
                flags = flags & np.isfinite(gaps_h[:, LIMBS[limb][0]]) & ~on["seat"]
            # Whatever else a carried thing brushes depends on the body's build.
            if not limb.endswith(("hand", "foot")):
                flags = flags & ~is_held
            for run in runs(flags, rate_hz, merge_s, LOST_S):
                samples = run.start + np.flatnonzero(flags[run])
                zone = LIMBS[limb][0]
                if zone in HANDS and source.is_moving(name):
                    knocks = empty_fists_h(source, HANDS.index(zone), times_s[samples]).any()
                    contacts.append(Contact(limb, name, samples, not knocks))
                elif zone not in FEET:
                    contacts.append(Contact(limb, name, samples))
                elif _rests(source, zone, times_s[samples], pieces[samples]):
                    may_dangle = _is_on_floor(source, zone, times_s[samples])
                    contacts.append(Contact(limb, name, samples, may_dangle=may_dangle))
    return contacts


def listed_contacts(
    touches: Sequence[Touch], result: Visitor, props: Collection[str], times_s: Floats
) -> list[Contact]:
    """Those of the touches that are of these props, or of the supports found in a motion."""
    contacts = []
    for touch in touches:
        is_ours = touch.surface in props or touch.surface.startswith(_FOUND)
        during = (touch.start_s - 1e-3 <= times_s) & (times_s <= touch.end_s + 1e-3)
        if touch.on_set and is_ours and not touch.stray and touch.limb in LIMBS and during.any():
            moves = touch.surface in props and result.is_moving(touch.surface)
            grips = moves and LIMBS[touch.limb][0] in HANDS
            contacts.append(Contact(touch.limb, touch.surface, np.flatnonzero(during), grips))
    return contacts


def _is_on_floor(source: Visitor, foot: Zone, times_s: Floats) -> bool:
    ankles_h = source.joint_m(PARTS_OF_ZONES[foot], times_s)[:, None] / source.player.height_m
    return bool(np.median(np.abs(ground_under(source, ankles_h, times_s)[0])) < TOUCH_H)


def _rests(source: Visitor, foot: Zone, times_s: Floats, pieces: Ints) -> bool:
    """A foot that only grazes a step in its swing had better clear it."""
    if len(times_s) < 2 or times_s[-1] - times_s[0] > _SWING_S:
        return True
    player, solids = source.player, source.solids_of(pieces[:-1, [foot]])
    ankles_m = source.joint_m(PARTS_OF_ZONES[foot], times_s)[:, None]
    ridden_m = source.carried(ankles_m[:-1], solids, times_s[:-1], times_s[1:])
    speeds_m_s = np.linalg.norm(ankles_m[1:] - ridden_m, axis=-1)[:, 0] / np.diff(times_s)
    return bool(speeds_m_s.min() < _SWINGING_H_S * player.height_m)


def misses_h(
    contacts: Sequence[Contact],
    result: Visitor,
    times_s: Floats,
    rate_hz: float,
    limit_h: float,
    least_s: float = LOST_S,
) -> list[Floats]:
    """For each contact's samples, the result's gap where the touch is lost, and else 0.

    It is lost while the limb is beyond the limit from the set, if that adds up to `least_s`. A
    grip is also lost while the hand is closed on air, and its gap is then from the fist's hollow.
    """
    reach_h = np.full((len(times_s), len(Zone)), -np.inf)
    cells = [(contact.samples[:, None], np.array(LIMBS[contact.limb])) for contact in contacts]
    for own in cells:
        reach_h[own] = limit_h
    if any(contact.may_dangle for contact in contacts):
        reach_h[:, LIMBS["seat"]] = limit_h
    is_near = np.isfinite(result.gaps(times_s, reach_h, limit_h).gaps_h)
    is_seated = np.asarray(is_near[:, LIMBS["seat"]].any(axis=1))
    sits = moving(np.max, is_seated, round(STRIDE_S * rate_hz)) > 0
    reach_h[:], losses, hollows = -np.inf, [], list[Floats]()
    for contact, own in zip(contacts, cells, strict=True):
        away, lost = np.zeros((2, len(times_s)), bool)
        hollows.append(np.zeros(len(contact.samples)))
        if contact.grips:
            hollows[-1] = empty_fists_h(result, HANDS.index(own[1][0]), times_s[contact.samples])
        away[contact.samples] = ~is_near[own].any(axis=1) | (hollows[-1] > 0.0)
        away &= ~(sits & contact.may_dangle)
        for run in runs(away, rate_hz, MERGE_S, least_s):
            lost[run] = away[run]
        reach_h[np.flatnonzero(lost)[:, None], own[1]] = np.inf
        losses.append(lost[contact.samples])
    gaps_h = result.gaps(times_s, reach_h).gaps_h
    found = (np.maximum(gaps_h[own].min(axis=1), h) for own, h in zip(cells, hollows, strict=True))
    return [np.where(lost & np.isfinite(g), g, 0.0) for lost, g in zip(losses, found, strict=True)]


def depths_of(result: Visitor, times_s: Floats, limit_h: float, gripped_h: float) -> SetGaps:
    """How deep each zone is where that is over its limit, and else 0, and in which piece."""
    reach_h = np.full(len(Zone), -limit_h)
    if any(map(result.is_moving, result.props)):
        reach_h[HANDS] = -min(limit_h, gripped_h)
    gaps_h, pieces = result.gaps(times_s, reach_h)
    is_inside = (gaps_h < -limit_h) | result.moves(pieces)
    return SetGaps(np.where(is_inside, -gaps_h, 0.0), np.where(is_inside, pieces, -1))
