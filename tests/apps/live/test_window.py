"""A window, with this file in the place of its page."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

import jostle
from jostle._apps.live.chips import chips_of
from jostle.agents import Action, Intention, World


def _window(**options):
    cast = dict.fromkeys(("Ann", "Bo"), jostle.body())
    return jostle.Window(cast, no_open=True, on_serving=lambda _: None, **options)


@pytest.fixture(scope="module")
def window():
    with _window(player="Ann", buttons={"Object": "Space"}) as window:
        yield window


def _post(window, sent, **headers):
    connection = HTTPConnection(urlsplit(window.url).netloc)
    body = sent if isinstance(sent, str) else json.dumps(sent)
    connection.request("POST", "/feed", body, {"Content-Type": "application/json", **headers})
    with connection.getresponse() as answer:
        content = answer.read()
    connection.close()
    return json.loads(content) if answer.status == 200 else answer.status


def test_a_click_is_read_once_and_a_key_while_it_is_held(window):
    _post(window, {"clicked": "Bo", "shift": True, "pressed": ["Object"]})
    _post(window, {"stick": [3, 4]})
    _post(window, {})  # from an idle tab
    first, second = window.read(), window.read()
    assert (first.clicked, first.shift, first.pressed) == ("Bo", True, {"Object"})
    assert (second.clicked, second.pressed) == (None, set())
    assert second.stick == pytest.approx([0.6, 0.0, 0.8])
    _post(window, {"stick": None, "clicked": [1, -2]})
    third = window.read()
    assert third.stick is None
    assert third.clicked == (1.0, 0.0, -2.0)


def test_other_sites_and_nonsense_drive_nothing(window):
    press = {"pressed": ["Object"]}
    assert _post(window, press, Origin="https://example.org") == 403
    assert _post(window, press, Host="example.org") == 403
    assert _post(window, press, **{"Content-Type": "text/plain"}) == 400
    wrong = [{"stick": [0, 0]}, {"stick": "up"}, {"clicked": "Ann"}, {"pressed": ["Quit"]}]
    for sent in (*wrong, "[", "[]", '{"clicked": [NaN, 0]}'):
        assert _post(window, sent) == 400
    assert not window.read().pressed


def test_it_feeds_a_copy_of_the_pose_and_the_words(window):
    tpose = jostle.body().humanoid.tpose
    pose = replace(tpose, translations=tpose.translations.copy())
    pose.translations[0, 0] += 2.0
    window.show({"Bo": "lost"}, poses={"Bo": pose})
    pose.translations[:] = np.nan
    ann, bo = _post(window, {})["actors"]
    assert bo["hips"][0] - ann["hips"][0] == pytest.approx(2.0)
    assert [chip["words"] for chip in bo["chips"]] == ["lost"]
    with pytest.raises(jostle.JostleError, match="Bo: its pose holds a value that is not finite"):
        window.show(poses={"Bo": pose})
    with pytest.raises(jostle.JostleError, match="'Cy' is not in the cast; give Ann, Bo"):
        window.show(poses={"Cy": tpose})


def test_frames_come_as_the_page_asks_and_end_when_it_is_closed():
    with _window() as window, ThreadPoolExecutor(1) as pool:
        game = pool.submit(lambda: [controls.clicked for controls in window.frames()])
        for sent in ({}, {"clicked": "Ann"}, {}):
            _post(window, sent)
            with window._server._news:
                window._server._news.wait_for(lambda s=window._server: s._answered == s._asked)
        window.close()
        assert [each for each in game.result() if each] == ["Ann"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"player": "Cy"}, "'Cy' is not in the cast"),
        ({"buttons": {"Wave": "W"}}, "cannot have the key 'W'"),
        ({"buttons": {"One": "e", "Two": "E"}}, "give each its own"),
        ({"port": 70_000}, "is no port"),
    ],
)
def test_what_cannot_work_is_refused(options, words):
    with pytest.raises(jostle.JostleError, match=words):
        _window(**options)


@pytest.mark.parametrize(
    ("condition", "announced", "words"),
    [("full", True, ["about to steal purse"]), ("full", False, []), ("none", True, [])],
)
def test_words_give_away_no_more_than_the_body_does(condition, announced, words):
    world = World([Action("steal")], condition=condition)
    world.begin(world.add("Ann"), Intention("steal", "purse", announced=announced))
    assert [chip["words"] for chip in chips_of(world.agents["Ann"], "steady")] == words
