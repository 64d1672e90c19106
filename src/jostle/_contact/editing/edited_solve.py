"""The contact method with an animator's edits, and word of those that could not be followed."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from jostle._body import armature as slots
from jostle._contact.clip_solve import keep_contacts
from jostle._contact.editing.carriage import carry
from jostle._contact.editing.direction import Direction, Figure
from jostle._contact.editing.emphasis import Cell, emphasis_of
from jostle._contact.editing.holds import holds_of
from jostle._contact.editing.reaches import reaches_of
from jostle._contact.editing.values import LIMBS, LimbEdit
from jostle._contact.pairing import Pairing
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.easing import smoothstep
from jostle._core.errors import warn
from jostle._core.skeleton import lineage, subtree
from jostle._core.vec import Record

Progress: TypeAlias = Callable[[float], None] | None

_MISSED = 0.03  # body heights from a place
_ASTRAY = np.cos(np.radians(45.0))  # from the way that fingers were to point
_SHOWING_S = 0.1
_CONFINED = 0.25  # of an ease: from here on, the edited solve stands alone


def edited_solve(
    pairings: Sequence[Pairing],
    edits: Sequence[LimbEdit],
    times_s: Floats,
    progress: Progress,
    keep: Callable[..., list[Clip]] = keep_contacts,
    pins: Mapping[Cell, Floats] | None = None,
) -> list[Clip]:
    """`times_s` has each frame's time as the edits count it. `keep` is `keep_contacts` with any
    other arguments bound, and the edits overrule the (frames,) emphasis in `pins`.

    An edit that moves a limb starts from where the limb would be without it, so then the clips
    are solved twice.
    """

    def solve(heeded: Sequence[LimbEdit], directions: list[Record], tell: Progress) -> list[Clip]:
        emphasis = emphasis_of(heeded, times_s, len(pairings), pins)
        records = [emphasis.records(who) for who in range(len(pairings))]
        return keep(pairings, edits=records, directions=directions, progress=tell)

    posing = [edit for edit in edits if edit.moves or edit.swivel or edit.shape]
    force = sum((edit.force(times_s) for edit in posing), 0.0 * times_s)
    rows = np.flatnonzero(force)
    if not len(rows):
        return solve(edits, [], progress)

    def figures_in(clips: list[Clip]) -> list[Figure]:
        fits = (pairing.character for pairing in pairings)
        return [
            Figure(fit, poses(fit.body.skeleton, clip, rows))
            for fit, clip in zip(fits, clips, strict=True)
        ]

    unmoved = [edit for edit in edits if not edit.moves]
    unposed = solve(unmoved, [], progress and (lambda done: progress(0.5 * done)))
    figures = figures_in(unposed)
    directions = [Direction(figures, who) for who in range(len(pairings))]
    reaches, records = reaches_of(edits, times_s[rows], figures), []
    for edit, reach in reaches:
        directions[edit.who].reach(reach)
    for who, direction in enumerate(directions):
        carry([edit for edit in edits if edit.who == who], times_s[rows], figures[who], direction)
        for hold in holds_of(edits, reaches, times_s[rows], figures, who):
            direction.reach(hold)
        records.append(np.zeros((len(times_s), 1), direction.records.dtype))
        records[-1][rows, 0] = direction.records
    results = solve(edits, records, progress and (lambda done: progress(0.5 + 0.5 * done)))
    for pairing, result, plain in zip(pairings, results, unposed, strict=True):
        _confine(pairing.character.body, result, plain, smoothstep(force / _CONFINED))

    solved, showing = figures_in(results), _SHOWING_S * results[0].fps
    for edit, reach in reaches:
        is_due = reach.turning >= 1.0
        miss_m = directions[edit.who].miss_m(reach, solved, edit.who) * is_due
        if (miss_m > _MISSED * solved[edit.who].height_m).sum() > min(showing, is_due.sum() / 2):
            _warn_of_miss(edit, miss_m.max(), times_s[rows[miss_m.argmax()]])
        elif edit.fingers is not None and reach.fingers is not None:
            cosine = np.sum(solved[edit.who].way(reach.part, (1, 0, 0)) * reach.fingers, axis=1)
            if ((cosine < _ASTRAY) & is_due).sum() > is_due.sum() / 2:
                off_deg = np.degrees(np.arccos(np.median(cosine[is_due])))
                warn(
                    f"{edit.origin}: the {edit.limb} points {off_deg:.0f}° from `fingers`, as its "
                    "wrist bends no further; choose another way, or turn the `elbow` too"
                )
    for edit in posing:
        first = slots.FINGERS + slots.HAND_SLOTS * LIMBS[edit.limb].side
        real = pairings[edit.who].character.armature.record["real"]
        if edit.shape and not real[first : first + slots.HAND_SLOTS].any():
            name = pairings[edit.who].character.body.name
            warn(f"{edit.origin}: {name} has no finger bones, so its hand keeps its own shape")
    return results


def _confine(body: Character, result: Clip, plain: Clip, share: Floats) -> None:
    """Smoothing spills past an edit's ends, so the upper body is put back as it was there."""
    above = subtree(body.skeleton, humanoid_of(body).roles["hips"])
    for role in ("leftUpperLeg", "rightUpperLeg"):
        above &= ~subtree(body.skeleton, humanoid_of(body).roles[role])
        above[lineage(body.skeleton, humanoid_of(body).roles[role])] = False
    tracks = above[result.rotated]
    result.rotations[:, tracks] = quat.slerp(
        plain.rotations[:, tracks], result.rotations[:, tracks], share[:, None]
    )


def _warn_of_miss(edit: LimbEdit, miss_m: float, time_s: float) -> None:
    goal = f"the {edit.place}" if isinstance(edit.place, str) else "where this edit puts it"
    warn(
        f"{edit.origin}: the {edit.limb} is {100 * miss_m:.0f} cm from {goal} at {time_s:.2f} s, "
        "which is out of its reach or behind something; choose a nearer place, or another limb"
    )
