"""A scene's agents run on its ground, one beat at a time.

This is a game's loop around `jostle.agents`: it says what can begin, how long things take and what
comes of them. Whether an action is called off, and all that is felt, is the agents' own affair.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from jostle._apps.stage import errands, planning
from jostle._apps.stage.repertoire import ADDRESSES, BALL_OF, MEETINGS, MOVES, PURSUITS, TRAVELS
from jostle._apps.stage.script import Play, Step, Written, mistake, read_play
from jostle._apps.stage.story import Deed, Story
from jostle._apps.stage.traits import Temperament
from jostle._apps.stage.world_state import Ground, ground_of
from jostle._core.arguments import checked
from jostle._core.errors import JostleError
from jostle.agents import CONDITIONS, Act, Action, Event, Intention, Utility, World

_OPENING_S, _CLOSING_S = 0.7, 1.0
_USUAL_CONFIDENCE = 70.0
_SULK_S, _HEAD_START_S = 3.0, 0.6
_SEEN_IN_S = ([0.25, 0.35, 0.8], [0.0, 1.1, 2.0])  # by a feeling's intensity
# Shares of a wind-up: when the first and the last onlooker answer, and how long the actor waits.
_ANSWERING, _PONDERING = (0.36, 0.6), 0.36
_TWO_REACTIONS_S, _IN_TURN_S = 0.7, 0.3


@dataclass(eq=False)
class _Player:
    name: str
    script: list[Step]
    tries: Counter[str] = field(default_factory=Counter)
    doing: tuple[Deed, Act] | None = None
    why: str = ""
    """For the first step of `script`."""
    has_approached: bool = False
    has_spoken: bool = False
    free_s: float = _OPENING_S
    idle_s: float = 0.0
    """When its last deed ended."""


@checked
def tell(
    scene: Written,
    *,
    condition: str = "full",
    seed: int | None = None,
    personalities: Mapping[str, Temperament] | None = None,
) -> Story:
    """Play a scene with its agents, without loading a body or making any animation.

    Args:
        scene: A scene file, a dict of what one holds, or builtin:throw, pass, shove or theft.
        condition: One of `CONDITIONS`. It changes what is shown, and never what happens.
        seed: In place of the scene's own.
        personalities: By name in the cast, a `Personality`, the name of one, or traits to change
            in the scene's own, such as {"threshold": 20}.

    Raises:
        JostleError: The scene has a mistake, whose line or key it names.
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
                fears=member.fears,
            )
            for step in play.steps(who):
                if step.manner.kind not in MOVES:
                    world.define(Action(step.entry.do, None, None, signal=step.manner.signal))
        self._look_around()

    def story(self) -> Story:
        world, last_s = self.world, 0.0
        while world.time_s < max(last_s + _SULK_S, self.quiet_s) + _CLOSING_S:
            for player in self.players.values():
                if player.doing:
                    self._carry_on(player, *player.doing)
            free = [p for p in self.players.values() if not p.doing and p.free_s <= world.time_s]
            while free and world.time_s < self.play.file.longest:
                self._think(free.pop(0), free)
                free = [each for each in free if not each.doing]  # one may have been asked to help
            for event in world.step(planning.TICK_S):
                self._notice(event)
                last_s = last_s if event.kind == "show" else event.time_s
            last_s = max(last_s, world.time_s) if world.acts else last_s
        said_s = (deed.said_s for deed in self.deeds if deed.says)
        end_s = round(max(last_s, self.quiet_s, *said_s) + _CLOSING_S, 3)
        events = tuple(each for each in world.trace if each.time_s < end_s)
        unfinished = tuple(self._unfinished(p) for p in self.players.values() if p.script)
        head = (self.play.name, self.seed, world.condition, end_s, events, unfinished)
        return Story(*head, self.play, tuple(self.deeds), world.shows_anticipation)

    def _notice(self, event: Event) -> None:
        if event.kind == "feel":
            seen_s = event.time_s + float(np.interp(event.value, *_SEEN_IN_S))
            self.quiet_s = max(self.quiet_s, seen_s)
            player = self.players[event.agent]
            player.free_s = max(player.free_s, seen_s)

    def _unfinished(self, player: _Player) -> str:
        step = player.script[0]
        cause = f"{player.name} never got to {step.entry.do}"
        reason = self._lack(player, step) or f"the scene stops at {self.play.file.longest:g} s"
        return str(mistake(self.play.lines, step.place, cause, reason))

    def _think(self, player: _Player, undecided: list[_Player]) -> None:
        if not player.script and not self._is_in_use(player):
            self._choose(player)
        if (step := self._next_step(player)) is None:
            return
        self.ground.leaving = self._leaving([player, *undecided])
        now_s, kind = self.world.time_s, step.manner.kind
        if deeds := errands.deeds_for(self.ground, player.name, step, now_s, self._goes_on(step)):
            for deed in deeds:
                is_own = not (deed.approaches or deed.helps)
                why = f"{player.name} means to {step.entry.do}"
                plain = Intention(deed.kind, step.target, 100.0, why=why)
                intention = self._intention(player, step) if is_own else plain
                self._begin(self.players[deed.who], deed, intention)
        elif kind in MOVES:
            deed = planning.move(self.ground, player.name, step, now_s)
            self._begin(player, deed, self._intention(player, step))
        elif self._is_quiet() and not self._approach(player, step):
            self._announce(player, step)

    def _next_step(self, player: _Player) -> Step | None:
        """The next of its script, unless that must wait for something or for its target."""
        if not player.script or self._is_in_use(player) or self._lack(player, player.script[0]):
            return None
        step = player.script[0]
        target = self.players.get(step.target) if isinstance(step.target, str) else None
        if step.helper and self.players[step.helper].doing:
            return None
        if step.manner.kind in PURSUITS and target:
            walks = target.name in self.ground.walks
            is_about_to = not walks and (target.doing is not None or self._goes_on(step))
            is_held_up = bool(target.script) and target.script[0].manner.kind in TRAVELS
            # What sets the pursuer off may have yet to reach the other.
            is_early = self.world.time_s < player.idle_s + _HEAD_START_S
            return None if is_about_to or (is_early and is_held_up and not walks) else step
        if step.manner.kind in ADDRESSES and target and target.doing:
            return None if target.doing[0].kind in ADDRESSES else step
        return None if target and target.doing and target.doing[0].kind != "wait" else step

    def _goes_on(self, step: Step) -> bool:
        """Whether one who is pursued by this step has further to go, after any walk under way."""
        if step.manner.kind not in PURSUITS:
            return False
        quarry = self.players[str(step.target)]
        upcoming = quarry.script[0] if quarry.script else None
        return bool(
            upcoming and upcoming.manner.kind in TRAVELS and not self._lack(quarry, upcoming)
        )

    def _leaving(self, players: list[_Player]) -> set[str]:
        """Those of them who are sure to walk off now, whatever the others do."""
        steps = {p.name: step for p in players if (step := self._next_step(p))}
        wanted = {step.target for step in steps.values()}
        return {
            who
            for who, step in steps.items()
            if step.manner.kind in TRAVELS
            and who not in self.ground.seats
            and who not in wanted
            and step.target not in self.players
        }

    def _is_quiet(self) -> bool:
        """Whether the last beat is over, and what was felt about it has been seen."""
        deeds = (player.doing[0] for player in self.players.values() if player.doing)
        return self.world.time_s >= self.quiet_s and not any(deed.is_staged for deed in deeds)

    def _is_in_use(self, player: _Player) -> bool:
        """Whether another is coming to it, or doing something to it."""
        steps = [other.doing[0].step for other in self.players.values() if other.doing]
        steps += [other.script[0] for other in self.players.values() if other.has_approached]
        return player.name in self.ground.helpers.values() or any(
            step.target == player.name and step.manner.kind not in PURSUITS for step in steps
        )

    def _lack(self, player: _Player, step: Step) -> str | None:
        """What keeps a step waiting, apart from its turn."""
        kind, ball = step.manner.kind, self.ground.held_by(player.name)
        beliefs = self.world.agents[player.name].beliefs
        needed = (*step.entry.needs, *step.entry.tells)
        if unknown := [fact for fact in needed if not beliefs.get(fact)]:
            return f"it needs {unknown[0]}, which they did not see come true"
        if kind in BALL_OF and (ball and self.play.file.props[ball].kind) != BALL_OF[kind]:
            return f"they have no {BALL_OF[kind]}"
        if kind in BALL_OF and kind not in MOVES and (other := self.ground.held_by(step.target)):
            return f"{step.target} still has {other}"
        if kind == "fetch":
            wanted = [p.doing[0].ball for p in self.players.values() if p.doing]
            if ball or self.ground.holders[str(step.target)] or step.target in wanted:
                return f"they still have {ball}" if ball else f"{step.target} is not free"
        wanted = [p.doing[0].thing for p in self.players.values() if p.doing]
        return errands.lack(self.ground, player.name, step, wanted)

    def _choose(self, player: _Player) -> None:
        agent = self.world.agents[player.name]
        options = {
            step.fact: step
            for step in self.play.choices[player.name]
            if player.tries[step.fact] < (step.entry.tries or 1)
            and not (step.entry.achieves and all(map(agent.beliefs.get, step.entry.achieves)))
            and not self._lack(player, step)
        }
        if not options or not self._is_quiet():
            return
        agent.beliefs.update(dict.fromkeys(options, False))  # so that one may be done again
        mind = Utility([self._intention(player, step) for step in options.values()], sulk_s=_SULK_S)
        if (chosen := mind.decide(agent)) is not None:
            player.script, player.why = [options[chosen.achieves[0]]], chosen.why
            player.tries[chosen.achieves[0]] += 1

    def _intention(self, player: _Player, step: Step) -> Intention:
        entry, confidence = step.entry, step.entry.confidence
        if confidence is None:
            chance = planning.chance_of(self.ground, player.name, step)
            confidence = _USUAL_CONFIDENCE if step.manner.kind in MEETINGS else 100.0 * chance
            confidence = min(confidence, _USUAL_CONFIDENCE if step.manner.kind == "take" else 100.0)
        return Intention(
            entry.do,
            step.target,
            confidence,
            achieves=(step.fact, *entry.achieves),
            undoes=tuple(entry.undoes),
            risks=tuple(entry.risks),
            announced=entry.announced,
        )

    def _approach(self, player: _Player, step: Step) -> bool:
        if player.has_approached:
            return False
        if (deed := planning.approach(self.ground, player.name, step, self.world.time_s)) is None:
            return False
        need = "be near" if step.manner.within else "have a clear way"
        player.has_approached, why = True, f"to {step.entry.do}, they must {need}"
        self._begin(player, deed, Intention(deed.kind, step.target, 100.0, why=why))
        return True

    def _announce(self, player: _Player, step: Step) -> None:
        """Answers come one after another, and are seen before the actor takes them in."""
        who, kind = player.name, step.manner.kind
        tried = sum(each.who == who and each.kind == kind for each in self.deeds)
        random = Random(f"{self.seed} {who} {kind} {tried}")
        if step.entry.announced:
            self._come_into_the_open(who)
        deed = planning.action(self.ground, who, step, self.world.time_s, random)
        spare_s = max(deed.commit_s - deed.start_s - _TWO_REACTIONS_S, 0.0)
        others = sorted(deed.seen_by, key=lambda name: name != step.target)
        for other, share in zip(others, np.linspace(*_ANSWERING, len(others)), strict=True):
            self._delay(other, float(share) * spare_s)
            self.world.agents[other].request = self._request(other, deed)
        self._delay(who, _PONDERING * spare_s)
        lengths: dict[str, float | None] = {
            "interruptible_s": deed.commit_s - deed.start_s,
            "follow_through_s": deed.end_s - deed.resolve_s,
        }
        self._begin(player, deed, replace(self._intention(player, step), times=lengths))
        for turn, other in enumerate(others):
            self._delay(other, 0.1 + _IN_TURN_S * min(turn, 2))

    def _request(self, who: str, deed: Deed) -> str | None:
        """What it asks of this actor: nothing once granted, and only a ball that is in play."""
        asked = self.play.file.cast[who].asks_for
        if asked is None or any(
            d.step.entry.do == asked and d.partner == who and d.done and d.success
            for d in self.deeds
        ):
            return None
        wanted = BALL_OF.get(self.play.manners[asked].kind)
        in_play = deed.ball and self.play.file.props[deed.ball].kind
        return asked if wanted in (None, in_play) else None

    def _delay(self, who: str, by_s: float) -> None:
        own = self.play.personalities[who]
        self.world.agents[who].personality = replace(own, reaction_s=own.reaction_s + by_s)

    def _begin(self, player: _Player, deed: Deed, intention: Intention) -> None:
        if deed.kind == "sneak":
            self.ground.sneaking.add(deed.who)
            deed.seen_by = self._witnesses(deed.who)
        elif deed.walk or deed.kind in ADDRESSES:
            self._come_into_the_open(deed.who)
            deed.seen_by = self._witnesses(deed.who)
        is_for_real = not deed.approaches or deed.step.manner.kind in PURSUITS
        if is_for_real and not deed.helps and not player.has_spoken:
            deed.says, player.has_spoken = deed.step.entry.says, deed.approaches
        if not (deed.approaches or deed.helps):
            player.has_spoken = False
            intention = replace(intention, why=player.why or "it is next in the script")
            player.script, player.why, player.has_approached = player.script[1:], "", False
        act = self.world.begin(player.name, intention)
        deed.act, player.doing = act.id, (deed, act)
        self.deeds.append(deed)
        if deed.walk:
            self.ground.walks[player.name] = deed.walk

    def _come_into_the_open(self, who: str) -> None:
        self.ground.sneaking.discard(who)
        self._look_around()

    def _witnesses(self, who: str) -> tuple[str, ...]:
        return tuple(n for n in self.players if n != who and who not in self.ground.unseen_by(n))

    def _tell(self, deed: Deed) -> None:
        """What is told is news to those in earshot who did not know, and they blame who did it."""
        for fact in deed.step.entry.tells:
            doers = (d.who for d in self.deeds if d.done and fact in d.step.entry.achieves)
            told = [n for n in deed.seen_by if not self.world.agents[n].beliefs.get(fact)]
            self.world.happen(fact, to=told, blame=next(doers, None), why=f"{deed.who} says so")

    def _carry_on(self, player: _Player, deed: Deed, act: Act) -> None:
        now_s = self.world.time_s
        if act.stage == "moving" and deed.walk:
            self.ground.places[deed.who] = deed.walk.at(now_s)
            self._look_around()
        if act.stage in ("moving", "uninterruptible") and now_s > deed.resolve_s - 1e-6:
            why = f"the chance was {planning.chance_of(self.ground, deed.who, deed.step):.0%}"
            if deed.step.entry.outcome or deed.kind in (*MOVES, *MEETINGS):
                why = "the script says so" if deed.step.entry.outcome else "it cannot fail"
            self.world.resolve(act, deed.success, why=why)
            planning.take_effect(self.ground, deed)
            errands.take_effect(self.ground, deed)
            self._tell(deed)
            self._look_around()
        if act.stage not in ("done", "cancelled"):
            return
        player.doing, branch = None, "if_succeeds" if deed.success else "if_fails"
        player.idle_s = now_s
        if act.stage == "cancelled":
            deed.cancelled_s, branch = act.since_s, "if_cancelled"
            player.why = f"called off {deed.step.entry.do}" * bool(deed.step.branches[branch])
        if not (deed.approaches or deed.helps):
            player.script = [*deed.step.branches[branch], *player.script]

    def _look_around(self) -> None:
        for who, agent in self.world.agents.items():
            agent.unaware_of = self.ground.unseen_by(who)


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
