"""Small motions on disk, and the command run in this process."""

import base64
import contextlib
import io
import json
import sys
import time
from dataclasses import replace
from pathlib import Path

import jostle
from jostle._apps.batch import release
from jostle._cli.main import main
from jostle._core.clip import cut
from tests.support.bodies import builtin, clip_of

SAME_RELEASE = (
    "from jostle._apps.batch import release; "
    f"release._code_checksum = lambda _: {release._code_checksum(release._PACKAGE)!r}"
)
"""For other processes to run first, so that saving a source file meanwhile fails no test."""
JOSTLE = (sys.executable, "-c", f"{SAME_RELEASE}; from jostle._cli.main import main; main()")


def write_motion(path, start=0.0, names=("take",)):
    """A second of a clap for each name, on a bare skeleton."""
    clap = builtin("clap")
    clips = {n: cut(clip_of(clap), start + i / 4, start + 1, 20.0) for i, n in enumerate(names)}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    jostle.save(replace(clap, meshes=(), clips=clips, default_clip=None), path)
    return Path(path)


def with_side_file(path):
    """Moves a .gltf's buffer to a .bin beside it."""
    document = json.loads(path.read_text())
    side = path.with_suffix(".bin")
    side.write_bytes(base64.b64decode(document["buffers"][0]["uri"].partition(",")[2]))
    document["buffers"][0]["uri"] = side.name
    path.write_text(json.dumps(document))
    return side


def command(line):
    """The exit status, standard output and standard error."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main(line.split())
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


def batch(words):
    """The exit status and the JSON object."""
    status, out, err = command(f"batch {words} --json")
    assert out, err
    return status, json.loads(out)


def results_in(folder):
    """Every file but the summaries and the state, with its bytes."""
    paths = (p for p in Path(folder).glob("*/**/*") if ".jostle-batch" not in p.parts)
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if p.is_file()}


def wait_for(condition, seconds=300):
    """Long enough for a first compile on a busy machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value
