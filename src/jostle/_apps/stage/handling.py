"""Things in the hands: held, picked up, put down and handed over. They follow the real palms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from jostle._apps.stage import blocking
from jostle._apps.stage.company import SETTLING_S, Company, Motion
from jostle._apps.stage.gripping import Grasp
from jostle._apps.stage.parts import Orders
from jostle._apps.stage.places import UP, heading_to, left_of, turn_deg, way_to
from jostle._apps.stage.planning import STOOPING_S
from jostle._apps.stage.prop_kinds import is_small, top_m
from jostle._apps.stage.rehearsal import Stance, Task, ahead_of
from jostle._apps.stage.script import mistake
from jostle._apps.stage.story import Deed
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.directions import heading_of, way_of
from jostle._core.easing import FPS, least_jerk
from jostle._core.touch import Hold
from jostle._motion.actor.activity import Gesture, Reach
from jostle._motion.actor.actor import Actor

_REACHING_S, _PLAIN_MISS_M, _FLYING_M = 0.5 * STOOPING_S, 0.1, 0.25
_USING_THE_HAND = ("throw", "catch", "pick_up", "put_down", "give", "take")
_CARRIED_AT, _SHARED_AT, _FROM_THE_BELLY_M = (
    0.62,
    0.78,
    0.07,
)  # arms under the shoulder, twice
_IN_FROM_THE_END_M, _WIDE_M, _BACK_M = 0.09, 0.09, 0.22
_GLANCE_DEG = 45.0
_RAISED_EARLY = 1.2  # times as long as a reach
_LAST_STEPS_S, _HELD_OUT_S = 0.7, 0.35  # before a deed, and before the other hand takes it
_CLEAR_M, _TRAILS_S = 0.004, 0.09
_YIELD = (0.02, 0.5)  # the share that a hand goes in a frame: up to a load, and out of it
_THUMB_M = 0.03  # the most that a flat hand stands off by beyond its thickness, to stay outside


@dataclass(eq=False)
class _Grip:
    """A spell in which one has a thing, or two share it."""

    name: str
    holders: Sequence[str]
    since_s: float
    until_s: float
    takes_from: Callable[[], Floats] | None = None
    leaves_at: Callable[[], Floats] | None = None
    """Like `takes_from`, where its centre is to be."""
    turn_deg: float | None = field(default=None, init=False)
    """From its holder's heading to its own."""
    heading_deg: float | None = field(default=None, init=False)
    """Its own, for which the palms of this step were placed."""


class Hands:
    """Who has what. It is told of each deed in order, and then `finish`es."""

    def __init__(self, company: Company) -> None:
        self._company, self._grips = company, list[_Grip]()
        self._grasps: dict[tuple[str, str], Grasp] = {}
        for who, member in company.file.cast.items():
            if member.has and company.file.props[member.has].kind != "football":
                self.take(member.has, [who], -SETTLING_S)

    def take(
        self,
        name: str,
        holders: Sequence[str],
        time_s: float,
        deed: Deed | None = None,
        where: Callable[[], Floats] | None = None,
    ) -> None:
        company, thing = self._company, self._company.things[name]
        grip = _Grip(name, holders, time_s, company.story.duration_s + 2.0, where)
        self._grips.append(grip)

        def grasp(now_s: float) -> None:
            self._settle_turn(grip)
            miss_m = thing.go(self._held(grip), now_s, 0.25 if now_s >= 0.0 else 0.0)
            if deed is not None and miss_m > _PLAIN_MISS_M:
                self._fall_short(deed, name, holders[0], miss_m, thing.centre[1])

        company.at(time_s, grasp)

    def _fall_short(self, deed: Deed, name: str, who: str, miss_m: float, up_m: float) -> None:
        """A thing that would be seen to fly to or from the hand is refused."""
        company, build = self._company, self._company.builds[who]
        why, remedy = "too far in", "move it nearer to an edge with `at`"
        if up_m > build.shoulder_m + 0.3 * build.reach_m:
            why, remedy = "too high", "put it on something lower"
        elif up_m < 0.3 * build.shoulder_m:
            why, remedy = "too low", "put it on something"
        cause = f"{who} cannot reach {name} by {100 * miss_m:.0f} cm, as it is {why}"
        remedy += ", or cast a longer arm"
        if miss_m > _FLYING_M and deed.kind != "fetch":
            raise mistake(company.story._play.lines, deed.step.place, cause, remedy)
        company.warn(deed, cause, remedy)

    def let_go(self, name: str, time_s: float, where: Callable[[], Floats] | None = None) -> None:
        grip = next(each for each in reversed(self._grips) if each.name == name)
        grip.until_s, grip.leaves_at = time_s, where

    def pick_up(self, deed: Deed, name: str, time_s: float, start_s: float) -> None:
        thing = self._company.things[name]
        gesture = "pick_up" if self._company.file.props[name].kind == "ball" else "take"
        self._stand_at(deed, name, gesture, time_s, lambda: thing.centre)
        self._reach(deed, deed.who, name, gesture, (start_s, time_s), lambda: thing.centre)
        if deed.done and deed.success:
            holders = [deed.who, *filter(None, [deed.step.helper])]
            self.take(name, holders, time_s, deed, _once(lambda: thing.centre))
            build = self._company.builds[deed.who]
            if deed.aim is not None and deed.aim[1] > build.shoulder_m - 0.7 * build.arm_m:
                self._step_back(deed, deed.who, time_s - 0.2, deed.aim, 0.0)  # to lower the hand

    def put_down(self, deed: Deed) -> None:
        assert deed.aim is not None
        name, time_s = str(deed.thing), deed.resolve_s - _REACHING_S
        thing = self._company.things[name]
        centre = deed.aim + 0.5 * thing.size_m[1] * UP
        self._stand_at(deed, name, "put_down", time_s, lambda: centre)
        self._reach(
            deed, deed.who, name, "put_down", (time_s - _REACHING_S, time_s), lambda: centre
        )
        self.let_go(name, time_s, lambda: centre)

        def rest(now_s: float) -> None:
            state = np.append(centre, thing.state[3])
            if (miss_m := thing.go(lambda _: state, now_s, 0.15)) > _PLAIN_MISS_M:
                self._fall_short(deed, name, deed.who, miss_m, centre[1])

        self._company.at(time_s, rest)
        if not deed.step.helper:
            held_s = 0.0 if is_small(self._company.file.props[name]) else 0.4
            self._step_back(deed, deed.who, time_s + held_s, centre, 0.0)

    def hand_over(self, deed: Deed, start_s: float) -> None:
        """Between the two where it is given, and out of the holder's hand where it is taken."""
        company, name, time_s = self._company, str(deed.thing), deed.resolve_s
        other, thing = str(deed.partner), company.things[name]
        giver, taker = (deed.who, other) if deed.kind == "give" else (other, deed.who)

        builds = [company.builds[who] for who in (giver, taker)]
        share = builds[0].arm_m / (builds[0].arm_m + builds[1].arm_m)
        heights_m = [each.shoulder_m - 0.5 * each.arm_m for each in builds]
        up_m = heights_m[0] + share * (heights_m[1] - heights_m[0])

        @cache
        def met() -> blocking.Meeting:
            for sitter, mover, gesture in ((taker, giver, "give"), (giver, taker, "take")):
                if company.actors[sitter].state == "sitting" != company.actors[mover].state:
                    task = partial(self._task, name, gesture)
                    return blocking.with_a_sitter(company, sitter, mover, name, task)
            tasks = [self._task(name, each, up_m) for each in ("give", "take")]
            return blocking.meeting(company, (giver, taker), [tasks], 1.0)

        def between() -> Floats:
            if is_small(company.file.props[name]):
                return met().point
            ours, theirs = (company.actors[who].place for who in (giver, taker))
            return np.asarray(ours + share * (theirs - ours) + up_m * UP)

        is_done, is_given = deed.done and deed.success, deed.kind == "give"
        if is_given:
            if is_small(company.file.props[name]):
                span_s = deed.start_s - _LAST_STEPS_S, deed.cancelled_s or time_s + _REACHING_S
                blocking.stand(company, giver, span_s, lambda: met().stances[0])
                blocking.stand(company, taker, span_s, lambda: met().stances[1])
            self._reach(deed, giver, name, "give", (start_s, time_s), between)
        else:
            self._stand_at(deed, name, "take", time_s, lambda: thing.centre)
            self._reach(deed, taker, name, "take", (start_s, time_s), lambda: thing.centre)
        if not is_done:
            return
        if is_given:
            self._reach(deed, taker, name, "take", (time_s - _REACHING_S, time_s), between)
            company.parts[taker].busy.append((time_s - _REACHING_S, time_s + 0.5))
        else:  # the hand that loses it opens, and gets out of its way
            span_s = time_s - 0.5, time_s
            self._reach(deed, giver, name, "put_down", span_s, _once(lambda: thing.centre))
        for who, host in ((giver, taker), (taker, giver)):
            more_m = company.builds[host].bulk_m
            if more_m or who == deed.who:
                self._step_back(deed, who, time_s, company.actors[host], more_m)
        self.let_go(name, time_s, between if is_given else None)
        self.take(name, [taker], time_s, deed, between if is_given else _once(lambda: thing.centre))

    def _task(self, name: str, gesture: str, up_m: float) -> Task:
        return Task(gesture, up_m, grasp=self._grasp(name))

    def _stand_at(
        self, deed: Deed, name: str, gesture: str, time_s: float, centre: Callable[[], Floats]
    ) -> None:
        """Its walk ends where its own arms can do this. Two who share a load keep to its ends."""
        company, who = self._company, deed.who

        @cache
        def stance() -> Stance:
            at, mark = centre(), deed.path[-1]
            task, point = self._task(name, gesture, at[1]), at
            if not is_small(company.file.props[name]):
                heading_deg = company.things[name].state[3]
                if gesture == "put_down":  # it turns with its bearer
                    heading_deg += heading_to(mark, at) - company.actors[who].heading_deg
                handles = self._handles_at(who, name, heading_deg, heading_to(mark, at))[0]
                point = at + handles.mean(axis=0)
                task = Task(None, point[1], 0.5 * math.dist(*handles))
            return blocking.at_a_thing(company, who, name, at, mark, task, point)

        if not deed.step.helper:
            start_s = deed.start_s - _LAST_STEPS_S
            if deed.walk:
                start_s = max(deed.walk.arrives_s - 2.0 * _LAST_STEPS_S, deed.start_s)
            end_s = deed.cancelled_s or time_s + _REACHING_S
            blocking.stand(company, who, (start_s, end_s), stance)

    def _step_back(
        self, deed: Deed, who: str, time_s: float, away: Actor | Floats, more_m: float
    ) -> None:
        """It leaves room for the arms."""
        company = self._company
        actor, far_m = company.actors[who], _BACK_M + more_m + 0.5 * company.builds[who].bulk_m
        back = _once(
            lambda: (
                actor.place
                + far_m * way_to(away.place if isinstance(away, Actor) else away, actor.place)
            )
        )
        later = (d for d in company.story._deeds if d.start_s > deed.start_s and d.walk)
        until_s = next((d.start_s for d in later if d.who == who), math.inf)
        span_s = time_s + 0.4, min(time_s + 2.0, until_s)
        company.parts[who].last_word(*span_s, lambda _, orders: orders.update(go_to=back()))
        company.parts[who].busy.append((time_s, time_s + 1.2 + 2.0 * more_m))

    def finish(self) -> None:
        company = self._company
        for grip in self._grips:
            small = is_small(company.file.props[grip.name])
            span_s = max(grip.since_s, 0.0), min(grip.until_s, company.story.duration_s)
            for who in grip.holders:
                for side in ["right"] if small else SIDES:
                    company.holds[who].append(Hold(f"{side} hand", grip.name, *span_s, grips=True))
                (self._hold if small else self._carry)(grip, who)

    def _reach(
        self,
        deed: Deed,
        who: str,
        name: str,
        gesture: str,
        span_s: tuple[float, float],
        centre: Callable[[], Floats],
    ) -> None:
        """One hand goes to where a small thing's centre is, or is to be."""
        company, part = self._company, self._company.parts[who]
        end_s = deed.cancelled_s or span_s[1] + _REACHING_S - 0.1
        if not is_small(company.file.props[name]):
            if deed.is_staged and who == deed.who and not (deed.done and deed.success):
                part.gesture(span_s[0], end_s, "act", span_s[1] if deed.done else None)
            return
        kept: tuple[Floats, Floats] | None = None
        lets_go = gesture in ("give", "put_down")
        due_s = span_s[1] - _HELD_OUT_S * (gesture == "give")

        def give(time_s: float, orders: Orders) -> None:
            nonlocal kept
            if kept is None or time_s <= span_s[1] + 1e-6:
                kept = centre() - self._from_the_palm(who, name), company.hand(who).facing
            # The hand comes to it from the side, and leaves it so.
            free_s = time_s - span_s[1] if lets_go else span_s[1] - time_s
            at = kept[0] - _WIDE_M * least_jerk(free_s / 0.25) * kept[1]
            if at[1] > 0.6 * company.builds[who].shoulder_m:
                orders["crouch"] = 0.0
            aim = ahead_of(company.actors[who], at[1])
            left_s = due_s - time_s if deed.done else None
            orders["gestures"].append(Gesture(gesture, 1.0, aim, "right", at, left_s))

        part.during(span_s[0], end_s, give)

    def _from_the_palm(self, who: str, name: str) -> Floats:
        """To the centre of an upright thing that lies against it."""
        hand, thing = self._company.hand(who), self._company.things[name]
        if (who, name) not in self._grasps:
            self._grasps[who, name] = self._grasp(name)
        return self._grasps[who, name].offset(hand.spheres, hand.facing, thing.state[3])

    def _grasp(self, name: str) -> Grasp:
        company = self._company
        is_ball = company.file.props[name].kind == "ball"
        up_m = 0.0 if is_ball else 0.5 * company.things[name].size_m[1]
        return Grasp(company.models[name], up_m * UP)

    def _hold(self, grip: _Grip, who: str) -> None:
        is_ball = self._company.file.props[grip.name].kind == "ball"
        held = Gesture("hold" if is_ball else "grasp", side="right")

        def give(_: float, orders: Orders) -> None:
            if not any(each.name in _USING_THE_HAND for each in orders["gestures"]):
                orders["gestures"].append(held)

        self._company.parts[who].last_word(grip.since_s, grip.until_s, give)

    def _settle_turn(self, grip: _Grip) -> None:
        """What is held from the start is held by a long side."""
        thing, actor = self._company.things[grip.name], self._company.actors[grip.holders[0]]
        grip.turn_deg = turn_deg(actor.heading_deg, thing.state[3])
        if grip.since_s < 0.0:
            is_deep = thing.size_m[2] > thing.size_m[0]
            grip.turn_deg = 90.0 * (is_deep != is_small(self._company.file.props[grip.name]))

    def _heading(self, grip: _Grip) -> float:
        return self._turned(grip) if grip.heading_deg is None else grip.heading_deg

    def _turned(self, grip: _Grip) -> float:
        thing = self._company.things[grip.name]
        if grip.turn_deg is None or grip.holders[1:]:
            return float(thing.state[3])
        return self._company.actors[grip.holders[0]].heading_deg + grip.turn_deg

    def _held(self, grip: _Grip) -> Motion:
        company, who = self._company, grip.holders[0]

        def in_one_hand(_: float) -> Floats:
            centre = company.hand(who).palm + self._from_the_palm(who, grip.name)
            return np.append(centre, self._heading(grip))

        def in_all(_: float) -> Floats:
            centres = [
                company.hand(holder, side).palm - offset
                for holder in grip.holders
                for side, offset in zip(SIDES, self._handles(grip, holder)[0], strict=True)
            ]
            return np.append(np.mean(centres, axis=0), self._heading(grip))

        return in_one_hand if is_small(company.file.props[grip.name]) else in_all

    def _handles(self, grip: _Grip, who: str) -> tuple[Floats, Floats, float]:
        """From a large thing's centre to the left and right palms, (2, 3); the way to the left;
        and from its centre to the face that is towards them."""
        facing_deg = self._company.actors[who].heading_deg
        return self._handles_at(who, grip.name, self._heading(grip), facing_deg)

    def _handles_at(
        self, who: str, name: str, heading_deg: float, facing_deg: float
    ) -> tuple[Floats, Floats, float]:
        prop = self._company.file.props[name]
        width_m, height_m, depth_m = self._company.things[name].size_m
        quarters = round(turn_deg(heading_deg, facing_deg) / 90.0)
        ahead = way_of(heading_deg + 90.0 * quarters)
        wide_m, deep_m = (depth_m, width_m) if quarters % 2 else (width_m, depth_m)
        is_slab = prop.kind in ("bench", "table", "chair", "stool")
        up_m = top_m(prop) - 0.03 if is_slab else height_m - min(0.5 * height_m, 0.12)
        up_m = max(up_m, 1.4 * self._company.builds[who].hand_m)  # clear of what it stands on
        middle = (up_m - 0.5 * height_m) * UP - max(0.5 * deep_m - _IN_FROM_THE_END_M, 0.0) * ahead
        left = left_of(ahead)
        return middle + np.outer([0.5, -0.5], wide_m * left), left, 0.5 * deep_m

    def _carried(self, grip: _Grip, who: str) -> Floats:
        """Where a large thing's centre goes with those who walk with it."""
        company, (handles, _, half_m) = self._company, self._handles(grip, who)
        actors = [company.actors[each] for each in grip.holders]
        place = np.mean([each.place + each.velocity / FPS for each in actors], axis=0)
        builds = [company.builds[each] for each in grip.holders]
        drop = _SHARED_AT if grip.holders[1:] else _CARRIED_AT
        if not grip.holders[1:]:
            place += (
                builds[0].belly_m + _FROM_THE_BELLY_M + 0.3 * builds[0].bulk_m + half_m
            ) * way_of(actors[0].heading_deg)
        up_m = np.mean([each.shoulder_m - drop * each.arm_m for each in builds]) - handles[0, 1]
        return np.asarray(place + max(up_m, 0.5 * company.things[grip.name].size_m[1] + 0.1) * UP)

    def _carry(self, grip: _Grip, who: str) -> None:
        """Both palms go out to it, bring it in, take it to its place and come back."""
        company, off_m = self._company, dict.fromkeys(SIDES, 0.02)
        actor, build = company.actors[who], company.builds[who]
        glance_deg = _GLANCE_DEG * max(1.0 - build.bulk_m / 0.25, 0.2)

        def give(time_s: float, orders: Orders) -> None:
            before_deg = self._heading(grip)
            if time_s <= grip.until_s:
                grip.heading_deg = self._turned(grip)
            # A palm trails the way that it is asked to face.
            lead_deg = turn_deg(before_deg, self._heading(grip)) * FPS * _TRAILS_S
            centre, (handles, left, _) = self._carried(grip, who), self._handles(grip, who)
            for at_s, where in ((grip.since_s, grip.takes_from), (grip.until_s, grip.leaves_at)):
                out = 1.0 - abs(time_s - at_s) / _REACHING_S
                if where is not None and out > -_RAISED_EARLY:
                    # It is over its place before it is lowered, and raised before it gets there.
                    gap = where() - centre
                    up = out + _RAISED_EARLY * (gap[1] > 0.0)
                    centre = centre + least_jerk(np.array([1.25 * out, up, 1.25 * out])) * gap
            free_s = max(grip.since_s - time_s, time_s - grip.until_s, 0.0)
            wide_m = _WIDE_M * float(least_jerk(free_s / 0.25))
            for side, handle, sign in zip(SIDES, handles, (1.0, -1.0), strict=True):
                hand = company.hand(who, side)
                face = company.things[grip.name].centre + handle
                sunk_m = (
                    hand.spheres[1] - sign * (hand.palm + hand.spheres[0] - face) @ left
                ).max()
                change_m = (sunk_m + _CLEAR_M) * _YIELD[int(sunk_m + _CLEAR_M > 0.0)]
                if free_s < 0.1:
                    off_m[side] = min(max(off_m[side] + change_m, 0.0), _THUMB_M + build.hand_m)
                at = centre + handle + sign * (wide_m + off_m[side]) * left
                orders[f"{side}_hand"] = Reach(
                    at, -sign * way_of(heading_of(left) + lead_deg), "flat"
                )
            if (seen := orders.get("look_at")) is not None:  # a load keeps the trunk from turning
                off_deg = turn_deg(actor.heading_deg, heading_to(actor.place, seen))
                if abs(off_deg) > glance_deg:
                    way = way_of(actor.heading_deg + math.copysign(glance_deg, off_deg))
                    orders["look_at"] = actor.eyes + 3.0 * way

        start_s = grip.since_s - _REACHING_S * (grip.takes_from is not None)
        end_s = grip.until_s + 0.8 * _REACHING_S * (grip.leaves_at is not None)
        company.parts[who].last_word(start_s, end_s, give)


def _once(where: Callable[[], Floats]) -> Callable[[], Floats]:
    """What it gives when it is first asked."""
    return cache(lambda: where().copy())
