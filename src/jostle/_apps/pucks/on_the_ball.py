"""With the ball: shoot, pass or dribble, by what it sees, its personality and what it was told."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from jostle._apps.pucks import bodies, chances, desires
from jostle._apps.pucks.actor import Ground
from jostle._apps.pucks.bodies import Kick
from jostle._apps.pucks.chances import Option
from jostle._apps.pucks.pitch import within
from jostle._apps.pucks.sight import Sight
from jostle.agents import Agent

SAME_PLACE_M = 3.5
_SWAY = 0.16  # in goals, what a teammate's wish is worth to someone who heeds it fully
_PERSON_WEIGHT = 2.0  # a person asks seldom, and means it
_TRUST = 35  # points, what a person's call adds for someone who heeds it fully
_PATIENT_S = 1.0
_IMPATIENCE = 0.03  # in goals a second: the longer a dribble, the better set the defence
_SORE_S = 1.0
_WISH_S = {"wave": 2.0, "point": 2.0, "reject": 0.8}
_NOTICE_S = 0.5
_HOPELESS = 0.08


@dataclass(frozen=True, slots=True)
class _Wish:
    """A teammate's signal: a wave has no place, and a rejection `refuses` the ball.

    One made while a kick is announced is also `against` that kick, whoever it is for.
    """

    mate: int
    place: complex | None
    refuses: bool
    against: Kick | None

    def favours(self, option: Option) -> int:
        if self.refuses and option.receiver == self.mate:
            return -1
        if self.against and option.action != "dribble" and option.receiver == self.against.receiver:
            return -1
        if self.place is None:
            return int(not self.refuses and option.receiver == self.mate)
        return int(abs(option.target - self.place) < SAME_PLACE_M)


def kick_for(option: Option, start: complex) -> Kick:
    if option.action == "shoot":
        return Kick("shot", start, option.target, bodies.SHOT_SPEED)
    speed = bodies.pass_speed(abs(option.target - start))
    return Kick("pass", start, option.target, speed, option.receiver)


def reassess(kick: Kick, sight: Sight, start: complex) -> Option:
    """The same kick from where everyone is now."""
    if kick.kind == "shot":
        return chances.shot_option(start, kick.target, sight.me.team, sight.rivals)
    if kick.receiver is None:
        return chances.into_space(start, kick.target, sight.me.team, sight.rivals)
    receiver = sight.me if kick.receiver == sight.me.index else sight.mate(kick.receiver)
    return chances.pass_option(start, kick.target, receiver, sight.rivals, _NOTICE_S)


def foreseen(option: Option, sight: Sight, start: complex, wait_s: float) -> Option:
    """The best shot, or pass to the same receiver, once the rivals have run on for a while."""
    rivals = [replace(rival, place=rival.place + rival.velocity * wait_s) for rival in sight.rivals]
    if option.receiver is None:
        return chances.best_shot(start, sight.me.team, rivals)
    return chances.best_pass(start, sight.mate(option.receiver), rivals, _NOTICE_S)


def improved(kick: Kick, sight: Sight, start: complex) -> Option:
    """Reassessed, or moved to a better corner or a clearly safer place for the same receiver."""
    if kick.kind == "shot":
        return chances.best_shot(start, sight.me.team, sight.rivals)
    option = reassess(kick, sight, start)
    if kick.receiver is None:
        return option
    other = chances.best_pass(start, sight.mate(kick.receiver), sight.rivals)
    return other if other.chance > option.chance + 0.1 else option


def boldness(agent: Agent) -> float:
    """How much it overrates its own chances. One with a low threshold backs itself."""
    return 1 + (50 - agent.personality.threshold + agent.form) / 100


def choose(
    ground: Ground,
    agent: Agent,
    sight: Sight,
    start: complex,
    dribble: Option,
    held_s: float,
) -> Option:
    """A kick that it has just dropped, or has too little confidence in, is not considered.

    No pass is credited with the start that pointing gives its receiver, since rivals gain as much.
    """
    team, rivals, traits = sight.me.team, sight.rivals, agent.personality
    wishes = list(_wishes(ground, agent))
    kicks = [chances.best_pass(start, mate, rivals) for mate in sight.mates]
    kicks.append(chances.best_shot(start, team, rivals))
    for wish in wishes:
        if wish.place is not None and not wish.refuses:
            mate = sight.mate(wish.mate)
            kicks.append(chances.pass_option(start, within(wish.place, 1), mate, rivals))
    sore = [each for each, time_s in agent.dropped if agent.time_s - time_s < _SORE_S]

    def open_to(option: Option) -> bool:
        name = None if option.receiver is None else ground.names[option.receiver]
        if any(each.action == option.action and name in (None, each.target) for each in sore):
            return False
        points = confidence(ground, agent, option) + agent.form
        if _person_asks(ground, wishes, option):
            points += traits.gain_if_doubting  # what the call will add once the kick is announced
        sure = points >= traits.threshold
        return sure and option.chance > _HOPELESS

    def appeal(option: Option) -> float:
        worth = option.worth
        if option.action == "shoot" and worth > 0:
            worth *= boldness(agent)
        elif option is dribble:
            worth -= _IMPATIENCE * max(held_s - _PATIENT_S, 0.0)
        return worth + _sway(ground, agent, wishes, option)

    options = [dribble, *filter(open_to, kicks)]
    if held_s > _PATIENT_S:
        options.append(chances.clearance(start, team, rivals))
    return max(options, key=appeal)


def confidence(ground: Ground, agent: Agent, option: Option) -> float:
    """Points. An agent may take a person's word that a pass is on."""
    asked = ground.person is not None and _person_asks(ground, _wishes(ground, agent), option)
    return min(desires.confidence(option) + asked * _TRUST * agent.personality.heed, 100.0)


def lead(ground: Ground, agent: Agent, other: Option, announced: Option) -> float:
    """How much better another option is than the announced kick, given what teammates say."""
    wishes = list(_wishes(ground, agent))
    return (other.worth + _sway(ground, agent, wishes, other)) - (
        announced.worth + _sway(ground, agent, wishes, announced)
    )


def _person_asks(ground: Ground, wishes: Iterable[_Wish], option: Option) -> bool:
    return any(wish.mate == ground.person and wish.favours(option) > 0 for wish in wishes)


def _sway(ground: Ground, agent: Agent, wishes: Iterable[_Wish], option: Option) -> float:
    votes = (w.favours(option) * (_PERSON_WEIGHT if w.mate == ground.person else 1) for w in wishes)
    return _SWAY * agent.personality.heed * sum(votes)


def _wishes(ground: Ground, agent: Agent) -> Iterator[_Wish]:
    team, act = ground.puck_of(agent.name).team, agent.announcing
    for signal in agent.heard:
        speaker = ground.puck_of(signal.agent)
        asks = signal.name in ("wave", "reject") or (signal.name == "point" and signal.act is None)
        if asks and speaker.team == team and agent.time_s - signal.time_s < _WISH_S[signal.name]:
            refuses = signal.name == "reject"
            answers = refuses and act is not None and signal.time_s >= act.since_s
            kick = ground.pointed[agent.name] if answers else None
            yield _Wish(speaker.index, ground.place_of(signal.target), refuses, kick)
