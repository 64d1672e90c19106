import json

import numpy as np
import pytest

import jostle
from benchmarks.calibrating import takes
from benchmarks.calibrating.tape import girths_m
from jostle._body.mannequin import PRESETS
from jostle._cli.main import main
from jostle._judge.measures.measure import measure
from jostle._motion.builtin import builtin_motion
from tests.support.bodies import builtin


def run(capsys, *words):
    with pytest.raises(SystemExit) as stopped:
        main(["calibrate", *map(str, words)])
    return stopped.value.code, *capsys.readouterr()


def test_the_body_file_keeps_touches_that_the_average_body_misses(body_file, tmp_path):
    source = builtin_motion("belly_pat", PRESETS["heavy"])
    bare = takes.as_bvh(source, tmp_path / "pat.bvh")
    kept = [
        measure(
            jostle.retarget(bare, builtin("thin"), source_body=body).character, source, rate_hz=5
        ).figures.touches_kept.mean
        for body in (None, jostle.load(body_file))
    ]
    assert kept[1] > max(0.9, kept[0])


def test_a_file_sorted_tabbed_and_edited_by_hand_still_loads(body_file, tmp_path):
    values = json.loads(body_file.read_text())
    values["measures_m"]["waist"] = 1.0
    del values["measures_m"]["calf"], values["basis"]
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(values, sort_keys=True, indent="\t"), encoding="utf-16")
    assert girths_m(jostle.load(path))["waist"] == pytest.approx(1.0, rel=0.03)


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["version"], 2, "version: 2 is unknown"),
        (["measures_m", "wiast"], 1.0, "measures_m.wiast: .*nearest: waist"),
        (["measures_m", "waist"], 94, "measures_m.waist: 94 will not do; give .* metres"),
        (["measures_m", "height"], np.nan, "measures_m.height: nan"),
        (["joints", "head"], [], "joints.head: it needs"),
        (["joints", "spine", "parent"], "head", "ring"),
        (["joints", "leftHand", "parent"], "hips", "does not hang from"),
        (["joints", "leftHand", "at_m"], [0, 0, 0], "joints.leftHand.at_m: .*T-pose"),
    ],
)
def test_a_damaged_file_names_the_key(body_file, tmp_path, keys, value, message):
    holder = values = json.loads(body_file.read_text())
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    (tmp_path / "bad.json").write_text(json.dumps(values))
    with pytest.raises(jostle.FormatError, match=message):
        jostle.load(tmp_path / "bad.json")


def test_the_command_takes_units_and_prints_json(capsys, tmp_path):
    words = ("--height", "172cm", "--waist", "37in", "--hand", "0,18", "--json")
    status, out, _ = run(capsys, "-o", tmp_path / "me.json", *words)
    measures = json.loads(out)["measures"]
    assert not status
    assert [measures[k]["metres"] for k in ("height", "waist", "hand")] == pytest.approx(
        [1.72, 0.9398, 0.18]
    )
    assert jostle.load(tmp_path / "me.json").humanoid.height_m == pytest.approx(1.72, abs=0.002)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no take and no height"),
        (["--height", "172"], "name the unit"),
        (["--height", "1.7", "--waist", "wide"], "--waist 'wide' is not a length"),
        (["builtin:clap", "--listen", "0"], "leave them out, or the TAKE"),
        (["--listen", "0", "--pace", "0"], "--pace 0 is out of range"),
    ],
)
def test_bad_usage_is_one_line_and_writes_nothing(capsys, tmp_path, words, message):
    status, _, err = run(capsys, "-o", tmp_path / "me.json", *words)
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_replayed_tracker_is_recorded_over_loopback(capsys, tmp_path):
    words = (
        "--replay",
        "builtin:hands_on_hips",
        "--countdown",
        "1",
        "--record",
        tmp_path / "t.bvh",
    )
    status, out, err = run(capsys, "-o", tmp_path / "me.json", "--json", *words)
    assert not status
    assert "little of the trunk is touched" in err
    assert "1/13: Press your palms together" in err
    assert json.loads(out)["measures"]["waist"]["metres"] == pytest.approx(0.8, abs=0.06)
    assert jostle.load(tmp_path / "t.bvh").humanoid is not None
