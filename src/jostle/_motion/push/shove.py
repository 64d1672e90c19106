"""One actor's shove of another: where it stands, its gesture at each step, and the impulse."""

import math

import numpy as np

from jostle._body.places import Atlas, Place, slot_pose
from jostle._body.roles import SIDES, arm
from jostle._contact.fit_cache import fit_of
from jostle._core import quat
from jostle._core.arguments import checked
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.directions import way_of
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._judge.push.levels import speed_of_level
from jostle._motion.actor.activity import Gesture
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.gestures.shoving import BESIDE_M
from jostle._motion.push.aim import check_place, landing
from jostle._motion.push.common import impulse_on, level_asked, size_of

# All ours, and for an adult.
_PASSED_ON = 0.7  # the share of the hand's speed that a target gains
_LOCKED_S = 0.07  # before it lands, the palm is on its line
_LAG_S = 0.04  # by which a gesture trails a moving `at`
_MOST_RISE = 0.4  # of an arm, above the shoulder
_HALF_DEPTH = 0.05  # of a trunk, in body heights
OVER_S = 0.9
"""After the contact, when the gesture is let go."""


def check_hand(hand: str | None) -> None:
    if hand not in (None, *SIDES, "both"):
        raise JostleError(f"{arg('hand', hand)} is no hand; give left, right or both")


class Stroke:
    """A pusher's side of a shove. The palm is quickest as it meets its load, which checks it."""

    def __init__(self, pusher: Character, level: float, hand: str) -> None:
        check_hand(hand)
        self.size, self.hand = size_of(pusher), hand
        self.pace = math.sqrt(self.size)
        self.effort = min(speed_of_level(level) / speed_of_level(5.0), 1.0)
        self._speed_m_s = self.pace * min(max(speed_of_level(level) / _PASSED_ON, 0.8), 4.2)
        humanoid = humanoid_of(pusher)
        at = forward_kinematics(pusher.skeleton, humanoid.tpose).translations
        shoulder, elbow, wrist = (at[humanoid.roles[role]] for role in arm("left")[1:])
        self.arm_m = math.dist(shoulder, elbow) + math.dist(elbow, wrist)
        self.shoulder_m = shoulder * [1.0, 1.0, 0.0]
        """The left one, from where it stands."""
        self.reach_m = 0.78 * self.arm_m + self.size * (0.06 + 0.36 * self.effort)
        """From where it stands to the skin."""

    def gesture(self, in_s: float | None, skin: Floats, along: Floats) -> Gesture:
        """For skin that is to be met in so many seconds, or `None` while it only threatens."""
        run_m = 0.36 * self.arm_m + 0.26 * self.size * self.effort
        flying_s = 2.0 * run_m / self._speed_m_s
        left_s = flying_s if in_s is None else in_s - _LAG_S * self.pace
        gap_m = run_m * (1.0 - (1.0 - min(max(left_s / flying_s, 0.0), 1.0)) ** 2)
        return Gesture(
            "shove_both" if self.hand == "both" else "shove",
            self.effort,
            aim=skin + 4.0 * self.size * along,
            side="left" if self.hand == "left" else "right",
            at=skin - gap_m * along,
            resolves_in_s=None if in_s is None else in_s - _LOCKED_S * self.pace,
        )

    @property
    def follows_m(self) -> float:
        """How far the palm goes after its target."""
        return 0.2 * self.arm_m + 0.2 * self.size * self.effort


@checked
class Shove:
    """One actor shoves another, with its palms on that one's skin.

    Bring the pusher `distance_m` from the target, facing it. Then, at every step, give it
    `gestures(in_s)` and count `in_s` down. The target is pushed as that reaches 0.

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
        self._stroke = Stroke(pusher.character, level, hand)
        fit = fit_of(target.character, skin=True)
        self._atlas = Atlas(fit.body, fit.armature, fit.proxy)
        self._places: list[Place] = []
        self._along = self._aimed = np.zeros(3)
        self._last: tuple[float, Floats] | None = None
        self._met: Floats | None = None
        self.missed = False
        """The target was out of reach at the instant, and was not pushed."""

    @property
    def distance_m(self) -> float:
        """Between the `place` of the two."""
        return self._stroke.reach_m + _HALF_DEPTH * self._atlas.armature.height_m

    def gestures(self, in_s: float | None) -> tuple[Gesture, ...]:
        """The pusher's, for its next step. Once it has followed through there are none.

        Args:
            in_s: Seconds from the end of that step to the contact, and negative after. It needs
                0.7 s to wind up. With None it holds the wind-up.
        """
        stroke = self._stroke
        if in_s is not None and in_s < -OVER_S * stroke.pace:
            return ()
        skin = self._skin()
        led = skin
        if in_s is not None and self._last is not None and self._last[0] > in_s:
            # The target has yet to take this step, and the hand trails.
            step_s = self._last[0] - in_s
            led = skin + (skin - self._last[1]) * (1.0 + 0.7 * _LAG_S * stroke.pace / step_s)
        self._last = None if in_s is None else (in_s, skin)
        if self._met is None and in_s is not None and in_s < -1e-6:
            self._land(skin)
        if self._met is not None:
            gone = led - self._met
            led = self._met + gone * _eased(float(np.linalg.norm(gone)) / stroke.follows_m)
        return (stroke.gesture(in_s, led, self._along),)

    def _land(self, skin: Floats) -> None:
        self._met = skin
        away_m = np.linalg.norm((skin - self._pusher.place)[::2])
        self.missed = bool(away_m > self._stroke.reach_m + 0.6 * self._stroke.arm_m)
        if not self.missed:
            impulse_ns = impulse_on(self._target.character, self._level)
            self._target.push(impulse_ns * self._along, at=skin)

    def _skin(self) -> Floats:
        """(3,): under the palm, or between the two."""
        target, armature = self._target, self._atlas.armature
        pose = slot_pose(armature, forward_kinematics(target.character.skeleton, target.pose))
        if self._met is None:
            gap = target.place - self._pusher.place
            self._along = quat.unit(gap) if gap.any() else way_of(self._pusher.heading_deg)
            turned = quat.rotate(quat.about([0.0, 1.0, 0.0], -target.heading_deg), self._along)
            if turned @ self._aimed < 0.95:
                self._aimed, self._places = turned, self._landing(pose)
        points = [place.posed(pose)[0] for place in self._places]
        return np.asarray(np.mean(points, axis=0) * armature.height_m)

    def _landing(self, pose: Pose) -> list[Place]:
        stroke = self._stroke
        places = landing(
            self._atlas,
            pose,
            self._along,
            stroke.hand,
            aim=self._aim,
            apart_m=2.0 * BESIDE_M * stroke.size * (stroke.hand == "both"),
            highest_m=stroke.shoulder_m[1] + _MOST_RISE * stroke.arm_m,
        )
        return list(places.values())


def _eased(share: float) -> float:
    """What to multiply a share by, so that it comes gently to a stop at 1."""
    return float((1.0 + share**4) ** -0.25)
