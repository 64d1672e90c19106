"""Simulated trackers, which send what the source of SlimeVR and XR Animator says that they do.

A performance is a list of moments: each role's world turn from the T-pose, and the hips' place,
in glTF's axes. An avatar is read from its file's JSON, as the trackers do. None of jostle's VMC
code is used.
"""

import json
import struct
from dataclasses import dataclass

import numpy as np
from pythonosc.osc_message_builder import build_msg

from jostle._body.roles import FINGERS, PARENT
from jostle._core import quat
from jostle._core.skeleton import forward_kinematics
from tests.apps.live.wire import BONE, ROOT, bundle_of
from tests.io.files import Gltf
from tests.support.bodies import world

ABOUT = np.array([-1.0, 1.0, -1.0, 1.0])
"""Signs that turn a position or a rotation half way about Y."""
UP = np.array([0.0, 1.0, 0.0])


@dataclass
class Moment:
    turns: dict
    hips: np.ndarray
    neck: np.ndarray


def moments(performer, frames=slice(None)):
    roles, now = performer.humanoid.roles, world(performer, frames)
    tpose = forward_kinematics(performer.skeleton, performer.humanoid.tpose)
    turns = quat.multiply(now.rotations, quat.inverse(tpose.rotations))
    return [
        Moment(
            {role: turn[roles[above(role, roles, or_self=True)]] for role in PARENT},
            *at[[roles["hips"], roles["head"]]],
        )
        for turn, at in zip(turns, now.translations, strict=True)
    ]


def above(role, present, or_self=False):
    role = role if or_self else PARENT[role]
    return role if role is None or role in present else above(role, present)


def capital(role):
    return role[0].upper() + role[1:]


def unity_name(role):
    thumb = {"Metacarpal": "Proximal", "Proximal": "Intermediate"}
    start, is_thumb, end = capital(role).partition("Thumb")
    return start + is_thumb + thumb.get(end, end)


def is_finger(role):
    return any(name in role for name in FINGERS)


def write_avatar(path, body, version, *, rest_turns=False, without=()):
    """A bare VRM of a body. With `rest_turns` its bones lie along Y, under a root that is Z-up."""
    roles = {role: j for role, j in body.humanoid.roles.items() if role not in without}
    at = forward_kinematics(body.skeleton, body.humanoid.tpose).translations
    at = {role: at[roles[role]] * (1 if version else ABOUT[:3]) for role in PARENT if role in roles}
    at, names = {None: np.zeros(3), **at}, [None, *at]
    below = {name: [each for each in names[1:] if above(each, roles) == name] for name in names}
    turns = dict.fromkeys(names, quat.IDENTITY)
    if rest_turns:
        turns |= {r: quat.between(UP, at[below[r][0]] - at[r]) for r in names if below[r]}
        turns[None] = quat.from_rotvec([-np.pi / 2, 0.0, 0.0])
    nodes = [{"name": "root", "rotation": turns[None].tolist()}]
    for role in names[1:]:
        undo = quat.inverse(turns[above(role, roles)])
        place = quat.rotate(undo, at[role] - at[above(role, roles)])
        turn = quat.multiply(undo, turns[role])
        nodes.append({"name": role, "translation": place.tolist(), "rotation": turn.tolist()})
    for node, name in zip(nodes, names, strict=True):
        node |= {"children": list(map(names.index, below[name]))} if below[name] else {}
    gltf = Gltf()
    gltf.root = {"asset": {"version": "2.0"}, "nodes": nodes}
    named = [r if version else r[0] + unity_name(r)[1:] for r in names[1:]]
    gltf.make_vrm(version, {name: node for node, name in enumerate(named, 1)})
    return gltf.write(path)


class Avatar:
    def __init__(self, path):
        data = path.read_bytes()
        root = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
        self.version, self._nodes = int("VRMC_vrm" in root["extensions"]), root["nodes"]
        listed = root["extensions"]["VRMC_vrm" if self.version else "VRM"]["humanoid"]["humanBones"]
        if not self.version:
            by_name = {capital(each["bone"]): each for each in listed}
            listed = {r: by_name[unity_name(r)] for r in PARENT if unity_name(r) in by_name}
        self.bones = {role: listed[role]["node"] for role in PARENT if role in listed}
        self.places = {role: self._placed(node, np.zeros(3)) for role, node in self.bones.items()}

    def translation(self, role):
        node = self._nodes[self.bones[role]] if role in self.bones else {}
        return np.array(node.get("translation", [0.0, 0.0, 0.0]), float)

    def _placed(self, index, point):
        node = self._nodes[index]
        point = quat.rotate(np.array(node.get("rotation", quat.IDENTITY), float), point)
        point = point + node.get("translation", 0.0)
        parents = [k for k, each in enumerate(self._nodes) if index in each.get("children", ())]
        return self._placed(parents[0], point) if parents else point


def _local(turns, role, present):
    parent = above(role, present)
    return quat.multiply(quat.inverse(turns[parent]), turns[role]) if parent else turns[role]


class SlimeVR:
    """One bundle a frame. It faces -Z inside, and negates z, and a rotation's w, to send."""

    def __init__(self, avatar=None, *, fingers=(), controllers=(), anchored=True):
        self._offset = avatar.translation if avatar else lambda _: np.zeros(3)
        self._anchored, self._has_avatar = anchored, avatar is not None
        arms = ("Shoulder", "Arm", "Hand", *FINGERS)
        self.roles = [
            role
            for role in PARENT
            if not role.endswith(("Toes", "Eye", "jaw"))
            and not (is_finger(role) and not role.startswith(tuple(fingers)))
            and not (role.startswith(tuple(controllers)) and any(each in role for each in arms))
        ]

    def datagrams(self, moment, time_s):
        turns = {role: turn * ABOUT for role, turn in moment.turns.items()}
        turns["chest"] = turns["upperChest"]  # it has one bone for the two
        places = {role: self._offset(role) for role in PARENT}
        places["hips"] = self._hips(places, turns, moment.neck * ABOUT[:3])
        bones = [
            self._message(BONE, unity_name(role), places[role], _local(turns, role, PARENT))
            for role in self.roles
        ]
        return [
            bundle_of(
                build_msg("/VMC/Ext/T", float(time_s)),
                build_msg("/VMC/Ext/OK", 1),
                self._message(ROOT, "root", np.zeros(3), quat.IDENTITY),
                *bones,
                self._message("/VMC/Ext/Hmd/Pos", "head", moment.neck * ABOUT[:3], turns["head"]),
            )
        ]

    def _hips(self, places, turns, neck):
        thighs = (places["leftUpperLeg"] + places["rightUpperLeg"]) / 2
        hips, trunk = places["hips"] + thighs, ("spine", "chest", "upperChest", "neck")
        if not self._anchored:
            height = (hips + thighs + sum(places[role] for role in (*trunk, "head")))[1]
            hips = neck * (height / 1.5 if height > 0 else 1.0)
            hips = hips - sum(quat.rotate(turns[PARENT[role]], places[role]) for role in trunk)
        return hips - quat.rotate(turns["hips"], thighs)

    @staticmethod
    def _message(address, name, place, turn):
        numbers = np.concatenate([place, turn]) * [1, 1, -1, 1, 1, -1, -1]
        return build_msg(address, [name, *numbers.tolist()])


class XRAnimator:
    """The root, the bones, the blend shapes and the status, each in a datagram, and no time.

    Its bones are normalised. An `early` one sends a VRM 1.0's without turning them round.
    """

    def __init__(self, avatar, wearer, *, early=False, root=(0.0, 0.0, 0.0)):
        self._avatar, self._root = avatar, root
        self._size = avatar.places["hips"][1] / _hips_height(wearer)
        self._inside = 1.0 if avatar.version else ABOUT
        self._signs = np.array([1, 1, -1, -1, -1, 1, 1], float)
        if avatar.version and not early:
            self._signs *= [*ABOUT[:3], *ABOUT]
        self.roles = list(avatar.bones)

    def datagrams(self, moment, time_s, *, lost=False):
        avatar, bones = self._avatar, []
        turns = {role: turn * self._inside for role, turn in moment.turns.items()}
        for role, place in avatar.places.items():
            if parent := above(role, avatar.bones):
                place = place - avatar.places[parent]
            else:
                place = (np.append(moment.hips * self._size, 0.0) * self._inside)[:3]
            numbers = np.concatenate([place, _local(turns, role, avatar.bones)]) * self._signs
            name = capital(role) if avatar.version else unity_name(role)
            bones.append(build_msg(BONE, [name, *numbers.tolist()]))
        x, y, z = self._root
        w = 1.0 if avatar.version else -1.0  # two half turns
        mouth = build_msg("/VMC/Ext/Blend/Val", ["aa" if avatar.version else "a", 0.5])
        return [
            build_msg(ROOT, ["root", x, y - 999 * lost, z, 0.0, 0.0, 0.0, w]),
            bundle_of(*bones),
            bundle_of(mouth, build_msg("/VMC/Ext/Blend/Apply")),
            build_msg("/VMC/Ext/OK", 1),
        ]


def _hips_height(body):
    at = forward_kinematics(body.skeleton, body.humanoid.tpose).translations
    return at[body.humanoid.roles["hips"], 1]
