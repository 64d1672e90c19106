"""One actor's shove of another: where it stands, its activity at each step, and the impulse."""

import math
from dataclasses import replace

import numpy as np

from jostle._body.places import Place
from jostle._body.roles import SIDES, arm
from jostle._body.sizes import leg_length_m
from jostle._core import quat
from jostle._core.arguments import check_type, checked
from jostle._core.arrays import Floats
from jostle._core.character import humanoid_of
from jostle._core.directions import way_of
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import forward_kinematics
from jostle._judge.push.levels import speed_of_level
from jostle._motion.actor.activity import Activity, Gesture, Reach
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.gestures.shoving import BESIDE_M, BLOW_S, STRONG
from jostle._motion.actor.travel import CONTACT_S
from jostle._motion.push.aim import (
    MOST_RISE,
    atlas_of,
    check_place,
    landing,
    posed_now,
    turned_from,
)
from jostle._motion.push.common import impulse_on, level_asked, size_of
from jostle._motion.push.resting_hand import RestingHand

_UP = np.array([0.0, 1.0, 0.0])
# All ours, and for an adult.
_PASSED_ON = 0.7  # the share of the hand's speed that a target gains
_LATE_S = 0.03  # the body is still going into its blow as the palm lands
_EASE_S = 0.18  # in which the palm goes over to its own path
_CHECK_S = 0.025  # either side of that, the palm is checked
_IN_LINE = 0.72  # of the stroke, by when the palm has come onto its line
_LEANT_M = ((0.13, 0.09), (0.23, 0.17))  # the shoulder ahead, by the form and the count of hands
_CHASING_S = 0.1  # one who follows a moving spot is so far behind it
_WIND_UP_S, _SET_S = 1.0, 0.4  # for the last of it, the palms keep their places
_LET_GO_S, _OVER_S = 0.27, 0.9
_STANDING = Activity()


def check_hand(hand: str | None) -> None:
    if hand not in (None, *SIDES, "both"):
        raise JostleError(f"{arg('hand', hand)} is no hand; give left, right or both")


class Stroke:
    """A pusher's side of a shove. The palm is quickest as it meets its load, which checks it."""

    def __init__(self, pusher: Actor, level: float, hand: str) -> None:
        check_hand(hand)
        self._pusher, self.size, self.hand = pusher, size_of(pusher.character), hand
        self.pace = math.sqrt(self.size)
        self.effort = min(speed_of_level(level) / speed_of_level(5.0), 1.0)
        self._speed_m_s = self.pace * min(max(speed_of_level(level) / _PASSED_ON, 1.3), 4.2)
        humanoid, is_strong = humanoid_of(pusher.character), self.effort >= STRONG
        at = forward_kinematics(pusher.character.skeleton, humanoid.tpose).translations
        shoulder, elbow, wrist = (at[humanoid.roles[role]] for role in arm("left")[1:])
        self.arm_m = math.dist(shoulder, elbow) + math.dist(elbow, wrist)
        self.shoulder_m = (shoulder - at[humanoid.roles["hips"]] * [1, 0, 0]) * [1.0, 1.0, 0.0]
        """The left one, from where it stands."""
        leant_m = _LEANT_M[is_strong][hand == "both"] + 0.18 * self.effort
        self.reach_m = 0.84 * self.arm_m + self.size * leant_m
        """From where it stands to the skin."""
        further_m = is_strong * (0.3 * (self.effort - STRONG) + 0.06 * (hand == "both"))
        self.follows_m = 0.36 * self.arm_m + self.size * further_m
        """How far the palm goes after its target, as the lunge goes on."""
        self.sides = [side for side in SIDES if hand in (side, "both")]
        self._wrists = [humanoid.roles[f"{side}Hand"] for side in self.sides]
        self._blow_s = self.pace * (BLOW_S[is_strong] + _EASE_S - 2.0 * _LATE_S)
        # One wrist rolls inward as its arm straightens, so its palm is sent a little outward.
        self._veer = 0.05 * self.effort * {"left": 1.0, "right": -1.0, "both": 0.0}[hand]
        self._wound: tuple[float, Floats] | None = None

    def activity(
        self, under: Activity, in_s: float | None, skin: Floats, facing: Floats, along: Floats
    ) -> Activity:
        """With (hands, 3) `skin` to be met in so many seconds, by palms that face so."""
        left_s = math.inf if in_s is None else in_s
        if left_s < -_OVER_S * self.pace:
            return under
        gesture = Gesture(
            "shove_both" if self.hand == "both" else "shove",
            self.effort,
            aim=skin.mean(axis=0) + 4.0 * self.size * along,
            side="left" if self.hand == "left" else "right",
            resolves_in_s=None if in_s is None else in_s + _LATE_S * self.pace,
        )
        under = replace(under, gestures=(*under.gestures, gesture))
        if self._wound is None or left_s >= self._blow_s:
            world = forward_kinematics(self._pusher.character.skeleton, self._pusher.pose)
            palms = world.translations[self._wrists] + 0.05 * self.size * (along + _UP)
            self._wound = min(max(left_s, 0.1), self._blow_s), palms - skin
        if not self.is_reaching(left_s):
            return under
        points, ease_s = (
            skin + self._offsets(left_s, along),
            min(_EASE_S * self.pace, self._wound[0]),
        )
        reaches = {
            side: Reach(point, way, "flat", ease_s)
            for side, point, way in zip(self.sides, points, facing, strict=True)
        }
        return replace(
            under,
            left_hand=reaches.get("left", under.left_hand),
            right_hand=reaches.get("right", under.right_hand),
        )

    def is_reaching(self, in_s: float) -> bool:
        """Whether the palms are on their own path, and not the gesture's."""
        return -_LET_GO_S * self.pace < in_s < self._blow_s

    def left_s(self, in_s: float) -> float:
        """The time to the contact, which is rounded off as it runs down to 0."""
        round_s = _CHECK_S * self.pace
        return in_s if in_s > round_s else max(in_s + round_s, 0.0) ** 2 / (4.0 * round_s)

    def _offsets(self, in_s: float, along: Floats) -> Floats:
        """(hands, 3) from the skin: a run that gathers speed, and comes onto the line."""
        assert self._wound is not None
        takes_s, offsets = self._wound
        done, runs_m = max(1.0 - self.left_s(in_s) / takes_s, 0.0), -offsets @ along
        power = min(max(self._speed_m_s * takes_s / max(runs_m.mean(), 1e-3), 1.8), 3.0)
        runs = np.outer(runs_m, along + self._veer * np.cross(_UP, along))
        share = min(done / _IN_LINE, 1.0)
        aside = (offsets + runs) * (1.0 - share) ** 2 * (1.0 + 2.0 * share)
        return np.asarray(aside - runs * (1.0 - done**power))


@checked
class Shove:
    """One actor shoves another, with its palms on that one's skin.

    Bring the pusher to `spot`, facing the target. Then, at every step, give it
    `activity(in_s)` and count `in_s` down. The target is pushed as that reaches 0.

    Args:
        pusher: Who shoves.
        target: Who is shoved. It must have taken a step.
        level: From 1 (very light) to 5 (very heavy), and up to 7.
        hand: "left", "right" or "both".
        aim: A place on the target's skin, such as "upper back". By default the shoulder, or from
            behind the upper back.
    """

    def __init__(
        self,
        pusher: Actor,
        target: Actor,
        *,
        level: float,
        hand: str = "right",
        aim: str | None = None,
    ) -> None:
        if pusher is target:
            raise JostleError(f"{pusher.character.name}: it cannot shove itself; give two actors")
        check_place("aim", aim)
        self._pusher, self._target, self._aim = pusher, target, aim
        self._level = level_asked(target.character, level, None, None)
        self._stroke = Stroke(pusher, level, hand)
        self._ours, self._theirs = atlas_of(pusher.character), atlas_of(target.character)
        self._hands = [RestingHand(self._ours, side) for side in self._stroke.sides]
        self._places: list[Place] = []
        self._along: Floats = np.zeros(3)
        self._aimed: Floats = np.zeros(3)
        self._left_s, self._half_depth_m = _WIND_UP_S, 0.0
        self._in_s: float | None = None
        self._last: Floats | None = None
        self._met: Floats | None = None
        self.missed = False
        """The target was out of reach at the instant, and was not pushed."""

    @property
    def distance_m(self) -> float:
        """Between the `place` of the two, on the side of the target that the pusher is now."""
        self._take_aim()
        return self._stroke.reach_m + self._half_depth_m

    @property
    def spot(self) -> Floats:
        """(3,): where the pusher should stand, as for its `go_to`.

        It keeps up with a target that walks away. It waits for one that comes or goes by, where
        that will be at the contact: in a second, until `activity` is told when.
        """
        away_m = self.distance_m - _CHASING_S * self._stroke.pace * self._fleeing_m_s()
        return np.asarray(self._target.place + self._closing() - away_m * self._along)

    def activity(self, in_s: float | None, under: Activity = _STANDING) -> Activity:
        """The pusher's, for its next step. Ask before either actor takes that step.

        Args:
            in_s: Seconds from the end of that step to the contact, and negative after. It needs a
                second to wind up, and one to recover. With None it holds the wind-up.
            under: What else the pusher is doing.
        """
        if type(under) is not Activity or type(in_s) is not float:
            check_type("activity", "under", under, Activity)
            check_type("activity", "in_s", in_s, float | None)
        stroke = self._stroke
        if in_s is not None and in_s < -_OVER_S * stroke.pace and self._met is not None:
            return under
        self._left_s = _WIND_UP_S if in_s is None else min(stroke.left_s(in_s), 2.0 * _WIND_UP_S)
        self._take_aim()
        pose = posed_now(self._theirs, self._target)
        points, normals = np.swapaxes([place.posed(pose) for place in self._places], 0, 1)
        skin, facing = points * self._theirs.armature.height_m, -turned_from(self._along, normals)
        # The target has yet to take this step.
        moves, self._last = 0.0 if self._last is None else skin - self._last, skin
        ahead = moves + self._closing() + self._gained(in_s)
        if self._met is None and in_s is not None and in_s < -1e-6:
            self._land(skin)
        if self._met is not None:
            gone = (skin + ahead - self._met) * (not self.missed)
            share = np.linalg.norm(gone, axis=1, keepdims=True) / stroke.follows_m
            skin = self._met + gone * (1.0 + share**4) ** -0.25 - ahead
        if in_s is not None and stroke.is_reaching(in_s):
            own = posed_now(self._ours, self._pusher)
            for hand, point, way in zip(self._hands, skin, facing, strict=True):
                hand.lay(own, point, way, self._theirs, pose)
        led = skin + ahead + np.array([hand.lift_m for hand in self._hands])
        return stroke.activity(under, in_s, led, facing, self._along)

    def _gained(self, in_s: float | None) -> Floats:
        """(3,): how much further than its last this step takes the target, for being pushed."""
        last_s, self._in_s = self._in_s, in_s
        if in_s is None or last_s is None or not -CONTACT_S < in_s < 0.0 or self.missed:
            return np.zeros(3)
        step_s, leg_m = min(last_s - in_s, CONTACT_S), leg_length_m(self._target.character)
        return self._along * 0.5 * speed_of_level(self._level, leg_m) / CONTACT_S * step_s**2

    def _fleeing_m_s(self) -> float:
        return max(float(self._target.velocity @ self._along), 0.0)

    def _closing(self) -> Floats:
        """(3,): how far the target will walk before the blow, but for its going away."""
        return (self._target.velocity - self._fleeing_m_s() * self._along) * self._left_s

    def _land(self, skin: Floats) -> None:
        self._met, middle = skin, skin.mean(axis=0)
        away_m = np.linalg.norm((middle - self._pusher.place)[::2])
        self.missed = bool(away_m > self._stroke.reach_m + 0.6 * self._stroke.arm_m)
        if not self.missed:
            impulse_ns = impulse_on(self._target.character, self._level)
            self._target.push(impulse_ns * self._along, at=middle)

    def _take_aim(self) -> None:
        """The line of the push, and new places if that has gone round the target."""
        if self._met is not None:
            return
        target, stroke = self._target, self._stroke
        gap = (target.place + self._closing() - self._pusher.place) * [1.0, 0.0, 1.0]
        self._along = quat.unit(gap) if gap.any() else way_of(self._pusher.heading_deg)
        turned = quat.rotate(quat.about(_UP, -target.heading_deg), self._along)
        if turned @ self._aimed > (0.5 if 0.0 < self._left_s < _SET_S else 0.95):
            return
        pose = posed_now(self._theirs, target)
        places = landing(
            self._theirs,
            pose,
            self._along,
            stroke.sides[0],
            aim=self._aim,
            apart_m=2.0 * BESIDE_M * stroke.size * (stroke.hand == "both"),
            highest_m=self._pusher.place[1] + stroke.shoulder_m[1] + MOST_RISE * stroke.arm_m,
        )
        self._aimed, self._places, self._last = turned, [places[s] for s in stroke.sides], None
        skin = np.mean([place.posed(pose)[0] for place in self._places], axis=0)
        self._half_depth_m = (target.place - skin * self._theirs.armature.height_m) @ self._along
