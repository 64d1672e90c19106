import runpy
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.show.viewer.tab import opened

BUNDLER = Path(__file__).parents[3] / "viewer" / "bundle.py"


@pytest.fixture(scope="session", autouse=True)
def _current_bundle():
    if not runpy.run_path(str(BUNDLER))["is_current"]():
        pytest.fail("the viewer's bundle is missing or stale; run `python viewer/bundle.py`")


@pytest.fixture
def visit(browser):
    """Opens a URL as a `Tab`. The test fails if the page logs an error or asks for anything."""
    with ExitStack() as stack:
        yield lambda url, **options: stack.enter_context(opened(browser, url, **options))
