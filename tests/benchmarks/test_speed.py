"""The speed benchmark times what it says that it does."""

import numpy as np
import pytest

import jostle
from benchmarks.timing.inputs import denser, lengthened
from benchmarks.timing.rows import Row
from benchmarks.timing.solver import record


def test_a_take_is_lengthened_forward_and_backward_without_its_first_frame():
    text = "MOTION\nFrames: 4\nFrame Time: .01\n0\n1\n2\n3\n"
    assert lengthened(text, 6) == "MOTION\nFrames: 7\nFrame Time: .01\n0\n1\n2\n3\n2\n1\n2\n"


def test_a_denser_body_has_the_same_shape():
    def volume(mesh):
        return np.linalg.det(mesh.positions[mesh.triangles]).sum() / 6

    body = jostle.load("builtin:child")
    plain, dense = body.meshes[0], denser(body).meshes[0]
    assert len(dense.triangles) == 16 * len(plain.triangles)
    assert volume(dense) == pytest.approx(volume(plain), rel=1e-4)
    assert np.allclose(dense.weights.sum(axis=1), 1.0, atol=1e-5)


def test_recorded_steps_play_the_span_that_the_file_mode_does():
    steps = record(jostle.load("builtin:clap"), jostle.load("builtin:heavy"), end=1.24, fps=30.0)
    assert len(steps.times_ms()) == steps.result.clip.frames == 38
    assert ("left hand", "right hand") in steps.stream.touching


def test_verdicts():
    rows = [Row("", 2.0, at_most=2), Row("", 2.1, at_most=2), Row("", 9.9, at_least=10)]
    rows += [Row("", 1.0), Row("", skipped="absent")]
    assert [row.verdict for row in rows] == ["pass", "FAIL", "FAIL", "reported", "skipped"]
