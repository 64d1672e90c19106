"""The paper's three errors in a scene, from the motion alone, and who is expected to accept them.

The push is read from the hand's drive up to the moment that it is checked or, if later, lands;
and the reaction from the target's centre of mass. So an arm that is then held on a late target,
or a gap between the two, hides nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from jostle._body.roles import SIDES
from jostle._body.sizes import leg_length_m
from jostle._core.arguments import checked
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.scene import Scene, played
from jostle._io.atomic import FilePath
from jostle._judge.perception.model import Model, as_model
from jostle._judge.perception.push import Share, angle_share, force_share, timing_share
from jostle._judge.push.advice import advice_for
from jostle._judge.push.levels import direction_vector, level_of_speed, wrapped_deg
from jostle._judge.push.reaction import Reaction, find_reactions, strongest_change
from jostle._judge.push.thrust import SETTLING_S, Thrust, thrust_of
from jostle._judge.push.touch import gaps_m, skin_points, world_at
from jostle._judge.push.track import Track, track_of
from jostle._judge.push.velocity import velocity_of

# All ours. Lengths are in the target's heights.
_MOST_ERROR_S, _MOST_ERROR_DEG = 1.1, 125.0
_USUAL_ERROR_S, _ONE_WAY_DEG = 0.7, 30.0
_LEAST_LEVEL, _BRISK_M_S = 0.5, 1.2
_STANDS_OUT, _RESTLESS_M_S2 = 0.6, 1.5
_STROKE_S = 0.15  # either side of a thrust
_BESIDE_H, _AHEAD_H, _CONTROL_M = 0.2, 0.35, 1.0
_HANDS_JOINED_H, _TOUCHING_H = 0.11, 0.05
_RESTING_S = 1.5
_COASTING_S, _IN_LINE_H, _ON_THE_MOVE_M_S = 0.25, 0.015, 0.5
_SHORT_H, _NEAREST_H, _LANDED_H = 0.012, 0.015, 0.003
_INSTANT_S = 0.004  # a hand that its stroke would bring there so soon has landed
_PASSED_ON = 0.7
"""The share of the hand's speed that a target is taken to gain, where no level is known."""


@dataclass(frozen=True, eq=False)
class Push:
    """Who pushes whom."""

    pusher: str
    target: str
    thrust: Thrust
    reaction: Reaction
    track: Track
    """The target's."""


@dataclass(frozen=True, eq=False)
class Judgement(Push):
    """A push's three errors. The shares were measured apart, and must not be multiplied."""

    timing_ms: float
    """Late is positive."""
    level_mismatch: float
    """Over-reaction is positive."""
    angle_deg: float
    """From the push to the reaction, anticlockwise from above."""
    timing_share: Share
    force_share: Share
    angle_share: Share
    contact: bool
    """The hand comes to the body, which makes timing errors plainer."""
    pusher_level: float
    level_estimated: bool
    advice: tuple[str, ...]
    """The paper's other findings that bear on this push."""


@checked
def judge_push(
    scene: Scene, *, level: float | None = None, model: Model | FilePath | None = None
) -> Judgement | None:
    """Judge the plainest push in a scene. None if it holds none, as in a handshake or a dance.

    Args:
        scene: Two or more humanoids.
        level: The pusher's level. By default its clip's label, and failing that an estimate.
        model: As `load_model` gives it, or its file.

    Raises:
        JostleError: The level is out of range.
    """
    check_level(level)
    shares, push = as_model(model).push, find_push(scene)
    if push is None:
        return None
    push = replace(push, thrust=_landed(scene.cast[push.pusher], scene.cast[push.target], push))
    pusher, thrust, reaction = scene.cast[push.pusher], push.thrust, push.reaction
    known = played(pusher).labels.get("level") if level is None else level
    level = _estimated_level(pusher, thrust) if known is None else known
    timing_ms = 1000 * (reaction.start_s - thrust.start_s)
    mismatch, angle_deg = reaction.level - level, _angle_deg(thrust, reaction)
    contact = _touches(pusher, scene.cast[push.target], thrust, reaction)
    return Judgement(
        **vars(push),
        timing_ms=timing_ms,
        level_mismatch=mismatch,
        angle_deg=angle_deg,
        timing_share=timing_share(shares, timing_ms, contact=contact),
        force_share=force_share(shares, mismatch),
        angle_share=angle_share(shares, angle_deg),
        contact=contact,
        pusher_level=level,
        level_estimated=known is None,
        advice=advice_for(
            timing_ms=timing_ms,
            mismatch=mismatch,
            angle_deg=angle_deg,
            level=level,
            direction_deg=wrapped_deg(reaction.direction_deg - angle_deg),
            hand=thrust.side,
            contact=contact,
        ),
    )


def check_level(level: float | None) -> None:
    if level is not None and not 0 < level <= 10:
        raise JostleError(
            f"{arg('level', level)} is out of range; give 1 (very light) to 5 (very heavy), or up "
            "to 10"
        )


def find_push(scene: Scene) -> Push | None:
    """The hardest thrust that is aimed at someone's trunk about when they are sent away from it.

    One that lands goes before any that does not, which may be a mere gesture.
    """
    humanoids = [name for name, each in scene.cast.items() if each.humanoid is not None]
    tracks = {name: track_of(scene.cast[name], played(scene.cast[name])) for name in humanoids}
    pushes = [
        Push(pusher, target, thrust, reaction, tracks[target])
        for pusher, target in permutations(humanoids, 2)
        for thrust, reaction in _matches(scene.cast[pusher], scene.cast[target], tracks[target])
        if not (reaction.doubtful and _is_restless(tracks[pusher], thrust))
    ]

    def plainness(push: Push) -> tuple[bool, float]:
        bodies = scene.cast[push.pusher], scene.cast[push.target]
        lands = len(pushes) > 1 and _touches(*bodies, push.thrust, push.reaction)
        return lands, push.thrust.speed_m_s

    return max(pushes, key=plainness, default=None)


def _matches(
    pusher: Character, target: Character, track: Track
) -> Iterator[tuple[Thrust, Reaction]]:
    """The first that fits, of the target's reactions from the plainest down."""
    quickest = thrust_of(pusher, played(pusher))
    if quickest is None:
        return
    reactions = find_reactions(track) or filter(None, [strongest_change(track)])
    for reaction in reactions:
        for thrust in _thrusts(pusher, quickest, reaction):
            if (
                abs(reaction.start_s - thrust.start_s) < _MOST_ERROR_S
                and abs(_angle_deg(thrust, reaction)) < _MOST_ERROR_DEG
                and (reaction.kind != "movement" or _sets_off(thrust, reaction))
                and _is_aimed(pusher, target, thrust, reaction)
                and not _hold_hands(pusher, target, thrust)
                and _is_meant(pusher, target, thrust, reaction, quickest)
                and not _rests_on(pusher, target, max(thrust.start_s, reaction.start_s))
            ):
                yield thrust, reaction
                return


def _thrusts(pusher: Character, quickest: Thrust, reaction: Reaction) -> Iterator[Thrust]:
    if abs(quickest.start_s - reaction.start_s) < _USUAL_ERROR_S:
        yield quickest
    # A hand that follows a late target may be quicker as that sets off than it was in the push.
    for near_s in (reaction.start_s, reaction.start_s - _USUAL_ERROR_S):
        near = (thrust_of(pusher, played(pusher), side=side, near_s=near_s) for side in SIDES)
        yield from sorted(filter(None, near), key=lambda each: -each.speed_m_s)
    yield quickest


def _is_meant(
    pusher: Character, target: Character, thrust: Thrust, reaction: Reaction, quickest: Thrust
) -> bool:
    """Whether a hand's movement is a push, and no gesture. In a long take a wave may be quicker
    than the push, and a hand that is raised to the face swings outward on its way."""
    stands_out = thrust.speed_m_s >= _STANDS_OUT * quickest.speed_m_s
    wrist = humanoid_of(pusher).roles[f"{thrust.side}Hand"]
    world = world_at(pusher, played(pusher), thrust.start_s + np.array([-_STROKE_S, _STROKE_S]))
    travel_m = np.diff(world.translations[:, wrist], axis=0)[0]
    if stands_out and abs(travel_m[1]) < travel_m @ direction_vector(thrust.heading_deg):
        return True
    coincides = abs(reaction.start_s - thrust.start_s) < _STROKE_S
    is_sure = not reaction.doubtful or (
        coincides and abs(_angle_deg(thrust, reaction)) < _ONE_WAY_DEG
    )
    is_plain = reaction.kind == "push" and is_sure and thrust.speed_m_s > _BRISK_M_S
    return (stands_out or is_plain) and _touches(pusher, target, thrust, reaction)


def _is_restless(track: Track, thrust: Thrust) -> bool:
    """Whether the pusher is forever changing velocity. If the target is too, they are dancing."""
    around = slice(track.frame_at(thrust.start_s - 1.5), track.frame_at(thrust.start_s + 1.5) + 1)
    velocity = velocity_of(track.centre_m[around, ::2], track.fps, 0.08)
    changes = np.linalg.norm(np.diff(velocity, axis=0), axis=1) * track.fps
    return len(changes) > 0 and bool(np.median(changes) > _RESTLESS_M_S2)


def _sets_off(thrust: Thrust, reaction: Reaction) -> bool:
    """A movement that would not pass for a push alone has to be a start, after a brisk hand."""
    starts = reaction.level > _LEAST_LEVEL and reaction.after_m_s > 2 * reaction.before_m_s
    return starts and thrust.speed_m_s > _BRISK_M_S


def _hold_hands(pusher: Character, target: Character, thrust: Thrust) -> bool:
    """Whether this hand meets one of the target's, or any two stay together about then."""
    steps = np.arange(-15, 16)
    wrists = [
        world_at(each, played(each), thrust.start_s + steps / 15).translations[
            :, [humanoid_of(each).roles[f"{side}Hand"] for side in SIDES]
        ]
        for each in (pusher, target)
    ]
    apart = np.linalg.norm(wrists[0][:, :, None] - wrists[1][:, None], axis=-1)
    joined = apart < _HANDS_JOINED_H * humanoid_of(target).height_m
    meets = joined[(steps >= -2) & (steps <= 0), SIDES.index(thrust.side)].all(axis=0).any()
    return bool(meets or joined.sum(axis=0).max() > 9)


def _rests_on(pusher: Character, target: Character, from_s: float) -> bool:
    """Whether a hand stays on the target long after, as one that is laid on a shoulder does."""
    times_s, clip = from_s + np.linspace(0.0, _RESTING_S, 6)[1:], played(pusher)
    if times_s[-1] > clip.duration_s:
        return False
    body = skin_points(target, played(target))(times_s)
    gaps = [gaps_m(skin_points(pusher, clip, side)(times_s), body) for side in SIDES]
    return bool(np.min(gaps, axis=0).max() < _TOUCHING_H * humanoid_of(target).height_m)


def _is_aimed(pusher: Character, target: Character, thrust: Thrust, reaction: Reaction) -> bool:
    """Whether the hand makes for the trunk, where that is at the thrust or as it is sent off."""
    ours, theirs = humanoid_of(pusher), humanoid_of(target)
    height, way = theirs.height_m, direction_vector(thrust.heading_deg)
    times_s = np.array([thrust.start_s, reaction.start_s])
    joints = world_at(pusher, played(pusher), times_s).translations
    trunk = [theirs.roles[role] for role in ("hips", "leftUpperArm", "rightUpperArm", "head")]
    body = world_at(target, played(target), times_s).translations[:, trunk]
    to_trunk = body - joints[0, ours.roles[f"{thrust.side}Hand"]]
    ahead, beside = (to_trunk.mean(axis=1) @ axis for axis in (way, np.cross([0, 1, 0], way)))
    is_ahead = (ahead > 0) & (ahead < _CONTROL_M + _AHEAD_H * height)
    is_level = to_trunk[:, 0, 1] < _BESIDE_H * height
    return bool(np.any(is_ahead & is_level & (np.abs(beside) < _BESIDE_H * height)))


def _angle_deg(thrust: Thrust, reaction: Reaction) -> float:
    return wrapped_deg(reaction.heading_deg - thrust.heading_deg)


def _estimated_level(pusher: Character, thrust: Thrust) -> float:
    level = level_of_speed(_PASSED_ON * thrust.speed_m_s, leg_length_m(pusher))
    return min(max(level, 1.0), 5.0)


def _landed(pusher: Character, target: Character, push: Push) -> Thrust:
    """The thrust, timed by its landing if the hand slows while it is still on its way.

    A target that leaves first is held where it was, since the hand was making for that place.
    """
    thrust, height_m = push.thrust, humanoid_of(target).height_m
    if push.reaction.before_m_s > _ON_THE_MOVE_M_S:
        return thrust  # a hand that keeps pace with a walker has no plain moment of landing
    times_s = thrust.start_s + SETTLING_S + np.arange(round(_COASTING_S * 60)) / 60
    way = direction_vector(thrust.heading_deg)
    hands = skin_points(pusher, played(pusher), thrust.side)(times_s)
    bodies = skin_points(target, played(target))(np.minimum(times_s, push.reaction.start_s))
    if gaps_m(hands[:1], bodies[:1])[0] < _SHORT_H * height_m:
        return thrust
    ahead_m = np.empty(len(times_s))
    for index, (hand, body) in enumerate(zip(hands, bodies, strict=True)):
        apart = body - hand[:, None]
        along = apart @ way
        in_line = np.sum(apart**2, axis=-1) - along**2 < (_IN_LINE_H * height_m) ** 2
        ahead_m[index] = along[in_line].min(initial=np.inf)
    nearest_m = max(float(ahead_m.min()), 0.0)
    left_m = ahead_m - min(nearest_m, _NEAREST_H * height_m)
    lands = np.flatnonzero(left_m < _LANDED_H * height_m)
    # A punch covers centimetres in a frame, so one that lands in the next has not slowed early.
    is_there = left_m[1] < min(_SHORT_H * height_m, _INSTANT_S * thrust.speed_m_s)
    if is_there or not len(lands) or lands[0] < 2 or not _SHORT_H * height_m < left_m[0] < np.inf:
        return thrust
    frame = int(lands[0])
    advances_m = np.diff(hands[: frame + 1].mean(axis=1) @ way)
    if (advances_m > 1.1 * np.minimum.accumulate(advances_m) + 1e-3).any():
        return thrust  # it has set off again, after a target that is on the move
    before_m, after_m = left_m[frame - 1 : frame + 1]
    share = min(before_m / (before_m - after_m), 1.5) if np.isfinite(before_m) else 1.0
    return replace(thrust, start_s=float(times_s[frame - 1] + share / 60))


def _touches(pusher: Character, target: Character, thrust: Thrust, reaction: Reaction) -> bool:
    """Whether the hand comes to the body, or to the place that an early target has just left."""
    times_s = thrust.start_s + np.arange(-2, 12) / 30
    hand = skin_points(pusher, played(pusher), thrust.side)(times_s)
    body = skin_points(target, played(target))
    gaps = [gaps_m(hand, body(each)) for each in (times_s, np.array([reaction.start_s]))]
    return bool(np.min(gaps) < _TOUCHING_H * humanoid_of(target).height_m)
