"""The contact method for people who carry things.

A first solve shows where the character's hands would be. From it come each thing's track and each
grasp. A second directs the hands there, so that arms and trunk make room. Then the thing goes to
where that left the hands, and they are locked on it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import HAND, SIDE
from jostle._body.roles import SIDES
from jostle._contact.editing.direction import Direction, Figure, Reach
from jostle._contact.editing.emphasis import Emphasis
from jostle._contact.editing.values import HAND_PADS, LIMBS, LimbEdit, Pad
from jostle._contact.holding.carrying import Carry
from jostle._contact.holding.grasp import Grasp, empty_by_m, rough_grasp
from jostle._contact.holding.grips import carried
from jostle._contact.holding.hand_paths import HandPath, free_path, grasps_of, suited, through
from jostle._contact.holding.hand_tracks import MIRROR, PALM_WAY, HandTracks, hand_tracks
from jostle._contact.holding.holders import Holder, Skins
from jostle._contact.holding.locking import kept_out, locked
from jostle._contact.holding.things import FINGERS_WAY
from jostle._contact.holding.weapons import Weapon, Wielding, weapon_of
from jostle._contact.pairing import Pairing
from jostle._contact.solver.directed_terms import DIRECTION
from jostle._contact.solver.edits import ANYWHERE
from jostle._contact.world.room import Room, is_still
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats
from jostle._core.clip import Clip, poses
from jostle._core.easing import smoothstep
from jostle._core.errors import warn
from jostle._core.joint_tracks import composed
from jostle._core.prop import Prop, transforms_at
from jostle._core.skeleton import Pose
from jostle._core.vec import Record

_WRIST = Pad((), HAND_PADS["palm"].way)
_GRIPPED = 0.25  # of an ease: from here on, the hand is on its path
_FREED_S = 0.5  # once the trunk has helped, a thing gives way sooner after a rest
_MISSED = 0.015  # body heights from a grasp


@dataclass(frozen=True, eq=False)
class _Held:
    carry: Carry
    grasps: list[Grasp]
    track: Pose
    weapon: Weapon | None

    def settled(self, holders: Sequence[Holder]) -> "_Held":
        wrists = [grasp.wrist for grasp in self.grasps]
        return replace(self, track=self.carry.settled(self.track, holders, wrists))

    def taken_up(self, holders: Sequence[Holder]) -> "_Held":
        """Where the directed solve left the hands, with the grasps that suit its arms."""
        carry = replace(self.carry, freed_s=_FREED_S)
        track = carry.in_hands(self.track, holders, [grasp.wrist for grasp in self.grasps])
        grasps = (
            self.grasps if self.weapon else grasps_of(self.carry, track, holders, is_solved=True)
        )
        return replace(self, carry=carry, track=track, grasps=grasps).settled(holders)


def held_solve(
    pairings: Sequence[Pairing],
    room: Room,
    times_s: Floats,
    solve: Callable[..., list[Clip]],
    asked: Sequence[tuple[LimbEdit, Floats]] = (),
) -> tuple[list[Clip], dict[str, Prop], list[Wielding]]:
    """The clips, the carried props with a row for each frame, and the hands on socket weapons."""
    fps, performers = pairings[0].clip.fps, [_performed(pairing) for pairing in pairings]
    found = (carried(n, p, performers, times_s) for n, p in room.shared.items() if not is_still(p))
    things = {thing.name: thing for thing in found if thing is not None}
    props = {name: room.shared[name] for name in things}
    rest = replace(room, shared={n: prop for n, prop in room.shared.items() if n not in things})
    carries = [Carry(thing, times_s, fps, rest) for thing in things.values() if thing.grips]
    tracks = {name: thing.performed for name, thing in things.items()}

    busy = {grip.who for carry in carries for grip in carry.thing.grips}
    onward_s = times_s[0] + np.arange(len(times_s)) / fps  # a loop's times come round again
    weapons = [
        weapon
        for who, (pairing, hands) in enumerate(zip(pairings, performers, strict=True))
        if who not in busy and (weapon := weapon_of(pairing.character, who, hands, onward_s))
    ]
    if carries or weapons:
        armed = [(weapon, Carry(weapon.thing, onward_s, fps, rest)) for weapon in weapons]
        _warn_of_edits(asked, [*carries, *(carry for _, carry in armed)])
        clips, moved, wieldings = _holding(pairings, performers, room, carries, armed, solve)
        tracks |= moved
    else:
        clips, wieldings = solve(room=room, directions=None, edits=None), []

    def played(prop: Prop, track: Pose) -> Prop:
        moves = track.translations, track.rotations, transforms_at(prop, times_s)[2]
        return Prop(prop.meshes, *moves, fps, _inputs=prop._inputs)

    return clips, {name: played(prop, tracks[name]) for name, prop in props.items()}, wieldings


def _performed(pairing: Pairing) -> HandTracks:
    fit, floor_m = pairing.performer, pairing.copy[0]["reader"]["floor_m"]
    return hand_tracks(fit.body.skeleton, fit.armature, pairing.clip, floor_m)


def _holding(
    pairings: Sequence[Pairing],
    performers: Sequence[HandTracks],
    room: Room,
    carries: Sequence[Carry],
    armed: Sequence[tuple[Weapon, Carry]],
    solve: Callable[..., list[Clip]],
) -> tuple[list[Clip], dict[str, Pose], list[Wielding]]:
    props = {carry.thing.name: room.shared[carry.thing.name] for carry in carries}
    resting = {
        name: _shown(prop, carry, carry.thing.performed, carry.loose(_FREED_S) == 0.0)
        for (name, prop), carry in zip(props.items(), carries, strict=True)
    }
    room = replace(room, shared={**room.shared, **resting})
    skins = [Skins(pairing.character) for pairing in pairings]
    fingers = (pairing.captured[slots.FINGERS :].reshape(2, -1)[:, 3:] for pairing in pairings)
    captured = [np.array(each.any(axis=1)) for each in fingers]

    def solved(room: Room, directions: list[Record] | None, edits: list[Record]) -> list[Holder]:
        part = (0.0, 0.5) if directions is None else (0.5, 1.0)
        clips = solve(room=room, directions=directions, edits=edits, part=part)
        return list(map(Holder, skins, clips, performers, captured))

    holders = solved(room, None, _letting_go([*carries, *(c for _, c in armed)], len(pairings)))
    held = [_planned(carry, holders) for carry in carries]
    held += [_Held(*w.wielded(carry, holders), w).settled(holders) for w, carry in armed]
    paths = _paths(held, holders)
    directions = list(map(_direction, holders, paths))
    # Near its rests a thing cannot give way to the body, so the body is to give way to it.
    leaving = {
        name: _shown(props[name], each.carry, each.track, each.carry.is_leaving)
        for each in held
        if each.weapon is None and each.carry.is_leaving.any()
        for name in [each.carry.thing.name]
    }
    holders = solved(replace(room, added={**room.added, **leaving}), directions, _ignoring(paths))
    held = [each.taken_up(holders) for each in held]
    holders = [
        _locked(who, holder, own, held)
        for who, (holder, own) in enumerate(zip(holders, _paths(held, holders), strict=True))
    ]
    for each in held:
        _warn_of_misses(each, holders)
    tracks = {each.carry.thing.name: each.track for each in held if each.weapon is None}
    wieldings = [w for each in held if each.weapon for w in _wieldings(each, holders)]
    return [holder.clip for holder in holders], tracks, wieldings


def _planned(carry: Carry, holders: Sequence[Holder]) -> _Held:
    wrists = [
        rough_grasp(holders[grip.who].skins.hands[grip.side], carry.thing, grip).wrist
        for grip in carry.thing.grips
    ]
    track = carry.settled(carry.following(holders), holders, wrists)
    carry = suited(carry, track, holders)
    return _Held(carry, grasps_of(carry, track, holders, is_solved=False), track, None)


def _shown(prop: Prop, carry: Carry, track: Pose, is_shown: Bools) -> Prop:
    """A prop on a track of the solve's frames, put back on the props' clock."""
    times_s, rows = np.unique(carry.times_s, return_index=True)
    ticks_s = np.arange(max(int(np.ceil(times_s[-1] * carry.fps)), 0) + 1) / carry.fps
    places = series.interpolated(ticks_s, times_s, track.translations[rows])
    turns = series.interpolated(ticks_s, times_s, quat.continuous(track.rotations[rows]))
    shown = np.interp(ticks_s, times_s, is_shown[rows]).round()[:, None]
    return Prop(prop.meshes, places, turns, transforms_at(prop, ticks_s)[2] * shown, carry.fps)


def _letting_go(carries: Sequence[Carry], bodies: int) -> list[Record]:
    """Two hands on one thing are no touch of each other, nor of anything else."""
    emphasis = Emphasis(len(carries[0].times_s))
    for carry in carries:
        for who in range(bodies):
            sides = np.zeros((2, len(carry.times_s)))
            for grip, say in zip(carry.thing.grips, carry.says, strict=True):
                sides[grip.side] = np.maximum(sides[grip.side], say * (grip.who == who))
            for side in range(2):
                emphasis.ease((who, HAND + SIDE * side, ANYWHERE), 0.0, sides.min(axis=0) ** 4)
    return [emphasis.records(who) for who in range(bodies)]


def _ignoring(paths: Sequence[Sequence[HandPath]]) -> list[Record]:
    emphasis = Emphasis(len(paths[0][0].force))
    for who, both in enumerate(paths):
        for side, path in enumerate(both):
            emphasis.ease((who, HAND + SIDE * side, ANYWHERE), 0.0, path.force)
    return [emphasis.records(who) for who in range(len(paths))]


def _paths(held: Sequence[_Held], holders: Sequence[Holder]) -> list[list[HandPath]]:
    paths = [[free_path(holder, side) for side in range(2)] for holder in holders]
    for each in held:
        for grip, is_on, grasp in zip(
            each.carry.thing.grips, each.carry.gripped, each.grasps, strict=True
        ):
            own = paths[grip.who]
            own[grip.side] = through(
                own[grip.side], grip, is_on, grasp, each.track, holders[grip.who]
            )
    return paths


def _direction(holder: Holder, paths: Sequence[HandPath]) -> Record:
    """(frames, 1) of `DIRECTION`."""
    records = np.zeros((holder.clip.frames, 1), DIRECTION)
    frames = np.flatnonzero(paths[0].force + paths[1].force)
    for block in series.blocks(len(frames)):
        rows = frames[block]
        direction = Direction(
            [Figure(holder.fit, poses(holder.fit.body.skeleton, holder.clip, rows))], 0
        )
        for side, path in enumerate(paths):
            wrist, force = path.wrist[rows], smoothstep(path.force[rows] / _GRIPPED)
            facing, fingers = (
                quat.rotate(wrist.rotations, way * MIRROR[side]) for way in (PALM_WAY, FINGERS_WAY)
            )
            direction.reach(
                Reach(HAND + SIDE * side, _WRIST, wrist.translations, force, force, facing, fingers)
            )
            direction.records["fingers"][:, side] = path.fingers[rows]
            direction.records["shaping"][:, side] = direction.records["firmness"][:, side] = force
        records[rows, 0] = direction.records
    return records


def _locked(who: int, holder: Holder, paths: Sequence[HandPath], held: Sequence[_Held]) -> Holder:
    for side, path in enumerate(paths):
        holder = locked(holder, side, path)
        for each in held:
            if each.weapon is None:
                is_sure = np.zeros(len(path.force), bool)
                for grip, is_on in zip(each.carry.thing.grips, each.carry.gripped, strict=True):
                    is_sure |= is_on & (
                        (grip.who, grip.side) == (who, side) and grip.handle is not None
                    )
                holder = kept_out(holder, side, path, each.carry.thing, each.track, is_sure)
    return holder


def _warn_of_edits(asked: Sequence[tuple[LimbEdit, Floats]], carries: Sequence[Carry]) -> None:
    for edit, force in asked:
        limb = LIMBS[edit.limb]
        if not (limb.is_hand and (edit.moves or edit.pins or edit.shape)):
            continue
        overruled = (
            (carry.thing.name, carry.times_s[is_on & (force >= 1.0)])
            for carry in carries
            for grip, is_on in zip(carry.thing.grips, carry.gripped, strict=True)
            if (grip.who, grip.side) == (edit.who, limb.side)
        )
        if found := next((each for each in overruled if len(each[1])), None):
            name, times_s = found
            warn(
                f"{edit.origin}: the {edit.limb} holds the {name} from {times_s.min():.2f} to "
                f"{times_s.max():.2f} s of the take, where its grip overrules this edit; edit "
                "another span, or have the hand let go by then"
            )


def _wieldings(held: _Held, holders: Sequence[Holder]) -> Iterator[Wielding]:
    thing = held.carry.thing
    for grip, is_on, grasp in zip(thing.grips, held.carry.gripped, held.grasps, strict=True):
        holder, miss_m = holders[grip.who], np.zeros(len(is_on))
        if grip.side != thing.grips[0].side:
            # The weapon is wherever its own hand is.
            wanted = composed(holder.wrist(1 - grip.side), grasp.wrist).translations
            off_m = np.linalg.norm(holder.wrist(grip.side).translations - wanted, axis=1)
            empty_m = empty_by_m(
                holder.skins.hands[grip.side], thing, grasp.wrist[0], grasp.closed[0]
            )
            miss_m = np.maximum(off_m * (off_m > _MISSED * holder.own.height_m), empty_m)
        yield Wielding(grip.who, grip.side, thing.name, is_on, miss_m)


def _warn_of_misses(held: _Held, holders: Sequence[Holder]) -> None:
    carry = held.carry
    for grip, is_on, grasp in zip(carry.thing.grips, carry.gripped, held.grasps, strict=True):
        holder = holders[grip.who]
        off = holder.wrist(grip.side).translations - composed(held.track, grasp.wrist).translations
        miss_m = np.linalg.norm(off, axis=1) * is_on
        if miss_m.max() > _MISSED * holder.own.height_m:
            warn(
                f"{holder.fit.body.name}: its {SIDES[grip.side]} hand is "
                f"{100 * miss_m.max():.0f} cm short of its grip on the {carry.thing.name} at "
                f"{carry.times_s[miss_m.argmax()]:.2f} s, as its arm reaches no further; use a "
                "smaller thing, or have it rest or change hands nearer to the character"
            )
