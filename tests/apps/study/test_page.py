"""The study in Chromium, worked as a participant would work it."""

import json
from urllib.parse import urlsplit

import numpy as np
import pytest

from jostle._apps.study.design.plan import plan_for
from jostle._show.serving import listen
from tests.apps.study.served import (
    CHECK,
    COMPARISON,
    FRAMES,
    TOKEN,
    YES_NO,
    Visitor,
    make_study,
    rows_of,
    run,
    serving,
    video,
    write_design,
)
from tests.show.viewer.conftest import _current_bundle  # noqa: F401
from tests.support.servers import running

LINK = "?PROLIFIC_PID=5f3a9c1e2b7d4a6f8c0e1d2b&STUDY_ID=study1&SESSION_ID=session1"


class Tab:
    def __init__(self, page):
        self.page = page

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def reads(self, heading):
        self.page.get_by_role("heading", name=heading).wait_for()

    def passes(self, heading):
        self.reads(heading)
        self.click("Continue")

    def consents(self):
        self.page.get_by_role("checkbox").check()
        self.click("Begin")

    def reaches_a_trial(self):
        self.consents()
        self.passes("Ready?")
        self.is_asked()

    def is_asked(self):
        self.page.locator("fieldset:enabled").wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


@pytest.fixture(scope="module")
def browser_flags(browser_flags):
    """These pages need no WebGL, and drawing video through a software GPU is slow."""
    return [*(flag for flag in browser_flags if "swiftshader" not in flag), "--disable-gpu"]


@pytest.fixture
def visit(browser):
    """Opens a tab of one browser. The test fails if a page faults or asks anything of elsewhere."""
    problems = []

    def note(request):
        if urlsplit(request.url.removeprefix("blob:")).hostname != "127.0.0.1":
            problems.append(request.url)

    def open_tab(url):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on(
            "console",
            lambda said: (
                "Failed to load" in said.text or said.type != "error" or problems.append(said.text)
            ),
        )
        page.goto(url)
        return Tab(page)

    with browser.new_context(
        viewport={"width": 1100, "height": 640}, device_scale_factor=0.5
    ) as context:
        context.set_default_timeout(60_000)
        context.on("request", note)
        yield open_tab
    assert not problems


@pytest.fixture
def prolific():
    """A page of our own, in place of the one that takes a completion code."""

    async def app(scope, _, send):
        if scope["type"] == "http":
            headers = [(b"content-type", b"text/html")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": b"<h1>Returned</h1>"})

    with running(app, listen()) as url:
        yield {"completion_url": f"{url}complete?cc=DONE", "no_consent_url": f"{url}complete?cc=NO"}


def test_a_study_from_its_design_to_its_report_with_a_reload_in_the_middle(
    tmp_path, visit, prolific
):
    (tmp_path / "videos").mkdir()
    for shade, name in enumerate(["before", "after"]):
        (tmp_path / "videos" / f"{name}.mp4").write_bytes(video(100 * shade))
    likert = {"name": "natural", "type": "likert", "prompt": "How <b>natural</b> was it?"}
    study = write_design(
        tmp_path,
        instructions="Watch closely.",
        demographics=[
            {"name": "age", "type": "number", "prompt": "Your age?", "min": 18},
            {"name": "hours", "type": "number", "prompt": "Hours?", "step": 0.5},
        ],
        closing=[{"name": "remarks", "type": "text", "prompt": "Any remarks?"}],
        factors={"version": {"levels": ["before", "after"]}},
        stimuli={"make": "video", "file": "videos/${version}.mp4"},
        tasks=[{"name": "rating", "questions": [likert], "repetitions": 2, "practice": [{}]}],
        attention=[CHECK],
        prolific=prolific,
        # On a busy machine, software decoding drops frames.
        analysis={"exclude": {"dropped_frames_over": 1}},
    )
    assert run("build", tmp_path, "--jobs", 1)[0] == 0

    with serving(study, prefix="/lab/push") as (url, hosted):
        tab = visit(f"{url}lab/push{LINK}")
        tab.consents()
        for wrong in ("7", "2,5", "31,000", "3e1"):
            tab.page.get_by_label("Your age?").fill(wrong)
            tab.click("Continue")
            tab.page.get_by_text("a whole number from 18 to 100").wait_for()
        tab.page.get_by_label("Your age?").fill("31")
        tab.page.get_by_label("Hours?").press_sequentially("7,5")
        tab.click("Continue")
        tab.passes("Instructions")
        tab.page.get_by_text("How <b>natural</b> was it?").wait_for()
        tab.click("3")
        tab.passes("That was the practice")
        ratings = [1, 2, 4, 5]
        for step in range(5):
            tab.is_asked()
            assert hosted.store.participants()[0].done == 2 + step  # stored before this was shown
            if step == 2:
                tab.page.reload()
                tab.passes("Welcome back")
                tab.is_asked()
            if tab.page.get_by_text("Choose 2.").count():
                tab.page.get_by_label("2", exact=True).check()
                tab.click("Continue")
            else:
                tab.press(str(ratings.pop(0)))
        tab.page.get_by_role("textbox").fill("=très bien")
        tab.click("Continue")
        tab.reads("Returned")
        assert tab.page.url == prolific["completion_url"]

        assert [row["value"] for row in rows_of(hosted, phase="demographics")] == [31, 7.5]
        rows = rows_of(hosted, phase="main")
        assert [row["value"] for row in rows] == [1, 2, 4, 5]
        assert all(row["frames"] == FRAMES and row["dropped_frames"] <= FRAMES for row in rows)
        assert all(row["rt_ms"] > 0 and row["external_session"] == "session1" for row in rows)
        for seed in (1, 2):  # enough people for a test
            other = Visitor(url, id=f"other{seed}").join().answer(30, 8)
            while screens := other.state["screens"]:
                rating = 1 + seed * other.state["step"] % 5 if screens[0]["videos"] else 2
                other.answer("none" if screens[0]["kind"] == "closing" else rating)

        given = {"before": [], "after": []}
        for row in rows_of(hosted, phase="main"):
            given[row["version"]].append(row["value"])

        board = visit(f"{url}lab/push/researcher#{TOKEN}")
        board.page.get_by_role("cell", name="5f3a9c1e2b7d4a6f8c0e1d2b").wait_for()
        assert TOKEN not in board.page.url
        with board.page.expect_download() as download:
            board.click("Download answers")
        download.value.save_as(tmp_path / "downloaded.csv")

    assert run("export", tmp_path)[0] == 0
    exported = (tmp_path / "data" / "answers.csv").read_bytes()
    assert exported == (tmp_path / "downloaded.csv").read_bytes()
    assert "'=très bien" in exported.decode()
    code, out, error = run("analyse", tmp_path, "-o", tmp_path / "report.html", "--json")
    assert code == 0, error
    results = json.loads(out)
    assert results["participants"]["analysed"] == 3
    means = results["analyses"][0]["items"]["natural"]["means"]
    assert means == pytest.approx({level: np.mean(given[level]) for level in ("before", "after")})
    report = tab.page.context.new_page()
    report.set_content((tmp_path / "report.html").read_text("utf-8"))
    assert "=très bien" in report.inner_text("body")
    assert report.locator("svg").count()


def test_videos_side_by_side_are_rated_and_ranked_by_keyboard_alone(tmp_path, visit):
    with serving(make_study(tmp_path, **COMPARISON)) as (url, hosted):
        tab = visit(url)
        tab.reaches_a_trial()
        assert tab.page.locator("figcaption").all_text_contents() == ["Source", "A", "B", "C"]
        tab.click("Play again")
        tab.click("Continue")  # nothing has a first answer
        assert tab.page.get_by_text("Please answer").count() == 3
        tab.press("Home", "Tab", "End", "Tab", "ArrowRight")  # three sliders
        tab.press("Tab", "ArrowRight")  # B is best
        tab.press("Tab", "Tab", "Enter", "Enter", "Enter")  # B, A, C
        tab.press("Enter")  # C moves up
        tab.page.get_by_role("textbox").focus()
        tab.press("Tab", "Enter")
        tab.reads("Thank you")
        rows = rows_of(hosted)
    assert [row["value"] for row in rows] == [0, 100, 50.5, 0, 1, 0, 3, 1, 2, None]
    assert (rows[0]["plays"], rows[0]["frames"]) == (2, 2 * 4 * FRAMES)
    assert rows[0]["sync_error_ms"] is not None


def test_nothing_that_was_entered_is_left_out_without_a_word(tmp_path, visit):
    def study(prompt, **more):
        order = {"name": "order", "type": "ranking", "prompt": prompt, "required": False}
        reason = {"name": "reason", "type": "text", "prompt": "Why?", "required": False}
        task = {"name": "t", "compare": "method", "repetitions": 2, "questions": [order, reason]}
        return make_study(tmp_path, **COMPARISON | {"tasks": [task]}, **more)

    with serving(study("Order them.")) as (url, hosted):
        tab = visit(url)
        tab.page.set_viewport_size({"width": 390, "height": 700})
        tab.reaches_a_trial()
        tab.click("Video B")
        tab.page.get_by_role("textbox").focus()
        tab.page.keyboard.insert_text("🙂" * 5001)
        tab.click("Continue")
        tab.page.get_by_text("Please place every video").wait_for()
        tab.page.get_by_text("This has 5001 characters").wait_for()
        assert not rows_of(hosted)
        tab.page.get_by_role("textbox").fill("🙂" * 5000)
        for name in ("Video C", "Video A", "Continue"):
            tab.click(name)
        tab.page.get_by_text("50% done").wait_for()
        tab.is_asked()
    revised = study("Rank them.", instructions="Watch the hands.")
    with serving(revised, port=urlsplit(url).port, accept_changes=True) as (_, hosted):
        tab.page.get_by_role("textbox").fill("To the old wording.")
        tab.click("Continue")
        tab.passes("Your last answer was not saved")
        tab.passes("Instructions")
        tab.page.get_by_text("Rank them.").wait_for()
        for name in ("Video A", "Remove Video A", "Continue"):  # it can still be skipped
            tab.click(name)
        tab.page.get_by_text("All your answers are saved.").wait_for()
        given = [row["response"] for row in rows_of(hosted)]
    assert given == ["3", "1", "2", "🙂" * 5000, "", "", "", ""]


def test_an_answer_outlives_an_outage_a_closed_tab_and_a_second_tab(tmp_path, visit):
    tasks = [{"name": "timing", "questions": [YES_NO], "repetitions": 2}]
    study = make_study(tmp_path, tasks=tasks)
    with serving(study) as (url, _):
        first = visit(url)
        first.reaches_a_trial()
    first.press("f")
    first.page.get_by_text("Reconnecting").wait_for()
    with serving(study, port=urlsplit(url).port):
        first.is_asked()
    first.press("j")
    first.page.close()
    with serving(study, port=urlsplit(url).port) as (_, hosted):
        tabs = []
        for _ in range(2):
            tabs.append(tab := visit(url))
            tab.passes("Welcome back")
            tab.is_asked()
        tabs[1].click("Yes")
        tabs[1].click("No")
        tabs[1].reads("Thank you")
        tabs[0].click("No")  # to a trial that the other tab has answered
        tabs[0].passes("Your last answer was not saved")
        tabs[0].reads("Thank you")
        assert [row["response"] for row in rows_of(hosted)] == ["yes", "no", "yes", "no"]

        tab = visit(f"{url}?new")  # the next person at this machine
        tab.reaches_a_trial()
        hosted.store.forget([2])
        tab.click("Yes")
        tab.reads("You are no longer in this study")
        assert len(hosted.store.participants()) == 1


def test_an_answer_left_unsent_at_a_labs_machine_is_sent_for_whoever_gave_it(tmp_path, visit):
    study = make_study(tmp_path)
    with serving(study) as (url, _):
        tab = visit(url)
        tab.reaches_a_trial()
    tab.press("j")
    tab.page.goto("about:blank")
    with serving(study, port=urlsplit(url).port) as (_, hosted):
        tab.page.goto(f"{url}?new")
        tab.reads("Judging pushes")
        assert [(row["participant"], row["response"]) for row in rows_of(hosted)] == [
            ("p001", "no")
        ]


def test_a_video_that_was_hidden_starts_again_and_one_that_cannot_play_stops_the_study(
    tmp_path, visit
):
    study = make_study(
        tmp_path, tasks=[{"name": "timing", "questions": [YES_NO], "start": "click"}]
    )
    hide = """(value) => {
        Object.defineProperty(document, "hidden", {value, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with serving(study) as (url, hosted):
        second = plan_for(study.design, 0).trials[1].videos[0].stimulus.key
        (tmp_path / "stimuli" / hosted.manifest.stimuli[second].file).write_bytes(b"no video")
        tab = visit(url)
        tab.consents()
        tab.passes("Ready?")
        tab.page.evaluate(hide, True)
        tab.click("Play")
        tab.page.get_by_text("Play from the start").wait_for()
        tab.press("f")  # too early to count
        tab.page.evaluate(hide, False)
        tab.click("Play from the start")
        tab.click("No")
        tab.reads("This browser cannot play the videos")
        [row] = rows_of(hosted)
    assert (row["response"], row["plays"]) == ("no", 2)
    assert row["hidden_ms"] > 0


def test_whoever_declines_is_sent_back_and_nothing_is_stored(tmp_path, visit, prolific):
    with serving(make_study(tmp_path, prolific=prolific)) as (url, hosted):
        tab = visit(url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}")
        tab.page.get_by_label("Your Prolific ID").wait_for()
        tab.click("I do not agree")
        tab.page.get_by_role("link", name="Return to Prolific").click()
        tab.reads("Returned")
        assert tab.page.url == prolific["no_consent_url"]
        assert not hosted.store.participants()


def test_a_study_in_another_language_keeps_its_people_apart(tmp_path, visit):
    words = {"continue": "Далее </script>", "done": "готово {percent}%", "answer_no": "Нет"}
    with serving(make_study(tmp_path, language="ru", words=words)) as (url, hosted):
        tab = visit(f"{url}?participant=Зоя")
        tab.consents()
        tab.click("Далее </script>")
        tab.is_asked()
        tab.page.dispatch_event("body", "keydown", {"key": "ж", "code": "KeyF"})
        tab.page.get_by_text("готово 50%").wait_for()
        tab.click("Нет")
        tab.reads("Thank you")
        assert tab.page.get_attribute("html", "lang") == "ru"
        given = [(row["external_id"], row["response"]) for row in rows_of(hosted)]
        assert given == [("Зоя", "yes"), ("Зоя", "no")]
        tab.page.goto(f"{url}?participant=Лев")
        tab.reads("Judging pushes")
        tab.page.goto(f"{url}?participant=lab/7")
        tab.reads("The ID in this link cannot be used")
