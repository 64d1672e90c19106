"""Real mocap and characters, as they are and disguised."""

import numpy as np
import pytest

from jostle import load
from jostle._body.floor import floor_height
from jostle._body.mapping.detect import detect_capture, detect_character
from jostle._body.mapping.findings import Overrides
from jostle._body.mapping.geometry import AXES, Y, about, arc, nearest_axis
from jostle._body.roles import LIMB_BONES
from jostle._core import quat
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import transformed
from jostle._io.detection import detect_humanoid
from jostle._io.origin import end_sites
from jostle._io.read import read
from tests.body.mapping.disguise import disguised, tpose_gaps_deg


@pytest.fixture(scope="module")
def humanoids(data):
    paths = [*data.glob("motions/*.bvh"), *data.glob("characters/*.[gv][lr][bm]")]
    return [
        (path, *detect_humanoid(read(path)))
        for path in sorted(paths)
        if "nonhumanoid" not in path.name
    ]


def test_every_file_stands_in_a_tpose_on_its_floor(humanoids):
    for path, character, _ in humanoids:
        humanoid = character.humanoid
        at = forward_kinematics(character.skeleton, humanoid.tpose).translations
        for start, end in LIMB_BONES:
            along = (0, -1, 0) if "Leg" in start else (1 if "left" in start else -1, 0, 0)
            bone = quat.unit(at[humanoid.roles[end]] - at[humanoid.roles[start]])
            assert bone == pytest.approx(along, abs=1e-4), (path.name, start)
        assert character.meshes or 1.5 < humanoid.height_m < 1.9, path.name
        for clip in character.clips.values():
            assert abs(floor_height(character, clip)) < 0.01, path.name


def test_every_file_maps_the_same_in_disguise(humanoids):
    for seed, (path, _, found) in enumerate(humanoids):
        raw = read(path)
        changed, ends, index, axes = disguised(raw, end_sites(raw), seed)
        turn = arc(Y, list(AXES.values())[seed % 6]) @ about(Y, 90 * seed)
        changed = transformed(changed, scale=100, turn=quat.from_matrix(turn))
        if raw.meshes:
            again = detect_character(changed, {}, Overrides())
        else:
            ends = {joint: 100 * end for joint, end in ends.items()}
            again = detect_capture(changed, *changed.clips.values(), ends, Overrides())
        # Shape cannot tell eyes, nor whether the last of three fingers is the ring or the little.
        vague = ("Eye", "jaw", *(("Little",) if "leftRingDistal" not in found.roles else ()))
        roles = {r: j for r, j in found.humanoid.roles.items() if not any(v in r for v in vague)}
        assert {r: index[j] for r, j in roles.items()}.items() <= again.humanoid.roles.items(), path
        assert again.up.value == nearest_axis(turn @ AXES[found.up.value]), path.name
        assert again.skip_first_frame.value == found.skip_first_frame.value, path.name
        gaps = tpose_gaps_deg(raw, found.humanoid, changed, again.humanoid, index, axes)
        # With no human rest and no anatomical axes, the trunk's neutral is only the take's mean.
        if found.rest_pose.value == "none":
            gaps = {start: gaps[start] for start, _ in LIMB_BONES}
        assert max(gaps.values()) < 4, path.name


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("characters/kaykit_barbarian_chibi.glb", {"leftHand": "wrist.l", "head": "head"}),
        (
            "characters/makehuman_fat_male.glb",
            {"leftUpperArm": "upperarm01.L", "leftIndexProximal": "finger2-1.L", "leftToes": None},
        ),
        ("motions/cmu_02_03_run.bvh", {"leftHand": "LeftFingerBase", "leftIndexProximal": None}),
        ("motions/cmu_131_01_3dsmax_names.bvh", {"leftUpperArm": "LeftShoulder"}),
        ("motions/makehuman_walk_zup.bvh", {"hips": "Root", "leftShoulder": "Clavicle_L"}),
        (
            "motions/soma_pick_up.bvh",
            {"hips": "Hips", "leftUpperLeg": "LeftLeg", "leftIndexProximal": "LeftHandIndex2"},
        ),
    ],
)
def test_misleading_names(data, file, expected):
    character = load(data / file)
    named = {role: character.skeleton.names[j] for role, j in character.humanoid.roles.items()}
    assert {role: named.get(role) for role in expected} == expected


def test_two_takes_of_one_capture_share_their_space(data):
    paths = [data / "motions" / f"cmu_{n}.bvh" for n in ("18_01_handshake_a", "19_01_handshake_b")]
    for path in paths:
        (raw,), (clip,) = read(path).clips.values(), load(path).clips.values()
        assert np.allclose(clip.translations[:, 0], raw.translations[1:, 0] / 100, atol=0.02)


def test_the_fox_is_refused_and_the_giant_bunny_keeps_its_size(data):
    assert "quadruped" in load(data / "characters/fox_nonhumanoid.glb")._refusal
    assert load(data / "characters/m2m_bunny.glb").humanoid.height_m == pytest.approx(4.2, abs=0.1)
