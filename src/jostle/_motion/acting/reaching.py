"""A palm on a place in the world, and on another character's palm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import arm
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import FPS, during, frame_at
from jostle._core.skeleton import Pose, subtree
from jostle._motion.acting.cues import Cue, Gesture, Go, Move, Stages
from jostle._motion.acting.splicing import mix, solved_again, with_rows
from jostle._motion.puppet import Puppet, with_wrist, within

_HELD_S, _FADE_S = 0.1, 0.45
# Of two arms' length: the height between shoulders that needs no crouch, the best distance
# between them, and how far from that they may be.
_LEVEL, _EASY, _LEEWAY = 0.38, 0.94, 0.1
_CROUCHED, _DEEPEST_CROUCH = 0.26, 1.6  # of the hips' height, by which a full crouch lowers it


def palm_of(puppet: Puppet, side: str) -> Floats:
    """(3,): the skin in the middle of a palm, from the wrist in the T-pose."""
    hand = puppet.points[puppet.skin.parts == Part[f"{side.upper()}_HAND"]]
    hand = np.vstack([hand - puppet.at(f"{side}Hand"), np.zeros(3)]) * mirror(side)
    length = hand[:, 0].max()
    middle = (np.abs(hand[:, 0] - 0.45 * length) < 0.15 * length) & (
        np.abs(hand[:, 2]) < 0.12 * length
    )
    depth = hand[middle, 1].min(initial=-0.06 * length)
    return np.asarray(np.array([0.42 * length, depth, 0.0]) * mirror(side))


def with_palm_at(puppet: Puppet, pose: Pose, side: str, place: Floats, at_s: float) -> Pose:
    """The poses with an arm's path bent, so that its palm is on a place at a time if it reaches."""
    t = np.arange(len(pose.rotations)) / FPS
    weights = during(t, at_s, at_s + _HELD_S, _FADE_S)
    rows = np.flatnonzero(weights > 0.0)
    if not 0.0 <= at_s <= t[-1]:
        return pose
    world = puppet.world(pose[rows])
    shoulder, elbow, wrist = (world.translations[:, puppet.roles[role]] for role in arm(side)[1:])
    turn, now = puppet.turn_of(world, f"{side}Hand"), np.abs(t[rows] - at_s).argmin()
    short = place - wrist[now] - quat.rotate(turn[now], palm_of(puppet, side))
    goal = shoulder + within(
        wrist + np.outer(weights[rows], short) - shoulder, puppet.arm_m(side), 0.05
    )
    hinge = quat.rotate(puppet.turn_of(world, f"{side}UpperArm"), [0.0, -mirror(side)[0], 0.0])
    pole = quat.unit(np.cross(wrist - shoulder, hinge)) + quat.unit(2.0 * elbow - shoulder - wrist)
    reached = with_wrist(puppet, pose[rows], side, goal, pole, turn)
    return with_rows(pose, rows, mix(pose[rows], reached, np.tanh(12.0 * weights[rows, None])))


def kept_clear(character: Character, puppet: Puppet, pose: Pose, side: str, at_s: float) -> Pose:
    """The poses with that arm solved again, since its new path may lead through a knee."""
    t = np.arange(len(pose.rotations)) / FPS
    weights = during(t, at_s - _FADE_S, at_s + _HELD_S + _FADE_S, 0.15)
    joints = subtree(character.skeleton, puppet.roles[f"{side}UpperArm"])
    return solved_again(character, pose, weights, joints)


@dataclass(frozen=True, eq=False)
class Meeting:
    """Two hands that are to meet, as the first one's owner sees it. Pairs are its own first."""

    cue: Gesture
    shoulders: Floats
    """(2, 3), at the resolution; and `pelvis`, (3,), its own."""
    pelvis: Floats
    reaches_m: Floats
    wanted: Floats | None

    def approach(self) -> list[Cue]:
        """A step to a better distance and back, and a crouch for one who is much taller."""
        stages, way = self.cue.stages, self.shoulders[1] - self.shoulders[0]
        both_m, apart_m = self.reaches_m.sum(), float(np.hypot(way[0], way[2]))
        cues: list[Cue] = []
        drop_m = max(abs(way[1]) - _LEVEL * both_m, 0.0)
        if drop_m and way[1] < 0.0:
            low = min(drop_m / (_CROUCHED * self.pelvis[1]), _DEEPEST_CROUCH)
            cues.append(Move("crouch", replace(stages, end_s=stages.resolve_s + 0.9), low))
        easy_m = _EASY * both_m + 0.35 * drop_m  # one who crouches comes forward
        if abs(apart_m - easy_m) > _LEEWAY * both_m and stages.cancelled_s is None:
            share = (1.0 - easy_m / max(apart_m, 1e-3)) * self.reaches_m[0] / both_m
            to = self.pelvis + share * way
            cues.append(Go(stages.start_s, stages.resolve_s - 0.1, to, facing=to + 9.0 * way))
            if apart_m > easy_m:  # short arms meet too near for either to move afterwards
                after = Stages(*(stages.resolve_s + np.array([0.4, 0.6, 0.9, 1.3])))
                cues.append(Move("step_back", after, 0.3))
        return cues

    def met(self) -> Gesture:
        """The cue, at the place nearest to the wanted one that both arms reach."""
        shoulders, reaches_m = self.shoulders, self.reaches_m
        at = shoulders[0] + reaches_m[0] / reaches_m.sum() * (shoulders[1] - shoulders[0])
        at = (
            at + np.array([0.0, 0.5 * reaches_m.min(), 0.0]) if self.wanted is None else self.wanted
        )
        for _ in range(20):
            away = at - shoulders
            over_m = np.maximum(np.linalg.norm(away, axis=1) - reaches_m, 0.0)
            at = at - 0.5 * over_m @ quat.unit(away)
        return replace(self.cue, at=at, aim=shoulders[1] if self.cue.aim is None else self.cue.aim)


def meeting_of(bodies: Sequence[tuple[Puppet, Pose]], cues: Sequence[Gesture]) -> Meeting:
    """Of two bodies in (frames, joints) poses, each with its gesture."""
    joints, reaches_m = [], []
    for (puppet, pose), cue in zip(bodies, cues, strict=True):
        frame = min(max(frame_at(cue.stages.resolve_s), 0), len(pose.rotations) - 1)
        side = cue.side or "right"
        roles = [puppet.roles[f"{side}UpperArm"], puppet.roles["hips"]]
        joints.append(puppet.world(pose[frame]).translations[roles])
        reaches_m.append(puppet.arm_m(side))
    places = [np.asarray(cue.at, dtype=float) for cue in cues if cue.at is not None]
    wanted = np.mean(places, axis=0) if places else None
    return Meeting(cues[0], np.array(joints)[:, 0], joints[0][1], np.array(reaches_m), wanted)
