"""Motion that the source has and the result lacks: a joint that stays still, or a wrong twist.

Fitting a motion to a body may hold a limb at quite another angle, and damp it or add to it. So
only what no fit would do counts: little movement, a twist that runs backwards, or half a turn.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._judge.check.bones import JOINTS, PART_OF, Bones
from jostle._judge.check.findings import Finding, Plot
from jostle._judge.check.limits import MotionLost
from jostle._judge.check.rules.verdict import Verdict, span_s
from jostle._judge.measures.spans import MERGE_S, peak, runs

_WINDOW_S = 2.0
# The least share of the source's range that a fit to any body leaves, with a margin.
_LEAST_SHARES = {"hips": 0.5, "spine": 0.5, "neck": 0.5, "hip": 0.25, "wrist": 0.25}
_LEAST_SHARES |= {"knee": 0.1, "ankle": 0.1, "finger": 0.1}
_HELD_SHARE = 0.03  # a stout body holds shoulders and elbows nearly still, and a touch the wrist
_FROZEN_DEG_S = 0.5
_FREEZE_S = 0.5  # a key that is held for less is a style
_POP_DEG = 90.0  # in one frame of the source, which the result may well be without
_BACKWARDS = -0.9  # a correlation
_BACKWARDS_SHARE = 0.5
_FLIPPED_DEG = 150.0
_FOLDED_DEG = 120.0  # a bone that has swung further has no twist to speak of
_ROLLS = {"wrist": "elbow", "ankle": "knee"}  # rigs share these twists out in different ways
_REMEDY = "see with jostle inspect that the right bones have the roles, or key the movement"


class _Movement(NamedTuple):
    """In degrees: (frames, 3) along an arc for a swing, or (frames, 1) for a twist, NaN if none."""

    part: Part
    joint: str
    """Without its side."""
    name: str
    path_deg: Floats


def motion_lost(
    own: Bones, source: Bones, touching: Bools, resting: Bools, rule: MotionLost
) -> Verdict:
    """Each part has one finding at a time, for its worst movement.

    Both have the same frames, and `touching` is (frames, 2) for the source's hands. `resting` is
    (frames,): the seat or a foot is on a set, whose size then decides how far the legs bend.
    """
    frames, fps = len(own.times_s), own.fps
    series: dict[Part, Floats] = {}
    messages: dict[Part, list[str]] = {}
    for ours, theirs in zip(_movements(own, source), _movements(source, own), strict=True):
        sizes = series.setdefault(ours.part, np.zeros(frames))
        said = messages.setdefault(ours.part, [""] * frames)
        # A hand that touches is turned to the slope of this body, which is not the source's.
        is_held = np.full(frames, ours.joint in ("shoulder", "elbow"))
        if ours.joint in ("wrist", "finger"):
            is_held = touching[:, int(ours.part >= Part.RIGHT_UPPER_ARM)]
        elif ours.joint in ("hip", "knee", "ankle"):
            is_held = resting
        for span, size, fault in _faults(ours, theirs.path_deg, is_held, fps):
            for frame in span.start + np.flatnonzero(sizes[span] < size):
                sizes[frame], said[frame] = size, f"the source's {ours.name} {fault}"
    findings = []
    for part, sizes in series.items():
        for run in runs(sizes > rule.angle_deg, fps, MERGE_S):
            worst = peak(sizes, run)
            findings.append(
                Finding(
                    "motion_lost",
                    *span_s(run, worst, fps),
                    part.label,
                    float(sizes[worst]),
                    "deg",
                    rule.angle_deg,
                    messages[part][worst],
                    _REMEDY,
                )
            )
    shown = {part.label: sizes for part, sizes in series.items() if sizes.any() or not part}
    plot = Plot("motion_lost", "Motion lost", "deg", own.times_s, shown, rule.angle_deg)
    return Verdict(findings, plot)


def _movements(bones: Bones, other: Bones) -> Iterator[_Movement]:
    """Each finger's bend, and the swing and twist of the body and its joints, if both have it."""
    for side, digit in product(SIDES, FINGERS):
        shared = [r for r in finger(side, digit) if r in bones.fingers and r in other.fingers]
        if shared:
            pointing = np.degrees(quat.rotate(bones.fingers[shared[-1]], np.eye(3)[0]))
            name = f"{digit.lower()}{' finger' * (digit != 'Thumb')} bend"
            yield _Movement(PART_OF[f"{side}Hand"], "finger", name, pointing)
    twists = {}
    turns = {"hips": bones.turns["hips"]} | {joint: bones.bend(joint) for joint in JOINTS}
    for joint, turn in turns.items():
        if joint in JOINTS and JOINTS[joint][1] in bones.lacking | other.lacking:
            continue
        side, _, kind = joint.rpartition(" ")
        axis = 0 if kind in ("shoulder", "elbow", "wrist") else 1
        pointing = quat.rotate(turn, np.eye(3)[axis])
        twist = np.degrees(np.unwrap(2.0 * np.arctan2(turn[:, axis], turn[:, 3])))
        twists[joint] = np.where(pointing[:, axis] < np.cos(np.radians(_FOLDED_DEG)), np.nan, twist)
        part = PART_OF[JOINTS[joint][1] if joint in JOINTS else joint]
        yield _Movement(
            part, kind, f"{kind} bend" if joint in JOINTS else "lean", np.degrees(pointing)
        )
        if kind in _ROLLS:
            roll = twists[joint] + twists[f"{side} {_ROLLS[kind]}"]
            yield _Movement(Part(part - 1), kind, "twist", roll[:, None])
        elif kind not in _ROLLS.values():
            name = f"{kind} twist" if joint in JOINTS else "turn"
            yield _Movement(part, kind, name, twists[joint][:, None])


def _faults(
    own: _Movement, theirs: Floats, is_held: Bools, fps: float
) -> Iterator[tuple[slice, float, str]]:
    """Span, degrees and words.

    A slow movement shows over the whole clip, a lapse in a window, and a freeze in its own span.
    """
    ours = own.path_deg
    frames, is_twist = len(ours), ours.shape[1] == 1
    width = min(round(_WINDOW_S * fps), frames)
    starts = np.unique(np.r_[0 : frames - width : max(width // 4, 1), frames - width]).tolist()
    spans = [slice(0, frames), *(slice(start, start + width) for start in starts)]
    is_frozen = np.linalg.norm(np.diff(ours, axis=0), axis=1) * fps < _FROZEN_DEG_S
    spans += [slice(run.start, run.stop + 1) for run in runs(is_frozen, fps, least_s=_FREEZE_S)]
    for span in spans:
        known = np.isfinite(ours[span] + theirs[span]).all(axis=1)
        if known.any() and not (np.abs(np.diff(theirs[span], axis=0)) > _POP_DEG).any():
            a, b = (path[span][known] - path[span][known].mean(axis=0) for path in (ours, theirs))
            made, wanted = _range_deg(a), _range_deg(b)
            is_free = not is_held[span].any()
            if made < (_LEAST_SHARES[own.joint] if is_free else _HELD_SHARE) * wanted:
                yield span, wanted - made, "is missing"
            can_reverse = is_twist and known.all() and is_free
            is_opposed = np.sum(a * b) < _BACKWARDS * np.linalg.norm(a) * np.linalg.norm(b)
            if can_reverse and is_opposed and made > _BACKWARDS_SHARE * wanted:
                yield span, wanted, "runs backwards"
    if is_twist:
        off = np.abs((ours - theirs + 180.0) % 360.0 - 180.0)[:, 0]
        for run in runs(off > _FLIPPED_DEG, fps, MERGE_S):
            yield run, float(np.nanmax(off[run])), "is flipped"


def _range_deg(path: Floats) -> float:
    """How far apart the ends of a path are: the point furthest from its mean, and that one's."""
    end = path[np.argmax(np.sum(path**2, axis=1))]
    apart = float(np.linalg.norm(path - end, axis=1).max())
    if path.shape[1] == 1:
        return apart
    return float(np.degrees(2.0 * np.arcsin(min(np.radians(apart) / 2.0, 1.0))))
