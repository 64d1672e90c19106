import csv
import json
from pathlib import Path

import numpy as np
import pytest

from jostle._apps.study import templates
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.stats.cells import cells_of, factor_of
from jostle._cli.main import main

REFERENCE = Path(__file__).with_name("reference")


def answers(name):
    return json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))


def assert_same(found, expected, rel=1e-8):
    for key in expected.keys() - {"a", "b"}:
        value = expected[key]
        assert found[key] == (None if value is None else pytest.approx(value, rel=rel, abs=0)), key


def columns(name):
    with (REFERENCE / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def cells_from(table, within=(), between=()):
    factors = ({name: factor_of(table[name]) for name in role} for role in (within, between))
    return cells_of(factor_of(table["participant"]), np.array(table["response"], float), *factors)


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code, *capsys.readouterr()


TIMING = """
version: 1
title: Timing <b>
consent: A test.
factors:
  offset: {levels: [0, 50, 100, 200, 300, 450], unit: ms}
  view: {levels: [near, far]}
stimuli: {make: video, file: "${offset}_${view}.mp4"}
tasks:
  - name: timing
    repetitions: 4
    practice: [{show: {offset: 0}}]
    questions: [{name: accepted, type: yes_no, prompt: "Correct?"}]
attention: [{name: check, type: likert, prompt: Choose 2., correct: 2}]
closing: [{name: comments, type: text, prompt: "Anything else?"}]
observers:
  lapses: 0
  answers: [{curve: {along: offset, half: 80, width: 40}}]
analysis:
  model: [{table: push.timing, along: offset}]
"""


def study_in(folder, text=TIMING):
    folder.mkdir(exist_ok=True)
    (folder / "design.yaml").write_text(text, encoding="utf-8")
    return open_study(folder)


def template(name):
    return open_study(Path(templates.__file__).with_name(f"{name}.yaml"))
