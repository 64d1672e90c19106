from dataclasses import fields, replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from jostle._api import load
from jostle._body.mannequin import PRESETS, Shape, mannequin
from jostle._cli.body import body_command
from jostle._errors import JostleError
from jostle._rig.skeleton import forward_kinematics
from jostle._rig.skinning import skin


def run(*arguments):
    app = typer.Typer()
    app.command()(body_command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_every_field_has_an_option_and_survives_the_file(tmp_path):
    values = {field.name: 1.05 + 0.01 * i for i, field in enumerate(fields(Shape))}
    options = [f"--{name.removesuffix('_m')}={value}" for name, value in values.items()]
    assert run("-o", tmp_path / "body.glb", *options).exit_code == 0
    read, made = load(tmp_path / "body.glb"), mannequin(Shape(**values))
    points = skin(read.meshes[0], forward_kinematics(read.skeleton, read.humanoid.tpose))
    assert np.abs(points - made.meshes[0].positions).max() < 1e-3
    assert {role: read.skeleton.names[i] for role, i in read.humanoid.roles.items()} == {
        role: role for role in made.humanoid.roles
    }


def test_an_option_changes_one_value_of_the_preset(tmp_path):
    run("heavy", "--height", 2, "-o", tmp_path / "body.glb")
    made = mannequin(replace(PRESETS["heavy"], height_m=2.0)).meshes[0]
    assert np.abs(load(tmp_path / "body.glb").meshes[0].positions - made.positions).max() < 1e-5


@pytest.mark.parametrize(
    ("arguments", "message"), [(["ogre"], "choose average"), (["--height", 175], "give metres")]
)
def test_bad_arguments_write_nothing(tmp_path, arguments, message):
    with pytest.raises(JostleError, match=message):
        run(*arguments, "-o", tmp_path / "body.glb")
    assert not list(tmp_path.iterdir())
