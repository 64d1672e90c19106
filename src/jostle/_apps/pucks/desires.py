"""Football in the agent library's terms: its actions, what players desire, and their tempo."""

from collections.abc import Iterable
from dataclasses import replace

from jostle._apps.pucks.chances import Option
from jostle._apps.pucks.pitch import TEAMS
from jostle.agents import PERSONALITIES, Action, Intention, Personality

# A kick is past recall from its wind-up until the ball's fate is known, and meanwhile the kicker
# runs on. A person's is announced for as long as the button is held.
ACTIONS = (
    Action("pass", None, None, 0.4, signal="point", frees_at="uninterruptible"),
    Action("shoot", None, None, 2.2, signal="point", frees_at="uninterruptible"),
    Action("tackle", 0.0, None, 0.3, frees_at="uninterruptible"),
    Action.move("dribble", frees_at="moving"),
)
TEAMMATE_LIKING, RIVAL_LIKING = 0.6, -0.5


def fact(team: int, what: str) -> str:
    return f"{TEAMS[team]} {what}"


def desires(name: str, team: int, side: Iterable[str]) -> dict[str, float]:
    """`side` names everyone in the team."""
    return {
        **{f"{mate} loses the ball": -0.45 if mate == name else -0.3 for mate in side},
        fact(team, "scores"): 1.0,
        fact(team, "concedes"): -0.7,
        fact(1 - team, "scores"): -0.3,  # small, or every miss would be cheered like a goal
        fact(team, "wins"): 1.0,
        fact(1 - team, "wins"): -0.9,
    }


def at_match_tempo(name: str) -> Personality:
    """The library's personalities are paced for a scene. A match has a kick every second or two."""
    base = PERSONALITIES[name]
    return replace(
        base,
        cheer=base.cheer / 2,  # or a cheerful player would celebrate each shot before taking it
        reaction_s=base.reaction_s / 2,
        half_life_s=base.half_life_s / 2.5,
        form_per_success=base.form_per_success / 4,
        form_per_failure=base.form_per_failure / 3,
        form_half_life_s=base.form_half_life_s / 3,
    )


def confidence(option: Option) -> float:
    """Points. 50 is a shot that goes in one time in four, or a pass that arrives two in three."""
    if option.action == "shoot":
        return 35 + 65 * option.chance
    return max(150 * option.chance - 50, 0.0)


def intention(
    option: Option,
    name: str,
    team: int,
    receiver: str | None = None,
    announce_s: float | None = None,
) -> Intention:
    """A pass is aimed at a teammate's name, so that a wave can be for it or against it.

    A kick with no time to announce it is hidden, and one with None waits to be committed.
    """
    return Intention(
        option.action,
        receiver or (option.target.real, option.target.imag),
        confidence(option),
        achieves=(fact(team, "scores"),) if option.action == "shoot" else (),
        risks=(f"{name} loses the ball",) if option.action == "pass" else (),
        announced=announce_s != 0.0,
        times={} if announce_s is None else {"interruptible_s": announce_s},
        why=f"gives it {option.chance:.0%}",
    )
