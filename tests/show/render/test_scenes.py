"""Scenes and marker clouds in sheets, stills and the command."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import jostle
from jostle._core import quat
from jostle._core.scene import Scene
from jostle._core.transform import transformed
from jostle._show.render.backdrop import Setting
from jostle._show.render.film import film_of, still
from jostle._show.render.shots import shots
from tests.io.scene.casts import bare, passing
from tests.show.render.test_sheet import render
from tests.show.viewer.subjects import cloud, flag, swatch, walker

SIZE = (120, 90)
PLAIN = Setting((255, 255, 255), "none")


def _where(picture, band):
    """(pixels, 2): the rows and columns in which one band stands out."""
    pixels = np.asarray(picture.convert("RGB")).astype(int)
    return np.argwhere(pixels[..., band] > np.delete(pixels, band, axis=-1).max(axis=-1) + 60)


def _flags(turn_rad):
    turn = quat.from_rotvec((0.0, turn_rad, 0.0))
    red, green = flag(swatch("red")), transformed(flag(swatch("lime")), shift=(2.0, 0.0, 0.0))
    return Scene(
        "two", {"red": transformed(red, turn=turn), "green": transformed(green, turn=turn)}
    )


@pytest.mark.parametrize("turn_rad", [0.0, 1.3, 3.5])
def test_two_are_seen_side_on_whole_and_in_their_own_textures(turn_rad):
    scene = _flags(turn_rad)
    film = film_of([scene], size=SIZE, at_s=0.0, setting=PLAIN, labels=[""])
    for picture in (still(film), shots(scene, None, [0.0], SIZE, 0.0, setting=PLAIN)[0]):
        red, green = _where(picture, 0), _where(picture, 1)
        assert 0 < red[:, 1].min() < red[:, 1].max() < 35
        assert 85 < green[:, 1].min() < green[:, 1].max() < SIZE[0] - 1
        assert len(red) == pytest.approx(len(green), rel=0.15)


def test_one_shadows_another():
    def brightness(lean_m):
        # It is narrow enough, and far enough aside, to hide nothing from the camera.
        shade = transformed(flag(swatch("lime")), scale=0.6, shift=(-0.25, 0.8, lean_m))
        far = transformed(flag(swatch("lime")), shift=(2.0, 0.0, 0.0))
        scene = Scene("x", {"red": flag(swatch("red")), "shade": shade, "far": far})
        picture = shots(scene, None, [0.0], (200, 150), 0.0, setting=PLAIN)[0]
        return np.percentile(np.asarray(picture)[tuple(_where(picture, 0).T)][:, 0], 15)

    assert brightness(0.35) < brightness(-0.35) - 20


def test_bare_members_do_not_dress_like_their_partners():
    heavy, aside = walker("heavy"), transformed(bare(walker()), shift=(1.5, 0.0, 0.0))
    film = film_of([Scene("x", {"a": walker(), "b": heavy, "c": aside})], size=SIZE, at_s=0.0)
    actors = film.panels[0].troupe.actors
    wardrobes = [{mesh.material.colour for mesh in actor.character.meshes} for actor in actors]
    assert wardrobes[2] not in wardrobes[:2]


def test_markers_are_dots_that_move():
    (first, last) = shots(
        cloud(), cloud().clips["rise"], [0.0, 1.0], (200, 200), 0.0, setting=PLAIN
    )
    dots = [_where(picture, 0) for picture in (first, last)]
    assert all(8 < len(each) < 200 for each in dots)
    assert np.ptp(dots[0][:, 0]) > 120
    assert np.ptp(dots[1][:, 1]) > 1.5 * np.ptp(dots[0][:, 1])


def test_the_command_gives_a_scene_one_row_and_joins_files(tmp_path):
    jostle.save(passing(), saved := tmp_path / "pass.glb")
    for name, member in passing().cast.items():
        jostle.save(replace(member, name=name), tmp_path / f"{name}.glb")
    parts = [str(tmp_path / f"{name}.glb") for name in passing().cast]
    options = ["--size", "90x80", "--frames", 1, "--no-labels", "-o"]
    render(saved, *options, tmp_path / "one.png")
    render(*parts, "--together", *options, tmp_path / "joined.png")
    render(*parts, *options, tmp_path / "apart.png")
    one, joined, apart = (
        np.asarray(Image.open(tmp_path / f"{name}.png"), int) for name in ("one", "joined", "apart")
    )
    assert np.abs(one - joined).mean() < 0.1
    assert len(apart) > len(one) + 80
