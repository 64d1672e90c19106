"""New FBX files: what our reader, which is ufbx, finds in them."""

import io
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import jostle
from jostle._core.clip import cut, world_poses
from jostle._core.colour import from_srgb
from jostle._core.mesh import Material
from jostle._core.prop import corners_at
from jostle._core.reparenting import Tree, with_new_joints
from jostle._core.scene import played as played_clip
from jostle._core.skinning import morphed, skin
from jostle._core.transform import with_clip
from jostle._io.fbx import records
from jostle._io.fbx.writing.ramps import with_ramp
from jostle._io.fbx.writing.skins import Binding
from jostle._io.read import read
from tests.io.files import HEAD, full_gltf, played, wiggle
from tests.io.scene.casts import assert_alike
from tests.io.scene.sets import TIMES, peopled, things


def _image(colour, kind):
    Image.new("RGBA", (2, 2), colour).save(output := io.BytesIO(), kind, lossless=True)
    return output.getvalue()


def _texel(data):
    return Image.open(io.BytesIO(data)).convert("RGBA").getpixel((0, 0))


def _places(character, names):
    return played(character).translations[:, [character.skeleton.names.index(n) for n in names]]


@pytest.fixture(scope="module")
def figure(tmp_path_factory):
    """Scaled, turned round, morphed at rest and posed away from its bind pose."""
    gltf = full_gltf()
    gltf.nodes[HEAD]["rotation"] = [0.0, 0.5**0.5, 0.0, 0.5**0.5]
    character = read(gltf.write(tmp_path_factory.mktemp("figure") / "figure.glb"))
    (key,) = character.meshes[0].morphs
    weights = np.float32([[0.0], [0.2], [1.0], [0.7]])
    clip = wiggle(character.skeleton, fps=47.5, joints=character.meshes[0].bind_joints)
    return with_clip(
        character, "new", replace(clip, morphed=(key,), weights=weights, labels={"loop": 1})
    )


def test_skin_shapes_takes_and_materials_come_back(figure, tmp_path):
    paint = Material(
        "cloth",
        (0.5, 1.0, 1.0, 1.0),
        _image((255, 0, 255, 10), "WEBP"),
        alpha_cutoff=0.5,
        normal_texture=_image((128, 128, 255, 255), "PNG"),
        emissive=(0.25, 0.0, 0.0),
    )
    figure = replace(figure, meshes=(replace(figure.meshes[0], material=paint),))
    jostle.save(figure, tmp_path / "a.fbx")
    found = read(tmp_path / "a.fbx")
    assert (list(found.clips), found.default_clip) == (["nod", "new"], "new")
    clip = found.clips["new"]
    assert (clip.fps, clip.frames, clip.loops) == (47.5, 4, True)

    def corners(character, frame):
        (mesh,), clip = character.meshes, character.clips["new"]
        shaped = morphed(mesh, {clip.morphed[0]: clip.weights[frame, 0]})
        return skin(shaped, world_poses(character.skeleton, clip)[frame])[mesh.triangles]

    for frame in range(4):
        assert_allclose(corners(found, frame), corners(figure, frame), atol=1e-4)
    (mesh,), (given,) = found.meshes, figure.meshes
    assert_allclose(mesh.uvs[mesh.triangles], given.uvs[given.triangles], atol=1e-6)
    assert [(name, m.rest_weight) for (_, name), m in mesh.morphs.items()] == [("smile", 0.5)]
    assert _texel(mesh.material.texture) == (188, 0, 255, 10)  # half the light, in sRGB
    assert mesh.material.normal_texture == paint.normal_texture
    assert (mesh.material.alpha_cutoff, mesh.material.emissive) == (0.5, paint.emissive)


def test_without_meshes_it_has_the_new_take_and_its_blend_shape_curves(figure, tmp_path):
    jostle.save(figure, tmp_path / "a.fbx", animation_only=True)
    found = read(tmp_path / "a.fbx")
    assert (found.meshes, list(found.clips)) == ((), ["new"])
    assert found.clips["new"].morphed == figure.clips["new"].morphed
    assert_allclose(found.clips["new"].weights, figure.clips["new"].weights, atol=1e-6)
    names = found.skeleton.names
    assert_allclose(_places(found, names), _places(figure, names), atol=1e-5)
    assert b"PNG" not in (tmp_path / "a.fbx").read_bytes()


def test_a_file_over_the_size_limit_is_refused(figure, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_FILE_BYTES", 5000)
    with pytest.raises(jostle.FormatError, match="bytes"):
        jostle.save(figure, tmp_path / "a.fbx")
    assert not any(tmp_path.iterdir())


def test_bind_matrices_are_clean_of_shear_and_off_their_parents_axis(figure):
    (mesh,), rest = figure.meshes, np.tile(np.eye(4), (len(figure.skeleton), 1, 1))
    rest[:, 1, 3] = 50.0 * np.arange(len(rest))
    binds = np.linalg.inv(rest[mesh.bind_joints]) * [[0.01], [0.01], [0.01], [1.0]]
    binds[1, 0, 2] += 2e-6
    binding = Binding(figure.skeleton.parents, rest, 100 * np.eye(3))
    binding.loosen(mesh.bind_joints[-1:].tolist())
    links = np.linalg.inv(binding.place([replace(mesh, inverse_binds=binds)])[1])
    assert_allclose(links[:, :3, :3] @ links[:, :3, :3].swapaxes(1, 2) - np.eye(3), 0, atol=1e-12)
    assert 1e-3 < links[-1, 0, 3] < 1e-2  # centimetres


def test_a_built_in_face_has_its_colours_in_a_texture():
    eye = next(mesh for mesh in jostle.load("builtin:thin").meshes if mesh.name == "leftEyeMesh")
    painted = with_ramp(eye)
    row = np.asarray(Image.open(io.BytesIO(painted.material.texture)))[0] / 255
    assert painted.colours is None
    assert_allclose(
        from_srgb(row[(painted.uvs[:, 0] * len(row)).astype(int)]), eye.colours, atol=0.03
    )


def test_only_an_untouched_result_is_replaced_wherever_it_has_gone(figure, tmp_path, monkeypatch):
    jostle.save(figure, path := tmp_path / "a.fbx")
    monkeypatch.setenv("JOSTLE_RECORD_DIR", str(tmp_path / "another machine"))
    jostle.save(figure, path, animation_only=True)
    path.write_bytes(path.read_bytes().replace(b"BaseLayer", b"MineLayer"))
    with pytest.raises(jostle.JostleError, match="may hold your work"):
        jostle.save(figure, path)


def test_thinned_keys_stay_within_the_error(tmp_path):
    body = jostle.load("builtin:walk")
    body = replace(body, meshes=(), clips={"a": cut(played_clip(body), 0, 1.5)}, default_clip="a")
    for name, error_mm in (("all", None), ("thin", 10.0)):
        jostle.save(body, tmp_path / f"{name}.fbx", key_error_mm=error_mm)
    names = body.skeleton.names
    misses = _places(read(tmp_path / "thin.fbx"), names) - _places(body, names)
    assert 1e-4 < np.linalg.norm(misses, axis=-1).max() < 0.01
    assert (tmp_path / "thin.fbx").stat().st_size < (tmp_path / "all.fbx").stat().st_size


@pytest.mark.parametrize("make", [things, lambda: peopled(2)], ids=["props", "cast"])
def test_a_scene_comes_back(make, tmp_path):
    jostle.save(scene := make(), tmp_path / "a.fbx")
    found = jostle.load_scene(tmp_path / "a.fbx")
    assert (list(found.cast), list(found.props)) == (list(scene.cast), list(scene.props))
    assert (found.timelines, found.shot, found.duration_s) == (scene.timelines, scene.shot, 2.5)
    assert_alike(found, scene)
    for name, member in scene.cast.items():
        assert set(member.skeleton.names) <= set(found.cast[name].skeleton.names)
        assert found.clips[name].frames == scene.clips[name].frames
    for name, prop in scene.props.items():
        assert found.props[name].scenery == prop.scenery
        assert_allclose(corners_at(found.props[name], TIMES), corners_at(prop, TIMES), atol=1e-4)


def test_the_root_bone_is_at_the_top_and_has_the_footsteps(tmp_path):
    body = replace(jostle.load("builtin:thin"), meshes=())
    options = {"method": "direct", "end": 1.5, "fps": 30, "root_motion": "root-bone"}
    walker = jostle.retarget(jostle.load("builtin:walk"), body, **options).character
    names, parents = walker.skeleton.names, walker.skeleton.parents
    walker = with_new_joints(walker, Tree(("Armature", *names), np.append(-1, parents + 1)))
    jostle.save(walker, path := tmp_path / "a.fbx")
    found = read(path)
    assert found.skeleton.parents[found.skeleton.names.index(names[0])] == -1
    assert_allclose(_places(found, names), _places(walker, names), atol=1e-4)
    assert (names[0], "contact_foot_l") in found._origin.layout.keyed
    assert b'"kind": "foot_down"' in path.read_bytes()
