import warnings
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from jostle import load
from jostle._body.mannequin import PRESETS, mannequin
from jostle._core.errors import FormatError, JostleError, JostleWarning
from jostle._core.skinning import skin
from jostle._core.transform import transformed, with_clip
from jostle._io.atomic import write_whole
from jostle._io.origin import source_path
from jostle._io.preflight import check_output
from jostle._io.read import read
from jostle._io.save import save
from tests.io.figures import stick_vrm
from tests.io.files import (
    BVH,
    CORNERS,
    HEAD,
    HIPS,
    SPINE,
    full_gltf,
    played,
    png,
    stored_tracks,
    unpack,
    wiggle,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def dancer(reread):
    body = reread(full_gltf())
    return with_clip(body, "dance", wiggle(body.skeleton, joints=[HIPS]))


def test_everything_in_the_file_survives(reread, tmp_path):
    warnings.filterwarnings("ignore", ".*VRM players ignore")
    gltf = full_gltf()
    gltf.root["images"] = [{"bufferView": gltf.view(png()), "mimeType": "image/png"}]
    gltf.root["extras"] = {"big": 10**30, "text": "é左\ud800", "nothing": None}
    gltf.nodes[HIPS]["extensions"] = {"VENDOR_unknown": {"view": gltf.view(b"mine")}}
    body = reread(gltf, "in.vrm")
    body = with_clip(body, "dance", wiggle(body.skeleton, joints=[HIPS]))
    save(body, tmp_path / "out.vrm")
    root, binary = unpack(tmp_path / "out.vrm")
    assert binary.startswith(gltf.binary)
    assert [animation["name"] for animation in root["animations"]] == ["nod", "dance"]
    del root["extras"]["jostleSeal"]
    for key, before in gltf.root.items():
        is_longer = key in ("animations", "accessors", "bufferViews")
        assert (root[key][: len(before)] if is_longer else root[key]) == before, key
    save(body, tmp_path / "twice.vrm")
    assert (tmp_path / "twice.vrm").read_bytes() == (tmp_path / "out.vrm").read_bytes()


@pytest.mark.parametrize("version", [0, 1])
def test_springs_expressions_and_the_licence_survive(reread, tmp_path, version):
    warnings.filterwarnings("ignore", ".*VRM players ignore")
    gltf = stick_vrm(version)
    extensions = gltf.root["extensions"]
    (vrm,) = extensions.values()
    vrm["meta"] = {"name": "棒", "licenseUrl": "https://vrm.dev/licenses/1.0/"}
    if version == 0:
        vrm["secondaryAnimation"] = {"boneGroups": [{"bones": [3], "stiffiness": 0.3}]}
    else:
        extensions["VRMC_springBone"] = {"springs": [{"joints": [{"node": 3, "stiffness": 0.3}]}]}
    avatar = reread(gltf, "in.vrm")
    save(with_clip(avatar, "dance", wiggle(avatar.skeleton)), tmp_path / "out.vrm")
    root, _ = unpack(tmp_path / "out.vrm")
    for key in ("extensions", "nodes", "meshes"):
        assert root[key] == gltf.root[key]


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".GLB"])
def test_output_stands_alone(gltf, tmp_path, suffix):
    gltf.texture("skin.png")
    position = gltf.root["accessors"][gltf.attributes["POSITION"]]
    position["bufferView"] = gltf.add("bufferViews", {"buffer": 1, "byteLength": 48})
    files = {"a.bin": gltf.binary + b"odd", "b.bin": CORNERS.astype("f4").tobytes()}
    gltf.root["buffers"] = [{"uri": name, "byteLength": len(data)} for name, data in files.items()]
    for name, data in (files | {"skin.png": png()}).items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "away").mkdir()
    save(read(gltf.write(tmp_path / "in.gltf")), tmp_path / "away" / f"out{suffix}")
    (mesh,) = read(tmp_path / "away" / f"out{suffix}").meshes
    assert mesh.material.texture == png()
    assert_allclose(mesh.positions, CORNERS)


def test_the_last_clip_added_is_the_default(dancer, tmp_path):
    save(dancer, tmp_path / "one.glb")
    again = read(tmp_path / "one.glb")
    assert again.default_clip == "dance"
    save(with_clip(again, "dance", wiggle(again.skeleton, 7)), tmp_path / "two.glb")
    again = read(tmp_path / "two.glb")
    assert list(again.clips) == ["nod", "dance", "dance_2"]
    assert again.clips[again.default_clip].frames == 7


def test_a_clip_under_a_name_of_the_files_is_not_lost(dancer, tmp_path):
    save(replace(dancer, clips=dict(dancer.clips)), tmp_path / "same.glb")
    assert list(read(tmp_path / "same.glb").clips) == ["nod", "dance"]
    save(replace(dancer, clips={"nod": dancer.clips["dance"]}), tmp_path / "new.glb")
    assert list(read(tmp_path / "new.glb").clips) == ["nod", "nod_2"]


def test_keys_are_clean_and_hold_what_other_clips_move(dancer, tmp_path):
    clip = dancer.clips["dance"]
    clip.rotations[1::2] *= -1.5
    save(dancer, tmp_path / "out.glb")
    tracks = stored_tracks(tmp_path / "out.glb")
    times, turns = tracks[HIPS, "rotation"]
    assert_allclose(times, np.arange(4) / 30)
    assert_allclose(np.linalg.norm(turns, axis=1), 1, atol=1e-6)
    assert (np.sum(turns[1:] * turns[:-1], axis=1) > 0).all()
    nodes = full_gltf().nodes
    assert_allclose(-tracks[HEAD, "rotation"][1], [nodes[HEAD]["rotation"]] * 2, atol=1e-6)
    assert_allclose(tracks[SPINE, "translation"][1], [nodes[SPINE]["translation"]] * 2, atol=1e-6)
    assert_allclose(tracks[SPINE, "scale"][1], 1)
    assert len(tracks) == 5


def test_a_moved_character_plays_where_it_was_put(dancer, tmp_path):
    moved = transformed(dancer, turn=np.array([0.6, 0, 0, 0.8]), shift=[1, 2, 3])
    save(moved, tmp_path / "out.glb")
    again = read(tmp_path / "out.glb")
    assert_allclose(played(again).translations, played(moved).translations, atol=1e-5)


def test_a_character_from_no_file_is_written_from_its_values(dancer, tmp_path):
    (mesh,) = dancer.meshes
    prop = replace(mesh, rigid=True, bones=0 * mesh.bones[:, :1], weights=np.ones((4, 1)))
    made = replace(dancer, meshes=(prop, mesh), _origin=None)
    save(made, tmp_path / "out.glb")
    again = read(tmp_path / "out.glb")
    assert (list(again.clips), again.default_clip) == (["nod", "dance"], "dance")
    for before, after in zip(made.meshes, again.meshes, strict=True):
        assert_allclose(skin(after, played(again)[3]), skin(before, played(made)[3]), atol=1e-5)
        assert_allclose(after.uvs, before.uvs)
        assert (after.material.texture, after.rigid) == (png(), before.rigid)


def test_a_saved_mannequin_loads_with_the_same_roles(tmp_path):
    def role_names(body):
        return {role: body.skeleton.names[joint] for role, joint in body.humanoid.roles.items()}

    body = mannequin(PRESETS["average"])
    save(body, tmp_path / "out.glb")
    assert role_names(load(tmp_path / "out.glb")) == role_names(body)


def test_changed_meshes_are_written_anew_with_a_warning(dancer, tmp_path):
    with pytest.warns(JostleWarning, match="written anew"):
        save(replace(dancer, meshes=dancer.meshes * 2), tmp_path / "out.glb")
    assert len(read(tmp_path / "out.glb").meshes) == 2


def test_a_bare_skeleton_keeps_its_names_as_gltf(reread, tmp_path):
    take = reread(BVH)
    save(take, tmp_path / "out.gltf")
    again = read(tmp_path / "out.gltf")
    assert again.skeleton.names == take.skeleton.names
    assert_allclose(played(again).translations, played(take).translations, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("take.bvh", "it is also an input"),
        ("folder/../take.bvh", "it is also an input"),
        ("folder", "it is a folder"),
        ("absent/out.glb", "does not exist"),
        ("out.vrm", "not a VRM avatar"),
    ],
)
def test_refused_outputs(reread, tmp_path, name, message):
    take = reread(BVH)
    (tmp_path / "folder").mkdir()
    with pytest.raises(JostleError, match=message):
        save(take, tmp_path / name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder", "take.bvh"]
    assert source_path(take).read_text() == BVH


def test_inputs_that_are_no_file_do_not_stop_an_output(tmp_path):
    write_whole(tmp_path / "out.glb", b"old")
    check_output(tmp_path / "out.glb", ["builtin:average", None])
    write_whole(tmp_path / "out.glb", b"new")
    assert (tmp_path / "out.glb").read_bytes() == b"new"


@pytest.mark.parametrize("name", ["out.glb", "out.bvh"])
def test_a_nan_is_never_written(dancer, tmp_path, name):
    dancer.clips["dance"].translations[2, 0, 1] = np.nan
    with pytest.raises(FormatError, match=r"joint 'Hips' has a NaN.* frame 2"):
        save(dancer, tmp_path / name)
    assert not (tmp_path / name).exists()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def chunks():
        yield b"half"
        raise OSError(28, "No space left on device")

    write_whole(tmp_path / "out.glb", b"old")
    with pytest.raises(JostleError, match="No space left"):
        write_whole(tmp_path / "out.glb", chunks())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
