import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import jostle
from jostle._apps.batch import release
from jostle._apps.batch.inputs import packed
from jostle._apps.batch.jobs import Input, Job, Setup
from jostle._apps.batch.preflight import packed_setup, try_setup
from jostle._apps.batch.state import opened_state
from jostle._apps.batch.work import Bench
from jostle._body.proxy import fit
from tests.apps.batch.support import (
    JOSTLE,
    batch,
    command,
    results_in,
    wait_for,
    with_side_file,
    write_motion,
)
from tests.support.bodies import builtin
from tests.support.boxes import corners, obj_text

QUICK = "--onto builtin:thin --method direct --jobs 1"


def remade(report):
    return {Path(row["motion"]).name for row in report["results"] if not row["up_to_date"]}


def test_bad_files_and_a_dead_worker_do_not_stop_the_rest(poison):
    write_motion("in/a/walk.bvh")
    write_motion("in/b/walk.glb", names=("one", "two"))
    Path("in/cut.bvh").write_bytes(poison.read_bytes()[:900])
    Path("in/notes.txt").write_text("day one")
    jostle.save(builtin("child"), "in/prop.glb")

    status, report = batch("in --onto builtin:thin --onto builtin:heavy -o in/out --jobs 2")

    rows = [(Path(row["motion"]).name, row["status"]) for row in report["results"]]
    assert status == 2
    assert sorted(rows[:4]) == [("cut.bvh", "failed")] * 2 + [("poison.bvh", "failed")] * 2
    assert rows[-2:] == [("prop.glb", "skipped")] * 2
    assert "worker died each time that it was tried (status 77)" in report["results"][2]["error"]
    assert len(rows) == 12
    assert report["passed_over"] == [str(Path("in/notes.txt"))]
    made = results_in("in/out")
    assert set(made) == {f"{body}/{to}/walk.glb" for body in ("thin", "heavy") for to in "ab"}
    assert list(jostle.load("in/out/thin/b/walk.glb").clips) == ["one", "two"]
    assert command("retarget in/a/walk.bvh builtin:heavy -o alone.glb")[0] == 0
    assert made["heavy/a/walk.glb"] == Path("alone.glb").read_bytes()


def test_jobs_that_hang_are_stopped_one_after_another(poison):
    write_motion("slow/endless.bvh")
    write_motion("slow/also_endless.bvh")
    status, report = batch(f"slow {QUICK} -o out --timeout 0.2")
    assert (status, report["counts"]["failed"]) == (2, 2)
    assert all("no progress for 0.2 s" in row["error"] for row in report["results"])


@pytest.mark.usefixtures("no_processes")
def test_a_rerun_makes_only_what_changed_and_summarises_everything(monkeypatch):
    for name in ("same.bvh", "dated.bvh", "edited.bvh", "lost.bvh", "spoilt.bvh", "side.gltf"):
        write_motion(f"in/{name}")
    side = with_side_file(Path("in/side.gltf"))
    line = f"in {QUICK} -o in/out"
    _, first = batch(line)
    status, second = batch(line)
    assert (status, len(remade(first)), remade(second)) == (0, 6, set())
    assert second["results"] == [row | {"up_to_date": True} for row in first["results"]]

    os.utime("in/dated.bvh", (1e9, 1e9))
    write_motion("in/edited.bvh", start=0.5)
    Path("in/out/thin/lost.glb").unlink()
    Path("in/out/thin/spoilt.glb").write_bytes(b"glTF")
    side.write_bytes(side.read_bytes() + bytes(4))
    assert remade(batch(f"{line} --overwrite")[1]) == {
        "edited.bvh",
        "lost.bvh",
        "spoilt.bvh",
        "side.gltf",
    }

    Path("in").rename("moved")
    assert remade(batch(f"moved {QUICK} -o moved/out")[1]) == set()
    line = f"moved/same.bvh {QUICK} -o moved/out --fps 10"
    assert batch(line)[1]["results"][0]["fps"] == 10
    assert remade(batch(f"{line} --force")[1]) == {"same.bvh"}
    monkeypatch.setattr(release, "_PACKAGE", Path("other code"))
    assert remade(batch(line)[1]) == {"same.bvh"}


def test_a_release_is_known_by_its_number_and_code_but_not_its_line_endings(monkeypatch):
    def named(folder, code):
        Path(folder, "inner").mkdir(parents=True)
        Path(folder, "inner", "solve.py").write_bytes(code)
        monkeypatch.setattr(release, "_PACKAGE", Path(folder).resolve())
        return release.this_release()

    first = named("unix", b"x = 1\n")
    assert named("windows", b"x = 1\r\n") == first != named("mended", b"x = 2\n")
    monkeypatch.setattr("jostle._apps.batch.release.VERSION", "99.0")
    assert named("renumbered", b"x = 1\n") != first


@pytest.mark.usefixtures("no_processes")
def test_a_change_to_a_characters_side_file_remakes_that_character_alone():
    write_motion("a.bvh")
    jostle.save(builtin("child"), "hero.gltf")
    side = with_side_file(Path("hero.gltf"))
    batch(f"a.bvh {QUICK} --onto hero.gltf -o out")
    side.write_bytes(side.read_bytes() + bytes(4))
    rows = batch(f"a.bvh {QUICK} --onto hero.gltf -o out")[1]["results"]
    assert {r["character"]: r["up_to_date"] for r in rows} == {"builtin:thin": 1, "hero.gltf": 0}


@pytest.mark.usefixtures("no_processes")
def test_a_killed_run_resumes_with_nothing_lost_or_half_written():
    for number in range(12):
        write_motion(f"in/{number}.bvh", number / 10)
    state = Path("out/.jostle-batch/state.jsonl")
    with subprocess.Popen([*JOSTLE, "batch", "in", *QUICK.split(), "-o", "out"]) as run:
        wait_for(lambda: state.exists() and state.read_text().count('"recipe"') >= 3)
        run.kill()
    left = {name: data for name, data in results_in("out").items() if name.endswith(".glb")}
    assert 3 <= len(left) < 12
    with state.open("a") as file:  # what a kill at the worst moments leaves
        file.write('{"output":"thin/9.glb","reci')
    Path("out/thin/.jostle-0123456789ab.part").write_bytes(b"glTF")

    status, report = batch(f"in {QUICK} -o out")

    assert status == 0
    assert report["up_to_date"] in (len(left), len(left) - 1)
    batch(f"in {QUICK} -o whole")
    assert results_in("out") == results_in("whole")
    assert left.items() <= results_in("whole").items()


def test_the_state_is_versioned_and_has_one_writer():
    write_motion("a.bvh")
    state = Path("out/.jostle-batch/state.jsonl")
    with opened_state(Path("out")):
        assert "another batch is writing there" in command(f"batch a.bvh {QUICK} -o out")[2]
    assert json.loads(state.read_text()) == {"format": "jostle batch state", "version": 1}
    state.write_text('{"version": 2}\n')
    status, _, err = command(f"batch a.bvh {QUICK} -o out")
    assert (status, state.read_text()) == (2, '{"version": 2}\n')
    assert "from a later jostle" in err


def test_check_ranks_by_the_skin_and_sets_the_exit_status():
    line = "builtin:clap --onto builtin:heavy --method direct --end 2 --fps 15 -o out --check"
    status, report = batch(line)
    (row,) = report["results"]
    assert (status, row["status"]) == (1, "flawed")
    assert row["check_errors"] > 0
    assert {"arm_in_body", "touch_lost"} & {fault["rule"] for fault in row["faults"]}
    assert batch(line)[0] == 1


@pytest.mark.parametrize("not_body", [False, True])
def test_a_character_is_fitted_once(monkeypatch, not_body):
    child = builtin("child")
    cape = replace(child.meshes[0], name="cape")
    jostle.save(replace(child, meshes=(*child.meshes, cape)), "hero.glb")
    Path("edits.yaml").write_text("version: 1\nnot_body: [cape]\n")
    fitted, fit_proxy = [], fit.fit_proxy
    monkeypatch.setattr(fit, "fit_proxy", lambda c, a: fitted.append(c.name) or fit_proxy(c, a))
    edits = Input("edits.yaml") if not_body else None
    bench = Bench(Setup(characters=(Input("hero.glb"),), edits=edits))
    for name in ("a.bvh", "b.bvh"):
        write_motion(name)
        assert bench.perform(Job(name, 0, ""), Input(name), lambda _: None).outcome.error == ""
    assert fitted.count("hero.glb") == 1


def test_packed_inputs_need_no_file_and_a_map_goes_to_the_motion_that_it_fits():
    write_motion("in/a.bvh")
    jostle.save(builtin("child"), "in/hero.gltf")
    with_side_file(Path("in/hero.gltf"))
    Path("in/other.yaml").write_text("version: 1\nroles: {hips: nobody}\n")
    Path("in/short.yaml").write_text("version: 1\nfirst_frame: skip\n")
    Path("in/edits.yaml").write_text("version: 1\n")
    maps, job = (Input("in/other.yaml"), Input("in/short.yaml")), Job("in/a.bvh", 0, "")
    setup = Setup(characters=(Input("in/hero.gltf"),), maps=maps, edits=Input("in/edits.yaml"))
    near = Bench(setup).perform(job, Input(job.motion), lambda _: None)
    bench, motion = Bench(packed_setup(setup, try_setup(setup))), packed(job.motion, (), False)
    shutil.rmtree("in")
    assert bench.perform(job, motion, lambda _: None) == near
    assert (near.outcome.map, near.outcome.clips[0].frames) == (1, 20)


_COMPILER = """
import os, pathlib, time
from jostle._core.workers.locks import compiling_alone
from jostle._core.compiled import realtime
from jostle._core.native import on_compile

@realtime
def double(x):
    return 2 * x

def meet():  # both have found the cache cold before either may compile
    pathlib.Path(f"{os.getpid()}.cold").touch()
    while len(list(pathlib.Path().glob("*.cold"))) < 2:
        time.sleep(0.01)

on_compile.append(meet)
print(compiling_alone(lambda: double(21), lambda: print("compiling")))
"""


def test_only_one_process_compiles_on_a_cold_cache(monkeypatch):
    monkeypatch.setenv("JOSTLE_CACHE_DIR", "cache")
    Path("compiler.py").write_text(_COMPILER)
    start = [sys.executable, "compiler.py"]
    runs = [subprocess.Popen(start, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    said = sorted(run.communicate(timeout=120)[0].split() for run in runs)
    assert said == [["42"], ["compiling", "42"]]


def test_a_set_is_saved_with_each_result_and_is_one_of_its_inputs(no_processes):
    write_motion("in/a.bvh")
    text = "mtllib set.mtl\nusemtl wood\n" + obj_text(table=corners((1, 0, 0), (2, 0.7, 1)))
    Path("set.obj").write_text(text)
    line = f"in {QUICK} -o out --world set.obj --with-world"
    for red, due in ((1, {"a.bvh"}), (1, set()), (0, {"a.bvh"})):
        Path("set.mtl").write_text(f"newmtl wood\nKd {red} 1 1\n")
        assert remade(batch(line)[1]) == due
        assert jostle.load("out/thin/a.glb").props["table"].meshes[0].material.colour[0] == red
    assert "--with-world does not apply to .bvh" in command(f"batch {line} --format bvh")[2]
