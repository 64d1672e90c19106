"""A VRM's own settings, against the specification's steps written out plainly."""

import json
import struct
from functools import cache

import numpy as np
import pytest

import jostle
from benchmarks.outfits import with_braid, with_tail
from jostle._cloth.springs.swinging import swinger_for
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.gltf.spring_bones import spring_joints
from jostle._io.swinging import what_swings
from tests.support.bodies import acted, builtin, clip_of

SETTINGS = {"stiffness": 0.7, "dragForce": 0.3, "gravityPower": 0.4, "hitRadius": 0.03}
BALL = {"offset": [0.02, 0.0, -0.15], "radius": 0.1}


@cache
def dressed():
    return with_braid(with_tail(builtin("average")))


def avatar(folder, extensions):
    """`extensions` makes them from the nodes by name, and the humanoid bones."""
    jostle.save(dressed(), folder / "plain.glb")
    data = (folder / "plain.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    top, names = json.loads(data[20:end]), dressed().skeleton.names
    nodes = {node["name"]: k for k, node in enumerate(top["nodes"])}
    bones = {role: nodes[names[joint]] for role, joint in dressed().humanoid.roles.items()}
    top["extensions"] = extensions(nodes, bones)
    text = json.dumps(top).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
    (folder / "avatar.vrm").write_bytes(head + text + data[end:])
    return jostle.load(folder / "avatar.vrm")


def newer(shape, centred=False, extended=False, group=0):
    def extensions(nodes, bones):
        collider = {"node": bones["chest"], "shape": shape}
        if extended:
            collider["shape"] = {"sphere": {"radius": 5.0}}
            collider["extensions"] = {"VRMC_springBone_extended_collider": {"shape": shape}}
        joints = [{"node": nodes[f"Braid0_{k}"], **SETTINGS} for k in (0, 1, 3, 4)]
        spring = {"joints": joints, "colliderGroups": [group]}
        return {
            "VRMC_vrm": {"humanoid": {"humanBones": {r: {"node": n} for r, n in bones.items()}}},
            "VRMC_springBone": {
                "colliders": [collider],
                "colliderGroups": [{"colliders": [0]}],
                "springs": [spring | ({"center": bones["spine"]} if centred else {})],
            },
        }

    return extensions


def pushed_out(shape, chest, tail):
    ((kind, shape),) = shape.items()
    start, end = (
        chest.translations + quat.rotate(chest.rotations, shape.get(key, shape["offset"]))
        for key in ("offset", "tail")
    )
    if kind == "plane":
        way = quat.rotate(chest.rotations, shape["normal"])
        gap = (tail - start) @ way
    else:
        share = np.clip(
            (tail - start) @ (end - start) / max(np.sum((end - start) ** 2), 1e-9), 0, 1
        )
        away, side = tail - start - share * (end - start), -1 if shape.get("inside") else 1
        gap, way = side * (np.linalg.norm(away) - shape["radius"]), side * quat.unit(away)
    return tail - way * min(gap - SETTINGS["hitRadius"], 0.0)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ({"sphere": BALL}, {}),
        ({"capsule": BALL | {"tail": [0.0, -0.3, -0.2]}}, {"centred": True}),
        ({"sphere": {"offset": [0, 0.1, 0], "radius": 0.3, "inside": True}}, {"extended": True}),
        ({"plane": {"offset": [0, 0, -0.2], "normal": [0, 0, -1]}}, {"extended": True}),
    ],
)
def test_it_moves_as_the_specification_says(tmp_path, shape, options):
    body = avatar(tmp_path, newer(shape, **options))
    skeleton, roles = body.skeleton, body.humanoid.roles
    chain = [skeleton.names.index(f"Braid0_{k}") for k in (0, 1, 3, 4)]
    assert [c.joints for c in what_swings(body).chains] == [tuple(chain[:3])]  # and not the tail
    bend = np.outer(np.sin(np.arange(12) / 4), [25.0, 10.0, 15.0])
    given = poses(skeleton, clip_of(acted(body, 12, 60.0, spine=bend, head=-bend)))
    ours, swinger = Pose(given.translations[0].copy(), given.rotations[0].copy()), swinger_for(body)
    step = swinger.step_for(ours, np.array([1 / 60]))
    step()

    def centre(world):
        return world[roles["spine"]] if options.get("centred") else Pose(np.zeros(3), quat.IDENTITY)

    def into(frame, points):
        return quat.rotate(quat.inverse(frame.rotations), points - frame.translations)

    links, first = swinger.springs.links, centre(forward_kinematics(skeleton, ours))
    now = into(first, links["tail"][:, 0])
    before, hits = into(first, links["tail"][:, 0] - links["velocity"][:, 0] / 60), 0
    for frame in range(1, 12):
        pose = given[frame]
        ours.translations[:], ours.rotations[:] = pose.translations, pose.rotations
        step()
        for k, joint in enumerate(chain[:3]):
            world = forward_kinematics(skeleton, pose)
            head, space = world.translations[joint], centre(world)
            bone = world.translations[chain[k + 1]] - head
            size, onward = np.linalg.norm(bone), now[k] + (now[k] - before[k]) * 0.7
            tail = space.translations + quat.rotate(space.rotations, onward)
            tail += (0.7 * bone / size + [0.0, -0.4, 0.0]) / 60
            free = head + quat.unit(tail - head) * size
            tail = head + quat.unit(pushed_out(shape, world[roles["chest"]], free) - head) * size
            hits += not np.allclose(tail, free)
            before[k], now[k] = now[k], into(space, tail)
            turn = quat.between(*into(world[joint], np.array([head + bone, tail])))
            pose.rotations[joint] = quat.multiply(pose.rotations[joint], turn)
        assert np.allclose(ours.rotations, pose.rotations, atol=1e-5)
    assert hits


def test_vrm_0_has_unitys_axes_and_a_last_bone_of_7_cm(tmp_path):
    def extensions(nodes, bones):
        group = {"bones": [nodes["Braid0_4"], -1], "stiffiness": 2.0, "gravityPower": 0.5}
        group |= {"gravityDir": {"x": 0.6, "y": 0, "z": 0.8}, "center": -1, "colliderGroups": [0]}
        balls = [{"offset": {"x": 0.1, "y": 0.2, "z": 0.3}, "radius": 0.05}]
        springs = {
            "boneGroups": [group],
            "colliderGroups": [{"node": bones["head"], "colliders": balls}],
        }
        listed = [
            {"bone": role, "node": node} for role, node in bones.items() if "Thumb" not in role
        ]
        return {"VRM": {"humanoid": {"humanBones": listed}, "secondaryAnimation": springs}}

    upper, last = spring_joints(avatar(tmp_path, extensions))
    assert np.allclose(last.tail, 0.07 * quat.unit(upper.tail))
    assert (last.stiffness, last.centre) == (2.0, -1)
    assert np.allclose(last.colliders[0].start, [0.1, 0.2, -0.3])
    assert np.allclose(last.gravity, [-0.3, 0.0, 0.4])  # the avatar is turned to face +Z


def test_broken_settings_are_named_and_ours_used(tmp_path):
    body = avatar(tmp_path, newer({"sphere": BALL}, group=3))
    with pytest.warns(Warning, match="springs/0: colliderGroups"):
        assert {chain.kind for chain in what_swings(body).chains} == {"hair", "tail"}
