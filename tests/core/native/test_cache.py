"""The cache on disk, as separate runs of a program meet it."""

import os
import subprocess
import sys
import time
from types import ModuleType

import pytest

from jostle._core.native import store
from jostle._core.native.stamp import stamp

HELPERS = """
import numpy as np
from jostle._core.compiled import routine
GAINS = np.array([1.0, 2.0])
OFFSET = 1
@routine
def shifted(x):
    return x + OFFSET
def plain_python():
    return "unused"
"""
PROGRAM = """
import sys
import helpers
from helpers import shifted
from jostle._core import compiled, native
@getattr(compiled, sys.argv[1])
def loop(x):
    return shifted(x) * helpers.GAINS[1]
compiles = []
native.on_compile.append(lambda: compiles.append(1))
print(loop(3.0), "compiled" if compiles else "numba" if "numba" in sys.modules else "native")
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "program.py").write_text(PROGRAM)

    def started(decorator="realtime", **variables):
        variables = {**os.environ, store.FOLDER_VARIABLE: str(tmp_path / "cache"), **variables}
        command = [sys.executable, "-B", tmp_path / "program.py", decorator]
        return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)

    return started


def said(process):
    return process.communicate()[0].strip()


def test_the_life_of_an_entry(start, tmp_path):
    together = [start(), start()]
    assert [said(process).split()[0] for process in together] == ["8.0", "8.0"]
    (file,) = (tmp_path / "cache").iterdir()
    assert said(start()) == "8.0 native"

    data = file.read_bytes()
    file.write_bytes(data[:-200] + bytes([data[-200] ^ 1]) + data[-199:])
    assert said(start()) == "8.0 compiled"
    assert said(start()) == "8.0 native"

    (tmp_path / "helpers.py").write_text(HELPERS.replace("OFFSET = 1", "OFFSET = 2"))
    assert said(start()) == "10.0 compiled"


def test_numbas_cache_follows_other_files_and_survives_damage(start, tmp_path):
    assert said(start("kernel")) == "8.0 compiled"
    assert said(start("kernel")) == "8.0 numba"
    (tmp_path / "helpers.py").write_text(HELPERS.replace("x + OFFSET", "x - OFFSET"))
    assert said(start("kernel")) == "4.0 compiled"
    (index,) = (tmp_path / "cache").rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert said(start("kernel")) == "4.0 compiled"


def test_the_switch_to_numba(start, tmp_path):
    assert said(start(JOSTLE_USE_NUMBA="1")) == "8.0 compiled"
    assert not list((tmp_path / "cache").glob("*.kernel"))


def stamp_with(helpers_text):
    helpers = ModuleType("helpers")
    exec(helpers_text.replace("@routine", ""), vars(helpers))
    space = {"__name__": "program", "helpers": helpers, "shifted": helpers.shifted}
    exec("def loop(x):\n    return shifted(x) * helpers.GAINS[1]", space)
    return stamp(space["loop"])


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("x + OFFSET", "x * OFFSET", True),
        ("OFFSET = 1", "OFFSET = 1.0", True),
        ("2.0]", "2.0000000001]", True),
        ("2.0])", "2.0], dtype='f4')", True),
        ("(x):", "(x=0):", True),
        ("unused", "edited", False),
        ("GAINS =", "# A comment, which moves every line.\nGAINS =", False),
        ("OFFSET = 1", "OFFSET = len('a')", False),
    ],
)
def test_only_what_numba_sees_changes_the_stamp(old, new, matters):
    assert old in HELPERS
    assert (stamp_with(HELPERS) != stamp_with(HELPERS.replace(old, new))) == matters


KEY, CODE = store.Key("module.loop", "stamp0", "variant"), store.Code(b"im\nage", "loop", "d")


def test_a_cut_file_reads_as_absent(tmp_path, monkeypatch):
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path))
    store.write(KEY, CODE)
    assert store.read(KEY) == CODE
    data = (tmp_path / KEY.file_name).read_bytes()
    for end in range(len(data)):
        (tmp_path / KEY.file_name).write_bytes(data[:end])
        assert store.read(KEY) is None


def test_the_users_folder_serves_where_the_packages_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.delenv(store.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(store, "_BESIDE_PACKAGE", tmp_path / "file" / "kernels")
    monkeypatch.setattr(store, "user_cache", lambda: tmp_path / "file")
    store.write(KEY, CODE)
    assert store.read(KEY) is None
    monkeypatch.setattr(store, "user_cache", lambda: tmp_path)
    store.write(KEY, CODE)
    assert store.read(KEY) == CODE
    assert (tmp_path / "jostle" / "kernels" / KEY.file_name).is_file()


def test_old_code_and_abandoned_drafts_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path))
    other, keys = KEY._replace(kernel="module.loop2"), []
    store.write(other, CODE)
    (tmp_path / "a.kernel-draft").touch()
    os.utime(tmp_path / "a.kernel-draft", (0, 0))
    for number in range(8):
        keys.append(KEY._replace(stamp=f"stamp{number}"))
        store.write(keys[-1], CODE)
        os.utime(tmp_path / keys[-1].file_name, (time.time() - 100 + number,) * 2)
    assert {path.name for path in tmp_path.iterdir()} == {k.file_name for k in [other, *keys[3:]]}
