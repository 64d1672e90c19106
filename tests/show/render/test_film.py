"""Films: their times, panels and cameras."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._core.errors import JostleError
from jostle._core.mesh import Morph
from jostle._show.render.backdrop import Setting
from jostle._show.render.film import film_of, frames, still
from jostle._show.render.options import without_meshes, without_props
from jostle._show.render.tracking import camera_at
from tests.judge.blocks import figure
from tests.show.render.scenes import falling_hand, red_handed, red_pixels

SIZE = (160, 128)
CLEAR = Setting(None, "none")


def _drawn(characters, **options):
    options = {"size": SIZE, "angle_deg": 0.0, "labels": [""] * len(characters)} | options
    return list(frames(film_of(characters, **options), np.copy))


def _runner(sway_m=0.0):
    """It covers 12 m in 4 s, and sways twice a second."""
    blocks, times = red_handed(), np.arange(121) / 30
    hips = np.c_[3 * times, 1 + 0 * times, sway_m * np.sin(4 * np.pi * times)]
    clip = replace(
        blocks.clips["take"],
        rotations=np.zeros((121, 0, 4)),
        moved=np.array([0]),
        translations=hips[:, None],
    )
    return replace(blocks, clips={"run": clip})


def test_the_span_rate_and_speed_set_the_times():
    film = film_of([falling_hand()], size=SIZE, fps=10, start_s=0.2, end_s=0.5, speed=0.5)
    assert film.times_s == pytest.approx([0.2, 0.25, 0.3, 0.35, 0.4, 0.45])


def test_frames_come_in_order_and_the_same_every_time():
    first, second = (_drawn([falling_hand()]) for _ in range(2))
    assert (np.diff([red_pixels(frame)[:, 0].mean() for frame in first]) > 0).all()
    assert np.array_equal(first, second)


def test_files_of_other_rates_keep_in_step_and_a_short_one_holds():
    pair = [falling_hand(), falling_hand(61, fps=60.0), falling_hand(16)]
    heights = [
        [red_pixels(panel)[:, 0].mean() for panel in np.split(frame, 3, axis=1)]
        for frame in _drawn(pair, size=(480, 160), fps=10, camera="fixed")
    ]
    slow, same, short = np.transpose(heights)
    assert len(slow) == 10
    assert same == pytest.approx(slow, abs=0.5)
    assert short[5:] == pytest.approx(short[5])
    assert short[2] == pytest.approx(slow[4], abs=1)


def test_bodies_of_like_size_share_a_scale_and_a_floor():
    def extents(scale):
        (frame,) = _drawn([figure(), figure(scale=scale)], size=(400, 200), at_s=0, setting=CLEAR)
        rows = [np.flatnonzero(half[..., 3].any(axis=1)) for half in np.split(frame, 2, axis=1)]
        return [(found[-1], np.ptp(found)) for found in rows]

    (floor, tall), (same_floor, short) = extents(0.6)
    assert (same_floor, short) == pytest.approx((floor, 0.6 * tall), abs=4)
    (_, tall), (_, giant) = extents(100.0)
    assert giant == pytest.approx(tall, abs=2)


def test_many_files_fill_rows():
    boxes = [panel.box for panel in film_of([figure()] * 7, size=(640, 480)).panels]
    assert [sum(box[1] == top for box in boxes) for top in (0, 241)] == [4, 3]


@pytest.mark.parametrize("camera", ["fixed", "follow"])
@pytest.mark.parametrize("angle_deg", [0.0, 90.0, 215.0])
def test_the_subject_never_leaves_the_picture(camera, angle_deg):
    for frame in _drawn([_runner(0.2)], fps=3, camera=camera, angle_deg=angle_deg, setting=CLEAR):
        assert frame[1:-1, 1:-1, 3].sum() == frame[..., 3].sum() > 0


def test_the_camera_follows_travel_but_not_sway():
    def eyes(character):
        film = film_of([character], size=SIZE)
        return [camera_at(film.panels[0].track, time).eye for time in film.times_s]

    steps = np.diff(eyes(_runner(0.1)), axis=0) * 30
    assert steps == pytest.approx(np.tile((3.0, 0.0, 0.0), (119, 1)), abs=0.1)
    assert np.ptp(eyes(falling_hand()), axis=0).max() == 0


def test_a_close_up_keeps_a_moving_hand_in_the_middle():
    for frame in _drawn([falling_hand()], fps=4, focus="leftHand"):
        assert red_pixels(frame).mean(axis=0) == pytest.approx((64, 80), abs=6)


def test_animated_morphs_are_played_on_the_skin_and_framed():
    blocks, key = falling_hand(), ("hand", "reach")
    meshes = [
        replace(m, morphs={key: Morph(0 * m.positions + (2, 0, 0))}) if m.name == "leftHand" else m
        for m in blocks.meshes
    ]
    clip = replace(blocks.clips["take"], morphed=(key,), weights=np.linspace([0], [1], 31))
    reaching = replace(blocks, meshes=tuple(meshes), clips={"take": clip})
    path = [red_pixels(f).mean(axis=0) for f in _drawn([reaching], size=(320, 200), camera="fixed")]
    down, across = path[-1] - path[0]
    assert across / down == pytest.approx(2 / 1.2, rel=0.15)


def test_a_large_still_is_the_small_one_enlarged():
    small, large = (still(film_of([red_handed()], size=(n, n), labels=[""])) for n in (200, 800))
    assert np.abs(np.subtract(small, large.reduce(4), dtype=int)).mean() < 1.5


def test_a_label_is_drawn_above_its_figure_and_shortened_to_fit():
    for text in ("hero", "a very long name " * 40):
        film = film_of([figure()], size=(200, 240), labels=[text], setting=CLEAR)
        label, rows = film.panels[0].label, np.asarray(still(film))[..., 3].any(axis=1)
        assert label.width <= 200
        top, bottom, crown = np.flatnonzero(np.diff(rows))[:3]
        assert bottom - top == label.height
        assert bottom < crown < bottom + label.height


def test_meshes_are_left_out_by_name_or_as_props():
    blocks = figure()
    (legless,) = without_meshes([blocks], ["*LEG", "leftFoot"])
    gone = {mesh.name for mesh in blocks.meshes} - {mesh.name for mesh in legless.meshes}
    assert gone == {"leftUpperLeg", "leftLowerLeg", "rightUpperLeg", "rightLowerLeg", "leftFoot"}
    armed = replace(blocks, meshes=(*blocks.meshes, replace(blocks.meshes[0], rigid=True)))
    assert without_props(armed).meshes == blocks.meshes
    with pytest.raises(JostleError, match="'axe' names no mesh; choose from hips, head"):
        without_meshes([blocks], ["axe"])
    with pytest.raises(JostleError, match="nothing to draw"):
        without_meshes([blocks], ["*"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fps": 0}, "fps=0"),
        ({"speed": float("nan")}, "speed=nan"),
        ({"speed": 1e-9}, "over the limit"),
        ({"start_s": 2}, "from 0 to 0.10 s"),
        ({"at_s": -1}, "from 0 to 0.10 s"),
        ({"start_s": 0.05, "end_s": 0.05}, "not after"),
        ({"elevation_deg": -5}, "0 to 90"),
        ({"angle_deg": float("inf")}, "number of degrees"),
        ({"labels": ["a", "b"]}, "2 labels for 1 files"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(JostleError, match=message):
        film_of([figure()], size=SIZE, **options)
