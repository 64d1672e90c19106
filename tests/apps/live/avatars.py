"""One avatar and one pose in each dialect, with every number worked out from the specifications.

Nothing here uses jostle. VMC is in Unity's axes: Y is up, the avatar faces +Z, its right hand
is at +X, and a quaternion (x, y, z, w) turns X to Y, Y to Z and Z to X for a positive angle.
"""

from tests.io.files import Gltf

S = 0.5**0.5
UNTURNED = (0.0, 0.0, 0.0, 1.0)

SKELETON = {  # each bone's parent, and its position in that, in Unity
    "Hips": (None, (0.0, 1.0, 0.0)),
    "Spine": ("Hips", (0.0, 0.1, 0.0)),
    "Chest": ("Spine", (0.0, 0.15, 0.0)),
    "Neck": ("Chest", (0.0, 0.25, 0.0)),
    "Head": ("Neck", (0.0, 0.1, 0.0)),
}
for _side, _x in (("Left", -1.0), ("Right", 1.0)):
    SKELETON |= {
        f"{_side}UpperArm": ("Chest", (0.18 * _x, 0.2, 0.0)),
        f"{_side}LowerArm": (f"{_side}UpperArm", (0.28 * _x, 0.0, 0.0)),
        f"{_side}Hand": (f"{_side}LowerArm", (0.25 * _x, 0.0, 0.0)),
        f"{_side}UpperLeg": ("Hips", (0.09 * _x, -0.05, 0.0)),
        f"{_side}LowerLeg": (f"{_side}UpperLeg", (0.0, -0.44, 0.0)),
        f"{_side}Foot": (f"{_side}LowerLeg", (0.0, -0.43, 0.0)),
        f"{_side}Toes": (f"{_side}Foot", (0.0, -0.06, 0.12)),
    }

# The right arm points up, the left forearm points ahead, and the head looks 60° to the right.
NORMALISED_TURNS = {
    "RightUpperArm": (0.0, 0.0, S, S),  # X to Y
    "LeftLowerArm": (0.0, S, 0.0, S),  # -X to Z
    "Head": (0.0, 0.5, 0.0, 0.75**0.5),  # Z towards X
}

# The VRM 1.0 has each arm bone along its own Y, as Blender exports it.
RAW_POSITIONS = {
    side + bone: (0.0, length, 0.0)
    for side in ("Left", "Right")
    for bone, length in (("LowerArm", 0.28), ("Hand", 0.25))
}
RAW_TURNS = {
    "LeftUpperArm": (0.0, 0.0, S, S),  # at rest: Y to -X
    "RightUpperArm": UNTURNED,  # Y is up already
    "LeftLowerArm": (S, 0.0, 0.0, S),  # Y to Z
    "Head": NORMALISED_TURNS["Head"],
}


def bones(version=0, size=1.0):
    """The pose as an application with that VRM sends it: name to seven numbers."""
    places = {name: place for name, (_, place) in SKELETON.items()}
    places |= RAW_POSITIONS if version else {}
    turns = RAW_TURNS if version else NORMALISED_TURNS
    return {
        name: [*(size * each for each in place), *turns.get(name, UNTURNED)]
        for name, place in places.items()
    }


def write_vrm(path, version, size=1.0, node_scale=1.0):
    """VRM 0.x faces -Z with its right at +X, and 1.0 faces +Z with its right at -X."""
    names, nodes = list(SKELETON), []
    for name, (_, (x, y, z)) in SKELETON.items():
        place = RAW_POSITIONS.get(name, (-x, y, z)) if version else (x, y, -z)
        node = {"name": name, "translation": [size / node_scale * each for each in place]}
        if version and name.endswith("UpperArm"):
            node["rotation"] = [0.0, 0.0, -S if name.startswith("Left") else S, S]
        if children := [i for i, child in enumerate(names) if SKELETON[child][0] == name]:
            node["children"] = children
        nodes.append(node)
    nodes.append({"name": "Armature", "children": [0], "scale": [node_scale] * 3})
    gltf = Gltf()
    gltf.root = {"asset": {"version": "2.0"}, "nodes": nodes}
    gltf.make_vrm(version, {name[0].lower() + name[1:]: i for i, name in enumerate(names)})
    return gltf.write(path)
