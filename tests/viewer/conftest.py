import os
import runpy
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.viewer.tab import opened

BUNDLER = Path(__file__).parents[2] / "viewer" / "bundle.py"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# WebGL in software, so that the pictures are the same with or without a GPU.
_FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"]


@pytest.fixture(scope="session", autouse=True)
def _current_bundle():
    if not runpy.run_path(str(BUNDLER))["is_current"]():
        pytest.fail("the viewer's bundle is missing or stale; run `python viewer/bundle.py`")


def _without_browser(reason):
    (pytest.fail if os.environ.get("JOSTLE_REQUIRE_BROWSER") else pytest.skip)(reason)


@pytest.fixture(scope="package")
def browser():
    names = [os.environ["JOSTLE_BROWSER"]] if os.environ.get("JOSTLE_BROWSER") else _BROWSERS
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        _without_browser("no Chromium: put it on PATH, or name it in JOSTLE_BROWSER")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _without_browser("playwright is not installed; it comes with the dev extra")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a URL as a `Tab`. The test fails if the page logs an error or asks for anything."""
    with ExitStack() as stack:
        yield lambda url, **options: stack.enter_context(opened(browser, url, **options))
