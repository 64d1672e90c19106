"""Joints past their limits."""

from collections.abc import Iterator

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._judge.check import joint_ranges
from jostle._judge.check.bones import JOINTS, PART_OF, Bones
from jostle._judge.check.findings import Finding, Plot
from jostle._judge.check.limits import JointLimit
from jostle._judge.check.rules.verdict import Verdict, span_s
from jostle._judge.measures.spans import MERGE_S, peak, runs

_X, _Y, _Z = np.eye(3)
_MIRROR = {"left": np.ones(4), "right": np.array([1.0, -1.0, -1.0, 1.0])}
_ARM_AT_EASE = quat.between(_X, (0.8, -0.35, 0.5))
_LEG_AT_EASE = quat.between(-_Y, (0.0, -1.0, 1.0))
_BROKEN_DEG = 45.0
_FOLDED_DEG = 215.0  # a hinge beyond this has gone backwards, not further forwards


def joint_limit(bones: Bones, rule: JointLimit) -> Verdict:
    """One finding a joint at a time, for the movement that is furthest past its limit."""
    limits = joint_ranges.DEFAULTS | rule.ranges_deg
    findings, excesses = [], []
    for joint, movements in joint_angles(bones):
        names = list(movements)
        past = np.array([movements[name] - limits[name] for name in names])
        excesses.append(excess := past.max(axis=0))
        for run in runs(excess > 0.0, bones.fps, MERGE_S, rule.duration_s):
            worst = peak(excess, run)
            name = names[int(past[:, worst].argmax())]
            message = name.replace("_", " ")
            if name.endswith("hyperextension"):
                message = f"{name.partition('_')[0]} bends backwards"
            findings.append(
                Finding(
                    "joint_limit",
                    *span_s(run, worst, bones.fps),
                    PART_OF[JOINTS[joint][1]].label,
                    float(movements[name][worst]),
                    "deg",
                    limits[name],
                    message,
                    f"ease the joint, or share the turn with the bone above; "
                    f"if it is meant, raise {name} in the limits",
                )
            )
    series = {"any joint": np.maximum(np.max(excesses, axis=0), 0.0)}
    plot = Plot("joint_limit", "Joint past its limit", "deg", bones.times_s, series, 0.0)
    return Verdict(findings, plot)


def joint_angles(bones: Bones) -> Iterator[tuple[str, dict[str, Floats]]]:
    """Each of `JOINTS`, with its (frames,) movements in degrees under their names in `ranges`."""
    for joint in ("spine", "neck"):
        swing, twist = _swing_twist(bones.bend(joint), _Y)
        movements = {"flexion": swing[0], "extension": -swing[0], "side_bend": np.abs(swing[2])}
        upward = "extension" if joint == "spine" else "flexion"
        movements[upward] = movements[upward] - bones.stoop_deg
        yield joint, _named(joint, **movements, rotation=np.abs(twist))
    for side in SIDES:
        yield from _arm(bones, side)
        yield from _leg(bones, side)


def _arm(bones: Bones, side: str) -> Iterator[tuple[str, dict[str, Floats]]]:
    """A right limb is mirrored, so that every arm lies along +X with its thumb towards +Z."""
    shoulder, elbow, wrist = (
        bones.bend(f"{side} {joint}") * _MIRROR[side] for joint in ("shoulder", "elbow", "wrist")
    )
    yield f"{side} shoulder", _named("shoulder", rotation=np.abs(_roll(shoulder, _X, _ARM_AT_EASE)))

    flexion, aside, hinged = _hinge(elbow, _X, _Z)
    yield f"{side} elbow", _named("elbow", **_folding(flexion, aside))

    # Rigs put the forearm's roll in either bone, so the hand is taken from an unrolled forearm.
    hand = quat.multiply(quat.inverse(hinged), quat.multiply(elbow, wrist))
    swing, twist = _swing_twist(hand, _X)
    _, towards_little, towards_back = quat.rotate(quat.inverse(quat.about(_X, twist)), swing.T).T
    twist[flexion < -_BROKEN_DEG] = 0.0  # there is no telling the roll below such an elbow
    movements = _named("wrist", flexion=-towards_back, extension=towards_back)
    movements |= _named("wrist", ulnar_deviation=towards_little, radial_deviation=-towards_little)
    yield f"{side} wrist", movements | _named("forearm", pronation=twist, supination=-twist)


def _leg(bones: Bones, side: str) -> Iterator[tuple[str, dict[str, Floats]]]:
    hip, knee, ankle = (
        bones.bend(f"{side} {joint}") * _MIRROR[side] for joint in ("hip", "knee", "ankle")
    )
    flexion, aside, _ = _hinge(hip, -_Y, _Z)
    forwards = _folding(flexion, aside)["flexion"]
    outwards = np.copysign(aside, quat.rotate(hip, -_Y)[:, 0])
    movements = _named("hip", flexion=forwards, extension=-forwards)
    movements |= _named("hip", abduction=outwards, adduction=-outwards)
    yield f"{side} hip", movements | _named("hip", rotation=np.abs(_roll(hip, -_Y, _LEG_AT_EASE)))

    flexion, aside, hinged = _hinge(knee, -_Y, -_Z)
    _, twist = _swing_twist(quat.multiply(quat.inverse(hinged), knee), _Y)
    yield f"{side} knee", _named("knee", **_folding(flexion, aside), rotation=np.abs(twist))

    swing, twist = _swing_twist(ankle, _Y)
    down, _, aside = quat.rotate(quat.inverse(quat.about(_Y, twist)), swing.T).T
    movements = {"plantar_flexion": down, "dorsiflexion": -down, "side_bend": np.abs(aside)}
    yield f"{side} ankle", _named("ankle", **movements, rotation=np.abs(twist))


def _named(joint: str, **movements: Floats) -> dict[str, Floats]:
    return {f"{joint}_{movement}": degrees for movement, degrees in movements.items()}


def _folding(flexion: Floats, aside: Floats) -> dict[str, Floats]:
    # Forwards and backwards lose their meaning as a bone comes to point sideways.
    flexion = flexion * np.cos(np.radians(aside))
    return {"flexion": flexion, "hyperextension": -flexion, "side_bend": aside}


def _swing_twist(turns: Floats, axis: Floats) -> tuple[Floats, Floats]:
    """A twist about the axis and then a swing, in degrees: (3, frames) swing, (frames,) twist."""
    twist = (np.degrees(2.0 * np.arctan2(turns[:, :3] @ axis, turns[:, 3])) + 180.0) % 360.0 - 180.0
    swing = quat.multiply(turns, quat.inverse(quat.about(axis, twist)))
    return np.degrees(quat.to_rotvec(swing)).T, twist


def _roll(turns: Floats, along: Floats, at_ease: Floats) -> Floats:
    """A ball joint's twist, counted from the middle of its range, where it is best defined."""
    return _swing_twist(quat.multiply(quat.inverse(at_ease), turns), along)[1]


def _hinge(turns: Floats, along: Floats, fold: Floats) -> tuple[Floats, Floats, Floats]:
    """Degrees towards `fold` and out of that plane, and the rotation that does only those two."""
    axis, pointing = np.cross(along, fold), quat.rotate(turns, along)
    flexion = np.degrees(np.arctan2(pointing @ fold, pointing @ along))
    flexion = (flexion - _FOLDED_DEG) % 360.0 + _FOLDED_DEG - 360.0
    aside = np.degrees(np.arcsin(np.clip(np.abs(pointing @ axis), 0.0, 1.0)))
    folded = quat.about(axis, flexion)
    hinged = quat.multiply(quat.between(quat.rotate(folded, along), pointing), folded)
    return flexion, aside, hinged
