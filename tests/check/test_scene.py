"""Characters inside each other."""

import numpy as np
import pytest

import jostle
from jostle._check.limits import Limits
from jostle._check.scene import check_scene
from jostle._rig.scene import Scene
from tests.push.shoved import carried


def in_partner(place, facing_deg, limits=None):
    body = jostle.load("builtin:average")
    cast = {
        "ann": carried(body, np.zeros((4, 3)), 30),
        "bob": carried(body, np.tile(place, (4, 1)), 30, facing_deg),
    }
    report = check_scene(Scene("two", cast), limits=limits)
    assert report.measures["timing_ms"] is None
    return [each for each in report.findings if each.rule == "in_partner"]


def test_two_trunks_in_each_other_are_one_fault():
    (finding,) = in_partner([0, 0, 0.12], 0)
    assert (finding.character, finding.level) == ("ann", "error")
    assert finding.size == pytest.approx(10, abs=4)
    assert in_partner([0, 0, 0.6], 0) == []


def test_a_hand_in_a_chest_is_its_owners_fault():
    limits = Limits.model_validate({"rules": {"in_partner": "warning"}})
    (finding,) = in_partner([0, 0, 0.75], 90, limits)
    assert (finding.character, finding.part, finding.level) == ("bob", "left hand", "warning")
    assert finding.message == "inside the torso of ann"
