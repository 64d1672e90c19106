"""Gestures on any body. The average mannequin acts them, and the contact solver hands them on.

It stands in the same footprints, scaled to its own legs, and sees every target in the direction in
which the character does. The character keeps its own legs, whose soles are already on the floor.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from jostle._body.roles import SIDES
from jostle._contact.clip_solve import keep_contacts
from jostle._contact.extra_bones import with_extra_bones
from jostle._contact.pairing import pair
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses, poses
from jostle._core.easing import FPS
from jostle._core.skeleton import Pose
from jostle._motion.acting.body_pose import LowerBodyMotion, posed
from jostle._motion.acting.cues import Gesture, Look, Track, points_of
from jostle._motion.acting.gestures import GestureTracks, perform
from jostle._motion.acting.gestures.arm_angles import model
from jostle._motion.acting.splicing import lower_body, mix
from jostle._motion.feet import Sole, sole_of
from jostle._motion.puppet import Puppet


@cache
def _stand_in() -> tuple[Puppet, Sole]:
    puppet = model()
    return puppet, sole_of(puppet.body)


def gestured(
    character: Character,
    puppet: Puppet,
    legs: Pose,
    body: LowerBodyMotion,
    looks: Sequence[Look],
    gestures: Sequence[Gesture],
    seed: int,
) -> tuple[Pose, GestureTracks]:
    """The character's poses, which `legs` are from the hips down, and what the mannequin did."""
    double, sole = _stand_in()
    base, t = posed(double, sole, body), np.arange(len(legs.rotations)) / FPS
    ours, theirs = puppet.world(legs), double.world(base)
    eyes = _middle(puppet, ours, "Eye"), _middle(double, theirs, "Eye")
    shoulders = _middle(puppet, ours, "UpperArm"), _middle(double, theirs, "UpperArm")
    scale = double.arm_m("left") / puppet.arm_m("left")

    def seen(points: Floats, origins: tuple[Floats, Floats]) -> Track:
        return Track(t, origins[1] + scale * (points - origins[0]))

    def moved(cue: Gesture) -> Gesture:
        if cue.aim is not None:
            cue = replace(cue, aim=seen(points_of(cue.aim, t), shoulders))
        if cue.at is not None:
            at = points_of(seen(points_of(cue.at, t), shoulders), cue.stages.resolve_s)
            cue = replace(cue, at=at)
        return cue

    looks = [replace(look, target=seen(points_of(look.target, t), eyes)) for look in looks]
    acted = perform(double.body, base, body.arms, looks, [*map(moved, gestures)], seed)
    clip = clip_from_poses(double.body.skeleton, acted.pose, FPS)
    (solved,) = keep_contacts([pair(double.body, clip, character, 0.0, skins=True)])
    upper = poses(character.skeleton, with_extra_bones(solved, character, double.body, clip))
    return mix(upper, legs, np.tile(1.0 * lower_body(puppet), (len(t), 1))), acted


def _middle(puppet: Puppet, world: Pose, joint: str) -> Floats:
    """(frames, 3): between a pair of joints. A rig without eyes has them half way up its head."""
    if all(side + joint in puppet.roles for side in SIDES):
        joints = [puppet.roles[side + joint] for side in SIDES]
        return np.asarray(world.translations[:, joints].mean(axis=1))
    up_m = 0.4 * (puppet.height_m - puppet.at("head")[1])
    return np.asarray(world.translations[:, puppet.roles["head"]] + [0.0, up_m, 0.0])
