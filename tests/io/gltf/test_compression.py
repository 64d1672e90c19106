"""Draco and meshopt files read as their plain twins do, and are saved plain."""

import json
import os

import meshopt
import numpy as np
import pytest

from jostle._core import quat
from jostle._core.errors import FormatError
from jostle._io.gltf import compression
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import CORNERS, FACES, HEAD, WEIGHTS, turn, unpack
from tests.io.packed import DRACO, Meshopt, with_draco, with_meshopt


def from_lowest(triangles):
    """The triangle codec may start a triangle at another corner."""
    return [np.roll(corners, -corners.argmin()).tolist() for corners in triangles]


@pytest.fixture
def in_process(monkeypatch):
    """Spares the start of a child, where that is not what is tested."""
    monkeypatch.setattr(compression, "_decoded", lambda decode, jobs, *_: decode(jobs))


@pytest.mark.parametrize("pack", [with_draco, with_meshopt])
def test_a_packed_mesh_is_read_and_saved_plain(gltf, reread, tmp_path, pack):
    character = reread(pack(gltf))
    save(character, tmp_path / "out.glb")
    root, _ = unpack(tmp_path / "out.glb")
    assert "compression" not in json.dumps(root)
    assert len(root["buffers"]) == 1
    for (mesh,) in (character.meshes, read(tmp_path / "out.glb").meshes):
        assert np.allclose(mesh.positions, CORNERS, atol=1e-4)
        assert from_lowest(mesh.triangles) == FACES.tolist()
        assert np.allclose(mesh.weights, WEIGHTS)
        assert np.array_equal(mesh.bones, [0, 1, 2, 0] * (WEIGHTS > 0))


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
@pytest.mark.parametrize(("mode", "dtype"), [("TRIANGLES", "u4"), ("INDICES", "u2")])
def test_every_mode_and_filter(in_process, gltf, reread, name, mode, dtype):
    normals, colours = quat.unit(CORNERS - 0.3), np.c_[CORNERS / 2, np.ones(4)]
    turns = np.array([turn(0, 0, 0), turn(30, 50, 0)])
    gltf.attributes |= {"NORMAL": gltf.accessor(normals), "COLOR_0": gltf.accessor(colours)}
    (sampler,) = gltf.animate("nod", (HEAD, "rotation", [0, 0.1], turns))["samplers"]
    packer, shorts = Meshopt(gltf, name), {"componentType": 5122, "normalized": True}
    code = {"u2": 5123, "u4": 5125}[dtype]
    packer.pack(gltf.primitive["indices"], FACES.ravel().astype(dtype), mode, componentType=code)
    packer.pack(sampler["input"], np.array([[0], [0.1]], "f4"))
    rows = meshopt.encode_filter_quat(turns, 8, 16)
    packer.pack(sampler["output"], rows, filter="QUATERNION", **shorts)
    rows = meshopt.encode_filter_exp(CORNERS, 20)
    packer.pack(gltf.attributes["POSITION"], rows, filter="EXPONENTIAL")
    rows = meshopt.encode_filter_oct(np.c_[normals, np.zeros(4)], 8, 16)
    packer.pack(gltf.attributes["NORMAL"], rows, filter="OCTAHEDRAL", **shorts)
    rows = meshopt.encode_filter_color(colours, 4, 8)
    packer.pack(
        gltf.attributes["COLOR_0"], rows, filter="COLOR", componentType=5121, normalized=True
    )

    character = reread(packer.done())
    (mesh,), clip = character.meshes, character.clips["nod"]
    assert np.allclose(mesh.positions, CORNERS, atol=1e-5)
    assert np.allclose(mesh.normals, normals, atol=1e-3)
    assert np.allclose(mesh.colours, colours[:, :3], atol=0.01)
    assert from_lowest(mesh.triangles) == FACES.tolist()
    assert quat.angle_between(clip.rotations[[0, -1], 0], turns).max() < 2e-3


def test_draco_outranks_what_the_exporter_noted(in_process, gltf, reread, tmp_path):
    with_draco(gltf, WEIGHTS * 0.99)
    position = gltf.root["accessors"][gltf.attributes["POSITION"]]
    position |= {"count": 3, "max": [9, 9, 9]}
    del gltf.primitive["indices"]
    save(reread(gltf), tmp_path / "out.glb")
    root, binary = unpack(tmp_path / "out.glb")
    saved = root["accessors"][gltf.attributes["POSITION"]]
    assert (saved["count"], saved["max"]) == (4, pytest.approx([0.5, 2, 0.5], abs=1e-4))
    view = root["bufferViews"][root["accessors"][gltf.attributes["WEIGHTS_0"]]["bufferView"]]
    assert np.allclose(np.frombuffer(binary, "f4", 16, view["byteOffset"]), WEIGHTS.ravel())
    assert np.array_equal(read(tmp_path / "out.glb").meshes[0].triangles, FACES)


def test_draco_primitives_may_share_their_empty_accessors(in_process, gltf, reread):
    first = json.loads(json.dumps(with_draco(gltf).primitive))
    for index in (*gltf.attributes.values(), gltf.primitive["indices"]):
        gltf.root["accessors"][index]["bufferView"] = 0
    with_draco(gltf, WEIGHTS[::-1])
    gltf.root["meshes"][0]["primitives"].insert(0, first)
    one, other = reread(gltf).meshes
    assert np.allclose(one.weights, WEIGHTS)
    assert np.allclose(other.weights, WEIGHTS[::-1])


def _packing(gltf):
    return gltf.root["bufferViews"][-2]["extensions"]["EXT_meshopt_compression"]


@pytest.mark.parametrize(
    ("pack", "damage", "message"),
    [
        (with_meshopt, lambda g: _packing(g).update(count=10**8), "bytes cannot hold 100000000"),
        (with_meshopt, lambda g: _packing(g).update(filter="QUATERNION"), "has no mode"),
        (with_meshopt, lambda g: _packing(g).update(byteLength=20), "meshopt data is damaged"),
        (with_draco, lambda g: g.root["bufferViews"][-1].update(byteLength=30), "Draco data is"),
        (
            with_draco,
            lambda g: g.primitive["extensions"][DRACO]["attributes"].update(JOINTS_0=3),
            "attribute 3, which its data lacks",
        ),
    ],
)
def test_damage_is_named(in_process, gltf, reread, pack, damage, message):
    damage(pack(gltf))
    with pytest.raises(FormatError, match=f"^in.glb: /.*{message}"):
        reread(gltf)


class Fatal:
    """Arrives in the child as a decoder that ends its process."""

    def __reduce__(self):
        return os._exit, (139,)

    def __call__(self, *_):
        raise AssertionError("it is only ever unpickled, in the child")


def test_a_decoder_that_dies_is_an_ordinary_error(gltf, reread, monkeypatch):
    monkeypatch.setattr(compression, "decode_draco", Fatal())
    with pytest.raises(FormatError, match=r"^in\.glb: Draco: "):
        reread(with_draco(gltf))


def test_a_real_draco_file_matches_its_source(data):
    from scipy.spatial import KDTree

    (packed,) = read(data / "formats/m2m_male_draco.glb").meshes
    (plain,) = read(data / "characters/m2m_male.glb").meshes
    distances, nearest = KDTree(plain.positions).query(packed.positions)
    assert distances.max() < 2e-4

    def followed(mesh):
        shares = np.zeros((len(mesh.bones), len(mesh.bind_joints)))
        np.add.at(shares, (np.arange(len(shares))[:, None], mesh.bones), mesh.weights)
        return shares

    assert np.quantile(np.abs(followed(packed) - followed(plain)[nearest]).max(1), 0.99) < 2e-3
