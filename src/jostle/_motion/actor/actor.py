"""A character that acts, a frame at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Literal

import numpy as np

from jostle._body.armature import HEAD
from jostle._body.stray_weights import with_strays_bound
from jostle._contact.pairing import same_rig
from jostle._core.arguments import check_range, check_type
from jostle._core.arrays import Floats
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip
from jostle._core.compiled import bound
from jostle._core.errors import JostleError, arg
from jostle._core.native.calls import chained
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose
from jostle._judge.push.levels import assumed_mass_kg
from jostle._motion.actor import falling, gait, obstacles, posing, sitting
from jostle._motion.actor.activity import Activity, Playing, Point
from jostle._motion.actor.blend import figure_blend, foresee_kick
from jostle._motion.actor.build import tune_for_figure
from jostle._motion.actor.clips import Clips
from jostle._motion.actor.fall_clips import fall_clips_of
from jostle._motion.actor.figure import new_figure, performer
from jostle._motion.actor.gestures.gesturing import Gesturing
from jostle._motion.actor.layer import Cast, Layer, Order, in_world
from jostle._motion.actor.momentum import momentum_step
from jostle._motion.actor.morphs import Morphs, relax, with_mouth
from jostle._motion.actor.moves.moving import Moving
from jostle._motion.actor.palms import Palms
from jostle._motion.actor.passing import Passing
from jostle._motion.live_rig import LiveRig

_LAYERS: tuple[Callable[[Cast], Layer], ...] = (
    gait.Walking,
    Passing,
    Gesturing,
    falling.Falling,
    sitting.Sitting,
    Moving,
    obstacles.Fending,
)
_LONGEST_STEP_S = 0.25
_STAGGERING_M_S = 0.15
_HEAD_M, _EYES = 1.585, 0.93  # the figure's head joint, and any eyes in body heights
_STANDING = Activity()


class Actor:
    """`jostle.Actor`, but that its set is props by name, and its clips are its character's own."""

    def __init__(
        self,
        character: Character,
        *,
        at: Point = (0.0, 0.0, 0.0),
        heading_deg: float = 0.0,
        seed: int = 0,
        world: Mapping[str, Prop] | None = None,
        springs: bool = True,
        fall_clips: Sequence[Playing] = (),
    ) -> None:
        if not math.isfinite(heading_deg):
            raise JostleError(f"{arg('heading_deg', heading_deg)} is no angle; give degrees")
        self.character = character = with_mouth(with_strays_bound(character))
        self._rig = LiveRig(performer(), character, world or {}, springs=springs)
        core, figure = self._rig.core, new_figure()
        tune_for_figure(core.solver[0])
        size = humanoid_of(character).height_m / humanoid_of(performer()).height_m
        size *= float(core.solver["copy"]["stride"][0])
        morphs = Morphs(character)
        self._result = result = replace(core.result, morphs=morphs)
        self._cast = cast = Cast(
            character,
            size,
            figure,
            gait.new_gait(seed),
            result,
            morphs,
            world or {},
            seed,
            self._rig,
            fall_clips_of(fall_clips, self._fitted),
        )
        gait.stand(cast.gait[0], cast.on_floor(at), math.radians(heading_deg))
        self._travel, self._mass_kg = cast.gait[0]["travel"], assumed_mass_kg(character)
        # Others read these in every frame.
        self._place = cast.gait["travel"]["place"]
        self._head = figure["at"][0, figure["joint"][0, HEAD]]
        self._head[:] = in_world(self._place.item(), 1.0, _HEAD_M)
        self._eyes_m = _EYES * humanoid_of(character).height_m - _HEAD_M * size
        self._clips = Clips(cast, self._fitted)
        self._layers = [*(layer(cast) for layer in _LAYERS), self._clips, Palms(cast)]
        given = core.given.rotations, core.given.translations
        self._own_steps = {
            Order.CHANNELS: chained(
                [bound(relax, morphs.weights, morphs.rest), bound(foresee_kick, figure, cast.gait)]
            ),
            Order.TRUNK: bound(posing.pose_trunk, figure),
            Order.POSE: bound(posing.pose_arms, figure),
            Order.BLEND: figure_blend(figure),
            Order.SOLVE: bound(posing.hand_over, figure, *given),
            Order.MOMENTUM: momentum_step(character, size, figure, cast.gait, result),
        }
        self._figure_dt_s, self._dt_s, self._pace = figure["dt_s"], core.dt_s, cast.pace
        self._chain()

    @property
    def pose(self) -> Pose:
        """What its last step gave."""
        return self._result

    @property
    def place(self) -> Floats:
        """(3,): the floor under its centre of mass."""
        return in_world(self._place.item(), self._cast.size, self._cast.level_m)

    @property
    def velocity(self) -> Floats:
        """(3,): of its `place`, in m/s."""
        return in_world(self._travel["drive"] + self._travel["shove"], self._cast.pace)

    @property
    def eyes(self) -> Floats:
        """(3,): about between its eyes."""
        cast, (x, y, z) = self._cast, self._head.tolist()
        size = cast.size
        return np.array([x * size, y * size + self._eyes_m + cast.level_m, z * size])

    @property
    def heading_deg(self) -> float:
        """The way that its hips face. It runs on past a whole turn."""
        return math.degrees(self._travel["heading"][0])

    @property
    def state(self) -> Literal["steady", "staggering", "sitting", "falling", "lying", "rising"]:
        """It is "sitting" from when it starts to sit down until it stands again."""
        if state := self._cast.figure[0]["state"]:
            return ("sitting", "falling", "lying", "rising")[int(state) - 1]
        is_upset = abs(self._travel["shove"] + self._travel["pending"]) > _STAGGERING_M_S
        return "staggering" if is_upset else "steady"

    @property
    def clip_s(self) -> float | None:
        """The time in the clip that it is `playing`, or None."""
        return self._clips.time_s

    @property
    def missed_m(self) -> tuple[float, float]:
        """How far its left and its right palm were from their points in the last step, or 0."""
        left, right = self._cast.figure["palms"]["miss"][0] * self._cast.size
        return float(left), float(right)

    def prepare(self, playing: Playing) -> None:
        """Retarget a clip now, and not in the step that first plays it.

        The result is shared by all actors of this character.
        """
        check_type("prepare", "playing", playing, Playing)
        self._clips.reel(playing)

    def step(self, dt_s: float, activity: Activity = _STANDING) -> Pose:
        """Its next pose. The step after overwrites its arrays.

        Args:
            dt_s: Seconds since the last. More than a quarter counts as that.
            activity: What it should be doing now. It may change at any step.
        """
        self._give(activity, dt_s)
        self._advance()
        return self._result

    def push(self, impulse_ns: Point, *, at: Point | None = None) -> None:
        """Add to its momentum, from the next step on.

        Args:
            impulse_ns: (3,) in the world, in N·s. The upward part is passed over.
            at: Where on its body; by default high on its chest or back.
        """
        cast = self._cast
        change = cast.on_floor(impulse_ns) * cast.pace / self._mass_kg
        height_m, beside = gait.STERNUM_M, 0j
        if at is not None:
            height_m, beside = cast.seen(at)[1], cast.on_floor(at) - self._travel["place"]
        gait.push(cast.gait[0], change, height_m, beside)

    def _give(self, activity: Activity, dt_s: float) -> None:
        if not (type(dt_s) is float and dt_s >= 0.0 and type(activity) is Activity):
            check_type("step", "dt_s", dt_s, float)
            check_type("step", "activity", activity, Activity)
            check_range("dt_s", dt_s, 0.0)
        dt_s = min(dt_s, _LONGEST_STEP_S)
        self._figure_dt_s[0], self._dt_s[0] = dt_s / self._pace, dt_s
        for layer in self._layers:
            if layer.give(activity):
                self._chain()

    @staticmethod
    def _fitted(character: Character, playing: Playing) -> Clip:
        assert same_rig(playing.source, character), "only jostle.Actor retargets"
        return playing.source.clips[clip_name(playing.source, playing.clip)]

    def _chain(self) -> None:
        steps = self._own_steps, *(layer.steps for layer in self._layers)
        calls = sorted((call for each in steps for call in each.items()), key=itemgetter(0))
        before = [call for order, call in calls if order <= Order.SOLVE]
        self._advance = chained([*before, *self._rig.steps([c for _, c in calls[len(before) :]])])
