"""A report as one web page that needs no script or network, as files, and as text."""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from itertools import groupby

from jostle._apps.study.analysis.latex import table_latex
from jostle._apps.study.analysis.plots import Figure, as_svg
from jostle._apps.study.analysis.sections import Report, Result
from jostle._apps.study.analysis.tables import SIMULATED, Table, table_csv, table_lines
from jostle._core.version import VERSION
from jostle._io.html import render_html

_TYPES = {"svg": "image/svg+xml", "csv": "text/csv", "tex": "application/x-tex"}
_SYMBOLS = re.compile(r"\b(F|t|p|r|d|dz|H|M|N|U|V|W|Z)(?=\(| [=&])")
_SUBSCRIPTS = {
    "ηp²": "η<sub>p</sub>²",
    "ηG²": "η<sub>G</sub>²",
    "<i>dz</i>": "<i>d<sub>z</sub></i>",
}


def report_page(report: Report) -> str:
    numbers = _numbers(report)

    def links(block: Figure | Table) -> dict[str, str]:
        return {
            name: f"data:{_TYPES[name[-3:]]};base64,{b64encode(data).decode()}"
            for name, data in _files(block, numbers[id(block)], report.simulated).items()
        }

    return render_html(
        __package__,
        "page.html",
        report=report,
        stamp=SIMULATED,
        version=VERSION,
        runs=lambda blocks: groupby(blocks, lambda block: type(block).__name__),
        number=lambda block: numbers[id(block)],
        links=links,
        as_svg=as_svg,
        typeset=_typeset,
    )


def report_files(report: Report) -> dict[str, bytes]:
    """Every plot and table by its file name, numbered as on the page."""
    numbers = _numbers(report)
    return {
        name: data
        for block in _shown(report)
        for name, data in _files(block, numbers[id(block)], report.simulated).items()
    }


def report_lines(report: Report) -> list[str]:
    lines = [*[SIMULATED] * report.simulated, *report.cautions]
    for section in report.sections:
        results = [block for block in section.blocks if isinstance(block, Result)]
        words = [block for block in section.blocks if isinstance(block, str)]
        rows = [f"  {r.name}: {r.line}" + f" ({r.remark})" * bool(r.remark) for r in results]
        if not rows:
            rows = [f"  {each}" for each in words[-1:]]
            tables = [block for block in section.blocks if isinstance(block, Table)]
            shown = tables[:1] if "counts" in section.values else []
            rows += [f"  {line}" for table in shown for line in table_lines(table)]
        lines += ["", section.title, *rows] * bool(rows)
    return lines[1:] if lines[:1] == [""] else lines


def _shown(report: Report) -> Iterator[Figure | Table]:
    for section in report.sections:
        yield from (block for block in section.blocks if isinstance(block, Figure | Table))


def _numbers(report: Report) -> dict[int, int]:
    """By `id`. Figures and tables are counted apart."""
    return {
        id(block): number
        for kind in (Figure, Table)
        for number, block in enumerate((b for b in _shown(report) if isinstance(b, kind)), 1)
    }


def _files(block: Figure | Table, number: int, simulated: bool) -> dict[str, bytes]:
    stem = f"{'simulated-' * simulated}{type(block).__name__.lower()}-{number}"
    if isinstance(block, Figure):
        return {f"{stem}.svg": as_svg(block, simulated).encode()}
    latex = table_latex(block, simulated).encode()
    return {f"{stem}.csv": table_csv(block, simulated), f"{stem}.tex": latex}


def _typeset(text: str, *, italics: bool = False) -> str:
    """As HTML."""
    html = _SYMBOLS.sub(r"<i>\1</i>", escape(text)) if italics else escape(text)
    for plain, marked in _SUBSCRIPTS.items():
        html = html.replace(plain, marked)
    return html
