"""A take and a tape to a likeness, with an account of each measure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jostle._body.likeness.joint_places import HAND_SHARE, Joints, hand_length_m, joints_of
from jostle._body.likeness.measurements import MEASURES
from jostle._body.likeness.model import Likeness, Model, model_of
from jostle._body.likeness.priors import BELIEVABLE_H
from jostle._contact.calibration.fit import TOUCH_H, Fitted, fit, is_sparse
from jostle._contact.calibration.holds import Hold, holds_in
from jostle._contact.calibration.result import Calibration, Held, Measure
from jostle._contact.calibration.tape import GIRTHS, LENGTHS, check_tape, taped_joints
from jostle._contact.calibration.touches import (
    FINGERTIPS,
    PALMS,
    meeting,
    meeting_length_m,
    pose_hold,
)
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, warn, worded

REPORTED = ("height", *GIRTHS, "hand")

_PASSES = 2  # the second starts from a mannequin of the build that the first found
_OTHER_SIZE = 0.06  # a skeleton whose height is this far from the tape's is not to scale
_SHOULDERS_H = 0.84  # the highest that they can be
_HAND_SPREAD_H = 0.005


def from_tape(tape: Mapping[str, float]) -> Calibration:
    check_tape(tape, None)
    return _calibrated(taped_joints(tape), tape["height"], [], tape, lambda _: None)


def from_take(
    take: Character, clip: Clip, tape: Mapping[str, float], progress: Callable[[float], None]
) -> Calibration:
    """Only the take's skeleton and its motion are looked at, never its meshes."""
    joints = joints_of(take)
    # A head joint low in the neck makes a bare skeleton seem too short to have a head.
    height_m = max(humanoid_of(take).height_m, float(joints["leftUpperArm"].at_m[1]) / _SHOULDERS_H)
    check_tape(tape, height_m)
    if unused := [name for name in LENGTHS if name in tape]:
        warn(f"{take.name}: its skeleton gives the limbs' lengths, so {unused[0]} is not used")
    if abs((scale := tape.get("height", height_m) / height_m) - 1.0) > _OTHER_SIZE:
        warn(
            f"{take.name}: its skeleton is about {height_m:.2f} m tall, so it is scaled to the "
            f"{tape['height']:.2f} m given"
        )
        joints = {name: replace(each, at_m=scale * each.at_m) for name, each in joints.items()}
    holds = holds_in(take, clip)
    result = _calibrated(joints, tape.get("height", height_m), holds, tape, progress)

    places = {held.place for held in result.holds if held.used} - {PALMS, FINGERTIPS}
    if not places:
        cause = "no palm rests on the body" if holds else "the hands never keep still"
        if not any(name in tape for name in GIRTHS):
            raise JostleError(
                f"{take.name}: {cause}, so there is nothing to measure; record the routine that "
                "`jostle view builtin:calibration` shows, holding each touch for a second, or "
                "give " + worded(program="`tape`", command="tape measurements such as --waist")
            )
        warn(f"{take.name}: {cause}, so only its skeleton and the tape are used")
    elif is_sparse(places) and not all(name in tape for name in GIRTHS[:3]):
        warn(
            f"{take.name}: little of the trunk is touched, so its touches count for less and the "
            "body is mostly assumed; record the whole routine, or add tape measurements"
        )
    return result


def _calibrated(
    joints: Joints,
    height_m: float,
    holds: Sequence[Hold],
    tape: Mapping[str, float],
    progress: Callable[[float], None],
) -> Calibration:
    known = {name: float(tape[name]) for name in MEASURES if name in tape}
    model = model_of(Likeness(joints, {"height": height_m, **known}))
    hand, tips = _hand(model, joints, holds, tape, height_m)
    measures = {"height": height_m, **known}
    for number in range(_PASSES):
        progress((number + 1) / (_PASSES + 1))
        # What is usual is judged by the skeleton, and not by what the last pass made of it.
        rebuilt = model_of(Likeness(joints, {**measures, "hand": hand.metres}))
        fitted = fit(replace(rebuilt, average_m=model.average_m), holds, known)
        measures = _believable(fitted.measures_m | known)
    progress(1.0)
    held = [
        Held(hold.side, each.place, hold.start_s, hold.end_s, float(gap), bool(used))
        for each, gap, used in zip(fitted.contacts, fitted.gaps_m, fitted.used, strict=True)
        for hold in [each.posed.hold]
    ]
    report = {name: _measure(name, measures[name], fitted, tape) for name in REPORTED[:-1]}
    return Calibration(
        report | {"hand": hand},
        tuple(sorted(held + tips, key=lambda each: each.start_s)),
        Likeness(joints, {**measures, "hand": hand.metres}),
    )


def _believable(measures_m: Mapping[str, float]) -> dict[str, float]:
    height_m = measures_m["height"]
    return {"height": height_m} | {
        name: height_m * float(np.clip(value / height_m, *BELIEVABLE_H[name]))
        for name, value in measures_m.items()
        if name != "height"
    }


def _hand(
    model: Model, joints: Joints, holds: Sequence[Hold], tape: Mapping[str, float], height_m: float
) -> tuple[Measure, list[Held]]:
    """The hand's length, and the holds in which the fingertips meet."""
    posed = (pose_hold(model.flesh, hold) for hold in holds)
    met = [each for each in posed if meeting(model.flesh, each) == FINGERTIPS]
    lengths_m = [meeting_length_m(model.flesh, each) for each in met]
    own_m = hand_length_m(joints)
    if "hand" in tape:
        hand = Measure(float(tape["hand"]), 0.0, "tape")
    elif own_m and holds:
        hand = Measure(own_m, 0.0, "skeleton")
    elif met:
        hand = Measure(
            float(np.median(lengths_m)), TOUCH_H * height_m / 2, "touches", (FINGERTIPS,)
        )
    else:
        hand = Measure(own_m or HAND_SHARE * height_m, _HAND_SPREAD_H * height_m, "assumed")
    used = hand.basis == "touches"
    return hand, [
        Held(hold.side, FINGERTIPS, hold.start_s, hold.end_s, 2 * (length - hand.metres), used)
        for hold, length in zip((each.hold for each in met), lengths_m, strict=True)
        if used
    ]


def _measure(name: str, metres: float, fitted: Fitted, tape: Mapping[str, float]) -> Measure:
    places = {each.place for each, used in zip(fitted.contacts, fitted.used, strict=True) if used}
    if name == "height":
        evidence = tuple(places & {"head, top"})
    else:
        evidence = tuple(sorted(place for place in places if place.startswith(f"{name}, ")))
    if name in tape:
        return Measure(metres, 0.0, "tape", evidence)
    return Measure(metres, fitted.spread_m[name], "touches" if evidence else "assumed", evidence)
