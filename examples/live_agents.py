"""Three agents and you, live in the browser. Walk about, object to what they plan, and shove."""

import math
from dataclasses import replace
from functools import lru_cache
from random import Random

import jostle
from jostle.agents import Action, Intention, Mind, Personality, World
from jostle.push import Shove

HELP = "Walk with W A S D, or click the floor. Click someone to shove them. Object to stop a shove."
CAST = {"You": ("average", 1, 1), "Ann": ("thin", -2.5, 0), "Bo": ("heavy", 2, -1)}
CAST["Cy"] = "cartoon", -0.5, -1.5
LEVELS = {"shove": 3, "knock_down": 7}
world = World([Action(name, None, 1.0, signal="point") for name in LEVELS])  # None: until `commit`
world.define(Action("greet", 1.5, 0.5))
world.define(Action.move("walk", 4.0))
actors, random = {}, Random(1)


def shove(victim, confidence, action="shove"):
    return Intention(action, victim, confidence, achieves=f"{victim} is hurt", chance=1)


def shover():
    return next((act.agent for act in world.acts.values() if act.action.name in LEVELS), None)


class Idler(Mind):
    think_s = 2.5

    def decide(self, agent):
        other = random.choice([name for name in CAST if name != agent.name])
        walk = Intention("walk", (random.uniform(-3, 3), 0, random.uniform(-2, 2)))
        ideas = walk, Intention("greet", other), shove(other, random.uniform(55, 90))
        is_sulking = agent.dropped and agent.time_s < agent.dropped[-1][1] + 4
        return None if shover() or is_sulking else random.choices(ideas, weights=(5, 2, 1))[0]


def obey(controls, you):
    if "Object" in controls.pressed:
        world.signal(you, "reject", shover())
    for act in you.acts if controls.clicked or controls.stick is not None else ():
        world.abandon(act)
    if controls.clicked and controls.stick is None:
        action, to = "knock_down" if controls.shift else "shove", controls.clicked
        walk = Intention("walk", to, times={"moving_s": 30})
        world.begin(you, shove(to, 90, action) if to in CAST else walk)


@lru_cache(8)
def blow_of(act):
    return Shove(actors[act.agent], actors[act.target], level=LEVELS[act.action.name])


def activity(agent, stick):
    actor, act = actors[agent.name], agent.acts[-1] if agent.acts else None
    other = actors.get(act.target if act else shover())
    rest = {"face": other, "avoid": actors.values(), "speed": 2.0 if agent.human else None}
    if agent.human and stick is not None:
        rest |= {"velocity": 2.0 * stick, "face": None}
    shown = jostle.activity_of(agent, actors, shown_as=dict.fromkeys(LEVELS), **rest)
    if not act or act.action.name not in LEVELS:
        return replace(shown, go_to=act.target) if act and not other else shown
    blow, for_s = blow_of(act), world.time_s - act.since_s
    if act.stage == "follow_through":
        return blow.activity(-for_s, shown)
    shown = replace(shown, go_to=blow.spot, avoid={*actors.values()} - {other})
    if actor.state != "steady":
        world.abandon(act)
    elif act.stage == "uninterruptible":
        return blow.activity(1.0 - for_s, shown)
    elif math.dist(actor.place, blow.spot) < 0.3 and (agent.human or for_s > 4):  # time to object
        world.commit(act)
    return shown


traits = Personality(gain_if_expecting=0, form_per_success=0)  # or cheers would drown objections
for seed, (name, (body, x, z)) in enumerate(CAST.items()):
    actors[name] = jostle.Actor(jostle.body(body), at=(x, 0, z), seed=seed)
    agent = world.add(name, Idler(), personality=traits, human=name == "You")
    agent.desires, agent.fears = {f"{name} is hurt": -0.9}, {"You": 0.8}
world.relate("Bo", "Cy", 0.7)
world.begin("Ann", shove("Bo", 95))

keys = {"Object": "Space"}
with jostle.Window(actors, player="You", buttons=keys, shift="Knock down", caption=HELP) as window:
    for controls in window.frames():  # the game's own loop
        obey(controls, world.agents["You"])
        for event in world.step(controls.dt_s):
            if event.kind == "stage" and event.action in LEVELS:
                print(event)
        activities = [activity(agent, controls.stick) for agent in world.agents.values()]
        jostle.step_all([*actors.values()], activities, controls.dt_s)
        window.show(world.agents)
