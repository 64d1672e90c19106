"""The contact method for several people: plan how they stand, then solve those who meet as one."""

from collections.abc import Callable, Sequence

import numpy as np

from jostle._body.proxy.layout import PARTS
from jostle._contact import clip_solve
from jostle._contact.duet.near_misses import Closing
from jostle._contact.duet.plan import Plan, plan_together
from jostle._contact.pairing import Pairing
from jostle._contact.solver.edits import EDIT, edits_of
from jostle._contact.solver.surfaces import rows_of
from jostle._contact.solver.tuning import Tuning
from jostle._core.clip import Clip
from jostle._core.vec import Record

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
) -> tuple[list[Clip], Closing]:
    """The clips, with their own touches and those on each other kept.

    Near misses of up to `close_m` between the performers become touches. Those come second.
    """
    plan = plan_together(pairings, close_m)
    results: dict[int, Clip] = {}
    for group in plan.groups:

        def advance(share: float, done: int = len(results), size: int = len(group)) -> None:
            if progress is not None:
                progress((done + share * size) / len(pairings))

        made = clip_solve.keep_contacts(
            [pairings[who] for who in group],
            edits=[_pins(plan, who, group) for who in group],
            shifts=[plan.shifts[who] for who in group],
            bends=[plan.bends[who] for who in group],
            partner_ratio=plan.ratio,
            tuning=_TUNED,
            progress=advance,
        )
        results |= dict(zip(group, made, strict=True))
    return [results[who] for who in range(len(pairings))], plan.closing


def _pins(plan: Plan, who: int, group: list[int]) -> Record:
    """(frames, any number) of `EDIT`: a body's near misses. The solver knows only its group."""
    pins = [
        edits_of(1.0 + plan.closing[who, other], rows_of(place)[:PARTS])
        for place, other in enumerate(group)
        if (who, other) in plan.closing
    ]
    return np.hstack([np.zeros((len(plan.shifts[who]), 1), EDIT), *pins])
