"""Pops: a bone that jumps, where a quick movement would gather and lose its speed."""

import numpy as np

from jostle._check.bones import JOINTS, PART_OF, Bones
from jostle._check.findings import Finding, Plot
from jostle._check.limits import Pop
from jostle._check.rules.verdict import Verdict, span_s
from jostle._check.spans import MERGE_S, peak, runs
from jostle._rig import quat
from jostle._rig.arrays import Floats

_SLOWEST_FPS = 24.0
_STANDS_OUT = 4.0  # times as far from the neighbouring steps as they are from each other
_REMEDY = "delete or blend the key; look for a flipped rotation, an IK switch or a cut"


def pop(bones: Bones, rule: Pop) -> Verdict:
    """Each joint is judged against the bone above it, so that a pop is found where it starts."""
    fps, frames = bones.fps, len(bones.times_s)
    # Resampling spreads a pop over several quick frames, so steps of up to 1/24 s are tried too.
    strides = range(1, max(int(fps / _SLOWEST_FPS + 0.01), 1) + 1)
    strides = strides[:: -(-len(strides) // 5)] if len(strides) > 10 else strides
    # Between slow frames, playback has time to ease a jump.
    seen = min(fps / _SLOWEST_FPS, 1.0)
    place_cm = 100.0 * bones.height_m * bones.places_h["hips"]
    turns = {"hips": bones.turns["hips"], **{joint: bones.bend(joint) for joint in JOINTS}}

    findings, greatest = [], np.zeros(frames)
    for joint, track in (("body", place_cm), *turns.items()):
        is_turn = joint != "body"
        limit = (rule.angle_deg if is_turn else rule.distance_percent * bones.height_m) / seen
        sizes, within = np.zeros(frames), np.zeros(frames, dtype=bool)
        for stride in strides:
            jumps = _jumps(_steps(track, stride), stride)
            for frame in np.flatnonzero(jumps > limit).tolist():
                # The shortest stride that shows a pop times it best.
                if not within[frame : frame + stride + 1].any():
                    within[frame : frame + stride + 1] = True
            landed = sizes[stride : stride + len(jumps)]
            np.maximum(landed, jumps, out=landed)
        part = PART_OF[JOINTS[joint][1] if joint in JOINTS else "hips"].label
        message = f"jumps at the {joint}" if is_turn else "the whole body jumps"
        for run in runs(within, fps, MERGE_S):
            worst = peak(sizes, run)
            size = float(sizes[run.start : run.stop + strides[-1]].max())
            times = span_s(run, worst, fps)
            findings.append(
                Finding(
                    "pop", *times, part, size, "deg" if is_turn else "cm", limit, message, _REMEDY
                )
            )
        if is_turn:
            greatest = np.maximum(greatest, sizes)
    series = {"any joint": greatest}
    return Verdict(
        findings, Plot("pop", "Sudden turn", "deg", bones.times_s, series, rule.angle_deg / seen)
    )


def _steps(track: Floats, stride: int) -> Floats:
    """(frames - stride, 3): the change in a position, or in a rotation in degrees."""
    before, after = track[:-stride], track[stride:]
    if track.shape[1] == 3:
        return after - before
    return np.degrees(quat.to_rotvec(quat.multiply(after, quat.inverse(before))))


def _jumps(steps: Floats, stride: int) -> Floats:
    """(steps,): how much of each step its two neighbours on either side do not explain.

    One neighbour may go the opposite way, as when a single frame is wrong. Near an end of the
    clip the neighbours on the other side stand in.
    """
    count = len(steps)
    if count < 4 * stride:
        return np.zeros(count)
    own, offsets = np.arange(count)[:, None], stride * np.array([-2, -1, 1, 2])
    others = own + offsets
    others = np.where((others < 0) | (others >= count), own - offsets, others)
    usual = np.median(steps[others], axis=1)
    jump, strays = steps - usual, steps[others] - usual[:, None]
    sizes, spreads = np.linalg.norm(jump, axis=1), np.linalg.norm(strays, axis=2)
    undone = np.linalg.norm(strays + jump[:, None], axis=2)
    back = undone.min(axis=1, keepdims=True)
    spreads = np.where((undone == back) & (back < 0.3 * sizes[:, None]), 0.0, spreads)
    return np.where(sizes > _STANDS_OUT * spreads.max(axis=1), sizes, 0.0)
