"""A skirt that swings gives way, so the body moves as it would without it."""

from dataclasses import replace

import numpy as np

import jostle
from benchmarks.outfits import with_skirt
from jostle._io.swinging import without_skirts
from tests.support.bodies import acted, builtin, joints


def test_a_hand_by_a_raised_thigh_is_not_driven_off_by_the_skirt_at_rest():
    arms = {"leftUpperArm": (-25, 0, -88), "rightUpperArm": (0, 0, 80)}
    motion = acted(builtin("thin"), 8, leftUpperLeg=(-50, 0, 0), spine=(25, 0, 0), **arms)
    plain = builtin("average")
    bare, dressed = (
        joints(jostle.retarget(motion, body).character, "leftHand", "rightHand", "head")
        for body in (plain, with_skirt(plain, length=0.45, bones=2, rings=5))
    )
    assert np.abs(dressed - bare).max() < 0.01


def test_with_no_thighs_under_it_a_skirt_is_the_body():
    rig = with_skirt(builtin("average"), length=0.45, bones=2, rings=5)
    assert without_skirts(rig) is not rig
    hollow = replace(rig, meshes=(rig.meshes[-1], *(m for m in rig.meshes if m.name == "hair")))
    assert without_skirts(hollow) is hollow
