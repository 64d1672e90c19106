import gzip
import json
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from jostle._apps.pucks.match import Match, recorded
from jostle._apps.pucks.replay_file import decode_replay, encode_replay
from jostle._apps.pucks.settings import Settings
from jostle._core.errors import FormatError

VERSION_1 = b"""{"format": "jostle-pucks-replay", "version": 1, "title": "Two frames",
"condition": "full", "seed": 0, "fps": 30,
"pitch": {"length_m": 26, "width_m": 16, "corner_radius_m": 3.5, "goal_width_m": 4,
 "goal_depth_m": 1.5, "puck_radius_m": 0.55, "ball_radius_m": 0.24},
"players": [{"name": "Tom", "team": 0, "personality": "steady", "threshold": 0.5}],
"signals": [{"player": 0, "name": "point", "start_s": 0, "end_s": 0.033}],
"emotions": [{"player": 0, "name": "joy", "start_s": 0.033, "end_s": 0.067, "strength": 0.9}],
"stages": [],
"events": [{"time_s": 0.033, "kind": "goal", "text": "Tom scored", "player": 0, "team": 0}],
"tracks": {"clock_s": [[1000, -3]], "ball": [[2600, 100], [0, -20]], "places": [[200, 0], [400, 0]],
 "headings": [[0, 10]], "gazes": [[260, 0], [0, 0]], "aims": [[260, -260], [0, 0]],
 "confidences": [[60, 30]]}}"""


def changed(**values):
    return json.dumps(json.loads(VERSION_1) | values).encode()


def test_version_1_opens():
    replay = decode_replay(gzip.compress(VERSION_1))
    assert replay.ball.tolist() == [[13, 0], [13.5, -0.1]]
    assert replay.places.tolist() == [[[1, 2]], [[1, 2]]]
    assert replay.confidences[:, 0].tolist() == [0.6, 0.9]
    assert (replay.score_at(0), replay.score_at(1)) == ((0, 0), (1, 0))


def test_a_match_survives_its_file_within_three_millimetres():
    replay = recorded(Match(Settings(length_s=10)), "Ten seconds")
    data = encode_replay(replay)
    again = decode_replay(data)
    assert np.abs(again.places - replay.places).max() < 0.003
    assert np.abs(again.ball - replay.ball).max() < 0.003
    for name in ("players", "pitch", "signals", "emotions", "stages", "events"):
        assert getattr(again, name) == getattr(replay, name)
    assert len(data) / replay.duration_s < 1500


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (changed(version=2), "version 2 replay.*upgrade"),
        (changed(tracks={}), "track clock_s"),
        (changed(stages=[{"player": 1, "name": "x", "start_s": 0, "end_s": 1}]), "not in it"),
        (changed(fps=0), "fps"),
        (VERSION_1.replace(b"0.067", b"Infinity"), "emotions.0.end_s"),
        (b"[]", "lacks"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, words):
    with pytest.raises(FormatError, match=words):
        decode_replay(data)


def test_cut_and_corrupt_files_raise_only_our_error():
    packed = gzip.compress(VERSION_1, mtime=0)
    for end in range(len(packed)):
        with pytest.raises(FormatError):
            decode_replay(packed[:end])
    for place in range(len(VERSION_1)):
        with suppress(FormatError):
            assert decode_replay(VERSION_1[:place] + b"7" + VERSION_1[place + 1 :]).frame_count == 2


def test_reading_needs_no_physics():
    code = (
        "import sys, jostle._apps.pucks.replay_file, jostle._apps.pucks.scene;"
        "exit('pymunk' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
