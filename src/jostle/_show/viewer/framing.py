"""What the camera needs in order to follow a character or a scene."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.floor import floor_height
from jostle._body.sizes import height_of, rest_points
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip, world_poses
from jostle._core.prop import Prop, size_of
from jostle._core.scene import Scene, Shot, framed, played, with_props
from jostle._core.skeleton import forward_kinematics
from jostle._show.following import following, middles, staying
from jostle._show.render.camera import side_on
from jostle._show.render.marker_mesh import is_cloud
from jostle._show.viewer.blobs import Blobs, Json

_PATH_HZ = 10.0
_PATH_POINTS = 3000
_LAG_S = 0.5
_FACING_S = 3.0
_NAME_ROOM = 0.2  # of a body's height
_WORTH_FOLLOWING = 1.4  # how much nearer following must bring the camera
_WAYS = np.indices((7, 7, 7)).reshape(3, -1).T - 3.0


@dataclass(frozen=True, eq=False)
class _Survey:
    """Where one body is at even times."""

    points: Floats
    """(times, points, 3) that must be in view."""
    centres: Floats
    """(times, 3)."""
    tops_m: Floats
    """(times,)."""
    facing: float = 0.0


def clip_framing(character: Character, clip: Clip, blobs: Blobs) -> Json:
    """A smooth path along the body's travel, the room that it needs, its facing and its floor."""
    times_s, height_m = _times(clip.duration_s), height_of(character)
    survey = _survey(character, clip, times_s)
    if character.humanoid is not None:
        floor_m = floor_height(character, clip)
    else:
        floor_m = float(np.median(survey.points[..., 1].min(axis=1)))
        if is_cloud(character) and abs(floor_m) < 0.25 * height_m:
            floor_m = 0.0  # markers ride above the floor that the room was calibrated to
    return _framing(survey, times_s, height_m, floor_m, 0.9, blobs)


def scene_framing(scene: Scene, blobs: Blobs) -> Json:
    """The same for several at once: side-on, and with room for the farthest that they part."""
    playing: list[Clip | Prop] = [*map(played, scene.cast.values()), *scene.props.values()]
    longest = max(playing, key=lambda each: each.duration_s)
    times_s = _times(longest.duration_s)
    height_m = max(map(height_of, scene.cast.values()), default=size_of(scene.props.values()))
    surveys = {name: _survey(each, played(each), times_s) for name, each in scene.cast.items()}
    first = facing = np.radians((scene.shot or Shot()).angle_deg)
    if scene.shot is None and len(surveys) == 1 and scene.props:
        first = facing = next(iter(surveys.values())).facing
    elif scene.shot is None and surveys:
        fronts = side_on(np.stack([each.centres for each in surveys.values()], axis=1), height_m)
        first, facing = (np.arctan2(x, z) for x, _, z in (fronts[0], fronts.mean(axis=0)))
    shared = {"fps": float(longest.fps), "frames": longest.frames, "height": height_m}
    shared["firstFacing"] = float(first)
    if scene.props or scene.shot:
        return shared | _set_framing(scene, surveys, times_s, float(facing), height_m, blobs)
    places = np.stack([survey.centres for survey in surveys.values()], axis=1)
    whole = _Survey(
        np.hstack([survey.points for survey in surveys.values()]),
        middles(places),
        np.stack([survey.tops_m for survey in surveys.values()]).max(axis=0),
        float(facing),
    )
    return shared | _framing(whole, times_s, height_m, 0.0, 1.0, blobs)


def _set_framing(
    scene: Scene,
    surveys: Mapping[str, _Survey],
    times_s: Floats,
    facing: float,
    height_m: float,
    blobs: Blobs,
) -> Json:
    """With props or a shot. `hull` is the outermost of what must be in view, around the path."""
    names, bodies = framed(scene), []
    for survey in (survey for name, survey in surveys.items() if name in names):
        named = survey.centres * (1.0, 0.0, 1.0)
        named[:, 1] = survey.tops_m + _NAME_ROOM * height_m
        bodies.append(np.hstack([survey.points, named[:, None]]))
    props = [prop for name, prop in scene.props.items() if name in names]
    points = with_props(bodies, props, scene.shot, times_s)
    centres = middles(points) * (1.0, 0.0, 1.0)
    paths = [staying(centres), following(centres, times_s, _LAG_S)]
    clouds = [(points - path[:, None]).reshape(-1, 3) for path in paths]
    reaches = [float(np.linalg.norm(cloud[:, ::2], axis=1).max()) for cloud in clouds]
    choice = int(reaches[0] > _WORTH_FOLLOWING * reaches[1])
    cloud = clouds[choice]
    return {
        "path": blobs.add(paths[choice], "f4"),
        "floor": 0.0,
        "facing": facing,
        "top": float(cloud[:, 1].max()),
        "reach": reaches[choice],
        "hull": blobs.add(cloud[np.unique([(cloud @ way).argmax() for way in _WAYS])], "f4"),
        "elevation": (scene.shot or Shot()).elevation_deg,
    }


def _times(duration_s: float) -> Floats:
    count = int(np.clip(duration_s * _PATH_HZ, 1, _PATH_POINTS)) + 1
    return np.linspace(0, duration_s, count)


def _survey(character: Character, clip: Clip, times_s: Floats) -> _Survey:
    skeleton, humanoid = character.skeleton, character.humanoid
    frames = np.minimum(np.rint(times_s * clip.fps), clip.frames - 1).astype(np.int64)
    world = world_poses(skeleton, clip, frames)
    if humanoid is None:
        points = world.translations
        if not is_cloud(character):
            rest = forward_kinematics(skeleton, skeleton.rest).translations
            travel = points.mean(axis=1) - rest.mean(axis=0)
            hull = rest_points(character)
            points = np.array([hull.min(axis=0), hull.max(axis=0)]) + travel[:, None]
        spare_m = 0.08 * height_of(character) * is_cloud(character)  # or the label hides a dot
        return _Survey(points, points.mean(axis=1), points[..., 1].max(axis=1) + spare_m)
    hips, head = humanoid.roles["hips"], humanoid.roles["head"]
    tpose = forward_kinematics(skeleton, humanoid.tpose)
    points = world.translations[:, list(humanoid.roles.values())]
    turns = quat.multiply(world.rotations[:, hips], quat.inverse(tpose.rotations[hips]))
    left = quat.rotate(turns[times_s <= _FACING_S], (1.0, 0.0, 0.0)).mean(axis=0)
    crown_m = world.translations[:, head, 1] + humanoid.height_m - tpose.translations[head, 1]
    tops_m = np.maximum(points[..., 1].max(axis=1), crown_m)
    return _Survey(
        points, world.translations[:, hips], tops_m, float(np.arctan2(-left[2], left[0]))
    )


def _framing(
    survey: _Survey, times_s: Floats, height_m: float, floor_m: float, share: float, blobs: Blobs
) -> Json:
    """`share` is that of the time for which everything must fit across the picture."""
    path = following(survey.centres, times_s, _LAG_S)
    # The camera rises only with a body that has left the floor for good, as on a ladder.
    lowest = following(survey.points[..., 1].min(axis=1, keepdims=True), times_s, _LAG_S)[:, 0]
    path[:, 1] = lowest - np.clip(lowest - floor_m, -0.1 * height_m, 0.25 * height_m)
    reach_m = np.linalg.norm((survey.points - path[:, None])[..., ::2], axis=-1).max(axis=1)
    return {
        "path": blobs.add(path, "f4"),
        "floor": floor_m,
        "facing": survey.facing,
        "top": float(np.quantile(survey.tops_m - path[:, 1], 0.98)),
        "reach": float(np.quantile(reach_m, share)),
    }
