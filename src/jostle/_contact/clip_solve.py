"""The contact method on whole clips: the solver's step, with look-ahead.

A survey reads the contacts backwards, so that each is decided from its whole interval. The first
draft runs as it would live, but with soft skins, so that no limb gets stuck behind anything. Its
correction is smoothed, and each later draft starts every frame from the one before. So a frame does
not depend on the way there. These passes need only 24 to 47 frames a second; a last one puts their
correction on every frame.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from jostle._body.proxy.layout import HEAD, SIDE, TORSO, UPPER_ARM
from jostle._contact.lookahead import blurred, landings, smoothed, speeds_of, upsampled
from jostle._contact.pairing import Pairing
from jostle._contact.performer_girth import inflation_from
from jostle._contact.solver.contacts import FORESIGHT
from jostle._contact.solver.directed_terms import DIRECTION
from jostle._contact.solver.dofs import DOFS
from jostle._contact.solver.edits import EDIT
from jostle._contact.solver.frames import Frames
from jostle._contact.solver.relations import FLOOR
from jostle._contact.solver.route import level_route
from jostle._contact.solver.state import ANKLES, ELBOWS, FOLLOWED, STIFFNESS, TRUNK, WRISTS
from jostle._contact.solver.step import FINISH, GUIDED, LIVE, SURVEY, solve_frames
from jostle._contact.solver.surfaces import PERFORMER
from jostle._contact.solver.tuning import Tuning
from jostle._contact.solver_setup import state_for
from jostle._contact.world.room import Room
from jostle._core import series
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.following import followed
from jostle._core.solid_queries import placements_of
from jostle._core.solids import Solids, no_solids
from jostle._core.vec import Record

_COST = {SURVEY: 0.3, LIVE: 1.0, GUIDED: 1.0, FINISH: 0.15}  # of a frame, for reporting progress
TUNED = Tuning()

Advance: TypeAlias = Callable[[float], None]
Keep: TypeAlias = Callable[..., list[Clip]]
"""`keep_contacts`, with some of its arguments bound."""
Among: TypeAlias = Callable[[Keep, Sequence[int]], Keep]
"""Binds those that come of a set, for some of a take's bodies."""


def keep_contacts(
    pairings: Sequence[Pairing],
    *,
    edits: Sequence[Record] | None = None,
    directions: Sequence[Record] | None = None,
    shifts: Sequence[Floats] | None = None,
    bends: Sequence[Floats] | None = None,
    room: Room | None = None,
    times_s: Floats | None = None,
    held: Sequence[int] = (),
    partner_ratio: float = 1.0,
    tuning: Tuning | None = None,
    progress: Callable[[float], None] | None = None,
) -> list[Clip]:
    """Each clip on its character, with its own touches and those on the others kept.

    Args:
        pairings: With skins, and clips of one rate and length.
        edits: For each body, (frames, any number) of `EDIT`.
        directions: For each body, (frames, 1) of `DIRECTION`, or (frames, 0) if it has none.
        shifts: For each body, (frames, 3, 3): the solver's `shift`.
        bends: For each body, (frames, slots before the fingers, 3): the solver's `bend`.
        room: The set, and `times_s` each frame's time on its clock; by default from 0.
        held: The bodies that keep their rotation copy, as surfaces for the others.
        partner_ratio: Of distances between the characters to those between the performers.
    """
    tuning, clip = tuning or TUNED, pairings[0].clip
    state, (every, rows) = state_for(pairings, tuning, partner_ratio), draft_rows(clip, tuning)
    state["bodies"]["dwell"], fps, drafts = tuning.dwell, clip.fps / every, int(tuning.drafts)
    state["bodies"]["is_held"][list(held)] = True
    work = (_COST[SURVEY] + drafts) * len(rows) + _COST[FINISH] * clip.frames
    advance = _progress_meter(work, progress)

    draft = with_records(frames_for(pairings, rows, edits, shifts, bends, directions))
    solids, routes = no_solids(), None
    if room:
        from jostle._contact.world.bearings import Furnished
        from jostle._contact.world.route import plan_routes, routes_in_every_frame

        times_s = np.arange(clip.frames) / clip.fps if times_s is None else times_s
        placements = room.placements(times_s[rows if room.moves else rows[:1]])
        solids, draft = room.solids, draft._replace(placements=placements)

        def planted(route: Record) -> list[Clip]:
            frames = frames_for(pairings, rows, None, shifts, bends)._replace(route=route)
            run(state.copy(), frames, fps, FINISH, lambda _: None)
            return [_result(pairing, frames, body) for body, pairing in enumerate(pairings)]

        draft = draft._replace(
            route=plan_routes(pairings, rows, fps, Furnished(solids, draft.placements), planted)
        )
        routes = routes_in_every_frame(draft.route, every, clip.frames)
    survey = state.copy()
    run(survey, draft, fps, SURVEY, advance, solids)
    state["bodies"]["hands"]["is_captured"] = survey["bodies"]["hands"]["is_captured"]
    for body, pairing in enumerate(pairings):
        if pairing.guessed_body:
            gaps = draft.gaps[:, body, ..., PERFORMER]
            state["bodies"]["inflation"][body] = inflation_from(gaps, fps)
    solved = sorted(set(range(len(pairings))).difference(held))
    aside = np.zeros((len(rows), len(pairings), 3, 3), np.float32)
    for number in range(drafts):
        own, is_slipping = state.copy(), number == 1 < drafts - 1
        if number == 0:
            _soften(own["bodies"], tuning.first_clearance)
        elif is_slipping:
            own["bodies"]["tuning"]["most_level_weight"] = tuning.slipping_weight
        run(own, draft, fps, GUIDED if number else LIVE, advance, solids)
        for body in solved:
            speeds = speeds_of(draft.followed[:, body], fps)
            arms = _arm_delays(speeds, draft, body, fps, tuning)
            values, stiffness = draft.corrections[:, body], draft.stiffness[:, body]
            values[:] = smoothed(values, stiffness, arms, fps, tuning)
            for foot in range(2 * is_slipping):
                slip, speed = draft.slip[:, body, foot, ::2], speeds[:, ANKLES + foot]
                aside[:, body, 1 + foot, ::2] = _foot_room(slip, speed, fps, tuning)
        if is_slipping:
            draft = draft._replace(shift=aside + draft.shift if shifts else aside)

    guides = upsampled(draft.corrections.reshape(len(rows), -1), every, clip.frames)
    del draft
    frames = frames_for(pairings, slice(None), edits, shifts, bends, directions)
    aside = upsampled(aside.reshape(len(rows), -1), every, clip.frames).reshape(
        -1, *aside.shape[1:]
    )
    frames = frames._replace(
        corrections=guides.reshape(frames.corrections.shape),
        shift=aside + frames.shift if shifts else aside,
        route=frames.route if routes is None else routes,
    )
    run(state, frames, clip.fps, FINISH, advance)
    return [_result(pairing, frames, body) for body, pairing in enumerate(pairings)]


def _soften(bodies: Record, share: float) -> None:
    """Let limbs pass through skins. An upper arm never has to, and would be wedged there."""
    bodies["tuning"]["clearance_weight"] *= share
    for arm in (UPPER_ARM, UPPER_ARM + SIDE):
        bodies["relations"]["clearance"][:, :, arm, [TORSO, HEAD]] /= share


def _arm_delays(speeds: Floats, draft: Frames, body: int, fps: float, tuning: Tuning) -> Floats:
    """(frames, 2): the seconds that each arm's correction takes to change.

    That is long while the arm, the head and the hips rest, unless an edit moves the arm.
    """
    arms = 0.5 * (speeds[:, WRISTS:ELBOWS] + speeds[:, ELBOWS : ELBOWS + 2])
    arms += 0.5 * speeds[:, TRUNK:].sum(axis=1, keepdims=True)
    delays_s = 1.0 / (arms / tuning.rest_travel + 1.0 / tuning.rest_s)
    reach = round(tuning.pause_s * fps)
    strays = series.strays(draft.followed[:, body], reach)
    strays = np.maximum(strays[:, WRISTS:ELBOWS], strays[:, TRUNK:].max(axis=1, keepdims=True))
    strays = np.pad(np.nan_to_num(strays, nan=1.0), ((reach - 1, 0), (0, 0)), constant_values=1.0)
    least = np.lib.stride_tricks.sliding_window_view(strays, reach, axis=0).min(axis=-1)
    paused = np.clip((tuning.not_paused - least) / (tuning.not_paused - tuning.paused), 0.0, 1.0)
    delays_s = np.maximum(delays_s, paused**2 * tuning.paused_s)
    # It lets go gently, or the arm would set off with a jolt.
    gently = np.exp(blurred(np.log(delays_s + 1.0 / fps), tuning.waking_s * fps)) - 1.0 / fps
    delays_s = np.maximum(gently, 0.0)
    for asked in (draft.edits, draft.direction):
        if len(asked):
            delays_s[:-1][(asked[1:, body] != asked[:-1, body]).any(axis=1)] = 0.0
    return np.asarray(delays_s)


def _foot_room(slip: Floats, speed: Floats, fps: float, tuning: Tuning) -> Floats:
    """(frames, 2): where to put a foot down, so that it need not slip. The worst moments count."""
    size = np.linalg.norm(slip, axis=1) / tuning.plant_delta
    beyond = slip * (1.0 - 0.5 / np.maximum(size, 0.5))[:, None]
    return landings(beyond, 1.0 + size**2, speed, fps, tuning)


def draft_rows(clip: Clip, tuning: Tuning = TUNED) -> tuple[int, Ints]:
    """The step between a draft's frames, and those frames. They reach the last, or hold it."""
    every = max(1, int(clip.fps / tuning.draft_fps))
    return every, np.minimum(np.arange(0, clip.frames + every - 1, every), clip.frames - 1)


def _progress_meter(work: float, progress: Callable[[float], None] | None) -> Advance:
    done = 0.0

    def advance(more: float) -> None:
        nonlocal done
        done += more
        if progress is not None:
            progress(min(round(done / work, 9), 1.0))

    return advance


def frames_for(
    pairings: Sequence[Pairing],
    rows: Ints | slice,
    edits: Sequence[Record] | None = None,
    shifts: Sequence[Floats] | None = None,
    bends: Sequence[Floats] | None = None,
    directions: Sequence[Record] | None = None,
) -> Frames:
    """A pass's arrays, for some of the clips' frames."""
    rotations = _side_by_side([pairing.clip.rotations[rows] for pairing in pairings])
    shape, driven = rotations.shape[:2], max(len(pairing.driven) for pairing in pairings)
    no_edits, no_shifts = [np.zeros((0, 1), EDIT)], [np.zeros((0, 3, 3), np.float32)]
    undirected = [np.zeros((0, 1), DIRECTION)]

    def unkept(axes: int) -> Floats:
        return np.zeros((0,) * axes, np.float32)

    return Frames(
        rotations,
        _side_by_side([pairing.clip.translations[rows] for pairing in pairings]),
        np.zeros((*shape, driven, 4), np.float32),
        np.zeros((*shape, 1, 3), np.float32),
        np.zeros((*shape, DOFS), np.float32),
        _side_by_side([each[rows] for each in edits] if edits else no_edits),
        _side_by_side([each[rows] for each in directions] if directions else undirected),
        _side_by_side([each[rows] for each in shifts] if shifts else no_shifts),
        _side_by_side([each[rows] for each in bends] if bends else no_shifts),
        level_route(0, 0),
        foresight=unkept(3),
        stiffness=unkept(3),
        gaps=unkept(5),
        placements=placements_of(1, 2, 0),
        followed=unkept(4),
        slip=unkept(4),
    )


def with_records(frames: Frames) -> Frames:
    """With room for what a survey and a draft record."""
    shape = frames.rotations.shape[:2]
    return frames._replace(
        foresight=np.zeros((*shape, FORESIGHT), np.float32),
        stiffness=np.zeros((*shape, STIFFNESS), np.float32),
        gaps=np.zeros((*shape, 2, FLOOR + 1, 2), np.float32),
        followed=np.zeros((*shape, len(FOLLOWED), 3), np.float32),
        slip=np.zeros((*shape, 2, 3), np.float32),
    )


def _side_by_side(arrays: Sequence[Record]) -> Record:
    """Each body's (frames, n, ...) as (frames, bodies, the largest n, ...)."""
    first = arrays[0]
    if len(arrays) == 1:
        return np.ascontiguousarray(first)[:, None]
    width = max(array.shape[1] for array in arrays)
    joined = np.zeros((len(first), len(arrays), width, *first.shape[2:]), first.dtype)
    for body, array in enumerate(arrays):
        joined[:, body, : array.shape[1]] = array
    return joined


def _result(pairing: Pairing, frames: Frames, body: int) -> Clip:
    result, driven = pairing.blank_result(len(frames.turns)), len(pairing.driven)
    result.rotations[:, :driven] = frames.turns[:, body, :driven]
    result.translations[:, :1] = frames.places[:, body]
    return followed(pairing.character.body, result)


def run(
    state: Record,
    frames: Frames,
    fps: float,
    mode: int,
    advance: Advance,
    solids: Solids | None = None,
) -> None:
    """A pass, in runs of frames short enough to report progress, and to heed an interrupt."""
    solids = no_solids() if solids is None else solids
    blocks = list(series.blocks(len(frames.rotations)))
    for block in reversed(blocks) if mode == SURVEY else blocks:
        solve_frames(
            state["bodies"], state["surfaces"], solids, 1.0 / fps, mode, frames.rows(block)
        )
        advance(_COST[mode] * (block.stop - block.start))
