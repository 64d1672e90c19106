"""One who is feared deters, though disliked."""

import pytest

from jostle.agents import Action, Intention, World


def threatened(fear):
    world = World([Action("steal", 2.0)])
    world.add("Kit", desires={"stolen": 1}, liking={"Olga": -1}, fears={"Olga": fear})
    world.add("Olga", desires={"stolen": -1})
    world.begin("Kit", Intention("steal", confidence=70, achieves="stolen"))
    return world


@pytest.mark.parametrize(
    ("fear", "points", "stage"),
    [(0, 70, "interruptible"), (0.25, 60, "interruptible"), (0.75, 40, "cancelled")],
)
def test_an_objection_costs_by_how_much_its_maker_is_feared(fear, points, stage):
    world = World.restore(threatened(fear).save())
    (act,) = world.acts.values()
    events = world.step(1.5)
    assert (act.confidence, act.stage) == (points, stage)
    assert any((e.kind, e.agent, e.name) == ("feel", "Kit", "fear") for e in events) == bool(fear)


def test_news_reaches_only_those_who_are_told():
    world = threatened(0)
    world.happen("alarm", to=["Olga"])
    world.step(0.5)
    assert [name for name, agent in world.agents.items() if agent.beliefs.get("alarm")] == ["Olga"]
