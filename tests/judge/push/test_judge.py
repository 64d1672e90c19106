import json
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._api.push_react import react
from jostle._api.scenes import load_scene
from jostle._body.parts import Part, skin_of
from jostle._core.scene import Scene
from jostle._io.scene.write import save_scene
from jostle._judge.perception.model import load_model, model_text
from jostle._judge.perception.push import angle_share, force_share, timing_limit_ms, timing_share
from jostle._judge.push.advice import advice_for
from jostle._judge.push.judge import judge_push
from jostle._motion.push.act import act
from jostle._motion.push.pair import pair
from tests.motion.push.shoved import carried, run, strip, travel_m, way
from tests.motion.push.test_making import world_of
from tests.support.actors import recorded


@pytest.fixture(scope="module")
def body():
    return jostle.load("builtin:average")


@pytest.fixture(scope="module")
def clips(body):
    return act(body, level=4), react(body, level=2)


def test_the_model_gives_the_published_shares():
    model = load_model().push
    for share, value in [
        (timing_share(model, -150), 0.5),
        (timing_share(model, 200, contact=False), 0.5),
        *((force_share(model, -n), v) for n, v in enumerate((0.82, 0.70, 0.35))),
        *((angle_share(model, d), v) for d, v in {0: 0.83, 22: 0.71, 45: 0.61, -67: 0.41}.items()),
    ]:
        assert (share.value, share.basis) == (pytest.approx(value), "published")
    assert force_share(model, 1.5).basis == "interpolated"
    assert timing_share(model, 300).basis == angle_share(model, 170).basis == "assumed"
    assert timing_share(model, timing_limit_ms(model, 0.3)).value == pytest.approx(0.3)


def test_a_users_model_may_give_one_table(tmp_path):
    file = tmp_path / "model.yaml"
    file.write_text(model_text())
    assert load_model(file) == load_model()
    points = "    - {at: 0, share: 1, basis: measured}\n    - {at: 50, share: 0, basis: measured}\n"
    file.write_text(f"version: 1\npush:\n  angle:\n    points:\n{points}")
    model = load_model(file).push
    assert angle_share(model, 25).value == 0.5
    assert model.force == load_model().push.force
    file.write_text(f"version: 1\npush:\n  angle:\n    points:\n{points}{points}")
    with pytest.raises(jostle.JostleError, match=r"line 7: push.angle.points\[2\].at"):
        load_model(file)


def test_advice_follows_the_case():
    def said(**case):
        plain = {"timing_ms": 0, "mismatch": 0, "angle_deg": 0, "level": 3, "direction_deg": 0}
        return " ".join(advice_for(**{**plain, "hand": "right", "contact": True, **case}))

    assert said() == ""
    assert "light pushes" in said(timing_ms=200, level=1)
    assert "light pushes" not in said(timing_ms=-200, level=1)
    assert "from the front" in said(timing_ms=-200, direction_deg=180)
    assert "forgiven" not in said(timing_ms=-200, direction_deg=180, level=5)
    assert "over-reaction" in said(mismatch=-1)
    assert "off the centre" in said(direction_deg=67)
    assert "veers outward" in said(angle_deg=-30)
    assert "veers inward" in said(angle_deg=-30, hand="left")


@pytest.mark.parametrize(("late_s", "veer"), [(0.0, 0), (0.3, -40), (-0.2, 25)])
def test_a_scene_that_pair_did_not_make(body, late_s, veer):
    """A hand gathers speed along +Z until it is stopped dead at 1 s."""
    times = np.arange(300) / 120
    drive = np.clip((times - 0.75) / 0.25, 0, 1) ** 2
    bend = np.outer(np.arccos(0.4 + 0.5 * drive), [0, 1, 0])
    turns = {"rightUpperArm": np.array([0, np.pi / 2, 0]) - bend, "rightLowerArm": 2 * bend}
    pusher = carried(body, np.zeros((300, 3)), 120, turns=turns)
    path = np.outer(travel_m(times, 1.77, start_s=1 + late_s), way(veer)) + np.array([-0.2, 0, 0.7])
    got = judge_push(Scene("s", {"b": carried(body, path, 120), "a": pusher}))
    assert (got.pusher, got.target, got.level_estimated) == ("a", "b", True)
    assert got.timing_ms == pytest.approx(1000 * late_s, abs=25)
    assert got.angle_deg == pytest.approx(veer, abs=8)


@pytest.mark.parametrize(("slowing_s", "late_s"), [(0.08, 0.0), (0.16, 0.2), (0.12, -0.2)])
def test_a_hand_that_slows_on_its_way_is_timed_by_its_landing(body, slowing_s, late_s):
    """It lands at 1 s with 40% of its speed, on a back that is put at its fingertips."""
    times = np.arange(240) / 120
    drive = np.cumsum(np.interp(times, [0.65, 1 - slowing_s, 1], [0, 1, 0.4], right=0))
    bend = np.outer(np.arccos(0.3 + 0.65 * drive / drive[-1]), [0, 1, 0])
    turns = {
        "rightUpperArm": np.array([0, np.pi / 2, 0]) - bend,
        "rightLowerArm": 2 * bend,
        "rightHand": -bend,
    }
    pusher = carried(body, np.zeros((240, 3)), 120, turns=turns)
    skin = skin_of(body)
    hand = skin.posed(world_of(pusher)[120])[skin.parts == Part.RIGHT_HAND]
    tip, rest = hand[hand[:, 2].argmax()], skin.posed(world_of(pusher)[0])
    back = rest[(skin.parts == Part.TORSO) & (np.hypot(rest[:, 0], rest[:, 1] - tip[1]) < 0.04)]
    stands = np.array([tip[0], 0, tip[2] - back[:, 2].min()])
    path = np.outer(travel_m(times, 1.77, start_s=1 + late_s), way(0)) + stands
    got = judge_push(Scene("s", {"a": pusher, "b": carried(body, path, 120)}))
    assert got.timing_ms == pytest.approx(1000 * late_s, abs=25)


@pytest.mark.parametrize(
    ("ms", "deg", "contact"), [(450, -67, True), (-450, 67, True), (-450, -67, False)]
)
def test_injected_errors_are_recovered_from_a_bare_file(clips, tmp_path, ms, deg, contact):
    file = tmp_path / "scene.glb"
    save_scene(pair(*clips, delay_ms=ms, angle_deg=deg, contact=contact), file)
    strip(file)
    got = judge_push(load_scene(file), level=4)
    assert got.contact == contact
    assert got.timing_ms == pytest.approx(ms, abs=25)
    assert got.angle_deg == pytest.approx(deg, abs=8)
    assert got.level_mismatch == pytest.approx(-2, abs=0.5)


def test_check_reports_a_push(clips, tmp_path, capsys):
    file, page = tmp_path / "scene.glb", tmp_path / "report.html"
    save_scene(pair(*clips, delay_ms=300), file)
    status, out, _ = run(capsys, "check", file, "--json", "--report", page)
    values = json.loads(out)
    assert status == 1
    assert values["measures"]["timing_ms"] == pytest.approx(300, abs=25)
    found = {each["rule"]: each for each in values["findings"]}
    assert found["push_timing"]["character"] == "target"
    assert "sooner" in found["push_timing"]["remedy"]
    assert "push_angle" not in found
    assert found["push_force"]["level"] == "error"
    assert not values["push"]["level_estimated"]
    assert values["push"]["shares"]["force"] == pytest.approx(0.35, abs=0.03)
    assert [each["character"] for each in values["clips"]] == ["pusher", "target"]
    assert "accept the timing" in page.read_text()


def test_a_push_that_is_aimed_elsewhere_is_none(body, clips):
    times = np.arange(180) / 60
    path = np.outer(travel_m(times, 1.77, start_s=1.25), way(0)) + np.array([1.5, 0, 1])
    assert judge_push(Scene("s", {"a": clips[0], "b": carried(body, path, 60)})) is None
    assert judge_push(Scene("s", {"a": clips[0], "b": replace(body, clips={})})) is None


@pytest.mark.parametrize(
    "takes",
    [
        ("18_01_handshake", "19_01_handshake"),
        ("60_10_salsa", "61_10_salsa"),
        ("18_03_pull_resist", "19_03_pull_resist"),
    ],
)
def test_a_duet_is_no_push(data, takes):
    files = (
        data / f"motions/cmu_{take}_{part}.bvh" for take, part in zip(takes, "ab", strict=True)
    )
    assert judge_push(load_scene(*files)) is None


def test_a_hand_that_is_raised_and_touches_nothing_pushes_nobody(body, clips):
    thumb = jostle.Activity(gestures=[jostle.Gesture("thumbs_up")])
    actor = jostle.Actor(body, at=(0.15, 0, -1.0))
    approving = recorded(actor, 1.3, lambda _, time_s: thumb if time_s > 0.4 else None)
    assert judge_push(Scene("near", {"a": approving, "b": clips[1]})) is None


@pytest.mark.parametrize("stays", [False, True])
def test_a_hand_that_stays_on_its_target_is_no_push(body, stays):
    times = np.arange(180) / 60
    bend = np.outer(np.interp(times, [0.7, 1.0], [1.0, 0.1]), [0, 1, 0])
    turns = {"rightUpperArm": [0, np.pi / 2, 0] - bend, "rightLowerArm": 2 * bend}
    path = np.outer(travel_m(times, 1.2, start_s=1.0), way(0))
    follows = np.outer(travel_m(times, 1.2, start_s=1.1), way(0)) * stays
    cast = (
        carried(body, follows, 60, turns=turns),
        carried(body, path + np.array([-0.15, 0, 0.75]), 60),
    )
    assert (judge_push(Scene("s", dict(zip("ab", cast, strict=True)))) is None) == stays


def test_a_push_that_lands_is_found_beside_a_quicker_gesture(body):
    cast = pair(act(body, level=1), react(body, level=1)).cast
    pushing = jostle.Activity(playing=jostle.Playing(cast["pusher"], placed=True))

    def script(_, time_s):
        throw = jostle.Gesture("throw", resolves_in_s=3.6 - time_s)
        return pushing if time_s < 2.2 else jostle.Activity(gestures=[throw] * (time_s > 2.6))

    busy = recorded(body, 4.0, script)
    push = judge_push(Scene("long", {"pusher": busy, "target": cast["target"]}))
    assert (push.pusher, push.timing_ms) == ("pusher", pytest.approx(0.0, abs=40.0))
