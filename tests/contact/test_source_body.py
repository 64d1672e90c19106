from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.roles import FINGERS
from jostle._contact.pairing import copied, pair
from jostle._core import quat
from jostle._core.clip import poses
from tests.support.bodies import acted, builtin, clip_of
from tests.support.streams import streamed

CURLS = {"leftIndexProximal": (0, 0, -60), "rightRingIntermediate": (0, 0, 80)}


def fingerless(body):
    roles = {r: j for r, j in body.humanoid.roles.items() if not any(f in r for f in FINGERS)}
    return replace(body, humanoid=replace(body.humanoid, roles=roles))


@pytest.mark.parametrize(
    "solve",
    [lambda *bodies, **given: jostle.retarget(*bodies, **given).character, streamed],
    ids=["file", "stream"],
)
def test_fingers_pass_through_a_source_body_that_has_none(solve):
    motion = acted(builtin("average"), 3, **CURLS)
    result = solve(motion, builtin("child"), source_body=fingerless(builtin("thin")))
    turns = poses(result.skeleton, clip_of(result)).rotations[-1]
    for role, degrees in CURLS.items():
        turn = np.degrees(quat.to_rotvec(turns[result.humanoid.roles[role]]))
        assert turn == pytest.approx(degrees, abs=2)


def test_fingers_that_nothing_captured_stay_so_through_a_source_body():
    motion, body = fingerless(acted(builtin("average"), 2)), builtin("thin")
    first = pair(motion, clip_of(motion), body, 0.0)
    assert pair(body, copied(first), builtin("child"), 0.0).captured.any()
    assert not pair(body, copied(first), builtin("child"), 0.0, through=first).captured.any()
