"""From what an agent wants and expects to what it feels. Nothing here changes anything.

Outcomes go through an emotivector (Martinho and Paiva): what is sensed is set against what was
expected, as a stronger, expected, weaker or unexpected reward or punishment. The papers name the
emotions and their occasions; the intensities are our assumptions.
"""

from typing import NamedTuple

from jostle._agents.actions import Act, Outlook
from jostle._agents.agent import Agent, worth

PROSPECTS = ("hope", "fear", "excitement", "confidence")

_MARGIN = 0.35  # on a scale where a clear success is 1 and a clear failure -1
_FORCE = {"unexpected": 1.0, "stronger": 0.95, "expected": 0.85, "weaker": 0.45}
_GOOD_MOOD = 0.3
_SURE = 70.0


class Feeling(NamedTuple):
    emotion: str
    intensity: float
    why: str
    target: str | None = None
    eases: bool = False
    """It lowers the emotion, where others can only raise it."""


def stake_of(agent: Agent, act: Act) -> float:
    gain, loss = worth(agent, act.intention)
    return max(-1.0, min(1.0, gain - loss))


def outlook_of(agent: Agent, act: Act, concerned: list[Agent]) -> Outlook:
    """An onlooker's. It cares for its own sake, or for that of a friend who is `concerned`."""
    record = agent.expectations.get(act.agent, {}).get(act.action.name)
    chance = 0.5 * (act._own / 100.0 + (agent.personality.optimism if record is None else record))
    stake, whose = stake_of(agent, act), None
    shares = [
        (max(agent.liking.get(other.name, 0.0), 0.0) * stake_of(other, act), other.name)
        for other in concerned
        if other is not agent
    ]
    total = sum(share for share, _ in shares)
    if abs(stake) < 0.5 * abs(total):
        stake, whose = total, max(shares, key=lambda pair: pair[0] * total)[1]
    return Outlook(max(0.0, min(1.0, chance)), max(-1.0, min(1.0, stake)), whose)


def on_announcing(agent: Agent, act: Act, stake: float) -> Feeling:
    if act.expects_success and agent.mood >= _GOOD_MOOD:
        return Feeling("joy", 0.7 * agent.mood * abs(stake), "in a good mood, and expects success")
    if act.expects_success:
        return Feeling("hope", 0.4 * abs(stake), "wants it, and expects success")
    return Feeling("fear", 0.4 * abs(stake), "wants it, but does not expect success")


def on_committing(act: Act, stake: float) -> Feeling:
    why, share = f"goes ahead with {act.confidence:.0f} points", act.confidence / 100.0
    if act.confidence >= _SURE:
        return Feeling("confidence", share * abs(stake), why)
    if act.expects_success:
        return Feeling("hope", share * abs(stake), why)
    return Feeling("fear", 0.6 * (1.0 - share) * abs(stake), why)


def on_giving_up(stake: float) -> Feeling:
    return Feeling("frustration", 0.25 + 0.25 * abs(stake), "had to call it off")


def on_seeing_intent(act: Act, outlook: Outlook) -> Feeling:
    good, why = _prospect(act, outlook)
    size = abs(outlook.stake)
    if good < 0.5:
        return Feeling("fear", size * min(1.0, 1.4 * (1.0 - good)), why, act.agent)
    # A threat to a friend is nothing to be glad of, however likely it is to fail.
    if outlook.whose and outlook.stake > 0.0:
        return Feeling("happy_for", size * good, why, outlook.whose)
    return Feeling("hope", 0.7 * size * good, why, act.agent)


def on_seeing_commitment(act: Act, outlook: Outlook, chance_before: float) -> Feeling:
    """`outlook` already holds the chance that the actor's confidence has moved."""
    good, why = _prospect(act, outlook)
    size = abs(outlook.stake)
    # One who expects a blow is not calmed as it comes, merely because it looks a little less sure.
    dreads = outlook.stake < 0.0 and good < 0.5
    if outlook.fear and (outlook.chance - chance_before) * outlook.stake > 0.0 and not dreads:
        why = f"is calmer at the sight of {act.agent}: {why}"
        return Feeling("fear", size * (1.0 - good), why, act.agent, eases=True)
    if good < 0.5:
        return Feeling("fear", size * min(1.0, 1.4 * (1.0 - good)), why, act.agent)
    if outlook.objected:
        return Feeling("hope", 0.5 * size * good, f"was overruled, but {why}", act.agent)
    if outlook.stake < 0.0:
        return Feeling("hope", 0.7 * size * good, why, act.agent)
    return Feeling("excitement", size * good, why, act.agent)


def _prospect(act: Act, outlook: Outlook) -> tuple[float, str]:
    """The chance that it ends as the onlooker would like, and that in words."""
    wanted = outlook.stake > 0.0
    sake = f" for {outlook.whose}'s sake" if outlook.whose else ""
    why = (
        f"wants {act.agent}'s {act.action.name} to {'succeed' if wanted else 'fail'}{sake}, "
        f"and gives it {outlook.chance:.0%}"
    )
    return outlook.chance if wanted else 1.0 - outlook.chance, why


def sensation(expected: float, sensed: float) -> tuple[str, str]:
    """Such as ("weaker", "reward"), from two values between -1 and 1 where more is better."""
    sort = "reward" if sensed > 0.0 else "punishment"
    if expected * sensed < 0.0 and abs(expected) > 0.5 * _MARGIN:
        return "unexpected", sort
    excess = abs(sensed) - (abs(expected) if expected * sensed > 0.0 else 0.0)
    return "stronger" if excess > _MARGIN else "weaker" if excess < -_MARGIN else "expected", sort


def sensation_of(act: Act, outlook: Outlook) -> tuple[str, str]:
    side = 1.0 if outlook.stake > 0.0 else -1.0
    sensed = max(act.quality, 0.01) * (1.0 if act.success else -1.0)
    return sensation(side * (2.0 * outlook.chance - 1.0), side * sensed)


def on_outcome(agent: Agent, act: Act, outlook: Outlook) -> list[Feeling]:
    """The main feeling comes last."""
    grade, sort = sensation_of(act, outlook)
    size = abs(outlook.stake) * _FORCE[grade]
    own = agent.name == act.agent
    whose = "the" if own else f"{act.agent}'s"
    what = f"{whose} {act.action.name} {'succeeded' if act.success else 'failed'}"
    feelings = []
    if grade == "unexpected" and (shock := abs(2.0 * outlook.chance - 1.0)) > 0.5:
        feelings.append(Feeling("surprise", 0.8 * size * shock, f"{what}, against the odds"))

    if sort == "reward":
        if outlook.fear and not own:
            main = Feeling("relief", max(size, outlook.fear), f"was afraid, but {what}")
        elif outlook.whose:
            main = Feeling("happy_for", size, f"{what}, which is good for them", outlook.whose)
        else:
            main = Feeling("joy", size, what)
    elif not own and (outlook.objected or (act.success and act.target == agent.name)):
        harmed = act.success and act.target == agent.name
        why = f"was the target, and {what}" if harmed else f"objected in vain, and {what}"
        main = Feeling("anger", size * agent.personality.temper, why, act.agent)
    elif outlook.whose:
        main = Feeling("sorry_for", size, f"{what}, which is bad for them", outlook.whose)
    elif grade == "weaker" and outlook.fear and not own:
        main = Feeling("relief", size, f"{what}, but it was not as bad as feared")
    else:
        main = Feeling("frustration", size, what)
    return [*feelings, main]


def on_news(fact: str, desire: float, culprit: str | None, temper: float) -> Feeling:
    if desire > 0.0:
        return Feeling("joy", desire, f"wanted {fact}")
    if culprit:
        return Feeling("anger", -desire * temper, f"blames {culprit} for {fact}", culprit)
    return Feeling("frustration", -desire, f"did not want {fact}")


def on_looking_back(act: Act, support: float, loudest: str | None) -> Feeling | None:
    """From the answers of those that the actor likes, summed from -1 to 1."""
    if not loudest:
        return None
    size = 0.5 * abs(support)
    if support > 0.0:
        if act.success:
            return Feeling("confidence", size, f"{loudest} was pleased")
        return Feeling("relief", size, f"{loudest} took it kindly", loudest)
    if act.success:
        return Feeling("sorry_for", 1.4 * size, f"it worked, but upset {loudest}", loudest)
    return Feeling("frustration", 1.4 * size, f"it failed, and upset {loudest}")
