"""An agent's stages, signals and emotions as an activity."""

import pytest

import jostle
from jostle.agents import Action, Intention, World

PLACES = {"ann": (0.0, 1.6, 0.0), "bob": (0.0, 1.6, 3.0), "cup": (0.2, 0.8, 0.5)}


def begun(action, target="bob", condition="full", **intended):
    world = World([action], condition=condition)
    ann, bob = (world.add(name, desires={"won": 0.9}) for name in ("ann", "bob"))
    world.begin("ann", Intention(action.name, target, 90, achieves="won", chance=1.0, **intended))
    return world, ann, bob


def shown(agent, **more):
    return {each.name: each for each in jostle.activity_of(agent, PLACES, **more).gestures}


def test_an_act_winds_up_lands_on_time_and_leaves_the_body_to_what_it_feels():
    world, ann, bob = begun(Action("throw", 1.0, 0.5, 1.5))
    world.step(0.6)
    assert (shown(ann)["throw"].aim, shown(ann)["throw"].resolves_in_s) == (PLACES["bob"], None)
    assert jostle.activity_of(bob, PLACES).look_at == PLACES["ann"]
    world.step(0.6)
    assert shown(ann)["throw"].resolves_in_s == pytest.approx(0.3)
    world.step(0.5)
    assert shown(ann)["throw"].resolves_in_s == pytest.approx(-0.2)
    assert shown(ann)[ann.shown.emotion].quiet
    world.step(0.5)
    assert [(name, each.quiet) for name, each in shown(ann).items()] == [(ann.shown.emotion, False)]


@pytest.mark.parametrize("hidden", [{"condition": "classic"}, {"announced": False}])
def test_a_hidden_wind_up_is_neither_shown_nor_watched(hidden):
    world, ann, bob = begun(Action("throw", 1.0, 0.5), **hidden)
    world.step(0.6)
    assert "throw" not in shown(ann)
    assert jostle.activity_of(bob, PLACES).look_at is None
    world.step(0.6)
    assert "throw" in shown(ann)


def test_a_games_own_names_are_harmless_unless_it_says_what_they_look_like():
    world, ann, _ = begun(Action("steal", signal="psst"), "cup")
    world.step(0.3)
    assert {"act", "speak"} <= shown(ann).keys()
    own = shown(ann, shown_as={"steal": "take", "psst": None}, gestures=[jostle.Gesture("hold")])
    assert own["take"].at == PLACES["cup"]
    assert "hold" in own
    assert not {"act", "speak"} & own.keys()


def test_what_is_no_agent_is_refused():
    with pytest.raises(jostle.JostleError, match="agent"):
        jostle.activity_of("ann")
