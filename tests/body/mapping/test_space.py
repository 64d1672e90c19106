"""Units, axes, floor and first frame, through `load`."""

from dataclasses import replace

import numpy as np
import pytest

from jostle import load
from jostle._body.floor import floor_height
from jostle._body.mannequin import PRESETS, mannequin
from jostle._body.mapping.detect import detect_character
from jostle._body.mapping.findings import Overrides
from jostle._body.mapping.space import UNITS, character_units, performer_units
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.detection import detect_humanoid
from jostle._io.performer import as_performer
from jostle._io.read import read
from tests.body.mapping import rigs

CHARACTER, ENDS, INDEX = rigs.build(rigs.parts(()))
SKELETON = CHARACTER.skeleton
MOTION = rigs.exercise(SKELETON, INDEX)
Z_UP = (90, 0, 0)


def moved(motion, turn_deg=(0, 0, 0), shift=(0, 0, 0)):
    turn = quat.from_rotvec(np.radians(turn_deg))
    translations, rotations = motion.translations.copy(), motion.rotations.copy()
    translations[..., 0, :] = quat.rotate(turn, translations[..., 0, :] + shift)
    rotations[..., 0, :] = quat.multiply(turn, rotations[..., 0, :])
    return Pose(translations, rotations)


def write(folder, motion, rest_deg=(0, 0, 0), scale=100.0):
    rig = rigs.rezeroed(SKELETON, ENDS, motion, moved(SKELETON.rest, rest_deg))
    return rigs.write_bvh(folder / "take.bvh", *rig, scale)


def positions(character):
    (clip,) = character.clips.values()
    return forward_kinematics(character.skeleton, poses(character.skeleton, clip)).translations


def assert_plays(character, motion, within_m=0.002):
    expected = forward_kinematics(SKELETON, motion).translations
    assert positions(character) == pytest.approx(expected, abs=within_m)


@pytest.mark.parametrize("unit", UNITS)
def test_every_unit_comes_out_in_metres(tmp_path, unit):
    assert_plays(load(write(tmp_path, MOTION, scale=1 / UNITS[unit])), MOTION)


def test_an_unknown_unit_is_admitted():
    found = performer_units(12.0)
    assert (12.0 * found.value, found.confidence) == (pytest.approx(1.7), "low")


@pytest.mark.parametrize(("height", "unit"), [(0.4, 1), (4.2, 1), (180, 0.01), (1800, 0.001)])
def test_a_character_keeps_its_size_unless_that_is_absurd(height, unit):
    assert character_units(height).value == unit


@pytest.mark.parametrize(
    ("rest", "turn"),
    [(Z_UP, Z_UP), ((0, 0, 0), Z_UP), (Z_UP, (0, 0, 0)), ((0, 180, 0),) * 2, ((0, 90, 0),) * 2],
)
@pytest.mark.parametrize("floor_m", [0.0, -0.9, 0.5])
def test_any_axes_and_floor_come_out_the_same_and_are_never_recentred(
    tmp_path, rest, turn, floor_m
):
    path = write(tmp_path, moved(MOTION, turn, (2, floor_m, -3)), rest)
    character = load(path)
    assert_plays(character, moved(MOTION, shift=(2, 0, -3)), 0.005)
    assert floor_height(character, *character.clips.values()) == pytest.approx(0, abs=0.001)


def test_a_take_spent_lying_down_is_not_stood_up(tmp_path):
    flat = rigs.stacked([rigs.posed(SKELETON, INDEX, {"UpperArm": (0, 0, -n)}) for n in range(20)])
    lying = moved(flat, (-90, 0, 0), (0, 0, 0.1))
    assert_plays(load(write(tmp_path, lying)), lying, 0.01)


def test_an_inserted_tpose_neither_plays_nor_sets_the_floor(tmp_path):
    frames = [moved(SKELETON.rest, shift=(0, -1.5, 0)), *(MOTION[n] for n in range(40))]
    character, found = detect_humanoid(read(write(tmp_path, rigs.stacked(frames))))
    assert found.rest_pose.basis == "frame 0"
    assert_plays(character, MOTION)


def test_a_take_that_really_starts_in_a_tpose_keeps_it(tmp_path):
    frames = [rigs.posed(SKELETON, INDEX, {"UpperArm": (0, 0, -9 * n)}) for n in range(9)]
    assert len(positions(load(write(tmp_path, rigs.stacked(frames))))) == 9


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return load(write(tmp_path_factory.mktemp("bare"), MOTION))


def test_the_floor_is_under_a_jumper_and_at_the_foot_of_stairs(bare):
    phase = np.linspace(0, 4 * np.pi, 40)
    for rise in (0.5 * np.maximum(np.sin(phase) + 0.6, 0), 0.17 * (np.arange(40) // 8)):
        clip = rigs.take(SKELETON, moved(MOTION, shift=np.outer(rise + 0.3, (0, 1, 0))))
        assert floor_height(bare, clip) == pytest.approx(0.3, abs=0.005)


def test_the_floor_is_under_a_crawler(bare):
    turns = {"hips": (90, 0, 0), "UpperLeg": (-90, 0, 0), "LowerLeg": (95, 0, 0)}
    pose = rigs.posed(SKELETON, INDEX, turns | {"Foot": (60, 0, 0), "UpperArm": (0, -45, 0)})
    knee_m = forward_kinematics(SKELETON, pose).translations[INDEX["leftLowerLeg"], 1]
    clip = rigs.take(bare.skeleton, rigs.stacked([pose] * 10))
    assert floor_height(bare, clip) == pytest.approx(knee_m - 0.05, abs=0.02)


@pytest.mark.parametrize(
    ("turn", "rise_m", "floor_m"),
    [((0, 0, 0), 0.01, 0.0), ((90, 0, 0), -0.6, 0.0), ((0, 0, 0), 0.8, 0.8)],
    ids=["nearly on it", "swimming", "standing elsewhere"],
)
def test_a_skinned_clip_is_on_zero_unless_it_plainly_stands_elsewhere(turn, rise_m, floor_m):
    body = mannequin(PRESETS["average"])
    pose = moved(body.humanoid.tpose, turn)
    clip = rigs.take(body.skeleton, rigs.stacked([moved(pose, shift=(0, rise_m, 0))] * 5))
    assert floor_height(body, clip) == pytest.approx(floor_m, abs=1e-4)
    stated = replace(body, humanoid=replace(body.humanoid, floor_m=2.0))
    assert floor_height(stated, clip) == 2.0


@pytest.mark.parametrize("clip_deg", [Z_UP, (0, 0, 0)])
def test_a_z_up_model_is_stood_up_to_be_read_unless_its_clip_is_upright(clip_deg):
    lying = replace(SKELETON, rest=moved(SKELETON.rest, Z_UP))
    model = replace(
        CHARACTER, skeleton=lying, clips={"a": rigs.take(lying, moved(MOTION, clip_deg))}
    )
    model = replace(model, humanoid=detect_character(model, {}, Overrides()).humanoid)
    assert_plays(as_performer(model, "a"), MOTION)


def test_a_floor_that_the_body_mostly_hangs_above_is_doubted(tmp_path):
    rise = np.outer(0.5 * (np.arange(40) > 10), (0, 1, 0))
    floor = detect_humanoid(read(write(tmp_path, moved(MOTION, shift=rise))))[1].floor
    assert (floor.value, floor.confidence) == (pytest.approx(0, abs=1e-6), "medium")
