"""`jostle.study`: what the commands do, from a program."""

import csv
import json
from pathlib import Path

import pytest

from jostle import JostleError, study
from jostle._apps.study import running
from tests.apps.study.served import Visitor, make_study, run, serving
from tests.support import servers


@pytest.fixture
def answered(tmp_path):
    with serving(make_study(tmp_path)) as (url, _):
        for _ in range(2):
            Visitor(url).join().finish()
    return str(tmp_path)


def test_a_study_starts_from_a_template_and_keeps_an_edited_design(tmp_path):
    name = next(iter(study.templates()))
    started = study.init(name, tmp_path / "new")
    assert started.trials > 0
    assert f"{started.stimuli} stimuli" in str(started)
    design = tmp_path / "new" / "design.yaml"
    design.write_text("mine")
    with pytest.raises(JostleError, match="overwrite=True"):
        study.init(name, design.parent)
    assert study.init(name, design.parent, overwrite=True) == started


def test_serving_hands_over_links_that_work(tmp_path, monkeypatch, capsys):
    def visit(app, listener):
        with servers.running(app, listener):
            Visitor(told[0].participants).join().finish()

    told = []
    make_study(tmp_path)
    monkeypatch.setattr(running, "run", visit)
    study.serve(tmp_path, port=0, no_open=True, on_serving=told.append)
    assert study.export(told[0].answers).complete == 1
    assert told[0].researcher.startswith(f"{told[0].url}researcher#")
    assert capsys.readouterr() == ("", "")


def test_an_export_is_what_the_command_reports(answered):
    exported = study.export(answered)
    with Path(exported.output).open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == exported.rows > 0
    assert json.loads(run("export", answered, "--json")[1]) == exported.as_json()


def test_nobody_is_forgotten_without_the_confirmation_that_was_asked_for(answered):
    assert study.forget(answered, "p001", confirm=lambda people: "p002" in people).forgotten == ()
    assert study.export(answered).people == 2
    assert study.forget(answered, name=["p001"]).forgotten == ("p001",)
    assert study.export(answered).people == 1


def test_an_anova_of_two_levels_is_the_paired_t_test(tmp_path):
    people = [("a", 1, 1), ("b", 4, 2), ("c", 2, 3)]
    rows = [f"{who},{n},{y + gain * n},main" for who, y, gain in people for n in (0, 1)]
    path = tmp_path / "data.csv"
    path.write_text("\n".join(["who,level,y,phase", "a,0,99,practice", *rows]))
    found = study.anova(path, subject="who", response="y", within="level", where={"phase": "main"})
    assert pytest.approx(2**2 / (1 / 3)) == found.effects.level.F
    assert "3 participants" in str(found)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: study.power(power=float("nan")), "power=nan is out of range"),
        (lambda: study.build(jobs=0), "jobs=0 is out of range"),
        (lambda: study.anova("a.csv", subject="s", response="y"), "give `within` or `between`"),
        (lambda: study.analyse("answers.csv"), "and data='answers.csv'"),
        (lambda: study.export(7), "`study` is an int"),
    ],
)
def test_errors_name_arguments(call, words):
    with pytest.raises(JostleError, match=words):
        call()
