"""Which bones are taken to swing."""

from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import jostle
from benchmarks.outfits import with_braid, with_cape, with_skirt, with_strand, with_tail
from jostle._cli.inspect import inspect_command
from jostle._core.character import Follower
from jostle._core.skeleton import forward_kinematics
from jostle._io.swinging import what_swings
from tests.support.bodies import builtin


def found(body):
    return {(c.kind, c.basis, len(c.joints)) for c in what_swings(body).chains}


def place(role):
    body = builtin("average")
    return forward_kinematics(body.skeleton, body.humanoid.tpose)[
        body.humanoid.roles[role]
    ].translations


@pytest.mark.parametrize(
    ("dress", "name", "right"),
    [
        (with_braid, "J_Sec_Hair", ("hair", "name", 6)),
        (with_braid, "ponytail", ("hair", "name", 6)),
        (with_braid, "後ろ髪", ("hair", "name", 6)),
        (with_braid, "Bone", ("hair", "shape", 6)),
        (with_skirt, "ｽｶｰﾄ", ("skirt", "name", 4)),
        (with_skirt, "Bone", ("skirt", "shape", 4)),
        (with_cape, "rig:Cloak", ("cape", "name", 5)),
        (with_cape, "Bone", ("cape", "shape", 5)),
        (with_tail, "尻尾", ("tail", "name", 5)),
        (with_tail, "Bone", ("tail", "shape", 5)),
    ],
)
def test_chains_are_found_by_name_or_by_shape(dress, name, right):
    assert found(dress(builtin("average"), name=name)) == {right}


@pytest.mark.parametrize("name", ["SkirtArmor", "tail_twist", "Scabbard", "MCH-tail", "wing"])
def test_what_is_named_as_hard_or_as_a_helper_stays(name):
    assert not found(with_tail(builtin("average"), name=name))


def test_short_things_things_in_hands_and_limbs_copies_stay():
    body, head = builtin("average"), place("head")
    ear = with_strand(body, "head", "Ear", np.add(head, (0.07, 0.05, 0)), (0.01, 0.02, 0), 2, 0.004)
    horn = with_strand(body, "head", "Bone", np.add(head, (0, 0.15, 0)), (0, 0.2, 0.05), 3)
    whip = with_strand(body, "leftHand", "Ribbon", place("leftHand"), (0, -0.4, 0), 4)
    leg = with_strand(body, "hips", "Robe", place("leftUpperLeg"), (0, -0.4, 0), 3)
    assert [found(each) for each in (body, ear, horn, whip, leg)] == [set()] * 5
    bunny = with_strand(body, "head", "Ear", np.add(head, (0.05, 0.15, 0)), (0.02, 0.15, 0), 3)
    assert found(bunny) == {("ear", "name", 3)}


def test_a_driven_joint_does_not_swing():
    body = with_tail(builtin("average"))
    driven = tuple(Follower(f"Tail0_{k}", "spine", "rotation") for k in range(5))
    assert not found(replace(body, humanoid=replace(body.humanoid, followers=driven)))


def test_a_map_corrects_it_and_inspect_lists_it(tmp_path):
    model, map = tmp_path / "body.glb", tmp_path / "map.yaml"
    jostle.save(with_braid(with_tail(builtin("average"), name="Sword")), model)
    assert (
        "Braid0_0   hair  6      name" in CliRunner().invoke(inspect_command, [str(model)]).output
    )
    map.write_text("version: 1\nswing: [Sword0_1]\nstill: [Braid0_4]\n")
    again = tmp_path / "again.yaml"
    jostle.inspect(model, map=map, write_map=again)
    listed = {
        (c.joints[0], c.joints[-1], c.basis) for c in jostle.inspect(model, map=again).springs
    }
    assert listed == {("Sword0_1", "Sword0_4", "map"), ("Braid0_0", "Braid0_3", "name")}
    map.write_text("version: 1\nstill: [Braid0_9]\n")
    with pytest.raises(jostle.JostleError, match=r"no joint 'Braid0_9'"):
        jostle.load(model, map=map)
