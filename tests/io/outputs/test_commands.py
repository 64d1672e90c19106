"""Every command that writes, against its inputs, the files that they refer to, and edited files."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import jostle
from jostle._apps.batch import worker
from jostle._apps.demo import scenes
from jostle._cli.main import app
from jostle.push import act, react
from tests.apps.batch.conftest import _WorkerHere
from tests.apps.batch.support import command
from tests.apps.live.wire import renderer
from tests.apps.study.analysis.support import TIMING
from tests.apps.study.served import video
from tests.io.outputs.support import short, snapshot, write_model, write_take
from tests.show.viewer.test_demo import Flag
from tests.support.bodies import builtin

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
HERO, LEAN = "hero.gltf hero.bin hero.png", "lean.gltf lean.bin lean.png"
QUICK, TINY = "--method direct", "--size 64x64"
POWER = "study power study --runs 20 --most 8 --participants 4"
DESIGN = """\
version: 1
title: Clips
consent: Agreed?
factors: {clip: {levels: [a, b]}}
stimuli: {make: video, file: $clip.mp4}
tasks: [{name: t, questions: [{name: score, type: slider, prompt: Score}]}]
observers: {answers: [{shifts: [{when: {clip: b}, add: 30}]}]}
"""
SCENE = """\
version: 1
cast: {Ann: {body: hero.gltf, at: [0, 0], script: [{do: wait, seconds: 0.3}]}}
"""
# A command line, the file that it writes, and the files that it reads or that those refer to.
WRITERS = [
    ("demo -o out --no-open", "out/a.glb", ""),
    ("demo -o out --no-open", "out/index.html", ""),
    (
        f"retarget take.bvh hero.gltf {QUICK} --map map.yaml -o @",
        "o.glb",
        f"take.bvh map.yaml {HERO}",
    ),
    (f"retarget take.bvh#1 lean.gltf {QUICK} -o @", "o.bvh", f"take.bvh {LEAN}"),
    (f"duet take.bvh lean.gltf push.glb lean.gltf {QUICK} -o @", "o.gltf", f"push.glb {LEAN}"),
    (f"batch take.bvh --onto lean.gltf {QUICK} -o out", "out/lean/take.glb", f"take.bvh {LEAN}"),
    (f"batch take.bvh --onto lean.gltf {QUICK} -o out", "out/summary.csv", f"take.bvh {LEAN}"),
    (
        "live lean.gltf --listen 0 --send PORT --replay take.bvh --record @",
        "o.glb",
        f"take.bvh {LEAN}",
    ),
    ("calibrate lean.gltf --waist 90cm -o @", "o.json", LEAN),
    (
        "calibrate --replay take.bvh --countdown 0 --waist 90cm -o me.json --record @",
        "o.bvh",
        "take.bvh",
    ),
    ("wrinkle hero.gltf -o @", "o.glb", HERO),
    ("wrinkle hero.gltf --write-spec @", "o.yaml", HERO),
    ("stage scene.yaml -o @", "o.glb", f"scene.yaml {HERO}"),
    ("stage scene.yaml --trace @", "o.json", f"scene.yaml {HERO}"),
    ("stage builtin:throw --write-scene @", "o.yaml", ""),
    ("check lean.gltf --source take.bvh --report @", "o.html", f"take.bvh {LEAN}"),
    ("check --write-limits @", "o.yaml", ""),
    ("check --write-model @", "o.yaml", ""),
    ("inspect lean.gltf --write-map @", "o.yaml", LEAN),
    ("view hero.gltf -o @", "o.html", HERO),
    (f"render hero.gltf {TINY} --at 0 -o @", "o.png", HERO),
    (f"render hero.gltf {TINY} --fps 5 -o @", "o.gif", HERO),
    (f"render hero.gltf {TINY} --fps 5 -o @", "o.mp4", HERO),
    ("body -o @", "o.glb", ""),
    ("push analyse hits/hit.glb -o @", "o.png", "hits/hit.glb"),
    ("push act lean.gltf --level 2 -o @", "o.glb", LEAN),
    ("push react lean.gltf --level 2 -o @", "o.glb", LEAN),
    ("push pair push.glb hits/hit.glb --no-contact -o @", "o.glb", "push.glb hits/hit.glb"),
    ("push library hits -o @", "o.json", "hits/hit.glb"),
    ("push library hits --plot @", "o.png", "hits/hit.glb"),
    ("pucks simulate --scene --condition full -o out", "out/scene-full.pucks", ""),
    ("study init blank -o out", "out/design.yaml", ""),
    ("study build study -j 1", "study/stimuli/review.html", "study/design.yaml study/a.mp4"),
    ("study build study -j 1", "study/stimuli/manifest.json", "study/design.yaml"),
    ("study export answers.sqlite -o @", "o.csv", "answers.sqlite"),
    ("study analyse study --data answers.csv -o @", "o.html", "study/design.yaml answers.csv"),
    (
        "study analyse study --data answers.csv --files out",
        "out/simulated-table-1.tex",
        "answers.csv",
    ),
    ("study analyse timing --data timing.csv --write-model @", "o.yaml", "timing/design.yaml"),
    (f"{POWER} -o @", "o.html", "study/design.yaml"),
    (f"{POWER} --write-data @", "o.csv", "study/design.yaml"),
]
# `study serve` and `study forget` change a study's database in place, and replace no file.
OTHERS = {
    "agents serve",
    "pucks play",
    *(f"study {v}" for v in ("words", "serve", "forget", "anova")),
}
# `study power` hands these to the code that `study analyse` does.
SHARED = {("study power", "--files"), ("study power", "--write-model")}


def commands(group=None, words=()):
    for name, each in (group or app).commands.items():
        if hasattr(each, "commands"):
            yield from commands(each, (*words, name))
        else:
            yield " ".join((*words, name)), [parameter.opts for parameter in each.params]


def test_no_command_or_option_that_writes_is_left_out():
    writes = re.compile(r"-o|--(output|write-.*|record|report|trace|plot|files)")
    for name, options in commands():
        lines = [line.split() for line, *_ in WRITERS if line.startswith(f"{name} ")]
        assert bool(lines) == (["--overwrite"] in options) == (name not in OTHERS), name
        for spellings in options:
            if any(map(writes.fullmatch, spellings)) and (name, spellings[0]) not in SHARED:
                assert any(set(spellings) & set(line) for line in lines), (name, spellings)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in ("study", "timing", "hits"):
            Path(name).mkdir()
        write_take("take.bvh")
        write_model("hero.gltf", short(builtin("clap")))
        write_model("lean.gltf", bare := replace(short(builtin("clap")), meshes=()))
        jostle.save(act(replace(bare, clips={}), level=2), "push.glb")
        jostle.save(react(replace(bare, clips={}), level=2), "hits/hit.glb")
        Path("scene.yaml").write_text(SCENE)
        Path("study/design.yaml").write_text(DESIGN)
        Path("timing/design.yaml").write_text(TIMING)
        for shade, name in enumerate("ab"):
            Path(f"study/{name}.mp4").write_bytes(video(100 * shade))
        shutil.copy(STORED / "study" / "answers.sqlite", ".")
        assert command("inspect take.bvh --write-map map.yaml")[0] == 0
        assert command(f"{POWER} --write-data answers.csv")[0] == 0
        assert command(f"{POWER.replace(' study ', ' timing ')} --write-data timing.csv")[0] == 0
    return folder


@pytest.fixture
def run(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scenes, "SCENES", (Flag("a.glb"),))
    monkeypatch.setattr(worker, "worker_for", _WorkerHere)
    with renderer() as socket:
        yield lambda line: command(line.replace("PORT", str(socket.getsockname()[1])))


@pytest.mark.parametrize(("line", "name", "read"), WRITERS)
def test_nothing_is_lost_and_a_second_run_needs_no_flag(run, line, name, read):
    line, output = line.replace("@", name), Path(name)
    output.parent.mkdir(parents=True, exist_ok=True)

    def refused(words, cause):
        before = snapshot()
        status, _, said = run(words)
        assert (status, cause in said) == (2, True), said
        after = snapshot()
        if line.startswith("batch") and "summary" not in name:  # they tell of the refusal
            before = {path: data for path, data in before.items() if path.stem != "summary"}
        assert {path: after.get(path) for path in before} == before

    for source in read.split():
        os.link(source, output)  # the same file, under a name that the command would accept
        refused(f"{line} --overwrite", "also an input")
        output.unlink()
    output.write_text("mine")
    refused(line, "--overwrite")

    before = snapshot()
    for words in (f"{line} --overwrite", line):
        status, _, said = run(words)
        assert status in ((0, 1) if line.startswith("check") else (0,)), said
    after = snapshot()
    changed = {path for path in before if after[path] != before[path] and path.stem != "summary"}
    assert changed | {output} == {output}
    assert after[output] != b"mine"

    edited = bytearray(after[output])
    edited[len(edited) // 2] ^= 0x80
    output.write_bytes(edited)
    refused(line, "--overwrite")
