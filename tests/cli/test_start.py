"""What the command loads before it gets to work."""

import subprocess
import sys

import jostle

HEAVY = ["numba", "pydantic", "scipy", "PIL", "matplotlib", "jinja2", "chardet", "av", "uvicorn"]

WATCHED = """
import atexit, sys
atexit.register(lambda: print("loaded:", *sorted(set(sys.modules) & {%s})))
from jostle._cli.main import main
main()
"""


def run(arguments, watched):
    command = [sys.executable, "-c", WATCHED % ", ".join(map(repr, watched)), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def test_help_loads_no_arrays():
    assert run(["retarget", "--help"], ["numpy", "llvmlite"]).stdout.endswith("loaded:\n")


def test_a_name_that_the_code_page_lacks_is_still_printed(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # as a pipe has on Windows
    jostle.save(jostle.load("builtin:clap"), tmp_path / "拍手.bvh")
    assert r"\u62cd\u624b.bvh" in run(["inspect", tmp_path / "拍手.bvh"], ["numba"]).stdout


def test_charts_pages_and_decoding_load_their_libraries_only_when_used():
    script = (
        "import sys, jostle._api.push_report, jostle._motion.reaction_library.chart, "
        "jostle._show.viewer.serve, "
        "jostle._show.viewer.page, jostle._apps.study.analysis.page, jostle._io.spreadsheet; "
        "print(*sorted({'matplotlib', 'jinja2', 'chardet', 'uvicorn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def test_a_warm_retarget_loads_nothing_slow(tmp_path):
    motion, body = tmp_path / "clap.bvh", tmp_path / "heavy.glb"
    jostle.save(jostle.load("builtin:clap"), motion)
    jostle.save(jostle.load("builtin:heavy"), body)
    arguments = ["retarget", motion, body, "--end", "0.5", "-o"]
    run([*arguments, tmp_path / "first.glb"], ["numba"])
    second = run([*arguments, tmp_path / "second.glb"], [*HEAVY, "rich", "jostle._cli.batch"])
    assert second.stdout == "loaded:\n"
    assert "first run only" not in second.stderr
    assert (tmp_path / "first.glb").read_bytes() == (tmp_path / "second.glb").read_bytes()


def test_compiling_is_announced_once(tmp_path, monkeypatch):
    monkeypatch.setenv("JOSTLE_CACHE_DIR", str(tmp_path / "cache"))
    arguments = ["retarget", "builtin:clap", "builtin:thin", "--method", "direct"]
    cold = run([*arguments, "-o", tmp_path / "out.glb"], ["numba"])
    assert cold.stderr.count("first run only") == 1
    assert len(list((tmp_path / "cache").glob("*.kernel"))) > 1
