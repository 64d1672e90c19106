"""The choice between a library's clip and a generated reaction."""

import shutil

import numpy as np
import pytest

import jostle
from jostle import push
from jostle._judge.push.levels import direction_vector, impulse_of_level
from tests.motion.push.shoved import run
from tests.motion.push.test_making import body, place, walker


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library") / "hits"
    folder.mkdir()
    jostle.save(push.react(body(), level=3), folder / "behind.bvh")
    return folder


@pytest.fixture(scope="module")
def library(folder):
    return push.index_reactions(folder)


def answer(library, level, direction_deg, speed=0.0):
    actor = jostle.Actor(body(), heading_deg=70)
    reactor = push.Reactor(actor, library, prepare=False)
    for _ in range(20):
        reactor.step(0.1, jostle.Activity(velocity=direction_vector(70) * speed))
    return reactor.push(impulse_of_level(level) * direction_vector(direction_deg, 70))


@pytest.mark.parametrize(
    ("level", "direction_deg", "chosen", "clip_share"),
    [
        (2.2, 0, "library", 0.72),
        (3, -20, "library", 0.72),
        (1, 0, "generated", 0.35),
        (3, 45, "generated", 0.61),
    ],
)
def test_a_clip_plays_within_a_level_and_22_degrees(
    library, level, direction_deg, chosen, clip_share
):
    match = answer(library, level, direction_deg)
    assert (match.chosen, match.reaction.file) == (chosen, "behind.bvh")
    assert match.clip_share == pytest.approx(clip_share, abs=0.02)
    lower = min(match.force_share.value, match.angle_share.value)
    assert lower == (match.clip_share if chosen == "library" else 0.82)


def test_a_clip_that_starts_from_standing_is_too_weak_for_a_walker(library):
    match = answer(library, 3, 0, speed=1.3)
    assert match.chosen == "generated"
    assert match.level_mismatch == pytest.approx(-2.25, abs=0.2)
    assert "already moving" in match.reason


def test_the_clip_is_played_at_its_level_on_a_child(library):
    matches = []
    made = push.react(body("child"), level=2.2, library=library, on_match=matches.append)
    found = push.analyse(made)
    assert [each.chosen for each in matches] == ["library"]
    assert found.level == pytest.approx(3, abs=0.3)
    assert found.start_s == pytest.approx(0.5, abs=0.04)


def test_the_body_s_own_clip_goes_on_after_a_library_s(library):
    matches = []
    made = push.react(walker(), level=3, at=0.0, library=library, on_match=matches.append)
    assert matches[0].chosen == "library"
    assert place(made, "hips")[-1, 2] > place(walker(), "hips")[-1, 2] + 1.0
    assert np.linalg.norm(np.diff(place(made, "hips"), axis=0), axis=1).max() < 3.0 / 60


def test_an_index_finds_its_clips_or_says_where_they_are_not(library, folder, tmp_path, capsys):
    library.save(folder.parent / "index.json")
    words = "push", "react", "builtin:average", "--level", "3", "-o", tmp_path / "a.bvh"
    status, _, said = run(capsys, *words, "--library", folder.parent / "index.json")
    assert (status, "library: behind.bvh" in said) == (0, True)
    shutil.copy(folder.parent / "index.json", tmp_path)
    with pytest.raises(jostle.JostleError, match="the `folder` of its clips"):
        push.Reactor(jostle.Actor(body()), push.load_reactions(tmp_path / "index.json"))
