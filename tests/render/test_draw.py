"""Pictures of flat cards, whose pixels are known."""

import io

import numpy as np
import pytest
from PIL import Image

from jostle._errors import JostleWarning
from jostle._render.camera import framing, orbit, project
from jostle._render.draw import draw
from jostle._render.model import model_of
from jostle._rig import quat
from jostle._rig.mesh import Material, Mesh
from jostle._rig.skeleton import Pose

# The picture is 100 pixels and, at z = 0, 2 m across, centred on (0, 1).
CAMERA = orbit(np.array([0.0, 1.0, 0.0]), 0.0, 0.0, 4.0)._replace(zoom=2.0)
RED, GREEN, BLUE = 0, 1, 2


def _card(centre=(0, 1, 0), half=0.5, colour=(1, 1, 1, 1), colours=None, **material):
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * half + centre
    return Mesh(
        "card",
        corners,
        np.array([(0, 1, 2), (0, 2, 3)]),
        np.zeros((4, 1), dtype=int),
        np.ones((4, 1)),
        np.array([0]),
        np.eye(4)[None],
        uvs=np.array([(0.0, 1.0), (1, 1), (1, 0), (0, 0)]),
        colours=colours,
        material=Material("paint", colour, **material),
    )


def _picture(*meshes, camera=CAMERA):
    model, world = model_of(meshes), Pose(np.zeros((1, 3)), quat.identity(1))
    surface = model.positions(world), model.shading_normals(world), model.paint
    return np.asarray(draw(*surface, camera, (100, 100), 2.0)).astype(int)


def _quarters():
    """Red at the top left, green at the top right, blue under the red, and a black hole."""
    texels = [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]]
    encoded = io.BytesIO()
    Image.fromarray(np.array(texels, np.uint8).repeat(64, 0).repeat(64, 1)).save(encoded, "PNG")
    return encoded.getvalue()


def _is(pixel, channel):
    return pixel[channel] > np.delete(pixel, channel).max() + 80


def test_a_card_covers_its_own_pixels_with_no_crack():
    picture = _picture(_card(colour=(1, 0, 0, 1)))
    covered = picture[..., RED] > picture[..., GREEN] + 80
    assert covered[25:75, 25:75].all()
    assert covered.sum() == 50 * 50


def test_an_edge_through_a_pixel_is_blended():
    outside, edge, inside = _picture(_card((0.01, 1, 0), colour=(0, 0, 0, 1)))[40, 24:27, GREEN]
    assert outside > edge + 20 > inside + 40


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_card_hides_the_farther(order):
    cards = [_card(colour=(1, 0, 0, 1)), _card((0, 1, 0.2), 0.2, (0, 1, 0, 1))]
    assert _is(_picture(*cards[::order])[50, 50], GREEN)


def test_a_texture_is_upright_and_its_holes_show_what_is_behind():
    behind = _card((0, 1, -2), 2.0, (0, 1, 0, 1))
    picture = _picture(_card(texture=_quarters(), alpha_cutoff=0.5), behind)
    for (y, x), channel in {
        (37, 37): RED,
        (37, 62): GREEN,
        (62, 37): BLUE,
        (62, 62): GREEN,
    }.items():
        assert _is(picture[y, x], channel)
    assert _picture(_card(texture=_quarters()), behind)[62, 62].max() < 60


def test_vertex_colours_run_across_a_face():
    picture = _picture(_card(colours=np.eye(3)[[RED, BLUE, BLUE, RED]]))
    assert _is(picture[50, 26], RED)
    assert _is(picture[50, 73], BLUE)


def test_a_damaged_texture_is_reported_and_drawn_plain():
    with pytest.warns(JostleWarning, match="'paint' cannot be decoded"):
        picture = _picture(_card(colour=(0, 0, 1, 1), texture=_quarters()[:60]))
    assert _is(picture[50, 50], BLUE)


def test_one_card_shadows_another_away_from_the_light():
    picture = _picture(_card(half=0.9), _card((0, 1.3, 0.3), 0.12))
    assert picture[55, 61, GREEN] < picture[55, 39, GREEN] - 25


def test_the_floor_shows_whether_a_thing_touches_it_and_hides_what_has_sunk():
    above = orbit(np.zeros(3), 0.0, 0.6, 4.0)._replace(zoom=2.0)
    standing, floating, sunk = (
        _picture(_card((0, y, 0), 0.2, (1, 0, 0, 1)), camera=above) for y in (0.2, 0.6, -0.25)
    )
    assert standing[50, 55, BLUE] < floating[50, 55, BLUE]
    assert (sunk[..., RED] <= sunk[..., BLUE]).all()


def test_framing_fills_the_picture_and_cuts_nothing_off():
    points = np.random.default_rng(0).normal(size=(50, 3)) * (1.0, 0.3, 0.5) + (20, 1, -7)
    seen = project(framing(points, 1.0, 0.2, 12.0, 0.5), points, 100, 200)[:, :2] / (100, 200)
    assert np.abs(seen - 0.5).max() == pytest.approx(0.46)
