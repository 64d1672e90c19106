"""What is settled for a whole take before it is solved: who meets whom, and how each stands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body import armature as slots
from jostle._contact.clip_solve import draft_rows
from jostle._contact.duet.gaze import plan_gaze
from jostle._contact.duet.near_misses import Closing, guessed_holds, near_misses
from jostle._contact.duet.spacing import Troupe, common_scale, neighbours, plan_spacing
from jostle._contact.duet.spheres import bent, spheres_of
from jostle._contact.duet.stoop import plan_stoops
from jostle._contact.lookahead import upsampled
from jostle._contact.pairing import Pairing, copied
from jostle._contact.rotation_copy import bone_span
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip


@dataclass(frozen=True, eq=False)
class Plan:
    """Its arrays have a row for every frame."""

    shifts: list[Floats]
    """(frames, its pose and its two feet, 3) for each body, in its own heights."""
    bends: list[Floats]
    """(frames, slots before the fingers, 3) for each body: its stoop, and where it looks."""
    closing: Closing
    ratio: float
    """Of distances between the characters to those between the performers."""
    groups: list[list[int]]
    """Bodies that come near each other. None comes near a body of another group."""


def plan_together(
    pairings: Sequence[Pairing], close_m: float = 0.0, met: Iterable[tuple[int, int]] = ()
) -> Plan:
    """Near misses of up to `close_m` between the performers become touches. The pairs in `met`
    are solved together, however far apart.

    The pairings have skins, a floor at y = 0, and clips of one rate and length.
    """
    frames, (every, rows) = pairings[0].clip.frames, draft_rows(pairings[0].clip)
    troupe = _troupe(pairings, [copied(pairing) for pairing in pairings], rows, every)
    pairs = sorted({*neighbours(troupe, close_m), *((min(pair), max(pair)) for pair in met)})
    if close_m > 0.0:
        closing = near_misses(troupe.performers, pairs, close_m)
    else:
        closing = guessed_holds(troupe.performers, pairs, [p.guessed_body for p in pairings])
    stoops = plan_stoops(troupe.performers, troupe.characters, closing, troupe.fps)
    stooped = [bent(body, *stoop) for body, stoop in zip(troupe.characters, stoops, strict=True)]
    spacing = plan_spacing(replace(troupe, characters=stooped), closing)
    placed = [bent(body, 0 * stoops[0][0], spacing[:, who, 0]) for who, body in enumerate(stooped)]
    shifts, bends = [], []
    for who, gaze in enumerate(plan_gaze(troupe.performers, placed, troupe.fps)):
        stoop, move_m = stoops[who]
        spacing[:, who, 0] += move_m
        shifts.append(_in_every_frame(spacing[:, who] / placed[who].height_m, every, frames))
        bend = quat.to_rotvec(quat.multiply(quat.from_rotvec(gaze), quat.from_rotvec(stoop)))
        bends.append(_in_every_frame(bend, every, frames))
    nearest = np.rint(np.arange(frames) / every).astype(np.int64)
    nearest[-1] = len(rows) - 1
    closing = {pair: shares[nearest] for pair, shares in closing.items()}
    return Plan(shifts, bends, closing, troupe.ratio, _groups(len(pairings), pairs))


def _in_every_frame(values: Floats, every: int, frames: int) -> Floats:
    rows = values.reshape(len(values), -1).astype(np.float32)
    return upsampled(rows, every, frames).reshape(frames, *values.shape[1:])


def copied_together(pairings: Sequence[Pairing], *, fixed: bool = False) -> list[Clip]:
    """Rotation copies whose travel has one scale, so that all stay with each other.

    Unlike legs then slide. With `fixed` they do not: each body keeps one shift, which is right
    where it is nearest to a partner.
    """
    copies = [copied(pairing) for pairing in pairings]
    troupe = _troupe(pairings, copies, np.arange(copies[0].frames), 1)
    shifts = common_scale(troupe)
    if fixed:
        shifts[:] = _where_nearest(shifts, np.stack([p.pelvis for p in troupe.performers], axis=1))
    for who, clip in enumerate(copies):
        clip.translations[:, 0] += quat.rotate(
            pairings[who].copy[0]["writer"]["before"][0], shifts[:, who]
        )
    return copies


def _where_nearest(shifts: Floats, places: Floats) -> Floats:
    """(body, 3) of (frames, body, 3). Each in turn is placed by the nearest of those placed."""
    distances = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1)
    fixed, placed = np.zeros_like(shifts[0]), np.arange(shifts.shape[1]) == 0
    while not placed.all():
        open_pairs = np.where(np.outer(placed, ~placed), distances, np.inf)
        frame, by, who = np.unravel_index(open_pairs.argmin(), distances.shape)
        if placed.sum() == 1:
            fixed[by] = shifts[frame, by]
        fixed[who], placed[who] = fixed[by] + shifts[frame, who] - shifts[frame, by], True
    return np.asarray(fixed)


def _troupe(pairings: Sequence[Pairing], copies: list[Clip], rows: Ints, every: int) -> Troupe:
    performers, characters, legs = [], [], []
    for pairing, copy in zip(pairings, copies, strict=True):
        performers.append(spheres_of(pairing.performer, pairing.clip, rows))
        characters.append(spheres_of(pairing.character, copy, rows))
        bodies = pairing.character.armature, pairing.performer.armature
        ours, theirs = (bone_span(body, slots.THIGH) * body.height_m for body in bodies)
        legs.append(ours / theirs)
    ratio = float(np.exp(np.log(legs).mean()))
    return Troupe(performers, characters, ratio, pairings[0].clip.fps / every)


def _groups(count: int, pairs: Sequence[tuple[int, int]]) -> list[list[int]]:
    labels = np.arange(count)
    for a, b in pairs:
        labels[labels == labels[b]] = labels[a]
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
