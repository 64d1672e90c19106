"""Add an action, a prank, and a reaction to it. Nothing here names an emotion."""

from dataclasses import replace

from jostle.agents import Action, Intention, Mind, Scripted, World

PRANK = Action("prank", interruptible_s=1.5, uninterruptible_s=0.5, signal="tiptoe")


class Teacher(Mind):
    def consider(self, agent, act, opinion):
        if act.action.name == "prank":
            return replace(opinion, signal="wag_finger", approves=False, why="has seen it coming")
        return opinion


for personality in ("obliging", "stubborn"):
    world = World([PRANK], seed=1)
    prank = Intention("prank", "Teacher", confidence=75, achieves="mischief", chance=1.0)
    world.add("Pupil", Scripted([prank]), personality=personality, desires={"mischief": 0.8})
    world.add("Teacher", Teacher(), desires={"mischief": -0.9})
    world.relate("Pupil", "Teacher", 0.6)

    print(f"A pupil who is {personality}:")
    for _ in range(5 * 30):  # the game's own loop
        for event in world.step(1 / 30):
            if event.kind in ("stage", "signal", "feel"):
                print(event)
