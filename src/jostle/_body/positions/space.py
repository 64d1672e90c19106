"""Which way is up in a take of points, which side is the left, and where its spine is."""

import numpy as np

from jostle._body.mapping.detect import upright_turn, usual_facing
from jostle._body.mapping.geometry import AXES, Y, degrees, nearest_axis
from jostle._body.mapping.space import up_among
from jostle._body.positions.landmarks import (
    CORNERS,
    LIMBS,
    TRUNK_M,
    Tracks,
    breadth,
    dots,
    middle,
    norms,
    opposite,
    some_frames,
    typical,
)
from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.arrays import Bools, Floats

_BACK = ("spine", "chest", "upperChest")
_ABOVE = (
    ("UpperArm", "Hand"),
    ("UpperArm", "UpperLeg"),
    ("UpperLeg", "LowerLeg"),
    ("UpperLeg", "Foot"),
)
_LIKELY = {"+Y": 0.3, "-Y": 0.3, "+Z": 0.15}
_SURE_OF_FRONT_M = 0.02
_SHORTEST_BONE_M, _SHORTEST_CHEST_M = 0.045, 0.08
_TILTED_DEG, _MOST_TILT_DEG = 4.0, 50.0
_UPRIGHT_M, _AHEAD_M, _LEVEL_M = 0.7, 0.04, 0.03  # the weight is a little ahead of the ankles
_STANDING = 0.1  # the share of a take that shows its camera's tilt


def true_names(tracks: Tracks) -> dict[str, str]:
    """For each landmark that is of use, the track that really is it. There must be no gaps."""
    some = {name: track[some_frames(len(track))] for name, track in tracks.items()}
    names = {name: name for name in tracks if name not in ("hips", *_BACK)}
    if not all(name in tracks for name in CORNERS):
        return names
    legs = {each for side in SIDES for each in (*leg(side), f"{side}ToeTip")}
    if typical(dots(breadth(some, "UpperArm"), breadth(some, "UpperLeg"))) < 0:
        names = {opposite(name) if name in legs else name: name for name in names}
    if _lead_m({name: some[own] for name, own in names.items()}) < -_SURE_OF_FRONT_M:
        names = {opposite(name): own for name, own in names.items()}  # it is a mirror image
    return names | dict(zip(_BACK, _back(some), strict=False))


def _lead_m(tracks: Tracks) -> float:
    """How far the knees, toes and nose are in front, if the sides are as they are named."""
    left, leads = quat.unit(breadth(tracks, "UpperLeg")), []
    for side in (each for each in SIDES if all(name in tracks for name in leg(each)[:3])):
        hip, knee, ankle = (tracks[name] for name in leg(side)[:3])
        leads.append(dots(knee - (hip + ankle) / 2, np.cross(left, quat.unit(hip - ankle))))
        for toe in {f"{side}Toes", f"{side}ToeTip"} & tracks.keys():
            leads.append(dots(tracks[toe] - ankle, np.cross(left, quat.unit(knee - ankle))))
    if "nose" in tracks:
        top = middle(tracks, "UpperArm")
        forward = np.cross(breadth(tracks, "UpperArm"), top - middle(tracks, "UpperLeg"))
        leads.append(dots(tracks["nose"] - top, quat.unit(forward)))
    return float(np.mean(leads)) if leads else 0.0


def _back(tracks: Tracks) -> list[str]:
    """Up to three points between hips and neck, from below, that are apart enough to aim at."""
    base, shoulders = middle(tracks, "UpperLeg"), middle(tracks, "UpperArm")
    trunk, chain, last = shoulders - base, [], base
    heights = {
        name: typical(dots(tracks[name] - base, trunk) / np.maximum(dots(trunk, trunk), 1e-12))
        for name in ("hips", *_BACK)
        if name in tracks
    }
    for name in sorted(heights, key=lambda each: heights[each]):
        is_apart = typical(norms(tracks[name] - last)) > _SHORTEST_BONE_M
        has_room = typical(norms(tracks.get("neck", shoulders) - tracks[name])) > _SHORTEST_CHEST_M
        if is_apart and has_room and _SHORTEST_BONE_M / TRUNK_M < heights[name] < 0.92:
            chain.append(name)
            last = tracks[name]
    return chain[-3:] if chain != ["hips"] else []


def up_axis(tracks: Tracks, usual: str | None, *, is_pinned: bool) -> str:
    """As for any other take. Without legs it is how the trunk rises, or else the head and arms."""
    some = {name: track[some_frames(len(track), 96)] for name, track in tracks.items()}
    some = {**some, "head": some.get("head", middle(some, "UpperArm"))}
    if is_pinned and all(name in some for name in LIMBS):
        # No floor shows, but on the whole limbs hang down.
        rise = np.mean([quat.unit(middle(some, a) - middle(some, b)) for a, b in _ABOVE], (0, 1))
        return max(AXES, key=lambda n: rise @ AXES[n] + _LIKELY.get(n, 0.0) + 0.3 * (n == usual))
    if all(name in some for name in LIMBS):
        some["hips"] = middle(some, "UpperLeg")
        roles = {name: index for index, name in enumerate(some)}
        return up_among(np.stack(list(some.values()), axis=1), roles, 1.75, usual).value
    top = middle(some, "UpperArm")
    if all(name in some for name in CORNERS):
        return nearest_axis((top - middle(some, "UpperLeg")).mean(axis=0))
    rises = [some[name] - top for name in ("head", "leftEar", "rightEar", "nose") if name in some]
    rises += [top - some[name] for name in ("leftLowerArm", "rightLowerArm") if name in some]
    return nearest_axis(np.mean(rises, axis=(0, 1)) + 0.03 * AXES[usual or "+Y"])


def upright(up: str) -> Floats:
    """The turn to our axes. With Y down they are a camera's, which the performer faces."""
    return upright_turn(up, "-Z" if up == "-Y" else usual_facing(up))


def standing(tracks: Tracks) -> Bools:
    """(frames,): whether the legs and the trunk are nearly in line, whichever way that points."""
    trunk = quat.unit(middle(tracks, "UpperArm") - middle(tracks, "UpperLeg"))
    bones = (leg(side)[k : k + 2] for side in SIDES for k in (0, 1))
    cosines = [dots(quat.unit(tracks[start] - tracks[end]), trunk) for start, end in bones]
    return np.asarray(np.min(cosines, axis=0) > np.cos(np.radians(30.0)))


def levelling(tracks: Tracks, *, is_pinned: bool) -> Floats:
    """The turn that takes out a camera's tilt: on the whole, a body is over its feet."""
    ankles, hips, top = (middle(tracks, bone) for bone in ("Foot", "UpperLeg", "UpperArm"))
    stands = dots(quat.unit(hips - ankles), quat.unit(top - hips)) > np.cos(np.radians(25.0))
    stands &= norms(hips - ankles) > _UPRIGHT_M
    if stands.mean() < _STANDING:
        return quat.IDENTITY
    left = quat.unit(breadth(tracks, "UpperLeg"))
    soles = ankles + _AHEAD_M * np.cross(left, quat.unit(hips - ankles))
    up = quat.unit(np.median(quat.unit((top + 2 * hips) / 3 - soles)[stands], axis=0))
    if not _TILTED_DEG < degrees(up, Y) < _MOST_TILT_DEG:
        return quat.IDENTITY
    if not is_pinned:
        # Someone may lean on a level floor, which then shows in where the feet come down.
        feet = np.stack([tracks[f"{side}Foot"][stands] for side in SIDES])
        as_given, levelled = (np.std((feet @ axis).min(axis=0)) for axis in (Y, up))
        if as_given < 1.5 * levelled + 0.01:
            return quat.IDENTITY
        spreads, axes = np.linalg.eigh(np.cov(ankles[stands].T))
        for axis in axes.T[spreads > 0.3**2]:  # along a walk, the floor is the better guide
            up = quat.unit(up - (up @ axis) * axis)
        if np.std((feet @ up).min(axis=0)) > _LEVEL_M or degrees(up, Y) < _TILTED_DEG:
            return quat.IDENTITY
    return quat.between(up, Y)
