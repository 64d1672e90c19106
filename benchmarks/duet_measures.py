"""What passes between the members of a scene, beyond what `jostle check` measures."""

from itertools import combinations, permutations

import numpy as np

import jostle
from jostle._body.parts import Part, face_parts
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.box_tree import refit
from jostle._core.character import humanoid_of
from jostle._core.skeleton import forward_kinematics
from jostle._judge.measures.burial import BURIED_H
from jostle._judge.measures.figures import Tally, tally
from jostle._judge.measures.partner import Meeting, Member, meeting_of
from jostle._judge.measures.playback import skins_of, take_of, world_blocks
from jostle._judge.measures.queries import deepest_vertex
from jostle._judge.measures.surface import FOREARMS, HANDS, UPPER_ARMS, shell_of, surface_of

FACING_DEG = 30.0
"""A performer faces a partner whose head is within this of straight ahead of its own."""


def members_of(scene: jostle.Scene) -> list[Member]:
    takes = [take_of(each, None) for each in scene.cast.values()]
    return [(take, surface_of(take.character)) for take in takes]


def meetings(members: list[Member], times_s: Floats) -> list[Meeting]:
    """Of each two, in the order of `combinations`."""
    return [meeting_of(pair, times_s) for pair in combinations(members, 2)]


def bearings(members: list[Member], times_s: Floats) -> Floats:
    """(each member with each other, samples, 3): the way to the other's head, as its own sees it.

    A head is where the middle of its skin is, and straight ahead is +Z.
    """
    turns, middles = [], []
    for take, surface in members:
        humanoid = humanoid_of(take.character)
        head = humanoid.roles["head"]
        tposed = forward_kinematics(take.character.skeleton, humanoid.tpose)
        skin = surface.tposed[surface.parts == Part.HEAD]
        middle = (skin.min(axis=0) + skin.max(axis=0)) / 2 - tposed.translations[head]
        worlds = list(world_blocks(take, times_s))
        turn = np.concatenate([world.rotations[:, head] for world in worlds])
        turns.append(quat.multiply(turn, quat.inverse(tposed.rotations[head])))
        joint = np.concatenate([world.translations[:, head] for world in worlds])
        middles.append(joint + quat.rotate(turns[-1], middle))
    return np.array(
        [
            quat.rotate(quat.inverse(turns[who]), quat.unit(middles[other] - middles[who]))
            for who, other in permutations(range(len(members)), 2)
        ]
    )


def gaze_change_deg(source: Floats, result: Floats) -> Tally:
    """How far the partner's head has moved in the view of one who faced it, from `bearings`."""
    cosines = np.clip(np.sum(source * result, axis=-1), -1.0, 1.0)
    return tally(np.degrees(np.arccos(cosines))[source[..., 2] > np.cos(np.radians(FACING_DEG))])


def arm_in_arm(members: list[Member], times_s: Floats) -> Tally:
    """The samples in which somebody's forearm or hand is buried in a partner's arm or hand."""
    arms = []
    for _, surface in members:
        triangles = surface.mesh.triangles
        faces = face_parts(surface.parts, triangles)
        sides = zip(UPPER_ARMS, FOREARMS, HANDS, strict=True)
        arms.append([shell_of(arm, triangles, faces, surface.tposed)[:2] for arm in sides])
    least_m = BURIED_H * min(surface.height_m for _, surface in members)
    buried = np.zeros(len(times_s), bool)
    for sample, skins in enumerate(zip(*(skins_of(*m, times_s) for m in members), strict=True)):
        for who, other in permutations(range(len(members)), 2):
            points = skins[who][np.concatenate(members[who][1].lower_arms)]
            for tree, rim in arms[other]:
                refit(tree, skins[other])
                low, high = np.split(tree.boxes[1], 2)
                both = np.vstack([skins[other], points[((points > low) & (points < high)).all(1)]])
                boxed = np.arange(len(skins[other]), len(both))
                buried[sample] |= deepest_vertex(tree, rim, both, boxed, least_m)[1] >= 0
    return tally(buried)
