"""What `jostle.push` promises."""

from dataclasses import fields
from pathlib import Path

import jostle
from jostle import push

PAGE = (Path(__file__).parents[3] / "docs" / "push.md").read_text(encoding="utf-8")


def test_the_public_names_are_pinned():
    classes = {"Analysis", "Fixed", "Judgement", "LibraryReaction", "ReactionLibrary"}
    classes |= {"Match", "Reactor", "Shove"}
    functions = {"act", "react", "pair", "fix", "analyse", "judge", "load_model"}
    functions |= {"report", "coverage"}
    assert set(push.__all__) == classes | functions | {"index_reactions", "load_reactions"}
    assert all(callable(getattr(push, name)) for name in push.__all__)


def test_the_promised_fields_exist():
    promised = {
        "Analysis": "found impulse_ns level direction_deg start_s end_s doubtful period target"
        " pusher mass_kg notes",
        "Judgement": "pusher target timing_ms level_mismatch angle_deg timing_share force_share"
        " angle_share contact pusher_level level_estimated advice",
        "Match": "chosen reason force_share angle_share reaction level_mismatch angle_deg"
        " clip_share",
        "Fixed": "scene before replaced",
        "ReactionLibrary": "reactions left_out pick extra_takes save",
        "LibraryReaction": "file clip level direction_deg start_s end_s impulse_ns kind cut_short",
    }
    for name, members in promised.items():
        kind = getattr(push, name)
        assert set(members.split()) <= {each.name for each in fields(kind)} | set(dir(kind)), name


def test_the_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(PAGE.split("```python")[1].split("```")[0], {})
    assert "ms late" in capsys.readouterr().out
    assert abs(push.judge(jostle.load_scene("shove.glb")).timing_ms) < 25


def test_a_program_gets_the_reports_and_plots_of_the_commands(tmp_path):
    pushed = push.react(jostle.load("builtin:average"), level=3, direction_deg=90)
    told = push.report(push.analyse(pushed), plot=tmp_path / "push.svg")
    assert abs(told.level - 3) < 0.3
    assert "from its right" in str(told)
    assert "<svg" in (tmp_path / "push.svg").read_text("utf-8")
    jostle.save(pushed, tmp_path / "hit.bvh")
    found = push.coverage(push.index_reactions(tmp_path), within_deg=45)
    assert abs(found.covered - 3 / 5 * 90 / 360) < 0.01  # three levels of five, a quarter turn
    assert f"cover the rest: {len(found.extra_takes)}" in str(found)
