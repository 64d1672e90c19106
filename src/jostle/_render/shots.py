"""Pictures of one character at chosen times, with a camera that follows it."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from jostle._body.floor import floor_height
from jostle._body.mannequin import dress
from jostle._body.roles import SIDES
from jostle._errors import JostleError
from jostle._render.camera import framing
from jostle._render.draw import draw
from jostle._render.model import model_of
from jostle._render.sticks import sticks
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.character import Character, humanoid_of
from jostle._rig.clip import Clip, poses, sample
from jostle._rig.skeleton import Pose, forward_kinematics, subtree

_PITCH = math.radians(12.0)
_GROUPS = {
    "hands": [f"{side}Hand" for side in SIDES],
    "feet": [f"{side}Foot" for side in SIDES],
    "upper": ["hips", "head", *(s + bone for s in SIDES for bone in ("LowerArm", "Hand"))],
}


def shots(
    character: Character,
    clip: Clip | None,
    times_s: Sequence[float],
    size: tuple[int, int],
    angle_deg: float,
    focus: str | None = None,
) -> list[Image.Image]:
    """One picture a time, all at one scale. With no clip the character is in its rest pose.

    The angle goes round to the body's left from its mean facing, or in a close-up from its facing
    at that moment.
    """
    shown = character
    if character.humanoid is not None and not character.meshes:
        shown = dress(character)
    model = model_of(shown.meshes or [sticks(shown.skeleton)])
    worlds = _world_poses(shown, clip, times_s)
    frames = [model.positions(worlds[i]) for i in range(len(times_s))]
    scale_m = max(float(np.ptp(points, axis=0).max()) for points in frames) or 1.0
    lowest = min(float(points[:, 1].min()) for points in frames)
    if shown is not character:
        floor = lowest if clip is None else floor_height(character, clip)
    else:
        # A skinned character stands on y = 0, so that floating and sinking show; but a model
        # built around the origin must not be cut in half.
        floor = 0.0 if shown.meshes and lowest > -0.25 * scale_m else lowest
    lift = np.array([0.0, -floor, 0.0])

    facings = _facings(shown, worlds)
    if focus is None:
        facings[:] = facings.mean(axis=0)
    cameras = []
    for i, points in enumerate(frames):
        if focus is None:
            foot = points[np.argmin(points[:, 1])] * (1.0, 0.0, 1.0)
            subject = np.vstack([points + lift, foot])
        else:
            subject = _surroundings(shown, worlds[i], focus) + lift
        yaw = math.atan2(facings[i, 0], facings[i, 2]) + math.radians(angle_deg)
        distance_m = 2.8 * max(scale_m, float(np.ptp(subject[:, 1])))
        cameras.append(framing(subject, yaw, _PITCH, distance_m, size[0] / size[1]))
    # Close-ups of two hands vary too much in extent to share a scale.
    zoom = min(camera.zoom for camera in cameras)
    if focus is None:
        cameras = [camera._replace(zoom=zoom) for camera in cameras]
    return [
        draw(points + lift, model.shading_normals(worlds[i]), model.paint, camera, size, scale_m)
        for i, (points, camera) in enumerate(zip(frames, cameras, strict=True))
    ]


def _world_poses(character: Character, clip: Clip | None, times_s: Sequence[float]) -> Pose:
    skeleton = character.skeleton
    if clip is not None:
        local = poses(skeleton, sample(clip, np.array(times_s, dtype=float), clip.fps))
    else:
        rest, repeats = skeleton.rest, (len(times_s), 1, 1)
        local = Pose(np.tile(rest.translations, repeats), np.tile(rest.rotations, repeats))
    return forward_kinematics(skeleton, local)


def _facings(character: Character, worlds: Pose) -> Floats:
    """(frames, 3): level directions, from the line of the hips, which holds when bent double."""
    if character.humanoid is None:
        return np.tile((0.0, 0.0, 1.0), (len(worlds.translations), 1))
    left, right = (character.humanoid.roles[f"{side}UpperLeg"] for side in SIDES)
    across = worlds.translations[:, left] - worlds.translations[:, right]
    return quat.unit(np.cross(across, (0.0, 1.0, 0.0)))


def _surroundings(character: Character, world: Pose, focus: str) -> Floats:
    """(points, 3) that a close-up must show."""
    humanoid = humanoid_of(character)
    if focus not in _GROUPS and focus not in humanoid.roles:
        raise JostleError(
            f"{character.name}: it has no {focus!r} to focus on; choose "
            f"{', '.join(_GROUPS)} or one of its roles, such as head or leftHand"
        )
    centres = []
    for role in _GROUPS.get(focus, [focus]):
        joint = humanoid.roles[role]
        centres.append(world.translations[joint])
        if role in humanoid.tips:
            centres.append(centres[-1] + quat.rotate(world.rotations[joint], humanoid.tips[role]))
        if role.endswith("Hand"):
            below = subtree(character.skeleton, joint)
            centres += [world.translations[j] for j in humanoid.roles.values() if below[j]]
    margin = 0.06 * humanoid.height_m * np.vstack([np.eye(3), -np.eye(3)])
    return np.asarray((np.array(centres)[:, None] + margin).reshape(-1, 3))
