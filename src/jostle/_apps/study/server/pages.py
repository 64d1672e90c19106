"""The two HTML pages. Each holds its own script and styles, and may fetch from here alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from jostle._apps.study.design.words import WORDS
from jostle._io.html import render_html
from jostle._show.viewer.page import bundled, policy_source

_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}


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
    text = render_html(
        __package__,
        "page.html",
        language=language,
        direction="rtl" if language.split("-")[0].lower() in _RIGHT_TO_LEFT else "ltr",
        title=title,
        words=words,
        styles=styles,
        script=script,
    )
    return Html(text, policy)
