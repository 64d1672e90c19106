"""The live example, played in a browser."""

import math
import runpy
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import jostle

EXAMPLE = Path(__file__).parents[3] / "examples" / "live_agents.py"
YOU, ANN, BO, CY = range(4)
# Words come and go, and a busy machine must not miss them.
LISTEN = """window.said = new Set();
new MutationObserver(() => {
  for (const who of document.querySelectorAll(".who"))
    for (const chip of who.querySelectorAll("span"))
      said.add(`${who.querySelector("b").textContent}: ${chip.textContent}`);
}).observe(document, { childList: true, subtree: true });"""


@contextmanager
def _running(monkeypatch):
    opened, frames = Future(), jostle.Window.frames
    monkeypatch.setattr("jostle._apps.live.window.open_in_browser", print)
    monkeypatch.setattr(jostle.Window, "frames", lambda w: opened.set_result(w) or frames(w))
    with ThreadPoolExecutor(1) as pool:
        game = pool.submit(runpy.run_path, str(EXAMPLE))
        game.add_done_callback(lambda _: opened.done() or opened.set_exception(game.exception()))
        window = opened.result()
        try:
            yield window
        finally:
            window.close()
            game.result()


def test_the_player_objects_walks_and_shoves(browser, monkeypatch):
    small = {"viewport": {"width": 700, "height": 420}, "device_scale_factor": 0.25}
    with _running(monkeypatch) as window, browser.new_context(**small) as context:
        page, errors = context.new_page(), []
        context.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(LISTEN)
        page.goto(window.url)
        hips = jostle.body().humanoid.roles["hips"]

        def see(words):
            page.wait_for_function("(words) => said.has(words)", arg=words)

        def place(who):
            return page.evaluate("([who, hips]) => jostle.joints(0, who)[hips]", [who, hips])

        def wait_until_gone(who, start, metres):
            gone = """([who, hips, [x, , z], metres]) => {
                const at = jostle.joints(0, who)[hips];
                return Math.hypot(at[0] - x, at[2] - z) > metres }"""
            page.wait_for_function(gone, arg=[who, hips, start, metres])

        see("Ann: about to shove Bo")
        page.keyboard.press("Space")
        start = place(YOU)
        page.keyboard.down("ArrowRight")
        wait_until_gone(YOU, start, 0.3)
        page.keyboard.up("ArrowRight")
        x, _, z = place(YOU)
        assert x - start[0] > 0.3
        assert z == pytest.approx(start[2], abs=0.2)
        see("You: objects")
        see("Ann: shove called off")
        assert not page.evaluate("said.has('Ann: shove Bo') || said.has('Bo: staggering')")

        page.mouse.click(*page.evaluate("(at) => jostle.onPage(at)", place(BO)))
        see("You: shove Bo")
        start = place(BO)
        see("Bo: staggering")
        wait_until_gone(BO, start, 0.3)
        assert math.dist(place(YOU), start) < math.dist(place(YOU), place(BO))
        see("Bo: anger")
        assert page.evaluate(f"Math.max(...jostle.weights(0, {BO}))") > 0.05
    assert errors == []
