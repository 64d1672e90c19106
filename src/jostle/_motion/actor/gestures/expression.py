"""The face: eyes on their target, blinks, small glances, a mouth that talks, and the mood."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, fade, from_rotvec, inverse, multiply, quat, rotate
from jostle._motion.actor.figure import clamp, follow, softly, way
from jostle._motion.actor.gestures.gaze import GLANCE, INWARD
from jostle._motion.actor.gestures.keys import CHANNELS, FACE
from jostle._motion.actor.gestures.schedule import MOST_TURNS
from jostle._motion.actor.gestures.tables import Tables
from jostle._motion.face import JOINTS, MOST_ASIDE_DEG, MOST_DOWN_DEG, turn_face

EXPRESSION = np.dtype(
    [
        ("joints", "i8", len(JOINTS)),  # the figure's
        ("bends_mouth", "?"),  # the character has no morph target for a smile
        ("random", "i8"),
        *((field, "f8") for field in ("blink_s", "next_blink_s", "next_glance_s", "syllable_s")),
        ("glance", "f8", 2),
        ("syllable", "f8"),
        # Springs.
        ("eyes", "f8", (2, 2)),  # degrees to the left and down
        *((field, "f8", 2) for field in ("jaw", "looking")),
        ("shown", "f8", len(FACE) + 2),  # `keys.FACE`, and then the eyes
    ],
    align=True,
)

_SMILE, _BROWS, _WORRY, _LIDS, _MOUTH = map(CHANNELS.index, FACE)
_BLINKS_AT_DEG = 25.0  # a shift of gaze this large brings a blink
_SHUTTING_S, _OPENING_S = 0.09, 0.17


@routine
def _uniform(e: Record, low: float, high: float) -> float:
    """Park and Miller's generator."""
    e.random = e.random * 48271 % 2147483647
    return low + (high - low) * e.random / 2147483647  # type: ignore[no-any-return]


@routine
def _blink(e: Record, shifted_deg: float, now_s: float) -> float:
    is_due = now_s >= e.next_blink_s
    if is_due or (shifted_deg > _BLINKS_AT_DEG and now_s > e.blink_s + _OPENING_S):
        e.blink_s = (e.next_blink_s if is_due else now_s) + _SHUTTING_S
        e.next_blink_s = e.blink_s + _uniform(e, 2.0, 5.0)
    return min(fade(now_s - e.blink_s, 0.0, -_SHUTTING_S), fade(now_s - e.blink_s, 0.0, _OPENING_S))


@routine
def _talk(e: Record, s: Record, t: Tables, dt_s: float) -> float:
    """About five syllables a second, with now and then a breath between."""
    loud = 0.0
    for k in range(MOST_TURNS):
        if s.turns[k].is_on and t.routines[s.turns[k].routine].talks:
            loud = 0.6 + 0.4 * s.turns[k].order.intensity
    if loud > 0.0 and s.now_s >= e.syllable_s:
        is_open = e.syllable > 0.2
        e.syllable = _uniform(e, 0.0, 0.1) if is_open else _uniform(e, 0.35, 0.9)
        pause_s = 0.3 if is_open and _uniform(e, 0.0, 1.0) < 0.12 else 0.0
        e.syllable_s = max(e.syllable_s, s.now_s - dt_s) + _uniform(e, 0.08, 0.14) + pause_s
    return follow(e.jaw, loud * e.syllable, 0.04, dt_s)


@routine
def _turn_eyes(f: Record, g: Record, e: Record, now_s: float) -> None:
    head = quat(f.local, f.joint[slots.HIPS])
    for slot in range(slots.SPINE, slots.HEAD + 1):
        head = multiply(head, quat(f.local, f.joint[slot]))
    ahead, down = way(math.radians(g.wanted[0])), math.radians(g.wanted[1])
    line = (ahead.imag * math.cos(down), -math.sin(down), ahead.real * math.cos(down))
    x, y, z = rotate(multiply(inverse(head), from_rotvec((0.0, f.heading, 0.0))), line)
    if now_s >= e.next_glance_s:
        e.glance[0], e.glance[1] = _uniform(e, -2.0, 2.0), _uniform(e, -1.0, 1.0)
        e.next_glance_s += _uniform(e, 0.5, 1.8)
    # Eyes with nothing to look at go with the head.
    heed = max(g.wanted[2], min(abs(f.channels[GLANCE]) / 10.0, 1.0))
    heed = follow(e.looking, heed * clamp(1.0 - f.channels[INWARD], 0.0, 1.0), 0.04, f.dt_s)
    left = math.degrees(math.atan2(x, max(z, 0.05)))
    down = math.degrees(math.atan2(-y, math.hypot(x, z)))
    follow(e.eyes[0], softly(heed * left + e.glance[0], MOST_ASIDE_DEG), 0.035, f.dt_s)
    follow(e.eyes[1], softly(heed * down + e.glance[1], MOST_DOWN_DEG), 0.035, f.dt_s)


@realtime
def express(figures: Record, states: Record, gazes: Record, faces: Record, t: Tables) -> None:
    f, s, g, e, c = figures[0], states[0], gazes[0], faces[0], figures[0].channels
    _turn_eyes(f, g, e, s.now_s)
    start, jaw = s.balancing[0], _talk(e, s, t, f.dt_s)  # a push startles it
    smile = clamp(c[_SMILE] + start * (-0.5 - c[_SMILE]), -1.0, 1.0)
    brows = c[_BROWS] + start * (0.9 - c[_BROWS])
    worry = clamp(c[_WORRY] + start * (0.6 - c[_WORRY]), -1.0, 1.0)
    lids = clamp(c[_LIDS] + start * (-0.2 - c[_LIDS]), -0.2, 1.0)
    lids += (1.0 - lids) * _blink(e, g.shifted_deg, s.now_s)
    mouth = clamp(c[_MOUTH] + start * (0.5 - c[_MOUTH]), 0.0, 1.0)
    left, down = e.eyes[0, 0], e.eyes[1, 0]
    shown = (smile, brows, worry, lids, mouth + jaw * (1.0 - 1.3 * mouth), left, down)
    for k in range(len(shown)):
        e.shown[k] = shown[k]
    mood = (smile if e.bends_mouth else 0.0, brows, worry, 0.0, lids)
    turn_face(f.local, e.joints, (down, left, down, left), mood)
