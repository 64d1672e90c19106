import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from jostle._apps.batch.grading import graded
from jostle._apps.batch.jobs import ClipResult, Job, Options, Outcome
from jostle._apps.batch.rows import Summary, rows_of
from jostle._apps.batch.state import State
from jostle._apps.batch.tables import csv_text, write_summary
from jostle._core.touch import Touch
from jostle._io.folders import FoundMotions
from tests.support.bodies import builtin, clip_of

MARKUP = "</script><b id=bold>/* script */.bvh"


def missing(seconds, miss_m):
    touch = Touch("left hand", "head", 0.0, seconds, miss_m, kept=False)
    clip = replace(clip_of(builtin("clap")), touches=(touch,))
    return Outcome((graded("take", clip, builtin("clap"), None),))


def summary_of(outcomes):
    jobs = {Job(name, 0, f"hero/{name}.glb"): outcome for name, outcome in outcomes.items()}
    done = {job: outcome for job, outcome in jobs.items() if outcome}
    return Summary(
        Path(), rows_of(list(jobs), done, (), ["hero.glb"], FoundMotions()), [], Options(), 1.0
    )


def test_the_worst_come_first():
    fine = (ClipResult("take"),)
    summary = summary_of(
        {
            "still": Outcome(error="no animation", is_still=True),
            "fine": Outcome(fine),
            "warned": Outcome(fine, warnings=("a frame is missing",)),
            "brief": missing(0.2, 0.05),
            "long": missing(2.0, 0.05),
            "long and far": missing(2.0, 0.2),
            "left": None,
            "broken": Outcome(error="it is empty"),
        }
    )
    order = ["broken", "left", "long and far", "long", "brief", "warned", "fine", "still"]
    assert [row.motion for row in summary.rows] == order
    assert summary.rows[2].reasons == ["0.00 to 2.00 s: the left hand is 20 cm from the head"]
    assert summary.exit_status == 2
    assert summary_of({"long": missing(2.0, 0.2)}).exit_status == 0


def test_a_clip_that_failed_has_a_row_beside_those_that_were_written():
    clips = (ClipResult("run"), ClipResult("jump", "it has a NaN"), ClipResult("sit"))
    rows = summary_of({"a": Outcome(clips, warnings=("clip 'sit': it is odd",))}).rows
    assert [(row.clip.name, row.status, bool(row.output)) for row in rows] == [
        *(("jump", "failed", False), ("sit", "warned", True), ("run", "clean", True))
    ]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1", 'a\n"=1'])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula(name, delimiter):
    text = csv_text(summary_of({name: Outcome((ClipResult(name),), warnings=(name,))}))
    _, cells = csv.reader(io.StringIO(text), delimiter=delimiter)
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_the_page_shows_names_as_text_filters_and_asks_for_nothing(browser):
    many = {f"fine {number}": Outcome((ClipResult("take"),)) for number in range(500)}
    write_summary(summary_of({**many, "far": missing(1, 0.2), "x": Outcome(error=MARKUP)}), State())
    page, heard = browser.new_page(), []
    page.on("request", lambda request: heard.append(request.url))
    page.on("pageerror", heard.append)
    page.goto(address := Path("summary.html").absolute().as_uri())
    rows = page.locator("#rows tr")
    assert page.inner_text("h1") == "501 clips written, 1 failed, 1 to look at"
    assert MARKUP in rows.first.inner_text()
    assert (rows.count(), page.locator("#bold").count()) == (200, 0)
    page.click("#statuses .flawed")
    assert "20 cm from the head" in rows.inner_text()
    page.click("#clear")
    page.fill("#search", "fine 499")
    assert rows.locator("a").get_attribute("href") == "./hero/fine%20499.glb"
    assert heard == [address]
    page.close()
