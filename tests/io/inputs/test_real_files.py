"""Real files beyond the mapping tests': FBX, VRMA, compressed glTF, and what is no humanoid."""

import pytest

import jostle
from jostle._body.mapping.detect import detect_character
from jostle._body.mapping.findings import Overrides
from jostle._body.roles import REQUIRED
from tests.body.mapping.disguise import disguised
from tests.io.inputs.untidy import MM, gap_m
from tests.support.bodies import bone_errors_deg, joints

pytestmark = pytest.mark.filterwarnings("ignore::jostle.JostleWarning")


@pytest.mark.parametrize(
    ("file", "height_m", "hips", "hand", "moves"),
    [
        ("characters/kenney_large_male.fbx", 3.1, "Hips", "LeftHand", False),
        ("characters/kenney_small.fbx", 3.6, "Hips", "LeftHand", False),
        ("characters/rocketbox_male_biped.fbx", 1.8, "Bip01 Pelvis", "Bip01 L Hand", False),
        ("formats/cmu_19_01_ascii_fbx6.fbx", 1.7, "hip", "lHand", True),
        ("formats/kenney_punch_binary.fbx", 3.7, "Hips", "LeftHand", True),
        ("formats/m2m_male_draco.glb", 1.8, "pelvis", "hand_l", False),
        (
            "formats/maya_humanik_ascii_7400.fbx",
            1.8,
            "Character1_Hips",
            "Character1_LeftHand",
            False,
        ),
        ("formats/pab_crossarms.fbx", 1.8, "Pelvis", "Lefthand", True),
        ("formats/pab_hand.fbx", 1.8, "Pelvis", "Lefthand", False),
        ("formats/three_vrm_test.vrma", 1.7, "hips", "leftHand", True),
        ("formats/valid_avatar_meshopt.glb", 1.7, "Hips", "LeftHand", False),
    ],
)
def test_it_plays_its_part_with_no_options(data, clean, file, height_m, hips, hand, moves):
    loaded = jostle.load(data / file)
    humanoid = loaded.humanoid
    assert humanoid.height_m == pytest.approx(height_m, abs=0.1)
    assert [loaded.skeleton.names[humanoid.roles[r]] for r in ("hips", "leftHand")] == [hips, hand]
    motion, character = (loaded, clean.character) if moves else (clean.motion, loaded)
    result = jostle.retarget(motion, character, method="direct").character
    assert bone_errors_deg(motion, result).mean() < 1


@pytest.mark.parametrize("file", ["rocketbox_male_biped.fbx", "kenney_small.fbx"])
@pytest.mark.parametrize("rename", [False, True])
def test_roles_do_not_hang_on_names_or_joint_order(data, file, rename):
    loaded = jostle.load(data / "characters" / file)
    changed, _, index, _ = disguised(loaded, {}, 0, rename=rename)
    roles = loaded.humanoid.roles
    shown = {r: index[j] for r, j in roles.items() if not (rename and r.endswith(("Eye", "jaw")))}
    assert detect_character(changed, {}, Overrides()).humanoid.roles == shown


def test_an_fbx_and_the_bvh_made_from_it_give_one_result(data, clean):
    files = ("formats/cmu_18_01_ascii_fbx6.fbx", "motions/cmu_18_01_handshake_a.bvh")
    results = (jostle.retarget(jostle.load(data / file), clean.character) for file in files)
    assert gap_m(*(joints(result.character, *REQUIRED) for result in results)) < 10 * MM


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("cmu_02_01_walk.c3d", "markers and no skeleton; solve"),
        ("cubicspline_interpolation.gltf", "no two arms and two legs"),
        ("morph_cube.glb", "no two arms and two legs"),
    ],
)
def test_what_is_no_humanoid_is_told_so(data, clean, file, cause):
    with pytest.raises(jostle.NotHumanoidError, match=f"{file}: .*{cause}"):
        jostle.retarget(jostle.load(data / "formats" / file), clean.character)
