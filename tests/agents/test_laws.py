"""What holds of any run: random worlds, with a game that meddles at random."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path

import pytest

from jostle import FormatError, JostleError
from jostle.agents import (
    CONDITIONS,
    EMOTIONS,
    PERSONALITIES,
    SIGNALS,
    Action,
    Intention,
    Mind,
    Scripted,
    Utility,
    World,
)
from tests.agents.stories import beats, soccer, throw

SEEDS = range(20)
FACTS = ("a", "b", "c")
LIFE = re.compile(
    r"(interruptible( cancelled| uninterruptible{end})?|moving{end})".format(
        end="( resolution follow_through( done)?)?"
    )
)


def intention(rng, names, depth=0):
    return Intention(
        rng.choice(["one", "two", "held", "walk"]),
        rng.choice([None, [1.0, 2.0], *names]),
        rng.uniform(20, 100),
        achieves=rng.sample(FACTS, 1),
        undoes=rng.sample(FACTS, rng.randrange(2)),
        risks=rng.sample(FACTS, rng.randrange(2)),
        announced=rng.random() < 0.9,
        otherwise=intention(rng, names, 1) if not depth and rng.random() < 0.5 else None,
    )


def any_world(seed):
    rng = random.Random(seed)
    names = [f"n{index}" for index in range(rng.randint(2, 5))]
    actions = [Action.move("walk", rng.random()), Action("held", None, None, 0.5)]
    for name in ("one", "two"):
        lengths = [rng.choice([0.0, 0.2, 1.0, 1.7]) for _ in range(3)]
        frees_at = rng.choice(["uninterruptible", "follow_through", "done"])
        actions.append(Action(name, *lengths, signal="point", frees_at=frees_at))
    world = World(actions, seed=seed, condition=rng.choice(CONDITIONS), keep=None)
    for name in names:
        steps = [intention(rng, names) for _ in range(4)]
        world.add(
            name,
            rng.choice([Scripted(steps, repeat=True), Utility(steps), None]),
            personality=rng.choice(list(PERSONALITIES)),
            desires={fact: rng.uniform(-1, 1) for fact in FACTS},
            liking={other: rng.uniform(-0.5, 1) for other in names},
            request=rng.choice([None, "one"]),
            human=rng.random() < 0.15,
        )
    return world


def meddle(world, rng):
    name, draw = rng.choice(list(world.agents)), rng.random()
    act = rng.choice(list(world.acts.values())) if world.acts else None
    if draw < 0.1:
        world.signal(name, rng.choice(SIGNALS), rng.choice([None, name, [1.0, 2.0]]))
    elif draw < 0.13:
        world.happen(rng.choice(FACTS))
    elif draw < 0.2 and not world.agents[name].announcing:
        world.begin(name, intention(rng, list(world.agents)))
    elif act and draw < 0.3:
        if act.stage == "interruptible":
            world.cancel(act)
        else:
            with pytest.raises(JostleError, match="cannot be cancelled"):
                world.cancel(act)
    elif act and draw < 0.6 and act.stage == "interruptible":
        world.commit(act) if draw < 0.5 else world.reconsider(act, rng.uniform(0, 100))
    elif act and draw < 0.6 and act.stage != "follow_through":
        world.resolve(act, rng.random() < 0.5, rng.random())


def recast(world, rng):
    agent, draw = rng.choice(list(world.agents.values())), rng.random()
    if draw < 0.03:
        world.remove(agent)
        world.add(agent.name, agent.mind, desires=agent.desires, liking=agent.liking)
    elif draw < 0.06:
        world.regroup(agent, rng.choice(["all", "all", "away"]))
    elif draw < 0.09:
        agent.human = not agent.human
    elif draw < 0.11:
        world.condition = rng.choice(CONDITIONS)
    elif draw < 0.15 and agent.acts:
        world.abandon(rng.choice(agent.acts))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_stage_rules_hold(seed):
    world, rng = any_world(seed), random.Random(seed)
    for _ in range(200):
        meddle(world, rng)
        world.step(0.1)
        for agent in world.agents.values():
            assert sum(act.stage == "interruptible" for act in agent.acts) <= 1
            assert all(0 <= act.confidence <= 100 for act in agent.acts)
            assert all(key in EMOTIONS and 0.1 <= v <= 1 for key, v in agent.emotions.items())
    trace, lives = world.trace, defaultdict(list)
    assert [e.time_s for e in trace] == sorted(e.time_s for e in trace)
    for event in trace:
        assert event.why
        assert event.cause is None or event.cause < event.id
        life = lives[event.act]
        if event.kind == "stage":
            life.append(event)
            if event.name == "uninterruptible" and "threshold" in event.why:
                agent, waited = world.agents[event.agent], event.time_s > life[0].time_s
                assert event.value >= agent.personality.threshold or agent.human or not waited
        elif event.kind == "confidence":
            assert life[-1].name == "interruptible"
        elif event.kind == "appraise":
            assert life[-1].name == "follow_through"
    lives.pop(None, None)
    assert len(lives) > 5
    for life in lives.values():
        assert LIFE.fullmatch(" ".join(e.name for e in life))
        assert (life[0].name == "moving") == (life[0].action == "walk")
        when = {e.name: e.time_s for e in life}
        assert when.get("resolution") == when.get("follow_through")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_restored_run_equals_an_unbroken_one(seed):
    def run(breaks):
        world, rng, seen = any_world(seed), random.Random(seed), []
        for step in range(100):
            meddle(world, rng)
            recast(world, rng)
            if step in breaks:
                # Some engines sort the keys of what they store.
                saved = json.dumps(world.save(trace=False), sort_keys=True)
                world = World.restore(json.loads(saved))
            seen += world.step(0.13)
            seen += [(agent.shown, agent.emotions, agent.form) for agent in world.agents.values()]
        return seen, world.save(trace=False)

    assert run(range(seed % 9, 100, 9)) == run(())


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_the_step_size_changes_nothing(seed):
    coarse, fine = any_world(seed), any_world(seed)
    assert coarse.step(20) == [event for _ in range(600) for event in fine.step(1 / 30)]


def test_the_seed_alone_decides_the_draws():
    def hits(seed, crowd=0):
        world = throw(0.5, seed=seed)
        for index in range(crowd):
            world.add(f"far{index}", Scripted([Intention("throw")]), group="far")
        return [e.success for e in world.step(9) if (e.agent, e.name) == ("Bob", "resolution")]

    draws = [hits(seed) for seed in range(100)]
    assert draws == [hits(seed, crowd=2) for seed in range(100)]
    assert 35 <= draws.count([True]) <= 65


def test_groups_added_together_do_not_all_think_in_one_frame():
    world = World([Action("throw")])
    for index in range(60):
        world.add(f"n{index}", Scripted([Intention("throw")]), group=f"g{index}")
    decisions = [len(beats(world.step(1 / 30), "decide")) for _ in range(6)]
    assert sum(decisions) == 60
    assert max(decisions) < 20


def test_a_mind_of_the_games_own_is_given_again_with_its_state():
    class Counting(Mind):
        count = 0

        def decide(self, agent):
            self.count += 1

        def state(self):
            return self.count

        def restore(self, state):
            self.count = state

    world = World()
    world.add("Ann", Counting())
    world.step(0.9)
    with pytest.raises(JostleError, match=r"Ann's mind is code.*minds="):
        World.restore(world.save())
    restored = World.restore(world.save(), minds={"Ann": Counting()})
    restored.step(1)
    assert restored.agents["Ann"].mind.count == 10


def test_a_run_saved_in_version_1_goes_on():
    saved = json.loads((Path(__file__).parent / "run-v1.json").read_text("utf-8"))
    world = World.restore(saved)
    assert world.agents["Top"].announcing.action.name == "shoot"
    assert beats(world.step(20), "decide") == [("Top", "pass"), ("Bottom", "shoot")]


def test_what_cannot_be_saved_or_restored_is_refused():
    world = soccer()
    world.step(2.4)
    saved = world.save()
    with pytest.raises(FormatError, match=r"version 2.*upgrade"):
        World.restore({**saved, "version": 2})
    for part in (saved, saved["agents"][0], saved["acts"][0]):
        for key in set(part) - {"judged"}:
            value = part.pop(key)
            with pytest.raises(FormatError):
                World.restore(saved)
            part[key] = value
    world.agents["Top"].beliefs["pitch"] = object()
    with pytest.raises(JostleError, match="keep to JSON's values"):
        world.save()
