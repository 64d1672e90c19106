"""Situations set up on the pitch, and what agents and a person then say and do."""

from random import Random

import pytest

from jostle import JostleError
from jostle._apps.pucks import chances
from jostle._apps.pucks.bodies import Puck
from jostle._apps.pucks.match import Match
from jostle._apps.pucks.person import Input
from jostle._apps.pucks.pitch import POST_Y
from jostle._apps.pucks.settings import Settings


def situation(places, holder, frozen=(2, 3), **settings):
    """Two a side. Frozen pucks stand where they are put."""
    match = Match(Settings(team_size=2, **settings))
    match.physics.arrange(places, [1, 1, -1, -1], places[holder] + (0.85 if holder < 2 else -0.85))
    match.referee.phase = "play"
    match.events.clear()
    for index in frozen:
        match.physics.pucks[index].stumble_until_s = 1e9
        match.physics.pucks[index].no_touch_until_s = 1e9
    match.physics.step(match._commands)
    return match


def play(match, seconds, controls=None, until=None):
    before = len(match.events)
    for _ in range(round(seconds * 60)):
        match.step(controls)
        if until and any(until in event.text for event in match.events[before:]):
            break
    return [event.text for event in match.events[before:]]


def put(match, index, place):
    match.physics._bodies[index].position = place.real, place.imag


def test_a_pass_is_announced_agreed_and_made():
    match = situation([-4 - 4j, 3 + 2j, 0.5 - 7j, -10 + 5j], 0)
    words = play(match, 2, until="passed")
    assert [w for w in words if "called" not in w][:3] == [
        "Tom pointed to Tam",
        "Tam agreed",
        "Tom passed to Tam",
    ]


def test_a_pass_is_dropped_when_the_receiver_gets_marked():
    match = situation([-4 - 4j, 3 + 2j, 0.5 - 7j, -10 + 5j], 0)
    assert play(match, 2, until="Tom pointed")[-1] == "Tom pointed to Tam"
    put(match, 3, 2 + 1.2j)
    words = play(match, 0.6, until="dropped")
    assert words[-1] == "Tom dropped the pass"
    assert match.result().counts["passes"] == (0, 0)


def test_a_marked_player_rejects_a_pass_and_points_elsewhere():
    match = situation([-4, 2, 0.5, 10 + 5j], 0, person=True)
    words = play(match, 0.3, Input(aim=(1, 0), passing=True))
    assert words[:2] == ["You pointed to Tam", "Tam said no and pointed elsewhere"]
    tam = match.snapshot().pucks[1]
    assert tam.signal == "reject"
    assert abs(complex(*tam.aim) - complex(*tam.place)) > 2
    assert "You passed to Tam" in play(match, 0.3)


def test_a_defender_reads_a_pointed_shot():
    def jobs(controls, reading=True):
        match = situation([4 + 1j, -8, 7 + 5j, 11.5], 0, (1,), person=True, reading=reading)
        play(match, 0.45, controls)
        return match.physics.pucks[3].place

    assert abs(jobs(Input(aim=(1, -1), shooting=True)) - jobs(Input())) > 0.3
    assert abs(jobs(Input(aim=(1, -1), shooting=True), reading=False) - jobs(Input())) < 0.05


@pytest.mark.parametrize(("personality", "passes"), [("obliging", True), ("stubborn", False)])
def test_a_call_is_weighed_by_personality(personality, passes):
    places = [-5 + 4j, -2 - 1j, 9 + 5j, 12]
    match = situation(places, 1, person=True, personalities=(personality,))
    words = play(match, 1.8, Input(signal="wave"), until="passed")
    answer = "Tam agreed" if passes else "Tam said no and pointed elsewhere"
    assert words[:2] == ["You called for the ball", answer]
    assert ("Tam passed to you" in words) == passes


@pytest.mark.parametrize(("personality", "goes"), [("obliging", True), ("stubborn", False)])
def test_pointing_sends_a_willing_teammate_there(personality, goes):
    match = situation([-2, 2 + 4j, 9 + 5j, 12], 0, person=True, personalities=(personality,))
    play(match, 2.4, Input(signal="point", spot=(0, -5)))
    assert (abs(match.physics.pucks[1].place + 5j) < 1) == goes


def test_an_ignored_call_and_a_miss_bring_anger_and_frustration():
    match = situation([3 - 5j, 8 + 1j, -5, -8], 0, person=True)
    assert "Tam called for the ball" in play(match, 0.5, Input(aim=(-0.3, -1), shooting=True))
    words = play(match, 3, Input(aim=(-0.3, -1)), until="angry")
    assert words[-1] == "Tam got angry with you"
    assert [puck.emotion for puck in match.snapshot().pucks[:2]] == ["frustration", "anger"]


def test_an_aimed_shot_finds_its_corner_and_a_goal_brings_joy():
    match = situation([7, 0 + 5j, -5, -8], 0, person=True)
    play(match, 0.5, Input(aim=(1, 1), shooting=True))
    shown = match.snapshot()
    assert shown.power > 0.9
    assert 0.5 < shown.target[1] < POST_Y
    assert "You scored: Red 1, Blue 0" in play(match, 1, Input(aim=(1, 1)))
    assert [p.emotion for p in match.snapshot().pucks] == ["joy"] * 2 + ["frustration"] * 2


def test_a_tap_kicks_within_a_fifth_of_a_second_and_tackling_calls_a_kick_off():
    match = situation([-4, 2 + 3j, -8, -10], 0, person=True)
    play(match, 0.2, Input(passing=True))
    play(match, 0.1, Input(passing=True, tackling=True))
    assert not any("passed" in words for words in play(match, 0.5))
    play(match, 1 / 60, Input(passing=True))
    assert "You passed to Tam" in play(match, 0.18)


@pytest.mark.parametrize("opponents", ["agents", "chasers"])
def test_any_mashing_of_buttons_leaves_the_match_sound(opponents):
    match, random = Match(Settings(2, 60, 3, sides=("agents", opponents), person=True)), Random(4)
    while not match.over:
        gap = match.physics.ball.place - match.physics.pucks[0].place
        signal = random.choice([None] * 6 + ["point", "wave", "reject", "thumbs_up"])
        buttons = (random.random() < 0.3 for _ in range(3))
        aim = random.uniform(-1, 1), random.uniform(-1, 1)
        play(
            match,
            random.choice([1, 2, 9, 20]) / 60,
            Input((gap.real, gap.imag), aim, *buttons, signal),
        )
    play(match, 3)
    assert match.result().steps_off_pitch == 0
    assert sum(e.kind in ("pass", "shot") and e.player == 0 for e in match.events) > 0
    assert not match.ground.world.acts


@pytest.mark.parametrize(
    "bad", [{"move": (float("nan"), 0)}, {"aim": "up"}, {"spot": (1,)}, {"signal": "shrug"}]
)
def test_bad_input_is_refused(bad):
    with pytest.raises(JostleError):
        Input(**bad)


def test_a_teammate_waits_for_a_person_and_is_shaken_by_an_objection():
    match = situation([-2 + 3j, -8 - 2j, -3 - 4j, 12], 1, person=True)
    assert play(match, 3, until="pointed")[-1] == "Tam pointed to you"
    assert play(match, 0.5) == []
    sure = match.snapshot().pucks[1].confidence
    play(match, 0.2, Input(signal="reject"))
    assert match.snapshot().pucks[1].confidence < sure - 0.1


def test_the_level_slows_a_persons_rivals_only():
    def top_speeds(**settings):
        match, speeds = Match(Settings(level="easy", **settings)), []
        for _ in range(120):
            match.step()
            speeds.append(abs(match.physics.pucks[3].velocity))
        return sorted(speeds)[-20]

    assert top_speeds(person=True) < 0.75 * top_speeds()


@pytest.mark.parametrize(("personality", "drops"), [("obliging", True), ("stubborn", False)])
def test_a_persons_rejection_stops_a_sure_kick_of_an_obliging_teammate(personality, drops):
    places = [1 + 2j, -8 - 4j, -10 + 6j, 12]
    match = situation(places, 1, person=True, personalities=(personality,))
    assert play(match, 3, until="pointed")[-1] == "Tam pointed to you"
    play(match, 0.3)
    assert ("Tam dropped the pass" in play(match, 0.5, Input(signal="reject"))) == drops


def test_a_free_pass_into_ones_own_corner_is_worth_less_than_nothing():
    assert chances.best_pass(-5 + 0j, Puck(1, 0, -11 + 4j), []).worth < 0


@pytest.mark.parametrize(("leader", "stays_back"), [(0, True), (None, False)])
def test_one_of_two_stays_back_while_they_lead(leader, stays_back):
    match = situation([0j, -3 + 3j, 9 + 5j, 12], 0, person=True)
    match.ground.leader = leader
    play(match, 1.5)
    assert (match.physics.pucks[1].place.real < -3) == stays_back
