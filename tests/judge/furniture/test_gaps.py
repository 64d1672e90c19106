"""Distances from a figure of boxes, whose soles are at y = 0, to sets. 1% H is 2 cm."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._cli.clip_report import described, list_misses
from jostle._contact.world.room import Room
from jostle._core import quat
from jostle._core.prop import placed
from jostle._core.touch import miss_text
from jostle._judge.furniture.gaps import Visitor
from jostle._judge.furniture.touch_list import merged, set_touches
from jostle._judge.furniture.zones import ZONES_OF_PARTS, Zone
from jostle._judge.measures.playback import skins_of, take_of
from jostle._judge.measures.surface import surface_of
from tests.judge.blocks import figure
from tests.judge.faults import builtin, clip_of, with_only
from tests.judge.furniture.support import block, prop, slab


def player(body):
    return take_of(body, None).on(surface_of(body))


def gaps_m(*shapes):
    visitor = Visitor(player(figure()), Room({"set": prop(*shapes)}))
    return 2.0 * visitor.gaps(np.zeros(1), 1.0).gaps_h[0]


def sheet(height_m, half_m=3.0):
    corners = [(x * half_m, height_m, z * half_m) for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
    return np.array(corners), np.array([(0, 1, 2), (0, 2, 3)])


def test_every_part_of_a_moving_body_agrees_with_arithmetic_on_a_tumbling_box():
    take = take_of(builtin("kick"), None)
    surface, times_s = surface_of(take.character), np.linspace(0.0, 2.0, 7)
    half, turns = np.array([0.3, 0.2, 0.4]), quat.about([0.6, 0.0, 0.8], 40.0 * np.arange(7))
    places = np.linspace((0.0, 0.2, 0.0), (0.2, 1.6, 0.5), 7)
    tumbling = prop(block(-half, half), translations=places, rotations=turns, fps=3.0)
    found = Visitor(take.on(surface), Room({"box": tumbling})).gaps(times_s, np.inf).gaps_h
    assert found.min() < -0.05
    for sample, skin in enumerate(skins_of(take, surface, times_s)):
        out = np.abs(quat.rotate(quat.inverse(turns[sample]), skin - places[sample])) - half
        exact = np.linalg.norm(np.maximum(out, 0.0), axis=1) + np.minimum(out.max(axis=1), 0.0)
        for zones in ZONES_OF_PARTS.values():
            parts = [part for part, own in ZONES_OF_PARTS.items() if own == zones]
            least_m = exact[np.isin(surface.parts, parts)].min()
            assert found[sample, zones].min() * surface.height_m == pytest.approx(least_m, abs=1e-4)


def test_a_face_that_is_buried_in_another_box_hides_no_depth():
    upper, lower = block((-3, -1, -3), (3, 0.08, 3)), block((-2, -2, -2), (2, 0.001, 2))
    assert gaps_m(upper, lower)[Zone.LEFT_FOOT] == pytest.approx(-0.08)


def test_open_meshes_have_an_inside():
    points, triangles = block((-0.5, -1, -0.5), (0.5, 0.06, 0.5))
    bottomless = points, triangles[points[triangles][..., 1].max(axis=1) > 0]
    assert gaps_m(bottomless)[Zone.LEFT_FOOT] == pytest.approx(-0.06)
    assert gaps_m(sheet(0.07))[Zone.LEFT_FOOT] == pytest.approx(-0.07)
    # A table top is solid for 3 cm, and not down to the floor.
    assert gaps_m(sheet(2.2))[Zone.HEAD] == pytest.approx(0.17)


def test_a_room_is_solid_beyond_its_walls():
    points, triangles = block((-0.9, -0.1, -3), (3, 3, 3))
    found = gaps_m((points, triangles[:, ::-1]))
    assert found[[Zone.RIGHT_HAND, Zone.LEFT_FOOT]] == pytest.approx([-0.04, 0.1])


def test_an_unreachable_touch_is_missed_by_its_gap_and_named_by_its_prop():
    shelf = prop(block((0.8, 1.4, -0.2), (1.2, 1.51, 0.2)))
    room = Room({"wall": prop(block((5, 0, 0), (6, 2, 1))), "shelf": shelf, "mat": slab(0.0)})
    source, short = (player(figure(frames=9, **p)) for p in ({}, {"leftHand": (0.9, 1.65, 0)}))
    touches = set_touches(source, short, room)
    assert {(t.limb, t.surface, t.kept, t.miss_m) for t in touches} == {
        ("left foot", "mat", True, 0.0),
        ("right foot", "mat", True, 0.0),
        ("left elbow", "shelf", True, 0.0),
        ("left hand", "shelf", False, 0.1),
    }
    (missed,) = (touch for touch in touches if not touch.kept)
    assert miss_text(missed).startswith("the left hand is 10 cm from shelf at")
    clip = replace(clip_of(builtin("clap")), touches=touches)
    assert described("take", clip).endswith("3 of 4 touches of the set kept")


def test_a_replaced_support_is_judged_against_what_stands_in_for_it():
    body, step = player(figure(frames=9)), slab(0.0)
    for rise_m, verdict in ((0.02, (True, False, 0)), (-0.1, (False, False, 0.1))):
        moved = placed(step, (0, rise_m, 0))
        room = Room(replaced={"tread": (step, moved)}, added={"stairs": moved})
        touches = set_touches(body, body, room)
        assert [(t.surface, t.kept, t.sunk, t.miss_m) for t in touches] == [("tread", *verdict)] * 2


def test_a_spell_inside_the_set_is_listed_and_survives_saving(tmp_path):
    body, beam = player(figure(frames=9)), prop(block((-1, 1.95, -1), (1, 3, 1)))
    (spell,) = set_touches(body, body, Room(added={"beam": beam}))
    assert (spell.limb, spell.stray, spell.outcome, spell.miss_m) == ("head", True, "missed", 0.05)
    made = jostle.retarget(builtin("clap"), builtin("thin"), method="direct", end=0.2)
    clip = replace(made.clip, touches=(spell,))
    assert described("take", clip).endswith("fps, 1 spell inside the set")
    jostle.save(with_only(made.character, clip), tmp_path / "out.glb")
    assert clip_of(jostle.load(tmp_path / "out.glb")).touches == (spell,)


def test_a_foot_under_the_floor_leads_the_summary_unless_the_set_goes_lower(capsys):
    body, far = player(figure(frames=9)), prop(block((5, 0, 0), (6, 2, 1)))
    sunk = body._replace(floor_m=0.1)
    spells = set_touches(body, sunk, Room({"wall": far}))
    assert [(t.limb, t.under_floor, t.miss_m) for t in spells] == [
        ("left foot", True, 0.1),
        ("right foot", True, 0.1),
    ]
    lost = jostle.Touch("left hand", "head", 0.0, 1.0, 0.4, False)
    clip = replace(clip_of(builtin("clap")), touches=(lost, *spells))
    assert described("take", clip).endswith("2 spells under the floor, 0 of 1 touches kept")
    list_misses(clip)
    said = capsys.readouterr()
    assert "the left foot is 10 cm under the floor" in (said.out + said.err).splitlines()[0]
    cellar = prop(block((-1, -1, -1), (1, -0.5, 1)))
    deep = player(figure(frames=9))._replace(floor_m=0.5)
    assert set_touches(body, deep, Room({"cellar": cellar})) == ()


def test_a_floor_that_shares_its_edges_with_walls_keeps_its_name():
    points, triangles = block((-0.9, 0, -3), (3, 3, 3))
    is_floor, inward = points[triangles][..., 1].max(axis=1) == 0, triangles[:, ::-1]
    room = Room(
        {"walls": prop((points, inward[~is_floor])), "floor": prop((points, inward[is_floor]))}
    )
    body = player(figure(frames=9))
    named = {(t.limb, t.surface) for t in set_touches(body, body, room) if "elbow" not in t.limb}
    assert named == {("left foot", "floor"), ("right foot", "floor"), ("right hand", "walls")}


def test_a_hand_on_a_held_thing_lets_go_of_the_other_hand():
    early, late = (jostle.Touch("left hand", "right hand", t, t + 1, 0.4, False) for t in (0, 2))
    grip = jostle.Touch("right hand", "box", 1.5, 4.0, 0.0, True, on_set=True)
    for held, outcome in ((False, "missed"), (True, "ignored")):
        touches = merged([early, late], [replace(grip, held=held)])
        assert [touch.outcome for touch in touches] == ["missed", "kept", outcome]
    said = described("take", replace(clip_of(builtin("clap")), touches=touches))
    assert said.endswith("1 of 1 grips on box kept, 0 of 1 touches kept, 1 touch let go to hold on")
