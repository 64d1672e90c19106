"""What real characters do. Each must give the result that the clean one does."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._core import quat
from jostle._core.transform import transformed
from jostle._io.atomic import write_whole
from jostle._io.gltf.build import built
from jostle._io.gltf.draft import as_glb
from jostle._io.read import read
from tests.body.mapping import rigs
from tests.body.mapping.disguise import disguised
from tests.io.inputs import untidy
from tests.io.inputs.untidy import MM, body, glb
from tests.support.bodies import bone_errors_deg, builtin, joints, wearing

ENDS = ("leftFoot", "rightFoot", "leftHand", "rightHand")
RIGIFY_TOPS = [s + b for s in ("left", "right") for b in ("UpperLeg", "Shoulder", "UpperArm")]


@pytest.mark.parametrize(
    ("loose", "scheme"), [(ENDS, "mixamo"), (ENDS, None), (RIGIFY_TOPS, "rigify")]
)
def test_loose_limbs_are_posed_and_written_on_the_files_own_tree(clean, tmp_path, loose, scheme):
    rig = untidy.with_joint(untidy.with_joint(body(), "root"), "handle.IK", "root", (0.1, 0, 0))
    rig = untidy.rehung(rig, {"hips": "root", **dict.fromkeys(loose, "handle.IK")})
    names = rigs.names(scheme) if scheme else {}
    rig = untidy.renamed(rig, lambda name: names.get(name, name))
    path = glb(disguised(rig, {}, 1, rename=scheme is None)[0], tmp_path / "body.glb")
    assert clean.gap_m(character=path) < MM
    before, after = read(path).skeleton, read(clean.out).skeleton
    assert (after.names, after.parents.tolist()) == (before.names, before.parents.tolist())


def test_nodes_left_in_a_pose_unlike_the_bind_pose(clean, tmp_path):
    turns = {"UpperArm": (20, 0, -60), "LowerLeg": (70, 0, 0), "chest": (20, 30, 0)}
    rig = untidy.resting_in(body(), untidy.turned_pose(body(), turns))
    assert clean.gap_m(character=glb(rig, tmp_path / "body.glb")) < MM


def test_an_armature_with_a_scale_of_a_hundredth_and_a_quarter_turn(clean, tmp_path):
    lying = transformed(body(), scale=100, turn=quat.from_rotvec([-np.pi / 2, 0, 0]))
    draft = built(lying)
    scene = draft.root["scenes"][0]
    armature = {"children": scene["nodes"], "scale": [0.01] * 3}
    armature["rotation"] = quat.from_rotvec([np.pi / 2, 0, 0]).tolist()
    scene["nodes"] = [draft.add("nodes", armature)]
    write_whole(tmp_path / "body.glb", as_glb(draft))
    assert clean.gap_m(character=tmp_path / "body.glb") < MM


def test_a_four_metre_character_moves_as_a_small_one(clean, tmp_path):
    giant = glb(transformed(body(), scale=2.3), tmp_path / "body.glb")
    assert untidy.gap_m(clean.skinned(character=giant) / 2.3, clean.skin) < MM


def test_a_body_in_loose_triangles_with_a_layer_beneath(clean, tmp_path):
    def shattered(mesh, inset_m=0.0):
        corners = mesh.triangles.ravel()
        return replace(
            mesh,
            positions=(mesh.positions - inset_m * mesh.normals)[corners],
            triangles=np.arange(len(corners)).reshape(-1, 3),
            bones=mesh.bones[corners],
            weights=mesh.weights[corners],
            normals=None,
            colours=None,
        )

    top = next(mesh for mesh in body().meshes if mesh.name == "top")
    meshes = (*map(shattered, body().meshes), replace(shattered(top, 0.004), name="worn"))
    ours = clean.skinned(character=glb(replace(body(), meshes=meshes), tmp_path / "body.glb"))
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in body().meshes)])
    corners = [m.triangles.ravel() + first for m, first in zip(body().meshes, firsts, strict=False)]
    assert untidy.gap_m(ours, clean.skin[:, np.concatenate(corners)]) < 3 * MM


SPAN = {"start": 1.2, "end": 2.0, "fps": 24}
WORN = {
    "sword": lambda: wearing(
        body(), "rightHand", (-0.08, -0.03, 0.4), (0.02, 0.02, 0.5), rigid=True
    ),
    "backpack": lambda: wearing(body(), "upperChest", (0, -0.05, -0.36), (0.2, 0.3, 0.18)),
    "long hair": lambda: wearing(body(), "head", (0, -0.25, -0.26), (0.14, 0.4, 0.06)),
    "ponytail": lambda: wearing(
        untidy.with_joint(body(), "b1", "head", (0, 0.1, -0.2)),
        "b1",
        (0, -0.3, -0.1),
        (0.1, 0.4, 0.1),
    ),
    "tall hat": lambda: wearing(body(), "head", (0, 0.36, 0), (0.1, 0.22, 0.1)),
    "train": lambda: wearing(body(), "hips", (0, -0.5, -0.36), (0.3, 0.4, 0.12)),
}


@cache
def unadorned(clean, gesture):
    return untidy.skinned(builtin(gesture), clean.character, clean.out, **SPAN)


@pytest.mark.parametrize(
    ("worn", "gesture"),
    [
        ("sword", "hands_on_hips"),
        ("backpack", "hands_on_hips"),
        ("train", "hands_on_hips"),
        *((worn, "facepalm") for worn in ("long hair", "ponytail", "tall hat")),
    ],
)
def test_what_is_worn_elsewhere_does_not_move_a_touch(clean, tmp_path, worn, gesture):
    dressed = jostle.load(glb(WORN[worn](), tmp_path / "body.glb"))
    ours = untidy.skinned(builtin(gesture), dressed, clean.out, **SPAN)
    usual = unadorned(clean, gesture)
    # A hat adds to the body's height, of which the solver's margins are shares.
    assert untidy.gap_m(ours, usual) < (10 if worn == "tall hat" else 1) * MM


def test_hanging_hands_stay_outside_a_skirt_that_the_legs_ignore(clean, tmp_path):
    centre, radii = np.array([0, -0.15, 0]), np.array([0.5, 0.45, 0.38])
    dressed = jostle.load(glb(wearing(body(), "hips", centre, radii), tmp_path / "body.glb"))
    roles = ("leftMiddleDistal", "leftHand", "hips", "leftLowerLeg", "leftFoot")
    ours, usual = (
        joints(jostle.retarget(builtin("walk"), c, start=1.5, end=2.5, fps=24).character, *roles)
        for c in (dressed, clean.character)
    )
    outside = [
        np.linalg.norm((at[:, :2] - at[:, 2:3] - centre) / radii, axis=-1) for at in (ours, usual)
    ]
    assert outside[1].min() < 0.9 < 0.95 < outside[0].min()
    assert untidy.gap_m(ours[:, 2:], usual[:, 2:]) < 5 * MM


@pytest.mark.parametrize("bones", [1, 2, 6])
def test_one_to_six_spine_bones_and_no_fingers_on_either_side(clean, tmp_path, bones):
    parts = rigs.parts(fingers=())
    for role in ("upperChest", "chest")[: max(3 - bones, 0)]:
        rigs.remove(parts, role)
    for number, role in enumerate(("spine", "chest", "upperChest")[: max(bones - 3, 0)]):
        rigs.insert(parts, f"back{number}", role, 0.5)
    rig = jostle.load(glb(rigs.build(parts)[0], tmp_path / "rig.glb"))
    there = jostle.retarget(clean.motion, rig)
    jostle.save(there, tmp_path / "there.bvh")
    back = jostle.retarget(jostle.load(tmp_path / "there.bvh"), clean.character)
    for result in (there, back):
        assert {t.surface for t in result.touches if t.kept} >= {"torso"}
        assert bone_errors_deg(clean.motion, result.character).mean() < 10
