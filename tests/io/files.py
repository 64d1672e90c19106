"""Small files made from scratch, and glTF's own arithmetic to judge the readers by."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from jostle._core import quat
from jostle._core.character import clip_name
from jostle._core.clip import clip_from_poses, poses
from jostle._core.skeleton import Pose, forward_kinematics

BVH = """\
HIERARCHY
ROOT Hips
{
  OFFSET 0 90 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Leg
  {
    OFFSET 10 -5 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 0 -40.5 0
    }
  }
  JOINT Spine
  {
    OFFSET 0 12.5 0
    CHANNELS 3 Yrotation Xrotation Zrotation
    End Site
    {
      OFFSET 0 20 0
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.0083333
0 90 0 0 0 0 0 0 0 0 0 0
1.5 91 2 90 0 0 10 20 30 -5 15 25
3 92 4 15 25 35 -170 80 100 1 2 3
"""

CODES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
CORNERS = np.array([[0, 1, 0], [0.5, 1, 0], [0, 2, 0], [0, 1, 0.5]])
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
WEIGHTS = np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 0.25, 0.75, 0], [0, 1, 0, 0]])
ARMATURE, HIPS, SPINE, HEAD, BODY = range(5)


def turn(*degrees):
    return Rotation.from_euler("xyz", degrees, degrees=True).as_quat().tolist()


def png():
    file = io.BytesIO()
    Image.new("RGB", (2, 2), "red").save(file, "PNG")
    return file.getvalue()


def data_uri(data, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


class Gltf:
    """A tetrahedron skinned to three joints under an armature. Tests change it, then write it."""

    def __init__(self):
        self.binary = b""
        self.nodes = [
            {"name": "Armature", "children": [HIPS]},
            {"name": "Hips", "translation": [0, 1, 0], "children": [SPINE]},
            {"name": "Spine", "translation": [0.1, 0.4, 0], "children": [HEAD]},
            {"name": "Head", "translation": [0, 0.3, 0.2], "rotation": turn(0, 40, 10)},
            {"name": "Body", "mesh": 0, "skin": 0},
        ]
        self.nodes[SPINE]["rotation"] = turn(20, 10, 30)
        self.root = {"asset": {"version": "2.0"}, "scene": 0, "nodes": self.nodes}
        self.root["scenes"] = [{"nodes": [ARMATURE, BODY]}]
        self.binds = np.linalg.inv(node_matrices(self.nodes)[HIPS : HEAD + 1])
        columns = self.accessor(self.binds.swapaxes(1, 2).reshape(-1, 16))
        self.root["skins"] = [{"joints": [HIPS, SPINE, HEAD], "inverseBindMatrices": columns}]
        self.attributes = {
            "POSITION": self.accessor(CORNERS),
            "JOINTS_0": self.accessor([0, 1, 2, 0] * (WEIGHTS > 0), "u1"),
            "WEIGHTS_0": self.accessor(WEIGHTS),
        }
        self.primitive = {"attributes": self.attributes}
        self.primitive["indices"] = self.accessor(FACES.ravel(), "u2")
        self.root["meshes"] = [{"primitives": [self.primitive]}]

    def add(self, table, item):
        self.root.setdefault(table, []).append(item)
        return len(self.root[table]) - 1

    def view(self, data, **keys):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **keys}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", **keys):
        values = np.array(values, dtype).reshape(len(values), -1)
        accessor = {"bufferView": self.view(values.tobytes()), "componentType": CODES[dtype]}
        accessor |= {"count": len(values), "type": TYPES[values.shape[1]], **keys}
        if dtype == "f4" and values.shape[1] in (1, 3):
            accessor |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return self.add("accessors", accessor)

    def animate(self, name, *tracks, interpolation="LINEAR"):
        """Each track is (node, path, times, values)."""
        animation = {"name": name, "channels": [], "samplers": []}
        for index, (node, path, times, values) in enumerate(tracks):
            sampler = {"input": self.accessor(times), "output": self.accessor(values)}
            animation["samplers"].append(sampler | {"interpolation": interpolation})
            animation["channels"].append({"sampler": index, "target": {"node": node, "path": path}})
        self.add("animations", animation)
        return animation

    def texture(self, uri, **use):
        texture = self.add("textures", {"source": self.add("images", {"uri": uri})})
        model = {"baseColorTexture": {"index": texture, **use}}
        self.primitive["material"] = self.add("materials", {"pbrMetallicRoughness": model})
        self.attributes["TEXCOORD_0"] = self.accessor(CORNERS[:, :2])
        return self.root["materials"][-1]

    def make_vrm(self, version, bones):
        if version == 0:
            name, listed = "VRM", [{"bone": role, "node": node} for role, node in bones.items()]
        else:
            name, listed = "VRMC_vrm", {role: {"node": node} for role, node in bones.items()}
        self.root["extensions"] = {name: {"humanoid": {"humanBones": listed}, "meta": {"a": 1}}}
        self.root["extensionsUsed"] = [name]

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.binary)}]} | self.root).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def write(self, path, uri=None):
        if path.suffix == ".gltf":
            buffer = {"byteLength": len(self.binary), "uri": uri or data_uri(self.binary)}
            path.write_text(json.dumps({"buffers": [buffer]} | self.root))
        else:
            path.write_bytes(self.glb())
        return path


def full_gltf():
    """With a little of everything that the reader looks at."""
    gltf = Gltf()
    gltf.texture(data_uri(png(), "image/png"))
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(CORNERS)}]
    gltf.root["meshes"][0] |= {"weights": [0.5], "extras": {"targetNames": ["smile"]}}
    gltf.nodes[ARMATURE]["matrix"] = np.diag([2, 2, 2, 1]).ravel().tolist()
    gltf.animate(
        "nod",
        (HEAD, "rotation", [0, 1], [turn(0, 0, 0), turn(30, 0, 0)]),
        (SPINE, "translation", [0, 1], [[0, 0.4, 0], [0, 0.5, 0]]),
        (SPINE, "scale", [0, 1], [[1, 1, 1], [1, 1, 1]]),
    )
    gltf.make_vrm(0, {"hips": HIPS, "head": HEAD})
    return gltf


def unpack(path):
    """A GLB's JSON and binary chunk."""
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:end]), data[end + 8 :]


def stored_tracks(path, animation=-1):
    """(node, path) to (times, values), from a GLB whose keys are packed floats."""
    root, binary = unpack(path)

    def floats(index):
        accessor = root["accessors"][index]
        start = root["bufferViews"][accessor["bufferView"]]["byteOffset"]
        width = next(width for width, kind in TYPES.items() if kind == accessor["type"])
        start += accessor.get("byteOffset", 0)
        return np.frombuffer(binary, "f4", accessor["count"] * width, start).reshape(-1, width)

    tracks = {}
    for channel in root["animations"][animation]["channels"]:
        sampler = root["animations"][animation]["samplers"][channel["sampler"]]
        target = channel["target"]["node"], channel["target"]["path"]
        tracks[target] = floats(sampler["input"])[:, 0], floats(sampler["output"])
    return tracks


def node_matrices(nodes, changes=None):
    """(nodes, 4, 4) world matrices. `changes` maps (node, path) to an animated value."""
    nodes = [dict(node) for node in nodes]
    for (node, path), value in (changes or {}).items():
        nodes[node][path] = value
    parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", [])}

    def world(index):
        node, local = nodes[index], np.eye(4)
        axes = Rotation.from_quat(np.array(node.get("rotation", [0, 0, 0, 1]))).as_matrix()
        local[:3] = np.c_[axes * node.get("scale", 1), node.get("translation", [0, 0, 0])]
        if "matrix" in node:
            local = np.reshape(node["matrix"], (4, 4)).T
        return world(parents[index]) @ local if index in parents else local

    return np.array([world(index) for index in range(len(nodes))])


def skinned_corners(gltf, matrices):
    """The tetrahedron as glTF says to skin it."""
    bones = matrices[HIPS : HEAD + 1] @ gltf.binds
    return np.einsum("vb,bij,vj->vi", WEIGHTS[:, :3], bones, np.c_[CORNERS, np.ones(4)])[:, :3]


def wiggle(skeleton, frames=4, fps=30.0, joints=slice(None)):
    """A clip that turns and moves these joints at random."""
    random = np.random.default_rng(0)
    turns = np.tile(skeleton.rest.rotations, (frames, 1, 1))
    moves = np.tile(skeleton.rest.translations, (frames, 1, 1))
    nudges = random.normal(size=(2, *moves[:, joints].shape))
    turns[:, joints] = quat.multiply(turns[:, joints], quat.from_rotvec(nudges[0]))
    moves[:, joints] += 0.1 * nudges[1]
    return clip_from_poses(skeleton, Pose(moves, turns), fps)


def played(character, name=None):
    """A clip's world poses."""
    clip = character.clips[clip_name(character, name)]
    return forward_kinematics(character.skeleton, poses(character.skeleton, clip))


def at_rest(character):
    return forward_kinematics(character.skeleton, character.skeleton.rest)
