"""Characters inside each other."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._api.push_react import react
from jostle._body.parts import skin_of
from jostle._core.scene import Scene
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import transformed
from jostle._judge.check.limits import Limits
from jostle._judge.check.scene import check_scene
from jostle._motion.push.act import act
from jostle._motion.push.pair import pair
from tests.judge.faults import resampled
from tests.motion.push.shoved import carried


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


def test_a_touch_on_the_partner_is_held_to_the_source():
    body = jostle.load("builtin:average")
    tip_m = skin_of(body).posed(forward_kinematics(body.skeleton, body.humanoid.tpose))[:, 0].max()

    def scene(gap_m):
        """Side by side, fingertip to fingertip."""
        places = {"ann": 0.0, "bob": 2 * tip_m + gap_m}
        cast = {name: carried(body, np.tile([x, 0, 0], (8, 1)), 30) for name, x in places.items()}
        return Scene("two", cast)

    kept = check_scene(scene(0.0), scene(0.0))
    assert (kept.measures["partner_touches_kept"], kept.findings) == (1.0, ())
    lost = check_scene(scene(0.2), scene(0.0))
    assert lost.measures["partner_touches_kept"] == lost.measures["partner_penetrating"] == 0.0
    assert [(each.rule, each.character, each.part) for each in lost.findings] == [
        ("touch_lost", "ann", "left hand"),
        ("touch_lost", "bob", "right hand"),
    ]
    assert lost.findings[0].size == pytest.approx(20, abs=1)
    assert "right hand of bob" in lost.findings[0].message


def test_there_is_no_push_where_the_source_has_none():
    body = jostle.load("builtin:average")
    pushed = pair(act(body, level=3), react(body, level=3), delay_ms=500)
    cast = {name: resampled(each, 12.0, 0.5, 2.2) for name, each in pushed.cast.items()}
    pushed = replace(pushed, cast=cast)
    pusher, _ = cast
    far = transformed(cast[pusher], shift=(3.0, 0.0, 0.0))
    apart = replace(pushed, cast=cast | {pusher: far})
    assert "push_timing" in {each.rule for each in check_scene(pushed, pushed).findings}
    report = check_scene(pushed, apart)
    assert report.push is None
    assert not any(each.rule.startswith("push") for each in report.findings)
