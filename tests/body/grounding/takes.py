"""Takes seen from the side, whose true heights are known."""

from dataclasses import replace

import numpy as np

from jostle._body.parts import Part, skin_of
from jostle._core.skeleton import forward_kinematics
from tests.support.bodies import acted, builtin, clip_of, with_only, world

FPS = 30
AVERAGE = builtin("average")
_AT = forward_kinematics(AVERAGE.skeleton, AVERAGE.humanoid.tpose).translations
HIP, KNEE, ANKLE = (
    _AT[AVERAGE.humanoid.roles[f"left{bone}"], 1] for bone in ("UpperLeg", "LowerLeg", "Foot")
)
STANDING = HIP - 0.03


def keyed(keys):
    """(frames, 2) of z and y, eased between {seconds: (z, y)}."""
    times, values = np.array(list(keys)), np.array(list(keys.values()), dtype=float)
    place = np.interp(np.arange(round(times[-1] * FPS) + 1) / FPS, times, range(len(times)))
    place = place // 1 + (place % 1) ** 2 * (3 - 2 * (place % 1))
    return np.column_stack([np.interp(place, range(len(times)), each) for each in values.T])


def posed(hips, left, right=None, lean_deg=0.0):
    """The hip joints and the flat soles at these (frames, 2) places. A lean is forward."""
    lean = np.broadcast_to(lean_deg, len(hips))
    turns = {"hips": lean}
    for side, sole in (("left", left), ("right", left if right is None else right)):
        forward, up = (sole + np.array([0, ANKLE]) - hips).T
        upper, lower = HIP - KNEE, KNEE - ANKLE
        span = np.minimum(np.hypot(forward, up), upper + lower - 1e-6)
        at_hip = np.degrees(np.arccos((upper**2 + span**2 - lower**2) / (2 * upper * span)))
        at_knee = np.degrees(np.arccos((upper**2 + lower**2 - span**2) / (2 * upper * lower)))
        thigh = -np.degrees(np.arctan2(forward, -up)) - at_hip
        turns[f"{side}UpperLeg"], turns[f"{side}LowerLeg"] = thigh - lean, 180 - at_knee
        turns[f"{side}Foot"] = -(thigh + 180 - at_knee)
    turns = {role: np.outer(degrees, [1, 0, 0]) for role, degrees in turns.items()}
    body = acted(AVERAGE, len(hips), leftUpperArm=[0, 0, -70], rightUpperArm=[0, 0, 70], **turns)
    now = world(body).translations[:, body.humanoid.roles["leftUpperLeg"]]
    return shifted(
        body, np.column_stack([0 * lean, hips[:, 1] - now[:, 1], hips[:, 0] - now[:, 2]])
    )


def shifted(body, moves_m):
    """With (frames, 3) added to its place, or (frames,) to its height."""
    moves_m = np.outer(moves_m, [0, 1, 0]) if np.ndim(moves_m) == 1 else moves_m
    hips = body.humanoid.roles["hips"]
    places = (world(body).translations[:, hips] + moves_m)[:, None].astype(np.float32)
    return with_only(body, replace(clip_of(body), moved=np.array([hips]), translations=places))


def pinned(body):
    """With its root held where it starts."""
    hips = world(body).translations[:, body.humanoid.roles["hips"]]
    return shifted(body, hips[0] - hips)


def squat():
    hips = keyed({0: (0, STANDING), 0.5: (0, STANDING), 1.5: (-0.15, 0.4), 2.5: (0, STANDING)})
    return posed(hips, np.zeros(2), lean_deg=(STANDING - hips[:, 1]) * 80)


def stairs(rise_m, steps=5):
    """Walks up so many steps, one every 0.8 s, and stands. With no rise it is a walk."""
    feet, hips = (
        ({0: (0, 0)}, {0: (0, 0)}),
        {0: (0, STANDING), 0.6: (0, STANDING - 0.04 + min(rise_m, 0))},
    )
    for step in range(1, steps + 2):
        tread, start = min(step, steps), 0.8 * step - 0.2
        foot = feet[step % 2]
        before = foot[max(foot)]
        foot[start], foot[start + 0.5] = before, (0.3 * tread, rise_m * tread)
        foot[start + 0.25] = (before[0] + 0.15, rise_m * tread + 0.06)
        hips[start + 0.8] = (
            0.3 * step - 0.3,
            min(rise_m * (step - 1), rise_m * min(step + 1, steps)) + STANDING - 0.06,
        )
    end = max(hips) + 1.0
    ordered = [{**dict(sorted(each.items())), end: each[max(each)]} for each in (hips, *feet)]
    return posed(*map(keyed, ordered))


def jump(onto_m=0.0):
    """Crouches, flies for 0.6 s, and stands again: on the spot, or forward on a box."""
    time_s = np.arange(3 * FPS) / FPS
    flown = np.clip((time_s - 1.0) / 0.6, 0, 1)
    feet = np.column_stack(
        [0.6 * bool(onto_m) * flown, onto_m * flown + 1.77 * flown * (1 - flown)]
    )
    # The legs push until they are straight, at the speed of the flight.
    away_s = np.maximum(np.abs(time_s - 1.3) - 0.3, 0.0)
    dips = 2.95 * away_s * np.exp(-((away_s / 0.17) ** 2))
    return posed(feet + np.column_stack([0 * dips, STANDING - dips]), feet)


def sits(seat_m, feet_m):
    """Sits back on a seat and draws the feet up so far."""
    seat = (-0.4, seat_m + 0.1)
    hips = keyed({0: (0, STANDING), 0.7: (0, STANDING), 1.7: seat, 5: seat})
    return posed(hips, keyed({0: (0, 0), 2.2: (0, 0), 2.8: (-0.1, feet_m), 5: (-0.1, feet_m)}))


def lies_down(back_m, by_sitting):
    """Ends on its back at this height: after sitting there, feet on the floor, or a fall."""
    down, feet = (-0.45, back_m + 0.1), (0.35, back_m + 0.05)
    sat, lain = (2.5, 3.5) if by_sitting else (1.0, 1.5)
    hips = keyed({0: (0, STANDING), 1: (0, STANDING), 1.5: down, 5: down})
    soles = keyed({0: (0, 0), sat: (0, 0), lain: feet, 5: feet})
    return posed(
        hips, soles, lean_deg=keyed({0: (0, 0), sat: (0, 0), lain: (0, -90), 5: (0, -90)})[:, 1]
    )


def lowest_m(character, part=None):
    """(frames,): of the whole skin, or of one part."""
    skin, poses = skin_of(character), world(character)
    own = slice(None) if part is None else skin.parts == Part[part]
    return np.array([skin.posed(poses[i])[own, 1].min() for i in range(len(poses.rotations))])
