"""Skeletons and clips from arrays, and NumPy files that must be refused."""

import io
import zipfile
from contextlib import suppress

import numpy as np
import pytest

import jostle
from benchmarks.points.sizes import header
from jostle._core import quat
from jostle._core.clip import poses
from jostle._io.arrays.numpy_file import stored_arrays
from tests.support.bodies import builtin, clip_of, joints

TWO = (["a", "b"], [-1, 0], np.ones((2, 3)))


@pytest.mark.parametrize("form", [lambda q: -2 * q, quat.to_rotvec, quat.to_matrix])
def test_a_take_in_centimetres_with_z_up_is_rebuilt_from_its_arrays(form):
    clap = builtin("clap")
    rig, local = clap.skeleton, poses(clap.skeleton, clip_of(clap))
    z_up = quat.about([1, 0, 0], 90)
    local.rotations[:, 0] = quat.multiply(z_up, local.rotations[:, 0])
    skeleton = jostle.skeleton_from_arrays(rig.names, rig.parents, 100 * rig.rest.translations)
    root = 100 * quat.rotate(z_up, local.translations[:, 0])
    clip = jostle.clip_from_arrays(skeleton, form(local.rotations), root, fps=30)
    motion = jostle.character_from(skeleton, clip)
    assert (
        np.abs(joints(motion, "head", "leftHand") - joints(clap, "head", "leftHand")).max() < 0.01
    )


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ((["a", "b"], [-1, 0], np.ones((3, 3))), r"shape \(3, 3\); give \(2, 3\)"),
        ((["a", "b"], [-1], np.ones((2, 3))), r"`parents` has shape \(1,\); give \(2,\)"),
        ((["a", "b"], [1, 0], np.ones((2, 3))), "its own ancestor"),
        ((["a", "b"], [1, -1], np.ones((2, 3))), "comes before its parent"),
        ((["a", "b"], [-1, 7], np.ones((2, 3))), "has parent 7"),
        ((["a", "a"], [-1, 0], np.ones((2, 3))), "repeats the name"),
        ((["a", "b"], [-1, 0], [[0, 0, 0], [0, np.nan, 0]]), r"`offsets`\[1, 1\] is nan"),
    ],
)
def test_a_bad_skeleton_is_explained(arrays, message):
    with pytest.raises(jostle.JostleError, match=message):
        jostle.skeleton_from_arrays(*arrays)


@pytest.mark.parametrize(
    ("rotations", "translations", "message"),
    [
        (np.ones((5, 3, 4)), None, r"shape \(5, 3, 4\); give \(frames, 2, 4\)"),
        (np.zeros((5, 2, 4)), None, "all zeros"),
        (-np.tile(np.eye(3), (5, 2, 1, 1)), None, "scales or mirrors"),
        (np.ones((5, 2, 4)), np.ones((4, 3)), r"give \(5, 3\) for the root"),
    ],
)
def test_a_bad_clip_is_explained(rotations, translations, message):
    with pytest.raises(jostle.JostleError, match=message):
        jostle.clip_from_arrays(jostle.skeleton_from_arrays(*TWO), rotations, translations, fps=30)


def saved(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def zipped(content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("positions.npy", content)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["<f2", ">f8", "<i4"])
def test_numbers_are_read_as_numpy_wrote_them(tmp_path, kind):
    values = np.asfortranarray(np.arange(24).reshape(2, 3, 4).astype(kind))
    np.savez_compressed(path := tmp_path / "a.npz", values=values, names=["é", "b"])
    arrays = stored_arrays(path)
    assert np.array_equal(arrays["values"].numbers(), values)
    assert arrays["names"].texts() == ["é", "b"]


RANDOM = np.random.default_rng(0).normal(size=(40, 22, 3))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: saved(RANDOM)[:-9], "cut short"),
        (lambda: zipped(saved(RANDOM))[:-30], "damaged or cut short"),
        (lambda: saved(RANDOM).replace(b"shape", b"sh(pe"), "header is damaged"),
        (lambda: header((10**9, 22, 3)), "over the limit"),
        (lambda: zipped(header((130_000, 22, 3)) + bytes(130_000 * 264)), "would unpack to"),
        (lambda: zipped(saved(RANDOM), zipfile.ZIP_BZIP2), "packed as NumPy never does"),
        (lambda: saved(np.array({"motion": 1})), "pickled Python objects"),
        (lambda: saved(RANDOM.astype(complex)), "no plain numbers"),
        (lambda: saved(RANDOM[:0]), "at least one frame"),
        (lambda: saved(RANDOM[..., :2]), "2D points"),
        (lambda: saved(RANDOM * [500, 500, 0.1]), "lie in a plane"),
        (lambda: saved(RANDOM[:, :19]), r"shape is \(40, 19, 3\); give \(frames, points, 3\)"),
        (lambda: saved(RANDOM * np.nan), "every point is NaN"),
        (lambda: saved(RANDOM), "no person's proportions"),
        (lambda: saved(np.resize(RANDOM, (40, 263))), "multiply by the data set's Std"),
    ],
)
def test_a_bad_array_is_refused(tmp_path, content, message):
    (path := tmp_path / "a.npy").write_bytes(content())
    with pytest.raises(jostle.FormatError, match=message):
        jostle.load(path, source_fps=30)


def test_any_damage_to_an_archive_is_our_own_error(tmp_path):
    content, path = zipped(saved(np.ones(3))), tmp_path / "a.npz"
    for at in range(len(content)):
        for damaged in (content[:at], content[:at] + b"\xf7" + content[at + 1 :]):
            path.write_bytes(damaged)
            with suppress(jostle.FormatError):
                jostle.load(path, source_fps=30)
