"""The ground, the ball and the camera, around the players."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from jostle._apps.pucks.pitch import TEAMS, Pitch, forward
from jostle._apps.pucks.replay import Replay
from jostle._apps.pucks.show.acting import ELEVATION_DEG, on_floor, puck_props
from jostle._apps.pucks.show.story import match_timeline, player_timeline
from jostle._body.props.ball_spin import rolled
from jostle._body.props.pitch import goal, outline, pitch
from jostle._body.props.shapes import UP, prop_of, rod
from jostle._body.props.small_props import football
from jostle._core import quat
from jostle._core.names import printable, unique_names
from jostle._core.prop import Prop, placed
from jostle._core.scene import Scene, Shot

_MATCH = "match"
_LEAD = 0.3  # of the pitch's length: how far ahead of the ball a lone team's camera sees


def replay_scene(replay: Replay) -> Scene:
    """It has no cast. Its camera depends on the play alone, so every condition shares one."""
    radius_m, fps = replay.pitch.ball_radius_m, replay.fps
    centres = on_floor(replay.ball) + radius_m * UP
    props = _ground(replay.pitch)
    props["ball"] = placed(football(radius_m), centres, rolled(centres, radius_m), fps=fps)
    marks = _camera_marks(replay)
    taken = [_MATCH, *props, *marks]
    # A puck's parts are named with a space after its own name, which therefore has none.
    wanted = ["_".join(printable(each.name).split()) or "puck" for each in replay.players]
    names = unique_names([*taken, *wanted])[len(taken) :]
    timelines = {name: player_timeline(replay, player) for player, name in enumerate(names)}
    for player, name in enumerate(names):
        props |= puck_props(replay, player, name)
    shot = Shot(0.0, ELEVATION_DEG, ("ball", *marks), 2.2 * replay.pitch.puck_radius_m)
    return Scene(
        replay.title, {}, props | marks, timelines | {_MATCH: match_timeline(replay)}, shot
    )


def _ground(size: Pitch) -> dict[str, Prop]:
    grass = pitch(size.length_m, size.width_m, 0.8 * size.width_m, size.corner_radius_m)
    thick_m, ends = 0.28 * size.puck_radius_m, size.length_m / 2
    edge = outline(*(np.array([ends, size.width_m / 2, size.corner_radius_m]) + thick_m))
    half = edge[: len(edge) // 2]  # from one end to the other, round the far side
    posts = [(half[end, 0], -size.goal_width_m / 2 - thick_m) for end in (0, -1)]
    path = on_floor(np.vstack([posts[0], half, posts[1]])) + 0.7 * thick_m * UP
    paths = (path, path * (1, 1, -1))
    rails = [rod(a, b, thick_m, "#27364f", 8) for each in paths for a, b in pairwise(each)]
    props = {"pitch": grass, "boards": prop_of("boards", rails)}
    net = goal(size.goal_width_m, 0.36 * size.goal_width_m, size.goal_depth_m)
    for team, name in enumerate(TEAMS):
        turn = quat.from_rotvec(forward(team) * np.pi / 2 * UP)
        props[f"{name}_goal"] = placed(net, (-forward(team) * ends, 0, 0), turn)
    return {name: replace(prop, scenery=True) for name, prop in props.items()}


def _camera_marks(replay: Replay) -> dict[str, Prop]:
    """Points to keep in view: where each player's hands reach, and where a team is going."""
    size, teams = replay.pitch, {each.team for each in replay.players}
    tracks = list(on_floor(replay.places).swapaxes(0, 1) + 5.5 * size.puck_radius_m * UP)
    if len(teams) == 1:
        ahead, net_m = forward(teams.pop()), size.length_m / 2 + 0.5 * size.goal_depth_m
        lead = np.minimum(ahead * replay.ball[:, 0] + _LEAD * size.length_m, net_m)
        tracks.append(np.outer(ahead * lead, (1.0, 0.0, 0.0)))
    return {f"camera_{n}": placed(Prop(()), t, fps=replay.fps) for n, t in enumerate(tracks, 1)}
