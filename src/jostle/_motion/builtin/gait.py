"""What the trunk and arms do over a run of steps. Lengths are in legs, from hip to ankle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.easing import blurred, pulse
from jostle._motion.feet import Sole
from jostle._motion.footwork import Step, tread_of
from jostle._motion.posture import AT_EASE, change
from jostle._motion.trunk_over_feet import TrunkMotion, bend

_BEAT_S = 0.14
_SWING = 0.76  # of a step's time: for the rest, both feet are down
_BREATH_S = 3.4


@dataclass(frozen=True, eq=False)
class Gait:
    """Tracks are (frames,)."""

    times_s: Floats
    steps: Sequence[Step]
    travel: Floats
    """(frames, 3): of the pelvis."""
    stride: Floats
    """How far the left foot is ahead of the right."""
    weight: Floats
    """From -1 on the right leg to 1 on the left."""
    going: Floats
    """From 0 standing to 1 walking."""


def paces(first: str, start_s: float, step_s: float, forward: Sequence[float]) -> list[Step]:
    """One foot after the other, to footprints so far ahead."""
    steps = []
    for count, ahead in enumerate(forward):
        side, off_s = SIDES[(SIDES.index(first) + count) % 2], start_s + count * step_s
        place = np.array([0.0, 0.0, ahead])
        steps.append(Step(side, off_s, off_s + _SWING * step_s, place, lift=0.04))
    return steps


def gait_of(t: Floats, steps: Sequence[Step]) -> Gait:
    left, right = (tread_of(side, steps, t, np.zeros((len(t), 3)), _BEAT_S) for side in SIDES)
    swings = np.array([pulse(t, step.off_s - 0.25, step.on_s + 0.15) for step in steps])
    weight = blurred(-np.array([mirror(step.side)[0] for step in steps]) @ swings, 0.2)
    # A bell of two steps' width leaves no trace of single steps in the pace.
    width_s = 2.0 * float(np.median([step.on_s - step.off_s for step in steps])) / _SWING
    forward = blurred(np.asarray(0.5 * (left.forward + right.forward)), width_s)
    # The body rises on a leg only once that is on its stair.
    upward = blurred(np.asarray(0.5 * (left.upward + right.upward)), 0.6 * width_s)
    travel = np.column_stack([0.04 * weight, np.interp(t - 0.16, t, upward), forward])
    stride = blurred(np.asarray(left.forward - right.forward), 0.35)
    return Gait(t, steps, travel, stride, weight, blurred(np.minimum(swings.sum(axis=0), 1), 0.8))


def trunk_of(
    gait: Gait, sole: Sole, shift_m: Floats, tip: Floats, bow: Floats, nod: Floats
) -> TrunkMotion:
    """The pelvis turns with the legs and the chest against them. To that come a (frames, 3) shift,
    and degrees forward of the pelvis, the back and the head."""
    t, stride, weight = gait.times_s, gait.stride, gait.weight
    breath = np.sin(2 * np.pi * round(t[-1] / _BREATH_S) * t / t[-1])
    return TrunkMotion(
        sole.leg_m * gait.travel + shift_m,
        np.zeros(len(t)),
        bend(tip + 2.5 * gait.going, -8.0 * stride, 2.5 * weight),
        bend(0.55 * bow, 6.0 * stride, -2.5 * weight),
        bend(0.45 * bow - 0.8 * breath, 7.0 * stride, -1.0 * weight),
        bend(nod + 0.7 * breath, -5.0 * stride, weight),
        gait.steps,
        _BEAT_S,
        crouch=0.45,
    )


def swung(gait: Gait, side: str, lean: Floats) -> Floats:
    """(frames, angles) of an arm that hangs from a trunk which leans by so many degrees. It goes
    with the other side's leg, and each joint a little after the one above."""
    t, own = gait.times_s, -mirror(side)[0] * gait.stride
    arm, forearm, hand = (np.interp(t - lag_s, t, own) for lag_s in (0.03, 0.11, 0.2))
    angles: Floats = AT_EASE + change(
        swing=24.0 * arm - 3.0 * gait.going + blurred(0.85 * lean, 0.4),
        hunch=4.0 * arm,
        spread=4.5 + 2.0 * gait.going + 1.5 * mirror(side)[0] * gait.weight,
        elbow=16.0 * forearm + 10.0 * gait.going,
        flex=6.0 * hand,
    )
    return angles
