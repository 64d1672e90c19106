"""Joint positions as a motion. All of them are simulated from the built-in motions."""

import re
from functools import cache

import numpy as np
import pytest

import jostle
from benchmarks.points.roll import rolled
from benchmarks.points.simulated import as_from_video, layout_named, points_of, spoilt
from jostle._body.positions.layouts import KNOWN
from jostle._body.positions.roll import unrolled
from jostle._core import quat
from jostle._core.clip import cut, sample
from jostle._core.errors import naming_flags
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import with_clip
from tests.support.bodies import builtin, clip_of, joints, world

ENDS = ("leftHand", "rightHand", "leftLowerArm", "leftLowerLeg", "leftFoot", "rightFoot")
SMPL = re.findall(
    r"\w+",
    "pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle spine3 "
    "left_foot right_foot neck left_collar right_collar head left_shoulder right_shoulder "
    "left_elbow right_elbow left_wrist right_wrist",
)
PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]


@cache
def take(name):
    clip = clip_of(builtin(name))
    times_s = np.arange(min(int(30 * clip.duration_s) + 1, 90)) / 30
    return with_clip(builtin(name), "take", sample(clip, times_s, 30.0))


@cache
def points(name="walk", layout="smpl:22"):
    return points_of(take(name), layout)


def error_m(motion, name="walk"):
    return np.linalg.norm(joints(motion, *ENDS) - joints(take(name), *ENDS), axis=-1)


def turns(character, role):
    """From the T-pose, in the world."""
    joint, tpose = character.humanoid.roles[role], character.humanoid.tpose
    rest = forward_kinematics(character.skeleton, tpose).rotations[joint]
    return quat.multiply(world(character).rotations[:, joint], quat.inverse(rest))


def apart_deg(a, b, role):
    return np.degrees(quat.angle_between(turns(a, role), turns(b, role))).mean()


def jerk(places):
    return np.sqrt(np.mean(np.diff(places, 3, axis=0) ** 2))


@pytest.mark.parametrize("layout", [f"{each.name}:{each.count}" for each in KNOWN])
def test_each_layout_is_known_by_its_shape_and_gives_back_the_pose(layout):
    motion = jostle.motion_from_positions(points("clap", layout)[:20], fps=30)
    clap = with_clip(take("clap"), "part", cut(clip_of(take("clap")), 0, 19 / 30))
    assert np.abs(joints(motion, *ENDS) - joints(clap, *ENDS)).max() < 0.025
    for role in ("hips", "head", "leftUpperArm", "rightUpperLeg", "leftFoot"):
        assert apart_deg(motion, clap, role) < 12, role
    if "leftIndexProximal" in layout_named(layout).marks:
        assert apart_deg(motion, clap, "leftHand") < 8
    if "leftIndexIntermediate" in layout_named(layout).marks:
        assert apart_deg(motion, clap, "leftIndexIntermediate") < 10


@pytest.mark.parametrize(
    ("layout", "marks"),
    [
        ("smpl:24", {1: "leftUpperLeg", 11: "rightToes", 15: "head", 21: "rightHand"}),
        ("smpl-h:52", {22: "leftIndexProximal", 28: "leftLittleProximal", 51: "rightThumbDistal"}),
        ("smpl-x:127", {25: "leftIndexProximal", 55: "nose", 59: "leftEar", 66: "leftThumbTip"}),
        ("coco:133", {3: "leftEar", 16: "rightFoot", 91: "leftPalm", 96: "leftIndexProximal"}),
        ("h36m:17", {1: "rightUpperLeg", 10: "headTop", 11: "leftUpperArm"}),
        ("h36m:32", {6: "leftUpperLeg", 12: "spine", 17: "leftUpperArm", 27: "rightHand"}),
        (
            "mediapipe:33",
            {5: "rightEye", 17: "leftLittleProximal", 23: "leftUpperLeg", 32: "rightToeTip"},
        ),
        ("mediapipe:543", {501: "leftPalm", 542: "rightLittleTip"}),
        ("openpose:25", {2: "rightUpperArm", 9: "rightUpperLeg", 18: "leftEar", 19: "leftToeTip"}),
    ],
)
def test_layouts_have_their_published_indices(layout, marks):
    assert all(index in layout_named(layout).marks[name] for index, name in marks.items())


def with_scores(p):
    scored = np.concatenate([p, np.ones_like(p[..., :1])], axis=-1)
    scored[10:12, 20] = 5.0, 5.0, 5.0, 0.1
    return scored


def swapped(p):
    p = p.copy()
    p[20:26, [4, 5, 7, 8, 10, 11]] = p[20:26, [5, 4, 8, 7, 11, 10]]
    return p


def blanked(p):
    p = p.copy()
    p[5:7], p[15:18, 18], p[22, 21] = np.nan, 0.0, p[22, 21] + 0.5
    return p


@pytest.mark.parametrize(
    "written",
    [
        lambda p: p.transpose(1, 2, 0)[None],
        lambda p: p.reshape(len(p), -1),
        lambda p: (1000 * p[..., [0, 2, 1]] * [1, -1, 1]).astype(np.int32),
        lambda p: 100 * p * [-1, -1, 1] * [-1, 1, -1] + [0, 150, 0],
        lambda p: p[
            :,
            [
                SMPL.index(n.replace("left", "L").replace("right", "left").replace("L", "right"))
                for n in SMPL
            ],
        ],
        with_scores,
        swapped,
        blanked,
    ],
)
def test_what_estimators_write_gives_the_same_motion(tmp_path, written):
    np.save(path := tmp_path / "a.npy", written(points()))
    assert error_m(jostle.load(path, source_fps=30)).max() < 0.03


def test_a_batch_has_a_clip_for_each_take_without_its_padding():
    batch = np.zeros((2, 40, 22, 3))
    batch[0], batch[1, :25] = points("clap")[:40], points()[:25]
    motion = jostle.motion_from_positions(batch.transpose(0, 2, 3, 1), fps=30)
    assert {name: clip.frames for name, clip in motion.clips.items()} == {"1": 40, "2": 25}
    second = with_clip(motion, "second", motion.clips["2"])
    assert np.abs(joints(second, *ENDS) - joints(take("walk"), *ENDS)[:25]).max() < 0.03


def test_humanml3d_features_are_unpacked_at_their_own_rate(tmp_path):
    frames = np.arange(len(points()))
    path = quat.rotate(quat.about([0, 1, 0], frames)[:, None], points())  # a walk round a bend
    facing = quat.about([0, 1, 0], -frames)
    ground = (path[:, 0] - path[0, 0]) * [1, 0, 1]
    rows = np.zeros((len(frames), 263))
    rows[:, 0], rows[:, 3] = np.radians(-0.5), path[:, 0, 1]
    rows[:-1, 1:3] = quat.rotate(facing[1:], np.diff(ground, axis=0))[:, ::2]
    rows[:, 4:67] = quat.rotate(facing[:, None], path[:, 1:] - path[:, :1] * [1, 0, 1]).reshape(
        -1, 63
    )
    np.save(tmp_path / "a.npy", rows)
    motion = jostle.load(tmp_path / "a.npy")
    assert clip_of(motion).fps == 20
    assert (
        np.abs(joints(motion, "leftHand")[:, 0] - path[:, 20] + path[0, 0] * [1, 0, 1]).max() < 0.02
    )


def test_the_rate_is_asked_for_unless_the_file_has_it(tmp_path):
    np.save(tmp_path / "a.npy", points()[:5])
    with naming_flags(), pytest.raises(jostle.FormatError, match="--source-fps"):
        jostle.load(tmp_path / "a.npy")
    np.savez(tmp_path / "a.npz", positions=points()[:5], fps=25)
    assert clip_of(jostle.load(tmp_path / "a.npz")).fps == 25


ORDER = np.random.default_rng(0).permutation(22).tolist()


@pytest.mark.parametrize(
    "text",
    [
        f"version: 1\nfps: 30\nnames: {[SMPL[k] for k in ORDER]}",
        f"version: 1\nfps: 30\nnames: {[f'j{k}' for k in ORDER]}\n"
        f"parents: {[f'j{PARENTS[k]}' if k else -1 for k in ORDER]}",
        f"version: 1\nfps: 30\nnames: {[SMPL[k].replace('left_wrist', 'P') for k in ORDER]}\n"
        "roles: {leftHand: P}",
    ],
)
def test_a_layout_file_names_any_order(tmp_path, text):
    np.savez(tmp_path / "a.npz", joints=points()[:, ORDER], text=["a walk"])
    (tmp_path / "a.yaml").write_text(text)
    assert error_m(jostle.load(tmp_path / "a.npz", layout=tmp_path / "a.yaml")).max() < 0.02


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"names: {SMPL}", "add `version: 1`"),
        (f"version: 2\nnames: {SMPL}", "the only version"),
        (f"version: 1\nnames: {SMPL[:20]}", r"needs \(frames, 20, 3\)"),
        (f"version: 1\nnames: {SMPL}\nroles: {{leftHand: wrist}}", "line 3.*no point 'wrist'"),
        (f"version: 1\nnames: {list(range(22))}", "do not show which points are leftUpperArm"),
    ],
)
def test_a_bad_layout_file_is_explained(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(jostle.FormatError, match=message):
        jostle.motion_from_positions(points(), fps=30, layout=tmp_path / "a.yaml")


def test_a_bvh_with_only_positions_turns(tmp_path):
    turning = quat.rotate(quat.about([0, 1, 0], 2 * np.arange(40))[:, None], points("clap")[:40])
    offsets, order = turning - np.where(np.arange(22)[:, None], turning[:, PARENTS], 0), []

    def block(k):
        order.append(k)
        inner = "".join(block(child) for child in range(22) if PARENTS[child] == k)
        head = (
            f"{'JOINT' if k else 'ROOT'} {SMPL[k]}\n{{\nOFFSET {' '.join(map(str, offsets[0, k]))}"
        )
        return f"{head}\nCHANNELS 3 Xposition Yposition Zposition\n{inner}}}\n"

    text = f"HIERARCHY\n{block(0)}MOTION\nFrames: 40\nFrame Time: 0.033333\n"
    rows = "\n".join(" ".join(map(str, row[order].ravel())) for row in offsets)
    (tmp_path / "a.bvh").write_text(text + rows)
    motion = jostle.load(tmp_path / "a.bvh")
    assert np.degrees(quat.to_rotvec(turns(motion, "upperChest")))[-1, 1] == pytest.approx(
        78, abs=4
    )
    assert "left_wrist" in motion.skeleton.names


def test_noise_and_gaps_give_neither_jitter_nor_slide():
    motion = jostle.motion_from_positions(spoilt(points(), 0.02, 0.05), fps=30)
    assert error_m(motion).mean() < 0.025
    assert jerk(joints(motion, *ENDS[:3])) < 1.5 * jerk(joints(take("walk"), *ENDS[:3]))
    ours, true = (np.diff(joints(m, *ENDS[4:]), axis=0) * 30 for m in (motion, take("walk")))
    is_still = np.linalg.norm(true, axis=-1) < 0.05
    assert is_still.any()
    assert np.linalg.norm(ours, axis=-1)[is_still].mean() < 0.002


def test_a_walk_from_a_tilted_camera_stands_upright_and_travels():
    seen = as_from_video(points(layout="mediapipe:33"), "mediapipe:33", 15.0)
    motion = jostle.motion_from_positions(seen, fps=30)
    ours, true = (joints(m, "leftUpperLeg")[:, 0] for m in (motion, take("walk")))
    assert ours[-1] - ours[0] == pytest.approx(true[-1] - true[0], abs=0.1 * np.ptp(true[:, 2]))
    assert apart_deg(motion, take("walk"), "hips") < 8


def test_an_upper_body_is_played_on_still_legs():
    seen = points("clap", "mediapipe:33").copy()
    seen[:, 23:] = np.nan
    with pytest.warns(jostle.JostleWarning, match="hardly ever shows"):
        motion = jostle.motion_from_positions(seen, fps=30)
    result = jostle.retarget(motion, builtin("average"), method="direct").character
    assert np.ptp(joints(result, "leftFoot"), axis=0).max() < 1e-3
    assert apart_deg(result, take("clap"), "leftLowerArm") < 25


def test_a_hand_with_no_points_lies_on_what_its_wrist_is_at():
    motion = jostle.motion_from_positions(points("belly_pat"), fps=30)
    chest, wrist = joints(motion, "spine", "rightHand").swapaxes(0, 1)
    frame = np.linalg.norm(wrist - chest, axis=1).argmin()
    assert quat.rotate(turns(motion, "rightHand")[frame], [0, -1, 0])[2] < -0.6


def streamed(performer, frames):
    stream, body = jostle.Stream(performer, builtin("average")), builtin("average")
    roles = [body.humanoid.roles[role] for role in ENDS]
    poses = (stream.step_positions(frame, 1 / 30) for frame in frames)
    return np.array([forward_kinematics(body.skeleton, p).translations[roles] for p in poses])


def test_a_stream_of_points_follows_them_through_blunders():
    def given(p):
        return 100 * p[..., [0, 2, 1]] * [1, -1, 1]

    performer = jostle.motion_from_positions(given(points()[:30]), fps=30)
    errors = streamed(performer, given(swapped(blanked(points())))) - joints(take("walk"), *ENDS)
    assert np.linalg.norm(errors, axis=-1).mean() < 0.03
    assert np.abs(errors).max() < 0.12


def test_a_noisy_stream_is_steady():
    noisy = spoilt(points("clap"), 0.02, 0.05)
    ends = streamed(jostle.motion_from_positions(noisy[:30], fps=30), noisy)[15:]
    assert jerk(ends[:, :3]) < 0.1 * jerk(spoilt(points("clap"), 0.02, 0.0))
    assert np.ptp(ends[:, 4:], axis=0).max() < 0.01
    with pytest.raises(jostle.JostleError, match="not made from joint positions"):
        streamed(builtin("clap"), noisy)


def test_arbitrary_roll_is_repaired_and_a_sound_take_is_left_alone():
    walk = take("walk")
    clip = clip_of(walk)
    assert unrolled(walk, clip) is clip
    spoilt_walk = with_clip(walk, "rolled", rolled(walk, clip, 1))
    assert apart_deg(spoilt_walk, walk, "leftUpperLeg") > 25
    result = jostle.retarget(spoilt_walk, builtin("thin"), method="direct").character
    true = jostle.retarget(walk, builtin("thin"), method="direct").character
    for role in ("spine", "neck", "leftUpperArm", "leftHand", "leftUpperLeg", "rightLowerLeg"):
        assert apart_deg(result, true, role) < 12, role


def test_a_pelvis_of_zeros_means_that_the_points_are_from_it():
    seen = points(layout="h36m:17").copy()
    seen[:, 0] += 0.04 * np.sin(np.arange(len(seen))[:, None] * [0.3, 0.4, 0.5])
    motion = jostle.motion_from_positions(seen - seen[:, :1], fps=30)
    ours, true = (np.ptp(joints(m, "hips")[:, 0, 2]) for m in (motion, take("walk")))
    assert ours == pytest.approx(true, rel=0.2)


def test_a_foot_with_no_toes_does_not_snap_flat():
    motion = jostle.motion_from_positions(points(layout="coco:17")[::3], fps=30)
    flex = quat.multiply(quat.inverse(turns(motion, "leftLowerLeg")), turns(motion, "leftFoot"))
    assert np.degrees(quat.angle_between(flex[1:], flex[:-1])).max() < 12


def test_points_that_would_make_a_misshapen_person_are_refused():
    in_picture = as_from_video(points("clap", "mediapipe:33"), "mediapipe:33") / [3.5, 2, 3.5]
    in_picture += [0.5, 0.5, 0.0]
    for given, layout, message in (
        (in_picture, None, "world landmarks, or multiply"),
        (points("clap", "h36m:17"), "coco", "in the order of h36m, and not"),
        (points("clap", "h36m:17")[:, 1:], None, r"its shape is \(\d+, 16, 3\)"),
    ):
        with pytest.raises(jostle.JostleError, match=message):
            jostle.motion_from_positions(given, fps=30, layout=layout)
    motion = jostle.motion_from_positions(in_picture * [1750, 1000, 1750], fps=30)
    assert apart_deg(motion, take("clap"), "leftUpperArm") < 12


def test_frames_in_which_the_whole_body_glitches_are_bridged():
    seen = points().copy()
    seen[40] += [0.0, 0.0, 0.3]
    pivot, legs = seen[60:64, 3:4], [0, 1, 2, 4, 5, 7, 8, 10, 11]
    seen[60:64, legs] = pivot + quat.rotate(
        quat.about([1.0, 0, 0], 60.0), seen[60:64, legs] - pivot
    )
    assert error_m(jostle.motion_from_positions(seen, fps=30)).max() < 0.08
