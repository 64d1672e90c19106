"""Whole libraries, animation-only files and dropped keys."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import jostle
from benchmarks.engines import played_off_mm, three
from jostle._api.libraries import retarget_all
from jostle._core import quat
from jostle._core.clip import sliced
from jostle._core.skinning import skin
from jostle._io.gltf.document import open_document
from jostle._io.read import read
from jostle._judge.measures.measure import measure
from tests.cli.test_retarget_command import command  # noqa: F401
from tests.contact.clips.takes import marching, part, rooted
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.support.bodies import builtin, clip_of, with_only, world


def library(**more):
    march = clip_of(marching())
    clips = {"march": march, "pose": sliced(march, slice(1)), "half": sliced(march, slice(15))}
    return replace(marching(), clips=clips | more, default_clip=None)


@cache
def scratching():
    return jostle.retarget(part("head_scratch", 0, 2.5), builtin("heavy"))


def saved(value, path, **options):
    jostle.save(value, path, **options)
    return jostle.load(path)


def test_every_clip_is_as_it_would_be_alone(tmp_path):
    shares = []
    result = retarget_all(library(), builtin("child"), progress=shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1.0)
    back = saved(result, tmp_path / "out.glb")
    frames = [(name, clip.frames) for name, clip in back.clips.items()]
    assert frames == [("march", 31), ("pose", 1), ("half", 15)]
    alone = jostle.retarget(library(), builtin("child"), clip="half")
    assert np.array_equal(result.clips["half"].rotations, alone.clip.rotations)


@pytest.mark.parametrize("from_file", [True, False])
def test_a_clip_of_the_same_name_is_kept_under_another(tmp_path, from_file):
    old = clip_of(marching(frames=7))
    body = replace(builtin("average"), clips={"march": old, "march_original": old})
    body = saved(body, tmp_path / "body.glb") if from_file else body
    with pytest.warns(jostle.JostleWarning, match="renamed 'march_original_2'"):
        result = retarget_all(library(), body, method="direct")
    back = saved(result, tmp_path / "out.glb")
    assert (back.clips["march"].frames, back.clips["march_original_2"].frames) == (31, 7)
    assert list(saved(result, tmp_path / "b.glb", animation_only=True).clips) == [*library().clips]
    assert list(saved(body, tmp_path / "again.glb").clips) == ["march", "march_original"]


def test_one_bad_clip_does_not_stop_the_rest(command):  # noqa: F811
    jostle.save(library(), "in.gltf")
    root = json.loads(Path("in.gltf").read_text())
    root["animations"][1]["samplers"][0]["interpolation"] = "WOBBLY"
    Path("in.gltf").write_text(json.dumps(root))
    status, out, err = command("retarget in.gltf builtin:child -o out.glb --all-clips --json")
    report = json.loads(out)
    assert status == 1
    assert [(c["clip"], c["loops"]) for c in report["clips"]] == [("march", True), ("half", False)]
    assert [each["clip"] for each in report["failed"]] == ["pose"]
    assert "clip 'pose' is left out" in err
    assert list(jostle.load("out.glb").clips) == ["march", "half"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o out.dae", "cannot be written"),
        ("-o out.glb --all-clips --start 1", "for one clip"),
        ("-o out.bvh --animation-only", "does not apply to .bvh"),
        ("-o out.vrma --key-error-mm 1", "does not apply to .vrma"),
        ("-o out.glb --key-error-mm 0", "out of range"),
        ("-o out.glb --key-error-mm nan", "out of range"),
    ],
)
def test_what_cannot_be_done_is_one_line(command, words, message):  # noqa: F811
    jostle.save(marching(), "in.bvh")
    status, _, err = command(f"retarget in.bvh in.bvh {words}")
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert list(Path().iterdir()) == [Path("in.bvh")]


def test_a_format_for_one_clip_does_not_drop_the_others(tmp_path):
    result = retarget_all(library(), builtin("child"), method="direct")
    with pytest.raises(jostle.JostleError, match="holds one clip; retarget one"):
        jostle.save(result, tmp_path / "out.bvh")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A character's file, and a whole and an animation-only file of a walk on it."""
    paths = [tmp_path_factory.mktemp("shared") / f"{n}.glb" for n in ("body", "whole", "bare")]
    body = saved(rooted(), paths[0])
    result = jostle.retarget(part("walk", 1, 2.5), body, root_motion="root-bone")
    jostle.save(result, paths[1], key_error_mm=2)
    jostle.save(result, paths[2], key_error_mm=2, animation_only=True)
    return paths


def test_an_animation_only_file_has_the_nodes_and_no_surfaces(shared, errors):  # noqa: F811
    body, _, bare = (open_document(path).top.data for path in shared)
    tree = [[(n["name"], n.get("children")) for n in each["nodes"]] for each in (body, bare)]
    assert tree[0] == tree[1]
    assert not {"materials", "images", "textures"} & set(bare)
    assert jostle.load(shared[2]).meshes == ()
    assert errors(shared[1:]) == [set(), set()]


def test_three_js_plays_it_on_the_character(shared):
    if not (Path(__file__).parents[3] / "viewer" / "node_modules" / "three").is_dir():
        pytest.skip("three.js is not installed; building the viewer installs it")
    assert played_off_mm(three, shared[0], shared[2])[1] < 0.05


def skinned(character):
    """(frames, vertices, 3)."""
    frames = world(character)
    places = range(clip_of(character).frames)
    return np.array([np.vstack([skin(m, frames[f]) for m in character.meshes]) for f in places])


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """The size and the skin of a file with every key."""
    path = tmp_path_factory.mktemp("full") / "full.glb"
    points = skinned(saved(scratching(), path))
    return path.stat().st_size, points


@pytest.mark.parametrize("error_mm", [0.2, 1, 20])
def test_no_vertex_strays_further_than_the_error(tmp_path, full, error_mm):
    size, points = full
    thin = saved(scratching(), tmp_path / "thin.glb", key_error_mm=error_mm)
    assert (clip_of(thin).frames, clip_of(thin).fps) == (76, 30)
    assert (tmp_path / "thin.glb").stat().st_size < size
    worst_m = np.linalg.norm(skinned(thin) - points, axis=-1).max()
    assert 0.1 * error_mm < 1000 * worst_m <= error_mm


def test_a_large_error_spares_touches_and_planted_feet(tmp_path):
    thin = saved(scratching(), tmp_path / "thin.glb", key_error_mm=50)
    source = part("head_scratch", 0, 2.5)
    ours, theirs = (measure(each, source).figures for each in (thin, scratching().character))
    assert ours.touches_kept.mean >= theirs.touches_kept.mean > 0.9
    assert ours.foot_slide_cm_s.mean < theirs.foot_slide_cm_s.mean + 0.1


@pytest.mark.parametrize("seed", range(4))
def test_spins_flipped_signs_and_sliding_joints_keep_the_bound(tmp_path, seed):
    random, body = np.random.default_rng(seed), replace(rooted(), meshes=())
    every, times = np.arange(len(body.skeleton)), np.linspace(0, 1, 240)[:, None, None]
    rates = random.normal(size=(len(every), 3)) * random.choice([0.02, 0.3, 9], (len(every), 1))
    turns = quat.from_rotvec(rates * times**2) * random.choice([-1, 1], (240, len(every), 1))
    moves = body.skeleton.rest.translations + 0.02 * np.sin(rates * times)
    clip = jostle.Clip(59.94, every, turns.astype(np.float32), every, moves.astype(np.float32))
    jostle.save(with_only(body, clip), tmp_path / "out.glb", key_error_mm=5)
    back, ours = read(tmp_path / "out.glb"), with_only(body, clip)
    assert (clip_of(back).frames, clip_of(back).fps) == (240, 59.94)
    order = [back.skeleton.names.index(name) for name in body.skeleton.names]
    off = world(back).translations[:, order] - world(ours).translations
    assert 1e-4 < np.linalg.norm(off, axis=-1).max() <= 0.005
