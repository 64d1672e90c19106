"""Where a pusher stands, where its palm lands and the path that it takes. The solver does the rest.

Through the last of its approach the hand is moved only by a constant, so the edit keeps the
instant and the direction that `thrust` reads from it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.hand_shapes import angles_of
from jostle._body.mannequin.landmarks import mirror
from jostle._body.places import Place
from jostle._body.proxy.layout import CARRIER, HAND, SHIN, SIDE, THIGH, UPPER_ARM
from jostle._body.roles import SIDES, arm
from jostle._contact.duet.spheres import Spheres, bent, between, spheres_of
from jostle._contact.duet.stoop import stoop_of
from jostle._contact.editing.direction import Direction, Figure, Reach
from jostle._contact.editing.emphasis import Emphasis
from jostle._contact.editing.values import HAND_PADS
from jostle._contact.solver.edits import ANYWHERE
from jostle._contact.solver.tuning import Tuning
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import clip_from_poses
from jostle._core.easing import FPS, beneath, blurred, ease, frame_at, least_jerk
from jostle._core.errors import JostleError, arg
from jostle._core.series import interpolated, smoothed
from jostle._core.skeleton import Pose
from jostle._motion.actor.gestures.shoving import BESIDE_M, OPEN
from jostle._motion.puppet import Puppet, moved_whole, within
from jostle._motion.push.aim import MOST_RISE, landing, turned_from
from jostle._motion.push.common import size_of
from jostle._motion.solving import QUICK, figure_of, solved

_UP, _LEVEL = np.array([0.0, 1.0, 0.0]), np.array([1.0, 0.0, 1.0])
_CONTROL_M = 1.0  # published: the gap of the paper's unedited control
_PALM = HAND_PADS["palm"]
_WRIST = _PALM._replace(probes=())


# In arms, from the shoulder to the palm.
_EASY_DROP, _MOST_DROP = 0.35, 0.8
_NEAREST, _LONGEST_AT_CONTACT, _OUT_OF_REACH = 0.55, 0.86, 0.995
_APPROACH_S, _TRUE = 0.12, 0.01  # for so long, a stroke keeps this near to its line
_CLEAR, _MOST_BACK = 0.15, 0.45  # of a target that it has let go, and of giving way to one
_CALM_S = 0.04
_PRESSED_M = 0.003  # a palm that pushes flattens the flesh under it
_ROOM = 0.015  # of the pusher's height, between the two bodies
_SPLAY = 0.25  # fingers lean outward, which spares the wrist and the target's face
_LOWEST_HIPS = 0.5  # of their height when standing


@dataclass(frozen=True, eq=False)
class Meeting:
    """Two bodies' (frames, joints) poses on one clock, with the pusher already aimed."""

    pusher: Puppet
    action: Pose
    target: Puppet
    reaction: Pose
    side: str
    along: Floats
    """(3,): the way that the push goes."""
    touch_s: float
    """When the hand arrives."""
    start_s: float
    """When the reaction starts, like `end_s`."""
    end_s: float
    both: bool = False
    """The other hand pushes too."""
    aim: str | None = None

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.action.rotations)) / FPS

    @property
    def hand(self) -> int:
        """As a part of the proxy."""
        return HAND + SIDE * SIDES.index(self.side)

    @property
    def pace(self) -> float:
        return math.sqrt(size_of(self.pusher.body))

    @property
    def aimed(self) -> int:
        """The frame of the target at which the pusher aims: an early one has left by the touch."""
        return frame_at(min(self.touch_s, self.start_s))

    def joint(self, world: Pose, bone: str) -> Floats:
        return np.asarray(world.translations[:, self.pusher.roles[self.side + bone]])

    def at_touch(self, track: Floats) -> Floats:
        return interpolated(self.touch_s, self.times_s, track)


def apart(m: Meeting) -> Pose:
    """The pusher's own poses, a metre short of where its hand would meet the target's trunk."""
    world, depth_m = m.pusher.world(m.action), 0.07 * m.target.height_m
    spot = np.mean(_trunk(m), axis=0) - (depth_m + _CONTROL_M) * m.along
    return moved_whole(
        m.pusher.body, m.action, 0.0, (spot - m.at_touch(m.joint(world, "Hand"))) * _LEVEL
    )


def in_contact(m: Meeting) -> Pose:
    """The pusher's poses, placed and solved."""
    t, world, hand = m.times_s, m.pusher.world(m.action), m.hand
    own, target = figure_of(m.pusher.body, m.action), figure_of(m.target.body, m.reaction)
    palm, radius_m = own.pad_m(hand, _PALM)
    shoulder, touch = m.joint(world, "UpperArm"), frame_at(m.touch_s)
    ours, theirs = _spheres(own), _spheres(target)
    spots = {}
    for side, place in _landing(m, world, target, ours.arm_m).items():
        skin, normals = place.posed(target.pose)
        normals = turned_from(m.along, normals)
        spots[side] = skin * target.height_m + (radius_m - _PRESSED_M) * normals, normals
    on_skin = spots[m.side][0]
    # An early target has usually left by the touch, but a flailing one may have come nearer.
    met = min(m.aimed, touch, key=lambda frame: float(on_skin[frame] @ m.along))

    is_down = (t > m.touch_s - 0.3 * m.pace) & (t < m.end_s + 0.3 * m.pace)
    drop_m = max(shoulder[touch, 1] - on_skin[met, 1] - _EASY_DROP * ours.arm_m, 0.0)
    bends, move_m = stoop_of(ours, drop_m * is_down, FPS)
    ours, extent = bent(ours, bends, move_m), m.at_touch(palm - shoulder)
    lowered = ours.slots[:, CARRIER[hand - 2]] - shoulder
    shift, crowded_m = _stand(
        m, ours, theirs, on_skin[met] - m.at_touch(shoulder + lowered), extent
    )
    pose, moved = moved_whole(m.pusher.body, m.action, 0.0, shift), lowered + shift
    # It holds back from a target that has not gone.
    folded_m = _NEAREST * ours.arm_m - (on_skin - shoulder - moved) @ m.along
    needed_m = np.clip(np.maximum(crowded_m, folded_m), 0.0, _MOST_BACK * ours.arm_m)
    back_m = -beneath(-needed_m, 0.25 * m.pace)
    back_m *= ease(t, m.touch_s - 0.1, m.touch_s + 0.1) - ease(t, m.end_s + 0.4, m.end_s + 1.2)
    move_m, moved = move_m - np.outer(back_m, m.along), moved - np.outer(back_m, m.along)

    # A palm is first laid on the target at leisure, so that the stroke ends where it can lie.
    hands, still = [replace(m, side=side) for side in spots], np.full(3, touch)
    laying = [_laying(each, *(track[met] for track in spots[each.side])) for each in hands]
    laid = _solved(
        m, pose[still], m.reaction[np.full(3, met)], (bends[still], move_m[still]), laying
    )
    lies = figure_of(m.pusher.body, laid[-1:])
    reaches = [_reach(each, world, moved, lies, met, *spots[each.side]) for each in hands]

    # A stroke that is turned aside would read as another angle, so it may graze a beard instead.
    approach = slice(max(touch - frame_at(_APPROACH_S * m.pace), 0), touch - 1)
    goal = reaches[list(spots).index(m.side)].goal_m
    for firmness in (1.0, 0.15, 0.02):
        tuning = QUICK._replace(clearance_weight=firmness * QUICK.clearance_weight)
        result = _solved(m, pose, m.reaction, (bends, move_m), reaches, tuning)
        off = m.joint(m.pusher.world(result[approach]), "Hand") - goal[approach]
        if np.ptp(off @ np.cross(_UP, m.along)) < _TRUE * ours.arm_m:
            break
    return _calmed(m, pose, result)


def _calmed(m: Meeting, own: Pose, edited: Pose) -> Pose:
    """Once the push is over, an arm slips round a target that walks into it, and does not snap."""
    arms = [m.pusher.roles[role] for side in SIDES for role in arm(side)[1:]]
    turns, over_s = edited.rotations.copy(), max(m.end_s, m.touch_s) + 0.25 * m.pace
    edits = quat.to_rotvec(quat.multiply(quat.inverse(own.rotations[:, arms]), turns[:, arms]))
    share = ease(m.times_s, over_s, over_s + 0.15 * m.pace)[:, None, None]
    edits += share * (smoothed(edits, _CALM_S * m.pace * FPS) - edits)
    turns[:, arms] = quat.multiply(own.rotations[:, arms], quat.from_rotvec(edits))
    return Pose(edited.translations, turns)


def _laying(m: Meeting, spot: Floats, normal: Floats) -> Reach:
    upright = quat.unit(_UP + _SPLAY * mirror(m.side)[0] * np.cross(_UP, m.along))
    one = np.ones((3, 1))
    return Reach(m.hand, _PALM, one * spot, one[:, 0], one[:, 0], one * -normal, one * upright)


def _reach(
    m: Meeting, world: Pose, moved: Floats, lies: Figure, met: int, on_skin: Floats, normals: Floats
) -> Reach:
    """One hand's path, to where it `lies` on the skin of the frame in which that is `met`."""
    shoulder, wrist = m.joint(world, "UpperArm"), m.joint(world, "Hand")
    slopes = quat.between(normals[met], normals)
    on_skin = on_skin + quat.rotate(slopes, lies.pad_m(m.hand, _WRIST)[0] - on_skin[met])
    stroke = on_skin[met] + wrist - m.at_touch(wrist)
    goal, following, share = _path(m, shoulder + moved, wrist + moved, stroke, on_skin)
    turns = quat.slerp(quat.identity(len(share)), slopes, following)
    palm, along = (quat.rotate(turns, lies.way(m.hand, way)) for way in (_PALM.way, (1, 0, 0)))
    return Reach(m.hand, _WRIST, goal, least_jerk(4.0 * share), share, palm, along)


def _solved(
    m: Meeting,
    pose: Pose,
    reaction: Pose,
    stoop: tuple[Floats, Floats],
    reaches: Sequence[Reach],
    tuning: Tuning = QUICK,
) -> Pose:
    """The pusher's poses with its hands directed, and open."""
    direction = Direction([figure_of(m.pusher.body, pose)], 0)
    emphasis = Emphasis(len(pose.rotations))
    for reach in reaches:
        direction.reach(reach)
        direction.shape((reach.part - HAND) // SIDE, angles_of(OPEN), reach.turning, firm=False)
    for part in range(THIGH, HAND + SIDE + 1):  # what passes near the target is not meant to
        emphasis.ease((0, part, ANYWHERE), 0.0, 1.0)
    cast = (m.pusher.body, pose), (m.target.body, reaction)
    return solved(cast, direction, emphasis, tuning, stoop)


def _spheres(figure: Figure) -> Spheres:
    clip = clip_from_poses(figure.fit.body.skeleton, figure.local, FPS)
    return spheres_of(figure.fit, clip, np.arange(clip.frames))


def _trunk(m: Meeting) -> tuple[Floats, Floats]:
    """The target's, where the pusher aims: between the hips, and between the shoulders."""
    at = m.target.world(m.reaction[m.aimed]).translations
    hips, shoulders = (
        at[[m.target.roles[side + bone] for side in SIDES]].mean(axis=0)
        for bone in ("UpperLeg", "UpperArm")
    )
    return hips, shoulders


def _landing(m: Meeting, world: Pose, target: Figure, arm_m: float) -> dict[str, Place]:
    hip_y, shoulder_y = (m.at_touch(m.joint(world, bone))[1] for bone in ("UpperLeg", "UpperArm"))
    pose, highest_m = target.pose[m.aimed], shoulder_y + MOST_RISE * arm_m
    apart_m = 2.0 * BESIDE_M * m.pace**2 * m.both
    places = landing(
        target.atlas, pose, m.along, m.side, aim=m.aim, apart_m=apart_m, highest_m=highest_m
    )
    height_m = places[m.side].posed(pose)[0][1] * target.height_m
    stoop_m = max(hip_y - _LOWEST_HIPS * m.pusher.at("leftUpperLeg")[1], 0.0)
    if shoulder_y - height_m - stoop_m > _MOST_DROP * arm_m or height_m > highest_m + 0.4 * arm_m:
        raise JostleError(
            f"{m.pusher.body.name}: its hand cannot reach the {m.aim or 'trunk'} of "
            f"{m.target.body.name}, {height_m:.2f} m above the floor; use bodies nearer in size, "
            f"or give {'another ' + arg('aim') if m.aim else arg('contact', False)}"
        )
    return places


def _stand(
    m: Meeting, ours: Spheres, theirs: Spheres, to_spot: Floats, extent: Floats
) -> tuple[Floats, Floats]:
    """How far it is moved, and (frames,) how far it is then in the way of the target's arms.

    It stands where its own stroke lands; or nearer for a place that is high or low, or further off
    for its bulk if its arm allows. Both ways are from the shoulder.
    """
    t, ahead_m = m.times_s, float(extent @ m.along)
    aside = extent * _LEVEL - ahead_m * m.along
    spare = (_LONGEST_AT_CONTACT * ours.arm_m) ** 2 - aside @ aside - to_spot[1] ** 2
    most_m = math.sqrt(max(spare, (_NEAREST * ours.arm_m) ** 2))
    shift = to_spot * _LEVEL - aside - min(ahead_m, most_m) * m.along
    near = slice(frame_at(m.touch_s), frame_at(max(m.end_s, m.touch_s) + 0.8 * m.pace))
    ways, gaps = between(replace(ours, centres=ours.centres + shift), theirs, near)
    crowding_m = (_ROOM * ours.height_m - gaps) / np.maximum(-ways @ m.along, 0.5)
    bulk_m = crowding_m[:12, ours.parts < UPPER_ARM][..., theirs.parts < UPPER_ARM].max()
    off_m = max(min(bulk_m, most_m - ahead_m), 0.0)
    flung_m = np.zeros(len(t))
    flung_m[near] = crowding_m[:, ours.parts < SHIN][..., theirs.parts >= UPPER_ARM].max(
        axis=(1, 2)
    )
    return shift - off_m * m.along, flung_m - off_m


def _path(
    m: Meeting,
    shoulder: Floats,
    unedited: Floats,
    stroke: Floats,
    on_skin: Floats,
) -> tuple[Floats, Floats, Floats]:
    """The wrist eased onto the target, kept there while that is in reach, and eased back to its own
    path. With it go two (frames,) shares: how far it follows the skin, and how far it is edited."""
    t, pace, arm_m = m.times_s, m.pace, m.pusher.arm_m(m.side)
    needed_m = float(np.linalg.norm(m.at_touch(stroke - shoulder)))
    reach_m = max(_OUT_OF_REACH * arm_m, needed_m + 0.08 * arm_m)
    is_far = np.linalg.norm(on_skin - shoulder, axis=1) > reach_m
    is_over = is_far & (t > m.touch_s + 0.12 * pace) | (t > max(m.end_s, m.touch_s) + 0.25 * pace)
    release_s = float(t[is_over][0]) if is_over.any() else float(t[-1])

    goal, held = (shoulder + within(each - shoulder, reach_m, 0.035) for each in (stroke, on_skin))
    # The hand goes after a target that has left early, but does not snatch, and lets a far one go.
    lead = np.linalg.norm(m.at_touch(on_skin - stroke)) / arm_m
    catching_s = 0.14 * pace + min(max(m.touch_s - m.start_s, 0.0), 0.15)
    chase = least_jerk((1.0 - lead) / 0.5) * least_jerk((t - m.touch_s) / catching_s)
    goal += chase[:, None] * (held - goal)
    goal += ease(t, release_s, release_s + 0.4 * pace)[:, None] * (unedited - goal)
    # Its own stroke would carry on into a target that has not gone, and whose arms swing.
    gone = ease(t, release_s, release_s + 0.2 * pace)
    beside = np.linalg.norm(np.cross(goal - on_skin, m.along), axis=1) / arm_m
    depth_m = np.maximum((goal - on_skin) @ m.along + _CLEAR * arm_m * gone, 0.0)
    depth_m *= (t >= m.touch_s) * least_jerk((0.9 - beside) / 0.4)
    calm_m = blurred(np.minimum(depth_m, _MOST_BACK * arm_m), 0.4 * pace)
    goal -= np.outer(depth_m + gone * (calm_m - depth_m), m.along)

    through = (depth_m > 0.0) & (t < release_s + 1.0 * pace)
    free_s = float(t[through].max(initial=release_s + 0.1 * pace))
    share = ease(t, m.touch_s - 0.7 * pace, m.touch_s - 0.14 * pace)
    share -= ease(t, free_s, free_s + 0.4 * pace)
    following = chase * (1.0 - ease(t, release_s, release_s + 0.2 * pace))
    return unedited + share[:, None] * (goal - unedited), following, share
