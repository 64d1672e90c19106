"""When each foot of a clip is down, and on what level. Lengths are in body heights.

It needs only the joints: in the T-pose the soles are flat on y = 0, which places heel and toe.
"""

from dataclasses import dataclass

import numpy as np

from jostle._body.grounding.supports import LIFTING_H_S, RESTING_H_S
from jostle._body.grounding.undersides import GRAVITY_H_S2
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.joint_tracks import local_track
from jostle._core.series import runs_of, smoothed, windows
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage

# Our own limits.
STEP = 0.04
"""Nothing lower is built to be stood on."""
_HEEL, _BALL, _TIP = -0.02, 0.07, 0.1  # ahead of the ankle, where the rig does not say
_GRAZING = 0.005
_ON_FLOOR = 0.03
_LIFTED, _MOVED = 0.012, 0.06  # a foot that does neither between two rests has not stepped
_SKID = 0.3  # of the body's speed: how fast a runner's planted foot may still move
_SHORTEST_S, _STOOD_S, _SETTLING_S, _NOISE_S, _STRIDE_S = 0.04, 0.12, 0.1, 0.012, 0.7
_HANG_S = 0.4
_ON_THE_SPOT = 0.25
_UPRIGHT, _FLAT = 0.5, np.cos(np.radians(40.0))
_UP = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Stance:
    """A foot on the ground. Times are in frames, and fall between them."""

    down: float
    """Minus infinity if it is down when the clip begins."""
    up: float
    """Infinity if it is still down at the end."""
    level_m: float


@dataclass(frozen=True, eq=False)
class LowerBody:
    """Hips and feet through a clip, in the world. Their rotations are those since the T-pose."""

    fps: float
    height_m: float
    hips: Pose
    """(frames,)."""
    feet: Pose
    """(left and right, frames)."""
    soles_m: Floats
    """(left and right, frames, heel ball and tip, 3)."""


def lower_body(character: Character, clip: Clip) -> LowerBody:
    humanoid = humanoid_of(character)
    roles, height_m = humanoid.roles, humanoid.height_m
    feet = [roles[f"{side}Foot"] for side in SIDES]
    toes = [roles.get(f"{side}Toes", foot) for side, foot in zip(SIDES, feet, strict=True)]
    at_m, moved = since_tpose(character, clip, [*feet, *toes, roles["hips"]])
    ahead_m = np.tile(np.array([_HEEL, _BALL, _TIP]) * height_m, (2, 1))
    balls_m = at_m[2:4, 2:] - at_m[:2, 2:]
    ahead_m[:, 1:] += (balls_m - _BALL * height_m) * (balls_m > -_HEEL * height_m)
    points = at_m[:2, None] * (1 - _UP) + ahead_m[..., None] * [0, 0, 1]
    carriers = np.array([[0, 0, 2], [1, 1, 3]])
    offsets = (points - at_m[carriers])[:, :, None]
    soles = moved.translations[carriers] + quat.rotate(moved.rotations[carriers], offsets)
    return LowerBody(clip.fps, height_m, moved[4], moved[:2], soles.swapaxes(1, 2))


def since_tpose(character: Character, clip: Clip, joints: list[int]) -> tuple[Floats, Pose]:
    """(joints, 3) places in the T-pose, and (joints, frames) places with the turns since then."""
    skeleton, tpose = character.skeleton, humanoid_of(character).tpose
    needed = sorted({above for joint in joints for above in lineage(skeleton, joint)})
    tracks = [local_track(skeleton, clip, joint) for joint in needed]
    local = Pose(
        np.vstack([[tpose.translations[needed]], np.stack([t.translations for t in tracks], 1)]),
        np.vstack([[tpose.rotations[needed]], np.stack([t.rotations for t in tracks], 1)]),
    )
    parents = [needed.index(p) if p >= 0 else -1 for p in skeleton.parents[needed].tolist()]
    names = tuple(skeleton.names[joint] for joint in needed)
    world = forward_kinematics(Skeleton(names, np.array(parents), local[0]), local)
    slots = [needed.index(joint) for joint in joints]
    places, turns = world.translations.swapaxes(0, 1)[slots], world.rotations.swapaxes(0, 1)[slots]
    turns = quat.multiply(turns[:, 1:], quat.inverse(turns[:, :1]))
    return places[:, 0], Pose(places[:, 1:], turns)


def stances_of(body: LowerBody) -> list[list[Stance]]:
    """The left foot's and the right's, in order of time."""
    fps, soles, hips = body.fps, body.soles_m / body.height_m, body.hips.translations
    legs = quat.unit(hips - body.feet.translations)[..., 1]
    hips, heights = hips / body.height_m, soles[..., 1].min(axis=2)
    is_on_the_spot = np.ptp(hips[:, ::2], axis=0).max() < _ON_THE_SPOT
    # Where the floor is a little off, the feet still come down to it.
    lowest = windows(heights.min(axis=0), round(_STRIDE_S * fps), "held").min(axis=-1)
    on_floor = heights < lowest.clip(-_LIFTED, _ON_FLOOR) + _ON_FLOOR
    on_floor &= (heights > -2 * STEP) & (legs > -_UPRIGHT)
    speeds, rests = _speeds(soles, hips, fps, on_floor & is_on_the_spot)

    # A foot held up is as still as one on a stair, but the other one bears the body.
    is_higher = heights > heights[::-1] + STEP / 2
    bears = (legs > _UPRIGHT) & ~(is_higher & (rests | on_floor)[::-1])
    bears &= quat.rotate(body.feet.rotations, _UP)[..., 1] > _FLAT
    bears &= _rates(_rates(smoothed(hips[:, 1], _SHORTEST_S * fps), fps), fps) > -GRAVITY_H_S2 / 2
    bears &= hips[:, 1].max() > 0.0 or not is_on_the_spot  # y = 0 is a swimmer's water
    plainly = bears & ~is_higher & (speeds < LIFTING_H_S)
    down, borne = np.zeros((2, *heights.shape), dtype=bool)
    for side in range(2):
        for start, stop in _steps_apart(runs_of(rests[side], _SHORTEST_S * fps), soles, side):
            run = side, slice(start, stop)
            # A jump that was keyed on the spot may hang in the air.
            before = rests[1 - side, max(start - round(_STOOD_S * fps), 0) : start + 1]
            has_jumped = is_on_the_spot and not (start and before.all())
            flags, least_s = (plainly, _HANG_S) if has_jumped else (bears, _STOOD_S)
            borne[run] = flags[run].sum() >= min(least_s * fps, len(hips))
            if start == 0 or stop == len(hips) or stop - start >= int(_SHORTEST_S * fps):
                down[run] = on_floor[run]
    down |= borne
    down |= _bounces(
        heights, (on_floor | (np.abs(heights) < _ON_FLOOR)) & (legs > _UPRIGHT), down, fps
    )
    levels_m = heights * borne * body.height_m
    return [
        _timed(_steps_apart(runs_of(down[side]), soles, side), own, levels_m[side], fps)
        for side, own in enumerate(heights)
    ]


def _bounces(heights: Floats, on_floor: Bools, down: Bools, fps: float) -> Bools:
    """(2, frames): a foot that comes down to the floor and leaves it, though it skids there."""
    found, reach = np.zeros_like(down), round(_STRIDE_S * fps / 2)
    for side, own in enumerate(heights):
        for start, stop in runs_of(on_floor[side]):
            low = start + int(own[start:stop].argmin())
            if down[side, start:stop].any() or down[1 - side, low]:
                continue
            if min(own[max(low - reach, 0) : low + 1].max(), own[low : low + reach].max()) > (
                own[low] + STEP
            ):
                found[side, start:stop] = own[start:stop] < own[low] + _GRAZING
    return found


def _rates(values: Floats, fps: float) -> Floats:
    return np.asarray(np.gradient(values, axis=0) * fps) if len(values) > 1 else 0 * values


def _speeds(soles: Floats, hips: Floats, fps: float, treading: Bools) -> tuple[Floats, Bools]:
    """(2, frames): the speed over the ground of a sole's stillest low point, and whether it rests.

    A foot that rolls has such a point. `treading` feet are on the floor under a body that goes
    nowhere, so the ground may be moving: it goes as the lower of them mostly does.
    """
    moves = _rates(smoothed(soles.swapaxes(0, 1), _NOISE_S * fps), fps).swapaxes(0, 1)
    pace = _rates(smoothed(hips, _SETTLING_S * fps), fps)
    heights = soles[..., 1].min(axis=2)
    is_low = soles[..., 1] < heights[..., None] + 2 * _GRAZING
    treading = treading & (heights <= heights[::-1] + _GRAZING)
    treading &= heights < np.maximum(heights.min(axis=1, keepdims=True), 0.0) + _LIFTED
    ground = np.zeros(3)
    if treading.any():
        ground = np.median(moves[is_low & treading[..., None]], axis=0) * (1 - _UP)
    speeds = np.where(is_low, np.linalg.norm(moves - ground, axis=-1), np.inf).min(axis=2)
    rests = speeds < RESTING_H_S + _SKID * np.linalg.norm((pace - ground)[:, ::2], axis=1)
    # A gait that was keyed in place seldom carries its feet at one speed.
    return speeds, rests | (treading & (np.linalg.norm(ground) > RESTING_H_S))


def _steps_apart(runs: list[tuple[int, int]], soles: Floats, side: int) -> list[tuple[int, int]]:
    """Runs are one if the foot only shifts or pivots between them, or glides on as the lower."""
    sole = soles[side]
    heights, other = soles[[side, 1 - side], :, :, 1].min(axis=2)

    def stays(left: int, back: int) -> bool:
        between = slice(left, back + 1)
        lift = heights[between].max() - max(heights[left], heights[back])
        lift = max(lift, abs(heights[back] - heights[left]) / 2)
        if lift < 2 * _LIFTED and (other[between] > heights[between] + _LIFTED).all():
            return True
        return bool(
            lift < _LIFTED and np.linalg.norm(sole[back] - sole[left], axis=1).min() < _MOVED
        )

    joined: list[tuple[int, int]] = []
    for start, stop in runs:
        if joined and stays(joined[-1][1] - 1, start):
            joined[-1] = joined[-1][0], stop
        else:
            joined.append((0 if not joined and stays(0, start) else start, stop))
    return joined


def _timed(
    runs: list[tuple[int, int]], heights: Floats, levels_m: Floats, fps: float
) -> list[Stance]:
    """A foot lands as it comes within a graze of where it settles, a little before it is still."""
    reach = max(round(_SETTLING_S * fps), 1)
    stances: list[Stance] = []
    for index, (start, stop) in enumerate(runs):
        before = (runs[index - 1][1] + start + 1) // 2 if index else 0
        after = (stop + runs[index + 1][0]) // 2 if index + 1 < len(runs) else len(heights)
        inside = min(reach // 2, (stop - start - 1) // 2)
        first, last = start + inside, stop - 1 - inside
        down = first - _leaves(heights[min(max(start - reach, before), start) : first + 1][::-1])
        up = last + _leaves(heights[last : max(min(stop + reach, after), stop)])
        if stances and down - stances[-1].up < _SETTLING_S * fps:  # it never left the ground
            down = stances.pop().down
        stances.append(
            Stance(
                -np.inf if start == 0 or down <= 0 else down,
                np.inf if stop == len(heights) or up >= len(heights) - 1 else up,
                float(np.median(levels_m[start:stop])),
            )
        )
    return stances


def _leaves(heights: Floats) -> float:
    """The frames until the sole is a graze above its first height, or else all there are."""
    over = heights - heights[0] - _GRAZING
    if (frame := int(np.argmax(over > 0))) == 0:
        return len(heights) - 1.0
    return frame - float(over[frame] / (over[frame] - over[frame - 1]))


def ground_levels_m(body: LowerBody) -> Floats:
    """(frames,): the level that the lower foot stands on, or is on its way to. The floor is 0."""
    count, levels = len(body.hips.translations), []
    for stances in filter(None, stances_of(body)):
        times = np.clip([(each.down, each.up) for each in stances], -1, count)
        own = np.array([each.level_m for each in stances])
        own *= (own > STEP * body.height_m) | (own < -2 * STEP * body.height_m)
        levels.append(np.interp(np.arange(count), times.ravel(), np.repeat(own, 2)))
    return np.asarray(np.min(levels, axis=0)) if levels else np.zeros(count)
