"""What one player tells another with the hands: section 4.1 of Soccer Pucks."""

from dataclasses import replace

from jostle._body.hand_shapes import FIST, INDEX, SPREAD, THUMB
from jostle._motion.actor.gestures.keys import AHEAD, IN, Arm, Routine, key

_COCKED = Arm((0.25, 1.4, 0.22), IN, INDEX, (-0.1, 1, 0.5))
_POINTING = Arm((0.187, 1.43, 0.56), (-0.7, -1, 0), INDEX, AHEAD, (0.6, -1, 0), tie="aim")
_POINTING_HIGH = replace(_POINTING, wrist=(0.187, 1.66, 0.44), fingers=(0, 0.8, 1))
_POINTING_LOW = replace(_POINTING, wrist=(0.187, 1.3, 0.53), fingers=(0, -0.3, 1))

_WAVE_OUT = Arm((0.53, 1.82, 0.1), AHEAD, SPREAD, (0.75, 1, 0), (1, -0.6, 0.4))
_WAVE_IN = Arm((0.22, 1.9, 0.12), AHEAD, SPREAD, (-0.5, 1, 0), (1, -0.1, 0.3))

_DRAWN_IN = Arm((0.2, 1.3, 0.22), (-0.6, -0.2, 1), SPREAD, (-0.1, 1, 0.6))
_STOP = Arm((0.2, 1.39, 0.44), AHEAD, SPREAD, (-0.2, 1, 0.15), (0.7, -1, 0))
_STOP_WIDE = replace(_STOP, wrist=(0.38, 1.4, 0.4), fingers=(0.35, 1, 0.15))

_THUMB_UP = Arm((0.38, 1.48, 0.42), (-1, -0.25, 0.2), THUMB, (0.1, 0.3, 1), (0.2, -1, 0))

SIGNALS = {
    "point": Routine(
        lead=(
            key(0.34, _COCKED, through=True, toward=0.3, turn=8, bow=-2, brows=0.3),
            key(0.26, _POINTING, toward=0.55, turn=-12, bow=4, forward=0.02, worry=-0.25),
        ),
        loop=(
            key(0.55, _POINTING),
            key(0.22, replace(_POINTING, wrist=(0.187, 1.45, 0.5), fingers=(0, 0.15, 1)), nod=-2),
            key(0.16, _POINTING, nod=3),
        ),
    ),
    "wave": Routine(
        lead=(
            key(
                0.3,
                both=Arm((0.3, 1.42, 0.24), (-0.5, 0, 1), SPREAD),
                through=True,
                bow=4,
                sink=0.03,
                toward=0.5,
            ),
            key(0.28, both=_WAVE_OUT, bow=-5, sink=0, brows=1, worry=0.4, smile=0.3, mouth=0.6),
        ),
        loop=(
            key(0.26, both=_WAVE_IN, lean=2, sink=0.025, mouth=0.3),
            key(0.26, both=_WAVE_OUT, lean=-2, sink=0, mouth=0.6),
        ),
        let_go_s=0.8,
    ),
    "reject": Routine(
        lead=(
            key(0.32, _COCKED, through=True, toward=0.3, turn=6, worry=-0.6, smile=-0.7),
            key(0.22, _POINTING_HIGH, toward=0.5, turn=-8, look=-14, mouth=0.3),
        ),
        loop=(
            key(0.2, _POINTING_LOW, look=17, bow=5),
            key(0.24, _POINTING_HIGH, look=-17, bow=2),
        ),
    ),
    "thumbs_up": Routine(
        lead=(
            key(0.32, Arm((0.27, 1.25, 0.2), IN, FIST), through=True, nod=-4, turn=5, smile=0.5),
            key(0.24, _THUMB_UP, toward=0.6, turn=-8, nod=7, tilt=6, smile=1, brows=0.6),
        ),
        loop=(
            key(0.4, _THUMB_UP, nod=-2),
            key(0.22, replace(_THUMB_UP, wrist=(0.36, 1.5, 0.36), fingers=(0.1, 0.55, 1)), nod=-4),
            key(0.18, _THUMB_UP, nod=7),
        ),
    ),
}

REFUSAL = Routine(
    lead=(
        key(0.3, both=_DRAWN_IN, through=True, bow=2, worry=0.6, smile=-0.6),
        key(0.22, both=_STOP, bow=-5, forward=-0.03, nod=5, look=-14, brows=0.6, smile=-0.9),
    ),
    loop=(key(0.22, both=_STOP_WIDE, look=17, mouth=0.4), key(0.22, both=_STOP, look=-17)),
)
"""A rejection with nowhere to point: "no, stop"."""
