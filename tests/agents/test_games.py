"""What games do to a world while it runs: callbacks, respawns, takeovers, saves and slips."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

from jostle import JostleError
from jostle.agents import Action, Intention, Mind, Personality, Scripted, Shown, Utility, World
from tests.agents.stories import beats, soccer, throw
from tests.agents.test_model import kick, pair, played


class Echo(Mind):
    def hear(self, agent, signal):
        agent.world.signal(agent, "thumbs_up", signal.agent)


@pytest.mark.parametrize("before_s", [0, 0.1, 0.3, 1.9])
def test_a_call_made_before_an_act_counts_even_if_it_is_yet_to_be_noticed(before_s):
    world = pair()
    world.signal("You", "wave")
    world.step(before_s)
    world.begin("Ann", kick())
    assert beats(world.step(1), "confidence") == [("Ann", "You")]


@pytest.mark.parametrize("reaction_s", [0, 0.3])
def test_minds_that_answer_every_signal_come_to_an_end(reaction_s):
    world = World()
    for name in "ABC":
        world.add(name, Echo(), personality=Personality(reaction_s=reaction_s))
    wave = world.signal("A", "wave")
    signals = [event for event in world.step(60) if event.kind == "signal"]
    assert len(signals) == 1 + 2 + 4
    assert world.explain(signals[-1])[0] is wave


def test_a_mind_reaches_the_world_that_it_was_restored_into():
    world = pair(mind=Echo())
    world.signal("You", "wave")
    restored = World.restore(world.save(), minds={"Ann": world.agents["Ann"].mind})
    assert beats(restored.step(1), "signal") == [("You", "wave"), ("Ann", "thumbs_up")]


@pytest.mark.parametrize("method", ["decide", "consider", "hear"])
def test_a_mind_may_remove_its_own_agent(method):
    def leave(self, agent, *seen):
        world.remove(agent)
        return replace(seen[1], signal="wave") if method == "consider" else kick()

    world = pair(mind=type("Leaver", (Mind,), {method: leave})())
    world.signal("You", "wave")
    world.begin("You", kick())
    assert [event for event in world.step(9) if event.agent == "Ann"] == []
    assert list(World.restore(world.save()).agents) == ["You"]


@pytest.mark.parametrize(
    ("judge", "stages"),
    [
        (lambda w, act: w.resolve(act, True) or True, ["resolution", "follow_through", "done"]),
        (lambda w, act: w.remove(act.agent) or True, ["done"]),
        (lambda w, act: None, ["resolution", "follow_through", "done"]),
    ],
)
def test_a_judge_may_call_the_world_or_leave_it_to_chance(judge, stages):
    world = throw(judge=lambda act: judge(world, act))
    assert [name for _, name in beats(world.step(9), "stage")][2:] == stages


@pytest.mark.parametrize("stage", ["interruptible", "uninterruptible"])
def test_an_agent_that_respawns_inherits_nothing(stage):
    world = pair()
    vic = world.add("Vic", desires={"goal": -1})
    played(world, kick(90), True)
    act = world.begin("Ann", kick(90, "Vic"))
    if stage == "uninterruptible":
        world.step(0.4)
        world.commit(act)
    world.remove("Ann")
    ann = world.add("Ann")
    ending = "cancelled" if stage == "interruptible" else "done"
    assert beats(world.step(1), "stage")[-1] == ("Ann", ending)
    assert (act.stage, ann.emotions, vic.expectations) == (ending, {}, {})
    assert "fear" not in vic.emotions


def test_an_abandoned_act_leaves_no_mark():
    world = throw()
    world.step(2.5)
    world.abandon(1, "the whistle went")
    assert beats(world.step(0.5), "stage", "feel", "appraise") == [("Bob", "done")]
    bob, hanna = world.agents["Bob"], world.agents["Hanna"]
    assert (bob.form, bob.beliefs, bob.emotions, hanna.emotions) == (0, {}, {}, {})


def test_a_threat_brings_no_gladness_and_its_victim_no_calm():
    world = World([Action("shove")])
    world.add(
        "Al", Scripted([Intention("shove", "Vic", 65, achieves="shoved")]), liking={"Vic": -1}
    )
    world.add("Vic", desires={"shoved": -1})
    world.add("Pal", personality="anxious", liking={"Vic": 1})
    felt = [(e.agent, e.name) for e in world.step(1.4) if e.kind == "feel" and e.change > 0]
    assert felt == [("Vic", "fear"), ("Pal", "hope"), ("Vic", "fear"), ("Pal", "hope")]


def test_a_player_takes_over_an_agent_and_hands_it_back_with_a_new_script():
    world = pair(mind=Scripted([Intention("walk")], repeat=True))
    ann = world.agents["Ann"]
    ann.human = True
    assert world.step(5) == []
    ann.human = False
    assert beats(world.step(0.5), "decide") == [("Ann", "walk")]
    ann.mind = None
    assert beats(world.step(5), "decide") == []
    ann.mind, ann.personality = Scripted([kick(20)]), "stubborn"
    assert beats(world.step(3), "stage")[-1] == ("Ann", "uninterruptible")


def test_one_script_serves_many_agents_and_worlds():
    script = Scripted([Intention("walk", "there"), Intention("walk", "back")])
    for _ in range(2):
        world = pair(mind=script)
        world.add("Bo", script)
        walks = [(e.agent, e.target) for e in world.step(9) if e.kind == "decide"]
        assert walks == [("Ann", "there"), ("Bo", "there"), ("Ann", "back"), ("Bo", "back")]


def test_a_long_sulk_covers_many_options():
    world = pair(mind=Utility([kick(40, str(index)) for index in range(8)], sulk_s=100))
    assert len(beats(world.step(60), "decide")) == 8


@pytest.mark.parametrize("ending", ["cancel", "miss"])
def test_gladness_at_a_prospect_ends_with_it(ending):
    world = throw(chance=0)
    world.step(1)
    bob, hanna = world.agents["Bob"], world.agents["Hanna"]
    assert (bob.shown.emotion, hanna.shown.emotion) == ("joy", "happy_for")
    world = World.restore(world.save())
    if ending == "cancel":
        world.cancel(1)
    world.step(0.4 if ending == "cancel" else 2.4)
    for agent in world.agents.values():
        assert not {"joy", "happy_for"} & {*agent.emotions, agent.shown.emotion}


@pytest.mark.parametrize("before", ["full", "misguided", "random"])
def test_a_new_condition_takes_down_what_the_old_one_showed(before):
    world = soccer(condition=before)
    world.step(2.5)
    world.condition = "none"
    assert [agent.shown for agent in world.agents.values()] == [Shown(), Shown()]
    assert beats(world.step(9), "show") == []


def test_numbers_of_any_type_can_be_saved():
    half = Fraction(1, 2)
    world = World([Action("kick", half), Action.move("walk", half, follow_through_s=half)])
    world.add("Ann", personality=Personality(heed=half))
    assert World.restore(json.loads(json.dumps(world.save()))).actions == world.actions


def test_a_fault_in_a_minds_own_restore_is_not_blamed_on_the_save():
    class Faulty(Mind):
        def restore(self, state):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        World.restore(pair(mind=Faulty()).save(), minds={"Ann": Faulty()})


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("personality", "brave", "choose from: steady"),
        ("desires", {"goal": "yes"}, "give a number"),
        ("liking", None, "give names"),
        ("expectations", {"You": 0.5}, "give names"),
        ("unaware_of", 3, "give a list of names"),
        ("request", 3, "give a name"),
        ("mind", Scripted, "give a Mind"),
        ("mind", type("Slow", (Mind,), {"think_s": None})(), "think_s"),
    ],
)
def test_a_field_set_wrongly_fails_where_it_is_set(key, value, message):
    with pytest.raises(JostleError, match=message):
        setattr(pair().agents["Ann"], key, value)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Scripted(kick()), "a list of Intention"),
        (lambda: World(Action("kick")), "a list of Action"),
        (lambda: World(judge=True), "give a function"),
        (lambda: kick(times={"follow_through_s": None}), "follow_through_s is None"),
        (lambda: pair(mind=Utility(lambda agent: ["kick"])).step(1), "a list of Intention"),
        (lambda: pair(mind=Scripted([Intention("run")])).step(1), "action for Ann called 'run'"),
        (lambda: pair(beliefs={"seen": {7: True}}).save(), "the key 7"),
        (lambda: World.restore(pair().save(), minds={"Anne": Mind()}), "no agent 'Anne'"),
    ],
)
def test_a_slip_is_named(mistake, message):
    with pytest.raises(JostleError, match=message):
        mistake()
