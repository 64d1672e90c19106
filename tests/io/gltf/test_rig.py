"""Nodes, scales and VRM, judged by glTF's own matrix arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from jostle._core.errors import JostleWarning
from jostle._core.skinning import skin
from jostle._core.transform import with_clip
from jostle._io.origin import declared_roles, format_name, rescaled
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import (
    ARMATURE,
    BODY,
    HEAD,
    HIPS,
    SPINE,
    at_rest,
    node_matrices,
    played,
    skinned_corners,
    stored_tracks,
    turn,
    unpack,
    wiggle,
)

pytestmark = pytest.mark.filterwarnings("error")

MIRROR = node_matrices([{"scale": [2, -2, 2], "rotation": turn(5, 60, 7)}])[0].T.ravel().tolist()
SCALES = {
    "none": {},
    "centimetre armature": {ARMATURE: {"scale": [0.01] * 3, "rotation": turn(90, 0, 0)}},
    "nested": {ARMATURE: {"scale": [3] * 3}, SPINE: {"scale": [0.5] * 3}},
    "mirrored": {ARMATURE: {"scale": [-1, 1, 1]}},
    "mirrored twice": {HIPS: {"scale": [1, 1, -1]}, SPINE: {"scale": [-2, -2, -2]}},
    "mirrored matrix": {ARMATURE: {"matrix": MIRROR}},
    "uneven leaf": {HEAD: {"scale": [1, 2, 3]}},
}


@pytest.fixture(params=SCALES)
def scaled(request, gltf):
    for node, keys in SCALES[request.param].items():
        gltf.nodes[node] |= keys
    return gltf


def test_scales_are_folded_exactly_in_any_pose(scaled, reread):
    changes = {(SPINE, "rotation"): turn(70, -30, 15), (HEAD, "translation"): [0.3, 0.2, 0.1]}
    scaled.animate("pose", *((*target, [0], [value]) for target, value in changes.items()))
    body = reread(scaled)
    for world, moved in ((at_rest(body), {}), (played(body)[0], changes)):
        matrices = node_matrices(scaled.nodes, moved)
        assert_allclose(world.translations, matrices[:, :3, 3], atol=1e-6)
        assert_allclose(skin(body.meshes[0], world), skinned_corners(scaled, matrices), atol=1e-6)


@pytest.mark.parametrize(("vrm_0", "unit"), [(False, 1.0), (True, 0.25)])
def test_what_is_written_plays_as_it_was_posed(scaled, reread, tmp_path, vrm_0, unit):
    if vrm_0:
        scaled.make_vrm(0, {"hips": HIPS})
    body = rescaled(reread(scaled), unit)
    body = with_clip(body, "move", wiggle(body.skeleton))
    save(body, tmp_path / "out.glb")
    nodes, tracks = unpack(tmp_path / "out.glb")[0]["nodes"], stored_tracks(tmp_path / "out.glb")
    assert not any("matrix" in node for node in nodes)
    to_ours = unit * np.array([-1, 1, -1] if vrm_0 else [1, 1, 1])
    for frame in range(4):
        matrices = node_matrices(nodes, {key: track[1][frame] for key, track in tracks.items()})
        ours = skin(body.meshes[0], played(body)[frame])
        assert_allclose(skinned_corners(scaled, matrices) * to_ours, ours, atol=1e-5)


def test_uneven_scale_above_joints_is_right_at_rest_and_warned_of(gltf, reread):
    gltf.nodes[HIPS]["scale"] = [1, 2, 1]
    with pytest.warns(JostleWarning, match="'Hips' is scaled unevenly"):
        body = reread(gltf)
    expected = skinned_corners(gltf, node_matrices(gltf.nodes))
    assert_allclose(skin(body.meshes[0], at_rest(body)), expected, atol=1e-6)


def test_what_a_zero_scale_hides_is_left_alone(gltf, reread, tmp_path):
    gltf.nodes[SPINE]["scale"] = [0, 0, 0]
    body = reread(gltf)
    save(with_clip(body, "move", wiggle(body.skeleton, joints=[HIPS])), tmp_path / "out.glb")
    assert set(stored_tracks(tmp_path / "out.glb")) == {(HIPS, "rotation"), (HIPS, "translation")}


def test_animated_scale_moves_the_joints_below(gltf, reread):
    gltf.animate("grow", (HIPS, "scale", [0, 1], [[1, 1, 1], [2, 2, 2]]))
    with pytest.warns(JostleWarning, match="animates the scale of 'Hips'"):
        last = played(reread(gltf))[-1]
    expected = node_matrices(gltf.nodes, {(HIPS, "scale"): [2, 2, 2]})[:, :3, 3]
    assert_allclose(last.translations, expected, atol=1e-6)


def test_skeleton_is_parents_first_with_unique_names_and_no_scenery(gltf, reread):
    del gltf.nodes[SPINE]["name"]
    gltf.nodes[BODY]["name"] = "Head"
    gltf.nodes[HEAD]["children"] = [gltf.add("nodes", {"name": "HeadTop"})]
    world = gltf.add("nodes", {"name": "World", "children": [BODY, ARMATURE]})
    gltf.root["scenes"][0]["nodes"] = [gltf.add("nodes", {"name": "Lamp"}), world]
    gltf.add("nodes", {"name": "In no scene", "mesh": 0})
    body = reread(gltf)
    names = ("World", "Head_2", "Armature", "Hips", "node_2", "Head", "HeadTop")
    assert body.skeleton.names == names
    assert body.skeleton.parents.tolist() == [-1, 0, 0, 2, 3, 4, 5]
    assert [mesh.bind_joints.tolist() for mesh in body.meshes] == [[3, 4, 5]]


def test_without_a_skin_every_node_is_a_joint(gltf, reread):
    del gltf.root["skins"]
    gltf.nodes[BODY] = {"name": "Body"}
    assert reread(gltf).skeleton.names == ("Armature", "Hips", "Spine", "Head", "Body")


def test_vrm_0_is_turned_and_its_thumbs_renamed(gltf, reread):
    bones = {"hips": HIPS, "leftThumbProximal": SPINE, "leftThumbIntermediate": HEAD, "jaw": -1}
    gltf.make_vrm(0, bones)
    body = reread(gltf, "avatar.vrm")
    assert format_name(body) == "VRM 0.x"
    assert declared_roles(body) == {"hips": 1, "leftThumbMetacarpal": 2, "leftThumbProximal": 3}
    assert_allclose(at_rest(body).translations, node_matrices(gltf.nodes)[:, :3, 3] * [-1, 1, -1])


def test_vrm_1_is_left_as_it_is(gltf, reread):
    gltf.make_vrm(1, {"hips": HIPS, "leftThumbProximal": HEAD, "tail": SPINE})
    body = reread(gltf, "avatar.vrm")
    assert format_name(body) == "VRM 1.0"
    assert declared_roles(body) == {"hips": 1, "leftThumbProximal": 3}
    assert_allclose(at_rest(body).translations, node_matrices(gltf.nodes)[:, :3, 3])


@pytest.mark.parametrize("name", ["vrm0_godette", "vrm0_cool_banana", "vrm1_human_male"])
def test_real_avatars_have_their_left_on_positive_x(data, name):
    body = read(data / "characters" / f"{name}.vrm")
    roles, places = declared_roles(body), at_rest(body).translations
    assert places[roles["leftHand"], 0] > 0.1 > -0.1 > places[roles["rightHand"], 0]
