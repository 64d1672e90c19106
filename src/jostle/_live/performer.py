"""Whose poses the frames hold: a known avatar, or a skeleton made from the positions sent."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from jostle._body.mannequin import PRESETS, mannequin
from jostle._body.mapping.detect import detect_character, upright_turn
from jostle._body.mapping.findings import Overrides, UnmappableError
from jostle._body.mapping.geometry import AXES, nearest_axis
from jostle._body.roles import REQUIRED, SIDES, SPINE
from jostle._errors import JostleError
from jostle._formats.vmc.axes import Axes, axes_of, is_vrm, metres_of, pose_of
from jostle._formats.vmc.bones import (
    FACE,
    HANDS,
    HIPS,
    LEGS,
    MIRROR,
    ROLES,
    ROOT,
    ROW,
    role_above,
    rows_of,
)
from jostle._live.frames import Frame
from jostle._rig import quat
from jostle._rig.arrays import Bools, Floats
from jostle._rig.character import Character, humanoid_of
from jostle._rig.skeleton import Pose, Skeleton, forward_kinematics

_FINGERS = HANDS[0] | HANDS[1]
_REQUIRED = rows_of(*REQUIRED)
_FOREARMS = rows_of(*(side + bone for side in SIDES for bone in ("LowerArm", "Hand")))
_SHINS = rows_of(*(side + bone for side in SIDES for bone in ("LowerLeg", "Foot")))
_PLACED = ~rows_of("hips") & (np.arange(ROOT + 1) != ROOT)
"""The bones whose positions are the skeleton's, and not the pose's."""

_SAME = 0.02  # of a forearm: bones this near each other's positions are one avatar's
_LIKE_T = np.cos(np.radians(50.0))
_SETTLED_S = 0.35  # longer than it takes for the bones of the last avatar to go stale
_LEVEL = np.cos(np.radians(10.0))
_ANKLE_SHARES = (0.01, 0.11)  # of the height: from a bare foot to a platform heel


@dataclass(frozen=True, eq=False)
class Performer:
    character: Character
    basis: Literal["file", "positions", "stand-in"]
    """Its skeleton is a given file's, or made from the positions sent, or assumed without them."""
    axes: Axes
    lift_m: float = 0.0
    """Puts soles whose thickness had to be guessed on the floor."""

    def pose(self, frame: Frame) -> Pose:
        """Bones that were never sent are at rest, and fingers that are no longer sent are NaN."""
        table = frame.table.copy()
        if not table[HIPS, :3].any() and table[ROOT, 1] < 0.1 * self.height_m:
            table[HIPS, :3] = self.axes.at_ease[HIPS, :3]  # from a sender of rotations alone
        table[ROOT, 1] += self.lift_m
        pose = pose_of(self.axes, table, frame.known)
        pose.rotations[self.axes.joints[_FINGERS & self.axes.present & ~frame.fresh]] = np.nan
        return pose

    @property
    def height_m(self) -> float:
        return humanoid_of(self.character).height_m


class Casting:
    """Follows the sender's skeleton, which changes when it loads another avatar.

    `avatars` are characters that the sender may have loaded. The first also stands in for a
    sender of no positions, if `stand_in` is set.
    """

    def __init__(self, avatars: Sequence[Character] = (), *, stand_in: bool = False) -> None:
        self._known = [
            Performer(each, "file", axes_of(each, raw=raw))
            for each in avatars
            for raw in (is_vrm(each), not is_vrm(each))
        ]
        self._stand_ins = self._known[:2] if stand_in else []
        self._performer: Performer | None = None
        self._made_from: Frame | None = None
        self._rival: Frame | None = None

    def performer(self, frame: Frame) -> Performer:
        """The same object for as long as the skeleton is the same."""
        if self._performer is None or self._has_changed(frame):
            self._performer, self._made_from, self._rival = self._cast(frame), frame, None
        return self._performer

    def refuse(self, frame: Frame) -> Performer:
        """A stand-in for the present skeleton, until that changes."""
        self._performer = self._stand_in(frame)
        return self._performer

    def _has_changed(self, frame: Frame) -> bool:
        """New positions count once they hold still, which a glitch or a wobble never does."""
        if self._made_from is not None and _agrees(frame, self._made_from, 2 * _SAME):
            self._rival = None
            return False
        if self._rival is None or not _agrees(frame, self._rival, _SAME / 4):
            self._rival = frame
        return frame.time_s - self._rival.time_s >= _SETTLED_S

    def _cast(self, frame: Frame) -> Performer:
        sent = frame.fresh & _PLACED & frame.table[:, :3].any(axis=1)
        if sent[_FOREARMS].all() and sent[ROW["head"]]:
            for known in self._known:
                if _is_avatar(frame, sent, known):
                    return known
            with suppress(UnmappableError, JostleError):
                return _from_positions(frame, sent)
        return self._stand_in(frame)

    def _stand_in(self, frame: Frame) -> Performer:
        choices = self._stand_ins or [_average()]
        nearest = min(choices, key=lambda each: _turned_from(frame, each))
        return replace(nearest, basis="stand-in")


@cache
def _average() -> Performer:
    body = replace(mannequin(PRESETS["average"]), name="builtin:average")
    return Performer(body, "stand-in", axes_of(body, raw=False))


def _forearm(table: Floats) -> float:
    return float(np.linalg.norm(table[ROW["leftHand"], :3]))


def _agrees(frame: Frame, earlier: Frame, share: float) -> bool:
    """Whether a frame has no new bones, and the same positions to within a share of a forearm."""
    rows = frame.fresh & _PLACED
    gaps = np.abs(frame.table[rows, :3] - earlier.table[rows, :3])
    most = share * _forearm(earlier.table) + 1e-4
    return bool(earlier.fresh[rows].all() and gaps.max(initial=0.0) <= most)


def _is_avatar(frame: Frame, sent: Bools, known: Performer) -> bool:
    body = sent & ~_FINGERS & ~FACE
    gaps = np.abs(frame.table[sent, :3] - known.axes.at_ease[sent, :3])[known.axes.present[sent]]
    return bool(
        known.axes.present[body | (sent & _FINGERS)].all()
        and gaps.max() <= _SAME * _forearm(frame.table)
    )


def _turned_from(frame: Frame, known: Performer) -> float:
    rows = frame.fresh & known.axes.present
    turns = quat.unit(frame.table[rows, 3:])
    return float(quat.angle_between(turns, known.axes.at_ease[rows, 3:]).sum())


def _from_positions(frame: Frame, sent: Bools) -> Performer:
    """A bare skeleton. Raw bones do not show their T-pose, so this frame is taken as neutral."""
    offsets, is_raw = metres_of(frame.table), not _is_normalised(frame.table, sent)
    turns = quat.unit((frame.table * MIRROR)[:, 3:]) if is_raw else quat.identity(ROOT + 1)
    rows = frame.fresh & _PLACED | _REQUIRED
    # What the sender leaves out, as a seated one may its legs, is in average proportions.
    usual = metres_of(_average().axes.at_ease)
    size = np.linalg.norm(offsets[_FOREARMS], axis=1).sum()
    usual *= size / np.linalg.norm(usual[_FOREARMS], axis=1).sum()
    guessed = rows & ~sent & (_REQUIRED | LEGS | _FINGERS) & _PLACED
    if is_raw:
        rows &= ~guessed | _REQUIRED
        level = quat.inverse(turns[HIPS])
        thighs = guessed & rows_of("leftUpperLeg", "rightUpperLeg")
        usual[thighs], turns[thighs] = quat.rotate(level, usual[thighs]), level
    offsets[guessed], offsets[HIPS] = usual[guessed], 0.0

    character = _with_humanoid(rows, offsets, turns, is_raw)
    axes = replace(axes_of(character, raw=True), is_raw=is_raw)
    made = Performer(character, "positions", axes)
    return replace(made, lift_m=_lift_m(made, frame)) if sent[_SHINS].all() else made


def _with_humanoid(rows: Bools, offsets: Floats, turns: Floats, is_raw: bool) -> Character:
    """These bones under a node that stands them up: the hips' parent may be turned, unseen."""
    roles = {ROLES[row]: joint for joint, row in enumerate(np.flatnonzero(rows).tolist(), 1)}
    parents = np.array([-1, *(roles.get(role_above(role, roles) or "", 0) for role in roles)])
    rest = Pose(np.vstack([np.zeros(3), offsets[rows]]), np.vstack([quat.IDENTITY, turns[rows]]))
    skeleton = Skeleton(("armature", *roles), parents, rest)
    at = forward_kinematics(skeleton, rest).translations
    up = nearest_axis(at[roles["head"]] - at[roles["hips"]])
    if is_raw and up != "+Y":
        left = at[roles["leftUpperArm"]] - at[roles["rightUpperArm"]]
        rest.rotations[0] = upright_turn(up, nearest_axis(np.cross(left, AXES[up])))
    character = Character("the performer", skeleton)
    humanoid = detect_character(character, roles, Overrides(metres_per_unit=1.0)).humanoid
    hips_m = forward_kinematics(skeleton, humanoid.tpose).translations[roles["hips"]]
    rest.translations[roles["hips"]] = quat.rotate(quat.inverse(rest.rotations[0]), hips_m)
    humanoid.tpose.translations[0] = 0.0
    humanoid.tpose.translations[1] = quat.rotate(quat.inverse(humanoid.tpose.rotations[0]), hips_m)
    return replace(character, humanoid=humanoid)


def _is_normalised(table: Floats, sent: Bools) -> bool:
    """Whether the bones point as they do in a T-pose, with none of them turned."""
    towards: dict[str, tuple[int, int, int]] = {}
    for side, outward in zip(SIDES, (-1, 1), strict=True):
        towards |= {side + bone: (outward, 0, 0) for bone in ("LowerArm", "Hand")}
        towards |= {side + bone: (0, -1, 0) for bone in ("LowerLeg", "Foot")}
    is_upright = quat.unit(table[sent & rows_of(*SPINE), :3].sum(axis=0))[1] > _LIKE_T
    return is_upright and all(
        quat.unit(table[ROW[role], :3]) @ np.array(direction) > _LIKE_T
        for role, direction in towards.items()
        if sent[ROW[role]]
    )


def _lift_m(performer: Performer, frame: Frame) -> float:
    """From the height at which a level foot has its ankle, to that which we guessed for it."""
    skeleton, humanoid = performer.character.skeleton, humanoid_of(performer.character)
    now, tpose = (forward_kinematics(skeleton, p) for p in (performer.pose(frame), humanoid.tpose))
    ankle = min((humanoid.roles[f"{side}Foot"] for side in SIDES), key=now.translations[:, 1].item)
    turn = quat.multiply(now.rotations[ankle], quat.inverse(tpose.rotations[ankle]))
    least, most = _ANKLE_SHARES
    is_standing = least < now.translations[ankle, 1] / humanoid.height_m < most
    if is_standing and quat.rotate(turn, (0.0, 1.0, 0.0))[1] > _LEVEL:
        return float(tpose.translations[ankle, 1] - now.translations[ankle, 1])
    return 0.0
