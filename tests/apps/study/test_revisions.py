"""Answers are analysed as they were asked, by every command. All of them here are made up."""

import csv
import json
import secrets
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from jostle._apps.study.analysis import plots
from jostle._apps.study.server.hosting import Options, hosting
from jostle._apps.study.server.replies import Reply
from jostle._apps.study.server.researcher import progress_of
from jostle._apps.study.store.records import Identity
from jostle._apps.study.store.tidy import NOTES
from tests.apps.study.analysis.support import assert_same
from tests.apps.study.served import CHECK, YES_NO, make_study, run, write_design

ACCEPTED = YES_NO | {"labels": ["Right", "Wrong"]}
SWAPPED = YES_NO | {"labels": ["Wrong", "Right"]}
NATURAL = {"name": "natural", "type": "likert", "prompt": "How natural?"}
GAMER = {"name": "gamer", "type": "yes_no", "prompt": "Do you play games?"}
REMARKS = {"name": "remarks", "type": "text", "prompt": "Any remarks?"}
OFFSETS = {"offset": {"levels": ["none", "small", "large"]}}
NO_VIEW = {"factors": OFFSETS, "stimuli": {"make": "video", "file": "$offset.mp4"}}
ANOVA = ["--subject", "participant", "--response", "value", "--within", "view,offset"]
ANOVA += ["--where", "phase=main"]


def design(*questions, **changes):
    return {
        "factors": {"view": {"levels": ["near", "far"]}, **OFFSETS},
        "stimuli": {"make": "video", "file": "${view}_${offset}.mp4"},
        "demographics": [GAMER],
        "tasks": [{"name": "timing", "questions": list(questions or (ACCEPTED, NATURAL))}],
        "attention": [CHECK],
        "closing": [REMARKS],
    } | changes


def take_part(hosted, *, check=2, steps=99, dropped_at=None, preview=False):
    key = secrets.token_hex(24)
    person = hosted.preview(key, 0) if preview else hosted.join(key, Identity())
    state, number = hosted.state(person), person.number
    while state["screens"] and (step := state["step"]) < steps:
        screen = state["screens"][0]
        rating = 1 + (number * step + step**2 // 3) % 5 if screen["videos"] else check
        given = {"yes_no": int((number + step) % 3 > 0), "likert": rating, "text": f"by {number}"}
        reply = {
            "step": step,
            "edition": state["edition"],
            "answers": [{"value": given[each["type"]]} for each in screen["questions"]],
            "playback": {"frames": 10, "dropped_frames": 5 * (step == dropped_at)},
        }
        state = hosted.answer(key, Reply.model_validate_json(json.dumps(reply)))


def collect(folder, people=3, **settings):
    """Gives what the researcher's page then says of revisions."""
    with (
        hosting(make_study(folder, **settings), Options(accept_changes=True)) as hosted,
        hosted.store.transaction(),
    ):
        for _ in range(people):
            take_part(hosted)
        return progress_of(hosted)["revised"]


def results(*words):
    status, out, error = run(*words, "--json")
    assert status == 0, error
    return json.loads(out)


def refusal(*words):
    status, out, error = run(*words)
    assert (status, out) == (2, "")
    return error


def counted(values):
    return [
        (*each["questions"], each["revisions"], each["participants"]) for each in values["analyses"]
    ]


def exported(folder, to, without=()):
    results("export", folder, "-o", to)
    with to.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with to.open("w", encoding="utf-8", newline="") as file:
        names = [name for name in rows[0] if name not in without]
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return rows


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """Of eight, 4 fails the check, 5 stops early and 6 previews. One trial of 7 drops frames."""
    folder = tmp_path_factory.mktemp("collected")
    with hosting(make_study(folder, **design()), Options()) as hosted:
        odd = [{"check": 5}, {"steps": 4}, {"preview": True}, {"dropped_at": 1}]
        for way in [{}, {}, {}, *odd, {}]:
            take_part(hosted, **way)
    return folder


@pytest.fixture
def folder(collected, tmp_path):
    return shutil.copytree(collected, tmp_path / "lab" / "study")


@pytest.fixture
def undrawn(monkeypatch):
    """Charts take most of a report's time. These tests read only its figures and its text."""
    monkeypatch.setattr(plots, "chart_bytes", lambda *_: b"<svg></svg>")


@pytest.mark.parametrize(
    ("edited", "part"),
    [
        (design(**NO_VIEW), "factors"),
        (design(SWAPPED, NATURAL), "wording of accepted"),
        (design(ACCEPTED, NATURAL | {"points": 7}), "wording of natural"),
        (design(NATURAL, closing=[]), "questions"),
    ],
)
def test_a_later_edit_changes_nothing_in_the_report(folder, tmp_path, edited, part):
    assert run("analyse", folder)[0] == 0
    page, table = (folder / "report.html").read_bytes(), tmp_path / "out.csv"
    rows = exported(folder, table)
    write_design(folder, **edited)
    for data in ([], ["--data", table]):
        status, _, error = run("analyse", folder, *data)
        assert (status, (folder / "report.html").read_bytes()) == (0, page)
        assert part in error
    assert exported(folder, tmp_path / "again.csv") == rows


@pytest.mark.usefixtures("undrawn")
def test_todays_analysis_applies_to_the_levels_that_were_served(folder, tmp_path):
    analysis = {
        "exclude": {"failed_checks_over": 1},
        "derived": {"size": {"of": "offset", "take": "size"}},
        "tests": [{"kind": "anova", "questions": "natural", "factors": "size"}],
    }
    write_design(folder, **design(analysis=analysis, title="Renamed"))
    status, out, error = run("analyse", folder, "--json")
    values = json.loads(out)
    assert (status, "warning" in error, values["title"]) == (0, False, "Renamed")
    assert (values["participants"]["analysed"], values["analyses"][0]["factors"]) == (6, ["size"])

    factors = design()["factors"] | {"offset": {"levels": ["large", "small", "zero"]}}
    write_design(folder, **design(analysis=analysis, title="Renamed", factors=factors))
    assert results("analyse", folder) == values
    sizes = {row["offset"]: row["size"] for row in exported(folder, tmp_path / "out.csv")}
    assert sizes == {"": "", "none": "1", "small": "2", "large": "3"}
    analysis["tests"][0]["where"] = {"offset": ["zero", "small"]}
    write_design(folder, **design(analysis=analysis, factors=factors))
    assert "nobody was shown a level 'zero'" in refusal("analyse", folder)


@pytest.mark.parametrize(
    ("revised", "names"),
    [
        (design(SWAPPED, NATURAL), ["accepted"]),
        (design(ACCEPTED, NATURAL | {"prompt": "How odd?"}), ["natural"]),
        (design(take=1), ["accepted", "natural", "remarks"]),
        (design(instructions="Judge only the hands."), ["accepted", "natural", "remarks"]),
        (design(words={"answer_yes": "No", "answer_no": "Yes"}), ["gamer"]),
        (design(title="New", consent="New", debrief="New", analysis={"alpha": 0.01}), []),
        (design(ACCEPTED, NATURAL | {"prompt": "How\nnatural? "}), []),
        (design(attention=[CHECK | {"prompt": "Pick 2."}]), []),
    ],
)
@pytest.mark.usefixtures("undrawn")
def test_only_what_was_revised_is_analysed_apart(tmp_path, revised, names):
    collect(tmp_path, **design())
    notice = collect(tmp_path, 2, **revised)
    assert f"“{', '.join(names)}” with" in notice if names else not notice
    values = results("analyse", tmp_path)
    assert values["revisions"] == {"pooled": False, "revised": {name: [[1], [2]] for name in names}}
    assert counted(values) == [
        (name, *way)
        for name in ("accepted", "natural")
        for way in ([([1], 3), ([2], 2)] if name in names else [([1, 2], 5)])
    ]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ("gamer (revision 2)" in page) == ("gamer" in names)
    assert ("Any remarks? (revision 2)" in page) == ("remarks" in names)


def test_revisions_are_pooled_or_chosen_on_request_and_an_undone_edit_rejoins(tmp_path):
    model = [{"table": "push.force", "along": "offset", "at": {"none": 0, "large": 2}}]
    for questions in ((), (SWAPPED, NATURAL), ()):
        collect(tmp_path, 2, **design(*questions, analysis={"model": model}))
    assert counted(results("analyse", tmp_path))[:2] == [
        ("accepted", [1, 3], 4),
        ("accepted", [2], 2),
    ]
    chosen = results("analyse", tmp_path, "--revision", 2)
    assert counted(chosen) == [("accepted", [2], 2), ("natural", [2], 2)]
    assert chosen["participants"]["excluded"]["revision"] == ["p001", "p002", "p005", "p006"]
    assert "Answered “Wrong”" in (tmp_path / "report.html").read_text("utf-8")
    assert "it has revisions 1, 2, 3" in refusal("analyse", tmp_path, "--revision", 4)

    writing = ["analyse", tmp_path, "--write-model", tmp_path / "model.yaml"]
    assert "accepted was asked in more than one way" in refusal(*writing)
    pooled = results(*writing, "--pool-revisions")
    assert counted(pooled)[0] == ("accepted", [1, 2, 3], 6)
    assert "are pooled, as was asked" in (tmp_path / "report.html").read_text("utf-8")

    rows = exported(tmp_path, table := tmp_path / "out.csv")
    assert {
        (row["revision"], row["same_as_revision"], row["asked_as"][-15:])
        for row in rows
        if row["question"] == "accepted"
    } == {
        ("1", "1", "[Right | Wrong]"),
        ("2", "2", "[Wrong | Right]"),
        ("3", "1", "[Right | Wrong]"),
    }
    anova = ["anova", table, *ANOVA, "--where"]
    assert results(*anova, "question=natural")["participants"] == 6
    assert "in revisions 1, 3 and in revision 2" in refusal(*anova, "question=accepted")
    both = ["--where", "revision=1", "--where", "revision=2"]
    assert results(*anova, "question=accepted", *both)["participants"] == 4


@pytest.mark.usefixtures("undrawn")
def test_an_export_without_its_database_is_held_against_the_design(folder, tmp_path):
    exported(folder, table := tmp_path / "out.csv")
    expected = results("analyse", folder)["analyses"]
    collect(folder, **design(SWAPPED, NATURAL))
    exported(folder, revised := tmp_path / "revised.csv")
    exported(folder, bare := tmp_path / "bare.csv", without=(*NOTES, "answered_at"))
    assert results("analyse", folder, "--data", bare) == results("analyse", folder)
    shutil.rmtree(folder / "data")

    reading = ["analyse", folder, "--data"]
    assert "asked as 'Was the timing right? [Right | Wrong]'" in refusal(*reading, table)
    assert "--pool-revisions" in refusal(*reading, revised)
    assert counted(results(*reading, revised, "--revision", 2))[0] == ("accepted", [2], 3)
    assert [each[1] for each in counted(results(*reading, bare))] == [[1], [2], [1], [2]]
    assert "does not say how its questions were worded" in run(*reading, bare)[2]
    write_design(folder, **design())
    assert results(*reading, table)["analyses"] == expected
    write_design(folder, **design(**NO_VIEW))
    assert "the design has no factor 'view'" in refusal(*reading, table)


@pytest.mark.parametrize(
    ("place", "without", "before", "after"),
    [
        ("out.csv", (), {}, {}),
        ("out.csv", NOTES, {}, {}),
        ("out.csv", (), *[{"failed_checks_over": 1, "dropped_frames_over": 1}] * 2),
        ("lab/study/data/answers.csv", (), {}, {"failed_checks_over": 1, "incomplete": False}),
    ],
)
@pytest.mark.usefixtures("undrawn")
def test_anova_counts_what_the_report_counts(folder, tmp_path, place, without, before, after):
    write_design(folder, **design(analysis={"exclude": before}))
    exported(folder, tmp_path / place, without)
    write_design(folder, **design(analysis={"exclude": after}))
    report = results("analyse", folder)
    status, out, error = run(
        "anova", tmp_path / place, *ANOVA, "--where", "question=natural", "--json"
    )
    values, test = json.loads(out), report["analyses"][1]
    assert (status, values["dropped"]) == (0, test["left_out"])
    for name, effect in test["effects"].items():
        assert_same(values["effects"][name], effect)
    for key in ("excluded", "excluded_trials"):
        assert values[key] == report["participants"][key]
    assert ("p004 (failed attention checks)" in error) == (not after)
    assert ("1 of p007 (trials with dropped frames)" in error) == (not before)


def test_anova_counts_the_excluded_when_asked_to(folder):
    results("export", folder)
    words = ["anova", folder / "data" / "answers.csv", *ANOVA, "--where", "question=natural"]
    assert results(*words)["participants"] == 4
    assert results(*words, "--between", "attention_failed")["participants"] == 5
    assert results(*words, "--keep-excluded", "--where", "source=person")["participants"] == 6
    text = words[1].read_text("utf-8")
    tidied = text.replace("attention_failed", "Attention Failed").replace("excluded_for", "Notes")
    words[1].write_text(tidied, "utf-8")
    assert results(*words)["excluded"]["attention"] == ["p004"]
    assert "nobody is left: p004" in refusal(*words, "--where", "participant=p004")


def test_a_database_of_the_first_release_is_analysed_as_it_was_served(tmp_path):
    (tmp_path / "data").mkdir()
    path = tmp_path / "data" / "answers.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            Path(__file__).with_name("revised-version-1.sql").read_text("utf-8")
        )
    stored = path.read_bytes()
    write_design(tmp_path, analysis={"tests": [{"kind": "shares"}]})  # other factors, and no labels
    values = results("analyse", tmp_path)
    assert values["participants"]["excluded"]["attention"] == ["simulated003"]
    right = {level: {"Right": 2, "Wrong": 0} for level in ("0", "450")}
    assert [(each["revisions"], each["counts"]) for each in values["analyses"]] == [
        ([1], {"offset_ms": right}),
        ([2], {"offset_ms": right}),
    ]
    assert (results("export", tmp_path)["rows"], path.read_bytes()) == (15, stored)
