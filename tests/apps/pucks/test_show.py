"""A replay as a scene."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from jostle._apps.pucks.pitch import PITCH
from jostle._apps.pucks.replay import Event, Player, Replay, Span
from jostle._apps.pucks.replay_file import encode_replay
from jostle._apps.pucks.show import replay_scene
from jostle._core import quat
from jostle._show.render.film import film_of

FRAMES = 301


def _replay():
    """Tom stands at the centre, looks up the pitch, and shows everything in turn."""

    def held(value):
        return np.broadcast_to(np.array(value, dtype=float), (FRAMES, *np.shape(value)))

    signals = [Span(0, name, i, i + 0.8) for i, name in enumerate(("point", "reject", "wave"), 1)]
    emotions = [Span(0, "frustration", 5, 6), Span(0, "anger", 6.5, 7.3), Span(0, "joy", 8, 9.1)]
    return Replay(
        "test",
        "full",
        0,
        30,
        PITCH,
        (Player("Tom", 0, "steady", 0.4), Player("ball", 1, "steady")),
        clock_s=65 - np.arange(FRAMES) / 30,
        ball=held((1, 0)),
        places=held([(0, 0), (5, 3)]),
        headings=held([0, 0]),
        gazes=held([(-9, 0), (0, 0)]),
        aims=held([(6, -6), (0, 0)]),
        confidences=held([0.7, 0.5]),
        signals=(*signals, Span(0, "thumbs_up", 4, 4.6)),
        emotions=tuple(emotions),
        stages=(Span(0, "interruptible", 1, 2, "shoot"), Span(0, "uninterruptible", 3, 4, "pass")),
        events=(Event(2.0, "cancel", "Tom dropped the shot", 0), Event(8.0, "goal", "Goal", 0, 0)),
    )


@pytest.fixture(scope="module")
def scene():
    return replay_scene(_replay())


@pytest.mark.parametrize(
    ("time_s", "parts"),
    [
        (0.5, {"calm"}),
        (1.4, {"calm", "right point"}),
        (3.4, {"calm", "left wave", "right wave"}),
        (4.4, {"calm", "right thumbs up"}),
        (5.5, {"frown", "worried", "sweat"}),
        (7.0, {"frown", "angry", "steam"}),
        (8.4, {"grin", "fist"}),
    ],
)
def test_each_signal_and_emotion_has_its_own_parts(scene, time_s, parts):
    own = {name: each for name, each in scene.props.items() if name.startswith("Tom ")}
    shown = {name[4:] for name, each in own.items() if each.scales[round(30 * time_s)].any()}
    assert {name.rstrip(" 0123456789") for name in shown} == {"pupils", *parts}


def test_it_points_at_its_aim_swings_to_reject_looks_and_jumps(scene):
    along = quat.rotate(scene.props["Tom right point"].rotations, (0, 1, 0))
    np.testing.assert_allclose(along[35:50], [(0.5**0.5, 0, -(0.5**0.5))] * 15, atol=1e-4)
    assert np.ptp(along[66:84, 1]) > 0.5
    body, pupils = (scene.props[name].translations for name in ("Tom", "Tom pupils"))
    assert (pupils - body)[0, 0] < -0.08
    assert (body[:240, 1].max(), body[-1, 1]) == (0, 0)
    assert body[240:, 1].max() > PITCH.puck_radius_m


def test_the_story_and_the_score(scene):
    assert list(scene.timelines) == ["Tom", "ball_2", "match"]
    tom = scene.timelines["Tom"]
    instants = [(e.kind, e.label, e.start_s, e.why) for e in tom.events if e.start_s == e.end_s]
    assert instants == [
        ("cancelled", "shoot", 2, "Tom dropped the shot"),
        ("resolution", "pass", 4, ""),
    ]
    assert (tom.curves[0].values, tom.curves[0].threshold) == ((70, 70), 40)
    captions = {e.start_s: e.label for e in scene.timelines["match"].events if e.kind == "caption"}
    assert (captions[0], captions[8]) == ("Red 0 - 0 Blue | 1:05", "Red 1 - 0 Blue | 0:57")


def test_what_is_shown_does_not_move_the_camera(scene):
    silent = replay_scene(replace(_replay(), signals=(), emotions=()))
    one, other = (film_of([each], size=(640, 360)).panels[0].track for each in (scene, silent))
    assert np.array_equal(one.targets, other.targets)
    assert np.array_equal(one.camera.eye, other.camera.eye)
    assert one.camera.zoom == other.camera.zoom


def test_part_of_a_replay_renders_without_pymunk(tmp_path):
    (tmp_path / "m.pucks").write_bytes(encode_replay(_replay()))
    script = "import sys; sys.modules['pymunk'] = None; from jostle._cli.main import main; main()"
    options = ["--start", "8", "--end", "8.4", "--fps", "10", "--size", "160x90", "-o", "m.gif"]
    subprocess.run(
        [sys.executable, "-c", script, "render", "m.pucks", *options], cwd=tmp_path, check=True
    )
    with Image.open(tmp_path / "m.gif") as gif:
        red, green, _ = np.asarray(gif.convert("RGB")).astype(int).T
        assert gif.n_frames == 4
    assert (red > green + 80).sum() > 20
