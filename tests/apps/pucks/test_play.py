"""The game in a real browser, and its server."""

import json
import time

import pytest
from websockets.sync.client import connect

from jostle import JostleError
from jostle._apps.pucks.replay_file import decode_replay, read_replay
from jostle._apps.pucks.web.app import game_app
from jostle._apps.pucks.web.table import Table
from jostle._show.serving import listen
from tests.support.servers import running

START = json.dumps({"type": "start", "person": True})
MALFORMED = [
    "",
    "{",
    "[1]",
    "[" * 50_000,
    '{"type": "dance"}',
    '{"type": ["pause"]}',
    '{"type": "pause", "paused": "no"}',
    '{"type": "input", "move": [NaN, 0]}',
    '{"type": "input", "move": "left"}',
    '{"type": "input", "move": [true]}',
    '{"type": "input", "signal": {}}',
    '{"type": "input", "jump": true}',
    '{"type": "condition", "name": "classic"}',
    '{"type": "start", "team_size": 11}',
    '{"type": "start", "length_s": 1e999}',
    '{"type": "start", "pace": 0}',
    '{"type": "start", "level": []}',
    '{"type": "start", "personalities": 3}',
    '{"type": "start", "personalities": [[]]}',
    '{"type": "start", "opponents": null}',
]
PAD = """
window.pad = { axes: [0, 0, 0, 0], buttons: [...Array(17)].map(() => ({ pressed: false })) };
navigator.getGamepads = () => [null, pad];
"""
# A canvas on the tests' software GPU takes both cores; this one is drawn by the CPU directly.
PLAIN_CANVAS = """
const get = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) {
  return get.call(this, kind, { willReadFrequently: true });
};
"""
JOINED_LATE = """async ([match, now]) => {
  const canvas = Object.assign(document.createElement("canvas"), { style: "width: 200px" });
  const picture = new (await import("./picture.js")).Picture(document.body.appendChild(canvas));
  const drawn = (at) => (picture.draw(at, { still: true }), canvas.toDataURL());
  picture.begin(match);
  const empty = drawn(1);
  picture.follow(now);
  const changed = drawn(2) !== empty;
  canvas.remove();
  return changed;
}"""


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def served():
    table = Table(seed=0)
    with running(game_app(table), listen()) as url:
        yield table, url


@pytest.fixture
def page(browser, served):
    """The test fails if the page logs an error, or asks anything of another site."""
    context, faults = browser.new_context(viewport={"width": 1100, "height": 720}), []
    page = context.new_page()
    page.add_init_script(PLAIN_CANVAS)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(served[1]) or faults.append(r.url))
    yield page
    context.close()
    assert faults == []


def me(table):
    return table.match.physics.pucks[0].place


def test_a_person_moves_calls_is_answered_and_rejoins_after_a_reload(served, page, tmp_path):
    table, url = served
    page.goto(url)
    page.get_by_text("2 a side").click()
    page.get_by_text("Hard", exact=True).click()
    page.locator("#cast select").first.select_option("stubborn")
    page.click("#play")
    until(lambda: table.match and table.match.referee.phase == "play")
    match = table.match
    assert match.settings.level == "hard"
    assert [player.personality for player in match.players][1:] == [
        "stubborn",
        "steady",
        "cheerful",
    ]

    start = me(table)
    page.keyboard.down("ArrowUp")
    until(lambda: me(table).imag < start.imag - 1)
    page.keyboard.up("ArrowUp")

    def answered():
        page.keyboard.press("q")
        page.wait_for_timeout(400)
        talk = [(event.player, event.kind) for event in match.events if event.team == 0]
        return (0, "answer") in talk and (1, "answer") in talk[talk.index((0, "answer")) :]

    until(answered)
    page.get_by_text("Reactions").click()
    until(lambda: match.ground.world.condition == "reaction")

    page.reload()
    page.wait_for_selector("#paused:not([hidden])")
    assert table.match is match
    assert page.is_checked("#condition [value=reaction]")
    assert page.locator("#feed li").count() > 0
    # A paused match that is joined after the empty pitch was drawn still shows its pucks.
    assert page.evaluate(JOINED_LATE, [table.introduction(), table.state(0)["now"]])
    with page.expect_download() as download:
        page.click("#paused a")
    download.value.save_as(tmp_path / "match.pucks")
    assert read_replay(tmp_path / "match.pucks").players == match.players
    paused_s = match.physics.time_s
    page.click("#resume")
    until(lambda: match.physics.time_s > paused_s + 0.2)


def test_a_gamepad_starts_steers_and_pauses(served, page):
    table, url = served
    page.add_init_script(PAD)
    page.goto(url)
    page.wait_for_selector("#start:not([hidden])")
    page.evaluate("pad.buttons[0].pressed = true")
    until(lambda: table.match and table.match.referee.phase == "play")
    start = me(table)
    page.evaluate("pad.buttons[0].pressed = false; pad.axes[1] = 1")
    until(lambda: me(table).imag > start.imag + 1)
    assert "stick" in page.inner_text("#hints")
    page.evaluate("pad.buttons[9].pressed = true")
    page.wait_for_selector("#paused:not([hidden])")


def test_a_spectator_sees_a_match_to_its_end_and_starts_another(served, page):
    table, url = served
    page.goto(url)
    page.evaluate(
        """for (const [name, value] of [["length_s", 2], ["pace", 4], ["level", "easy"]])
        document.querySelector(`[name=${name}]:checked`).value = value"""
    )
    page.click("#watch")
    page.wait_for_selector("#end:not([hidden])")
    red, blue = table.match.result().score
    assert page.inner_text("#verdict").endswith(f"{red}–{blue}")
    assert "You" not in [player.name for player in table.match.players]
    page.set_viewport_size({"width": 360, "height": 560})
    for part in ("header", "#end"):
        assert page.eval_on_selector(part, "node => node.scrollWidth") <= 360
    page.keyboard.press("Enter")
    until(lambda: table.match.settings.seed == 1)
    assert table.match.settings.level == "easy"
    page.click("#end .leave")
    page.wait_for_selector("#start:not([hidden])")
    assert page.is_hidden("#board")
    assert page.locator("#play").bounding_box()["y"] < 520
    assert page.text_content("#lost code").endswith(f"--port {url.split(':')[-1].strip('/')}")


def test_a_malformed_message_gets_an_error_and_the_match_goes_on(served):
    table, url = served
    with connect(url.replace("http", "ws") + "match", proxy=None) as socket:

        def next_of(kind):
            while (message := json.loads(socket.recv(60)))["type"] != kind:
                pass
            return message

        socket.send(START)
        before, match = next_of("state"), table.match
        for message in [*MALFORMED, b"\xff\x00"]:
            socket.send(message)
            assert ";" in next_of("error")["text"]
        until(lambda: next_of("state")["now"]["time_s"] > before["now"]["time_s"])
        assert table.match is match
        assert table.running
    until(lambda: table.paused)


def test_a_tap_between_two_steps_is_not_lost():
    table = Table(seed=0)
    table.take(START)
    while table.match.referee.phase != "play":
        table.step()
    table.take('{"type": "input", "signal": "thumbs_up"}')
    table.take('{"type": "input"}')
    for _ in range(4):
        table.step()
    assert table.state(0)["now"]["pucks"][0]["signal"] == "thumbs_up"


def test_a_pause_stops_the_clock_and_the_replay_holds_what_was_played():
    table = Table(seed=0)
    with pytest.raises(JostleError, match="start a match first"):
        table.replay()
    table.take(START)
    for step in range(180):
        table.take(json.dumps({"type": "pause", "paused": step >= 120}))
        table.step()
    replay = decode_replay(table.replay())
    assert len(replay.ball) == 61
    assert replay.ball[-1] == pytest.approx(table.state(0)["now"]["ball"], abs=0.01)
