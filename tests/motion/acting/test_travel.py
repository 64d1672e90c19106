"""Standing, turning, walking and running."""

import numpy as np
import pytest

import jostle
from jostle._core.easing import FPS
from jostle._motion.acting.cues import Face, Gesture, Go, Look, Move, Script, Stages
from jostle._motion.acting.engine import act, rehearse
from tests.motion.acting.support import body, facing_at, faults, feet_skin, place_at

TOUR = [
    Go(0.3, 3.2, (1.5, 0, 2), via=[(0.2, 0, 1.2)]),
    Face(3.3, (-5, 0, -5)),
    Go(5.0, 7.8, (-2, 0, -1), ball_radius_m=0.11),
    Move("shoot", Stages(6.9, 7.6, 8.0, 8.8), aim=(-9, 0, -6)),
    Gesture("joy", Stages(9.3, 9.8, 10.2, 11.2)),
]


@pytest.mark.parametrize("name", ["heavy", "cartoon", "giant"])
def test_a_tour_passes_the_check_on_built_in_bodies(name):
    assert faults(act(Script(body(name), cues=TOUR), 12.0)) == []


@pytest.mark.filterwarnings("ignore:.*textures")
@pytest.mark.parametrize(
    "path", ["characters/rocketbox_male_biped.fbx", "formats/valid_avatar_meshopt.glb"]
)
def test_a_tour_passes_the_check_on_real_characters(data, path):
    assert faults(act(Script(jostle.load(data / path), cues=TOUR), 12.0)) == []


@pytest.mark.parametrize("name", ["child", "giant"])
def test_it_arrives_on_time_by_way_of_its_places_and_facing_as_told(name):
    go = Go(1.0, 7.0, (4, 0, 3), via=[(1, 0, 3)], facing=(4, 0, 30))
    done = rehearse(Script(body(name), (1, 0, -1), 20.0, [go]), 8.0)
    assert place_at(done, 0.0) == pytest.approx([1, 0, -1], abs=0.08)
    assert facing_at(done, 0.0) == pytest.approx(20.0, abs=3.0)
    assert (
        np.linalg.norm(done.place.points - [1, 0, 3], axis=1).min()
        < 0.15 * body(name).humanoid.height_m
    )
    assert np.linalg.norm(place_at(done, 5.0) - [4, 0, 3]) > 0.3
    assert place_at(done, 7.0) == pytest.approx([4, 0, 3], abs=0.15)
    assert facing_at(done, 8.0) == pytest.approx(0.0, abs=6.0)


@pytest.mark.parametrize(("metres", "flies"), [(4.5, False), (13.0, True)])
def test_a_walk_keeps_a_foot_down_and_a_run_does_not(metres, flies):
    done = rehearse(Script(body(), cues=[Go(0, 5, (0, 0, metres))]), 3.0)
    lowest = [min(f[:, 1].min() for f in feet) for feet in feet_skin(done, range(135, 170))]
    assert (max(lowest) > 0.02) == flies
    assert min(lowest) > -0.006


def test_joined_cues_do_not_stop_and_a_later_one_redirects():
    cues = [Go(0, 3, (0, 0, 3)), Go(3, 9, (0, 0, 9)), Go(5, 8, (3, 0, 6))]
    done = rehearse(Script(body(), cues=cues), 9.0)
    speeds = np.linalg.norm(np.diff(done.place.points, axis=0), axis=1) * FPS
    assert speeds[90:400].min() > 0.5
    assert done.place.points[:, 2].max() < 6.2
    assert place_at(done, 9.0) == pytest.approx([3, 0, 6], abs=0.08)


def test_travel_stops_for_a_move_and_then_goes_on():
    cues = [Go(0, 9, (0, 0, 6)), Move("jump", Stages(3.0, 3.6, 4.0, 4.6))]
    done = rehearse(Script(body(), cues=cues), 10.0)
    assert np.argmax(done.frames["hips"].translations[:, 1]) / FPS == pytest.approx(4.0, abs=0.05)
    assert 1.5 < place_at(done, 4.0)[2] < 3.5
    assert place_at(done, 10.0) == pytest.approx([0, 0, 6], abs=0.08)


def test_an_impossible_journey_is_late_and_says_so():
    with pytest.warns(jostle.JostleWarning, match="20.0 m is too far to go by 1.00 s"):
        done = rehearse(Script(body(), cues=[Go(0, 1, (0, 0, 20))]), 6.0)
    assert place_at(done, 6.0) == pytest.approx([0, 0, 20], abs=0.1)


def test_a_half_turn_is_stepped_and_the_head_leads():
    done = rehearse(Script(body(), cues=[Face(0.5, (0.1, 0, -9))]), 3.5)
    assert abs(facing_at(done, 3.5)) == pytest.approx(180.0, abs=5.0)
    assert facing_at(done, 0.9, "head") > facing_at(done, 0.9) + 8.0
    assert np.abs(done.place.points).max() < 0.2
    assert faults(done) == []


def test_standing_shifts_the_weight_over_still_feet_and_differs_by_seed():
    a, again, b = (rehearse(Script(body(), seed=seed), 8.0) for seed in (1, 1, 2))
    assert 0.02 < np.ptp(a.place.points[:, 0]) < 0.1
    assert np.ptp(a.frames["leftFoot"].translations, axis=0).max() < 0.003
    assert np.array_equal(a.clip.rotations, again.clip.rotations)
    assert np.abs(a.place.points - b.place.points).max() > 0.01


@pytest.mark.filterwarnings("ignore::jostle.JostleWarning")
@pytest.mark.parametrize(
    "cues",
    [
        [Go(1, 2, (0, 0, 0))],
        [Go(1, 1, (0, 0, 2))],
        [Go(-2, 1, (0, 0, 2))],
        [Go(9, 12, (0, 0, 2)), Move("jump", Stages(13, 14, 15, 16))],
        [Go(0, 3, (0, 0, 0), via=[(0, 0, 1.5), (0, 0, 1.5)])],
        [Go(0, 2, (0, 0, 2)), Go(0, 2, (2, 0, 0)), Face(0, (0, 0, 0))],
        [Go(0, 1, (0.2, 0, 0), ball_radius_m=0.11), Look(0, (0, 0, 0))],
        [Move(name, Stages(0, 0, 0, 0)) for name in ("shoot", "trap", "jump", "lunge", "stamp")],
        [Go(0, 2, (0, 0, 3)), Move("pass", Stages(0, 0.1, 0.2, 0.3), at=(9, 0, 9))],
    ],
)
def test_awkward_cues_still_give_a_body_on_its_feet(cues):
    done = rehearse(Script(body(), cues=cues), 3.0)
    assert np.isfinite(done.clip.rotations).all()
    assert done.frames["hips"].translations[:, 1].min() > 0.55


def test_a_small_step_back_after_arriving_does_not_turn_the_body_round():
    cues = [Go(0, 1.5, (0, 0, 1.2)), Go(1.5, 2.6, (0, 0, 1.0), facing=(0, 0, 9))]
    done = rehearse(Script(body(), cues=cues), 3.0)
    assert np.abs(done.heading_deg).max() < 20.0
    assert place_at(done, 3.0) == pytest.approx([0, 0, 1.0], abs=0.06)
