"""Steps in any direction, as what each foot does. Lengths are in legs, from hip to ankle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._core.arrays import Floats
from jostle._core.easing import keyed, least_jerk, pulse
from jostle._motion.feet import Tread


@dataclass(frozen=True, eq=False)
class Step:
    side: str
    off_s: float
    on_s: float
    place: Floats
    """(3,): of the new footprint, from where that foot first stood."""
    turn_deg: float = 0.0
    lift: float = 0.06
    detour: Floats | None = None
    """(3,): how far from the straight line the foot swings, to pass the other leg."""


def tread_of(side: str, steps: Sequence[Step], t: Floats, pelvis: Floats, beat_s: float) -> Tread:
    """One foot through its own steps, under a pelvis that has moved by (frames, 3).

    Going forward it leaves from the toes and lands on the heel; going back, the reverse.
    Going up it pushes off harder, rises ahead of its swing to clear the edge, and lands flat.
    `beat_s` is the time that a foot takes to roll flat.
    """
    place, (turn, lift, slack, pitch) = np.zeros((len(t), 3)), np.zeros((4, len(t)))
    last = Step(side, 0.0, 0.0, np.zeros(3))
    for step in (each for each in steps if each.side == side):
        span_s, stride = step.on_s - step.off_s, step.place - last.place
        share = np.clip((t - step.off_s) / span_s, 0.0, 1.0)
        inner = np.clip((share - 0.02) / 0.95, 0.0, 1.0)
        swung = 0.6 * inner**2 * (3.0 - 2.0 * inner) + 0.4 * least_jerk(inner)
        climb = float(np.clip(stride[1] / 0.3, 0.0, 1.0))
        place += np.outer(swung, stride)
        place[:, 1] += climb * stride[1] * swung * (1.0 - swung)
        if step.detour is not None:
            place += np.outer(4.0 * swung * (1.0 - swung), step.detour)
        turn += (step.turn_deg - last.turn_deg) * swung
        onward = float(np.clip(stride @ _ahead(np.array(step.turn_deg)) / 0.8, -1.0, 1.0))
        top = 0.42 - 0.08 * onward
        lift += step.lift * np.sin(np.pi * share ** (np.log(0.5) / np.log(top))) ** 1.4
        slack += pulse(t, step.off_s, step.on_s)
        leaving = np.interp(onward, [-1.0, 0.0, 1.0], [-10.0, 12.0, 20.0])
        landing = np.interp(onward, [-1.0, 0.0, 0.35, 1.0], [18.0, 10.0, -8.0, -14.0])
        leaving, landing = leaving + 16.0 * climb, landing * (1.0 - climb)
        keys = {step.off_s - (1.0 + climb) * beat_s: 0.0, step.off_s + 0.2 * span_s: leaving}
        pitch += keyed(t, {**keys, step.on_s - 0.08 * span_s: landing, step.on_s + beat_s: 0.0})
        last = step
    # A heel rises as the body leaves it behind, on the floor or off it.
    ahead, aside = (np.sum((pelvis - place) * _ahead(turn + by), axis=1) for by in (0.0, 90.0))
    behind = np.hypot(np.maximum(ahead, 0.0), 0.75 * aside)
    pitch += keyed(behind, {0.12: 0.0, 0.45: 24.0, 0.85: 52.0})
    outward = place[:, 0] * mirror(side)[0]
    return Tread(place[:, 2], outward, lift, pitch, slack, turn, place[:, 1])


def _ahead(turn_deg: Floats) -> Floats:
    turn = np.radians(turn_deg)
    return np.stack([np.sin(turn), 0.0 * turn, np.cos(turn)], axis=-1)
