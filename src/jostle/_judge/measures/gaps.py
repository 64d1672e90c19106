"""How far each hand is from each surface, on the real skin, over a clip."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part, face_parts, joint_parts
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, frames_at
from jostle._core.joint_tracks import world_track
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Skeleton
from jostle._judge.measures import skin_tree
from jostle._judge.measures.skin_tree import DEEPEST, FLOOR, ROOTS, Keys, Posed, SkinTree

TOUCH_H = 0.01
KEPT_H = 0.015
CLOSED_H = 0.002
"""Well inside both limits: a search for the least gap may end at one that is under this."""

_MOST_NODES = 1 << 18
_SHELLS_A_NODE = 5
_SEARCHING = threading.Lock()


class Player(NamedTuple):
    """A skin that plays a clip."""

    name: str
    tree: SkinTree
    skeleton: Skeleton
    hips: int
    joint_parts: Ints
    height_m: float
    clip: Clip
    floor_m: float = 0.0
    start_s: float = 0.0
    """The time in the clip that counts as 0."""
    is_guessed: bool = False
    """Whether the skin is the mannequin's, on a bare skeleton."""
    hands: tuple[list[int], ...] = ()
    """Each one's wrist, and then the joints of those of its four fingers that have all three."""

    def hips_m(self, times_s: Floats) -> Floats:
        """(times, 3): where the hips are."""
        return self.joint_m(self.hips, times_s)

    def joint_m(self, joint: int, times_s: Floats) -> Floats:
        clip, frames = frames_at(self.clip, self.start_s + times_s)
        return np.asarray(world_track(self.skeleton, clip, joint).translations[frames])


def within_reach(ours: Player, theirs: Player, times_s: Floats) -> Bools:
    """When two may be in touch. No part of a body is further from its hips than its height."""
    apart_m = np.linalg.norm(ours.hips_m(times_s) - theirs.hips_m(times_s), axis=1)
    return np.asarray(apart_m < ours.height_m + theirs.height_m)


def player_of(character: Character, clip: Clip, tree: SkinTree) -> Player:
    humanoid = humanoid_of(character)
    hips, parts = humanoid.roles["hips"], joint_parts(character)
    roles, height_m = humanoid.roles, humanoid.height_m
    hands = tuple([roles[f"{side}Hand"]] for side in SIDES)
    for side, joints in zip(SIDES, hands, strict=True):
        for bones in (finger(side, name) for name in FINGERS[1:]):
            joints += [roles[bone] for bone in bones] if roles.keys() >= set(bones) else []
    skeleton = character.skeleton
    return Player(character.name, tree, skeleton, hips, parts, height_m, clip, hands=hands)


def skin_tree_of(
    meshes: Sequence[Mesh], triangles: Ints, parts: Ints, tposed: Floats, joints: int
) -> SkinTree:
    """Index meshes on a skeleton of so many joints. The arrays are over all their vertices."""
    width = max(mesh.bones.shape[1] for mesh in meshes)
    points = np.empty((len(tposed), 6))
    bones, weights = np.zeros((len(tposed), width), np.int32), np.zeros((len(tposed), width))
    binds: list[Floats] = []
    first = 0
    for mesh in meshes:
        rows, slots = slice(first, first := first + len(mesh.positions)), mesh.bones.shape[1]
        points[rows, :3], weights[rows, :slots] = mesh.positions, mesh.weights
        bones[rows, :slots] = mesh.bones.astype(np.int32) + sum(map(len, binds))
        binds.append(np.column_stack([mesh.inverse_binds[:, :3].reshape(-1, 12), mesh.bind_joints]))
    points[:, 3:] = tposed
    # A vertex may name one bone twice, and the tree needs the bone's whole weight.
    for a, b in combinations(range(width), 2):
        twice = np.flatnonzero((bones[:, a] == bones[:, b]) & (weights[:, b] != 0))
        weights[twice, a], weights[twice, b] = weights[twice, a] + weights[twice, b], 0.0

    faces, used = face_parts(parts, triangles), np.zeros(len(points), bool)
    used[triangles] = True
    hands = [np.flatnonzero(used & (parts == p)) for p in (Part.LEFT_HAND, Part.RIGHT_HAND)]
    triangles = triangles.take(np.argsort(faces, kind="stable"), axis=0)
    items = np.concatenate([triangles, *(np.tile(h[:, None], 3) for h in hands)], dtype=np.int32)
    ends = np.cumsum([0, *np.bincount(faces, minlength=len(Part)), *map(len, hands)])
    table = np.ascontiguousarray(np.concatenate(binds), float)
    return grouped((points, bones, weights, table), items, ends, joints)


def grouped(
    skin: tuple[Floats, Ints, Floats, Floats], items: Ints, ends: Ints, joints: int
) -> SkinTree:
    """A tree from its first four fields, whose roots have the items between these ends."""
    nodes = np.zeros((ROOTS + min(len(items), _MOST_NODES), 6), np.int32)
    nodes[:ROOTS, skin_tree.FIRST], nodes[:ROOTS, skin_tree.END] = ends[:-1], ends[1:]
    shells = np.empty((ROOTS * joints + _SHELLS_A_NODE * len(nodes), 7))
    marks, counts = np.zeros(len(skin[0]), np.int32), np.zeros(3, np.int64)
    counts[skin_tree.NODES_USED] = ROOTS
    room = np.zeros((joints, 10)), np.zeros(joints, np.int64)
    return SkinTree(*skin, items, nodes, shells, marks, counts, *room)


def parts_of(player: Player, vertices: Ints) -> Ints:
    """The `Part` of each one's heaviest bone."""
    tree = player.tree
    heaviest = tree.bones[vertices, tree.weights[vertices].argmax(axis=1)]
    return np.asarray(player.joint_parts[tree.binds[heaviest, 12].astype(np.int64)])


def has_skin(ours: SkinTree, theirs: SkinTree) -> Bools:
    """(hand, part or `FLOOR`): whether there is both a hand of ours and that surface of theirs."""
    hands, parts = (
        t.nodes[:ROOTS, skin_tree.END] > t.nodes[:ROOTS, skin_tree.FIRST] for t in (ours, theirs)
    )
    return np.outer(hands[FLOOR:], [*parts[:FLOOR], True])


def gaps_h(
    ours: Player,
    theirs: Player,
    times_s: Floats,
    wanted: Bools,
    reach_h: float = math.inf,
    enough_h: float | Floats = CLOSED_H,
) -> tuple[Floats, Ints]:
    """From our hands to their surfaces, which may be our own: gaps, and the hand's vertices.

    All are (samples, hand, part or `FLOOR`). A gap is in heights of the shorter body, and is
    infinite if it is not wanted or is beyond reach. One under `enough_h` may be smaller still.
    """
    height_m = min(ours.height_m, theirs.height_m)
    gaps = np.full((len(times_s), 2, FLOOR + 1), -np.inf)
    asked = gaps[..., : wanted.shape[-1]]
    np.copyto(asked, enough_h * height_m, where=wanted)
    nearest, hints = np.full(gaps.shape, -1, np.int32), np.full((2, FLOOR + 1, 4), -1, np.int32)
    with searching(ours, theirs, times_s) as both:
        skin_tree.find_gaps(*both, reach_h * height_m, gaps, nearest, hints)
    return asked / height_m, nearest[..., : wanted.shape[-1]]


@contextmanager
def searching(
    ours: Player, theirs: Player, times_s: Floats
) -> Iterator[tuple[tuple[SkinTree, SkinTree], tuple[Keys, Keys], tuple[Posed, Posed], int]]:
    """A search's first arguments: both bodies' trees, keys and room, and how many they are."""
    players = [ours] if ours is theirs else [ours, theirs]
    keys, posed = [_keys(each, times_s) for each in players], [_room(each) for each in players]
    with _SEARCHING:
        yield (ours.tree, theirs.tree), (keys[0], keys[-1]), (posed[0], posed[-1]), len(players)


def _keys(player: Player, times_s: Floats) -> Keys:
    skeleton = player.skeleton
    clip, frames = frames_at(replace(player.clip, morphed=()), player.start_s + times_s)
    links = np.full((len(skeleton), 3), -1)
    links[:, 0] = skeleton.parents
    links[clip.rotated, 1] = np.arange(len(clip.rotated))
    links[clip.moved, 2] = np.arange(len(clip.moved))
    rest = np.hstack([skeleton.rest.rotations, skeleton.rest.translations])
    turns, moves = (
        np.require(a, np.float32, ["C", "W"]) for a in (clip.rotations, clip.translations)
    )
    return Keys(turns, moves, frames, links, np.require(rest, float, "C"), float(player.floor_m))


def _room(player: Player) -> Posed:
    tree = player.tree
    shapes = (len(player.skeleton), 8), (len(tree.points), 4), (len(tree.nodes), 5)
    world, vertices, spheres = map(np.zeros, shapes)
    return Posed(world, vertices, spheres, np.zeros((2 * DEEPEST + 2, 2), np.int64))
