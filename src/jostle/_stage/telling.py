"""A scene's agents run on its ground, one beat at a time.

This is a game's loop around `jostle.agents`: it says what can begin, how long things take and what
comes of them. Whether an action is called off, and all that is felt, is the agents' own affair.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random

import numpy as np

from jostle._errors import JostleError
from jostle._formats.atomic import FilePath
from jostle._rig.arrays import Floats
from jostle._stage.aim import BALL_RADIUS_M, attempt, chance, flight_s
from jostle._stage.ground import Ground, ground_of
from jostle._stage.places import LEVEL, apart_m, way_to
from jostle._stage.play import Play, Step, Temperament, mistake, read_play
from jostle._stage.repertoire import BALL_OF, MEETINGS, MOVES, OWN, SPEED_M_S
from jostle._stage.story import Deed, Story
from jostle.agents import CONDITIONS, Act, Action, Event, Intention, Utility, World

USUAL_LEVEL = 3.0
STOOPING_S = 1.8
"""The end of a fetch, in which a ball is picked up."""

_TICK_S = 0.05
_OPENING_S, _CLOSING_S = 0.7, 2.4
_USUAL_SKILL, _USUAL_CONFIDENCE = 0.8, 70.0
_SETTING_OFF_S = 0.7
_BESIDE_M, _NEAR_ENOUGH_M = 0.65, 0.3
_STAGGER_M = ([1, 2, 3, 4, 5], [0.1, 0.55, 1.3, 2.1, 3.0])  # by level, as an adult reacts
_IN_TURN_S = 0.3  # between one onlooker's reaction and the next's
_SULK_S = 3.0


@dataclass(eq=False)
class _Player:
    name: str
    script: list[Step]
    tries: Counter[str] = field(default_factory=Counter)
    doing: tuple[Deed, Act] | None = None
    why: str = ""
    """For the first step of `script`."""
    has_approached: bool = False
    free_s: float = _OPENING_S


def tell(
    scene: FilePath,
    *,
    condition: str = "full",
    seed: int | None = None,
    personalities: Mapping[str, Temperament] | None = None,
) -> Story:
    """Play a scene with its agents, without loading a body or making any animation.

    Args:
        scene: A scene file, or builtin:throw, builtin:pass or builtin:shove.
        condition: One of `CONDITIONS`. It changes what is shown, and never what happens.
        seed: In place of the scene's own.
        personalities: By name in the cast, a `Personality`, the name of one, or traits to change
            in the scene's own, such as {"threshold": 20}.

    Raises:
        JostleError: The scene has a mistake, whose line it names.
    """
    if condition not in CONDITIONS:
        raise JostleError(f"there is no condition {condition!r}; choose {', '.join(CONDITIONS)}")
    play = read_play(scene, personalities)
    seed = play.file.seed if seed is None else seed
    return _Telling(play, World(seed=seed, condition=condition, keep=None), seed).story()


class _Telling:
    def __init__(self, play: Play, world: World, seed: int) -> None:
        self.play, self.world, self.seed = play, world, seed
        self.ground: Ground = ground_of(play.file)
        self.players = {who: _Player(who, list(play.scripts[who])) for who in play.file.cast}
        self.deeds: list[Deed] = []
        self.quiet_s = _OPENING_S
        """When the last feeling will have been seen."""
        for name in MOVES:
            world.define(Action.move(name))
        for who, member in play.file.cast.items():
            world.add(
                who,
                personality=play.personalities[who],
                desires=_desires(play, who),
                beliefs=dict.fromkeys(member.knows, True),
                liking=member.likes,
                request=member.asks_for,
            )
            for step in play.steps(who):
                if step.manner.kind not in MOVES:
                    world.define(Action(step.entry.do, None, None, signal=step.manner.signal))
        self._look_around()

    def story(self) -> Story:
        world, last_s = self.world, 0.0
        while world.time_s < last_s + _SULK_S + _CLOSING_S:
            for player in self.players.values():
                if player.doing:
                    self._carry_on(player, *player.doing)
            for player in self.players.values():
                if not player.doing and player.free_s <= world.time_s < self.play.file.longest:
                    self._think(player)
            for event in world.step(_TICK_S):
                self._notice(event)
                last_s = last_s if event.kind == "show" else event.time_s
            last_s = max(last_s, world.time_s) if world.acts else last_s
        end_s = round(last_s + _CLOSING_S, 3)
        events = tuple(each for each in world.trace if each.time_s < end_s)
        unfinished = tuple(self._unfinished(p) for p in self.players.values() if p.script)
        head = (self.play.name, self.seed, world.condition, end_s, events, unfinished)
        return Story(*head, self.play, tuple(self.deeds), world.shows_anticipation)

    def _notice(self, event: Event) -> None:
        if event.kind == "feel":
            seen_s = event.time_s + float(np.interp(event.value, [0.25, 0.35, 0.8], [0, 1.1, 2.0]))
            self.quiet_s = max(self.quiet_s, seen_s)
            player = self.players[event.agent]
            player.free_s = max(player.free_s, seen_s)

    def _unfinished(self, player: _Player) -> str:
        step = player.script[0]
        cause = f"{player.name} never got to {step.entry.do}"
        reason = self._lack(player, step) or f"the scene stops at {self.play.file.longest:g} s"
        return str(mistake(self.play.lines, step.place, cause, reason))

    # What to begin

    def _think(self, player: _Player) -> None:
        if not player.script and not self._is_in_use(player):
            self._choose(player)
        if not player.script or self._is_in_use(player):
            return
        step = player.script[0]
        if self._lack(player, step):
            return
        target = self.players.get(step.target) if isinstance(step.target, str) else None
        if target and target.doing and target.doing[0].kind != "wait":
            return
        if step.manner.kind in MOVES:
            self._move(player, step)
        elif self._is_quiet() and not self._approach(player, step):
            self._announce(player, step)

    def _is_quiet(self) -> bool:
        """Whether the last beat is over, and what was felt about it has been seen."""
        deeds = (player.doing[0] for player in self.players.values() if player.doing)
        return self.world.time_s >= self.quiet_s and not any(deed.is_staged for deed in deeds)

    def _is_in_use(self, player: _Player) -> bool:
        """Whether another is coming to it, or doing something to it."""
        return any(
            (other.doing and other.doing[0].step.target == player.name)
            or (other.has_approached and other.script[0].target == player.name)
            for other in self.players.values()
        )

    def _lack(self, player: _Player, step: Step) -> str | None:
        """What keeps a step waiting, apart from its turn."""
        kind, ball = step.manner.kind, self.ground.ball_of(player.name)
        beliefs = self.world.agents[player.name].beliefs
        if unknown := [fact for fact in step.entry.needs if not beliefs.get(fact)]:
            return f"it needs {unknown[0]}, which they did not see come true"
        if kind in BALL_OF and (ball and self.play.file.props[ball].kind) != BALL_OF[kind]:
            return f"they have no {BALL_OF[kind]}"
        if kind in BALL_OF and kind not in MOVES and (other := self.ground.ball_of(step.target)):
            return f"{step.target} still has {other}"
        if kind == "fetch":
            wanted = [p.doing[0].ball for p in self.players.values() if p.doing]
            if ball or self.ground.holders[str(step.target)] or step.target in wanted:
                return f"they still have {ball}" if ball else f"{step.target} is not free"
        return None

    def _choose(self, player: _Player) -> None:
        options = {
            step.fact: step
            for step in self.play.choices[player.name]
            if player.tries[step.fact] < (step.entry.tries or 1) and not self._lack(player, step)
        }
        if not options or not self._is_quiet():
            return
        agent = self.world.agents[player.name]
        agent.beliefs.update(dict.fromkeys(options, False))  # so that one may be done again
        mind = Utility([self._intention(player, step) for step in options.values()], sulk_s=_SULK_S)
        if (chosen := mind.decide(agent)) is not None:
            player.script, player.why = [options[chosen.achieves[0]]], chosen.why
            player.tries[chosen.achieves[0]] += 1

    def _skill(self, player: _Player, step: Step) -> float:
        skills, kind = self.play.file.cast[player.name].skill, step.manner.kind
        return skills.get(step.entry.do, skills.get(kind, _USUAL_SKILL if kind in BALL_OF else 1.0))

    def _chance(self, player: _Player, step: Step) -> float:
        kind, ball = step.manner.kind, self.ground.ball_of(player.name)
        if kind in MOVES or kind in MEETINGS:
            return 1.0
        if kind == OWN or ball is None:
            return self._skill(player, step)
        stand, mark = self.ground.places[player.name], self.ground.mark(step.target, ball)
        return chance(kind, stand, mark, self._skill(player, step))

    def _intention(self, player: _Player, step: Step) -> Intention:
        entry, confidence = step.entry, step.entry.confidence
        if confidence is None:
            is_sure = step.manner.kind in MEETINGS
            confidence = _USUAL_CONFIDENCE if is_sure else 100.0 * self._chance(player, step)
        return Intention(
            entry.do,
            step.target,
            confidence,
            achieves=(step.fact, *entry.achieves),
            undoes=tuple(entry.undoes),
            risks=tuple(entry.risks),
        )

    # Beginning it

    def _move(self, player: _Player, step: Step) -> None:
        ground, kind = self.ground, step.manner.kind
        stand, ball = ground.places[player.name], self._at_feet(player)
        path, aim = [stand], None
        if step.target is not None:
            end = ground.place_of(step.target)
            if isinstance(step.target, str):
                gap_m = 0.4 if kind == "fetch" else ground.radius_m(step.target) + _BESIDE_M
                aim, end = end, end + min(gap_m, apart_m(stand, end)) * way_to(end, stand)
            path = ground.path(player.name, end)
        if step.entry.facing is not None and kind != "fetch":
            aim = ground.place_of(step.entry.facing)
        takes_s = step.entry.seconds or (
            _walk_s(path, "dribble" if ball else kind) if path[1:] else 1
        )
        if kind == "fetch":
            ball = str(step.target)
            takes_s += STOOPING_S * (self.play.file.props[ball].kind == "ball")
        deed = self._deed(player, step, (0.0, takes_s, 0.0), path, aim, ball)
        self._begin(player, deed, self._intention(player, step))

    def _at_feet(self, player: _Player) -> str | None:
        ball = self.ground.ball_of(player.name)
        return ball if ball and self.play.file.props[ball].kind == "football" else None

    def _approach(self, player: _Player, step: Step) -> bool:
        """Walk up to the target first, if the action is done from nearer than this."""
        within_m, stand = step.manner.within, self.ground.places[player.name]
        if within_m is None or step.target is None or player.has_approached:
            return False
        aim = self.ground.place_of(step.target)
        if step.manner.kind not in MEETINGS and apart_m(stand, aim) < within_m + _NEAR_ENOUGH_M:
            return False
        path = self.ground.path(player.name, aim + within_m * way_to(aim, stand))
        is_eager = step.manner.kind == "high_five" and not self._at_feet(player)
        times = (0.0, _walk_s(path, "run" if is_eager else "walk"), 0.0)
        deed = self._deed(player, step, times, path, aim, self._at_feet(player))
        deed.approaches = player.has_approached = True
        why = f"to {step.entry.do}, they must be near"
        self._begin(player, deed, Intention(deed.kind, step.target, 100.0, why=why))
        return True

    def _announce(self, player: _Player, step: Step) -> None:
        ground, manner, who = self.ground, step.manner, player.name
        stand, stroke_s = ground.places[who], manner.stroke
        aim = None if step.target is None else ground.place_of(step.target)
        ball = ground.ball_of(who) if manner.kind in BALL_OF else None
        tried = sum(each.who == who and each.kind == manner.kind for each in self.deeds)
        random = Random(f"{self.seed} {who} {manner.kind} {tried}")
        forced = None if step.entry.outcome is None else step.entry.outcome == "success"
        flight, success = None, forced
        if ball is not None:
            mark, radius_m = ground.mark(step.target, ball), BALL_RADIUS_M[BALL_OF[manner.kind]]
            skill = self._skill(player, step)
            flight = attempt(manner.kind, stand, mark, skill, radius_m, random, forced)
            aim, success = mark.centre, flight.arrives
            stroke_s = stroke_s or flight_s(manner.kind, stand, mark)
        elif success is None:
            success = random.random() < self._chance(player, step)
        assert stroke_s is not None
        wind_up_s = step.entry.wind_up or manner.wind_up
        times = (wind_up_s, stroke_s, manner.follow_through)
        deed = self._deed(player, step, times, [stand], aim, ball)
        deed.flight, deed.success = flight, bool(success)

        # Answers come one after another, and the actor lets them be seen before it takes them in.
        spare_s = max(wind_up_s - 0.7, 0.0)
        others = self._in_turn(deed)
        for other, share in zip(others, np.linspace(0.36, 0.6, len(others)), strict=True):
            self._delay(other, float(share) * spare_s)
        self._delay(who, 0.36 * spare_s)
        lengths: dict[str, float | None] = {
            "interruptible_s": deed.commit_s - deed.start_s,
            "follow_through_s": deed.end_s - deed.resolve_s,
        }
        self._begin(player, deed, replace(self._intention(player, step), times=lengths))
        for turn, other in enumerate(others):
            self._delay(other, 0.1 + _IN_TURN_S * min(turn, 2))

    def _in_turn(self, deed: Deed) -> list[str]:
        """The others, with the target first."""
        others = [name for name in self.players if name != deed.who]
        return sorted(others, key=lambda name: name != deed.step.target)

    def _delay(self, who: str, by_s: float) -> None:
        own = self.play.personalities[who]
        self.world.agents[who].personality = replace(own, reaction_s=own.reaction_s + by_s)

    def _deed(
        self,
        player: _Player,
        step: Step,
        lengths_s: tuple[float, float, float],
        path: list[Floats],
        aim: Floats | None,
        ball: str | None,
    ) -> Deed:
        ticks = np.cumsum([math.ceil(each / _TICK_S - 1e-6) for each in lengths_s])
        who, start_s = player.name, self.world.time_s
        commit_s, resolve_s, end_s = (start_s + _TICK_S * ticks).tolist()
        places = {name: self.ground.places[name] for name in self.players}
        seen_by = tuple(
            n for n in places if n != who and who not in self.world.agents[n].unaware_of
        )
        return Deed(
            who, step, start_s, commit_s, resolve_s, end_s, path, aim, places, seen_by, ball
        )

    def _begin(self, player: _Player, deed: Deed, intention: Intention) -> None:
        if not deed.approaches:
            intention = replace(intention, why=player.why or "it is next in the script")
            player.script, player.why, player.has_approached = player.script[1:], "", False
        act = self.world.begin(player.name, intention)
        deed.act, player.doing = act.id, (deed, act)
        self.deeds.append(deed)

    # Seeing it through

    def _carry_on(self, player: _Player, deed: Deed, act: Act) -> None:
        now_s = self.world.time_s
        if act.stage == "moving" and deed.path[1:]:
            self.ground.places[player.name] = place_on(deed, now_s)
            self._look_around()
        if act.stage in ("moving", "uninterruptible") and now_s > deed.resolve_s - 1e-6:
            why = f"the chance was {self._chance(player, deed.step):.0%}"
            if deed.step.entry.outcome or deed.kind in (*MOVES, *MEETINGS):
                why = "the script says so" if deed.step.entry.outcome else "it cannot fail"
            self.world.resolve(act, deed.success, why=why)
            self._take_effect(deed)
        if act.stage not in ("done", "cancelled"):
            return
        player.doing, branch = None, "if_succeeds" if deed.success else "if_fails"
        if act.stage == "cancelled":
            deed.cancelled_s, branch = act.since_s, "if_cancelled"
            player.why = f"called off {deed.step.entry.do}" * bool(deed.step.branches[branch])
        if not deed.approaches:
            player.script = [*deed.step.branches[branch], *player.script]

    def _take_effect(self, deed: Deed) -> None:
        ground = self.ground
        if deed.kind == "fetch":
            ground.holders[str(deed.ball)] = deed.who
        elif deed.flight is not None:
            ground.holders[str(deed.ball)] = deed.partner if deed.success else None
            ground.places[str(deed.ball)] = deed.flight.rests * LEVEL
        elif deed.kind == "shove":
            ground.places[str(deed.partner)] = staggered_to(deed)
            self._look_around()

    def _look_around(self) -> None:
        for who, agent in self.world.agents.items():
            agent.unaware_of = self.ground.unseen_by(who)


def place_on(deed: Deed, time_s: float) -> Floats:
    """Where a move has got to."""
    along_m = np.cumsum([0.0, *(apart_m(a, b) for a, b in pairwise(deed.path))])
    gone_m = along_m[-1] * (time_s - deed.start_s) / (deed.resolve_s - deed.start_s)
    return np.array([np.interp(gone_m, along_m, axis) for axis in np.array(deed.path).T])


def staggered_to(shove: Deed) -> Floats:
    assert shove.aim is not None
    far_m = np.interp(shove.step.entry.level or USUAL_LEVEL, *_STAGGER_M)
    return np.asarray(shove.aim + far_m * way_to(shove.path[0], shove.aim))


def _walk_s(path: list[Floats], kind: str) -> float:
    return _SETTING_OFF_S + sum(apart_m(a, b) for a, b in pairwise(path)) / SPEED_M_S[kind]


def _desires(play: Play, who: str) -> dict[str, float]:
    """Its goals. Besides, people want what they try, and mind what is done to them."""
    desires = dict(play.file.cast[who].goals)
    for actor in play.file.cast:
        for step in play.steps(actor):
            entry = step.entry
            if any(fact in play.file.cast[who].goals for fact in (*entry.achieves, *entry.undoes)):
                continue
            if actor == who:
                desires[step.fact] = step.manner.worth
            elif step.target == who:
                desires[step.fact] = step.manner.worth_to_target
    return desires
