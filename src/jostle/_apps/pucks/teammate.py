"""An agent without the ball: it looks, runs, reads what is announced, and answers."""

import math

from jostle._apps.pucks import bodies, calls_and_objections, positions
from jostle._apps.pucks.actor import Actor, Ground
from jostle._apps.pucks.bodies import Kick, Puck
from jostle._apps.pucks.calls_and_objections import Answer
from jostle._apps.pucks.off_the_ball import Job, choose_job
from jostle._apps.pucks.pitch import within
from jostle._apps.pucks.sight import Sight
from jostle.agents import Act, Agent, Event, Mind, Opinion

_CALLS_EVERY_S = 5.0
_KEEPS_WORD_S = 0.2
_PLAINLY_SURE = 92  # points, from which an agent needs no thumbs up
_NOTICED_S = 1.0
_ASKED_S = 0.9
_ERRAND_S = {"point": 2.5, "wave": 1.0}


class Teammate(Actor, Mind):
    """A `silent` one never signals. It still sees the signals of others."""

    think_s = bodies.THINK_STEPS * bodies.STEP_S

    def __init__(self, ground: Ground, me: Puck, silent: bool = False) -> None:
        super().__init__(ground, me)
        self.mind, self.silent = self, silent
        self.sight = Sight(me, ground.pucks)
        self.asked: Event | None = None  # a person's signal, not yet answered
        self._job = Job("guard", 0j)
        self._noticed_s = [0.0] * len(ground.pucks)
        self._watching: Act | None = None  # another's announced kick
        self._agreed_s = math.inf
        self._errand: tuple[float, Job] | None = None
        self._call_s = 0.0

    def consider(self, agent: Agent, act: Act, opinion: Opinion) -> Opinion:
        speaker, kick = self.ground.puck_of(act.agent), self.ground.pointed[act.agent]
        if self._reads(speaker):
            self._watching, self._agreed_s = act, math.inf
        if speaker.team != self.me.team:
            return opinion
        reply = None
        if not self.silent:
            self.look_up()
            reply = calls_and_objections.answer(agent, self.sight, speaker, kick)
        if reply and reply.signal == "thumbs_up" and kick.receiver == self.me.index:
            self._agreed_s = agent.time_s
        plain = act.confidence >= _PLAINLY_SURE and speaker.index != self.ground.person
        if reply is None or (reply.signal == "thumbs_up" and plain):
            # With a stake, its face alone would count as feedback, from however far behind.
            return Opinion(opinion.chance, 0.0)
        if reply.signal == "wave":
            self._call_s = agent.time_s + _CALLS_EVERY_S
        return Opinion(opinion.chance, opinion.stake, reply.signal, reply.aim, why=reply.why)

    def hear(self, agent: Agent, signal: Event) -> None:
        speaker = self.ground.puck_of(signal.agent)
        if self._reads(speaker):
            self._noticed_s[speaker.index] = agent.time_s + _NOTICED_S
        asks = signal.name in ("wave", "point") and signal.act is None
        if asks and speaker.index == self.ground.person and speaker.team == self.me.team:
            self.asked = signal

    def stop(self) -> None:
        super().stop()
        self.sight.look_round()
        self.asked = self._errand = None

    def look_up(self) -> None:
        now_s = self.agent.time_s
        self.sight.look(now_s, [now_s < until_s for until_s in self._noticed_s])
        self.sight.leading = self.ground.leader == self.me.team

    def say(self, reply: Answer) -> None:
        if not self.silent:
            self.ground.world.signal(self.agent, reply.signal, reply.aim, reply.why)

    def run(self) -> Job:
        me, ball, pointed = self.me, self.ground.ball, self._pointed_kick()
        job = self._job = choose_job(self.sight, ball, self._job, pointed)
        if self.asked is not None:
            self._weigh(self.asked, job)
        if self._errand is not None and self.agent.time_s < self._errand[0]:
            at_hand = job.name == "receive" or (not ball.holder and abs(ball.place - me.place) < 2)
            job = job if at_hand else self._errand[1]
        self.command.move, self.command.face = job.move(me), ball.place - me.place
        if ball.holder is not None and ball.holder.team == me.team and not self.silent:
            self._speak_up(ball.holder, pointed)
        return job

    def _reads(self, speaker: Puck) -> bool:
        return self.ground.reading or speaker.team == self.me.team

    def _pointed_kick(self) -> Kick | None:
        """One that this player has seen announced, and that is yet to be made."""
        act = self._watching
        if act is None or act.stage not in ("interruptible", "uninterruptible"):
            return None
        holding = self.ground.ball.holder is self.ground.puck_of(act.agent)
        return self.ground.pointed[act.agent] if holding or act.stage == "interruptible" else None

    def _speak_up(self, holder: Puck, pointed: Kick | None) -> None:
        """Take back a thumbs up on getting marked, or call for the ball when free."""
        agent, sight = self.agent, self.sight
        if pointed is not None:
            may_recant = agent.time_s > self._agreed_s + _KEEPS_WORD_S
            if may_recant and self._watching and self._watching.stage == "interruptible":
                reply = calls_and_objections.answer(agent, sight, holder, pointed)
                if reply is not None and reply.signal == "reject":
                    self._agreed_s = math.inf
                    self.say(reply)
        elif agent.time_s >= self._call_s:
            announcing = self.ground.world.agents[self.ground.names[holder.index]].announcing
            if not announcing and calls_and_objections.wants_ball(
                agent, sight, holder, self.ground.ball.place
            ):
                self._call_s = agent.time_s + _CALLS_EVERY_S
                self.say(Answer("wave", "is free"))

    def _weigh(self, asked: Event, job: Job) -> None:
        """The person points where to go, or waves to say "mine". The nearest teammate answers.

        A teammate who has the ball, or is about to, answers instead.
        """
        ground, me, ball = self.ground, self.me, self.ground.ball
        person, fresh = ground.puck_of(asked.agent), self.agent.time_s < asked.time_s + _ASKED_S
        if ball.holder is None and fresh and abs(person.place - ball.place) > 4.0:
            return
        self.asked = None
        others = [p for p in ground.pucks if p.team == me.team and p not in (me, person)]
        spot = ground.place_of(asked.target)
        about = ball.place if spot is None else spot
        if any(p is ball.holder or abs(p.place - about) < abs(me.place - about) for p in others):
            return
        heed, on_ball = self.agent.personality.heed, job.name in ("fetch", "press", "receive")
        if spot is not None:
            errand, instead = Job("support", within(spot, 1.0)), job.place
            willing = abs(spot - job.place) + 6.0 * on_ball < 3.0 + 16.0 * heed
        else:
            instead = positions.guard(me.team, ball.place)
            errand = Job("guard", instead) if on_ball else job
            willing = not on_ball or abs(person.place - about) < abs(me.place - about) + 6.0 * heed
        if not willing:
            self.say(Answer("reject", "knows better", instead))
        elif not self.silent:
            self._errand = self.agent.time_s + _ERRAND_S[asked.name], errand
            self.say(Answer("thumbs_up", "will do it"))
