"""The parts that can bear a body's weight, followed through a clip. Lengths are in body heights."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body.mannequin import with_skin
from jostle._body.mass import centre_of_mass, mass_model
from jostle._body.parts import Part, skin_of
from jostle._body.proxy.standing_off import stands_off
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, world_poses
from jostle._core.series import blocks, smoothed
from jostle._core.skeleton import Pose, forward_kinematics, subtree

# Columns of `Undersides`. Knee and foot share the shin, a hand has its forearm, the back the head.
FEET, KNEES, HANDS, SEAT, BACK = [0, 1], [2, 3], [4, 5], 6, 7
TRUNK = [SEAT, BACK]
GRAVITY_H_S2 = 9.81 / 1.75
"""Units may be a guess, so every body is taken to fall as a person does."""

_SUPPORT_OF = np.array([BACK, BACK, 2, 2, 0, 3, 3, 1, BACK, 4, 4, BACK, 5, 5])  # by `Part`
_SEAT_H = (-0.12, 0.09)  # how far the seat goes below and above the hip joints
_DIRECTIONS = quat.unit([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)])
_UP = np.array([0.0, 1.0, 0.0])
_FLAT = np.cos(np.radians(25.0))
_LOWEST_STEP = 0.085  # leg lengths: 7 cm for an adult


@dataclass(frozen=True, eq=False)
class Undersides:
    """A body at even samples, with y from its floor."""

    rate_hz: float
    lowest_step: float
    """Nothing lower is built to be stood on. It scales with the legs, as a retarget's steps do."""
    places: Floats
    """(samples, 8, 3): the lowest point of each part; NaN for one with no skin."""
    velocities: Floats
    """(samples, 8, 3) a second: of that point of the skin, so a foot that rolls is at rest."""
    centre: Floats
    """(samples, 3): of mass."""
    roots: Floats
    """(samples, 2, 3): the hips, and the point between the hip joints."""
    trunk: Floats
    """(samples, 3): the direction from the hip joints to the shoulders."""
    legs: Floats
    """(samples, 2, 3): from ankle to hip joint, in leg lengths."""
    ankles: Floats
    """(samples, 2, 2): their x and z."""
    flat: Bools
    """(samples, 2): the sole is about level."""

    @cached_property
    def heights(self) -> Floats:
        """(samples, 8); infinite for a part with no skin."""
        return np.nan_to_num(self.places[..., 1], nan=np.inf)

    @cached_property
    def lowest(self) -> Floats:
        return np.asarray(self.heights.min(axis=1))

    @cached_property
    def on_soles(self) -> Bools:
        """(samples, 2): a flat foot is the lowest part."""
        return np.asarray(self.flat & (self.heights[:, FEET] < self.lowest[:, None] + 0.02))

    @cached_property
    def standing(self) -> Bools:
        """(samples, 2): and the body is upright over it."""
        return np.asarray(self.on_soles & (self.legs[..., 1] > 0.75) & (self.trunk[:, 1:2] > 0.5))

    @cached_property
    def sitting(self) -> Bools:
        """(samples,): the legs are bent, and the feet too far out to bear the weight."""
        weight = np.stack([self.centre, self.roots[:, 1]])[..., ::2]
        away = np.linalg.norm(self.ankles.mean(axis=1) - weight, axis=-1).min(axis=0)
        return np.asarray((self.legs[..., 1] < 0.85).all(axis=1) & (away > 0.08))

    @cached_property
    def moves(self) -> Floats:
        """The velocities without their noise; very fast for a part with no skin."""
        return smoothed(np.nan_to_num(self.velocities, nan=1e3), 0.04 * self.rate_hz)

    @cached_property
    def lift(self) -> Floats:
        """(samples,): the upward acceleration of the centre of mass."""
        return self.rate_of(self.rate_of(self.centre[:, 1], 0.04), 0.02)

    def rate_of(self, values: Floats, smoothing_s: float) -> Floats:
        """How fast (samples, ...) values change, a second."""
        rates = np.gradient(smoothed(values, smoothing_s * self.rate_hz), axis=0)
        return np.asarray(rates * self.rate_hz)

    def samples_in(self, seconds: float) -> int:
        return max(round(seconds * self.rate_hz), 1)


@dataclass(frozen=True, eq=False)
class Outline:
    """A few outermost points of the skin, each riding on one joint."""

    joints: Ints
    offsets_m: Floats
    supports: Ints
    """(points,): a column of `Undersides`."""

    def placed(self, world: Pose) -> Floats:
        """(frames, points, 3)."""
        frames = len(world.rotations)
        points = np.empty((len(self.joints), frames, 3))
        for joint in set(self.joints.tolist()):
            own, turns = self.joints == joint, quat.to_matrix(world.rotations[:, joint])
            turned = (self.offsets_m[own] @ turns.reshape(-1, 3).T).reshape(own.sum(), frames, 3)
            points[own] = turned + np.ascontiguousarray(world.translations[:, joint])
        return points.swapaxes(0, 1)


def outline_of(character: Character) -> Outline:
    """Of the character's own skin, or the mannequin's on a bare skeleton."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    skin, tpose = skin_of(with_skin(character)), forward_kinematics(skeleton, humanoid.tpose)
    points = skin.posed(tpose)
    level = (points[:, 1] - _pair(character, tpose, "UpperLeg")[:, 1].mean()) / humanoid.height_m
    at_hips = np.isin(skin.parts, (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH))
    is_seat = at_hips & (level > _SEAT_H[0]) & (level < _SEAT_H[1])
    supports = np.where(is_seat, SEAT, _SUPPORT_OF[skin.parts])
    calf_m = np.mean([_pair(character, tpose, bone)[:, 1] for bone in ("LowerLeg", "Foot")])
    supports[np.isin(supports, KNEES) & (points[:, 1] < calf_m)] -= KNEES[0]
    pieces = supports * len(Part) + skin.parts
    is_carried = subtree(skeleton, humanoid.roles["hips"])[skin.joints]
    if character.meshes:
        is_carried &= ~stands_off(character, points, skin.parts, erect=False)
    outermost = []
    for piece in np.unique(pieces[is_carried]):
        among = np.flatnonzero(is_carried & (pieces == piece))
        outermost.append(among[np.argmax(points[among] @ _DIRECTIONS.T, axis=0)])
    chosen = np.unique(np.concatenate(outermost))
    joints = skin.joints[chosen]
    undo = quat.inverse(tpose.rotations[joints])
    offsets_m = quat.rotate(undo, points[chosen] - tpose.translations[joints])
    return Outline(joints, offsets_m, supports[chosen])


def undersides_of(character: Character, clip: Clip, frames: Ints, floor_m: float) -> Undersides:
    """At two or more evenly spread frames."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    outline, mass, height_m = outline_of(character), mass_model(character), humanoid.height_m
    tpose = forward_kinematics(skeleton, humanoid.tpose)
    feet = [humanoid.roles[f"{side}Foot"] for side in SIDES]
    leg_m = (_pair(character, tpose, "UpperLeg") - _pair(character, tpose, "Foot"))[:, 1].mean()

    def measured(block: slice) -> list[Floats | Bools]:
        # With a sample on either side, for the velocities.
        rows = np.arange(block.start - 1, min(block.stop, len(frames)) + 1).clip(0, len(frames) - 1)
        world = world_poses(skeleton, clip, frames[rows])
        world.translations[..., 1] -= floor_m
        points, world = outline.placed(world), world[1:-1]
        steps_s = (frames[rows[2:]] - frames[rows[:-2]])[:, None] / clip.fps
        at = np.arange(len(steps_s))
        places, velocities = np.full((2, len(at), BACK + 1, 3), np.nan)
        for support in np.unique(outline.supports):
            own = np.flatnonzero(outline.supports == support)
            lowest = own[points[1:-1, own, 1].argmin(axis=1)]
            before, now, after = (points[at + k, lowest] / height_m for k in range(3))
            places[:, support], velocities[:, support] = now, (after - before) / steps_s
        hips = _pair(character, world, "UpperLeg")
        roots = np.stack([world.translations[:, humanoid.roles["hips"]], hips.mean(axis=1)], axis=1)
        soles = quat.multiply(world.rotations[:, feet], quat.inverse(tpose.rotations[feet]))
        return [
            places,
            velocities,
            centre_of_mass(mass, world) / height_m,
            roots / height_m,
            quat.unit((_pair(character, world, "UpperArm") - hips).mean(axis=1)),
            (hips - _pair(character, world, "Foot")) / leg_m,
            world.translations[:, feet, ::2] / height_m,
            quat.rotate(soles, _UP)[..., 1] > _FLAT,
        ]

    parts = map(measured, blocks(len(frames)))
    fields = (np.concatenate(field) for field in zip(*parts, strict=True))
    rate_hz = clip.fps * (len(frames) - 1) / (frames[-1] - frames[0])
    return Undersides(rate_hz, _LOWEST_STEP * leg_m / height_m, *fields)


def _pair(character: Character, world: Pose, bone: str) -> Floats:
    """(..., 2, 3): the left and right joints of a name."""
    roles = humanoid_of(character).roles
    return world.translations[..., [roles[side + bone] for side in SIDES], :]
