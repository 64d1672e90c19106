"""When each foot of a clip is down, and on what level. Lengths are in body heights.

It needs only the joints: in the T-pose the soles are flat on y = 0, which places heel and toe.
"""

from dataclasses import dataclass

import numpy as np

from jostle._body.grounding.supports import RESTING_H_S
from jostle._body.grounding.undersides import GRAVITY_H_S2
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.joint_tracks import world_track
from jostle._core.series import runs_of, smoothed, windows
from jostle._core.skeleton import Pose, forward_kinematics

# Our own limits.
STEP = 0.04
"""Nothing lower is built to be stood on."""
_HEEL, _BALL, _TIP = -0.02, 0.07, 0.1  # ahead of the ankle, where the rig does not say
_GRAZING = 0.005
_ON_FLOOR = 0.03
_LIFTED, _MOVED = 0.012, 0.06  # a foot that does neither between two rests has not stepped
_SKID = 0.3  # of the body's speed: how fast a runner's planted foot may still move
_SHORTEST_S, _STOOD_S, _SETTLING_S, _NOISE_S, _STRIDE_S = 0.04, 0.12, 0.1, 0.012, 0.7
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


def soles_of(character: Character, clip: Clip) -> Floats:
    """(left and right, frames, heel ball and tip, 3) in the world, in metres."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    tpose, soles = forward_kinematics(skeleton, humanoid.tpose), []
    for side in SIDES:
        foot = humanoid.roles[f"{side}Foot"]
        toes = humanoid.roles.get(f"{side}Toes", foot)
        ankle = tpose.translations[foot] * (1 - _UP)
        ahead_m = np.array([_HEEL, _BALL, _TIP]) * humanoid.height_m
        if (ball_m := tpose.translations[toes, 2] - ankle[2]) > -ahead_m[0]:
            ahead_m[1:] += ball_m - ahead_m[1]
        points = ankle + np.outer(ahead_m, [0, 0, 1])
        placed = []
        for joint, own in ((foot, points[:2]), (toes, points[2:])):
            undo, world = quat.inverse(tpose.rotations[joint]), world_track(skeleton, clip, joint)
            offsets = quat.rotate(undo, own - tpose.translations[joint])
            turned = quat.rotate(world.rotations[:, None], offsets)
            placed.append(world.translations[:, None] + turned)
        soles.append(np.concatenate(placed, axis=1))
    return np.stack(soles)


def turned_from_tpose(character: Character, clip: Clip, role: str) -> Pose:
    """(frames,): where a joint is, and how it has turned in the world since the T-pose."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    joint = humanoid.roles[role]
    undo = quat.inverse(forward_kinematics(skeleton, humanoid.tpose).rotations[joint])
    world = world_track(skeleton, clip, joint)
    return Pose(world.translations, quat.multiply(world.rotations, undo))


def stances_of(character: Character, clip: Clip, soles_m: Floats) -> list[list[Stance]]:
    """The left foot's and the right's, in order of time."""
    height_m, fps = humanoid_of(character).height_m, clip.fps
    soles = soles_m / height_m
    heights = soles[..., 1].min(axis=2)
    hips = turned_from_tpose(character, clip, "hips").translations / height_m
    feet = [turned_from_tpose(character, clip, f"{side}Foot") for side in SIDES]
    rests = _rests(soles, hips, fps)
    # Where the floor is a little off, the feet still come down to it.
    lowest = windows(heights.min(axis=0), round(_STRIDE_S * fps), "held").min(axis=-1)
    on_floor = (heights < lowest.clip(-_ON_FLOOR, _ON_FLOOR) + _ON_FLOOR) & (heights > -2 * STEP)
    fall = _rates(_rates(smoothed(hips[:, 1], _SHORTEST_S * fps), fps), fps)
    found = []
    for side, foot in enumerate(feet):
        own, other = heights[side], heights[1 - side]
        legs = quat.unit(hips - foot.translations / height_m)
        stands = (legs[:, 1] > _UPRIGHT) & (quat.rotate(foot.rotations, _UP)[:, 1] > _FLAT)
        # A foot held up is as still as one on a stair, but the other one bears the body.
        is_spare = (rests | on_floor)[1 - side] & (other < own - STEP / 2)
        bears = stands & ~is_spare & (fall > -0.5 * GRAVITY_H_S2)
        down = np.zeros(clip.frames, dtype=bool)
        for start, stop in runs_of(rests[side], _SHORTEST_S * fps):
            run = slice(start, stop)
            is_cut = start == 0 or stop == clip.frames
            is_borne = bears[run].sum() >= min(_STOOD_S * fps, clip.frames)
            if is_borne:
                down[run] = True
            elif is_cut or stop - start >= int(_SHORTEST_S * fps):
                down[run] = on_floor[side, run] & (legs[run, 1] > -_UPRIGHT)
        runs = _steps_apart(runs_of(down), soles[side], own)
        found.append(_timed(runs, own, fps, height_m))
    return found


def _rates(values: Floats, fps: float) -> Floats:
    return np.asarray(np.gradient(values, axis=0) * fps) if len(values) > 1 else 0 * values


def _rests(soles: Floats, hips: Floats, fps: float) -> Bools:
    """(2, frames): a low point of the sole is still on the ground, even if the foot rolls."""
    points = soles.swapaxes(0, 1)
    moves = _rates(smoothed(points, _NOISE_S * fps), fps)
    pace = _rates(smoothed(hips, _SETTLING_S * fps), fps)
    heights = points[..., 1]
    is_low = heights < heights.min(axis=2, keepdims=True) + 2 * _GRAZING
    if np.ptp(hips[:, ::2], axis=0).max() < _ON_THE_SPOT:
        # Under a gait on the spot the ground moves, as whatever is lowest and keeps its level does.
        level = (heights < heights.min() + _LIFTED) & (np.abs(moves[..., 1]) < RESTING_H_S)
        level &= is_low & (heights <= heights.min(axis=(1, 2), keepdims=True))
        if level.any():
            ground = np.median(moves[level], axis=0) * (1 - _UP)
            moves, pace = moves - ground, pace - ground
    most = RESTING_H_S + _SKID * np.linalg.norm(pace[:, ::2], axis=1)
    is_still = np.linalg.norm(moves, axis=-1) < most[:, None, None]
    return np.asarray((is_low & is_still).any(axis=2).T)


def _steps_apart(
    runs: list[tuple[int, int]], sole: Floats, heights: Floats
) -> list[tuple[int, int]]:
    """Runs are one if the foot has only shifted or pivoted between them."""
    joined = runs[:1]
    for start, stop in runs[1:]:
        left = joined[-1][1] - 1
        lift = heights[left:start].max() - max(heights[left], heights[start])
        moved = np.linalg.norm(sole[start] - sole[left], axis=1).min()
        if lift < _LIFTED and moved < _MOVED:
            joined[-1] = joined[-1][0], stop
        else:
            joined.append((start, stop))
    return joined


def _timed(
    runs: list[tuple[int, int]], heights: Floats, fps: float, height_m: float
) -> list[Stance]:
    """A foot lands as it comes within a graze of where it settles, a little before it is still."""
    reach, stances = max(round(_SETTLING_S * fps), 1), []
    for index, (start, stop) in enumerate(runs):
        before = (runs[index - 1][1] + start + 1) // 2 if index else 0
        after = (stop + runs[index + 1][0]) // 2 if index + 1 < len(runs) else len(heights)
        inside = min(reach // 2, (stop - start - 1) // 2)
        first, last = start + inside, stop - 1 - inside
        down = first - _leaves(heights[min(max(start - reach, before), start) : first + 1][::-1])
        up = last + _leaves(heights[last : max(min(stop + reach, after), stop)])
        stances.append(
            Stance(
                -np.inf if start == 0 else down,
                np.inf if stop == len(heights) else up,
                float(np.median(heights[start:stop])) * height_m,
            )
        )
    return stances


def _leaves(heights: Floats) -> float:
    """The frames until the sole is a graze above its first height, or else all there are."""
    over = heights - heights[0] - _GRAZING
    if (frame := int(np.argmax(over > 0))) == 0:
        return len(heights) - 1.0
    return frame - float(over[frame] / (over[frame] - over[frame - 1]))


def ground_levels_m(character: Character, clip: Clip) -> Floats:
    """(frames,): the level that the lower foot stands on, or is on its way to. The floor is 0."""
    frames, levels = np.arange(clip.frames), []
    step_m = STEP * humanoid_of(character).height_m
    for stances in stances_of(character, clip, soles_of(character, clip)):
        if stances:
            times = np.clip([(each.down, each.up) for each in stances], -1, clip.frames)
            own = [each.level_m * (abs(each.level_m) > step_m) for each in stances]
            levels.append(np.interp(frames, times.ravel(), np.repeat(own, 2)))
    return np.asarray(np.min(levels, axis=0)) if levels else np.zeros(clip.frames)
