"""Whose poses the frames hold: a known avatar, or a skeleton made from the positions sent."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from jostle._apps.live import dialects
from jostle._apps.live.floor_tracking import Footing
from jostle._apps.live.frames import Frame
from jostle._body.mannequin import PRESETS, mannequin
from jostle._body.mapping.detect import detect_character, upright_turn
from jostle._body.mapping.findings import Overrides, UnmappableError
from jostle._body.mapping.geometry import AXES, nearest_axis
from jostle._body.roles import LIMB_BONES, PARENT, REQUIRED, SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._io.vmc.axes import Axes, axes_of, is_vrm, metres_of, pose_of
from jostle._io.vmc.bones import (
    FACE,
    FINGER_BONES,
    HIPS,
    LEGS,
    MIRROR,
    ROLES,
    ROOT,
    ROW,
    role_above,
    rows_of,
)

_REQUIRED = rows_of(*REQUIRED)
_FOREARMS = rows_of(*(side + bone for side in SIDES for bone in ("LowerArm", "Hand")))
_LIMBS = rows_of(*(end for _, end in LIMB_BONES))
_PLACED = ~rows_of("hips") & (np.arange(ROOT + 1) != ROOT)
"""The bones whose positions are the skeleton's, and not the pose's."""

_SAME = 0.015  # of a limb bone: bones this near each other's positions are one avatar's
_SETTLED_S = 0.35  # longer than it takes for the bones of the last avatar to go stale


@dataclass(frozen=True, eq=False)
class Performer:
    character: Character
    basis: Literal["file", "positions", "stand-in"]
    """Its skeleton is a given file's, or made from the positions sent, or assumed without them."""
    axes: Axes
    is_backwards: bool = False
    """Its bones are sent for a body that faces -Z."""

    def pose(self, frame: Frame) -> Pose:
        """Bones that were never sent are at rest, and fingers that are no longer sent are NaN."""
        table = dialects.half_turned(frame).table if self.is_backwards else frame.table.copy()
        if not table[HIPS, :3].any() and table[ROOT, 1] < 0.1 * self.height_m:
            table[HIPS, :3] = self.axes.at_ease[HIPS, :3]  # from a sender of rotations alone
        known = frame.known.copy()
        for row, below in self._lacking:
            if known[row]:
                table[below, 3:] = quat.multiply(table[row, 3:], table[below, 3:])
                known[below] = True
        pose = pose_of(self.axes, table, known)
        pose.rotations[self.axes.joints[FINGER_BONES & self.axes.present & ~frame.fresh]] = np.nan
        return pose

    @property
    def height_m(self) -> float:
        return humanoid_of(self.character).height_m

    @cached_property
    def _lacking(self) -> list[tuple[int, list[int]]]:
        """The bones that a stand-in lacks, each with those under it that take its turn."""
        if self.basis != "stand-in" or self.axes.is_raw:
            return []
        lacking = [role for role in ROLES if not (self.axes.present | FINGER_BONES)[ROW[role]]]
        under = {ROW[role]: [ROW[r] for r in ROLES if PARENT[r] == role] for role in lacking}
        return [(row, below) for row, below in under.items() if below]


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
        self._stand_ins = [replace(each, basis="stand-in") for each in self._known[: 2 * stand_in]]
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
        if dialects.is_slimevr(frame):
            return self._stand_in(frame, may_be_raw=False)
        has_body = sent[_FOREARMS].all() and sent[ROW["head"]]
        if has_body and (known := self._avatar(frame, sent)):
            return known
        if dialects.has_foreign_positions(frame, sent):
            return self._stand_in(frame, may_be_raw=False)
        if has_body and dialects.is_backwards(frame, sent):
            performer = self._cast(dialects.half_turned(frame))
            return replace(performer, is_backwards=True)
        if has_body:
            with suppress(UnmappableError, JostleError):
                return _from_positions(frame, sent)
        return self._stand_in(frame)

    def _avatar(self, frame: Frame, sent: Bools) -> Performer | None:
        return next((each for each in self._known if _is_avatar(frame, sent, each)), None)

    def _stand_in(self, frame: Frame, *, may_be_raw: bool = True) -> Performer:
        choices = [each for each in self._stand_ins if may_be_raw or not each.axes.is_raw]
        return min(choices or [_average()], key=lambda each: _turned_from(frame, each))


def footing_of(performer: Performer) -> Footing:
    return Footing(
        performer.character,
        is_assumed=performer.basis == "stand-in",
        has_guessed_soles=performer.basis == "positions",
    )


@cache
def _average() -> Performer:
    body = replace(mannequin(PRESETS["average"]), name="builtin:average")
    return Performer(body, "stand-in", axes_of(body, raw=False))


def _limb_bone(frame: Frame) -> float:
    """The longest that is being sent, in the sender's units."""
    return math.sqrt(np.square(frame.table[frame.fresh & _LIMBS, :3]).sum(axis=1).max(initial=0.0))


def _agrees(frame: Frame, earlier: Frame, share: float) -> bool:
    """Whether it has no new bones, and the same positions to within a share of a limb bone."""
    rows = frame.fresh & _PLACED
    gap = np.abs(frame.table[rows, :3] - earlier.table[rows, :3]).max(initial=0.0)
    if not earlier.fresh[rows].all() or dialects.is_slimevr(frame) != dialects.is_slimevr(earlier):
        return False
    return bool(gap <= 1e-4 or gap <= share * _limb_bone(earlier))


def _is_avatar(frame: Frame, sent: Bools, known: Performer) -> bool:
    body = sent & ~FINGER_BONES & ~FACE
    gaps = np.abs(frame.table[sent, :3] - known.axes.at_ease[sent, :3])[known.axes.present[sent]]
    return bool(
        known.axes.present[body | (sent & FINGER_BONES)].all()
        and gaps.max() <= _SAME * _limb_bone(frame)
    )


def _turned_from(frame: Frame, known: Performer) -> float:
    rows = frame.fresh & known.axes.present
    turns = quat.unit(frame.table[rows, 3:])
    return float(quat.angle_between(turns, known.axes.at_ease[rows, 3:]).sum())


def _from_positions(frame: Frame, sent: Bools) -> Performer:
    """A bare skeleton. Raw bones do not show their T-pose, so this frame is taken as neutral."""
    offsets, is_raw = metres_of(frame.table), not dialects.is_normalised(frame, sent)
    turns = quat.unit((frame.table * MIRROR)[:, 3:]) if is_raw else quat.identity(ROOT + 1)
    rows = frame.fresh & _PLACED | _REQUIRED
    # What the sender leaves out, as a seated one may its legs, is in average proportions.
    usual = metres_of(_average().axes.at_ease)
    size = np.linalg.norm(offsets[_FOREARMS], axis=1).sum()
    usual *= size / np.linalg.norm(usual[_FOREARMS], axis=1).sum()
    guessed = rows & ~sent & (_REQUIRED | LEGS | FINGER_BONES) & _PLACED
    if is_raw:
        rows &= ~guessed | _REQUIRED
        level = quat.inverse(turns[HIPS])
        thighs = guessed & rows_of("leftUpperLeg", "rightUpperLeg")
        usual[thighs], turns[thighs] = quat.rotate(level, usual[thighs]), level
    offsets[guessed], offsets[HIPS] = usual[guessed], 0.0

    character = _with_humanoid(rows, offsets, turns, is_raw)
    axes = replace(axes_of(character, raw=True), is_raw=is_raw)
    return Performer(character, "positions", axes)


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
