"""A long weapon that hangs from a character's hand, while the performer has a pole in both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body import armature as slots
from jostle._body.roles import SIDES
from jostle._body.sockets import in_hands
from jostle._contact.fit_cache import BodyFit
from jostle._contact.holding.carrying import Carry
from jostle._contact.holding.finding import holds_of
from jostle._contact.holding.fitting import pole_in
from jostle._contact.holding.grasp import Grasp, grasp_of
from jostle._contact.holding.hand_paths import between_keys
from jostle._contact.holding.hand_tracks import MIRROR, PALM_WAY, HandTracks
from jostle._contact.holding.handles import Handle, handle_of
from jostle._contact.holding.holders import Holder
from jostle._contact.holding.resting import blended
from jostle._contact.holding.things import FINGERS_WAY, Grip, Thing, aligned, square_to
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import skin
from jostle._core.topology import joined_triangles
from jostle._core.touch import Touch

_SHORTEST = 0.3  # body heights
_TAKING_S = 0.4
_CONVERGING_DEG = 15.0  # of each hand, from the way that both point


@dataclass(frozen=True, eq=False)
class Weapon:
    """Its own frame is that of the hand that it hangs from."""

    thing: Thing
    """Its grips come in pairs: that hand's, and the other's."""
    handle: Handle

    def wielded(self, carry: Carry, holders: Sequence[Holder]) -> tuple[Carry, list[Grasp], Pose]:
        """With a grasp for each grip, and a first track, which is the hand's own between grips."""
        first, second = self.thing.grips[:2]
        holder, frames = holders[first.who], np.zeros(len(carry.times_s))
        own, other = holder.skins.hands[first.side], holder.skins.hands[second.side]
        fist = replace(grasp_of(own, self.thing, first), wrist=Pose(np.zeros(3), quat.IDENTITY))
        # The second hand goes on the side that the performer has it, if there is handle for it.
        palm = own.points[(own.owners < 0) | (own.owners > 2)]
        breadth = float(np.ptp(palm[:, 2]))
        behind = float((first.at_m - self.handle.butt_m) @ self.handle.way)
        wanted = float((second.at_m - first.at_m) @ self.handle.way)
        wanted = np.copysign(max(abs(wanted), breadth), wanted)
        places = np.array([wanted, np.copysign(breadth, wanted), -np.copysign(breadth, wanted)])
        beyond = np.maximum(-behind - places, behind + places - self.handle.length_m)
        along = places[np.argmin((beyond + 0.25 * breadth).clip(0.0))]
        second = replace(second, at_m=first.at_m + along * self.handle.way)
        grasps = [fist, grasp_of(other, self.thing, second, others=[(own, fist)])]
        grips = [
            replace(grip, at_m=second.at_m) if k % 2 else grip
            for k, grip in enumerate(self.thing.grips)
        ]
        track = replace(carry, thing=replace(self.thing, grips=tuple(grips))).following(
            holders, at_once=True
        )
        track = blended(holder.wrist(first.side), track, carry.loose(_TAKING_S), first.at_m)
        carry = replace(carry, thing=replace(self.thing, grips=tuple(grips), performed=track))
        return carry, [between_keys([grasp], frames) for grasp in grasps] * (len(grips) // 2), track


@dataclass(frozen=True, eq=False)
class Wielding:
    """How one hand did on a weapon, which no judge of a set sees."""

    who: int
    side: int
    name: str
    is_on: Bools
    miss_m: Floats
    """(frames,): 0 where it has its grasp."""

    def touches(self, rows: slice, fps: float) -> list[Touch]:
        """Its grips in some of the solve's frames, on their own clock."""
        miss_m, limb, touches = self.miss_m[rows], f"{SIDES[self.side]} hand", []
        for first, end in series.runs_of(self.is_on[rows]):
            worst = first + int(miss_m[first:end].argmax())
            start_s, end_s, worst_s = (round(row / fps, 3) for row in (first, end - 1, worst))
            verdict = round(float(miss_m[worst]), 4), not miss_m[worst], None, worst_s
            touches.append(Touch(limb, self.name, start_s, end_s, *verdict, on_set=True, held=True))
        return touches


def weapon_of(fit: BodyFit, who: int, hands: HandTracks, times_s: Floats) -> Weapon | None:
    """The longest in either hand, if the performer holds a pole in these frames."""
    hanging = in_hands(fit.body)
    holds = [hold for hold in holds_of(hands) if hold.kind == "pole"] if hanging else []
    if not holds:
        return None
    models: dict[tuple[int, int], list[Mesh]] = {}
    for side, mesh in hanging:
        models.setdefault((side, int(mesh.bind_joints[0])), []).append(mesh)
    tpose, long = fit.armature.tpose, []
    for (side, joint), meshes in models.items():
        positions = np.vstack([skin(mesh, tpose) for mesh in meshes])
        wrist, socket = tpose.translations[
            [fit.armature.joints[slots.HAND + slots.LIMB * side], joint]
        ]
        handle = handle_of(positions - socket, triangles := joined_triangles(meshes))
        if (
            handle
            and (length := np.ptp(positions @ handle.way)) > _SHORTEST * fit.armature.height_m
        ):
            handle = replace(handle, butt_m=handle.butt_m + socket - wrist)
            name = max(meshes, key=lambda mesh: len(mesh.triangles)).name
            name = name or fit.body.skeleton.names[joint]
            long.append((length, side, name, positions - wrist, triangles, handle))
    if not long:
        return None
    _, side, name, positions, triangles, handle = max(long, key=lambda each: each[:2])

    spans = [(round(hold.start_s * hands.fps), round(hold.end_s * hands.fps)) for hold in holds]
    first, last = max(spans, key=lambda span: span[1] - span[0])
    pole = pole_in(hands, slice(first, last + 1), handle, (0, 1))
    ours, theirs = sorted(pole.grips, key=lambda grip: grip.side != side)
    # The socket fixes how that hand has it. The other is its mirror image, and both point ahead.
    reach = 0.05 * fit.armature.height_m * FINGERS_WAY * MIRROR[side]
    at_m, ahead = reach + square_to(handle.butt_m - reach, handle.way), square_to(reach, handle.way)
    inward = quat.unit(np.cross(handle.way, ahead))
    inward *= np.copysign(
        np.linalg.norm(ahead) * np.tan(np.radians(_CONVERGING_DEG)), inward @ PALM_WAY
    )
    ahead, mirrored = ahead - inward, (handle.way * MIRROR[1], (ahead - inward) * MIRROR[1])
    turn = aligned(mirrored, (handle.way, ahead))
    spin = aligned(
        (handle.way, ahead), (handle.way, ours.way(FINGERS_WAY) + theirs.way(FINGERS_WAY))
    )
    pair = (
        Grip(who, side, 0.0, 0.0, at_m, quat.IDENTITY, handle.way),
        Grip(who, 1 - side, 0.0, 0.0, at_m + theirs.at_m - ours.at_m, turn, handle.way),
    )
    turns = quat.multiply(pole.track.rotations, spin)
    middle = at_m + 0.5 * (theirs.at_m - ours.at_m)
    track = Pose(hands.palms_m.mean(axis=1) - quat.rotate(turns, middle), turns)
    grips = tuple(
        replace(grip, start_s=times_s[first], end_s=times_s[last])
        for first, last in spans
        for grip in pair
    )
    return Weapon(Thing(name, positions, triangles, track, grips), handle)
