import os
import shutil

import pytest
from hypothesis import settings

from benchmarks.data import FOLDER, listed

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# WebGL in software, so that the pictures are the same with or without a GPU.
_FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"]


@pytest.fixture(scope="session", autouse=True)
def _record_outside_home(tmp_path_factory):
    """jostle's record of its results, for this process and those that it starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JOSTLE_RECORD_DIR", str(tmp_path_factory.mktemp("record")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real mocap and characters, which is not part of the repository."""
    if missing := [name for name in listed() if not (FOLDER / name).is_file()]:
        pytest.skip(f"{FOLDER} lacks {len(missing)} of the real files in benchmarks/data.tsv")
    return FOLDER


def _without_browser(reason):
    (pytest.fail if os.environ.get("JOSTLE_REQUIRE_BROWSER") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def browser_flags():
    return _FLAGS


@pytest.fixture(scope="module")
def browser(browser_flags):
    names = [os.environ["JOSTLE_BROWSER"]] if os.environ.get("JOSTLE_BROWSER") else _BROWSERS
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        _without_browser("no Chromium: put it on PATH, or name it in JOSTLE_BROWSER")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _without_browser("playwright is not installed; it comes with the dev extra")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=browser_flags)
