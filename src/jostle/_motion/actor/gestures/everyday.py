"""The gestures of ordinary stories: talk, greetings, and handling things."""

from dataclasses import replace

from jostle._body.hand_shapes import CUPPED, FLAT, GRIP, LOOSE, SPREAD
from jostle._motion.actor.gestures.actions import SLACK
from jostle._motion.actor.gestures.keys import AHEAD, BACK, IN, UP, Arm, Routine, key

_HAILING = Arm((0.43, 1.56, 0.19), AHEAD, SPREAD, (0.5, 1, 0), (0.6, -1, 0.2))
_HAILING_IN = replace(_HAILING, wrist=(0.3, 1.6, 0.22), fingers=(-0.3, 1, 0))

_INVITING = Arm((0.23, 1.33, 0.45), UP, FLAT, (0, 0.15, 1), (0.3, -1, 0), tie="aim")
_CURLED = {**FLAT, "knuckle": 50, "curl": 35}
_DRAWING = Arm((0.26, 1.39, 0.28), BACK, _CURLED, (0, 1, 0.05), (0.3, -1, 0.2), tie="aim")

_EMPTY = Arm((0.41, 1.25, 0.19), UP, SPREAD, (0.9, 0.1, 0.8), (0.1, -1, -0.3), shrug=21, hunch=3)

_AT_HAND = Arm((0.21, 1.14, 0.25), (-1, 0.3, 0), LOOSE, (-0.15, 0.2, 1))
_RAISED = Arm((0.25, 1.26, 0.27), (-1, 0.3, 0), CUPPED, (0, 0.6, 1))
_BEAT = Arm((0.28, 1.15, 0.32), (-0.7, 0.7, 0), SPREAD, (0.2, 0, 1))
_OPENED = Arm((0.38, 1.16, 0.26), (-0.3, 1, 0), SPREAD, (0.6, 0, 1))
_IDLE = Arm((0.25, 1.03, 0.19), (-1, 0, -0.3), LOOSE, elbow=(0.4, -0.4, -1))

_GRASPING = Arm((0.29, 1.17, 0.3), IN, CUPPED, (0, 0.15, 1))
_OFFERING = replace(_GRASPING, wrist=(0.22, 1.2, 0.35))
_HELD_OUT = Arm((0.19, 1.27, 0.47), (-1, 0.15, 0), CUPPED, (0, 0.1, 1), tie="at")

_NEARING = Arm((0.38, 1.17, 0.2), (-1, -0.4, 0), LOOSE)
_OPEN_ON = Arm((0.2, 1.2, 0.44), (-1, -0.2, 0), SPREAD, (0, 0.1, 1), (0.8, -1, -0.2), tie="at")
_SHUT_ON = replace(_OPEN_ON, shape=GRIP)

_BEARING = Arm((0.2, 1.11, 0.25), (-1, 0.35, 0), CUPPED, (0, -0.05, 1), (0.6, -1, -0.5))

_BRACED = Arm((0.24, 1.33, 0.29), (-0.5, -0.1, 1), SPREAD, (-0.2, 1, 0.4), (0.7, -1, 0), 9, 6)

_GATHERED = Arm((0.2, 1.27, 0.24), (-1, 0, -0.4), LOOSE, (-0.4, 0.5, 1))
_PRESENTED = Arm((0.24, 1.27, 0.45), (-0.6, 1, 0), SPREAD, (0.15, 0, 1), tie="at")

SIGNALS = {
    "greet": Routine(
        lead=(
            key(0.3, Arm((0.3, 1.33, 0.26), (-0.6, 0, 1), LOOSE), through=True, toward=0.3),
            key(0.26, _HAILING, toward=0.45, lean=-3, tilt=5, nod=-4, smile=0.9, brows=0.7),
        ),
        loop=(key(0.25, _HAILING_IN), key(0.25, _HAILING)),
    ),
    "beckon": Routine(
        lead=(key(0.5, _INVITING, toward=0.5, turn=-6, bow=4, brows=0.6, smile=0.4),),
        loop=(
            key(0.36, _INVITING, bow=4, nod=2, tilt=0),
            key(0.28, _DRAWING, bow=-1, nod=-5, tilt=5),
        ),
    ),
    "shrug": Routine(
        lead=(
            key(0.45, both=_EMPTY, shrug=20, bow=-2, tilt=11, nod=3, brows=1, smile=-0.5),
            key(0.55, worry=0.4),
            key(0.5, both=replace(_EMPTY, wrist=(0.39, 1.15, 0.19), shrug=4), shrug=3, tilt=6),
        ),
    ),
    "nod": Routine(
        lead=(key(0.18, nod=-6, smile=0.35, brows=0.3),),
        loop=(
            key(0.2, nod=17, bow=2),
            key(0.22, nod=-3, bow=0),
            key(0.2, nod=12),
            key(0.45, nod=-2),
        ),
        let_go_s=0.4,
    ),
}

ACTIONS = {
    "speak": Routine(
        lead=(key(0.45, _AT_HAND, toward=0.35, brows=0.2),),
        loop=(
            key(0.3, _AT_HAND, _IDLE, nod=0, tilt=2),
            key(0.32, _RAISED, nod=-4, brows=0.6),
            key(0.2, _BEAT, nod=4, bow=2, brows=0.2),
            key(0.3, replace(_RAISED, wrist=(0.26, 1.21, 0.28)), nod=-1),
            key(0.2, _BEAT, nod=3),
            key(0.55, _AT_HAND, nod=0, bow=0, tilt=-3, turn=3),
            key(0.35, _RAISED, _AT_HAND, through=True, nod=-3),
            key(0.35, both=_OPENED, nod=3, tilt=5, turn=0, brows=0.7),
            key(0.6, brows=0.2),
            key(0.4, _AT_HAND, _IDLE, nod=0),
        ),
        talks=True,
    ),
    "grasp": Routine(lead=(key(0.5, _GRASPING),), grips=True),
    "give": Routine(
        lead=(key(0.5, _OFFERING, toward=0.6, bow=2, smile=0.3, brows=0.3),),
        blow=(key(0.45, _HELD_OUT, turn=-8, bow=5, stoop=1),),
        grips=True,
    ),
    "take": Routine(
        lead=(key(0.35, _NEARING, through=True, toward=0.7, bow=3),),
        blow=(key(0.55, _OPEN_ON, turn=-10, bow=8, tip=4, stoop=1),),
        after=(
            key(0.16, _SHUT_ON),
            key(0.65, _GRASPING, turn=0, toward=0.2, stoop=0, bow=0, tip=0),
        ),
        grips=True,
    ),
    "put_down": Routine(
        lead=(key(0.35, _GRASPING, through=True, toward=0.7, bow=3),),
        blow=(key(0.65, _SHUT_ON, turn=-10, bow=8, tip=4, stoop=1),),
        after=(key(0.18, _OPEN_ON), key(0.7, SLACK, turn=0, toward=0, stoop=0, bow=0, tip=0)),
        grips=True,
    ),
    "carry": Routine(lead=(key(0.5, both=_BEARING, bow=-3),), grips=True, paired=True),
    "look_around": Routine(
        lead=(key(0.3, bow=7, shrug=8, hunch=7, sink=0.02, lids=0.2, worry=0.3),),
        loop=(
            key(0.3, glance=70, lean=-2),
            key(0.55),
            key(0.45, glance=-75, lean=2),
            key(0.65),
            key(0.3, glance=25, lean=0),
            key(0.3),
        ),
    ),
    "brace": Routine(
        lead=(
            key(
                0.3, both=_BRACED, toward=0.6, bow=10, tip=6, sink=0.06, nod=6, lids=0.3, worry=-0.5
            ),
        ),
    ),
    "act": Routine(
        lead=(key(0.5, _GATHERED, toward=0.7, turn=8, bow=2, brows=0.2),),
        loop=(key(0.6, _GATHERED), key(0.6, replace(_GATHERED, wrist=(0.21, 1.3, 0.25)))),
        blow=(key(0.4, _PRESENTED, turn=-8, bow=5, nod=4, brows=0.5, stoop=1),),
        after=(key(0.45, nod=0),),
    ),
}

MOUTHING = Routine(lead=(key(0.1),), talks=True)
"""Speech with the mouth alone."""
