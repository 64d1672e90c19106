"""The two HTML pages. Each holds its own script and styles, and may fetch from here alone."""

import html
import json
from collections.abc import Mapping
from dataclasses import dataclass

from jostle._study.design.words import WORDS
from jostle._viewer.page import bundled, policy_source

_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}

_TEMPLATE = """<!doctype html>
<html lang="{language}" dir="{direction}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
<body>
<noscript>{no_script}</noscript>
<script type="application/json" id="words">{words}</script>
<script>{script}</script>
"""


@dataclass(frozen=True)
class Html:
    text: str
    policy: str
    """Its Content-Security-Policy."""


def page(name: str, title: str, language: str = "en", words: Mapping[str, str] = WORDS) -> Html:
    script, styles, words = bundled(f"{name}.js"), bundled("study.css"), {**WORDS, **words}
    policy = (
        f"default-src 'none'; script-src {policy_source(script)}; "
        f"style-src {policy_source(styles)}; connect-src 'self'; media-src blob:; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    text = _TEMPLATE.format(
        language=language,
        direction="rtl" if language.split("-")[0].lower() in _RIGHT_TO_LEFT else "ltr",
        title=html.escape(title),
        no_script=html.escape(words["no_script"]),
        words=json.dumps(words).replace("<", "\\u003c"),  # so that none can close the element
        styles=styles,
        script=script,
    )
    return Html(text, policy)
