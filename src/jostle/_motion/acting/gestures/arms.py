"""Both arms through time, on a trunk that is already posed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import blurred
from jostle._core.skeleton import Pose
from jostle._motion.acting.cues import Gesture, points_of
from jostle._motion.acting.gestures.arm_angles import (
    PALM,
    Placed,
    elbow_of,
    limited,
    model,
    placed,
    reaching,
)
from jostle._motion.acting.gestures.blend import Stroke, frames_of, played
from jostle._motion.acting.gestures.gaze import bearing_deg, softly
from jostle._motion.acting.gestures.schedule import Turn, beats_of
from jostle._motion.actor.gestures.keys import Arm
from jostle._motion.posture import AT_EASE, change

# The elbow leads; the wrist and then the fingers follow.
_LAGS = change(elbow=-0.08, pronate=0.04, flex=0.1, deviate=0.1, knuckle=0.06, curl=0.1)
# On the way down the hand goes slack first, and the elbow stays bent, which keeps it close in.
_DROP_LAGS = change(swing=-0.08, spread=-0.18, elbow=0.14, pronate=-0.2, knuckle=-0.1, curl=-0.1)
_OVERSHOOT = 0.07
_OTHER_HAND_LATE_S = 0.04  # two arms that move as one look like a puppet's
_MOST_ACROSS_DEG, _MOST_OUT_DEG, _LEAST_OUT_DEG = 54.0, 80.0, 35.0  # from straight ahead
_X, _Y, _ = np.eye(3)


@dataclass(frozen=True, eq=False)
class Trunk:
    """A posed mannequin as one of its arms finds it, in the space of `keys`."""

    side: str
    t: Floats
    world: Pose
    """(frames, joints)."""
    scale: float
    """Its size over the model's."""

    def points(self, points: Floats, span: slice) -> Floats:
        """(frames, 3), from the world."""
        chest = model().roles["upperChest"]
        offsets = (points - self.world.translations[span, chest]) / self.scale
        turned = quat.rotate(quat.inverse(self.world.rotations[span, chest]), offsets)
        return np.asarray(turned * mirror(self.side) + model().at("upperChest"))

    def joint(self, joint: int, span: slice) -> Pose:
        """(frames,): one of the spine's."""
        chest = self.world.rotations[span, model().roles["upperChest"]]
        turns = quat.multiply(quat.inverse(chest), self.world.rotations[span, joint])
        sign = mirror(self.side)[0]
        places = self.points(self.world.translations[span, joint], span)
        return Pose(places, turns * [1.0, sign, sign, 1.0])


def arm_angles(trunk: Trunk, under: Floats, turns: Sequence[Turn]) -> Floats:
    """(frames, angles) of an arm that would otherwise be at `under`."""
    # With the angles go the way off the skin that the hand is on, and how much it is on any.
    count, side = len(AT_EASE), trunk.side
    track = np.column_stack([under, np.zeros((len(under), count + 1))])
    lags = np.pad(_LAGS, (0, count + 1)), np.pad(_DROP_LAGS, (0, count + 1))
    own = [turn for turn in turns if side in turn.arms]
    for turn in sorted(own, key=lambda turn: (turn.rank_of(side), turn.start_s)):
        let_go_s = turn.arms[side], turn.arms[side] + turn.routine.let_go_s
        late_s = 0.0 if side == turn.side or turn.routine.paired else _OTHER_HAND_LATE_S
        span = frames_of(turn.start_s, let_go_s[1] + late_s, len(under))
        if span.stop > span.start:
            strokes = _strokes(trunk, turn, span)
            track[span] = played(trunk.t[span] - late_s, track[span], strokes, let_go_s, lags)
    angles, lift, touching = np.split(track, [count, 2 * count], axis=1)
    # So a hand comes down on the skin from above it, and leaves the same way.
    return limited(angles + 4.0 * np.clip(1.0 - touching, 0.0, 1.0) * lift)


def _strokes(trunk: Trunk, turn: Turn, span: slice) -> list[Stroke]:
    keys = [(b, b.key.arm if trunk.side == turn.side else b.key.other) for b in beats_of(turn)]
    own = [(beat, key) for beat, key in keys if key is not None]
    goals = {key: _goal(trunk, turn, key, span) for key in {key for _, key in own}}
    loop = [key for beat, key in own if beat.loops]
    size = 0.55 + 0.45 * turn.cue.intensity
    rounds = {key: goals[loop[0]] + size * (goals[key] - goals[loop[0]]) for key in set(loop)}
    return [
        Stroke(beat, rounds[key])
        if beat.loops
        else Stroke(beat, goals[key], _OVERSHOOT * (key.tie in ("chest", "aim")))
        for beat, key in own
    ]


def _goal(trunk: Trunk, turn: Turn, key: Arm, span: slice) -> Floats:
    """(frames or 1, columns)."""
    lift, angles = placed(key).lift, np.atleast_2d(_tied(trunk, turn.cue, key, span))
    touch = np.zeros(len(AT_EASE) + 1) if lift is None else np.append(lift, 1.0)
    return np.column_stack([angles, np.tile(touch, (len(angles), 1))])


def _tied(trunk: Trunk, cue: Gesture, key: Arm, span: slice) -> Floats:
    """(angles,) of a key that rides on the chest, and (frames, angles) of any other."""
    place = placed(key)
    _, shoulder, _, wrist = place.joints.translations
    elbow, hand = elbow_of(place.joints), place.joints.rotations[3]
    aim, at = (
        None if target is None else trunk.points(points_of(target, trunk.t[span]), span)
        for target in (cue.aim, cue.at)
    )
    if place.anchor is not None:
        anchor, rest = trunk.joint(place.anchor, span), model().tpose.translations[place.anchor]
        turns = anchor.rotations
        wrist = anchor.translations + quat.rotate(turns, wrist - rest)
    elif key.tie == "at" and at is not None:
        # The palm faces whoever or whatever comes to it, and not the way that the arm goes.
        turns = _aiming(place, (at if aim is None else aim) * (1.0 - _Y) + shoulder * _Y)
        wrist = at - quat.rotate(quat.multiply(turns, hand), PALM)
        elbow = quat.rotate(turns, elbow)
    elif key.tie in ("aim", "at") and aim is not None:
        turns = _aiming(place, aim)
        wrist, elbow = shoulder + quat.rotate(turns, wrist - shoulder), quat.rotate(turns, elbow)
    else:
        return place.angles
    return reaching(place.angles, wrist, elbow, quat.multiply(turns, hand))


def _aiming(place: Placed, points: Floats) -> Floats:
    """(frames, 4): turns from forward towards the points, as far as this key's arm goes. An elbow
    must stay ahead of the shoulders, or the angles of two keys would have nothing between them."""
    _, shoulder, elbow, _ = place.joints.translations
    x, _, z = elbow - shoulder
    most_deg = np.clip(_MOST_OUT_DEG - np.degrees(np.arctan2(x, z)), _LEAST_OUT_DEG, _MOST_OUT_DEG)
    out, down = bearing_deg(Pose(shoulder, quat.IDENTITY), points).T
    out = np.where(out > 0.0, softly(out, most_deg), softly(out, _MOST_ACROSS_DEG))
    yaw, pitch = np.radians([blurred(out, 0.15), blurred(softly(down, 65.0), 0.15)])
    return quat.multiply(quat.from_rotvec(np.outer(yaw, _Y)), quat.from_rotvec(np.outer(pitch, _X)))
