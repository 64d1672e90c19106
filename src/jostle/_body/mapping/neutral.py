"""Choosing a pose in which the body stands at ease: the start from which its T-pose is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mapping.anatomy import body_axes, foot_vector
from jostle._body.mapping.evidence import Figure, Placed, chained, has_shoulders, unchained
from jostle._body.mapping.findings import Confidence
from jostle._body.mapping.geometry import (
    AXES,
    X,
    Z,
    about,
    across,
    cross,
    degrees,
    degrees_about,
    direction,
    length,
    nearest_axis,
    nearest_turns,
    snapped,
    standing,
)
from jostle._body.mapping.space import is_spread
from jostle._body.roles import FINGERS, LIMB_BONES, SIDES, finger
from jostle._body.stoop import LEAST_STOOP_DEG
from jostle._core import quat
from jostle._core.arrays import Floats

_BIND, _STILL = "the bind pose", "a clip of one pose"
_DEEPEST_STOOP_DEG = 105.0
_MOST_SPINE_PITCH_DEG = 20.0  # a spine and neck are curved at ease; hips and head are level


@dataclass(frozen=True, eq=False)
class Neutral:
    """A pose that is upright and faces +Z."""

    pose: Placed
    offsets: Floats
    """(joints, 3): its parent-relative translations."""
    basis: str
    confidence: Confidence
    authored: bool
    """Whether someone posed it, so that its palms, soles and limb rolls follow convention."""

    @property
    def modelled(self) -> bool:
        """Whether it comes from a rigged character, and not from a capture's calibration."""
        return self.basis in (_BIND, _STILL)

    @property
    def is_bind(self) -> bool:
        return self.basis == _BIND


def stance(figure: Figure, roles: Mapping[str, int], pose: Placed) -> tuple[Floats, Floats] | None:
    """The up and forward of a pose, or None if it is no standing human shape."""
    at = {role: pose.positions[joint] for role, joint in roles.items()}
    left, trunk, _ = body_axes(pose.positions, roles)
    bones = [at[end] - at[start] for start, end in LIMB_BONES]
    legs = -(bones[2] + bones[3] + bones[6] + bones[7])
    up = snapped(across(direction(legs) + trunk, left), 15.0)
    stooped = _stooping_up(figure, roles, pose)
    up = up if stooped is None else stooped
    forward = snapped(cross(left, up), 5.0)
    neck = at["head"] - (at["leftUpperLeg"] + at["rightUpperLeg"]) / 2
    feet = [foot_vector(figure, roles[f"{side}Foot"], pose) for side in SIDES]
    human = (
        (stooped is not None or degrees(legs, trunk) < 45)
        and degrees(neck, up if stooped is None else trunk) < 45
        and degrees(at["leftUpperArm"] - at["rightUpperArm"], left) < 20
        and all(degrees(-bones[index], up) < 60 for index in (2, 3, 6, 7))
        and all(foot @ forward >= -0.2 * length(foot) for foot in feet)
    )
    if figure.is_legless:  # its legs are straight in any pose, and so prove nothing
        human &= has_shoulders(figure, pose, roles["leftUpperArm"], roles["rightUpperArm"])
    return (up, forward) if human and length(forward) > 0 else None


def _stooping_up(figure: Figure, roles: Mapping[str, int], pose: Placed) -> Floats | None:
    """The axis that the legs stand along, if the trunk leans forward from them by nature."""

    def legs_of(at: Floats) -> Floats:
        hips, feet = ([roles[side + bone] for side in SIDES] for bone in ("UpperLeg", "Foot"))
        return np.asarray((at[hips] - at[feet]).sum(axis=0))

    at = pose.positions
    (left, trunk, _), legs = body_axes(at, roles), legs_of(at)
    up = AXES[nearest_axis(legs)]
    lean = degrees_about(left, up, trunk)
    if degrees(legs, up) > 30 or not LEAST_STOOP_DEG < lean < _DEEPEST_STOOP_DEG:
        return None
    if degrees(legs, trunk) < LEAST_STOOP_DEG / 2:
        return None  # the whole body is tilted
    if figure.moving:
        # A bare skeleton may have been left in a bow. Then its arms hang, or its take stands up.
        least = min(degrees(legs_of(at), body_axes(at, roles)[1]) for at in figure.seen.positions)
        arm = at[roles["leftLowerArm"]] - at[roles["leftUpperArm"]]
        if least < lean / 2 or degrees(arm, left) > 65:
            return None
    return up


def neutral_pose(
    figure: Figure,
    roles: Mapping[str, int],
    offsets: Floats,
    up: Floats,
    first: Placed | None,
    stills: Sequence[Placed] = (),
) -> Neutral:
    """The best of an inserted `first` frame, the rest pose, the bind pose and the motion.

    `stills` are the poses of clips that do not move, among which there may be a reference pose.
    """
    candidates = [("the rest pose", figure.rest), (_BIND, figure.bind)]
    if figure.bind is not None and _differ(figure.rest, figure.bind, roles):
        # A scene may be saved in any pose, but its mesh was modelled in a neutral one.
        candidates.reverse()
    if figure.moving:
        # Without a mesh, an exporter leaves the joints wherever the playhead had them.
        unturned = np.broadcast_to(np.eye(3), figure.rest.turns.shape)
        candidates += [(_STILL, pose) for pose in stills]
        candidates.append(("the zero pose", chained(figure.skeleton, offsets, unturned)))
        candidates = [
            (basis, pose) for basis, pose in candidates if pose and is_spread(pose, roles)
        ]
    candidates.insert(0, ("frame 0", first))
    for basis, pose in candidates:
        axes = None if pose is None else stance(figure, roles, pose)
        if pose is not None and axes is not None:
            turn = standing(axes[0], cross(*axes))
            upright = chained(
                figure.skeleton, offsets, unchained(figure.skeleton, turn @ pose.turns)
            )
            return Neutral(upright, offsets, basis, "high", authored=True)
    pose = chained(figure.skeleton, offsets, _from_motion(figure, roles, up))
    if figure.moving:
        return Neutral(pose, offsets, "the motion; the rest is no neutral pose", "medium", False)
    return Neutral(pose, offsets, "a rest pose that does not stand upright", "low", False)


def _differ(rest: Placed, bind: Placed, roles: Mapping[str, int]) -> bool:
    """Whether two poses differ by more than a turn of the whole body."""
    joints = list(roles.values())
    change = rest.turns[joints] @ np.swapaxes(bind.turns[joints], -1, -2)
    return bool(np.abs(change - change[0]).max() > 0.02)


def _from_motion(figure: Figure, roles: Mapping[str, int], up: Floats) -> Floats:
    """Parent-relative turns of the take's average pose, squared up where the rig shows how."""
    skeleton, seen = figure.skeleton, figure.seen
    local = nearest_turns(unchained(skeleton, seen.turns).sum(axis=0))
    rest = quat.to_matrix(skeleton.rest.rotations)
    for joint, bone in _hinges(figure, roles):
        # A hinge is straight at zero, unless the file twists the bone as well as bending it.
        twist = quat.from_matrix(rest[joint].T @ local[joint])
        if abs(twist[:3] @ direction(bone)) < 0.6 * abs(twist[3]):
            local[joint] = rest[joint]

    feet = seen.positions[:, [roles[f"{side}Foot"] for side in SIDES]]
    stretch = np.linalg.norm(seen.positions[:, roles["head"], None] - feet, axis=-1).sum(axis=1)
    tallest = np.argsort(-stretch)[: 1 + len(stretch) // 6]
    column = [roles["hips"], *figure.path(roles["hips"], roles["head"])]
    total = np.zeros((len(column), 3, 3))
    for frame in tallest:
        left, trunk, _ = body_axes(seen.positions[frame], roles)
        total += (
            standing(up if degrees(trunk, up) < 20 else trunk, left) @ seen.turns[frame, column]
        )

    above = chained(skeleton, skeleton.rest.translations, local).turns[skeleton.parents[column[0]]]
    above = above if skeleton.parents[column[0]] >= 0 else np.eye(3)
    means = nearest_turns(total)
    anatomical = all(degrees(mean[0], AXES[nearest_axis(mean[0])]) < 30 for mean in means)
    for joint, mean in zip(column, means, strict=True):
        most_pitch_deg = 0.0 if joint in (column[0], column[-1]) else _MOST_SPINE_PITCH_DEG
        turn = _squared(mean, most_pitch_deg) if anatomical else mean
        local[joint], above = above.T @ turn, turn
    return local


def _hinges(figure: Figure, roles: Mapping[str, int]) -> list[tuple[int, Floats]]:
    """Elbows, knees and finger joints, each with its bone in its own frame."""
    names = [side + bone for side in SIDES for bone in ("LowerArm", "LowerLeg")]
    names += [role for side in SIDES for name in FINGERS[1:] for role in finger(side, name)]
    names += [role for side in SIDES for role in finger(side, "Thumb")[1:]]
    offsets = figure.skeleton.rest.translations
    return [
        (
            joint,
            max(
                [*offsets[list(figure.children[joint])], figure.ends.get(joint, 0 * X)], key=length
            ),
        )
        for joint in (roles[name] for name in names if name in roles)
    ]


def _squared(turn: Floats, most_pitch_deg: float) -> Floats:
    """A trunk joint's average turn without the performer's lean, given anatomical axes."""
    left = AXES[nearest_axis(turn[0])]
    up = AXES[nearest_axis(across(turn[1], left))]
    square = np.array([left, up, cross(left, up)])
    pitch = degrees_about(X, Z, turn @ square[2])
    return np.asarray(about(X, float(np.clip(pitch, -most_pitch_deg, most_pitch_deg))) @ square)
