"""The grids that stand for a skin. Lengths are in metres on a body of 1.75 m."""

from dataclasses import replace
from functools import cache

import igl
import numpy as np
import pytest

import jostle
from jostle._body.armature import UPPER_ARM, armature_of
from jostle._body.grounding.undersides import undersides_of
from jostle._body.parts import skin_of
from jostle._body.proxy import layout
from jostle._body.proxy.layout import HEAD, NECK, TORSO
from jostle._body.proxy.shrink_wrap import wrap
from jostle._body.proxy.tpose_skin import tskin_of
from jostle._core.topology import tube
from jostle._show.render.actor import actor_of
from tests.support.bodies import builtin, clip_of, joints, shaped, wearing, world


def surfaces(body, part):
    """A part's solid and its flesh."""
    armature = armature_of(body)
    grid = wrap(tskin_of(body, armature), part)
    return grid.points * armature.height_m, (grid.points + grid.to_flesh) * armature.height_m


@cache
def plain(part):
    return surfaces(builtin("average"), part)[0]


def overhang(points, part):
    """How far past the plain body's box they go."""
    return np.maximum(plain(part).min(axis=0) - points, points - plain(part).max(axis=0)).max()


def with_long_ears(body):
    """Drawn out of the scalp and the hair, so that they are of one piece with the head."""
    top = plain(HEAD)[:, 1].max()

    def drawn(at):
        on_ear = (np.hypot(abs(at[:, 0]) - 0.045, at[:, 2]) < 0.02) & (at[:, 1] > top - 0.07)
        return at + on_ear[:, None] * np.sign(at) * (0.1, 0.25, 0)

    return replace(
        body, meshes=tuple(replace(m, positions=drawn(m.positions)) for m in body.meshes)
    )


THIN = {
    "ears": (HEAD, with_long_ears),
    "brim": (HEAD, lambda b: wearing(b, "head", (0, 0.1, 0.01), (0.3, 0.008, 0.3))),
    "braid": (HEAD, lambda b: wearing(b, "head", (0, -0.2, -0.19), (0.03, 0.35, 0.025))),
    "cape": (TORSO, lambda b: wearing(b, "chest", (0, -0.1, -0.25), (0.3, 0.5, 0.005))),
    "tail": (TORSO, lambda b: wearing(b, "hips", (0, 0.0, -0.35), (0.025, 0.025, 0.3))),
}


@pytest.mark.parametrize("name", THIN)
def test_thin_things_that_stand_off_are_not_solid(name):
    part, dress = THIN[name]
    body = dress(builtin("average"))
    skin = skin_of(body)
    points = skin.posed(armature_of(body).tpose)[skin.parts == part]
    assert overhang(points, part) > 0.1
    assert overhang(surfaces(body, part)[0], part) < 0.045


@pytest.mark.parametrize(
    ("part", "bone", "centre", "radii"),
    [
        (HEAD, "head", (0, 0.08, -0.15), (0.08, 0.08, 0.08)),
        (HEAD, "head", (0, 0.2, 0), (0.09, 0.09, 0.09)),
        (TORSO, "chest", (0, 0.05, -0.2), (0.15, 0.2, 0.11)),
    ],
    ids=["bun", "hat", "backpack"],
)
def test_bulky_things_stop_a_hand_and_bear_no_weight(part, bone, centre, radii):
    solid, flesh = surfaces(wearing(builtin("average"), bone, centre, radii), part)
    assert overhang(solid, part) > 0.08
    assert overhang(flesh, part) < 0.005


def test_a_helmet_is_the_head():
    middle = (plain(HEAD).min(axis=0) + plain(HEAD).max(axis=0)) / 2
    body = builtin("average")
    joint = armature_of(body).tpose.translations[body.humanoid.roles["head"]]
    for points in surfaces(wearing(body, "head", middle - joint, (0.17, 0.17, 0.17)), HEAD):
        assert np.linalg.norm(points - middle, axis=1) == pytest.approx(0.165, abs=0.008)


def test_a_body_in_a_long_skirt_sits_on_its_seat():
    body = wearing(builtin("average"), "hips", (0, -0.36, 0), (0.4, 0.5, 0.4))
    skirt = replace(body.meshes[-1], triangles=body.meshes[-1].triangles[:120])  # open below
    solid, flesh = surfaces(replace(body, meshes=(*body.meshes[:-1], skirt)), TORSO)
    assert np.abs(solid[:, 0]).max() > 0.3
    assert overhang(flesh, TORSO) < 0.02


def stretched_head(factors):
    body = builtin("average")
    joint = armature_of(body).tpose.translations[body.humanoid.roles["head"]]
    meshes = []
    for mesh in body.meshes:
        on_head = skin_of(replace(body, meshes=(mesh,))).parts[:, None] == HEAD
        grown = joint + (mesh.positions - joint) * factors
        meshes.append(replace(mesh, positions=np.where(on_head, grown, mesh.positions)))
    return replace(body, meshes=tuple(meshes)), joint


def test_a_face_is_the_same_face_on_a_head_of_another_shape():
    factors = np.array([2.6, 1.5, 1.9])
    body, joint = stretched_head(factors)
    shrunk = joint + (surfaces(body, HEAD)[0] - joint) / factors
    face = plain(HEAD)[:, 2] > joint[2] + 0.04
    assert np.linalg.norm(shrunk - plain(HEAD), axis=1)[face].mean() < 0.006


def test_a_neck_is_found_though_its_joint_is_down_in_the_chest():
    body = builtin("average")
    skin = tskin_of(body, armature_of(body))
    lowered = skin.armature.tpose.translations.copy()
    lowered[body.humanoid.roles["neck"], 1] -= 0.12
    armature = replace(skin.armature, tpose=replace(skin.armature.tpose, translations=lowered))
    points = wrap(replace(skin, armature=armature), NECK).points * armature.height_m
    assert np.linalg.norm(points - plain(NECK), axis=1).mean() < 0.01


def test_the_grids_leave_no_groove_at_the_hips_or_shoulders():
    body = shaped(belly=2.2, girth=1.6, legs=0.8)
    skin = tskin_of(body, armature_of(body))
    points = skin.points[
        (skin.parts == TORSO) & (skin.points[:, 1] < skin.between(UPPER_ARM)[1] + 0.04)
    ]
    outside = np.full(len(points), np.inf)
    for part in (TORSO, layout.THIGH, layout.UPPER_ARM):
        grid, quads = wrap(skin, part).points, tube(*layout.GRIDS[part][:2])
        triangles = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]])
        inside = np.abs(igl.winding_number(grid, triangles, points)) > 0.5
        away = np.sqrt(igl.point_mesh_squared_distance(points, grid, triangles)[0])
        outside = np.minimum(outside, away * ~inside)
    assert outside[points[:, 0] > 0].max() < 0.01


def test_a_body_that_lies_down_is_not_propped_up_on_its_bun():
    body, span = builtin("average"), {"end": 0.2}
    bun = wearing(body, "head", (0, 0.06, -0.15), (0.08, 0.08, 0.08))
    lying = jostle.retarget(builtin("sit_up"), body, method="direct", **span).character
    results = [jostle.retarget(lying, each, source_body=body).character for each in (body, bun)]
    heads = [joints(result, "head")[0, 0, 1] for result in results]
    assert heads[0] < 0.15
    assert heads[1] == pytest.approx(heads[0], abs=0.01)


def test_a_braid_through_the_floor_is_no_sunken_body():
    body = wearing(builtin("average"), "head", (0, 0, -0.5), (0.03, 0.03, 0.45))
    lying = jostle.retarget(builtin("sit_up"), body, method="direct", end=0.2).character
    assert skin_of(lying).posed(world(lying)[0])[:, 1].min() < -0.6
    assert "body_sunken" not in [each.rule for each in jostle.check(lying).findings]
    assert actor_of(lying, clip_of(lying)).floor_m == 0.0
    assert undersides_of(lying, clip_of(lying), np.arange(2), 0.0).places[..., 1].min() > -0.02
