"""Between an agent and its puck: committed acts become kicks and tackles, and get outcomes."""

from dataclasses import dataclass, field

from jostle._apps.pucks import bodies
from jostle._apps.pucks.bodies import Ball, Command, Kick, Puck
from jostle._apps.pucks.rules import Happening
from jostle._apps.pucks.snapshot import Look
from jostle.agents import Act, Agent, Event, Mind, World

SHOWN_FROM = 0.4  # fainter emotions come with every pass, and would drown the rest
_FADED = 0.2
_DOUBT_S = 0.6  # how long the confidence that ended a kick stays on show
_UNDER_WAY = ("uninterruptible", "moving")
_FATES = ("received", "intercepted", "astray", "saved", "miss", "goal")
_ROUTINE = 0.2  # the quality of a pass that merely arrives


@dataclass
class Ground:
    """What all players share. `pointed` holds, by name, the kick that each last meant to make."""

    world: World
    pucks: list[Puck]
    ball: Ball
    names: list[str]
    person: int | None = None
    live: bool = False
    leader: int | None = None  # the team that is ahead
    reading: bool = True  # whether players act on their rivals' signals
    pointed: dict[str, Kick] = field(default_factory=dict)

    def puck_of(self, name: str) -> Puck:
        return self.pucks[self.names.index(name)]

    def place_of(self, target: object) -> complex | None:
        """Of a signal's target, which is a player's name or a point."""
        if isinstance(target, str):
            return self.puck_of(target).place
        return complex(*target) if isinstance(target, tuple) else None


class Actor:
    """Subclasses decide. They give `mind` to the world, and set `kick` or `lunge` beforehand."""

    mind: Mind | None = None
    agent: Agent
    tackle_wind_up_s = bodies.TACKLE_WIND_UP_S

    def __init__(self, ground: Ground, me: Puck) -> None:
        self.ground, self.me, self.name = ground, me, ground.names[me.index]
        self.command = Command()
        self.kick: Kick | None = None
        self.lunge = 0j
        self._due: tuple[float, Act] | None = None
        self._flown: Act | None = None
        self._tackling = False
        self._dropped: Event | None = None
        self._peaks: dict[str, float] = {}
        self._whys: dict[str, str] = {}

    @property
    def winding_up(self) -> bool:
        """Whether it is committed to a kick that it has yet to make, or to a tackle."""
        return any(
            act.stage == "uninterruptible" and act is not self._flown for act in self.agent.acts
        )

    def intend(self, kick: Kick) -> None:
        self.kick = self.ground.pointed[self.name] = kick

    def take(self, event: Event) -> None:
        """One of this player's own events in the world."""
        if event.kind == "feel":
            self._whys[event.name] = event.why.replace("shoot", "shot")
        elif event.kind == "stage" and event.name == "cancelled":
            self._dropped = event
        elif event.kind == "show":
            self._peaks[event.name] = event.value
        elif event.kind == "stage" and event.name == "uninterruptible":
            act = self.ground.world.acts.get(event.act or 0)
            if act is not None and act.stage == "uninterruptible":
                wait_s = (
                    self.tackle_wind_up_s if event.action == "tackle" else bodies.KICK_WIND_UP_S
                )
                self._due = event.time_s + wait_s, act
                self._tackling |= event.action == "tackle"

    def act(self, now_s: float) -> None:
        """Call before each step of play."""
        if self._due is None:
            if self._tackling and not self.me.lunge_until_s:
                self._tackling = False
                self._finish("tackle", self.ground.ball.holder is self.me, "went for the ball")
            return
        due_s, act = self._due
        if act.action.name == "tackle":
            if now_s >= due_s:
                self.command.tackle, self._due = self.lunge, None
        elif self.kick is not None:
            self.command.face = self.kick.target - self.me.place
            if now_s >= due_s:
                self.command.kick, self._due, self._flown = self.kick, None, act

    def learn(self, happening: Happening) -> None:
        """What came of something that this player did."""
        kind, act = happening.kind, self._flown
        if kind in ("pass", "shot"):
            self._finish("dribble", True, "kicked the ball")
        elif kind in _FATES and act is not None and act.stage in _UNDER_WAY:
            scored = kind == "goal" and happening.team == self.me.team
            quality = _ROUTINE if kind == "received" else 1.0
            self.ground.world.resolve(act, scored or kind == "received", quality, kind)
            self._flown = None

    def lose_ball(self, why: str) -> None:
        if (act := self.agent.announcing) is not None:
            self.ground.world.cancel(act, why)
        for act in self.agent.acts:
            if act.stage in _UNDER_WAY and act is not self._flown and act.action.name != "tackle":
                self.ground.world.resolve(act, False, 0.5, why)
        self._due, self.command.kick = None, None

    def stop(self) -> None:
        """Play has stopped."""
        for act in self.agent.acts:
            if act.success is None:
                self.ground.world.abandon(act, "play stopped")
        self._due = self._flown = None
        self.command.move = self.command.face = 0j

    def look(self) -> Look:
        agent, ground = self.agent, self.ground
        shown, acts, announcing = agent.shown, agent.acts, agent.announcing
        aim = ground.place_of(shown.target)
        truthful = ground.world.condition != "random"
        if announcing and self.kick and shown.signal == "point" and truthful:
            aim = self.kick.target
        if aim is None:
            aim = self.me.place + 3 * self.me.heading
        if announcing and not (ground.world.shows_anticipation and announcing.intention.announced):
            acts = tuple(act for act in acts if act is not announcing)
        act = acts[-1] if acts else None
        confidence = act.confidence if act else 50 + agent.form
        if not announcing and self._dropped and agent.time_s < self._dropped.time_s + _DOUBT_S:
            confidence = self._dropped.value
        emotion = shown.emotion or ""
        if shown.intensity < _FADED or self._peaks.get(emotion, 0.0) < SHOWN_FROM:
            emotion = ""
        return Look(
            shown.signal or "",
            aim if shown.signal else 0j,
            emotion,
            shown.intensity if emotion else 0.0,
            self._whys.get(emotion, "") if truthful else "",
            act.action.name if act else "",
            act.stage if act else "",
            confidence / 100,
        )

    def _finish(self, action: str, success: bool, why: str) -> None:
        for act in self.agent.acts:
            if act.action.name == action and act.stage in _UNDER_WAY:
                self.ground.world.resolve(act, success, 1.0, why)
