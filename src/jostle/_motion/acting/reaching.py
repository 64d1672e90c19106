"""A palm on a place in the world, and on another character's palm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.places import Atlas
from jostle._body.proxy.layout import HAND, SIDE
from jostle._body.roles import SIDES
from jostle._contact.editing.direction import Direction, Reach
from jostle._contact.editing.emphasis import Emphasis
from jostle._contact.editing.values import HAND_PADS
from jostle._contact.fit_cache import fit_of
from jostle._contact.solver.edits import ANYWHERE
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import FPS, during, frame_at, least_jerk
from jostle._core.skeleton import Pose
from jostle._motion.acting.cues import Cue, Gesture, Go, Move, Stages
from jostle._motion.acting.splicing import mix, with_rows
from jostle._motion.puppet import Puppet
from jostle._motion.solving import QUICK, figure_of, solved

_HELD_S, _FADE_S = 0.1, 0.45
# Of two arms' length: the height between shoulders that needs no crouch, the best distance
# between them, and how far from that they may be.
_LEVEL, _EASY, _LEEWAY = 0.38, 0.94, 0.1
_CROUCHED, _DEEPEST_CROUCH = 0.26, 1.6  # of the hips' height, by which a full crouch lowers it


def palm_of(character: Character, side: str) -> Floats:
    """(3,): the skin in the hollow of a palm, from the wrist in the T-pose."""
    fit = fit_of(character, skin=True)
    place = Atlas(fit.body, fit.armature, fit.proxy).named(f"{side} palm")
    return np.asarray(place.weighted[0, :3] * fit.armature.height_m)


def with_palm_at(character: Character, pose: Pose, side: str, place: Floats, at_s: float) -> Pose:
    """The poses with an arm's path bent, so that its palm is on a place at a time if it reaches."""
    t = np.arange(len(pose.rotations)) / FPS
    if not 0.0 <= at_s <= t[-1]:
        return pose
    solving = during(t, at_s - _FADE_S, at_s + _HELD_S + _FADE_S, 0.15)
    rows, hand, pad = np.flatnonzero(solving), HAND + SIDE * SIDES.index(side), HAND_PADS["palm"]
    figure, share = figure_of(character, pose[rows]), during(t[rows], at_s, at_s + _HELD_S, _FADE_S)
    (middle, radius_m), now = figure.pad_m(hand, pad), np.abs(t[rows] - at_s).argmin()
    facing, fingers = figure.way(hand, pad.way), figure.way(hand, (1.0, 0.0, 0.0))
    goal = middle + np.outer(share, place - middle[now] - radius_m * facing[now])
    direction, force = Direction([figure], 0), least_jerk(4.0 * share)
    direction.reach(Reach(hand, pad, goal, force, force, facing, fingers))
    emphasis = Emphasis(len(rows))
    emphasis.ease((0, hand, ANYWHERE), 0.0, force)
    reached = solved([(character, pose[rows])], direction, emphasis, QUICK)
    return with_rows(pose, rows, mix(pose[rows], reached, solving[rows, None]))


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
