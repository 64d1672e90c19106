"""An agent that plays: it looks, runs, chooses, announces and answers."""

from dataclasses import replace

from jostle._pucks import answering, bodies, chances, choosing, positions, wants
from jostle._pucks.actor import Actor, Ground
from jostle._pucks.answering import Answer
from jostle._pucks.bodies import Kick, Puck
from jostle._pucks.pitch import unit, within
from jostle._pucks.running import Job, choose_job
from jostle._pucks.sight import Sight
from jostle.agents import Act, Agent, Event, Intention, Mind, Opinion

_THINK_S = bodies.THINK_STEPS * bodies.STEP_S
_ANNOUNCE_S = {"pass": 0.55, "shoot": 0.4}
_FOR_A_PERSON = 1.8  # times as long, since a person must see it and find the key
_HURRIED_M = 2.0
_CALLS_EVERY_S = 3.0
_NOTICED_S = 1.0
_OBLIGES_S = 2.5


class Footballer(Actor, Mind):
    """A `silent` one hides its kicks, makes them at once, and never signals. It still watches."""

    think_s = _THINK_S

    def __init__(self, ground: Ground, me: Puck, silent: bool = False) -> None:
        super().__init__(ground, me)
        self.mind, self._silent = self, silent
        self._sight = Sight(me, ground.pucks)
        self._job = Job("guard", 0j)
        self._noticed_s = [0.0] * len(ground.pucks)
        self._watching: Act | None = None  # another's announced kick
        self._agreed = False
        self._asked: Event | None = None  # a person's signal, not yet answered
        self._errand: tuple[float, Job] | None = None
        self._review_s = self._call_s = self._pause_s = 0.0

    def decide(self, agent: Agent) -> Intention | None:
        if not self.ground.live or self.winding_up:
            return None
        self._look()
        return self._with_ball() if self.ground.ball.holder is self.me else self._without_ball()

    def consider(self, agent: Agent, act: Act, opinion: Opinion) -> Opinion:
        ground, holder = self.ground, self.ground.ball.holder
        self._watching, self._agreed = act, False
        quiet = replace(opinion, signal=None, target=None)
        if holder is None or ground.names[holder.index] != act.agent:
            return quiet
        if self._silent or holder.team != self.me.team:
            return quiet
        self._look()
        kick = ground.pointed[act.agent]
        reply = answering.answer(agent, self._sight, holder, ground.ball.place, kick)
        if reply is None:
            return quiet
        self._agreed = reply.signal == "thumbs_up" and kick.receiver == self.me.index
        if reply.signal == "wave":
            self._call_s = agent.time_s + _CALLS_EVERY_S
        return Opinion(opinion.chance, opinion.stake, reply.signal, _aim(reply), why=reply.why)

    def hear(self, agent: Agent, signal: Event) -> None:
        ground = self.ground
        index = ground.names.index(signal.agent)
        self._noticed_s[index] = agent.time_s + _NOTICED_S
        asks = signal.name in ("wave", "point") and signal.act is None
        if asks and index == ground.person and ground.pucks[index].team == self.me.team:
            self._asked = signal

    def act(self, now_s: float) -> None:
        if self.ground.ball.holder is self.me and now_s >= self._review_s:
            self._review_s = now_s + _THINK_S
            if (act := self.agent.announcing) is not None and self.kick is not None:
                self._review(act, self.kick)
        super().act(now_s)

    def stop(self) -> None:
        super().stop()
        self._sight.look_round()
        self._asked = self._errand = None

    def _look(self) -> None:
        now_s = self.agent.time_s
        self._sight.look(now_s, [now_s < until_s for until_s in self._noticed_s])

    def _say(self, reply: Answer) -> None:
        if not self._silent:
            self.ground.world.signal(self.agent, reply.signal, _aim(reply), reply.why)

    def _dribble(self) -> chances.Option:
        option = chances.best_dribble(self.me, self._sight.rivals, self.agent.time_s)
        self.command.move, self.command.face = unit(option.target - self.me.place), 0j
        return option

    def _hurried(self) -> bool:
        ahead = self.ground.ball.place + self.me.velocity * 0.15
        return any(
            abs(rival.place + rival.velocity * 0.15 - ahead) < _HURRIED_M
            and rival.stumble_until_s < self.agent.time_s + 0.2
            for rival in self._sight.rivals
        )

    def _with_ball(self) -> Intention | None:
        ground, agent, team = self.ground, self.agent, self.me.team
        option = choosing.choose(ground, agent, self._sight, self._dribble())
        if self._asked is not None:
            granted = self._answer_call(option.target, option.receiver)
            self._pause_s = agent.time_s + 0.25 * granted  # long enough for the thumb to be seen
        hurried = self._hurried()
        if agent.time_s < self._pause_s and not hurried:
            return None
        if option.action == "dribble":
            dribbling = any(act.stage == "moving" for act in agent.acts)
            return None if dribbling else wants.intention(option, team, None, None)
        self.intend(choosing.kick_for(option, ground.ball.place))
        announce_s = 0.0 if self._silent or hurried else _ANNOUNCE_S[option.action]
        if ground.person is not None and ground.pucks[ground.person].team == team:
            announce_s *= _FOR_A_PERSON
        receiver = None if option.receiver is None else ground.names[option.receiver]
        return wants.intention(option, team, receiver, announce_s, announced=announce_s > 0)

    def _review(self, act: Act, kick: Kick) -> None:
        """While it points, the play moves on. The library decides whether the kick survives."""
        world, ball = self.ground.world, self.ground.ball.place
        self._look()
        self._dribble()
        option = choosing.reassess(kick, self._sight, ball)
        if kick.receiver is not None:
            other = chances.best_pass(ball, self._sight.mate(kick.receiver), self._sight.rivals)
            option = other if other.chance > option.chance + 0.1 else option
        self.intend(choosing.kick_for(option, ball))
        if self._asked is not None and self.agent.time_s > self._asked.time_s + 2 * _THINK_S:
            self._answer_call(option.target, option.receiver)
        why = "the way to goal changed"
        if kick.receiver is not None:
            marked = option.chance < answering.MARKED_BELOW
            why = f"{act.target} is {'marked' if marked else 'free'}"
        world.reconsider(act, wants.confidence(option), why)
        if self._hurried() and act.confidence >= self.agent.personality.threshold:
            world.commit(act, "a rival is closing in")

    def _answer_call(self, target: complex, receiver: int | None) -> bool:
        """Tell the person whether what it means to do is what was asked."""
        asked, self._asked = self._asked, None
        place = self.ground.place_of(asked.target) if asked and asked.name == "point" else None
        granted = receiver == self.ground.person if place is None else abs(place - target) < 4.0
        if not granted:
            self._say(Answer("reject", "has a better idea", target))
        elif self.agent.announcing is None:
            self._say(Answer("thumbs_up", "will do it"))
        return granted

    def _without_ball(self) -> Intention | None:
        me, ball, now_s = self.me, self.ground.ball, self.agent.time_s
        holder, pointed = ball.holder, self._pointed_kick()
        job = self._job = choose_job(self._sight, ball, self._job, pointed)
        if self._asked is not None and (holder is None or holder.team != me.team or self._sent()):
            self._answer_order(self._asked, job)
        elif self._asked is not None and now_s > self._asked.time_s + 1.0:
            self._asked = None
        if self._errand is not None and now_s < self._errand[0] and job.name != "receive":
            near_ball = holder is None and abs(ball.place - me.place) < 2.0
            job = job if near_ball else self._errand[1]
        self.command.move, self.command.face = job.move(me), ball.place - me.place
        if holder is not None and holder.team == me.team and not self._silent:
            self._speak_up(holder, pointed)
        self.lunge = positions.lunge(me, ball, now_s)
        return (
            Intention("tackle", announced=False, why="can reach the ball") if self.lunge else None
        )

    def _pointed_kick(self) -> Kick | None:
        """The holder's, if this player has seen it announced."""
        act, holder = self._watching, self.ground.ball.holder
        if act is None or holder is None or act.agent != self.ground.names[holder.index]:
            return None
        coming = act.stage in ("interruptible", "uninterruptible")
        return self.ground.pointed[act.agent] if coming else None

    def _speak_up(self, holder: Puck, pointed: Kick | None) -> None:
        agent, sight, ball = self.agent, self._sight, self.ground.ball.place
        if pointed is not None:
            if self._agreed and self._watching and self._watching.stage == "interruptible":
                reply = answering.answer(agent, sight, holder, ball, pointed)
                if reply is not None and reply.signal == "reject":
                    self._agreed = False
                    self._say(reply)
        elif agent.time_s >= self._call_s:
            announcing = self.ground.world.agents[self.ground.names[holder.index]].announcing
            if announcing is None and answering.wants_ball(agent, sight, holder, ball):
                self._call_s = agent.time_s + _CALLS_EVERY_S
                self._say(Answer("wave", "is free"))

    def _sent(self) -> bool:
        """Whether the person, who has the ball, is pointing out a run."""
        holder = self.ground.ball.holder
        return holder is not None and holder.index == self.ground.person

    def _answer_order(self, asked: Event, job: Job) -> None:
        """The person points where to go, or waves to say "mine". The nearest teammate answers."""
        ground, me, heed = self.ground, self.me, self.agent.personality.heed
        person = ground.pucks[ground.names.index(asked.agent)]
        spot = ground.place_of(asked.target) if asked.name == "point" else None
        about = ground.ball.place if spot is None else spot
        others = [p for p in ground.pucks if p.team == me.team and p not in (me, person)]
        self._asked = None
        if any(abs(other.place - about) < abs(me.place - about) for other in others):
            return
        on_ball = job.name in ("fetch", "press", "receive")
        behind = Job("guard", positions.guard(me.team, ground.ball.place))
        if spot is not None:
            errand, instead = Job("support", within(spot, 1.0)), job.place
            willing = abs(spot - job.place) + 6.0 * on_ball < 3.0 + 16.0 * heed
        else:
            errand, instead = behind if on_ball else job, behind.place
            willing = not on_ball or abs(person.place - about) < abs(me.place - about) + 6.0 * heed
        if willing and not self._silent:
            self._errand = self.agent.time_s + (_OBLIGES_S if spot is not None else 1.0), errand
        self._say(
            Answer("thumbs_up", "will do it")
            if willing
            else Answer("reject", "knows better", instead)
        )


def _aim(reply: Answer) -> tuple[float, float] | None:
    return None if reply.target is None else (reply.target.real, reply.target.imag)
