"""One frame: the wearer's likeliest body, and the avatar's first pose.

The wearer's body is what the contact solver reads touches from. The avatar's has its eyes at the
headset, its hands near the controllers and its feet on the gait's footprints, and is what the
solver corrects. Each is in its own body heights, and the room is sized to its eyes.
"""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._contact.rotation_copy import copy_rotations
from jostle._contact.slot_tracks import WRITER, write_slots
from jostle._core.compiled import realtime, routine
from jostle._core.vec import (
    NO_TURN,
    Quat,
    Record,
    Vec,
    add,
    along,
    dot,
    fade,
    from_rotvec,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    unit,
    vec,
)
from jostle._motion.actor.figure import (
    LEG_M,
    at_most,
    follow,
    lesser,
    share_of,
    softly,
    way,
)
from jostle._motion.headset import prior
from jostle._motion.headset.build import AVATAR, BUILD, WEARER
from jostle._motion.headset.cues import read_cues
from jostle._motion.headset.footwork import work_feet
from jostle._motion.headset.limbs import reach_arm, reach_leg, unwrung
from jostle._motion.headset.points import (
    ANKLE,
    ELBOW,
    EYES,
    PELVIS,
    WRIST,
    angle_of,
    facing_of,
    on_floor,
    over,
    yawed,
)
from jostle._motion.headset.prior import TURNED, guess_from, guessed
from jostle._motion.headset.trunk import hang, lean_to, pelvis_of

EITHER, SEATED, UNSEATED = range(3)

BODIES = np.dtype(
    [
        ("builds", BUILD, 2),
        ("writer", WRITER),  # of the wearer's joints
        ("seat", "i8"),  # an order
        ("bends", "f8", (2, slots.HAND_SLOTS, 4)),  # of the fingers, or NaN
        ("unbent", "f8", (slots.FINGERS, 3)),
        ("footing", "c16"),  # where the feet stand from their guess, in legs
        # Worked out within a frame.
        ("poles", "f8", (2, 3)),
        ("eyes", "f8", (2, 3)),  # where each body hangs from
        ("copied", "f8", (slots.FINGERS, 4)),  # the avatar's turns by rotation copy
        ("copied_hips", "f8", (1, 3)),
    ],
    align=True,
)

_LAGS_S = (*[0.05] * prior.ELBOWS, 0.06, 0.06, 0.05, 0.05, 0.03, 0.03, 0.06)
"""Of each row of a guess."""
_HIPS_SHARES = (1.0, 0.7, 0.45, 0.25, 0.1, 0.2, 0.2)
"""How far each of `TURNED` goes with hips that a tracker finds to be turned otherwise."""
_LOWEST_PELVIS = 0.068
_SLACK_ACROSS, _SLACK_UP, _TAUT = (0.01, 1.0), (0.008, 0.0007), 1e-4
"""How loosely the wearer's pelvis and the avatar's are tied to their goals, and a tracked one."""
_FURTHEST_HAND = 0.3  # of its arm, from where the rotation copy has an avatar's
_OVER_FEET = 0.8
_USUAL_LEG = 0.517  # in eye heights


@realtime
def guess_body(points: Record, all_cues: Record, networks: Record, guesses: Record) -> None:
    p, guess = points[0], guesses[0]
    read_cues(all_cues[0], p)
    guess_from(guess, networks[0], all_cues[0].values)
    for k in range(len(guess.sums)):
        if not p.warm:
            guess.values[k, 0], guess.values[k, 1] = guess.sums[k], 0.0
        follow(guess.values[k], guess.sums[k] + 0.0, _LAGS_S[k // 3], p.dt_s)


@routine
def _has_finger(w: Record, k: int) -> bool:
    return math.isfinite(w.bends[k // slots.HAND_SLOTS, k % slots.HAND_SLOTS, 3])


@routine
def _turn_trunk(pose: Record, p: Record, guess: Record, facing: Quat) -> None:
    hips = multiply(facing, from_rotvec(guessed(guess, prior.TURNS)))
    astray = scale(to_rotvec(multiply(quat(p.turn, PELVIS), inverse(hips))), p.trust[PELVIS])
    for k in range(len(TURNED)):
        turn = multiply(facing, from_rotvec(guessed(guess, prior.TURNS + k)))
        put(pose.turn, TURNED[k], multiply(from_rotvec(scale(astray, _HIPS_SHARES[k])), turn))
    put(pose.turn, slots.HEAD, quat(p.turn, EYES))


@routine
def _hang(w: Record, which: int, armature: Record, pose: Record) -> None:
    hang(w.builds[which], armature, pose, w.unbent, vec(w.eyes, which))


@routine
def _lean(w: Record, which: int, armature: Record, pose: Record, p: Record, goal: Vec) -> None:
    """Hang a body from its eyes, with its pelvis drawn to a goal and kept off the floor."""
    b, trust = w.builds[which], p.trust[PELVIS]
    put(w.eyes, which, scale(vec(p.at, EYES), b.eye_height))
    _hang(w, which, armature, pose)
    firm = max(
        fade(pelvis_of(pose)[1], _LOWEST_PELVIS, 2.5 * _LOWEST_PELVIS) * (which == WEARER), trust
    )
    across = _SLACK_ACROSS[which] * (_TAUT / _SLACK_ACROSS[which]) ** trust
    up = _SLACK_UP[which] * (_TAUT / _SLACK_UP[which]) ** firm
    share = share_of(p.dt_s, 0.05 - 0.04 * trust) if p.warm else 1.0
    goal = (goal[0], max(goal[1], _LOWEST_PELVIS), goal[2])
    lean_to(b, armature, pose, goal, (across, up), share)
    _hang(w, which, armature, pose)
    # An avatar that is mostly head cannot get as low as its wearer, and does not sink to try.
    least = max(_LOWEST_PELVIS, 0.7 * goal[1]) - 0.02
    sunk = -lesser(pelvis_of(pose)[1] - least, 0.0, 0.01)
    if which == AVATAR and sunk > 0.0:
        w.eyes[which, 1] += sunk
        _hang(w, which, armature, pose)


@routine
def _pose_wearer(w: Record, copy: Record, p: Record, guess: Record, facing: Quat) -> None:
    b, armature, pose = w.builds[WEARER], copy.source, copy.performed
    _turn_trunk(pose, p, guess, facing)
    for k in range(2 * slots.HAND_SLOTS):
        bend = quat(w.bends[k // slots.HAND_SLOTS], k % slots.HAND_SLOTS)
        put(pose.local, slots.FINGERS + k, bend if _has_finger(w, k) else NO_TURN)
    hang(b, armature, pose, w.unbent, scale(vec(p.at, EYES), b.eye_height))
    # A pelvis stays over feet that have not moved.
    place = on_floor(pelvis_of(pose)) + b.leg * w.footing * p.warm
    likely = over(place, b.pelvis_height * (1.0 + guessed(guess, prior.TRAVEL)[1]))
    tracked = scale(vec(p.at, PELVIS), b.eye_height)
    _lean(w, WEARER, armature, pose, p, along(likely, sub(tracked, likely), p.trust[PELVIS]))
    for side in range(2):
        wrist = scale(vec(p.at, WRIST + side), b.eye_height)
        shoulder = vec(pose.at, slots.UPPER_ARM + slots.LIMB * side)
        line, chest = unit(sub(wrist, shoulder)), quat(pose.turn, slots.CHEST)
        # A guess that is unsure is short, and the elbow then goes out, down and back.
        pole = rotate(facing, guessed(guess, prior.ELBOWS + side))
        pole = along(pole, rotate(chest, (1.0 - 2.0 * side, -0.7, -0.7)), 0.08)
        pole = unwrung(pole, line, chest, side)
        if p.trust[ELBOW + side] > 0.0:
            seen = sub(scale(vec(p.at, ELBOW + side), b.eye_height), shoulder)
            seen = along(seen, rotate(quat(p.turn, ELBOW + side), (0.0, 0.0, -1.0)), 0.1 * b.arm)
            seen = unit(along(seen, line, -dot(seen, line)))
            pole = along(pole, sub(seen, pole), p.trust[ELBOW + side])
        put(w.poles, side, pole)
        reach_arm(b, armature, pose, side, wrist, pole)
        put(pose.turn, slots.HAND + slots.LIMB * side, quat(p.turn, WRIST + side))


@routine
def _pose_avatar(w: Record, copy: Record, p: Record) -> None:
    theirs, b, armature, pose = w.builds[WEARER], w.builds[AVATAR], copy.target, copy.pose
    copy_rotations(copy)
    put(w.copied_hips, 0, vec(pose.at, slots.HIPS))
    for slot in range(slots.FINGERS):
        put(w.copied, slot, quat(pose.turn, slot))
    # Its pelvis is as high on its legs as the wearer's, and as much further back as at rest.
    pelvis, size = pelvis_of(copy.performed), b.eye_height / theirs.eye_height
    back = (0.0, 0.0, size * theirs.eyes_ahead - b.eyes_ahead)
    back = rotate(yawed(angle_of(facing_of(quat(copy.performed.turn, slots.HIPS)))), back)
    height = pelvis[1] * (b.pelvis_height - b.slack) / theirs.pelvis_height
    _lean(w, AVATAR, armature, pose, p, over(on_floor(along(back, pelvis, size)), height))
    for side in range(2):
        # On a very unlike body the controller may be out of reach, or inside it.
        copied = vec(pose.at, slots.HAND + slots.LIMB * side)
        gap = sub(scale(vec(p.at, WRIST + side), b.eye_height), copied)
        wrist = along(copied, unit(gap), softly(length(gap), _FURTHEST_HAND * b.arm))
        wrist = (wrist[0], -lesser(-wrist[1], -0.025, 0.01), wrist[2])  # over the floor
        reach_arm(b, armature, pose, side, wrist, vec(w.poles, side))


@realtime
def pose_bodies(
    bodies: Record, copies: Record, points: Record, cues: Record, guesses: Record
) -> None:
    """Their trunks and arms."""
    _pose_wearer(bodies[0], copies[0], points[0], guesses[0], yawed(cues[0].heading))
    _hang(bodies[0], WEARER, copies[0].source, copies[0].performed)
    _pose_avatar(bodies[0], copies[0], points[0])


@routine
def _seat_shift(w: Record, f: Record, pose: Record, size: float, middle: complex) -> complex:
    """How far the feet are from their guess, for one who is known to sit or never to."""
    pelvis, b = on_floor(vec(f.pelvis, 0)), w.builds[AVATAR]
    low = fade(pelvis_of(pose)[1] / b.pelvis_height, 0.72, 0.92)
    if w.seat == SEATED:
        lacking = 0.45 * LEG_M - (middle * way(-f.hips_heading)).real
        return low * max(lacking, 0.0) * way(f.hips_heading)
    chest = on_floor(vec(pose.at, slots.NECK)) * size - pelvis
    under: complex = 0.5 * chest + 0.08 * way(f.hips_heading)
    return low * (under - middle) if w.seat == UNSEATED else 0j


@routine
def _hint_feet(w: Record, f: Record, pose: Record, p: Record, c: Record, guess: Record) -> float:
    """Tell the footwork what is known. Returns the figure's seconds to one of ours."""
    theirs, b, ahead = w.builds[WEARER], w.builds[AVATAR], way(c.heading)
    size = LEG_M / b.leg  # the figure's metres to the avatar's heights
    room, legs = size * b.eye_height, LEG_M / _USUAL_LEG  # and to eye heights, two ways
    pace = math.sqrt(room / p.eyes_m)
    put(f.pelvis, 0, scale(pelvis_of(pose), size))
    f.hips_heading = angle_of(facing_of(quat(pose.turn, slots.HIPS)))
    velocity, seen = on_floor(guessed(guess, prior.TRAVEL)) * ahead, on_floor(vec(c.speeds, 1))
    # A head that moves on and on is going somewhere, unless it is sitting down or getting up.
    tall = pelvis_of(pose)[1] / b.pelvis_height
    f.settled = max(fade(tall, 0.75, 0.9), fade(abs(c.speeds[2, 1]), 0.12, 0.05))
    speed = abs(on_floor(vec(c.speeds, 2))) - 0.2 * f.settled
    sure = fade(speed, 0.24, 0.17)
    f.velocity = (velocity * (1.0 - 0.6 * f.settled) * (1.0 - sure) + seen * sure) * (room / pace)
    middle = (
        0.5
        * legs
        * ahead
        * on_floor(add(guessed(guess, prior.FEET), guessed(guess, prior.FEET + 1)))
    )
    pelvis = on_floor(vec(f.pelvis, 0)) + _seat_shift(w, f, pose, size, middle)
    for side in range(2):
        hint, placed = f.hints[side], guessed(guess, prior.FEET + side)
        moving = guessed(guess, prior.FOOT_SPEEDS + side)
        hint.place, hint.yaw = pelvis + legs * ahead * on_floor(placed), c.heading + placed[1]
        hint.velocity, hint.swinging = legs * ahead * on_floor(moving) / pace, moving[1]
        hint.trust, ankle = p.trust[ANKLE + side], vec(p.at, ANKLE + side)
        raised = (ankle[1] * theirs.eye_height - theirs.pelvis_height + theirs.leg) / theirs.leg
        height = size * (b.pelvis_height - b.leg) + LEG_M * raised
        put(hint.tracked_at, 0, over(room * on_floor(ankle), height))
        put(hint.tracked_turn, 0, quat(p.turn, ANKLE + side))
    return pace


@realtime
def step_under(
    bodies: Record,
    copies: Record,
    points: Record,
    cues: Record,
    guesses: Record,
    footworks: Record,
    gaits: Record,
) -> None:
    p, f = points[0], footworks[0]
    pace = _hint_feet(bodies[0], f, copies[0].pose, p, cues[0], guesses[0])
    work_feet(f, gaits[0], p.dt_s * pace, p.warm)
    w, feet = bodies[0], gaits[0].steps.feet
    astray = 0.5 * (feet[0].place + feet[1].place - f.hints[0].place - f.hints[1].place)
    astray = _OVER_FEET * at_most(astray / LEG_M, 0.2) * fade(abs(f.velocity), 0.1, 0.5)
    w.footing += (astray - w.footing) * share_of(p.dt_s, 0.1) if p.warm else -w.footing


@routine
def _pose_legs(w: Record, copy: Record, p: Record, f: Record, g: Record) -> None:
    for side in range(2):
        ankle, foot, knee = vec(f.ankles, side), quat(f.foot_turns, side), vec(f.knee_ways, side)
        # The gait's feet do not roll sideways, as a tracked one in the air may.
        rolled = to_rotvec(multiply(quat(p.turn, ANKLE + side), inverse(foot)))
        share = fade(p.trust[ANKLE + side], 1.0, 0.5) * fade(g.steps.feet[side].lift, 0.12, 0.03)
        foot = multiply(from_rotvec(scale(rolled, share)), foot)
        b = w.builds[AVATAR]
        reach_leg(b, copy.pose, side, scale(ankle, b.leg / LEG_M), knee, foot, f.toe_bends[side])
        b = w.builds[WEARER]
        ankle = along(pelvis_of(copy.performed), sub(ankle, vec(f.pelvis, 0)), b.leg / LEG_M)
        reach_leg(b, copy.performed, side, ankle, knee, foot, f.toe_bends[side])


@realtime
def hand_over(
    bodies: Record,
    copies: Record,
    points: Record,
    footworks: Record,
    gaits: Record,
    driven: Record,
    tracks: tuple[Record, Record],
    given: tuple[Record, Record],
    start: tuple[Record, Record, Record, Record],
) -> None:
    """Pose the legs, and give the solver the wearer's joints.

    `start` is its `bend` and `shift`, which take its rotation copy to the avatar's pose, and then
    its `warm` and its time step.
    """
    w, copy, p = bodies[0], copies[0], points[0]
    _pose_legs(w, copy, p, footworks[0], gaits[0])
    _hang(w, WEARER, copy.source, copy.performed)
    _hang(w, AVATAR, copy.target, copy.pose)
    write_slots(w.writer, copy.performed, tracks[0], tracks[1])
    for k in range(len(driven)):
        finger = w.writer.slot[k] - slots.FINGERS
        is_lost = 0 <= finger < 2 * slots.HAND_SLOTS and not _has_finger(w, finger)
        put(given[0], driven[k], (0.0, 0.0, 0.0, math.nan) if is_lost else quat(tracks[0], k))
    put(given[1], driven[0], vec(tracks[1], 0))
    for slot in range(slots.FINGERS):
        is_leg = slots.THIGH <= slot < slots.COLLAR
        copied = quat(copy.performed.turn, slot) if is_leg else quat(w.copied, slot)
        put(start[0], slot, to_rotvec(multiply(quat(copy.pose.turn, slot), inverse(copied))))
    put(start[1], 0, sub(vec(copy.pose.at, slots.HIPS), vec(w.copied_hips, 0)))
    start[2][0], start[3][0] = start[2][0] and p.warm, p.dt_s
