"""The `furniture` of an edits file, stood in the place of found supports."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._api.furnishing import furnished
from jostle._body.props.shapes import block, lathe, prop_of
from jostle._contact.supports.cutting import cut_off_below
from jostle._contact.supports.furniture import MisfitError, Order, furniture_for
from jostle._contact.supports.models import support_of
from jostle._contact.world.room import Room, shape_of
from jostle._core import quat
from jostle._core.errors import FormatError, JostleError
from jostle._core.prop import corners_at
from jostle._core.solid_queries import gaps_to
from jostle._core.topology import area_vectors
from jostle._io.edits_file import read_edits
from tests.body.grounding.takes import shifted
from tests.contact.supports.takes import found, ladder, sits, stairs
from tests.support.bodies import clip_of

NOW = np.zeros(1)


@pytest.fixture
def furnish(tmp_path):
    def room(entry, *bodies):
        (path := tmp_path / "edits.yaml").write_text(f"version: 1\nfurniture:\n  - {{{entry}}}\n")
        return furnished(read_edits(path), bodies, [clip_of(body) for body in bodies], 0.0)

    return room


def shifts_m(room):
    return np.array([b.translations[0] - a.translations[0] for a, b in room.replaced.values()])


def gaps_m(props, points):
    room = Room(props)
    return gaps_to(room.solids, room.placements(NOW)[:, 0], [points], 0.3)[0][0]


def faces(room):
    """The middle of the top of each found box, where the furniture takes it."""
    corners = np.array([corners_at(moved, NOW)[0] for _, moved in room.replaced.values()])
    return np.insert(corners[..., ::2].mean(axis=1), 1, corners[..., 1].max(axis=1), axis=1)


@pytest.mark.parametrize("heading_deg", [0.0, 90.0, 215.0])
def test_a_chair_faces_away_from_its_back_however_it_was_modelled(heading_deg):
    positions, triangles = shape_of("", jostle.load_prop("builtin:chair"))
    positions = quat.rotate(quat.about((0, 1, 0), heading_deg), positions) + np.array([3, -1, 2])
    chair = support_of(positions, triangles, "seat")
    assert chair.height_m == pytest.approx(0.45, abs=0.003)
    assert np.cos(chair.frame.heading - np.radians(heading_deg)) > 0.999


def test_a_chair_stands_on_the_floor_with_its_seat_under_the_sitter(furnish):
    body = sits(0.45, 0.0)
    room = furnish("for: seat 1, use: 'builtin:chair', height: 53", body)
    assert shifts_m(room)[0] == pytest.approx([0, 0.53 - found(body)[0].height_m, 0], abs=0.002)
    assert gaps_m(room.added, faces(room)) == pytest.approx([0.0], abs=0.003)
    assert corners_at(room.added["seat 1"], NOW)[..., 1].min() == pytest.approx(0.0, abs=1e-4)
    # Its back is behind the sitter's, and nothing is ahead of them.
    behind, ahead = gaps_m(room.added, [(0, 0.9, -0.6), (0, 0.9, -0.2)])
    assert behind < 0.15 < ahead


def test_a_nudge_takes_the_sitter_with_the_chair(furnish):
    room = furnish("for: seat 1, offset: {left: 10, back: 4}", sits(0.45, 0.0))
    assert shifts_m(room)[0] == pytest.approx([0.1, 0.0, -0.04], abs=0.002)


def test_plain_stairs_of_another_rise_and_going(furnish):
    room = furnish("for: stairs 1, rise: 21, going: 40", stairs(0.17, 3))
    assert faces(room)[:, 1] == pytest.approx([0.21, 0.42, 0.63], abs=1e-4)
    noses = [corners_at(prop, NOW)[0, :, 2].min() for prop in room.added.values()]
    assert np.diff(noses) == pytest.approx([0.4, 0.4], abs=0.003)
    assert gaps_m(room.added, faces(room)) == pytest.approx([0.0] * 3, abs=0.002)


def test_each_tread_is_carried_to_the_model_s(furnish):
    room = furnish("for: stairs 1, use: 'builtin:stairs', rise: 20", stairs(0.17, 3))
    assert faces(room)[:, 1] == pytest.approx([0.2, 0.4, 0.6], abs=0.002)
    assert gaps_m(room.added, faces(room)) == pytest.approx([0.0] * 3, abs=0.003)
    assert np.abs(shifts_m(room)[0, ::2]).max() < 0.03


def test_stairs_that_are_walked_over_end_where_the_take_s_do():
    (flight,) = found(stairs(0.17, 3))
    order = Order(jostle.load_prop("builtin:stairs"))
    furniture = furniture_for(replace(flight, is_crossed=True), order, 1.75)
    heights_m = corners_at(furniture.props["stairs 1"], NOW)[..., 1]
    assert (heights_m.min(), heights_m.max()) == pytest.approx((0.0, 0.51), abs=0.003)
    assert "lowest 1 of 4" in furniture.notes[0]


def test_a_cut_keeps_the_area_that_is_above_it_facing_the_same_way():
    (mesh,) = prop_of("box", [block((0, 0.5, 0), (1, 1, 1), "#888888", 1e-5)]).meshes
    cut = cut_off_below(mesh, 0.75)
    areas = area_vectors(cut.positions, cut.triangles) / 2
    assert np.linalg.norm(areas, axis=1).sum() == pytest.approx(2.0, abs=1e-3)
    assert areas.sum(axis=0) == pytest.approx([0.0, 1.0, 0.0], abs=1e-3)


def test_rungs_go_to_those_of_an_upright_ladder():
    rungs = [block((0, 0.25 * k - 0.015, 0), (0.4, 0.03, 0.04), "#888888") for k in range(1, 9)]
    stiles = [block((x, 1.1, 0), (0.04, 2.2, 0.06), "#888888") for x in (-0.22, 0.22)]
    (flight,) = found(ladder())
    furniture = furniture_for(flight, Order(prop_of("ladder", rungs + stiles)), 1.75)
    tops = [(box.centre[0], box.top_m, box.centre[2]) for box in flight.tops]
    met = flight.frame.out_of(tops) + np.array([furniture.shifts_m[k] for k in range(3)])
    assert met[:, 1] == pytest.approx([0.25, 0.5, 0.75], abs=0.003)
    assert gaps_m(furniture.props, met) == pytest.approx([0.0] * 3, abs=0.003)


def test_a_file_is_found_beside_the_edits_and_is_never_saved_over(furnish, tmp_path):
    chair = jostle.Scene("chair", {}, {"chair": jostle.load_prop("builtin:chair")})
    jostle.save(chair, tmp_path / "chair.glb")
    room = furnish("for: seat 1, use: chair.glb", sits(0.45, 0.0))
    with pytest.raises(JostleError, match="input"):
        jostle.save(jostle.Scene("room", {}, room.added), tmp_path / "chair.glb", overwrite=True)


def test_a_chair_with_z_up_is_refused_until_that_is_said(furnish, tmp_path):
    positions, triangles = shape_of("chair", jostle.load_prop("builtin:chair"))
    lines = [f"v {x} {-z} {y}" for x, y, z in positions]
    lines += [f"f {a} {b} {c}" for a, b, c in triangles + 1]
    (tmp_path / "chair.obj").write_text("\n".join(lines))
    with pytest.raises(FormatError, match=r"use: it seems to have Z up.*#z-up"):
        furnish("for: seat 1, use: chair.obj", sits(0.45, 0.0))
    assert furnish("for: seat 1, use: 'chair.obj#z-up'", sits(0.45, 0.0)).added


def test_two_sitters_are_told_apart(furnish):
    both = sits(0.45, 0.0), shifted(sits(0.45, 0.0), np.tile([1.0, 0, 0], (151, 1)))
    with pytest.raises(FormatError, match="who: it is missing"):
        furnish("for: seat 1, height: 50", *both)
    assert faces(furnish("for: seat 1, height: 50, who: 2", *both))[:, 0] == pytest.approx(
        [1.0], abs=0.03
    )


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("for: seat 2", r"for: the take shows no 'seat 2'; it has stairs 1"),
        ("for: stairs 1, rise: 60", r"rise: nobody could use a rise of 60 cm.*from 4 to 40"),
        (
            "for: stairs 1, use: 'builtin:stairs', scale: 3",
            r"scale: nobody could use its rise of 51",
        ),
        ("for: stairs 1, use: 'builtin:table'", r"use: it has 1 of the 3 treads"),
        ("for: stairs 1, height: 60", r"height: .*give `rise`"),
        ("for: stairs 1, use: gone.glb", r"use: .*gone.glb"),
    ],
)
def test_refusals_name_the_line_and_the_key(furnish, entry, message):
    with pytest.raises(FormatError, match=rf"edits.yaml: line 3: furniture\[0\]\.{message}"):
        furnish(entry, stairs(0.17, 3))


def test_a_cone_has_no_seat():
    cone = prop_of("cone", [lathe([(0, 0), (0.25, 0), (0, 0.5)], "#888888")])
    with pytest.raises(MisfitError, match="it has no seat"):
        furniture_for(*found(sits(0.45, 0.0)), Order(cone), 1.75)
