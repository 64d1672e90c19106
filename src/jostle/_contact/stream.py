"""Everything that a stream's steps need, made once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from jostle._body import armature as slots
from jostle._contact.extra_bones import carry_step, links_between
from jostle._contact.pairing import Pairing, pair
from jostle._contact.rotation_copy import COPY
from jostle._contact.solver.input_filter import IDLE, JOINT_FILTER
from jostle._contact.solver.stream_step import STREAM, Buffers, solve_live
from jostle._contact.solver.terrain import Scenery
from jostle._contact.solver.tuning import Tuning
from jostle._contact.solver_setup import state_for
from jostle._contact.source_body import with_fingers_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.compiled import bound
from jostle._core.skeleton import Pose, lineage, subtree
from jostle._core.vec import Record

FULL = Tuning(lag_s=0.35, inertia_s=0.15, live_rest_s=8.0, iterations=2.0, tolerance=0.005)
WRISTS = FULL._replace(iterations=1.0, height_range=0.09, place_range=0.07)


@dataclass(frozen=True, eq=False)
class Streamer:
    solver: Record
    """A one-element array of `SOLVER`."""
    dt_s: Floats
    """(1,), to be set before each step, as `given` is."""
    given: Pose
    result: Pose
    terrain: Record
    """A one-element array of `TERRAIN`."""
    step_in: Callable[[Scenery], Callable[[], object]]
    """Makes the step, for a set."""
    carry: Callable[[], object] | None
    """Poses the bones that go by name, after a step."""
    carried: list[int]
    """Those of them that the performer's own clip animates."""


def streamer_for(
    performer: Character, character: Character, source_body: Character | None, whole_hands: bool
) -> Streamer:
    tpose, joints = humanoid_of(performer).tpose, np.arange(len(performer.skeleton))
    clip = Clip(60.0, joints, tpose.rotations[None], joints, tpose.translations[None])
    given, filtered = _own(tpose), _own(tpose)
    bridges, performed, first = np.zeros(0, COPY), filtered, None
    if source_body is not None:
        source_body = with_fingers_of(performer, source_body)
        first = pair(performer, clip, source_body, 0.0, streamed=True)
        bridges, clip = first.copy, first.blank_result(1)
        performed = _own(Pose(clip.translations[0], clip.rotations[0]))
    pairing = pair(
        source_body or performer, clip, character, 0.0, skins=True, streamed=True, through=first
    )
    blank = pairing.blank_result(1)
    tracks = _own(Pose(blank.translations[0], blank.rotations[0]))
    result = replace(_own(poses(character.skeleton, blank)[0]), morphs={})

    state, stream = state_for([pairing], FULL if whole_hands else WRISTS), np.zeros(1, STREAM)
    solver, surfaces = state["bodies"], state["surfaces"]
    solver["whole_hands"] = whole_hands
    links = links_between(character, performer)
    filters = _joint_filters(first or pairing, links["theirs"].tolist())
    filtered.rotations[filters["joint"]] = filters["state"][:, IDLE]
    arrays = (
        (pose.rotations, pose.translations) for pose in (given, filtered, performed, tracks, result)
    )
    step_in = partial(
        bound,
        solve_live,
        solver,
        surfaces,
        stream,
        filters,
        bridges,
        pairing.driven,
        Buffers(*arrays),
    )
    carry = carry_step(links, character, result, performer, filtered)
    name = next(
        (n for n in (performer.default_clip, *performer.clips) if n in performer.clips), None
    )
    used = (
        links[:0]
        if carry is None or name is None
        else links_between(character, performer, performer.clips[name])
    )
    return Streamer(
        solver,
        stream["dt_s"],
        given,
        result,
        stream["terrain"],
        step_in,
        carry,
        used["ours"].tolist(),
    )


def _own(pose: Pose) -> Pose:
    moves, turns = (
        np.array(a, dtype=float, order="C") for a in (pose.translations, pose.rotations)
    )
    return Pose(moves, turns)


def _joint_filters(pairing: Pairing, carried: list[int]) -> Record:
    """The joints that move a slot or are carried over, and where each rests when lost."""
    body, armature = pairing.performer.body, pairing.performer.armature
    used = [*armature.joints.tolist(), *carried]
    joints = sorted({j for joint in used for j in lineage(body.skeleton, joint)})
    idle, relaxes = humanoid_of(body).tpose.rotations.copy(), np.zeros(len(body.skeleton), bool)
    for slot in range(slots.FINGERS, slots.ROLE_SLOTS):
        if armature.record["real"][slot]:
            joint, bend = armature.joints[slot], pairing.copy[0]["relaxed"][slot]
            frame = armature.tpose.rotations[joint]
            bend = quat.multiply(quat.inverse(frame), quat.multiply(bend, frame))
            idle[joint], relaxes[joint] = quat.multiply(idle[joint], bend), True
    filters = np.zeros(len(joints), JOINT_FILTER)
    filters["joint"], filters["relaxes"] = joints, relaxes[joints]
    filters["state"][:, IDLE] = idle[joints]
    arms = [subtree(body.skeleton, armature.joints[slots.UPPER_ARM + k]) for k in (0, slots.LIMB)]
    filters["smooths"] = (arms[0] | arms[1])[joints]
    return filters
