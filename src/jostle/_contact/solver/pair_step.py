"""One frame of two bodies. They take turns at each iteration, each seeing the other's latest."""

from jostle._body.proxy.layout import HAND, SIDE, UPPER_ARM
from jostle._body.proxy.surface import pose_probes
from jostle._contact.solver.dofs import ARMS, FINGERS, STANCE
from jostle._contact.solver.frames import (
    Frames,
    load_emphasis,
    load_frame,
    store_frame,
)
from jostle._contact.solver.partner_terms import measure_partner, partner_terms
from jostle._contact.solver.step import (
    COLD_ITERATIONS,
    LIVE,
    PASS_THROUGH_ITERATIONS,
    add_terms,
    clear_gaps,
    end_step,
    invalidate_grids,
    iterate,
    keep_stiffness,
    measure_stage,
    start_step,
)
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, put, quat, scale, vec

_TURNS = 3  # times as many iterations as one body takes


@routine
def _copy_scaled(
    proxy: Record, seen: Record, surface: Record, pose: Record, count: int, ratio: float
) -> None:
    for slot in range(count):
        put(seen.at, slot, scale(vec(pose.at, slot), ratio))
        put(seen.turn, slot, quat(pose.turn, slot))
    pose_probes(proxy, seen, surface, UPPER_ARM, HAND + SIDE)


@routine
def _update_view(s: Record, o: Record, other: Record, stage: int, iteration: int) -> None:
    """Bring `o`, the view that `s` has of the other body, up to date."""
    _copy_scaled(
        o.target_proxy,
        o.copy.pose,
        o.target,
        other.copy.pose,
        other.copy.target.count,
        o.partner.target_scale,
    )
    if stage == STANCE or iteration == 0:
        invalidate_grids(o.target_proxy, o.copy.pose, o.target, s.warm)
    if stage == STANCE:
        invalidate_grids(s.target_proxy, s.copy.pose, s.target, s.warm)
    if stage == ARMS and iteration == 0:
        _copy_scaled(
            o.source_proxy,
            o.copy.performed,
            o.source,
            other.copy.performed,
            other.copy.source.count,
            o.partner.source_scale,
        )
        invalidate_grids(o.source_proxy, o.copy.performed, o.source, s.warm)
        clear_gaps(o)
        for side in range(2):
            put(o.copied_wrist, side, scale(vec(other.copied_wrist, side), o.partner.target_scale))


@realtime
def solve_together(
    solvers: Record,
    views: Record,
    hand_pairs: Record,
    dt_s: float,
    mode: int,
    frames: tuple[Frames, Frames],
    emphasis: tuple[Floats, Floats],
) -> None:
    """Step two bodies through frames of their clips, in LIVE or GUIDED mode.

    Args:
        views: What each body sees of the other.
        hand_pairs: (body, 4) of `HAND_PAIR`: each hand with each of the other's.
        emphasis: For each body's touches on the other, like `Frames.emphasis`.
    """
    for frame in range(len(frames[0].rotations)):
        started = solvers[0].warm or mode != LIVE
        rounds = _TURNS * int(solvers[0].tuning.iterations) if started else COLD_ITERATIONS
        for who in range(2):
            load_frame(solvers[who], frames[who], frame)
            load_emphasis(views[who], emphasis[who], frame)
            start_step(solvers[who], dt_s, mode)
        for stage in range(3):
            for who in range(0 if stage == FINGERS else 2):
                measure_stage(solvers[who], stage)
            for iteration in range(rounds):
                at_rest = collide = started or iteration >= PASS_THROUGH_ITERATIONS
                for who in range(2):
                    s, o = solvers[who], views[who]
                    _update_view(s, o, solvers[1 - who], stage, iteration)
                    if stage == ARMS and iteration == 0:
                        measure_partner(s, o, hand_pairs[who])
                    add_terms(s, stage, mode, collide)
                    partner_terms(s, o, hand_pairs[who], collide)
                    at_rest &= iterate(s)
                if at_rest:
                    break
            for who in range(2):
                keep_stiffness(solvers[who])
        for who in range(2):
            end_step(solvers[who])
            store_frame(solvers[who], frames[who], frame)
