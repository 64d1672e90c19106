"""Standing a streamed performer on the floor, which few trackers send it exactly on."""

import math

import numpy as np

from jostle._apps.live.frames import Frame
from jostle._body.floor import THICKNESS
from jostle._body.roles import SIDES, arm
from jostle._core import quat as quats
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import realtime
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.vec import quat, rotate, vec
from jostle._io.vmc.axes import to_world
from jostle._io.vmc.bones import HIPS, LEGS, ROOT, ROW, rows_of

_SHINS = rows_of(*(side + bone for side in SIDES for bone in ("LowerLeg", "Foot")))
_ARMS = rows_of(*(role for side in SIDES for role in arm(side)))
_UP = np.array([0.0, 1.0, 0.0])
_LEVEL = np.cos(np.radians(10.0))
_GRAVITY = 9.81
# Metres a second. A small avatar's hips rise at a fraction of the speed that the legs thrust at.
_THRUST, _RISE, _SINKING = 0.8, 0.25, 2.0
_SPEED_S = 0.04
_PINNED_M = 1e-5

# Shares of the height.
_ANKLES = (0.01, 0.11)  # from a bare foot to a platform heel
_SOLE = (-0.02, 0.07)  # the heel and the ball, ahead of the ankle
_NEAR, _LEAP, _LOW = 0.05, 0.2, 0.2


class Footing:
    """Follows one skeleton's height from frame to frame.

    Hips that are sent at the skeleton's own scale are believed, unless they never move. Those of
    an assumed skeleton only say when it jumps: otherwise its lowest point is on the floor.
    """

    def __init__(self, body: Character, *, is_assumed: bool, has_guessed_soles: bool) -> None:
        self.stage_m = 0.0
        """How far up the tracker has set the root, and the floor with it."""
        self._body, self._humanoid = body, humanoid_of(body)
        self._is_assumed, self._has_guessed_soles = is_assumed, has_guessed_soles
        self._tpose = forward_kinematics(body.skeleton, self._humanoid.tpose)
        self._hips = self._humanoid.roles["hips"]
        above = int(body.skeleton.parents[self._hips])
        turn = self._tpose.rotations[above] if above >= 0 else quats.IDENTITY
        self._above_from_world = quats.to_matrix(quats.inverse(turn))
        self._parents = np.array(body.skeleton.parents, dtype=np.int64)
        self._world = Pose(np.zeros((len(self._parents), 3)), np.zeros((len(self._parents), 4)))
        self._rows, self._joints, self._balls = self._undersides()
        self._shift_m = np.zeros(3)
        self._hips_m: list[float] | None = None
        self._root_m = self._time_s = self._lands_s = self._clear_m = 0.0
        self._rise = self._thrust = self._reach_m = 0.0
        self._is_pinned, self._deepest_m, self._pull_m = True, math.inf, 0.0

    def stand(self, pose: Pose, frame: Frame, *, legs: bool = True) -> None:
        """Move the pose's hips so that the floor is y = 0. `legs` false keeps them from it."""
        self._find_stage(frame)
        if self._is_assumed or self._is_pinned or self._pull_m:
            self._follow(pose, frame, legs)
        shift_m = self._shift_m - _UP * (self.stage_m + self._pull_m)
        pose.translations[self._hips] += self._above_from_world @ shift_m

    def _follow(self, pose: Pose, frame: Frame, legs: bool) -> None:
        at, turns = self._world.translations, self._world.rotations
        at[:], turns[:] = pose.translations, pose.rotations
        bears = frame.fresh[self._rows] | ~_ARMS[self._rows]  # an unsent arm props nothing up
        lowest_m = (
            _lowest(self._parents, at, turns, self._joints, self._balls, bears) - self.stage_m
        )
        hips_m = at[self._hips].tolist()
        hips_m[1] -= self.stage_m
        dt_s, legs = max(frame.time_s - self._time_s, 1e-4), legs and bool(frame.fresh[LEGS].any())
        if self._is_assumed:
            self._follow_assumed(hips_m, lowest_m if legs else None, dt_s, frame.time_s)
        else:
            if self._hips_m is None and self._has_guessed_soles:
                self._shift_m[1] = self._soles_m(frame)
            self._follow_measured(hips_m[1], lowest_m + self._shift_m[1], dt_s, legs)
        self._hips_m, self._time_s = hips_m, frame.time_s

    def _find_stage(self, frame: Frame) -> None:
        """A root that is put somewhere and left there, under hips that have their own height."""
        root_m, height_m = float(frame.table[ROOT, 1]), self._humanoid.height_m
        if root_m != self._root_m:
            is_put = abs(root_m - self._root_m) > _LEAP * height_m
            has_hips = math.hypot(*frame.table[HIPS, :3]) > _LOW * height_m
            self._root_m, self.stage_m = root_m, root_m if is_put and has_hips else 0.0

    def _follow_assumed(
        self, hips_m: list[float], lowest_m: float | None, dt_s: float, time_s: float
    ) -> None:
        """It takes off when its legs thrust it up as the hips that are sent rise too."""
        height_m, before_m = self._humanoid.height_m, self._hips_m
        if before_m is None or math.dist(hips_m, before_m) > _LEAP * height_m:
            # Hips that lie on the floor are in the axes of a turned node: their height is along Z.
            self._shift_m[:] = np.negative(hips_m) * (hips_m[1] < _LOW * height_m)
            self._shift_m[1] = self._tpose.translations[self._hips, 1] - hips_m[1]
            self._rise = self._thrust = self._lands_s = self._clear_m = 0.0
            before_m = None
        if lowest_m is None:
            return
        clear_m = lowest_m + float(self._shift_m[1])
        if time_s >= self._lands_s:
            clear_m = min(clear_m, self._clear_m - _SINKING * dt_s)
        self._clear_m = max(clear_m, 0.0)
        self._shift_m[1] = self._clear_m - lowest_m
        reach_m = hips_m[1] - lowest_m
        if before_m is not None:
            share = min(dt_s / _SPEED_S, 1.0)
            self._rise += share * ((hips_m[1] - before_m[1]) / dt_s - self._rise)
            self._thrust += share * ((reach_m - self._reach_m) / dt_s - self._thrust)
        self._reach_m = reach_m
        if self._thrust > _THRUST and self._rise > _RISE:
            speed = max(self._thrust, self._rise)
            self._lands_s = max(self._lands_s, time_s + 2 * speed / _GRAVITY + _SPEED_S)

    def _follow_measured(self, hips_m: float, lowest_m: float, dt_s: float, legs: bool) -> None:
        """Under hips that are pinned, a squat would lift feet that have been on the floor."""
        self._is_pinned &= self._hips_m is None or abs(hips_m - self._hips_m[1]) < _PINNED_M
        self._deepest_m = min(self._deepest_m, lowest_m)
        if legs and self._is_pinned and abs(self._deepest_m) < _NEAR * self._humanoid.height_m:
            self._pull_m = lowest_m - self._deepest_m
        else:
            self._pull_m = max(self._pull_m - _SINKING * dt_s, 0.0)

    def _soles_m(self, frame: Frame) -> float:
        """From the height at which a level foot has its ankle, to that which we guessed for it."""
        if not frame.table[_SHINS, :3].any(axis=1).all():
            return 0.0
        humanoid, levels_m = self._humanoid, self._world.translations[:, 1] - self.stage_m
        ankle = min((humanoid.roles[f"{side}Foot"] for side in SIDES), key=levels_m.item)
        undo = quats.inverse(self._tpose.rotations[ankle])
        is_level = quats.rotate(quats.multiply(self._world.rotations[ankle], undo), _UP)[1] > _LEVEL
        if is_level and _ANKLES[0] < levels_m[ankle] / humanoid.height_m < _ANKLES[1]:
            return float(self._tpose.translations[ankle, 1] - levels_m[ankle])
        return 0.0

    def _undersides(self) -> tuple[Ints, Ints, Floats]:
        """Balls that the body can rest on: rows, joints, and (balls, 4) as centre and radius."""
        roles, height_m, bones = self._humanoid.roles, self._humanoid.height_m, list(THICKNESS)
        balls = [[0.0, 0.0, 0.0, share * height_m] for share in THICKNESS.values()]
        for side in SIDES:
            ankle = roles[f"{side}Foot"]
            undo = quats.inverse(self._tpose.rotations[ankle])
            for ahead in _SOLE:
                at = (0.0, -self._tpose.translations[ankle, 1], ahead * height_m)
                bones.append(f"{side}Foot")
                balls.append([*quats.rotate(undo, at), 0.0])
        rows, joints = ([table[bone] for bone in bones] for table in (ROW, roles))
        return np.array(rows), np.array(joints, dtype=np.int64), np.array(balls)


@realtime
def _lowest(
    parents: Ints, at: Floats, turns: Floats, joints: Ints, balls: Floats, bears: Bools
) -> float:
    """The level of the lowest ball that `bears`. The local pose becomes a world pose on the way."""
    to_world(parents, at, turns)
    lowest = math.inf
    for k in range(len(joints)):
        if bears[k]:
            centre = rotate(quat(turns, joints[k]), vec(balls, k))
            lowest = min(lowest, at[joints[k], 1] + centre[1] - balls[k, 3])
    return lowest
