"""Tables of text, as spreadsheets and people save them in any country."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from jostle._core.errors import FormatError, warn
from jostle._io.atomic import FilePath, reading
from jostle._io.text import decoded

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 200
_END = "end"  # a last row of our own, which an open quote would swallow
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "—", "?"}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: thousands, or a fraction?
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """As wide as the header, without padding."""
    lines: tuple[int, ...]

    def has(self, name: str) -> bool:
        return bool(_places(self.header, name))

    def column(self, name: str) -> list[str]:
        places = _places(self.header, name)
        if len(places) != 1:
            cause = f"{len(places)} columns are called {name!r}"
            raise FormatError(f"{self.path}: {cause}; there has to be one")
        return [row[places[0]] for row in self.rows]

    def only(self, kept: Sequence[bool]) -> "Sheet":
        rows = tuple(row for row, keep in zip(self.rows, kept, strict=True) if keep)
        lines = tuple(line for line, keep in zip(self.lines, kept, strict=True) if keep)
        return Sheet(self.path, self.delimiter, self.header, rows, lines)

    def error(self, row: int, cause: str, remedy: str) -> FormatError:
        return FormatError(f"{self.path}: line {self.lines[row]}: {cause}; {remedy}")

    def numbers(self, name: str, decimal: str | None = None) -> list[float]:
        """NaN where there is no value. Yes and true are 1, and no and false are 0."""
        cells = self.column(name)
        texts = [_SPACED_THOUSANDS.sub("", _plain(cell).lower()) for cell in cells]
        decimal = decimal or self._decimal_mark(name, texts)
        point, group = re.escape(decimal), re.escape("," if decimal == "." else ".")
        whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)"
        shape = re.compile(rf"[+-]?(?={point}?\d){whole}({point}\d*)?(e[+-]?\d{{1,2}})? ?%?")
        values = []
        for row, text in enumerate(texts):
            if text in _NO_VALUE or text in _WORDS:
                values.append(_WORDS.get(text, math.nan))
            elif shape.fullmatch(text) and len(text) < 40:
                value = float(re.sub(group, "", text).replace(decimal, ".").rstrip("%"))
                values.append(value / 100 if text.endswith("%") else value)
            else:
                remedy = f"write it like 3{decimal}5, as the other rows do, or leave it empty"
                raise self.error(row, f"{name} is {cells[row]!r:.60}, not a number", remedy)
        return values

    def _decimal_mark(self, name: str, texts: list[str]) -> str:
        doubtful = []
        for row, text in enumerate(texts):
            marks = re.findall("[.,]", text) if re.search(r"\d", text) else []
            if _EITHER_WAY.fullmatch(text):
                doubtful.append(row)
            elif marks and marks.count(marks[-1]) == 1:
                return str(marks[-1])
            elif marks:
                return "," if marks[-1] == "." else "."
        usual = "," if self.delimiter == ";" else "."
        odd = [row for row in doubtful if usual not in texts[row]]
        if not odd:
            return usual
        if len(odd) < sum(text not in _NO_VALUE for text in texts):
            cause = f"{name} is {texts[odd[0]]}, which may be a fraction or thousands"
            raise self.error(odd[0], cause, "give --decimal , or --decimal .")
        warn(f"{self.path}: values of {name} such as {texts[odd[0]]} are read as fractions")
        return texts[odd[0]][-4]


def read_sheet(path: FilePath, columns: Sequence[str]) -> Sheet:
    """The header is the first row that has these columns, and what is above it is passed over."""
    path = Path(path)
    text = _text(path)
    delimiter, start, header = _find_header(path, text, columns)
    rows, lines = [], []
    *body, (last, end) = _rows(path, f"{text}\n{_END}", delimiter)
    if end != (_END,):
        raise FormatError(f"{path}: line {last}: a quote opens and is never closed; close it")
    for line, row in body:
        if line <= start or not row or row == header:
            continue
        if len(row) > len(header):
            cause = f"it has {len(row)} cells, and the header has {len(header)}"
            remedy = f"name every column, and put quotes around a value that holds {delimiter!r}"
            raise FormatError(f"{path}: line {line}: {cause}; {remedy}")
        if sum(map(bool, row)) == 1 and len(columns) > 1:
            warn(f"{path}: line {line}: {max(row)!r:.60} stands alone, so it is taken as a note")
            continue
        rows.append((*row, *[""] * (len(header) - len(row))))
        lines.append(line)
    return Sheet(path, delimiter, header, tuple(rows), tuple(lines))


def _text(path: Path) -> str:
    with reading(path):
        text = decoded(path.read_bytes())
    if "\0" in text:
        raise FormatError(f"{path}: it is not text; in a spreadsheet, save it as CSV UTF-8")
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").rstrip("\x1a"))


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each row's first line, and its cells up to the last that is not empty."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            yield line, tuple(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"it is not CSV ({error})"
        raise FormatError(f"{path}: line {line}: {cause}; look for an unclosed quote") from None


def _find_header(path: Path, text: str, columns: Sequence[str]) -> tuple[str, int, tuple[str, ...]]:
    top = "\n".join(text[:100_000].splitlines()[:_TITLE_ROWS])
    found = [
        (sum(bool(_places(row, name)) for name in columns), delimiter, line, row)
        for delimiter in _DELIMITERS
        for line, row in _rows(path, top, delimiter)
        if row
    ]
    if not found:
        raise FormatError(f"{path}: it is empty; give a table with a row of column names")
    count, delimiter, line, header = max(found, key=lambda each: (each[0], -each[2], len(each[3])))
    if count < len(columns):
        absent = next(name for name in columns if not _places(header, name))
        near = get_close_matches(absent, header, n=1)
        remedy = f"nearest: {near[0]!r}" if near else f"line {line} has {', '.join(header):.300}"
        raise FormatError(f"{path}: it has no column {absent!r}; {remedy}")
    return delimiter, line, header


def _places(header: Sequence[str], name: str) -> list[int]:
    """Case and spacing count only where they tell two columns apart."""
    exact = [place for place, each in enumerate(header) if each == name]
    wanted = _plain(name).casefold()
    return exact or [i for i, each in enumerate(header) if _plain(each).casefold() == wanted]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())
