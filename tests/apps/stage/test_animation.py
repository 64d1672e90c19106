"""Stories as animation. `python -m benchmarks.stage` checks every story on more bodies."""

from functools import cache

import numpy as np
import pytest

import jostle
import jostle.push
from benchmarks.stage import shove_from_neutral
from jostle._body.parts import Part, skin_of
from jostle._core.clip import poses
from jostle._core.prop import transforms_at
from jostle._core.scene import played
from jostle._core.skeleton import forward_kinematics
from jostle._judge.check.scene import check_scene
from jostle._judge.push.judge import judge_push
from jostle.stage import stage
from tests.apps.stage.scenes import written
from tests.show.viewer.test_view_command import run


@cache
def staged(name, condition="full"):
    return stage(f"builtin:{name}", condition=condition)


def joint(scene, who, role, times_s):
    member = scene.cast[who]
    frames = np.round(np.atleast_1d(times_s) * played(member).fps).astype(int)
    world = forward_kinematics(member.skeleton, poses(member.skeleton, played(member), frames))
    return world.translations[:, member.humanoid.roles[role]]


def prop(scene, name, times_s):
    return transforms_at(scene.props[name], np.atleast_1d(times_s))[0]


def event(scene, who, kind, label, last=False):
    found = [e for e in scene.timelines[who].events if (e.kind, e.label) == (kind, label)]
    return found[-last]


def apart(first, second):
    return np.linalg.norm(first - second, axis=-1)


def test_the_ball_is_held_thrown_and_topples_the_cans():
    scene = staged("throw").scene
    flight = event(scene, "Bob", "uninterruptible", "throw")
    held = np.arange(0, flight.start_s, 0.1)
    assert apart(prop(scene, "ball", held), joint(scene, "Bob", "rightHand", held)).max() < 0.16
    assert prop(scene, "ball", flight.end_s)[0] == pytest.approx([2.6, 1.0, 0.6], abs=0.16)
    heights = prop(scene, "cans can 6", [flight.end_s, scene.duration_s])[:, 1]
    assert heights[0] > 1.0 > 0.15 > heights[1]
    flying = prop(scene, "ball", np.linspace(flight.start_s, flight.end_s, 15))[:, 1]
    assert np.diff(flying, 2) / 0.1**2 == pytest.approx(-9.81, abs=0.05)


def test_joy_is_a_jump_with_a_raised_fist_and_none_leaves_it_out():
    full, plain = staged("throw").scene, staged("throw", "none").scene
    joy = event(full, "Bob", "emotion", "joy", last=True)
    times_s = np.arange(joy.start_s, joy.end_s, 0.05)
    for scene, shows in ((full, True), (plain, False)):
        feet = np.minimum(*(joint(scene, "Bob", f"{s}Foot", times_s) for s in ("left", "right")))
        hands = np.maximum(*(joint(scene, "Bob", f"{s}Hand", times_s) for s in ("left", "right")))
        assert (feet[:, 1].max() > 0.2, hands[:, 1].max() > 1.9) == (shows, shows)
    waiting_s = event(full, "Bob", "interruptible", "throw").end_s - 1.2
    assert joint(full, "Bob", "rightHand", waiting_s)[0, 1] > 1.45
    assert joint(plain, "Bob", "rightHand", waiting_s)[0, 1] < 1.3
    assert (plain.duration_s, plain.shot) == (full.duration_s, full.shot)
    assert prop(plain, "ball", 99.0) == pytest.approx(prop(full, "ball", 99.0), abs=0.01)


def test_the_ball_goes_from_foot_to_foot_and_into_the_net_and_hands_meet():
    scene = staged("pass").scene
    passing = event(scene, "Top", "uninterruptible", "pass")
    shot_s = event(scene, "Bottom", "uninterruptible", "shoot").start_s
    for who, time_s in (("Top", passing.start_s), ("Bottom", passing.end_s), ("Bottom", shot_s)):
        assert apart(prop(scene, "ball", time_s), joint(scene, who, "rightFoot", time_s)) < 0.3
    x, y, z = prop(scene, "ball", scene.duration_s)[0]
    assert (abs(x) < 1.1, round(y, 2), -4.1 < z < -3.3) == (True, 0.11, True)
    assert np.linalg.norm(np.diff(scene.props["ball"].translations, axis=0), axis=1).max() < 0.2
    slap_s = event(scene, "Bottom", "resolution", "high five").start_s
    assert apart(*(joint(scene, who, "rightMiddleProximal", slap_s) for who in scene.cast)) < 0.08


def test_a_dribbled_ball_is_touched_each_stride_and_then_kicked_from_where_it_stops():
    steps = [
        {"do": "dribble", "to": [1, 6]},
        {"do": "shoot", "at": [1, 12], "confidence": 100},
    ]
    cast = {"Top": {"at": [0, 0], "has": "ball", "script": steps}}
    scene = stage({"props": {"ball": "football"}, "cast": cast}, condition="none").scene
    top, dribble = scene.cast["Top"], event(scene, "Top", "move", "dribble")
    *touches_s, kick_s = (hold.start_s for hold in played(top).holds if hold.surface == "ball")
    assert len(touches_s) >= 4
    skin, frames = skin_of(top), np.round(60 * np.array(touches_s)).astype(int)
    worlds = forward_kinematics(top.skeleton, poses(top.skeleton, played(top), frames))
    for k, centre in enumerate(prop(scene, "ball", touches_s)):
        shoe = skin.posed(worlds[k])[skin.parts == Part.RIGHT_FOOT]
        assert apart(shoe, centre).min() == pytest.approx(0.11, abs=0.05)
    assert prop(scene, "ball", kick_s) == pytest.approx(prop(scene, "ball", dribble.end_s))


def test_the_timeline_and_the_sweat_tell_of_relenting():
    scene = staged("pass").scene
    given_up = event(scene, "Top", "cancelled", "shoot")
    assert "45 is under the threshold 50" in given_up.why
    (curve,) = scene.timelines["Top"].curves
    assert (list(curve.values[:4]), curve.threshold) == ([60, 60, 45, 45], 50)
    sizes = transforms_at(scene.props["Top sweat"], given_up.start_s + np.array([-0.2, 0.6]))[2]
    assert sizes[0, 0] == 0 < sizes[1, 0]


@pytest.mark.parametrize("name", ["throw", "pass", "theft"])
def test_a_scene_passes_check(name):
    assert check_scene(staged(name).scene).findings == ()


def test_the_command_writes_a_shove_that_passes_check_and_lands_in_wrinkling_clothes(tmp_path):
    assert run("stage", "builtin:shove", "-o", tmp_path / "shove.glb") == 0
    scene = jostle.load_scene(tmp_path / "shove.glb")
    report = check_scene(scene)
    assert report.findings == ()
    push = report.push
    assert (push.pusher, push.target, push.contact, push.pusher_level) == ("Rex", "Sam", True, 4)
    assert min(push.timing_share.value, push.force_share.value, push.angle_share.value) > 0.75
    landed_s = event(scene, "Rex", "resolution", "shove").start_s
    assert push.reaction.start_s == pytest.approx(landed_s, abs=0.03)
    folds = played(scene.cast["Sam"]).weights[round(landed_s * 60) :][:60]
    assert np.ptp(folds, axis=0).max() > 0.3
    assert {"Sam steam 1", "Mia steam 1"} < set(scene.props)
    # One who stands at ease strays by under 1% of their height.
    assert min(shove_from_neutral(scene)[who] for who in ("Rex", "Sam")) > 0.1


def test_real_characters_are_recast_and_pass_check(data):
    bodies = {
        "Top": data / "characters/rocketbox_male_biped.fbx",
        "Bottom": data / "formats/valid_avatar_meshopt.glb",
    }
    with pytest.warns(jostle.JostleWarning, match="textures"):
        made = stage("builtin:pass", bodies=bodies, personalities={"Top": "stubborn"})
    assert "Bip01 Head" in made.scene.cast["Top"].skeleton.names
    assert check_scene(made.scene).findings == ()


def test_a_ball_is_fetched_and_caught_and_a_clip_plays_an_action(tmp_path):
    jostle.save(jostle.load("builtin:kneel"), tmp_path / "kneel.bvh")
    path = written(
        tmp_path,
        """
        props: {ball: {kind: ball, at: [0.8, 0]}}
        actions: {kneel: {wind_up: 2, worth: 0}}
        cast:
          Ann:
            at: [0, 0]
            script: [{do: fetch, to: ball}, {do: throw, to: Ben, wind_up: 1, achieves: caught}]
          Ben:
            at: [3, 0]
            body: builtin:child
            clips: {kneel: kneel.bvh}
            script: {do: kneel, needs: caught}
        """,
    )
    scene = stage(path).scene
    assert prop(scene, "ball", 0.0)[0] == pytest.approx([0.8, 0.05, 0.0])
    steps_m = np.linalg.norm(np.diff(scene.props["ball"].translations, axis=0), axis=1)
    # The throwing arm whips the ball over a metre in its last sixth of a second, and so peaks at
    # 13 m/s, or 0.22 m a frame. Even then the ball gains and loses speed with no jump.
    leaves = round(event(scene, "Ann", "uninterruptible", "throw").start_s * 60)
    assert np.delete(steps_m, range(leaves - 10, leaves)).max() < 0.15
    assert steps_m.max() < 0.25
    assert np.abs(np.diff(steps_m)).max() < 0.1
    end_s = scene.duration_s
    assert apart(prop(scene, "ball", end_s), joint(scene, "Ben", "rightHand", end_s)) < 0.13
    down_s = event(scene, "Ben", "resolution", "kneel").start_s
    standing, kneeling = joint(scene, "Ben", "hips", [0.0, down_s])[:, 1]
    assert kneeling < 0.7 * standing


def test_a_bare_skeleton_is_clothed_and_takes_a_height(tmp_path):
    jostle.save(jostle.push.act(jostle.load("builtin:child"), level=1), tmp_path / "bare.bvh")
    text = "cast: {Ann: {at: [0, 0], body: bare.bvh, shape: {height_m: 1.6}}}"
    jostle.save(stage(written(tmp_path, text)), tmp_path / "out.glb")
    ann = jostle.load_scene(tmp_path / "out.glb").cast["Ann"]
    assert ann.humanoid.height_m == pytest.approx(1.6, abs=0.02)
    assert {"top", "trousers"} <= {mesh.material.name for mesh in ann.meshes}


def test_a_bob_hangs_to_the_jaw_and_adds_no_height():
    hanna = staged("throw").scene.cast["Hanna"]
    (bob,) = (mesh for mesh in hanna.meshes if mesh.name == "bob")
    assert 1.42 < bob.positions[:, 1].min() < 1.5 < bob.positions[:, 1].max() < 1.66


def test_one_who_has_kicked_is_shoved_where_the_kick_has_left_her(tmp_path):
    text = """
        props: {ball: football}
        cast:
          Cat: {at: [0, 0], has: ball, script: {do: shoot, at: [5, 0], confidence: 100}}
          Bo: {at: [0, 3], script: {do: shove, at: Cat, confidence: 100}}
        """
    push = judge_push(stage(written(tmp_path, text)).scene)
    assert (push.pusher, push.target, push.contact) == ("Bo", "Cat", True)


def test_a_game_characters_spare_weapons_are_hidden(tmp_path, data):
    scene = "cast: {{Ogre: {{at: [0, 0], body: '{}', hide: {}}}}}"
    body = data / "characters/kaykit_barbarian_chibi.glb"
    with pytest.raises(jostle.JostleError, match=r"line 2: .*'Sword' names no mesh.*1H_Axe"):
        stage(written(tmp_path, scene.format(body, "Sword")))
    made = stage(written(tmp_path, scene.format(body, "['*_axe*', Mug]")))
    names = {mesh.name for mesh in made.scene.cast["Ogre"].meshes}
    assert "Barbarian_Head" in names
    assert not [name for name in names if "Axe" in name or "Mug" in name]


def test_a_light_shove_is_found_though_both_have_done_livelier_things(tmp_path):
    scene = """
        props: {ball: ball}
        cast:
          Rex:
            at: [-2, 0]
            has: ball
            script:
              - {do: throw, at: [3, -2], wind_up: 1, confidence: 99}
              - {do: shove, at: Sam, level: 2, wind_up: 1.5, confidence: 99}
          Sam: {at: [1, 3], script: {do: run, to: [1, 0]}}
    """
    push = judge_push(stage(written(tmp_path, scene)).scene)
    assert (push.pusher, push.target) == ("Rex", "Sam")
    assert push.reaction.level == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(("name", "kind"), [("throw", "release"), ("pass", "touch")])
def test_a_ball_is_at_the_limb_when_an_event_says_so(name, kind):
    scene = staged(name).scene
    events = [event for each in scene.cast.values() for event in jostle.contact_events(each)]
    events = [event for event in events if event.kind == kind]
    balls = transforms_at(scene.props["ball"], np.array([event.time_s for event in events]))[0]
    assert np.linalg.norm(balls - [event.place_m for event in events], axis=1).max() < 0.5


def palm(scene, who, side, time_s):
    member = scene.cast[who]
    pose = poses(member.skeleton, played(member), np.array([round(60 * time_s)]))[0]
    return jostle.world_pose(member, pose, f"{side} palm").translations


def test_the_vase_goes_from_the_counter_to_the_thief_and_back_to_its_owner():
    scene = staged("theft").scene
    taken_s = event(scene, "Kit", "resolution", "take").start_s
    given_s = event(scene, "Kit", "resolution", "give").start_s
    assert prop(scene, "vase", [0.0, taken_s]) == pytest.approx(np.array([[-0.14, 0.78, 0.2]] * 2))
    for who, time_s in (
        ("Kit", taken_s),
        ("Kit", taken_s + 4),
        ("Kit", given_s),
        ("Olga", given_s),
    ):
        assert (
            apart(
                prop(scene, "vase", time_s) + np.array([0, 0.14, 0]),
                palm(scene, who, "right", time_s),
            )
            < 0.15
        )
    assert [(hold.surface, hold.start_s) for hold in played(scene.cast["Olga"]).holds] == [
        ("parcel", 0.0),
        ("parcel", 0.0),
        ("vase", pytest.approx(given_s)),
    ]
    assert prop(scene, "parcel", scene.duration_s)[0, 1] == pytest.approx(0.72)
    assert joint(scene, "Ned", "hips", taken_s)[0, 1] < 0.65
    assert event(scene, "Ned", "caption", "Ned: Stop, thief!").start_s > taken_s


def test_one_who_sits_is_served_from_in_front():
    serves = [{"do": "wait", "seconds": 3}, {"do": "give", "to": "Ben"}]
    cast = {
        "Ann": {"at": [0.8, -1.0], "has": "mug", "script": serves},
        "Ben": {"at": [0, 0.6], "script": {"do": "sit", "on": "seat"}},
    }
    props = {"mug": "can", "seat": {"kind": "chair", "at": [0, 0], "facing": [0, 5]}}
    scene = stage({"props": props, "cast": cast}).scene
    given_s = event(scene, "Ann", "resolution", "give").start_s
    assert joint(scene, "Ben", "hips", given_s)[0, 1] < 0.65
    assert joint(scene, "Ann", "hips", given_s)[0, 2] > 0.2
    for who in cast:
        assert apart(prop(scene, "mug", given_s), palm(scene, who, "right", given_s)) < 0.17


def test_two_carry_a_bench_by_its_ends():
    carry = {"do": "carry", "what": "bench", "with": "Ben", "to": [0, 1.5]}
    cast = {
        "Ann": {"at": [-1.5, 0], "script": carry},
        "Ben": {"at": [1.5, 0], "body": "builtin:thin"},
    }
    scene = stage({"props": {"bench": "bench"}, "cast": cast}).scene
    time_s = event(scene, "Ann", "move", "carry").start_s + 1.5
    (base,) = prop(scene, "bench", time_s)
    assert base[1] > 0.3
    # It is 38 cm deep, and a palm stands off by its thumb.
    for who, x, z in (("Ann", -0.56, 0.21), ("Ben", 0.56, -0.21)):
        assert palm(scene, who, "right", time_s) - base == pytest.approx([x, 0.42, z], abs=0.02)
    assert prop(scene, "bench", 99.0)[0] == pytest.approx([0, 0, 1.5], abs=1e-6)
    assert check_scene(scene).findings == ()


@pytest.mark.parametrize("bodies", [("giant", "child"), ("heavy", "average")])
def test_a_high_five_lands_between_unlike_partners(bodies):
    cast = {who: {"at": [1.7 * k, 0], "body": f"builtin:{who}"} for k, who in enumerate(bodies)}
    cast[bodies[0]]["script"] = {"do": "high_five", "with": bodies[1], "confidence": 100}
    scene = stage({"cast": cast}, condition="none").scene
    slap_s = event(scene, bodies[0], "resolution", "high five").start_s
    assert apart(*(palm(scene, who, "right", slap_s) for who in bodies)) < 0.01
    assert check_scene(scene).findings == ()


@pytest.mark.parametrize("body", ["child", "giant"])
def test_a_walker_keeps_the_storys_time_and_does_not_stop_between_two_walks(body):
    steps = [{"do": "walk", "to": [0, 3]}, {"do": "walk", "to": [2, 6], "facing": [2, 30]}]
    scene = stage(
        {"cast": {"Ann": {"at": [0, 0], "body": f"builtin:{body}", "script": steps}}}
    ).scene
    last = event(scene, "Ann", "move", "walk", last=True)
    hips = joint(scene, "Ann", "hips", [last.start_s - 0.1, last.start_s + 0.1, last.end_s])[:, ::2]
    assert apart(hips[0], hips[1]) / 0.2 > 0.5
    assert hips[[0, 2]] == pytest.approx(np.array([[0, 3], [2, 6]]), abs=0.3)
    assert joint(scene, "Ann", "hips", scene.duration_s)[0, ::2] == pytest.approx([2, 6], abs=0.1)


@pytest.mark.parametrize("wind_up_s", [1, 3])
def test_a_clips_key_lands_on_the_resolution(wind_up_s):
    kneel = jostle.load("builtin:kneel")
    heights_m = joint(jostle.Scene("", {"a": kneel}), "a", "hips", np.arange(0, 3, 0.05))[:, 1]
    key_s = 0.05 * np.argmax(heights_m < 0.7)
    cast = {"Ann": {"at": [0, 0], "script": {"do": "kneel", "wind_up": wind_up_s}}}
    clips = {"kneel": {"file": "builtin:kneel", "key": key_s}}
    scene = stage({"actions": {"kneel": {"worth": 0}}, "clips": clips, "cast": cast}).scene
    down_s = event(scene, "Ann", "resolution", "kneel").start_s
    before, after = joint(scene, "Ann", "hips", [down_s - 0.1, down_s + 0.05])[:, 1]
    assert before > 0.7 > after
