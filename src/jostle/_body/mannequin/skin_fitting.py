"""A skin for a skeleton that has none."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from jostle._body.mannequin.appearance import Look
from jostle._body.mannequin.cage import BONES
from jostle._body.mannequin.landmarks import (
    BALL,
    KNUCKLES,
    NECK_Y,
    SHOULDER,
    Figure,
    Limbs,
    curl_axis,
    figure_of,
    finger_line,
    mirror,
)
from jostle._body.mannequin.shape import PRESETS, Shape
from jostle._body.mannequin.surface import body_of, spine_takeovers
from jostle._body.mannequin.upper_half import upper_half
from jostle._body.roles import FINGERS, PARENT, SIDES, arm, finger, leg
from jostle._body.stoop import erect
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Humanoid, humanoid_of
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, forward_kinematics, lineage

_EYE_AHEAD = 0.072  # of the crown
_RELAXED_CURL = np.radians([8.0, 14.0, 8.0])
_RELAXED_FAN = dict(zip(FINGERS, np.radians([0.0, -3.0, 0.0, 3.0, 7.0]), strict=True))
_RELAXED_THUMB = np.radians([14.0, 10.0, 10.0])
_PLAIN_SKINS: WeakKeyDictionary[Character, tuple[Mesh, ...]] = WeakKeyDictionary()


def with_skin(character: Character, look: Look | None = None) -> Character:
    """The character as it is, or with the average body if it is a bare skeleton."""
    if character.meshes:
        return character
    if look is not None:
        return dress(character, look=look)
    if character not in _PLAIN_SKINS:
        _PLAIN_SKINS[character] = dress(character).meshes
    return replace(character, meshes=_PLAIN_SKINS[character])


def dress(
    character: Character, shape: Shape = PRESETS["average"], look: Look | None = None
) -> Character:
    """The character with a body fitted to its joints, in place of any meshes it had.

    Height and bone lengths are the skeleton's; `shape` gives the flesh, and the parts that have
    no joints. Rigs disagree on where the pelvis, spine and collarbones are, so the skin is
    placed by the limbs and the crown alone. A `look` adds clothes and a face, for pictures.
    """
    humanoid = humanoid_of(character)
    tpose = forward_kinematics(character.skeleton, humanoid.tpose)
    world = erect(character.skeleton, humanoid.roles, tpose)
    rise = (world.translations - tpose.translations)[humanoid.roles["head"], 1]
    humanoid = replace(humanoid, height_m=humanoid.height_m + float(rise))
    usual = figure_of(shape)
    scale = humanoid.height_m / shape.height_m
    joints = dict(humanoid.roles)
    limbs = {}
    for side in SIDES:
        limbs[side], unused = _fit_limbs(humanoid, world, side, usual, scale)
        for role in unused:
            joints.pop(role, None)

    size = usual.size * scale
    shoulder = 0.5 * (limbs["left"].arm[0] + limbs["right"].arm[0])
    # A head joint may be anywhere in the skull, so it only nudges the head off the trunk's line.
    upright = shoulder[2] - SHOULDER[2] * size
    middle = world.translations[joints["head"], 2]
    if "leftEye" in joints:  # which says better where the face is
        middle = max(middle, world.translations[joints["leftEye"], 2] - _EYE_AHEAD * size)
    lean = np.clip(middle - upright, -0.02 * size, 0.04 * size)
    crown = np.array([0.0, max(humanoid.height_m, shoulder[1] + 0.22 * size), upright + lean])
    room = (crown[1] - shoulder[1]) / ((shape.height_m - usual.shoulder[1]) * scale)
    # A cartoon's head fills its room too, as far down as its head joint. A long neck stays one.
    skull = (crown[1] - world.translations[joints["head"], 1]) / (crown[1] - shoulder[1])
    growth = max(min(1.0, 1.05 * room), room * min(1.1, skull / 0.7))
    figure = Figure(shape, size, usual.head_size * scale * growth, crown, limbs)

    above = lineage(character.skeleton, joints["head"])
    spine = above[1 : above.index(joints["hips"])][::-1]
    # Whatever carries the arms carries the chest, however low the neck's joints begin.
    under_arms = lineage(character.skeleton, joints["leftUpperArm"])
    lowest = np.where(np.isin(spine, under_arms), figure.trunk_y(1.02), figure.trunk_y(NECK_Y))
    highest = np.where(np.isin(spine, under_arms), figure.trunk_y(1.32), crown[1])
    heights = np.clip(world.translations[spine, 1], lowest, highest)
    for side in SIDES:
        joints.setdefault(arm(side)[0], next(joint for joint in above if joint in under_arms))
    for role, parent in PARENT.items():
        joints.setdefault(role, joints[parent or role])
    bones = {bone: joints.get(bone, joints["hips"]) for bone in BONES}
    takeovers = {"trunk": spine_takeovers(figure, spine, heights)}
    meshes = body_of(figure, world, bones, takeovers, look)
    if humanoid.legless:
        meshes = upper_half(meshes, humanoid.roles, world)
    return replace(character, meshes=meshes)


def _fit_limbs(
    humanoid: Humanoid, world: Pose, side: str, usual: Figure, scale: float
) -> tuple[Limbs, list[str]]:
    """One side's landmarks, and the finger roles that are of no use to the skin."""
    places = {role: world.translations[i] * mirror(side) for role, i in humanoid.roles.items()}
    wrist, size = places[arm(side)[3]], usual.limbs[side].hand_size * scale
    lines = {}
    unused: list[str] = []
    for name in FINGERS:
        roles = finger(side, name)
        known = {i: places[role] - wrist for i, role in enumerate(roles) if role in places}
        if 2 in known and roles[2] in humanoid.tips:
            tip = quat.rotate(world.rotations[humanoid.roles[roles[2]]], humanoid.tips[roles[2]])
            known[3] = known[2] + tip * mirror(side)
        line = _jointed_finger(known, finger_line(name, usual.shape) * size)
        if line is None:
            unused += roles
        else:
            lines[name] = line

    # The knuckles that are there size the hand, and carry along those that are not.
    jointed = [name for name in FINGERS[1:] if name in lines]
    shift = np.zeros(3)
    if jointed:
        found = np.mean([lines[name][0] for name in jointed], axis=0)
        expected = np.mean([KNUCKLES[name] for name in jointed], axis=0)
        size = float(np.clip(found[0] / expected[0], 0.85 * size, 1.1 * size))
        shift = found - expected * size
    for name in FINGERS:
        if name not in lines:
            lines[name] = _relaxed(name, usual.shape) * size + shift * (name != "Thumb")

    # Some rigs hang the arms from inside the ribs; the chest gives way to them only by half.
    arm_line = np.array([places[role] for role in arm(side)[1:]])
    narrowness = 0.89 * usual.shoulder[0] * scale - arm_line[0, 0]
    arm_line[0, 0] += np.clip(0.5 * narrowness, 0.0, 0.15 * (arm_line[1, 0] - arm_line[0, 0]))
    leg_line = np.array([places[role] for role in leg(side)[:3]])
    foot_size = usual.limbs[side].foot_size * scale
    if leg(side)[3] in places:
        jointed_size = (places[leg(side)[3]][2] - leg_line[2, 2]) / BALL[2]
        foot_size = float(np.clip(jointed_size, 0.88 * foot_size, 1.1 * foot_size))
    limbs = Limbs(
        arm=arm_line,
        leg=leg_line,
        fingers={name: wrist + line for name, line in lines.items()},
        hand_size=size,
        foot_size=foot_size,
    )
    return limbs, unused


def _jointed_finger(known: dict[int, Floats], usual: Floats) -> Floats | None:
    """A finger through those of its joints and tip that are known, from the wrist.

    None for a mere marker of the hand's direction: a lone joint, or a chain that is far from
    where a finger can be.
    """
    if len(known) < 2 or list(known) == [2, 3]:
        return None
    usual_bones = np.linalg.norm(np.diff(usual, axis=0), axis=1)
    first, second = list(known)[:2]
    astray = np.linalg.norm(known[first] - usual[first]) > 0.6 * usual_bones.sum()
    if astray or np.linalg.norm(known[second] - known[first]) < 0.25 * usual_bones[first]:
        return None
    line = usual.copy()
    line[first] = known[first]
    pointing = quat.unit(known[second] - known[first])
    for i in range(first + 1, 4):
        bone = known.get(i, line[i - 1]) - line[i - 1]
        # End sites are often arbitrary, and the fingers of a T-pose are straight.
        stretch = np.linalg.norm(bone) / usual_bones[i - 1]
        if not 0.25 < stretch < 2.5 or quat.unit(bone) @ pointing < 0.6:
            bone = pointing * usual_bones[i - 1]
        line[i], pointing = line[i - 1] + bone, quat.unit(bone)
    return line


def _relaxed(name: str, shape: Shape) -> Floats:
    """A finger at ease, nearly open so that the palm can still lie on things."""
    line = finger_line(name, shape)
    bones = np.diff(line, axis=0)
    curl = np.cumsum(_RELAXED_THUMB if name == "Thumb" else _RELAXED_CURL)
    turns = quat.from_rotvec(np.outer(curl, curl_axis(name, bones[0])))
    turns = quat.multiply(quat.from_rotvec([0.0, _RELAXED_FAN[name], 0.0]), turns)
    line[1:] = line[0] + np.cumsum(quat.rotate(turns, bones), axis=0)
    return line
