"""Running the step: bound to a stream's pose, or over a whole clip."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from jostle._cloth.springs.state import Springs
from jostle._cloth.springs.step import swing
from jostle._contact import loops
from jostle._contact.loop_detection import LEVEL, Cycle, yaw
from jostle._contact.world.room import Room
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.compiled import bound
from jostle._core.following import followed
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._core.series import blocks
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import placements_of
from jostle._core.solids import Solids, no_solids
from jostle._core.vec import Record

_LEAD_IN_S, _LOOP_LEAD_IN_S, _FADE_S = 1.5, 4.0, 0.5
_STILL_M = 1e-4
_GLANCE_S = 0.1  # over which a clip's first speed is taken


@dataclass(frozen=True, eq=False)
class Swinger:
    """A character's springs and how they are moving."""

    springs: Springs

    @property
    def joints(self) -> Ints:
        """Those of the skeleton that it turns."""
        return np.asarray(self.springs.joints["source"][self.springs.links["joint"]])

    def step_for(
        self, pose: Pose, dt_s: Floats, among: tuple[Solids, Record] | None = None
    ) -> Callable[[], object]:
        """A call that swings the parent-relative pose in place, `dt_s[0]` after the last.

        After a pause or a jump it starts again, settled. `among` is solids and their placements.
        """
        solids, placements = among or (no_solids(), placements_of(0))
        arrays = pose.translations, pose.rotations
        return bound(swing, self.springs, dt_s, *arrays, solids, placements)

    def reset(self) -> None:
        self.springs.whole["is_started"] = False


def baked(
    swinger: Swinger, character: Character, clip: Clip, cycle: Cycle | None, room: Room | None
) -> Clip:
    """The clip with a track for each joint that swings."""
    if cycle is None:
        lead = round(_LEAD_IN_S * clip.fps)
        frames = np.maximum(np.arange(-lead, clip.frames), 0)
        longer = _with_run_up(character, clip, frames, lead)
        swung = _played(swinger, character, longer, frames / clip.fps, room)[lead:]
    else:
        # Once it has gone round for a while, each round is nearly the last. The result starts as
        # the later and fades into the earlier, so its seam is two neighbouring frames of one run.
        period, lead = cycle.period(clip), round(_LOOP_LEAD_IN_S * clip.fps)
        fade = min(period, max(round(_FADE_S * clip.fps), 2))
        frames = np.arange(-lead, period + fade)
        longer = loops.unrolled(character, clip, _own_cycle(character, clip, cycle), frames)
        swung = _played(swinger, character, longer, frames % period / clip.fps, room)[lead:]
        share = (0.5 + 0.5 * np.cos(np.pi * np.arange(fade) / fade))[:, None]
        early, late = swung[:fade], swung[period:]
        early.rotations[:] = quat.slerp(early.rotations, late.rotations, share)
        early.translations[:] += share[..., None] * (late.translations - early.translations)
        swung = swung[np.arange(clip.frames) % period]
    joints, seats = swinger.joints, character.skeleton.rest.translations[swinger.joints]
    slid = np.abs(swung.translations - seats).max(axis=(0, 2)) > _STILL_M
    rotated, rotations = _with_tracks(clip.rotated, clip.rotations, joints, swung.rotations)
    moved, moves = _with_tracks(
        clip.moved, clip.translations, joints[slid], swung.translations[:, slid]
    )
    return replace(clip, rotated=rotated, rotations=rotations, moved=moved, translations=moves)


def _with_tracks(joints: Ints, keys: Floats, more: Ints, own: Floats) -> tuple[Ints, Floats]:
    others = ~np.isin(joints, more)
    tracks = np.concatenate([keys[:, others], own], axis=1, dtype=np.float32)
    return np.concatenate([joints[others], more]), np.ascontiguousarray(tracks)


def _played(
    swinger: Swinger, character: Character, clip: Clip, times_s: Floats, room: Room | None
) -> Pose:
    """(frames, joints that swing). `times_s` are on the room's clock."""
    skeleton, joints, clip = character.skeleton, swinger.joints, followed(character, clip)
    pose = Pose(np.zeros((len(skeleton), 3)), np.zeros((len(skeleton), 4)))
    placed = room.placements(times_s)[:, 1] if room else placements_of(clip.frames, 0)
    now = placed[0].copy()
    step = swinger.step_for(pose, np.array([1 / clip.fps]), (room.solids, now) if room else None)
    shape = clip.frames, len(joints)
    swung = Pose(np.empty((*shape, 3), np.float32), np.empty((*shape, 4), np.float32))
    for block in blocks(clip.frames):
        given = poses(skeleton, clip, block)
        for k, frame in enumerate(range(clip.frames)[block]):
            pose.translations[:], pose.rotations[:] = given.translations[k], given.rotations[k]
            if room:
                now[:] = placed[frame]
            step()
            swung.translations[frame] = pose.translations[joints]
            swung.rotations[frame] = pose.rotations[joints]
    return swung


def _with_run_up(character: Character, clip: Clip, frames: Ints, lead: int) -> Clip:
    """The first pose glides in at the speed it has, so a run does not begin with a jolt."""
    skeleton, hips = character.skeleton, humanoid_of(character).roles["hips"]
    longer = replace(clip, rotations=clip.rotations[frames], translations=clip.translations[frames])
    track = world_track(skeleton, longer, hips)
    ahead = min(max(round(_GLANCE_S * clip.fps), 1), clip.frames - 1)
    step = (track.translations[lead + ahead] - track.translations[lead]) * LEVEL / max(ahead, 1)
    track.translations[:lead] += np.arange(-lead, 0)[:, None] * step
    return with_world_track(skeleton, longer, hips, track)


def _own_cycle(character: Character, clip: Clip, cycle: Cycle) -> Cycle:
    """With the shift of this character, whose stride is not the performer's."""
    if not (cycle.shift_m.any() or cycle.turn_rad):
        return cycle
    hips = world_track(character.skeleton, clip, humanoid_of(character).roles["hips"]).translations
    turn, end = yaw(cycle.turn_rad), hips[-1]
    if not cycle.repeats_first:
        end = end + (hips[-1] - hips[-2] + quat.rotate(turn, hips[1] - hips[0])) / 2
    return replace(cycle, shift_m=(end - quat.rotate(turn, hips[0])) * LEVEL)
