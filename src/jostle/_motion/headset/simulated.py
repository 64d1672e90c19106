"""Devices as a body in a clip would wear them. No hardware was measured for this."""

from collections.abc import Collection

import numpy as np

from jostle._body import armature as slots
from jostle._body.places import slot_pose
from jostle._contact.fit_cache import fit_of
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.swinging import without_skirts
from jostle._motion.headset.build import eyes_of
from jostle._motion.headset.points import NAMES, PELVIS
from jostle._motion.headset.wearer import usual_mounts

TRACKERS = {"hips": NAMES[3:4], "feet": NAMES[4:6], "elbows": NAMES[6:8]}
_CARRIERS = (
    *(slots.HEAD, slots.HAND, slots.HAND + slots.LIMB, slots.HIPS),
    *(slot + side for slot in (slots.FOOT, slots.UPPER_ARM) for side in (0, slots.LIMB)),
)
# Where each tracker is strapped on, from the pelvis, an ankle or an elbow, in body heights.
_STRAPS = ((0, 0.04, 0.07), (0, 0, 0.05), (0, 0, 0.05), (-0.03, 0.03, 0), (0.03, 0.03, 0))


class Outfit:
    """The devices of one body."""

    def __init__(self, body: Character) -> None:
        self._skeleton, body = body.skeleton, without_skirts(body)
        self._armature = armature = fit_of(body, skin=True).armature
        at, height_m = armature.positions, armature.height_m
        pelvis = at[[slots.THIGH, slots.THIGH + slots.LIMB]].mean(axis=0)
        joints = [pelvis, *at[list(_CARRIERS[4:6])], *at[np.add(_CARRIERS[6:], 1)]]
        places = np.vstack([eyes_of(body), at[list(_CARRIERS[1:3])], np.add(joints, _STRAPS)])
        self._offsets = (places - at[list(_CARRIERS)]) * height_m
        # A tracker's own axes are whatever its strap makes them.
        self._turns = quat.from_rotvec(np.outer(np.arange(len(NAMES)), [0.4, -0.7, 0.2]))
        for row, mount in enumerate(usual_mounts().values()):
            self._offsets[row] -= mount.translations
            self._turns[row] = quat.inverse(mount.rotations)

    def worn(self, pose: Pose, trackers: Collection[str] = ()) -> dict[str, Pose]:
        """Each device in the room, for poses of the body with any leading axes."""
        world = slot_pose(self._armature, forward_kinematics(self._skeleton, pose))
        turns = world.rotations[..., _CARRIERS, :]
        at = world.translations[..., _CARRIERS, :] * self._armature.height_m
        at, turns = at + quat.rotate(turns, self._offsets), quat.multiply(turns, self._turns)
        names = (*NAMES[:PELVIS], *(name for kind in trackers for name in TRACKERS[kind]))
        rows = {name: NAMES.index(name) for name in names}
        return {name: Pose(at[..., row, :], turns[..., row, :]) for name, row in rows.items()}
