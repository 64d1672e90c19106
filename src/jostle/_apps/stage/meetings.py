"""What one does to another at arm's length: a high five, and a shove."""

from functools import cache

import numpy as np

from jostle._apps.stage import blocking
from jostle._apps.stage.casting import CustomClip
from jostle._apps.stage.company import Company
from jostle._apps.stage.parts import Orders
from jostle._apps.stage.places import apart_m, heading_to, turn_deg
from jostle._apps.stage.rehearsal import Task, ahead_of
from jostle._apps.stage.story import Deed
from jostle._body.roles import SIDES
from jostle._core.character import humanoid_of
from jostle._core.clip import world_poses
from jostle._core.scene import played
from jostle._core.touch import PARTNERS, Hold
from jostle._motion.push.shove import Shove

_STEPPING_IN_S, _THRUST_S, _SHOVE_S, _REELING_S = 1.6, 0.9, 0.2, 1.4
_BACKING_OFF_S, _LAST_STEPS_S = 1.3, 0.7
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
        theirs.busy.append((at_s - _THRUST_S, at_s))
        theirs.gesture(at_s - _THRUST_S - 0.1, at_s + _SHOVE_S, "fear", quiet=True)
    # The hand away from the audience, so that both turn their fronts to it.
    side = "left" if turn_deg(company.shot.angle_deg, way_deg) > 0 else "right"
    side = _thrust(company, deed, side)
    ours.busy.append((at_s - _THRUST_S - 0.3, at_s + 1.4))
    theirs.busy.append((at_s, at_s + _REELING_S))
    hold = Hold(f"{side} hand", f"{PARTNERS}torso", at_s, at_s + _SHOVE_S, partner=other)
    company.holds[deed.who].append(hold)


def _thrust(company: Company, deed: Deed, side: str) -> str:
    """The step in and the blow. Gives the hand, which for a user's clip is the one in front."""
    other, at_s, part = str(deed.partner), deed.resolve_s, company.parts[deed.who]
    pusher, victim = company.actors[deed.who], company.actors[other]
    if bound := company.roles[deed.who].clips.get(deed.step.entry.do):
        part.play(bound, deed.commit_s, deed.end_s, at_s)
        side = _leading_hand(bound)
    blow = Shove(pusher, victim, level=deed.step.level, hand=side)

    def step_in(_: float, orders: Orders) -> None:
        orders.update(go_to=blow.spot, face=victim.place)

    def strike(time_s: float, orders: Orders) -> None:
        activity = blow.activity(at_s - time_s)
        if not bound:
            orders["gestures"] += activity.gestures
        if reach := activity.left_hand or activity.right_hand:
            orders[f"{side}_hand"] = reach

    def look_back(_: float) -> None:
        if blow.missed:
            company.warn(deed, f"{deed.who} cannot reach {other}", "give them more room")

    part.during(min(deed.commit_s, at_s - _STEPPING_IN_S), at_s - 0.3, step_in)
    part.during(at_s - _THRUST_S, deed.end_s, strike)
    company.at(at_s + _SHOVE_S, look_back)
    return side


def _leading_hand(bound: CustomClip) -> str:
    body, roles = bound.body, humanoid_of(bound.body).roles
    frame = min(round(bound.key_s * played(body).fps), played(body).frames - 1)
    at = world_poses(body.skeleton, played(body), np.array([frame])).translations[0]
    return max(SIDES, key=lambda side: apart_m(at[roles["hips"]], at[roles[f"{side}Hand"]]))
