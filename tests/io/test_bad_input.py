"""Any bytes give a sound character or our own one-line error."""

import copy
import io
import random
import zipfile

import numpy as np
import pytest

from jostle._core.errors import FormatError
from jostle._core.transform import with_clip
from jostle._io.origin import format_name
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import BODY, BVH, CORNERS, HEAD, HIPS, full_gltf, played, wiggle

pytestmark = pytest.mark.filterwarnings("error", "ignore::jostle._core.errors.JostleWarning")


def is_read(path, data, output=None):
    """Whether the bytes are accepted. Anything unsound, and any foreign error, fails the test."""
    path.write_bytes(data)
    try:
        character = read(path)
        skeleton = character.skeleton
        assert len(set(skeleton.names) - {""}) == len(skeleton)
        assert (skeleton.parents < np.arange(len(skeleton))).all()
        for mesh in character.meshes:
            assert mesh.triangles.max() < len(mesh.positions)
            assert mesh.bones.max() < len(mesh.bind_joints)
            assert np.isfinite(mesh.positions.sum() + mesh.inverse_binds.sum())
            assert np.allclose(mesh.weights.sum(axis=1), 1)
        for name, clip in character.clips.items():
            assert clip.frames > 1000 or np.isfinite(played(character, name).translations).all()
        if output:
            save(with_clip(character, "added", wiggle(skeleton, 2, joints=[0])), output)
    except FormatError as error:
        message = str(error)
    else:
        return True
    assert message.startswith(path.name)
    assert message.isprintable()
    return False


def test_every_cut_of_a_glb_is_refused(tmp_path):
    whole = full_gltf().glb()
    assert is_read(tmp_path / "a.glb", whole)
    ends = [*range(64), *range(64, len(whole), 7)]
    assert not any(is_read(tmp_path / "a.glb", whole[:end]) for end in ends)


def test_a_cut_bvh_is_refused_unless_it_ends_with_a_row(tmp_path):
    accepted = [end for end in range(len(BVH)) if is_read(tmp_path / "a.bvh", BVH[:end].encode())]
    assert {len(BVH[:end].split("0.0083333")[1].split()) for end in accepted} == {12, 24, 36}


@pytest.mark.parametrize("whole", [BVH.encode(), full_gltf().glb()], ids=["bvh", "glb"])
def test_changed_bytes(tmp_path, whole):
    chance, outcomes = random.Random(0), set()
    for _ in range(500):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice(b"\0\x7f\x80\xff\n {}-.09e")
        outcomes.add(is_read(tmp_path / "a", data))
    assert outcomes == {True, False}


def slots(value):
    """Every (container, key) in some JSON."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(min(len(value), 3)):
            yield value, key
            yield from slots(value[key])


@pytest.mark.parametrize("wrong", [None, -1, 0, 1, 10**10, 1e300, np.nan, "\n", [], [[]], {}, True])
def test_any_json_value_may_be_wrong(tmp_path, wrong):
    gltf, outcomes = full_gltf(), set()
    gltf.root["buffers"] = [{"byteLength": len(gltf.binary)}]
    for container, key in slots(gltf.root):
        right, container[key] = container[key], copy.deepcopy(wrong)
        outcomes.add(is_read(tmp_path / "a.glb", gltf.glb(), tmp_path / "out.glb"))
        container[key] = right
    assert outcomes == {True, False}


FAULTS = {
    "/nodes/[0-3]: .*cycle": lambda g: g.nodes[HEAD].update(children=[0]),
    "/nodes/1: it is a child of both": lambda g: g.nodes[HEAD].update(children=[HIPS]),
    "/nodes/4: mesh refers to 5, but there are 1": lambda g: g.nodes[BODY].update(mesh=5),
    "/nodes/1: translation holds nan": lambda g: g.nodes[HIPS].update(translation=[0, np.nan, 0]),
    "/accessors/1: its 1000000000 elements": lambda g: g.root["accessors"][1].update(count=10**9),
    "element 0 of this POSITION holds nan": lambda g: g.attributes.update(
        POSITION=g.accessor(CORNERS * np.nan)
    ),
    "refers to vertex 9": lambda g: g.primitive.update(indices=g.accessor([0, 1, 9], "u1")),
    "follows joint 7": lambda g: g.attributes.update(JOINTS_0=g.accessor([[7] * 4] * 4, "u1")),
    "frames is over the limit": lambda g: g.animate(
        "a", (HIPS, "scale", [0, 1e9], np.ones((2, 3)))
    ),
    "export it as glTF 2.0": lambda g: g.root["asset"].update(version="1.0"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_gltf_faults_are_named(gltf, reread, message):
    FAULTS[message](gltf)
    with pytest.raises(FormatError, match=f"^in.glb: .*{message}"):
        dict(reread(gltf).clips)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "it is empty"),
        (b"Kaydara FBX Binary  \0", "cut short"),
        (b"\2P\0\0", "parameters are said to be in block 2"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"<!DOCTYPE html>", "web page"),
        (b"PK\3\4", "ZIP archive"),
        (b'{"name": 1}', "JSON but not glTF"),
        (b'{"asset": ' + b"[" * 100_000, "nested too deeply"),
        (b"\x89PNG", "not glTF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_told_apart(reread, data, message):
    with pytest.raises(FormatError, match=message):
        reread(data, "a.glb")


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, "\nHIERARCHY\n")
    return file.getvalue()


COLLADA = '<?xml version="1.0"?>\n<!-- made by hand -->\n<COLLADA version="1.4.1"/>'


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.dae", COLLADA.encode("utf-8-sig"), "COLLADA; import it into Blender"),
        ("a.xml", COLLADA.encode("utf-16"), "COLLADA"),
        ("a.dae", b"\n<!DOCTYPE html><p>See <COLLADA>", "web page"),
        ("a.glb", b"PMX \0\0\0@", r"\(PMX\).*MMD Tools"),
        ("a.pmd", b"Pmd\0\0\x80?", r"\(PMD\).*MMD Tools"),
        ("a.vmd", b"Vocaloid Motion Data 0002\0", "VMD.*onto its model"),
        ("a.usd", b"#usda 1.0\n", "USD scene; import"),
        ("a.usd", b"PXR-USDC\0\x08", "USD scene"),
        ("a.usdz", zipped("scene.usdc"), "USD scene"),
        ("a.pkl", b"\x80\x04}.", "pickled.*never loaded"),
        ("a.zip", zipped("take.bvh"), "ZIP archive"),
        ("a.vroid", zipped("meta.json"), "as VRM"),
        ("a.blend", b"BLENDER-v402", "Blender scene"),
        ("a.blend", b"\x28\xb5\x2f\xfd", "Blender scene"),
        ("a.BLEND", b"\x1f\x8b\x08", "Blender scene"),
        ("a.bvh.gz", b"\x1f\x8b\x08", "gzip"),
        ("a.ma", b"//Maya ASCII 2024 scene", "from Maya as FBX"),
        ("a.duf", b'{"file_version": "0.6"}', "DAZ Studio"),
        ("a.obj", b"v 0 0 0", "no skeleton"),
        ("a.amc", b":FULLY-SPECIFIED", "to BVH"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named_with_how_to_convert_them(reread, name, data, message):
    with pytest.raises(FormatError, match=message):
        reread(data, name)


def test_content_outranks_the_suffix(gltf, reread):
    assert format_name(reread(BVH, "a.glb")) == "BVH"
    assert format_name(reread(gltf, "a.bvh")) == "glTF"


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(FormatError, match="no such file"):
        read(tmp_path / "absent.glb")
    with pytest.raises(FormatError, match="it is a folder"):
        read(tmp_path)
