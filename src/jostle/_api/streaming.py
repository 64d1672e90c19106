"""Retargeting a pose at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from jostle._api.retargeting import check_bodies, check_gap
from jostle._api.world import World, props_of
from jostle._body.roles import SIDES
from jostle._body.still_legs import own_joints
from jostle._core.arguments import check_pose, check_range, checked
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import morph_weights, poses, sample
from jostle._core.errors import JostleError
from jostle._core.native.calls import chained
from jostle._core.scene import played
from jostle._core.skeleton import Pose

if TYPE_CHECKING:
    from jostle._api.point_feed import PointFeed

Numbers: TypeAlias = Sequence[float] | np.ndarray
_HIGHEST_M = 100_000


@checked
class Stream:
    """Corrects one performer's poses for one character, as they come, with no look-ahead.

    Making one fits both bodies. A step then allocates nothing. Use it from one thread at a time.

    Args:
        performer: Whose skeleton the poses are of. Its meshes, if any, are the performer's body.
        character: The body to animate.
        quality: "full", or "wrists" to place only the arms and leave fingers and legs as copied.
        source_body: A character shaped like the performer, such as a loaded calibration.
        legs: False for a seated performer: the legs and the floor are left alone.
        close_gaps_m: Take a hand that comes this near to the body as touching it.
        world: A set, as for `retarget`. The performer is on a flat floor, and the character walks
            over the set's slopes and steps and keeps out of the rest. Props stay as they are in
            their first frame until you `place` them.
        springs: Swing hair, skirts and tails, but for those that the performer's clip animates.
            False leaves them to an engine's own physics, such as a VRM player's.
    """

    def __init__(
        self,
        performer: Character,
        character: Character,
        *,
        quality: Literal["full", "wrists"] = "full",
        source_body: Character | None = None,
        legs: bool = True,
        close_gaps_m: float = 0.0,
        world: World | None = None,
        springs: bool = True,
    ) -> None:
        from jostle._motion.live_rig import LiveRig

        check_bodies(performer, character, source_body)
        check_gap(close_gaps_m)
        self._name, self._is_full = performer.name, quality == "full"
        self._performer = performer
        self._points: PointFeed | None = None
        self._rig = LiveRig(
            performer,
            character,
            props_of(world),
            source_body=source_body,
            whole_hands=self._is_full,
            springs=springs,
        )
        self._core, self._result = self._rig.core, self._rig.core.result
        self._core.solver["near_miss"] = close_gaps_m / humanoid_of(performer).height_m
        self._has_legs = self._is_full and bool(self._core.solver["legs"][0])
        self._own_joints = own_joints(performer)
        self.legs = legs
        self._check_terrain(bool(self._rig.set.props))
        self._advance = chained(self._rig.steps())

    @property
    def legs(self) -> bool:
        """Whether feet are planted and the floor is heeded. It can be set between steps."""
        return bool(self._core.solver["legs"][0])

    @legs.setter
    def legs(self, value: bool) -> None:
        self._core.solver["legs"] = bool(value) and self._has_legs

    @property
    def touching(self) -> tuple[tuple[str, str], ...]:
        """The performer's touches that the character kept in the last step: (limb, surface)."""
        from jostle._contact.surface_names import touching_now

        solver = self._core.solver[0]
        return touching_now(solver["gaps"]) if solver["warm"] else ()

    @property
    def feet_down(self) -> tuple[str, ...]:
        """Those planted in the last step, "left foot" and "right foot". It needs `legs`."""
        solver = self._core.solver[0]
        plants, moving = solver["plants"], solver["tuning"]["moving"]
        is_down = (plants["grounded"] > 0.5) & (plants["pivot_speed"] < moving)
        return tuple(
            f"{side} foot" for k, side in enumerate(SIDES) if is_down[k] and solver["warm"]
        )

    @checked
    def step(self, pose: Pose, dt_s: float) -> Pose:
        """The character's pose for the performer's. The next step overwrites its arrays.

        Args:
            pose: Every joint of the performer's skeleton, with the floor at y = 0. A NaN marks a
                joint as lost: it is held, and lost fingers relax. Its `morphs` carry over as a
                clip's do, and each is held until it is given again. The legs that were added to an
                upper body alone may be left out.
            dt_s: Seconds since the last pose. After a pause or a jump it starts afresh.
        """
        self._give(pose, dt_s)
        self._advance()
        return self._core.result

    @checked
    def step_positions(
        self, positions: np.ndarray, dt_s: float, confidence: np.ndarray | None = None
    ) -> Pose:
        """As `step`, for a performer that was made from joint positions.

        Args:
            positions: (points, 3), in the layout, units and axes that the performer was made from.
                A fourth column is a confidence. NaN or zeros mark a point as lost.
            dt_s: Seconds since the last frame.
            confidence: (points,), from 0 to 1. A point under 0.3 counts as lost.
        """
        if self._points is None:
            from jostle._api.point_feed import PointFeed

            self._points = PointFeed(self._performer, self._core.given, self._core.dt_s)
        self._points.take(positions, confidence, dt_s)
        self._advance()
        return self._core.result

    @checked
    def reset(self, level_m: float = 0.0) -> None:
        """Forget the last pose, as at a cut, and how far any platform has carried it.

        Args:
            level_m: In a set, about the height of the storey on which to go on.
        """
        check_range("level_m", level_m, -_HIGHEST_M, _HIGHEST_M)
        self._core.solver["warm"] = False
        if self._points is not None:
            self._points.reset()
        self._core.terrain[:] = np.zeros(1, self._core.terrain.dtype)
        self._core.terrain["rise"][:, 0] = level_m
        if self._rig.swinger is not None:
            self._rig.swinger.reset()
        if self._rig.still_legs is not None:
            self._rig.still_legs.reset()

    @checked
    def place(
        self, name: str, translation: Numbers | None, rotation: Numbers | None = None
    ) -> None:
        """Move a prop of the `world`, or the ground, from the next step on.

        What moves under the character's feet carries it along. The first call for a prop indexes
        the set again, so make it before the game's loop.

        Args:
            name: The prop's, or "ground" for an endless plane. Until that is placed it lies at
                y = 0, and only where no prop is underfoot.
            translation: (3,) metres in the world. None takes the prop away.
            rotation: (4,), xyzw; by default as it was.

        Raises:
            JostleError: There is no such prop, or the numbers are not a place.
        """
        self._check_terrain(True)
        if self._rig.set.place(name, translation, rotation):
            self._advance = chained(self._rig.steps())

    def _check_terrain(self, is_asked: bool) -> None:
        if is_asked and not self._is_full:
            raise JostleError(
                'a set moves the legs, which "wrists" leaves alone; use quality="full"'
            )

    def _give(self, pose: Pose, dt_s: float) -> None:
        core = self._core
        rotations, translations = core.given.rotations, core.given.translations
        try:
            if len(pose.rotations) == self._own_joints:
                rotations, translations = (a[: self._own_joints] for a in (rotations, translations))
            if not len(pose.rotations) == len(pose.translations) == len(rotations):
                raise self._misshapen(pose)
            rotations[:], translations[:] = pose.rotations, pose.translations
        except (TypeError, ValueError):
            raise self._misshapen(pose) from None
        core.dt_s[0] = dt_s
        if pose.morphs and self._rig.face.take(pose.morphs):
            self._advance = chained(self._rig.steps())

    def _misshapen(self, pose: Pose) -> JostleError:
        check_pose("step", pose)
        joints = len(self._core.given.rotations)
        return JostleError(
            f"{self._name}: a pose has translations {np.shape(pose.translations)} and rotations "
            f"{np.shape(pose.rotations)}; give ({joints}, 3) and ({joints}, 4), a row a joint"
        )


@checked
def pose_at(character: Character, time_s: float, *, clip: str | None = None) -> Pose:
    """A character's pose at a time in a clip, which holds its ends. With no clips, its rest.

    Args:
        character: What `load` returned, or a result's `character`.
        time_s: Seconds into the clip. Poses between frames are interpolated.
        clip: Which of its clips, where it has several.

    Raises:
        JostleError: The time is not finite, or there is no such clip.
    """
    if not np.isfinite(time_s):
        raise JostleError(f"{character.name}: {time_s} is not a time; give seconds into the clip")
    own = played(character) if clip is None else character.clips[clip_name(character, clip)]
    frame = sample(own, np.array([time_s]), own.fps)
    return replace(poses(character.skeleton, frame)[0], morphs=morph_weights(frame, 0))
