"""Head, trunk and legs help a touch, by no more than it needs, and a resting hand holds still."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.mass import centre_of_mass, mass_model
from jostle._body.parts import skin_of
from jostle._core.clip import cut
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.steadiness import change_h
from tests.contact.duet.test_duet import HANGING, standing
from tests.contact.test_contact import figures
from tests.judge.faults import Y, moved
from tests.support.bodies import acted, builtin, clip_of, joints, shaped, with_only, world
from tests.support.streams import streamed

METHODS = ("contact", "direct")


def both(source, body):
    return [jostle.retarget(source, body, method=method).character for method in METHODS]


def test_the_head_bows_to_a_short_arm_and_the_weight_stays_over_the_feet():
    body = shaped(arms=0.7, hands=0.7, head=2.5, shoulders=0.8, girth=1.5)
    source, frame = builtin("facepalm"), 140
    ours, copy = both(source, body)
    assert figures(source, body)[0]["touches_kept"] >= 0.9
    assert (joints(copy, "leftEye") - joints(ours, "leftEye"))[frame, 0, 1] > 0.02
    weights = [centre_of_mass(mass_model(each), world(each))[frame] for each in (ours, copy)]
    assert np.linalg.norm((weights[0] - weights[1])[::2]) < 0.015 * body.humanoid.height_m


def test_knees_part_round_a_belly():
    bends = {"UpperLeg": -130, "LowerLeg": 115, "Foot": 15}
    turns = {side + bone: (bends[bone], 0, 0) for side in ("left", "right") for bone in bends}
    sitting = acted(builtin("average"), 12, 10.0, spine=(10, 0, 0), **turns)
    sitting = moved(sitting, Y, -skin_of(sitting).posed(world(sitting)[0])[:, 1].min())
    ours, copy = both(sitting, shaped(belly=2.0, girth=1.5))
    assert [measure(each).figures.buried.mean for each in (ours, copy)] == [0, 1]
    apart = [np.ptp(joints(c, "leftLowerLeg", "rightLowerLeg")[6, :, 0]) for c in (ours, copy)]
    assert apart[0] > apart[1] + 0.08


def test_elbows_clear_a_wide_chest_and_the_rest_of_the_body_is_left_alone():
    close = {role: np.sign(turn) * 84 for role, turn in HANGING.items()}
    ours, copy = both(acted(builtin("average"), 12, **close), builtin("heavy"))
    assert [measure(each).figures.buried.mean for each in (ours, copy)] == [0, 1]
    roles = ("hips", "neck", "head")
    assert np.abs(joints(ours, *roles) - joints(copy, *roles)).max() < 0.01


def test_a_body_that_touches_nothing_stands_as_the_performer_does():
    ours, copy = both(standing(), builtin("thin"))
    roles = ("hips", "head", "leftLowerLeg", "leftFoot", "leftLowerArm", "leftHand")
    assert np.abs(joints(ours, *roles) - joints(copy, *roles)).max() < 0.015


@pytest.mark.parametrize("body", ["heavy", "cartoon"])
@pytest.mark.parametrize("motion", ["arms_crossed", "hands_on_hips"])
def test_resting_hands_hold_still_in_files_and_streams(motion, body):
    source = builtin(motion)
    ours, copy = both(source, builtin(body))
    for result, most_h in ((ours, 0.02), (streamed(source, builtin(body)), 0.03)):
        assert measure(result, direct=copy, rate_hz=2).figures.wander_h.most < most_h


@pytest.mark.parametrize("motion", ["arms_crossed", "facepalm"])
def test_a_take_started_in_mid_touch_at_another_rate_gives_the_same_hands(motion):
    source = builtin(motion)
    source = replace(with_only(source, cut(clip_of(source), fps=30)), meshes=())
    whole, later = (
        take_of(jostle.retarget(source, builtin("heavy"), loop=False, **options).character, None)
        for options in ({}, {"start": 2.0, "fps": 60})
    )
    assert np.nanmax(change_h(whole, later, 2.0)) < 0.01
