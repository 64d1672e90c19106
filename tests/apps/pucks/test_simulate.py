import json

import pytest

from jostle import JostleError, pucks
from jostle._apps.pucks.replay_file import read_replay
from jostle._cli.main import main


@pytest.fixture
def simulate(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(["pucks", "simulate", *map(str, words)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_json_holds_each_match_and_jobs_change_nothing(simulate, tmp_path):
    words = ("--matches", 2, "--seed", 4, "--length", 20, "--team-size", 2, "--json")
    code, out, _ = simulate(*words, "--replays", tmp_path / "new")
    matches = json.loads(out)["matches"]
    assert code == 0
    assert [match["seed"] for match in matches] == [4, 5]
    for match in matches:
        replay = read_replay(match.pop("replay"))
        assert list(replay.score_at(replay.duration_s)) == match["score"]
    assert json.loads(simulate(*words, "--jobs", 2)[1])["matches"] == matches


def test_the_report_names_both_sides(simulate):
    code, out, _ = simulate("--length", 5, "--opponents", "chasers", "--personalities", "Anxious")
    assert code == 0
    assert "Blue (chasers)" in out
    assert "The ball stayed in." in out


def test_the_scene_is_written_in_each_condition(simulate, tmp_path):
    assert simulate("--scene", "-o", tmp_path)[0] == 0
    conditions = {path.name: read_replay(path).condition for path in tmp_path.iterdir()}
    assert conditions == {f"scene-{c}.pucks": c for c in ("full", "reaction", "none", "random")}


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("--matches 0", "from 1 to"),
        ("--team-size 4", "give 2 or 3"),
        ("--length nan", "1 to 3600 seconds"),
        ("--seed -1", "0 or more"),
        ("--jobs 0", "1 or more"),
        ("--opponents robots", "agents, silent, chasers"),
        ("--personalities steady,steady", "give 1 for all"),
        ("--personalities grumpy", "steady, stubborn"),
        ("--condition classic", "full, reaction, none, random"),
        ("--scene --matches 3", "leave out"),
    ],
)
def test_bad_options_say_what_would_do(simulate, words, remedy):
    code, out, err = simulate(*words.split())
    assert (code, out) == (2, "")
    assert remedy in err


def test_a_file_in_place_of_the_folder_is_kept(simulate, tmp_path):
    (tmp_path / "mine").write_bytes(b"kept")
    assert simulate("-o", tmp_path / "mine")[0] == 2
    assert (tmp_path / "mine").read_bytes() == b"kept"


def test_a_program_gets_the_matches_and_their_replays(tmp_path):
    shares = []
    played = pucks.simulate(2, seed=4, length=2, replays=str(tmp_path), progress=shares.append)
    assert [each.seed for each in played.matches] == [4, 5]
    assert shares == [0.5, 1]
    assert {each.replay for each in played.matches} == set(map(str, tmp_path.iterdir()))
    assert str(played).startswith("seed 4: Red ")
    with pytest.raises(JostleError, match="matches=0 is out of range"):
        pucks.simulate(0)
