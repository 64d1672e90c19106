"""The layer that plays the game's clips and poses. `playing` has its steps."""

import math
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from jostle._contact.pairing import pair
from jostle._core.character import Character, check_fits, clip_name, humanoid_of
from jostle._core.clip import Clip
from jostle._core.compiled import bound
from jostle._core.errors import JostleError
from jostle._core.limbs import Posed
from jostle._core.skeleton import Pose
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity, Playing
from jostle._motion.actor.blend import new_blend
from jostle._motion.actor.clip_arms import play_arms
from jostle._motion.actor.figure import performer
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.own_clip import KEPT, show_own
from jostle._motion.actor.playing import PLAY, lead_gait, play
from jostle._motion.actor.reel import Reel, live_reel, player_for, reel_of

_Reels = dict[tuple[str, bool | None], Reel]
_REELS: WeakKeyDictionary[Character, WeakKeyDictionary[Character, _Reels]] = WeakKeyDictionary()
"""By the character and then by the clip's source, for as long as both live."""


class Clips:
    def __init__(self, cast: Cast, fitted: Callable[[Character, Playing], Clip]) -> None:
        """`fitted` puts a clip on the character."""
        self._cast, self._fitted, result = cast, fitted, cast.result
        self._plays, self._kepts = np.zeros(1, PLAY), np.zeros(1, KEPT)
        self._play, self._player = (
            self._plays[0],
            player_for(cast.character, cast.size, result, cast.morphs),
        )
        self._result = Posed(self._player.pose.parents, result.rotations, result.translations)
        self._play["orders"]["place"] = cast.gait[0]["travel"]["place"]
        self._given: Playing | Pose | None = None
        self._reel: Reel | None = None
        self._live: Reel | None = None
        self._copies: Record = None
        self._speed = self._told_speed = 0.0
        blend = new_blend(cast.character, cast.size)
        shown = bound(show_own, cast.figure, self._kepts, *blend, self._player, self._result)
        self.steps = {Order.OWN_CLIP: shown}

    @property
    def time_s(self) -> float | None:
        if self._reel is None or not isinstance(self._given, Playing):
            return None
        return float(self._play["frame"] / self._reel.clip["fps"][0]) * self._cast.pace

    def reel(self, playing: Playing) -> Reel:
        cast, key = self._cast, (clip_name(playing.source, playing.clip), playing.loop)
        known = _REELS.setdefault(cast.character, WeakKeyDictionary())
        reels = known.setdefault(playing.source, {})
        if key not in reels:
            clip = self._fitted(cast.character, playing)
            reels[key] = reel_of(cast.character, clip, playing.loop, self._player, cast.morphs)
        return reels[key]

    def give(self, activity: Activity) -> bool:
        is_other = self._give(activity.playing)
        speed = self._speed if activity.speed is None else 0.0
        if speed != self._told_speed:
            self._play["speed"] = self._told_speed = speed
        return is_other

    def _give(self, given: Playing | Pose | None) -> bool:
        before, orders = self._given, self._play
        if isinstance(given, Pose):
            reel, is_new = self._with_pose(given), not isinstance(before, Pose)
            if is_new:
                orders["start"], orders["rate"], self._speed = 0.0, 1.0, 0.0
                orders["upper_only"] = orders["is_placed"] = False
        elif given is before:
            return False
        elif given is None:
            self._given, self._speed, orders["is_asked"] = None, 0.0, False
            return False
        else:
            reel = self.reel(given)
            is_new = not isinstance(before, Playing) or before.start_s != given.start_s
            orders["start"] = given.start_s * reel.clip["fps"][0] / self._cast.pace
            orders["rate"], orders["upper_only"] = given.rate, given.upper_only
            orders["is_placed"] = given.placed
            self._speed = float(abs(reel.clip["gait"][0]) * given.rate * (not given.upper_only))
        self._given, is_other = given, reel is not self._reel
        if is_new or is_other:
            orders["is_asked"] = orders["is_new"] = True
        if is_other:
            self._bind(reel)
        return is_other

    def _with_pose(self, pose: Pose) -> Reel:
        character, morphs = self._cast.character, self._cast.morphs
        check_fits("playing", character, pose)
        if not math.isfinite(pose.rotations.sum() + pose.translations.sum()):
            raise JostleError(f"{character.name}: the pose to play holds a NaN; give numbers")
        reel = self._live = self._live or live_reel(self._player, morphs)
        reel.rotations[0], reel.translations[0] = pose.rotations, pose.translations
        reel.weights[0] = morphs.rest
        for key, weight in (pose.morphs or {}).items():
            if key not in morphs.slots or not math.isfinite(weight):
                raise JostleError(
                    f"{character.name}: {key!r}: {weight} is not a weight of one of its morph "
                    "targets; give numbers by (mesh, name)"
                )
            reel.weights[0, morphs.slots[key]] = weight
        return reel

    def _bind(self, reel: Reel) -> None:
        cast, plays, kepts, self._reel = self._cast, self._plays, self._kepts, reel
        if self._copies is None:
            tpose, joints = humanoid_of(cast.character).tpose, np.arange(len(self._player.joints))
            clip = Clip(60.0, joints, tpose.rotations[None], joints, tpose.translations[None])
            self._copies = pair(cast.character, clip, performer(), 0.0, streamed=True).copy
        tables = reel, self._player, self._copies, self._result, cast.morphs.weights
        self.steps |= {
            Order.CHANNELS: bound(lead_gait, cast.gait, plays),
            Order.CLIP: bound(play, cast.figure, cast.gait, plays, kepts, *tables),
            Order.CLIP_ARMS: bound(
                play_arms, cast.figure, plays, kepts, self._copies, cast.rig.core.terrain
            ),
        }
