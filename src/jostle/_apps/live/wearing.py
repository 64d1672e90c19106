"""Which device is where on the wearer, and when to calibrate. VMC gives only serial numbers."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from jostle._api.headset import Headset
from jostle._apps.live.device_frames import DeviceFrame
from jostle._body.armature import FINGERS, ROLE_SLOTS, ROLES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose
from jostle._io.vmc.bones import MIRROR, ROW
from jostle._io.vmc.devices import CONTROLLER, HEADSET, TRACKER, Device
from jostle._motion.headset.points import NAMES, PELVIS, WRIST
from jostle._motion.headset.wearer import stance_of

_HEAD, _HANDS = NAMES[0], NAMES[WRIST:PELVIS]
_FINGER_ROWS = np.array([ROW[role] for role in ROLES[FINGERS:ROLE_SLOTS]]).reshape(2, -1)
_FIRST_S, _AGAIN_S, _STILL_M = 1.0, 3.0, 0.06
# With the arms out, each tracker is near these: to the left of the eyes and high, in eye heights.
_PLACES = dict(
    zip(
        NAMES[PELVIS:],
        [(0, 0.6), (0.07, 0.04), (-0.07, 0.04), (0.27, 0.86), (-0.27, 0.86)],
        strict=True,
    )
)
_NEAR = 0.15

Poses = Mapping[Device, Pose]


class Wearing:
    """Steps a `Headset` from frames of devices. `tell` is given its news."""

    def __init__(self, headset: Headset, tell: Callable[[str], None]) -> None:
        self.headset, self._tell = headset, tell
        self.roles: dict[str, Device] = {}
        self._leftness: dict[Device, float] = defaultdict(float)
        self._held: tuple[Floats, float] | None = None
        """Where the hands were when the arms went out, and when that was."""

    def step(self, frame: DeviceFrame, dt_s: float) -> Pose:
        devices = frame.devices
        if self.headset.wearer is None or not all(
            self.roles.get(n) in devices for n in NAMES[:PELVIS]
        ):
            self._guess_roles(devices, dt_s)
        if self._has_held_arms_out(devices, frame.time_s):
            self.calibrate(devices)
        bends = self.headset._rig.bends
        bends[:] = math.nan
        if (bones := frame.fingers) is not None:
            is_sent = bones.fresh[_FINGER_ROWS]
            bends[is_sent] = quat.unit((bones.table * MIRROR)[_FINGER_ROWS[is_sent], 3:])
        return self.headset.step({n: devices.get(each) for n, each in self.roles.items()}, dt_s)

    def calibrate(self, devices: Poses) -> None:
        """From a wearer with their arms out. What goes wrong is told."""
        roles = self._arms_out(devices)
        if roles is None:
            self._tell("warning: the wearer's arms are not out, so there is no calibration")
            return
        try:
            wearer = self.headset.calibrate({name: devices[each] for name, each in roles.items()})
        except JostleError as error:
            self._tell(f"warning: {error}")
            return
        self.roles, trackers = roles, [name.replace("_", " ") for name in list(roles)[PELVIS:]]
        unplaced = [each.serial[:40] for each in devices if each not in roles.values()]
        self._tell(
            f"calibrated for a wearer {wearer.height_m:.2f} m tall"
            + ", seated" * wearer.seated
            + f", with trackers on: {', '.join(trackers)}" * bool(trackers)
            + f"; not used: {', '.join(map(repr, unplaced))}" * bool(unplaced)
        )

    def _guess_roles(self, devices: Poses, dt_s: float) -> None:
        """The left hand is named so, or has mostly been further to the head's left."""
        roles = self.roles
        if roles.get(_HEAD) not in devices:
            heard = [each for each in devices if each.kind == HEADSET]
            if not heard:
                return
            roles[_HEAD] = heard[0]
        head = devices[roles[_HEAD]]
        left = quat.rotate(quat.unit(head.rotations), [-1.0, 0.0, 0.0])
        there = [each for each in devices if each.kind == CONTROLLER]
        for each in there:
            named = ("left" in each.serial.lower()) - ("right" in each.serial.lower())
            aside = float(left @ (devices[each].translations - head.translations))
            self._leftness[each] += (10.0 * named + aside) * min(max(dt_s, 1e-3), 0.1)
        # A calibration knows better, but for a controller that takes the place of a lost one.
        is_known = self.headset.wearer is not None
        kept = [n for n in _HANDS if n in roles and (roles[n] in devices) == is_known]
        if not is_known and len(there) > 1:
            kept = []
        free = sorted(set(there) - {roles[n] for n in kept}, key=self._leftness.__getitem__)
        wanting = [name for name in _HANDS if name not in kept]
        if len(wanting) == 2 and len(free) > 1:
            roles |= {_HANDS[0]: free[-1], _HANDS[1]: free[0]}
        elif wanting and free and free[0] not in roles.values():
            roles[wanting[0] if self._leftness[free[0]] > 0.0 else wanting[-1]] = free[0]

    def _has_held_arms_out(self, devices: Poses, time_s: float) -> bool:
        """True once for each time that they stay out."""
        if not all(self.roles.get(name) in devices for name in NAMES[:PELVIS]):
            self._held = None
            return False
        head, *hands = (devices[self.roles[name]].translations for name in NAMES[:PELVIS])
        if math.dist(*hands) < 0.7 * head[1]:
            self._held = None
        elif self._held is None or np.abs(hands - self._held[0]).max() > _STILL_M:
            self._held = np.array(hands), time_s
        elif time_s - self._held[1] >= (_FIRST_S if self.headset.wearer is None else _AGAIN_S):
            is_out = self._arms_out(devices) is not None
            self._held = self._held[0], math.inf if is_out else time_s
            return is_out
        return False

    def _arms_out(self, devices: Poses) -> dict[str, Device] | None:
        """Each device's role by its place, if the pose is right."""
        self._guess_roles(devices, 0.0)
        if not all(self.roles.get(name) in devices for name in NAMES[:PELVIS]):
            return None
        worn, *hands = (self.roles[name] for name in NAMES[:PELVIS])
        head = devices[worn]
        for pair in (hands, hands[::-1]):
            facing, fault = stance_of(head, np.array([devices[each].translations for each in pair]))
            if not fault:
                break
        else:
            return None
        roles, undo = dict(zip(NAMES, (worn, *pair), strict=False)), quat.inverse(facing)
        below, misses = head.translations * [1, 0, 1], []
        for each in (each for each in devices if each.kind == TRACKER):
            x, y, z = quat.rotate(undo, devices[each].translations - below) / head.translations[1]
            misses += [
                (math.hypot(x - a, y - b, 0.4 * z), n, each) for n, (a, b) in _PLACES.items()
            ]
        for miss, name, each in sorted(misses):
            if miss < _NEAR and name not in roles and each not in roles.values():
                roles[name] = each
        return {name: roles[name] for name in NAMES if name in roles}
