"""A report as one web page that needs no script or network, as files, and as text."""

import re
from base64 import b64encode
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import jostle
from jostle._study.analysis.latex import table_latex
from jostle._study.analysis.sections import Block, Quotes, Report, Result
from jostle._study.analysis.svg import Figure, as_svg, safe
from jostle._study.analysis.tables import SIMULATED, Table, table_csv, table_lines

_STYLE = Path(__file__).with_name("page.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_TYPES = {"svg": "image/svg+xml", "csv": "text/csv", "tex": "application/x-tex"}
_SYMBOLS = re.compile(r"\b(F|t|p|r|d|dz|H|M|N|U|V|W|Z)(?=\(| [=&])")
_SUBSCRIPTS = {
    "ηp²": "η<sub>p</sub>²",
    "ηG²": "η<sub>G</sub>²",
    "<i>dz</i>": "<i>d<sub>z</sub></i>",
}


def report_page(report: Report) -> str:
    numbers = _numbers(report)
    title = f"{'Simulated: ' * report.simulated}{safe(report.title)}"
    banner = f'<p class="simulated">{SIMULATED}. They show nothing about viewers.</p>'
    links, body = [], []
    for index, section in enumerate(report.sections, 1):
        links.append(f'<a href="#s{index}">{safe(section.title)}</a>')
        body.append(f'<section id="s{index}"><h2>{safe(section.title)}</h2>')
        for kind, blocks in groupby(section.blocks, type):
            inner = "".join(_block(b, numbers.get(id(b), 0), report.simulated) for b in blocks)
            holder = {Figure: "figures", Result: "results"}.get(kind)
            body.append(f'<div class="{holder}">{inner}</div>' if holder else inner)
        body.append("</section>")
    cautions = "".join(f'<p class="caution">{safe(words)}</p>' for words in report.cautions)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{title}</title>'
        f"<style>{_STYLE.read_text(encoding='utf-8')}</style></head>\n"
        f'<body>{banner * report.simulated}<div class="page"><nav>{"".join(links)}</nav>'
        f"<main><h1>{title}</h1>{cautions}{chr(10).join(body)}"
        f"<footer>Made with jostle {jostle.__version__}.</footer></main></div></body></html>\n"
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


def _block(block: Block, number: int, simulated: bool) -> str:
    mark = '<span class="mark">simulated</span> ' * simulated
    if isinstance(block, str):
        return f"<p>{safe(block)}</p>"
    if isinstance(block, Result):
        line = _typeset(_SYMBOLS.sub(r"<i>\1</i>", safe(block.line)))
        remark = f"<small>{safe(block.remark)}</small>" * bool(block.remark)
        tone = ' class="found"' * block.significant
        return f"<b{tone}>{safe(block.name)}</b><span>{line} {mark}{remark}</span>"
    if isinstance(block, Quotes):
        quotes = "".join(
            f'<li><small>{safe(who)} {safe(about)}</small><p dir="auto">{safe(words)}</p></li>'
            for who, about, words in block.rows
        )
        return f'<h3>{mark}{safe(block.caption)}</h3><ul class="quotes">{quotes}</ul>'

    links = "".join(
        f'<a download="{name}" href="data:{_TYPES[name[-3:]]};base64,{b64encode(data).decode()}">'
        f"{'LaTeX' if name.endswith('tex') else name[-3:].upper()}</a>"
        for name, data in _files(block, number, simulated).items()
    )
    caption = f"<b>{type(block).__name__} {number}.</b> {safe(block.caption)} "
    if isinstance(block, Figure):
        return (
            f"<figure>{as_svg(block, simulated)}<figcaption>{caption}{links}</figcaption></figure>"
        )
    return (
        f"<details{' open' * (not block.folded)}><summary>{caption}{mark}{links}</summary>"
        f'<div class="scroll">{_table(block, simulated)}</div>'
        + f"<small>{safe(block.note)}</small>" * bool(block.note)
        + "</details>"
    )


def _table(table: Table, simulated: bool) -> str:
    sides = [' class="n"' * right for right in table.numeric]
    head = "".join(
        f"<th{s}>{_typeset(safe(c))}</th>" for c, s in zip(table.header, sides, strict=True)
    )
    rows = [
        ('<tr class="found">' if index in table.strong else "<tr>")
        + "".join(f"<td{side}>{safe(cell)}</td>" for cell, side in zip(row, sides, strict=True))
        + "</tr>"
        for index, row in enumerate(table.rows)
    ]
    stamp = f"<caption>{SIMULATED}</caption>" * simulated
    return f"<table>{stamp}<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _typeset(html: str) -> str:
    for plain, marked in _SUBSCRIPTS.items():
        html = html.replace(plain, marked)
    return html
