"""Sit-ups and kick boxing: a slow motion and a fast one. Both loop, with the first pose last.

Times are in seconds, angles in degrees, and lengths in legs from hip to ankle.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.mannequin.rig import whole_skin
from jostle._body.parts import Part, skin_of
from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import blurred, during, keyed, pulse
from jostle._core.skeleton import Pose
from jostle._motion.builtin.arm_placement import cleared, limb_of
from jostle._motion.builtin.idle import on_feet, on_seat, place_of, trunk
from jostle._motion.builtin.self_touches import Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import Sole, Tread, placed, sole_of
from jostle._motion.posture import change, posture, with_arm

_X, _Y, _Z = np.eye(3)
_FIST = {"fan": 0, "knuckle": 80, "curl": 85, "oppose": 38, "adduct": 14, "thumb": 36}
_BOUNCE_S = 0.5


@dataclass(frozen=True)
class _Kick:
    side: str
    lift_s: float
    hit_s: float
    land_s: float
    raise_deg: float
    """Of the thigh on the pelvis, as the kick lands."""
    round: float = 0.0
    """From 0 for a front kick to 1 for one that the hips turn over for."""


_KICKS = (
    _Kick("right", 1.2, 1.53, 2.0, 72),
    _Kick("left", 2.4, 2.68, 3.1, 76),
    _Kick("right", 3.5, 3.9, 4.5, 34, round=1.0),
)
_PUNCHES_S = {"left": 0.42, "right": 0.76}


def sit_up(body: Character, t: Floats, _: Holds) -> Pose:
    """On its back with its knees up and its hands by its temples, it sits up twice."""
    sole, period_s = sole_of(body), t[-1] / 2

    def repeated(rise: float, top: float, fall: float, down: float) -> Floats:
        return keyed(t % period_s / period_s, {rise: 0.0, top: 1.0, fall: 1.0 + 1e-9, down: 0.0})

    # The head leads, the back peels off the floor, and the pelvis follows. It unrolls in reverse.
    tuck, curl = repeated(0.02, 0.2, 0.78, 0.99), repeated(0.05, 0.37, 0.56, 0.95)
    up = repeated(0.15, 0.44, 0.48, 0.86)
    feet = [placed(sole, side, Tread(forward=0.74, outward=0.07)) for side in SIDES]

    tip, nod = _lying_deg(body)
    angles = (tip + 37.0 * up, 58.0 * curl, nod + (24.0 - nod) * tuck - 20.0 * up)
    pelvis_m = np.outer(np.ones(len(t)), [0.0, 0.12 * sole.leg_m, 0.0])
    # The seat rolls forward on the floor, as a wheel of its own height would.
    pelvis_m[:, 2] = pelvis_m[:, 1] * np.radians(37.0 * up)
    pose = on_seat(body, trunk(body, pelvis_m, *((angle, 0.0, 0.0) for angle in angles)), feet)

    by_temple = posture(
        shrug=8, hunch=2, swing=84, spread=50, twist=2, elbow=136, pronate=10, flex=16,
        knuckle=42, curl=50,
    )  # fmt: skip
    arm = cleared(limb_of(body, "left"), pose[0], by_temple, 0.02)
    for side in SIDES:  # the elbows close a little with the effort
        pose = with_arm(body, pose, side, arm + change(hunch=7.0 * curl, spread=-7.0 * curl))
    knees = 0.5 * (place_of(body, pose, "leftLowerLeg") + place_of(body, pose, "rightLowerLeg"))
    gaze = knees + sole.leg_m * (np.outer(3.0 - 2.6 * curl, _Y) + np.outer(2.0 * up - 1.0, _Z))
    strain = repeated(0.08, 0.28, 0.36, 0.6)
    lids = blinks(t, (period_s - 0.1, 1.55 * period_s), 0.3 * strain)
    return express(body, pose, gaze, Mood(smile=-0.5 * strain, worry=-0.6 * strain, lids=lids))


def kick(body: Character, t: Floats, _: Holds) -> Pose:
    """From a guard: a jab, a cross, a front kick with each leg, and a roundhouse."""
    sole, still = sole_of(body), np.zeros(len(t))
    jab, cross = (_strike(t, at - 0.17, at, at + 0.3) for at in _PUNCHES_S.values())
    carried = dict.fromkeys(SIDES, still)  # 1 while the other leg bears all the weight
    thrust, turned, rear_drive = still, still, still
    for each in _KICKS:
        shift = keyed(t, {each.lift_s - 0.3: 0, each.lift_s + 0.14: 1, each.land_s - 0.2: 1 + 1e-9})
        shift = shift * keyed(t, {each.land_s - 0.25: 1, each.land_s + 0.25: 0})
        carried[each.side] = carried[each.side] + shift
        drive = _strike(t, each.lift_s - 0.1, each.hit_s + 0.01, each.land_s + 0.05)
        thrust, turned = thrust + (1 - each.round) * drive, turned + each.round * drive
        rear_drive = rear_drive + (each.side == "right") * drive
    on_left, on_right = carried["right"], carried["left"]
    bounce = np.cos(2 * np.pi * t / _BOUNCE_S) * (1.0 - np.maximum(on_left, on_right))
    landed = sum(pulse(t, each.land_s - 0.15, each.land_s + 0.35) for each in _KICKS)
    shift = np.column_stack(
        [
            0.12 * on_left - 0.11 * on_right,
            0.012 * bounce - 0.07 + 0.025 * (thrust + turned) - 0.02 * landed,
            0.22 * on_left - 0.2 * on_right + 0.04 * jab + 0.07 * cross + 0.05 * thrust,
        ]
    )
    hips_m = body.skeleton.rest.translations[humanoid_of(body).roles["hips"]]
    swivel = (
        -26.0
        - 6.0 * jab
        + 26.0 * cross
        + 14.0 * (thrust + turned)
        + 16.0 * rear_drive
        + 58.0 * turned
    )
    turn = -4.0 - 20.0 * jab + 24.0 * cross - 14.0 * thrust - 30.0 * turned
    pose = trunk(
        body,
        hips_m + sole.leg_m * shift,
        (5.0 - 24.0 * thrust - 6.0 * turned, swivel, -36.0 * turned),
        (11.0 + 4.0 * cross + 9.0 * thrust + 1.2 * bounce, turn, 15.0 * turned),
        (-6.0 + 12.0 * thrust, -0.85 * (swivel + turn), 12.0 * turned),
    )
    heel = 14.0 + 3.0 * bounce + 16.0 * cross - 12.0 * on_right
    treads = {
        "left": _pivoted(sole, Tread(0.24, 0.04, pitch_deg=16 * turned, turn_deg=-16), 62 * turned),
        "right": Tread(-0.26, 0.05, pitch_deg=heel, turn_deg=-24.0),
    }
    for each in _KICKS:
        tread, air = treads[each.side], during(t, each.lift_s + 0.12, each.land_s - 0.16, 0.16)
        push = during(t, each.lift_s + 0.04, each.land_s - 0.04, 0.2)
        lifted = {"lift": tread.lift + 0.14 * air, "pitch_deg": tread.pitch_deg + 20.0 * push}
        treads[each.side] = replace(tread, slack=tread.slack + air, **lifted)
    pose = on_feet(body, pose, [placed(sole, side, treads[side]) for side in SIDES])
    for each in _KICKS:
        pose = _kicking(body, pose, t, each)

    guard = posture(shrug=3, hunch=9, swing=42, spread=12, twist=22, elbow=128, pronate=12, **_FIST)
    straight = posture(shrug=11, hunch=18, swing=98, twist=40, elbow=14, pronate=50, **_FIST)
    guard = cleared(limb_of(body, "left"), pose[0], guard, 0.03)
    late = np.cos(2 * np.pi * t / _BOUNCE_S - 0.9)
    for side, punch, aside in (("left", jab, 40.0), ("right", cross, 36.0)):
        angles = guard + punch[:, None] * (straight + change(spread=aside) - guard)
        angles += change(swing=1.5 * late + 9.0 * (side == "left") * (1 - punch), elbow=2.0 * late)
        # The arm on the kicking side is thrown down and back against the leg.
        for each in (each for each in _KICKS if each.side == side):
            thrown = _strike(t, each.lift_s, each.hit_s + 0.04, each.land_s + 0.1)
            away = change(swing=-52, spread=20 + 22 * each.round, elbow=-66, hunch=-10)
            angles += thrown[:, None] * away * (1.0 if side == "right" else 0.75)
        pose = with_arm(body, pose, side, angles)
    effort = np.maximum(np.maximum(jab, cross), thrust + turned)
    mood = Mood(-0.2 - 0.5 * effort, -0.4, -0.5 - 0.4 * effort, lids=blinks(t, (2.15, 4.7), 0.1))
    return express(body, pose, ahead(body), mood)


def _strike(t: Floats, start_s: float, hit_s: float, end_s: float) -> Floats:
    """From 0 up to 1 and back, sooner out than home."""
    return blurred(keyed(t, {start_s: 0.0, hit_s: 1.0, end_s: 0.0}), 0.1)


def _kicking(body: Character, pose: Pose, t: Floats, kick: _Kick) -> Pose:
    """The knee is drawn up, the shin whips out and back, and only then does the thigh drop."""
    lift, hit, land, top = kick.lift_s, kick.hit_s, kick.land_s, kick.raise_deg
    back = hit + 0.19

    def curve(keys: Mapping[float, float], axis: Floats) -> Floats:
        turn = np.outer(np.radians(blurred(keyed(t, keys), 0.1)), axis)
        return quat.from_rotvec(turn if kick.side == "left" else turn * [1.0, -1.0, -1.0])

    flexed = curve({lift: 10, hit - 0.09: top + 14, hit + 0.02: top, back: top + 6, land: 10}, -_X)
    spread = curve(
        {lift: 4, hit - 0.03: 4 + 42 * kick.round, back: 4 + 34 * kick.round, land: 4}, _Z
    )
    turns = (
        quat.multiply(flexed, spread),
        curve({lift: 60, hit - 0.16: 112, hit + 0.01: 4, back + 0.03: 100, land: 50}, _X),
        curve({lift: 15, hit: 22 + 16 * kick.round, land: 12}, _X),
    )
    free = during(t, lift + 0.22, land - 0.28, 0.22)
    rotations = pose.rotations.copy()
    for role, turn in zip(leg(kick.side), turns, strict=False):
        joint = humanoid_of(body).roles[role]
        rotations[:, joint] = quat.slerp(rotations[:, joint], turn, free)
    return Pose(pose.translations, rotations)


def _pivoted(sole: Sole, tread: Tread, degrees: Floats) -> Tread:
    """The left foot, turned outward about its ball."""
    turned = replace(tread, turn_deg=tread.turn_deg + degrees)
    before, after = (
        quat.rotate(placed(sole, "left", replace(each, pitch_deg=0.0))[0].rotations, 0.16 * _Z)
        for each in (tread, turned)
    )
    outward, _, forward = ((before - after) * mirror("left")).T
    return replace(turned, outward=tread.outward + outward, forward=tread.forward + forward)


def _lying_deg(body: Character) -> tuple[float, float]:
    """The pelvis's tip that lays seat and shoulder blades on the floor, and the nod that leaves
    the head just clear of it."""
    surface, rest = skin_of(body), body.skeleton.rest
    _, y, z = whole_skin(body).positions.T
    hips, chest, neck = (place_of(body, rest, role)[1] for role in ("hips", "chest", "neck"))
    trunk = surface.parts < Part.HEAD
    seat, blades, skull = (
        np.flatnonzero(chosen)[z[chosen].argmin()]
        for chosen in (trunk & (y < hips), trunk & (y > chest), surface.parts == Part.HEAD)
    )
    slope = (z[blades] - z[seat]) / (y[blades] - y[seat])
    sunk = z[seat] + slope * (y[skull] - y[seat]) - z[skull]
    return -90.0 - np.degrees(slope), max(np.degrees(sunk / (y[skull] - neck)) * 1.25, 0.0) + 5.0
