"""The study over HTTP."""

import csv
import io
import json
import socket
from collections import Counter

import pytest

from jostle import JostleError, JostleWarning
from jostle._apps.study.design.plan import plan_for
from jostle._apps.study.server import hosting
from jostle._apps.study.server.app import study_app
from jostle._apps.study.server.researcher import preview_pass
from jostle._apps.study.server.steps import session_for
from jostle._apps.study.store.database import Store
from jostle._show.serving import listen
from tests.apps.study.served import (
    CHECK,
    COMPARED_ANSWERS,
    COMPARISON,
    TOKEN,
    YES_NO,
    Visitor,
    call,
    make_study,
    rows_of,
    serving,
    write_design,
)
from tests.support.servers import running

PROLIFIC = {"completion_url": "https://example.org/complete?cc=DONE1234"}


@pytest.fixture(scope="module")
def comparing(tmp_path_factory):
    with serving(make_study(tmp_path_factory.mktemp("study"), **COMPARISON)) as served:
        yield served


def test_answers_about_places_are_stored_against_the_videos_that_stood_there(comparing):
    url, hosted = comparing
    orders = set()
    for _ in range(3):
        visitor = Visitor(url).join()
        shown = [visitor.call(f"api/video/0/{place}")[1] for place in (1, 2, 3)]
        rows = rows_of(hosted, participant=visitor.answer(*COMPARED_ANSWERS).state["participant"])
        assert [(row["question"], row["place"], row["value"]) for row in rows] == [
            *[("score", 1, 10), ("score", 2, 20.5), ("score", 3, 30)],
            *[("best", 1, 0), ("best", 2, 0), ("best", 3, 1)],
            *[("order", 1, 2), ("order", 2, 3), ("order", 3, 1)],
            ("reason", None, None),
        ]
        for row in rows[:-1]:
            file = hosted.manifest.stimuli[json.dumps([{"method": row["method"]}, {}])].file
            assert row["stimulus"] == file
            assert (hosted.study.folder / "stimuli" / file).read_bytes() == shown[row["place"] - 1]
        orders.add(tuple(row["method"] for row in rows[:3]))
    assert len(orders) == 3


@pytest.mark.parametrize(
    ("index", "value"),
    [
        *[(0, [10, 20, 101]), (0, [10, 20, 0.3]), (0, [10, 20]), (0, [10, None, 30]), (0, 10)],
        *[(1, 3), (1, -1), (1, 0.5), (1, "solved"), (1, None), (1, True)],
        *[(2, [1, 1, 2]), (2, [0, 1, 2]), (2, None), (3, 7), (3, "x" * 5001), (3, "\ud800")],
        (0, [10, 20, float("nan")]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_answer_that_the_question_does_not_allow_is_refused(comparing, index, value):
    url, hosted = comparing
    visitor = Visitor(url).join()
    values = [value if at == index else each for at, each in enumerate(COMPARED_ANSWERS)]
    status, reply = visitor.call("api/answer", visitor.reply(*values))
    assert (status, reply["error"]) == (422, "invalid")
    assert not rows_of(hosted, participant=visitor.state["participant"])


def test_a_request_that_is_no_answer_to_the_step_due_is_refused(comparing):
    visitor = Visitor(comparing[0]).join()
    bodies = {
        422: [b"{", b"\xff", [], visitor.reply(1)],
        409: [visitor.reply(*COMPARED_ANSWERS, **each) for each in ({"step": 1}, {"edition": "x"})],
        413: [b" " * (2**20 + 1)],
    }
    for status, each in bodies.items():
        assert [visitor.call("api/answer", body)[0] for body in each] == [status] * len(each)
    assert visitor.join().state["step"] == 0


def test_an_answer_sent_again_or_from_a_second_tab_is_stored_once(tmp_path):
    with serving(make_study(tmp_path)) as (url, hosted):
        visitor = Visitor(url).join()
        bodies = [visitor.reply(1), visitor.reply(1), visitor.reply(0)]
        states = [visitor.call("api/answer", body)[1] for body in bodies]
        assert [(each["stored"], each["step"]) for each in states] == [(True, 1), *[(False, 1)] * 2]
        assert [each["superseded"] for each in states] == [False, False, True]
        assert [row["response"] for row in rows_of(hosted)] == ["yes"]
        assert visitor.join().state["step"] == 1
        assert len(hosted.store.participants()) == 1


def test_nothing_that_a_participant_gets_tells_a_condition_or_anothers_answer(tmp_path):
    closing = [{"name": "remarks", "type": "text", "prompt": "Anything else?"}]
    check = CHECK | {"show": {"offset_ms": 450}}
    study = make_study(tmp_path, attention=[check], closing=closing, prolific=PROLIFIC)
    with serving(study) as (url, hosted):
        Visitor(url, id="first").join().answer(1).answer(1).answer(1).answer("my own secret")
        visitor = Visitor(url, id="second").join()
        seen = [call(url, "api/study")[1], visitor.state, visitor.answer(1).answer(1).state]
        text = json.dumps(seen, default=lambda state: state).replace(seen[1]["edition"], "")
        files = [entry.file for entry in hosted.manifest.stimuli.values()]
        told = ["touching", "apart", "offset", "150", "450", "check", "attention", "correct"]
        for word in [*told, *files, "secret", "DONE1234", "accepted", "slot"]:
            assert word not in text
        assert b"touching" not in call(url, "")[1]
        for path in [
            "stimuli/manifest.json",
            "design.yaml",
            f"stimuli/{files[0]}",
            "data/token.txt",
        ]:
            assert visitor.call(path)[0] == 404
        assert visitor.answer(1).answer("done").state["end"]["url"] == PROLIFIC["completion_url"]


def test_videos_are_given_only_to_a_participant_and_only_a_little_ahead(tmp_path):
    tasks = [{"name": "timing", "questions": [YES_NO], "repetitions": 4}]
    with serving(make_study(tmp_path, tasks=tasks)) as (url, _):
        visitor = Visitor(url).join().answer(1)
        statuses = [visitor.call(f"api/video/{step}/0")[0] for step in range(6)]
        assert statuses == [409, 200, 200, 200, 200, 409]
        assert visitor.call("api/video/1/1")[0] == 404
        assert Visitor(url).call("api/video/1/0")[0] == 401


def test_progress_and_export_need_the_token(tmp_path):
    with serving(make_study(tmp_path)) as (url, _):
        visitor = Visitor(url, id="someone").join().finish()
        for path in ("api/progress", "api/export", "api/export?table=participants"):
            for bearer in (None, visitor.key, preview_pass(TOKEN), TOKEN[:-1], "é"):
                assert call(url, path, bearer=bearer)[0] == 401
        progress = call(url, "api/progress", bearer=TOKEN)[1]
        assert [(p["id"], p["standing"]) for p in progress["participants"]] == [
            ("someone", "complete")
        ]
        exported = call(url, "api/export", bearer=TOKEN)[1].decode("utf-8-sig")
        assert {row["offset_ms"] for row in csv.DictReader(io.StringIO(exported))} == {
            "-150",
            "450",
        }
        assert "someone" not in exported


def test_a_prolific_participant_resumes_in_another_browser_by_the_same_link(tmp_path):
    link = {"id": "5f3a9c1e2b7d4a6f8c0e1d2b", "study": "s1", "session": "abc"}
    with serving(make_study(tmp_path, prolific=PROLIFIC)) as (url, hosted):
        assert Visitor(url, **link).join(consent=False).state is None
        assert not hosted.store.participants()
        Visitor(url, **link).join().answer(1)
        assert Visitor(url, **link).join(consent=False).state["step"] == 1
        for other in ({"id": link["id"]}, link | {"session": "xyz"}):
            assert Visitor(url).call("api/join", {"consent": True, **other})[0] == 403
        assert Visitor(url).call("api/join", {"consent": True})[1]["error"] == "needs_id"
        assert len(hosted.store.participants()) == 1


def test_dropouts_and_failed_checks_are_replaced_so_that_the_design_stays_balanced(tmp_path):
    study = make_study(tmp_path, attention=[CHECK])

    def complete(visitor, check=2):
        while screens := visitor.state["screens"]:
            visitor.answer(check if screens[0]["questions"][0]["type"] == "likert" else 1)

    with serving(study, idle_minutes=0) as (url, hosted):
        late = Visitor(url).join()
        for number in range(24):
            visitor = Visitor(url).join()
            is_apart = hosted.holder_of(visitor.key).enrolment.group["contact"] == "apart"
            if not is_apart or number % 3 == 0:
                complete(visitor)
            elif number % 3 == 1:  # one group loses most of its people
                complete(visitor, check=5)
        kept = {r["participant"]: r["slot"] for r in rows_of(hosted, attention_failed=0)}
        assert sorted(kept.values()) == list(range(len(kept)))
        assert len(kept) < 16

        complete(late)  # in a slot that was given away
        for _ in range(1 + len(kept) % 2 + 2):
            complete(Visitor(url).join())
        sizes = Counter(
            r["contact"] for r in rows_of(hosted, attention_failed=0, phase="attention")
        )
        assert sizes["touching"] == sizes["apart"]


def test_a_full_study_turns_newcomers_away_until_someone_goes_idle(tmp_path, monkeypatch):
    with serving(make_study(tmp_path), participants=2) as (url, hosted):
        Visitor(url).join().finish()
        second = Visitor(url).join()
        for consent in (False, True):
            assert Visitor(url).call("api/join", {"consent": consent})[1]["error"] == "full"
        assert second.join(consent=False).state["step"] == 0
        later = hosting.time.time() + 31 * 60
        monkeypatch.setattr(hosting.time, "time", lambda: later)
        assert hosted.holder_of(Visitor(url).join().key).enrolment.slot == 1


def test_a_preview_is_marked_and_holds_no_slot(tmp_path):
    study = make_study(tmp_path)
    with serving(study) as (url, hosted):
        assert Visitor(url).call("api/join", {"consent": True, "preview": "guess"})[0] == 401
        for slot in (0, 1):
            Visitor(url, preview=preview_pass(TOKEN), slot=slot).join().finish()
        Visitor(url).join().finish()
        groups = [plan_for(study.design, slot).group["contact"] for slot in (0, 1)]
        assert {
            (r["participant"], r["source"], r["slot"], r["contact"]) for r in rows_of(hosted)
        } == {
            ("preview001", "preview", 0, groups[0]),
            ("preview002", "preview", 1, groups[1]),
            ("p003", "person", 0, groups[0]),
        }


def test_instructions_and_rests_come_before_the_right_trials(tmp_path):
    first = {"name": "one", "questions": [YES_NO], "practice": [{}], "blocks": ["offset_ms"]}
    second = {"name": "two", "questions": [YES_NO | {"name": "again"}], "instructions": "Now this."}
    study = write_design(tmp_path, tasks=[first | {"repetitions": 70}, second])
    steps = session_for(study.design, 0).steps
    assert {at: step.before[0].kind for at, step in enumerate(steps) if step.before} == {
        **{0: "ready", 1: "practised", 36: "rest", 71: "rest", 106: "rest"},
        141: "instructions",
    }


class TestEditing:
    @pytest.fixture
    def begun(self, tmp_path):
        with serving(make_study(tmp_path)) as (url, _):
            return Visitor(url).join().answer(1)

    def test_another_plan_is_refused_and_the_old_design_is_handed_back(self, tmp_path, begun):
        before = (tmp_path / "design.yaml").read_text("utf-8")
        study = make_study(tmp_path, seed=2)
        with (
            pytest.raises(JostleError, match=r"seed, factors.*since 1 participant answered"),
            serving(study, accept_changes=True),
        ):
            pass
        assert (tmp_path / "data" / "design-revision-1.yaml").read_text("utf-8") == before

    def test_a_copy_that_was_edited_is_kept_and_another_is_handed_back(self, tmp_path, begun):
        before = (tmp_path / "design.yaml").read_bytes()
        edited = tmp_path / "data" / "design-revision-1.yaml"
        edited.write_bytes(before + b"# my notes")
        study = make_study(tmp_path, seed=2)
        for _ in range(2):
            with pytest.raises(JostleError, match=r"saw is in .*1-copy-2\.yaml"), serving(study):
                pass
        assert edited.read_bytes() == before + b"# my notes"
        assert edited.with_stem("design-revision-1-copy-2").read_bytes() == before

    @pytest.mark.parametrize(
        "change",
        [
            {"take": 1},
            {"tasks": [{"name": "timing", "questions": [YES_NO | {"labels": ["No", "Yes"]}]}]},
        ],
    )
    def test_other_videos_or_wording_must_be_accepted_and_are_told_apart(
        self, tmp_path, begun, change
    ):
        study = make_study(tmp_path, **change)
        with pytest.raises(JostleError, match="accept_changes=True"), serving(study):
            pass
        with serving(study, accept_changes=True) as (begun.url, hosted):
            assert begun.call("api/answer", begun.reply(0))[0] == 409  # its page shows the old one
            begun.join().answer(0)
            assert [row["revision"] for row in rows_of(hosted)] == [1, 2]

    def test_new_instructions_renumber_nothing(self, tmp_path, begun):
        with serving(make_study(tmp_path, instructions="Look closely.")) as (begun.url, hosted):
            begun.answer(0)
            assert [(row["trial"], row["status"]) for row in rows_of(hosted)] == [
                (1, "complete"),
                (2, "complete"),
            ]

    def test_try_outs_are_kept_apart_and_set_aside(self, tmp_path):
        with serving(make_study(tmp_path, draft=True), draft=True) as (url, hosted):
            Visitor(url).join().finish()
            assert {row["stimuli"] for row in rows_of(hosted)} == {"draft"}
        study = make_study(tmp_path, draft=True, seed=2)
        with (
            pytest.warns(JostleWarning, match="set aside"),
            serving(study, draft=True) as (_, hosted),
        ):
            assert not rows_of(hosted)
        with Store(tmp_path / "data" / "draft-old-1.sqlite") as store:
            assert len(store.answers()) == 2
        assert not (tmp_path / "data" / "answers.sqlite").exists()


def test_a_missing_video_is_told_to_the_researcher_and_its_name_to_nobody_else(tmp_path):
    said = []
    with (
        hosting.hosting(make_study(tmp_path), hosting.Options()) as hosted,
        running(study_app(hosted, TOKEN, say=said.append), listen()) as url,
    ):
        for file in (tmp_path / "stimuli").glob("*.mp4"):
            file.unlink()
        answer = Visitor(url).join().call("api/video/0/0")
    assert answer == (503, {"error": "unavailable", "detail": "unavailable"})
    assert ".mp4: it cannot be read" in said[0]


def test_other_host_names_and_other_sites_are_refused(tmp_path):
    with (
        hosting.hosting(make_study(tmp_path), hosting.Options()) as hosted,
        running(
            study_app(hosted, TOKEN, prefix="/push"), listen(public="https://Lab.example:443/push/")
        ) as url,
    ):
        assert url.startswith("http://127.0.0.1:")
        allowed = [
            *({"Host": host} for host in ("localhost:1", "[::1]:1", "lab.example")),
            *({"Origin": origin} for origin in (url[:-1], "https://lab.example")),
        ]
        refused = [
            *({"Host": host} for host in ("other.example", "localhost.other.example", "[")),
            *(
                {"Origin": origin}
                for origin in ("https://other.example", "null", "http://localhost:1")
            ),
        ]
        assert [call(url, "api/study", **each)[0] for each in allowed] == [200] * len(allowed)
        assert [call(url, "api/study", **each)[0] for each in refused] == [403] * len(refused)
        assert [call(url, path)[0] for path in ("push", "push/", "push/api/study")] == [200] * 3


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(JostleError, match=f"port={port}: it is taken"):
            listen(port=port)
