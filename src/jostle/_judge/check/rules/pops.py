"""Pops: a bone that jumps, where a quick movement would gather and lose its speed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._judge.check.bones import JOINTS, PART_OF, Bones
from jostle._judge.check.findings import Finding, Plot
from jostle._judge.check.limits import Pop
from jostle._judge.check.rules.verdict import Verdict, span_s
from jostle._judge.measures.spans import MERGE_S, peak, runs

_SLOWEST_FPS = 24.0
_MOST_STRIDES = 5
_STANDS_OUT = 4.0  # times as far from the neighbouring steps as they are from each other
_AT_AN_END = 3.0  # a clip may open on a recoil, so its first and last steps are allowed more
_SHORT_BONE = 1.5  # a hand or a foot must turn this much further to be seen
_SWING_H_S = 2.0
_LIMB_ENDS = {
    side + segment + limb: side + end
    for side in SIDES
    for segment in ("Upper", "Lower")
    for limb, end in (("Arm", "Hand"), ("Leg", "Foot"))
}
_WHOLE_POSE = 4  # joints
_REMEDY = "delete or blend the key; look for a flipped rotation, an IK switch or a cut"


def pop(bones: Bones, rule: Pop) -> Verdict:
    """Each joint is judged against the bone above it, so that a pop is found where it starts."""
    # Between slow frames, playback has time to ease a jump.
    eased = max(_SLOWEST_FPS / bones.fps, 1.0)
    limit_deg, hips = eased * rule.angle_deg, bones.places_h["hips"]
    limit_cm = eased * rule.distance_percent * bones.height_m
    track, message = 100.0 * bones.height_m * hips, "the whole body jumps"
    findings, _ = _pops(
        track, bones.fps, limit_cm, "torso", message, partial(_behind_a_blow, bones)
    )

    turned, greatest = [], np.zeros(len(hips))
    for joint in ("hips", *JOINTS):
        bone = JOINTS[joint][1] if joint in JOINTS else joint
        track = bones.bend(joint) if joint in JOINTS else bones.turns[bone]
        limit = limit_deg * (_SHORT_BONE if bone.endswith(("Hand", "Foot")) else 1.0)
        hidden, message = partial(_in_a_swing, bones, bone), f"jumps at the {joint}"
        found, sizes = _pops(track, bones.fps, limit, PART_OF[bone].label, message, hidden)
        turned += found
        greatest = np.maximum(greatest, sizes)
    plot = Plot("pop", "Sudden turn", "deg", bones.times_s, {"any joint": greatest}, limit_deg)
    return Verdict(findings + _cuts_joined(turned), plot)


def _behind_a_blow(bones: Bones, jumps_cm: Floats, stride: int, others: Ints) -> Bools:
    """The body lurches behind a punch, where the eye is on the hand."""
    hands = [_reaching_h(bones, hand, stride)[others] for hand in ("leftHand", "rightHand")]
    return np.asarray(jumps_cm < 50.0 * bones.height_m * np.max(hands, axis=(0, 2)))


def _in_a_swing(bones: Bones, bone: str, jumps_deg: Floats, stride: int, others: Ints) -> Bools:
    """A sprinter's knee snaps straight within a frame, while the foot flies on evenly."""
    if bone not in _LIMB_ENDS:
        return np.zeros(len(jumps_deg), dtype=bool)
    steps = _reaching_h(bones, _LIMB_ENDS[bone], stride)
    beside = steps[others[:, 1:3]]
    is_quick = beside.min(axis=1) * bones.fps / stride > _SWING_H_S
    return np.asarray(is_quick & (steps < 2.0 * beside.max(axis=1)))


def _reaching_h(bones: Bones, end: str, stride: int) -> Floats:
    """(steps,): how far a hand or foot moves, apart from the body's own travel."""
    steps = _steps(bones.places_h[end] - bones.places_h["hips"], stride)
    return np.asarray(np.linalg.norm(steps, axis=1))


def _pops(
    track: Floats,
    fps: float,
    limit: float,
    part: str,
    message: str,
    hidden: Callable[[Floats, int, Ints], Bools],
) -> tuple[list[Finding], Floats]:
    """The findings in a track of places or rotations, and the jump into each of its frames."""
    # Resampling spreads a pop over several quick frames, so steps of up to 1/24 s are tried too.
    longest = max(int(fps / _SLOWEST_FPS + 0.01), 1)
    strides = sorted({round(each) for each in np.linspace(1, longest, _MOST_STRIDES)})
    sizes, within = np.zeros(len(track)), np.zeros(len(track), dtype=bool)
    for stride in (each for each in strides if len(track) > 6 * each):
        steps = _steps(track, stride)
        others = _neighbours(len(steps), stride)
        jumps = _jumps(steps, others)
        jumps[hidden(jumps, stride, others)] = 0.0
        for end in (jumps[:stride], jumps[-stride:]):
            end[end < _AT_AN_END * limit] = 0.0
        for frame in np.flatnonzero(jumps > limit).tolist():
            # The shortest stride that shows a pop times it best.
            if not within[frame : frame + stride + 1].any() or stride == 1:
                within[frame : frame + stride + 1] = True
        sizes[stride:] = np.maximum(sizes[stride:], jumps)

    findings = []
    for run in runs(within, fps, MERGE_S):
        size = float(sizes[run.start : run.stop + longest - 1].max())
        times = span_s(run, peak(sizes, run), fps)
        finding = Finding("pop", *times, part, size, "deg", limit, message, _REMEDY)
        findings.append(replace(finding, unit="cm") if track.shape[1] == 3 else finding)
    return findings, sizes


def _steps(track: Floats, stride: int) -> Floats:
    """(frames - stride, 3): the change in a position, or in a rotation in degrees."""
    before, after = track[:-stride], track[stride:]
    if track.shape[1] == 3:
        return after - before
    return np.degrees(quat.to_rotvec(quat.multiply(after, quat.inverse(before))))


def _neighbours(count: int, stride: int) -> Ints:
    """(steps, 4): two steps on either side of each, or more on one side near an end."""
    own, offsets = np.arange(count)[:, None], stride * np.array([-2, -1, 1, 2])
    others = own + offsets
    return np.asarray(others + 5 * stride * ((others < 0).astype(int) - (others >= count)))


def _jumps(steps: Floats, others: Ints) -> Floats:
    """(steps,): how much of each step its neighbours do not explain.

    One of them may go the opposite way, as when a single frame is wrong.
    """
    usual = np.median(steps[others], axis=1)
    jump, strays = steps - usual, steps[others] - usual[:, None]
    sizes, spreads = np.linalg.norm(jump, axis=1), np.linalg.norm(strays, axis=2)
    undone = np.linalg.norm(strays + jump[:, None], axis=2)
    back = undone.min(axis=1, keepdims=True)
    spreads = np.where((undone == back) & (back < 0.3 * sizes[:, None]), 0.0, spreads)
    # A quick limb that falters for one frame has not jumped.
    stands_out = sizes > np.maximum(
        _STANDS_OUT * spreads.max(axis=1), 1.25 * np.linalg.norm(usual, axis=1)
    )
    # A blow is shared with the steps just before and after its quickest one.
    shared = np.sum((strays[:, 1] + strays[:, 2] - strays[:, 0] - strays[:, 3]) * jump, axis=1)
    return np.where(stands_out & (shared < 0.35 * sizes**2), sizes, 0.0)


def _cuts_joined(findings: list[Finding]) -> list[Finding]:
    """Many joints that jump together are one finding, on the part that jumps most."""
    groups: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda each: each.start_s):
        if groups and finding.start_s <= groups[-1][0].end_s:
            groups[-1].append(finding)
        else:
            groups.append([finding])
    joined = []
    for group in groups:
        if len(group) < _WHOLE_POSE:
            joined += group
        else:
            worst = max(group, key=lambda each: each.size)
            start_s, end_s = group[0].start_s, max(each.end_s for each in group)
            message = f"{worst.message}, and {len(group) - 1} other joints with it"
            joined.append(replace(worst, start_s=start_s, end_s=end_s, message=message))
    return joined
