"""Mistakes in a scene file, and the command."""

import json
import re
from pathlib import Path

import pytest

from jostle import JostleError
from jostle.stage import stage, tell, write_scene
from tests.apps.stage.scenes import beats, follows, written
from tests.show.viewer.test_view_command import run

SCENE = """\
version: 1
props:
  ball: ball
  cans: {kind: cans, at: [3, 0]}
actions:
  bow: {gesture: strike}
clips:
  joy: builtin:clap
cast:
  Ann:
    at: [0, 0]
    body: builtin:thin
    has: ball
    personality:
      like: cheerful
      threshold: 40
    skill: {throw: 0.9}
    goals: {hit: 1}
    script:
      - do: throw
        at: cans
        achieves: hit
        if_succeeds:
          do: high_five
          with: Ben
  Ben:
    at: [0, -2]
    facing: Ann
    likes: {Ann: 0.9}
"""


def _changed(tmp_path, old, new):
    assert SCENE.count(old) == 1
    path = tmp_path / "scene.yaml"
    path.write_text(SCENE.replace(old, new), encoding="utf-8")
    return path


def test_a_version_1_scene_is_read(tmp_path):
    assert "Ann succeeds at high_five" in beats(tell(_changed(tmp_path, "Ben:", "Ben:")))


def test_the_manuals_scene_goes_as_the_manual_says(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "stage.md").read_text(encoding="utf-8")
    story = tell(written(tmp_path, re.search(r"```yaml\nversion: 1\n(.*?)```", manual, re.S)[1]))
    assert follows(story, "Ben signals wave", "Ann calls off throw", "Ben succeeds at throw")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("version: 1", "version: 2", 1, "the only version"),
        ("kind: cans", "kind: canz", 4, "no kind of prop 'canz'; nearest: .*'cans'"),
        ("kind: cans", "file: cans.glb", 4, "no file 'cans.glb'"),
        ("cans: {", "Ben: {", 4, "a character has this name"),
        ("gesture: strike", "gesture: strik", 6, "nearest: 'strike'"),
        ("bow:", "anger:", 6, "an emotion has this name"),
        ("joy:", "joi:", 8, "nearest: 'joy'"),
        ("builtin:clap", "dance.bvh", 8, "no file 'dance.bvh'"),
        ("builtin:clap", "{file: 'builtin:clap', start: 2, key: 1}", 8, "outside the clip"),
        ("at: [0, 0]", "at: [0, 0, 0]", 11, r"give \[x, z\]"),
        ("builtin:thin", "ann.glb", 12, "no file 'ann.glb'"),
        ("has: ball", "has: cans", 13, "nobody can lift cans"),
        ("has: ball", "shape: {belly: 9}", 13, "from 0.8 to 2.2"),
        ("has: ball", "feels: joy", 13, "no such key"),
        ("like: cheerful", "like: jolly", 15, "no personality 'jolly'"),
        ("threshold: 40", "treshold: 40", 16, "nearest: 'threshold'"),
        ("threshold: 40", "threshold: 140", 16, "from 0 to 100"),
        ("threshold: 40", "threshold: low", 16, "give a number"),
        ("{throw: 0.9}", "{trow: 0.9}", 17, "nearest: 'throw'"),
        ("{hit: 1}", "{hits: 1}", 18, "no step brings about 'hits'; nearest: 'hit'"),
        ("do: throw", "do: trow", 20, "no action 'trow'; nearest: 'throw'"),
        ("do: throw", "do: joy", 20, "no script states one"),
        ("do: throw", "do: shoot", 20, "needs a football"),
        ("        at: cans\n", "", 20, "has no target"),
        ("at: cans", "at: can", 21, "no character or prop 'can'"),
        ("at: cans", "at: Ann", 21, "that is Ann itself"),
        ("achieves: hit", "level: 3", 22, "means nothing for throw"),
        ("with: Ben", "with: cans", 25, "no character"),
        ("with: Ben", "with: Bem", 25, "nearest: 'Ben'"),
        ("at: [0, -2]", "at: [0, 0.2]", 27, "Ann stands there"),
        ("facing: Ann", "has: ball", 28, "Ann has it already"),
        ("{Ann: 0.9}", "{Anne: 0.9}", 29, "nearest: 'Ann'"),
        ("{Ann: 0.9}", "{Ann: 9}", 29, "from -1 to 1"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, old, new, line, words):
    with pytest.raises(JostleError, match=f"scene.yaml: line {line}: .*{words}"):
        tell(_changed(tmp_path, old, new))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("builtin:thin", "builtin:tin", 12, "no such built-in"),
        ("builtin:thin", "scene.yaml", 12, "scene.yaml"),
        ("builtin:clap", "builtin:heavy", 8, "holds no animation"),
        ("builtin:clap", "{file: 'builtin:clap', start: 99}", 8, "the clip ends at"),
    ],
)
def test_a_file_that_cannot_be_used_names_its_line(tmp_path, old, new, line, words):
    with pytest.raises(JostleError, match=f"scene.yaml: line {line}: .*{words}"):
        stage(_changed(tmp_path, old, new))


def test_the_trace_alone_is_written_and_printed_as_json(tmp_path, capsys):
    trace, options = tmp_path / "trace.json", ["--personality", "Top.threshold=10", "--seed", 4]
    assert run("stage", "builtin:pass", "--trace", trace, "--json", *options) == 0
    printed, saved = json.loads(capsys.readouterr().out), json.loads(trace.read_text("utf-8"))
    assert printed == {"output": None, **saved}
    assert (saved["version"], saved["seed"], saved["condition"]) == (1, 4, "full")
    story = tell("builtin:pass", seed=4, personalities={"Top": {"threshold": 10}})
    assert [each["why"] for each in saved["events"]] == [each.why for each in story.events]
    assert all(each["why"] for each in saved["events"])


def test_a_written_scene_tells_the_same_story_and_is_kept_once_edited(tmp_path, capsys):
    path = tmp_path / "mine.yaml"
    assert run("stage", "builtin:throw", "--write-scene", path) == 0
    assert run("stage", path) == 0
    assert capsys.readouterr().out == f"{tell('builtin:throw')}\n"
    path.write_text(path.read_text() + "# mine\n")
    assert run("stage", "builtin:pass", "--write-scene", path) == 2
    assert run("stage", path, "--trace", path) == 2
    assert tell(path).name == "Throw"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--condition", "best"], "choose full, classic"),
        (["--personality", "Tom=stubborn"], "give one of Top, Bottom"),
        (["--personality", "Top=mulish"], "no personality 'mulish'"),
        (["--personality", "stubborn"], "as in Top=stubborn"),
        (["--body", "Tom=builtin:thin"], "give one of Top, Bottom"),
        (["-o", "out.bvh"], ".glb"),
        (["-o", "out.glb", "--trace", "out.glb"], "two outputs"),
        (["-o", "out.glb", "--trace", "t.json", "--body", "Top=gone.glb"], "gone.glb"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(
    tmp_path, monkeypatch, capsys, options, words
):
    monkeypatch.chdir(tmp_path)
    assert run("stage", "builtin:pass", *options) == 2
    assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_an_output_is_never_a_file_that_the_scene_names(tmp_path, capsys):
    (tmp_path / "ann.glb").write_text("mine")
    path = written(tmp_path, "cast: {Ann: {at: [0, 0], body: ann.glb}}")
    assert run("stage", path, "-o", tmp_path / "ann.glb") == 2
    assert "also an input" in capsys.readouterr().err


def test_a_program_copies_a_built_in_scene_and_keeps_an_edited_one(tmp_path):
    path = tmp_path / "mine.yaml"
    write_scene("builtin:throw", path)
    assert str(tell(path)) == str(tell("builtin:throw"))
    path.write_text("mine")
    with pytest.raises(JostleError, match="may hold your work"):
        write_scene("builtin:throw", path)
