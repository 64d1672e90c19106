import cmath
from random import Random

import pytest

from jostle._apps.pucks import bodies
from jostle._apps.pucks.bodies import Ball, Command, Kick
from jostle._apps.pucks.physics import Physics
from jostle._apps.pucks.pitch import END_X, on_pitch
from jostle._apps.pucks.rules import Referee
from jostle._apps.pucks.tally import Tally


def table(*places, ball, teams=(0, 1), headings=(1, -1)):
    physics = Physics(teams[: len(places)], Random(1))
    physics.arrange(places, headings[: len(places)], ball)
    return physics, [Command() for _ in places]


def run(physics, commands, seconds):
    return [c.kind for _ in range(round(seconds * 60)) for c in physics.step(commands)]


def test_a_puck_reaches_top_speed_and_stops_within_a_quarter_of_a_second():
    physics, commands = table(-5, ball=5j)
    commands[0].move = 30
    run(physics, commands, 0.25)
    assert physics.pucks[0].velocity == pytest.approx(bodies.TOP_SPEED)
    commands[0].move = 0
    run(physics, commands, 0.25)
    assert physics.pucks[0].velocity == 0


def test_the_ball_stays_close_through_sharp_turns():
    physics, commands = table(0, ball=0.9)
    random, (puck,) = Random(2), physics.pucks
    for _ in range(25):
        commands[0].move = cmath.rect(1, random.uniform(0, 7)) - puck.place / 8
        assert "spill" not in run(physics, commands, 0.3)
        assert abs(physics.ball.place - puck.place) == pytest.approx(0.85, abs=0.2)
    assert physics.ball.holder is puck


def test_neither_shots_nor_scrums_put_the_ball_through_the_boards():
    for degrees in range(0, 360, 13):
        way = cmath.rect(1, cmath.pi * degrees / 180)
        physics, commands = table(0, -1.2 * way, ball=0.9 * way, headings=(way, way))
        run(physics, commands, 0.05)
        if degrees % 2:
            commands[0].kick = Kick("shot", 0, 30 * way, 1000)
        commands[0].move = commands[1].move = way
        for _ in range(220):
            commands[1].tackle = way
            physics.step(commands)
            assert on_pitch(physics.ball.place), degrees


def test_the_forecast_of_a_rolling_ball_is_where_it_goes():
    physics, commands = table(-10, ball=0)
    physics.ball.velocity = 5 + 11j
    expected = dict(bodies.ball_path(physics.ball))[1.5]
    run(physics, commands, 1.5)
    assert physics.ball.velocity.imag < 0
    assert abs(physics.ball.place - expected) < 0.3


def test_a_tackle_from_the_front_wins_the_ball():
    physics, commands = table(0, 3, ball=0.9)
    run(physics, commands, 0.1)
    commands[1].tackle = -1
    assert run(physics, commands, 0.3) == ["lunge", "tackle"]
    assert physics.ball.holder is physics.pucks[1]


def test_a_tackle_from_behind_fails_and_costs_speed():
    physics, commands = table(0, -2.5, ball=0.9)
    run(physics, commands, 0.1)
    commands[1].tackle, commands[1].move = 1, 1j
    assert run(physics, commands, 0.7) == ["lunge", "whiff"]
    assert physics.ball.holder is physics.pucks[0]
    assert abs(physics.pucks[1].velocity) == pytest.approx(bodies.TOP_SPEED / 4)
    commands[1].tackle = 1
    assert run(physics, commands, 0.1) == []


@pytest.mark.parametrize(
    ("keeper", "target", "fate"),
    [(5j, END_X, "goal"), (11, END_X, "saved"), (5j, END_X + 4j, "miss")],
)
def test_the_referee_tells_what_became_of_a_shot(keeper, target, fate):
    physics, commands = table(7, keeper, ball=7.9)
    referee = Referee(physics, 60, 0, Random(0))
    referee.phase = "play"
    kinds = []
    for step in range(100):
        if step == 3:
            commands[0].kick = Kick("shot", 0, target, bodies.SHOT_SPEED)
        kinds += [h.kind for h in referee.watch(physics.step(commands, referee.phase == "play"))]
    assert kinds == ["shot", fate]
    assert referee.score == [fate == "goal", 0]
    assert (referee.clock_s > 59) == (fate == "goal")


def test_the_measures_notice_a_ball_that_fidgets_and_one_that_leaves():
    tally = Tally()
    for step in range(12 * 60):
        tally.watch(Ball(cmath.rect(1.4, step / 10), holder=bodies.Puck(0, 0)), True)
    tally.watch(Ball(12.9 + 7.9j), True)
    result = tally.result(0, [0, 0], 12)
    assert result.longest_stall_s == pytest.approx(12, abs=0.2)
    assert result.steps_off_pitch == 1
