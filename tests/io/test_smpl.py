"""SMPL-family parameters. The files are simulated, and the model is a synthetic one."""

import pickle

import numpy as np
import pytest

import jostle
from jostle._core import quat
from jostle._core.clip import cut
from jostle._core.errors import FormatError, JostleWarning
from tests.support import smpl
from tests.support.bodies import (
    bone_errors_deg,
    builtin,
    clip_of,
    degrees_between,
    joints,
    with_only,
    world,
)

FRAMES = 6
INDEX = ("leftIndexProximal", "leftIndexIntermediate", "leftIndexDistal")


@pytest.fixture
def loaded(tmp_path):
    def load(fields, **options):
        if isinstance(fields, np.ndarray):
            np.save(path := tmp_path / "take.npy", fields)
        else:
            np.savez(path := tmp_path / "take.npz", **fields)
        return jostle.load(path, **options)

    return load


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """As the downloads are laid out. The SMPL-X one's first component bends the left index."""
    folder = tmp_path_factory.mktemp("models")
    (folder / "smplh" / "female").mkdir(parents=True)
    np.savez(folder / "smplh" / "female" / "model.npz", **smpl.model(builtin("heavy")))
    components, mean = np.zeros((45, 45)), np.zeros(45)
    components[0, 5], mean[5] = -1.0, -0.25
    hands = {f"hands_components{s}": components for s in "lr"}
    hands |= {f"hands_mean{s}": mean for s in "lr"} | {"joint2num": np.array({"Pelvis": 0})}
    np.savez(folder / "SMPLX_NEUTRAL.npz", **smpl.model(builtin("thin"), smpl.SMPL_X), **hands)
    return folder


def posed():
    """(frames, 55, 3). Left forearm ahead, right arm up, left index bent, jaw and an eye turned."""
    poses = np.zeros((FRAMES, 55, 3))
    poses[:, 18, 1], poses[:, 17, 2], poses[:, 26, 2] = -np.pi / 2, -np.pi / 2, -1.0
    poses[:, 22, 0], poses[:, 23, 1] = 0.3, 0.2
    return poses


def flat(poses):
    return poses.reshape(len(poses), -1)


def matrices(poses):
    return quat.to_matrix(quat.from_rotvec(poses))


def index_bend(motion):
    bones = np.diff(joints(motion, *INDEX)[0], axis=0)
    return np.radians(degrees_between(*bones)) * np.sign(bones[0, 1] - bones[1, 1])


def dialects():
    p, moved = posed(), np.outer(np.linspace(0.0, 0.5, FRAMES), [1.0, 0.0, 0.0])
    h, body = np.delete(p, [22, 23, 24], axis=1), p[:, :24] * (np.arange(24) < 22)[:, None]
    amass = {"trans": moved, "betas": np.zeros(16), "gender": b"male"}
    named = {"global_orient": p[:, 0], "body_pose": flat(p[:, 1:22]), "transl": moved}
    hands = {"left_hand_pose": flat(p[:, 25:40]), "right_hand_pose": flat(p[:, 40:])}
    face = {"jaw_pose": p[:, 22], "leye_pose": p[:, 23], "reye_pose": p[:, 24]}
    split = {"root_orient": p[:, 0], "pose_body": flat(p[:, 1:22]), "pose_hand": flat(p[:, 25:])}
    split |= {"pose_jaw": p[:, 22], "pose_eye": flat(p[:, 23:25]), "markers_vids": np.array({})}
    motion_x = np.hstack(
        [flat(h), p[:, 22], np.zeros((FRAMES, 150)), moved, np.zeros((FRAMES, 10))]
    )
    as_matrices = {"global_orient": matrices(p[:, :1]), "body_pose": matrices(body[:, 1:])}
    in_camera = {"pose": flat(body) + 1.0, "trans": 0 * moved}
    return {
        "AMASS SMPL+H": (amass | {"poses": flat(h)}, "hands"),
        "AMASS SMPL-X": (amass | split, "hands jaw eyes"),
        "BEAT2": (amass | {"poses": flat(p), "model": "smplx2020"}, "hands jaw eyes"),
        "smplx": (named | hands | face, "hands jaw eyes"),
        "GVHMR, batched": ({name: each[None] for name, each in named.items()}, ""),
        "matrices": (as_matrices | {"transl": moved}, ""),
        "WHAM": (in_camera | {"pose_world": flat(body), "trans_world": moved}, ""),
        "AIST++": ({"smpl_poses": flat(body), "smpl_trans": 90 * moved, "smpl_scaling": [90]}, ""),
        "Motion-X": (motion_x, "hands jaw"),
    }


@pytest.mark.parametrize("name", dialects())
def test_each_tools_fields_give_the_same_pose(loaded, name):
    fields, parts = dialects()[name]
    motion = loaded(fields, source_fps=30)
    elbow, wrist, shoulder, raised = joints(
        motion, "leftLowerArm", "leftHand", "rightUpperArm", "rightHand"
    )[0]
    assert degrees_between(wrist - elbow, [0, 0, 1]) < 0.1
    assert degrees_between(raised - shoulder, [0, 1, 0]) < 0.1
    assert np.ptp(joints(motion, "hips")[:, 0], axis=0) == pytest.approx([0.5, 0, 0], abs=1e-4)
    assert joints(motion, "leftFoot")[0, 0, 1] == pytest.approx(0.075, abs=0.02)
    roles, turns = motion.humanoid.roles, quat.to_rotvec(world(motion).rotations[0])
    assert (index_bend(motion) if INDEX[0] in roles else 0) == pytest.approx(
        float("hands" in parts)
    )
    assert (turns[roles["jaw"], 0] if "jaw" in roles else 0) == pytest.approx(
        0.3 * ("jaw" in parts)
    )
    eye = turns[roles["leftEye"], 1] if "leftEye" in roles else 0
    assert eye == pytest.approx(0.2 * ("eyes" in parts))


def test_hands_and_eyes_reach_the_character(loaded):
    motion = loaded({"poses": flat(posed()), "mocap_frame_rate": 120})
    result = jostle.retarget(motion, builtin("thin"), method="direct").character
    assert clip_of(result).fps == 120
    assert index_bend(result) == pytest.approx(1.0, abs=0.02)
    eye = world(result).rotations[0, result.humanoid.roles["leftEye"]]
    assert quat.to_rotvec(eye) == pytest.approx([0, 0.2, 0], abs=0.02)


@pytest.mark.parametrize("axes", [quat.IDENTITY, smpl.Z_UP, smpl.Y_DOWN], ids=["Y", "Z", "-Y"])
def test_a_small_walker_is_stood_up_and_sized_by_the_steps(loaded, axes):
    walk = builtin("walk")
    poses, trans = smpl.parameters(walk, axes=axes)
    motion = loaded({"poses": flat(poses), "trans": 0.7 * trans, "fps": clip_of(walk).fps})
    assert motion.humanoid.height_m == pytest.approx(0.7 * walk.humanoid.height_m, rel=0.05)
    heights = (joints(each, "head", "leftHand")[..., 1] for each in (motion, walk))
    assert np.divide(*heights) == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("has_travel", [True, False])
def test_a_walk_in_a_tilted_cameras_frame_is_level_and_travels(loaded, has_travel):
    walk = builtin("walk")
    poses, trans = smpl.parameters(walk, smpl.BODY, quat.about([1.0, 0.0, 0.0], 195.0))
    fields = {"pose": flat(poses), "fps": clip_of(walk).fps} | (
        {"trans": trans} if has_travel else {}
    )
    ours, true = (joints(each, "hips")[:, 0] for each in (loaded(fields), walk))
    assert np.ptp(ours[:, 2]) == pytest.approx(np.ptp(true[:, 2]), rel=0.1)
    assert np.abs(ours[:, 1] - true[:, 1]).max() < 0.05


def test_noise_comes_out_as_neither_shaking_nor_sliding(loaded):
    take = builtin("clap")
    poses, trans = smpl.parameters(with_only(take, cut(clip_of(take), fps=30.0)), smpl.BODY)
    random = np.random.default_rng(0)
    clean = {"poses": poses, "trans": trans, "fps": 30}
    noisy = {"poses": random.normal(poses, 0.02), "trans": random.normal(trans, 0.01), "fps": 30}
    wanted, got = (joints(loaded(each), "leftHand", "leftFoot") for each in (clean, noisy))
    jerks = (np.linalg.norm(np.diff(each[:, 0], 3, axis=0)) for each in (got, wanted))
    assert np.divide(*jerks) < 1.5
    assert np.linalg.norm(got - wanted, axis=-1).mean() < 0.025
    assert np.ptp(got[:, 1], axis=0).max() < 0.002


def test_amass_has_z_up_even_for_one_who_only_lies(loaded):
    trans = np.linspace([0.0, 3.0, 0.12], [0.1, 3.0, 0.12], FRAMES)
    fields = {"poses": np.zeros((FRAMES, 156)), "trans": trans, "mocap_framerate": 60}
    motion = loaded(fields | {"dmpls": np.zeros((FRAMES, 8))})
    assert joints(motion, "head")[..., 1].max() < 0.3


def test_frames_that_a_video_tool_left_out_are_bridged(loaded):
    ids, fields = np.array([0, 1, 2, 6, 7, 8]), {"pose": flat(posed()[:, :22]), "fps": 30}
    motion = loaded(fields | {"trans": np.outer(ids, [0.1, 0, 0]), "frame_ids": ids})
    assert joints(motion, "hips")[:, 0, 0] == pytest.approx(0.1 * np.arange(9), abs=1e-5)


def test_the_model_gives_the_performers_own_body_and_its_touches(loaded, models):
    heavy, clip = builtin("heavy"), cut(clip_of(builtin("hands_on_hips")), 1.6, 2.0, 15.0)
    take = jostle.retarget(with_only(builtin("hands_on_hips"), clip), heavy).character
    motion = loaded(smpl.amass(take) | {"betas": [1.0, 0.0, 5.0]}, smpl_model=models)
    assert motion.humanoid.height_m == pytest.approx(1.1 * heavy.humanoid.height_m, abs=0.02)
    assert bone_errors_deg(take, motion).max() < 0.1
    result = jostle.retarget(motion, builtin("thin"))
    assert {t.limb for t in result.touches if t.outcome == "kept"} == {"left hand", "right hand"}


def test_a_model_without_fingers_still_passes_them_on(loaded, tmp_path):
    plain = smpl.model(builtin("thin"), [*smpl.BODY, "leftHand", "rightHand"])
    np.savez(path := tmp_path / "SMPL_MALE.npz", **plain)
    motion = loaded(dialects()["AMASS SMPL+H"][0], source_fps=30, smpl_model=path)
    assert index_bend(motion) == pytest.approx(1.0, abs=1e-3)


def test_components_are_decoded_with_the_model_and_else_warned_of(loaded, models):
    fields = dialects()["smplx"][0] | {"fps": 30, "left_hand_pose": np.full((FRAMES, 12), 0.5)}
    fields["right_hand_pose"] = np.zeros((FRAMES, 12))
    with pytest.warns(JostleWarning, match="principal components.*smpl_model"):
        assert INDEX[0] not in loaded(fields).humanoid.roles
    assert index_bend(loaded(fields, smpl_model=models)) == pytest.approx(0.75, abs=1e-3)
    flat_mean = loaded(fields | {"flat_hand_mean": True}, smpl_model=models)
    assert index_bend(flat_mean) == pytest.approx(0.5, abs=1e-3)


def test_angles_from_a_relaxed_hand_do_not_bend_fingers_back(loaded):
    opened = np.tile([0.0, 0.0, 0.4], (FRAMES, 15))
    motion = loaded(dialects()["smplx"][0] | {"fps": 30, "left_hand_pose": opened})
    assert 0.0 < index_bend(motion) < 0.2


def test_a_shape_alone_is_a_body_with_the_model_and_refused_without(loaded, models):
    shape = {"betas": [-1.0], "gender": "b'female'"}
    with pytest.raises(FormatError, match="shape and no poses"):
        loaded(shape)
    height_m = loaded(shape, smpl_model=models).humanoid.height_m
    assert height_m == pytest.approx(0.9 * builtin("heavy").humanoid.height_m, abs=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"poses": np.zeros((FRAMES, 100))}, r"'poses'.*\(6, 100\); give \(frames, 66 or 72"),
        ({"poses": np.zeros((2, FRAMES, 72))}, "2 people"),
        ({"poses": np.zeros((0, 72))}, r"shape \(0, 72\)"),
        ({"poses": np.full((FRAMES, 72), 90.0)}, "radians"),
        ({"poses": np.full((FRAMES, 72), np.nan)}, r"nan at \[0, 0\]"),
        ({"poses": np.zeros((FRAMES, 24, 3, 3))}, "scales or mirrors"),
        ({"poses": np.array([{}])}, "pickled"),
        ({"trans": np.zeros((4, 3))}, r"'trans'.*give \(6, 3\)"),
        ({"left_hand_pose": np.zeros((FRAMES, 50))}, r"give \(6, 45\)"),
        ({"mocap_framerate": "unknown"}, "source_fps"),
    ],
)
def test_bad_arrays_are_refused_with_what_is_expected(loaded, change, message):
    fields = {
        "poses": np.zeros((FRAMES, 72)),
        "trans": np.zeros((FRAMES, 3)),
        "mocap_framerate": 30,
    }
    with pytest.raises(FormatError, match=message):
        loaded(fields | change)


def test_the_wrong_model_is_refused(loaded, models, tmp_path):
    fields = dialects()["AMASS SMPL+H"][0] | {"fps": 30}
    (tmp_path / "SMPL_MALE.pkl").write_bytes(pickle.dumps({}))
    for model, message in (
        (models / "SMPLX_NEUTRAL.npz", "it is SMPL-X, and take.npz is for SMPL-H"),
        (models, "no male SMPL-H"),
        (tmp_path / "SMPL_MALE.pkl", "pickled"),
        (tmp_path / "take.npz", "no SMPL model"),
    ):
        with pytest.raises(FormatError, match=message):
            loaded(fields, smpl_model=model)


def test_a_saved_dict_is_refused_and_reads_once_it_is_saved_as_the_docs_say(loaded, tmp_path):
    np.save(path := tmp_path / "dict.npy", dialects()["smplx"][0] | {"fps": 30, "more": {}})
    with pytest.raises(FormatError, match="never loaded"):
        jostle.load(path)
    assert clip_of(loaded(np.load(path, allow_pickle=True).item())).frames == FRAMES


def test_a_pickle_is_refused_with_a_remedy_that_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "dance.pkl").write_bytes(pickle.dumps(dialects()["AIST++"][0]))
    with pytest.raises(FormatError, match="never loaded") as refusal:
        jostle.load(path)
    with path.open("rb") as file:
        remedy = str(refusal.value).partition("as in ")[2]
        eval(remedy, {"numpy": np, "pickle": pickle, "file": file})
    assert clip_of(jostle.load("take.npz", source_fps=60)).frames == FRAMES
