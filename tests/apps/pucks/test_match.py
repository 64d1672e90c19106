from dataclasses import replace

import numpy as np
import pytest

from jostle._apps.pucks.bodies import Ball, Puck
from jostle._apps.pucks.chances import lane
from jostle._apps.pucks.chaser import Chaser
from jostle._apps.pucks.match import Match
from jostle._apps.pucks.scene import BUILTINS, paper_scene
from jostle._apps.pucks.settings import CONDITIONS, Settings
from jostle._apps.pucks.simulate import play


@pytest.mark.parametrize("size", [2, 3])
def test_a_match_is_football(size):
    result, _ = play(Settings(size, seed=1))
    assert result.steps_off_pitch == 0
    assert result.longest_stall_s < 10
    assert sum(result.score) > 0
    counts = {name: sum(pair) for name, pair in result.counts.items()}
    # With one marker fewer, a whole match can go by without a rejection.
    assert all(count for name, count in counts.items() if size == 3 or name != "rejections")
    assert counts["dropped"] < counts["announced"] / 3
    assert 0.6 < counts["passes_completed"] / counts["passes"] < 0.95
    assert result.emotions["joy"] >= size * sum(result.score) - size


def test_a_seed_repeats_exactly_and_recording_changes_nothing():
    settings = Settings(length_s=15, seed=5)
    result, data = play(settings, replay=True)
    assert play(settings, replay=True) == (result, data)
    assert play(settings)[0] == result
    assert play(replace(settings, seed=7))[0].possession_s != result.possession_s


@pytest.mark.parametrize("side", [0, 1])
def test_agents_beat_chasers_who_do_shoot(side):
    sides = ("chasers", "agents") if side else ("agents", "chasers")
    result, _ = play(Settings(length_s=120, seed=2, sides=sides))
    assert result.score[side] > result.score[1 - side]
    assert result.counts["shots"][1 - side] > 3


def test_a_silent_team_passes_without_a_signal():
    counts = play(Settings(length_s=40, sides=("agents", "silent")))[0].counts
    assert counts["passes"][1] > 3
    for name in ("announced", "agreed", "calls"):
        assert counts[name][0] > 0 == counts[name][1]
    assert counts["rejections"][1] == 0


def test_switching_the_condition_changes_what_shows_and_not_the_play():
    plain, switched = Match(Settings()), Match(Settings())
    for condition in CONDITIONS:
        switched.set_condition(condition)
        signals = 0
        for step in range(600):
            plain.step()
            switched.step()
            if step > 200 and step % 5 == 0:
                shown = switched.snapshot()
                assert shown.ball == plain.snapshot().ball
                signals += any(puck.signal for puck in shown.pucks)
        assert bool(signals) == (condition in ("full", "random"))


@pytest.fixture(scope="module")
def scenes():
    return {condition: paper_scene(condition) for condition in BUILTINS.values()}


def test_the_papers_scene_follows_section_4_3_1(scenes):
    scene = scenes["full"]
    assert scene.duration_s == 15
    assert [player.team for player in scene.players] == [0, 0]
    assert (scene.places[:, 0, 1] < scene.places[:, 1, 1]).all()
    assert [event.text for event in scene.events] == [
        "Tom pointed at goal",
        "Tam called for the ball",
        "Tom dropped the shot",
        "Tom pointed to Tam",
        "Tam agreed",
        "Tom passed to Tam",
        "Tam pointed at goal",
        "Tam shot",
        "Tam scored: Red 1, Blue 0",
    ]
    goal_s = scene.events[-1].time_s
    assert {s.player for s in scene.emotions if s.name == "joy" and s.start_s >= goal_s} == {0, 1}


def test_the_scene_is_one_play_shown_four_ways(scenes):
    for scene in (*scenes.values(), paper_scene("random", seed=9)):
        assert np.array_equal(scene.ball, scenes["full"].ball)
        assert np.array_equal(scene.places, scenes["full"].places)
    assert not scenes["reaction"].signals
    assert {span.name for span in scenes["reaction"].emotions} == {"joy"}
    assert not scenes["none"].signals + scenes["none"].emotions
    assert scenes["random"].signals not in ((), scenes["full"].signals)


def test_chasers_pinned_in_their_corner_clear_the_ball_past_each_other():
    places = [-11.5 + 5j, -10.2 + 4.7j, -11.5 + 2.5j, -8 + 4j]
    pucks = [Puck(index, index // 3, place) for index, place in enumerate(places)]
    ball = Ball(places[0], holder=pucks[0])
    chaser = Chaser(pucks[0], pucks, ball)
    for now_s in np.arange(0, 3, 0.1):
        assert chaser.command.kick is None or now_s > 2.5
        ball.taken_s = now_s  # it changes feet too often for any one of them to tire of it
        chaser.think(now_s)
        chaser.act(now_s)
    kick = chaser.command.kick
    clear, at_goal = (lane(kick.start, to, kick.speed, pucks[1:]) for to in (kick.target, 13 + 0j))
    assert clear > 5 * at_goal
    assert kick.target.real > kick.start.real + 5
