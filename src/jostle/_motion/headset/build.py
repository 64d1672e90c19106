"""What a headset needs to know of the wearer's body and the avatar's, each in its own heights."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.places import Atlas, slot_pose
from jostle._contact.fit_cache import fit_of
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.vec import Record

WEARER, AVATAR = range(2)
TRUNK = (slots.HIPS, slots.SPINE, slots.CHEST, slots.UPPER_CHEST, slots.NECK, slots.HEAD)

BUILD = np.dtype(
    [
        ("eyes", "f8", (1, 3)),  # from the head joint
        ("eye_height", "f8"),
        ("eyes_ahead", "f8"),  # of the pelvis
        ("pelvis_height", "f8"),
        ("leg", "f8"),
        ("slack", "f8"),  # by which it stands low, on short legs that would snap straight
        ("arm", "f8"),
        # Each limb joint from the one before, laid out as `posing.limb_turn` reads a figure.
        ("joint", "i8", slots.FINGERS),
        ("offset", "f8", (slots.FINGERS, 3)),
        # Kept from frame to frame: the world turn that is added to each of `TRUNK`.
        ("lean", "f8", (len(TRUNK), 3)),
        ("levers", "f8", (len(TRUNK), 3)),
        ("wanted_lean", "f8", (len(TRUNK), 3)),
        ("give", "f8", len(TRUNK)),
    ],
    align=True,
)
_GIVE = (0.8, 1.0, 1.0, 1.0, 1.5, 0.0)
_EASY_KNEES = 0.002  # of the eyes' height: a knee that is all but straight snaps


def eyes_of(character: Character) -> Floats:
    """(3,): the skin between its eyes in the T-pose, in body heights."""
    fit = fit_of(character, skin=True)
    atlas, pose = (
        Atlas(fit.body, fit.armature, fit.proxy),
        slot_pose(fit.armature, fit.armature.tpose),
    )
    eyes = np.mean([atlas.named(f"{side} eye").posed(pose)[0] for side in ("left", "right")], 0)
    # Where there are eye bones, they know the height better.
    roles = fit.body.humanoid.roles if fit.body.humanoid else {}
    if "leftEye" in roles:
        eyes[1] = fit.armature.tpose.translations[roles["leftEye"], 1] / fit.armature.height_m
    return np.asarray(eyes)


def builds_of(wearer: Character, avatar: Character) -> Record:
    """Two of `BUILD`."""
    builds = np.zeros(2, BUILD)
    for build, body in zip(builds, (wearer, avatar), strict=True):
        at, eyes = fit_of(body, skin=True).armature.positions[: slots.FINGERS], eyes_of(body)
        build["eyes"], build["eye_height"] = eyes - at[slots.HEAD], eyes[1] * (1.0 - _EASY_KNEES)
        build["pelvis_height"], build["give"] = at[slots.THIGH, 1], _GIVE
        build["eyes_ahead"] = eyes[2] - at[slots.THIGH, 2]
        build["joint"], build["offset"][1:] = np.arange(slots.FINGERS), np.diff(at, axis=0)
        bones = np.linalg.norm(build["offset"], axis=1)
        build["leg"] = bones[slots.SHIN] + bones[slots.FOOT]
        build["arm"] = bones[slots.FOREARM] + bones[slots.HAND]
    # A large head that nods as far as the wearer's would lift its body off the floor.
    theirs, ours = np.linalg.norm(builds["eyes"][:, 0], axis=1) / builds["eye_height"]
    builds["give"][AVATAR, -1] = np.clip(8.0 * (ours - max(theirs, 0.13)), 0.0, 1.5)
    return builds
