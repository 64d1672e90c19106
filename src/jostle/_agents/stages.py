"""The actor's side: an act from its decision to its final appraisal."""

from jostle._agents import appraisal, checks
from jostle._agents.actions import Act, Intention, Outlook, holds_actor, timed
from jostle._agents.agent import FAINTEST, MOST_FORM, Agent, Mind, heeds
from jostle._agents.appraisal import Feeling
from jostle._agents.events import Event
from jostle._agents.expression import clear_prospects, express, feel, lower_hand
from jostle._agents.run import Run
from jostle._core.errors import JostleError

_DROPS_KEPT = 16
_DREAD = 40.0  # the points that an objection costs, from one who is feared in full
_WARM = ("joy", "happy_for", "relief")
_SUPPORT = 0.5  # how far friends' answers move what an outcome does to form


def wake(run: Run, agent: Agent, delay_s: float = 0.0) -> None:
    """Put a decision on the agenda, if the agent is free and has a mind that decides."""
    mind = agent._mind
    if agent._thinking or agent.human or getattr(mind.decide, "__func__", None) is Mind.decide:
        return
    if run.holds(agent) and not any(map(holds_actor, agent._acts)):
        if agent._decided_s is not None:
            delay_s = max(delay_s, agent._decided_s + max(mind.think_s, 0.001) - agent.time_s)
        agent._thinking = True
        run.later(delay_s, "think", agent)


def think(run: Run, agent: Agent) -> None:
    agent._thinking = False
    try:
        if not agent.human and not any(map(holds_actor, agent._acts)):
            agent._decided_s = agent.time_s
            if (intention := agent._mind.decide(agent)) is not None and run.holds(agent):
                begin(run, agent, intention)
    finally:
        wake(run, agent)


def begin(run: Run, agent: Agent, intention: Intention) -> Act:
    if not isinstance(intention, Intention):
        raise JostleError(f"{agent.name} was asked to begin {intention!r}; give an Intention")
    name = checks.choice(f"action for {agent.name} called", intention.action, run.actions)
    action = timed(run.actions[name], intention)
    if not action.plain and (other := agent.announcing):
        raise JostleError(
            f"{agent.name} is still announcing {other.action.name}; commit or cancel that first"
        )
    form, own = agent.form, _points(intention.confidence + agent.form)
    run.act_count += 1
    expects = own >= agent.personality.expects_from
    act = Act(run.act_count, agent.name, action, intention, own, expects, _own=own)
    why = intention.why or "it is next"
    if agent._dropped and agent.time_s - agent._dropped[-1][1] < 2.0 and not intention.why:
        why = f"called off {agent._dropped[-1][0].action}"
    if abs(form) >= 0.5 and not action.plain:
        why += f"; form adds {form:+.0f} points"
    decided = run.record("decide", agent.name, action.name, why, None, act, act.target, own)
    run.acts[act.id] = act
    agent._acts.append(act)
    if action.plain:
        _enter(run, agent, act, "moving", "a plain move is not announced", decided.id)
    else:
        _announce(run, agent, act, decided)
    return act


def _announce(run: Run, agent: Agent, act: Act, decided: Event) -> None:
    why = f"{'expects' if act.expects_success else 'doubts'} success, at {act.confidence:.0f}"
    if not act.intention.announced:
        _enter(run, agent, act, "interruptible", f"{why}, and keeps it hidden", decided.id)
        return
    feeling = appraisal.on_announcing(agent, act, appraisal.stake_of(agent, act))
    event = _enter(run, agent, act, "interruptible", why, decided.id, feeling)
    if signal := act.action.signal:
        why = f"announces {act.action.name}"
        gesture = run.record("signal", agent.name, signal, why, event.id, act, act.target, 1.0)
        express(run, agent, gesture, act)
    run.broadcast("see_intent", agent, act, event)
    # Someone who is calling already need not call again.
    for call in agent.heard:
        if is_call(call):
            run.later(agent.personality.reaction_s, "take_signal", agent, act, call)


def is_call(signal: Event) -> bool:
    """Whether it asks for something, and so bears on an act that is announced soon after."""
    return signal.name in ("wave", "point") and signal.act is None


def stage_ends(run: Run, agent: Agent, act: Act, began: Event) -> None:
    if act._event != began.id:
        return
    if act.stage == "interruptible":
        if act.action.interruptible_s == 0.0 or not cancel_if_unsure(run, agent, act, began):
            threshold = agent.personality.threshold
            why = f"confidence is {act.confidence:.0f}, and the threshold {threshold:.0f}"
            commit(run, agent, act, why)
    elif act.stage == "follow_through":
        _final_appraisal(run, agent, act)
    else:
        _settle(run, agent, act)


def _settle(run: Run, agent: Agent, act: Act) -> None:
    stage = act.stage
    verdict = run.judge(act) if run.judge else None
    if act.stage != stage:  # the judge has ended it through the world
        return
    if verdict is not None:
        success, quality = verdict if isinstance(verdict, tuple) else (verdict, 1.0)
        resolve(run, agent, act, success, quality, "the game judged it")
    else:
        chance = act.intention.chance
        if chance is None:
            chance = 1.0 if act.action.plain else act.intention.confidence / 100.0
        resolve(run, agent, act, agent.random() < chance, 1.0, f"the chance was {chance:.0%}")


def cancel_if_unsure(run: Run, agent: Agent, act: Act, cause: Event) -> bool:
    """Cancel the act if it still can be, and confidence is under the threshold."""
    threshold = agent.personality.threshold
    if agent.human or act.stage != "interruptible" or act.confidence >= threshold:
        return False
    why = f"confidence {act.confidence:.0f} is under the threshold {threshold:.0f}"
    cancel(run, agent, act, why, cause.id)
    return True


def update_confidence(
    run: Run, agent: Agent, act: Act, name: str, why: str, cause: int | None
) -> None:
    """Work out confidence afresh from the act's own and its feedback, in any order."""
    traits, before = agent.personality, act.confidence
    act.expects_success = act._own >= traits.expects_from
    gain, loss = (traits.gain_if_doubting, traits.loss_if_doubting)
    if act.expects_success:
        gain, loss = (traits.gain_if_expecting, traits.loss_if_expecting)
    moves = 0.0
    for other, good in act._feedback.items():
        fear = agent.fears.get(other, 0.0)
        if not fear or heeds(agent, other):
            moves += gain if good else -loss
        moves -= 0.0 if good else _DREAD * fear
    act.confidence = _points(act._own + moves)
    change = act.confidence - before
    event = run.record(
        "confidence", agent.name, name, why, cause, act, None, act.confidence, change
    )
    if change < 0.0:
        # After the other answers of this instant.
        run.later(0.0, "give_way", agent, act, event)


def reconsider(run: Run, agent: Agent, act: Act, confidence: float, why: str) -> None:
    act._own = _points(confidence + agent.form)
    update_confidence(run, agent, act, "belief", why, act._event)


def cancel(run: Run, agent: Agent, act: Act, why: str, cause: int | None) -> None:
    clear_prospects(agent)
    feeling = appraisal.on_giving_up(appraisal.stake_of(agent, act))
    agent._dropped = [*agent._dropped, (act.intention, agent.time_s)][-_DROPS_KEPT:]
    event = _enter(run, agent, act, "cancelled", why, cause, None if agent.human else feeling)
    if act.intention.announced:
        run.broadcast("see_cancel", agent, act, event)


def abandon(run: Run, agent: Agent, act: Act, why: str) -> None:
    """End an act where it stands, with nothing more to feel or learn from it."""
    if act.success is None and abs(appraisal.stake_of(agent, act)) >= FAINTEST:
        clear_prospects(agent)
    stage = "cancelled" if act.stage == "interruptible" else "done"
    event = _enter(run, agent, act, stage, why, act._event)
    if act.success is None:
        run.broadcast("see_cancel", agent, act, event)


def commit(run: Run, agent: Agent, act: Act, why: str) -> None:
    act.expects_success = act.confidence >= agent.personality.expects_from
    feeling = appraisal.on_committing(act, appraisal.stake_of(agent, act))
    seen = act.intention.announced
    event = _enter(run, agent, act, "uninterruptible", why, act._event, feeling if seen else None)
    if seen:
        run.broadcast("see_commitment", agent, act, event)


def resolve(run: Run, agent: Agent, act: Act, success: bool, quality: float, why: str) -> None:
    quality = checks.number("the quality", quality, 0.0, 1.0)
    act.success, act.quality = checks.flag("success", success), quality
    why = f"it {'succeeded' if success else 'failed'}: {why}"
    event = _enter(run, agent, act, "resolution", why, act._event)
    outlook = Outlook(act.confidence / 100.0, appraisal.stake_of(agent, act))
    emotion = take_outcome(run, agent, act, outlook, event)
    event = _enter(run, agent, act, "follow_through", why, event.id, emotion=emotion)
    run.broadcast("see_outcome", agent, act, event)


def take_outcome(run: Run, agent: Agent, act: Act, outlook: Outlook, cause: Event) -> str | None:
    """Believe and feel what came of an act, as its actor or an onlooker. Gives the emotion."""
    intention = act.intention
    if act.success:
        agent.beliefs.update(dict.fromkeys(intention.undoes, False))
    agent.beliefs.update(
        dict.fromkeys(intention.achieves if act.success else intention.risks, True)
    )
    if abs(outlook.stake) < FAINTEST:
        return None
    clear_prospects(agent)
    grade, sort = appraisal.sensation_of(act, outlook)
    why = f"gave it {outlook.chance:.0%}, and it {'succeeded' if act.success else 'failed'}"
    sensed = run.record(
        "sense", agent.name, f"{grade}_{sort}", why, cause.id, act, None, outlook.stake
    )
    for feeling in appraisal.on_outcome(agent, act, outlook):
        felt = feel(run, agent, feeling, sensed.id, act)
    # Being sorry for someone is kind to an actor who failed, and a reproach to one who did harm.
    kind = not act.success if feeling.emotion == "sorry_for" else feeling.emotion in _WARM
    outlook.answer = min(feeling.intensity, 1.0) * (1.0 if kind else -1.0)
    return felt.name if felt else None


def _final_appraisal(run: Run, agent: Agent, act: Act) -> None:
    """The final appraisal, which carries the outcome and its reception into form."""
    cause, feeling = act._event, None
    if not act.action.plain:
        answers = [
            (outlook.answer * liking, name)
            for name, outlook in act._outlooks.items()
            if outlook.answer and (liking := agent.liking.get(name, 0.0)) > 0.0
        ]
        support = max(-1.0, min(1.0, sum(answer for answer, _ in answers)))
        loudest = max(answers, key=lambda pair: pair[0] * support)[1] if support else None
        traits, before = agent.personality, agent.form
        if act.success:
            points = traits.form_per_success * (1.0 + _SUPPORT * support)
        else:
            points = -traits.form_per_failure * (1.0 - _SUPPORT * support)
        form = max(-MOST_FORM, min(MOST_FORM, before + points))
        agent._form = (form, agent.time_s)
        verdict = "supported" if support > 0.0 else "blamed" if support < 0.0 else "alone"
        why = f"it {'succeeded' if act.success else 'failed'}, and "
        why += f"friends' answers come to {support:+.2f}" if answers else "no friend answered"
        cause = run.record(
            "appraise", agent.name, verdict, why, cause, act, loudest, form, form - before
        ).id
        feeling = appraisal.on_looking_back(act, support, loudest)
    _enter(run, agent, act, "done", "the follow-through is over", cause, feeling)


def _enter(
    run: Run,
    agent: Agent,
    act: Act,
    stage: str,
    why: str,
    cause: int | None,
    feeling: Feeling | None = None,
    emotion: str | None = None,
) -> Event:
    lower_hand(agent, act)
    act.stage, act.since_s = stage, agent.time_s
    if feeling and feeling.intensity >= FAINTEST:
        emotion = feeling.emotion
    value = act.quality if act.success is not None else act.confidence
    event = run.record("stage", agent.name, stage, why, cause, act, act.target, value, 0.0, emotion)
    act._event = event.id
    if feeling:
        feel(run, agent, feeling, event.id, act)
    if stage in ("done", "cancelled"):
        agent._acts.remove(act)
        del run.acts[act.id]
    elif (length_s := getattr(act.action, f"{stage}_s", None)) is not None:
        run.later(length_s, "stage_ends", agent, act, event)
    wake(run, agent, agent.personality.reaction_s if stage == "cancelled" else 0.0)
    return event


def _points(value: float) -> float:
    return max(0.0, min(100.0, value))
