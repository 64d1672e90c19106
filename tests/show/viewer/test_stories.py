"""Props and a character's story, in real Chromium."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._show.viewer.page import Panel
from tests.io.scene.sets import SCORE, STORY, things
from tests.show.viewer.tab import opened
from tests.show.viewer.test_browser import _written


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    scene = replace(things(), timelines={"ball": STORY, "match": SCORE})
    url = _written(tmp_path_factory.mktemp("story"), [Panel(scene, "things")])
    with opened(browser, url, size=(800, 460)) as tab:
        yield tab


def test_a_click_on_an_event_seeks_and_everything_follows(tab):
    assert tab.page.evaluate("jostle.prop(0, 'box')") is None
    tab.page.locator(".bar.emotion").click()
    time = tab.state()["time"]
    assert time == pytest.approx(32 / 24)
    np.testing.assert_allclose(
        tab.page.evaluate("jostle.prop(0, 'ball')"), (time - 1, 0.11, 2), 1e-5
    )
    picture = tab.picture(0)
    assert ((picture[..., 2] > 120) & (picture[..., :2].max(axis=-1) < 70)).sum() > 200
    assert tab.texts(".who > *") == ["happy for", "ball"]
    assert (tab.texts(".captions"), tab.texts(".reading")) == (["1 - 0"], [" 90"])


def test_hovering_gives_the_why_as_plain_text(tab):
    tab.page.locator(".bar.resolution").hover()
    assert tab.texts(".why > *") == ["ball: throw", "resolution · 1.20 s", "it <b>hits</b>"]
    assert tab.texts(".legend li") == ["interruptible", "uninterruptible", "resolution", "emotion"]


def test_the_story_and_the_names_can_be_hidden(tab):
    tab.press("e")
    tab.until("state.settled")
    assert (tab.texts(".bar"), tab.texts(".who")) == ([], ["ball"])
    assert tab.page.locator(".legend").is_hidden()
    tab.press("l")
    tab.until("state.settled")
    assert tab.texts(".who") == []
    tab.press("e", "l")
