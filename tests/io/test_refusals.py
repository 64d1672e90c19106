"""What the user sees of bad input, and that limits are met before memory is taken."""

import re
import tracemalloc

import numpy as np
import pytest

import jostle
from jostle._cli.main import main
from jostle._core.errors import FormatError
from tests.io.figures import stick, stick_bvh, stick_vrma
from tests.io.files import BVH, HIPS


def changed(change):
    gltf = stick_vrma()
    change(gltf)
    return gltf.glb()


BAD = {
    "cut.glb": (stick_vrma().glb()[:-9], "byte .*cut short"),
    "cut.bvh": (stick_bvh().encode()[:-9], "line .*cut short"),
    "empty.vrma": (b"", "empty"),
    "picture.bvh": (b"\x89PNG\r\n", "not BVH"),
    "three joints.bvh": (BVH.encode(), "not a humanoid"),
    "nan.bvh": (stick_bvh().replace("0 95 2", "0 nan 2").encode(), "line .*'nan'"),
    "nan.vrma": (changed(lambda g: g.nodes[1].update(scale=[1, np.nan, 1])), "/nodes/1: .*nan"),
    "cycle.vrma": (changed(lambda g: g.nodes[3].update(children=[0])), "/nodes/.*cycle"),
    "index.vrma": (changed(lambda g: g.nodes[3].update(children=[99])), "/nodes/3: .*99"),
}


@pytest.mark.parametrize("name", BAD)
def test_one_line_status_2_and_the_old_output_kept(tmp_path, capsys, name):
    (motion := tmp_path / name).write_bytes(BAD[name][0])
    (output := tmp_path / "out.glb").write_bytes(b"as it was")
    body = stick().write(tmp_path / "body.glb")
    with pytest.raises(SystemExit, match="2"):
        main(["retarget", str(motion), str(body), "-o", str(output), "--overwrite"])
    printed = capsys.readouterr()
    assert re.fullmatch(f"error: {name}: .*{BAD[name][1]}.*\n", printed.err)
    assert "; " in printed.err  # the remedy
    assert (printed.out, output.read_bytes()) == ("", b"as it was")
    assert set(tmp_path.iterdir()) == {motion, output, body}


def test_want_of_memory_is_one_line_too(gltf, tmp_path, monkeypatch, capsys):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("jostle._io.gltf.reader.read_meshes", exhausted)
    with pytest.raises(SystemExit, match="2"):
        main(["inspect", str(gltf.write(tmp_path / "big.glb"))])
    assert capsys.readouterr().err.startswith("error: there is not enough memory")


def _dataless(gltf):
    accessor = gltf.root["accessors"][gltf.attributes["POSITION"]]
    accessor |= {"bufferView": None, "count": 10**7}


GREEDY = {
    "no data, and 10000000 elements": _dataless,
    "2 key times span 100,000 s": lambda g: g.animate("a", (HIPS, "scale", [0, 1e5], np.eye(2, 3))),
    "1,001 nested nodes is over": lambda g: g.nodes.extend(
        [*({"children": [n + 1]} for n in range(5, 1006)), {}]
    ),
}


@pytest.mark.parametrize("message", GREEDY)
def test_a_small_gltf_cannot_take_much_memory(gltf, reread, message):
    GREEDY[message](gltf)
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=message):
            dict(reread(gltf).clips)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("limit", "things", "is_bvh"),
    [
        ("_io.read.MAX_FILE_BYTES", "bytes", True),
        ("_io.limits.MAX_HIERARCHY_BYTES", "bytes before the first row", True),
        ("_io.limits.MAX_JOINTS", "joints", True),
        ("_io.limits.MAX_DEPTH", "nested joints", True),
        ("_io.limits.MAX_FRAMES", "frames", True),
        ("_io.limits.MAX_KEYS", "keys", True),
        ("_io.limits.MAX_JOINTS", "joints", False),
        ("_io.limits.MAX_KEYS", "keys", False),
        ("_io.gltf.meshes.MAX_ELEMENTS", "vertices", False),
    ],
)
def test_each_limit_is_enforced(gltf, reread, monkeypatch, limit, things, is_bvh):
    gltf.animate("a", (HIPS, "translation", [0, 1], np.eye(2, 3)))
    monkeypatch.setattr(f"jostle.{limit}", 1)
    with pytest.raises(FormatError, match=f"{things} is over the limit of 1;"):
        dict(reread(BVH if is_bvh else gltf).clips)


def test_a_declared_frame_count_allocates_nothing(reread):
    with pytest.warns(jostle.JostleWarning, match="declares 900000000000 frames but holds 3"):
        assert reread(BVH.replace("Frames: 3", "Frames: 900000000000")).clips["take"].frames == 3
