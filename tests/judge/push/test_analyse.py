import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import jostle
from jostle._api.push_react import react
from jostle._body.mass import centre_of_mass, mass_model
from jostle._core.clip import poses
from jostle._core.scene import Scene, played
from jostle._core.skeleton import forward_kinematics
from jostle._judge.push import levels
from jostle._judge.push.analyse import analyse
from tests.io.test_c3d import c3d
from tests.motion.push.shoved import FORCES, carried, run, toppled, travel_m, way

FPS = 60
TIMES = np.arange(2 * FPS) / FPS


@pytest.fixture(scope="module")
def body():
    return jostle.load("builtin:average")


def pushed(body, speed=1.5, heading=0.0, facing=0.0, **shape):
    return carried(body, np.outer(travel_m(TIMES, speed, **shape), way(heading)), FPS, facing)


def test_levels_are_the_papers_for_an_adult_and_keep_the_froude_number():
    assert [round(levels.impulse_of_level(n)) for n in range(1, 6)] == [47, 88, 133, 164, 207]
    assert levels.speed_of_level(3, 0.23) == pytest.approx(levels.speed_of_level(3) / 2)
    for level in (0.2, 2.5, 7.0):
        assert levels.level_of_speed(levels.speed_of_level(level, 0.5), 0.5) == pytest.approx(level)


@pytest.mark.parametrize(("sex", "row"), [("male", 0), ("female", 1)])
def test_an_arm_moves_the_centre_of_mass_by_de_levas_figures(body, sex, row):
    masses, centres = [
        ((2.71, 1.62, 0.61), (0.5772, 0.4574, 0.79)),
        ((2.55, 1.38, 0.56), (0.5754, 0.4559, 0.7474)),
    ][row]
    turns = {"leftUpperArm": np.array([[0, 0, 0], [0, -np.pi / 2, 0]])}
    clip = played(carried(body, np.zeros((2, 3)), FPS, turns=turns))
    world = forward_kinematics(body.skeleton, poses(body.skeleton, clip))
    joints = [body.humanoid.roles[f"left{bone}"] for bone in ("UpperArm", "LowerArm", "Hand")]
    starts = world.translations[0, joints, 0] - world.translations[0, joints[0], 0]
    lengths = np.append(np.diff(starts), 0.05 * 1.75)
    before, after = centre_of_mass(mass_model(body, sex), world)
    expected = np.dot(masses, starts + lengths * centres) / 100
    assert after[2] - before[2] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("force", FORCES)
@pytest.mark.parametrize(("speed", "heading", "facing"), [(0.63, 0, 0), (2.76, 130, 40)])
def test_a_known_impulse_is_found_within_two_percent(body, force, speed, heading, facing):
    found = analyse(pushed(body, speed, heading, facing, force=force), mass_kg=80)
    assert found.impulse_ns == pytest.approx(80 * speed, rel=0.02)
    assert found.direction_deg == pytest.approx(heading - facing, abs=1)
    assert found.start_s == pytest.approx(0.5, abs=0.025)
    if force != "long-tailed":  # which has no plain end
        assert found.end_s == pytest.approx(0.8, abs=0.025)


def test_mass_changes_the_impulse_and_not_the_level(body):
    take = pushed(body, 133 / 75)
    assert analyse(take).impulse_ns == pytest.approx(133, rel=0.01)
    assert analyse(take, mass_kg=50).level == analyse(take).level == pytest.approx(3, abs=0.02)


def test_a_very_light_push_along_the_feet_is_found(body):
    assert analyse(pushed(body, 0.6, 150, length_s=0.3)).impulse_ns == pytest.approx(45, rel=0.02)


def test_an_ideal_impulse_is_a_push(body):
    path = np.outer(1.2 * np.maximum(TIMES - 0.5, 0), way(0))
    assert analyse(carried(body, path, FPS)).impulse_ns == pytest.approx(90, rel=0.02)


@pytest.mark.parametrize("heading", [0, 90, 180])
def test_a_walkers_own_speed_is_not_counted(body, heading):
    walk = np.outer(1.3 * TIMES + 0.008 * np.sin(11 * TIMES), way(0))
    push = np.outer(travel_m(TIMES, 1.2, start_s=0.9), way(heading))
    found = analyse(carried(body, walk + push, FPS))
    assert found.impulse_ns == pytest.approx(90, rel=0.15)
    assert abs(levels.wrapped_deg(found.direction_deg - heading)) < 10
    assert not analyse(carried(body, walk, FPS)).found


@pytest.mark.parametrize("heading", [0, 180])
def test_a_very_light_push_is_told_from_a_walks_own_surges(body, heading):
    times = np.arange(4 * FPS) / FPS
    walk = np.outer(1.3 * times + 0.014 * np.sin(4 * np.pi * times / 1.1), way(0))
    walk += np.outer(0.02 * np.sin(2 * np.pi * times / 1.1), way(90))
    push = np.outer(travel_m(times, 0.63, start_s=2.2, length_s=0.2, braking=1.0), way(heading))
    found = analyse(carried(body, walk + push, FPS))
    assert found.impulse_ns == pytest.approx(47, rel=0.1)
    assert found.start_s == pytest.approx(2.2, abs=0.025)
    assert not analyse(carried(body, walk, FPS)).found


@pytest.mark.parametrize(("seed", "lead_s"), [(100, 0), (101, 0), (102, 0), (103, 0), (104, 0.8)])
def test_a_simulated_light_push_is_its_jolt_and_not_the_faster_step(body, seed, lead_s):
    take, speed, heading = toppled(body, seed, lead_s)
    found = analyse(take)
    assert found.start_s == pytest.approx(lead_s, abs=0.03)
    assert found.impulse_ns == pytest.approx(75 * speed, rel=0.25)
    assert abs(levels.wrapped_deg(found.direction_deg - heading)) < 12


@pytest.mark.parametrize(
    "take",
    [
        "motions/cmu_104_13_stumble_walk.bvh",
        "motions/cmu_90_18_rug_pull_fall.bvh",
        "motions/cmu_143_35_macarena.bvh",
        "world/cmu_143_11_pick_up_box.fbx",
        "world/cmu_143_17_stairs_over.fbx",
        "world/cmu_22_18_lean_on_stool_a.fbx",
    ],
)
def test_what_people_do_by_themselves_is_no_push(data, take):
    assert not analyse(jostle.load(data / take)).found


@pytest.mark.parametrize(("at_s", "heading"), [(1.0, 0), (1.7, 180)])
def test_a_very_light_push_is_found_early_in_a_real_walk(data, at_s, heading):
    walk = jostle.load(data / "motions/cmu_12_01_walk.bvh")
    found = analyse(react(walk, level=1, direction_deg=heading, at=at_s))
    assert found.start_s == pytest.approx(at_s, abs=0.05)
    assert found.level == pytest.approx(1, abs=0.4)
    assert abs(levels.wrapped_deg(found.direction_deg - heading)) < 20


def test_a_short_noisy_take_with_a_glitch(body):
    path = np.outer(travel_m(TIMES[:48], 1.8, start_s=0.15), way(180))
    path += np.random.default_rng(1).normal(0, 0.002, path.shape)
    path[38] += 0.2
    assert analyse(carried(body, path, FPS)).impulse_ns == pytest.approx(135, rel=0.05)


@pytest.mark.parametrize("frames", [1, 2, 5, 120])
def test_standing_still_is_no_push(body, frames):
    path = np.random.default_rng(2).normal(0, 0.002, (frames, 3))
    found = analyse(carried(body, path, FPS))
    assert not found.found
    assert found.impulse_ns is None
    assert found.notes


def hand_path():
    """It closes at 2 m/s, stays from 0.5 to 0.8 s, and is left behind."""
    return travel_m(np.minimum(TIMES, 0.8), 1.5) + 2 * np.minimum(TIMES - 0.5, 0)


@pytest.mark.parametrize("on", ["joints", "mesh"])
def test_the_contact_period_comes_from_the_hand(body, on):
    # Side on, with the outstretched left hand's fingertips at the target's back.
    pusher = carried(body, np.outer(hand_path() - 1.0, way(0)), FPS, -90)
    found = analyse(Scene("s", {"a": pusher, "b": pushed(body)}), on=on)
    assert (found.pusher, found.target, found.period) == ("a", "b", "contact")
    assert (found.start_s, found.end_s) == pytest.approx((0.5, 0.8), abs=0.035)
    assert found.impulse_ns == pytest.approx(112.5, rel=0.02)


@pytest.mark.parametrize("joiner", [":", "_"])
@pytest.mark.parametrize("names", [[], ["--hand-markers", "rfin", "--body-markers", "T10"]])
def test_contact_in_a_c3d_file(tmp_path, capsys, names, joiner):
    times = TIMES * FPS / 59.94
    still = {"LASI": (0.1, 1, 0), "RASI": (-0.1, 1, 0), "T10": (0, 1.3, -0.1)}
    target = np.array(list(still.values())) + np.outer(travel_m(times, 1.5), way(0))[:, None]
    arm = {"RFIN": (0, 1.3, -0.13), "RWRA": (0, 1.3, -0.2), "LASI": (0.1, 1, -0.8)}
    pusher = np.array(list(arm.values())) + np.outer(hand_path(), way(0))[:, None]
    labels = [who + joiner + label for who, own in (("T", still), ("S", arm)) for label in own]
    z_up_mm = np.concatenate([target, pusher], axis=1)[..., [0, 2, 1]] * [1000, -1000, 1000]
    file = tmp_path / "take.c3d"
    file.write_bytes(c3d(z_up_mm, LABELS=labels, Y_SCREEN=["+Z"]))
    found = json.loads(run(capsys, "push", "analyse", file, "--json", *names)[1])
    assert (found["pusher"], found["target"], found["period"]) == ("S", "T", "contact")
    assert (found["start_s"], found["end_s"]) == pytest.approx((0.5, 0.8), abs=0.035)
    assert found["impulse_ns"] == pytest.approx(112.5, rel=0.02)
    status, _, err = run(capsys, "push", "analyse", file, "--body-markers", "T11")
    assert (status, "no marker 'T11'" in err) == (2, True)


def test_the_command_on_a_nameless_skeleton(body, tmp_path, capsys):
    take = pushed(body, heading=90)
    nameless = replace(take.skeleton, names=tuple(f"j{n}" for n in range(len(take.skeleton))))
    file = tmp_path / "take&.bvh"
    jostle.save(replace(take, skeleton=nameless, meshes=()), file)
    status, out, _ = run(capsys, "push", "analyse", file, "--json", "--plot", tmp_path / "a.svg")
    values = json.loads(out)
    assert status == 0
    assert values["impulse_ns"] == pytest.approx(112.5, rel=0.02)
    assert values["direction_deg"] == pytest.approx(90, abs=1)
    assert "take&: a " in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    _, out, _ = run(capsys, "push", "analyse", file, "--plot", tmp_path / "a.png")
    assert "from its right" in out
    with Image.open(tmp_path / "a.png") as picture:
        assert (0, 114, 178, 255) in {colour for _, colour in picture.getcolors(1 << 16)}
    for bad in (
        ["--mass", "0"],
        ["--plot", "a.jpg"],
        ["--start", "1"],
        ["--pushed", "x"],
        ["--source", file],
    ):
        status, out, err = run(capsys, "push", "analyse", file, *bad)
        assert (status, out, err.count("\n")) == (2, "", 1)


def test_real_files(data):
    library = jostle.load(data / "characters/quaternius_mannequin_anims.glb")
    for clip in ("Hit_Chest", "Hit_Head"):
        hit = analyse(library, clip=clip)
        assert abs(hit.direction_deg) > 150
        assert hit.level < 1
    assert not analyse(library, clip="Walk_Loop").found
    for file in ("motions/cmu_12_01_walk.bvh", "formats/cmu_02_01_walk.c3d"):
        assert not analyse(jostle.load(data / file)).found
