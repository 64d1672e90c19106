"""An agent that plays: with the ball, or about to get it, it chooses and announces a kick."""

from dataclasses import replace

from jostle._apps.pucks import (
    bodies,
    calls_and_objections,
    chances,
    desires,
    on_the_ball,
    positions,
)
from jostle._apps.pucks.bodies import Kick
from jostle._apps.pucks.calls_and_objections import Answer
from jostle._apps.pucks.chances import Option
from jostle._apps.pucks.off_the_ball import Job
from jostle._apps.pucks.pitch import goal_of, unit
from jostle._apps.pucks.teammate import Teammate
from jostle.agents import Act, Agent, Intention

_ANNOUNCE_S = {"pass": 0.5, "shoot": 0.35}
_FOR_A_PERSON = 2.4  # times as long, since a person must see it and find the key
_AHEAD_S = 0.7  # how long before the ball arrives it makes up its mind
_HURRIED_M = 2.0
_BETTER = 0.05  # in goals
_FORESIGHT_S = 0.35
_SPARE_POINTS = 10
_CLOSING = 0.06  # of the chance
_THUMB_S = 0.25


class Footballer(Teammate):
    """A `silent` one hides its kicks, and so makes them without waiting for an answer."""

    _review_s = _pause_s = _best_chance = 0.0

    def decide(self, agent: Agent) -> Intention | None:
        if not self.ground.live or self.winding_up:
            return None
        self.look_up()
        if self.ground.ball.holder is self.me:
            return self._with_ball()
        job = self.run()
        self.lunge = positions.lunge(self.me, self.ground.ball, agent.time_s)
        if self.lunge:
            return Intention("tackle", announced=False, why="can reach the ball")
        return self._think_ahead(job) if job.wins_in_s <= _AHEAD_S and not self.silent else None

    def act(self, now_s: float) -> None:
        if now_s >= self._review_s:
            self._review_s = now_s + self.think_s - 1e-6
            act = self.agent.announcing
            if act is not None and act.intention.announced and self.kick is not None:
                self._review(act, self.kick)
        super().act(now_s)

    def _with_ball(self) -> Intention | None:
        ground, agent, start = self.ground, self.agent, self.ground.ball.place
        hurried = self._hurried()
        held_s = agent.time_s - ground.ball.taken_s
        option = on_the_ball.choose(ground, agent, self.sight, start, self._dribble(), held_s)
        if self.asked is not None and self._answer_call(option):
            self._pause_s = agent.time_s + _THUMB_S
        if agent.time_s < self._pause_s and not hurried:
            return None
        if option.action == "dribble":
            dribbling = any(act.stage == "moving" for act in agent.acts)
            return None if dribbling else desires.intention(option, self.name, self.me.team)
        # A person is always told, since they cannot know what is coming otherwise.
        told = self._with_person or self._will_keep(option, start)
        hidden = self.silent or hurried or option.is_clearance or not told
        return self._kick(option, start, 0.0 if hidden else self._announce_s(option.action))

    def _think_ahead(self, job: Job) -> Intention | None:
        """Announcing while the ball is on its way lets it be played first time."""
        onward = unit(goal_of(1 - self.me.team) - job.place)
        me, agent = replace(self.me, place=job.place, heading=onward), self.agent
        dribble = chances.best_dribble(me, self.sight.rivals, agent.time_s)
        option = on_the_ball.choose(self.ground, agent, self.sight, job.place, dribble, 0.0)
        if option.worth < dribble.worth + _BETTER or self.asked is not None:
            return None
        keeps = self._will_keep(option, job.place, job.wins_in_s)
        return self._kick(option, job.place, None) if keeps else None

    def _will_keep(self, option: Option, start: complex, arrives_s: float = 0.0) -> bool:
        """Whether a kick should still be on once it has been pointed out."""
        later = on_the_ball.foreseen(option, self.sight, start, max(arrives_s, _FORESIGHT_S))
        points = desires.confidence(later) + self.agent.form
        return points >= self.agent.personality.threshold + _SPARE_POINTS

    def _kick(self, option: Option, start: complex, announce_s: float | None) -> Intention:
        self.intend(on_the_ball.kick_for(option, start))
        self._best_chance = option.chance
        receiver = None if option.receiver is None else self.ground.names[option.receiver]
        intention = desires.intention(option, self.name, self.me.team, receiver, announce_s)
        return replace(
            intention, confidence=on_the_ball.confidence(self.ground, self.agent, option)
        )

    @property
    def _with_person(self) -> bool:
        person = self.ground.person
        return person is not None and self.ground.pucks[person].team == self.me.team

    @property
    def _awaits_person(self) -> bool:
        """Whether there is a person on the team who has not just had a say."""
        spoken = [self.ground.puck_of(signal.agent).index for signal in self.agent.heard]
        return self._with_person and self.ground.person not in spoken

    def _announce_s(self, action: str) -> float:
        return _ANNOUNCE_S[action] * (_FOR_A_PERSON if self._awaits_person else 1.0)

    def _review(self, act: Act, kick: Kick) -> None:
        """While it points, the play moves on. The library decides whether the kick survives."""
        world, ball, agent = self.ground.world, self.ground.ball, self.agent
        self.look_up()
        start = ball.place
        if ball.holder is not self.me:
            job = self.run()
            if job.name not in ("fetch", "receive") or ball.holder is not None:
                world.cancel(act, "the ball did not come")
                return
            start = job.place
        option = on_the_ball.improved(kick, self.sight, start)
        self.intend(on_the_ball.kick_for(option, start))
        answered_s = 2 * agent.personality.reaction_s + bodies.STEP_S
        if self.asked is not None and agent.time_s > self.asked.time_s + answered_s:
            self._answer_call(option)
        why = "the way to goal changed"
        if kick.receiver is not None:
            is_marked = option.chance < calls_and_objections.MARKED_BELOW
            why = f"{act.target} is {'marked' if is_marked else 'free'}"
        # A pass begun under the threshold rests on a person's call, which takes a moment to count.
        awaits_call = self._with_person and agent.time_s < act.since_s + answered_s
        if act.confidence >= agent.personality.threshold or not awaits_call:
            world.reconsider(act, on_the_ball.confidence(self.ground, agent, option), why)
        self._best_chance = max(self._best_chance, option.chance)
        if ball.holder is self.me:
            self._go_or_wait(act, option)

    def _go_or_wait(self, act: Act, option: Option) -> None:
        world, ball, agent = self.ground.world, self.ground.ball, self.agent
        dribble, waited_s = self._dribble(), agent.time_s - act.since_s
        if act.confidence < agent.personality.threshold:
            return
        held_s = agent.time_s - ball.taken_s
        best = on_the_ball.choose(self.ground, agent, self.sight, ball.place, dribble, held_s)
        same = (best.action, best.receiver) == (option.action, option.receiver)
        # A person's answer is waited for, most of the usual time, even while the chance goes.
        answerable = (
            waited_s < _ANNOUNCE_S[option.action] * _FOR_A_PERSON * 2 / 3 and self._awaits_person
        )
        if not same and on_the_ball.lead(self.ground, agent, best, option) > _BETTER:
            world.cancel(act, f"saw a better {best.action}")
        elif waited_s >= self._announce_s(option.action):
            world.commit(act, "the ball has come")
        elif self._hurried():
            world.commit(act, "a rival is closing in")
        elif option.chance < self._best_chance - _CLOSING and not answerable:
            world.commit(act, "the gap is closing")

    def _dribble(self) -> Option:
        option = chances.best_dribble(self.me, self.sight.rivals, self.agent.time_s)
        self.command.move, self.command.face = unit(option.target - self.me.place), 0j
        return option

    def _hurried(self) -> bool:
        ahead = self.ground.ball.place + self.me.velocity * 0.15
        return any(
            abs(rival.place + rival.velocity * 0.15 - ahead) < _HURRIED_M
            and rival.stumble_until_s < self.agent.time_s + 0.2
            for rival in self.sight.rivals
        )

    def _answer_call(self, option: Option) -> bool:
        """Tell the person whether what it means to do is what was asked."""
        asked, self.asked = self.asked, None
        place = self.ground.place_of(asked.target) if asked else None
        if place is None:
            granted = option.receiver == self.ground.person
        else:
            granted = abs(place - option.target) < on_the_ball.SAME_PLACE_M
        if not granted:
            self.say(Answer("reject", "has a better idea", option.target))
        elif self.agent.announcing is None:
            self.say(Answer("thumbs_up", "will do it"))
        return granted
