"""A written FBX against the GLB of the same clip, as Autodesk's SDK and ufbx play it."""

import os
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from benchmarks import fbx_playback as playback
from benchmarks.fbx_playback import FBX2GLTF, Job, gap, stored_changes
from benchmarks.fbx_readers import TAKE, TIMES_S, probe_clip, with_forearm_turned, written
from jostle._core.mesh import Morph
from tests.contact.clips.takes import part
from tests.support.bodies import builtin

pytestmark = pytest.mark.filterwarnings("ignore::jostle.JostleWarning")


@pytest.fixture(params=["autodesk", "ufbx"])
def reader(request):
    if request.param == "ufbx":
        return playback.ufbx
    if FBX2GLTF is None:
        pytest.skip("FBX2glTF has no binary for this machine")
    if not FBX2GLTF.is_file():
        reason = "FBX2glTF is not installed; `make test` installs it"
        (pytest.fail if os.environ.get("JOSTLE_REQUIRE_VALIDATOR") else pytest.skip)(reason)
    return playback.autodesk(FBX2GLTF)


def case(source, character, stem):
    return written(source, character, probe_clip(part("walk", 1, 2.2), character), stem)


@cache
def body():
    """With rigid meshes, and one skinned mesh that has a morph."""
    child = builtin("child")
    skin = next(mesh for mesh in child.meshes if mesh.name == "skin")
    swell = {("skin", "swell"): Morph(np.float32(0.1 * skin.positions))}
    rigid = [mesh for mesh in child.meshes if mesh.rigid]
    return replace(child, meshes=(replace(skin, morphs=swell), *rigid[:2]))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Written anew, that file as the character, and the first with a wrong arm or morph."""
    folder = tmp_path_factory.mktemp("readers")
    anew = case("child", body(), folder / "anew")
    jostle.save(body(), source := folder / "source.fbx")
    kept = case(str(source), jostle.load(source), folder / "kept")
    wrong = (
        with_forearm_turned(body(), anew.clip),
        replace(anew.clip, weights=anew.clip.weights / 2),
    )
    others = (written("child", body(), clip, folder / f"wrong{i}") for i, clip in enumerate(wrong))
    return anew, kept, *(replace(each, ours=anew.ours) for each in others)


def gaps(reader, cases):
    answers = reader([Job(each.fbx, TAKE, TIMES_S) for each in cases])
    return [gap(each.ours, theirs) for each, theirs in zip(cases, answers, strict=True)]


def test_it_agrees_and_a_wrong_file_does_not(reader, made):
    anew, kept, arm, morph = gaps(reader, made)
    assert anew.agrees, anew
    assert kept.agrees, kept
    assert 1 < arm.joints_mm < 50
    assert morph.joints_mm < 1 < morph.vertices_mm < 100


def test_stored_nodes_are_kept_and_a_change_is_seen(made, tmp_path):
    jostle.save(replace(builtin("heavy"), meshes=()), tmp_path / "other.fbx")
    files = made[1].source, made[1].fbx, tmp_path / "other.fbx"
    before, after, other = playback.ufbx([Job(file, None, [0.0]) for file in files])
    assert stored_changes(before, after) == []
    assert stored_changes(before, other) != []


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    """Turned ancestors, binds near gimbal lock, and an FBX with pre-rotations and scales."""
    names = "cesium_man.glb", "vrm1_human_male.vrm", "kenney_small.fbx"
    folder = tmp_path_factory.mktemp("real")
    return [case(name, jostle.load(data / "characters" / name), folder / name) for name in names]


def test_real_characters_agree(reader, real):
    assert [str(each) for each in gaps(reader, real) if not each.agrees] == []
