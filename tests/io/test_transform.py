import pickle
from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose

from jostle._core import quat
from jostle._core.character import Humanoid
from jostle._core.names import unique_names
from jostle._core.skinning import skin
from jostle._core.transform import LazyClips, transformed, with_clip
from tests.io.files import at_rest, played, wiggle


def test_the_skin_is_scaled_turned_and_shifted_in_every_pose(gltf, reread):
    body = reread(gltf)
    body = with_clip(body, "move", wiggle(body.skeleton))
    turn = quat.from_rotvec([0.3, 1.0, -0.5])
    moved = transformed(body, scale=2.5, turn=turn, shift=[1, 2, 3])
    for before, after in ((at_rest(body), at_rest(moved)), (played(body)[2], played(moved)[2])):
        expected = quat.rotate(turn, 2.5 * skin(body.meshes[0], before)) + np.array([1, 2, 3])
        assert_allclose(skin(moved.meshes[0], after), expected, atol=1e-5)
    assert moved.clips["move"].translations.dtype == np.float32


def test_anatomy_is_scaled_but_stays_upright(gltf, reread):
    body = reread(gltf)
    rest = body.skeleton.rest
    body = replace(body, humanoid=Humanoid({"head": 3}, rest, 1.5, {"head": np.ones(3)}))
    humanoid = transformed(body, scale=2, turn=np.array([1.0, 0, 0, 0]), shift=1).humanoid
    assert (humanoid.height_m, humanoid.tips["head"].tolist()) == (3, [2, 2, 2])
    assert_allclose(humanoid.tpose.translations, 2 * rest.translations)
    assert_allclose(humanoid.tpose.rotations, rest.rotations)


def test_clips_stay_undecoded_and_a_taken_name_is_numbered(gltf, reread):
    body, decoded = reread(gltf), []
    clip = wiggle(body.skeleton)
    clips = LazyClips(["a", "b"], lambda name: decoded.append(name) or clip)
    body = with_clip(transformed(replace(body, clips=clips), scale=2), "a", clip)
    assert (list(body.clips), body.default_clip) == (["a", "b", "a_2"], "a_2")
    assert body.clips["a_2"] is clip
    assert_allclose(body.clips["b"].translations, 2 * clip.translations)
    assert decoded == ["b"]


def test_a_character_can_be_sent_to_another_process(gltf, reread):
    gltf.animate("a", (1, "translation", [0], [[1, 2, 3]]))
    again = pickle.loads(pickle.dumps(reread(gltf)))
    assert again.clips["a"].translations.tolist() == [[[1, 2, 3]]]


def test_numbering_takes_no_name_that_is_in_use():
    assert unique_names(["a", "a", "a_2", "a"]) == ["a", "a_3", "a_2", "a_4"]
