"""Several characters in one panel, and marker clouds, in real Chromium."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._core.errors import JostleError
from jostle._core.scene import Scene, played
from jostle._core.touch import Touch
from jostle._core.transform import transformed, with_clip
from jostle._show.viewer.page import Figure, Mark, Panel, page
from tests.io.scene.casts import bare, passing, world
from tests.show.viewer.subjects import cloud, walker
from tests.show.viewer.tab import opened
from tests.show.viewer.test_browser import _body, _written
from tests.show.viewer.test_view_command import _panels, run


def _abreast():
    """Two who glide along side by side, 2.5 m apart."""
    touch = Touch("right hand", "partner's torso", 0.2, 0.6, 0.0, True)
    bob = transformed(walker("thin"), shift=(2.5, 0.0, 0.0))
    bob = with_clip(bob, "touching", replace(played(bob), touches=(touch,)))
    return Scene("abreast", {"ann": walker(), "bob": bob})


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    panel = Panel(
        _abreast(),
        "pair",
        figures=[Figure("accept the timing", "50%")],
        findings=[Mark("pop", 1.3, 1.7, "torso", who="bob")],
    )
    with opened(browser, _written(tmp_path_factory.mktemp("scene"), [panel])) as tab:
        yield tab


def test_both_are_posed_and_in_view_in_one_panel(tab):
    tab.press("r", "End")
    assert (tab.texts(".cell h2"), tab.texts(".figure b")) == (["pair"], ["50%"])
    for index, member in enumerate(_abreast().cast.values()):
        joints = tab.page.evaluate("(member) => jostle.joints(0, member)", index)
        np.testing.assert_allclose(joints, world(member, 2.0).translations, atol=2e-4)
    columns = _body(tab.picture(0)).any(axis=0)
    middle = len(columns) // 2
    assert columns[5 : middle - 20].any()
    assert columns[middle + 20 : -5].any()
    assert not columns[[0, 1, middle, -2, -1]].any()


def test_a_finding_tints_only_its_own_member(tab):
    tab.press("r")
    tab.scrub(0.75)
    red, green, blue = np.moveaxis(tab.picture(0), -1, 0)
    columns = np.flatnonzero((red > np.maximum(green, blue) + 90).any(axis=0))
    assert len(columns) > 10
    assert columns.min() > red.shape[1] / 2
    assert tab.texts(".list h3") == ["ann", "bob"]


def test_a_touch_on_a_partner_is_listed_and_has_no_edit_line(tab):
    tab.press("r", "n")
    tab.until("state.settled")
    assert tab.texts(".details h3") == ["right hand on partner's torso"]
    assert tab.texts(".details code") == []
    assert tab.state()["shot"]["aims"][0]["x"] > 0.1  # towards bob, who is on the right


def test_markers_are_drawn_as_dots(visit, tmp_path):
    tab = visit(_written(tmp_path, [Panel(cloud(), "cloud")]))
    red, _, blue = np.moveaxis(tab.picture(0), -1, 0)
    rows = np.flatnonzero((red > blue + 60).any(axis=1))
    assert np.count_nonzero(np.diff(rows) > 20) == 2  # at three heights


def test_a_mark_must_name_a_member():
    with pytest.raises(JostleError, match="'cat' is not one of ann, bob"):
        page([Panel(passing(), "pair", findings=[Mark("pop", 0, 1, "head", who="cat")])])


def test_the_command_gives_a_scene_one_panel_and_says_whose_a_finding_is(tmp_path):
    sunk = transformed(walker(), shift=(2.0, -0.1, 0.0))
    jostle.save(Scene("x", {"ann": bare(walker()), "bob": sunk}), tmp_path / "x.glb")
    assert not run("view", tmp_path / "x.glb", "-o", tmp_path / "x.html")
    (ann,) = _panels(tmp_path / "x.html")
    (bob,) = ann["partners"]
    rules = [{mark["rule"] for mark in each["clips"][0]["findings"]} for each in (ann, bob)]
    assert ["foot_sunken" in each for each in rules] == [False, True]
    members = [f"{tmp_path / 'x.glb'}#{name}" for name in ("bob", "ann")]
    assert not run("view", *members, "--together", "--no-check", "-o", tmp_path / "x.html")
    assert [panel["name"] for panel in _panels(tmp_path / "x.html")] == ["bob"]
