"""Which landmark each point of an array is, in the orders that are in common use."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from jostle._body.positions.landmarks import LANDMARKS, Tracks, digit, is_of_hand
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core.arrays import Floats

LEAST_CONFIDENCE = 0.3
LARGEST = 1e9


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    count: int
    marks: Mapping[str, tuple[int, ...]]
    """Each landmark's point, or the two that it lies between."""
    up: str | None = None
    """The axis that its makers use."""
    names: Mapping[int, str] = field(default_factory=dict)
    """What the user calls the points."""


def _layout(name: str, order: str, up: str | None = None) -> Layout:
    """In `order`, "-" is a point that is not used, and "*Foot" is the left and then the right."""
    points = [
        each
        for word in order.split()
        for each in ([side + word[1:] for side in SIDES] if word[0] == "*" else [word])
    ]
    marks = {
        mark: tuple(index for index, each in enumerate(points) if each == mark)
        for mark in sorted(set(points) - {"-"}, key=LANDMARKS.index)
    }
    return Layout(name, len(points), marks, up)


def _of(side: str, bones: str) -> str:
    return "".join(f" {bone}" if bone == "-" else f" {side}{bone}" for bone in bones.split()) + " "


def _fingers(side: str, order: tuple[str, ...] = FINGERS) -> str:
    return " ".join(role for name in order for role in finger(side, name)) + " "


def _hand(side: str) -> str:
    """The 21 points of MediaPipe, OpenPose and COCO-WholeBody."""
    return f" {side}Palm {' '.join(each for name in FINGERS for each in digit(side, name))} "


_ARM, _LEG = "UpperArm LowerArm Hand", "UpperLeg LowerLeg Foot"
_SMPL = (
    "hips *UpperLeg spine *LowerLeg chest *Foot upperChest *Toes neck *Shoulder head *UpperArm "
    "*LowerArm *Hand "
)
_MANO = "".join(_fingers(side, ("Index", "Middle", "Little", "Ring", "Thumb")) for side in SIDES)
_TOES = " leftToeTip leftToeTip - rightToeTip rightToeTip - "  # big toe, small toe and heel
_ON_SKIN = "nose rightEye leftEye rightEar leftEar" + _TOES
_TIPS = " ".join(f"{side}{name}Tip" for side in SIDES for name in FINGERS) + " "
_SMPL_X = _SMPL + "- - - " + _MANO + _ON_SKIN + _TIPS
_COCO = "nose *Eye *Ear *UpperArm *LowerArm *Hand *UpperLeg *LowerLeg *Foot "
_BLAZE = "nose - leftEye - - rightEye - *Ear - - *UpperArm *LowerArm *Hand {} *UpperLeg *LowerLeg "
_BLAZE += "*Foot - - *ToeTip "
_BLAZE_BODY, _HANDS = _BLAZE.format("- " * 6), _hand("left") + _hand("right")
_OPENPOSE = f"nose - {_of('right', _ARM)} {_of('left', _ARM)} {{}} {_of('right', _LEG)} "
_OPENPOSE += f"{_of('left', _LEG)} rightEye leftEye rightEar leftEar "

KNOWN = (
    _layout("smpl", _SMPL),
    _layout("smpl", _SMPL + "*MiddleProximal"),
    _layout("smpl", _SMPL + "*MiddleProximal " + _ON_SKIN + "- " * 10),
    _layout("smpl-h", _SMPL + _MANO),
    _layout("smpl-h", _SMPL + _MANO + _ON_SKIN + _TIPS),
    _layout("smpl-x", _SMPL + "- *Eye " + _MANO),
    _layout("smpl-x", _SMPL_X + "- " * 51),
    _layout("smpl-x", _SMPL_X + "- " * 68),
    _layout("humanml3d", _SMPL, "+Y"),
    _layout(
        "kit",
        "hips spine chest neck head"
        + "".join(_of(side, _ARM) for side in SIDES)
        + "".join(_of(side, _LEG + " - Toes") for side in SIDES),
        "+Y",
    ),
    _layout("coco", _COCO),
    _layout("coco", _COCO + _TOES + "- " * 68 + _HANDS),
    _layout(
        "h36m",
        f"hips {_of('right', _LEG)} {_of('left', _LEG)} spine neck head headTop "
        f"{_of('left', _ARM)} {_of('right', _ARM)}",
    ),
    _layout(
        "h36m",
        f"hips {_of('right', _LEG)} - - {_of('left', _LEG)} - - - spine neck head headTop "
        f"- {_of('left', _ARM)} - - - - - {_of('right', _ARM)} - - - -",
    ),
    _layout("mediapipe", _BLAZE.format("*LittleProximal *IndexProximal - -"), "-Y"),
    _layout("mediapipe", _BLAZE_BODY + _HANDS, "-Y"),
    _layout("mediapipe", _BLAZE_BODY + "- " * 468 + _HANDS, "-Y"),
    _layout("openpose", _OPENPOSE.format("")),
    _layout("openpose", _OPENPOSE.format("hips") + _TOES),
    _layout(
        "holosoma",
        "hips spine chest neck head"
        + "".join(_of(side, "Shoulder " + _ARM) + _fingers(side) for side in SIDES)
        + "".join(_of(side, _LEG + " Toes") for side in SIDES)
        + "- -",
        "+Z",
    ),
)
NAMES = tuple(dict.fromkeys(layout.name for layout in KNOWN))


def tracks_of(points: Floats, layout: Layout) -> Tracks:
    """From (frames, points, 3), or with confidences in a fourth column.

    A point is missing where it is NaN, at (0, 0, 0) or (-1, -1, -1), or of low confidence.
    """
    least = LEAST_CONFIDENCE * full_confidence(points)
    tracks = {}
    for name, indices in layout.marks.items():
        own = points[:, indices].astype(float)
        at = own[..., :3]
        is_lost = ~(np.abs(at) < LARGEST).all(axis=-1)
        is_lost |= (at == 0).all(axis=-1) | (at == -1).all(axis=-1)
        # MediaPipe's hands have a visibility, which is always 0.
        if own.shape[-1] > 3 and not (is_of_hand(name) and not (own[..., 3] > 0).any()):
            is_lost |= own[..., 3] < least
        tracks[name] = np.where(is_lost[..., None], np.nan, at).mean(axis=1)
    for side in SIDES:
        if f"{side}Palm" in tracks and f"{side}Hand" in tracks:
            shift = tracks[f"{side}Hand"] - tracks.pop(f"{side}Palm")
            for name in tracks:
                if is_of_hand(name) and name.startswith(side):
                    tracks[name] = tracks[name] + shift
    return tracks


def full_confidence(points: Floats) -> float:
    """1, or 100 for percentages. It is 0 if there are none, or the column was left empty."""
    scores = points[..., 3:4]
    most = float(np.max(scores, initial=0.0, where=np.isfinite(scores)))
    return 100.0 if most > 10 else float(most > 0)
