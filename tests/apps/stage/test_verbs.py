"""The verbs of ordinary stories, as they are told."""

import numpy as np
import pytest
import yaml

from jostle import JostleError
from jostle._apps.stage.script import scene_path
from jostle.stage import tell
from tests.apps.stage.scenes import beats, follows

ROOM = {
    "table": {"kind": "table", "at": [3, 0]},
    "vase": {"kind": "vase", "on": "table"},
    "chair": {"kind": "chair", "at": [-2, -2]},
    "bench": {"kind": "bench", "at": [0, -3]},
    "box": {"kind": "box", "at": [1, 2]},
}


def scene(ann, ben=(), **more):
    cast = {"Ann": {"at": [0, 0], "script": ann}, "Ben": {"at": [-2, 1], "script": list(ben)}}
    for who in cast:
        cast[who] |= more.pop(who, {})
    return {"props": ROOM, "cast": cast, **more}


def deeds(story, who):
    return [deed for deed in story._deeds if deed.who == who]


def kinds(story, who):
    return [deed.kind for deed in deeds(story, who)]


def test_a_dict_tells_the_story_that_its_file_does():
    written = yaml.safe_load(scene_path("builtin:theft").read_text(encoding="utf-8"))
    assert tell(written).as_json() == tell("builtin:theft").as_json()


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"do": "sit", "on": "table"}, r"\[0\].on: there is no seat 'table'"),
        ({"do": "walk", "to": [0, float("nan")]}, r"\[0\].to.*each within 100"),
        ({"do": "walk", "to": object()}, r"\[0\].to.*give the name"),
        ({"do": "speak"}, r"\[0\]: there is nothing to speak"),
        ({"do": "pick_up", "what": "bench"}, r"\[0\].what: bench is too large for one"),
        ({"do": "carry", "what": "vase", "with": "Ben", "to": [1, 1]}, ".*too small for two"),
        ({"do": "carry", "what": "table", "with": "Ben", "to": [1, 1]}, ".*something stands on"),
        ({"do": "give", "to": "box"}, r"\[0\].to: this is no character"),
        ({"do": "walk", "to": "box", "announced": False}, ".*means nothing for walk"),
    ],
)
def test_a_mistake_in_a_dict_names_its_key(step, words):
    with pytest.raises(JostleError, match=f"^scene: cast.Ann.script{words}"):
        tell(scene([step]))


def test_a_dict_that_holds_itself_is_refused():
    steps = []
    steps.append({"do": "wait", "if_succeeds": steps})
    with pytest.raises(JostleError, match="holds itself"):
        tell(scene(steps))


def test_a_thief_gives_way_to_one_he_fears_and_a_bold_one_does_not():
    story = tell("builtin:theft")
    wanted = ("Kit succeeds at take", "Olga feels anger", "Olga signals reject", "Kit feels fear")
    assert follows(story, *wanted, "Kit calls off refuse", "Kit succeeds at give")
    bold = tell("builtin:theft", personalities={"Kit": "hothead"})
    assert follows(bold, "Olga signals reject", "Kit succeeds at refuse")
    assert story.unfinished == bold.unfinished == ()


@pytest.mark.parametrize(
    ("gait", "facing", "is_seen"),
    [("sneak", [-9, 1], False), ("sneak", [9, 1], True), ("walk", [-9, 1], True)],
)
def test_sneaking_hides_one_from_those_who_face_away(gait, facing, is_seen):
    steps = [{"do": gait, "to": [1, 0]}, {"do": "take", "what": "vase", "announced": False}]
    steps[1]["achieves"] = "stolen"
    story = tell(scene(steps, Ben={"facing": facing, "goals": {"stolen": -1}, "likes": "Ann"}))
    assert any(beat.startswith("Ben feels") for beat in beats(story)) == is_seen
    assert "Ben signals reject" not in beats(story)


def test_a_thing_goes_from_a_table_through_two_pairs_of_hands_to_a_bench():
    ann = [{"do": "pick_up", "what": "vase"}, {"do": "give", "to": "Ben"}]
    story = tell(scene(ann, [{"do": "put_down", "on": "bench"}]))
    assert deeds(story, "Ann")[0].aim == pytest.approx([3, 0.72, 0])
    (down,) = deeds(story, "Ben")
    assert down.start_s >= deeds(story, "Ann")[-1].end_s - 1e-6
    assert (down.thing, down.aim[1], story.unfinished) == ("vase", 0.45, ())
    assert np.abs(down.aim - [0, 0.45, -3]).max() < 0.65


def test_one_who_sits_stands_up_to_go_and_two_keep_their_distance_under_a_load():
    ann = [
        {"do": "wait", "seconds": 2},
        {"do": "carry", "what": "bench", "with": "Ben", "to": [0, 3]},
    ]
    story = tell(scene(ann, [{"do": "sit", "on": "chair"}]))
    assert kinds(story, "Ben") == ["sit", "stand", "pick_up", "carry"]
    ours, theirs = (deeds(story, who)[-1].walk for who in ("Ann", "Ben"))
    times_s = np.linspace(ours.sets_off_s, ours.arrives_s, 20)
    assert np.linalg.norm(ours.at(times_s) - theirs.at(times_s), axis=1) == pytest.approx(1.96)
    assert 0.5 * (ours.path[-1] + theirs.path[-1]) == pytest.approx([0, 0, 3])


def test_a_follower_keeps_behind_for_every_leg():
    ann = [{"do": "walk", "to": [0, 5]}, {"do": "walk", "to": [5, 5]}]
    story = tell(scene(ann, [{"do": "follow", "to": "Ann", "says": "Wait!"}]))
    led, followed = deeds(story, "Ann"), deeds(story, "Ben")
    assert followed[0].start_s < led[0].start_s + 0.2
    assert followed[-1].resolve_s > led[-1].resolve_s
    assert np.linalg.norm(followed[-1].path[-1] - [5, 0, 5]) == pytest.approx(1.15)
    assert [deed.says for deed in followed if deed.says] == ["Wait!"]


def test_what_cannot_be_handled_yet_says_why():
    story = tell(
        scene(
            [{"do": "take", "what": "box"}],
            [{"do": "give", "to": "Ann", "what": "vase"}],
            Ben={"has": "box"},
        )
    )
    assert "Ben has box, so take it `from` them" in story.unfinished[0]
    assert "they do not have vase" in story.unfinished[1]


def test_a_scene_keeps_its_own_action_of_a_verbs_name_and_it_is_no_punch():
    story = tell(scene([{"do": "sit"}], actions={"sit": {"wind_up": 2}}))
    assert "Ann succeeds at sit" in beats(story)
    assert story._deeds[0].step.manner.gesture == "act"
