"""Runs the main commands as a user would, in a folder whose name is not ASCII.

It needs only an installed jostle, on any system. Name some of the steps to run those alone, after
`retarget`, whose results the others read.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from importlib.metadata import entry_points
from pathlib import Path

(SCRIPT,) = entry_points(group="console_scripts", name="jostle")
START = f"import sys, {SCRIPT.module} as cli; sys.exit(cli.{SCRIPT.attr}())"
MOTION, RESULT = "拍手 é.bvh", "résultat 結果.glb"


def jostle(*words, status=0):
    command = [sys.executable, "-c", START, *words]
    done = subprocess.run(command, cwd=folder, input=b"", capture_output=True)
    said = (done.stdout + done.stderr)[-1000:].decode(errors="replace")
    assert done.returncode == status, f"{words} gave {done.returncode}: {said}"
    assert b"Traceback" not in done.stderr, said
    return done.stdout


def retarget():
    jostle("retarget", "builtin:clap", "builtin:average", "--method", "direct", "-o", MOTION)
    jostle("retarget", "builtin:belly_pat", "builtin:heavy", "-o", RESULT)
    jostle("retarget", MOTION, "builtin:child", "-o", "enfant 子.gltf")


def overwrite():
    copy = ("retarget", MOTION, "builtin:thin", "--method", "direct", "-o")
    mine, motion = folder / "à moi.glb", (folder / MOTION).read_bytes()
    mine.write_bytes(b"a day's work")
    jostle(*copy, mine.name, status=2)
    assert mine.read_bytes() == b"a day's work"
    jostle(*copy, mine.name, "--overwrite")
    jostle(*copy, mine.name, "--end", "1")  # an untouched result may be replaced
    same = MOTION.replace("é", "É") if sys.platform in ("win32", "darwin") else MOTION
    jostle(*copy, same, "--overwrite", status=2)
    assert (folder / MOTION).read_bytes() == motion


def inspect():
    assert b"hips" in jostle("inspect", RESULT).lower()
    assert json.loads(jostle("inspect", MOTION, "--json"))


def check():
    jostle("check", RESULT, "--source", "builtin:belly_pat")


def render():
    jostle("render", RESULT, "--at", "1.5", "--size", "200x200", "-o", "image 絵.png")
    assert (folder / "image 絵.png").read_bytes().startswith(b"\x89PNG")


def batch():
    onto = ("--onto", "builtin:thin", "--onto", "builtin:heavy")
    for _ in ("made", "up to date"):
        jostle("batch", MOTION, *onto, "--jobs", "2", "-o", "lot 束")
        assert len(list((folder / "lot 束").rglob("*.glb"))) == 2


def duet():
    pair = (MOTION, "builtin:thin", "builtin:clap", "builtin:heavy")
    jostle("duet", *pair, "--end", "1", "-o", "duo 二.glb")


def view():
    jostle("view", RESULT, "--no-check", "-o", "page 頁.html")
    assert "three.js authors" in (folder / "page 頁.html").read_text(encoding="utf-8")


def wrinkle():
    jostle("wrinkle", RESULT, "-o", "plis 皺.glb")


def push():
    jostle("push", "react", "builtin:average", "--level", "3", "-o", "poussé.glb")
    assert json.loads(jostle("push", "analyse", "poussé.glb", "--json"))


def stage():
    jostle("stage", "builtin:shove", "-o", "scène.glb")


def live():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as renderer:
        renderer.bind(("127.0.0.1", 0))
        renderer.settimeout(1)
        send = ("--send", f"127.0.0.1:{renderer.getsockname()[1]}")
        jostle("live", "builtin:heavy", "--replay", MOTION, *send, "--record", "séance.glb")
        assert b"/VMC/" in renderer.recv(65536)
    jostle("inspect", "séance.glb")


STEPS = (overwrite, inspect, check, render, batch, duet, view, wrinkle, push, stage, live)
named = {step.__name__: step for step in STEPS}
failed = False
sys.stdout.reconfigure(errors="backslashreplace")
with tempfile.TemporaryDirectory(prefix="jostle é 日本 ") as name:
    folder = Path(name)
    for step in (retarget, *(named[word] for word in sys.argv[1:] or named)):
        began, outcome = time.monotonic(), "ok"
        try:
            step()
        except Exception:
            failed, outcome = True, f"FAILED\n{traceback.format_exc()}"
        print(f"{step.__name__} ({time.monotonic() - began:.0f} s): {outcome}", flush=True)
sys.exit(failed)
