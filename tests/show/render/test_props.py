"""Props, the shot and captions in rendered pictures."""

from dataclasses import replace

import numpy as np
import pytest

from jostle import JostleError, Prop, Scene, Shot
from jostle._body.props.shapes import prop_of, rod
from jostle._core.prop import placed
from jostle._show.render.backdrop import Setting
from jostle._show.render.cast import bounds, troupe_of
from jostle._show.render.film import film_of, frames, still
from jostle._show.render.options import without_meshes, without_props
from tests.io.scene.sets import peopled, things

SIZE = (240, 136)


def pictures(scene, **options):
    film = film_of([scene], size=SIZE, fps=2, labels=[""], camera="fixed", **options)
    return list(frames(film, lambda pixels: pixels[..., :3].astype(int)))


def is_blue(picture):
    return (picture[..., 2] > 120) & (picture[..., :2].max(axis=-1) < 70)


def test_props_move_hide_and_stay_in_view():
    shots = pictures(replace(things(), timelines={}))
    assert [bool(is_blue(each).any()) for each in shots] == [False, False, True, True, False]
    patches = [np.flatnonzero((each.max(axis=-1) < 60).any(axis=0)) for each in shots]
    steps = np.diff([each.mean() for each in patches])
    assert steps.min() > 25
    assert np.ptp(steps) < 8


def test_the_ground_is_whole_and_takes_shadows():
    lit, shaded = pictures(without_meshes([things()], ["ball"])[0])[1:3]
    near = lit[SIZE[1] // 2 :]
    assert near[..., 1].min() > 150
    assert np.median(near[..., 2]) < 100  # no backdrop shows through
    assert ((shaded[..., 1] < lit[..., 1] - 30) & ~is_blue(shaded)).sum() > 30


def test_the_shot_is_the_default_and_options_turn_from_it():
    def ahead(**options):
        scene = replace(things(), shot=Shot(90, 30))
        return film_of([scene], size=SIZE, **options).panels[0].track.camera.axes[2]

    np.testing.assert_allclose(ahead(), (-(0.75**0.5), -0.5, 0), atol=1e-9)
    np.testing.assert_allclose(ahead(angle_deg=90, elevation_deg=0), (0, 0, 1), atol=1e-9)


def test_only_what_is_named_and_shown_is_framed():
    far = placed(things().props["box"], (50, 0, 0))
    scene = replace(peopled(), props={**things().props, "box": far}, shot=None)
    reach = bounds(troupe_of(scene, None), np.array([0.0, 1.5]))[..., 0].max(axis=1)
    assert reach[0] < 3 < 50 < reach[1]
    points = bounds(troupe_of(replace(scene, shot=Shot(frame="ball")), None), np.array([1.5]))
    assert np.abs(points - (0.5, 0.11, 2)).max() < 0.2


def test_a_caption_shows_while_it_holds():
    tops = [each[:24, 90:150] for each in pictures(without_meshes([things()], ["b*"])[0])]
    assert [np.array_equal(tops[0], each) for each in tops] == [True, True, False, False, False]
    assert np.array_equal(tops[2], tops[4])


def test_a_long_thin_post_is_evenly_shaded():
    post = prop_of("post", [rod((0, 0, 0), (0.1, 2, 0), 0.05, "#ffffff")])
    scene = Scene("post", {}, {"post": post}, shot=Shot(0, 40))
    film = film_of([scene], size=(100, 300), at_s=0, labels=[""], setting=Setting(None, "none"))
    pixels = np.asarray(still(film))[40:-40].astype(float)
    rows = (pixels[..., 1] * pixels[..., 3]).sum(axis=1) / pixels[..., 3].sum(axis=1)
    assert np.abs(np.diff(rows)).max() < 4


def test_with_nothing_left_to_draw_it_says_so():
    for scene in (without_props(things()), Scene("x", {}, {"mark": Prop(())})):
        with pytest.raises(JostleError, match="nothing to draw"):
            film_of([scene], size=SIZE)
