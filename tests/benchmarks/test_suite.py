"""The suite's verdicts, and one real run of it."""

import json
from dataclasses import replace

from benchmarks import suite
from benchmarks.quality.cases import Body
from benchmarks.quality.report import rows_of, table
from benchmarks.quality.runs import Run
from jostle._judge.measures.figures import Figures, Tally

ZERO, ONE = Tally(0, 100), Tally(100, 100)
PERFECT = Figures(ONE, ONE, ZERO, ZERO, ZERO, ZERO, ZERO, ONE, ONE)


def _run(body="a", group="human", given="skinned", method="contact", **figures):
    return Run("take", Body(f"{body}.glb", group), given, method, replace(PERFECT, **figures))


def _failures(*runs, judged=True, whole=True):
    rows = rows_of(runs, judged=judged, whole=whole)
    return [(row.body, name) for row in rows for name in row.failed]


def test_one_poor_body_fails_even_when_the_group_passes():
    runs = [_run("a"), _run("b"), _run("c", touches_kept=Tally(79, 100))]
    assert _failures(*runs) == [("c", "touches_kept")]
    lines = list(table(rows_of(runs, judged=True, whole=True), detail=False))
    assert "FAIL c, skinned: touches_kept is 79.0 %; required >=80" in lines


def test_each_group_has_its_own_limits():
    assert _failures(_run(penetrating=Tally(5, 100))) == [(None, "penetrating")]
    assert _failures(_run(group="stylised", penetrating=Tally(5, 100))) == []


def test_a_bare_take_answers_for_jerk_but_not_for_touches():
    assert _failures(_run(given="bare", touches_kept=ZERO, squared_jerk=ZERO)) == [(None, "jerk")]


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
