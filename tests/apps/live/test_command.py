"""`jostle live` as a user runs it. Every address is a socket of the test's own."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._apps.live.recording import Recorder
from jostle._cli.main import main
from jostle._core.clip import cut, sample
from jostle._core.skeleton import Pose
from tests.apps.live.wire import renderer
from tests.support.bodies import builtin, clip_of, joints, with_only


@pytest.fixture
def listener():
    with renderer() as socket:
        yield socket


@pytest.fixture
def live(listener, capsys):
    port = str(listener.getsockname()[1])

    def run(*words, listen="0"):
        sending = ["--listen", listen, "--send", port]
        with pytest.raises(SystemExit) as end:
            main(["live", *sending, *map(str, words)])
        return end.value.code, *capsys.readouterr()

    return run


def test_a_replayed_bare_clap_meets_on_another_body_and_is_recorded(live, tmp_path):
    clap = builtin("clap")
    gaps = np.linalg.norm(np.diff(joints(clap, "leftHand", "rightHand"), axis=1), axis=-1)
    meets_s = gaps.argmin() / clip_of(clap).fps
    take = with_only(replace(clap, meshes=()), cut(clip_of(clap), meets_s - 0.6, meets_s + 0.2))
    jostle.save(take, tmp_path / "clap.bvh")
    out = tmp_path / "out.glb"
    words = ["--replay", tmp_path / "clap.bvh", "--record", out, "--max-gap", 0, "--json"]
    status, printed, _ = live("builtin:giant", *words)
    report = json.loads(printed)
    assert (status, report["malformed"], report["performer"]["from"]) == (0, 0, "positions")
    assert report["frames"] + report["skipped"] >= clip_of(take).frames
    assert 0 < report["latency_ms"]["median"] <= report["latency_ms"]["p99"]
    recorded = jostle.load(out)
    assert report["recording"]["frames"] == clip_of(recorded).frames
    assert clip_of(recorded).duration_s == pytest.approx(0.8, abs=0.2)

    def nearest(character):
        wrists = joints(character, "leftHand", "rightHand")
        return np.linalg.norm(wrists[:, 0] - wrists[:, 1], axis=-1).min()

    solved, copied = (
        nearest(jostle.retarget(take, builtin("giant"), method=method).character)
        for method in ("contact", "direct")
    )
    assert abs(nearest(recorded) - solved) < 0.5 * abs(copied - solved)


def test_a_near_miss_is_closed_by_default(live, tmp_path):
    def gaps_m(character):
        return np.linalg.norm(np.diff(joints(character, "leftHand", "rightHand"), axis=1), axis=-1)

    clap = builtin("clap")
    touching_m = gaps_m(clap).min()
    frame = np.abs(gaps_m(clap) - touching_m - 0.025).argmin()
    held = sample(clip_of(clap), np.full(24, frame / clip_of(clap).fps), 60.0)
    jostle.save(with_only(clap, held), tmp_path / "miss.bvh")
    live("builtin:average", "--replay", tmp_path / "miss.bvh", "--record", tmp_path / "out.glb")
    assert gaps_m(clap)[frame] > touching_m + 0.02
    assert gaps_m(jostle.load(tmp_path / "out.glb"))[-1] == pytest.approx(touching_m, abs=0.01)


def test_it_stops_after_a_time_and_writes_no_empty_recording(live, tmp_path):
    words = ["--seconds", 0.1, "--record", tmp_path / "out.bvh", "--json"]
    status, printed, said = live("builtin:average", *words)
    report = json.loads(printed)
    assert (status, report["frames"], report["recording"]) == (0, 0, None)
    assert report["listen"].startswith("127.0.0.1:")
    assert "no pose came" in said
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--send", "127.0.0.1"], "give PORT or HOST:PORT"),
        (["--send", "127.0.0.1:0"], "from 1 to 65535"),
        (["--listen", "70000"], "to 65535"),
        (["--seconds", "nan"], "--seconds"),
        (["--max-gap", "-1"], "no near miss"),
        (["--loop"], "--replay"),
        (["--replay", "builtin:average"], "no animation"),
        (["--record", "take.vrm"], "not a VRM"),
    ],
)
def test_bad_options_get_one_line(live, words, expected):
    status, printed, said = live("builtin:average", *words)
    assert (status, printed, said.count("\n")) == (2, "", 1)
    assert expected in said


def test_a_busy_port_and_a_loop_are_refused(live, listener):
    port = str(listener.getsockname()[1])
    status, _, said = live("builtin:average", listen=port)
    assert (status, "another program is listening" in said) == (2, True)
    listener.close()
    status, _, said = live("builtin:average", "--send", f"localhost:{port}", listen=port)
    assert (status, "different ports" in said) == (2, True)


def test_a_recording_is_never_over_the_replay(live, tmp_path):
    take = tmp_path / "take.bvh"
    jostle.save(builtin("clap"), take)
    status, _, said = live("builtin:average", "--replay", take, "--record", take)
    assert (status, "also an input" in said) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="a console's Ctrl+C cannot be sent to one process")
def test_ctrl_c_keeps_the_recording_and_the_summary(listener, tmp_path):
    start = (
        "import signal; signal.signal(2, signal.default_int_handler); import jostle._cli.main as m"
    )
    words = [
        "live",
        "builtin:thin",
        "--replay",
        "builtin:clap",
        "--loop",
        "--json",
        "--listen",
        "0",
    ]
    words += ["--send", str(listener.getsockname()[1]), "--record", str(tmp_path / "out.bvh")]
    line = [sys.executable, "-c", f"{start}; m.main()", *words]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            for _ in range(60):
                listener.recv(65535)
        finally:
            process.send_signal(signal.SIGINT)
        printed, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    frames = json.loads(printed)["recording"]["frames"]
    assert len((tmp_path / "out.bvh").read_text().split("Frame Time")[1].splitlines()) - 1 == frames


def test_a_recording_is_evenly_sampled_in_flat_memory(tmp_path):
    body = replace(builtin("average"), meshes=())
    rest, hips = body.skeleton.rest, body.humanoid.roles["hips"]
    times_s = np.cumsum([0, *np.random.default_rng(0).uniform(0.005, 0.04, 600)])
    with Recorder(body, tmp_path / "out.glb", 60.0) as recorder:
        tracemalloc.start()
        for time_s in times_s:
            places = rest.translations.copy()
            places[hips, 2] = time_s
            recorder.add(Pose(places, rest.rotations), 5.0 + time_s)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        recorder.save()
    assert peak < 100_000 < 1000 * recorder.frames
    travel = joints(jostle.load(tmp_path / "out.glb"), "hips")[:, 0, 2]
    assert travel == pytest.approx(np.arange(int(60 * times_s[-1]) + 1) / 60, abs=1e-4)


def test_a_recording_that_cannot_be_saved_is_kept_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    body, out = replace(builtin("average"), meshes=()), tmp_path / "out.glb"
    with Recorder(body, out, 60.0) as recorder:
        for time_s in (0.0, 0.1):
            recorder.add(body.skeleton.rest, time_s)
        out.mkdir()
        with pytest.raises(jostle.JostleError, match="is kept in") as error:
            recorder.save()
    assert jostle.load(re.search("kept in (.*)", str(error.value))[1]).clips["live"].frames == 7


def test_a_program_runs_a_session_on_loaded_values_and_stops_it(listener, tmp_path, capsys):
    stop, said = threading.Event(), []
    result = jostle.live(
        builtin("giant"),
        send=listener.getsockname()[1],
        replay=builtin("clap"),
        loop=True,
        record=str(tmp_path / "out.glb"),
        seconds=120,
        stop=stop,
        log=said.append,
        status=lambda line: "Hz" in line and stop.set(),
    )
    assert result.seconds < 120
    assert result.recording.frames == clip_of(jostle.load(tmp_path / "out.glb")).frames
    assert result.listen in said[0]
    assert capsys.readouterr() == ("", "")


def test_a_program_records_a_take_to_calibrate_from():
    said, take = [], with_only(builtin("clap"), cut(clip_of(builtin("clap")), 0, 0.5))
    recorded = jostle.record_calibration(replay=take, countdown=0, log=said.append)
    assert clip_of(recorded).duration_s == pytest.approx(0.5, abs=0.25)
    assert any(line.startswith("1/") for line in said)
    with pytest.raises(jostle.JostleError, match="pace=1 is out of range"):
        jostle.record_calibration(replay=take, pace=1)
