from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._contact.loop_detection import find_cycle, yaw
from jostle._core import quat
from jostle._judge.measures.measure import measure
from tests.contact.clips.takes import made, marching, part, places
from tests.support.bodies import acted, builtin, clip_of, joints, with_only, world


def gap_m(at):
    return np.abs((at[-1] - at[-1, 0]) - (at[0] - at[0, 0])).max()


@pytest.mark.parametrize("frames", [31, 30])
@pytest.mark.parametrize(("metres", "turn_deg"), [(0, 0), (1.2, 0), (0, 90)])
def test_a_loop_is_found_with_its_travel(frames, metres, turn_deg):
    motion = marching(frames=frames, metres=metres, turn_deg=turn_deg)
    cycle = find_cycle(motion, clip_of(motion))
    assert cycle.period(clip_of(motion)) == 30
    assert np.degrees(cycle.turn_rad) == pytest.approx(turn_deg, abs=1)
    assert cycle.shift_m == pytest.approx([0, 0, metres], abs=0.03)


@pytest.mark.parametrize("frames", [1, 3, 18, 24, 27, 36])
def test_ends_that_do_not_meet_are_no_loop(frames):
    motion = marching(frames=frames)
    assert find_cycle(motion, clip_of(motion)) is None


@pytest.mark.parametrize(("frames", "metres"), [(31, 0), (31, 1.2), (30, 0), (30, 1.2)])
def test_played_over_and_over_it_is_the_endless_motion(frames, metres):
    result = jostle.retarget(marching(frames=frames, metres=metres), builtin("heavy"))
    assert (result.loops, result.clip.frames) == (True, frames)
    endless = jostle.retarget(marching(frames=151, metres=metres), builtin("heavy"), loop=False)
    ours, theirs = made(result), made(endless)
    stride = theirs[90, 0] - theirs[60, 0]
    # From three frames before the seam to three after it.
    across = np.concatenate([ours[27:30] - stride, ours[:4]]) + 3 * stride
    assert np.abs(across - theirs[87:94]).max() < 0.003
    assert np.abs(np.diff(across - theirs[87:94], axis=0)).max() < 0.001


def test_the_last_frame_is_the_first_unless_told_not_to_loop():
    motion, body = marching(), builtin("heavy")
    at = made(jostle.retarget(motion, body))
    assert np.abs(at[-1] - at[0]).max() < 1e-6
    plain = jostle.retarget(motion, body, loop=False)
    assert not plain.loops
    assert gap_m(made(plain)) > 0.002


def test_a_turning_loop_ends_in_its_first_pose_turned():
    at = made(jostle.retarget(marching(turn_deg=90), builtin("child")))
    turned = quat.rotate(yaw(np.pi / 2), at[0] - at[0, 0])
    assert np.abs(at[-1] - at[-1, 0] - turned).max() < 0.002


@pytest.mark.parametrize("method", ["contact", "direct"])
def test_a_rate_that_does_not_divide_the_round_still_loops(method):
    result = jostle.retarget(marching(metres=1.2), builtin("child"), method=method, fps=22.4)
    assert (result.clip.frames, result.clip.fps) == (23, 22.4)
    assert gap_m(made(result)) < 1e-5


def test_a_forced_loop_meets_in_pose_and_speed():
    motion, body = marching(frames=26, metres=1.0), builtin("child")
    before, after = (made(jostle.retarget(motion, body, loop=loop)) for loop in (None, True))
    kinks = [np.abs(at[1] - at[0] - (at[-1] - at[-2])).max() for at in (before, after)]
    assert gap_m(before) > 0.1
    assert gap_m(after) < 1e-5
    assert kinks[1] < np.abs(np.diff(before, 2, axis=0)).max() < kinks[0]


def test_a_forced_loop_does_not_slide_its_planted_feet():
    motion = part("walk", 45 / 30, 79 / 30)  # a stride, with its ends 2 cm apart
    result = jostle.retarget(motion, motion, method="direct", loop=True)
    before, after = (
        np.linalg.norm(np.diff(joints(each, "leftFoot", "rightFoot")[..., ::2], axis=0), axis=-1)
        for each in (motion, result.character)
    )
    assert np.abs(made(result) - places(motion, clip_of(motion))).max() > 0.01
    assert 100 * 30 * after[before < 1e-4].mean() < 0.4  # cm/s


def test_touches_and_planted_feet_are_as_good_as_without():
    motion, body = part("clap", 0, None), builtin("heavy")
    looped, plain = (jostle.retarget(motion, body, loop=loop) for loop in (True, False))
    assert [t.surface for t in looped.touches] == [t.surface for t in plain.touches] != []
    starts = [t.start_s for t in plain.touches]
    assert [t.start_s for t in looped.touches] == pytest.approx(starts, abs=0.04)
    ours, theirs = (measure(each.character, motion).figures for each in (looped, plain))
    assert ours.touches_kept.mean >= theirs.touches_kept.mean > 0.9
    assert ours.foot_slide_cm_s.mean < theirs.foot_slide_cm_s.mean + 0.05


def test_the_loops_of_a_real_library_are_found(data):
    library = jostle.load(data / "characters" / "quaternius_mannequin_anims.glb")
    cycles = {name: find_cycle(library, clip) for name, clip in library.clips.items()}
    assert all(cycles[name].repeats_first for name in cycles if name.endswith("_Loop"))
    assert not any(cycles[n] for n in cycles if n.endswith(("Enter", "Exit", "Roll", "Hit_Head")))
    at = made(jostle.retarget(library, builtin("heavy"), clip="Jog_Fwd_Loop"))
    assert np.abs(at[-1] - at[0]).max() < 1e-6


@pytest.mark.parametrize(
    ("role", "turn_deg"),
    [("head", [0, 70, 0]), ("head", [0, 2, 0]), ("leftHand", [90, 0, 0]), ("hips", [0, 4, 0]),
     ("leftIndexDistal", [0, 0, -40]), ("leftEye", [0, 25, 0]), ("spine", [0.5, 0, 0])],
)  # fmt: skip
def test_a_twist_or_a_slight_change_is_no_loop_and_is_kept(role, turn_deg):
    body = builtin("walk")  # it has eyes
    source = acted(body, 40, **{role: np.outer(np.linspace(0, 1, 40), turn_deg)})
    result = jostle.retarget(source, builtin("cartoon"))
    turns = world(result.character).rotations[[0, -1], result.character.humanoid.roles[role]]
    assert np.degrees(quat.angle_between(*turns)) == pytest.approx(np.linalg.norm(turn_deg), 0.1)


def test_a_head_that_turns_during_a_march_is_not_turned_back():
    march = marching()
    head, clip = march.humanoid.roles["head"], clip_of(march)
    turn = quat.from_rotvec(np.outer(np.linspace(0, 0.3, 31), [0, 1, 0]))[:, None]
    rotations = np.concatenate([clip.rotations, turn], axis=1, dtype=np.float32)
    clip = replace(clip, rotated=np.append(clip.rotated, head), rotations=rotations)
    assert not jostle.retarget(with_only(march, clip), builtin("thin"), method="direct").loops
