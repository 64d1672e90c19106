"""Many simulated participants through the real server."""

import http.client
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from jostle._apps.study.analysis.observers import Observer
from jostle._apps.study.design.plan import plan_for
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.tidy import tidy
from tests.apps.study.served import DESIGN, YES_NO, Visitor, call, make_study, run, serving

PEOPLE, TRIALS = 100, 8
PATIENCE_S = 180


@contextmanager
def command(folder, *options):
    """`jostle study serve` in a process of its own. Yields that, its address and what it said."""
    script = "from jostle._cli.main import main; main()"
    words = [sys.executable, "-c", script, "study", "serve", str(folder), "--no-open", *options]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (line := process.stderr.readline()).startswith("listening at"):
                assert line, said
                said += line
            yield process, line.split()[2], said
        finally:
            process.kill()


def stored_in(path):
    with Store(path) as store:
        return [(row["participant"], row["trial"], row["value"]) for row in tidy(store).rows]


def test_a_hundred_at_once_lose_no_acknowledged_answer_to_a_kill_and_store_none_twice(tmp_path):
    slider = {"name": "amount", "type": "slider", "prompt": "How much?", "max": 10**6}
    make_study(
        tmp_path, tasks=[{"name": "rate", "questions": [slider], "repetitions": TRIALS // 2}]
    )
    acknowledged, outages, deadline = [], [], time.monotonic() + PATIENCE_S
    together, midway = threading.Barrier(PEOPLE, timeout=PATIENCE_S), threading.Event()

    def insist(visitor, path, body):
        while True:
            try:
                status, reply = visitor.call(path, body)
                assert status == 200, reply
                return reply
            except (OSError, http.client.HTTPException):
                assert time.monotonic() < deadline
                outages.append(path)
                time.sleep(0.5)

    def take_part(url, seed):
        visitor, dice = Visitor(url), random.Random(seed)
        visitor.state = insist(visitor, "api/join", {"consent": True})["state"]
        together.wait()
        for trial in range(1, TRIALS + 1):
            assert visitor.state["step"] == trial - 1
            body = visitor.reply(value := dice.randrange(10**6))
            visitor.state = insist(visitor, "api/answer", body)
            acknowledged.append((visitor.state["participant"], trial, value))
            if len(acknowledged) >= PEOPLE * TRIALS // 2:
                midway.set()
            if dice.random() < 0.1:  # as when an acknowledgement is lost on its way
                assert not insist(visitor, "api/answer", body)["stored"]

    with ThreadPoolExecutor(PEOPLE) as pool:
        with command(tmp_path, "--simulated", "--port", "0") as (process, url, _):
            sessions = [pool.submit(take_part, url, seed) for seed in range(PEOPLE)]
            assert midway.wait(PATIENCE_S)
            process.kill()
            process.wait()
        # A copy, so that it is the server that has to recover the file.
        shutil.copytree(tmp_path / "data", tmp_path / "killed")
        assert set(acknowledged) <= set(stored_in(tmp_path / "killed" / "simulated.sqlite"))
        assert len(acknowledged) < PEOPLE * TRIALS
        with command(tmp_path, "--simulated", "--port", str(urlsplit(url).port)):
            for session in sessions:
                session.result(PATIENCE_S)

    assert outages
    assert len(acknowledged) == PEOPLE * TRIALS
    assert stored_in(tmp_path / "data" / "simulated.sqlite") == sorted(acknowledged)
    with Store(tmp_path / "data" / "simulated.sqlite") as store:
        people = [each.enrolment for each in store.participants()]
    assert sorted(each.slot for each in people) == list(range(PEOPLE))
    assert Counter(each.group["contact"] for each in people) == {"touching": 50, "apart": 50}


def test_observers_with_a_threshold_of_150_ms_give_it_back(tmp_path):
    study = make_study(
        tmp_path,
        factors={"offset_ms": {"levels": [0, 50, 100, 150, 200, 250, 350, 450], "unit": "ms"}},
        stimuli=DESIGN["stimuli"] | {"file": "videos/${offset_ms}.mp4"},
        tasks=[{"name": "timing", "questions": [YES_NO], "repetitions": 6}],
        observers={"answers": [{"curve": {"along": "offset_ms", "half": 150, "width": 60}}]},
        analysis={"tests": [{"kind": "psychometric", "factors": ["offset_ms"]}]},
    )
    with serving(study, simulated=True) as (url, hosted):
        # An observer is told what a video shows by the file that it was sent, and not by the plan.
        folder = study.stimuli_folder(False)
        trials = {
            (
                folder / hosted.manifest.stimuli[trial.videos[0].stimulus.key].file
            ).read_bytes(): trial
            for trial in plan_for(study.design, 0).trials
        }
        for index in range(15):
            visitor, observer = Visitor(url).join(), Observer(study.design, 1, index)
            while visitor.state["screens"]:
                _, video = visitor.call(f"api/video/{visitor.state['step']}/0")
                visitor.answer(observer.answer(trials[video])["accepted"])

    code, out, error = run("analyse", tmp_path, "--simulated", "-o", tmp_path / "r.html", "--json")
    assert code == 0, error
    report = json.loads(out)
    low, high = report["analyses"][0]["thresholds"][0]["ci95"]
    assert report["simulated"]
    assert 100 < low < 150 < high < 200


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C cannot be sent to one process there")
def test_the_command_gives_its_links_and_stops_cleanly(tmp_path):
    make_study(tmp_path, prolific={"completion_url": "https://example.org/complete?cc=DONE"})
    options = ["--port", "0", "--public-url", "https://lab.example/push"]
    with command(tmp_path, *options) as (process, url, said):
        token = (tmp_path / "data" / "token.txt").read_text("ascii").strip()
        assert "https://lab.example/push/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID=" in said
        assert f"https://lab.example/push/researcher#{token}" in said
        assert call(url, "push/api/progress", bearer=token, Host="lab.example")[0] == 200
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE_S), process.stderr.read()) == (0, "")
    assert {path.name for path in (tmp_path / "data").iterdir()} == {"answers.sqlite", "token.txt"}
