"""Mocap as examples for the headset's prior: the cues of a head and hands, and the true body."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

import jostle
from jostle._body import armature as slots
from jostle._body.mannequin.landmarks import HEIGHT
from jostle._body.places import slot_pose
from jostle._contact.fit_cache import fit_of
from jostle._contact.lookahead import blurred
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import world_poses
from jostle._core.compiled import realtime
from jostle._core.scene import played
from jostle._core.skeleton import Pose
from jostle._core.vec import Record, put, vec
from jostle._core.vec import quat as quat_of
from jostle._motion.headset import cues, prior
from jostle._motion.headset.points import POINTS

FPS = 30
_EYES = np.array([0.0, 0.029, 0.054])  # from the average body's head joint, in its heights
_EYE_HEIGHT, _PELVIS_HEIGHT = 0.935, 0.526
_SPANS, _SPAN_FRAMES = 2400, 8 * FPS
_GRAFTED, _REACHING, _LOOKING, _LEANING, _SLOUCHING = 0.45, 0.12, 0.3, 0.5, 0.5
"""The shares of them that get other arms, straight arms, another gaze and other postures."""
_WRUNG = np.radians(130.0)
_GRIP = 0.3  # radians by which a hand may be held otherwise
_TOUCHING = ("belly_pat", "hands_on_hips", "arms_crossed", "facepalm")
_X, _Y, _Z = np.eye(3)
_ARMS = [range(first, first + slots.LIMB) for first in (slots.COLLAR, slots.COLLAR + slots.LIMB)]
_SWINGING = 0.25  # eye heights a second


def on_average_body(path: Path | str) -> Pose:
    """A take's (frames, slots) world poses, in body heights."""
    body = jostle.body()
    made = jostle.retarget(jostle.load(path), body, method="direct", fps=FPS, start=0.1).character
    world = world_poses(made.skeleton, played(made))
    pose = slot_pose(fit_of(body, skin=False).armature, world)
    return Pose(pose.translations[:, : slots.FINGERS], pose.rotations[:, : slots.FINGERS])


def with_arms_of(take: Pose, other: Pose, sides: Sequence[int]) -> Pose:
    """Arms that do something else on the same chest, as a wearer's often do in a walk."""
    at, turns, chest = take.translations.copy(), take.rotations.copy(), [slots.UPPER_CHEST]
    arms = [slots.COLLAR + slots.LIMB * side + k for side in sides for k in range(slots.LIMB)]
    carry = quat.multiply(turns[:, chest], quat.inverse(other.rotations[:, chest]))
    from_chest = other.translations[:, arms] - other.translations[:, chest]
    at[:, arms] = at[:, chest] + quat.rotate(carry, from_chest)
    turns[:, arms] = quat.multiply(carry, other.rotations[:, arms])
    return Pose(at, turns)


def with_sound_arms(take: Pose) -> list[Pose]:
    """Some captures have an arm on backwards. It is given the other's image, if that is sound."""
    forearms, hands = (take.rotations[:, [arm[k] for arm in _ARMS]] for k in (2, 3))
    wrists = np.linalg.norm(quat.to_rotvec(quat.multiply(quat.inverse(forearms), hands)), axis=-1)
    wrung = np.flatnonzero((wrists > _WRUNG).mean(axis=0) > 0.1).tolist()
    if len(wrung) == 1:
        return [with_arms_of(take, mirrored(take), wrung)]
    return [] if wrung else [take]


def leaning(take: Pose, random: np.random.Generator) -> Pose:
    """With a trunk that is carried further forward or back. The arms hang as they did."""
    at, turns = take.translations.copy(), take.rotations.copy()
    lean = quat.rotate(turns[:, [slots.HIPS]], random.normal(size=3) * [0.11, 0.0, 0.02])
    trunk, pivot = slice(slots.HIPS, slots.HEAD + 1), at[:, [slots.HIPS]]
    moved = pivot + quat.rotate(quat.from_rotvec(lean), at - pivot) - at
    at[:, trunk] += moved[:, trunk]
    at[:, slots.COLLAR :] += moved[:, np.repeat([slots.UPPER_ARM, slots.UPPER_ARM + slots.LIMB], 4)]
    shares = np.array([1.0, 1.0, 1.0, 1.0, 0.8, 0.6])[:, None]
    turns[:, trunk] = quat.multiply(quat.from_rotvec(lean * shares), turns[:, trunk])
    return Pose(at, turns)


def _wander(frames: int, count: int, random: np.random.Generator) -> Floats:
    """(frames, count) slow curves, each with a spread of 1."""
    curves = blurred(random.normal(size=(frames + 4 * FPS, count)), 1.2 * FPS)
    return np.asarray((curves / curves.std(axis=0))[2 * FPS : -2 * FPS])


def _posed(take: Pose, turns: Floats, chains: Sequence[Sequence[int]]) -> Pose:
    """With other world turns, and each chain of slots joined up again from its first."""
    at, changes = take.translations.copy(), quat.multiply(turns, quat.inverse(take.rotations))
    for above, slot in (pair for chain in chains for pair in pairwise(chain)):
        bone = take.translations[:, slot] - take.translations[:, above]
        at[:, slot] = at[:, above] + quat.rotate(changes[:, above], bone)
    return Pose(at, turns)


def reaching(take: Pose, random: np.random.Generator) -> Pose:
    """With straight arms that go out, ahead or up, which says nothing of a wearer's feet."""
    turns, frames = take.rotations.copy(), len(take.rotations)
    share = np.clip(0.7 + 0.8 * _wander(frames, 1, random)[:, 0], 0.0, 1.0)
    ahead, up = max(random.uniform(-50.0, 95.0), 0.0), random.normal() * 25.0
    for arm, sign in zip(_ARMS, (1.0, -1.0), strict=True):
        held = quat.multiply(quat.about(_Y, -sign * ahead), quat.about(_Z, sign * up))
        held = quat.multiply(turns[:, slots.UPPER_CHEST], held)
        for slot in arm[1:]:
            turns[:, slot] = quat.slerp(turns[:, slot], held, share)
    return _posed(take, turns, _ARMS)


def slouching(take: Pose, random: np.random.Generator) -> Pose:
    """With a back that is rounder or straighter, so that a low head need not mean bent knees."""
    turns, trunk = take.rotations.copy(), range(slots.HIPS, slots.HEAD + 1)
    bends = np.array([-0.3, -0.3, 0.3, 1.0, 1.3]) * random.normal(0.05, 0.15)
    for slot, bend in zip(trunk, bends, strict=False):
        turns[:, slot] = quat.multiply(turns[:, slot], quat.from_rotvec(bend * _X))
    return _posed(take, turns, [trunk, *([slots.UPPER_CHEST, *arm] for arm in _ARMS)])


def _self_touches() -> list[Pose]:
    """Simulated: built-in motions whose hands rest on the body, played to and fro."""
    takes = [on_average_body(f"builtin:{name}") for name in _TOUCHING]
    middles = (np.arange(len(t.rotations) // 3, 2 * len(t.rotations) // 3) for t in takes)
    rounds = (np.resize([*each, *each[::-1]], 2 * _SPAN_FRAMES) for each in middles)
    held = [take[frames] for take, frames in zip(takes, rounds, strict=True)]
    return held + [mirrored(each) for each in held]


def looking_round(take: Pose, random: np.random.Generator) -> Pose:
    """With a head that turns and nods by itself, as a wearer's does far more than an actor's."""
    turns, frames = take.rotations.copy(), len(take.rotations)
    yaw, pitch = _wander(frames, 2, random).T * [[0.4], [0.2]]
    for slot, share in ((slots.NECK, 0.4), (slots.HEAD, 1.0)):
        turn = quat.from_rotvec(share * yaw[:, None] * quat.rotate(turns[:, slots.CHEST], _Y))
        turns[:, slot] = quat.multiply(turn, turns[:, slot])
    turns[:, slots.HEAD] = quat.multiply(
        turns[:, slots.HEAD], quat.from_rotvec(np.outer(pitch, _X))
    )
    return Pose(take.translations, turns)


def gathered(takes: Sequence[Pose], random: np.random.Generator) -> tuple[Floats, Floats]:
    """Examples from spans of the takes and of their mirror images."""
    takes = [each for take in takes for each in with_sound_arms(take)]
    takes = [each for take in takes for each in (take, mirrored(take))]
    # A short take has as much to teach as a long one that repeats itself, and walks are scarce.
    shares = np.array([len(take.rotations) ** 0.5 * (0.5 + _pace(take)) for take in takes])
    upright = [take for take in takes if np.median(take.translations[:, slots.HEAD, 1]) > 0.83]
    found, touches = [], _self_touches()
    for _ in range(_SPANS):
        take = takes[random.choice(len(takes), p=shares / shares.sum())]
        take = _span(take, _SPAN_FRAMES, random)
        is_upright = take.translations[:, slots.HEAD, 1].min() > 0.75
        if random.random() < _LEANING and is_upright:
            take = leaning(take, random)
        if random.random() < _GRAFTED and is_upright:
            frames = len(take.rotations)
            fitting = [each for each in upright if len(each.rotations) >= frames]
            fitting = touches if random.random() < 0.5 else fitting
            other = _span(fitting[random.integers(len(fitting))], frames, random)
            take = with_arms_of(take, other, [(0,), (1,), (0, 1), (0, 1)][random.integers(4)])
        if random.random() < _REACHING and is_upright:
            take = reaching(take, random)
        if random.random() < _SLOUCHING and is_upright:
            take = slouching(take, random)
        if random.random() < _LOOKING:
            take = looking_round(take, random)
        found.append(examples(take, random))
    values, truths = zip(*found, strict=True)
    return np.concatenate(values), np.concatenate(truths)


def _pace(take: Pose) -> float:
    """About its mean speed, in metres a second."""
    steps = np.diff(take.translations[:: FPS // 2, slots.HIPS, ::2], axis=0)
    return float(2.0 * HEIGHT * np.linalg.norm(steps, axis=1).mean())


def _span(take: Pose, frames: int, random: np.random.Generator) -> Pose:
    start = random.integers(max(len(take.rotations) - frames, 0) + 1)
    return take[start : start + frames]


def mirrored(take: Pose) -> Pose:
    limbs = np.arange(slots.THIGH, slots.FINGERS).reshape(2, 2, slots.LIMB)[:, ::-1]
    order = [*range(slots.THIGH), *limbs.ravel()]
    return Pose(take.translations[:, order] * [-1, 1, 1], take.rotations[:, order] * [1, -1, -1, 1])


def examples(take: Pose, random: np.random.Generator, astray: float = 1.0) -> tuple[Floats, Floats]:
    """(frames, cues) and (frames, guesses), for a wearer who is unlike the average by chance."""
    at, turns = take.translations, take.rotations
    hands, shoulders = ([slot, slot + slots.LIMB] for slot in (slots.HAND, slots.UPPER_ARM))

    def chance(*spreads: float) -> Floats:
        return np.asarray(astray * random.normal(size=len(spreads)) * spreads)

    eyes = _EYES + astray * np.array([0.0, 0.008, 0.008]) + chance(0.002, 0.01, 0.012)
    head = quat.multiply(turns[:, slots.HEAD], quat.from_rotvec(chance(0.1, 0.03, 0.03)))
    eyes_at = at[:, slots.HEAD] + quat.rotate(turns[:, slots.HEAD], eyes)
    moved = np.array([[1, 1, 1], [-1, 1, 1]]) * chance(0.008, 0.01, 0.008)
    wrists = at[:, hands] + chance(0.02) * (at[:, hands] - at[:, shoulders])
    wrists += quat.rotate(turns[:, [slots.UPPER_CHEST]], moved)
    grips = quat.multiply(turns[:, hands], quat.from_rotvec(chance(*[_GRIP] * 6).reshape(2, 3)))
    # Mocap stands lower than its T-pose, and a wearer as tall as in a calibration.
    size = (1.0 + astray * random.uniform(-0.005, 0.03)) / (_EYE_HEIGHT + eyes[1] - _EYES[1])
    tracked = np.concatenate([eyes_at[:, None], wrists], axis=1) * size
    values, headings = np.zeros((len(at), cues.COUNT), np.float32), np.zeros(len(at))
    pace = np.exp(chance(0.1)[0])
    states = np.zeros(1, cues.CUES), np.zeros(1, POINTS)
    states[1]["dt_s"] = 1.0 / (FPS * pace)
    _read(*states, tracked, np.concatenate([head[:, None], grips], axis=1), values, headings)
    return values, _truth(take, headings, FPS * pace)


@realtime
def _read(
    c: Record, p: Record, at: Floats, turns: Floats, values: Floats, headings: Floats
) -> None:
    for frame in range(len(at)):
        for point in range(3):
            put(p[0].at, point, vec(at[frame], point))
            put(p[0].turn, point, quat_of(turns[frame], point))
        cues.read_cues(c[0], p[0])
        p[0].warm, headings[frame] = True, c[0].heading
        for k in range(cues.COUNT):
            values[frame, k] = c[0].values[k]


def _truth(take: Pose, headings: Floats, fps: float) -> Floats:
    undo = quat.from_rotvec(np.outer(-headings, [0.0, 1.0, 0.0]))[:, None]
    at, turns = take.translations / _EYE_HEIGHT, quat.multiply(undo, take.rotations)
    thighs, feet, arms = (
        [slot, slot + slots.LIMB] for slot in (slots.THIGH, slots.FOOT, slots.UPPER_ARM)
    )
    pelvis, rows = at[:, thighs].mean(axis=1, keepdims=True), np.zeros((len(at), prior.ROWS, 3))
    rows[:, : prior.ELBOWS] = quat.to_rotvec(turns[:, prior.TURNED])

    shoulder, elbow, wrist = (quat.rotate(undo, at[:, np.add(arms, k)]) for k in range(3))
    line = quat.unit(wrist - shoulder)
    # A straight arm's elbow points the way that it would bend.
    way = elbow - shoulder + quat.rotate(turns[:, arms], [0.0, 0.0, -0.02])
    rows[:, prior.ELBOWS : prior.FEET] = quat.unit(way - line * np.sum(way * line, -1)[..., None])

    def velocity(places: Floats) -> Floats:
        return quat.rotate(undo, np.gradient(places, axis=0) * fps)

    placed, speeds = quat.rotate(undo, at[:, feet] - pelvis), velocity(at[:, feet])
    left = quat.rotate(turns[:, feet], [1.0, 0.0, 0.0])
    placed[..., 1] = np.clip(np.arctan2(-left[..., 2], left[..., 0]), -1.6, 1.6)
    speeds[..., 1] = np.tanh((np.linalg.norm(speeds[..., ::2], axis=-1) / _SWINGING) ** 2)
    rows[:, prior.FEET : prior.TRAVEL] = np.concatenate([placed, speeds], axis=1)
    travel = velocity(blurred(at[:, feet].mean(axis=1), 0.2 * fps)[:, None])[:, 0]
    travel[:, 1] = pelvis[:, 0, 1] * _EYE_HEIGHT / _PELVIS_HEIGHT - 1.0
    rows[:, prior.TRAVEL] = travel
    return rows.reshape(len(at), -1)
