"""Follow a solved clip with mink, MuJoCo's differential IK: the speed peer for the solve.

    python mink_reach.py SOLVED.glb [--frames N]

It needs jostle, mink and daqp. It builds a MuJoCo humanoid with the character's proportions and
capsules inside its skin, then reaches 28 points of the clip in every frame, warm-started, with a
posture task, joint limits and collision avoidance. It prints one JSON object.

mink is given every advantage that is fair. The goals are handed to it, where jostle must find
them. Only solving is timed. It stops within 5 mm, or as soon as it stops getting closer.
"""

import argparse
import json
import os
import time
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, tostring

# On matrices this small, BLAS threads only get in each other's way and make mink look slow.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import mink
import mujoco
import numpy as np

import jostle
from jostle._body.parts import Part, joint_parts, skin_of
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._core.character import clip_name, humanoid_of
from jostle._core.clip import poses
from jostle._core.skeleton import forward_kinematics, lineage

TOLERANCE_M = 0.005
STALLED_M = 0.0005
MOST_ITERATIONS = 20
GROUPS = {
    "trunk": ("TORSO", "HEAD", "LEFT_THIGH", "RIGHT_THIGH", "LEFT_SHIN", "RIGHT_SHIN"),
    "left": ("LEFT_FOREARM", "LEFT_HAND"),
    "right": ("RIGHT_FOREARM", "RIGHT_HAND"),
}


def goals_of(humanoid):
    """(joint, offset in its frame): 28 on a rig with five fingers, and fewer without."""
    roles, tips = humanoid.roles, humanoid.tips
    joints, ends = ["hips"], [["head"]]
    for side in SIDES:
        joints += [side + bone for bone in ("UpperArm", "LowerArm", "Hand", "LowerLeg", "Foot")]
        joints += [finger(side, "Index")[0], finger(side, "Little")[0]]
        ends += [[f"{side}Foot", f"{side}Toes"]]
        ends += [[f"{side}Hand", *finger(side, name)] for name in FINGERS]
    tipped = dict.fromkeys(
        role for chain in ends for role in [role for role in chain if role in tips][-1:]
    )
    return [
        *((roles[role], np.zeros(3)) for role in joints if role in roles),
        *((roles[role], tips[role]) for role in tipped),
    ]


def freedoms(role):
    """A joint's degrees of freedom in the T-pose's axes, with generous limits in degrees."""
    sign = 1 if role.startswith("left") else -1

    def hinge(axis, least, most):
        return {"type": "hinge", "axis": _text(axis), "range": f"{least} {most}"}

    def ball(most):
        return {"type": "ball", "range": f"0 {most}"}

    if role == "hips":
        return [{"type": "free"}]
    if role.endswith("LowerArm"):
        return [hinge((0, -sign, 0), -5, 165)]
    if role.endswith("LowerLeg"):
        return [hinge((1, 0, 0), -5, 170)]
    if role.endswith("Toes"):
        return [hinge((1, 0, 0), -80, 60)]
    if "Thumb" in role:
        return [ball(100)] if not role.endswith("Distal") else [hinge((0, sign, 0), -90, 90)]
    if role.endswith("Proximal"):
        return [hinge((0, 0, -sign), -45, 110), hinge((0, 1, 0), -45, 45)]
    if role.endswith(("Intermediate", "Distal")):
        return [hinge((0, 0, -sign), -15, 120)]
    return [ball(170 if role.endswith(("UpperArm", "UpperLeg", "Hand")) else 80)]


def capsule(points, axis):
    """Ends and radius of a capsule that stays inside the points, so that touches are reachable."""
    low, high = np.percentile(points, [2, 98], axis=0)
    centre, half = 0.5 * (low + high), 0.5 * (high - low)
    axis = np.argmax(half) if axis is None else axis
    radius = 0.7 * np.delete(half, axis).min()
    reach = np.eye(3)[axis] * max(0.85 * half[axis] - radius, 1e-3)
    return centre - reach, centre + reach, max(radius, 1e-3)


def build(character, goals):
    """The MuJoCo model in the T-pose, and the names of each group's capsules."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    tpose = forward_kinematics(skeleton, humanoid.tpose)
    role_of = {joint: role for role, joint in humanoid.roles.items()}
    parts, hips = joint_parts(character), humanoid.roles["hips"]
    needed = {above for joint, _ in goals for above in lineage(skeleton, joint)}
    needed -= set(lineage(skeleton, hips)[1:])
    # Twist and palm bones are left out, which spares mink their degrees of freedom.
    kept = sorted(j for j in needed if j in role_of or parts[j] == Part.TORSO)

    root = Element("mujoco")
    bodies, origins = {-1: SubElement(root, "worldbody")}, {-1: np.zeros(3)}

    def carrier(joint):
        return next((above for above in lineage(skeleton, joint) if above in bodies), -1)

    for joint in kept:
        parent, origins[joint] = carrier(joint), tpose.translations[joint]
        body = SubElement(bodies[parent], "body", pos=_text(origins[joint] - origins[parent]))
        SubElement(body, "inertial", pos="0 0 0", mass="1", diaginertia="1 1 1")
        for freedom in freedoms(role_of.get(joint, "spine")):
            SubElement(body, "joint", freedom)
        bodies[joint] = body
    for number, (joint, offset) in enumerate(goals):
        place = quat.rotate(tpose.rotations[joint], offset)
        SubElement(bodies[joint], "site", name=f"goal{number}", pos=_text(place))

    skin = skin_of(character)
    points = skin.posed(tpose)
    carriers = np.array([carrier(joint) for joint in range(len(skeleton))])[skin.joints]
    groups = {group: [] for group in GROUPS}
    for group, names in GROUPS.items():
        for part in (Part[name] for name in names):
            # One capsule a part, on its first bone; the torso has up to three.
            own = carriers[(skin.parts == part) & (carriers >= 0)]
            joints = np.unique(own)
            if part == Part.TORSO:
                trunk = ("hips", "spine", "chest", "upperChest")
                joints = [j for j in joints if role_of.get(j) in trunk][-3:]
            else:
                joints = joints[parts[joints] == part][:1]
            for joint in joints:
                inside = points[(skin.parts == part) & (carriers == joint)]
                start, end, radius = capsule(inside, 0 if part == Part.TORSO else None)
                ends = _text([*(start - origins[joint]), *(end - origins[joint])])
                groups[group].append(f"capsule{joint}")
                shape = {"type": "capsule", "fromto": ends, "size": f"{radius}"}
                SubElement(bodies[joint], "geom", shape, name=groups[group][-1])
    return mujoco.MjModel.from_xml_string(tostring(root, encoding="unicode")), groups


def follow(character, frames):
    """Reach the clip's goals frame by frame, and report the time and the miss."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    goals = goals_of(humanoid)
    model, groups = build(character, goals)
    local = poses(skeleton, character.clips[clip_name(character)], slice(frames))
    world, tpose = forward_kinematics(skeleton, local), forward_kinematics(skeleton, humanoid.tpose)
    joints, offsets = (np.array(column) for column in zip(*goals, strict=True))
    targets = world.translations[:, joints] + quat.rotate(world.rotations[:, joints], offsets)
    turns = quat.multiply(world.rotations[:, joints], quat.inverse(tpose.rotations[joints]))
    transforms = np.concatenate([turns[..., [3, 0, 1, 2]], targets], axis=-1)

    configuration = mink.Configuration(model)
    sites = [model.site(f"goal{number}").id for number in range(len(goals))]
    reaches = [mink.FrameTask(site, "site", 1.0, 0.0, lm_damping=1.0) for site in sites]
    posture = mink.PostureTask(model, cost=1e-3)
    posture.set_target_from_configuration(configuration)
    pairs = [(groups["left"] + groups["right"], groups["trunk"]), (groups["left"], groups["right"])]
    limits = [
        mink.ConfigurationLimit(model),
        mink.CollisionAvoidanceLimit(
            model, pairs, minimum_distance_from_collisions=0.0, collision_detection_distance=0.05
        ),
    ]

    def aim(frame):
        for task, transform in zip(reaches, transforms[frame], strict=True):
            task.set_target(mink.SE3(transform))

    def step(active):
        velocity = mink.solve_ik(
            configuration, [*reaches, posture], 1.0, "daqp", 1e-4, limits=active
        )
        configuration.integrate_inplace(velocity, 1.0)

    def misses(frame):
        return np.linalg.norm(configuration.data.site_xpos[sites] - targets[frame], axis=1)

    # Getting from the T-pose to the first frame is set-up, and no body stands in its way.
    start = configuration.q
    start[:7] = np.roll(transforms[0, 0], 3)
    configuration.update(start)
    aim(0)
    for _ in range(200):
        step(limits[:1])

    times_ms, iterations, missed_m = [], [], []
    for frame in range(1, len(targets)):
        began, worst, count = time.perf_counter(), np.inf, 0
        aim(frame)
        while count < MOST_ITERATIONS:
            step(limits)
            count, before, worst = count + 1, worst, misses(frame).max()
            if worst < TOLERANCE_M or before - worst < STALLED_M:
                break
        times_ms.append(1e3 * (time.perf_counter() - began))
        iterations.append(count)
        missed_m.append(misses(frame))
    return {
        "mink": version("mink"),
        "mujoco": version("mujoco"),
        "frames": len(times_ms),
        "goals": len(goals),
        "degrees_of_freedom": model.nv,
        "collision_pairs": len(limits[1].geom_id_pairs),
        "median_ms": np.median(times_ms),
        "p99_ms": np.percentile(times_ms, 99),
        "mean_iterations": np.mean(iterations),
        "mean_miss_mm": 1e3 * np.mean(missed_m),
        "frames_within_5_mm": np.mean(np.max(missed_m, axis=1) < TOLERANCE_M),
    }


def _text(numbers):
    return " ".join(f"{number:.7f}" for number in numbers)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("solved", help="a character with a clip, as jostle wrote it")
    parser.add_argument("--frames", type=int, help="only the first so many")
    options = parser.parse_args()
    if options.frames is not None and options.frames < 2:
        parser.error("--frames must be at least 2: the first is set-up")
    print(json.dumps(follow(jostle.load(options.solved), options.frames)))


if __name__ == "__main__":
    main()
