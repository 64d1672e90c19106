"""The contact method on a whole clip: the solver's step, with look-ahead.

The first pass runs as it would live. Its correction is smoothed, solved again and smoothed again.
These drafts need only 24 to 47 frames a second; a last pass puts their correction on every frame.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import HAND, SIDE
from jostle._contact.lookahead import smoothed, upsampled
from jostle._contact.pairing import Pairing
from jostle._contact.performer_girth import inflation_from
from jostle._contact.rotation_copy import bone_span
from jostle._contact.solver.dofs import DOFS, plan_joints
from jostle._contact.solver.frames import Frames
from jostle._contact.solver.relations import FINGERTIP_PAIRS
from jostle._contact.solver.state import FAR, FLOOR, SOLVER, STIFFNESS
from jostle._contact.solver.step import FINISH, GUIDED, LIVE, solve_frames
from jostle._contact.solver.tuning import Tuning
from jostle._core import series
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.vec import Record

_DRAFT_FPS = 23.9
_DRAFTS = 2
_FINISH_COST = 0.2  # of a frame of the last pass, against a draft's, for reporting progress
_EMPTY = np.zeros((0, 1, 1), np.float32)
TUNED = Tuning()

Advance: TypeAlias = Callable[[float], None]


def keep_contacts(
    pairing: Pairing,
    emphasis: Floats | None = None,
    progress: Callable[[float], None] | None = None,
) -> Clip:
    """The clip on the character with its touches kept.

    `emphasis` is the solver's field of that name for every frame.
    """
    solver, (every, rows) = make_solver(pairing), draft_rows(pairing.clip)
    fps = pairing.clip.fps / every
    advance = progress_meter(_DRAFTS * len(rows), pairing.clip.frames, progress)
    guides = None
    for number in range(_DRAFTS):
        draft = frames_for(pairing, rows, guides, emphasis)
        run(solver.copy(), draft, fps, GUIDED if number else LIVE, advance)
        guides = smoothed(draft.corrections, draft.stiffness, fps, TUNED)
        if number == 0 and pairing.guessed_body:
            solver["inflation"] = inflation_from(draft.gaps[..., 0], fps)
    assert guides is not None
    return finish(solver, pairing, upsampled(guides, every, pairing.clip.frames), advance, emphasis)


def draft_rows(clip: Clip) -> tuple[int, Ints]:
    """The step between a draft's frames, and those frames. They reach the last, or hold it."""
    every = max(1, int(clip.fps / _DRAFT_FPS))
    return every, np.minimum(np.arange(0, clip.frames + every - 1, every), clip.frames - 1)


def progress_meter(
    drafted: float, finished: int, progress: Callable[[float], None] | None
) -> Advance:
    """Something to tell of frames done, out of so many in drafts and in last passes."""
    work, done = drafted + _FINISH_COST * finished, 0.0

    def advance(frames: float) -> None:
        nonlocal done
        done += frames
        if progress is not None:
            progress(min(done / work, 1.0))

    return advance


def make_solver(pairing: Pairing) -> Record:
    """A one-element array of `SOLVER`, ready for its first frame. Both bodies need a skin."""
    solvers = np.zeros(1, SOLVER)
    solver, target = solvers[0], pairing.character.armature
    solver["tuning"] = tuple(TUNED)
    solver["copy"] = pairing.copy[0]
    solver["source_proxy"] = pairing.performer.proxy
    solver["target_proxy"] = pairing.character.proxy
    solver["ego"]["gap"][:] = solver["target_gap"][:] = solver["partner_gap"][:] = FAR
    solver["hands"]["parts"] = HAND, HAND + SIDE
    solver["emphasis"][:] = 1.0
    solver["legs"] = solver["whole_hands"] = True
    solver["plants"]["arm_length"] = bone_span(target, slots.UPPER_ARM)
    plan_joints(solver["joints"], target)
    sides, fingers = FINGERTIP_PAIRS[:, ::2], FINGERTIP_PAIRS[:, 1::2]
    knuckles = slots.FINGERS + slots.HAND_SLOTS * sides + 3 * fingers
    watched = solver["copy"]["tracked"][knuckles] & target.record["real"][knuckles]
    solver["tips"]["watched"] = watched.all(axis=1)
    return solvers


def frames_for(
    pairing: Pairing,
    rows: Ints,
    guides: Floats | None = None,
    emphasis: Floats | None = None,
    shift: Floats | None = None,
) -> Frames:
    """A draft's arrays, for some of the clip's frames. `guides` is for those rows alone."""
    clip, count = pairing.clip, len(rows)
    result = pairing.blank_result(count)
    return Frames(
        clip.rotations[rows],
        clip.translations[rows],
        result.rotations,
        result.translations,
        np.zeros((count, DOFS), np.float32) if guides is None else guides,
        _EMPTY if emphasis is None else emphasis[rows],
        _EMPTY if shift is None else shift[rows],
        np.zeros((count, STIFFNESS), np.float32),
        np.zeros((count, 2, FLOOR + 1, 2), np.float32),
    )


def finish(
    solver: Record,
    pairing: Pairing,
    guides: Floats,
    advance: Advance,
    emphasis: Floats | None = None,
    shift: Floats | None = None,
) -> Clip:
    """The last pass, which puts a correction on every frame and plants the feet."""
    clip, result = pairing.clip, pairing.blank_result(pairing.clip.frames)
    frames = frames_for(pairing, np.arange(0))._replace(
        rotations=clip.rotations,
        translations=clip.translations,
        turns=result.rotations,
        places=result.translations,
        corrections=guides,
        emphasis=_EMPTY if emphasis is None else emphasis,
        shift=_EMPTY if shift is None else shift,
    )
    run(solver, frames, clip.fps, FINISH, lambda count: advance(_FINISH_COST * count))
    return result


def blocks(count: int, advance: Advance) -> Iterator[slice]:
    """Frames in runs short enough to report progress, and to heed an interrupt."""
    for block in series.blocks(count):
        yield block
        advance(block.stop - block.start)


def run(solver: Record, frames: Frames, fps: float, mode: int, advance: Advance) -> None:
    for block in blocks(len(frames.rotations), advance):
        solve_frames(solver, 1.0 / fps, mode, frames.rows(block))
