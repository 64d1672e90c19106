"""A plan's footfalls as tracks: each foot in every frame, and the pelvis that they hold up."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_banded

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.easing import FPS, blurred, keyed, least_jerk, pulse, smoothstep
from jostle._motion.acting.plan import LEFTWARD, OTHER, Footfall, Footprint, Places, Plan

GRAVITY_M_S2 = 9.81
# Of the body's mass, in legs. A runner's trunk does half of the leaning, and the pelvis the rest.
_CENTRE_HEIGHT, _RUNNING_HEIGHT = 1.0, 0.5
_WEIGHT_AHEAD, _ROLLED_AHEAD = 0.035, 0.1  # of the ankle: standing, and more in full stride


@dataclass(frozen=True, eq=False)
class Foot:
    """Tracks are (frames,), as in `feet.Tread`."""

    place: Places
    yaw: Floats
    lift: Floats
    pitch_deg: Floats
    slack: Floats
    load: Floats
    """From 0 in the air to 1 when it can take the whole weight."""
    drive: Floats
    run: Floats


@dataclass(frozen=True, eq=False)
class Tracks:
    feet: dict[str, Foot]
    pelvis: Places
    rise: Floats
    """Of the pelvis, in and around flight."""
    heading: Floats
    """Radians."""


def tracks_of(plan: Plan) -> Tracks:
    feet = {side: _foot(plan, side) for side in SIDES}
    heading = blurred((feet["left"].yaw + feet["right"].yaw) / 2, 0.5 * plan.build.pace)
    rise, aloft, support = _flights(plan)
    feet = {
        side: replace(_round_the_other(plan, side, feet, heading), lift=foot.lift + aloft)
        for side, foot in feet.items()
    }
    return Tracks(feet, _balanced(plan, feet, support), rise, heading)


def swung(fall: Footfall, share: Floats) -> Floats:
    """How far along its way a foot is, at each share of its time in the air. A runner's trails."""
    inner = np.clip((share - 0.02) / 0.96, 0.0, 1.0) ** (1.0 + 0.06 * fall.drive + 0.16 * fall.run)
    return smoothstep(inner)


def _foot(plan: Plan, side: str) -> Foot:
    t, pace, last = plan.t, plan.build.pace, plan.first[side]
    place, yaw, load = np.full(len(t), last.place), np.full(len(t), last.yaw), np.ones(len(t))
    lift, pitch, slack, drive, run = np.zeros((5, len(t)))
    falls = [fall for fall in plan.falls if fall.side == side]
    landed_s, driven = -np.inf, 0.0
    for fall, after in zip(falls, [*falls[1:], None], strict=False):
        air_s, next_s = fall.on_s - fall.off_s, np.inf if after is None else after.off_s
        share = np.clip((t - fall.off_s) / air_s, 0.0, 1.0)
        if fall.via:
            moved, turned, lifted = _through(t, last, fall)
        else:
            gone = swung(fall, share)
            moved = gone.astype(complex) * (fall.to.place - last.place)
            turned = gone * (fall.to.yaw - last.yaw)
            early = 0.66 - 0.14 * fall.drive + 0.2 * fall.run  # the less, the sooner its top
            arc = np.sin(np.pi * share**early) ** (1.3 - 0.15 * fall.run)
            arc *= np.tanh(share * air_s / (0.045 * pace))  # or the knee would snap
            lifted = fall.lift * arc * plan.build.stubby ** (0.8 * (1.0 - fall.run))
        place += moved
        yaw += turned
        last = fall.to
        drive += (fall.drive * (1.0 + 0.5 * fall.run) - driven) * swung(fall, share)
        if not fall.unseen:
            lift += lifted
            pitch += _pitch(t, fall, fall.off_s - landed_s, next_s - fall.on_s, pace)
            slack += keyed(share, {0.0: 0.0, 0.4: 1.0, 0.7: 1.0, 1.0: 0.0})
            run += fall.run * pulse(t, fall.off_s - 0.6 * air_s, fall.on_s + 0.6 * air_s)
            ramp_s = 0.11 * pace
            load *= np.clip(np.maximum(fall.off_s - t, t - fall.on_s) / ramp_s, 0.0, 1.0)
        landed_s, driven = fall.on_s, fall.drive * (1.0 + 0.5 * fall.run)
    return Foot(
        place, yaw, lift, blurred(pitch + plan.layers[f"{side}Heel"], 0.07), slack, load, drive, run
    )


def _through(t: Floats, last: Footprint, fall: Footfall) -> tuple[Places, Floats, Floats]:
    """How far a foot has moved, turned and lifted, on its way through waypoints."""
    times_s = [fall.off_s, *(point.time_s for point in fall.via), fall.on_s]
    prints = [last, *(point.over for point in fall.via), fall.to]
    offsets = np.array([each.place - last.place for each in prints]) / fall.to.ahead
    lifts = [0.0, *(point.lift for point in fall.via), 0.0]
    forward, leftward, turned, lifted = (
        keyed(t, dict(zip(times_s, values, strict=True)))
        for values in (offsets.real, offsets.imag, [p.yaw - last.yaw for p in prints], lifts)
    )
    # It is off the floor before it gets going, and stops before it is down.
    share = np.clip((t - fall.off_s) / (fall.on_s - fall.off_s), 0.0, 1.0)
    edge = np.maximum(*(pulse(t, *span) for span in (times_s[:2], times_s[-2:]))) * np.sqrt(
        np.sin(np.pi * share).clip(0.0)
    )
    return (forward + 1j * leftward) * fall.to.ahead, turned, lifted + 0.025 * edge


def _pitch(t: Floats, fall: Footfall, before_s: float, after_s: float, pace: float) -> Floats:
    """The roll off one print and onto the next, given the time that the foot spends on each."""
    air_s, leaving = fall.on_s - fall.off_s, fall.leaving_deg
    roll_s = min(pace * (0.1 + 0.0044 * abs(leaving)), 0.6 * before_s)
    keys = {fall.off_s - roll_s: 0.0, fall.off_s: (0.76 - 0.2 * fall.run) * leaving}
    if fall.via:
        keys |= {point.time_s: point.pitch_deg for point in fall.via}
    else:
        keys[fall.off_s + (0.16 + 0.14 * fall.run) * air_s] = leaving
    flat_s = min(0.13 * pace, 0.36 * after_s)
    return keyed(t, keys | {fall.on_s - 0.015: fall.landing_deg, fall.on_s + flat_s: 0.0})


def _round_the_other(plan: Plan, side: str, feet: dict[str, Foot], heading: Floats) -> Foot:
    """The foot, swinging wide wherever it would brush the other leg."""
    foot, outward = feet[side], 1j * LEFTWARD[side] * np.exp(1j * heading)
    apart = (foot.place - feet[OTHER[side]].place) / outward
    lacking = (1.9 * plan.build.track - apart.real) * np.exp(-((apart.imag / 0.45) ** 2))
    place = foot.place.copy()
    for fall in plan.falls:
        if fall.side == side and not fall.via and not fall.unseen:
            gone = swung(fall, (plan.t - fall.off_s) / (fall.on_s - fall.off_s))
            bulge = 4.0 * gone * (1.0 - gone)
            place += outward * bulge * min((lacking * (bulge > 0.6)).max(initial=0.0), 0.3)
    return replace(foot, place=place)


def _flights(plan: Plan) -> tuple[Floats, Floats, Floats]:
    """The pelvis's rise; the part of it that the feet share, in a jump; and 1 while a foot is down.

    In the air the body falls freely. It dips before and after, as far as it takes to gain and to
    lose that speed.
    """
    t, gravity = plan.t, GRAVITY_M_S2 / plan.build.leg_m
    left, right = ([f for f in plan.falls if f.side == s and not f.unseen] for s in SIDES)
    spans = sorted(
        (max(a.off_s, b.off_s), min(a.on_s, b.on_s), a.off_s == b.off_s)
        for a in left
        for b in right
        if max(a.off_s, b.off_s) < min(a.on_s, b.on_s)
    )
    rise, aloft, support = np.zeros(len(t)), np.zeros(len(t)), np.ones(len(t))
    for i, (off_s, on_s, is_jump) in enumerate(spans):
        arc = np.maximum(0.5 * gravity * (t - off_s) * (on_s - t), 0.0)
        rise, aloft = rise + arc, aloft + arc * is_jump
        support -= np.clip(np.minimum(t - off_s, on_s - t) * FPS + 0.5, 0.0, 1.0)
        longest_s = plan.build.pace * (0.62 if is_jump else 0.3)
        before_s = off_s - spans[i - 1][1] if i else np.inf
        after_s = spans[i + 1][0] - on_s if i + 1 < len(spans) else np.inf
        for away_s, room_s in ((off_s - t, before_s), (t - on_s, after_s)):
            dip_s = min(room_s, longest_s)
            share = np.clip(away_s / dip_s, 0.0, 1.0)
            rise -= 0.5 * gravity * (on_s - off_s) * dip_s * share * (1.0 - share) ** 2
    return rise, aloft, support


def _balanced(plan: Plan, feet: dict[str, Foot], support: Floats) -> Places:
    """The one path on which a body, falling away from wherever its weight bears, never falls over.

    This is the linear inverted pendulum, solved for the whole clip at once. It shifts its weight
    before a step, sways, and leans into starts and bends, with none of that being keyed.
    """
    loads = [least_jerk(foot.load) + 1e-3 * foot.load + 1e-9 for foot in feet.values()]
    spots = [
        foot.place + np.exp(1j * foot.yaw) * (_WEIGHT_AHEAD + _ROLLED_AHEAD * foot.drive)
        for foot in feet.values()
    ]
    bearing = (loads[0] * spots[0] + loads[1] * spots[1]) / (loads[0] + loads[1])
    force = support / np.maximum(blurred(support, 1.4 * plan.build.pace), 0.3)
    run = np.minimum(blurred(feet["left"].run + feet["right"].run, 1.2 * plan.build.pace), 1.0)
    height_m = plan.build.leg_m * (_CENTRE_HEIGHT + run * (_RUNNING_HEIGHT - _CENTRE_HEIGHT))
    stiffness = force * GRAVITY_M_S2 / height_m / FPS**2
    stiffness[[0, -1]] = 1.0
    bands = np.stack([-np.ones(len(force)), 2.0 + stiffness, -np.ones(len(force))])
    bands[1, [0, -1]] -= 1.0
    return np.asarray(solve_banded((1, 1), bands, stiffness * bearing))
