from dataclasses import replace

import numpy as np
import pytest

import jostle
from benchmarks.calibrating import takes
from benchmarks.calibrating.tape import girths_m
from benchmarks.calibration import errors
from jostle._api.calibrating import calibrate
from jostle._apps.live.guided_calibration import cues, record
from jostle._body.mannequin import dress
from jostle._body.roles import LIMB_BONES
from jostle._core.clip import cut, poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.builtin.calibration_routine import HOLDS_S, STEPS
from tests.support.bodies import builtin, clip_of


def joint(body, role):
    world = forward_kinematics(body.skeleton, body.humanoid.tpose)
    return world.translations[body.humanoid.roles[role]]


def test_a_noisy_shuffled_take_without_fingers_gives_the_girths(heavy, performed, take, body_file):
    truth = girths_m(heavy)
    assert np.median(np.abs(performed.gaps_m)) < 0.002
    assert min(errors(dress(take), truth).values()) < -0.25
    body = jostle.load(body_file)
    assert max(map(abs, errors(body, truth).values())) < 0.08
    for start, end in LIMB_BONES:
        bones = (joint(each, end) - joint(each, start) for each in (body, take))
        assert np.allclose(*bones, atol=1e-3)


def test_the_report_tells_evidence_from_assumption(calibration):
    measures = calibration.measures
    assert measures["waist"].basis == "touches"
    assert "waist, front" in measures["waist"].evidence
    assert (measures["calf"].basis, measures["calf"].evidence) == ("assumed", ())


def test_every_step_of_the_demonstration_is_found_and_no_hanging_arm(tmp_path):
    shown = builtin("calibration")
    result = calibrate(takes.as_bvh(shown, tmp_path / "shown.bvh", fingers=False))
    steps = [
        [i for i, (start, end) in enumerate(HOLDS_S) if start < held.start_s + 0.3 < end]
        for held in result.holds
    ]
    assert all(steps)
    assert {step for (step,) in steps} == set(range(len(STEPS)))
    assert result.measures["hand"].basis == "touches"
    assert result.measures["hand"].metres == pytest.approx(0.193, abs=0.005)
    assert result.measures["height"].metres == pytest.approx(1.75, abs=0.015)
    assert max(map(abs, errors(result.character, girths_m(shown)).values())) < 0.04


def test_a_tape_alone_is_met_on_the_mesh():
    tape = {"height": 1.62, "chest": 1.1, "waist": 1.04, "arm_span": 1.7, "hand": 0.17}
    result = calibrate(tape=tape)
    girths = girths_m(result.character)
    assert girths["chest"] == pytest.approx(1.1, rel=0.03)
    assert girths["waist"] == pytest.approx(1.04, rel=0.02)
    assert joint(result.character, "leftHand")[0] == pytest.approx(0.85 - 0.17)
    assert result.measures["hips"].basis == "assumed"
    assert result.measures["hips"].metres > 0.95  # the average at this height is 0.84


def test_a_tape_overrules_the_touches_and_scales_the_skeleton(take):
    with pytest.warns(jostle.JostleWarning, match="scaled to the 1.55 m"):
        result = calibrate(take, tape={"height": 1.55, "chest": 1.0})
    assert (result.measures["chest"].metres, result.measures["chest"].basis) == (1.0, "tape")
    assert result.measures["waist"].basis == "touches"
    shrunk = joint(result.character, "leftHand") / 1.55
    assert np.allclose(shrunk, joint(take, "leftHand") / take.humanoid.height_m, atol=1e-6)


@pytest.mark.parametrize(
    ("end_s", "cause"), [(0.0, "never keep still"), (None, "no palm rests on the body")]
)
def test_a_take_with_no_touch_is_refused(end_s, cause):
    motion = builtin("pinch")
    motion = replace(motion, clips={"pinch": cut(clip_of(motion), 0.0, end_s)})
    with pytest.raises(jostle.JostleError, match=f"{cause}.*builtin:calibration"):
        calibrate(motion)


def test_an_uneven_stream_with_lost_joints_is_prompted_and_recorded(take, calibration):
    clip, random, said = clip_of(take), np.random.default_rng(0), []
    frames = np.flatnonzero(random.random(clip.frames) > 0.2)
    played = poses(take.skeleton, clip)
    played.rotations[::2, take.humanoid.roles["leftFoot"]] = np.nan
    bare = replace(take, clips={})
    arrivals = [(7.0 + f / clip.fps, (bare, Pose(*vars(played[f]).values()))) for f in frames]
    script = cues(2.0, (clip.duration_s - 2.2) / len(STEPS))
    recorded = record([(0.0, None), *arrivals], script, said.append, "port 1")
    assert said == [text for _, text in script]
    waist_m = calibrate(recorded).measures["waist"].metres
    assert waist_m == pytest.approx(calibration.measures["waist"].metres, rel=0.02)


def test_a_silent_port_is_an_error():
    with pytest.raises(jostle.JostleError, match="port 1: no pose came"):
        record([(0.0, None), (500.0, None)], cues(5.0, 6.0), print, "port 1")
