"""The papers' scenes, beat for beat, and what the conditions show of them."""

import pytest

from jostle.agents import CONDITIONS, EMOTIONS, SIGNALS, Shown
from tests.agents.stories import beats, soccer, throw


def test_the_throw_follows_3motion():
    events = throw().step(10)
    assert beats(events, "stage", "feel") == [
        ("Bob", "interruptible"),
        ("Bob", "joy"),
        ("Hanna", "happy_for"),
        ("Steve", "fear"),
        ("Bob", "uninterruptible"),
        ("Bob", "confidence"),
        ("Hanna", "excitement"),
        ("Steve", "fear"),
        ("Bob", "resolution"),
        ("Bob", "joy"),
        ("Bob", "follow_through"),
        ("Hanna", "happy_for"),
        ("Steve", "relief"),
        ("Bob", "done"),
        ("Bob", "confidence"),
    ]
    afraid, calmer = (e for e in events if (e.kind, e.name) == ("feel", "fear"))
    assert calmer.change < 0 < afraid.change
    assert calmer.value < afraid.value / 2
    broadcast = {e.name: e.emotion for e in events if e.kind == "stage"}
    stages = ("interruptible", "uninterruptible", "follow_through")
    assert [broadcast[stage] for stage in stages] == ["joy", "confidence", "joy"]


def test_a_miss_surprises_those_who_were_sure_and_saddens_friends():
    after = [e for e in throw(chance=0).step(10) if e.success is False]
    assert beats(after, "feel") == [
        ("Bob", "surprise"),
        ("Bob", "frustration"),
        ("Hanna", "surprise"),
        ("Hanna", "sorry_for"),
        ("Steve", "sorry_for"),
        ("Bob", "relief"),
    ]


def test_the_pass_follows_soccer_pucks():
    events = soccer().step(20)
    told = [(e.agent, e.name, e.target) for e in events if e.kind in ("decide", "signal")]
    assert told == [
        ("Top", "dribble", None),
        ("Top", "shoot", "goal"),
        ("Top", "point", "goal"),
        ("Bottom", "wave", None),
        ("Top", "pass", "Bottom"),
        ("Top", "point", "Bottom"),
        ("Bottom", "thumbs_up", None),
        ("Bottom", "shoot", "goal"),
        ("Bottom", "point", "goal"),
    ]
    felt = beats(events, "feel")
    assert ("Top", "frustration") in felt
    assert [beat for beat in felt if beat[1] == "joy"] == [("Bottom", "joy"), ("Top", "joy")]


def test_a_stubborn_striker_shoots_misses_and_angers_his_teammate():
    events = soccer("stubborn").step(20)
    assert beats(events, "decide") == [("Top", "dribble"), ("Top", "shoot")]
    missed = beats([e for e in events if e.success is False], "feel")
    assert missed == [("Top", "frustration"), ("Bottom", "anger"), ("Top", "frustration")]


def test_the_trace_leads_from_a_cancellation_back_to_the_decision():
    world = soccer()
    (cancelled,) = (e for e in world.step(20) if e.name == "cancelled")
    chain = world.explain(cancelled)
    assert [e.name for e in chain] == ["shoot", "interruptible", "wave", "Bottom", "cancelled"]
    assert str(chain[3]).strip() == (
        "2.60  Top confidence -15 to 45; Bottom's wave is against it, and success is expected"
    )


def _shows(story, condition):
    return [(e.time_s, e.agent, e.name) for e in _run(story, condition) if e.kind == "show"]


def _run(story, condition):
    return story(condition=condition, seed=3).step(30)


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("story", [soccer, lambda **options: throw(None, **options)])
def test_every_condition_tells_the_same_story(story, condition):
    def told(name):
        return [(e.time_s, e.agent, e.name, e.value) for e in _run(story, name) if e.kind != "show"]

    assert told(condition) == told("full")


def test_what_each_condition_shows():
    full = _shows(throw, "full")
    assert len(full) == 10
    assert _shows(throw, "none") == []
    assert _shows(throw, "reaction") == [show for show in full if show[0] >= 3.0]
    assert _shows(throw, "classic") == [(5.0, "Bob", "joy")]

    events = _run(throw, "misguided")
    when = {e.id: e.time_s for e in events}
    lags = [e.time_s - when[e.cause] for e in events if e.kind == "show"]
    assert len(lags) == len(full)
    assert all(1.5 <= lag <= 3.0 for lag in lags)

    random = _shows(soccer, "random")
    assert len(random) == len(_shows(soccer, "full"))
    assert {name for *_, name in random} <= {*SIGNALS, *EMOTIONS}
    assert sorted(s[1:] for s in random) != sorted(s[1:] for s in _shows(soccer, "full"))


def test_an_announcing_hand_stays_up_until_the_act_is_called_off():
    world = soccer()
    top = world.agents["Top"]
    world.step(2.5)
    assert (top.shown.signal, top.shown.target) == ("point", "goal")
    world.step(0.2)
    assert (top.shown.signal, top.shown.emotion) == (None, "frustration")
    world.step(60)
    assert top.shown == Shown()
