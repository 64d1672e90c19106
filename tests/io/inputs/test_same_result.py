"""Names, units, axes, Euler order, bone roll and joint order do not show in the skinned result."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.mapping.space import UNITS
from jostle._core import quat
from jostle._core.transform import transformed
from tests.body.mapping import rigs
from tests.body.mapping.disguise import disguised
from tests.io.inputs import untidy
from tests.io.inputs.untidy import MM, TURNS, bvh, glb

SCHEMES = [*rigs.SCHEMES, None]
UPRIGHT = [turn for turn in TURNS if abs(quat.rotate(turn, [0, 1, 0])[1] - 1) < 1e-6]


def shuffled(character, seed, *, roll):
    """Under one of the naming schemes or under none, with its joints in another order."""
    scheme = SCHEMES[seed % len(SCHEMES)]
    changed = disguised(character, {}, seed, rename=scheme is None, roll=roll)[0]
    names = rigs.names(scheme) if scheme else {}

    def name_of(name):
        stem = name.removesuffix("Tip")
        return names[stem] + "_end" * (stem != name) if stem in names else name

    return untidy.renamed(changed, name_of)


def test_the_clean_result_is_one_that_the_solver_shapes(clean):
    assert any(touch.kept for touch in jostle.retarget(clean.motion, clean.character).touches)
    assert untidy.gap_m(clean.skinned(method="direct"), clean.skin) > 30 * MM


@pytest.mark.parametrize("seed", range(len(SCHEMES)))
def test_a_bvh_under_other_names_units_axes_euler_orders_and_joint_order(clean, tmp_path, seed):
    rng = np.random.default_rng(seed)
    take = untidy.in_axes(shuffled(untidy.take(), seed, roll=False), rng.choice(TURNS))
    take = transformed(take, scale=1 / list(UNITS.values())[seed % len(UNITS)])
    assert clean.gap_m(motion=bvh(take, tmp_path / "take.bvh", rng)) < MM


@pytest.mark.parametrize("seed", range(1, len(SCHEMES), 2))
def test_a_gltf_motion_under_other_names_units_up_axis_roll_and_joint_order(clean, tmp_path, seed):
    z_up = quat.from_rotvec([seed % 4 // 2 * np.pi / 2, 0, 0])
    scale = 1 / list(UNITS.values())[seed % len(UNITS)]
    take = transformed(shuffled(untidy.take(), seed, roll=True), scale=scale, turn=z_up)
    assert clean.gap_m(motion=glb(take, tmp_path / "take.glb")) < MM


@pytest.mark.parametrize("turn", UPRIGHT[1:])
def test_a_gltf_motion_keeps_its_heading_and_is_otherwise_the_same(clean, tmp_path, turn):
    take = glb(transformed(untidy.take(), turn=turn), tmp_path / "take.glb")
    assert untidy.gap_m(clean.skinned(take), quat.rotate(turn, clean.skin)) < MM


@pytest.mark.parametrize("seed", range(len(SCHEMES)))
def test_a_character_under_other_names_units_axes_roll_and_joint_order(clean, tmp_path, seed):
    rng = np.random.default_rng(seed)
    body = shuffled(untidy.body(), seed, roll=True)
    body = transformed(body, scale=(1, 100, 1000)[seed % 3], turn=rng.choice(TURNS))
    assert clean.gap_m(character=glb(body, tmp_path / "body.glb")) < MM


def test_a_skinned_motion_in_disguise(clean, tmp_path):
    performer = jostle.retarget(clean.motion, jostle.load("builtin:thin"), method="direct")
    performer = replace(performer.character, humanoid=None)
    changed = shuffled(performer, 9, roll=True)
    bare = shuffled(replace(performer, meshes=()), 9, roll=True)
    changed = transformed(replace(changed, clips=bare.clips), scale=100)
    tidy = clean.skinned(glb(performer, tmp_path / "tidy.glb"))
    assert untidy.gap_m(clean.skinned(glb(changed, tmp_path / "take.glb")), tidy) < MM
