"""Pictures of flat cards, whose pixels are known."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from jostle._core import quat
from jostle._core.errors import JostleWarning
from jostle._core.mesh import Material, Mesh, Morph
from jostle._core.skeleton import Pose
from jostle._core.topology import is_solid
from jostle._show.render.backdrop import STUDIO, Setting
from jostle._show.render.camera import framing, orbit, projection
from jostle._show.render.draw import draw
from jostle._show.render.model import model_of, posed
from jostle._show.render.scratch import Scratch
from tests.judge.blocks import box

# The picture is 100 pixels and, at z = 0, 2 m across, centred on (0, 1).
CAMERA = orbit(np.array([0.0, 1.0, 0.0]), 0.0, 0.0, 4.0)._replace(zoom=2.0)
RED, GREEN, BLUE, ALPHA = 0, 1, 2, 3
CLEAR = Setting(None, "none")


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


def _picture(*meshes, camera=CAMERA, setting=STUDIO, samples=4, weights=None):
    model, world = model_of(meshes), Pose(np.zeros((1, 3)), quat.identity(1))
    surface = posed(model, world, weights or {})
    pixels = draw(surface, camera, (100, 100), 2.0, setting, samples, Scratch()).astype(int)
    return pixels if setting.background is None else pixels[..., :3]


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
    seen = np.c_[points, np.ones(50)] @ projection(framing(points, 1, 0.2, 12, 0.5), 100, 200).T
    seen = seen[:, :2] / seen[:, 3:] / (100, 200)
    assert np.abs(seen - 0.5).max() == pytest.approx(0.46)


@pytest.mark.parametrize("samples", [4, 8])
@pytest.mark.parametrize("axis", [0, 1])
def test_upright_and_level_edges_get_every_share_of_cover(samples, axis):
    for step in range(samples + 1):
        centre = np.array([0.0, 1.0, 0.0]) + np.eye(3)[axis] * 0.02 * step / samples
        alpha = _picture(_card(centre), setting=CLEAR, samples=samples)[..., ALPHA]
        assert (alpha[50, 75], alpha[24, 50])[axis] == round(255 * step / samples)


def test_a_transparent_picture_has_no_dark_fringe():
    outside, edge, inside = _picture(_card((0.01, 1, 0)), setting=CLEAR)[40, 24:27]
    assert (outside[ALPHA], edge[ALPHA], inside[ALPHA]) == (0, 128, 255)
    assert edge[:3] == pytest.approx(inside[:3], abs=3)


def test_the_floor_can_be_gridded_only_shadowed_or_left_out():
    above = orbit(np.zeros(3), 0.3, 0.6, 4.0)._replace(zoom=2.0)
    grid, shadow, none = (
        _picture(_card((0, 0.2, 0), 0.2), camera=above, setting=Setting((0, 200, 0), floor))
        for floor in ("grid", "shadow", "none")
    )
    assert np.ptp(grid[90, :, GREEN]) > 8
    assert (shadow[80:] == (0, 200, 0)).all()
    assert 60 < shadow[shadow[..., RED] == 0, GREEN].min() < 170
    assert (none[none[..., RED] == 0] == (0, 200, 0)).all()


def test_a_fine_texture_is_averaged_in_the_distance():
    encoded = io.BytesIO()
    Image.fromarray((np.indices((512, 512)).sum(axis=0) % 2 * 255).astype(np.uint8)).save(
        encoded, "PNG"
    )
    picture = _picture(_card(half=0.47, texture=encoded.getvalue()))
    assert np.ptp(picture[30:70, 30:70, GREEN]) < 6


def test_a_thing_near_a_surface_darkens_it_on_the_lit_side_too():
    picture = _picture(_card(half=0.9), _card((0, 1, 0.05), 0.2))
    assert picture[50, 39, GREEN] < picture[50, 20, GREEN] - 5


def test_only_closed_shells_that_face_outwards_lose_their_backs():
    points, faces = box((0, 1, 0), 0.5)
    ones = np.ones((len(points), 1))
    closed = Mesh("box", points, faces, 0 * ones.astype(int), ones, np.array([0]), np.eye(4)[None])
    inside_out = replace(closed, triangles=faces[:, ::-1])
    mirrored = replace(inside_out, inverse_binds=np.diag([-1.0, 1, 1, 1])[None])
    lidless = replace(closed, triangles=faces[(points[faces, 2] < 0.5).any(axis=1)])
    meshes = (closed, mirrored, inside_out, lidless)
    assert [is_solid(mesh).mean() for mesh in meshes] == [1, 1, 0, 0]
    for mesh in meshes:
        assert (_picture(mesh, setting=CLEAR)[23:77, 23:77, ALPHA] == 255).all()


def test_a_morph_moves_the_surface_and_turns_its_normals():
    card = replace(_card(), normals=np.tile((0.0, 0.0, 1.0), (4, 1)))
    shift = Morph(np.tile((0.4, 0.0, 0.0), (4, 1)))
    tilt = Morph(np.zeros((4, 3)), np.tile((1.0, -1.0, 0.0), (4, 1)))
    card = replace(card, morphs={("card", "shift"): shift, ("card", "tilt"): tilt})
    moved = _picture(card, setting=CLEAR, weights={("card", "shift"): 0.5})
    assert np.flatnonzero(moved[50, :, ALPHA]).tolist() == list(range(35, 85))
    tilted = _picture(card, weights={("card", "tilt"): 1.0})
    assert tilted[50, 50, GREEN] < _picture(card)[50, 50, GREEN] - 40


@pytest.mark.parametrize(
    "centre", [(50, 1, 0), (0, 1, 9), (0, 1, 4), (1e9, 1e9, 0), (np.nan, 1, 0)]
)
def test_what_is_out_of_sight_draws_nothing(centre):
    assert not _picture(_card(centre), setting=CLEAR).any()
    assert _picture(_card(centre), _card(), setting=CLEAR)[50, 50, ALPHA] == 255
