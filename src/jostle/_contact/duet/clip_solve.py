"""The contact method for two: plan the spacing, then draft, smooth and finish as for one."""

from collections.abc import Callable

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import HAND, PARTS, SIDE
from jostle._contact import clip_solve
from jostle._contact.duet.near_misses import near_misses
from jostle._contact.duet.spacing import Couple, common_scale, plan_spacing
from jostle._contact.duet.spheres import spheres_of
from jostle._contact.lookahead import smoothed, upsampled
from jostle._contact.pairing import Pairing, copied
from jostle._contact.performer_girth import inflation_from
from jostle._contact.rotation_copy import bone_span
from jostle._contact.solver.pair_step import solve_together
from jostle._contact.solver.state import FAR, FLOOR, HAND_PAIR
from jostle._contact.solver.step import GUIDED, LIVE
from jostle._contact.solver.tuning import Tuning
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.clip import Clip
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
_GUESSED_REACH = 0.07  # body heights by which two bare skeletons' guessed hands may fall short
_COST = 3.0  # of a frame of two bodies against a frame of one, for reporting progress
_LENGTHS = ("probe_offset", "probe_radius", "extent", "hand_length")

Pairings = tuple[Pairing, Pairing]
"""With skins, a floor at y = 0, and clips of one rate and length."""


def copied_together(pairings: Pairings, *, fixed: bool = False) -> list[Clip]:
    """Rotation copies whose travel has one scale, so that the two stay with each other.

    Unlike legs then slide. With `fixed` they do not: each body keeps one shift, which is right
    where the two are nearest.
    """
    copies = [copied(pairing) for pairing in pairings]
    couple = _couple(pairings, copies, np.arange(copies[0].frames), 1)
    shifts = common_scale(couple)
    if fixed:
        a, b = couple.performers
        shifts[:] = shifts[np.linalg.norm(a.pelvis - b.pelvis, axis=1).argmin()]
    for who, clip in enumerate(copies):
        clip.translations[:, 0] += quat.rotate(
            pairings[who].copy[0]["writer"]["before"][0], shifts[:, who]
        )
    return copies


def keep_contacts_together(
    pairings: Pairings, close_m: float = 0.0, progress: Callable[[float], None] | None = None
) -> tuple[list[Clip], Bools]:
    """Both clips, with their own touches and those on each other kept.

    Near misses of up to `close_m` between the performers become touches. Those come second:
    (frames, body, hand, partner's part), true where a gap is wholly closed.
    """
    clip = pairings[0].clip
    every, rows = clip_solve.draft_rows(clip)
    couple = _couple(pairings, [copied(pairing) for pairing in pairings], rows, every)
    closing: Floats = np.zeros((len(rows), 2, 2, PARTS))
    if close_m > 0.0:
        closing = near_misses(couple.performers, close_m)
    elif any(pairing.guessed_body for pairing in pairings):
        hands, within_m = [HAND, HAND + SIDE], _GUESSED_REACH * couple.performers[0].height_m
        closing[..., hands] = near_misses(couple.performers, within_m)[..., hands]
    plan = plan_spacing(couple, closing)
    heights = [pairing.character.armature.height_m for pairing in pairings]
    shifts = [
        upsampled(
            (plan[:, who] / heights[who]).reshape(-1, 9).astype(np.float32), every, clip.frames
        )
        for who in range(2)
    ]
    shifts = [shift.reshape(-1, 3, 3) for shift in shifts]
    pins = np.ones((2, len(rows), 2, FLOOR + 1), np.float32)
    pins[..., :PARTS] += closing.swapaxes(0, 1)

    solvers = np.concatenate([clip_solve.make_solver(pairing) for pairing in pairings])
    solvers["tuning"] = tuple(_TUNED)
    advance = clip_solve.progress_meter(_COST * _DRAFTS * len(rows), 2 * clip.frames, progress)
    guides: list[Floats | None] = [None, None]
    for number in range(_DRAFTS):
        drafts = [
            clip_solve.frames_for(pairings[w], rows, guides[w], None, shifts[w]) for w in (0, 1)
        ]
        state = solvers.copy(), _views(solvers, pairings, couple.ratio), _hand_pairs()
        for block in clip_solve.blocks(len(rows), lambda count: advance(_COST * count)):
            solve_together(
                *state,
                1.0 / couple.fps,
                GUIDED if number else LIVE,
                (drafts[0].rows(block), drafts[1].rows(block)),
                (pins[0, block], pins[1, block]),
            )
        smooth = [smoothed(d.corrections, d.stiffness, couple.fps, _TUNED) for d in drafts]
        guides = [*smooth]
        for who, draft in enumerate(drafts):
            if number == 0 and pairings[who].guessed_body:
                solvers["inflation"][who] = inflation_from(draft.gaps[..., 0], couple.fps)

    results = []
    for who, pairing in enumerate(pairings):
        guide = upsampled(smooth[who], every, clip.frames)
        made = clip_solve.finish(solvers[who : who + 1], pairing, guide, advance, None, shifts[who])
        results.append(made)
    return results, (closing >= 1.0)[np.rint(np.arange(clip.frames) / every).astype(np.int64)]


def _couple(pairings: Pairings, copies: list[Clip], rows: Ints, every: int) -> Couple:
    performers, characters, legs = [], [], []
    for pairing, copy in zip(pairings, copies, strict=True):
        performers.append(spheres_of(pairing.performer, pairing.clip, rows))
        characters.append(spheres_of(pairing.character, copy, rows))
        bodies = pairing.character.armature, pairing.performer.armature
        ours, theirs = (bone_span(body, slots.THIGH) * body.height_m for body in bodies)
        legs.append(ours / theirs)
    return Couple(
        (performers[0], performers[1]),
        (characters[0], characters[1]),
        float(np.sqrt(legs[0] * legs[1])),
        pairings[0].clip.fps / every,
    )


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
