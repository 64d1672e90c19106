"""Contact sheets, and the command that writes them."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from jostle._cli.render import render_command
from jostle._core import quat
from jostle._core.errors import JostleError, JostleWarning
from jostle._core.transform import transformed
from jostle._motion.builtin import builtin_motion
from jostle._show.render.contact_sheet import contact_sheet
from jostle._show.render.shots import shots
from tests.judge.blocks import figure
from tests.show.render.scenes import red_handed, red_pixels

SIZE = (80, 100)


def _red(character, angle_deg=0.0, focus=None, time_s=0.0):
    clip = next(iter(character.clips.values()), None)
    return red_pixels(shots(character, clip, [time_s], SIZE, angle_deg, focus)[0])


def test_the_angle_is_taken_from_where_the_body_faces():
    turned = transformed(red_handed(), turn=quat.from_rotvec((0.0, 2.0, 0.0)))
    assert _red(turned)[:, 1].min() > 65
    assert _red(turned, 180.0)[:, 1].max() < 15


def test_the_time_picks_the_frame():
    falling = red_handed(leftHand=[(0.9, y, 0) for y in (1.5, 1.2, 0.9, 0.3)])
    assert _red(falling, time_s=0.1)[:, 0].min() > _red(falling)[:, 0].max() + 30


def test_a_close_up_centres_and_enlarges_its_subject():
    close = _red(red_handed(), focus="leftHand")
    assert close.mean(axis=0) == pytest.approx((50, 40), abs=4)
    assert len(close) > 20 * len(_red(red_handed()))


def test_a_skeleton_that_is_no_humanoid_is_drawn_as_sticks():
    sticks = _red(replace(figure(), meshes=(), humanoid=None, clips={}))
    assert np.ptp(sticks[:, 1]) > 50


def test_a_bare_humanoid_gets_a_body():
    bare = replace(builtin_motion("clap"), meshes=())
    drawn = [contact_sheet([c], frames=1, size=SIZE) for c in (bare, replace(bare, humanoid=None))]
    assert np.abs(np.subtract(*drawn, dtype=int)).mean() > 2


def test_a_sheet_has_a_row_a_character_and_a_column_a_time():
    still = replace(figure(), clips={})
    one = contact_sheet([still], size=SIZE)
    many = contact_sheet([figure(), still, figure()], frames=4, size=SIZE)
    assert (one.width, many.width) == (80, 4 * 80 + 3 * 2)
    assert 200 < many.height - one.height < 250


def test_a_long_sheet_wraps():
    whole, wrapped = (contact_sheet([figure()], frames=5, size=SIZE, wrap=n) for n in (None, 3))
    assert wrapped.size == (3 * 80 + 2 * 2, 2 * whole.height)
    fourth = whole.crop((3 * 82, whole.height - 50, 3 * 82 + 80, whole.height))
    assert wrapped.crop((0, wrapped.height - 50, 80, wrapped.height)).tobytes() == fourth.tobytes()


def test_a_time_past_the_end_is_reported():
    with pytest.warns(JostleWarning, match=r"ends at 0\.10 s"):
        contact_sheet([figure()], times_s=[5.0], size=SIZE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": 0}, "at least one"),
        ({"frames": 10**9}, "fewer frames"),
        ({"size": (0, 50)}, "out of range"),
        ({"times_s": [float("nan")]}, "seconds from 0"),
        ({"focus": "tail"}, "no 'tail' to focus on"),
        ({"clip": "walk"}, "no clip 'walk'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(JostleError, match=message):
        contact_sheet([figure()], **options)


def render(*words):
    render_command(list(map(str, words)), standalone_mode=False)


def test_the_command_writes_a_png(tmp_path):
    render("builtin:clap", "-o", tmp_path / "sheet.png", "--times", "0,0.5", "--size", "64x48")
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert (sheet.format, sheet.width) == ("PNG", 130)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", [], "PNG"),
        ("a.png", ["--size", "big"], "640x480"),
        ("a.png", ["--times", "1;2"], "commas"),
    ],
)
def test_the_command_writes_nothing_when_refused(tmp_path, name, options, message):
    with pytest.raises(JostleError, match=message):
        render("builtin:clap", "-o", tmp_path / name, *options)
    assert not list(tmp_path.iterdir())
