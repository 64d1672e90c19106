"""`jostle demo`. Its first scene is made for real; .ci/installs makes them all."""

from dataclasses import dataclass

import pytest

import jostle
from jostle._apps.demo import lineup, scenes
from jostle._apps.demo.build import build_demo
from jostle._apps.demo.scenes import SCENES
from jostle._body.mannequin import PRESETS
from jostle._io.edits_file import read_edits
from jostle._judge.check.clips import check
from jostle._motion.builtin import MOTIONS
from jostle._show.viewer.notes import figures_of
from jostle._show.viewer.page import Exhibit, Panel
from tests.show.viewer.subjects import flag
from tests.show.viewer.test_view_command import run
from tests.support.bodies import clip_of


@dataclass(frozen=True)
class Flag:
    """A scene that takes no time."""

    name: str
    text: str = "first"

    @property
    def files(self):
        return (self.name,)

    def make(self, folder):
        (folder / self.name).write_text(self.text)
        return Exhibit([Panel(flag(), "flag")], self.name, f"about {self.name}")


def _build(folder, *made):
    return build_demo(folder, made, lambda _: None)


def test_the_scenes_name_built_ins_and_share_no_file():
    names = [name for scene in SCENES for name in scene.files]
    assert len(set(names)) == len(names)
    compared = [scene for scene in SCENES if isinstance(scene, scenes.Comparison)]
    assert all(scene.motion in MOTIONS and scene.body in PRESETS for scene in compared)


def test_the_handshake_meets_only_with_jostle(tmp_path):
    _, copy, own = scenes.Handshake().make(tmp_path).panels
    assert [figure.tone for figure in copy.figures + own.figures] == ["bad", "good", "good", "good"]


def test_a_child_finds_the_treads_only_with_jostle(tmp_path, monkeypatch):
    monkeypatch.setattr(lineup, "_BODIES", ("child",))
    (stairs,) = (scene for scene in SCENES if "climb_stairs-jostle.glb" in scene.files)
    copy, own = stairs.make(tmp_path).panels
    assert [figure.tone for figure in (copy.figures[0], *own.figures)] == ["bad", "good", "good"]
    assert own.character.props.keys() == {"child stairs"}


def test_the_first_scene_makes_the_point_with_the_figures_of_check(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(scenes, "SCENES", (SCENES[0], Flag("next")))
    assert run("demo", "-o", tmp_path / "new" / "demo", "--no-open") == 0
    source, *results = (jostle.load(tmp_path / "new" / "demo" / name) for name in SCENES[0].files)
    copied, own = (check(result, source).measures for result in results)
    assert copied["touches_kept"] < 0.5 < 0.9 < own["touches_kept"]
    assert copied["penetrating"] > 0.3 > 0.02 > own["penetrating"]

    tab = visit((tmp_path / "new" / "demo" / "index.html").as_uri())
    tab.until("state.settled")
    assert tab.texts(".cell h2") == ["Source", "Rotation copy", "jostle"]
    assert tab.texts(".figure b")[1:] == [f.value for m in (copied, own) for f in figures_of(m)]
    assert tab.page.locator(".cell").nth(1).locator(".pin.bad").count() > 0
    tab.page.locator(".bar.touches").first.click()
    edits = tmp_path / "edits.yaml"
    edits.write_text(f"version: 1\ntouches:\n{tab.texts('.details code')[0]}\n")
    (edit,) = read_edits(edits).touches
    touch = clip_of(results[1]).touches[0]
    assert (edit.limb, edit.surface, edit.action) == (touch.limb, touch.surface, "pin")
    assert (edit.start, edit.end) == pytest.approx((touch.start_s, touch.end_s), abs=0.011)

    tab.page.get_by_role("tab", name="next").click()
    tab.page.wait_for_selector("body[data-exhibit='1']")
    tab.until("state.settled")
    assert tab.texts(".cell h2, .caption") == ["about next", "flag"]


def test_scenes_made_at_once_keep_their_order(tmp_path):
    titles = []
    build_demo(tmp_path, [Flag(name) for name in "abc"], lambda made: titles.append(made.title))
    assert titles == ["a", "b", "c"]
    assert {"a", "b", "c", "index.html"} == {path.name for path in tmp_path.iterdir()}


def test_a_second_run_replaces_its_own_files_and_leaves_others(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    _build(tmp_path, Flag("a.glb"))
    _build(tmp_path, Flag("a.glb", "second"))
    assert (tmp_path / "a.glb").read_text() == "second"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", "a.glb"])
@pytest.mark.parametrize("ran_before", [False, True])
def test_a_file_that_is_not_as_the_demo_wrote_it_is_never_replaced(tmp_path, name, ran_before):
    if ran_before:
        _build(tmp_path, Flag("a.glb"))
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(jostle.JostleError, match=f"{name}: it exists and may hold your work"):
        _build(tmp_path, Flag("a.glb", "second"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert run("demo", "-o", tmp_path / "taken", "--no-open") == 2
    assert "it is a file" in capsys.readouterr().err
