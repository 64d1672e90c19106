import json
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._contact.heading import twist_rad
from jostle._contact.loop_detection import yaw
from jostle._core import quat
from jostle._core.clip import world_poses
from jostle._core.joint_tracks import composed, relative, with_world_track, world_track
from jostle._core.reparenting import with_joint
from jostle._core.skeleton import Pose
from jostle._core.skinning import skin
from jostle._core.transform import with_clip
from jostle._io.root_joint import root_bone
from tests.contact.clips.takes import made, marching, part, rooted
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.support.bodies import acted, builtin, clip_of, with_only


def carried(motion, body=None, **options):
    body = body or builtin("child")
    return jostle.retarget(motion, body, method="direct", root_motion="root-bone", **options)


def root_of(result):
    """Its places, and its headings in degrees."""
    track = world_track(result.character.skeleton, result.clip, root_bone(result.character))
    return track.translations, np.degrees(np.unwrap(twist_rad(track.rotations)))


def moved(motion, turns, places=0.0):
    """The whole body turned about its hips, and shifted."""
    hips, clip = motion.humanoid.roles["hips"], clip_of(motion)
    track = world_track(motion.skeleton, clip, hips)
    track = Pose(track.translations + places, quat.multiply(turns, track.rotations))
    return with_only(motion, with_world_track(motion.skeleton, clip, hips, track))


def test_a_root_is_added_once_on_the_floor_and_nothing_moves():
    motion = marching(frames=70, metres=1.2, turn_deg=40)
    result, kept = carried(motion), jostle.retarget(motion, builtin("child"), method="direct")
    assert result.character.skeleton.names == ("root", *kept.character.skeleton.names)
    assert np.abs(root_of(result)[0][:, 1]).max() < 1e-6
    again = carried(motion, result.character)
    assert again.character.skeleton.names == result.character.skeleton.names
    assert np.abs([made(result), made(again)] - made(kept)).max() < 1e-5


def test_a_library_gets_one_root():
    motion = replace(marching(), clips={"a": clip_of(marching()), "b": clip_of(marching(metres=1))})
    library = jostle.retarget_all(
        motion, builtin("child"), method="direct", root_motion="root-bone"
    )
    assert library.character.skeleton.names[:2] == ("root", "hips")
    ends = [world_track(library.character.skeleton, c, 0)[-1] for c in library.clips.values()]
    assert [bool(end.translations[2] > 0.4) for end in ends] == [False, True]


@pytest.mark.parametrize("way", [(0, 0, 1.2), (0, 0, -1.2), (1.2, 0, 0)])
def test_a_straight_loop_does_not_turn_whichever_way_it_goes(way):
    swaying = yaw(0.2 * np.sin(np.linspace(0, 2 * np.pi, 31)))
    places, headings = root_of(carried(moved(marching(), swaying, np.linspace([0] * 3, way, 31))))
    assert not headings.any()
    assert quat.unit(places[-1] - places[0]) == pytest.approx(quat.unit(way), abs=1e-4)
    assert np.abs(np.diff(places, 2, axis=0)).max() < 1e-6


@pytest.mark.parametrize("degrees", [60, -150, 360])
def test_a_turning_loop_adds_up_exactly(degrees):
    turns = yaw(np.radians(np.linspace(0, degrees, 31)))
    result = carried(
        moved(marching(), turns, quat.rotate(turns, [-0.5, 0, 0]) + np.array([0.5, 0, 0]))
    )
    assert result.loops
    assert root_of(result)[1] == pytest.approx(np.linspace(0, degrees, 31), abs=0.05)
    root, hips = (world_track(result.character.skeleton, result.clip, joint) for joint in (0, 1))
    next_round = composed(root[-1], relative(root[0], hips[0]))
    assert next_round.translations == pytest.approx(hips.translations[-1], abs=1e-5)
    assert quat.angle_between(next_round.rotations, hips.rotations[-1]) < 1e-3


def test_a_spin_goes_on_past_a_full_turn_and_stays_on_its_spot():
    degrees = np.interp(np.arange(151), [30, 120], [0, 500])
    places, headings = root_of(
        carried(moved(marching(frames=151), yaw(np.radians(degrees))), loop=False)
    )
    assert headings[[0, 75, -1]] == pytest.approx([0, 250, 500], abs=3)
    assert not np.ptp(places, axis=0).any()


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0, 1)])
def test_a_roll_or_a_cartwheel_is_no_turn(axis):
    turns = quat.about(axis, np.interp(np.arange(91), [20, 70], [0, 360]))
    motion = moved(marching(frames=91), turns, np.linspace([0] * 3, [1, 0, 1], 91))
    assert not root_of(carried(motion, loop=False, keep_height=True))[1].any()


def test_a_twist_over_planted_feet_is_no_turn():
    twist = np.outer(np.linspace(0, 45, 60), [0, 1, 0])
    motion = acted(builtin("average"), 60, hips=twist, leftUpperLeg=-twist, rightUpperLeg=-twist)
    assert not root_of(carried(motion))[1].any()


def test_the_root_climbs_with_the_feet():
    walk = part("walk", 1, 3.5)
    clip, feet = clip_of(walk), [walk.humanoid.roles[f"{side}Foot"] for side in ("left", "right")]
    assert np.ptp(world_poses(walk.skeleton, clip).translations[:, feet, 2]) > 1.0
    rise = np.interp(np.arange(clip.frames), [30, 40], [0, 0.3])
    motion = moved(walk, quat.IDENTITY, np.outer(rise, [0, 1, 0]))
    heights = root_of(carried(motion, builtin("average"), keep_height=True))[0][:, 1]
    assert heights[[0, -1]] == pytest.approx([0.0, 0.3], abs=0.02)


def test_what_else_hangs_from_the_root_stays_where_it_was():
    body = rooted()
    skeleton = with_joint(body.skeleton, "camera", 0, np.array([0.3, 0.2, 1.0]))
    tpose = with_joint(replace(body.skeleton, rest=body.humanoid.tpose), "", 0, np.zeros(3)).rest
    body = replace(body, skeleton=skeleton, humanoid=replace(body.humanoid, tpose=tpose))
    result = carried(marching(frames=70, metres=1.2, turn_deg=40), body)
    camera = world_track(skeleton, result.clip, len(skeleton) - 1).translations
    assert np.abs(camera - [0.3, 1.0, -0.2]).max() < 1e-5


def under_an_armature(path, height):
    """The child with a clip, under a node that is turned, scaled and raised, and is no joint."""
    body = builtin("child")
    own = jostle.retarget(marching(metres=0.5), body, method="direct").clip
    jostle.save(with_clip(body, "own", own), path)
    root = json.loads(path.read_text())
    armature = {"name": "Armature", "children": [0], "translation": [0, height, 0]}
    armature |= {"rotation": quat.about([0, 1, 0], 30).tolist(), "scale": [1.5] * 3}
    root["scenes"][0]["nodes"][0] = len(root["nodes"])
    root["nodes"] += [armature, {"name": "Twin", "mesh": 0, "skin": 0}]
    root["scenes"][0]["nodes"].append(len(root["nodes"]) - 1)
    root["skins"][0]["skeleton"] = 0
    path.write_text(json.dumps(root))
    return jostle.load(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("height", "child"), [(0.0, "hips"), (0.6, "Armature")])
def test_an_added_root_is_the_top_joint_of_a_valid_skin(tmp_path, errors, height, child):  # noqa: F811
    body = under_an_armature(tmp_path / "body.gltf", height)
    result, out = carried(marching(metres=1.2, turn_deg=40), body), tmp_path / "out.gltf"
    jostle.save(result, out)
    root, back = json.loads(out.read_text()), jostle.load(out)
    node = [each["name"] for each in root["nodes"]].index("root")
    assert [root["nodes"][each]["name"] for each in root["nodes"][node]["children"]] == [child]
    assert all(node in each["joints"] and each["skeleton"] == node for each in root["skins"][:1])
    for animation in root["animations"]:
        assert node in [channel["target"]["node"] for channel in animation["channels"]]
    kept = jostle.retarget(marching(metres=1.2, turn_deg=40), body, method="direct").character
    for name in kept.clips:
        ours, theirs = (
            skin(each.meshes[0], world_poses(each.skeleton, each.clips[name])[20])
            for each in (back, kept)
        )
        assert np.abs(ours - theirs).max() < 1e-5
    assert carried(marching(), back).character.skeleton.names == back.skeleton.names
    with pytest.warns(jostle.JostleWarning, match="'root' was added"):
        jostle.save(result, tmp_path / "moves.glb", animation_only=True)
    assert errors([out]) == [set()]


def test_a_bvh_keeps_its_units_under_an_added_root(tmp_path):
    jostle.save(marching(), tmp_path / "body.bvh")
    result = carried(marching(metres=1.2), jostle.load(tmp_path / "body.bvh"))
    jostle.save(result, tmp_path / "out.bvh")
    before, after = ((tmp_path / name).read_text().split() for name in ("body.bvh", "out.bvh"))
    assert after[1:3] == ["ROOT", "root"]
    assert after[after.index("spine") :][:6] == before[before.index("spine") :][:6]


def test_an_armature_object_is_no_bone_of_a_built_skin(tmp_path):
    body = rooted()
    names = ("Armature", *body.skeleton.names[1:])
    result = carried(
        marching(metres=1.2), replace(body, skeleton=replace(body.skeleton, names=names))
    )
    jostle.save(result, tmp_path / "out.gltf")
    root, back = json.loads((tmp_path / "out.gltf").read_text()), jostle.load(tmp_path / "out.gltf")
    assert [root["nodes"][j]["name"] for j in root["skins"][0]["joints"][:2]] == ["root", "hips"]
    ours, theirs = (
        skin(
            max(each.meshes, key=lambda mesh: len(mesh.triangles)),
            world_poses(each.skeleton, clip_of(each))[20],
        )
        for each in (back, result.character)
    )
    assert np.abs(ours - theirs).max() < 1e-5
