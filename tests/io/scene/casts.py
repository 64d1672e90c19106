"""Small scenes, and ways to compare them and to tamper with their files."""

import json
import struct
from dataclasses import replace
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.clip import poses, sample
from jostle._core.scene import Scene, played
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import transformed
from tests.show.viewer.subjects import walker

ROLES = ("hips", "head", "leftHand", "rightHand", "leftFoot")


def bare(character):
    return replace(character, meshes=())


def facing_back(character, shift=(0.8, 0.0, 4.0)):
    return transformed(character, turn=quat.from_rotvec((0.0, np.pi, 0.0)), shift=shift)


@cache
def passing():
    """Two who start 4 m apart and glide past each other, 0.8 m apart, after 1 s."""
    return Scene("pass", {"ann": walker(), "bob": facing_back(walker("child"))})


def world(character, time_s):
    clip = played(character)
    local = poses(character.skeleton, sample(clip, np.array([time_s]), clip.fps))
    return forward_kinematics(character.skeleton, local)[0]


def places(character, times_s=(0.0, 0.7, 2.0)):
    joints = [character.humanoid.roles[role] for role in ROLES]
    return np.array([world(character, time_s).translations[joints] for time_s in times_s])


def assert_alike(found, expected, atol=1e-4):
    assert len(found.cast) == len(expected.cast)
    for one, other in zip(found.cast.values(), expected.cast.values(), strict=True):
        np.testing.assert_allclose(places(one), places(other), atol=atol)


def json_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def rewritten(path, out, *changes):
    """A copy of a GLB whose JSON each of the functions has changed."""
    data, root = path.read_bytes(), json_of(path)
    for change in changes:
        change(root)
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    binary = data[20 + struct.unpack_from("<I", data, 12)[0] :]
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(binary), len(text), b"JSON")
    out.write_bytes(head + text + binary)
    return out


def strip(root):
    """No extras and no names."""
    for table in ("nodes", "meshes", "skins", "animations", "scenes"):
        for item in root.get(table, ()):
            item.pop("extras", None)
            item.pop("name", None)
