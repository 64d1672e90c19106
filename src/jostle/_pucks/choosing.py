"""With the ball: shoot, pass or dribble, by what it sees, its personality and what it was told."""

from collections.abc import Iterator

from jostle._pucks import bodies, chances, wants
from jostle._pucks.actor import Ground
from jostle._pucks.bodies import Kick
from jostle._pucks.chances import Option
from jostle._pucks.pitch import goal_of, within
from jostle._pucks.sight import Sight
from jostle.agents import Agent

_SWAY = 0.16  # in goals, what a teammate's wish is worth to someone who heeds it fully
_SORE_S = 1.0
_SAME_PLACE_M = 3.5


def kick_for(option: Option, ball: complex) -> Kick:
    if option.action == "shoot":
        return Kick("shot", option.target, bodies.SHOT_SPEED)
    return Kick(
        "pass", option.target, bodies.pass_speed(abs(option.target - ball)), option.receiver
    )


def reassess(kick: Kick, sight: Sight, ball: complex) -> Option:
    """The same kick from where everyone is now. A shot may change corners."""
    if kick.kind == "shot":
        return chances.best_shot(ball, sight.me.team, sight.rivals)
    if kick.receiver is None:
        return Option("pass", kick.target, 0.5, 0.0)
    receiver = sight.me if kick.receiver == sight.me.index else sight.mate(kick.receiver)
    return chances.pass_option(ball, kick.target, receiver, sight.rivals)


def boldness(agent: Agent) -> float:
    """How much it overrates its own chances. One with a low threshold backs itself."""
    return 1 + (50 - agent.personality.threshold + agent.form) / 100


def choose(ground: Ground, agent: Agent, sight: Sight, dribble: Option) -> Option:
    """A kick that it has just dropped, or has too little confidence in, is not considered."""
    me, ball, traits = sight.me, ground.ball.place, agent.personality
    kicks = [chances.best_pass(ball, mate, sight.rivals) for mate in sight.mates]
    kicks.append(chances.best_shot(ball, me.team, sight.rivals))
    wishes = list(_wishes(ground, agent, sight))
    for index, place, _ in wishes:
        if place is not None:
            kicks.append(
                chances.pass_option(ball, within(place, 1), sight.mate(index), sight.rivals)
            )
    sore = [each for each, time_s in agent.dropped if agent.time_s - time_s < _SORE_S]

    def open_to(option: Option) -> bool:
        name = None if option.receiver is None else ground.names[option.receiver]
        if any(each.action == option.action and name in (None, each.target) for each in sore):
            return False
        return wants.confidence(option) + agent.form >= traits.threshold

    def appeal(option: Option) -> float:
        own = option.action == "shoot" and option.worth > 0
        worth = option.worth * boldness(agent) if own else option.worth
        for index, place, refuses in wishes:
            if place is None:
                sway = (option.receiver == index) * (-1 if refuses else 1)
            else:
                aim = goal_of(1 - me.team) if option.action == "shoot" else option.target
                sway = (
                    1
                    if abs(aim - place) < _SAME_PLACE_M
                    else -(refuses and option.receiver == index)
                )
            worth += _SWAY * traits.heed * sway
        return worth

    return max([dribble, *filter(open_to, kicks)], key=appeal)


def _wishes(
    ground: Ground, agent: Agent, sight: Sight
) -> Iterator[tuple[int, complex | None, bool]]:
    """Of each teammate who has just signalled: the place it pointed to, and whether it refused."""
    for signal in agent.heard:
        index = ground.names.index(signal.agent)
        asks = signal.name in ("wave", "reject") or (signal.name == "point" and signal.act is None)
        if asks and ground.pucks[index].team == sight.me.team:
            place = None if signal.name == "wave" else ground.place_of(signal.target)
            yield index, place, signal.name == "reject"
