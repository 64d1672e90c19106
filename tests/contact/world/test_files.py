from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle import JostleError
from jostle._body.parts import Part
from jostle._body.props.shapes import block, prop_of
from jostle._contact.clip_solve import keep_contacts
from jostle._contact.pairing import pair
from jostle._contact.world.room import Room
from jostle._core import quat
from jostle._core.clip import cut
from jostle._core.filed_props import Placing, moved
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._core.prop import placed
from jostle._core.skeleton import Pose
from tests.body.grounding.takes import lies_down
from tests.contact.world.gaps import FEET, SEAT, gaps_m, lowest_m
from tests.support.bodies import builtin, clip_of, joints, with_only

FPS = 30
SEATED = 4 * FPS


@cache
def result(motion, body):
    return jostle.retarget(builtin(motion), builtin(body), fps=FPS, with_world=True)


def slab(centre, size, **tracks):
    return placed(prop_of("slab", [block(centre, size, "#888888")]), **tracks)


def carried(motion, turn, shifts):
    """Without its props."""
    clip, joint = clip_of(motion), motion.humanoid.roles["hips"]
    hips = world_track(motion.skeleton, clip, joint)
    hips = Pose(quat.rotate(turn, hips.translations) + shifts, quat.multiply(turn, hips.rotations))
    return replace(
        with_only(motion, with_world_track(motion.skeleton, clip, joint, hips)), props={}
    )


@pytest.mark.parametrize("body", ["child", "giant"])
def test_any_body_sits_on_the_same_chair_and_stays_out_of_it(body):
    made = result("sit_chair", body)
    height_m = made.character.humanoid.height_m
    assert abs(gaps_m(made.character, made.props, [SEATED], SEAT).min()) < 0.01 * height_m
    assert lowest_m(made.character, SEATED, [Part.TORSO]) == pytest.approx(0.46, abs=0.04)
    frames = np.arange(0, made.clip.frames, 9)
    assert gaps_m(made.character, made.props, frames).min() > -0.015 * height_m


def test_a_childs_feet_dangle_and_a_giants_stay_down():
    child, giant = (result("sit_chair", body).character for body in ("child", "giant"))
    assert lowest_m(child, SEATED) > 0.05
    assert abs(lowest_m(child, 0)) < 0.005
    assert abs(lowest_m(giant, SEATED)) < 0.005


def test_a_back_that_cannot_reach_the_chair_is_reported():
    missed = [t for t in result("sit_chair", "child").touches if t.on_set and not t.kept]
    assert [touch.limb for touch in missed] == ["back"]


@pytest.mark.parametrize("body", ["child", "giant"])
def test_strides_stretch_to_the_treads_without_sliding_or_stubbing(body):
    made, motion = result("climb_stairs", body), builtin("climb_stairs")
    theirs = joints(motion, "leftFoot", "rightFoot")[::2]
    ours = joints(made.character, "leftFoot", "rightFoot")
    rests = np.linalg.norm(np.diff(theirs, axis=0), axis=-1) * FPS < 0.02
    assert (np.linalg.norm(np.diff(ours, axis=0), axis=-1)[rests] * FPS).mean() < 0.005
    frames = np.arange(0, made.clip.frames - 1, 3)
    gaps, height_m = (
        gaps_m(made.character, made.props, frames, FEET),
        made.character.humanoid.height_m,
    )
    assert gaps.min() > -0.015 * height_m
    on_treads = (rests & (theirs[:-1, :, 1] > 0.2))[frames]
    assert on_treads.sum() > 20
    assert np.abs(gaps[on_treads]).max() < 0.006 * height_m
    assert np.abs(ours[:-1] - theirs[:-1])[frames][on_treads][:, 2].max() < 0.12


def test_the_set_is_in_the_result_only_if_that_is_asked():
    motion = builtin("sit_chair")
    assert list(result("sit_chair", "child").props) == ["chair"]
    assert not jostle.retarget(motion, builtin("child"), end=0.1).props


def test_feet_keep_their_place_on_a_platform_that_moves():
    idle = builtin("clap")
    times_s = np.arange(clip_of(idle).frames) / clip_of(idle).fps
    way = np.outer(np.clip(times_s - 0.5, 0, 1.5), (0.6, 0.2, 0.0))
    lift = slab((0, 0, 0), (2, 0.4, 2), translations=way - (0, 0.2, 0), fps=clip_of(idle).fps)
    made = jostle.retarget(carried(idle, quat.IDENTITY, way), builtin("child"), world=lift, end=2.5)
    on_lift = joints(made.character, "leftFoot", "rightFoot") - way[: made.clip.frames, None]
    assert np.ptp(on_lift, axis=0).max() < 0.01
    assert abs(gaps_m(made.character, {"lift": lift}, [made.clip.frames - 1], FEET).min()) < 0.01


def test_a_giant_stops_at_the_wall_that_the_performer_stopped_at():
    walk = builtin("walk")
    wall = slab((0, 1.25, joints(walk, "hips")[-1, 0, 2] + 0.5), (4, 2.5, 0.05))
    made = jostle.retarget(walk, builtin("giant"), world=wall, fps=FPS)
    assert not made.loops
    assert joints(made.character, "head")[..., 2].max() < wall.meshes[0].positions[:, 2].min()
    assert gaps_m(made.character, {"wall": wall}, np.arange(0, made.clip.frames, 10)).min() > -0.02


def test_a_result_is_where_its_set_is_though_the_bvh_was_turned_and_lowered(tmp_path):
    motion, there = (
        builtin("sit_chair"),
        Placing(1.0, quat.about([0, 1, 0], 90), np.array([1, 3, 0])),
    )
    jostle.save(carried(motion, there.turn, there.shift), tmp_path / "sit.bvh")
    props = moved(motion.props, there)
    loaded = jostle.load(tmp_path / "sit.bvh")
    made = jostle.retarget(loaded, builtin("heavy"), world=props["chair"], start=3.9, end=4.1)
    assert abs(gaps_m(made.character, props, [0], SEAT).min()) < 0.02
    assert lowest_m(made.character, 0) == pytest.approx(3.0, abs=0.01)


def test_two_people_each_sit_on_their_own_chair():
    motion, aside = builtin("sit_chair"), Placing(shift=np.array([1.0, 0.0, 0.0]))
    props = {"one": motion.props["chair"], "two": moved(motion.props, aside)["chair"]}
    people = {"a": replace(motion, props={}), "b": carried(motion, aside.turn, aside.shift)}
    bodies = [builtin("child"), builtin("heavy")]
    scene = jostle.duet(jostle.Scene("sit", people, props), bodies, start=3.5, end=4.0, fps=FPS)
    for member, name in zip(scene.cast.values(), props, strict=True):
        assert abs(gaps_m(member, {name: props[name]}, [8], SEAT).min()) < 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "direct"}, "`world` is about touches"),
        ({"root_motion": "in-place"}, "away from its set"),
        ({"loop": True}, "its next round would miss the set"),
    ],
)
def test_what_cannot_go_with_a_set_is_refused(options, message):
    with pytest.raises(JostleError, match=message):
        jostle.retarget(builtin("walk"), builtin("child"), world=slab((1, 0.5, 1), 1), **options)


def test_a_prop_that_swells_is_refused():
    swelling = slab((1, 0.5, 1), 1, scales=np.linspace(1, 2, 9)[:, None])
    with pytest.raises(JostleError, match="changes size as it plays"):
        jostle.retarget(builtin("clap"), builtin("child"), world=swelling)


def test_a_walk_goes_round_what_stands_in_its_way():
    walk = builtin("walk")
    sofa = {"sofa": slab((0.3, 0.2, 1.7), (1.0, 0.4, 0.7))}
    pairing = pair(walk, cut(clip_of(walk), 0.0, None, FPS), builtin("heavy"), 0.0, skins=True)
    made = with_only(builtin("heavy"), keep_contacts([pairing], room=Room(added=sofa))[0])
    assert gaps_m(made, sofa, np.arange(0, clip_of(made).frames, 4)).min() > -0.026
    assert joints(made, "hips")[..., 0].min() < -0.3


def test_a_sit_with_no_seat_under_it_is_pointed_out():
    motion = builtin("sit_chair")
    chair = placed(
        motion.props["chair"], motion.props["chair"].translations + np.array([1.2, 0, 0])
    )
    floor = slab((0, -0.1, 0), (6, 0.2, 6))
    with pytest.warns(UserWarning, match="rests on nothing: the set has no seat at"):
        jostle.retarget(
            replace(motion, props={}), builtin("child"), world=[chair, floor], start=3.0, end=3.1
        )


def test_a_take_is_grounded_on_a_sets_floor_and_left_on_its_bed():
    falls = replace(lies_down(0.3, by_sitting=False), meshes=())
    floor, bed = slab((0, -0.25, 0), (4, 0.5, 4)), slab((0, 0.15, -0.9), (2, 0.3, 1.3))
    for world, top_m in (([floor], 0.0), ([floor, bed], 0.3)):
        made = jostle.retarget(falls, builtin("heavy"), world=world, start=4.0, end=4.1)
        assert lowest_m(made.character, 0, SEAT) == pytest.approx(top_m, abs=0.04)


def test_a_set_that_the_performer_wades_through_is_refused():
    with pytest.raises(JostleError, match="the performer's own legs go through the set"):
        jostle.retarget(builtin("walk"), builtin("child"), world=slab((0, 0.15, 3), (2, 0.3, 3)))
