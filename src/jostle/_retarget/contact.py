"""The contact method on a whole clip: the solver's step, with look-ahead.

The first pass runs as it would live. Its correction is smoothed, solved again and smoothed again.
These drafts need only 24 to 47 frames a second; a last pass puts their correction on every frame.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from jostle._body import armature as slots
from jostle._retarget.direct import bone_span
from jostle._retarget.girth import swell_from
from jostle._retarget.lookahead import smoothed, spread
from jostle._retarget.pairing import Pairing
from jostle._retarget.solver.freedoms import FREEDOMS, plan_joints
from jostle._retarget.solver.relations import FINGERTIP_PAIRS
from jostle._retarget.solver.state import FAR, FLOOR, SOLVER, STIFFNESS
from jostle._retarget.solver.step import FINISH, GUIDED, LIVE, solve_frames
from jostle._retarget.solver.tuning import Tuning
from jostle._retarget.touches import touches_in
from jostle._rig.arrays import Floats
from jostle._rig.clip import Clip
from jostle._rig.vec import Record

_DRAFT_FPS = 23.9
_DRAFTS = 2
_FINISH_COST = 0.2  # of a frame of the last pass, against a draft's, for reporting progress
_BLOCK_FRAMES = 512
TUNED = Tuning()


@dataclass(frozen=True, eq=False)
class Pass:
    """One run of the solver through a clip."""

    clip: Clip
    corrections: Floats
    """(frames, freedoms)."""
    stiffness: Floats
    gaps: Floats
    """(frames, hand, surface, performer or character), in body heights."""


def keep_contacts(
    pairing: Pairing,
    emphasis: Floats | None = None,
    progress: Callable[[float], None] | None = None,
) -> Clip:
    """The clip on the character with its touches kept, and listed.

    `emphasis` is the solver's field of that name for every frame.
    """
    clip, solver = pairing.clip, make_solver(pairing)
    every = max(1, int(clip.fps / _DRAFT_FPS))
    # Drafts reach the last frame, or hold it.
    frames = np.minimum(np.arange(0, clip.frames + every - 1, every), clip.frames - 1)
    thinned = replace(
        clip,
        fps=clip.fps / every,
        rotations=clip.rotations[frames],
        translations=clip.translations[frames],
    )
    work, done = _DRAFTS * len(frames) + _FINISH_COST * clip.frames, 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        if progress is not None:
            progress(min(done / work, 1.0))

    guides = None
    for number in range(_DRAFTS):
        draft = run(
            solver.copy(),
            replace(pairing, clip=thinned),
            GUIDED if number else LIVE,
            guides,
            None if emphasis is None else emphasis[frames],
            advance,
        )
        guides = smoothed(draft.corrections, draft.stiffness, thinned.fps, TUNED)
        if number == 0 and pairing.guessed_body:
            solver["swell"] = swell_from(draft.gaps[..., 0], thinned.fps)
    assert guides is not None
    guides = spread(guides, every, clip.frames)
    final = run(solver, pairing, FINISH, guides, emphasis, lambda n: advance(_FINISH_COST * n))
    height_m = pairing.character.armature.height_m
    touches = touches_in(draft.gaps, thinned.fps, height_m, clip.duration_s)
    return replace(final.clip, touches=touches)


def make_solver(pairing: Pairing) -> Record:
    """A one-element array of `SOLVER`, ready for its first frame. Both bodies need a skin."""
    solvers = np.zeros(1, SOLVER)
    solver, target = solvers[0], pairing.character.armature
    solver["tuning"] = tuple(TUNED)
    solver["copy"] = pairing.copy[0]
    solver["source_proxy"] = pairing.performer.proxy
    solver["target_proxy"] = pairing.character.proxy
    solver["felt"]["gap"][:] = solver["reached"][:] = FAR
    solver["emphasis"][:] = 1.0
    solver["plants"]["arm_length"] = bone_span(target, slots.UPPER_ARM)
    plan_joints(solver["joints"], target)
    sides, fingers = FINGERTIP_PAIRS[:, ::2], FINGERTIP_PAIRS[:, 1::2]
    knuckles = slots.FINGERS + slots.HAND_SLOTS * sides + 3 * fingers
    watched = solver["copy"]["tracked"][knuckles] & target.record["real"][knuckles]
    solver["hands"]["tips_watched"] = watched.all(axis=1)
    return solvers


def run(
    solver: Record,
    pairing: Pairing,
    mode: int = LIVE,
    guides: Floats | None = None,
    emphasis: Floats | None = None,
    advance: Callable[[float], None] = lambda frames: None,
) -> Pass:
    """Step a solver through a clip. `guides` is overwritten with the corrections found."""
    clip, result = pairing.clip, pairing.blank_result()
    recorded = 0 if mode == FINISH else clip.frames
    corrections = np.zeros((clip.frames, FREEDOMS), np.float32) if guides is None else guides
    stiffness = np.zeros((recorded, STIFFNESS), np.float32)
    gaps = np.zeros((recorded, 2, FLOOR + 1, 2), np.float32)
    emphasis = np.zeros((0, 2, FLOOR + 1), np.float32) if emphasis is None else emphasis
    arrays = (clip.rotations, clip.translations, emphasis, result.rotations, result.translations)
    for start in range(0, clip.frames, _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        rows = (array[block] for array in (*arrays, corrections, stiffness, gaps))
        solve_frames(solver, 1.0 / clip.fps, mode, *rows)
        advance(len(corrections[block]))
    return Pass(result, corrections, stiffness, gaps)
