"""What happens in scenes. Nothing here is animated."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from jostle._apps.demo.scenes import SCENES
from jostle._apps.stage.aim import Mark, attempt, chance
from jostle._apps.stage.script import SCENES as BUILT_IN
from jostle.agents import EMOTIONS, PERSONALITIES
from jostle.stage import CONDITIONS, tell
from tests.apps.stage.scenes import beats, follows, told


def test_throw_follows_section_2_2_of_3motion():
    assert beats(tell("builtin:throw")) == [
        "Bob announces throw",
        "Bob feels joy",
        "Hanna feels happy_for",
        "Steve feels fear",
        "Bob commits to throw",
        "Bob feels confidence",
        "Hanna feels excitement",
        "Steve feels less fear",
        "Bob succeeds at throw",
        "Bob feels joy",
        "Hanna feels happy_for",
        "Steve feels relief",
        "Bob feels confidence",
    ]


def test_pass_follows_section_4_3_1_of_soccer_pucks():
    story = tell("builtin:pass")
    assert (story.events[0].agent, story.events[0].name) == ("Top", "dribble")
    assert follows(
        story,
        *("Top announces shoot", "Top signals point", "Bottom signals wave"),
        *("Top calls off shoot", "Top feels frustration", "Top succeeds at pass"),
        *("Bottom succeeds at shoot", "Bottom feels joy", "Top feels joy"),
    )
    assert next(e for e in story.events if e.kind == "signal").target == "goal"
    heard = next(event for event in story.events if event.kind == "confidence")
    assert (heard.name, heard.change, heard.value) == ("Bottom", -15, 45)
    assert story.unfinished == ()


@pytest.mark.parametrize(
    "change", ["stubborn", {"threshold": 20}, replace(PERSONALITIES["steady"], loss_if_expecting=5)]
)
def test_a_stubborn_striker_shoots_misses_and_angers_his_teammate(change):
    story = tell("builtin:pass", personalities={"Top": change})
    ending = ("Top fails at shoot", "Top feels frustration", "Bottom feels anger")
    assert follows(story, "Bottom signals wave", "Top commits to shoot", *ending)
    assert not any("pass" in beat or "joy" in beat for beat in beats(story))
    (left,) = story.unfinished
    assert "line" in left
    assert "Bottom never got to shoot; they have no football" in left


def test_the_shover_goes_on_or_relents_by_personality():
    opening = ("Rex announces shove", "Sam feels fear", "Mia signals reject")
    ending = ("Rex succeeds at shove", "Sam feels anger", "Mia feels anger", "Rex feels sorry_for")
    assert follows(tell("builtin:shove"), *opening, *ending)
    mild = tell("builtin:shove", personalities={"Rex": "obliging"})
    assert follows(mild, *opening, "Rex calls off shove", "Sam feels relief", "Mia feels relief")
    assert "Rex commits to shove" not in beats(mild)


@pytest.mark.parametrize("scene", ["throw", "pass", "shove"])
def test_conditions_differ_only_in_what_is_shown(scene):
    stories = {each: tell(f"builtin:{scene}", condition=each) for each in CONDITIONS}

    def events(condition, shown):
        own = (e for e in stories[condition].events if (e.kind == "show") == shown)
        return tuple((e.time_s, e.agent, e.name, e.value) for e in own)

    assert len({events(each, False) for each in CONDITIONS}) == 1
    assert len({story.duration_s for story in stories.values()}) == 1
    assert len({events(each, True) for each in CONDITIONS}) == len(CONDITIONS)
    assert events("none", True) == ()
    assert all(name in EMOTIONS for _, _, name, _ in events("reaction", True))


def test_a_seed_repeats_and_others_give_other_outcomes():
    def stubborn(seed):
        return tell("builtin:pass", seed=seed, personalities={"Top": "stubborn"})

    assert stubborn(3).events == stubborn(3).events
    assert {"Top fails at shoot" in beats(stubborn(seed)) for seed in range(8)} == {True, False}


def test_a_shot_arrives_as_often_as_skill_and_geometry_say():
    goal, near = Mark(np.array([0.0, 0.8, 0.0]), 1.5, "nets", 0.0), np.array([1.0, 0.0, 5.0])
    odds, random = chance("shoot", near, goal, 0.4), Random(1)
    assert chance("shoot", 2 * near, goal, 0.4) < odds < chance("shoot", near, goal, 0.8)
    assert chance("shoot", near[::-1], goal, 0.4) < 0.5 * odds
    assert chance("shoot", -near, goal, 1.0) == 0.0
    flights = [attempt("shoot", near, goal, 0.4, 0.11, random) for _ in range(600)]
    assert np.mean([each.arrives for each in flights]) == pytest.approx(odds, abs=0.05)
    for each in flights:
        assert (abs(each.lands[0]) < 1.5) == (abs(each.rests[0]) < 1.5) == each.arrives


_WATCHED = """
    props:
      ball: ball
      cans: {{kind: cans, at: [3, 0]}}
      wall: {{kind: box, at: [0, -2], size: [2, {height}, 0.2]}}
    cast:
      Ann: {{at: [0, 0], has: ball, script: {{do: throw, at: cans}}}}
      Ben: {{at: [0, -4], likes: Ann, sees: {sees}}}
"""


@pytest.mark.parametrize(
    ("height", "sees", "notices"), [(1, 9, True), (2, 9, False), (1, 3, False)]
)
def test_nobody_answers_what_they_cannot_see(tmp_path, height, sees, notices):
    story = told(tmp_path, _WATCHED.format(height=height, sees=sees))
    assert any(event.agent == "Ben" for event in story.events) == notices


def test_a_bad_day_wears_down_one_who_chooses_for_himself(tmp_path):
    story = told(
        tmp_path,
        """
        props: {ball: ball, cans: {kind: cans, at: [3, 0]}}
        cast:
          Ann:
            at: [0, 0]
            has: ball
            goals: hit
            choices:
              - {do: throw, at: cans, confidence: 62, outcome: failure, achieves: hit, tries: 3}
              - {do: fetch, to: ball, tries: 3}
        """,
    )
    decided = [event for event in story.events if event.kind == "decide"]
    assert [event.name for event in decided] == ["throw", "fetch", "throw", "fetch", "throw"]
    assert decided[0].why.startswith("it is worth 0.62")
    assert follows(story, "Ann fails at throw", "Ann fails at throw", "Ann calls off throw")


def test_an_action_of_ones_own_is_felt_and_facts_order_the_steps(tmp_path):
    story = told(
        tmp_path,
        """
        actions:
          scold: {gesture: point, within: 1.5, worth_to_target: -0.8}
        cast:
          Ann: {at: [0, 0], script: {do: scold, at: Ben, achieves: told off}}
          Ben: {at: [4, 0], likes: {Ann: -0.2}, script: {do: run, to: [8, 0], needs: told off}}
        """,
    )
    assert [(deed.who, deed.kind) for deed in story._deeds] == [
        ("Ann", "walk"),
        ("Ann", "own"),
        ("Ben", "run"),
    ]
    assert story._deeds[0].path[-1] == pytest.approx([2.5, 0, 0])
    assert follows(story, "Ben feels fear", "Ann succeeds at scold", "Ben feels anger")


def test_two_who_go_for_each_other_take_turns_and_a_long_story_is_stopped(tmp_path):
    both = """
        longest: {}
        cast:
          Ann: {{at: [0, 0], script: {{do: high_five, with: Ben}}}}
          Ben: {{at: [3, 0], script: {{do: high_five, with: Ann}}}}
    """
    story = told(tmp_path, both.format(60))
    assert follows(story, "Ann succeeds at high_five", "Ben announces high_five")
    assert story.unfinished == ()
    (left,) = told(tmp_path, both.format(4)).unfinished
    assert "line 5" in left
    assert "stops at 4 s" in left


def test_the_stories_follow_the_first_retarget_in_the_demo():
    files = [scene.files[-1] for scene in SCENES[:5]]
    assert files == ["belly_pat-heavy-jostle.glb", *(f"stage-{name}.glb" for name in BUILT_IN)]


def test_nobody_calls_for_a_ball_that_is_not_in_play(tmp_path):
    story = told(
        tmp_path,
        """
        props: {ball: football, goal: {kind: goal, at: [4, 0]}}
        cast:
          Kim:
            at: [0, 0]
            has: ball
            likes: Lee
            script: [{do: shoot, at: goal, confidence: 100}, {do: high_five, with: Lee}]
          Lee: {at: [0, -2], likes: Kim, asks_for: pass}
        """,
    )
    signals = [beat for beat in beats(story) if beat.startswith("Lee signals")]
    assert signals == ["Lee signals wave", "Lee signals thumbs_up"]
