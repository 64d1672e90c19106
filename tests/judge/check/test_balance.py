"""`check` on bodies whose weight is outside their feet."""

import numpy as np
import pytest

import jostle
from jostle._judge.check.clips import check
from tests.motion.push.shoved import carried, way
from tests.support.bodies import builtin

FPS = 30
TIMES = np.arange(FPS) / FPS


def findings(travel_m, *, swing=0.6):
    """Of a body that is seated on nothing, with level thighs, and swings its arms."""
    body, bent = builtin("average"), np.tile([np.pi / 2, 0, 0], (len(TIMES), 1))
    turns = {}
    for side in ("left", "right"):
        turns |= {f"{side}UpperLeg": -bent, f"{side}LowerLeg": bent}
        turns[f"{side}UpperArm"] = np.outer(swing * np.sin(9 * TIMES), [0, 1, 0])
    path = np.outer(travel_m, way(180)) - [0, 0.42, 0]
    found = check(carried(body, path, FPS, turns=turns)).findings
    return [each for each in found if each.rule == "off_balance"]


def test_a_body_that_retreats_on_an_invisible_chair_fails():
    (found,) = findings(1.5 * TIMES)
    assert found.level == "error"
    assert found.size == pytest.approx(27, abs=4)


def test_a_seat_a_fall_or_a_tow_may_explain_it():
    assert not findings(0 * TIMES)
    assert not findings(1.5 * TIMES + 0.5 * 4.0 * TIMES**2)
    assert not findings(1.5 * TIMES, swing=0)


@pytest.mark.parametrize("take", ["19_03_pull_resist_b", "104_13_stumble_walk"])
def test_one_who_is_pulled_or_stumbles_passes(data, take):
    found = check(jostle.load(data / f"motions/cmu_{take}.bvh")).findings
    assert "off_balance" not in {each.rule for each in found}
