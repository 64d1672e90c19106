"""Each emotion in the whole body, and quietly."""

from dataclasses import replace

from jostle._body.hand_shapes import CUPPED, FIST, FLAT, LOOSE, SPREAD
from jostle._motion.actor.gestures.keys import BACK, IN, Arm, Emotion, Key, Routine, Step, key


def _quietly(travel_s: float = 0.7, **channels: float) -> Routine:
    return Routine(lead=(Key(travel_s, None, None, channels, through=False),), let_go_s=0.9)


_GATHERED = Arm((0.26, 1.27, 0.2), (-1, 0, -0.4), FIST)
_FIST_HIGH = Arm((0.32, 1.98, 0.14), (-0.6, 0, 1), FIST, elbow=(1, 0, 0.4))
_FIST_PUMPED = Arm((0.33, 1.75, 0.13), (-1, 0, 0.3), FIST, elbow=(1, -0.7, 0.6))
_FIST_LOW = Arm((0.29, 1.25, 0.19), (-1, 0.5, -0.3), FIST, elbow=(0.25, -1, -0.6))

_JOY = Emotion(
    _quietly(0.5, bow=-8, nod=-7, tilt=5, hunch=-5, weight=0.4, smile=1, brows=0.6, mouth=0.15),
    Routine(
        lead=(
            key(0.42, both=_GATHERED, through=True, bow=14, nod=4, smile=1, brows=0.5, inward=0.6),
            key(0.28, _FIST_HIGH, _FIST_LOW, bow=-9, lean=-6, nod=-14, brows=1, mouth=0.8),
            key(0.3, lids=0.1),
        ),
        loop=(
            key(0.3, _FIST_PUMPED, bow=0, lean=-1, nod=-2, mouth=0.4, inward=0.2),
            key(0.24, _FIST_HIGH, bow=-6, lean=-5, nod=-9, mouth=0.7),
        ),
        steps=(Step("jump", (0.0, 0.42, 0.72, 1.35)),),
        let_go_s=0.8,
    ),
)

_WHY = Arm((0.38, 1.17, 0.21), (0, 1, 0), SPREAD, (0.6, 0.1, 1), shrug=10)
_LIMP = Arm((0.28, 0.93, 0.21), (-0.6, 0, -1), LOOSE, elbow=(0.4, 0, -1), shrug=-5, hunch=14)
_FACEPALM = Arm((0.06, 1.55, 0.16), BACK, FLAT, (-0.5, 0.8, 0), (0.3, -1, 0.5), tie="skin")

_FRUSTRATION = Emotion(
    _quietly(
        bow=16, nod=17, tip=-3, shrug=-6, hunch=13, smile=-0.9, worry=0.7, lids=0.3, inward=0.4
    ),
    Routine(
        lead=(
            key(0.42, both=_WHY, bow=-6, nod=-16, inward=1, smile=-0.7, worry=0.8, mouth=0.3),
            key(0.6, both=_LIMP, bow=24, nod=26, sink=0.03, tip=-3, smile=-1, lids=0.5, mouth=0),
        ),
        loop=(key(0.42, look=11), key(0.42, look=-11)),
        let_go_s=0.9,
    ),
    Routine(
        lead=(
            key(0.34, _WHY, through=True, bow=-5, nod=-12, inward=1, smile=-0.7, worry=0.9),
            key(0.42, _FACEPALM, bow=14, nod=22, shrug=-4, hunch=8, weight=-0.5, lids=1),
            key(0.3, bow=17, nod=24, smile=-1),
        ),
        loop=(key(0.42, look=8, turn=3), key(0.42, look=-8, turn=-3)),
        let_go_s=0.9,
    ),
)

_SEETHING = Arm((0.27, 1.31, 0.24), (-0.5, 0.2, -1), FIST, elbow=(0.7, -1, 0), shrug=9)
_RAMROD = Arm((0.34, 0.97, 0.03), (-0.6, 0, -1), FIST, elbow=(1, 0, -0.7), shrug=13, hunch=3)

_ANGER = Emotion(
    _quietly(0.5, bow=8, tip=3, nod=8, shrug=13, worry=-1, brows=-0.8, smile=-0.9, lids=0.2),
    Routine(
        lead=(
            key(0.42, both=_SEETHING, toward=0.6, bow=-5, nod=-5, worry=-1, brows=-0.8, smile=-1),
            key(0.2, both=_RAMROD, bow=14, tip=4, nod=2, lids=0.2, mouth=0.6),
            key(0.12, both=replace(_RAMROD, wrist=(0.34, 0.99, 0.07))),
            key(0.12, both=_RAMROD, mouth=0.1),
            key(0.34, replace(_SEETHING, wrist=(0.44, 1.57, 0.22)), bow=6, turn=-8),
        ),
        loop=(
            key(0.12, replace(_SEETHING, wrist=(0.45, 1.53, 0.3)), nod=4),
            key(0.12, replace(_SEETHING, wrist=(0.44, 1.58, 0.2)), nod=2),
        ),
        steps=(Step("stamp", (0.1, 0.42, 0.6, 1.0)),),
    ),
)

_CLASP = {"fan": 6, "oppose": -5, "adduct": 20, "thumb": 25, "knuckle": 48, "curl": 62}
_CLASPED = Arm((0.04, 1.37, 0.21), IN, _CLASP, (-0.1, 1, 0.35), (0.6, -1, 0), 3, tie="hand")
_LACED = replace(_CLASPED, wrist=(0.04, 1.366, 0.221))  # half a finger along
_UNCLASPED = Arm((0.13, 1.3, 0.25), IN, SPREAD, (-0.2, 1, 0.7), (0.6, -1, 0))

_HOPE = Emotion(
    _quietly(
        bow=5, tip=4, nod=-10, tilt=8, shrug=7, forward=0.03, brows=0.8, worry=0.6, smile=0.35
    ),
    Routine(
        lead=(
            key(0.4, both=_UNCLASPED, through=True, bow=-2, brows=0.9, worry=0.7, smile=0.35),
            key(0.3, _CLASPED, _LACED, bow=5, nod=-6, tilt=8),
        ),
        loop=(
            key(0.4, _CLASPED, _LACED, forward=0.035, bow=3, sink=0),
            key(
                0.4,
                replace(_CLASPED, wrist=(0.04, 1.34, 0.235)),
                replace(_LACED, wrist=(0.04, 1.336, 0.246)),
                forward=0.02,
                bow=7,
                sink=0.015,
            ),
        ),
        paired=True,
        let_go_s=0.75,
    ),
)

_FLARED = Arm((0.36, 1.08, 0.08), (-1, -0.5, 0), elbow=(1, 0, -0.7))
_AKIMBO = Arm((0.21, 1.08, 0.0), IN, FLAT, (-0.3, -0.65, 0.7), (1, 0, -0.4), tie="skin")

_CONFIDENCE = Emotion(
    Routine(
        lead=(
            key(0.45, bow=-11, nod=-5, hunch=-10, weight=0.6, smile=0.6, lids=0.12),
            key(0.22, nod=9),
            key(0.3, nod=-3),
        ),
        let_go_s=0.9,
    ),
    Routine(
        lead=(
            key(0.38, both=_FLARED, through=True, bow=3, nod=3, smile=0.4),
            key(0.34, both=_AKIMBO, bow=-10, nod=-4, hunch=-7, weight=0.7, smile=0.8, lids=0.12),
            key(0.25, nod=9, brows=0.3),
            key(0.3, nod=-4),
        ),
        loop=(key(0.9, tilt=3, weight=0.8), key(0.9, tilt=-1, weight=0.6)),
        let_go_s=0.75,
    ),
)

_EAGER = Arm((0.29, 1.38, 0.22), (-1, 0, -0.4), FIST, shrug=3)
_THRILLED = Arm((0.33, 1.6, 0.22), (-1, 0, 0.2), FIST, elbow=(0.5, -1, 0.3), shrug=3)

_EXCITEMENT = Emotion(
    Routine(
        lead=(key(0.35, bow=3, shrug=5, forward=0.02, smile=1, brows=1, lids=-0.2),),
        loop=(key(0.22, sink=0), key(0.22, sink=0.025)),
    ),
    Routine(
        lead=(key(0.38, both=_EAGER, bow=7, sink=0.05, smile=1, brows=1, lids=-0.2, mouth=0.5),),
        loop=(
            key(0.2, both=_THRILLED, bow=-2, sink=0, nod=-3),
            key(0.2, both=_EAGER, bow=6, sink=0.06, nod=1),
        ),
    ),
)

_COWERING = Arm((0.1, 1.4, 0.19), (-0.6, 0, -1), CUPPED, (-0.3, 1, 0), (0.3, -1, 0.2), 12, 8)
_SHIELDING = Arm((0.13, 1.66, 0.08), IN, FLAT, (-0.3, 0.7, -0.7), (0.6, -0.5, 1), 10, tie="skin")

_FEAR = Emotion(
    _quietly(
        0.4,
        bow=11,
        tip=-4,
        turn=10,
        nod=6,
        shrug=18,
        hunch=12,
        forward=-0.05,
        sink=0.025,
        worry=1,
        brows=0.7,
        smile=-0.8,
        lids=-0.2,
    ),
    Routine(
        lead=(
            key(0.2, through=True, bow=-4, worry=1, brows=0.9, lids=-0.2, smile=-0.8, mouth=0.4),
            key(
                0.32,
                both=_COWERING,
                bow=17,
                turn=18,
                lean=6,
                nod=8,
                sink=0.06,
                forward=-0.07,
                shrug=12,
            ),
        ),
        loop=(
            key(0.11, both=_COWERING, look=1.5),
            key(0.11, both=replace(_COWERING, wrist=(0.11, 1.395, 0.195)), look=-1.5),
        ),
        let_go_s=0.8,
    ),
    Routine(
        lead=(
            key(0.28, both=_COWERING, through=True, bow=-3, worry=1, brows=0.9, lids=-0.2),
            key(
                0.32,
                both=_SHIELDING,
                bow=20,
                turn=14,
                nod=10,
                sink=0.12,
                tip=8,
                forward=-0.1,
                shrug=12,
                smile=-1,
                mouth=0.5,
                inward=0.8,
            ),
        ),
        loop=(key(0.11, turn=15.5), key(0.11, turn=13)),
        let_go_s=0.9,
    ),
)

_ON_CHEST = Arm((0.08, 1.28, 0.15), BACK, FLAT, (-1, 0.45, 0), (1, -1, 0), tie="skin")
_NEARING = Arm((0.2, 1.2, 0.26), (-0.7, 0, -0.7))
_RISING = Arm((0.27, 1.36, 0.27), (-1, 0, -0.3))
_LIMP_HAND = {"knuckle": 35, "curl": 45}
# The back of the hand is drawn across the forehead.
_ON_BROW = Arm(
    (0.0, 1.685, 0.122), (0, -0.4, 1), _LIMP_HAND, (-1, 0.15, -0.1), (1, 0.1, 0.5), tie="head"
)
_PAST_BROW = replace(_ON_BROW, wrist=(0.17, 1.675, 0.098), fingers=(-1, 0.25, 0.1))
_FLICKED = Arm((0.55, 1.42, 0.2), (0, -1, 0.5), SPREAD, elbow=(0.7, -1, 0))

_RELIEF = Emotion(
    Routine(
        lead=(
            key(0.5, bow=-6, nod=-8, shrug=9, brows=0.7, worry=0.5),
            key(0.7, bow=7, nod=7, shrug=-4, lids=0.9, smile=0.4, mouth=0.25, inward=0.7),
            key(0.6, bow=1, nod=0, lids=0.1, smile=0.7, worry=0.2, mouth=0, inward=0),
        )
    ),
    Routine(
        lead=(
            key(0.3, _NEARING, through=True, bow=-4, shrug=9, brows=0.7, worry=0.6, inward=1),
            key(0.3, _ON_CHEST, bow=-8, nod=-14),
            key(0.7, bow=15, nod=10, sink=0.04, shrug=-5, lids=0.95, smile=0.5, mouth=0.3),
            key(0.6, bow=3, nod=0, sink=0, lids=0.1, smile=0.9, worry=0.2, mouth=0, inward=0),
        )
    ),
    Routine(
        lead=(
            key(0.3, _RISING, through=True, bow=-4, shrug=8, brows=0.7, worry=0.6, inward=1),
            key(0.28, _ON_BROW, bow=-6, nod=-4, lids=0.5),
            key(0.42, _PAST_BROW, through=True, look=-8, mouth=0.4, smile=0.4),
            key(0.26, _FLICKED, through=True, look=0, bow=4),
            key(0.55, _ON_CHEST, bow=14, nod=8, sink=0.04, shrug=-5, lids=0.9, smile=0.7),
            key(0.6, bow=3, nod=0, sink=0, lids=0.1, smile=0.9, worry=0.2, mouth=0, inward=0),
        )
    ),
)

_STARTLED = Arm((0.43, 1.5, 0.17), (-0.3, 0, 1), SPREAD, (0.4, 1, -0.1), (0.7, -1, 0.2), 10, -4)
_FLAILING = replace(_STARTLED, wrist=(0.48, 1.42, 0.18), fingers=(0.7, 1, 0))
_FROZEN = Arm((0.38, 1.36, 0.2), (-0.7, 0, 0.7), CUPPED, (0.2, 1, 0.3), shrug=8)

_SURPRISE = Emotion(
    _quietly(
        0.25, bow=-10, nod=7, shrug=12, forward=-0.04, brows=1, lids=-0.2, smile=-0.3, mouth=0.5
    ),
    Routine(
        lead=(
            key(0.12, through=True, bow=3, lids=0.5, brows=1.1, smile=-0.35, mouth=0.8),
            key(
                0.28,
                _STARTLED,
                _FLAILING,
                bow=-15,
                tip=-4,
                nod=8,
                forward=-0.08,
                sink=0.03,
                lids=-0.2,
            ),
            key(0.3, brows=1.3, mouth=1),
            key(0.7, both=_FROZEN, bow=-6, nod=-2, tip=0),
        ),
    ),
)

_CLAPPING = {**FLAT, "knuckle": 0, "curl": 3, "oppose": -30}
_CLAPPED = Arm((0.03, 1.34, 0.3), IN, _CLAPPING, (-0.03, 0.75, 0.7), (0.6, -1, 0), tie="hand")
_APART = Arm((0.2, 1.34, 0.29), (-1, 0, 0.25), FLAT, (0.15, 0.75, 0.7), (0.7, -1, 0))

_HAPPY_FOR = Emotion(
    _quietly(toward=0.3, tilt=10, nod=-4, bow=-4, shrug=4, smile=1, brows=0.5, lids=0.15),
    Routine(
        lead=(key(0.42, both=_APART, toward=0.6, tilt=6, bow=-3, smile=1, brows=0.7, mouth=0.3),),
        loop=(key(0.15, both=_CLAPPED, nod=2, bow=-1), key(0.19, both=_APART, nod=-1, bow=-3)),
        paired=True,
    ),
)

_REACHING = Arm((0.27, 1.15, 0.33), (-0.4, 1, 0), LOOSE, (0.2, -0.1, 1))

_SORRY_FOR = Emotion(
    _quietly(toward=0.3, bow=8, lean=3, tilt=17, nod=5, hunch=7, worry=1, smile=-0.7, lids=0.2),
    Routine(
        lead=(
            key(0.36, _NEARING, through=True, toward=0.6, bow=-2, worry=1, smile=-0.8),
            key(0.36, _ON_CHEST, bow=7, tilt=16, lean=3, lids=0.2),
            key(0.6, other=_REACHING, bow=10, nod=3, forward=0.02),
        ),
        loop=(key(0.6, look=6), key(0.6, look=-6)),
        let_go_s=0.85,
    ),
)

EMOTIONS = {
    "joy": _JOY,
    "frustration": _FRUSTRATION,
    "anger": _ANGER,
    "hope": _HOPE,
    "confidence": _CONFIDENCE,
    "excitement": _EXCITEMENT,
    "fear": _FEAR,
    "relief": _RELIEF,
    "surprise": _SURPRISE,
    "happy_for": _HAPPY_FOR,
    "sorry_for": _SORRY_FOR,
}
