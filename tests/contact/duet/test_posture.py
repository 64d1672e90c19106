"""The taller partner stoops, and heads turn to each other."""

from functools import cache

import numpy as np
import pytest

import jostle
from benchmarks.duet_measures import bearings, gaze_change_deg, members_of
from jostle._body.mass import centre_of_mass, mass_model
from jostle._contact.duet.plan import plan_together
from jostle._contact.pairing import pair
from tests.contact.duet.test_duet import HANGING, facing, handshake, standing
from tests.support.bodies import acted, builtin, clip_of, degrees_between, joints, world


@cache
def shaken(method):
    return jostle.duet(handshake(), [builtin("child"), builtin("giant")], method=method)


def bends_deg(take, *bodies):
    members = zip(take.cast.values(), bodies, strict=True)
    pairings = [pair(each, clip_of(each), builtin(name), 0.0, skins=True) for each, name in members]
    return [np.degrees(np.abs(bend).max()) for bend in plan_together(pairings).bends]


def test_a_tall_partner_bows_and_bends_its_knees_over_its_feet():
    giant = shaken("contact").cast["giant"]
    roles = ("neck", "hips", "leftUpperLeg", "leftLowerLeg", "leftFoot")
    neck, hips, hip, knee, ankle = joints(giant, *roles)[6]
    assert 15 < degrees_between(neck - hips, np.array([0.0, 1.0, 0.0])) < 45
    assert 20 < degrees_between(knee - hip, ankle - knee) < 80
    copy = shaken("direct").cast["giant"]
    weights = [
        centre_of_mass(mass_model(each), world(each))[6] - joints(each, "leftFoot")[6, 0]
        for each in (giant, copy)
    ]
    assert np.linalg.norm((weights[0] - weights[1])[::2]) < 0.015 * giant.humanoid.height_m
    shoulder, wrist = joints(giant, "leftUpperArm", "leftHand")[6]
    assert (shoulder - wrist)[1] > 0.9 * np.linalg.norm(shoulder - wrist), "the free arm hangs"


def test_the_short_partner_is_not_dragged():
    made, copy = (shaken(method).cast["child"] for method in ("contact", "direct"))
    stance = [joints(each, "neck", "hips") - joints(each, "leftFoot") for each in (made, copy)]
    assert np.abs(stance[0] - stance[1]).max() < 0.03
    shoulder, wrist = joints(made, "rightUpperArm", "rightHand")[6]
    assert wrist[1] - shoulder[1] < 0.75 * np.linalg.norm(wrist - shoulder)


def test_partners_who_looked_at_each_other_still_do():
    scenes = handshake(), shaken("contact"), shaken("direct")
    source, made, copy = (bearings(members_of(each), np.array([0.2])) for each in scenes)
    assert gaze_change_deg(source, copy).mean > 25
    assert gaze_change_deg(source, made).mean < 5


def test_nobody_stoops_or_turns_without_cause():
    assert bends_deg(handshake(), "average", "average") == pytest.approx([0, 0], abs=2)
    away = acted(builtin("average"), 12, head=[0, 75, 0], **HANGING)
    looking, turned = bends_deg(facing(standing(), away, 0.8), "child", "giant")
    assert looking > 25
    assert turned < 0.5
