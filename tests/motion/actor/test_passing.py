import math

import pytest

import jostle


@pytest.mark.parametrize("theirs", [None, (0, 0, -2)], ids=["standing", "head on"])
def test_it_goes_round_another_and_arrives(theirs):
    body, goal = jostle.body(), (0, 0, 3)
    pair = [jostle.Actor(body, at=(0, 0, -2)), jostle.Actor(body, at=(0, 0, 1), heading_deg=180)]
    activities = [jostle.Activity(go_to=each, avoid=pair) for each in (goal, theirs)]
    gaps = []
    for _ in range(7 * 30):
        jostle.step_all(pair, activities, 1 / 30, threads=1)
        gaps.append(math.dist(pair[0].place, pair[1].place))
    assert min(gaps) > 0.6
    assert math.dist(pair[0].place, goal) < 0.1


def test_it_stops_short_of_a_goal_that_is_taken():
    actor = jostle.Actor(jostle.body())
    for _ in range(5 * 30):
        actor.step(1 / 30, jostle.Activity(go_to=(0, 0, 2), avoid=[(0.1, 0, 2)]))
    assert 0.6 < math.dist(actor.place, (0.1, 0, 2)) < 1.0
    assert math.hypot(*actor.velocity) < 0.05


def test_one_who_stands_makes_way_without_turning():
    actor = jostle.Actor(jostle.body())
    for _ in range(3 * 30):
        actor.step(1 / 30, jostle.Activity(avoid=[(0.2, 0, 0)]))
    assert -0.7 < actor.place[0] < -0.3
    assert abs(actor.heading_deg) < 10
