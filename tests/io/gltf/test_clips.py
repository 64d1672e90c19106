import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline

from jostle._core import quat
from jostle._core.character import clip_name
from jostle._core.errors import FormatError, JostleError
from jostle._core.transform import with_clip
from jostle._io.gltf.timing import frame_grid
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import HEAD, HIPS, turn, wiggle

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("fps", [12, 24, 30000 / 1001, 30, 72, 120000 / 1001, 120, 240])
@pytest.mark.parametrize("frames", [2, 50, 72_000])
def test_rate_of_even_keys(fps, frames):
    times = (np.arange(1, frames + 1) / fps).astype("f4")
    assert frame_grid([times, times[[0, -1]]]) == (times[0], fps, frames)


@pytest.mark.parametrize(
    ("times", "fps", "frames"),
    [
        (np.array([0, 1, 5, 6, 31]) / 24, 24, 32),
        (np.array([0, 7, 20, 61]) / 60, 60, 62),
        (np.round(np.arange(50) / 30, 3), 30, 50),
        (np.round(np.arange(49) / 24, 3), 24, 49),
        ([0, 2], 30, 61),
        ([0.5], 30, 1),
    ],
)
def test_rate_of_thinned_or_rounded_keys(times, fps, frames):
    assert frame_grid([np.array(times, "f4")])[1:] == (fps, frames)


def test_uneven_keys_are_sampled_about_as_densely_and_to_their_end():
    times = np.cumsum(np.random.default_rng(0).uniform(0.009, 0.013, 200)).astype("f4")
    start, fps, frames = frame_grid([times])
    assert 85 < fps < 100
    assert start + (frames - 1) / fps == pytest.approx(times[-1])


def test_steps_land_on_their_frames(gltf, reread):
    keys = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]]
    gltf.animate("a", (HIPS, "translation", [0, 0.1, 0.3, 1 / 3], keys), interpolation="STEP")
    assert reread(gltf).clips["a"].translations[:, 0, 0].tolist() == [0] * 3 + [1] * 6 + [2, 3]


def test_cubic_splines(gltf, reread):
    keys, slopes = np.random.default_rng(0).normal(size=(2, 3, 3))
    stored = np.stack([slopes, keys, slopes], axis=1)
    stored[0, 0] = stored[-1, 2] = 99  # never used
    track = (HIPS, "translation", [0, 0.5, 2], stored.reshape(-1, 3))
    gltf.animate("a", track, interpolation="CUBICSPLINE")
    expected = CubicHermiteSpline([0, 0.5, 2], keys, slopes)(np.arange(61) / 30)
    assert_allclose(reread(gltf).clips["a"].translations[:, 0], expected, atol=1e-6)


def test_rotations_take_the_short_way_through_a_sign_flip(gltf, reread):
    gltf.animate("a", (HEAD, "rotation", [0, 1], [turn(0, 0, 0), -np.array(turn(90, 0, 0))]))
    angles = quat.to_rotvec(reread(gltf).clips["a"].rotations[:, 0])[:, 0]
    assert_allclose(np.degrees(angles), np.linspace(0, 90, 31), atol=1e-3)


def test_clips_are_named_at_once_and_decoded_on_use(gltf, reread):
    gltf.animate("a", (HIPS, "translation", [0], [[1, 2, 3]]))
    gltf.animate("a", (HIPS, "translation", [1, 0], [[0, 0, 0]] * 2))
    gltf.animate("")
    body = reread(gltf)
    assert list(body.clips) == ["a", "a_2", "animation_2"]
    assert "a_2" in body.clips
    assert body.clips["a"] is body.clips["a"]
    with pytest.raises(FormatError, match=r"/animations/1/samplers/0: .* go backwards"):
        body.clips["a_2"]
    with pytest.raises(JostleError, match="choose with `clip`"):
        clip_name(body)


@pytest.mark.parametrize(("fps", "frames"), [(120.0, 72_001), (37.3, 22_381), (2.5, 4), (50.0, 1)])
def test_our_clips_come_back_at_their_rate_and_length(gltf, reread, tmp_path, fps, frames):
    body = reread(gltf)
    clip = wiggle(body.skeleton, frames, fps, joints=[HIPS])
    save(with_clip(body, "long", clip), tmp_path / "out.glb")
    again = read(tmp_path / "out.glb").clips["long"]
    assert (again.fps, again.frames) == (fps, frames)
    assert_allclose(again.translations, clip.translations)
    assert quat.angle_between(again.rotations, clip.rotations).max() < 1e-6


def test_a_still_clip_keeps_its_length_with_two_keys(gltf, reread, tmp_path):
    body = reread(gltf)
    save(with_clip(body, "still", wiggle(body.skeleton, 4, 120.0, joints=[])), tmp_path / "out.glb")
    again = read(tmp_path / "out.glb").clips["still"]
    assert (again.fps, again.frames) == (120, 4)


def test_a_mark_that_the_keys_contradict_is_not_believed(gltf, reread):
    animation = gltf.animate("a", (HIPS, "translation", np.arange(4) / 24, np.eye(4, 3)))
    animation["extras"] = {"jostle": {"version": 1, "fps": 120, "frames": 4}}
    assert reread(gltf).clips["a"].fps == 24


def cubic_turn(gltf, reread, keys, slopes):
    """Degrees about X over one second."""
    stored = np.stack([slopes, keys, slopes], axis=1).reshape(-1, 4)
    gltf.animate("a", (HEAD, "rotation", [0, 1], stored), interpolation="CUBICSPLINE")
    turns = reread(gltf).clips["a"].rotations[:, 0]
    assert_allclose(np.linalg.norm(turns, axis=1), 1, atol=1e-6)
    return np.degrees(np.unwrap(2 * np.arctan2(turns[:, 0], turns[:, 3])))


@pytest.mark.parametrize("end_deg", [40, 41, 55])
def test_a_sign_flip_between_cubic_keys_is_no_turn(gltf, reread, end_deg):
    keys = np.array([turn(40, 0, 0), turn(end_deg, 0, 0)]) * [[1], [-1]]
    t = np.linspace(0, 1, 31)
    expected = 40 + (end_deg - 40) * t * t * (3 - 2 * t)
    assert_allclose(cubic_turn(gltf, reread, keys, 0 * keys), expected, atol=0.05)


def test_a_full_turn_that_cubic_tangents_carry_is_kept(gltf, reread):
    keys, slopes = [[0, 0, 0, 1], [0, 0, 0, -1]], [[np.pi, 0, 0, 0], [-np.pi, 0, 0, 0]]
    assert_allclose(cubic_turn(gltf, reread, keys, slopes), np.linspace(0, 360, 31), atol=12)
