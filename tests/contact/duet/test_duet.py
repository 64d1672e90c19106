import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from benchmarks.duet import meeting, skinned_take
from jostle._body.parts import Part
from jostle._cli.main import main
from jostle._contact.duet.plan import plan_together
from jostle._contact.pairing import pair
from jostle._core import quat
from jostle._core.clip import morph_weights, sliced
from jostle._core.scene import Scene
from jostle._core.transform import transformed
from jostle._judge.measures.measure import measure
from jostle._judge.measures.partner import partner_figures
from tests.io.figures import stick_vrm, stick_vrma
from tests.support.bodies import acted, builtin, clip_of, joints, with_only

HALF_TURN = quat.from_rotvec([0.0, np.pi, 0.0])
HANDS = [Part.LEFT_HAND, Part.RIGHT_HAND]
HANGING = {"leftUpperArm": [0, 0, -75], "rightUpperArm": [0, 0, 75]}


def facing(a, b, apart_m, aside_m=0.0):
    """Two people face to face, away from the origin, where a wrong scale would show."""
    a = transformed(a, shift=(2.0, 0.0, 1.0))
    b = transformed(b, turn=HALF_TURN, shift=(2.0 + aside_m, 0.0, 1.0 + apart_m))
    return Scene("take", {"a": a, "b": b})


def reaching(frames=12):
    """The right arm straight ahead, with the thumb up."""
    return acted(
        builtin("average"),
        frames,
        leftUpperArm=HANGING["leftUpperArm"],
        rightUpperArm=[0, 90, 0],
        rightHand=[-90, 0, 0],
    )


def standing(frames=12):
    return acted(builtin("average"), frames, **HANGING)


@cache
def handshake(gap_m=0.0):
    wrist = joints(reaching(), "rightHand")[0, 0]
    return facing(reaching(), reaching(), 2 * wrist[2] + 0.17, 2 * wrist[0] + 0.04 + gap_m)


def judged(take, result):
    return [figure.mean for figure in partner_figures(meeting(take, 10), meeting(result, 10))]


@pytest.mark.parametrize("bodies", [("child", "giant"), ("heavy", "cartoon")])
def test_a_handshake_meets_on_unlike_bodies_where_a_copy_misses(bodies):
    take, cast = handshake(), [builtin(name) for name in bodies]
    result = jostle.duet(take, cast)
    assert judged(take, result) == [1.0, 0.0]
    assert judged(take, jostle.duet(take, cast, method="direct"))[0] == 0.0
    for member in result.cast.values():
        touches = [t for t in clip_of(member).touches if t.surface == "partner's right hand"]
        assert [(t.limb, t.kept) for t in touches] == [("right hand", True)]
        assert np.ptp(joints(member, "leftFoot", "rightFoot"), axis=0).max() < 1e-3


def test_a_hand_on_the_chest_lands_on_it():
    wrist = joints(reaching(), "rightHand")[0, 0]
    take = facing(reaching(), standing(), wrist[2] + 0.26, wrist[0])
    assert meeting(take, 10).touched[:, 0, 1, Part.TORSO].all()
    assert judged(take, jostle.duet(take, [builtin("thin"), builtin("heavy")])) == [1.0, 0.0]


def test_two_bellies_make_room_for_each_other():
    take, cast = facing(standing(), standing(), 0.3), [builtin("heavy")] * 2
    copied, result = jostle.duet(take, cast, method="direct"), jostle.duet(take, cast)
    assert meeting(copied, 10).depth_h[..., 2].min() > 0.03
    assert not meeting(result, 10).penetrating.any()
    assert list(result.cast) == ["heavy", "heavy_2"]


def test_a_near_miss_is_closed_only_when_asked_and_only_within_the_limit():
    take, cast = handshake(0.15), [builtin("child"), builtin("heavy")]
    for close_m, meets in ((0.0, False), (0.08, False), (0.25, True)):
        met = meeting(jostle.duet(take, cast, close_gaps_m=close_m), 10)
        assert met.touched[:, 0, 1, Part.RIGHT_HAND].all() == meets


@pytest.mark.parametrize(("swing_deg", "is_held"), [(0, False), (30, True)])
def test_hands_that_part_a_little_stay_held_only_if_they_swing_together(swing_deg, is_held):
    raised = np.outer(np.clip(np.arange(12) - 5.5, -1.5, 1.5) / 1.5, [np.radians(swing_deg), 0, 0])
    ahead = np.outer(90 - 13 * np.isin(np.arange(12), [5, 6]), [0, np.radians(1), 0])
    turns = quat.multiply(quat.from_rotvec(raised), quat.from_rotvec(ahead))
    one = acted(builtin("average"), 12, rightUpperArm=np.degrees(quat.to_rotvec(turns)))
    wrist = joints(one, "rightHand")[0, 0]
    members = facing(one, one, 2 * wrist[2] + 0.17, 2 * wrist[0]).cast.values()
    pairings = [pair(each, clip_of(each), builtin("average"), 0.0, skins=True) for each in members]
    shares = plan_together(pairings, 0.3).closing[0, 1][:, 1, Part.RIGHT_HAND]
    assert shares[[3, 8]].min() == 1.0
    assert shares[5:7].min() > 0.0
    assert (shares[5:7] == 1.0).all() == is_held


def test_hanging_hands_are_not_near_misses():
    take = facing(standing(), standing(), 0.4)
    assert not meeting(jostle.duet(take, [builtin("thin")] * 2, close_gaps_m=0.4), 10).touched.any()


def test_two_who_walk_together_stay_together_with_their_feet_planted():
    walker = with_only(builtin("walk"), sliced(clip_of(builtin("walk")), slice(0, 150)))
    take = Scene("take", {"a": walker, "b": transformed(walker, shift=(0.8, 0.0, 0.0))})
    a, b = jostle.duet(take, [builtin("child"), builtin("average")]).cast.values()
    alone = [jostle.retarget(walker, builtin(n), method="direct") for n in ("child", "average")]

    def drift(a, b):
        return np.ptp((joints(a, "hips") - joints(b, "hips"))[:, 0, 2])

    assert drift(a, b) < drift(*(each.character for each in alone)) / 3
    for result, source in zip((a, b), take.cast.values(), strict=True):
        assert measure(result, source, rate_hz=2).figures.foot_slide_cm_s.mean < 0.2


def test_clips_of_other_rates_and_lengths_are_brought_together():
    slow = with_only(builtin("average"), replace(clip_of(standing(4)), fps=10.0))
    for take, frames in (
        (facing(standing(1), standing(1), 1.0), 1),
        (facing(slow, standing(3), 1), 10),
    ):
        result = jostle.duet(take, [builtin("thin"), builtin("child")])
        assert {(clip_of(m).frames, clip_of(m).fps) for m in result.cast.values()} == {(frames, 30)}


def test_expressions_and_gaze_are_carried_as_by_retarget(tmp_path):
    motion = jostle.load(stick_vrma().write(tmp_path / "wave.vrma"))
    avatar = jostle.load(stick_vrm(1).write(tmp_path / "avatar.vrm"))
    scene = jostle.duet(facing(motion, motion, 2.0), [avatar] * 2, method="direct")
    with pytest.warns(jostle.JostleWarning, match="no VRM avatar"):
        jostle.save(scene, tmp_path / "two.glb")
    for clip in jostle.load_scene(tmp_path / "two.glb").clips.values():
        assert list(morph_weights(clip, -1).values()) == [pytest.approx(0.5)]
    alone, eye = (
        jostle.retarget(motion, avatar, method="direct").clip,
        avatar.humanoid.roles["leftEye"],
    )
    turns = [clip.rotations[:, clip.rotated == eye] for clip in (alone, scene.clips["avatar"])]
    assert np.ptp(turns[0], axis=0).max() > 0.05
    assert np.allclose(*turns)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"characters": 1}, "need 2 characters, not 1"),
        ({"close_gaps_m": 25.0}, "no near miss"),
        ({"close_gaps_m": float("nan")}, "no near miss"),
        ({"method": "direct", "close_gaps_m": 0.1}, "rotation copy"),
        ({"start": 9.0}, "outside the clip"),
    ],
)
def test_mistakes_are_named(options, message):
    options = dict(options)
    cast = [builtin("thin")] * options.pop("characters", 2)
    with pytest.raises(jostle.JostleError, match=message):
        jostle.duet(handshake(), cast, **options)


def test_the_command_writes_one_file_that_holds_both(tmp_path, capsys):
    take, out = tmp_path / "take.glb", tmp_path / "out.glb"
    jostle.save(handshake(), take)
    words = f"duet {take}#1 builtin:child {take}#2 builtin:heavy --json -o".split()
    with pytest.raises(SystemExit, match="0"):
        main([*words, str(out)])
    report = json.loads(capsys.readouterr().out)
    assert [member["name"] for member in report["cast"]] == ["child", "heavy"]
    assert judged(handshake(), jostle.load_scene(out)) == [1.0, 0.0]
    before = take.read_bytes()
    with pytest.raises(SystemExit, match="2"):
        main([*words, str(take)])
    assert take.read_bytes() == before


def test_a_real_tug_of_war_holds(data, tmp_path):
    take = skinned_take(data, "18_03", tmp_path)
    names = "fat_male", "thin_tall_male"
    cast = [jostle.load(data / "characters" / f"makehuman_{name}.glb") for name in names]
    kept, penetrating = judged(take, jostle.duet(take, cast))
    assert kept >= 0.85
    assert penetrating <= 0.03


def test_a_real_handshake_meets_from_bare_files_with_no_option(data):
    take = jostle.load_scene(*sorted((data / "motions").glob("cmu_1[89]_01_handshake_*")))
    met = meeting(jostle.duet(take, [builtin("thin"), builtin("child")]), None)
    assert met.touched[18:33, 0, 1, Part.RIGHT_HAND].all()


def test_real_hands_that_swing_together_are_held_throughout(data):
    take = jostle.load_scene(*sorted((data / "world").glob("cmu_2[23]_08_*")))
    met = meeting(jostle.duet(take, [builtin("child"), builtin("thin")]), 8)
    assert (met.gap_h[:, 0, 1, Part.LEFT_HAND] < 0.015).all()


def test_a_real_high_five_meets_from_bare_files_once_gaps_are_closed(data):
    take = jostle.load_scene(*sorted((data / "motions").glob("cmu_2[01]_11_*")))
    cast = [builtin("heavy"), builtin("child")]
    for close_m, meets in ((0.0, False), (0.3, True)):
        met = meeting(jostle.duet(take, cast, close_gaps_m=close_m), None)
        assert met.touched[..., HANDS].any() == meets
