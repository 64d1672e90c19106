"""`jostle check` on written files."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from jostle._api.saving import save
from jostle._cli.main import main
from jostle._core.mesh import Mesh
from jostle._core.transform import with_clip
from jostle._show.viewer import page
from tests.judge.blocks import box
from tests.judge.faults import (
    Y,
    Z,
    builtin,
    clip_of,
    during,
    moved,
    resampled,
    standing,
    times_of,
    turned,
)


@pytest.fixture
def run(capsys):
    def runner(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["check", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return runner


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Another tool's file of three clips, two of them faulty."""
    body, path = standing(duration_s=1.0), tmp_path_factory.mktemp("check") / "library.glb"
    clips = {
        "Idle": body,
        "Bad_Sunk": moved(body, Y, -0.06),
        "Bad_Elbow": turned(body, "leftLowerArm", Y, 50 * during(body, 0.4, 0.6)),
    }
    save(replace(body, clips={name: clip_of(each) for name, each in clips.items()}), path)
    path.with_name("ours.glb").write_bytes(path.read_bytes())
    path.write_bytes(path.read_bytes().replace(b'{"jostle":', b'{"others":'))
    return path


def test_by_default_every_clip_that_jostle_added_is_checked_and_no_other(run, library, tmp_path):
    status, out, _ = run(library.with_name("ours.glb"))
    assert (status, "1 of 3 clips pass" in out) == (1, True)
    mixed = tmp_path / "mixed.glb"
    mixed.write_bytes(
        library.with_name("ours.glb").read_bytes().replace(b'{"jostle":', b'{"others":', 1)
    )
    assert "0 of 2 clips pass (it holds 3 clips; --clip '*' checks them all)" in run(mixed)[1]


def test_a_characters_own_clip_is_not_checked_for_having_been_written_anew(run, tmp_path):
    body = standing(duration_s=1.0)
    sunk = replace(moved(body, Y, -0.06), _origin=None)  # as from an FBX
    save(with_clip(sunk, "added", clip_of(body)), tmp_path / "out.glb")
    status, out, _ = run(tmp_path / "out.glb")
    assert (status, "it holds 2 clips" in out) == (0, True)
    assert run(tmp_path / "out.glb", "--clip", "*")[0] == 1


def test_slide_with_no_source_is_not_pooled_with_slide_beyond_one(run, tmp_path):
    body, source = standing(duration_s=1.0), tmp_path / "source.glb"
    creeping = clip_of(moved(body, Z, 0.02 * times_of(body)))
    save(replace(body, clips={"other": creeping, "take": clip_of(body)}), tmp_path / "out.glb")
    save(body, source)
    values = json.loads(run(tmp_path / "out.glb", "--source", source, "--json")[1])
    slides = [each["measures"]["foot_slide_cm_s"] for each in (*values["clips"], values)]
    assert slides == pytest.approx([0.02 * 175 / body.humanoid.height_m, 0, 0], abs=0.01)
    assert "foot slide 0.0 cm/s" in run(tmp_path / "out.glb", "--source", source)[1]


def test_with_a_source_the_added_clips_that_it_lacks_are_checked_without_it(run, library, tmp_path):
    body, source = standing(duration_s=1.0), tmp_path / "source.glb"
    save(replace(body, clips=dict.fromkeys(("Idle", "Bad_Sunk"), clip_of(body))), source)
    clips = json.loads(run(library.with_name("ours.glb"), "--source", source, "--json")[1])["clips"]
    assert [(clip["name"], clip["source_clip"], clip["passed"]) for clip in clips] == [
        ("Idle", "Idle", True),
        ("Bad_Sunk", "Bad_Sunk", False),
        ("Bad_Elbow", None, False),
    ]


def test_every_clip_is_checked_and_a_fault_exits_1(run, library):
    status, out, _ = run(library, "--json")
    result = json.loads(out)
    assert (status, result["version"], result["passed"]) == (1, 1, False)
    assert [clip["passed"] for clip in result["clips"]] == [True, False, False]
    assert [(each["clip"], each["rule"], each["part"]) for each in result["findings"]] == [
        ("Bad_Sunk", "foot_sunken", "left foot"),
        ("Bad_Sunk", "foot_sunken", "right foot"),
        ("Bad_Elbow", "joint_limit", "left forearm"),
    ]
    assert result["findings"][0]["size"] == pytest.approx(6, abs=0.3)
    assert all(each["remedy"] for each in result["findings"])
    assert (result["measures"]["penetrating"], result["measures"]["touches_kept"]) == (0, None)


def test_the_table_has_a_row_for_a_finding_and_a_remedy_for_a_rule(run, library):
    status, out, _ = run(library, "--clip", "Bad_*")
    assert status == 1
    assert re.search(r"0\.\d\d-0\.\d\d s +joint_limit +left forearm +50 deg +elbow bends back", out)
    assert out.count("foot_sunken (2): raise the hips") == 1
    assert "failed, 3 errors; 0 of 2 clips pass" in out.splitlines()[-1]


def test_a_clean_clip_and_mere_warnings_exit_0(run, library, tmp_path):
    status, out, _ = run(library, "--clip", "Idle")
    assert status == 0
    assert "passed, no findings" in out
    limits = tmp_path / "limits.yaml"
    assert run("--write-limits", limits)[0] == 0
    limits.write_text(limits.read_text().replace("level: error", "level: warning"))
    status, out, _ = run(library, "--limits", limits)
    assert status == 0
    assert "passed, 3 warnings" in out
    assert run("--write-limits", limits)[0] == 2
    assert "level: warning" in limits.read_text()


def test_clips_are_paired_with_the_source_by_name(run, library):
    findings = json.loads(run(library, "--source", library, "--json")[1])["findings"]
    assert [each["in_source"] for each in findings] == [True] * 3


def test_a_cut_is_compared_with_its_bare_bvh(run, tmp_path):
    source, cut = builtin("hands_on_hips"), tmp_path / "cut.glb"
    save(source, tmp_path / "take.bvh")
    result = resampled(source, 24.0, 0.5, 2.5)
    save(turned(result, "leftUpperArm", Z, 30 * during(result, 1.2, 1.6)), cut)
    status, out, _ = run(cut, "--source", tmp_path / "take.bvh", "--json")
    result = json.loads(out)
    assert status == 1
    assert result["clips"][0]["source_start_s"] == pytest.approx(0.5, abs=0.02)
    (finding,) = result["findings"]
    assert (finding["rule"], finding["part"]) == ("touch_lost", "left hand")
    assert 1.2 <= finding["worst_s"] <= 1.6
    assert 0.5 < result["measures"]["touches_kept"] < 0.9


def test_a_cape_is_not_body_once_it_is_named(run, tmp_path):
    body, path = standing(duration_s=0.2), tmp_path / "caped.glb"
    points, triangles = box((0.0, 1.0, 0.0), (0.5, 0.3, 0.2))
    ones, skin = np.ones((len(points), 1)), body.meshes[0]
    hips = np.full(ones.shape, list(skin.bind_joints).index(body.humanoid.roles["hips"]))
    cape = Mesh("Cape", points, triangles, hips, ones, skin.bind_joints, skin.inverse_binds)
    save(replace(turned(body, "leftUpperArm", Z, -70), meshes=(*body.meshes, cape)), path)
    assert run(path)[0] == 1
    assert run(path, "--not-body", "Cap*")[0] == 0
    (tmp_path / "limits.yaml").write_text("version: 1\nnot_body: [Cape, Backpack]")
    assert run(path, "--limits", tmp_path / "limits.yaml")[0] == 0
    assert "nearest: 'Cape'" in run(path, "--not-body", "Caep")[2]
    assert "it has no body" in run(path, "--not-body", "*")[2]


@pytest.mark.parametrize("with_source", [False, True])
def test_the_report_holds_each_finding_with_its_plot(
    run, library, tmp_path, monkeypatch, with_source
):
    monkeypatch.setattr(page, "bundle", lambda: ("", ""))
    source = ["--source", library] if with_source else []
    assert run(library, *source, "--report", tmp_path / "out.html")[0] == 1
    text = (tmp_path / "out.html").read_text()
    exhibits = json.loads(re.search('id="data">(.*?)</script>', text)[1])["exhibits"]
    assert [len(exhibit["panels"]) for exhibit in exhibits] == ([2] * 3 if with_source else [1])
    clips = [clip for exhibit in exhibits for clip in exhibit["panels"][-1]["clips"]]
    assert [(clip["name"], len(clip["findings"])) for clip in clips] == [
        ("Bad_Sunk", 2),
        ("Bad_Elbow", 1),
        ("Idle", 0),
    ]
    assert [plot["title"] for plot in clips[0]["plots"]] == ["Foot under the floor"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no file to check"),
        (["builtin:average"], "holds no animation"),
        (["LIBRARY", "--clip", "Run*"], "no clip 'Run*'; choose with --clip: Idle, Bad_Sunk"),
        (["LIBRARY", "--source", "builtin:clap"], "it holds 3 clips; choose with --clip"),
        (["builtin:clap", "--source", "LIBRARY"], "choose with --source-clip"),
        (["LIBRARY", "--source-start", "1"], "needs a source"),
        (["LIBRARY", "--report", "LIBRARY"], "also an input"),
        (["LIBRARY", "--limits", "absent.yaml"], "absent.yaml: it cannot be read"),
    ],
)
def test_bad_input_is_one_line_and_exits_2(run, library, arguments, message):
    status, out, err = run(*(library if each == "LIBRARY" else each for each in arguments))
    assert (status, out) == (2, "")
    assert message in err.splitlines()[-1]
