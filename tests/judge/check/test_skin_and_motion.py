"""Skin that does not go with the body, and motion that does not come from the source."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from jostle._body.parts import Part, skin_of
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._judge.check.bones import bones_of
from jostle._judge.check.clips import check
from jostle._judge.check.limits import Rules
from jostle._judge.check.rules.motion import motion_lost
from jostle._judge.measures.playback import take_of
from tests.judge.faults import X, Y, Z, during, found, moved, rise, standing, turned

BODY = standing(fps=10.0, duration_s=1.0)
LEG = [BODY.humanoid.roles[f"left{bone}"] for bone in ("UpperLeg", "LowerLeg", "Foot")]


def with_copies(body, joints, parents):
    """With a copy of each joint under these parents, and bound like it in every mesh."""

    def longer(pose):
        return Pose(*(np.vstack([a, a[joints]]) for a in (pose.translations, pose.rotations)))

    old = body.skeleton
    names = (*old.names, *(f"copy {k}" for k in range(len(joints))))
    skeleton = Skeleton(names, np.r_[old.parents, parents], longer(old.rest))
    binds = np.tile(np.eye(4), (len(joints), 1, 1))
    binds[:, :3, 3] = -forward_kinematics(skeleton, skeleton.rest).translations[len(old) :]
    meshes = tuple(
        replace(
            mesh,
            bind_joints=np.r_[mesh.bind_joints, len(old) + np.arange(len(joints))],
            inverse_binds=np.concatenate([mesh.inverse_binds, binds]),
        )
        for mesh in body.meshes
    )
    humanoid = replace(body.humanoid, tpose=longer(body.humanoid.tpose))
    return replace(body, skeleton=skeleton, meshes=meshes, humanoid=humanoid)


def bound_to_last(mesh, chosen):
    bones = np.where(chosen[:, None], len(mesh.bind_joints) - 1, mesh.bones)
    return replace(mesh, bones=bones)


def walked_off(body):
    """Two metres, by the hips alone."""
    clip, hips = next(iter(moved(body, Z, 2.0 * rise(body, 0.0, 1.0)).clips.values())), 0
    own = clip.moved == hips
    clip = replace(clip, moved=clip.moved[own], translations=clip.translations[:, own])
    return replace(body, clips={"take": clip})


def test_a_vertex_on_a_root_tears_the_skin():
    body = with_copies(BODY, [0], [-1])
    assert not found(check(walked_off(body)), "skin_torn")
    first, *others = body.meshes
    stray = (first.positions == first.positions[first.triangles[0, 0]]).all(axis=1)
    torn = replace(body, meshes=(bound_to_last(first, stray), *others))
    (finding,) = found(check(walked_off(torn)), "skin_torn")
    assert (finding.size, finding.end_s) == approx((200, 1.0), rel=0.05)
    assert "copy 0" in finding.message


def test_a_shirt_on_another_armature_is_left_behind_unless_that_moves_too():
    body = with_copies(BODY, [0], [-1])
    shirts = [bound_to_last(m, np.ones(len(m.positions), bool)) for m in body.meshes]
    body = replace(body, meshes=(*body.meshes, *shirts))
    report = check(walked_off(body))
    assert found(report, "skin_left")[0].size > 180
    assert not found(report, "skin_torn")
    assert not found(check(moved(body, Z, 2.0 * rise(body, 0.0, 1.0))), "skin_left")


@pytest.mark.parametrize("roles_have_the_skin", [True, False])
def test_a_leg_whose_skin_is_on_a_second_chain_is_stiff(roles_have_the_skin):
    count = len(BODY.skeleton)
    body = with_copies(BODY, LEG, [BODY.skeleton.parents[LEG[0]], count, count + 1])
    roles = {role: count + LEG.index(j) for role, j in body.humanoid.roles.items() if j in LEG}
    other = replace(body, humanoid=replace(body.humanoid, roles={**body.humanoid.roles, **roles}))
    assert Part.LEFT_SHIN not in skin_of(other).parts
    kick = -60 * during(body, 0.4, 0.6)
    stiff = turned(other, "leftUpperLeg", X, kick)
    stiff = replace(stiff, humanoid=body.humanoid) if roles_have_the_skin else stiff
    (finding,) = found(check(stiff), "skin_left")
    assert finding.part in ("left foot", "left shin")
    assert not found(check(turned(body, "leftUpperLeg", X, kick)), "skin_left")


@pytest.mark.parametrize("copy_rides_the_arm", [True, False])
def test_an_arm_whose_hand_alone_goes_with_it(copy_rides_the_arm):
    arm = [BODY.humanoid.roles[f"left{bone}"] for bone in ("UpperArm", "LowerArm")]
    count, parent = len(BODY.skeleton), BODY.skeleton.parents[arm[0]]
    body = with_copies(BODY, arm, [parent, count])
    meshes = []
    for mesh in body.meshes:
        joints, last = mesh.bind_joints[mesh.bones], len(mesh.bind_joints) - 1
        bones = np.select([joints == arm[0], joints == arm[1]], [last - 1, last], mesh.bones)
        meshes.append(replace(mesh, bones=bones))
    body = replace(body, meshes=tuple(meshes))
    lowered = -70 * during(body, 0.4, 0.6)
    result = turned(body, "leftUpperArm", Z, lowered)
    if copy_rides_the_arm:
        other = replace(body.humanoid, roles={**body.humanoid.roles, "leftUpperArm": count})
        result = turned(replace(result, humanoid=other), "leftUpperArm", Z, lowered)
    findings = found(check(replace(result, humanoid=body.humanoid)), "skin_left")
    assert [each.part for each in findings] == ["left upper arm"] * (not copy_rides_the_arm)


def lost(result, source, touching=False):
    own, theirs = (bones_of(take_of(each, None)) for each in (result, source))
    hands, legs = np.full((len(own.times_s), 2), touching), np.zeros(len(own.times_s), bool)
    findings = motion_lost(own, theirs, hands, legs, Rules().motion_lost).findings
    return [(each.part, each.message.removeprefix("the source's "), each.size) for each in findings]


def test_an_erased_turn_of_the_head_fails_the_check():
    turn = 70 * rise(BODY, 0.0, 1.0)
    looped = turned(BODY, "head", Y, turn - np.linspace(0, 70, len(turn)))
    report = check(looped, turned(BODY, "head", Y, turn))
    (finding,) = found(report, "motion_lost")
    assert (finding.part, finding.size, report.passed) == ("head", approx(57, abs=1), False)


@pytest.mark.parametrize(
    ("share", "offset", "fault"),
    [(0, 0, "is missing"), (-1, 0, "runs backwards"), (1, 180, "is flipped"), (0.5, 40, None)],
)
def test_a_twist_that_is_dropped_reversed_or_flipped(share, offset, fault):
    waving = turned(BODY, "leftLowerArm", Y, -60 * during(BODY, 0.4, 0.6))
    twist = 70 * rise(BODY, 0.0, 1.0)
    source = turned(waving, "leftHand", X, twist)
    result = turned(waving, "leftLowerArm", X, share * twist + offset)
    assert [each[:2] for each in lost(result, source)] == (
        [("left forearm", f"twist {fault}")] if fault else []
    )


def test_a_hand_that_touches_may_turn_its_own_way():
    twist = 70 * rise(BODY, 0.0, 1.0)
    source = turned(BODY, "leftHand", X, twist)
    assert lost(turned(BODY, "leftHand", X, -twist), source, touching=True) == []
    assert len(lost(BODY, source, touching=True)) == 1


def test_a_joint_that_freezes_for_a_while():
    body = standing(fps=10.0, duration_s=8.0)
    times_s = np.arange(81) / 10
    bend = 30 - 30 * np.cos(2 * np.pi * times_s)
    source = turned(body, "leftLowerLeg", X, bend)
    result = turned(body, "leftLowerLeg", X, bend * ((times_s < 3) | (times_s > 6)))
    assert lost(result, source) == [("left shin", "knee bend is missing", approx(60, abs=0.1))]
    assert lost(source, source) == []


@pytest.mark.parametrize(
    ("role", "axis", "said"),
    [
        ("head", Y, "neck twist"),
        ("leftLowerArm", -Y, "elbow bend"),
        ("leftIndexProximal", -Z, "index finger bend"),
    ],
)
def test_a_movement_that_freezes_soon_after_it_starts(role, axis, said):
    turn = 70 * rise(BODY, 0.0, 1.0)
    source = turned(BODY, role, axis, turn)
    ((_, message, size),) = lost(turned(BODY, role, axis, np.minimum(turn, turn[3])), source)
    assert (message, size) == (f"{said} is missing", approx(70 - turn[3], abs=1))
    assert lost(turned(BODY, role, axis, 0.6 * turn), source) == []
