"""Cartoon signs of feeling that follow a head: sweat for frustration, and steam for anger.

A head is a world `Pose` of (frames,) at its centre, with its face to +Z and its crown to +Y.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from jostle._body.props.shapes import UP, arc, lathe, prop_of, sphere
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import world_poses
from jostle._core.prop import Prop, placed
from jostle._core.scene import played
from jostle._core.skeleton import Pose, forward_kinematics

Spans = Sequence[tuple[float, float]]
"""Start and end, in seconds."""

_DRIP_S, _SPRAY_S, _PUFF_S = 1.3, 0.65, 0.8
_PUFFS = 4  # from each ear at a time
_GLINTS = ((-0.42, 0.72), (0.42, -0.72))  # x and z: one for each side


@cache
def drop() -> Prop:
    """Point up, with a belly of radius 1 around its origin."""
    taper = [(0.68, 0.8), (0.42, 1.25), (0.18, 1.7), (0.0, 2.2)]
    water = lathe([*arc(1.0, -90, 24, 8), *taper], "#4db8ff", 20)
    glints = [sphere((x, 0.2, z), (0.2, 0.34, 0.2), "#ffffff", 8) for x, z in _GLINTS]
    return prop_of("sweat", [water, *glints], roughness=0.15)


@cache
def puff(colour: str) -> Prop:
    """A little cloud of about radius 1."""
    lumps = [(0, 0, 0, 0.8), (0.6, 0.1, 0.2, 0.55), (-0.6, -0.05, 0.15, 0.58)]
    lumps += [(0.1, 0.55, -0.15, 0.55), (-0.1, -0.1, -0.6, 0.52), (0.05, -0.15, 0.6, 0.5)]
    balls = [sphere(lump[:3], lump[3], colour, 12) for lump in lumps]
    return prop_of("steam", balls, roughness=1.0)


def head_track(character: Character) -> tuple[Pose, float]:
    """The head of a member of a scene at every frame of its clip, and the head's radius."""
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    joint = humanoid.roles["head"]
    world = world_poses(skeleton, played(character))
    upright = forward_kinematics(skeleton, humanoid.tpose)
    turns = quat.multiply(world.rotations[:, joint], quat.inverse(upright.rotations[joint]))
    crown_m = humanoid.height_m - upright.translations[joint, 1]
    radius_m = max(0.55 * crown_m, 0.06 * humanoid.height_m)
    centres = world.translations[:, joint] + quat.rotate(turns, (crown_m - radius_m) * UP)
    return Pose(centres, turns), float(radius_m)


def sweat(name: str, head: Pose, radius_m: float, spans: Spans, fps: float) -> dict[str, Prop]:
    """A big drop that swells by the temple and slides down, and beads that fly off the other."""
    if not spans:
        return {}
    age = _ages(len(head.translations), fps, spans, _DRIP_S, 0.0)
    at = np.array([1.45, 0.9, 0.35]) - np.outer(age**2, (0.0, 0.9, 0.0))
    props = {name: _worn(drop(), head, radius_m, at, 0.55 * _swell(age, 0.15), fps)}
    for number, (reach, delay) in enumerate([(0.9, 0.0), (1.4, 0.5)], 1):
        age = _ages(len(age), fps, spans, _SPRAY_S, delay)
        flight = np.column_stack([-0.8 - reach * age, 0.9 + 2.4 * age * (0.8 - age), 0.3 * age])
        bead = _worn(drop(), head, radius_m, flight, 0.25 * _swell(age, 0.2), fps)
        props[f"{name} {number}"] = bead
    return props


def steam(
    name: str, head: Pose, radius_m: float, spans: Spans, fps: float, colour: str = "#eef1f6"
) -> dict[str, Prop]:
    """Puffs that shoot from both ears, and grow as they rise."""
    props = {}
    for number in range(2 * _PUFFS if spans else 0):
        side, turn = (-1.0, 1.0)[number % 2], number // 2
        age = _ages(len(head.translations), fps, spans, _PUFF_S, turn / _PUFFS)
        out = 0.95 + 1.3 * (1 - (1 - age) ** 2)
        at = np.column_stack([side * out, 0.1 + 2.4 * age**1.6, 0.2 * (-1) ** turn * age])
        each = _worn(puff(colour), head, radius_m, at, (0.2 + 0.62 * age) * _swell(age, 0.2), fps)
        props[f"{name} {number + 1}"] = placed(each, rotations=quat.from_rotvec((turn, number, 0)))
    return props


def _ages(frames: int, fps: float, spans: Spans, life_s: float, delay: float) -> Floats:
    """(frames,) from 0 to 1 over each of the lives that fill the spans, and 0 between them.

    `delay` is a share of a life. A life that has begun runs to its end.
    """
    times_s, ages, free_s = np.arange(frames) / fps, np.zeros(frames), 0.0
    for start_s, end_s in sorted(spans):
        start_s = max(start_s + delay * life_s, free_s)
        lives = max(round((end_s - start_s) / life_s), int(start_s < end_s))
        free_s = start_s + lives * life_s
        during = (times_s >= start_s) & (times_s < free_s)
        ages[during] = (times_s[during] - start_s) / life_s % 1.0
    # It is hidden on both sides of its jump back, or an engine would show it on the way.
    ages[1:][np.diff(ages) < 0] = 0.0
    ages[:-1][(np.diff(ages) < 0)] = 1.0
    return ages


def _swell(age: Floats, edge: float) -> Floats:
    """From nothing to 1 and back, over `edge` of a life at each end."""
    return np.asarray(np.sin(0.5 * np.pi * np.clip(np.minimum(age, 1 - age) / edge, 0.0, 1.0)))


def _worn(prop: Prop, head: Pose, radius_m: float, at: Floats, size: Floats, fps: float) -> Prop:
    """Upright at (frames, 3) head radii from the centre. It turns with the head, but never tips."""
    left = quat.unit(quat.rotate(head.rotations, (1.0, 0.0, 0.0)) * (1.0, 0.0, 1.0))
    offsets = at[:, :1] * left + at[:, 1:2] * UP + at[:, 2:] * np.cross(left, UP)
    places = head.translations + radius_m * offsets
    return resting(placed(prop, places, scales=radius_m * size[:, None], fps=fps))


def resting(prop: Prop) -> Prop:
    """The prop left where it is while hidden, so that long tracks compress to little."""
    shown = np.abs(prop.scales).max(axis=1) > 0
    if len(shown) == 1:
        return prop
    needed = np.convolve(shown, np.ones(3))[1:-1] > 0
    rows = np.maximum.accumulate(np.where(needed, np.arange(len(shown)), 0))
    moves, turns = (t[np.minimum(rows, len(t) - 1)] for t in (prop.translations, prop.rotations))
    return placed(prop, moves, turns if len(prop.rotations) > 1 else None)
