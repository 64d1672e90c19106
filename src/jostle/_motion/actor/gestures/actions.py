"""What the arms and trunk do in an action, from its wind-up to its follow-through."""

from dataclasses import replace

from jostle._body.hand_shapes import CUPPED, FIST, FLAT, INDEX, LOOSE, SPREAD
from jostle._motion.actor.gestures.keys import AHEAD, DOWN, IN, UP, Arm, Routine, Step, key

_HOLDING = Arm((0.27, 1.16, 0.24), (-0.25, 1, 0), CUPPED, (0.1, 0.1, 1))

_LIFTED = Arm((0.38, 1.45, 0.2), (-0.7, 0.2, 0.7), CUPPED, elbow=(1, -1, 0))
_WOUND = Arm((0.38, 1.68, -0.17), (-0.3, 0.5, 1), CUPPED, (-0.1, 1, -0.8), (1, -0.6, 0.3), hunch=-6)
_COILED = replace(_WOUND, wrist=(0.38, 1.65, -0.24), fingers=(0, 0.8, -1), hunch=-9)
_RELEASE = Arm((0.3, 1.76, 0.3), AHEAD, CUPPED, (0, 1, 0.3), (1, -0.5, 0.2), tie="aim")
_FLUNG = Arm((0.17, 1.38, 0.5), DOWN, SPREAD, (0, -0.4, 1), (1, -0.7, 0), tie="aim")
_SPENT = Arm((0.06, 1.06, 0.33), (-0.6, -0.4, -0.6), LOOSE, elbow=(1, -0.5, 0), hunch=6)
_SIGHTING = Arm((0.19, 1.48, 0.53), DOWN, INDEX, elbow=(0.8, -1, 0), tie="aim")
_TUCKED = Arm((0.3, 1.13, 0.13), IN, LOOSE, elbow=(0.3, -0.5, -1))

SLACK = Arm((0.3, 0.93, 0.08), IN, elbow=(0.3, 0, -1))

_READY = Arm((0.2, 1.3, 0.33), (-0.7, 0, 0.7), SPREAD, (0, 0.8, 0.7))
_CATCHING = Arm((0.2, 1.4, 0.4), (-0.4, 0.1, 1), CUPPED, (0, 1, 0.4), (0.7, -1, 0), tie="at")

# The chest is level by then, so forward is down.
_GRASPING = Arm((0.17, 1.45, 0.48), (0, -0.5, 1), CUPPED, (0, 0.6, 1), (1, -0.6, 0), tie="at")
_BALANCING = Arm((0.47, 1.05, 0.12), (-0.5, 0, -1), LOOSE, elbow=(1, 0, -1))

_BRISTLING = Arm((0.36, 0.99, 0.08), (-1, 0, -0.5), FIST, elbow=(1, 0, -0.8), shrug=5, hunch=-8)
_GUARD = Arm((0.16, 1.48, 0.3), (-1, 0, -0.4), FIST, elbow=(0.3, -1, 0), shrug=3)
_GUARD_NEAR = replace(_GUARD, wrist=(0.17, 1.41, 0.22))

_YIELDING = Arm((0.3, 1.34, 0.2), AHEAD, SPREAD, (0.15, 1, 0.2), shrug=7)

_OFFERED = Arm((0.33, 1.66, 0.17), AHEAD, SPREAD, (0, 1, -0.1), (0.7, -1, 0.4))
_ASIDE = Arm((0.34, 0.94, 0.0), IN, elbow=(0.3, 0, -1))
_SLAPPING = Arm((0.2, 1.66, 0.36), AHEAD, FLAT, UP, (0.7, -1, 0), tie="at")

_LOADED = Arm((0.34, 1.3, 0.04), (-1, -0.3, 0), FIST, elbow=(0.6, -0.5, -1), hunch=-8)
_STRUCK = Arm((0.187, 1.42, 0.5), DOWN, FIST, AHEAD, (1, -0.7, 0), hunch=5, tie="aim")

ACTIONS = {
    "hold": Routine(
        lead=(key(0.5, _HOLDING),),
        loop=(key(0.9, _HOLDING), key(0.7, replace(_HOLDING, wrist=(0.27, 1.185, 0.245)))),
        grips=True,
    ),
    "throw": Routine(
        lead=(
            key(0.36, _LIFTED, through=True, toward=0.8, turn=10, bow=3, worry=-0.3),
            key(0.36, _WOUND, _SIGHTING, turn=30, bow=-5, lean=3, lids=0.15),
        ),
        loop=(
            key(0.5, _WOUND, turn=30),
            key(0.5, replace(_WOUND, wrist=(0.38, 1.71, -0.12)), turn=26),
        ),
        blow=(
            key(0.2, _COILED, turn=38, bow=-9, lean=5, worry=-0.6),
            key(0.17, _RELEASE, _TUCKED, through=True, turn=-8, bow=8, lean=-6, mouth=0.4),
        ),
        after=(
            key(0.11, _FLUNG, through=True, turn=-22, bow=16),
            key(0.26, _SPENT, turn=-28, bow=18, lean=-2, worry=0, lids=0, mouth=0),
        ),
        steps=(Step("lunge"),),
        grips=True,
        let_go_s=0.8,
    ),
    "catch": Routine(
        lead=(key(0.4, both=_READY, toward=0.7, bow=6, sink=0.05, brows=0.7, lids=-0.15),),
        loop=(key(0.35, weight=0.2), key(0.35, weight=-0.2)),
        blow=(key(0.26, _CATCHING, bow=4, forward=0.02),),
        after=(
            key(
                0.26,
                Arm((0.17, 1.24, 0.25), (-1, 0.4, 0), CUPPED),
                Arm((0.15, 1.22, 0.25), (-1, 0.2, 0), CUPPED),
                bow=8,
                sink=0.08,
                forward=-0.03,
                nod=8,
            ),
            key(0.4, _HOLDING, SLACK, bow=0, sink=0, forward=0, nod=0, brows=0.2, lids=0),
        ),
        grips=True,
    ),
    "pick_up": Routine(
        lead=(key(0.3, Arm((0.3, 1.2, 0.36), IN), through=True, toward=0.6, bow=10, tip=8),),
        blow=(key(0.6, _GRASPING, _BALANCING, bow=40, tip=42, sink=0.5, forward=-0.1, stoop=1),),
        after=(
            key(0.1),
            key(0.75, _HOLDING, SLACK, bow=0, tip=0, sink=0, forward=0, stoop=0),
        ),
        grips=True,
    ),
    "square_up": Routine(
        lead=(
            key(0.45, both=_BRISTLING, toward=0.8, bow=-11, tip=4, nod=3, worry=-1, smile=-0.6),
            key(0.25, brows=-0.7, lids=0.2),
            key(0.36, _GUARD_NEAR, _GUARD, bow=5, tip=7, turn=8, nod=-5, forward=0.04),
        ),
        loop=(
            key(0.42, _GUARD_NEAR, _GUARD, weight=0.25, tilt=3),
            key(
                0.42,
                replace(_GUARD_NEAR, wrist=(0.16, 1.43, 0.25)),
                replace(_GUARD, wrist=(0.17, 1.45, 0.27)),
                weight=-0.25,
                tilt=-3,
            ),
        ),
        steps=(Step("square_up"),),
        let_go_s=0.8,
    ),
    "back_off": Routine(
        lead=(key(0.45, both=_YIELDING, bow=-6, nod=9, tilt=6, worry=0.8, brows=0.5, smile=-0.3),),
        loop=(
            key(0.45, both=_YIELDING, nod=9),
            key(0.45, both=replace(_YIELDING, wrist=(0.29, 1.3, 0.26)), nod=12),
        ),
        steps=(Step("step_back"),),
        let_go_s=0.8,
    ),
    "high_five": Routine(
        lead=(key(0.5, _OFFERED, _ASIDE, toward=0.6, turn=8, bow=-3, smile=1, brows=0.7),),
        loop=(key(0.4, _OFFERED), key(0.4, replace(_OFFERED, wrist=(0.33, 1.69, 0.2)))),
        blow=(
            key(0.2, replace(_OFFERED, wrist=(0.35, 1.7, 0.06)), turn=14, bow=-5),
            key(0.17, _SLAPPING, turn=-8, mouth=0.5, stoop=1),
        ),
        after=(key(0.1), key(0.3, replace(_OFFERED, wrist=(0.33, 1.6, 0.2)), turn=0, stoop=0)),
        grips=True,
    ),
    "strike": Routine(
        lead=(key(0.5, _LOADED, _GUARD, toward=0.8, turn=26, bow=3, worry=-0.6),),
        loop=(key(0.45, _LOADED), key(0.45, replace(_LOADED, wrist=(0.33, 1.32, 0.08)), turn=22)),
        blow=(
            key(0.18, replace(_LOADED, wrist=(0.36, 1.3, -0.02)), turn=34, bow=0),
            key(0.18, _STRUCK, _GUARD_NEAR, turn=-24, bow=10, mouth=0.4),
        ),
        after=(key(0.12, turn=-28, bow=12), key(0.35, _GUARD, turn=-6, bow=4, mouth=0)),
        steps=(Step("lunge", strength=0.7),),
        grips=True,
    ),
}
