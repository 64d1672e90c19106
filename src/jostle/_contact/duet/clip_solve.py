"""The contact method for two: plan the spacing, then draft, smooth and finish as for one."""

from collections.abc import Callable, Sequence

import numpy as np

from jostle._body.proxy.layout import HAND, PARTS, SIDE
from jostle._contact import clip_solve
from jostle._contact.duet.near_misses import Closing
from jostle._contact.duet.plan import plan_together
from jostle._contact.lookahead import smoothed, upsampled
from jostle._contact.pairing import Pairing
from jostle._contact.performer_girth import inflation_from
from jostle._contact.solver.pair_step import solve_together
from jostle._contact.solver.state import FAR, FLOOR, HAND_PAIR
from jostle._contact.solver.step import GUIDED, LIVE
from jostle._contact.solver.tuning import Tuning
from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.vec import Record

_DRAFTS = 4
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
)
_COST = 3.0  # of a frame of two bodies against a frame of one, for reporting progress
_LENGTHS = ("probe_offset", "probe_radius", "extent", "hand_length")

Pairings = Sequence[Pairing]
"""With skins, a floor at y = 0, and clips of one rate and length."""


def keep_contacts_together(
    pairings: Pairings, close_m: float = 0.0, progress: Callable[[float], None] | None = None
) -> tuple[list[Clip], Closing]:
    """Both clips, with their own touches and those on each other kept.

    Near misses of up to `close_m` between the performers become touches. Those come second.
    """
    if len(pairings) != 2:
        raise JostleError("the contact method takes two people; give two")
    clip, plan = pairings[0].clip, plan_together(pairings, close_m)
    every, rows = clip_solve.draft_rows(clip)
    shifts, fps = plan.shifts, clip.fps / every
    pins = np.ones((2, len(rows), 2, FLOOR + 1), np.float32)
    for (who, _), shares in plan.closing.items():
        pins[who, ..., :PARTS] += shares[rows]

    solvers = np.concatenate([clip_solve.make_solver(pairing) for pairing in pairings])
    solvers["tuning"] = tuple(_TUNED)
    advance = clip_solve.progress_meter(_COST * _DRAFTS * len(rows), 2 * clip.frames, progress)
    guides: list[Floats | None] = [None, None]
    for number in range(_DRAFTS):
        drafts = [
            clip_solve.frames_for(pairings[w], rows, guides[w], None, shifts[w]) for w in (0, 1)
        ]
        state = solvers.copy(), _views(solvers, pairings, plan.ratio), _hand_pairs()
        for block in clip_solve.blocks(len(rows), lambda count: advance(_COST * count)):
            solve_together(
                *state,
                1.0 / fps,
                GUIDED if number else LIVE,
                (drafts[0].rows(block), drafts[1].rows(block)),
                (pins[0, block], pins[1, block]),
            )
        smooth = [smoothed(d.corrections, d.stiffness, fps, _TUNED) for d in drafts]
        guides = [*smooth]
        for who, draft in enumerate(drafts):
            if number == 0 and pairings[who].guessed_body:
                solvers["inflation"][who] = inflation_from(draft.gaps[..., 0], fps)

    results = []
    for who, pairing in enumerate(pairings):
        guide = upsampled(smooth[who], every, clip.frames)
        made = clip_solve.finish(solvers[who : who + 1], pairing, guide, advance, None, shifts[who])
        results.append(made)
    return results, plan.closing


def _views(solvers: Record, pairings: Pairings, ratio: float) -> Record:
    """What each body sees of the other: the other's block, in its own body heights."""
    views = solvers[::-1].copy()
    for view, ours, theirs in zip(views, pairings, pairings[::-1], strict=True):
        performer_m, character_m = (f.armature.height_m for f in (ours.performer, ours.character))
        source_scale = theirs.performer.armature.height_m / performer_m
        target_scale = theirs.character.armature.height_m / character_m
        for name, size in (("source", source_scale), ("target", target_scale)):
            view["partner"][f"{name}_scale"] = size
            view[f"{name}_proxy"]["run_values"][:3] *= size
            for field in _LENGTHS:
                view[f"{name}_proxy"][field] *= size
        view["inflation"] *= source_scale
        view["plants"]["arm_length"] *= target_scale
        view["partner"]["ratio"] = ratio * performer_m / character_m
    return views


def _hand_pairs() -> Record:
    hand_pairs = np.zeros((2, 4), HAND_PAIR)
    hand_pairs["parts"] = [
        (HAND + ours, HAND + theirs) for ours in (0, SIDE) for theirs in (0, SIDE)
    ]
    hand_pairs["gap"] = FAR
    return hand_pairs
