"""`jostle view`, as a file and as a server."""

import http.client
import re
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._cli.main import main
from jostle._show.viewer import files
from jostle._show.viewer.serve import PageServer
from tests.show.viewer.subjects import walker, world_at
from tests.show.viewer.test_page import data_of


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(each) for each in arguments])
    return stop.value.code


@pytest.fixture(scope="module")
def glb(tmp_path_factory):
    """Two clips. In the second, the whole body is 10 cm too low."""
    body, path = walker(), tmp_path_factory.mktemp("view") / "two.glb"
    glide = body.clips["glide"]
    sunk = replace(glide, translations=glide.translations - np.float32([0, 0.1, 0]))
    jostle.save(replace(body, clips={"glide": glide, "sunk": sunk}, default_clip="sunk"), path)
    return path


def _panels(path):
    return data_of(path.read_text())["exhibits"][0]["panels"]


def test_served_it_plays_scrubs_and_goes_to_a_finding(visit, glb):
    code = "from jostle._cli.main import main; main()"
    command = [sys.executable, "-c", code, "view", glb, "--clip", "sunk", "--no-open"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stderr if line.startswith("showing at"))
            tab = visit(re.search(r"http://127\.0\.0\.1:\d+/", said)[0])
            tab.click("Play")
            tab.until("state.time > 0")
            tab.scrub(0.75)
            ours = world_at(jostle.load(glb), 1.5, "sunk").translations
            np.testing.assert_allclose(tab.joints(0), ours, atol=2e-4)
            tab.page.locator(".row", has_text="foot_sunken left foot").click()
            assert tab.texts(".details h3") == ["foot_sunken left foot"]
            assert tab.state()["shot"]["aims"][0]["y"] < 0.1
        finally:
            server.terminate()


def test_the_server_gives_only_the_page_and_only_by_its_own_name():
    def status(path, host):
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("GET", path, headers={"Host": host})
        with connection.getresponse() as response:
            return response.status

    with PageServer("hello") as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            assert server.server_address[0] == "127.0.0.1"
            assert status("/", "localhost") == 200
            assert status("/pyproject.toml", "localhost") == 404
            assert status("/", "elsewhere.invalid") == 403
            with pytest.raises(jostle.JostleError, match=r"port=\d+: it is taken"):
                PageServer("again", server.server_address[1])
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("allowance_s", "options", "checked"),
    [(3.0, [], [False, True]), (1.0, [], [False, False]), (1.0, ["--check"], [True, True])],
)
def test_which_clips_are_checked(glb, tmp_path, monkeypatch, capsys, allowance_s, options, checked):
    monkeypatch.setattr(files, "CHECKED_S", allowance_s)
    assert run("view", glb, *options, "-o", tmp_path / "page.html") == 0
    (panel,) = _panels(tmp_path / "page.html")
    assert [clip["name"] for clip in panel["clips"]] == ["glide", "sunk"]
    assert [clip["checked"] for clip in panel["clips"]] == checked
    assert ("unchecked; add --check" in capsys.readouterr().err) == (not any(checked))


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / "old" / "take.bvh", tmp_path / "new" / "take.bvh"]
    for path in paths:
        path.parent.mkdir()
        jostle.save(walker(), path)
    assert run("view", *paths, "--no-check", "-o", tmp_path / "page.html") == 0
    labels = [panel["label"] for panel in _panels(tmp_path / "page.html")]
    assert labels == [str(path.relative_to(tmp_path)) for path in paths]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "page.txt"], "end the name in .html"),
        (["-o", "absent/page.html"], "does not exist"),
        (["--clip", "fly", "-o", "page.html"], "choose with --clip: glide, sunk"),
        (["absent.glb", "-o", "page.html"], "absent.glb"),
        ([*["builtin:average"] * 12, "-o", "page.html"], "give 1 to 12"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(glb, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert run("view", glb, *arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert list(tmp_path.iterdir()) == []


def test_real_files_agree_with_our_joints(visit, data, tmp_path):
    paths = [next(data.rglob(name)) for name in ("vrm0_godette.vrm", "cesium_man.glb")]
    assert run("view", *paths, "--no-check", "-o", tmp_path / "page.html") == 0
    avatar, _ = _panels(tmp_path / "page.html")
    tab = visit((tmp_path / "page.html").as_uri())
    left_hand = tab.joints(0)[avatar["body"]["roles"]["leftHand"]]
    assert left_hand[0] * np.cos(avatar["clips"][0]["facing"]) > 0.2  # so it faces the camera
    tab.scrub(0.4)
    ours = world_at(jostle.load(paths[1]), tab.state()["time"]).translations
    np.testing.assert_allclose(tab.joints(1), ours, atol=2e-4)
