"""Three agents and you, live in the browser. Walk about, object to what they plan, and shove."""

import math
from random import Random

import jostle
from jostle.agents import Action, Intention, Mind, Personality, World
from jostle.push import Shove

HELP = "Walk with the arrows or W A S D, or click the floor. Click someone to shove them, with "
HELP += "Hard to floor them. Object when someone is about to shove."
BODIES = {"You": "average", "Ann": "thin", "Bo": "heavy", "Cy": "cartoon"}
LEVELS = {"shove": 3, "floor": 7}
random, blows = Random(1), {}


def plot():
    """The shove that is afoot, if any."""
    return next((act for act in world.acts.values() if act.action.name in LEVELS), None)


class Idler(Mind):
    think_s = 2.5

    def decide(self, agent):
        other = random.choice([name for name in BODIES if name != agent.name])
        walk = Intention("walk", (random.uniform(-3, 3), 0, random.uniform(-2, 2)))
        shove = Intention("shove", other, random.uniform(65, 95), achieves=f"{other} hurt")
        return None if plot() else random.choice([walk, walk, Intention("greet", other), shove])


def obey(controls, you):
    if "Object" in controls.pressed:
        world.signal(you, "reject", plot() and plot().agent)
    if controls.clicked or controls.stick is not None:
        for act in you.acts:
            world.abandon(act)
    if controls.clicked in BODIES:
        action, victim = "floor" if controls.shift else "shove", controls.clicked
        world.begin(you, Intention(action, victim, achieves=f"{victim} hurt"))
    elif controls.clicked:
        world.begin(you, Intention("walk", controls.clicked, times={"moving_s": 30}))


def activity(agent, stick):
    actor, rest = actors[agent.name], {"speed": 2.0 if agent.human else None}
    for act in agent.acts:
        victim = actors.get(act.target)
        rest["face" if act.action.name == "greet" else "go_to"] = victim or act.target
        if act is agent.announcing and act.action.name in LEVELS and actor.state == "steady":
            has_warned = agent.human or world.time_s > act.since_s + 4
            if has_warned and math.dist(actor.place, victim.place) < 1.0:
                world.commit(act)
                blow = Shove(actor, victim, level=LEVELS[act.action.name])
                blows[agent.name] = blow, world.time_s + 0.7
    if agent.name in blows:
        blow, lands_s = blows[agent.name]
        rest["gestures"] = blow.gestures(lands_s - world.time_s)
    if agent.human and stick is not None:
        rest["velocity"] = 2.0 * stick
    elif not agent.acts and plot():
        rest["face"] = actors[plot().agent]
    return jostle.activity_of(agent, actors, shown_as=dict.fromkeys(LEVELS), **rest)


actions = [Action(name, None, 0.8, signal="point") for name in LEVELS]  # None: until `commit`
actions += [Action("greet", 1.5, 0.5), Action.move("walk", 4.0)]
world = World(
    actions, judge=lambda act: act.action.name not in LEVELS or not blows[act.agent][0].missed
)
actors, traits = {}, Personality(gain_if_expecting=0, form_per_success=0)
for i, (name, body) in enumerate(BODIES.items()):
    at = (2 * math.sin(i * math.pi / 2), 0, 1.3 * math.cos(i * math.pi / 2))
    actors[name] = jostle.Actor(jostle.body(body), at=at, heading_deg=180 + 90 * i, seed=i)
    wants, fears = {f"{name} hurt": -0.9}, {"You": 0.8}
    world.add(name, Idler(), personality=traits, desires=wants, fears=fears, human=name == "You")
world.relate("Bo", "Ann", 0.7)
world.relate("Bo", "Cy", 0.7)

buttons = {"Object": "Space"}
with jostle.Window(actors, player="You", buttons=buttons, shift="Hard", caption=HELP) as window:
    for controls in window.frames():  # the game's own loop
        obey(controls, world.agents["You"])
        for event in world.step(controls.dt_s):
            if event.kind == "stage" and event.action in LEVELS:
                print(event)
        activities = [activity(agent, controls.stick) for agent in world.agents.values()]
        jostle.step_all(list(actors.values()), activities, controls.dt_s)
        window.show(world.agents)
