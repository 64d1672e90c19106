"""What engines need of a file without surfaces."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._core import quat
from jostle._core.clip import Clip
from jostle._core.transform import with_clip
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.document import open_document
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import BVH, wiggle
from tests.io.gltf.test_morphs import morphing
from tests.io.gltf.test_validator import errors  # noqa: F401


def test_a_node_uses_the_skin_and_it_still_reads_as_bare(reread, tmp_path, errors):  # noqa: F811
    paths = []
    for body in (reread(BVH), reread(morphing()), replace(reread(morphing()), _origin=None)):
        paths.append(path := tmp_path / f"{len(paths)}.glb")
        save(with_clip(body, "added", wiggle(body.skeleton)), path, animation_only=True)
        top = open_document(path).top.data
        assert {node["skin"] for node in top["nodes"] if "skin" in node} == {0}
        back = read(path)
        assert back.meshes == ()
        assert set(back.skeleton.names) <= {*body.skeleton.names, "Rig"}
        paths.append(again := tmp_path / f"{len(paths)}.glb")
        save(back, again, animation_only=True)
        assert open_document(again).top.data["nodes"] == top["nodes"]
    assert errors(paths) == [set()] * len(paths)


@pytest.mark.filterwarnings("error")
def test_morph_tracks_are_kept_under_their_names(reread, tmp_path, errors):  # noqa: F811
    body = reread(morphing())
    clip = body.clips["grin"]
    save(with_clip(body, "again", clip), tmp_path / "out.glb", animation_only=True)
    back = read(tmp_path / "out.glb")
    assert (back.meshes, back.clips["again"].morphed) == ((), clip.morphed)
    assert np.allclose(back.clips["again"].weights, clip.weights)
    assert errors([tmp_path / "out.glb"]) == [set()]


@pytest.mark.parametrize("turn", [[0, 0, 0, 1], [0, -0.6, 0, -0.8], [0, -0.96, 0, 0.28]])
def test_a_still_joint_has_the_sign_that_godot_keeps(reread, tmp_path, turn):
    none, turns = np.zeros(0, int), np.tile(np.float32(turn), (3, 1, 1))
    clip = Clip(30.0, np.array([0]), turns, none, np.zeros((3, 0, 3)))
    save(replace(reread(BVH), clips={"held": clip}), tmp_path / "out.glb", animation_only=True)
    document = open_document(tmp_path / "out.glb")
    (sampler,) = document.top.children("animations")[0].children("samplers")
    stored = read_floats(document, sampler, "output", "VEC4")
    assert np.allclose(quat.to_matrix(stored), quat.to_matrix(np.array(turn)), atol=1e-6)
    assert stored[0, np.abs(turn).argmax()] < 0
