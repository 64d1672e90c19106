"""The contact method on a whole clip: the solver's step, with look-ahead."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jostle._body import armature as slots
from jostle._body.mannequin import dress
from jostle._body.proxy.fit import fit_proxy
from jostle._body.proxy.layout import PARTS
from jostle._retarget.direct import bone_span
from jostle._retarget.pairing import Pairing, copied, pair
from jostle._retarget.solver.freedoms import ARM_FREEDOMS, ARMS, FREEDOMS, HOLD, STAGE_START, plan_joints
from jostle._retarget.lookahead import blurred, spread, steadied
from jostle._retarget.solver.relations import FINGERTIP_PAIRS
from jostle._retarget.solver.state import FAR, SOLVER
from jostle._retarget.solver.step import solve_frames
from jostle._retarget.solver.tuning import Tuning
from jostle._retarget.touches import Touch
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.clip import Clip
from jostle._rig.vec import Record

_DRAFT_FPS = 24.0
_DRAFTS = 2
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
    performer: Character,
    clip: Clip,
    character: Character,
    floor_m: float,
    source_body: Character | None = None,
    progress: object = None,
) -> tuple[Clip, tuple[Touch, ...]]:
    """The clip on the character with its touches kept, and the touches."""
    if source_body is not None:
        clip = copied(pair(performer, clip, source_body, floor_m))
        performer, floor_m = source_body, 0.0
    pairing = pair(_with_skin(performer), clip, _with_skin(character), floor_m)
    solver = make_solver(pairing, TUNED)

    every = max(1, int(clip.fps / _DRAFT_FPS))
    draft = replace(pairing, clip=_thinned(pairing.clip, every))
    guides = None
    arms = slice(*STAGE_START[ARMS : ARMS + 2])
    solver["guide_weight"] = (TUNED.guide_weight, TUNED.arm_guide_weight, TUNED.guide_weight)
    for _ in range(_DRAFTS):
        done = run(solver.copy(), draft, guides)
        guides = blurred(done.corrections, TUNED.smoothing_s * draft.clip.fps)
        inertia = HOLD[arms] * (TUNED.steady_s * draft.clip.fps) ** 4
        guides[:, arms] = steadied(done.corrections[:, arms], done.stiffness, inertia)
    solver["guide_weight"][0, ARMS] = TUNED.final_guide_weight
    done = run(solver, pairing, spread(guides, every, clip.frames))
    return done.clip, ()


def make_solver(pairing: Pairing, tuning: Tuning) -> Record:
    """A one-element array of `SOLVER`, ready for its first frame. Both bodies need a skin."""
    solvers = np.zeros(1, SOLVER)
    solver = solvers[0]
    solver["tuning"] = tuple(tuning)
    solver["copy"] = pairing.copy[0]
    solver["source_proxy"] = fit_proxy(pairing.performer, pairing.source)
    solver["target_proxy"] = fit_proxy(pairing.character, pairing.target)
    solver["felt"]["gap"][:] = solver["reached"][:] = FAR
    solver["plants"]["arm_length"] = bone_span(pairing.target, slots.UPPER_ARM)
    plan_joints(solver["joints"], pairing.target)
    knuckles = (
        slots.FINGERS + slots.HAND_SLOTS * FINGERTIP_PAIRS[:, ::2] + 3 * FINGERTIP_PAIRS[:, 1::2]
    )
    watched = solver["copy"]["tracked"][knuckles] & pairing.target.record["real"][knuckles]
    solver["hands"]["tips_watched"] = watched.all(axis=1)
    return solvers


def run(solver: Record, pairing: Pairing, guides: Floats | None = None) -> Pass:
    """Step a solver through a clip: as it would run live, or holding to a guide for each frame."""
    clip, result = pairing.clip, pairing.blank_result()
    corrections = np.zeros((clip.frames, FREEDOMS), dtype=np.float32)
    gaps = np.zeros((clip.frames, 2, PARTS + 1, 2), dtype=np.float32)
    stiffness = np.zeros((clip.frames, ARM_FREEDOMS, ARM_FREEDOMS), dtype=np.float32)
    solver["guided"] = guides is not None
    guides = corrections[:0] if guides is None else guides
    tracks = (clip.rotations, clip.translations, guides, result.rotations, result.translations)
    for start in range(0, clip.frames, _BLOCK_FRAMES):
        blocks = (array[start : start + _BLOCK_FRAMES] for array in (*tracks, corrections, stiffness, gaps))
        solve_frames(solver, 1.0 / clip.fps, *blocks)
    return Pass(result, corrections, stiffness, gaps)


def _with_skin(character: Character) -> Character:
    return character if character.meshes else dress(character)


def _thinned(clip: Clip, every: int) -> Clip:
    return replace(
        clip,
        fps=clip.fps / every,
        rotations=np.ascontiguousarray(clip.rotations[::every]),
        translations=np.ascontiguousarray(clip.translations[::every]),
    )


