"""Write a small sample of every stored format, from built-in inputs. The answers are simulated.

Run it in a checkout of the release that is to write them, with that checkout's Python:
`PYTHONPATH=. python write_samples.py FOLDER`. Samples that are kept are never written again.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from jostle._apps.study.design.folder import open_study
from jostle._core.clip import cut
from tests.apps.study.served import Visitor, serving

EDITS = """\
version: 1
touches:
  - {limb: left hand, surface: right hand, start: 0.2, end: 0.6, action: pin}
  - {limb: right hand, surface: torso, start: 0.7, action: weaken, strength: 0.3}
not_body: [Cape, "Backpack*"]
"""
REQUESTS = [
    {"op": "new", "seed": 7, "actions": [{"name": "shoot", "signal": "point"}]},
    {"op": "add", "agent": "Ann", "desires": {"goal": 1}},
    {"op": "add", "agent": "You", "human": True},
    {"op": "begin", "agent": "Ann", "intention": {"action": "shoot", "confidence": 60}},
    {"op": "signal", "agent": "You", "name": "wave"},
    {"op": "step", "dt_s": 0.1},
    {"op": "save"},
    {"op": "step", "dt_s": 3},
]


def run(line, given=None):
    command = [sys.executable, "-c", "from jostle._cli.main import main; main()", *line.split()]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def bare(name, start, end):
    motion = jostle.load(f"builtin:{name}")
    return replace(motion, meshes=(), clips={name: cut(motion.clips[name], start, end, 10.0)})


def write_clips():
    Path("mocap").mkdir()
    jostle.save(bare("clap", 0.5, 1.5), "mocap/clap.bvh")
    run("inspect mocap/clap.bvh --write-map map.yaml")
    Path("edits.yaml").write_text(EDITS.partition("not_body")[0])
    run("retarget mocap/clap.bvh builtin:heavy --edits edits.yaml --animation-only -o clip.glb")
    Path("edits.yaml").write_text(EDITS)  # people write these, and jostle only reads them
    run("batch mocap --onto builtin:thin --format bvh --jobs 1 -o batch")
    state = Path("batch/.jostle-batch/state.jsonl")
    here = json.dumps(f"{Path.cwd()}{os.sep}")[1:-1]
    state.write_text(state.read_text().replace(here, "/"))
    Path("batch/.jostle-batch/lock").unlink()
    Path("batch/summary.html").unlink()


def write_scene():
    path = np.column_stack([np.zeros(11), np.linspace(0.1, 1.1, 11), np.ones(11)])
    box = replace(jostle.load_prop("builtin:box"), translations=path, fps=10)
    story = jostle.Timeline(
        events=(jostle.Event("emotion", "hope", 0.0, 1.0, "the goal is open", intensity=0.6),),
        curves=(jostle.Curve("confidence", times_s=(0, 1), values=(55, 85), threshold=40),),
    )
    ann = jostle.retarget(bare("clap", 0.5, 1.5), jostle.load("builtin:child")).character
    cast = {"ann": replace(ann, meshes=()), "bob": bare("kick", 0, 1)}
    shot = jostle.Shot(angle_deg=70, elevation_deg=15, frame=("ann",), margin_m=0.5)
    jostle.save(jostle.Scene("pair", cast, {"box": box}, {"ann": story}, shot), "scene.glb")


def write_study():
    run("study init blank -o study")
    run("study build study --draft")
    with serving(open_study(Path("study")), draft=True, simulated=True) as (url, _):
        visitor = Visitor(url).join()
        for value in (2, 7, 4, 5):
            visitor.answer(value)
    (database,) = Path("study/data").glob("*.sqlite")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("VACUUM INTO 'study/answers.sqlite'")
    run("study export study/answers.sqlite -o study/answers.csv")
    (manifest,) = Path("study").glob("*/manifest.json")
    manifest.rename("study/manifest.json")
    for folder in filter(Path.is_dir, Path("study").iterdir()):
        shutil.rmtree(folder)


def write_all():
    write_clips()
    write_scene()
    write_study()
    run("check --write-limits limits.yaml")
    run("check --write-model model.yaml")
    run("calibrate --height 172cm --waist 90cm -o body.json")
    run("wrinkle builtin:average --write-spec wrinkles.yaml")
    run("stage builtin:throw --write-scene throw.yaml --trace trace.json")
    run("pucks simulate --scene --condition full --replays .")
    Path("reactions").mkdir()
    run("push react builtin:average --level 2 --direction 90 -o reactions/side.glb")
    run("push library reactions -o reactions.json")
    shutil.rmtree("reactions")
    requests = "".join(json.dumps(each) + "\n" for each in REQUESTS).encode()
    Path("requests.jsonl").write_bytes(requests)
    Path("replies.jsonl").write_bytes(run("agents serve", requests))


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    write_all()
