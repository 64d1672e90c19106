"""A whole take of points, from the array to a clip."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.positions.bridging import bridged, trust_in, with_unseen_limbs
from jostle._body.positions.denoising import denoised
from jostle._body.positions.landmarks import (
    CORNERS,
    COUNT,
    INDEX,
    LANDMARKS,
    LIMBS,
    Tracks,
    carrier,
    is_of_hand,
    middle,
    norms,
    opposite,
)
from jostle._body.positions.layouts import Layout, full_confidence, tracks_of
from jostle._body.positions.measuring import measured, skeleton_of, solved_tracks, stacked
from jostle._body.positions.mending import (
    starts_in_a_tpose,
    unswapped,
    without_glitches,
    without_strays,
)
from jostle._body.positions.planting import FEET, planted
from jostle._body.positions.proportions import noise_of, size_of
from jostle._body.positions.solve import solve_frames
from jostle._body.positions.space import levelling, true_names, up_axis, upright
from jostle._body.positions.travel import NEAR_ORIGIN_M, TRAVEL, is_pinned, travel_frames
from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.errors import FormatError
from jostle._core.series import blocks, smoothed
from jostle._core.skeleton import Pose, Skeleton
from jostle._core.vec import Record

_GLIMPSED = 0.1  # a point that is seen in fewer of the frames than this is not seen
_ROUNDING_S, _TRAVEL_NOISE_M = 0.04, 0.01  # for the moments when one foot takes over
_SETTLING_S = (
    0.5  # for which the first frame is held, so that a take starts with no twist easing in
)
_STRAYS = 1.4  # times the noise: a planted foot's slow wander, which denoising leaves
_BLOCK_FRAMES = 2048


@dataclass(frozen=True, eq=False)
class Reading:
    """All that a take showed of its body and its space. More frames can be solved with it."""

    layout: Layout
    """With the landmarks that were seen, on their true sides."""
    size: float
    """The take's units in one of the solve's metres."""
    up: str
    turn: Floats
    """From the take's axes to the solve's, with any tilt taken out."""
    is_pinned: bool
    noise_m: float
    full_confidence: float
    rigs: Record
    last_points: Floats
    """(landmarks, 3), in the solve's space."""

    @property
    def unseen(self) -> list[str]:
        return [name for name in LIMBS if name not in self.layout.marks]

    def skeleton(self) -> Skeleton:
        """In the take's units and axes, with the user's names for its points."""
        own = skeleton_of(self.rigs[0])
        back = quat.inverse(upright(self.up))
        moves, turns = own.rest.translations * self.size, own.rest.rotations
        moves[0], turns[0] = quat.rotate(back, moves[0]), back
        marks, given = self.layout.marks, self.layout.names
        names = {role: given.get(marks[role][0], role) for role in own.names if role in marks}
        if len({*names.values(), *(set(own.names) - names.keys())}) < len(own):
            names = {}
        return Skeleton(tuple(names.get(n, n) for n in own.names), own.parents, Pose(moves, turns))

    def roles(self) -> dict[str, int]:
        return {role: joint for joint, role in enumerate(skeleton_of(self.rigs[0]).names)}

    def tips(self) -> dict[int, Floats]:
        """Where the last bones of the head and the fingers end, if their points show it."""
        rig = self.rigs[0]
        ends = (name for name in self.layout.marks if name == "headTop" or is_of_hand(name))
        return {
            int(joint): rig["offset"][INDEX[name]] * self.size
            for name in ends
            if name.endswith(("Top", "Tip"))
            and (joint := rig["joint"][INDEX[str(carrier(name, LANDMARKS))]]) >= 0
        }


def read_take(
    place: str, points: Floats, layout: Layout, fps: float, up: str | None = None
) -> tuple[Reading, Clip]:
    """`points` are (frames, points, 3 or more). `place` starts an error's message."""
    tracks = _seen(place, tracks_of(points, layout))
    size = size_of(tracks)
    tracks, trust, noise_m = _cleaned(place, tracks, size, fps)
    has_legs = all(name in tracks for name in LIMBS if "Leg" in name or "Foot" in name)
    pinned = has_legs and (is_pinned(tracks) or _is_from_the_pelvis(points, layout, tracks))
    up = up or up_axis(tracks, layout.up, is_pinned=pinned)
    turn, names = upright(up), true_names(tracks)
    trust = {name: trust[own] for name, own in names.items() if own in trust}
    tracks = {name: tracks[names[name]] for name in LANDMARKS if name in names}
    if has_legs:
        tilt = levelling(with_unseen_limbs(turned(tracks, turn)), is_pinned=pinned)
        turn = quat.multiply(tilt, turn)
    tracks = _grounded(turned(tracks, turn), fps, noise_m, pinned=pinned)
    for palm in {"leftPalm", "rightPalm"} & layout.marks.keys():
        names[palm if names["leftUpperArm"] == "leftUpperArm" else opposite(palm)] = palm
    layout = replace(layout, marks={name: layout.marks[own] for name, own in names.items()})
    rigs = measured(tracks, trust, is_noisy=noise_m > 0)
    if not any("LowerLeg" in name for name in layout.marks):
        _leave_out_legs(rigs[0])
    full, last = full_confidence(points) or 1.0, stacked(tracks, slice(-1, None))[0]
    reading = Reading(layout, size, up, turn, pinned, noise_m, full, rigs, last)
    return reading, _solved(reading, tracks, trust, fps)


def another_take(place: str, points: Floats, reading: Reading, fps: float) -> Clip:
    """More frames in the same layout and space, on the skeleton that is already measured."""
    tracks = _seen(place, tracks_of(points, reading.layout))
    size = size_of(tracks)
    size = reading.size if abs(size / reading.size - 1) < 0.01 else size
    tracks, trust, noise_m = _cleaned(place, tracks, size, fps)
    for name in reading.layout.marks.keys() - tracks.keys() - {*LIMBS}:
        if carrier(name, LIMBS) is None:
            raise FormatError(f"{place}: it hardly ever shows {name}; save it in a file of its own")
        trust[name] = np.zeros(len(tracks["leftUpperArm"]))
    tracks = _grounded(turned(tracks, reading.turn), fps, noise_m, pinned=reading.is_pinned)
    return _solved(reading, tracks, trust, fps)


def turns_for(tracks: Tracks, fps: float) -> Tracks:
    """The joints' turns from the T-pose, in the world, for clean tracks in the solve's space."""
    tracks = {name: tracks[own] for name, own in true_names(tracks).items() if own in LANDMARKS}
    rigs = measured(tracks, {}, is_noisy=False)
    rigs["dt_s"] = 1 / fps
    return solved_tracks(rigs, stacked(tracks, slice(None)))[1]


def _leave_out_legs(rig: Record) -> None:
    """An upper body alone is stood on legs where it is played."""
    rig["joint"][[INDEX[role] for side in SIDES for role in leg(side)]] = -1
    rig["joint"][rig["joint"] >= 0] = range(np.count_nonzero(rig["joint"] >= 0))


def _is_from_the_pelvis(points: Floats, layout: Layout, tracks: Tracks) -> bool:
    """Such a pelvis is all zeros, like a point that is missing, and has the thighs beside it."""
    if "hips" not in layout.marks or np.nan_to_num(points[:, layout.marks["hips"][0], :3]).any():
        return False
    return bool(norms(middle(tracks, "UpperLeg")).max() < NEAR_ORIGIN_M)


def _seen(place: str, tracks: Tracks) -> Tracks:
    shares = {name: float(np.mean(~np.isnan(track[:, 0]))) for name, track in tracks.items()}
    least = _GLIMPSED * max(shares.values())
    seen = {name: track for name, track in tracks.items() if shares[name] > least}
    if not all(name in seen for name in CORNERS[:2]) or not size_of(seen) > 0:
        raise FormatError(
            f"{place}: its shoulders or all its limbs are missing, as NaN, zeros or of low "
            "confidence; give a take in which the upper body is seen"
        )
    if not all(name in seen for name in CORNERS):
        seen = {name: track for name, track in seen.items() if name not in CORNERS[2:]}
    for name in LANDMARKS:  # what hangs from a limb that is not there has no place
        if name in seen and (above := carrier(name, LIMBS)) is not None and above not in seen:
            del seen[name]
    return seen


def _cleaned(place: str, tracks: Tracks, size: float, fps: float) -> tuple[Tracks, Tracks, float]:
    """Scaled, whole and smooth. Also how far those with long gaps are trusted, and the noise."""
    first = int(starts_in_a_tpose(tracks, size))
    tracks = {name: track[first:] / size for name, track in tracks.items()}
    noise = noise_of(tracks)
    noise_m = float(np.sqrt(np.mean(noise**2)))
    tracks = without_glitches(unswapped(tracks, fps, noise_m), fps, noise_m)
    tracks = _seen(place, without_strays(tracks, noise_m))
    trust = {name: trust_in(track, fps) for name, track in tracks.items() if np.isnan(track).any()}
    tracks = bridged(tracks, fps)
    return denoised(tracks, fps, noise) if noise_m else tracks, trust, noise_m


def turned(tracks: Tracks, turn: Floats) -> Tracks:
    matrix = quat.to_matrix(turn).T
    return {name: track @ matrix for name, track in tracks.items()}


def travel_of(tracks: Tracks, fps: float) -> Floats:
    """(frames, 3): what to add to points that are given from the hips, to stand them on y = 0."""
    shifts, travel = np.empty(tracks["leftFoot"].shape), np.zeros(1, TRAVEL)
    has = np.array([name in tracks for name in LANDMARKS])
    for block in blocks(len(shifts), _BLOCK_FRAMES):
        travel_frames(travel, has, stacked(tracks, block), 1 / fps, shifts[block])
    return smoothed(shifts, _ROUNDING_S * fps) if len(shifts) > 1 else shifts


def _grounded(tracks: Tracks, fps: float, noise_m: float, *, pinned: bool) -> Tracks:
    """With every limb, with its travel, and with feet that stay where they are put."""
    feet = [name for name in FEET if name in tracks]
    tracks = with_unseen_limbs(tracks)
    if pinned:
        shifts = travel_of(tracks, fps)
        tracks = {name: track + shifts for name, track in tracks.items()}
        noise_m = 2.0 * max(noise_m, _TRAVEL_NOISE_M)  # a foot has the other supports' errors too
    if noise_m:
        tracks |= {name: planted(tracks[name], fps, _STRAYS * noise_m) for name in feet}
    return tracks


def _solved(reading: Reading, tracks: Tracks, trust: Mapping[str, Floats], fps: float) -> Clip:
    rigs, frames = reading.rigs.copy(), len(tracks["leftUpperArm"])
    rigs["dt_s"], joints = 1 / fps, np.arange(rigs["joint"].max() + 1)
    rotations = np.empty((frames, len(joints), 4), dtype=np.float32)
    hips, back = np.empty((frames, 3)), quat.inverse(upright(reading.up))

    def solve(rows: slice | Ints) -> None:
        points = stacked(tracks, rows)
        trusted, turns = np.ones((len(points), COUNT)), np.empty((len(points), len(joints), 4))
        for name, own in trust.items():
            trusted[:, INDEX[name]] = own[rows]
        solve_frames(rigs, points, trusted, turns, at := np.empty((len(points), 3)))
        turns[:, 0] = quat.multiply(back, turns[:, 0])
        rotations[rows], hips[rows] = turns, at

    solve(np.zeros(round(_SETTLING_S * fps) + 1, dtype=np.int64))
    for block in blocks(frames, _BLOCK_FRAMES):
        solve(block)
    places = (quat.rotate(back, hips) * reading.size).astype(np.float32)
    return Clip(fps, joints, quat.continuous(rotations), joints[:1], places[:, None])
