import io
import json
from dataclasses import replace

import pytest
from PIL import Image

import jostle
from jostle._api.push_react import react
from jostle._motion.push.react import START_S
from jostle._motion.reaction_library import chart as library_chart
from jostle._motion.reaction_library.coverage import WantedReaction
from tests.apps.batch.support import command
from tests.support.bodies import builtin, clip_of


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder, body = tmp_path_factory.mktemp("shelf"), builtin("average")
    (folder / "side").mkdir()
    jostle.save(react(body, level=2, direction_deg=90), folder / "side" / "light.bvh")
    clips = {
        "back": clip_of(react(body, level=4, direction_deg=0)),
        "clap": clip_of(jostle.retarget(builtin("clap"), body, method="direct").character),
        "front": clip_of(react(body, level=3, direction_deg=180)),
    }
    jostle.save(replace(body, clips=clips), folder / "many.glb")
    (folder / "empty.bvh").touch()
    (folder / "notes.txt").touch()
    return folder


@pytest.fixture(autouse=True)
def _beside_the_shelf(shelf, monkeypatch):
    monkeypatch.chdir(shelf)


def test_every_clip_is_measured_or_accounted_for():
    status, out, _ = command("push library . --json -o index.json --plot map.png")
    report = json.loads(out)
    assert status == 0
    asked = [("many.glb", 4, 0), ("many.glb", 3, 180), ("side/light.bvh", 2, 90)]
    for entry, (file, level, direction) in zip(report["reactions"], asked, strict=True):
        assert (entry["file"], entry["level"]) == (file, pytest.approx(level, abs=0.3))
        assert abs((entry["direction_deg"] - direction + 180) % 360 - 180) <= 5
        assert entry["start_s"] == pytest.approx(START_S, abs=0.05)
    assert [(e["file"], e["clip"], e["failed"]) for e in report["left_out"]] == [
        ("empty.bvh", None, True),
        ("many.glb", "clap", False),
    ]
    assert report["covered"] == pytest.approx(3 * 3 * 44 / (5 * 360), abs=1e-4)
    assert json.loads(command("push library index.json --json")[1]) == report
    text = command("push library index.json")[1]
    assert text.count("--level") == len(report["extra_takes"]) > 0
    assert "empty.bvh: it is empty" in text
    with Image.open("map.png") as picture:
        assert picture.format == "PNG"


def test_clips_can_be_chosen_by_name():
    report = json.loads(command("push library many.glb --clip fr* --json")[1])
    assert [entry["clip"] for entry in report["reactions"]] == ["front"]


def test_the_charts_put_a_push_from_the_right_on_the_right():
    held = [WantedReaction(2, 90)]
    lines = library_chart.coverage_lines(held, [], 22)
    assert lines[5].index("O") == lines[0].index("right") + 2
    assert [line.count("=") for line in lines[2:7]] == [0, 0, 7, 6, 7]
    picture = Image.open(io.BytesIO(library_chart.coverage_picture(held, [], 22))).convert("RGB")
    x, y = 0.355 * picture.width, 0.55 * picture.height
    right, left = (picture.getpixel((x + side * 185, y + 20)) for side in (1, -1))
    assert ["#{:02x}{:02x}{:02x}".format(*each) for each in (right, left)] == [
        *(library_chart._COVERED, library_chart._OPEN)
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere", "no such file or folder"),
        (". -o many.glb", "ends in .json"),
        (". --plot a.jpg", "ends in .png"),
        (". --within-deg 0", "out of range"),
        (". --model notes.txt", "not a model file"),
    ],
)
def test_bad_usage_is_one_line(words, message):
    status, out, err = command(f"push library {words}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
