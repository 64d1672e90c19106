"""The live page, fed by a real bridge."""

import threading

import pytest

import jostle
from jostle._apps.live.browser_view import LiveServer
from tests.apps.live.avatars import bones, write_vrm
from tests.apps.live.wire import bridged


def test_the_page_follows_the_tracker_and_says_when_it_has_gone(browser, tmp_path):
    character = jostle.load(write_vrm(tmp_path / "a.vrm", 1, 0.8))
    wrist = character.humanoid.roles["rightHand"]
    small = {"viewport": {"width": 700, "height": 420}, "device_scale_factor": 0.25}
    with browser.new_context(**small) as context, bridged(character) as wire:
        page, errors = context.new_page(), []
        context.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        with LiveServer(wire.bridge) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            wire.perform(bones(), [0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])
            page.goto(server.url)
            page.get_by_text("3 frames").wait_for()
            for panel in (1, 2):
                at = page.evaluate("(panel) => jostle.joints(panel)", panel)[wrist]
                assert at == pytest.approx([-0.8 * 0.68, 0.8 * 1.98, 0.0], abs=0.03)
            assert page.locator(".cell h2").all_text_contents()[0] == "Performer"
            page.get_by_role("button", name="First person").click()
            for _ in range(2):
                page.evaluate("new Promise(requestAnimationFrame)")
            head = page.evaluate("jostle.joints(2)")[character.humanoid.roles["head"]]
            assert page.evaluate("jostle.state().camera") == pytest.approx(head, abs=0.25)
            server.shutdown()
        page.route("**/feed", lambda route: route.abort())
        page.get_by_text("no longer running").wait_for()
    assert errors == []
