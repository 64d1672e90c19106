"""Writing and reading a study's database. A call that has returned is on the disk."""

import hashlib
import json
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, fields
from pathlib import Path

from jostle._apps.study.store.records import (
    Answer,
    Enrolment,
    Identity,
    Participant,
    Playback,
    Revision,
    Source,
    Stored,
)
from jostle._apps.study.store.schema import connect
from jostle._core.errors import FormatError, JostleError

_ANONYMOUS = Identity()
_UNMEASURED = Playback()
_NAMES_SKIPPED = 1000


class Store:
    """One open database, which threads may share. Other processes may have it open too."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._served: int | None = None
        with self._explaining():
            self._connection = connect(path, create=create)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[sqlite3.Connection]:
        """All of the block's calls are stored or none, and they see one state. Blocks may nest."""
        with self._lock, self._explaining():
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield self._connection

    def enrol(self, enrolment: Enrolment, identity: Identity = _ANONYMOUS) -> Participant:
        now, each = time.time(), enrolment
        settled = (each.source, each.steps, each.slot, json.dumps(dict(each.group)), each.draft)
        with self.transaction() as sql:
            added = sql.execute(
                "INSERT INTO participants (source, steps, slot, levels, draft, external_id, "
                "external_study, external_session, started, seen) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*settled, *astuple(identity), now, now),
            )
        assert added.lastrowid is not None
        return Participant(added.lastrowid, enrolment, identity, 0, now, now)

    def record(
        self, number: int, step: int, answers: Sequence[Answer], playback: Playback = _UNMEASURED
    ) -> bool:
        """Store a participant's next screen, counted from 0. Any other is left out: False."""
        now = time.time()
        with self.transaction() as sql:
            moved = sql.execute(
                "UPDATE participants SET done = done + 1, seen = ? "
                "WHERE number = ? AND done = ? AND done < steps",
                (now, number, step),
            )
            if not moved.rowcount:
                return False
            place = {"participant": number, "step": step}
            when = {"received": now, "revision": self._served}
            _insert(sql, "steps", {**place, **when, **vars(playback)})
            for position, answer in enumerate(answers):
                own = {**vars(answer), "factors": json.dumps(dict(answer.factors))}
                _insert(sql, "answers", {**place, "position": position, **own})
        return True

    def participants(self) -> list[Participant]:
        return self._participants("ORDER BY number")

    def last_number(self) -> int:
        """The highest that anyone was given, even if they have since been deleted."""
        query = "SELECT total(seq) FROM sqlite_sequence WHERE name = 'participants'"
        with self.transaction(writing=False) as sql:
            return int(sql.execute(query).fetchone()[0])

    def answers(self, at: tuple[int, int] | None = None) -> list[Stored]:
        """Everyone's, in order, or those `at` one participant's number and step."""
        clause = "WHERE participant = ? AND step = ?" if at else ""
        with self.transaction(writing=False) as sql:
            rows = sql.execute(
                f"SELECT * FROM answers JOIN steps USING (participant, step) {clause} "
                "ORDER BY participant, step, position",
                at or (),
            ).fetchall()
        return [
            Stored(
                row["participant"], _answer(row), _playback(row), row["received"], row["revision"]
            )
            for row in rows
        ]

    def attention_failed(self) -> Counter[int]:
        """How many checks each participant failed, by their number."""
        with self.transaction(writing=False) as sql:
            return Counter(
                n for (n,) in sql.execute("SELECT participant FROM answers WHERE correct = 0")
            )

    def dropped_shares(self) -> dict[int, float | None]:
        """The share of its frames that each participant's browser dropped, by their number."""
        query = "SELECT participant, total(dropped_frames) / sum(frames) FROM steps GROUP BY 1"
        with self.transaction(writing=False) as sql:
            return dict(sql.execute(query).fetchall())

    def revisions(self) -> list[Revision]:
        """Every design that was served, in order."""
        with self.transaction(writing=False) as sql:
            rows = sql.execute("SELECT * FROM revisions ORDER BY number").fetchall()
        return [Revision(row["number"], row["file"], json.loads(row["outline"])) for row in rows]

    def revision(self) -> Revision | None:
        """The design that was served last."""
        return next(reversed(self.revisions()), None)

    def revisions_answered(self) -> list[int]:
        """The numbers of those under which anyone but a previewer has answered."""
        query = (
            "SELECT DISTINCT revision FROM steps JOIN participants ON participant = number "
            "WHERE source != 'preview' AND revision IS NOT NULL"
        )
        with self.transaction(writing=False) as sql:
            return [number for (number,) in sql.execute(query)]

    def serve(self, file: bytes, outline: Mapping[str, str]) -> None:
        """Keep the design under which this store takes answers from now on."""
        with self.transaction() as sql:
            last = self.revision()
            self._served = last.number if last else 0
            if last is None or (last.file, last.outline) != (file, outline):
                self._served += 1
                row = {"file": file, "outline": json.dumps(outline), "served": time.time()}
                _insert(sql, "revisions", {"number": self._served, **row})

    def give_key(self, number: int, key: str) -> None:
        """Let the browser that holds a secret continue as this participant."""
        with self.transaction() as sql:
            _insert(sql, "keys", {"digest": _digest(key), "participant": number})

    def holder_of(self, key: str) -> Participant | None:
        clause = "JOIN keys ON participant = number WHERE digest = ?"
        return next(iter(self._participants(clause, _digest(key))), None)

    def known_as(self, source: Source, external_id: str) -> Participant | None:
        clause = "WHERE source = ? AND external_id = ?"
        return next(iter(self._participants(clause, source, external_id)), None)

    def back_up(self, path: Path) -> None:
        """Write a new file that holds all that is committed, whoever is writing meanwhile."""
        with self._lock, self._explaining():
            self._connection.execute("VACUUM INTO ?", (str(path),))
            # People go on joining, so if the copy is restored, it must not give out their names.
            with closing(sqlite3.connect(path)) as copy, copy:
                copy.execute("DELETE FROM sqlite_sequence")
                unused = (self.last_number() // _NAMES_SKIPPED + 2) * _NAMES_SKIPPED
                copy.execute("INSERT INTO sqlite_sequence VALUES ('participants', ?)", (unused,))

    def forget(self, numbers: Sequence[int]) -> None:
        """Delete participants, and leave none of their bytes in the file or its log."""
        with self.transaction() as sql:
            sql.executemany("DELETE FROM participants WHERE number = ?", [(n,) for n in numbers])
        self.scrub()

    def scrub(self) -> None:
        """Rewrite the file without what was deleted, and empty its log."""
        with self._lock, self._explaining():
            # Pages that were split or merged keep old rows in their gaps; VACUUM writes new ones.
            self._connection.execute("VACUUM")
            if self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise JostleError(
                    f"{self.path}: the rows are deleted, but their bytes stay while another "
                    "program is reading the file; close it and run this again"
                )

    def _participants(self, clause: str, *values: object) -> list[Participant]:
        with self.transaction(writing=False) as sql:
            rows = sql.execute(f"SELECT * FROM participants {clause}", values).fetchall()
        return [_participant(row) for row in rows]

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            remedy = "check that its folder exists and can be written, and that the disk has room"
            raise JostleError(f"{self.path}: it cannot be used ({error}); {remedy}") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # a broken constraint is our mistake
                raise
            remedy = "check the path, or restore a backup"
            raise FormatError(f"{self.path}: it cannot be read ({error}); {remedy}") from error


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _insert(sql: sqlite3.Connection, table: str, row: Mapping[str, object]) -> None:
    places = ", ".join("?" * len(row))
    sql.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places})", [*row.values()])


def _participant(row: sqlite3.Row) -> Participant:
    group = json.loads(row["levels"])
    enrolment = Enrolment(row["source"], row["steps"], row["slot"], group, bool(row["draft"]))
    identity = Identity(*(row[each.name] for each in fields(Identity)))
    return Participant(row["number"], enrolment, identity, row["done"], row["started"], row["seen"])


def _answer(row: sqlite3.Row) -> Answer:
    values = {each.name: row[each.name] for each in fields(Answer)}
    values["factors"] = json.loads(row["factors"])
    values["correct"] = None if row["correct"] is None else bool(row["correct"])
    return Answer(**values)


def _playback(row: sqlite3.Row) -> Playback:
    return Playback(*(row[each.name] for each in fields(Playback)))
