"""`check` in a set, on faults of known size."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._core.clip import poses
from jostle._core.prop import placed
from jostle._core.scene import Scene
from jostle._judge.check.clips import check
from jostle._show.viewer.check_page import report_page
from tests.judge.faults import builtin, clip_of, played, resampled, standing, with_only
from tests.judge.furniture.support import block, prop, slab
from tests.show.viewer.test_view_command import run

FRAMES = 16
DRIFT = np.linspace((0, 0, 0), (0.2, 0, 0), FRAMES)


def moved(body, by_m):
    pose = poses(body.skeleton, clip_of(body))
    pose.translations[:, body.skeleton.parents < 0] += np.reshape(by_m, (-1, 1, 3))
    return played(body, pose, clip_of(body).fps)


@cache
def stands_at(height_m):
    return moved(standing(duration_s=0.5), (0, height_m, 0))


@cache
def seated():
    """With the chair as its own prop."""
    return resampled(builtin("sit_chair"), 30.0, 4.5, 5.0)


def reach_m():
    return max(float(mesh.positions[:, 0].max()) for mesh in builtin("average").meshes)


def found(body, source=None, **props):
    return {(f.rule, f.part): f.size for f in check(body, source, world=props).findings}


def both(rule, size_cm):
    return {(rule, f"{side} foot"): pytest.approx(size_cm, abs=0.3) for side in ("left", "right")}


@pytest.mark.parametrize("level_m", [0.06, -1.5])
def test_feet_are_judged_against_what_is_under_them(level_m):
    assert found(stands_at(level_m), step=slab(level_m)) == {}
    assert found(stands_at(level_m), step=slab(level_m - 0.05)) == both("foot_floating", 5)
    assert found(stands_at(level_m), step=slab(level_m + 0.04)) == both("in_set", 4)


def test_a_mat_is_the_floor():
    (left, _) = check(stands_at(0.05), world={"mat": slab(0.003)}).findings
    assert (left.message, left.size) == ("stands above the floor", pytest.approx(5, abs=0.1))


def test_a_hover_over_a_high_tread_is_found_though_the_source_has_no_set():
    body = replace(stands_at(0.5), props={"stairs": slab(0.45)})
    source = resampled(moved(stands_at(0.0), (0, 0.5, 0)))
    assert found(body) == both("foot_floating", 5)
    report = check(
        replace(body, clips={"take": replace(clip_of(body), labels={"keep_height": 1})}), source
    )
    assert {(f.rule, f.message) for f in report.findings} == {
        ("foot_floating", "stands above the set")
    }


def test_slide_is_in_the_frame_of_a_moving_platform():
    platform, rider = slab(0.3, translations=DRIFT), moved(stands_at(0.3), DRIFT)
    assert found(rider, platform=platform) == {}
    assert found(stands_at(0.3), platform=platform) == both("foot_slide", 17.3)
    kept, slid = (check(b, rider, world={"lift": platform}) for b in (rider, stands_at(0.3)))
    assert kept.measures["foot_slide_cm_s"] == pytest.approx(0, abs=1e-3)
    assert (kept.measures["set_touches_kept"], kept.measures["in_set"]) == (1, 0)
    assert slid.measures["foot_slide_cm_s"] == pytest.approx(40, rel=0.03)


def test_feet_may_dangle_from_a_high_seat_but_the_seat_must_be_on_it():
    ((name, chair),) = seated().props.items()
    raised = moved(seated(), (0, 0.06, 0))
    stool = {name: placed(chair, chair.translations + np.array([0, 0.06, 0]))}
    assert found(replace(raised, props=stool), seated()) == {}
    assert found(replace(raised, props=stool), seated(), floor=slab(0.0)) == {}
    report = check(raised, seated())
    lost = next(f for f in report.findings if f.rule == "set_touch_lost" and "seat" in f.message)
    assert lost.limit < lost.size <= 6  # the back rest is nearer than the seat


def test_a_listed_touch_is_measured_again_where_the_source_has_no_set():
    body, cup = stands_at(0.0), prop(block((1.5, 1, -1), (2, 2, 1)))
    touch = jostle.Touch("left hand", "cup", 0.0, 0.5, 0.0, True, on_set=True)
    made = replace(with_only(body, replace(clip_of(body), touches=(touch,))), props={"cup": cup})
    gap_cm = pytest.approx(100 * (1.5 - reach_m()), abs=0.1)
    assert found(made, body) == {("set_touch_lost", "left hand"): gap_cm}


def test_fingers_may_not_be_as_deep_in_a_thing_that_moves():
    body = stands_at(0.0)
    shape = block((reach_m() - 0.01, 1, -1), (2, 2, 1))
    assert found(body, wall=prop(shape)) == {}
    carried = prop(shape, translations=DRIFT[:, ::-1])
    assert found(body, box=carried) == {("in_set", "left hand"): pytest.approx(1, abs=0.1)}


def test_the_report_of_one_character_draws_its_set():
    page = report_page([check(stands_at(0.0), world={"doormat": slab(0.0)})])
    assert '"doormat"' in page


def test_the_command_takes_a_set_for_a_scene_and_reports_it(tmp_path, capsys):
    cast = {"a": stands_at(0.0), "b": moved(stands_at(0.0), (0, 0, 5))}
    jostle.save(Scene("two", cast), tmp_path / "two.glb")
    jostle.save(Scene("set", {}, {"mud": slab(0.05)}), tmp_path / "mud.glb")
    options = "--world", tmp_path / "mud.glb", "--report", tmp_path / "report.html"
    assert run("check", tmp_path / "two.glb", *options) == 1
    said = capsys.readouterr().out
    assert (said.count("inside mud"), "in the set 50%" in said) == (2, True)
    assert "inside mud" in (tmp_path / "report.html").read_text(encoding="utf-8")
