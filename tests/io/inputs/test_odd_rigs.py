"""Robots, MMD legs, heels, stoops and missing heads. The skin shows whether each came out right."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._body.roles import REQUIRED
from jostle._body.stoop import stoop_deg
from jostle._core import quat
from jostle._core.character import body_meshes
from jostle._core.clip import clip_from_poses, poses
from jostle._core.errors import NotHumanoidError
from jostle._core.skinning import skin
from jostle._io.detection import detect_humanoid
from jostle._io.map_file import map_text
from jostle._io.read import read
from jostle._judge.check.clips import check
from tests.io.inputs import odd
from tests.io.inputs.odd import nameless, plain
from tests.io.inputs.untidy import MM, glb, rehung
from tests.support.bodies import (
    acted,
    bone_errors_deg,
    builtin,
    degrees_between,
    joints,
    wearing,
    world,
)
from tests.support.streams import streamed

METHODS = pytest.mark.parametrize("method", ["direct", "contact"])


@cache
def steps():
    """Three frames that turn the head and hands, fold the limbs, and stand on the right foot."""
    share = np.array([[0.0], [0.5], [1.0]])
    turns = {"head": (20, 50, 0), "leftUpperLeg": (-60, 0, 0), "leftLowerLeg": (80, 0, 0)}
    turns |= {"leftFoot": (20, 0, 0), "leftHand": (0, 0, -50), "rightLowerArm": (0, 70, 0)}
    turns |= {"rightLowerLeg": (15, 0, 0), "rightUpperLeg": (-8, 0, 0), "spine": (0, 15, 0)}
    return acted(builtin("average"), 3, 2.0, **{role: share * t for role, t in turns.items()})


@pytest.fixture
def loaded(tmp_path):
    return lambda rig: jostle.load(glb(rig, tmp_path / "rig.glb"))


@pytest.fixture
def written(tmp_path):
    """A retarget as another program reads it, which must be on the file's own joints."""

    def write(motion, character, **options):
        jostle.save(jostle.retarget(motion, character, **options), tmp_path / "out.glb")
        before, after = read(character._origin.path), read(tmp_path / "out.glb")
        assert after.skeleton.names == before.skeleton.names
        assert np.array_equal(after.skeleton.parents, before.skeleton.parents)
        return after

    return write


def points(character, frame=-1):
    pose = world(character)[frame]
    return np.vstack([skin(mesh, pose) for mesh in character.meshes])


def apart_m(ours, theirs):
    """How far any of our points is from the nearest of theirs."""
    from scipy.spatial import KDTree

    return KDTree(theirs).query(ours)[0].max()


@cache
def usual(method):
    """The same steps on the plain rig."""
    rig = replace(plain(), humanoid=builtin("average").humanoid)
    return jostle.retarget(steps(), rig, method=method).character


SKINNED = {
    "MMD": odd.mmd,
    "MMD in Japanese": lambda: odd.in_japanese(odd.mmd()),
    "MMD from Blender, one leg": lambda: odd.in_japanese(odd.mmd(sides=["right"]), suffixed=True),
    "MMD without names": lambda: nameless(odd.mmd()),
    "skin on both legs of a pair": lambda: odd.in_japanese(odd.mmd(shared=True)),
    "the same without names": lambda: nameless(odd.mmd(shared=True)),
    "arms on copies, hands not": lambda: odd.doubled("UpperArm", "LowerArm"),
    "upper arms and shins on copies": lambda: odd.doubled("UpperArm", "LowerLeg"),
    "nameless fingers on the forearm": lambda: nameless(odd.handless(plain())),
    "fingers on the forearm": lambda: odd.handless(plain()),
}
RIGID = {
    "skinned hands, loose feet": odd.robot,
    "the same without names": lambda: nameless(odd.robot()),
    "no skin, meshes in groups": lambda: nameless(odd.robot(skinned=(), grouped=True)),
    "legs and feet apart from the hips": lambda: nameless(
        rehung(odd.robot(), {"leftUpperLeg": "root", "rightUpperLeg": "root"})
    ),
    "rigid legs": lambda: odd.robot(skinned=["spine"], loose=False),
}


@METHODS
@pytest.mark.parametrize("kind", SKINNED)
def test_the_skin_moves_as_on_a_plain_rig(loaded, written, kind, method):
    ours = points(written(steps(), loaded(SKINNED[kind]()), method=method))
    assert apart_m(ours, points(usual(method))) < 8 * MM


@pytest.mark.parametrize("kind", RIGID)
def test_a_robots_pieces_are_its_body(loaded, written, kind):
    robot = loaded(RIGID[kind]())
    assert body_meshes(robot) == robot.meshes
    pieces = odd.in_pieces(usual("contact"))
    expected = np.vstack([points(pieces), points(usual("contact"))])
    assert apart_m(points(written(steps(), robot)), expected) < 8 * MM


def test_a_robots_sword_is_a_prop_and_a_rigid_head_or_shoe_is_body(loaded):
    def is_body(rig, bone, radii):
        character = loaded(wearing(rig, bone, (0, 0, 0), radii, rigid=True))
        return "worn" in [mesh.name for mesh in body_meshes(character)]

    assert not is_body(odd.robot(), "rightHand", (0.02, 0.02, 0.5))
    assert not is_body(plain(), "head", (0.1, 0.1, 0.1))
    assert is_body(odd.cut_off(plain(), "head"), "head", (0.1, 0.1, 0.1))
    assert is_body(plain(), "leftFoot", (0.05, 0.1, 0.15))


@pytest.mark.parametrize("kind", ["MMD in Japanese", "MMD without names"])
@pytest.mark.parametrize("suffix", [".glb", ".bvh"])
def test_an_mmd_rig_is_a_motion_too(loaded, tmp_path, kind, suffix):
    there = jostle.retarget(steps(), loaded(SKINNED[kind]()), method="direct")
    jostle.save(there, tmp_path / f"take{suffix}")
    motion = jostle.load(tmp_path / f"take{suffix}", map=keeping(tmp_path))
    back = jostle.retarget(motion, builtin("average"), method="direct")
    assert bone_errors_deg(steps(), back.character).max() < 1


def keeping(folder):
    (folder / "keep.yaml").write_text("version: 1\nfirst_frame: keep")
    return folder / "keep.yaml"


def weighted_to_hips(top):
    return odd.reweighted(plain(), dict.fromkeys(odd.below(plain(), top), "hips"))


@pytest.mark.parametrize("disguise", [lambda rig: rig, nameless], ids=["named", "nameless"])
@pytest.mark.parametrize(("top", "what"), [("hips", "arms and legs"), ("leftUpperLeg", "left leg")])
def test_limbs_that_move_no_skin_are_refused(loaded, disguise, top, what):
    statue = loaded(disguise(weighted_to_hips(top)))
    for attempt in (jostle.retarget, jostle.Stream):
        with pytest.raises(NotHumanoidError, match=f"bones of its {what} move no skin.*weight"):
            attempt(steps(), statue)


def test_a_hand_with_skin_does_not_make_up_for_its_arm(loaded):
    arm = set(odd.below(plain(), "leftUpperArm")) - set(odd.below(plain(), "leftHand"))
    moves = dict.fromkeys(arm, "upperChest")
    with pytest.raises(NotHumanoidError, match="bones of its left arm move no skin"):
        jostle.retarget(steps(), loaded(odd.reweighted(plain(), moves)))


def test_what_a_headless_body_cannot_do_is_said_and_not_held_against_it(loaded, tmp_path):
    facepalm = builtin("facepalm")
    words = "no skin on the head, so the motion's touches there are left out"
    with pytest.warns(jostle.JostleWarning, match=words):
        made = jostle.retarget(facepalm, loaded(odd.headless()), fps=5, loop=False)
    jostle.save(made, tmp_path / "out.glb")
    report = check(jostle.load(tmp_path / "out.glb"), facepalm)
    assert words in report.notes[0]
    assert report.measures["touches_kept"] in (None, 1.0)
    assert "motion_lost" not in {finding.rule for finding in report.findings}


def test_such_a_file_still_serves_as_a_motion(loaded):
    motion = loaded(replace(weighted_to_hips("hips"), clips=steps().clips))
    result = jostle.retarget(motion, builtin("average"), fps=2)
    assert bone_errors_deg(steps(), result.character).max() < 5


def test_a_limb_may_be_missing_from_the_mesh(loaded, written):
    ours = points(written(steps(), loaded(nameless(odd.cut_off(plain(), "leftLowerArm")))))
    assert apart_m(ours, points(usual("contact"))) < 30 * MM
    for top in ("leftUpperArm", "rightUpperLeg"):
        assert not loaded(nameless(odd.cut_off(plain(), top))).humanoid.unskinned


HEELS = {
    "low": lambda: odd.heeled(15),
    "high, without names": lambda: nameless(odd.heeled(45)),
    "never posed": lambda: odd.heeled(35, posed=False),
    "with arms posed too": lambda: odd.resting(odd.heeled(30), {"UpperArm": (0, 0, -50)}),
}


@METHODS
@pytest.mark.parametrize("kind", HEELS)
def test_heels_and_toes_stand_on_the_floor(loaded, written, kind, method):
    standing = points(written(steps(), loaded(HEELS[kind]()), method=method), 0)
    assert abs(standing[:, 1].min()) < 4 * MM
    for side in (1, -1):
        assert np.ptp(standing[(standing[:, 1] < 8 * MM) & (side * standing[:, 0] > 0), 2]) > 0.16


def test_feet_that_are_posed_without_heels(loaded):
    def ankle_m(rig):
        return joints(acted(loaded(rig), 1), "leftFoot")[0, 0, 1]

    lifted = odd.heeled(30, spikes=False)
    assert ankle_m(lifted) == pytest.approx(odd.place_of(lifted, "leftFoot")[1], abs=3 * MM)
    drooping = odd.resting(plain(), {"Foot": (30, 0, 0)})
    assert ankle_m(drooping) == pytest.approx(ankle_m(plain()), abs=MM)


AKIMBO = ("rightHand", "rightUpperLeg")
STOOPS = {
    "40": lambda: odd.stooped(40),
    "50, crouched": lambda: odd.stooped(50, arms="hanging", knees_deg=25),
    "70, arms hanging": lambda: odd.stooped(70, arms="hanging"),
    "75, without names": lambda: nameless(odd.stooped(75, preset="heavy")),
    "90": lambda: odd.stooped(90),
}


def lean_deg(character):
    return stoop_deg(world(character).translations[0], character.humanoid.roles)


@pytest.mark.parametrize("kind", STOOPS)
def test_a_stoop_is_kept(loaded, kind):
    rig = loaded(STOOPS[kind]())
    roles, rest = rig.humanoid.roles, odd.at_rest(rig)
    results = [jostle.retarget(steps(), rig, method=m).character for m in ("direct", "contact")]
    for result in (*results, streamed(steps(), rig)):
        assert lean_deg(result) == pytest.approx(stoop_deg(rest.translations, roles), abs=2)
        assert lean_deg(result) > 20
        turned = np.degrees(quat.angle_between(world(result).rotations[0], rest.rotations))
        assert turned[[roles["head"], roles["leftFoot"]]].max() < 2


@METHODS
@pytest.mark.parametrize(
    "bend", [{"spine": (80, 0, 0)}, {"leftUpperLeg": (-90, 0, 0)}], ids=["bow", "sit"]
)
def test_a_stoop_gives_way_to_a_bend(loaded, bend, method):
    bend = bend | {"rightUpperLeg": bend.get("leftUpperLeg", (0, 0, 0))}
    rig = loaded(odd.stooped(90))
    motion = acted(builtin("average"), 2, 2.0, **bend)
    result = jostle.retarget(motion, rig, method=method).character
    from_the_side = joints(result, "leftUpperArm", "leftUpperLeg", "leftLowerLeg")[0] * (0, 1, 1)
    shoulder, hip, knee = from_the_side
    assert 60 < degrees_between(shoulder - hip, knee - hip) < 100
    assert not [each for each in check(result).findings if each.rule == "joint_limit"]


@METHODS
def test_a_hand_on_the_hip_stoops_with_the_trunk(loaded, method):
    rig, span = loaded(odd.stooped(85)), {"start": 2.0, "end": 2.1, "method": method}
    upright, stooped = (
        joints(jostle.retarget(builtin("hands_on_hips"), c, **span).character, *AKIMBO)[0]
        for c in (builtin("average"), rig)
    )
    _, lower, ahead = (stooped[0] - stooped[1]) - (upright[0] - upright[1])
    assert abs(ahead) < 0.07
    assert method == "direct" or abs(lower) < 0.06


def test_a_stooped_arm_is_not_wrung_however_it_was_modelled(loaded):
    rolled, level = (loaded(odd.stooped(75, arms=a)).humanoid.tpose for a in ("rolled", "level"))
    assert np.degrees(quat.angle_between(rolled.rotations, level.rotations)).max() < 1


@pytest.mark.parametrize("kind", ["stooped", "heeled"])
def test_touches_are_kept_and_its_own_posture_is_no_finding(loaded, kind):
    rig = loaded(odd.stooped(60) if kind == "stooped" else odd.heeled(40))
    motion = jostle.retarget(
        builtin("hands_on_hips"), builtin("average"), start=1.5, end=2.5, fps=10
    )
    result = jostle.retarget(motion.character, rig).character
    assert not check(result, source=motion.character).findings


@pytest.mark.parametrize("suffix", [".glb", ".bvh"])
def test_a_stooped_clip_plays_on_its_own_rig_and_stands_up_on_another(loaded, tmp_path, suffix):
    rig = loaded(odd.stooped(75))
    waving = {"rightLowerArm": np.outer([0, 1, 2], (0, 35, 0)), "head": (10, 30, 0)}
    there = jostle.retarget(acted(builtin("average"), 3, 2.0, **waving), rig).character
    jostle.save(there, tmp_path / f"take{suffix}")
    motion = jostle.load(tmp_path / f"take{suffix}", map=keeping(tmp_path))
    again = jostle.retarget(motion, rig).character
    assert np.abs(joints(again, *REQUIRED) - joints(there, *REQUIRED)).max() < 2 * MM
    assert lean_deg(jostle.retarget(motion, builtin("average")).character) == 0


HEADLESS = {
    "nothing": odd.headless,
    "a box called hatch": lambda: odd.headless(lid="hatch", size=(0.2, 0.2, 0.2)),
    "a lid without a name": lambda: nameless(odd.headless(lid="a")),
    "an aerial": lambda: odd.headless(lid="bone7", size=(0.02, 0.4, 0.02)),
}


def nod_m(character, written):
    """How far a nod of the head alone moves the skin."""
    nod = acted(builtin("average"), 3, 2.0, head=np.outer([0, 20, 40], (1, 1, 0)))
    result = written(nod, character)
    return np.abs(points(result) - points(result, 0)).max()


@pytest.mark.parametrize("kind", HEADLESS)
def test_without_a_head_nothing_nods(loaded, written, kind):
    assert nod_m(loaded(HEADLESS[kind]()), written) < MM


def test_a_head_by_any_name_nods_unless_a_map_says_that_there_is_none(loaded, written, tmp_path):
    assert nod_m(loaded(odd.headless(lid="Kopf", size=(0.2, 0.2, 0.2))), written) > 50 * MM
    (tmp_path / "map.yaml").write_text("version: 1\nroles: {head: null}")
    assert nod_m(jostle.load(tmp_path / "rig.glb", map=tmp_path / "map.yaml"), written) < MM


@pytest.mark.parametrize(
    "make", [odd.headless, odd.robot, SKINNED["fingers on the forearm"], SKINNED["MMD"]]
)
def test_a_written_map_gives_the_same_body_and_every_format_is_saved(tmp_path, make):
    character, found = detect_humanoid(read(glb(make(), tmp_path / "rig.glb")))
    (tmp_path / "map.yaml").write_text(map_text(character, found), encoding="utf-8")
    again = jostle.load(tmp_path / "rig.glb", map=tmp_path / "map.yaml")
    assert (again.skeleton.names, again.humanoid.roles) == (
        character.skeleton.names,
        character.humanoid.roles,
    )
    result = jostle.retarget(steps(), character, method="direct")
    for name, options in {"a.bvh": {}, "a.vrma": {}, "a.glb": {"key_error_mm": 1}}.items():
        jostle.save(result, tmp_path / name, **options)
        saved = jostle.load(tmp_path / name, map=keeping(tmp_path))
        assert bone_errors_deg(steps(), saved).max() < 3, name


def test_touches_are_not_saved_where_players_would_shear_them(tmp_path):
    path = tmp_path / "rig.gltf"
    jostle.save(plain(), path)
    document = json.loads(path.read_text())
    next(n for n in document["nodes"] if n["name"] == "chest")["scale"] = [1.2, 1.0, 1.0]
    path.write_text(json.dumps(document))
    with pytest.warns(jostle.JostleWarning, match="scaled unevenly"):
        body = jostle.load(path)
    with pytest.raises(jostle.JostleError, match="'chest' is scaled unevenly"):
        jostle.save(jostle.retarget(steps(), body), tmp_path / "out.glb")
    assert not (tmp_path / "out.glb").exists()
    jostle.save(jostle.retarget(steps(), body, method="direct"), tmp_path / "out.glb")


def test_a_motion_that_shrinks_out_of_sight_is_refused():
    ((name, clip),), skeleton = steps().clips.items(), steps().skeleton
    pose = poses(skeleton, clip)
    pose.translations[-1] *= 0.1
    motion = replace(steps(), clips={name: clip_from_poses(skeleton, pose, clip.fps)})
    with pytest.raises(jostle.JostleError, match="scales the whole body, to 10%"):
        jostle.retarget(motion, builtin("child"))
    assert jostle.retarget(motion, builtin("child"), method="direct", end=0.5).clip.frames == 2
