"""Simulated observers, `jostle study power`, and the mark that their data bears."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from jostle._apps.study.analysis.kinds.curves import threshold_of
from jostle._apps.study.analysis.page import report_page
from jostle._apps.study.analysis.power import Population, estimate_power
from jostle._apps.study.analysis.reading import sample_of
from jostle._apps.study.analysis.rehearsal import simulate
from jostle._apps.study.analysis.report import analyse
from jostle._apps.study.analysis.validation import check_observers
from jostle._apps.study.templates import templates
from tests.apps.study.analysis.support import TIMING, run, study_in, template

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PAIRED = """
version: 1
title: Paired
consent: A test.
factors: {method: {levels: [old, new]}}
stimuli: {make: video, file: $method.mp4}
tasks: [{name: t, questions: [{name: score, type: slider, prompt: Score, step: 0.01}]}]
observers:
  noise: 0.1
  effect_spread: 0
  lapses: 0
  answers: [{shifts: [{when: {method: new}, add: SHIFT}]}]
"""


def test_power_agrees_with_the_noncentral_t(tmp_path):
    design = study_in(tmp_path, PAIRED.replace("SHIFT", "12")).design
    power = estimate_power(design, runs=150)
    for people, share in power.curves["effect of method"].items():
        beyond = stats.t.isf(0.025, people - 1)
        exact = stats.nct.sf(beyond, people - 1, 12 / (10 * 2**0.5) * people**0.5)
        assert share == pytest.approx(exact, abs=0.11)
    assert 12 <= power.participants <= 15  # exactly 13


def test_no_effect_is_found_one_time_in_twenty(tmp_path):
    power = estimate_power(study_in(tmp_path, PAIRED.replace("SHIFT", "0")).design, most=9)
    assert power.participants is None
    assert np.mean([*power.curves["effect of method"].values()]) == pytest.approx(0.05, abs=0.025)


def test_the_interval_holds_the_true_threshold_about_as_often_as_it_says(tmp_path):
    text = TIMING.replace("half: 80", "half: 150").replace("lapses: 0", "lapses: 0.03")
    population, held = Population(study_in(tmp_path, text).design), 0
    for seed in range(100):
        answers = population.draw(15, np.random.default_rng(seed))
        low, high = threshold_of(answers, "offset", resamples=400).interval
        held += low <= 150 <= high
    assert 89 <= held <= 99


@pytest.mark.parametrize("name", templates())
def test_every_template_rehearses_its_whole_analysis(name):
    study = template(name)
    check_observers(study.design, study.lines)
    assert estimate_power(study.design, runs=1, most=4).curves
    people = 9 if name == "3motion" else 6
    report = analyse(
        study.design, sample_of(study.design, simulate(study.design, people, 1).rows, "")
    )
    assert report.simulated
    assert {each["not_analysed"] for each in report.values["analyses"]} == {None}
    assert "<svg" in report_page(report)
    json.dumps(report.values, allow_nan=False)


@pytest.mark.parametrize("people", [1, 3])
@pytest.mark.parametrize("name", ["push-timing", "retargeting", "soccer-pucks", "3motion"])
def test_a_few_who_always_say_the_same_still_get_a_report(name, people):
    design = template(name).design
    rows = [
        {**row, "attention_failed": 0, "value": None if row["value"] is None else 1.0}
        for row in simulate(design, people, 0).rows
    ]
    report = analyse(design, sample_of(design, rows, ""))
    json.dumps(report.values, allow_nan=False)
    assert 'class="found"' not in report_page(report)


def test_everything_that_is_written_is_marked_simulated(tmp_path, capsys):
    folder, files, data = study_in(tmp_path).folder, tmp_path / "files", tmp_path / "data.csv"
    model = tmp_path / "model.yaml"
    outputs = ["--files", files, "--write-data", data, "--write-model", model]
    status, out, _ = run(capsys, "study", "power", folder, "--runs", 10, "--json", *outputs)
    values = json.loads(out)
    assert (status, values["simulated"], values["dry_run"]["simulated"]) == (0, True, True)
    page = (folder / "simulated-power.html").read_text(encoding="utf-8")
    assert page.count("SIMULATED DATA") == 1 + page.count("<svg") + page.count("<table")
    assert "measured" not in model.read_text(encoding="utf-8")
    assert {path.suffix for path in files.iterdir()} == {".svg", ".csv", ".tex"}
    for path in [*files.iterdir(), data, model]:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".csv":
            assert {row["source"] for row in csv.DictReader(text.splitlines())} == {"simulated"}
        elif path.suffix == ".svg":
            assert "SIMULATED" in "".join(ElementTree.fromstring(text).itertext())
        else:
            assert "SIMULATED" in text

    status, out, _ = run(capsys, "study", "analyse", folder, "--data", data)
    assert out.startswith("SIMULATED DATA")
    assert (folder / "simulated-report.html").exists()
    chosen = ["--where", "phase=main", "--within", "offset", "--json"]
    roles = ["--subject", "participant", "--response", "response"]
    assert json.loads(run(capsys, "study", "anova", data, *roles, *chosen)[1])["simulated"]
    data.write_text(data.read_text("utf-8") + "a real answer", "utf-8")
    assert "may hold your work" in run(capsys, "study", "power", folder, "--write-data", data)[2]


def test_observers_never_count_among_people(tmp_path):
    design = study_in(tmp_path).design
    rows = [
        {**row, "participant": "p001", "source": "person"} if row["slot"] == 0 else row
        for row in simulate(design, 3, 0).rows
    ]
    sample = sample_of(design, rows, "")
    assert (sample.kept, sample.excluded["source"]) == (("p001",), ("simulated002", "simulated003"))
