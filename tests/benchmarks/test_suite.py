"""The suite's verdicts, and one real run of it."""

import json
from dataclasses import replace

import pytest

from benchmarks import suite
from benchmarks.quality.cases import Body
from benchmarks.quality.repeats import change, cut_file, exported_again
from benchmarks.quality.report import rows_of, table
from benchmarks.quality.runs import Given, Run
from benchmarks.streamed import misses
from jostle._judge.measures.figures import Figures, Tally, Worst
from tests.judge.faults import builtin, resampled

ZERO, ONE = Tally(0, 100), Tally(100, 100)
PERFECT = Figures(ONE, ONE, ZERO, ZERO, ZERO, ZERO, ZERO, ONE, ONE, ZERO, Worst(0, 9))
REPEATED = dict.fromkeys(("repeat_later_h", "repeat_export_h", "repeat_cut_h"), Worst(0, 9))


def _run(body="a", group="human", given="skinned", method="contact", **figures):
    further = {name: figures.pop(name, value) for name, value in REPEATED.items()}
    body = Body(f"{body}.glb", group)
    return Run("take", body, given, method, replace(PERFECT, **figures), further)


def _failures(*runs, judged=True, whole=True):
    rows = rows_of(runs, judged=judged, whole=whole)
    return [(row.body, name) for row in rows for name in row.failed]


def test_one_poor_body_fails_even_when_the_group_passes():
    runs = [_run("a"), _run("b"), _run("c", touches_kept=Tally(94.5, 100))]
    assert _failures(*runs) == [("c", "touches_kept")]
    lines = list(table(rows_of(runs, judged=True, whole=True), detail=False))
    assert "FAIL c, skinned: touches_kept is 94.5 %; required >=95" in lines


def test_each_group_has_its_own_limits():
    assert _failures(_run(penetrating=Tally(1, 100))) == [(None, "penetrating")]
    assert _failures(_run(group="stylised", penetrating=Tally(1, 100))) == []


def test_a_bare_take_answers_for_everything():
    failures = _failures(_run(given="bare", buried=ONE, right_place=ZERO))
    assert failures == [("a", "buried"), (None, "right_place"), (None, "buried")]


@pytest.mark.parametrize("name", ["wander_h", "repeat_later_h", "repeat_export_h"])
def test_one_unsteady_run_fails_its_group_and_is_named(name):
    runs = [_run("a"), _run("b", **{name: Worst(0.021, 1)}), _run("c")]
    lines = list(table(rows_of(runs, judged=True, whole=True), detail=False))
    assert f"FAIL human, skinned: {name} is 2.1 % H (take on b); required <=2" in lines
    assert _failures(_run(repeat_cut_h=Worst(0.5, 1))) == []


def test_a_rotation_copy_is_repeatable_in_every_way_and_another_take_is_not(tmp_path):
    take = Given(resampled(builtin("walk"), 6.0, 1.0, 2.0), 0.0, 1.0, tmp_path / "cut.glb")
    body, later = builtin("thin"), cut_file(take.motion, 1 / 3, tmp_path / "cut.glb")

    def copy(given, character, **options):
        return given.onto(character, tmp_path / "out.glb", method="direct", loop=False, **options)

    first, shorter = copy(take, body), copy(replace(take, motion=later), body)
    again = copy(take, exported_again(body, tmp_path / "body.glb"))
    assert not set(again.skeleton.names) & set(body.skeleton.names)
    assert change(first, again).most < 0.002
    assert change(first, copy(take, body, start=1 / 6, fps=12), 1 / 6).most < 0.002
    assert change(first, shorter, 1 / 3).most < 0.002
    assert change(first, shorter).most > 0.02


def test_a_stream_may_be_five_points_worse_than_the_file():
    file = {"touches_kept": 0.98, "right_place": 0.9, "buried": 0.1, "jerk": 1.0}
    assert misses(file | {"touches_kept": 0.94, "buried": 0.0, "right_place": 1.0}, file) == []
    worse = misses(file | {"right_place": 0.84, "buried": 0.16}, file)
    assert worse == ["right_place is 6.0 points worse", "buried is 6.0 points worse"]


def test_the_rotation_copy_and_held_out_runs_are_only_reported():
    assert _failures(_run(method="direct", penetrating=ONE)) == []
    assert _failures(_run(penetrating=ONE), judged=False) == []


def test_a_measure_with_no_samples_cannot_pass_the_whole_suite():
    assert _failures(_run(floor_h=Tally())) == [(None, "floor_h")]
    assert _failures(_run(floor_h=Tally()), whole=False) == []


def test_the_rotation_copy_sinks_into_a_fat_body(data, capsys, tmp_path):
    options = "--methods direct --bodies fat --takes macarena --rate 3 --no-bare --json"
    assert suite.main([*options.split(), "--data", str(data), "--sheets", str(tmp_path)]) == 0
    measures = json.loads(capsys.readouterr().out)["rows"][-1]["measures"]
    assert measures["penetrating"] > 0.4
    assert measures["touches_kept"] < 0.2
    assert measures["bone_error_deg"] < 3
    assert len(list(tmp_path.rglob("*.png"))) == 2
