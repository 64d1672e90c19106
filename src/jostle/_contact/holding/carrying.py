"""The track of a carried thing: with the character's hands, clear of its body, within its reach.

Whenever nobody holds it, it is exactly where the performer had it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._contact.holding.handles import handle_of
from jostle._contact.holding.holders import Holder
from jostle._contact.holding.resting import supports_under
from jostle._contact.holding.things import Thing, gaps_of, way_out
from jostle._contact.solver.surfaces import CHARACTER
from jostle._contact.world.room import Room
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.easing import least_jerk, smoothstep
from jostle._core.joint_tracks import composed
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import gaps_to

_STILL_M_S = 0.01
_LEAVING_S = 0.8  # from a rest, until it is where the character has it

_SHARING_S = 0.8  # before and after a grip, in which that hand has some say
_SLACK = 0.2  # body heights by which its reach grows meanwhile
_REGRIP_S = 0.35
_SMOOTH_S = 0.08
_STRETCH = 0.96  # of an arm's length
_CLEAR, _MOST_PUSH = 0.008, 0.2  # body heights
_LEVER_M = 0.25  # beyond this from the hands, an end is tipped off the floor more than it is lifted
_TIPS = np.radians(np.arange(0.0, 100.0, 7.0))
_MOST_TILT = np.radians(15.0)
_MOST_LIFT_M = 0.15  # in one round, since the turn is only linear for so long
_OVER_M, _HOISTING_S = 0.03, 0.6
_GRAZING_M = 0.006
_SWEEPING_M = 0.08, 0.02
_ROUNDS = 8
_UP = np.array([0.0, 1.0, 0.0])


def frames_from(flags: Bools) -> Floats:
    """(frames,): how far each is from the nearest true one."""
    marks, frames = np.array([-np.inf, *np.flatnonzero(flags), np.inf]), np.arange(len(flags))
    after = np.searchsorted(marks, frames)
    return np.asarray(np.minimum(marks[after] - frames, frames - marks[after - 1]))


def covering(values: Floats, reach: int) -> Floats:
    """A smooth (frames,) track that is nowhere under another."""
    highest, bell = series.windows(values, reach, "held").max(axis=-1), np.hanning(2 * reach + 3)
    return series.filtered(highest, bell[1:-1] / bell.sum(), "held")


def _seen_from(track: Pose, points: Floats) -> Floats:
    return np.asarray((points - track.translations[:, None]) @ quat.to_matrix(track.rotations))


@dataclass(frozen=True, eq=False)
class Carry:
    """A thing through the frames of a solve."""

    thing: Thing
    times_s: Floats
    fps: float
    room: Room
    """Without what is carried."""
    freed_s: float = _LEAVING_S
    """How long after a rest it gives way to the body in full."""

    @cached_property
    def gripped(self) -> Bools:
        """(grips, frames)."""
        return np.array([grip.holds(self.times_s) for grip in self.thing.grips])

    @cached_property
    def is_held(self) -> Bools:
        """Not while a hand is on it where it stands."""
        is_held, performed = np.array(self.gripped.any(axis=0)), self.thing.performed
        for first, end in series.runs_of(is_held, _REGRIP_S * self.fps):
            is_held[first:end] = True
        points = self._points(performed)
        steps = np.linalg.norm(np.diff(points, axis=0), axis=-1).max(axis=1)
        for first, last in series.runs_of(steps * self.fps < _STILL_M_S):
            under = supports_under(
                self.room, points[[first]] + _OVER_M * _UP, self.times_s[[first]]
            )
            stands = (
                points[first, :, 1] - under
            ).min() < _OVER_M and last - first > _REGRIP_S * self.fps
            if stands or not is_held[first : last + 1].all():
                is_held[first:last] &= (np.arange(first, last) == first) & (first > 0)
                is_held[last] &= last < len(steps)
        return np.asarray(is_held)

    @cached_property
    def says(self) -> Floats:
        """(grips, frames): from 1 in a grip to 0 a while from it."""
        return smoothstep([frames_from(own) for own in self.gripped], _SHARING_S * self.fps, 0.0)

    @cached_property
    def shares(self) -> Floats:
        """(grips, frames, 1), which add up to 1."""
        says = self.says + 1e-9
        return np.asarray(says / says.sum(axis=0))[..., None]

    @cached_property
    def held_m(self) -> Floats:
        """(frames, 3): the middle of the grips, in the thing's frame."""
        places = np.array([grip.at_m for grip in self.thing.grips])
        return np.asarray(np.sum(self.shares * places[:, None], axis=0))

    @cached_property
    def is_long(self) -> bool:
        """Whether it is swung from a handle. A crate with a rim in each hand is not."""
        grips, shape = self.thing.grips, (self.thing.positions, self.thing.triangles)
        has_handle = all(grip.handle is not None for grip in grips)
        if has_handle and len({(grip.who, grip.side) for grip in grips}) > 1:
            has_handle = handle_of(*shape) is not None
        furthest_m = np.linalg.norm(self.thing.outline - self.thing.grips[0].at_m, axis=1).max()
        return has_handle and bool(furthest_m > _LEVER_M)

    def loose(self, within_s: float) -> Floats:
        """(frames,): from 0 at rest, and in the first and last frames of a carry, to 1."""
        loose, count = self.is_held.astype(float), len(self.is_held)
        for first, end in series.runs_of(self.is_held):
            ramp = least_jerk(np.arange(end - first) / (within_s * self.fps))
            loose[first:end] = (ramp if first > 0 else 1.0) * (ramp[::-1] if end < count else 1.0)
        return loose

    @property
    def is_leaving(self) -> Bools:
        """(frames,): whether it is on its way from a rest, or to one."""
        loose = self.loose(_LEAVING_S)
        return np.asarray((loose > 0.0) & (loose < 0.95))

    def following(self, holders: Sequence[Holder], *, at_once: bool = False) -> Pose:
        """Moved as far as the character's hands are from the performer's, once off its rest."""
        performed, offsets = self.thing.performed, []
        for grip in self.thing.grips:
            own, theirs = holders[grip.who].own, holders[grip.who].performer
            ratio = holders[grip.who].bones_m(grip.side).sum() / theirs.arm_m
            chests = [each.pair(slots.UPPER_ARM).mean(axis=1) for each in (own, theirs)]
            scaled = chests[0] + ratio * (theirs.palms_m[:, grip.side] - chests[1])
            moved = series.smoothed(own.palms_m[:, grip.side] - scaled, 2.0 * _SMOOTH_S * self.fps)
            offsets.append(scaled + moved - theirs.palms_m[:, grip.side])
        offset = np.sum(self.shares * offsets, axis=0)
        offset *= 1.0 if at_once else self.loose(_LEAVING_S)[:, None]
        return Pose(performed.translations + offset, performed.rotations)

    def in_hands(self, track: Pose, holders: Sequence[Holder], wrists: Sequence[Pose]) -> Pose:
        """Moved to where the solve left the hands, if it could not take them to their grasps."""
        turns, moves = [], []
        for grip, wrist in zip(self.thing.grips, wrists, strict=True):
            wanted, found = composed(track, wrist), holders[grip.who].wrist(grip.side)
            turn = quat.multiply(found.rotations, quat.inverse(wanted.rotations))
            lever = (
                track.translations + quat.rotate(track.rotations, grip.at_m) - wanted.translations
            )
            turns.append(quat.to_rotvec(turn))
            moves.append(
                found.translations + quat.rotate(turn, lever) - wanted.translations - lever
            )
        shares = self.gripped[..., None] / np.maximum(self.gripped.sum(axis=0), 1)[:, None]
        turn, move = (self._eased(np.sum(shares * each, axis=0)) for each in (turns, moves))
        turn *= 1.0 - self._sweeps[:, None]
        if not self.is_long:  # what is carried level stays so, and the wrists give
            angle = np.linalg.norm(turn, axis=1, keepdims=True) / _MOST_TILT + 1e-9
            turn *= np.tanh(angle) / angle
        return self._moved(track, move, turn)

    def settled(self, track: Pose, holders: Sequence[Holder], wrists: Sequence[Pose]) -> Pose:
        """`wrists` has each grip's, in the thing's frame."""
        track = self._in_reach(self._out_of_the_set(self._off_the_floor(track)), holders, wrists)
        bearers = [holders[who] for who in sorted({grip.who for grip in self.thing.grips})]
        for holder in bearers:
            track = self._pushed_clear(track, holder)
        track = self._in_reach(track, holders, wrists)
        for holder in bearers:
            track = self._tipped_clear(track, holder)
        return self._out_of_the_set(self._in_reach(self._off_the_floor(track), holders, wrists))

    def _eased(self, values: Floats) -> Floats:
        return self.loose(self.freed_s)[:, None] * series.smoothed(values, _SMOOTH_S * self.fps)

    def _moved(self, track: Pose, move: Floats, turn: Floats | None = None) -> Pose:
        """It turns about the hands."""
        if turn is not None:
            turns = quat.multiply(quat.from_rotvec(turn), track.rotations)
            move = (
                move + quat.rotate(track.rotations, self.held_m) - quat.rotate(turns, self.held_m)
            )
            return Pose(track.translations + move, turns)
        return Pose(track.translations + move, track.rotations)

    def _in_reach(self, track: Pose, holders: Sequence[Holder], wrists: Sequence[Pose]) -> Pose:
        loose = self.loose(self.freed_s)
        places = [composed(track, wrist).translations for wrist in wrists]
        move = np.zeros_like(track.translations)
        for number in range(_ROUNDS):
            for grip, say, place in zip(self.thing.grips, self.says, places, strict=True):
                holder = holders[grip.who]
                shoulder, _, wrist = holder.arm(grip.side)
                reach = np.linalg.norm(wrist - shoulder, axis=1)
                reach = np.maximum(reach, _STRETCH * holder.bones_m(grip.side).sum())
                reach += _SLACK * holder.own.height_m * (1.0 - say) / (say + 0.01) ** 0.5
                away = place + move - shoulder
                beyond = (np.linalg.norm(away, axis=1) - reach).clip(0.0)
                move -= beyond[:, None] * quat.unit(away)
            if number < _ROUNDS - 1:
                move = series.smoothed(move, _SMOOTH_S * self.fps * (1.0 - number / _ROUNDS))
        return self._moved(track, loose[:, None] * move)

    def _outward(self, track: Pose, holder: Holder) -> Floats:
        """(frames, 3): from the spine to the hands. The nearest way out of a belly may be any."""
        held_m = track.translations + quat.rotate(track.rotations, self.held_m)
        hips, head = holder.own.pair(slots.THIGH).mean(axis=1), holder.own.joints_m[:, slots.HEAD]
        along = np.sum((held_m - hips) * (head - hips), axis=1) / np.sum((head - hips) ** 2, axis=1)
        ways = held_m - hips - along.clip(0.0, 1.0)[:, None] * (head - hips)
        ways[:, 1] = ways[:, 1].clip(0.0)
        return quat.unit(series.smoothed(quat.unit(ways), _SMOOTH_S * self.fps))

    def _trunks(self, holder: Holder) -> Iterator[tuple[Ints, Floats]]:
        held = np.flatnonzero(self.is_held)
        return (
            (held[block], holder.trunk_m(held[block])) for block in series.blocks(len(held), 128)
        )

    def _in_time(self, needs: Floats) -> Floats:
        return covering(needs, round(3.0 * _SMOOTH_S * self.fps)) * self.loose(self.freed_s)

    def _pushed_clear(self, track: Pose, holder: Holder) -> Pose:
        ways, size = self._outward(track, holder), holder.own.height_m
        pushes = np.zeros(len(ways))
        for rows, trunk in self._trunks(holder):
            back = quat.rotate(quat.inverse(track.rotations[rows]), -ways[rows])
            points = _seen_from(track[rows], trunk)
            pushes[rows] = way_out(self.thing.solid, points, back, _CLEAR * size, _MOST_PUSH * size)
        return self._moved(track, self._in_time(pushes)[:, None] * ways)

    def _tipped_clear(self, track: Pose, holder: Holder) -> Pose:
        """A long thing that the arms cannot hold far enough out leans away."""
        if not self.is_long:
            return track
        bulk = self.thing.outline.mean(axis=0) - self.held_m
        axes = quat.unit(np.cross(quat.rotate(track.rotations, bulk), self._outward(track, holder)))
        axes = series.smoothed(axes, _SMOOTH_S * self.fps)
        tried = [self._moved(track, 0.0 * axes, angle * axes) for angle in _TIPS]
        angles = np.zeros(len(axes))
        for rows, trunk in self._trunks(holder):
            fewest = np.full(len(rows), np.inf)
            for angle, tipped in zip(_TIPS, tried, strict=True):
                gaps = gaps_of(self.thing.solid, _seen_from(tipped[rows], trunk), _GRAZING_M)
                inside = np.sum(gaps < 0.5 * _GRAZING_M, axis=1)
                is_better, is_in = inside < 0.5 * fewest, inside > 0
                angles[rows[is_better]], fewest[is_better] = angle, inside[is_better]
                rows, trunk, fewest = rows[is_in], trunk[is_in], fewest[is_in]
        return self._moved(
            track, 0.0 * axes, (self._in_time(angles) * (1.0 - self._sweeps))[:, None] * axes
        )

    @cached_property
    def _sweeps(self) -> Floats:
        """(frames,): how surely the performer has its far end on the floor."""
        return smoothstep(self._lowest(self.thing.performed)[0], *_SWEEPING_M) * self.is_long

    def _lowest(self, track: Pose) -> tuple[Floats, Floats]:
        """The height of its lowest point, and the (frames, 3) way there from its origin."""
        points = self.thing.outline @ quat.to_matrix(track.rotations).mT
        heights = points[..., 1]
        nearness = np.exp((heights.min(axis=1, keepdims=True) - heights) / 0.03)[..., None]
        middle = np.sum(nearness * points, axis=1) / nearness.sum(axis=1)
        return track.translations[:, 1] + heights.min(axis=1), middle

    def _out_of_the_set(self, track: Pose) -> Pose:
        """Lifted over whatever the performer had it above, and then held back from walls."""
        if not self.room:
            return track
        rows, loose = np.flatnonzero(self.is_held), self.loose(self.freed_s)
        times_s, needs = self.times_s[rows], np.zeros(len(loose))
        ours, theirs = (self._points(each[rows]) for each in (track, self.thing.performed))
        above = ours + (theirs - ours).clip(0.0) * _UP + _OVER_M * _UP
        under = supports_under(self.room, above, times_s)
        margin = (theirs[..., 1] - under).clip(0.0, _OVER_M)
        needs[rows] = (
            np.where(under > _OVER_M, under + margin - ours[..., 1], 0.0).max(axis=1).clip(0.0)
        )
        lift = np.maximum(needs, loose * covering(needs, round(_HOISTING_S * self.fps)))
        track = self._moved(track, (lift * (loose > 0.0))[:, None] * _UP)

        placed = self.room.placements(times_s)[:, CHARACTER]
        gaps, normals, _ = gaps_to(self.room.solids, placed, self._points(track[rows]), _GRAZING_M)
        depths = (-gaps).clip(0.0) * (np.abs(normals[..., 1]) < 0.5)
        ways = np.zeros((len(loose), 3))
        needs[rows], ways[rows] = depths.max(axis=1), np.sum(depths[..., None] * normals, axis=1)
        back = quat.unit(series.smoothed(ways, 4.0 * _SMOOTH_S * self.fps))
        return self._moved(track, self._in_time(needs)[:, None] * back)

    def _points(self, track: Pose) -> Floats:
        """(frames, points, 3): its outline, and some points between those."""
        outline = self.thing.outline
        points = np.vstack([outline, 0.5 * (outline + np.roll(outline, len(outline) // 3, axis=0))])
        return np.asarray(points @ quat.to_matrix(track.rotations).mT + track.translations[:, None])

    def _off_the_floor(self, track: Pose) -> Pose:
        """A long thing is tipped up, and any other lifted. A broom that was on it stays on."""

        reach, loose = round(2.0 * _SMOOTH_S * self.fps), self.loose(self.freed_s)
        sweeps = self._sweeps
        for _ in range(_ROUNDS // 2):
            height, end = self._lowest(track)
            lever = np.cross(end - quat.rotate(track.rotations, self.held_m), _UP) / _LEVER_M
            lever = series.smoothed(lever, _SMOOTH_S * self.fps)
            lift = (1.0 - sweeps) * covering((-height).clip(0.0), reach) - sweeps * height
            lift = lift.clip(-_MOST_LIFT_M, _MOST_LIFT_M) * loose / (1.0 + np.sum(lever**2, axis=1))
            track = self._moved(track, lift[:, None] * _UP, lift[:, None] * lever / _LEVER_M)
        return track
