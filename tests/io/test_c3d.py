"""C3D markers, in each processor's numbers."""

import json
import random
import struct

import numpy as np
import pytest
from click.testing import CliRunner

import jostle
from jostle._cli.main import app
from jostle._core.errors import FormatError, NotHumanoidError
from jostle._io.c3d.markers import markers_of
from jostle._io.read import read
from tests.io.files import played
from tests.io.test_bad_input import is_read

INTEL, DEC, MIPS = 84, 85, 86
LABELS = ["Ann:HEAD", "Ann:TOE", "Bo:TOE"]
# Millimetres, Z up: a head and two toes that move along X.
WALK = np.array([[600, 900, 1700], [600, 950, 40], [900, 700, 30]]) + np.arange(5)[
    :, None, None
] * [
    10,
    0,
    0,
]
WALK_M = WALK[..., [0, 2, 1]] * [0.001, 0.001, -0.001]


def c3d(points=WALK, *, processor=INTEL, scale=-0.5, gaps=(), analogue=2, **point):
    """A file's bytes. `point` are parameters of the POINT group: lists of text, or a float."""
    order = ">" if processor == MIPS else "<"

    def words(values):
        return np.asarray(values).astype(f"{order}i2").tobytes()

    def reals(values):
        stored = (np.ravel(values) * (4 if processor == DEC else 1)).astype(f"{order}f4")
        halves = stored.view("u2").reshape(-1, 2)
        return (halves[:, ::-1] if processor == DEC else halves).tobytes()

    def record(group, name, body):
        return (
            struct.pack("bb", len(name), group)
            + name.encode()
            + words(len(body) + 3)
            + body
            + b"\0"
        )

    section = bytes([1, 80, 2, processor]) + record(-1, "POINT", b"")
    for name, value in ({"LABELS": LABELS, "UNITS": ["mm"]} | point).items():
        if isinstance(value, list):
            body = bytes([255, 2, 12, len(value)]) + "".join(v.ljust(12) for v in value).encode()
        else:
            body = bytes([4, 0]) + reals(value)
        section += record(1, name, body)
    frames, count = points.shape[:2]
    values = np.concatenate([points / (scale if scale > 0 else 1), np.ones((frames, count, 1))], -1)
    for gap in gaps:
        values[gap] = 7, 7, 7, -1
    rows = np.hstack([values.reshape(frames, -1), np.full((frames, analogue), 99)])
    header = bytes([2, 80]) + words([count, analogue, 1, min(frames, 65535), 0]) + reals(scale)
    header += words([4, 1]) + reals(59.94)
    body = words(rows.round()) if scale > 0 else reals(rows)
    return header.ljust(512, b"\0") + section.ljust(1024, b"\0") + body


@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
@pytest.mark.parametrize("scale", [-0.5, 0.5])
def test_every_storage_gives_metres_with_y_up(reread, processor, scale):
    character = reread(c3d(processor=processor, scale=scale), "walk.c3d")
    assert character.skeleton.parents.tolist() == [-1] * 3
    assert character.clips["walk"].fps == 60000 / 1001
    assert np.allclose(played(character, "walk").translations, WALK_M, atol=1e-6)


@pytest.mark.parametrize(
    ("points", "point"),
    [
        (WALK_M, {"UNITS": ["m"], "Y_SCREEN": ["+Y"]}),
        (WALK_M * 100, {"UNITS": [""]}),
        (WALK, {"UNITS": [""], "Y_SCREEN": ["-Z"]}),
        (WALK / 25.4, {"UNITS": ["Inches"]}),
    ],
)
def test_units_and_up_are_found_when_unstated_or_wrong(reread, points, point):
    assert np.allclose(markers_of(reread(c3d(points, **point))).positions_m, WALK_M, atol=1e-6)


def test_gaps_are_bridged_and_known(reread):
    points = WALK.astype(float)
    points[2, 1], points[3, 1] = np.nan, 0
    markers = markers_of(reread(c3d(points, gaps=[(1, 0), (0, 2)])))
    assert np.argwhere(~markers.seen).tolist() == [[0, 2], [1, 0], [2, 1], [3, 1]]
    assert np.allclose(markers.positions_m[1:], WALK_M[1:], atol=1e-6)
    assert np.allclose(markers.positions_m[0, 2], WALK_M[1, 2])


def test_labels_subjects_and_points_that_are_no_markers(reread):
    labels = {"LABELS": ["Ann:TOE", "Ann:TOE", "Bo:TOE"], "LABELS2": ["Knee", "lost"]}
    content = c3d(np.tile(WALK, (1, 2, 1)), gaps=[np.s_[:, 4]], ANGLES=["Knee"], **labels)
    markers = markers_of(reread(content))
    assert markers.names == ("Ann:TOE", "Ann:TOE_2", "Bo:TOE", "marker_6")
    assert markers.labels[:3] == ("TOE",) * 3
    assert markers.subjects == ("Ann", "Ann", "Bo", "")


def test_more_frames_than_the_header_can_count(reread):
    content = c3d(np.tile(WALK[:1], (70_000, 1, 1)), LONG_FRAMES=70_000.0)
    assert len(markers_of(reread(content)).seen) == 70_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("processor", [INTEL, DEC])
def test_cut_and_changed_bytes(tmp_path, processor):
    whole, chance, outcomes = c3d(processor=processor), random.Random(0), set()
    assert not any(is_read(tmp_path / "a.c3d", whole[:end]) for end in range(0, len(whole), 23))
    places = [*range(24), *range(512, 600), *range(1536, 1600)]
    for _ in range(200):
        changed = bytearray(whole)
        for at in chance.sample(places, 3):
            changed[at] = chance.choice(b"\0\1\x7f\x80\xff")
        outcomes.add(is_read(tmp_path / "a.c3d", changed))
    assert outcomes == {True, False}


def test_a_cut_says_how_much_is_there(reread):
    with pytest.raises(FormatError, match="cut short, after 4 of 5 frames"):
        reread(c3d()[:-1])


def test_inspect_lists_markers_and_retarget_says_what_to_do(tmp_path):
    path = tmp_path / "a.c3d"
    path.write_bytes(c3d(gaps=[(1, 0)]))
    report = json.loads(CliRunner().invoke(app, ["inspect", str(path), "--json"]).stdout)
    assert (report["format"], report["humanoid"], report["up"]["value"]) == ("C3D", False, "+Z")
    assert report["markers"][0] == {
        "name": "Ann:HEAD",
        "label": "HEAD",
        "subject": "Ann",
        "seen": 0.8,
    }
    text = CliRunner().invoke(app, ["inspect", str(path)]).stdout
    assert "Ann: 2 markers" in text
    assert "80%" in text
    with pytest.raises(NotHumanoidError, match="solve them to a skeleton"):
        jostle.retarget(jostle.load(path), jostle.load("builtin:average"))


@pytest.mark.parametrize(
    ("name", "shape", "top_m"),
    [
        ("cmu_02_01_walk", (343, 41), 1.7018),
        ("cmu_05_13_dance", (1095, 330), 1.8214),
        ("ezc3d_qualisys", (340, 55), 1.4964),
    ],
)
def test_real_files_match_ezc3d(data, name, shape, top_m):
    markers = markers_of(read(data / "formats" / f"{name}.c3d"))
    assert markers.seen.shape == shape
    assert markers.positions_m[..., 1].max() == pytest.approx(top_m, abs=1e-4)
