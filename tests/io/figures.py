"""The smallest humanoid files: a stick figure as BVH, glTF, VRM and VRMA."""

import numpy as np

from tests.io.files import CORNERS, FACES, Gltf, node_matrices, turn


def _bones():
    bones = {
        "hips": (None, [0, 0.95, 0]),
        "spine": ("hips", [0, 0.15, 0]),
        "head": ("spine", [0, 0.45, 0]),
    }
    for side, x in (("left", 1), ("right", -1)):
        bones |= {
            f"{side}Eye": ("head", [0.03 * x, 0.08, 0.08]),
            f"{side}UpperArm": ("spine", [0.18 * x, 0.32, 0]),
            f"{side}LowerArm": (f"{side}UpperArm", [0.28 * x, 0, 0]),
            f"{side}Hand": (f"{side}LowerArm", [0.26 * x, 0, 0]),
            f"{side}UpperLeg": ("hips", [0.09 * x, -0.05, 0]),
            f"{side}LowerLeg": (f"{side}UpperLeg", [0, -0.42, 0]),
            f"{side}Foot": (f"{side}LowerLeg", [0, -0.4, 0]),
        }
    return bones


BONES = _bones()
NODES = {role: node for node, role in enumerate(BONES)}


def stick_bvh():
    def joint(role):
        parent, offset = BONES[role]
        below = "".join(joint(child) for child in BONES if BONES[child][0] == role)
        channels = "3" if parent else "6 Xposition Yposition Zposition"
        return (
            f"{'JOINT' if parent else 'ROOT'} {role}\n{{\n"
            f"OFFSET {' '.join(f'{100 * x:g}' for x in offset)}\n"
            f"CHANNELS {channels} Zrotation Xrotation Yrotation\n{below}}}\n"
        )

    rows = "".join(f"0 95 {n}" + f" {n} 0 2" * len(BONES) + "\n" for n in range(3))
    return f"HIERARCHY\n{joint('hips')}MOTION\nFrames: 3\nFrame Time: 0.04\n{rows}"


def stick(skinned=True):
    """With a morph target for each eyelid and one for the mouth."""
    gltf = Gltf()
    gltf.binary, gltf.nodes[:] = b"", []
    gltf.root = {"asset": {"version": "2.0"}, "nodes": gltf.nodes, "scenes": [{"nodes": [0]}]}
    for role, (parent, offset) in BONES.items():
        gltf.nodes.append({"name": role, "translation": list(offset)})
        if parent:
            gltf.nodes[NODES[parent]].setdefault("children", []).append(NODES[role])
    if not skinned:
        return gltf
    binds = np.linalg.inv(node_matrices(gltf.nodes)).swapaxes(1, 2).reshape(-1, 16)
    skin = {"joints": list(NODES.values()), "inverseBindMatrices": gltf.accessor(binds)}
    followed = [NODES[role] for role in ("leftFoot", "rightFoot", "head", "hips")]
    gltf.attributes = {
        "POSITION": gltf.accessor([[0.1, 0, 0.1], [-0.1, 0, 0.1], [0, 1.75, 0], [0, 0.9, -0.1]]),
        "JOINTS_0": gltf.accessor(np.outer(followed, [1, 0, 0, 0]), "u1"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * 4),
    }
    gltf.primitive = {"attributes": gltf.attributes, "indices": gltf.accessor(FACES.ravel(), "u2")}
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(CORNERS / 100)}] * 3
    mesh = {"primitives": [gltf.primitive], "extras": {"targetNames": ["lidL", "lidR", "grin"]}}
    body = {"name": "Body", "mesh": gltf.add("meshes", mesh), "skin": gltf.add("skins", skin)}
    gltf.root["scenes"][0]["nodes"].append(gltf.add("nodes", body))
    return gltf


def stick_vrm(version):
    """It blinks, winks and is happy. A gaze of 90° turns an eye 10° inward or 20° outward."""
    gltf = stick()
    gltf.make_vrm(version, NODES)
    (extension,) = gltf.root["extensions"].values()
    binds = {"blink": {0: 1, 1: 1}, "blinkLeft": {0: 1}, "happy": {2: 0.5}}
    if version == 0:
        older = {"blink": "blink", "blinkLeft": "blink_l", "happy": "joy"}
        groups = [
            {
                "presetName": older[name],
                "binds": [{"mesh": 0, "index": i, "weight": 100 * w} for i, w in bound.items()],
            }
            for name, bound in binds.items()
        ]
        extension["blendShapeMaster"] = {"blendShapeGroups": groups}
        extension["firstPerson"] = {"lookAtHorizontalOuter": {"xRange": 90, "yRange": 20}}
        gltf.nodes[0]["rotation"] = turn(0, 180, 0)
        return gltf
    presets = {
        name: {
            "morphTargetBinds": [
                {"node": len(NODES), "index": i, "weight": w} for i, w in bound.items()
            ]
        }
        for name, bound in binds.items()
    }
    extension["expressions"] = {"preset": presets}
    extension["lookAt"] = {"rangeMapHorizontalOuter": {"inputMaxValue": 90, "outputScale": 20}}
    return gltf


def stick_vrma():
    """In 0.1 s it steps forward, lowers its left arm, turns happy and looks 45° to its left."""
    gltf = stick(skinned=False)
    happy, gaze = (gltf.add("nodes", {"name": name}) for name in ("happy", "gaze"))
    gltf.root["scenes"][0]["nodes"] += [happy, gaze]
    for node in gltf.nodes[:happy]:
        del node["name"]
    bones = {role: {"node": node} for role, node in NODES.items() if "Eye" not in role}
    extension = {"specVersion": "1.0", "humanoid": {"humanBones": bones}, "lookAt": {"node": gaze}}
    extension["expressions"] = {"preset": {"happy": {"node": happy}}}
    gltf.root |= {"extensions": {"VRMC_vrm_animation": extension}}
    gltf.root["extensionsUsed"] = ["VRMC_vrm_animation"]
    times, still = [0, 0.1], turn(0, 0, 0)
    gltf.animate(
        "",
        (0, "translation", times, [[0, 0.95, 0], [0, 0.95, 0.1]]),
        (NODES["leftUpperArm"], "rotation", times, [still, turn(0, 0, -60)]),
        (happy, "translation", times, [[0, 0, 0], [1.5, 0, 0]]),
        (gaze, "rotation", times, [still, turn(0, 45, 0)]),
    )
    return gltf
