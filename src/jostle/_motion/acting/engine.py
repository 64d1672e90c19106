"""From cues to a clip."""

from collections.abc import Mapping

import numpy as np

from jostle._body.roles import SIDES
from jostle._motion.acting.cues import Go, Move, Script, Track
from jostle._motion.acting.performance import BallTouch, Performance
from jostle._motion.posture import AT_EASE
from jostle._motion.puppet import held_tpose, moved_whole, puppet_of, with_angles
from jostle._motion.timing import FPS, frame_at
from jostle._rig.clip import clip_from_poses
from jostle._rig.skeleton import Pose
from jostle._rig.transform import with_clip

_FOLLOWED = ("hips", "head", "leftHand", "rightHand", "leftFoot", "rightFoot")


def act(script: Script, duration_s: float, name: str = "acted") -> Performance:
    puppet, t = puppet_of(script.character), np.arange(frame_at(duration_s) + 1) / FPS
    keys = {0.0: np.asarray(script.place, dtype=float)}
    for go in (cue for cue in script.cues if isinstance(cue, Go)):
        keys |= {go.start_s + 1e-6: [*keys.values()][-1], go.arrive_s: np.asarray(go.to, float)}
    place = np.column_stack([np.interp(t, [*keys], axis) for axis in np.array([*keys.values()]).T])
    pose = held_tpose(puppet, len(t))
    for side in SIDES:
        pose = with_angles(puppet, pose, side, np.tile(AT_EASE, (len(t), 1)))
    pose = moved_whole(puppet.body, pose, script.heading_deg, place)
    clip, world = clip_from_poses(puppet.body.skeleton, pose, FPS), puppet.world(pose)
    frames = {
        role: Pose(world.translations[:, puppet.roles[role]], puppet.turn_of(world, role))
        for role in _FOLLOWED
    }
    ball = [
        BallTouch(c.name, c.stages.resolve_s, place[frame_at(c.stages.resolve_s)] + 0.11, c.side)
        for c in script.cues
        if isinstance(c, Move) and c.name in ("shoot", "pass", "trap") and not c.stages.cancelled_s
    ]
    character, heading = with_clip(script.character, name, clip), 0 * t + script.heading_deg
    return Performance(character, clip, frames, Track(t, place), heading, tuple(ball))


def act_together(
    scripts: Mapping[str, Script], duration_s: float, name: str = "acted"
) -> dict[str, Performance]:
    return {who: act(script, duration_s, name) for who, script in scripts.items()}
