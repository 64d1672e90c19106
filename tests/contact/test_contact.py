"""The contact method on built-in bodies, judged on their real skin."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.mannequin import PRESETS
from jostle._body.parts import skin_of
from jostle._contact.clip_solve import frames_for, run
from jostle._contact.pairing import pair
from jostle._contact.performer_girth import inflation_from
from jostle._contact.solver.step import LIVE
from jostle._contact.solver.tuning import Tuning
from jostle._contact.solver_setup import state_for
from jostle._core.clip import cut
from jostle._judge.check.bones import bones_of
from jostle._judge.check.rules.joints import joint_angles
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of
from jostle._motion.builtin import MOTIONS, builtin_motion
from tests.judge.faults import Y, moved
from tests.support.bodies import acted, barrel, builtin, clip_of, joints, shaped, with_only, world
from tests.support.fingers import finger_gap


def figures(source, character, motion=None, **options):
    """The measures of the contact method and of the rotation copy."""
    direct = jostle.retarget(motion or source, character, method="direct").character
    result = jostle.retarget(motion or source, character, **options).character
    return tuple(
        measure(c, source, direct=direct, rate_hz=5).figures.means() for c in (result, direct)
    )


@pytest.mark.parametrize(
    ("motion", "body"),
    [
        ("belly_pat", "heavy"),
        ("hands_on_hips", "heavy"),
        ("arms_crossed", "heavy"),
        ("facepalm", "cartoon"),
        ("head_scratch", "child"),
        ("clap", "giant"),
        ("chin_rest", "cartoon"),
        ("floor_sit", "heavy"),
    ],
)
def test_touches_that_a_copy_loses_are_kept(motion, body):
    ours, copy = figures(builtin(motion), builtin(body))
    assert copy["touches_kept"] < 0.6
    assert ours["touches_kept"] >= 0.9
    assert ours["penetrating"] <= 0.02
    assert ours["right_place"] >= 0.8
    assert ours["jerk"] < 1.5


@pytest.mark.parametrize("motion", ["pinch", "steeple"])
def test_fingertips_meet_within_3_mm_on_a_short_thumb_and_long_index(motion):
    def worst_gap_m(method):
        result = jostle.retarget(builtin(motion), shaped(thumb=0.8, index=1.2), method=method)
        times = np.concatenate([np.linspace(*hold, 3) for hold in MOTIONS[motion].holds_s])
        posed = world(result.character, np.round(times * result.clip.fps).astype(int))
        return max(
            abs(finger_gap(result.character, posed[frame], *tips))
            for frame in range(len(times))
            for tips in MOTIONS[motion].touches
        )

    assert worst_gap_m("direct") > 0.01
    assert worst_gap_m("contact") < 0.003


@pytest.mark.parametrize("motion", ["walk", "kneel"])
@pytest.mark.parametrize("body", ["cartoon", "giant"])
def test_feet_and_knees_rest_on_the_floor_without_sliding(motion, body):
    ours, _ = figures(builtin(motion), builtin(body))
    assert ours["foot_slide_cm_s"] < 0.2
    assert ours["floor_h"] < 0.005


def test_a_tremor_in_the_feet_at_a_high_rate_does_not_shake_the_body():
    walk = cut(clip_of(builtin("walk")), fps=120)
    feet = [builtin("walk").humanoid.roles[f"{side}Foot"] for side in ("left", "right")]
    tracks = np.flatnonzero(np.isin(walk.rotated, feet))
    walk.rotations[:, tracks, 0] += np.random.default_rng(0).normal(0, 0.01, (walk.frames, 2))
    result = jostle.retarget(with_only(builtin("walk"), walk), builtin("cartoon")).character
    shake_m = np.diff(joints(result, "head"), n=3, axis=0).reshape(-1, 3)
    # Level, the head has only the walk's own 0.05 mm. But a foot that rocks by a degree moves its
    # sole up and down by millimetres, and a body that stands on it must follow a little of that to
    # stay on the floor. Following it from frame to frame gives over 2 mm.
    assert shake_m[:, [0, 2]].std() < 1e-4
    assert shake_m.std() < 4.5e-4


def test_a_clean_motion_on_its_own_body_hardly_changes():
    source = builtin("hands_on_hips")
    result = jostle.retarget(source, builtin("average")).character
    roles = ("hips", "leftLowerArm", "leftHand", "rightHand", "leftFoot")
    assert np.linalg.norm(joints(result, *roles) - joints(source, *roles), axis=-1).max() < 0.03


def test_a_buried_hand_comes_out_where_it_went_in():
    buried = with_only(
        builtin("heavy"),
        jostle.retarget(builtin("belly_pat"), builtin("heavy"), method="direct").clip,
    )
    assert measure(buried, rate_hz=5).figures.penetrating.mean > 0.2
    result = jostle.retarget(buried, builtin("heavy"), source_body=builtin("heavy")).character
    assert measure(result, rate_hz=5).figures.penetrating.mean == 0
    moved = joints(result, "leftHand", "rightHand") - joints(buried, "leftHand", "rightHand")
    assert moved[:, 0, 0].max() > 0.04 > -0.04 > moved[:, 1, 0].min(), "they went in at the flanks"
    assert moved[..., 2].min() > -0.04


def test_a_bare_skeleton_is_given_a_body():
    source = builtin("belly_pat")
    ours, _ = figures(source, builtin("heavy"), replace(source, meshes=()))
    assert ours["touches_kept"] >= 0.9
    assert ours["penetrating"] <= 0.02


def test_the_performers_own_body_reveals_touches_that_an_average_one_would_miss():
    source = builtin_motion("belly_pat", PRESETS["heavy"])
    bare = replace(source, meshes=())
    guessed, _ = figures(source, builtin("thin"), bare)
    told, _ = figures(source, builtin("thin"), bare, source_body=builtin("heavy"))
    assert guessed["touches_kept"] < 0.6
    assert told["touches_kept"] >= 0.9


def test_a_path_in_place_of_a_character_is_explained():
    with pytest.raises(TypeError, match=r"is the str .*; give a Character; jostle.load"):
        jostle.retarget("dance.bvh", builtin("thin"))


def test_a_hand_resting_just_short_of_the_head_means_a_larger_head():
    gaps = np.ones((60, 2, 16))
    gaps[20:50, 0, 1] = 0.02
    gaps[:, 1, 0] = gaps[:, 1, 5] = 0.02  # an arm that hangs beside the hip tells nothing
    assert inflation_from(gaps, 30.0)[:3].tolist() == pytest.approx([0, 0.02, 0])


def test_elbows_and_knees_never_bend_backwards_even_out_of_reach():
    result = jostle.retarget(builtin("head_scratch"), shaped(arms=0.7, head=1.6))
    roles, turns = result.character.humanoid.roles, clip_of(result.character)
    for role, axis, sign in (
        ("leftLowerArm", 1, -1),
        ("rightLowerArm", 1, 1),
        ("leftLowerLeg", 0, 1),
    ):
        turn = turns.rotations[:, turns.rotated.tolist().index(roles[role])]
        assert (sign * turn[:, axis] * np.sign(turn[:, 3])).min() > -0.02


def test_touches_are_listed_with_their_times_and_survive_saving(tmp_path):
    result = jostle.retarget(builtin("facepalm"), builtin("thin"))
    (touch,) = [touch for touch in result.touches if touch.surface == "head"]
    start_s, end_s = MOTIONS["facepalm"].holds_s[0]
    assert start_s - 0.3 < touch.start_s <= start_s + 0.05
    assert end_s - 0.05 <= touch.end_s < end_s + 0.3
    assert touch.kept
    jostle.save(result, tmp_path / "out.glb")
    assert clip_of(jostle.load(tmp_path / "out.glb")).touches == result.touches


def test_a_touch_out_of_reach_is_reported_and_the_arms_stay_calm_and_outside():
    claps = [t for t in jostle.retarget(builtin("clap"), barrel()).touches if "hand" in t.surface]
    assert len(claps) == len(MOTIONS["clap"].holds_s)
    assert sum(not touch.kept and touch.miss_m > 0.03 for touch in claps) >= len(claps) - 1
    ours, _ = figures(builtin("clap"), barrel())
    assert ours["penetrating"] < 0.08
    assert ours["jerk"] < 1.5


def test_the_step_keeps_touches_with_no_look_ahead_and_all_its_state_is_in_the_solver():
    source = builtin("belly_pat")
    pairing = pair(source, clip_of(source), builtin("heavy"), 0.0)
    state = state_for([pairing], Tuning())
    rows, fps = np.arange(pairing.clip.frames), pairing.clip.fps
    whole, parts = frames_for([pairing], rows), frames_for([pairing], rows)
    run(state.copy(), whole, fps, LIVE, float)
    tracks = {"rotations": whole.turns[:, 0], "translations": whole.places[:, 0]}
    clip = replace(pairing.blank_result(0), **tracks)
    live = with_only(builtin("heavy"), clip)
    assert measure(live, source, rate_hz=5).figures.touches_kept.mean >= 0.9
    run(state, parts.rows(slice(100)), fps, LIVE, float)
    run(state.copy(), parts.rows(slice(100, None)), fps, LIVE, float)
    assert np.array_equal(parts.turns, whole.turns)


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (2, 30), (3, 240), (5, 1), (9, 120)])
def test_very_short_clips_and_odd_rates(frames, fps):
    source = acted(builtin("average"), frames, fps, leftUpperArm=[0, 0, -85])
    result = jostle.retarget(source, builtin("heavy"))
    assert result.clip.frames == frames
    assert measure(result.character).figures.penetrating.mean == 0


def test_progress_rises_to_one():
    shares = []
    jostle.retarget(builtin("clap"), builtin("thin"), progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.5
    assert shares[-1] == pytest.approx(1.0)


def test_an_ankle_at_its_limit_is_folded_no_further_to_seat_a_long_legged_body():
    bends = {"UpperLeg": -125, "LowerLeg": 105, "Foot": -74}
    turns = {side + bone: (bends[bone], 0, 0) for side in ("left", "right") for bone in bends}
    sitting = acted(builtin("average"), 12, 10.0, **turns)
    sitting = moved(sitting, Y, -skin_of(sitting).posed(world(sitting)[0])[:, 1].min())
    result = jostle.retarget(sitting, shaped(legs=1.3, girth=0.8)).character
    angles = dict(joint_angles(bones_of(take_of(result, None))))
    assert angles["left ankle"]["ankle_dorsiflexion"].max() == pytest.approx(74, abs=0.5)
