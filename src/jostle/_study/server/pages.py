"""The two HTML pages. Each holds its own script and styles, and may fetch from here alone."""

import base64
import hashlib
import html
from dataclasses import dataclass
from importlib.resources import files

from jostle._errors import JostleError

_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
<body>
<noscript>This study needs JavaScript. Please turn it on, and reload the page.</noscript>
<script>{script}</script>
"""


@dataclass(frozen=True)
class Html:
    text: str
    policy: str
    """Its Content-Security-Policy."""


def page(name: str, title: str) -> Html:
    script, styles = _built(f"{name}.js"), _built("study.css")
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; "
        f"style-src {_allowed(styles)}; connect-src 'self'; media-src blob:; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return Html(_TEMPLATE.format(title=html.escape(title), styles=styles, script=script), policy)


def _built(name: str) -> str:
    path = files("jostle._viewer") / "bundle" / name
    if not path.is_file():
        raise JostleError(
            f"{path}: the study's page was not built; install jostle again with pip, "
            "or run `python viewer/bundle.py` in a checkout"
        )
    return path.read_text("utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
