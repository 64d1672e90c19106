import re
import runpy
from pathlib import Path

import pytest

import jostle

ROOT = Path(__file__).parents[1]
PRINTS = {
    "a_new_action.py": r"wag_finger(?s:.*)cancelled(?s:.*)stubborn(?s:.*)Teacher feels anger",
    "first_retarget.py": r"hand on torso, kept: True",
    "clip_library.py": r"clips: clap, head_scratch, walk",
    "live_agents.py": r"Ann shove: cancelled(?s:.*)You knock_down: resolution",
    "stage_a_push.py": r"reaction is -?\d ms late; 8\d% accept",
    "wrinkle_a_walk.py": r"wrinkle_left_knee_back: 0\.\d\d",
    "edit_a_touch.py": r"kept: the hands are 0\.\d cm apart\n.*ignored: the hands are [1-9]",
}


def _played(window):
    """In place of a page. tests/show/viewer/test_window.py has one."""
    done = {20: {"pressed": {"Object"}}, 40: {"clicked": "Bo", "shift": True}}
    for frame in range(20 * 10):
        yield jostle.Controls(1 / 20, **done.get(frame, {}))


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_the_example_runs(example, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [str(example), str(tmp_path)])
    monkeypatch.setattr("jostle.Window.frames", _played)
    monkeypatch.setattr("jostle._apps.live.window.open_in_browser", print)
    runpy.run_path(str(example))
    assert re.search(PRINTS[example.name], capsys.readouterr().out)
    if ".glb" in example.read_text("utf-8"):
        (written,) = tmp_path.glob("*.glb")
        assert jostle.load(written).clips


def test_the_readmes_python_runs(tmp_path, monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert jostle.load("out.glb").clips
