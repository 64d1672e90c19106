"""A viewer page in a browser, worked as a user would work it."""

import io
from contextlib import contextmanager

import numpy as np
from PIL import Image


class Tab:
    def __init__(self, page):
        self.page = page
        self.problems = []

    def state(self):
        return self.page.evaluate("jostle.state()")

    def until(self, condition):
        """Wait for an expression in `state`. The page's policy forbids Playwright's own way."""
        self.page.evaluate(
            f"""async () => {{
                for (let tries = 0; tries < 3000; tries++) {{
                    const state = jostle.state();
                    if ({condition}) return;
                    await new Promise((resolve) => setTimeout(resolve, 20));
                }}
                throw new Error("it never came true");
            }}"""
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def scrub(self, share):
        box = self.page.get_by_role("slider").bounding_box()
        self.page.mouse.move(box["x"] + 2, box["y"] + 12)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + share * box["width"], box["y"] + 12)
        self.page.mouse.up()

    def joints(self, panel):
        return np.array(self.page.evaluate("(panel) => jostle.joints(panel)", panel))

    def vertices(self, panel, mesh):
        return np.array(self.page.evaluate("(at) => jostle.vertices(...at)", [panel, mesh]))

    def picture(self, panel):
        """(height, width, 3): one panel as it is on the screen."""
        self.until("state.settled")
        box = self.page.locator(".window").nth(panel).bounding_box()
        image = Image.open(io.BytesIO(self.page.screenshot(clip=box)))
        image = image.resize((round(box["width"]), round(box["height"])), Image.Resampling.NEAREST)
        return np.asarray(image.convert("RGB")).astype(int)


@contextmanager
def opened(browser, url, *, size=(900, 520), moving=False):
    """Unless `moving`, the user prefers reduced motion, so the page opens paused."""
    with browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        device_scale_factor=0.5,  # drawing in software is slow
        reduced_motion="no-preference" if moving else "reduce",
        permissions=["clipboard-read", "clipboard-write"],
    ) as context:
        context.set_default_timeout(60_000)
        tab = Tab(context.new_page())
        page, note = tab.page, tab.problems.append
        page.on("console", lambda line: line.type == "error" and note(line.text))
        page.on("pageerror", lambda error: note(str(error)))
        page.on("request", lambda request: request.url != url and note(request.url))
        page.goto(url)
        page.wait_for_selector("body[data-exhibit], .failure")
        assert tab.problems == []
        yield tab
        assert tab.problems == []
