import numpy as np
import pytest
from numpy.testing import assert_allclose

from jostle._core.errors import JostleWarning
from jostle._core.skinning import skin
from jostle._io.read import read
from tests.io.files import (
    ARMATURE,
    BODY,
    CORNERS,
    FACES,
    HEAD,
    SPINE,
    WEIGHTS,
    at_rest,
    data_uri,
    node_matrices,
    png,
)

pytestmark = pytest.mark.filterwarnings("error")


def test_strided_sparse_and_quantised_accessors(gltf, reread):
    position = gltf.root["accessors"][gltf.attributes["POSITION"]]
    interleaved = np.c_[np.full(4, 7), CORNERS].astype("f4").tobytes()
    position |= {"bufferView": gltf.view(interleaved, byteStride=16), "byteOffset": 4}
    position["sparse"] = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.array([9, 8, 7], "f4").tobytes())},
    }
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(WEIGHTS * 65535, "u2", normalized=True)
    gltf.attributes["NORMAL"] = gltf.accessor([[-128, 127, 0]] * 4, "i1", normalized=True)
    gltf.attributes["COLOR_0"] = gltf.accessor([[255, 51, 0, 255]] * 4, "u1", normalized=True)
    (mesh,) = reread(gltf).meshes
    assert_allclose(mesh.positions, [*CORNERS[:2], [9, 8, 7], CORNERS[3]])
    assert_allclose(mesh.weights, WEIGHTS, atol=1e-4)
    assert_allclose(mesh.normals[0], [-(0.5**0.5), 0.5**0.5, 0])
    assert_allclose(mesh.colours[0], [1, 0.2, 0])
    assert mesh.triangles.tolist() == FACES.tolist()
    assert not mesh.rigid


def test_more_than_four_weights_are_kept_and_sum_to_one(gltf, reread):
    gltf.attributes["JOINTS_1"] = gltf.accessor([[2, 99, 0, 0]] * 4, "u2")
    gltf.attributes["WEIGHTS_1"] = gltf.accessor([[1, 0, 0, 0]] * 4)
    (mesh,) = reread(gltf).meshes
    assert mesh.weights[0].tolist() == [0.5, 0, 0, 0, 0.5, 0, 0, 0]
    assert mesh.bones[0].tolist() == [0, 0, 0, 0, 2, 0, 0, 0]


def test_unweighted_vertices_are_repaired(gltf, reread):
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(WEIGHTS * [[0], [1], [1], [1]])
    with pytest.warns(JostleWarning, match="1 vertices have no weights"):
        assert_allclose(reread(gltf).meshes[0].weights, WEIGHTS[[1, 1, 2, 3]])


def test_each_primitive_keeps_only_its_own_vertices(gltf, reread):
    part = gltf.primitive | {"indices": gltf.accessor([3, 1, 2], "u1")}
    gltf.root["meshes"][0]["primitives"] += [part, gltf.primitive | {"mode": 1}]
    _, mesh = reread(gltf).meshes
    assert_allclose(mesh.positions[mesh.triangles[0]], CORNERS[[3, 1, 2]])
    assert_allclose(mesh.weights, WEIGHTS[1:])


@pytest.mark.parametrize(
    ("mode", "faces"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])]
)
def test_strips_and_fans(gltf, reread, mode, faces):
    del gltf.primitive["indices"]
    gltf.primitive["mode"] = mode
    assert reread(gltf).meshes[0].triangles.tolist() == faces


def test_default_morph_weights_are_applied_and_the_nodes_win(gltf, reread):
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(np.ones((4, 3)))}]
    gltf.root["meshes"][0]["weights"] = [0.5]
    assert_allclose(reread(gltf).meshes[0].positions, CORNERS + 0.5)
    gltf.nodes[BODY]["weights"] = [0.25]
    assert_allclose(reread(gltf).meshes[0].positions, CORNERS + 0.25)


def test_a_prop_follows_its_bone_and_a_second_skin_its_own_joints(gltf, reread):
    sword = gltf.add("nodes", {"mesh": 0, "translation": [1, 0, 0], "scale": [1, 3, 1]})
    second = gltf.add("skins", {"joints": [HEAD, SPINE, ARMATURE]})
    gltf.nodes[HEAD]["children"] = [sword, gltf.add("nodes", {"mesh": 0, "skin": second})]
    body = reread(gltf)
    assert [mesh.rigid for mesh in body.meshes] == [True, False, False]
    matrices, corners = node_matrices(gltf.nodes), np.c_[CORNERS, np.ones(4)]
    assert_allclose(skin(body.meshes[0], at_rest(body)), corners @ matrices[sword, :3].T)
    assert_allclose(skin(body.meshes[1], at_rest(body))[0], matrices[HEAD, :3] @ corners[0])


@pytest.mark.parametrize("side", [1, -1])
def test_triangles_face_outward_even_in_a_mirror(gltf, reread, side):
    gltf.nodes[ARMATURE]["scale"] = [side, 1, 1]
    body = reread(gltf)
    corners = skin(body.meshes[0], at_rest(body))[body.meshes[0].triangles]
    assert np.linalg.det(corners).sum() == pytest.approx(0.25, abs=1e-5)


def test_texture_and_its_transform(gltf, reread):
    transform = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    material = gltf.texture(data_uri(png()), extensions={"KHR_texture_transform": transform})
    material |= {"alphaMode": "MASK", "alphaCutoff": 0.3}
    gltf.attributes["TEXCOORD_1"] = gltf.accessor([[0, 0], [1, 0], [0, 1], [1, 1]])
    (mesh,) = reread(gltf).meshes
    assert (mesh.material.texture, mesh.material.alpha_cutoff) == (png(), 0.3)
    assert_allclose(mesh.uvs, [[0, 1], [0, 0.5], [0.25, 1], [0.25, 0.5]], atol=1e-9)


@pytest.mark.parametrize("uri", ["my%20data/a.bin", "my data/a.bin", "my data\\a.bin"])
def test_buffers_beside_the_file(gltf, tmp_path, uri):
    (tmp_path / "my data").mkdir()
    (tmp_path / "my data" / "a.bin").write_bytes(gltf.binary)
    assert_allclose(read(gltf.write(tmp_path / "a.gltf", uri)).meshes[0].positions, CORNERS)


def test_a_missing_texture_is_only_a_warning(gltf, reread):
    gltf.texture("skin.png")
    with pytest.warns(JostleWarning, match="'skin.png' is missing"):
        assert reread(gltf).meshes[0].material.texture is None
