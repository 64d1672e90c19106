"""The contact method for several people: plan how they stand, then solve those who meet as one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from jostle._contact import clip_solve
from jostle._contact.duet.near_misses import Closing
from jostle._contact.duet.plan import plan_together
from jostle._contact.editing.edited_solve import edited_solve
from jostle._contact.editing.emphasis import pins_of
from jostle._contact.editing.values import LimbEdit
from jostle._contact.pairing import Pairing
from jostle._contact.solver.tuning import Tuning
from jostle._core.clip import Clip

# Unlike partners need large corrections that come and go quickly. So a touch is heeded from further
# off, and is stiffer but pulls no harder, which keeps smoothing from cutting its corners.
_TUNED = Tuning(
    height_range=0.2,
    touch_range=0.06,
    touch_weight=300.0,
    touch_delta=0.002,
    clearance_weight=1500.0,
    arm_smooth_s=0.1,
    guide_weight=1.5,
    drafts=4,
    iterations=6,
)


def keep_contacts_together(
    pairings: Sequence[Pairing],
    close_m: float = 0.0,
    progress: Callable[[float], None] | None = None,
    edits: Sequence[LimbEdit] = (),
    among: clip_solve.Among = lambda keep, _: keep,
) -> tuple[list[Clip], Closing]:
    """The clips, with their own touches and those on each other kept.

    Near misses of up to `close_m` between the performers become touches. Those come second.
    """
    times_s = np.arange(pairings[0].clip.frames) / pairings[0].clip.fps
    met = [(e.who, e.body) for e in edits if e.body is not None and e.body != e.who]
    plan = plan_together(pairings, close_m, met)
    results: dict[int, Clip] = {}
    for group in plan.groups:

        def advance(share: float, done: int = len(results), size: int = len(group)) -> None:
            if progress is not None:
                progress((done + share * size) / len(pairings))

        keep = partial(
            clip_solve.keep_contacts,
            shifts=[plan.shifts[who] for who in group],
            bends=[plan.bends[who] for who in group],
            partner_ratio=plan.ratio,
            tuning=_TUNED,
        )
        members, (own, pins) = [pairings[who] for who in group], _within(group, edits, plan.closing)
        made = edited_solve(members, own, times_s, advance, among(keep, group), pins_of(pins))
        results |= dict(zip(group, made, strict=True))
    return [results[who] for who in range(len(pairings))], plan.closing


def _within(
    group: list[int], edits: Sequence[LimbEdit], closing: Closing
) -> tuple[list[LimbEdit], Closing]:
    """A group's edits and near misses. The solver knows a body by its place in the group."""
    place = group.index
    own = [
        replace(edit, who=place(edit.who), body=None if edit.body is None else place(edit.body))
        for edit in edits
        if edit.who in group
    ]
    return own, {(place(a), place(b)): shares for (a, b), shares in closing.items() if a in group}
