"""The papers' scenes, with no bodies."""

from jostle.agents import Action, Intention, Scripted, World


def throw(chance=1.0, **options):
    world = World([Action("throw", 2.0, 1.0, 2.0)], **options)
    script = Scripted([Intention("throw", "cans", 70, achieves="hit", chance=chance)])
    world.add("Bob", script, personality="cheerful", desires={"hit": 1})
    world.add("Hanna", personality="cheerful")
    world.add("Steve", personality="anxious")
    world.relate("Bob", "Hanna", 0.9)
    world.relate("Bob", "Steve", 0.7)
    return world


def soccer(top="steady", **options):
    kicks = [Action(name, 2.0, 1.0, 1.5, signal="point") for name in ("shoot", "pass")]
    world = World([Action.move("dribble", 2.0), *kicks], **options)
    give = Intention("pass", "Bottom", 85, achieves="Bottom has the ball", chance=1)
    shot = Intention("shoot", "goal", 60, achieves="goal", chance=0, otherwise=give)
    finish = Intention("shoot", "goal", 85, achieves="goal", chance=1, needs="Bottom has the ball")
    world.add("Top", Scripted([Intention("dribble"), shot]), personality=top, desires={"goal": 1})
    world.add("Bottom", Scripted([finish]), desires={"goal": 1}, request="pass")
    world.relate("Top", "Bottom", 0.8)
    return world


def beats(events, *kinds):
    return [(event.agent, event.name) for event in events if event.kind in kinds]
