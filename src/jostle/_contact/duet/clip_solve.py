"""The contact method for two: plan the spacing, then draft, smooth and finish as for one."""

from collections.abc import Callable, Sequence

import numpy as np

from jostle._body.proxy.layout import PARTS
from jostle._contact import clip_solve
from jostle._contact.duet.near_misses import Closing
from jostle._contact.duet.plan import plan_together
from jostle._contact.pairing import Pairing
from jostle._contact.solver.edits import EDIT, edits_of
from jostle._contact.solver.surfaces import rows_of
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

Pairings = Sequence[Pairing]
"""With skins, a floor at y = 0, and clips of one rate and length."""


def keep_contacts_together(
    pairings: Pairings, close_m: float = 0.0, progress: Callable[[float], None] | None = None
) -> tuple[list[Clip], Closing]:
    """Both clips, with their own touches and those on each other kept.

    Near misses of up to `close_m` between the performers become touches. Those come second.
    """
    plan, frames = plan_together(pairings, close_m), pairings[0].clip.frames
    edits = [np.zeros((frames, 1), EDIT) for _ in pairings]
    for (who, other), shares in plan.closing.items():
        edits[who] = np.hstack([edits[who], edits_of(1.0 + shares, rows_of(other)[:PARTS])])
    results = clip_solve.keep_contacts(
        pairings,
        edits=edits,
        shifts=plan.shifts,
        partner_ratio=plan.ratio,
        tuning=_TUNED,
        progress=progress,
    )
    return results, plan.closing
