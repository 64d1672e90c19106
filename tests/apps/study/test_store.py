"""The database, and the commands that read it or delete from it."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from jostle._apps.study.store.database import Store
from jostle._apps.study.store.records import Answer, Enrolment, Identity
from jostle._apps.study.store.tidy import as_csv, as_written, tidy
from tests.apps.study.served import run

VERSION_1 = Path(__file__).with_name("answers-version-1.sql")


@pytest.fixture
def store(tmp_path):
    (tmp_path / "data").mkdir()
    with Store(tmp_path / "data" / "answers.sqlite", create=True) as store:
        yield store


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_in(store, texts, source="person", identity=None, draft=False):
    person = store.enrol(Enrolment(source, len(texts), draft=draft), Identity(identity))
    for step, text in enumerate(texts):
        store.record(person.number, step, [Answer("why", "text", text, factors={"ms": "-150"})])


def test_free_text_stays_text_in_a_spreadsheet(tmp_path, store):
    marked = ["=1+1", "+1", "-2", "@SUM(A1)", " =A1", "007", "1/2", "3 May", "Mar 3", "1e5"]
    marked += ["50%", "$5", "(1)", "TRUE", "#N/A", "'quoted", "\uff1d1+1"]
    plain = ["fine", 'a "b", c;\nd', "très 好 🙂", "maybe so", "true enough"]
    write_in(store, marked + plain, identity="5f3a9c1e2b7d4a6f8c0e1d2b")
    assert run("export", tmp_path, "--identities")[0] == 0
    rows = read(tmp_path / "data" / "answers.csv")
    assert [row["response"] for row in rows] == [f"'{text}" for text in marked] + plain
    assert [as_written(row["response"]) for row in rows] == marked + plain
    assert (rows[0]["ms"], rows[0]["external_id"]) == ("-150", "5f3a9c1e2b7d4a6f8c0e1d2b")


@given(st.text(";\t\r\n '\"=-a1,", max_size=12))
@example("a;=1+1")
@example("a\r\n-1")
def test_no_formula_appears_when_a_spreadsheet_parts_cells_at_semicolons(text):
    data = as_csv(["kind", "response"], [{"kind": "text", "response": text}]).decode("utf-8-sig")
    assert not any(cell.lstrip(' "').startswith(("=", "-")) for cell in re.split("[;\t\r\n]", data))
    [row] = csv.DictReader(io.StringIO(data, newline=""))
    assert as_written(row["response"]) == text


@pytest.mark.parametrize("table", [[], ["--participants"]])
def test_every_export_marks_what_no_participant_gave(tmp_path, store, table):
    write_in(store, ["a"], identity="12e345")
    write_in(store, ["b"], "preview")
    write_in(store, ["c"], "simulated", draft=True)
    _, out, _ = run("export", store.path, "-o", tmp_path / "out.csv", "--json", *table)
    counts = {"rows": 3, "people": 1, "complete": 1, "previews": 1, "simulated": 1, "draft": True}
    assert json.loads(out) == {"output": str(tmp_path / "out.csv"), **counts}
    rows = read(tmp_path / "out.csv")
    assert [(row["participant"], row["source"], row["stimuli"]) for row in rows] == [
        ("p001", "person", "final"),
        ("preview002", "preview", "final"),
        ("simulated003", "simulated", "draft"),
    ]
    assert rows[0].get("external_id") == ("'12e345" if table else None)


def test_a_forgotten_participant_leaves_no_byte_in_a_database_that_is_in_use(tmp_path, store):
    for name in ("staying", "leaving", "remaining"):
        write_in(store, [f"words of {name} " * size for size in (1, 30, 300) * 10], identity=name)

    def stored():
        return b"".join(path.read_bytes() for path in store.path.parent.iterdir())

    assert b"leaving" in Path(f"{store.path}-wal").read_bytes()
    assert run("forget", tmp_path, "leaving")[0] == 2  # nobody is there to confirm it
    assert run("forget", tmp_path, "leaving", "p404", "--yes")[0] == 2
    assert len(store.participants()) == 3

    code, out, _ = run("forget", tmp_path, "leaving", "p003", "--yes", "--json")
    assert (code, json.loads(out)["forgotten"]) == (0, ["p002", "p003"])
    assert b"leaving" not in stored()
    assert b"remaining" not in stored()
    assert b"words of staying" in stored()
    write_in(store, ["new"])
    assert [each.name for each in store.participants()] == ["p001", "p004"]
    assert len(store.answers()) == 31


@pytest.mark.parametrize(
    ("ids", "words", "gone"),
    [
        # A lab's IDs that look like our names, and count other people.
        *((["P002", "P003", "P004"], [word], None) for word in ("P001", "p001", "P002", "p002")),
        *((["p002", "p003", "p004"], [word], None) for word in ("p001", "p002")),
        (["P002", "P003", None], ["--id", "P002"], "p001"),
        (["p002", "p001", None], ["--id", "p002"], "p001"),
        (["p002", "p001", None], ["--name", "p002"], "p002"),
        (["P002", "P003", None], ["--name", "p003"], "p003"),
        (["P002", "P003", None], ["--id", "P001"], None),
        (["P002", "P003", None], ["--name", "P002"], None),
        (["P002", "P003", None], ["--name", "p001", "P003"], None),
        # These can mean only one person.
        (["P001", "P002", "P003"], ["P002"], "p002"),
        (["P101", "P102", "P103"], ["P102"], "p002"),
        (["P3", "P1", "P2"], ["P1"], "p002"),
        (["abc", "ABC", None], ["ABC"], "p002"),
        (["abc", "ABC", None], ["p003"], "p003"),
        (["abc", "xyz", None], ["ABC"], None),
        (["abc", "xyz", None], ["P003"], None),
        (["abc", "xyz", None], [], None),
    ],
)
def test_only_the_person_who_is_meant_is_forgotten_however_often_it_is_run(store, ids, words, gone):
    for each in ids:
        write_in(store, ["a"], identity=each)
    statuses = [run("forget", store.path, *words, "--yes")[0] for _ in range(2)]
    assert statuses == [0 if gone else 2, 2]
    assert {each.name for each in store.participants()} == {"p001", "p002", "p003"} - {gone}


def test_a_name_that_was_forgotten_is_not_then_taken_for_an_id(store):
    for each in ("p002", None):
        write_in(store, ["a"], identity=each)
    error = run("forget", store.path, "p002", "--yes")[2]
    assert re.search("""--id "p002" for p001 .*, or --name "p002" for p002 .no ID""", error)
    assert run("forget", store.path, "--name", "p002", "--yes")[0] == 0
    assert run("forget", store.path, "p002", "--yes")[0] == 2
    assert [each.name for each in store.participants()] == ["p001"]


def test_a_backup_holds_what_is_still_in_the_log_and_replaces_nothing(tmp_path, store):
    write_in(store, ["a", "b"])
    assert run("export", tmp_path, "-o", tmp_path / "copy.sqlite")[0] == 0
    with Store(tmp_path / "copy.sqlite") as copy:
        assert tidy(copy) == tidy(store)
    for output in (store.path, tmp_path / "copy.sqlite", tmp_path / "design.yaml"):
        assert run("export", tmp_path, "-o", output)[0] == 2


def test_a_restored_backup_gives_nobody_the_name_of_someone_who_joined_since(tmp_path, store):
    write_in(store, ["a"])
    assert run("export", tmp_path, "-o", tmp_path / "copy.sqlite")[0] == 0
    write_in(store, ["lost with the disk"])
    with Store(tmp_path / "copy.sqlite", create=True) as restored:
        write_in(restored, ["a newcomer"])
        assert run("forget", restored.path, "p002", "--yes")[0] == 2
        assert [each.name for each in restored.participants()] == ["p001", "p2001"]


def test_a_version_1_database_opens_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "old.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(VERSION_1.read_text("utf-8"))
        assert run("export", path)[0] == 0
        connection.execute("PRAGMA user_version=2")
    [row] = read(tmp_path / "old.csv")
    wanted = {"participant": "simulated001", "contact": "apart", "offset_ms": "450", "value": "1"}
    assert (wanted | {"rt_ms": "500", "dropped_frames": "2"}).items() <= row.items()
    code, _, error = run("export", path)
    assert code == 2
    assert "schema version 2, and this jostle reads up to 1" in error


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "there is no such study"),
        (".", "no answers here yet"),
        ("text.sqlite", "not a database"),
        ("cut.sqlite", "malformed"),
        ("other.sqlite", "not the database of a jostle study"),
    ],
)
def test_what_is_no_study_database_is_refused_in_one_line(tmp_path, name, cause):
    (tmp_path / "text.sqlite").write_text("participant,answer\n" * 20, "utf-8")
    with closing(sqlite3.connect(tmp_path / "other.sqlite")) as other:
        other.execute("CREATE TABLE answers (a)")
    with Store(tmp_path / "cut.sqlite", create=True) as store:
        write_in(store, ["a"])
    store.path.write_bytes(store.path.read_bytes()[:6000])
    code, _, error = run("export", tmp_path / name)
    assert (code, error.count("\n")) == (2, 1)
    assert cause in error
