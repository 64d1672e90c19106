import json
import subprocess
import sys

import pytest

import jostle
from jostle._cli.main import main
from tests.support.bodies import builtin, clip_of, joints


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = 0
        try:
            main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_it_writes_the_character_with_the_clip_and_says_what_it_kept(command):
    status, out, err = command("retarget builtin:clap builtin:heavy -o out.glb --fps 30 --end 2")
    assert (status, out) == (0, "")
    assert "61 frames at 30 fps" in err
    assert "touches kept" in err
    assert clip_of(jostle.load("out.glb")).frames == 61


def test_json_is_all_that_goes_to_standard_output(command):
    _, out, _ = command("retarget builtin:clap builtin:thin -o out.glb --json")
    report = json.loads(out)
    assert (report["clip"], report["method"], report["fps"]) == ("clap", "contact", 60)
    assert ("left hand", "right hand") in {(t["limb"], t["surface"]) for t in report["touches"]}


def test_a_map_goes_to_the_input_that_it_is_for(command, tmp_path):
    jostle.save(builtin("clap"), "clap.bvh")
    assert command("inspect clap.bvh --write-map map.yaml")[0] == 0
    text = (tmp_path / "map.yaml").read_text()
    assert "  neck: neck" in text
    (tmp_path / "map.yaml").write_text(text.replace("  neck: neck", "  neck: nek"))
    status, _, err = command("retarget clap.bvh builtin:thin -o out.glb --map map.yaml")
    assert status == 2
    assert "'neck'" in err
    (tmp_path / "map.yaml").write_text(text)
    assert command("retarget clap.bvh builtin:thin -o out.glb --map map.yaml")[0] == 0
    assert joints(jostle.load("out.glb"), "head")[0, 0, 1] > 1.4


def test_a_map_that_fits_both_inputs_says_where_it_went_or_can_be_aimed(command, tmp_path):
    jostle.save(builtin("clap"), "clap.glb")
    jostle.save(builtin("child"), "child.glb")
    (tmp_path / "map.yaml").write_text("version: 1\nroles:\n  leftToes: null\n")
    line = "retarget clap.glb child.glb -o out.glb --method direct"
    assert "is not used for child.glb" in command(f"{line} --map map.yaml")[2]
    assert "warning" not in command(f"{line} --character-map map.yaml")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.bvh builtin:thin", "missing.bvh"),
        ("builtin:clap builtin:stout", "the bodies are average, heavy"),
        ("builtin:thin builtin:heavy", "holds no animation"),
        ("builtin:clap builtin:thin --clip wave", "choose with --clip: clap"),
        ("builtin:clap builtin:thin --start 99", "outside the clip"),
        ("builtin:clap builtin:thin --start 2 --end 1", "not after --start"),
        ("builtin:clap builtin:thin --fps 0", "not a frame rate"),
        ("builtin:clap builtin:thin --fps nan", "not a frame rate"),
        ("builtin:clap builtin:thin --edits none.yaml", "cannot be read"),
        (
            "builtin:clap builtin:thin --method direct --source-body builtin:heavy",
            "--method contact",
        ),
        ("builtin:clap out.glb", "also an input"),
    ],
)
def test_bad_input_is_one_line_and_leaves_the_output_alone(command, tmp_path, arguments, message):
    (tmp_path / "out.glb").write_bytes(b"precious")
    status, out, err = command(f"retarget {arguments} -o out.glb --overwrite")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"precious"]


def test_help_loads_nothing_heavy():
    code = (
        "import sys\nfrom jostle._cli.main import main\n"
        "try: main(['--help'])\n"
        "finally: print('loaded', {'numba', 'numpy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"retarget" in done.stdout
    assert b"loaded set()" in done.stdout


def test_the_public_names_are_these():
    assert all(getattr(jostle, name) for name in jostle.__all__)
    assert set(jostle.__all__) == {
        *("load", "retarget", "save", "Character", "Clip", "Retargeted", "Touch"),
        *("JostleError", "FormatError", "NotHumanoidError", "JostleWarning"),
        *("retarget_all", "RetargetedClips", "load_scene", "Scene", "duet"),
        *("Stream", "Pose", "pose_at", "step_all", "calibrate", "Calibration"),
        *("Actor", "Activity", "Gesture", "Playing", "Reach"),
        *("Recorder", "blend_poses", "world_pose", "activity_of", "Window", "Controls"),
        *("wrinkle", "Wrinkled", "Camera"),
        *("load_prop", "load_world", "Prop", "Timeline", "Event", "Curve", "Shot"),
        *("check", "Checked", "write_limits", "write_model", "inspect", "Inspection", "Record"),
        *("render", "view", "body", "batch", "Batch"),
        *("live", "record_calibration", "demo"),
        *("Headset", "Wearer", "simulated_devices"),
        *("Skeleton", "skeleton_from_arrays", "clip_from_arrays", "character_from"),
        "motion_from_positions",
        *("contact_events", "save_events", "ContactEvent"),
    }


def test_events_go_to_a_file_of_their_own_and_a_wrong_name_costs_no_work(command, tmp_path):
    line = "retarget builtin:walk builtin:thin --method direct --end 3 -o out.glb --events"
    status, _, err = command(f"{line} steps.txt")
    assert (status, "end the name with .json" in err) == (2, True)
    assert not (tmp_path / "out.glb").exists()
    assert command(f"{line} steps.json")[0] == 0
    (clip,) = json.loads((tmp_path / "steps.json").read_text())["clips"]
    assert {event["limb"] for event in clip["events"]} == {"left foot", "right foot"}
