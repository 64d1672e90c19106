"""FBX skins, props, materials and textures, and the GLB that is written from them."""

import numpy as np
import pytest

from jostle._core.clip import morph_weights
from jostle._core.errors import JostleWarning
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import morphed, skin, skin_normals
from jostle._io.polygons import triangulated
from jostle._io.read import read
from jostle._io.save import save
from jostle._io.uris import allowing_outside
from tests.io.fbx_files import SQUARE, Fbx, arm, full_fbx, layer, moved, picture, pixels
from tests.io.files import played
from tests.io.gltf.test_validator import errors  # noqa: F401

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    path = tmp_path_factory.mktemp("fbx") / "full.fbx"
    path.write_text(full_fbx().text())
    return read(path)


def at_rest(character):
    return forward_kinematics(character.skeleton, character.skeleton.rest)


def assert_bends(character):
    body, sword = sorted(character.meshes, key=lambda mesh: mesh.name)
    assert np.allclose(skin(body, at_rest(character))[2], [1, 1, 0.05])
    world = played(character, "bend")[-1]
    smiling = morphed(body, morph_weights(character.clips["bend"], -1))
    expected = [[0, 0, 0], [1, 0, 0], [-0.5, 1.5, 0.2], [-0.5, 0.5, 0]]
    assert np.allclose(skin(smiling, world), expected, atol=1e-6)
    assert sword.rigid
    assert np.allclose(skin(sword, world)[1], [0, 1.5, 0.1], atol=1e-6)


def test_skin_prop_and_blend_shape(full):
    assert_bends(full)
    assert full.clips["bend"].morphed == (("body", "smile"),)


def test_a_shape_key_is_masked_by_its_vertex_group(reread):
    fbx = Fbx()
    _, geometry = fbx.mesh("body")
    fbx.shape(geometry, "bulge", dict.fromkeys((0, 1, 3), (0, 0, 20)), mask=(100, 25, 0))
    creator = 'FBXHeaderExtension: {\nCreator: "Blender (stable FBX IO) - 2.79 (sub 0) - 3.7.13"\n'
    (mesh,) = reread(fbx.text().replace("FBXHeaderExtension: {", creator), "a.fbx").meshes
    assert np.allclose(mesh.morphs["body", "bulge"].positions[:, 2], [0.2, 0.05, 0, 0])


def test_embedded_images_become_png(full):
    body = next(mesh for mesh in full.meshes if mesh.name == "body")
    material = body.material
    assert body.uvs.tolist() == [[0, 1], [1, 1], [1, 0], [0, 0]]
    assert pixels(material.texture) == [[[200, 10, 20, 0], [200, 10, 20, 255]]]
    assert (material.colour, material.alpha_cutoff, material.blended) == ((1, 1, 1, 1), 0.5, False)
    assert pixels(material.normal_texture) == [[[128, 128, 255]]]
    assert (pixels(material.emissive_texture), material.emissive) == ([[[0, 255, 0]]], (0.5,) * 3)


def test_the_glb_is_valid_and_keeps_take_and_maps(full, errors, tmp_path):  # noqa: F811
    save(full, tmp_path / "out.glb")
    again = read(tmp_path / "out.glb")
    assert_bends(again)
    stored = again._origin.document.top.root
    assert len(stored["images"]) == 3
    assert any({"normalTexture", "emissiveTexture"} < set(each) for each in stored["materials"])
    assert errors([tmp_path / "out.glb"]) == [set()]


def test_a_node_pose_unlike_the_bind_pose_and_loose_vertices(reread):
    fbx = Fbx()
    top = fbx.node("top", Lcl_Scaling=(2, 2, 2), Lcl_Rotation=(0, 0, 90))
    end = fbx.node("end", top, Lcl_Translation=(0, 100, 0))
    _, geometry = fbx.mesh("body", Lcl_Translation=(7, 7, 7))
    fbx.skin(geometry, (top, np.eye(4), {0: 0.2, 1: 3}), (end, moved(0, 100, 0), {1: 1, 2: 1}))
    with pytest.warns(JostleWarning, match="1 vertices have no weights"):
        character = reread(fbx.text(), "a.fbx")
    (mesh,) = character.meshes
    assert np.allclose(mesh.positions, SQUARE / 100)
    assert mesh.weights[1].tolist() == [0.75, 0.25]
    assert mesh.bones[3, 0] == 1
    assert np.allclose(skin(mesh, at_rest(character))[2], [-2, 2, 0])


def test_mirrored_meshes_and_reversed_normals_face_outwards(reread):
    fbx = Fbx()
    for name, z, scale in (("mirrored", 1, (-1, 1, 1)), ("reversed", -1, (1, 1, 1))):
        normals = layer("Normal", "ByVertice", "Normals", [[0, 0, z]] * 4)
        fbx.mesh(name, layers=normals, Lcl_Scaling=scale)
    fbx.mesh("hidden", Visibility=0.0)
    character = reread(fbx.text(), "a.fbx")
    assert [mesh.name for mesh in character.meshes] == ["mirrored", "reversed"]
    for mesh in character.meshes:
        a, b, c = skin(mesh, at_rest(character))[mesh.triangles[0]]
        assert np.cross(b - a, c - a)[2] > 0
        assert np.allclose(skin_normals(mesh, mesh.normals, at_rest(character)), [0, 0, 1])


def test_each_material_has_its_own_faces_of_one_object(reread, errors, tmp_path):  # noqa: F811
    fbx = Fbx()
    layers = layer("Material", "ByPolygon", "Materials", [1, 0])
    layers += layer("Color", "ByPolygonVertex", "Colors", [[1, 0.5, 0, 1]] * 6)
    node, geometry = fbx.mesh("pane", faces=[(0, 1, 2), (0, 2, 3)], layers=layers)
    fbx.shape(geometry, "dent", {1: (0, 0, 5)})
    fbx.material(node, "red", DiffuseColor=(1, 0, 0), DiffuseFactor=0.5, TransparencyFactor=1.0)
    fbx.material(node, "glass", TransparentColor=(1, 1, 1), TransparencyFactor=0.75)
    character = reread(fbx.text(), "a.fbx")
    red, glass = character.meshes
    assert np.allclose(red.positions, SQUARE[[0, 2, 3]] / 100)
    assert np.allclose(red.colours, [1, 0.214, 0], atol=1e-3)
    assert (red.material.colour, red.material.alpha_cutoff) == ((0.5, 0, 0, 1), None)
    assert (glass.material.colour[3], glass.material.blended) == (0.25, True)
    save(character, tmp_path / "out.glb")
    assert errors([tmp_path / "out.glb"]) == [set()]
    (stored,) = read(tmp_path / "out.glb")._origin.document.top.root["meshes"]
    assert [len(primitive["targets"]) for primitive in stored["primitives"]] == [1, 1]


def test_textures_beside_the_file_are_found_and_others_need_leave(tmp_path):
    fbx, folder = Fbx(), tmp_path / "model"
    material = fbx.material(arm(fbx)[2], "cloth", DiffuseColor=(0, 0, 0), EmissiveFactor=1.0)
    fbx.texture(material, "DiffuseColor", r"C:\artist\colour.tga", Scaling=(2, 2, 1))
    fbx.texture(material, "EmissiveColor", r"..\glow.png")
    fbx.texture(material, "NormalMap", "broken.png")
    (folder / "a.fbm").mkdir(parents=True)
    (folder / "a.fbx").write_text(fbx.text())
    (folder / "a.fbm/colour.tga").write_bytes(picture([[[1, 2, 3]]], "TGA"))
    (folder / "broken.png").write_bytes(b"\x89PNG")
    (tmp_path / "glow.png").write_bytes(glow := picture([[[4, 5, 6]]]))
    with pytest.warns(JostleWarning) as caught:
        (mesh,) = read(folder / "a.fbx").meshes
    missing, damaged = (str(warning.message) for warning in caught)
    assert "(glow.png); put them beside it, or pass allow_outside=True" in missing
    assert "(broken.png)" in damaged
    assert pixels(mesh.material.texture) == [[[1, 2, 3]]]
    assert (mesh.material.emissive_texture, mesh.material.emissive) == (None, (0, 0, 0))
    assert np.ptp(mesh.uvs, axis=0).tolist() == [2, 2]
    with allowing_outside(), pytest.warns(JostleWarning, match="broken.png"):
        assert read(folder / "a.fbx").meshes[0].material.emissive_texture == glow


@pytest.mark.parametrize("start", range(6))
def test_a_concave_polygon_is_covered_exactly(start):
    ell = np.roll([[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]], start, axis=0)
    triangles, _ = triangulated(np.array([[0, 6]]), ell.astype(float))
    a, b, c = ell[triangles.T]
    assert np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2 == 3
