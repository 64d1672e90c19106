from dataclasses import fields, replace

import numpy as np
import pytest
from click.testing import CliRunner

from jostle._api.loading import load
from jostle._body.mannequin import LOOKS, PRESETS, Shape, mannequin
from jostle._cli.body import body_command
from jostle._core.colour import linear
from jostle._core.errors import JostleError
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from tests.body.mannequin.surfaces import welded


def run(*arguments):
    return CliRunner().invoke(body_command, list(map(str, arguments)), catch_exceptions=False)


def test_every_field_has_an_option_and_survives_the_file(tmp_path):
    values = {field.name: 1.05 + 0.01 * i for i, field in enumerate(fields(Shape))}
    options = [f"--{name.removesuffix('_m')}={value}" for name, value in values.items()]
    assert run("-o", tmp_path / "body.glb", *options).exit_code == 0
    read, made = load(tmp_path / "body.glb"), mannequin(Shape(**values))
    world = forward_kinematics(read.skeleton, read.humanoid.tpose)
    meshes = {mesh.name: mesh for mesh in read.meshes}
    assert len(meshes) == len(made.meshes)
    for mesh in made.meshes:
        assert np.abs(skin(meshes[mesh.name], world) - mesh.positions).max() < 1e-3
        assert meshes[mesh.name].rigid == mesh.rigid
    assert len(welded(read).positions) == len(welded(made).positions)
    assert {role: read.skeleton.names[i] for role, i in read.humanoid.roles.items()} == {
        role: role for role in made.humanoid.roles
    }


def test_an_option_changes_one_value_of_the_preset(tmp_path):
    run("heavy", "--height", 2, "-o", tmp_path / "body.glb")
    made = mannequin(replace(PRESETS["heavy"], height_m=2.0)).meshes[0]
    (read,) = (mesh for mesh in load(tmp_path / "body.glb").meshes if mesh.name == made.name)
    assert np.abs(read.positions - made.positions).max() < 1e-5
    assert read.material.colour[:3] == pytest.approx(linear(LOOKS["heavy"].skin))


@pytest.mark.parametrize("name", ["skin", "top", "trousers", "shoes", "hair"])
def test_a_colour_reaches_its_material_alone_as_linear_light(tmp_path, name):
    run(f"--{name}", "#FF8000", "-o", tmp_path / "body.glb")
    orange = pytest.approx((1.0, 0.21586, 0.0, 1.0), abs=1e-5)
    materials = [mesh.material for mesh in load(tmp_path / "body.glb").meshes]
    assert [material.name for material in materials if material.colour == orange] == [name]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ogre"], "choose average"),
        (["--height", 175], "give metres"),
        (["--top", "red"], "top is 'red'; give '#rrggbb'"),
        (["--skin", ""], "skin is ''"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, arguments, message):
    with pytest.raises(JostleError, match=message):
        run(*arguments, "-o", tmp_path / "body.glb")
    assert not list(tmp_path.iterdir())
