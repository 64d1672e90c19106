"""Whatever a native reader does, the caller gets a value or our error."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest

from jostle._core.errors import FormatError, JostleWarning, warn
from jostle._io.child_process import in_child
from jostle._io.limits import check_limit


def test_arrays_come_back_whole_and_writable():
    found = in_child(np.arange, 1_000_000, place="a.fbx")
    assert np.array_equal(found, np.arange(1_000_000))
    assert found.flags.writeable


def test_what_the_child_prints_is_not_its_answer():
    assert in_child(os.write, 1, b"noise", place="a.fbx") == 5


def test_our_errors_and_warnings_arrive_as_they_are():
    with pytest.raises(FormatError, match=r"^b\.fbx: 3 joints is over the limit of 2;"):
        in_child(check_limit, "b.fbx", 3, 2, "joints", place="a.fbx")
    with pytest.warns(JostleWarning, match="^mended$"):
        in_child(warn, "mended", place="a.fbx")


@pytest.mark.parametrize(
    ("call", "options", "cause"),
    [
        ((os.abort,), {}, "crashed"),
        ((os._exit, 0), {}, "crashed"),
        ((time.sleep, 60), {"timeout_s": 0.5}, "had not finished after 0.5 s"),
        ((int, "x"), {}, "ValueError"),
        pytest.param(
            (bytearray, 2**31),
            {"memory_bytes": 2**30},
            "out of memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limit"),
        ),
    ],
)
def test_a_failure_is_a_format_error(call, options, cause):
    with pytest.raises(FormatError, match=rf"^a\.fbx: .*{cause}.*export it again$"):
        in_child(*call, place="a.fbx", **options)


def test_a_daemonic_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing\n"
        "from jostle._io.child_process import in_child\n"
        "multiprocessing.current_process().daemon = True\n"
        "print('ran', in_child(abs, -2, place='a'))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "ran 2\n"
