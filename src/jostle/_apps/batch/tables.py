"""A summary as a CSV for spreadsheets, and as a page."""

import csv
import io
import re
from dataclasses import asdict

from jostle._apps.batch.jobs import Options
from jostle._apps.batch.naming import SUMMARY_CSV, SUMMARY_HTML
from jostle._apps.batch.ownership import write_result
from jostle._apps.batch.rows import Summary, as_json_object, row_values
from jostle._apps.batch.state import State
from jostle._core.errors import JostleError, warn
from jostle._core.names import printable
from jostle._io.html import render_html

COLUMNS = (
    *("status", "motion", "clip", "character", "output", "up_to_date", "frames", "fps"),
    *("duration_s", "touches", "touches_missed", "worst_miss_m", "check_errors"),
    *("check_warnings", "badness", "reasons"),
)
# A spreadsheet set for another country starts a new cell at each semicolon.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def write_summary(summary: Summary, state: State) -> None:
    """One that cannot be written, as when a spreadsheet has it open, is only a warning."""
    for name, text in ((SUMMARY_HTML, page_text(summary)), (SUMMARY_CSV, csv_text(summary))):
        content = text.encode("utf-8", "replace")
        try:
            write_result(summary.folder, name, content, state)
            state.record_summary(name, content)
        except JostleError as error:
            cause = str(error).rpartition("; ")[0]
            warn(f"{cause}, so it is out of date; close it, and run the same command again")


def csv_text(summary: Summary) -> str:
    """It starts with a byte order mark, without which Excel misreads names."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for row in summary.rows:
        values = row_values(row) | {"reasons": " | ".join(row.reasons)}
        table.writerow(_cell(values[column]) for column in COLUMNS)
    return "\ufeff" + text.getvalue()


def page_text(summary: Summary) -> str:
    """One file that asks for nothing. Names reach it as JSON, and are only ever set as text."""
    usual = asdict(Options())
    changed = {key: value for key, value in asdict(summary.options).items() if value != usual[key]}
    values = as_json_object(summary) | {"options": changed}
    return render_html(__package__, "page/summary.html", values=values)


def _cell(value: object) -> object:
    return _FORMULA.sub(r"\1'", printable(value)) if isinstance(value, str) else value
