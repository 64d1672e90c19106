"""The onlookers' side: what they make of each stage, and how their answers reach the actor."""

from jostle._agents import appraisal
from jostle._agents.actions import Act, Outlook, described
from jostle._agents.agent import FAINTEST, Agent, Opinion, heeds
from jostle._agents.checks import Target
from jostle._agents.events import Event
from jostle._agents.expression import clear_prospects, express, feel
from jostle._agents.run import Run
from jostle._agents.stages import is_call, take_outcome, update_confidence
from jostle._core.errors import JostleError

_TRUST = 0.5  # how far an actor's confidence draws an onlooker's expectation
_LEARNING = 0.3  # and how far an outcome does


def see_intent(run: Run, agent: Agent, act: Act, event: Event) -> None:
    if act.stage not in ("interruptible", "uninterruptible"):
        return
    outlook = _outlook(run, agent, act)
    opinion = Opinion(outlook.chance, outlook.stake)
    if not agent.human:
        actor = run.agents.get(act.agent)
        is_feared = actor is not None and actor.fears.get(agent.name, 0.0) > 0.0
        opinion = agent._mind.consider(agent, act, _default_opinion(agent, act, outlook, is_feared))
        if not isinstance(opinion, Opinion):
            raise JostleError(f"{agent.name}'s mind considered {opinion!r}; return an Opinion")
        if not run.holds(agent):
            return
    if opinion.stake != outlook.stake:
        outlook.whose = None
    outlook.chance, outlook.stake = opinion.chance, opinion.stake

    answer, cares = None, abs(outlook.stake) >= FAINTEST
    if cares:
        feeling = appraisal.on_seeing_intent(act, outlook)
        answer = feel(run, agent, feeling, event.id, act)
        outlook.fear = feeling.intensity if answer and answer.name == "fear" else 0.0
    if agent.human or act.stage != "interruptible":
        return
    approves = opinion.approves
    if opinion.signal:
        why = opinion.why or f"answers {act.agent}'s {described(act.intention)}"
        answer = _gesture(run, agent, opinion.signal, opinion.target, why, event.id, act)
        approves = _in_favour(answer, act) if approves is None else approves
    if approves is None and answer and cares:
        approves = outlook.stake > 0.0 and outlook.chance >= 0.5
    if approves is not None:
        outlook.objected = not approves and opinion.signal is not None
        _send(run, agent, act, approves, answer or event)


def _default_opinion(agent: Agent, act: Act, outlook: Outlook, is_feared: bool) -> Opinion:
    """Only those who are concerned make a gesture. The rest answer with their faces."""
    chance, stake, actor = outlook.chance, outlook.stake, act.agent
    signal, why = None, ""
    friend, chosen = heeds(agent, actor), act.target == agent.name
    if agent.request and friend:
        granted = chosen and act.action.name == agent.request
        signal = "thumbs_up" if granted else "wave"
        why = f"wants {agent.request}, and {actor} means to {described(act.intention)}"
        return Opinion(chance, stake, signal, None, granted, why)
    if stake <= -FAINTEST and (chosen or is_feared or agent.liking.get(actor, 0.0) > 0.0):
        signal, why = "reject", f"does not want {actor} to {described(act.intention)}"
    elif chosen and friend:
        signal = "thumbs_up" if chance >= 0.5 else "reject"
        why = f"is the target of {actor}'s {act.action.name}, and gives it {chance:.0%}"
    return Opinion(chance, stake, signal, why=why)


def see_commitment(run: Run, agent: Agent, act: Act, event: Event) -> None:
    outlook = _outlook(run, agent, act)
    before = outlook.chance
    outlook.chance += _TRUST * (event.value / 100.0 - before)
    if abs(outlook.stake) >= FAINTEST and act.stage == "uninterruptible":
        feeling = appraisal.on_seeing_commitment(act, outlook, before)
        felt = feel(run, agent, feeling, event.id, act)
        if felt and felt.name == "fear" and not feeling.eases:
            outlook.fear = feeling.intensity


def see_cancel(run: Run, agent: Agent, act: Act, event: Event) -> None:
    outlook = act._outlooks.get(agent.name)
    if outlook is None or abs(outlook.stake) < FAINTEST:
        return
    clear_prospects(agent)
    if outlook.fear and outlook.stake < 0.0:
        why = f"was afraid, but {act.agent} called off the {act.action.name}"
        feel(run, agent, appraisal.Feeling("relief", outlook.fear, why), event.id, act)


def see_outcome(run: Run, agent: Agent, act: Act, event: Event) -> None:
    take_outcome(run, agent, act, _outlook(run, agent, act), event)
    name = act.action.name
    if act.success and act.target == agent.name and agent.request == name:
        agent.request = None
    if not act.action.plain and act.agent in run.agents:
        record = agent.expectations.setdefault(act.agent, {})
        before = record.get(name, agent.personality.optimism)
        record[name] = before + _LEARNING * (bool(act.success) - before)


def see_news(run: Run, agent: Agent, event: Event) -> None:
    agent.beliefs[event.name] = True
    desire = agent.desires.get(event.name, 0.0)
    if abs(desire) >= FAINTEST:
        clear_prospects(agent)
        sort = "reward" if desire > 0.0 else "punishment"
        why = f"did not foresee {event.name}"
        sensed = run.record(
            "sense", agent.name, f"unexpected_{sort}", why, event.id, None, None, desire
        )
        culprit = event.agent if event.agent not in ("", agent.name) else None
        feeling = appraisal.on_news(event.name, desire, culprit, agent.personality.temper)
        feel(run, agent, feeling, sensed.id, None)


def signal(run: Run, agent: Agent, name: str, target: Target, why: str) -> Event:
    """A signal made freely. It answers whatever is being announced in the agent's sight."""
    event = _gesture(run, agent, name, target, why, run.hearing.id if run.hearing else None, None)
    for other in run.onlookers(agent):
        if (act := other.announcing) and act.intention.announced:
            run.later(other.personality.reaction_s, "take_signal", other, act, event)
    return event


def take_signal(run: Run, actor: Agent, act: Act, event: Event) -> None:
    other, approves = run.agents.get(event.agent), _in_favour(event, act)
    if other is not None and approves is not None and act.stage == "interruptible":
        if heeds(other, actor.name):
            _outlook(run, other, act).objected = not approves
        take_feedback(run, actor, act, event, approves)


def overhear(run: Run, agent: Agent, event: Event) -> None:
    agent._heard = [*(each for each in agent.heard if each.agent != event.agent), event]
    act = agent.announcing
    # A call that was still on its way when the act began.
    if act and act.intention.announced and is_call(event) and event.id < (act._event or 0):
        take_signal(run, agent, act, event)


def hear(run: Run, agent: Agent, event: Event) -> None:
    overhear(run, agent, event)
    if not agent.human:
        run.hearing = event
        try:
            agent._mind.hear(agent, event)
        finally:
            run.hearing = None


def _send(run: Run, agent: Agent, act: Act, approves: bool, answer: Event) -> None:
    actor = run.agents.get(act.agent)
    if actor is not None and agent.name not in actor.unaware_of:
        if answer.agent != agent.name:
            why = f"{'approves of' if approves else 'objects to'} {act.agent}'s {act.action.name}"
            answer = run.record("sense", agent.name, "opinion", why, answer.id, act)
        kind = "take_approval" if approves else "take_objection"
        run.later(actor.personality.reaction_s, kind, actor, act, answer)


def take_feedback(run: Run, actor: Agent, act: Act, cause: Event, approves: bool) -> None:
    other = cause.agent
    news = act._feedback.get(other) is not approves
    fear = actor.fears.get(other, 0.0)
    deters = fear > 0.0 and (not approves or other in act._feedback)  # or has stopped deterring
    if news and act.stage == "interruptible" and (heeds(actor, other) or deters):
        act._feedback[other] = approves
        expecting = "expected" if act.expects_success else "not expected"
        why = f"{other}'s {cause.name} is {'for' if approves else 'against'} it"
        why += f", and {other} is feared" if deters else f", and success is {expecting}"
        if deters and not approves:
            cowed = appraisal.Feeling("fear", fear, f"fears {other}, who objects", other)
            feel(run, actor, cowed, cause.id, act)
        update_confidence(run, actor, act, other, why, cause.id)


def _gesture(
    run: Run, agent: Agent, name: str, target: Target, why: str, cause: int | None, act: Act | None
) -> Event:
    event = run.record("signal", agent.name, name, why, cause, act, target, 1.0)
    express(run, agent, event, act)
    # No mind is told of a reply to a reply, or two that answer everything would never stop.
    is_last_word = (heard := run.hearing) and heard.act is None and heard.cause is not None
    run.broadcast("overhear" if is_last_word else "hear", agent, None, event)
    return event


def _in_favour(signal: Event, act: Act) -> bool | None:
    """A wave asks to be the target, and pointing names one."""
    if signal.name in ("wave", "point"):
        return act.target == (signal.agent if signal.name == "wave" else signal.target)
    return {"thumbs_up": True, "reject": False}.get(signal.name)


def _outlook(run: Run, agent: Agent, act: Act) -> Outlook:
    if (outlook := act._outlooks.get(agent.name)) is None:
        names = (act.agent,) if act.target == act.agent else (act.agent, act.target)
        concerned = [run.agents[n] for n in names if isinstance(n, str) and n in run.agents]
        outlook = act._outlooks[agent.name] = appraisal.outlook_of(agent, act, concerned)
    return outlook
