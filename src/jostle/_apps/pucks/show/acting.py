"""One player of a replay as moving props: its body, its face, its hands, its sweat and steam.

Like a cartoon, it plays to the camera: the face turns only part of the way to what it looks at,
and the hands show their flat sides.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from jostle._apps.pucks.replay import Replay, Span
from jostle._apps.pucks.show import figure
from jostle._body.props.effects import resting, steam, sweat
from jostle._body.props.shapes import UP
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop, placed
from jostle._core.skeleton import Pose

ELEVATION_DEG = 42.0
_TO_CAMERA = np.array([0.0, np.sin(np.radians(ELEVATION_DEG)), np.cos(np.radians(ELEVATION_DEG))])
_RIGHT = np.array([1.0, 0.0, 0.0])
_SCREEN_UP = np.cross(_TO_CAMERA, _RIGHT)
_UPRIGHT = quat.unit(UP + _SCREEN_UP)
_MOST_TURN = np.radians(32.0)
_POP_S, _HOP_S = 0.16, 0.55
_COLOURS = ("#e5403a", "#2f7de1")
_TRIMS = ("#2a2d38", "#ffd23f", "#f4f4f0")
_FACES = {  # an emotion's mouth and brows
    "joy": ("grin", ""),
    "excitement": ("grin", ""),
    "happy_for": ("grin", ""),
    "hope": ("smile", ""),
    "confidence": ("smile", ""),
    "relief": ("smile", ""),
    "frustration": ("frown", "worried"),
    "sorry_for": ("frown", "worried"),
    "anger": ("frown", "angry"),
    "fear": ("gasp", "worried"),
    "surprise": ("gasp", ""),
}


@dataclass(frozen=True, eq=False)
class _Puck:
    """Every track has a row a frame."""

    times_s: Floats
    fps: float
    radius_m: float
    colour: str
    places: Floats
    turns: Floats
    scales: Floats


def on_floor(points: Floats) -> Floats:
    """(..., 2) on the pitch to (..., 3) in the world."""
    return np.insert(points, 1, 0.0, axis=-1)


def puck_props(replay: Replay, player: int, name: str) -> dict[str, Prop]:
    """The body under `name`, and the rest under that and a word."""
    times_s, radius_m = np.arange(replay.frame_count) / replay.fps, replay.pitch.puck_radius_m
    signals = [each for each in replay.signals if each.player == player]
    emotions = [each for each in replay.emotions if each.player == player]
    joy, frustration, anger = (_runs(emotions, n) for n in ("joy", "frustration", "anger"))
    ground = on_floor(replay.places[:, player])

    def towards(points: Floats) -> Floats:
        return quat.unit(on_floor(points) - ground)

    looks = towards(replay.gazes[:, player])
    looks = gaussian_filter1d(looks, 0.07 * replay.fps, axis=0, mode="nearest")

    hop, stretch = _hops(times_s, joy)
    rage = _presence(times_s, anger)
    stretch += 0.1 * rage - 0.16 * _presence(times_s, frustration)
    tremble = 0.07 * rage * np.sin(2 * np.pi * 7.5 * times_s)
    team = replay.players[player].team
    puck = _Puck(
        times_s,
        replay.fps,
        radius_m,
        _COLOURS[team],
        ground + radius_m * (np.outer(hop, UP) + np.outer(tremble, _RIGHT)),
        quat.from_rotvec(np.outer(_MOST_TURN * looks[:, 0], UP)),
        radius_m * (1 + np.outer(stretch, (-0.4, 1.0, -0.4))),
    )
    trim = _TRIMS[sum(each.team == team for each in replay.players[:player]) % len(_TRIMS)]
    glance = np.outer(looks[:, 0], _RIGHT) - np.outer(looks[:, 2], _SCREEN_UP)
    slid = 0.62 * figure.EYE_RADIUS * quat.unit(_TO_CAMERA + 0.95 * glance) * puck.scales
    props = {
        "": _on(puck, figure.body(puck.colour, trim)),
        "pupils": placed(_on(puck, figure.pupils()), puck.places + slid),
        **_face(puck, emotions),
        **_signing(puck, signals, towards(replay.aims[:, player]), towards(replay.ball)),
    }
    is_signing = _presence(times_s, [(each.start_s, each.end_s) for each in signals])
    raised = _UPRIGHT + np.outer(0.42 - 0.12 * hop, _RIGHT)
    props["fist"] = _arm(puck, "fist", 1, raised, _presence(times_s, joy) * (1 - is_signing))
    head = Pose(puck.places + 0.95 * radius_m * UP, quat.identity(len(times_s)))
    props |= sweat("sweat", head, 1.05 * radius_m, frustration, replay.fps)
    # Grey and from high up, or it would pass for a pair of white gloves.
    crown = Pose(head.translations + 0.75 * radius_m * UP, head.rotations)
    props |= steam("steam", crown, 0.85 * radius_m, anger, replay.fps, "#b4b9c2")
    return {f"{name} {part}".strip(): prop for part, prop in props.items() if prop.scales.any()}


def _runs(spans: Iterable[Span], *names: str) -> list[tuple[float, float]]:
    """When one of these shows, with spans that meet joined."""
    runs: list[tuple[float, float]] = []
    for start_s, end_s in sorted(
        (each.start_s, each.end_s) for each in spans if each.name in names
    ):
        if runs and start_s <= runs[-1][1] + 1e-3:
            runs[-1] = (runs[-1][0], max(runs[-1][1], end_s))
        else:
            runs.append((start_s, end_s))
    return runs


def _presence(times_s: Floats, runs: Iterable[tuple[float, float]]) -> Floats:
    """(frames,): it pops up to 1 as a run starts, and shrinks away after it."""
    shares = np.zeros(len(times_s))
    for start_s, end_s in runs:
        near = slice(*np.searchsorted(times_s, (start_s, end_s + _POP_S)))
        inside = np.minimum(times_s[near] - start_s, end_s + _POP_S - times_s[near]) / _POP_S
        shares[near] = np.maximum(shares[near], np.sin(0.5 * np.pi * np.minimum(inside, 1.0)))
    return shares


def _hops(times_s: Floats, runs: Iterable[tuple[float, float]]) -> tuple[Floats, Floats]:
    """(frames,) of height and of stretch, for as many whole jumps as fill each run."""
    heights, stretches = np.zeros((2, len(times_s)))
    for start_s, end_s in runs:
        end_s = start_s + max(round((end_s - start_s) / _HOP_S), 1) * _HOP_S
        near = slice(*np.searchsorted(times_s, (start_s, end_s)))
        phase = (times_s[near] - start_s) / _HOP_S % 1.0
        flight = np.clip((phase - 0.2) / 0.8, 0.0, 1.0)
        heights[near] = 1.7 * 4 * flight * (1 - flight)
        crouch = np.sin(np.pi * np.minimum(phase / 0.2, 1.0))
        stretches[near] = 0.16 * np.sin(np.pi * flight) - 0.22 * crouch
    return heights, stretches


def _on(puck: _Puck, piece: Prop, shown: Floats | float = 1.0) -> Prop:
    scales = puck.scales * np.reshape(shown, (-1, 1))
    return resting(placed(piece, puck.places, puck.turns, scales, fps=puck.fps))


def _face(puck: _Puck, emotions: Iterable[Span]) -> dict[str, Prop]:
    faces = np.full((len(puck.times_s), 2), ("calm", ""), dtype="U8")
    for each in emotions:
        near = slice(*np.searchsorted(puck.times_s + 1e-3, (each.start_s, each.end_s)))
        faces[near] = _FACES.get(each.name, ("calm", ""))
    mouths, brows = faces.T
    props = {str(m): _on(puck, figure.mouth(m), mouths == m) for m in np.unique(mouths)}
    return props | {str(b): _on(puck, figure.brows(b), brows == b) for b in np.unique(brows) if b}


def _signing(puck: _Puck, signals: list[Span], aims: Floats, balls: Floats) -> dict[str, Prop]:
    """`aims` and `balls` are (frames, 3) level directions to what is meant and to the ball.

    A signal keeps to one hand: that nearer to its aim, or if neither is, that away from the ball.
    """
    times_s, props = puck.times_s, {}
    signing = np.zeros(len(times_s), dtype=bool)
    sides: dict[int, list[Span]] = {-1: [], 1: []}
    for each in signals:
        near = slice(*np.searchsorted(times_s + 1e-3, (each.start_s, each.end_s)))
        signing[near] = True
        sides[-1 if (aims[near, 0] - 0.4 * balls[near, 0]).sum() < 0 else 1].append(each)
    # A hand that is shrinking away still points where it did.
    aims = aims[np.maximum.accumulate(np.where(signing, np.arange(len(aims)), 0))]
    swing = np.sin(2 * np.pi * 2.6 * times_s)
    for side, own in sides.items():
        word, outwards = "right" if side > 0 else "left", side * _RIGHT
        rejecting = _presence(times_s, _runs(own, "reject"))
        lift = np.outer(rejecting * (0.4 + 0.55 * swing), _UPRIGHT)
        shown = _presence(times_s, _runs(own, "point", "reject"))
        jab = 1 + 0.05 * (1 - rejecting) * np.sin(2 * np.pi * 1.7 * times_s)
        arm = _arm(puck, "point", side, aims + lift, 1.1 * shown * jab)
        # It clears the face and the ball, and is as long in the picture whichever way it points.
        clear = puck.radius_m * (0.5 * aims * (0.0, 0.0, 1.0) + np.array([0.0, 0.15, -0.3]))
        longer = 1 / np.sqrt(1 - (aims @ _TO_CAMERA) ** 2)
        scales = arm.scales * (1 + np.outer(longer - 1, UP))
        props[f"{word} point"] = resting(placed(arm, arm.translations + clear, scales=scales))
        raised = _UPRIGHT + np.outer(0.5 + 0.42 * swing, outwards)
        waving = _presence(times_s, _runs(signals, "wave"))
        props[f"{word} wave"] = _arm(puck, "wave", side, raised, waving)
        out = outwards + np.outer(0.3 + 0.07 * swing, _UPRIGHT)
        shown = _presence(times_s, _runs(own, "thumbs_up"))
        props[f"{word} thumbs up"] = _arm(puck, "thumbs_up", side, out, shown)
    return props


def _arm(puck: _Puck, hand: str, side: int, along: Floats, shown: Floats) -> Prop:
    """From the shoulder on one side of the picture, along (frames, 3)."""
    along = quat.unit(along + 1e-6 * _RIGHT)
    across = quat.unit(np.cross(along, _TO_CAMERA))
    turns = quat.from_matrix(np.stack([across, along, np.cross(across, along)], axis=-1))
    shoulders = puck.places + puck.radius_m * np.array([0.9 * side, 0.7, 0.0])
    scales = puck.radius_m * shown[:, None]
    return resting(
        placed(figure.arm(hand, puck.colour, side), shoulders, turns, scales, fps=puck.fps)
    )
