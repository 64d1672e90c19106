from dataclasses import replace

import igl
import numpy as np
import pytest

from jostle import load, save
from jostle._body.mannequin import PRESETS, Look, Shape, dress, mannequin
from jostle._body.mannequin.rig import whole_skin
from jostle._body.parts import Part, skin_of
from jostle._body.roles import LIMB_BONES, REQUIRED
from jostle._core import quat
from jostle._core.errors import NotHumanoidError
from jostle._core.skeleton import Pose, forward_kinematics, local_pose
from jostle._core.skinning import skin
from tests.body.mannequin.surfaces import crossing_triangles

AVERAGE = mannequin()


def bare(character=AVERAGE, keep=lambda role: True, **changes):
    humanoid = character.humanoid
    roles = {role: joint for role, joint in humanoid.roles.items() if keep(role)}
    tips = {role: tip for role, tip in humanoid.tips.items() if keep(role)}
    humanoid = replace(humanoid, **{"roles": roles, "tips": tips, **changes})
    return replace(character, meshes=(), humanoid=humanoid)


def assert_fits(character):
    mesh, humanoid = character.meshes[0], character.humanoid
    world = forward_kinematics(character.skeleton, humanoid.tpose)
    points = skin(mesh, world)
    joints = [humanoid.roles[role] for bone in LIMB_BONES for role in bone]
    assert igl.winding_number(points, mesh.triangles, world.translations[joints]).min() > 0.99
    assert points[:, 1].min() == pytest.approx(0, abs=1e-6)
    assert points[:, 1].max() == pytest.approx(humanoid.height_m, rel=0.01)
    assert set(skin_of(character).parts) == set(Part)
    hand = points[skin_of(character).parts == Part.LEFT_HAND]
    assert 0.08 < np.linalg.norm(np.ptp(hand, axis=0)) / humanoid.height_m < 0.2


def test_the_mannequins_own_skeleton_gets_its_own_skin_back():
    clothed = whole_skin(AVERAGE)
    points = whole_skin(dress(bare(), look=Look())).positions
    assert (
        igl.point_mesh_squared_distance(points, clothed.positions, clothed.triangles)[0].max()
        < 0.01**2
    )


def test_only_a_look_adds_clothes_and_a_face():
    assert [mesh.name for mesh in dress(bare()).meshes] == ["body"]
    meshes = dress(bare(keep=lambda role: role in REQUIRED), look=Look()).meshes
    assert [mesh.name for mesh in meshes] == [mesh.name for mesh in AVERAGE.meshes]
    assert {m.bind_joints[0] for m in meshes if m.rigid} == {AVERAGE.humanoid.roles["head"]}


@pytest.mark.parametrize("preset", ["child", "giant", "thin"])
def test_other_proportions_are_followed(preset):
    assert_fits(dress(bare(mannequin(PRESETS[preset]))))


def test_the_shape_gives_the_flesh():
    slim, stout = (dress(bare(), Shape(belly=belly)).meshes[0].positions for belly in (1.0, 1.5))
    assert (stout - slim)[:, 2].max() == pytest.approx(0.085, abs=0.01)


@pytest.mark.parametrize(
    "keep",
    [
        lambda role: role in REQUIRED,
        lambda role: "Distal" not in role,
        lambda role: role in REQUIRED or "Index" in role or role.endswith("ThumbProximal"),
        lambda role: "Metacarpal" not in role,
    ],
    ids=["required only", "two-joint fingers", "one finger", "two-joint thumb"],
)
def test_parts_without_joints_are_still_there(keep):
    character = dress(bare(keep=keep))
    assert_fits(character)
    mesh, roles = character.meshes[0], character.humanoid.roles
    assert len(crossing_triangles(mesh.positions, mesh.triangles)) == 0
    assert set(skin_of(character).joints[mesh.positions[:, 0] > 0.75]) <= set(roles.values())


def test_wild_end_sites_do_not_stretch_the_fingers():
    tips = dict.fromkeys(AVERAGE.humanoid.tips, np.array([0.0, -1.0, 0.0]))
    assert_fits(dress(bare(tips=tips)))


def test_bone_rolls_make_no_difference():
    world = forward_kinematics(AVERAGE.skeleton, AVERAGE.skeleton.rest)
    rolls = quat.unit(np.random.default_rng(1).normal(size=world.rotations.shape))
    rolled = Pose(world.translations, rolls)
    roles = AVERAGE.humanoid.roles
    tips = {
        role: quat.rotate(quat.inverse(rolls[roles[role]]), tip)
        for role, tip in AVERAGE.humanoid.tips.items()
    }
    mesh = dress(bare(tpose=local_pose(AVERAGE.skeleton, rolled), tips=tips)).meshes[0]
    assert skin(mesh, rolled) == pytest.approx(dress(bare()).meshes[0].positions, abs=1e-6)


def test_a_skeleton_that_is_no_humanoid_is_refused():
    with pytest.raises(NotHumanoidError):
        dress(replace(AVERAGE, humanoid=None))


@pytest.mark.parametrize(
    "name",
    [
        "cmu_12_01_walk",
        "cmu_18_01_rawnames_solo",
        "cmu_131_01_3dsmax_names",
        "fair_wave_zup",
        "makehuman_walk_zup",
        "rokoko_dance",
        "sign_isl_thanks_fingers",
        "soma_pick_up",
    ],
)
def test_real_skeletons(data, name):
    assert_fits(dress(load(data / "motions" / f"{name}.bvh")))


def test_a_cartoons_skeleton_gets_a_big_head_and_not_a_long_neck():
    usual = bare()
    tall = replace(usual.humanoid, height_m=usual.humanoid.height_m + 0.6)
    widths = []
    for character in (usual, replace(usual, humanoid=tall)):
        points = dress(character).meshes[0].positions
        widths.append(np.ptp(points[points[:, 1] > AVERAGE.humanoid.height_m - 0.15, 0]))
    assert widths[1] > 2.5 * widths[0]


def test_a_skeletons_eyes_say_where_its_face_is(tmp_path):
    """Some rigs put the head's joint low and far back, and end the skull at the eyes."""
    roles, rest = AVERAGE.humanoid.roles, AVERAGE.skeleton.rest
    shift, offsets = np.array([0.0, 0.04, 0.025]), rest.translations.copy()
    offsets[roles["head"]] -= shift
    offsets[AVERAGE.skeleton.parents == roles["head"]] += shift
    offsets[AVERAGE.skeleton.names.index("headTip")] = (0.0, 0.01, 0.0)
    skeleton = replace(AVERAGE.skeleton, rest=Pose(offsets, rest.rotations))
    save(replace(AVERAGE, skeleton=skeleton, meshes=(), humanoid=None), tmp_path / "rig.glb")
    heads = []
    for body in (dress(load(tmp_path / "rig.glb")), dress(bare())):
        world = forward_kinematics(body.skeleton, body.humanoid.tpose)
        heads.append(skin_of(body).posed(world)[skin_of(body).parts == Part.HEAD].max(axis=0))
    assert heads[0] == pytest.approx(heads[1], abs=0.008)
