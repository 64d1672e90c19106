"""Clips played in the midst of acting: timed, stepped into, and blended with the feet held.

A clip is never faded while it runs at speed, which would drag its feet. It gathers speed from its
first pose and loses it into its last, and the feet are on that pose's footprints as it fades.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.grounding import grounded
from jostle._body.parts import Part
from jostle._body.roles import SIDES, SPINE, leg
from jostle._contact.clip_solve import keep_contacts
from jostle._contact.pairing import pair, same_rig
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import cut, poses, sample
from jostle._core.easing import FPS, during, frame_at, least_jerk
from jostle._core.errors import JostleError, warn
from jostle._core.joint_tracks import relative
from jostle._core.skeleton import Pose, lineage, subtree
from jostle._io.performer import as_performer
from jostle._motion.acting.cues import Splice
from jostle._motion.acting.plan import LEFTWARD, BodyDimensions, Footfall, Footprint, Plan, between
from jostle._motion.acting.turning_steps import shuffle, tidy, time_for
from jostle._motion.feet import Tread, placed
from jostle._motion.puppet import Puppet, moved_whole, with_ankle
from jostle._motion.solving import solved

_X, _Y, _Z = np.eye(3)
_GATHERING_S = 0.24
_FADE_S, _RISING_S = 0.45, 1.1
_FASTEST = 1.35  # a clip is hurried this much to meet its key, and after that its start is cut
_UPRIGHT = 0.62  # of the pelvis's standing height


@dataclass(frozen=True, eq=False)
class SplicedClip:
    cue: Splice
    puppet: Puppet
    span_s: tuple[float, float]
    """In which the clip moves."""
    pose: Pose
    """(frames, joints), on the character, for the frames of that span."""
    fades_s: tuple[float, float, float, float]
    """It comes in between the first two, and goes out between the others."""


def played(character: Character, puppet: Puppet, cue: Splice, by_s: float) -> SplicedClip:
    """The clip on the character and on the scene's clock, ending by a time, but not yet placed."""
    name = clip_name(cue.source, cue.clip)
    source = cue.source if cue.placed else as_performer(cue.source, name)
    whole = source.clips[name]
    first_s, last_s = cue.span_s[0], min(cue.span_s[1] or math.inf, whole.duration_s)
    _check(character, cue, first_s, last_s)
    lead_s, speed = 0.0 if cue.placed else 0.55 * _FADE_S + 0.5 * _GATHERING_S, 1.0
    start_s = cue.start_s + lead_s
    if cue.key_s is not None and cue.resolve_s is not None:
        room_s = max(cue.resolve_s - start_s, _GATHERING_S)
        if not cue.placed:
            speed = min(max((cue.key_s - first_s) / room_s, 1.0), _FASTEST)
            first_s = max(first_s, cue.key_s - speed * room_s)
        start_s = cue.resolve_s - (cue.key_s - first_s) / speed
    end_s = min(start_s + (last_s - first_s) / speed, cue.end_s or math.inf, by_s)
    end_s = max(end_s, start_s + _GATHERING_S)
    # A placed clip keeps its own speed throughout, and gathers it beforehand.
    extra_s = 0.5 * _GATHERING_S * cue.placed
    span_s = start_s - extra_s - 0.5 * _GATHERING_S, end_s + extra_s + 0.5 * _GATHERING_S
    t = np.arange(math.floor(span_s[0] * FPS), math.ceil(span_s[1] * FPS) + 1) / FPS
    eased = _rounded(t - start_s + extra_s) - _rounded(t - end_s - extra_s) - extra_s
    clock = first_s + speed * eased
    if cue.placed:
        clip = sample(whole, clock, FPS)
    else:
        from_s = math.floor(first_s * whole.fps) / whole.fps
        whole, floor_m = grounded(source, whole)
        take = cut(replace(whole, travel_m=None), from_s, float(clock[-1]) + 1.0 / whole.fps)
        pairing = pair(source, take, character, floor_m, skins=True)
        clip = sample(keep_contacts([pairing])[0], clock - from_s, FPS)
    pose = poses(character.skeleton, clip)
    fade_in, fade_out = (_FADE_S if _is_upright(puppet, pose[i]) else _RISING_S for i in (0, -1))
    came_s, left_s = start_s + 0.08 * (not cue.placed), end_s - 0.08 * (not cue.placed)
    fades_s = came_s - fade_in, came_s, left_s, left_s + 1.2 * fade_out
    return SplicedClip(cue, puppet, (float(t[0]), float(t[-1])), pose, fades_s)


def step_into(plan: Plan, clip: SplicedClip, until_s: float) -> SplicedClip:
    """The clip in its place, with the plan's feet led to its first pose and on from its last.

    One that ends off its feet stays down until the feet are wanted."""
    build, puppet, fades_s = plan.build, clip.puppet, clip.fades_s
    if not clip.cue.placed:
        feet = _prints(build, puppet, clip.pose, plan.stand.yaw)[0]
        turn = plan.stand.yaw - between(feet["left"], feet["right"]).yaw
        spun = {side: foot.place * Footprint(0j, turn).ahead for side, foot in feet.items()}
        # The foot that is further back stays where it is, so that one step makes the stance.
        kept = min(SIDES, key=lambda side: (spun[side] / plan.stand.ahead).real)
        shift = build.point(plan.foot(kept).place - spun[kept])
        clip = replace(clip, pose=moved_whole(puppet.body, clip.pose, math.degrees(turn), shift))
    first, last = _prints(build, puppet, clip.pose, plan.stand.yaw)
    ready_s = fades_s[1] - 0.12
    if fades_s[1] <= 0.5 * _FADE_S and not plan.falls:
        plan.first, fades_s = first, (-2.0, -1.0, *fades_s[2:])
    else:
        shuffle(plan, first, ready_s - 0.8 * time_for(plan, first), ready_s)
        if not clip.cue.placed and clip.cue.resolve_s is None:
            clip = _delayed(clip, min(plan.free_s - ready_s, until_s - fades_s[2]))
            fades_s = clip.fades_s
    middle_s = max((clip.span_s[0] + clip.span_s[1]) / 2, plan.free_s)
    if not _is_upright(puppet, clip.pose[-1]):
        rise_s = max(min(until_s - _RISING_S, plan.t[-1] + 1.0), fades_s[2])
        if rise_s < plan.t[-1]:
            warn(
                f"{clip.cue.source.name}: its clip ends off its feet, and is only blended back to "
                f"standing at {rise_s:.1f} s; use one that gets up again"
            )
        fades_s = (*fades_s[:2], rise_s, rise_s + _RISING_S)
    free_s = fades_s[2] + 0.6 * (fades_s[3] - fades_s[2])
    for side in SIDES:
        plan.falls.append(Footfall(side, middle_s - 0.1, middle_s + 0.1, last[side], unseen=True))
        plan.falls.append(Footfall(side, free_s - 0.1, free_s, last[side], unseen=True))
    tidy(plan, free_s, until_s)
    return replace(clip, fades_s=fades_s)


def _delayed(clip: SplicedClip, by_s: float) -> SplicedClip:
    """A clip with no instant to meet waits for feet that have only just come free."""
    late_s = max(frame_at(by_s), 0) / FPS
    (first_s, last_s), (a, b, c, d) = np.add(clip.span_s, late_s), np.add(clip.fades_s, late_s)
    return replace(clip, span_s=(first_s, last_s), fades_s=(a, b, c, d))


def spliced(pose: Pose, clip: SplicedClip) -> Pose:
    """(frames, joints) poses from time 0, with a clip blended in."""
    puppet, (a, b, c, d), t = clip.puppet, clip.fades_s, np.arange(len(pose.rotations)) / FPS
    weights = least_jerk((t - a) / (b - a)) * (1.0 - least_jerk((t - c) / (d - c)))
    rows = np.flatnonzero(weights > 0.0)
    own = np.clip(rows - round(clip.span_s[0] * FPS), 0, len(clip.pose.rotations) - 1)
    ours, theirs = pose[rows], _hung_from_tpose(puppet, clip.pose[own])
    mixed = mix(ours, theirs, weights[rows, None] * _taken(puppet, clip.cue))
    fading = np.flatnonzero(weights[rows] < 1.0)
    if not clip.cue.upper_only and len(fading):
        held = _feet_held(
            puppet, mixed[fading], ours[fading], theirs[fading], weights[rows][fading]
        )
        mixed = with_rows(mixed, fading, held)
    return with_rows(pose, rows, mixed)


def untangled(character: Character, pose: Pose, clip: SplicedClip) -> Pose:
    """The poses with the arms solved again where a clip fades, since a blend of two sound poses
    can put a hand through a thigh."""
    t, (a, b, c, d) = np.arange(len(pose.rotations)) / FPS, clip.fades_s
    joints = ~lower_body(clip.puppet) & _taken(clip.puppet, replace(clip.cue, placed=False))
    for weights in (during(t, a + 0.1, b - 0.15, 0.15), during(t, c + 0.15, d - 0.1, 0.15)):
        if len(rows := np.flatnonzero(weights > 0.0)) > 2:
            again = solved([(character, pose[rows])])
            pose = with_rows(pose, rows, mix(pose[rows], again, np.outer(weights[rows], joints)))
    return pose


def mix(a: Pose, b: Pose, shares: Floats) -> Pose:
    """From one to the other, by shares with the poses' leading axes."""
    moved = a.translations + shares[..., None] * (b.translations - a.translations)
    turned = np.where(
        shares[..., None] < 1.0, quat.slerp(a.rotations, b.rotations, shares), b.rotations
    )
    return Pose(moved, turned)


def with_rows(pose: Pose, rows: Ints, new: Pose) -> Pose:
    translations, rotations = pose.translations.copy(), pose.rotations.copy()
    translations[rows], rotations[rows] = new.translations, new.rotations
    return Pose(translations, rotations)


def lower_body(puppet: Puppet) -> Bools:
    """(joints,): the legs, and all that they hang from."""
    skeleton = puppet.body.skeleton
    lower = np.zeros(len(skeleton), dtype=bool)
    for thigh in (puppet.roles[f"{side}UpperLeg"] for side in SIDES):
        lower |= subtree(skeleton, thigh)
        lower[lineage(skeleton, thigh)] = True
    return lower


def _check(character: Character, cue: Splice, first_s: float, last_s: float) -> None:
    name = cue.source.name
    humanoid_of(cue.source)
    if not 0.0 <= first_s <= last_s:
        raise JostleError(
            f"{name}: its clip cannot be played from {first_s:g} s; "
            f"give a start from 0 to {last_s:.2f} s"
        )
    if cue.key_s is not None and not first_s <= cue.key_s <= last_s:
        raise JostleError(
            f"{name}: the key instant {cue.key_s:g} s is not in the part that is played; "
            f"give one from {first_s:.2f} to {last_s:.2f} s"
        )
    if cue.placed and not same_rig(cue.source, character):
        raise JostleError(
            f"{name}: its clip is not on the skeleton of {character.name}, so it cannot be "
            "played as it is; retarget it first"
        )


def _rounded(times_s: Floats) -> Floats:
    """A clock that stands at 0 and then runs, gathering speed around time 0."""
    share = np.clip(times_s / _GATHERING_S + 0.5, 0.0, 1.0)
    gathering = _GATHERING_S * share**3 * (1.0 - 0.5 * share)
    return np.asarray(np.where(share < 1.0, gathering, times_s))


def _is_upright(puppet: Puppet, pose: Pose) -> bool:
    thigh = puppet.roles["leftUpperLeg"]
    return bool(puppet.world(pose).translations[thigh, 1] > _UPRIGHT * puppet.at("leftUpperLeg")[1])


def _prints(
    build: BodyDimensions, puppet: Puppet, pose: Pose, near: float
) -> list[dict[str, Footprint]]:
    """Under the first and the last pose, with yaws counted on from `near`."""
    world, ends = puppet.world(pose), []
    across = quat.rotate(puppet.turn_of(world, "hips"), _X)
    yaws = np.unwrap(np.append(near, np.arctan2(-across[:, 2], across[:, 0])))[1:]
    for frame in (0, -1):
        at, feet = world[frame], {}
        pelvis = Footprint(build.place(at.translations[puppet.roles["hips"]]), float(yaws[frame]))
        for side in SIDES:
            x, z = quat.rotate(puppet.turn_of(at, f"{side}Foot"), [_X, _Z])
            flat = placed(build.sole, side, Tread(turn_deg=math.degrees(pelvis.yaw)))[0]
            usual = quat.rotate(flat.rotations, _X)
            turn = math.atan2(np.cross(usual, x)[1], usual[0] * x[0] + usual[2] * x[2])
            yaw = pelvis.yaw + min(max(turn, -1.0), 1.0)
            pitch_deg = math.degrees(math.asin(min(max(-z[1], -1.0), 1.0)))
            rolled, _ = placed(
                build.sole, side, Tread(pitch_deg=pitch_deg, turn_deg=math.degrees(yaw))
            )
            ankle = at.translations[puppet.roles[f"{side}Foot"]]
            feet[side] = Footprint(
                build.place(ankle - rolled.translations + flat.translations), yaw
            )
        if not _is_upright(puppet, pose[frame]):
            feet = {side: pelvis.moved(0.0, LEFTWARD[side] * build.stance) for side in SIDES}
        ends.append(feet)
    return ends


def _hung_from_tpose(puppet: Puppet, pose: Pose) -> Pose:
    """The same in the world, with all of its travel on the hips, as the acted poses have it."""
    hips, tpose = puppet.roles["hips"], humanoid_of(puppet.body).tpose
    above, world = lineage(puppet.body.skeleton, hips)[1:], puppet.world(pose)
    if not above:
        return pose
    own = relative(
        puppet.tpose[above[0]], Pose(world.translations[:, hips], world.rotations[:, hips])
    )
    translations, rotations = pose.translations.copy(), pose.rotations.copy()
    translations[:, above], rotations[:, above] = tpose.translations[above], tpose.rotations[above]
    translations[:, hips], rotations[:, hips] = own.translations, own.rotations
    return Pose(translations, rotations)


def _taken(puppet: Puppet, cue: Splice) -> Bools:
    """(joints,): those that the clip drives. The face goes on acting, unless the clip is placed."""
    head = puppet.roles[SPINE[-1]]
    face = subtree(puppet.body.skeleton, head) & (not cue.placed)
    face[head] = False
    body = subtree(puppet.body.skeleton, lineage(puppet.body.skeleton, head)[-1])
    return body & ~face & ~(lower_body(puppet) & cue.upper_only)


def _feet_held(puppet: Puppet, mixed: Pose, ours: Pose, theirs: Pose, shares: Floats) -> Pose:
    """Blended joints swing a foot about; this takes it straight from one pose's to the other's."""
    now, ends = puppet.world(mixed), (puppet.world(ours), puppet.world(theirs))
    goal = mix(*ends, shares[:, None])
    for side in SIDES:
        hip, foot = (puppet.roles[role] for role in leg(side)[:3:2])
        lows = [_lowest_m(puppet, world, side) for world in (*ends, goal)]
        lacking_m = np.maximum(lows[0] + shares * (lows[1] - lows[0]) - lows[2], 0.0)
        hinge = quat.rotate(puppet.turn_of(now, f"{side}UpperLeg"), _X)
        solved = []
        for world, lift_m in ((now, 0.0 * shares), (goal, lacking_m)):
            at = world.translations[:, foot] + np.outer(lift_m, _Y)
            ankle = Pose(at, puppet.turn_of(world, f"{side}Foot"))
            pole = np.cross(at - now.translations[:, hip], hinge)
            solved.append(with_ankle(puppet, mixed, side, ankle, pole).rotations)
        # Only the difference is taken, since a captured knee is no pure hinge.
        change = quat.multiply(solved[1], quat.inverse(solved[0]))
        mixed = Pose(mixed.translations, quat.multiply(change, mixed.rotations))
    return mixed


def _lowest_m(puppet: Puppet, world: Pose, side: str) -> Floats:
    """(frames,): the height of a foot's lowest point, were it rigid."""
    role = f"{side}Foot"
    skin = puppet.points[puppet.skin.parts == Part[f"{side.upper()}_FOOT"]] - puppet.at(role)
    down = quat.rotate(quat.inverse(puppet.turn_of(world, role)), _Y) @ skin.T
    return np.asarray(world.translations[:, puppet.roles[role], 1] + down.min(axis=1, initial=0.0))
