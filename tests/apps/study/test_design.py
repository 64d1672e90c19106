"""Reading a design: what it means, and that each mistake is named at its line."""

import json
import re
from pathlib import Path

import pytest

from jostle import JostleError
from jostle._apps.study.design.conditions import Stimulus, stimuli_of
from jostle._apps.study.design.folder import open_study, plan_digest
from jostle._apps.study.design.manifest import built, read_manifest
from jostle._apps.study.design.settings import recipe_of, settings_of
from jostle._apps.study.design.words import WORDS
from tests.apps.study.served import run

VERSION_1 = """\
version: 1
title: Pushes
consent: Do you agree?
factors:
  group: {levels: [near, far], between: true}
  when:
    levels:
      early: {delay_ms: -$offset}
      late: {delay_ms: $offset}
  offset: {levels: [0, 100], unit: ms}
stimuli:
  make: push
  level: 2
  size: 640x480
tasks:
  - name: timing
    blocks: [when]
    repetitions: 2
    practice:
      - {show: {offset: 100}, set: {level: 5}}
    questions:
      - {name: right, type: yes_no, prompt: "Was it right?"}
attention:
  - {name: awake, type: likert, prompt: Choose 2., correct: 2}
prolific:
  completion_url: https://example.org/done
"""


def study_of(folder, text=VERSION_1):
    (folder / "design.yaml").write_text(text, encoding="utf-8")
    return open_study(folder)


def test_a_version_1_design_gives_each_stimulus_its_settings(tmp_path):
    study = study_of(tmp_path)
    design = study.design
    assert (design.between, design.within) == (("group",), ("when", "offset"))
    recipes = [recipe_of(design, study.lines, each) for each in stimuli_of(design).values()]
    near = [(recipe.delay_ms, recipe.level) for recipe in recipes[:5]]
    assert near == [(0, 2), (-100, 2), (0, 2), (100, 2), (-100, 5)]
    assert len(recipes) == 10
    assert recipes[0].model_dump_json() == recipes[2].model_dump_json()  # no -0
    assert recipes[0].size == (640, 480)
    assert design.attention[0].expected == 2


def test_another_maker_keeps_only_the_settings_that_all_have(tmp_path):
    levels = {"group": "near", "when": "late", "offset": "100"}
    recording = Stimulus(levels, {"make": "video", "file": "${when}_$offset.mov"})
    settings = settings_of(study_of(tmp_path).design, recording)
    assert settings == {"make": "video", "file": "late_100.mov", "size": "640x480"}


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("version: 1", "version: 2", 1, "the only version"),
        ("consent:", "concent:", 3, "nearest: 'consent'"),
        ("title:", "language: German\ntitle:", 2, "such as de"),
        ("title:", "words: {contnue: Weiter}\ntitle:", 2, "nearest: 'continue'"),
        ("title:", "words: {done: '{Prozent} %'}\ntitle:", 2, "keep {percent}"),
        ("title:", "analysis: {derived: {value: {of: offset, take: size}}}\ntitle:", 2, "exported"),
        ("  group:", "  my group:", 5, "letters, digits and _"),
        ("  group:", "  response:", 5, "exported table"),
        ("[near, far]", "[near, near]", 5, "each level once"),
        ("[near, far]", "near", 5, "give a list"),
        ("[near, far]", "[]", 5, "one level or more"),
        ("-$offset", "-$ofset", 8, "nearest: 'offset'"),
        ("-$offset", "$offset_ms", 8, "${name}"),
        ("late: {delay_ms", "late: {delay", 9, "nearest: 'delay_ms'"),
        ("[0, 100]", "[0, 100, 900]", 8, "'-900' will not do"),
        ("make: push", "make: pushes", 12, "nearest: 'push'"),
        ("  make: push\n", "", 11, "make: it is missing"),
        ("make: push\n  level: 2", "make: video", 8, "delay_ms: there is no such key"),
        ("level: 2", "level: hard", 13, "1 (very light) to 5"),
        ("level: 2", "level: [1, 2]", 13, "each with one value"),
        ("640x480", "641x480", 14, "even width"),
        ("blocks: [when]", "blocks: [group]", 17, "between participants"),
        ("blocks: [when]", "blocks: [wen]", 17, "nearest: 'when'"),
        ("blocks: [when]", "blocks: [when, when]", 17, "already on line 17"),
        ("blocks: [when]", "only: {offset: [50]}", 17, "no level '50'"),
        ("repetitions: 2", "compare: when", 17, "compared in every trial"),
        ("repetitions: 2", "repetitions: 0", 18, "from 1 to 100"),
        ("{offset: 100}", "{offset: 10}", 20, "nearest: '100'"),
        ("{level: 5}", "{level: 50}", 20, "'50' will not do"),
        ("type: yes_no", "type: ranking", 22, "compare:"),
        ("type: yes_no", "type: yes_no, points: 7", 22, "does not apply"),
        ("type: yes_no", "type: likert, labels: [a, b, c]", 22, "each of the 5 points"),
        ("type: yes_no", "type: choice", 22, "two or more"),
        ("type: yes_no", "type: slider, min: 5, max: 1", 22, "holds no step"),
        ("name: awake", "name: right", 24, "already on line 22"),
        ("correct: 2", "correct: 6", 24, "from 1 to 5"),
        ("https://example.org/done", "javascript:alert(1)", 26, "https://"),
    ],
)
def test_a_mistake_is_named_at_its_line(tmp_path, old, new, line, words):
    assert old in VERSION_1
    with pytest.raises(JostleError) as caught:
        study_of(tmp_path, VERSION_1.replace(old, new, 1))
    assert f"design.yaml: line {line}: " in str(caught.value)
    assert words in str(caught.value)


def test_a_design_with_any_line_left_out_is_read_or_explained(tmp_path):
    lines, refused = VERSION_1.splitlines(keepends=True), []
    for index in range(len(lines)):
        try:
            study_of(tmp_path, "".join(lines[:index] + lines[index + 1 :]))
        except JostleError as error:
            refused.append(str(error))
    assert len(refused) > 10
    assert all(": line " in message for message in refused)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Was it right?", "Was that right?", True),
        ("title: Pushes", "title: Shoves\nanalysis: {alpha: 0.01}", True),
        ("title:", "language: de\nwords: {begin: Los}\ntitle:", True),
        ("repetitions: 2", "repetitions: 3", False),
        ("[near, far]", "[far, near]", False),
        ("type: yes_no", "type: likert", False),
    ],
)
def test_the_plans_digest_ignores_wording(tmp_path, old, new, same):
    before = plan_digest(study_of(tmp_path).design)
    assert (plan_digest(study_of(tmp_path, VERSION_1.replace(old, new)).design) == before) == same


def test_a_factor_called_label_is_not_taken_for_wording(tmp_path):
    text = VERSION_1.replace("when", "label").replace("blocks: [label]", "only: {label: [KEPT]}")
    designs = [study_of(tmp_path, text.replace("KEPT", kept)).design for kept in ("early", "late")]
    assert plan_digest(designs[0]) != plan_digest(designs[1])


def test_the_printed_words_go_into_a_design_and_are_all_that_the_page_asks_for(tmp_path):
    assert study_of(tmp_path, VERSION_1 + run("words")[1]).design.words == WORDS
    scripts = (Path(__file__).parents[3] / "viewer" / "src" / "study").glob("*.js")
    asked = {
        key for each in scripts for key in re.findall(r'say\("(\w+)"', each.read_text("utf-8"))
    }
    assert "continue" in asked
    assert asked <= WORDS.keys()


def test_a_version_1_manifest_is_read_and_a_later_one_refused(tmp_path):
    entry = {"file": "0a1b2c3d.mp4", "settings": "x", "width": 64, "height": 48, "fps": 8}
    values = {"version": 1, "draft": True, "stimuli": {"key": entry | {"frames": 4}}}
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(values))
    assert read_manifest(path).stimuli["key"].file == "0a1b2c3d.mp4"
    path.write_text(json.dumps(values | {"version": 2}))
    with pytest.raises(JostleError, match=r"version 2.*upgrade"):
        read_manifest(path)
    path.write_text(json.dumps(values).replace("0a1b2c3d", "../design"))
    with pytest.raises(JostleError, match="damaged"):
        read_manifest(path)


def test_an_unbuilt_study_says_how_to_build_it(tmp_path):
    with pytest.raises(JostleError, match="have not been built; run jostle study build"):
        built(study_of(tmp_path))


def test_one_level_or_block_needs_no_list(tmp_path):
    text = VERSION_1.replace("blocks: [when]", "blocks: when\n    only: {offset: 100}")
    (task,) = study_of(tmp_path, text).design.tasks
    assert (task.blocks, task.only) == (("when",), {"offset": ("100",)})
