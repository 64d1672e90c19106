"""A shove with one hand or both. A hard one winds up further, and is thrown with the whole body."""

from dataclasses import replace

from jostle._motion.actor.gestures.keys import AHEAD, DOWN, IN, Arm, Routine, Step, key

OPEN = {"fan": 6, "oppose": -14, "adduct": 2, "thumb": 2, "knuckle": 0, "curl": 4}
"""The fingers of a hand that pushes."""
BESIDE_M = 0.125
"""Of each of two hands from the middle."""
STRONG = 0.6
"""The intensity from which the strong form plays."""
BLOW_S = (0.52, 0.44)
"""From the wind-up to the resolution, in the usual form and the strong one."""

_SQUARED = 14.0  # degrees, against the turn that a lunge gives
_SPLAYED = (0.18, 1, 0.2)  # fingers lean away from the body's middle, which spares the wrist
_RAISED = Arm((0.24, 1.3, 0.21), (-0.3, -0.4, 1), OPEN, (0.1, 1, 0.7), (0.6, -1, -0.25))
_COCKED = Arm((0.3, 1.33, 0.19), (-0.3, -0.3, 1), OPEN, (0.1, 1, 0.6), (0.7, -1, -0.4), hunch=-8)
_LANDED = Arm((0.2, 1.37, 0.38), AHEAD, OPEN, _SPLAYED, (0.6, -1, -0.25), shrug=3, tie="at")
_SPENT = Arm((0.2, 1.3, 0.46), (0, -0.7, 0.7), OPEN, (0.1, 0.5, 1), (0.6, -1, 0), hunch=6)
_DROPPED = Arm((0.25, 1.12, 0.26), DOWN, elbow=(0.5, -1, -0.5))

_HALF_SHUT = {"knuckle": 40, "curl": 50}
_AHEAD = Arm((0.3, 1.13, 0.3), (-1, -0.4, 0), _HALF_SHUT, elbow=(0.7, -1, -0.3), hunch=6)
_PULLED_BACK = Arm((0.36, 1.06, 0.02), IN, _HALF_SHUT, elbow=(0.5, -0.3, -1), hunch=-7)


def _shove(effort: float, *, both: bool) -> Routine:
    def arms(arm: Arm, other: Arm | None = None) -> tuple[Arm, Arm | None]:
        return arm, arm if both else other if effort > 0.5 else None

    twist, lean = 0.0 if both else 1.0, 3.0 + (25.0 if both else 21.0) * effort
    cocked = _COCKED if effort > 0.5 else _RAISED
    landed = replace(_LANDED, beside=BESIDE_M * both)
    wound, driven = twist * (3.0 + 40.0 * effort), -twist * (9.0 + 24.0 * effort)
    cross = min(0.3 + effort, 1.0)
    return Routine(
        lead=(
            key(
                0.55,
                *arms(cocked, _AHEAD),
                toward=0.8,
                turn=wound,
                bow=-2.0 * effort,
                lean=3.0 * twist * effort,
                nod=8.0 * effort,
                forward=-0.03 * effort,
                sink=0.04 * effort,
                smile=-0.8 * cross,
                brows=-0.6 * cross,
                worry=-cross,
            ),
        ),
        loop=(key(0.45, turn=wound, bow=-2.0 * effort), key(0.45, turn=0.85 * wound, bow=1.0)),
        blow=(
            key(
                BLOW_S[effort > 0.5],
                *arms(landed, _PULLED_BACK),
                turn=0.55 * driven + _SQUARED * both,
                tip=0.4 * lean,
                bow=0.25 * lean,
                lean=0.0,
                nod=0.0,
                forward=0.02,
                sink=0.02 * effort,
                stoop=0.4,
                mouth=0.4 * effort,
            ),
        ),
        after=(
            key(
                0.24,
                *arms(replace(landed, hunch=2.0 + 12.0 * effort)),
                turn=driven + _SQUARED * both,
                tip=0.5 * lean,
                bow=0.3 * lean,
                forward=0.03 + 0.02 * effort,
                sink=0.07 * effort,
                stoop=0.25,
            ),
            key(0.3, *arms(_SPENT), through=True, stoop=0.0, mouth=0.0),
            key(
                0.45,
                *arms(_DROPPED),
                turn=0.3 * driven,
                tip=0.2 * lean,
                bow=0.1 * lean,
                forward=0.0,
                sink=0.0,
            ),
        ),
        steps=(Step("lunge", strength=1.6 if effort > 0.5 else 0.6),),
        grips=True,
        paired=both,
    )


SHOVES = {
    name: (_shove(0.25, both=both), _shove(1.0, both=both))
    for name, both in (("shove", False), ("shove_both", True))
}
"""The usual form of each, and the strong one."""
