"""An arm through time: hanging, travelling clear of the body, and riding on what it touches."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import FINGERS, SIDES, arm, finger
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import FPS, blurred, during, ease, frame_at, pulse
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.builtin.arm_placement import Grip, Limb, cleared, limb_of, settle
from jostle._motion.builtin.idle import IdlePosture
from jostle._motion.posture import ARM, AT_EASE, GIVE, LEAST, MOST, change, with_arm, wrist_of
from jostle._motion.puppet import Puppet, with_wrist

# In body heights.
_HANGING_GAP = 0.015
_TRAVEL_GAP = 0.008
_WORST_MISS = 0.004
_ARC = 0.035

_ELBOW = np.array([0.5, -0.35, -0.8])  # where a left one points while its hand is busy
_CHECKED_SHARES = np.array([0.18, 0.33, 0.5, 0.68])
# The elbow and shoulder lead; the wrist and then the fingers follow.
_LAGS = change(elbow=-0.06, pronate=0.04, flex=0.1, deviate=0.1, knuckle=0.12, curl=0.16)


@dataclass(frozen=True, eq=False)
class Visit:
    """A hand leaves the side, stays somewhere on the body, and goes back."""

    grip: Grip
    leave_s: float
    hold_s: tuple[float, float]
    back_s: float
    detour: Floats
    """Added to the angles half way there and half way back, to make the path an arc."""


def hanging(
    body: Character, pose: Pose, idle_posture: IdlePosture
) -> tuple[Pose, dict[str, Limb], dict[str, Floats]]:
    """Both arms hanging from a moving trunk: the poses, and each side's skin and angles."""
    limbs = {side: limb_of(body, side) for side in SIDES}
    down = cleared(limbs["left"], pose[0], AT_EASE, _HANGING_GAP)
    still = np.zeros(len(pose.rotations))
    # They hang plumb, a moment late, and give way to a hip that comes out.
    plumb = blurred(0.8 * (idle_posture.bow + idle_posture.tip) + still, 0.5)
    angles: dict[str, Floats] = {}
    for side in SIDES:
        hip = mirror(side)[0] * idle_posture.weight + still
        angles[side] = down + change(swing=plumb, spread=2.6 * hip + 1.6 * hip**2)
        pose = with_arm(body, pose, side, angles[side])
    return pose, limbs, angles


def held(limb: Limb, pose: Pose, visit: Visit) -> Floats:
    """(angles,) as the hand arrives. Raises JostleError if it cannot."""
    angles, miss = settle(limb, pose[frame_at(visit.hold_s[0])], visit.grip)
    if miss > _WORST_MISS:
        raise JostleError(
            f"{limb.body.name}: this body's {limb.side} hand cannot reach its place; "
            "lengthen its arms, or lessen its belly, girth, shoulders or head"
        )
    return angles


def perform(
    limb: Limb,
    pose: Pose,
    down: Floats,
    visit: Visit,
    arrival: Floats | None = None,
    play: Floats | float = 0.0,
) -> Pose:
    """The poses with one arm's visit, from (frames, angles) `down`.

    `arrival` is what `held` gives, and (frames, angles) `play` is added to it, as for a pat.
    """
    times = np.arange(len(down)) / FPS
    arrival = held(limb, pose, visit) if arrival is None else arrival
    there = riding(limb, pose, visit, arrival) + play
    trips = ((visit.leave_s, visit.hold_s[0]), (visit.hold_s[1], visit.back_s))
    going, coming = (ease(times, *trip)[:, None] for trip in trips)
    share = going - coming
    arc = 4.0 * share * (1.0 - share)
    onward = np.where(coming > 0.0, -1.0, 1.0)
    angles: Floats = down + (share - onward * _LAGS * arc) * (there - down)
    angles += arc * visit.detour
    # It gathers itself before it goes, and swings on a little when it has dropped.
    angles += (
        change(swing=-2.0, elbow=-2.5)
        * pulse(times, trips[0][0] - 0.3, trips[0][0] + 0.25)[:, None]
    )
    angles += (
        change(swing=-2.5, elbow=-3.5)
        * pulse(times, visit.back_s - 0.35, visit.back_s + 0.35)[:, None]
    )
    angles = np.clip(angles, LEAST, MOST)

    for start, end in trips:
        checks = start + (end - start) * _CHECKED_SHARES
        reaches = np.minimum(0.35, np.minimum(_CHECKED_SHARES, 1 - _CHECKED_SHARES)) * (end - start)
        gaps = _TRAVEL_GAP * np.minimum(6.0 * (1.0 - np.interp(checks, times, share[:, 0])), 1.0)
        angles = _steered(limb, pose, angles, zip(checks, reaches, gaps, strict=True))
    return with_arm(limb.body, pose, limb.side, angles)


def swinging(limb: Limb, pose: Pose, angles: Floats) -> Floats:
    """(frames, angles) of a hanging arm, moved out wherever a thigh would meet its hand."""
    checks = np.arange(0.5, len(angles) / FPS - 0.5, 0.2)
    return _steered(limb, pose, angles, ((time, 0.5, _TRAVEL_GAP) for time in checks))


def _steered(
    limb: Limb, pose: Pose, angles: Floats, checks: Iterable[tuple[float, float, float]]
) -> Floats:
    """(frames, angles) cleared of the body. A check is a time, how long before and after it the
    path may bend, and the gap to leave."""
    times = np.arange(len(angles)) / FPS
    for time, reach_s, gap in checks:
        frame = frame_at(time)
        push = cleared(limb, pose[frame], angles[frame], gap) - angles[frame]
        angles = angles + np.outer(pulse(times, time - reach_s, time + reach_s), push)
    return angles


def riding(limb: Limb, pose: Pose, visit: Visit, arrival: Floats) -> Floats:
    """(frames, angles) that keep the hand still on the skin under it while the body moves."""
    body, wrist = limb.body, wrist_of(limb.body, limb.side)
    times = np.arange(len(pose.rotations)) / FPS
    first = frame_at(visit.hold_s[0])
    height = humanoid_of(body).height_m
    marks = 0.05 * height * np.vstack([np.zeros(3), np.diag(mirror(limb.side))])
    mesh, spot = limb.mesh, visit.grip.spot
    bones, shares = mesh.bind_joints[mesh.bones[spot]], mesh.weights[spot]

    def hand(world: Pose) -> Floats:
        placed = world.translations[:, wrist, None] + quat.rotate(
            world.rotations[:, wrist, None], marks
        )
        return np.asarray(placed.reshape(len(placed), -1))

    def world_at(poses: Pose, angles: Floats) -> Pose:
        return forward_kinematics(body.skeleton, with_arm(body, poses, limb.side, angles))

    nudges = np.vstack([0.0 * GIVE, 0.01 * np.diag(GIVE)[ARM]])
    probes = world_at(pose[first], arrival + nudges)
    slopes = (hand(probes)[1:] - hand(probes)[0]).T
    inverse = np.linalg.solve(
        slopes.T @ slopes + (1e-6 * height) ** 2 * np.eye(slopes.shape[1]), slopes.T
    )
    own = quat.rotate(
        quat.inverse(probes.rotations[0, bones, None]),
        hand(probes)[0].reshape(-1, 3) - probes.translations[0, bones, None],
    )
    grip = during(times, *visit.hold_s, 0.4)
    frames = np.flatnonzero(grip > 0.0)[::4]
    angles = np.tile(arrival, (len(frames), 1))
    for _ in range(3):
        world = world_at(pose[frames], angles)
        carried = world.translations[:, bones, None] + quat.rotate(
            world.rotations[:, bones, None], own
        )
        wanted = np.einsum("b,fbmx->fmx", shares, carried).reshape(len(frames), -1)
        angles += (wanted - hand(world)) @ inverse.T @ nudges[1:]
    drift = [blurred(np.interp(times, times[frames], track), 0.1) for track in (angles - arrival).T]
    return np.asarray(arrival + grip[:, None] * np.transpose(drift))


def reaching(
    puppet: Puppet, pose: Pose, side: str, wrist: Pose, fingers: Floats, share: Floats, out: Floats
) -> Pose:
    """The poses with a hand a (frames,) share of the way to a moving wrist, as `with_wrist` takes
    it, and to the fingers of (joints, 4) rotations. It comes and goes along the direction `out`."""
    world, part = puppet.world(pose), share[:, None]
    shoulder, elbow, hand = (world.translations[:, puppet.roles[role]] for role in arm(side)[1:])
    arc = _ARC * puppet.height_m * 4.0 * part * (1.0 - part) * out
    place = hand + part * (wrist.translations - hand) + arc
    # On its way it stays short of the arm's full length, or the elbow would lock.
    near, far = (np.linalg.norm(at - shoulder, axis=1) for at in (hand, wrist.translations))
    far = np.minimum(far, (0.98 - 0.1 * (1.0 - share) ** 0.5) * puppet.arm_m(side))
    spans = np.minimum(np.linalg.norm(place - shoulder, axis=1), near + share * (far - near))
    place = shoulder + quat.unit(place - shoulder) * spans[:, None]
    pole = quat.unit(elbow - 0.5 * (shoulder + hand)) * (1.0 - part) + part * _ELBOW * mirror(side)
    turn = quat.slerp(puppet.turn_of(world, f"{side}Hand"), wrist.rotations, share)
    pose = with_wrist(puppet, pose, side, place, pole, turn)
    own = [puppet.roles[role] for name in FINGERS for role in finger(side, name)]
    pose.rotations[:, own] = quat.slerp(pose.rotations[:, own], fingers[own], part)
    return pose


def laid(
    puppet: Puppet, pose: Pose, side: str, there: Pose, role: str, share: Floats, out: ArrayLike
) -> Pose:
    """As `reaching`, to where one pose has the hand on a bone. `out` is for a left hand, and
    turns with the bone from the T-pose."""
    then, world, bone = puppet.world(there), puppet.world(pose), puppet.roles[role]
    since = quat.multiply(world.rotations[:, bone], quat.inverse(then.rotations[bone]))
    offset = then.translations[puppet.roles[f"{side}Hand"]] - then.translations[bone]
    wrist = Pose(
        world.translations[:, bone] + quat.rotate(since, offset),
        quat.multiply(since, puppet.turn_of(then, f"{side}Hand")),
    )
    way = quat.rotate(puppet.turn_of(world, role), mirror(side) * np.asarray(out))
    return reaching(puppet, pose, side, wrist, there.rotations, share, way)
