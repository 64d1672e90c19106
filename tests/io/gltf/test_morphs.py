"""Morph targets and their weights: read, sampled and written."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from jostle._core.clip import cut, morph_weights, sample
from jostle._core.errors import FormatError, JostleWarning
from jostle._core.skinning import morphed
from jostle._core.transform import with_clip
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import BODY, CORNERS, Gltf

SMILE, LIFT = ("Body", "smile"), ("Body", "lift")
UP, AHEAD = np.tile((0.0, 1.0, 0.0), (4, 1)), np.tile((0.0, 0.0, 1.0), (4, 1))


def morphing(weights=(0.5, 0, 0.5, 1), interpolation="LINEAR"):
    """Two targets, of which the first is half on at rest. The weights are keyed at 0 and 1 s."""
    gltf = Gltf()
    gltf.attributes["NORMAL"] = gltf.accessor(AHEAD)
    lift = {"POSITION": gltf.accessor(UP), "NORMAL": gltf.accessor(UP - AHEAD)}
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(CORNERS)}, lift]
    gltf.root["meshes"][0] |= {"weights": [0.5, 0], "extras": {"targetNames": ["smile", "lift"]}}
    gltf.animate("grin", (BODY, "weights", [0, 1], weights), interpolation=interpolation)
    return gltf


def test_a_weight_replaces_the_rest_weight(reread):
    (mesh,) = reread(morphing()).meshes
    assert list(mesh.morphs) == [SMILE, LIFT]
    assert mesh.positions == pytest.approx(1.5 * CORNERS)
    shaped = morphed(mesh, {SMILE: 0.0, LIFT: 1.0, ("Other", "smile"): 1.0})
    assert shaped.positions == pytest.approx(CORNERS + UP)
    assert shaped.normals == pytest.approx(UP)
    assert morphed(mesh, {SMILE: 0.5}) is mesh


def test_a_target_is_not_decoded_until_it_is_used(reread):
    gltf = morphing()
    gltf.primitive["targets"][1]["POSITION"] = gltf.accessor(UP[:3])
    (mesh,) = reread(gltf).meshes
    with pytest.raises(FormatError, match="3 elements for 4 vertices"):
        mesh.morphs[LIFT]


def test_targets_can_be_sent_to_another_process(reread):
    mesh = pickle.loads(pickle.dumps(reread(morphing()).meshes[0]))
    assert mesh.morphs[LIFT].positions == pytest.approx(UP)


@pytest.mark.parametrize(
    ("interpolation", "weights", "at_a_fifth"),
    [
        ("LINEAR", (0.5, 0, 0.5, 1), 0.2),
        ("STEP", (0.5, 0, 0.5, 1), 0.0),
        ("CUBICSPLINE", (0, 0, 0.5, 0, 0, 2, 0, 0, 0.5, 1, 0, 0), 0.36),
    ],
)
def test_weights_are_interpolated_as_gltf_says(reread, interpolation, weights, at_a_fifth):
    clip = reread(morphing(weights, interpolation)).clips["grin"]
    found = morph_weights(sample(clip, np.array([0.2]), 1.0), 0)
    assert {SMILE: 0.5} | found == pytest.approx({SMILE: 0.5, LIFT: at_a_fifth})


@pytest.mark.parametrize("fps", [None, 10.0])
def test_a_cut_carries_its_weights(reread, fps):
    span = cut(reread(morphing()).clips["grin"], 0.5, None, fps)
    assert span.morphed == (LIFT,)
    assert span.weights[:, 0] == pytest.approx(np.linspace(0.5, 1, span.frames))


def test_a_track_of_the_wrong_length_is_reported_and_skipped(reread):
    with pytest.warns(JostleWarning, match="3 weights for 2 LINEAR keys of 2 morph targets"):
        assert reread(morphing((0, 1, 0))).clips["grin"].morphed == ()


@pytest.mark.parametrize("anew", [False, True])
def test_targets_and_weights_survive_saving(reread, tmp_path, anew):
    character = reread(morphing())
    character = with_clip(character, "late", cut(character.clips["grin"], 0.5))
    save(replace(character, _origin=None) if anew else character, tmp_path / "out.glb")
    back = read(tmp_path / "out.glb")
    assert back.meshes[0].positions == pytest.approx(1.5 * CORNERS)
    shaped = morphed(back.meshes[0], morph_weights(back.clips["late"], 0))
    assert shaped.positions == pytest.approx(1.5 * CORNERS + 0.5 * UP)
    assert shaped.normals == pytest.approx((UP + AHEAD) / np.sqrt(2))


def test_weights_that_are_no_numbers_are_not_saved(reread, tmp_path):
    character = reread(morphing())
    clip = replace(character.clips["grin"], weights=character.clips["grin"].weights * np.nan)
    with pytest.raises(FormatError, match="morph weights"):
        save(with_clip(character, "bad", clip), tmp_path / "out.glb")
