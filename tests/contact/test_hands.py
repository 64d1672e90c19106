"""Palms lie on what they touch, fingers drape, and hands that grip close palm to palm."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._judge.measures.palms import palms_of
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.surface import surface_of
from jostle._motion.builtin import MOTIONS
from tests.contact.duet.test_duet import handshake
from tests.support.bodies import builtin, clip_of, degrees_between, joints, with_only, world
from tests.support.fingers import curls_deg


def fingerless(motion):
    """As most mocap is: no skin, and nothing captured beyond the wrist."""
    roles, clip = motion.humanoid.roles, clip_of(motion)
    fingers = [roles[role] for side in SIDES for name in FINGERS for role in finger(side, name)]
    kept = ~np.isin(clip.rotated, fingers)
    clip = replace(clip, rotated=clip.rotated[kept], rotations=clip.rotations[:, kept])
    return replace(with_only(motion, clip), meshes=())


def palm_normal(character, side, frame):
    wrist = character.humanoid.roles[f"{side}Hand"]
    return quat.rotate(world(character).rotations[frame, wrist], np.array([0.0, -1.0, 0.0]))


@pytest.mark.parametrize(
    ("motion", "body"), [("hands_on_hips", "heavy"), ("belly_pat", "heavy"), ("kneel", "child")]
)
def test_a_palm_takes_the_slope_and_uncaptured_fingers_drape(motion, body):
    times_s = np.linspace(*MOTIONS[motion].holds_s[-1], 5)[1:-1]
    ours, copy = (
        palms_of(take_of(result, None), surface_of(result), times_s)
        for method in ("contact", "direct")
        for result in [
            jostle.retarget(fingerless(builtin(motion)), builtin(body), method=method).character
        ]
    )
    assert ours.angle_deg[:, 0].max() < 25
    assert ours.drape_h[:, 0].max() < 0.01 < copy.drape_h[:, 0].min()


@pytest.mark.parametrize("bodies", [("average", "thin"), ("child", "heavy")])
def test_a_handshake_closes_palm_to_palm(bodies):
    a, b = jostle.duet(handshake(), [builtin(name) for name in bodies]).cast.values()
    normals = [palm_normal(each, "right", 6) for each in (a, b)]
    palms = [joints(each, "rightHand", "rightMiddleProximal")[6].mean(axis=0) for each in (a, b)]
    assert degrees_between(normals[0], -normals[1]) < 30
    assert (palms[1] - palms[0]) @ normals[0] > 0, "each is on the other's palm side"
    assert np.linalg.norm(palms[1] - palms[0]) < 0.08
    for each in (a, b):
        assert curls_deg(each, "right")[6].mean() > 45


@pytest.mark.parametrize("motion", ["clap", "steeple", "head_scratch"])
def test_captured_fingers_keep_their_shape(motion):
    source = builtin(motion)
    result = jostle.retarget(source, builtin("thin")).character
    assert np.abs(curls_deg(result, "right") - curls_deg(source, "right")).mean() < 5


def test_hands_that_meet_on_their_own_body_are_left_where_they_are():
    source = builtin("clap")
    result = jostle.retarget(source, builtin("average")).character
    moved = joints(result, "leftHand", "rightHand") - joints(source, "leftHand", "rightHand")
    met = np.round(np.ravel(MOTIONS["clap"].holds_s) * 60).astype(int)
    assert np.linalg.norm(moved[met], axis=-1).max() < 0.02
