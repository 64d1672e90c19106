"""Pushes with a known answer, made without the generator, and files without metadata."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest

from jostle._cli.main import main
from jostle._core import quat
from jostle._core.clip import clip_from_poses
from jostle._core.skeleton import Pose, forward_kinematics

FORCES = {
    "flat": np.ones_like,
    "rounded": lambda u: np.sin(np.pi * u),
    "triangle": lambda u: np.minimum(u, 1 - u),
    "long-tailed": lambda u: np.exp(-4 * np.abs(u)),
    "two-humped": lambda u: np.abs(np.sin(2 * np.pi * u)) + 0.3 * np.sin(np.pi * u),
}


def travel_m(times_s, speed, start_s=0.5, length_s=0.3, force="rounded", braking=2.5):
    """How far a mass has gone that gains this speed and then brakes, integrated in fine steps."""
    fine = np.arange(0, times_s[-1] + 1e-3, 1e-4)
    share = (fine - start_s) / length_s
    gained = np.cumsum(np.where((share > 0) & (share < 1), FORCES[force](share), 0))
    velocity = speed * gained / gained[-1] - braking * np.maximum(fine - start_s - length_s, 0)
    return np.interp(times_s, fine, np.cumsum(np.maximum(velocity, 0)) * 1e-4)


def way(degrees):
    return np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])


def carried(body, path_m, fps, facing_deg=0.0, turns=None):
    """The body in its T-pose, moved whole along a path. `turns` are (frames, 3) vectors by role."""
    tpose, count = body.humanoid.tpose, len(path_m)
    moves = np.tile(tpose.translations, (count, 1, 1))
    rotations = np.tile(tpose.rotations, (count, 1, 1))
    world = forward_kinematics(body.skeleton, tpose).rotations
    for role, vectors in (turns or {}).items():
        joint = body.humanoid.roles[role]
        own = quat.from_rotvec(quat.rotate(quat.inverse(world[joint]), vectors))
        rotations[:, joint] = quat.multiply(rotations[:, joint], own)
    yaw = quat.from_rotvec([0, np.radians(facing_deg), 0])
    moves[:, 0] = quat.rotate(yaw, moves[:, 0]) + path_m
    rotations[:, 0] = quat.multiply(yaw, rotations[:, 0])
    clip = clip_from_poses(body.skeleton, Pose(moves, rotations), fps)
    return replace(body, clips={"take": clip}, default_clip="take")


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code, *capsys.readouterr()


def strip(path):
    """Take every `extras` and the names of all nodes and animations out of a GLB file."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(
        data[20 : 20 + length], object_hook=lambda d: {k: d[k] for k in d if k != "extras"}
    )
    for each in (*document["nodes"], *document["animations"]):
        each.pop("name", None)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    rest = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + length :]
    path.write_bytes(data[:8] + struct.pack("<I", 12 + len(rest)) + rest)


def toppled(body, seed, lead_s=0.0, fps=60):
    """A SIMULATED light push, with its change of velocity and its direction.

    It follows a description of real ones: a quarter to a half of the peak speed comes within about
    0.1 s, the body topples over its feet, and the peak comes in a step 0.6 to 1.2 s later. With no
    `lead_s` the take begins at the contact, and like the real ones it ends before rest.
    """
    random = np.random.default_rng(seed)
    peak, share, peak_s, contact_s, sag, heading = random.uniform(
        [0.5, 0.25, 0.6, 0.08, 0.0, -180], [1.3, 0.5, 1.2, 0.14, 0.25, 180]
    )
    fine = np.arange(-lead_s, peak_s + 0.4, 1e-3)
    jolt = share * peak * np.sin(0.5 * np.pi * np.clip(fine / contact_s, 0, 1)) ** 2
    u = np.clip((fine - contact_s) / (peak_s - contact_s), 0, 1)
    falling = (1 - share) * peak * np.sin(0.5 * np.pi * u**2) ** 2
    resisted = sag * share * peak * np.sin(np.pi * u) ** 2
    caught = 1 - 0.8 * np.sin(0.5 * np.pi * np.clip((fine - peak_s) / 0.4, 0, 1)) ** 2
    times = np.arange(0, fine[-1] + lead_s, 1 / fps) - lead_s
    gone = np.interp(times, fine, np.cumsum((jolt + falling - resisted) * caught) * 1e-3)

    # The legs lean from planted feet, until one of them swings ahead.
    stepped = 1.3 * gone[-1] * np.sin(0.5 * np.pi * np.clip((times - peak_s) / 0.35 + 1, 0, 1)) ** 2
    axis, turns = np.cross([0, 1, 0], way(heading)), {}
    for side, behind in (("left", gone), ("right", gone - stepped)):
        lean = np.outer(np.arcsin(np.clip(behind / 0.85, -0.8, 0.8)), axis)
        turns |= {f"{side}UpperLeg": lean, f"{side}Foot": -lean}
    path = np.outer(gone, way(heading)) + random.normal(0, 3e-4, (len(times), 3))
    path += 0.003 * np.sin(np.outer(times, [2.1, 0, 1.7]) + random.uniform(0, 6, 3))
    take = carried(body, path, fps, turns=turns)
    # The legs are left behind, so the centre of mass gains less than the hips.
    return take, 0.87 * share * peak, heading
