"""FBX skeletons and takes, against the format's own formula for a node's matrix."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.transform import Rotation

from jostle._cli.main import app
from jostle._core import quat
from jostle._core.character import clip_name
from jostle._core.errors import FormatError, JostleWarning
from jostle._core.skeleton import forward_kinematics
from jostle._io.origin import format_name
from jostle._io.read import read
from tests.io.fbx_files import Z_UP, Fbx, arm, full_fbx, moved, people
from tests.io.files import played

ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")
SWING = [(0, 0, 0), (0, 0, 90)]


def turned(degrees, order="xyz"):
    matrix = np.eye(4)
    angles = [degrees["xyz".index(axis)] for axis in order]
    matrix[:3, :3] = Rotation.from_euler(order, angles, degrees=True).as_matrix()
    return matrix


def node_matrix(v):
    turn = turned(v["PreRotation"]) @ turned(v["Lcl_Rotation"], ORDERS[v["RotationOrder"]])
    turn = turn @ turned(v["PostRotation"]).T
    return (
        moved(*v["Lcl_Translation"] + v["RotationOffset"] + v["RotationPivot"])
        @ turn
        @ moved(*v["ScalingOffset"] + v["ScalingPivot"] - v["RotationPivot"])
        @ np.diag([*v["Lcl_Scaling"], 1])
        @ moved(*-v["ScalingPivot"])
    )


@pytest.mark.parametrize(
    ("settings", "to_ours"),
    [
        ({}, 0.01 * np.eye(3)),
        (Z_UP | {"UnitScaleFactor": 2.54}, 0.0254 * turned((-90, 0, 0))[:3, :3]),
        ({"CoordAxisSign": -1}, np.diag([-0.01, 0.01, 0.01])),
    ],
    ids=["usual", "z-up inches", "left-handed"],
)
def test_pivots_orders_and_uneven_or_mirrored_scales(reread, settings, to_ours):
    chance, fbx, parent = np.random.default_rng(0), Fbx(**settings), 0
    keys = "Lcl_Translation Lcl_Rotation PreRotation PostRotation RotationOffset RotationPivot"
    tracks, rest, last = [], [np.eye(4)], [np.eye(4)]
    for order in range(6):
        values = {key: chance.uniform(-60, 60, 3) for key in keys.split()}
        values |= {key: chance.uniform(-9, 9, 3) for key in ("ScalingOffset", "ScalingPivot")}
        scale = chance.uniform(0.7, 1.4, 3) * chance.choice([-1, 1], 3)
        values |= {"RotationOrder": order, "Lcl_Scaling": scale}
        parent, end = fbx.node(f"bone{order}", parent, **values), chance.uniform(-80, 80, 3)
        tracks.append((parent, "Lcl Rotation", [values["Lcl_Rotation"], end]))
        rest.append(rest[-1] @ node_matrix(values))
        last.append(last[-1] @ node_matrix(values | {"Lcl_Rotation": end}))
    fbx.take("a", [0, 1], *tracks)
    character = reread(fbx.text(), "a.fbx")
    found = forward_kinematics(character.skeleton, character.skeleton.rest).translations
    assert np.allclose(found, np.array(rest)[1:, :3, 3] @ to_ours.T, atol=1e-6)
    found = played(character, "a").translations[-1]
    assert np.allclose(found, np.array(last)[1:, :3, 3] @ to_ours.T, atol=1e-5)


def test_inherit_modes(reread):
    fbx = Fbx()
    top = fbx.node("top", Lcl_Scaling=(2, 3, 1))
    for mode in range(3):
        middle = fbx.node(
            f"middle{mode}",
            top,
            InheritType=mode,
            Lcl_Translation=(50, 0, 0),
            Lcl_Rotation=SWING[1],
        )
        fbx.node(f"end{mode}", middle, Lcl_Translation=(100, 0, 0))
    skeleton = reread(fbx.text(), "a.fbx").skeleton
    world = forward_kinematics(skeleton, skeleton.rest).translations
    # The parent's scale acts along the child's axes, along its own, or not at all.
    assert np.allclose(world[2::2], [[1, 2, 0], [1, 3, 0], [1, 1, 0]])


def test_only_the_skeleton_is_kept_and_its_orientations_are_the_bind_pose(reread):
    fbx = Fbx()
    fbx.node("camera", kind="Camera")
    fbx.node("control", kind="Null")
    fbx.mesh("floor")
    hips = fbx.node("a", fbx.node("rig", kind="Null"), PreRotation=SWING[1], Lcl_Rotation=(9, 9, 9))
    fbx.node("a", hips, kind="Null")
    character = reread(fbx.text().replace("\n", "\r"), "mislabelled.bvh")
    assert format_name(character) == "FBX"
    assert character.skeleton.names == ("rig", "a", "a_2")
    assert not character.meshes
    assert np.allclose(quat.to_rotvec(character._origin.bind_turns[1]), [0, 0, np.pi / 2])


def test_empty_takes_and_poses_leave_one_take_to_play(reread):
    fbx = Fbx()
    bone = fbx.node("bone")
    fbx.take("Take 001", [0, 5])
    fbx.take("pose", [0, 1 / 30], (bone, "Lcl Rotation", SWING))
    fbx.take("held", [0, 2], (bone, "Lcl Rotation", [SWING[1]] * 2))
    fbx.take("swing", [-1, 1], (bone, "Lcl Rotation", SWING))
    character = reread(fbx.text(), "a.fbx")
    assert list(character.clips) == ["swing", "pose", "held"]
    clip = character.clips[clip_name(character)]
    assert (clip.frames, clip.fps) == (61, 30)
    assert np.allclose(quat.to_rotvec(clip.rotations[30, 0]), [0, 0, np.pi / 4], atol=1e-6)


def test_a_mixamo_take_is_named_after_its_file(reread):
    fbx = Fbx()
    fbx.take("mixamo.com", [0, 1], (fbx.node("bone"), "Lcl Rotation", SWING))
    assert list(reread(fbx.text(), "Sad Walk.fbx").clips) == ["Sad Walk"]


def test_a_fast_capture_in_a_slow_scene_keeps_its_rate(reread):
    fbx, heights = Fbx(), np.arange(25) % 2 * [[0], [100], [0]]
    fbx.take("a", np.arange(25) / 120, (fbx.node("bone"), "Lcl Translation", heights.T))
    clip = reread(fbx.text(), "a.fbx").clips["a"]
    assert clip.fps == 120
    assert np.allclose(clip.translations[:, 0], heights.T / 100, atol=1e-5)


def test_long_takes_wait_and_a_bad_one_spoils_no_other(reread, tmp_path):
    fbx = Fbx()
    bone = fbx.node("bone")
    for index in range(99):
        fbx.node(f"still{index}", bone)
    fbx.take("endless", [0, 1e7], (bone, "Lcl Rotation", SWING))
    fbx.take("long", [0, 100], (bone, "Lcl Rotation", SWING))
    clips = reread(fbx.text(), "a.fbx").clips
    (tmp_path / "a.fbx").unlink()
    angles = quat.to_rotvec(clips["long"].rotations[:, 0])[:, 2]
    assert np.allclose(angles, np.linspace(0, np.pi / 2, 3001), atol=1e-5)
    with pytest.raises(FormatError, match=r"^a\.fbx: take 'endless': .* frames is over the limit"):
        clips["endless"]


def test_animated_scale_moves_the_joints_and_is_warned_of(reread):
    fbx = Fbx()
    fbx.take("grow", [0, 1], (arm(fbx)[0], "Lcl Scaling", [(1, 1, 1), (2, 2, 2)]))
    with pytest.warns(JostleWarning, match="scales 'upper'"):
        character = reread(fbx.text(), "a.fbx")
    assert np.allclose(played(character, "grow").translations[-1, 1], [0, 1, 0])


def test_inspect_lists_the_people_of_one_file(tmp_path):
    path = tmp_path / "pair.fbx"
    path.write_text(people("ann:", "bo:").text())
    report = json.loads(CliRunner().invoke(app, ["inspect", str(path), "--json"]).stdout)
    assert [each["file"] for each in report["characters"]] == ["pair.fbx#ann", "pair.fbx#bo"]
    assert report["roles"]["hips"]["joint"].startswith("ann:")
    text = CliRunner().invoke(app, ["inspect", f"{path}#bo"]).stdout
    assert text.startswith("pair.fbx#bo: FBX")
    assert "ann:" not in text


WHOLE = full_fbx().text()
FAULTS = {
    "objects": (WHOLE[: len(WHOLE) // 2], "cut short"),
    "between sections": (WHOLE[: WHOLE.index("Connections")], "cut short"),
    "links": (WHOLE[: WHOLE.rindex("C:")], "cut short"),
    "nan": (WHOLE.replace("a: 0.0,0.0,0.0,100.0", "a: 0.0,nan,0.0,100.0"), "'sword': it holds nan"),
    "cycle": (WHOLE.replace('"OO",1000,0', '"OO",1000,1002'), "damaged|nest deeper"),
    "nothing": (Fbx().text(), "no skeleton or mesh"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_damage_is_named(reread, fault):
    text, message = FAULTS[fault]
    with pytest.raises(FormatError, match=rf"^a\.fbx: .*({message}).*; export"):
        reread(text, "a.fbx")


def test_a_cut_binary_file_is_refused(data, reread):
    whole = (data / "characters/kenney_small.fbx").read_bytes()
    with pytest.raises(FormatError, match=r"^a\.fbx: .*cut short"):
        reread(whole[: len(whole) // 2], "a.fbx")


def test_an_old_ascii_take_matches_the_bvh_made_from_it(data):
    ours, twin = (
        played(character, clip_name(character)).translations
        for name in ("formats/cmu_18_01_ascii_fbx6.fbx", "motions/cmu_18_01_handshake_a.bvh")
        for character in [read(data / name)]
    )
    assert np.abs(ours[:, 1:] - twin / 100).max() < 1e-4


def test_real_files_retarget_with_no_options(data, tmp_path):
    motion, body = data / "formats/kenney_punch_binary.fbx", data / "characters/kenney_small.fbx"
    output, runner = str(tmp_path / "out.glb"), CliRunner()
    assert runner.invoke(app, ["retarget", str(motion), str(body), "-o", output]).exit_code == 0
    report = json.loads(runner.invoke(app, ["inspect", output, "--json"]).stdout)
    assert report["humanoid"]
    assert [clip["frames"] for clip in report["clips"]] == [25]
