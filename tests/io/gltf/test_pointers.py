"""Clips that are keyed through KHR_animation_pointer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from jostle._core.errors import FormatError
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import BODY, CORNERS, HEAD, HIPS, SPINE, played, turn, unpack
from tests.io.gltf.test_validator import errors  # noqa: F401

pytestmark = pytest.mark.filterwarnings("error")
NAME = "KHR_animation_pointer"


def pointed(gltf, animation):
    for channel in animation["channels"]:
        node, path = channel["target"].values()
        pointer = path if node is None else f"/nodes/{node}/{path}"
        channel["target"] = {"path": "pointer", "extensions": {NAME: {"pointer": pointer}}}
    gltf.root |= {"extensionsUsed": [NAME], "extensionsRequired": [NAME]}
    return animation


@pytest.fixture
def morphing(gltf):
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(CORNERS)}] * 3
    gltf.root["meshes"][0]["weights"] = [0, 0.25, 0]
    return gltf


def test_pointers_play_and_save_as_plain_channels_do(morphing, reread, errors, tmp_path):  # noqa: F811
    tracks = (
        (HEAD, "rotation", [0, 1], [turn(0, 0, 0), turn(30, 0, 0)]),
        (SPINE, "translation", [0, 1], [[0, 1, 0], [2, 3, 0]]),
        (BODY, "weights", [0, 1], [0, 0, 0, 1, 0.5, 0.2]),
    )
    morphing.animate("plain", *tracks)
    samplers = pointed(morphing, morphing.animate("pointed", *tracks))["samplers"]
    samplers[1]["output"] = morphing.accessor(tracks[1][3], "u4")
    save(reread(morphing), tmp_path / "out.glb")
    assert errors([tmp_path / "out.glb"]) == [set()]
    assert "extensionsRequired" not in unpack(tmp_path / "out.glb")[0]
    for body in (reread(morphing), read(tmp_path / "out.glb")):
        ours, plain = played(body, "pointed"), played(body, "plain")
        assert_allclose(ours.translations, plain.translations)
        assert_allclose(ours.rotations, plain.rotations)
        assert_allclose(body.clips["pointed"].weights[-1], [1, 0.5, 0.2])


@pytest.mark.parametrize("kind", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_each_morph_target_may_have_keys_of_its_own(morphing, reread, kind):
    rising = [0, 0, 0, 0, 1, 0] if kind == "CUBICSPLINE" else [0, 1]
    tracks = (BODY, "weights/2", [0, 0.5], rising), (BODY, "weights/0", [0, 0.2, 1], [1, 0, 1])
    pointed(morphing, morphing.animate("a", *tracks))["samplers"][0]["interpolation"] = kind
    clip = reread(morphing).clips["a"]
    assert [name for _, name in clip.morphed] == ["target_0", "target_2"]
    times = np.arange(clip.frames) / clip.fps
    t = np.minimum(2 * times, 1)
    curves = {"LINEAR": t, "STEP": t > 0.999, "CUBICSPLINE": t * t * (3 - 2 * t)}
    assert clip.frames > 20
    assert_allclose(clip.weights[:, 0], np.interp(times, [0, 0.2, 1], [1, 0, 1]), atol=1e-5)
    assert_allclose(clip.weights[:, 1], curves[kind], atol=1e-5)


def test_a_pointer_at_a_material_is_saved_as_it_came(gltf, reread, tmp_path):
    gltf.primitive["material"] = gltf.add("materials", {"emissiveFactor": [0, 0, 0]})
    keys = [0, 1], np.eye(2, 3)
    glow = gltf.animate("a", (None, "/materials/0/emissiveFactor", *keys), (HIPS, "scale", *keys))
    pointed(gltf, glow)
    save(reread(gltf), tmp_path / "out.glb")
    root = unpack(tmp_path / "out.glb")[0]
    assert root["animations"][0]["channels"][0] == glow["channels"][0]
    assert root["extensionsUsed"] == [NAME]


@pytest.mark.parametrize(
    ("node", "path", "cause"), [(9, "scale", "node 9"), (BODY, "weights/3", "morph target 3")]
)
def test_a_pointer_at_nothing_is_an_error(morphing, reread, node, path, cause):
    pointed(morphing, morphing.animate("a", (node, path, [0, 1], [0, 1])))
    with pytest.raises(FormatError, match=f"/animations/0/channels/0: it points at {cause}"):
        reread(morphing)
