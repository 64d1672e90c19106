"""The body over its feet: pelvis, trunk and swinging arms, and the poses that they make."""

from dataclasses import dataclass

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.easing import FPS, beneath, blurred, during, keyed, sprung
from jostle._core.skeleton import Pose
from jostle._motion.acting.foot_tracks import GRAVITY_M_S2, Foot, Tracks
from jostle._motion.acting.plan import LEFTWARD, Plan
from jostle._motion.feet import Sole, Tread, placed
from jostle._motion.posture import AT_EASE, LEAST, MOST, change
from jostle._motion.puppet import Puppet, shifted
from jostle._motion.trunk_over_feet import bend, bent, on_treads

# A knee that is nearly straight snaps at the least change, so quick steps keep it more bent.
_LONGEST_LEG, _LONGEST_WALKING_LEG, _LONGEST_BUSY_LEG = 0.996, 0.993, 0.98
_KNEE_EASE_S = 0.13


@dataclass(frozen=True, eq=False)
class LowerBodyMotion:
    """A whole performance of the legs, for a body of any size. Lengths are in legs."""

    feet: dict[str, Foot]
    pelvis: Floats
    """(frames, 3), from its height in the T-pose. It also sinks as far as the feet need."""
    heading_deg: Floats
    bends: tuple[Floats, Floats, Floats, Floats]
    """Of the hips, waist, chest and head, as in `TrunkMotion`."""
    arms: dict[str, Floats]
    """(frames, angles) of `posture`."""
    longest: Floats
    """(frames,): how straight a leg may be."""
    pace: float


def lower_body(plan: Plan, tracks: Tracks, seed: int) -> LowerBodyMotion:
    t, pace, layers = plan.t, plan.build.pace, plan.layers
    (left, right), ahead = tracks.feet.values(), np.exp(1j * tracks.heading)
    velocity = np.gradient(tracks.pelvis) * FPS
    speed = blurred(np.abs(velocity), 0.7 * pace) * pace  # in an adult's legs a second
    going = np.clip(speed / 1.1, 0.0, 1.0)
    run = np.clip(blurred(left.run + right.run, 0.7 * pace) / 1.3, 0.0, 1.0)
    sprint = run * np.clip((speed - 3.0) / 4.0, 0.0, 1.0)
    busy = np.zeros(len(t))
    for fall in plan.falls:
        busy = np.maximum(busy, during(t, fall.off_s - 0.1, fall.on_s + 0.1, 0.6 * pace))

    # 1 with the left foot a full stride ahead, and with all of the weight on it.
    apart = np.tanh(((left.place - right.place) / ahead).real / 0.9)
    stride = blurred(apart / 0.68 * going, 0.16 * pace)
    carried = blurred(left.load - right.load, 0.3 * pace)
    push = np.gradient(velocity) * FPS / ahead * plan.build.leg_m / GRAVITY_M_S2
    surge, bank = (np.degrees(np.arctan(blurred(a, 1.1 * pace))) for a in (push.real, push.imag))
    shifting, drift, breath = _idling(t, speed, pace, seed)
    idle = (1.0 - busy) * shifting + layers["weight"]
    weight = idle + (0.6 + 0.2 * run) * carried
    jolt = sprung(np.gradient(tracks.rise) * FPS * pace, 0.35 * pace, 0.6)
    # The eyes go into a turn first, then the shoulders, and the hips last.
    heading_deg = np.degrees(tracks.heading)
    lead = 50.0 * np.tanh((np.interp(t + 0.22 * pace, t, heading_deg) - heading_deg) / 50.0)

    tip = 2.0 * going + 4.0 * run + 5.0 * sprint + 0.4 * surge + layers["tip"]
    bow = 1.0 * going + 3.0 * run + 0.2 * surge - 1.2 * jolt + layers["bow"]
    swivel = -(5.0 + 2.0 * run) * stride
    turn = (8.5 + 9.0 * run) * _late(stride, 0.03 * pace) + 0.3 * lead + 1.2 * drift
    lean = layers["lean"] - 0.55 * bank
    hips = bend(tip, swivel + layers["swivel"], 3.6 * weight + 0.6 * lean)
    waist = bend(0.55 * bow, 0.45 * (turn + layers["turn"]), -3.6 * weight + 0.4 * lean)
    chest = bend(0.45 * bow - breath, 0.55 * (turn + layers["turn"]), -1.3 * weight)
    head = -(hips + waist + chest) * [0.7, 0.85, 0.75] + bend(layers["nod"], 0.75 * lead + drift)

    pelvis = tracks.pelvis + ahead * (layers["forward"] + 1j * (0.04 * idle + layers["leftward"]))
    pelvis -= ahead * 0.0022 * (tip + 0.5 * bow)  # the hips go back under a trunk that bends
    stubby = plan.build.stubby
    sink = 0.003 * going + (0.012 + 0.03 * sprint) * run + layers["sink"] / stubby
    arms = {
        side: _arm(-LEFTWARD[side] * stride, going, run, sprint, pace)
        + change(swing=0.75 * (tip + bow) * (1.0 - run), shrug=0.7 * breath + 1.5 * jolt)
        + change(spread=np.maximum(LEFTWARD[side] * 3.0 * idle, 0.0) + 0.12 * np.abs(lead))
        + change(spread=45.0 * max(plan.build.stance - 0.15, 0.0))  # clear of wide thighs
        + plan.arms[side]
        for side in SIDES
    }
    walking = np.clip(blurred(left.drive + right.drive, pace) - 0.2, 0.0, 1.0) * (1.0 - run)
    longest = _LONGEST_BUSY_LEG + walking * (_LONGEST_WALKING_LEG - _LONGEST_BUSY_LEG)
    return LowerBodyMotion(
        tracks.feet,
        np.column_stack([pelvis.imag, tracks.rise - sink, pelvis.real]),
        heading_deg,
        (hips, waist, chest, head),
        {side: np.clip(angles, LEAST, MOST) for side, angles in arms.items()},
        _LONGEST_LEG - busy * (_LONGEST_LEG - longest) * stubby**1.5,
        pace,
    )


def posed(puppet: Puppet, sole: Sole, body: LowerBodyMotion) -> Pose:
    """(frames, joints) poses, with the arms still out."""
    pose, hips, shift = bent(puppet, body.heading_deg, body.bends)
    over_origin = (hips.mean(axis=1) + shift) * [1.0, 0.0, 1.0]
    shift += sole.leg_m * body.pelvis - over_origin
    treads = {side: tread_of(sole, side, foot) for side, foot in body.feet.items()}
    headroom = []
    for index, (side, tread) in enumerate(treads.items()):
        x, y, z = (
            hips[:, index] + shift - placed(sole, side, tread)[0].translations
        ).T / sole.leg_m
        room = np.sqrt(body.longest**2 - np.minimum(x * x + z * z, 0.64)) - y
        headroom.append(room + np.minimum(0.6 * tread.slack, 2.0 * tread.lift))
    sunk = beneath(np.minimum(np.min(headroom, axis=0), 0.0), 0.15 * body.pace)
    shift[:, 1] += sole.leg_m * sunk
    return on_treads(
        puppet, sole, shifted(puppet, pose, shift), treads, 0.11 * body.pace, _KNEE_EASE_S
    )


def tread_of(sole: Sole, side: str, foot: Foot) -> Tread:
    outward, _, forward = sole.footprint / sole.leg_m
    return Tread(
        foot.place.real - forward,
        LEFTWARD[side] * foot.place.imag - outward,
        foot.lift,
        foot.pitch_deg,
        foot.slack,
        np.degrees(foot.yaw),
    )


def _late(track: Floats, by_s: float) -> Floats:
    frames = np.arange(len(track))
    return np.asarray(np.interp(frames - by_s * FPS, frames, track))


def _arm(swing: Floats, going: Floats, run: Floats, sprint: Floats, pace: float) -> Floats:
    """An arm that goes with the other side's leg, each joint a little after the one above."""
    arm, forearm, hand = (_late(swing, by_s * pace) for by_s in (0.015, 0.085, 0.18))
    walk = going * (1.0 - run)
    angles: Floats = AT_EASE + change(
        swing=(16.0 + 12.0 * run + 16.0 * sprint) * arm - 4.0 * walk - 14.0 * run,
        hunch=(2.5 + 2.0 * run) * arm,
        spread=3.0 * walk + run * (8.0 - 2.0 * arm),
        twist=run * (8.0 + 7.0 * arm),
        elbow=(11.0 * forearm + 9.0) * walk + run * (70.0 + 13.0 * arm),
        flex=4.0 * hand,
        knuckle=34.0 * run,
        curl=36.0 * run,
        oppose=14.0 * run,
    )
    return angles


def _idling(t: Floats, speed: Floats, pace: float, seed: int) -> tuple[Floats, Floats, Floats]:
    """The weight from leg to leg, a slow drift of the shoulders, and breath that a run deepens."""
    random = np.random.default_rng(seed)
    weights, time_s, side = {0.0: 0.0}, random.uniform(0.1, 1.5), random.choice([-1.0, 1.0])
    while time_s < t[-1] + 1.0:
        weights[time_s] = [*weights.values()][-1]
        time_s += pace * random.uniform(1.0, 1.5)
        weights[time_s], side = side * random.uniform(0.45, 0.9), -side
        time_s += random.uniform(1.8, 4.0)
    weights[time_s] = [*weights.values()][-1]
    phases = random.uniform(0.0, 2.0 * np.pi, 3)
    drift = np.sin(0.9 * t + phases[0]) + 0.6 * np.sin(1.53 * t + phases[1])
    effort = np.clip(sprung(speed, 14.0, 0.9) / 2.0, 0.0, 1.0)
    breaths = np.cumsum(1.0 + effort) / (FPS * 3.6 * np.sqrt(pace))
    return keyed(t, weights), drift, (1.0 + effort) * np.sin(2.0 * np.pi * breaths + phases[2])
