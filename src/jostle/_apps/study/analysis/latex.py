"""A table as LaTeX that compiles with pdfLaTeX and fits the page."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from jostle._apps.study.analysis.tables import SIMULATED, Table

_MOST_LINES = 36  # of one float, on a page of the article class
_TEXT_CHARS, _HEADING_CHARS = 36, 12  # beyond which a column of text, or one of numbers, wraps
_EM_A_CHAR = 0.5

_SMALL = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_CAPITAL = (
    "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P Sigma Sigma T Upsilon Phi X Psi Omega"
)
_GREEK = {
    chr(first + place): rf"$\{name}$" if len(name) > 1 else name
    for first, names in ((0x3B1, _SMALL), (0x391, _CAPITAL))
    for place, name in enumerate(names.split())
}
_SIGNS = {"×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
_SPELT = {
    "ηp²": r"$\eta_p^2$",
    "ηG²": r"$\eta_G^2$",
    **_GREEK,
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"${char}$" for char in "<>|"},
    **{char: rf"$\{name}$" for char, name in _SIGNS.items()},
    "\N{MICRO SIGN}": r"$\mu$",
    "\N{INCREMENT}": r"$\Delta$",
    "→": r"$\rightarrow$",
    "←": r"$\leftarrow$",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",  # a row that starts with one would be read as the option of the last line's \\
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "°": r"$^\circ$",
    "²": "$^2$",
    "“": "``",
    "”": "''",
    '"': "''",
    "\N{LEFT SINGLE QUOTATION MARK}": "`",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
# A Greek word is text and not mathematics, so it is left to the paper's own font.
_TO_SPELL = re.compile("|".join([r"[\u0386-\u03ce]{3,}", *map(re.escape, _SPELT)]))


def table_latex(table: Table, simulated: bool) -> str:
    """One that is too wide shrinks to the line, and one that is too long goes on in more floats."""
    columns, header = [], []
    for place, (name, right) in enumerate(zip(table.header, table.numeric, strict=True)):
        longest = max((len(row[place]) for row in table.rows), default=0)
        wrapped = rf">{{\raggedright\arraybackslash}}p{{{_TEXT_CHARS * _EM_A_CHAR:g}em}}"
        columns.append("r" if right else wrapped if longest > _TEXT_CHARS else "l")
        header.append(_stacked(name, max(longest, _HEADING_CHARS)) if right else _escaped(name))
    title = f"{SIMULATED}. " * simulated + table.caption
    lines = []
    for number, rows in enumerate(_pages(table.rows)):
        caption = f"{title} (continued)." if number else f"{title}. {table.note}"
        lines += [
            r"\begin{table}",
            r"  \centering",
            *[r"  \addtocounter{table}{-1}"] * bool(number),
            rf"  \caption{'[]' * bool(number)}{{{_escaped(caption)}}}",
            r"  \smallskip",
            r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"  \begin{{tabular}}{{{''.join(columns)}}}",
            r"    \toprule",
            "    " + " & ".join(header) + r" \\",
            r"    \midrule",
            *("    " + " & ".join(map(_escaped, row)) + r" \\" for row in rows),
            r"    \bottomrule",
            r"  \end{tabular}}",
            r"\end{table}",
        ]
    needs = [r"% Needs \usepackage{array,booktabs,graphicx}"]
    if not all(line.isascii() for line in lines):
        needs.append(
            "% Scripts other than Latin need XeLaTeX or LuaLaTeX, and a font that has them."
        )
    return "\n".join(needs + lines) + "\n"


def _pages(rows: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    first = filled = 0
    for place, row in enumerate(rows):
        lines = max(len(textwrap.wrap(cell, _TEXT_CHARS)) for cell in row)
        if filled and filled + lines > _MOST_LINES:
            yield rows[first:place]
            first, filled = place, 0
        filled += lines
    yield rows[first:]


def _stacked(heading: str, chars: int) -> str:
    lines = [_escaped(line) for line in textwrap.wrap(heading, chars, break_long_words=False)]
    return r"\shortstack[r]{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    text = re.sub(r"(?<![^ (\[=])-(?=\.?\d)", "−", text)
    text = re.sub(r'(?<![^ (\[])"', "“", text)
    return _TO_SPELL.sub(lambda found: _SPELT.get(found[0], found[0]), text)
