"""The list of real files, their download from a loopback server, and the suite without them."""

import hashlib
import json
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import jostle
from benchmarks import download, suite
from benchmarks.data import Listed, listed, real
from benchmarks.quality import cases
from benchmarks.quality.inputs import inputs_in
from tests.support.bodies import joints

CONTENT = b"a body" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
BODY = Listed("characters/a.glb", "copy", "o/r", "my art/a.glb", "b10b", SHA256, "-", "CC0", "-")
TAKE = replace(BODY, name="motions/a.bvh", origin="converted", path="a.fbx")
NEWEST, BY_CONTENT = "/o/r/HEAD/my%20art/a.glb", "/repos/o/r/git/blobs/b10b"


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Downloads files from a server of pages. Gives the status, and what the folder then holds."""

    def run(files, pages, *, cut=0):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                page = pages.get(self.path, b"")
                self.send_response(200 if page else 404)
                self.send_header("Content-Length", str(len(page)))
                self.end_headers()
                self.wfile.write(page[: len(page) - cut])

        monkeypatch.setattr(download, "listed", lambda: {file.name: file for file in files})
        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            mirror = f"http://127.0.0.1:{server.server_port}"
            try:
                status = download.main(["--data", str(tmp_path), "--mirror", mirror])
            finally:
                server.shutdown()
        return status, {path.name: path.read_bytes() for path in tmp_path.glob("*/*")}

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return run


def test_a_file_is_downloaded_once(fetch):
    assert fetch([BODY], {NEWEST: CONTENT}) == (0, {"a.glb": CONTENT})
    assert fetch([BODY], {}) == (0, {"a.glb": CONTENT})


@pytest.mark.parametrize("newest", [b"", b"changed since"])
def test_a_file_that_its_source_has_lost_or_changed_is_found_by_content(fetch, newest):
    assert fetch([BODY], {NEWEST: newest, BY_CONTENT: CONTENT}) == (0, {"a.glb": CONTENT})


def test_a_wrong_or_broken_off_file_is_not_written(fetch, capsys):
    assert fetch([BODY], {NEWEST: b"wrong", BY_CONTENT: b"wrong"}) == (1, {})
    assert "has another hash" in capsys.readouterr().err
    assert fetch([BODY], {NEWEST: CONTENT}, cut=10) == (1, {})


def test_a_failure_does_not_stop_the_rest(fetch):
    pages = {"/o/r/HEAD/a.fbx": b"no FBX", NEWEST: CONTENT}
    assert fetch([TAKE, BODY], pages) == (1, {"a.glb": CONTENT})


def test_a_file_of_the_users_is_left_alone(fetch, tmp_path):
    (tmp_path / "characters").mkdir()
    (tmp_path / BODY.name).write_bytes(b"mine")
    assert fetch([BODY], {NEWEST: CONTENT}) == (1, {"a.glb": b"mine"})


def test_a_file_that_was_made_is_said_to_be_out_of_reach(fetch, capsys):
    assert fetch([replace(BODY, origin="made")], {NEWEST: CONTENT}) == (0, {})
    assert "1 not to be had" in capsys.readouterr().out


def test_a_take_converted_again_is_the_same_motion(fetch, data, tmp_path):
    fbx = (data / "formats/cmu_18_01_ascii_fbx6.fbx").read_bytes()
    assert fetch([TAKE], {"/o/r/HEAD/a.fbx": fbx})[0] == 0
    ours, theirs = map(jostle.load, (tmp_path / TAKE.name, real(data, "motions/cmu_18_01_*_a.bvh")))
    for role in ("head", "rightHand", "leftFoot"):
        assert np.abs(joints(ours, role) - joints(theirs, role)).max() < 1e-5


def test_every_listed_file_has_a_hash_a_licence_and_a_source_or_recipe():
    for file in listed().values():
        assert re.fullmatch("[0-9a-f]{64}", file.sha256)
        assert "-" not in (file.credit, file.licence)
        needs = {"copy": file.blob, "converted": file.path, "made": file.recipe}
        assert needs[file.origin] != "-"


def test_the_real_files_are_the_listed_ones(data):
    assert [name for name, file in listed().items() if not file.is_in(data)] == []
    assert inputs_in(data, held_out=False).departures == ()
    assert inputs_in(data, held_out=True).departures == ()


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("m2m_male", "benchmarks.download"), ("m2m_male_draco", "cannot be downloaded")],
)
def test_a_benchmark_without_its_file_says_what_to_do(tmp_path, capsys, name, remedy):
    with pytest.raises(SystemExit, match="2"):
        real(tmp_path, f"*/{name}.glb")
    assert remedy in capsys.readouterr().err


def test_a_built_in_stands_in_for_a_body_that_cannot_be_downloaded(tmp_path, capsys):
    body = jostle.load(real(tmp_path, "characters/makehuman_child.glb"))
    child = jostle.load("builtin:child")
    ours, theirs = (max(mesh.positions[:, 1].max() for mesh in c.meshes) for c in (body, child))
    assert ours == pytest.approx(theirs, abs=1e-4)
    assert "builtin:child stands in" in capsys.readouterr().err


def test_the_suite_uses_the_real_files_that_it_has(tmp_path):
    stylised = [body for body in cases.BODIES if body.group == "stylised"]
    names = [f"characters/{file}" for file in (cases.SOURCE_BODY, *(b.file for b in stylised))]
    for name in (*names, f"motions/{cases.TAKES[0].file}"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    inputs = inputs_in(tmp_path, held_out=False)
    assert inputs.takes == cases.TAKES[:1]
    assert inputs.bodies == (*stylised, *cases.BUILTIN_BODIES[:4])
    assert [text.split()[0] for text in inputs.departures] == ["7", "built-in", "5"]


def test_the_suite_runs_on_built_ins_and_says_so(tmp_path, capsys):
    options = "--bodies heavy --takes belly --methods direct contact --no-repeats"
    options += " --rate 2 --json --data"
    assert suite.main([*options.split(), str(tmp_path / "none")]) == 0
    out, err = capsys.readouterr()
    assert "NOT the published figures" in err
    report = json.loads(out)
    assert len(report["departures"]) == 2
    kept = {(r["given"], r["method"]): r["measures"]["touches_kept"] for r in report["rows"]}
    assert len(kept) == 4
    assert kept["skinned", "direct"] < 0.6 < 0.9 <= kept["skinned", "contact"]
