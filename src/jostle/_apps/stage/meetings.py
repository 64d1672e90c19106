"""What one does to another at arm's length: a high five, and a shove."""

from functools import cache

import numpy as np

from jostle._apps.stage import blocking
from jostle._apps.stage.casting import CustomClip
from jostle._apps.stage.company import Company
from jostle._apps.stage.parts import Orders
from jostle._apps.stage.places import LEVEL, apart_m, heading_to, turn_deg, way_to
from jostle._apps.stage.rehearsal import Stance, Task, ahead_of
from jostle._apps.stage.story import Deed
from jostle._body.roles import SIDES
from jostle._core.character import humanoid_of
from jostle._core.clip import world_poses
from jostle._core.directions import way_of
from jostle._core.scene import played
from jostle._core.touch import PARTNERS, Hold
from jostle._motion.actor.activity import Gesture
from jostle._motion.push.shove import Shove

_STEPPING_IN_S, _THRUST_S, _SHOVE_S, _REELING_S = 1.6, 0.9, 0.2, 1.4
_BACKING_OFF_S, _LAST_STEPS_S = 1.3, 0.7
_JUTTING = 0.65  # of an arm's reach
_SIDE_ON_DEG, _LATE_S = 55.0, 0.08
_STRAIGHT = 0.55  # the intensity of a shove that does not swing round from behind
_LEVEL = 0.38  # of two arms' length: the difference in height that needs no crouch
_RISES = (
    0.5,
    0.25,
    0.0,
    -0.25,
)  # of the shorter arm, over the shoulders; the first that works


def high_five(
    company: Company, deed: Deed, start_s: float, end_s: float, plays_a_clip: bool
) -> None:
    """The two step to where their arms meet, and one who is much taller crouches."""
    pair, at_s = (deed.who, str(deed.partner)), deed.resolve_s
    arms_m = np.array([company.builds[who].arm_m for who in pair])
    heights_m = np.array([company.builds[who].shoulder_m for who in pair])
    drop_m = max(float(np.ptp(heights_m)) - _LEVEL * arms_m.sum(), 0.0)
    drops_m = drop_m * (heights_m == heights_m.max())
    crouches = np.minimum(drops_m / [0.12 * company.roles[who].height_m for who in pair], 1.0)
    level_m = np.average(heights_m - drops_m, weights=arms_m[::-1])

    @cache
    def met() -> blocking.Meeting:
        tasks = (
            [Task("high_five", level_m + rise * arms_m.min(), 0.0, each) for each in crouches]
            for rise in _RISES
        )
        return blocking.meeting(company, pair, tasks, 0.5 if deed.done else 1.0)

    def play(number: int, who: str) -> None:
        part, ahead = company.parts[who], lambda: ahead_of(company.actors[who], met().point[1])
        first_s = max(start_s, at_s - 0.9) if number else start_s
        blocking.stand(
            company, who, (deed.start_s - _LAST_STEPS_S, end_s), lambda: met().stances[number]
        )
        if crouches[number]:
            part.order(start_s, end_s, crouch=crouches[number])
        if number or not plays_a_clip:
            slaps_s, palms = at_s if deed.done else None, lambda: met().point
            part.gesture(first_s, end_s, "high_five", slaps_s, aim=ahead, at=palms, side="right")
        part.busy.append((deed.start_s, end_s))

    for number, who in enumerate(pair[: 1 + deed.done]):
        play(number, who)


def shove(company: Company, deed: Deed) -> None:
    """The pusher squares up, and the thrust goes on from there. The other is pushed by the hand's
    arrival, from whatever it is doing, and braces if it saw that coming."""
    assert deed.aim is not None
    other, at_s = str(deed.partner), deed.resolve_s
    ours, theirs, victim = company.parts[deed.who], company.parts[other], company.actors[other]
    way_deg, is_shown = heading_to(deed.path[0], deed.aim), company.story._shows_wind_up(deed)
    ours.headings.append((deed.start_s, way_deg))
    if is_shown:
        ours.gesture(deed.start_s, deed.cancelled_s or at_s - _THRUST_S, "square_up", aim=victim)
        ours.busy.append((deed.start_s, deed.cancelled_s or at_s))
    if deed.cancelled_s is not None:
        if is_shown:
            span_s = deed.cancelled_s, deed.cancelled_s + _BACKING_OFF_S
            ours.gesture(*span_s, "back_off", aim=victim)
            ours.busy.append(span_s)
        return
    if is_shown and other in deed.seen_by:
        theirs.order(deed.commit_s, at_s + _SHOVE_S, brace_for=company.actors[deed.who])
        # Arms that cover the head would be in the way of the hand, so a cowering one peeps out.
        # A large head that bows would meet the other as he steps in.
        has_bulk = any(company.builds[who].bulk_m for who in (deed.who, other))
        peeps_s = deed.commit_s - 0.3 if has_bulk else at_s - _THRUST_S
        theirs.busy.append((peeps_s, at_s))
        theirs.gesture(peeps_s - 0.1, at_s + _SHOVE_S, "fear", quiet=True)
    # The hand away from the audience, so that both turn their fronts to it.
    side = "left" if turn_deg(company.shot.angle_deg, way_deg) > 0 else "right"
    side = _thrust(company, deed, side)
    ours.busy.append((at_s - _THRUST_S - 0.3, at_s + 1.4))
    theirs.busy.append((at_s, at_s + _REELING_S))
    theirs.gesture(at_s + 0.5 * _REELING_S, at_s + _REELING_S + 0.5, "brace", intensity=0.5)
    hold = Hold(f"{side} hand", f"{PARTNERS}torso", at_s, at_s + _SHOVE_S, partner=other)
    company.holds[deed.who].append(hold)


def _thrust(company: Company, deed: Deed, side: str) -> str:
    """The step in and the blow. Gives the hand, which for a user's clip is the one in front."""
    other, at_s, part = str(deed.partner), deed.resolve_s, company.parts[deed.who]
    pusher, victim, build = (
        company.actors[deed.who],
        company.actors[other],
        company.builds[deed.who],
    )
    span_s = min(deed.commit_s, at_s - _STEPPING_IN_S), at_s - 0.3
    if bound := company.roles[deed.who].clips.get(deed.step.entry.do):
        part.play(bound, deed.commit_s, deed.end_s, at_s)
        side = _leading_hand(bound)

    def strike(time_s: float, orders: Orders) -> None:
        activity = blow.activity(at_s - time_s)
        if not bound:
            orders["gestures"] += activity.gestures
        if reach := activity.left_hand or activity.right_hand:
            orders[f"{side}_hand"] = reach

    def look_back(_: float) -> None:
        if blow.missed:
            company.warn(deed, f"{deed.who} cannot reach {other}", "give them more room")

    if not bound and build.belly_m + build.bulk_m > _JUTTING * build.reach_m:
        side, blow = "right", _side_on(company, deed, span_s)
    else:
        blow = Shove(pusher, victim, level=deed.step.level, hand=side)
        part.during(*span_s, lambda _, orders: orders.update(go_to=blow.spot, face=victim.place))
        part.during(at_s - _THRUST_S, deed.end_s, strike)
    company.at(at_s + _SHOVE_S, look_back)
    return side


def _side_on(company: Company, deed: Deed, stepping_s: tuple[float, float]) -> Shove:
    """One whose head would land before its hand pushes from under that head, with the arm out."""
    who, other, at_s = deed.who, str(deed.partner), deed.resolve_s
    pusher, victim, build = company.actors[who], company.actors[other], company.builds[who]
    up_m = build.shoulder_m - 0.1 * build.arm_m
    task = Task("shove", up_m, least_aside_deg=_SIDE_ON_DEG, intensity=_STRAIGHT)
    aim = _level_with(company, other, task.up_m)
    blow = Shove(pusher, victim, level=deed.step.level, hand="right", aim=aim)
    rehearsed, palm = cache(lambda: blocking.at_someone(company, who, other, task)), np.zeros(3)

    def stance() -> Stance:
        return rehearsed()._replace(place=rehearsed().place + company.part(other, aim) * LEVEL)

    def strike(time_s: float, orders: Orders) -> None:
        if time_s < at_s + 0.05:
            out = way_to(victim.place, pusher.place)
            palm[:] = company.part(other, aim) + 1.05 * build.hand_m * out
        orders["face"] = pusher.place + way_of(rehearsed().heading_deg)
        blow.activity(at_s - time_s)  # which gives the push
        ahead, left_s = ahead_of(pusher, up_m), at_s - time_s + _LATE_S
        orders["gestures"].append(Gesture("shove", _STRAIGHT, ahead, "right", palm, left_s))

    blocking.stand(company, who, stepping_s, stance)
    company.parts[who].during(at_s - _THRUST_S, at_s + 1.4, strike)
    return blow


def _level_with(company: Company, who: str, up_m: float) -> str:
    """The place on the front of its trunk that is nearest to a height."""
    return min(("chest", "belly"), key=lambda name: abs(company.part(who, name)[1] - up_m))


def _leading_hand(bound: CustomClip) -> str:
    body, roles = bound.body, humanoid_of(bound.body).roles
    frame = min(round(bound.key_s * played(body).fps), played(body).frames - 1)
    at = world_poses(body.skeleton, played(body), np.array([frame])).translations[0]
    return max(SIDES, key=lambda side: apart_m(at[roles["hips"]], at[roles[f"{side}Hand"]]))
