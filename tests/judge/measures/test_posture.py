"""Palms, fingers and balance, planted in the figure of boxes."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._core import quat
from jostle._core.clip import clip_from_poses, poses
from jostle._core.skeleton import Pose, Skeleton
from jostle._judge.measures.balance import off_balance_h
from jostle._judge.measures.palms import palms_of
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.source import analyse_source
from jostle._judge.measures.surface import surface_of
from tests.judge.blocks import FPS, figure


def _hand_at(place, turn_deg):
    """The left hand, turned about X, with a finger joint in the middle of its box."""
    body = figure(frames=1, leftHand=place)
    old, hand = body.skeleton, body.humanoid.roles["leftHand"]

    def extended(pose):
        spare = np.zeros((*pose.rotations.shape[:-2], 1, 3))
        turns = np.concatenate([pose.rotations, quat.from_rotvec(spare)], axis=-2)
        return Pose(np.concatenate([pose.translations, spare], axis=-2), turns)

    skeleton = Skeleton((*old.names, "finger"), np.append(old.parents, hand), extended(old.rest))
    played = extended(poses(old, body.clips["take"]))
    played.rotations[:, hand] = quat.from_rotvec(np.radians([turn_deg, 0.0, 0.0]))
    roles = body.humanoid.roles | {"leftIndexDistal": len(old)}
    humanoid = replace(body.humanoid, roles=roles, tpose=skeleton.rest)
    clips = {"take": clip_from_poses(skeleton, played, FPS)}
    body = replace(body, skeleton=skeleton, humanoid=humanoid, clips=clips)
    return palms_of(take_of(body, None), surface_of(body), np.zeros(1))


@pytest.mark.parametrize(
    ("place", "turn_deg", "angle_deg", "drape_m", "laid"),
    [
        ((0, 1.3, 0.19), 90, 0, 0.0, True),
        ((0, 1.3, 0.19), 60, 30, 0.0, True),
        ((0, 1.3, 0.19), -90, 180, 0.0, False),
        ((0, 1.3, 0.25), 90, 0, 0.06, False),
        ((0.6, 0.045, 0.0), 20, 20, 0.005, True),
    ],
)
def test_a_palms_slope_and_a_fingers_gap(place, turn_deg, angle_deg, drape_m, laid):
    palms = _hand_at(place, turn_deg)
    assert palms.angle_deg[0, 0] == pytest.approx(angle_deg, abs=0.1)
    assert palms.drape_h[0, 0] == pytest.approx(drape_m / 2, abs=1e-6)
    assert palms.laid[0].tolist() == [laid, False]
    assert np.isnan(palms.angle_deg[0, 1])


def _feet_at(z, y=0.1):
    return figure(leftFoot=(0.12, y, z), rightFoot=(-0.12, y, z))


def _off_balance_m(result, source):
    return 2 * off_balance_h(take_of(result, None), surface_of(result), analyse_source(source))


def test_balance_is_lost_by_as_much_as_the_weight_is_behind_the_heels():
    # Heels are 7 cm behind the ankles. Feet and a share of the shins, 6.5% of the mass, go along.
    assert _off_balance_m(_feet_at(0.05), _feet_at(0.0)) == pytest.approx(0)
    assert _off_balance_m(_feet_at(0.3), _feet_at(0.0)) == pytest.approx(0.2085, abs=0.002)
    assert _off_balance_m(_feet_at(0.3), _feet_at(0.1)) == pytest.approx(0.187, abs=0.002)


def test_a_source_that_sits_or_leans_on_a_hand_has_no_balance_to_keep():
    for source in (_feet_at(0.3), figure(leftHand=(0.5, 0.04, 0.5))):
        assert np.isnan(_off_balance_m(_feet_at(0.5), source)).all()
