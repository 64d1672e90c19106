"""`check` on bodies that rest on nothing, and on those that only seem to."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._judge.check.clips import check
from tests.body.grounding import takes
from tests.body.grounding.takes import pinned, shifted
from tests.support.bodies import builtin


def in_the_air(body, source=None):
    found = check(body, source).findings
    return {
        each.rule: each.size for each in found if each.rule in ("body_hovering", "foot_floating")
    }


@pytest.mark.parametrize(
    "make",
    [lambda: takes.stairs(0.17, 3), takes.jump, lambda: takes.lies_down(0.45, by_sitting=True)],
    ids=["stairs", "jump", "bed"],
)
def test_what_a_take_explains_is_no_hovering(make):
    assert "body_hovering" not in in_the_air(make())


def test_a_body_that_lies_in_the_air_fails_with_or_without_a_floor_in_sight():
    assert in_the_air(takes.lies_down(0.3, by_sitting=False))["body_hovering"] > 20
    lies = takes.posed(takes.keyed({0: (0, 0.6), 1: (0, 0.6)}), np.array([0.8, 0.55]), lean_deg=-90)
    assert in_the_air(lies)["body_hovering"] > 40


def test_a_squat_with_no_root_height_fails():
    assert max(in_the_air(pinned(takes.squat())).values()) > 30


def test_a_result_is_held_to_its_grounded_source_unless_it_kept_its_height():
    source = replace(takes.lies_down(0.3, by_sitting=False), meshes=())
    made, kept = (
        jostle.retarget(source, builtin("thin"), method="direct", keep_height=keep).character
        for keep in (False, True)
    )
    assert not in_the_air(made, source)
    assert not in_the_air(kept, source)
    raised = shifted(made, np.where(np.arange(151) > 60, 0.2, 0.0))
    assert in_the_air(raised, source)["body_hovering"] == pytest.approx(20, abs=3)
