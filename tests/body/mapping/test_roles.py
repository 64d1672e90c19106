from dataclasses import replace

import numpy as np
import pytest

from jostle._body.mapping.detect import detect_capture, detect_character
from jostle._body.mapping.findings import Overrides, UnmappableError
from jostle._body.mapping.names import read_name
from jostle._body.roles import FINGERS, PARENT, SIDES, finger, leg
from jostle._core import quat
from jostle._core.skeleton import Pose
from tests.body.mapping import rigs
from tests.body.mapping.disguise import disguised

NAMED_OR_NOT = pytest.mark.parametrize("named", [True, False], ids=["named", "nameless"])


def found_keys(rig, named=True, scheme="mixamo", seed=0):
    """Role to the key of the joint that got it."""
    character, ends, index = rigs.build(rig, scheme)
    character, ends, moved, _ = disguised(character, ends, seed, rename=not named)
    keys = {moved[joint]: key for key, joint in index.items()}
    roles = detect_capture(character, None, ends, Overrides()).humanoid.roles
    return {role: keys[joint] for role, joint in roles.items()}


def own_roles(rig):
    return {key: key for key in rig if key in PARENT}


def cluttered():
    """Twist bones in and beside the limbs, metacarpals, IK handles, plaits, a skirt and a tail."""
    rig = rigs.parts()
    rig["origin"], rig["hips"][0] = [None, np.zeros(3)], "origin"
    rigs.add_chain(rig, "tail", "hips", (0, -0.02, -0.1), (0, -0.05, -0.12), 7)
    for side, x in zip(SIDES, (1, -1), strict=True):
        rigs.insert(rig, f"{side}_upperarm_twist", f"{side}LowerArm", 0.4)
        rigs.insert(rig, f"{side}_thigh_twist", f"{side}LowerLeg", 0.5)
        rig[f"{side}_forearm_twist"] = [f"{side}LowerArm", np.array([0.15 * x, 0, 0])]
        rig[f"{side}_hand_socket"] = [f"{side}Hand", np.array([0.07 * x, -0.03, 0])]
        for name in FINGERS[1:]:
            rigs.insert(rig, f"{name}_metacarpal_{side}", finger(side, name)[0], 0.3)
        rig[f"ik_hand_{side}"] = ["origin", np.array([0.72 * x, 1.42, 0])]
        rig[f"ik_foot_{side}"] = ["origin", np.array([0.09 * x, 0.08, 0])]
        rigs.add_chain(rig, f"hair_{side}", "head", (0.1 * x, 0.1, 0), (0.02 * x, -0.2, -0.02), 6)
        rigs.add_chain(rig, f"skirt_{side}", "hips", (0.15 * x, 0, 0), (0.04 * x, -0.2, 0), 4)
    return rig


@pytest.mark.parametrize("scheme", rigs.SCHEMES)
def test_every_naming_scheme_gives_every_role(scheme):
    rig = rigs.parts()
    assert found_keys(rig, scheme=scheme) == own_roles(rig)


@pytest.mark.parametrize("seed", range(20))
def test_shape_alone_maps_bodies_of_any_proportion(seed):
    rng = np.random.default_rng(seed)
    arms, legs = rng.uniform(0.5, 1.3, 2)
    sizes = {bone: rng.uniform(0.7, 1.4) for bone in rigs.SIDED}
    for bone, size in (("LowerArm", arms), ("Hand", arms), ("LowerLeg", legs), ("Foot", legs)):
        sizes[bone] = size * rng.uniform(0.85, 1.15)
    rig = rigs.parts(FINGERS if seed % 2 else (), sizes)
    assert found_keys(rig, named=False, seed=seed) == own_roles(rig)


@NAMED_OR_NOT
def test_twist_ik_hair_and_prop_bones_get_no_role(named):
    rig = cluttered()
    assert found_keys(rig, named, "unreal") == own_roles(rig)


@NAMED_OR_NOT
@pytest.mark.parametrize(
    "fingers", [("Thumb", "Index"), ("Thumb", "Index", "Middle"), FINGERS[:4], FINGERS[1:]]
)
def test_hands_with_fewer_fingers(named, fingers):
    rig = rigs.parts(fingers)
    assert found_keys(rig, named) == own_roles(rig)


@NAMED_OR_NOT
def test_one_joint_stubs_are_not_fingers(named):
    rig = rigs.parts(("Thumb", "Index"))
    for side in SIDES:
        for role in (*finger(side, "Thumb")[1:], *finger(side, "Index")[1:]):
            rigs.remove(rig, role)
    assert not [role for role in found_keys(rig, named) if "Thumb" in role or "Index" in role]


def test_props_in_a_hands_socket_are_not_fingers():
    rig = rigs.parts(())
    rig["handslot.l"] = ["leftHand", np.array([0.07, -0.03, 0])]
    for place, prop in enumerate(("Axe", "Mug", "Torch")):
        rig[prop] = ["handslot.l", np.array([0.02, 0, 0.02 * place])]
    assert found_keys(rig) == own_roles(rig)


def test_a_take_in_which_the_legs_have_no_length_is_refused():
    character, ends, index = rigs.build(rigs.parts())
    frames = rigs.exercise(character.skeleton, index)
    offsets = np.array(frames.translations)
    offsets[:, [index[role] for side in SIDES for role in leg(side)[1:3]]] = 0
    take = rigs.take(character.skeleton, Pose(offsets, frames.rotations))
    with pytest.raises(UnmappableError, match="at the same place"):
        detect_capture(character, take, ends, Overrides())


@NAMED_OR_NOT
@pytest.mark.parametrize("bones", range(1, 7))
def test_spine_roles_are_spread_over_the_spine(named, bones):
    rig = rigs.parts(())
    for role in ("upperChest", "chest")[: max(3 - bones, 0)]:
        rigs.remove(rig, role)
    for n, role in enumerate(("spine", "chest", "upperChest")[: max(bones - 3, 0)]):
        rigs.insert(rig, f"spine_extra{n}", role, 0.05)
    roles = found_keys(rig, named)
    assert roles.keys() == own_roles(rig).keys()
    assert roles["spine"] in ("spine", "spine_extra0")
    assert roles.get("chest", "chest") in ("chest", "spine_extra2")
    assert roles["neck"] == "neck"
    assert roles.get("upperChest", "upperChest") == "upperChest"


@NAMED_OR_NOT
def test_biped_hangs_collarbones_from_the_neck(named):
    rig = rigs.parts()
    for side in SIDES:
        rig[f"{side}Shoulder"] = ["neck", rig[f"{side}Shoulder"][1] - rig["neck"][1]]
    assert found_keys(rig, named, "biped") == own_roles(rig)


@NAMED_OR_NOT
def test_hips_are_above_both_legs_and_the_spine(named):
    rig = rigs.parts(())
    rig["pelvis"] = ["hips", np.array([0, -0.01, 0])]
    for side in SIDES:
        rig[f"{side}UpperLeg"][0] = "pelvis"
    assert found_keys(rig, named, "daz") == own_roles(rig)


def test_a_mirror_image_is_mapped_by_its_shape():
    rig = {key: [parent, v * [1, 1, -1]] for key, (parent, v) in rigs.parts().items()}
    assert found_keys(rig)["leftHand"] == "rightHand"


@NAMED_OR_NOT
def test_a_quadruped_is_refused_whatever_its_names(named):
    character, _, index = rigs.build(rigs.parts(()))
    turns = {"hips": (90, 0, 0), "UpperLeg": (-90, 0, 0), "UpperArm": (0, -90, 0)}
    skeleton = replace(character.skeleton, rest=rigs.posed(character.skeleton, index, turns))
    beast = disguised(replace(character, skeleton=skeleton), {}, 0, rename=not named)[0]
    with pytest.raises(UnmappableError, match="quadruped"):
        detect_character(beast, {}, Overrides())


def test_a_snake_is_refused():
    rig = {}
    rigs.add_chain(rig, "bone", None, (0, 0, 0), (0, 0, 0.1), 30)
    with pytest.raises(UnmappableError, match="no two arms"):
        found_keys(rig)


def test_declared_roles_win_over_names_and_a_misplaced_one_is_dropped():
    character, _, index = rigs.build(rigs.parts(()))
    declared = {role: joint for role, joint in index.items() if role != "chest"}
    declared |= {"spine": index["chest"], "jaw": index["spine"]}
    found = detect_character(character, declared, Overrides())
    assert found.humanoid.roles == {role: j for role, j in declared.items() if role != "jaw"}
    assert found.roles["spine"].basis == "VRM metadata"


@pytest.mark.parametrize(
    ("name", "side", "bone"),
    [
        ("mixamorig:LeftHandIndex1", "left", "Index"),
        ("Bip01 R Forearm", "right", "LowerArm"),
        ("lfemur", "left", "UpperLeg"),
        ("rradius", "right", "LowerArm"),
        ("ring_01_l", "left", "Ring"),
        ("lowerarm.r_Armature", "right", "LowerArm"),
        ("LThumb", "left", "Thumb"),
        ("Rig|lowerback", None, "Spine"),
    ],
)
def test_names_give_side_and_bone(name, side, bone):
    hint = read_name(name)
    assert (hint.side, hint.bones) == (side, {bone})


@pytest.mark.parametrize(("facing", "left"), [("+Z", "leftHand"), ("-Z", "rightHand")])
def test_a_stated_facing_settles_the_sides_of_a_nameless_rig_without_toes(facing, left):
    rig = {key: part for key, part in rigs.parts(()).items() if "Toes" not in key}
    character, _, index = rigs.build(rig)
    character, _, moved, _ = disguised(character, {}, 0)
    assert detect_character(character, {}, Overrides()).roles["leftHand"].confidence == "low"
    found = detect_character(character, {}, Overrides(facing=facing))
    assert found.humanoid.roles["leftHand"] == moved[index[left]]


@pytest.mark.parametrize("seed", range(0, 60, 3))
def test_a_mangled_rig_is_refused_or_gives_a_sound_humanoid(seed):
    rng = np.random.default_rng(seed)
    rig = cluttered() if seed % 2 else rigs.parts(FINGERS[:2])
    for key in rng.choice(list(rig)[1:], rng.integers(1, 25), replace=False):
        if rng.random() < 0.4:
            rigs.remove(rig, key)
        else:
            rig[key][1] = rng.normal(size=3) * rng.choice([0, 0, 0.1, 10])
    character, ends, _ = rigs.build(rig)
    character, ends, _, _ = disguised(character, ends, seed, rename=seed % 4 < 2)
    rest = character.skeleton.rest
    noise = quat.unit(rest.rotations + rng.normal(size=(4, *rest.rotations.shape)) * 0.1)
    motion = Pose(np.stack([rest.translations] * 4), noise)[: seed % 5]
    take = rigs.take(character.skeleton, motion) if seed % 5 else None
    try:
        humanoid = detect_capture(character, take, ends, Overrides()).humanoid
    except UnmappableError:
        return
    assert len(set(humanoid.roles.values())) == len(humanoid.roles)
    assert humanoid.height_m > 0
    assert np.isfinite([*humanoid.tpose.translations, *humanoid.tips.values()]).all()
    assert np.linalg.norm(humanoid.tpose.rotations, axis=1) == pytest.approx(1)
