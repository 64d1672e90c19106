from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._api.holding import fitted_things, needs_holding
from jostle._body.fists import hollow_m
from jostle._body.parts import Part, skin_of
from jostle._body.props.shapes import block, prop_of, rod
from jostle._body.roles import FINGERS, finger
from jostle._contact.fit_cache import fit_of
from jostle._contact.holding.finding import holds_in
from jostle._contact.holding.grasp import grasp_of
from jostle._contact.holding.grips import carried
from jostle._contact.holding.hand_tracks import hand_tracks
from jostle._contact.holding.handles import handle_of
from jostle._contact.holding.holders import Skins
from jostle._contact.holding.things import Grip, Thing, fist_on, gaps_of
from jostle._contact.world.room import Room, shape_of
from jostle._core import quat
from jostle._core.clip import cut
from jostle._core.errors import collected_warnings
from jostle._core.prop import placed, prop_mesh, transforms_at
from jostle._core.skeleton import Pose
from jostle._core.skinning import inverse_binds, skin
from jostle._core.solids import solids_of
from jostle._core.transform import transformed
from jostle._io.edits_file import read_edits
from jostle._judge.furniture.touch_list import set_touches
from jostle._judge.measures.touch_list import playing
from tests.support.bodies import acted, builtin, clip_of, joints, with_only, world

X, Y, Z = np.eye(3)
FPS = 10
HANDS = (Part.LEFT_HAND, Part.RIGHT_HAND)


@cache
def mimed():
    """The lift with nothing in its hands."""
    lift = builtin("lift_box")
    return replace(with_only(lift, cut(clip_of(lift), fps=FPS)), props={})


@cache
def lift_span():
    """The frames in which the box moves."""
    places = transforms_at(builtin("lift_box").props["box"], np.arange(10 * FPS) / FPS)[0]
    moves = np.flatnonzero(np.abs(np.diff(places, axis=0)).max(axis=1) > 1e-6)
    return moves[0], moves[-1] + 1


def edits_with(tmp_path, held):
    path = tmp_path / "edits.yaml"
    path.write_text(f"version: 1\nheld:\n  - {{{held}}}\n")
    return path


def fitted(tmp_path, held, room=None):
    file = read_edits(edits_with(tmp_path, held))
    return fitted_things(file, [mimed()], [clip_of(mimed())], 0.0, room or Room())


def gaps_mm(character, prop, parts):
    """(frames, parts): from the real skin."""
    whole, poses, solid = skin_of(character), world(character), solids_of([shape_of("", prop)])
    gaps = []
    for frame, (place, turn) in enumerate(zip(prop.translations, prop.rotations, strict=True)):
        own = (whole.posed(poses[frame]) - place) @ quat.to_matrix(turn)
        gaps.append([gaps_of(solid, own[None, whole.parts == part], 0.02).min() for part in parts])
    return 1000 * np.array(gaps)


def test_a_lift_is_found_from_its_motion_and_other_gestures_are_not():
    (hold,) = holds_in(mimed(), clip_of(mimed()))
    assert hold.kind == "box"
    assert [hold.start_s, hold.end_s] == pytest.approx(np.divide(lift_span(), FPS), abs=0.5)
    assert hold.width_m == pytest.approx(0.36, abs=0.04)
    for name in ("clap", "arms_crossed"):
        assert holds_in(builtin(name), clip_of(builtin(name))) == []


@pytest.mark.parametrize("turn", [quat.IDENTITY, quat.about(quat.unit([1, 2, 3]), 130)])
def test_a_handle_is_found_however_the_model_lies(turn):
    positions, triangles = shape_of("", jostle.load_prop("builtin:sword"))
    handle = handle_of(quat.rotate(turn, positions - Y * 0.44), triangles)
    assert handle.way @ quat.rotate(turn, Y) > 0.999
    assert abs(handle.edge @ quat.rotate(turn, X)) > 0.99
    assert handle.butt_m == pytest.approx(quat.rotate(turn, -0.57 * Y), abs=0.03)
    assert (handle.length_m, handle.thickness_m) == pytest.approx((0.26, 0.03), rel=0.15)


def test_a_broom_works_with_its_brush_and_a_box_has_no_handle():
    shapes = [
        rod((0, 0, 0), (0, 1.3, 0), 0.014, "#888888"),
        block((0, 0, 0), (0.3, 0.1, 0.1), "#888888"),
    ]
    assert handle_of(*shape_of("", prop_of("broom", shapes))).way @ Y == -1
    assert handle_of(*shape_of("", jostle.load_prop("builtin:box"))) is None


@pytest.mark.parametrize("side", [0, 1])
def test_fingers_close_round_a_handle_clear_of_its_guard(side):
    hand = Skins(fit_of(builtin("average"), skin=False)).hands[side]
    sword = Thing("sword", *shape_of("", jostle.load_prop("builtin:sword")), None)
    grasp = grasp_of(hand, sword, Grip(0, side, 0, 1, 0.11 * Y, fist_on(side, Y, X, 0.3), Y))
    points = quat.rotate(grasp.wrist.rotations, hand.posed(grasp.closed[None]))
    points = (points + grasp.wrist.translations)[0]
    gaps = gaps_of(sword.solid, points[None], 0.02)[0]
    assert gaps.min() > -0.005
    assert all(gaps[hand.owners // 3 == finger].min() < 0.005 for finger in range(5))
    near = points[np.hypot(points[:, 0], points[:, 2]) < 0.035]
    sectors = np.unique(np.degrees(np.arctan2(near[:, 0], near[:, 2])) // 30)
    assert len(sectors) >= 10


def test_a_captured_finger_that_meets_nothing_keeps_its_shape():
    hand = Skins(fit_of(builtin("average"), skin=False)).hands[0]
    sword = Thing("sword", *shape_of("", jostle.load_prop("builtin:sword")), None)
    shape = hand.turns({"knuckle": 80, "curl": 90, "knuckle0": -15, "curl0": 2})
    grasp = grasp_of(hand, sword, Grip(0, 0, 0, 1, 0 * Y, fist_on(0, Y, X, 0), Y), shape)
    assert grasp.is_free[3::3].tolist() == [1, 0, 0, 0]
    assert grasp.closed[3:6] == pytest.approx(shape[3:6])


def test_a_child_carries_the_takes_box_over_the_table_to_where_it_belongs():
    lift, (first, last) = builtin("lift_box"), lift_span()
    result = jostle.retarget(lift, builtin("child"), fps=FPS)
    box, times_s = result.props["box"], np.arange(result.clip.frames) / FPS
    performed = transforms_at(lift.props["box"], times_s)[0]
    rests = np.r_[: first + 1, last : len(times_s)]
    assert box.translations[rests] == pytest.approx(performed[rests], abs=1e-3)
    assert (performed - box.translations)[:, 1].max() > 0.2
    assert np.abs(np.diff(box.translations, 2, axis=0)).max() * FPS**2 < 6
    gaps = gaps_mm(result.character, box, [*HANDS, Part.TORSO])
    assert gaps.min() > -5
    assert gaps[first : last + 1, :2].max() < 5
    table = lift.props["table"]
    corners = shape_of("", box)[0] @ quat.to_matrix(box.rotations).mT + box.translations[:, None]
    assert (
        gaps_of(solids_of([shape_of("", table)]), corners - table.translations, 0.01).min() > -0.005
    )


def test_what_turns_on_a_hinge_or_moves_by_itself_is_not_carried():
    lift, times_s = mimed(), np.arange(clip_of(mimed()).frames) / FPS
    hands = hand_tracks(lift.skeleton, fit_of(lift, skin=False).armature, clip_of(lift))
    box = builtin("lift_box").props["box"]
    assert [grip.side for grip in carried("box", box, [hands], times_s).grips] == [0, 1]
    assert carried("box", placed(box, box.translations + 2 * X), [hands], times_s) is None

    turns = quat.about(Y, 8 * times_s)
    on_it = hands.joints_m[:1] @ quat.to_matrix(turns).mT
    turning = replace(hands, joints_m=on_it, turns=quat.multiply(turns[:, None], hands.turns[:1]))
    knob = prop_of("door", [block(turning.palms_m[0, 0] + 1.0 * Z, (0.04, 0.1, 2.2), "#888888")])
    for rise, is_carried in ((0.0, False), (0.05, True)):
        up = rise * times_s[:, None] * Y
        door = placed(knob, up, turns, fps=FPS)
        moved = replace(turning, joints_m=on_it + up[:, None])
        assert (carried("door", door, [moved], times_s) is not None) == is_carried


def test_a_fitted_box_stands_level_on_the_floor_and_then_on_the_set(tmp_path):
    table = builtin("lift_box").props["table"]
    box = fitted(tmp_path, "for: held 1, use: builtin:box, size: 0.3", Room({"table": table}))[
        "box"
    ]
    assert np.ptp(shape_of("", box)[0], axis=0).max() == pytest.approx(0.3)
    top_m = shape_of("", table)[0][:, 1].max()
    assert box.translations[[0, -1], 1] == pytest.approx([0, top_m], abs=1e-3)
    assert quat.rotate(box.rotations[[0, -1]], Y)[:, 1] == pytest.approx(1)
    with pytest.warns(
        jostle.JostleWarning, match="line 3: the box is put down .* rests in the air"
    ):
        fitted(tmp_path, "for: held 1, use: builtin:box")


@pytest.mark.parametrize(
    ("held", "words"),
    [
        ("use: builtin:box", r"for: it is missing; .* which `hand`"),
        ("for: held 2, use: builtin:box", "for: the take has no 'held 2'; nearest: 'held 1'"),
        ("for: held 1, use: gone.glb", "use: .*gone.glb"),
        ("for: held 1, use: builtin:table", "use: the table's sides are .* apart.*`size: "),
        ("for: held 1, use: builtin:box, size: 1, scale: 1", "size: `scale` says"),
        ("hand: left, use: builtin:can, start: 99", "start: it would be held from 99.00"),
        (
            "hand: left, use: builtin:box",
            "hand: the box has no handle, .* cm across; .*`hand: both`",
        ),
        ("hand: left, use: builtin:can, to: 2", "to: there is only one body"),
        ("for: held 1, use: builtin:box, reversed: true", "reversed: the box is not long"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, held, words):
    with pytest.raises(jostle.JostleError, match=rf"edits.yaml: line 3: held\[0\].{words}"):
        fitted(tmp_path, held)


def test_a_can_is_handed_over(tmp_path):
    held_out = {
        "leftUpperArm": (0, 0, -80),
        "rightUpperArm": (0, 80, 45),
        "rightLowerArm": (0, 35, 0),
    }
    one = acted(builtin("average"), 2 * FPS, FPS, **held_out)
    x, _, z = 2 * joints(one, "rightHand")[0, 0] + [0.0, 0.0, 0.3]
    other = transformed(one, turn=quat.about(Y, 180), shift=(x, 0, z))
    take, pair = (
        jostle.Scene("pass", {"a": one, "b": other}),
        [builtin("child"), builtin("average")],
    )
    edits = edits_with(tmp_path, "use: builtin:can, size: 0.1, who: 1, hand: right, to: 2, at: 1")
    with collected_warnings():
        scene = jostle.duet(
            take,
            pair,
            edits=edits,
        )
    giver, taker = (gaps_mm(each, scene.props["can"], HANDS) for each in scene.cast.values())
    assert min(giver.min(), taker.min()) > -5
    assert giver[: FPS + 1, 1].max() < 5
    assert taker[FPS:, 1].max() < 5
    assert min(giver[-1].min(), taker[0].min()) > 15


def test_a_fitted_sword_lists_its_grips_alone_and_overrules_an_edit_aloud(tmp_path):
    edits, shares = edits_with(tmp_path, "hand: both, use: builtin:sword"), []
    edit = "touches:\n  - {limb: left hand, start: 0, end: 0.5, shape: flat}\n"
    edits.write_text(edits.read_text() + edit)
    with collected_warnings() as said:
        result = jostle.retarget(
            mimed(), builtin("average"), edits=edits, start=4, end=5, progress=shares.append
        )
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert sum("line 5" in each and "left hand holds the sword" in each for each in said) == 1
    assert sorted(
        (t.limb, t.start_s, t.end_s, t.kept) for t in result.touches if t.held and t.on_set
    ) == [(f"{side} hand", 0, 1, True) for side in ("left", "right")]

    # A bead on the back of a finger is touched, but is in no fist.
    knuckle, bend, end = joints(result.character, *finger("right", "Middle")).swapaxes(0, 1)
    places = bend + 0.02 * quat.unit(bend - 0.5 * (knuckle + end))
    bead = prop_of("sword", [block((0, 0, 0), (0.01, 0.01, 0.01), "#888888")])
    bead = placed(bead, places, quat.identity(len(places)), fps=FPS)
    assert np.abs(gaps_mm(result.character, bead, [Part.RIGHT_HAND])).max() < 10
    made, grips = playing(result.character, result.clip), [t for t in result.touches if t.on_set]
    own = {"sword": [grip for grip in grips if grip.limb == "right hand"]}
    (right,) = set_touches(made, made, Room(added={"sword": bead}), own)
    fingers = np.stack([joints(result.character, *finger("right", f)) for f in FINGERS[1:]], axis=1)
    hollow = hollow_m(joints(result.character, "rightHand")[:, 0], fingers)
    apart_m = np.linalg.norm(hollow - places, axis=1).max() - 0.007
    assert (right.kept, right.miss_m) == (False, pytest.approx(apart_m, abs=0.003))


def test_a_second_hand_does_not_close_on_air_beside_a_short_thick_hilt():
    shapes = [
        rod((0, -0.1, 0), (0, 0.06, 0), 0.025, "#888888"),
        block((0, -0.15, 0), (0.11, 0.1, 0.066), "#888888", 0.02),
        block((0, 0.16, 0), (0.24, 0.2, 0.12), "#888888"),
    ]
    sword, others = Thing("sword", *shape_of("", prop_of("sword", shapes)), None), []
    for side, hand in enumerate(Skins(fit_of(builtin("average"), skin=False)).hands):
        grip = Grip(0, side, 0, 1, (0.015 - 0.09 * side) * Y, fist_on(side, Y, Z, 0.3), Y)
        others.append((hand, grasp := grasp_of(hand, sword, grip, None, others)))
        hollow = quat.rotate(grasp.wrist.rotations, hollow_m(*hand.joints_at(grasp.closed)))
        assert gaps_of(sword.solid, (hollow + grasp.wrist.translations)[None, None], 1) < 0.015


def test_a_weapon_on_a_socket_gets_the_second_hand(tmp_path):
    body, (first, last) = builtin("average"), lift_span()
    with collected_warnings():
        edits = edits_with(tmp_path, "hand: both, use: builtin:sword")
        swung = jostle.retarget(mimed(), body, edits=edits, start=first / FPS, end=last / FPS)
    assert [hold.kind for hold in holds_in(swung.character, swung.clip)] == ["pole"]

    hand, tpose = body.humanoid.roles["rightHand"], fit_of(body, skin=False).armature.tpose
    (mesh, *_), fist = jostle.load_prop("builtin:sword").meshes, [-0.1, -0.035, 0.0]
    positions, triangles = shape_of("", jostle.load_prop("builtin:sword"))
    places = quat.rotate(quat.between(Y, Z), positions - 0.07 * Y) + tpose.translations[hand] + fist
    weapon = replace(
        prop_mesh("sword", places, triangles, mesh.material),
        bind_joints=np.array([hand]),
        inverse_binds=inverse_binds(Pose(tpose.translations[[hand]], tpose.rotations[[hand]])),
    )
    armed = replace(body, meshes=(*body.meshes, weapon))
    assert needs_holding([armed], Room())
    assert not needs_holding([body], Room())
    result = jostle.retarget(swung.character, armed, end=2.0).character
    grips = {(t.limb, t.surface, t.kept) for t in clip_of(result).touches if t.held and t.on_set}
    assert grips == {("left hand", "sword", True), ("right hand", "sword", True)}
    whole, poses = skin_of(result), world(result)
    for frame in range(0, 2 * FPS, 6):
        left = whole.posed(poses[frame])[None, whole.parts == Part.LEFT_HAND]
        handle = solids_of([(skin(weapon, poses[frame]), triangles)])
        assert abs(gaps_of(handle, left, 0.02).min()) < 0.005
