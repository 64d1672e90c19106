"""Without the ball: what to say to the teammate who has it."""

from dataclasses import dataclass

from jostle._apps.pucks import chances, on_the_ball
from jostle._apps.pucks.bodies import Kick, Puck
from jostle._apps.pucks.chances import Option
from jostle._apps.pucks.sight import Sight
from jostle.agents import Agent

MARKED_BELOW = 0.45
_FREE_FROM = 0.75
_GOOD_SHOT = 0.35
_NEAR_M = 10.0


@dataclass(frozen=True)
class Answer:
    signal: str
    why: str
    target: complex | None = None

    @property
    def aim(self) -> tuple[float, float] | None:
        return None if self.target is None else (self.target.real, self.target.imag)


def answer(agent: Agent, sight: Sight, holder: Puck, kick: Kick) -> Answer | None:
    """To an announced kick."""
    ball = kick.start
    theirs = on_the_ball.reassess(kick, sight, ball)
    if kick.receiver == sight.me.index:
        if theirs.chance >= MARKED_BELOW:
            # In doubt it says nothing, sooner than agree and take it back.
            return Answer("thumbs_up", "is free for it") if theirs.chance > _FREE_FROM else None
        return Answer("reject", "is marked", _elsewhere(sight, holder, ball))
    if _better_placed(agent, sight, ball, theirs):
        return Answer("wave", "is better placed")
    if kick.kind == "shot" and theirs.chance > _GOOD_SHOT and abs(sight.me.place - ball) < _NEAR_M:
        return Answer("thumbs_up", "sees a way to goal")
    return None


def wants_ball(agent: Agent, sight: Sight, holder: Puck, ball: complex) -> bool:
    """Whether to call to a dribbler."""
    own = [
        chances.best_dribble(holder, sight.rivals, sight.now_s),
        chances.best_shot(ball, holder.team, sight.rivals),
    ]
    return _better_placed(agent, sight, ball, max(own, key=lambda option: option.worth))


def _better_placed(agent: Agent, sight: Sight, ball: complex, theirs: Option) -> bool:
    mine = chances.best_pass(ball, sight.me, sight.rivals)
    return (
        mine.chance > _FREE_FROM and mine.worth * on_the_ball.boldness(agent) > theirs.worth + 0.03
    )


def _elsewhere(sight: Sight, holder: Puck, ball: complex) -> complex:
    others = [mate for mate in sight.mates if mate.index != holder.index]
    options = [
        chances.best_shot(ball, holder.team, sight.rivals),
        chances.best_dribble(holder, sight.rivals, sight.now_s),
        *(chances.best_pass(ball, mate, sight.rivals) for mate in others),
    ]
    return max(options, key=lambda option: option.worth).target
