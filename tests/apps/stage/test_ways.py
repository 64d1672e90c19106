"""Where characters go and stand, so that nobody goes through anything."""

import numpy as np
import pytest

from benchmarks.stage_ways import nearest_m
from jostle import JostleWarning
from jostle._apps.stage.pathfinding import Footprint, line, shortest
from jostle.stage import stage
from tests.apps.stage.scenes import follows, told, written


def ends(story):
    return {deed.who: deed.path[-1] for deed in story._deeds if deed.walk}


def test_walking_takes_time_and_goes_round_others(tmp_path):
    story = told(
        tmp_path,
        """
        cast:
          Ann: {at: [0, 0], script: [{do: walk, to: [5, 0]}, {do: wait}, {do: run, to: [5, 5]}]}
          Ben: {at: [2.5, 0.1]}
        """,
    )
    walk, _, run = story._deeds
    assert walk.resolve_s - walk.start_s == pytest.approx(4.95, abs=0.06)
    assert run.resolve_s - run.start_s == pytest.approx(2.95, abs=0.06)
    assert walk.path[1] == pytest.approx([2.5, 0, -0.77], abs=0.01)


def test_four_who_change_places_all_arrive_and_never_meet(tmp_path):
    story = told(
        tmp_path,
        """
        cast:
          Ann: {at: [-2.5, 0], script: {do: walk, to: [2.5, 0]}}
          Ben: {at: [2.5, 0], script: {do: walk, to: [-2.5, 0]}}
          Cy: {at: [0, -2.5], script: {do: run, to: [0, 2.5]}}
          Di: {at: [0, 2.5], script: {do: walk, to: [0, -2.5]}}
        """,
    )
    for deed in story._deeds:
        assert deed.path[-1] == pytest.approx(-deed.path[0])
    assert nearest_m(story)[0] > 0.55


@pytest.mark.parametrize("to", ["crate", "[0.5, 2]", "[0.5, 3]"])
def test_two_go_round_a_long_wall_and_do_not_stand_in_one_place(tmp_path, to):
    story = told(
        tmp_path,
        f"""
        props:
          wall: {{kind: box, at: [0, 0], size: [5, 1, 0.3]}}
          crate: {{kind: crate, at: [0.5, 3]}}
        cast:
          Ann: {{at: [0, -0.6], script: {{do: walk, to: {to}}}}}
          Ben: {{at: [1, -2], script: {{do: walk, to: {to}}}}}
        """,
    )
    assert all(np.linalg.norm(end - [0.5, 0, 2.5]) < 1.7 for end in ends(story).values())
    between_m, to_a_prop_m = nearest_m(story)
    assert between_m > 0.55
    assert to_a_prop_m > 0.2


@pytest.mark.parametrize("seed", range(12))
def test_a_path_keeps_clear_of_whatever_is_strewn_between_its_ends(seed):
    draw = np.random.default_rng(seed)
    things = [
        Footprint(
            draw.uniform(-2.5, 2.5, 3) * [1, 0, 1], 0.0, (*draw.uniform(0.1, 1, 2),), 30.0 * i
        )
        for i in range(6)
    ]
    path = shortest(np.array([-5.0, 0, 0]), np.array([5.0, 0, 0]), things)
    points = np.vstack(list(map(line, path, path[1:])))
    assert min(thing.gap_m(points).min() for thing in things) > 0.44
    assert points[[0, -1], 0] == pytest.approx([-5, 5])


def test_a_narrow_door_is_squeezed_through():
    def wall(x, z, *halves_m):
        return Footprint(np.array([x, 0.0, z]), 0.0, halves_m)

    room = [wall(-2, 0, 0.1, 2), wall(2, 0, 0.1, 2), wall(0, -2, 2, 0.1)]
    front = [wall(-0.85, 2, 1.15, 0.1), wall(1.55, 2, 0.45, 0.1)]  # a door from 0.3 to 1.1
    path = shortest(np.array([-1.0, 0, 0]), np.array([-1.0, 0, 4]), [*room, *front])
    points = np.vstack(list(map(line, path, path[1:])))
    assert min(thing.gap_m(points).min() for thing in (*room, *front)) > 0.24


def test_a_shove_comes_from_a_side_that_leaves_room_to_stagger(tmp_path):
    scene = """
        props: {{crate: {{kind: crate, at: [1.6, {}]}}}}
        cast:
          Rex: {{at: [-3, 0], script: {{do: shove, at: Sam, level: 4, confidence: 100}}}}
          Sam: {{at: [0, 0]}}
    """
    assert ends(told(tmp_path, scene.format(3)))["Rex"] == pytest.approx([-1.25, 0, 0])
    assert abs(ends(told(tmp_path, scene.format(0)))["Rex"][2]) > 0.5


@pytest.mark.parametrize(
    ("ball", "do", "height", "steps_aside"),
    [("football", "pass", 0.5, True), ("ball", "throw", 0.5, False), ("ball", "throw", 1.4, True)],
)
def test_a_player_steps_aside_for_a_clear_way(tmp_path, ball, do, height, steps_aside):
    story = told(
        tmp_path,
        f"""
        props: {{ball: {ball}, box: {{kind: box, at: [1.5, 0], size: [0.5, {height}, 0.5]}}}}
        cast:
          Ann: {{at: [0, 0], has: ball, script: {{do: {do}, to: Ben, outcome: success}}}}
          Ben: {{at: [4, 0]}}
        """,
    )
    assert follows(story, f"Ann succeeds at {do}")
    assert (abs(story._deeds[-1].path[0][2]) > 0.7) == steps_aside
    assert ("must have a clear way" in str(story)) == steps_aside


def test_what_cannot_be_avoided_is_told_with_its_line(tmp_path):
    scene = """
        props: {ball: football, wall: {kind: box, at: [2, 0], size: [0.2, 1, 12]}}
        cast:
          Ann: {at: [0, 0], has: ball, script: {do: pass, to: [4, 0], wind_up: 1}}
    """
    with pytest.warns(JostleWarning, match=r"line 4: .*ball goes through wall at \d\.\d s; give"):
        stage(written(tmp_path, scene))
