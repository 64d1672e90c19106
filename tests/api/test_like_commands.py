"""Whatever a command does, Python can, with the same names, defaults and data."""

import inspect
import json
import pickle
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import click
import numpy as np
import pytest
from PIL import Image

import jostle
from jostle._cli.main import app
from jostle._show.viewer.serve import PageServer
from tests.cli.test_retarget_command import command  # noqa: F401
from tests.support.bodies import builtin


@pytest.fixture(scope="module")
def result():
    return jostle.retarget(builtin("clap"), builtin("thin"), method="direct", end=1.0, fps=10)


@pytest.fixture(scope="module")
def scene():
    take = jostle.Scene("take", {"a": builtin("clap"), "b": builtin("walk")})
    return jostle.duet(take, [builtin("thin")] * 2, method="direct", end=0.5, fps=10)


@pytest.mark.parametrize("name", ["batch", "body", "check", "inspect", "render", "view"])
def test_every_option_is_an_argument_with_its_default(name):
    verb, arguments = app.commands[name], inspect.signature(getattr(jostle, name)).parameters
    # A function that takes what is loaded leaves to `load` what an array does not say.
    loading = inspect.signature(jostle.load).parameters
    arguments = {each: loading[each] for each in ("source_fps", "layout", "smpl_model")} | arguments
    parsed = verb.make_context(name, [], resilient_parsing=True).params
    for option in (each for each in verb.params if isinstance(each, click.Option)):
        if option.name in ("write_limits", "write_model"):
            assert callable(getattr(jostle, option.name))
        elif option.name not in ("as_json", "all_clips") and not option.required:
            ours, theirs = arguments.get(option.name), parsed[option.name]
            if (name, option.name) != ("body", "overwrite"):  # `save` does the writing
                assert ours.default == theirs or (ours.default is None and theirs == ())


def test_the_three_ways_to_retarget_are_alike(result, scene):
    one, *others = (
        inspect.signature(each).parameters
        for each in (jostle.retarget, jostle.retarget_all, jostle.duet)
    )
    for other in others:
        assert {"method", "fps", "source_body", "keep_height", "progress"} <= set(other)
        assert all(one[name].default == other[name].default for name in set(one) & set(other))
    library = jostle.retarget_all(builtin("clap"), builtin("thin"), method="direct", fps=10)
    for made, names in ((result, ["clap"]), (library, ["clap"]), (scene, ["thin", "thin_2"])):
        assert list(made.clips) == names
        assert {clip.fps for clip in made.clips.values()} == {10}
        assert made.touches == ()


def test_a_duet_takes_a_clip_by_name():
    both = jostle.retarget(builtin("walk"), builtin("clap"), method="direct", fps=10).character
    take, bodies = jostle.Scene("take", {"a": both, "b": both}), [builtin("thin")] * 2
    assert jostle.duet(take, bodies, method="direct", clip="clap", end=0.2).name == "clap"


def test_check_gives_what_json_prints_for_a_file_and_for_a_result(command, result):  # noqa: F811
    jostle.save(result, "out.glb")
    status, printed, _ = command("check out.glb --source builtin:clap --json")
    report = jostle.check("out.glb", source="builtin:clap")
    assert report.as_json() == json.loads(printed)
    assert report.passed == (status == 0)
    assert str(report).endswith(("errors", "error", "findings", "warning", "warnings"))
    unsaved = jostle.check(result, source=builtin("clap"))
    assert [each.rule for each in unsaved.findings] == [each["rule"] for each in report.findings]
    assert dict(unsaved.measures) == pytest.approx(dict(report.measures), abs=1e-2)
    assert pickle.loads(pickle.dumps(report)) == report
    with pytest.raises(AttributeError, match="cannot be changed"):
        report.passed = True
    with pytest.raises(TypeError):
        report.measures["jerk"] = 0


def test_check_takes_a_scene_and_every_new_clip(scene, result):
    assert jostle.check(scene).cast == ("thin", "thin_2")
    more = jostle.retarget(builtin("walk"), result.character, method="direct", end=0.5, fps=10)
    assert [clip.name for clip in jostle.check(more).clips] == ["clap", "walk"]
    with pytest.raises(jostle.JostleError, match="only files can be joined"):
        jostle.check(result, "builtin:walk")


def test_inspect_and_body_match_their_commands(command, tmp_path, scene):  # noqa: F811
    assert command("body child --height 1.3 --top #102030 -o theirs.glb")[0] == 0
    jostle.save(jostle.body("child", height=1.3, top="#102030"), "ours.glb")
    assert (tmp_path / "ours.glb").read_bytes() == (tmp_path / "theirs.glb").read_bytes()
    found = jostle.inspect(tmp_path / "ours.glb", write_map="map.yaml")
    assert found.as_json() == json.loads(command("inspect ours.glb --json")[1])
    assert found.height_m == pytest.approx(1.3, abs=0.01)
    loaded = jostle.inspect(jostle.load("ours.glb", map="map.yaml"))
    assert (loaded.roles.hips.joint, loaded.roles.hips.basis) == (found.roles.hips.joint, "loaded")
    assert [each.name for each in jostle.inspect(scene).characters] == ["thin", "thin_2"]


def test_a_result_is_drawn_as_its_file_is(tmp_path, result, scene):
    jostle.save(result, tmp_path / "a.glb")
    options = {"size": (64, 64), "at": 0.5, "no_labels": True}
    ours, theirs, other = (
        np.asarray(Image.open(jostle.render(each, tmp_path / "a.png", **options)), dtype=float)
        for each in (result, tmp_path / "a.glb", [scene])
    )
    assert np.abs(ours - theirs).mean() < 0.5 < np.abs(ours - other).mean()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.png", lambda c, path, **leave: jostle.render(c, path, size=(32, 32), at=0, **leave)),
        ("a.html", lambda c, path, **leave: jostle.view(c, path, check=False, **leave)),
        ("a.html", lambda c, path, **leave: jostle.check(c, report=path, **leave)),
        ("a.yaml", lambda _, path, **leave: jostle.write_limits(path, **leave)),
    ],
)
def test_the_users_work_is_replaced_only_by_leave(tmp_path, result, name, write):
    (path := tmp_path / name).write_bytes(b"mine")
    with pytest.raises(jostle.JostleError, match=r"replace it with overwrite=True$"):
        write(result, path)
    assert path.read_bytes() == b"mine"
    write(result, path, overwrite=True)
    assert path.stat().st_size > 100


def test_view_serves_until_it_is_interrupted(monkeypatch, result):
    asked = []

    def serve(server):
        with ThreadPoolExecutor(1) as pool:
            page = pool.submit(lambda: urllib.request.urlopen(asked[0], timeout=9).read())
            server.handle_request()
            asked.append(page.result())
        raise KeyboardInterrupt

    monkeypatch.setattr(PageServer, "serve_forever", serve)
    assert jostle.view(result, check=False, no_open=True, on_serving=asked.append) is None
    assert b"builtin:thin" in asked[1]


def test_a_batch_runs_from_a_plain_script_and_its_command_resumes_it(command, tmp_path):  # noqa: F811
    (tmp_path / "run.py").write_text(
        "import jostle\n"
        "options = dict(method='direct', fps=10, end=1, jobs=1, clip='clap')\n"
        "done = jostle.batch(['builtin:clap', 'builtin:walk'], 'builtin:thin', 'out', **options)\n"
        "print(done.passed, done.counts.failed, done.results[0].error)\n"
    )
    said = subprocess.run([sys.executable, "run.py"], capture_output=True, text=True, check=True)
    assert said.stdout.startswith("False 1 builtin:walk: it has no clip 'clap'; choose with `clip`")
    line = "batch builtin:clap builtin:walk --onto builtin:thin -o out --clip clap --json --jobs 1"
    again = json.loads(command(f"{line} --method direct --fps 10 --end 1")[1])
    assert again["up_to_date"] == 1
    assert "choose with --clip" in again["results"][0]["error"]


def test_a_name_loads_only_what_it_needs():
    script = (
        "import sys, jostle; assert 'numpy' not in sys.modules; jostle.load, jostle.save; "
        "print([m for m in sys.modules if m.startswith(('jostle._show', 'jostle._cloth'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
