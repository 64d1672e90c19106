"""A whole avatar from a headset and two hands."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from jostle._api.retargeting import check_bodies, check_gap
from jostle._body.roles import SIDES
from jostle._contact.surface_names import touching_now
from jostle._core.arguments import checked
from jostle._core.character import Character, check_fits, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose
from jostle._motion.headset.fingers import LAYOUTS
from jostle._motion.headset.points import NAMES, PELVIS, WRIST
from jostle._motion.headset.rig import HeadsetRig
from jostle._motion.headset.simulated import TRACKERS, Outfit
from jostle._motion.headset.wearer import GRIP_M, Wearer, calibrated

__all__ = ["Headset", "Wearer", "simulated_devices"]

Devices: TypeAlias = Mapping[str, Pose | np.ndarray | None]
_ROWS = {name: row for row, name in enumerate(NAMES)}
_LONGEST_GRIP_M = 0.3
_OUTFITS: WeakKeyDictionary[Character, Outfit] = WeakKeyDictionary()


@checked
class Headset:
    """Poses a whole avatar from a headset and two hands, a frame at a time, with its touches kept.

    Devices go by name: "head", "left_hand" and "right_hand", and any of "hips", "left_foot",
    "right_foot", "left_elbow" and "right_elbow". Each is a `Pose` of a (3,) place and a (4,) turn
    in the room, as OpenXR and WebXR give them: metres, Y up, the floor at 0, a headset that looks
    along -Z and a controller's grip pose. A tracked hand is instead the (26, 3) places of OpenXR's
    joints, the (25, 3) of WebXR's or the (21, 3) of MediaPipe's.

    Making one fits both bodies. A step then allocates nothing. Use it from one thread at a time.

    Args:
        character: The avatar.
        wearer: An earlier calibration. Without one, the wearer is taken to be of average build.
        source_body: A character shaped like the wearer, such as a loaded `jostle calibrate` file.
        seated: Whether a low head is sitting or crouching. By default that is inferred.
        close_gaps_m: Take a hand that comes this near to the wearer's body as touching it.
        grip_m: How far a controller's origin is beyond the wrist.
        quality: As for `Stream`.
        springs: As for `Stream`.
    """

    def __init__(
        self,
        character: Character,
        *,
        wearer: Wearer | None = None,
        source_body: Character | None = None,
        seated: bool | None = None,
        close_gaps_m: float = 0.03,
        grip_m: float = GRIP_M,
        quality: Literal["full", "wrists"] = "full",
        springs: bool = True,
    ) -> None:
        check_bodies(character, character, source_body)
        check_gap(close_gaps_m)
        check_grip(grip_m)
        self._character, self._body, self._grip_m = character, source_body, grip_m
        self._options = seated, close_gaps_m, quality == "full", springs
        self._wear(wearer)

    def _wear(self, wearer: Wearer | None) -> None:
        seated, close_gaps_m, whole_hands, springs = self._options
        self._rig = rig = HeadsetRig(
            self._character,
            wearer,
            source_body=self._body,
            seated=seated,
            close_gaps_m=close_gaps_m,
            grip_m=self._grip_m,
            whole_hands=whole_hands,
            springs=springs,
        )
        self._wearer, self._has_joints, self._dt_s = wearer, False, rig.devices["dt_s"]
        self._given = (*(rig.devices[key][0] for key in ("at", "turn", "joints")), rig.bends)

    @property
    def wearer(self) -> Wearer | None:
        """The calibration in use."""
        return self._wearer

    @property
    def scale(self) -> float:
        """The avatar's metres to one of the room's, by the heights of their eyes.

        Its eyes are at the headset's place times this, so scale your camera rig by it, or the
        avatar by its inverse. Until a calibration it follows how tall the wearer has stood.
        """
        return self._rig.eyes_m / float(self._rig.devices["eyes_m"][0])

    @property
    def eyes(self) -> Pose:
        """The avatar's in the last step: their (3,) place, and a (4,) turn that looks along -Z."""
        return self._rig.eyes()

    @property
    def posture(self) -> Literal["standing", "crouching", "sitting"]:
        """In the last step."""
        return self._rig.posture()

    @property
    def touching(self) -> tuple[tuple[str, str], ...]:
        """The wearer's touches that the avatar kept in the last step: (limb, surface)."""
        solver = self._rig.live.core.solver[0]
        return touching_now(solver["gaps"]) if solver["warm"] else ()

    @property
    def feet_down(self) -> tuple[str, ...]:
        """Those on the floor in the last step, "left foot" and "right foot"."""
        return tuple(
            f"{s} foot" for s, down in zip(SIDES, self._rig.planted(), strict=True) if down
        )

    @checked
    def calibrate(self, devices: Devices) -> Wearer:
        """Measure the wearer, and how each device sits. It fits a body, so it is no quick step.

        Args:
            devices: While the wearer stands and looks ahead, arms straight out and palms down.

        Raises:
            JostleError: That is not the pose, and why. The last calibration then stays.
        """
        poses, wrists = {}, {}
        for name, device in devices.items():
            row = self._row_of(name, device)
            if isinstance(device, Pose):
                at, turn = (np.array(a, float) for a in (device.translations, device.rotations))
                if np.isfinite([*at, *turn]).all() and turn.any():
                    poses[name] = Pose(at, turn)
            elif device is not None and np.isfinite(wrist := self._joints(row, device)[0]).all():
                wrists[name] = wrist
        wearer = calibrated(poses, wrists, self._grip_m, self._body)
        self._wear(wearer)
        return wearer

    @checked
    def step(self, devices: Devices, dt_s: float) -> Pose:
        """The avatar's pose. The next step overwrites its arrays.

        Args:
            devices: Leave out one that has lost tracking, or give None or NaN.
            dt_s: Seconds since the last step. After a pause or a teleport it starts afresh.

        Raises:
            JostleError: A device is unknown or misshapen, or a tracker was not calibrated.
        """
        at, turns, joints, bends = self._given
        at.fill(np.nan)
        if self._has_joints:
            joints[:], bends[:], self._has_joints = np.nan, np.nan, False
        for name, device in devices.items():
            row = self._row_of(name, device)
            if isinstance(device, Pose):
                if name not in self._rig.mounts:
                    raise JostleError(
                        f"{name!r} has no calibration, so how it is worn is not known; "
                        "call `calibrate` with it on"
                    )
                at[row], turns[row] = device.translations, device.rotations
            elif device is not None:
                joints[row - WRIST], self._has_joints = self._joints(row, device), True
        self._dt_s[0] = dt_s
        self._rig.advance()
        return self._rig.result

    def reset(self) -> None:
        """Forget the last frame, as at a cut. The calibration stays."""
        self._rig.reset()

    @staticmethod
    def _row_of(name: str, device: Pose | np.ndarray | None) -> int:
        if name not in _ROWS:
            raise JostleError(f"there is no device {name!r}; use {', '.join(NAMES)}")
        if isinstance(device, Pose):
            at, turn = np.asarray(device.translations), np.asarray(device.rotations)
            if (at.shape, turn.shape) != ((3,), (4,)) or not {at.dtype.kind, turn.dtype.kind} <= {
                *"fiu"
            }:
                raise JostleError(
                    f"{name!r} has translations {at.shape} and rotations {turn.shape}; "
                    "give a Pose of 3 and 4 numbers"
                )
        return _ROWS[name]

    @staticmethod
    def _joints(row: int, device: np.ndarray) -> np.ndarray:
        places = np.asarray(device, float)
        if not WRIST <= row < PELVIS:
            raise JostleError(f"{NAMES[row]!r} is an array, as only a hand may be; give a Pose")
        if places.shape[1:] != (3,) or len(places) not in LAYOUTS:
            raise JostleError(
                f"{NAMES[row]!r} has the shape {places.shape}; give a controller's Pose, or a "
                "tracked hand's joints as (26, 3), (25, 3) or (21, 3)"
            )
        return np.asarray(places[LAYOUTS[len(places)]])


@checked
def simulated_devices(
    character: Character, pose: Pose, *, trackers: Sequence[str] = ()
) -> dict[str, Pose]:
    """What a character in a pose would send if it wore a headset, to try one with no hardware.

    Args:
        character: Any humanoid, such as a loaded motion.
        pose: From `pose_at`, or its `humanoid.tpose` for a calibration.
        trackers: Any of "hips", "feet" and "elbows".
    """
    humanoid_of(character)
    check_fits("simulated_devices", character, pose)
    check_trackers(trackers)
    if character not in _OUTFITS:
        _OUTFITS[character] = Outfit(character)
    return _OUTFITS[character].worn(pose, trackers)


def check_grip(grip_m: float) -> None:
    if not 0.0 <= grip_m <= _LONGEST_GRIP_M:
        raise JostleError(
            f"a grip {100 * grip_m:g} cm beyond the wrist is on no hand; "
            f"give 0 to {100 * _LONGEST_GRIP_M:g} cm"
        )


def check_trackers(trackers: Sequence[str]) -> None:
    for name in trackers:
        if name not in TRACKERS:
            raise JostleError(f"{arg('trackers', name)} is not known; use {', '.join(TRACKERS)}")
