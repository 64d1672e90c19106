"""Small studies behind a real server, and participants who talk to it as the page does."""

import http.client
import json
import secrets
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from io import BytesIO, StringIO
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
import yaml

from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.design.manifest import Entry, Manifest, write_manifest
from jostle._apps.study.design.settings import settings_digest
from jostle._apps.study.server.app import study_app
from jostle._apps.study.server.changes import digest
from jostle._apps.study.server.hosting import Options, hosting
from jostle._apps.study.store.tidy import tidy
from jostle._cli.main import main
from jostle._show.serving import listen
from tests.support.servers import running

TOKEN = "the-token-of-these-tests"
FRAMES = 6
YES_NO = {"name": "accepted", "type": "yes_no", "prompt": "Was the timing right?"}
CHECK = {"name": "check_two", "type": "likert", "prompt": "Choose 2.", "correct": 2}
DESIGN = {
    "version": 1,
    "title": "Judging pushes",
    "consent": "You may stop at any time.",
    "factors": {
        "contact": {"levels": ["touching", "apart"], "between": True},
        "offset_ms": {"levels": [-150, 450]},
    },
    "stimuli": {"make": "video", "file": "videos/${contact}_${offset_ms}.mp4"},
    "tasks": [{"name": "timing", "questions": [YES_NO]}],
}
# Of a task that compares three videos, in the order of `COMPARISON`'s questions.
COMPARED_ANSWERS = [[10, 20.5, 30], 2, [2, 3, 1], "Because."]
COMPARISON = {
    "factors": {"method": {"levels": ["copied", "solved", "keyed"]}},
    "stimuli": {"make": "video", "file": "videos/${method}.mp4"},
    "tasks": [
        {
            "name": "comparison",
            "compare": "method",
            "reference": {"label": "Source", "set": {"file": "videos/source.mp4"}},
            "replay": True,
            "questions": [
                {"name": "score", "type": "slider", "prompt": "How faithful?", "step": 0.5},
                {"name": "best", "type": "side_by_side", "prompt": "Which is best?"},
                {"name": "order", "type": "ranking", "prompt": "Put them in order."},
                {"name": "reason", "type": "text", "prompt": "Why?", "required": False},
            ],
        }
    ],
}


@cache
def video(shade):
    """A fifth of a second of one grey."""
    data = BytesIO()
    with av.open(data, "w", format="mp4") as file:
        stream = file.add_stream("libx264", 30, width=64, height=48, pix_fmt="yuv420p")
        picture = np.full((48, 64, 3), shade, np.uint8)
        for _ in range(FRAMES):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        file.mux(stream.encode(None))
    return data.getvalue()


def write_design(folder, **changes):
    (folder / "design.yaml").write_text(yaml.safe_dump(DESIGN | changes, sort_keys=False), "utf-8")
    return open_study(folder)


def make_study(folder, *, draft=False, take=0, **changes):
    """A design with its stimuli in place. Another `take` gives other videos."""
    study = write_design(folder, **changes)
    study.stimuli_folder(draft).mkdir(exist_ok=True)
    entries = {}
    for index, (key, stimulus) in enumerate(stimuli_of(study.design).items()):
        name, settings = f"{digest([key, take])}.mp4", settings_digest(study.design, stimulus)
        (study.stimuli_folder(draft) / name).write_bytes(video(10 * index))
        entries[key] = Entry(
            file=name, settings=settings, width=64, height=48, fps=30, frames=FRAMES
        )
    write_manifest(study, Manifest(draft=draft, stimuli=entries))
    return study


@contextmanager
def serving(study, *, port=0, prefix="", **options):
    """Yields the address, and the running study."""
    with hosting(study, Options(**options)) as hosted:
        app = study_app(hosted, TOKEN, prefix=prefix)
        with running(app, listen(port=port)) as url:
            yield url, hosted


def rows_of(hosted, **where):
    rows = tidy(hosted.store, identities=True).rows
    return [row for row in rows if where.items() <= row.items()]


def call(url, path, body=None, bearer=None, **headers):
    """The status, and JSON or bytes."""
    parts = urlsplit(url)
    if bearer:
        headers["Authorization"] = f"Bearer {bearer}"
    data = body if body is None or isinstance(body, bytes) else json.dumps(body)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", parts.path + path, data, headers)
        response = connection.getresponse()
        content = response.read()
    is_json = response.getheader("Content-Type") == "application/json"
    return response.status, json.loads(content) if is_json else content


class Visitor:
    """One browser."""

    def __init__(self, url, **arrival):
        self.url, self.arrival, self.key, self.state = url, arrival, secrets.token_hex(24), None

    def call(self, path, body=None):
        return call(self.url, path, body, self.key)

    def join(self, consent=True):
        status, reply = self.call("api/join", {"consent": consent, **self.arrival})
        assert status == 200, reply
        self.state = reply["state"]
        return self

    def reply(self, *values, **changes):
        answers = [{"value": value, "rt_ms": 500} for value in values]
        place = {"step": self.state["step"], "edition": self.state["edition"]}
        return place | {"answers": answers} | changes

    def answer(self, *values):
        status, self.state = self.call("api/answer", self.reply(*values))
        assert status == 200, self.state
        return self

    def finish(self):
        """Says yes to everything."""
        while self.state["screens"]:
            self.answer(*[1] * len(self.state["screens"][0]["questions"]))
        return self


def run(*words):
    """`jostle study WORDS`: its exit status, standard output and standard error."""
    out, error = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(error), pytest.raises(SystemExit) as stop:
        main(["study", *map(str, words)])
    return stop.value.code, out.getvalue(), error.getvalue()
