"""A match: physics, referee and players on one clock."""

import cmath
from collections.abc import Sequence
from random import Random
from typing import Literal, cast

from jostle._apps.pucks import commentary, desires
from jostle._apps.pucks.actor import SHOWN_FROM, Actor, Ground
from jostle._apps.pucks.bodies import STEP_S, STEPS_A_SECOND, THINK_STEPS, Puck, toward
from jostle._apps.pucks.chaser import Chaser
from jostle._apps.pucks.footballer import Footballer
from jostle._apps.pucks.person import Input, Person
from jostle._apps.pucks.physics import Physics
from jostle._apps.pucks.pitch import unit
from jostle._apps.pucks.recording import FPS, replay_of
from jostle._apps.pucks.replay import Event, Player, Replay
from jostle._apps.pucks.rules import Happening, Referee
from jostle._apps.pucks.settings import CONDITIONS, LEVELS, Settings, check_choice
from jostle._apps.pucks.snapshot import Look, PuckView, Snapshot, point
from jostle._apps.pucks.tally import Result, Tally
from jostle.agents import Event as AgentEvent
from jostle.agents import Personality, World

_NAMES = (("Tom", "Tam", "Tia"), ("Bo", "Bea", "Ben"))
_NO_INPUT = Input()
_AFTERMATH_S = 2.0


class Match:
    """Call `step` sixty times a second. The same settings and inputs give the same match.

    `players` are in the order of a snapshot's pucks. `events` only ever grows.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.events: list[Event] = []
        self.players = self._players()
        random = Random(self._physics_seed())
        self.physics = Physics([player.team for player in self.players], random)
        self.referee = Referee(self.physics, settings.length_s, settings.seed % 2, random)
        self._tally, self._steps = Tally(), 0
        world = World(desires.ACTIONS, seed=settings.seed, condition=settings.condition, keep=0)
        names, pucks = [player.name for player in self.players], self.physics.pucks
        self.ground = Ground(world, pucks, self.physics.ball, names, 0 if settings.person else None)
        self.ground.reading = settings.reading
        for puck in pucks:
            puck.pace = LEVELS[settings.level] if settings.person and puck.team else 1.0
        self._drivers = [self._driver(puck) for puck in pucks]
        self._commands = [driver.command for driver in self._drivers]
        self._actors = {each.name: each for each in self._drivers if isinstance(each, Actor)}
        self._chasers = [each for each in self._drivers if isinstance(each, Chaser)]
        first = self._drivers[0]
        self._person = first if isinstance(first, Person) else None
        self._scorer: Puck | None = None
        self._result: Result | None = None
        for actor in self._actors.values():
            self._enrol(actor)
        self._apply(self.referee.line_up())

    @property
    def over(self) -> bool:
        """Further steps only let the players take in the result."""
        return self.referee.phase == "over"

    def set_condition(self, name: str) -> None:
        """At any time. It changes what is shown, never the play."""
        check_choice("condition", name, CONDITIONS)
        self.ground.world.condition = name

    def step(self, controls: Input | None = None) -> None:
        ground, physics, now_s = self.ground, self.physics, self.physics.time_s
        live = ground.live = self.referee.phase == "play"
        if self._person is not None:
            self._person.control(controls or _NO_INPUT, now_s)
        for event in ground.world.step(STEP_S):
            self._take(event)
        self._steps += 1
        if live:
            if self._steps % THINK_STEPS == 0:
                for chaser in self._chasers:
                    chaser.think(now_s)
            for driver in self._drivers:
                driver.act(now_s + STEP_S)
        else:
            self._wait()
        holder = ground.ball.holder
        contacts = physics.step(self._commands, live)
        for happening in self.referee.watch(contacts):
            self._apply(happening)
        if holder is not None and ground.ball.holder is not holder:
            actor = self._actors.get(ground.names[holder.index])
            if actor and not any(contact.kind == "kick" for contact in contacts):
                actor.lose_ball("lost the ball")
        self._tally.watch(ground.ball, live)
        if self.over:
            self._result = self.result()

    def snapshot(self) -> Snapshot:
        ball, person, score = self.ground.ball, self._person, self.referee.score
        kick = person.kick if person and person.agent.announcing else None
        return Snapshot(
            round(self.physics.time_s, 3),
            round(self.referee.clock_s, 2),
            self.referee.phase,
            (score[0], score[1]),
            self.ground.world.condition,
            point(ball.place),
            None if ball.holder is None else ball.holder.index,
            self._views(),
            self.ground.person,
            None if kick is None else point(kick.target),
            round(person.power, 2) if person and kick else 0.0,
        )

    def result(self) -> Result:
        """So far, or as it stood at full time."""
        return self._result or self._tally.result(
            self.settings.seed, self.referee.score, self.physics.time_s
        )

    def _players(self) -> tuple[Player, ...]:
        settings, players = self.settings, []
        for index, personality in enumerate(settings.cast):
            team, place = divmod(index, settings.team_size)
            name = "You" if settings.person and index == 0 else _NAMES[team][place]
            threshold = self._personality(personality).threshold / 100
            players.append(Player(name, _side(team), personality, threshold))
        return tuple(players)

    def _physics_seed(self) -> int:
        return self.settings.seed

    def _personality(self, name: str) -> Personality:
        return desires.at_match_tempo(name)

    def _driver(self, puck: Puck) -> Actor | Chaser:
        kind = self.settings.sides[puck.team]
        if puck.index == self.ground.person:
            return Person(self.ground, puck)
        if kind == "chasers":
            return Chaser(puck, self.ground.pucks, self.ground.ball)
        return Footballer(self.ground, puck, silent=kind == "silent")

    def _enrol(self, actor: Actor) -> None:
        team = actor.me.team
        actor.agent = self.ground.world.add(
            actor.name,
            actor.mind,
            personality=self._personality(self.players[actor.me.index].personality),
            desires=desires.desires(
                actor.name, team, [p.name for p in self.players if p.team == team]
            ),
            liking={
                player.name: desires.TEAMMATE_LIKING
                if player.team == team
                else desires.RIVAL_LIKING
                for player in self.players
                if player.name != actor.name
            },
            human=actor is self._person,
        )

    def _take(self, event: AgentEvent) -> None:
        if event.kind not in ("stage", "signal", "feel", "show"):
            return
        actor = self._actors[event.agent]
        actor.take(event)
        self._tally.hear(event, actor.me.team, SHOWN_FROM)
        if told := commentary.of_agents(event, self.ground):
            self._tell(*told, actor.me, actor.me.team)

    def _apply(self, happening: Happening) -> None:
        ground, puck, kind = self.ground, happening.puck, happening.kind
        actor = self._actors.get(ground.names[puck.index]) if puck else None
        if kind == "goal" and happening.team is not None:
            self._goal(happening.team, puck)
        if actor is not None:
            actor.learn(happening)
        self._tally.count(happening)
        if told := commentary.of_play(happening, ground.names, self.referee.score):
            doer = happening.other if kind in ("saved", "intercepted") else puck
            self._tell(*told, doer, doer.team if doer and kind != "goal" else happening.team)
        if kind in ("goal", "full-time"):
            ground.live = False
            for driver in self._drivers:
                driver.stop()
        red, blue = self.referee.score
        ground.leader = None if red == blue else int(blue > red)
        if kind == "full-time" and ground.leader is not None:
            ground.world.happen(desires.fact(ground.leader, "wins"), why="full time")

    def _goal(self, team: int, toucher: Puck | None) -> None:
        """News to everyone, since not all had a stake in the kick, and some goals need none."""
        self._scorer = toucher if toucher and toucher.team == team else None
        self.ground.world.happen(desires.fact(team, "scores"), why="the ball went in")
        self.ground.world.happen(desires.fact(1 - team, "concedes"), why="the ball went in")

    def _wait(self) -> None:
        """Teammates gather round a scorer, and everyone else stands."""
        scorer = self._scorer if self.referee.phase == "goal" else None
        for puck, command in zip(self.physics.pucks, self._commands, strict=True):
            command.move = command.face = 0j
            if scorer is not None and puck.team == scorer.team and puck is not scorer:
                command.move = 0.6 * toward(
                    puck, scorer.place + 2.2 * unit(puck.place - scorer.place)
                )
                command.face = scorer.place - puck.place
            elif puck is scorer:
                command.face = 1j  # to the crowd

    def _tell(self, kind: str, text: str, puck: Puck | None, team: int | None) -> None:
        index = None if puck is None else puck.index
        side = None if team is None else _side(team)
        text = text.replace(" You", " you")
        self.events.append(Event(round(self.physics.time_s, 3), kind, text, index, side))

    def _views(self) -> tuple[PuckView, ...]:
        pucks, now_s = self.physics.pucks, self.physics.time_s
        looks = [each.look() if isinstance(each, Actor) else Look() for each in self._drivers]
        return tuple(
            PuckView(
                point(puck.place),
                round(cmath.phase(puck.heading), 3),
                point(self._gaze(puck, looks)),
                "lunge" if puck.lunge_until_s else "stumble" * (now_s < puck.stumble_until_s),
                look.signal,
                point(look.aim),
                look.emotion,
                round(look.strength, 2),
                look.why,
                look.action,
                look.stage,
                round(look.confidence, 2),
            )
            for puck, look in zip(pucks, looks, strict=True)
        )

    def _gaze(self, puck: Puck, looks: Sequence[Look]) -> complex:
        """At whoever calls to it, else at what it points to, else at the ball or the way ahead."""
        ball, look = self.ground.ball, looks[puck.index]
        if self.referee.phase == "goal" and self._scorer:
            return puck.place + 6j if puck is self._scorer else self._scorer.place
        if ball.holder is puck and self.ground.world.condition == "full":
            for other in self.physics.pucks:
                calling = looks[other.index].signal in ("wave", "reject")
                if calling and other.team == puck.team and other is not puck:
                    return other.place
        if look.signal == "point":
            return look.aim
        return puck.place + 5 * puck.heading if ball.holder is puck else ball.place


def recorded(match: Match, title: str, length_s: float | None = None) -> Replay:
    """Play a new match to a little past its end, or for a given time."""
    frames = [match.snapshot()]
    left = None if length_s is None else round(length_s * FPS)
    while left != 0:
        for _ in range(STEPS_A_SECOND // FPS):
            match.step()
        frames.append(match.snapshot())
        if left is not None:
            left -= 1
        elif match.over:
            left = round(_AFTERMATH_S * FPS)
    return replay_of(frames, match.players, match.events, title, match.settings.seed)


def _side(team: int) -> Literal[0, 1]:
    return cast(Literal[0, 1], team)
