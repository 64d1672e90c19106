"""Confidence, appraisal, minds and players."""

import subprocess
import sys
from dataclasses import replace

import pytest

from jostle import JostleError
from jostle.agents import Action, Intention, Mind, Personality, Scripted, Utility, World
from tests.agents.stories import beats

KICK = Action("kick", 2.0, None, 1.0, frees_at="uninterruptible")


def pair(**ann):
    world = World([KICK, Action.move("walk", 1.0)])
    world.add("Ann", **{"desires": {"goal": 1}, **ann})
    world.add("You", human=True, desires={"goal": 1})
    return world


def kick(confidence=60, target="goal", **more):
    return Intention("kick", target, confidence, achieves="goal", **more)


def played(world, intention, success, quality=1.0):
    act = world.begin("Ann", intention)
    events = world.step(1)
    world.commit(act)
    events += world.step(1)
    world.resolve(act, success, quality)
    return events + world.step(2)


@pytest.mark.parametrize(
    ("start", "signal", "change"),
    [(60, "thumbs_up", 30), (60, "reject", -15), (40, "thumbs_up", 15), (40, "reject", -30)],
)
def test_feedback_moves_confidence_as_in_the_papers_table(start, signal, change):
    world = pair(personality=Personality(threshold=0))
    act = world.begin("Ann", kick(start))
    world.signal("You", signal)
    world.step(1)
    assert act.confidence == start + change


@pytest.mark.parametrize(
    ("target", "signal", "aim", "change"),
    [
        ("You", "wave", None, 30),
        ("goal", "wave", None, -15),
        ("goal", "point", "goal", 30),
        ("goal", "point", [3, 4], -15),
    ],
)
def test_waving_and_pointing_count_by_where_the_act_aims(target, signal, aim, change):
    world = pair()
    act = world.begin("Ann", kick(70, target))
    world.signal("You", signal, aim)
    world.step(1)
    assert act.confidence == 70 + change


def test_each_answerer_counts_once_with_its_latest_answer():
    world = pair()
    act = world.begin("Ann", kick(70))
    for _ in range(5):
        world.signal("You", "reject")
    world.step(0.5)
    assert (act.stage, act.confidence) == ("interruptible", 55)
    world.signal("You", "thumbs_up")
    world.step(0.5)
    assert act.confidence == 100


def test_a_call_made_just_before_counts_too():
    world = pair()
    world.signal("You", "wave")
    world.step(1)
    act = world.begin("Ann", kick())
    world.step(1)
    assert act.stage == "cancelled"


@pytest.mark.parametrize("deaf", ["dislike", "unaware", "group", "hidden", "late"])
def test_feedback_that_does_not_count(deaf):
    world = pair()
    if deaf == "dislike":
        world.relate("Ann", "You", -0.5)
    elif deaf == "unaware":
        world.agents["Ann"].unaware_of.add("You")
    elif deaf == "group":
        world.regroup("You", "elsewhere")
    act = world.begin("Ann", kick(announced=deaf != "hidden"))
    world.step(1.9 if deaf == "late" else 0)
    world.signal("You", "reject")
    world.step(3)
    assert (act.stage, act.confidence) == ("uninterruptible", 60)


def test_a_doubter_waits_for_encouragement_before_giving_up():
    alone, backed = pair(), pair()
    acts = [world.begin("Ann", kick(40)) for world in (alone, backed)]
    backed.signal("You", "thumbs_up")
    for world in (alone, backed):
        world.step(1.9)
    assert [act.stage for act in acts] == ["interruptible"] * 2
    for world in (alone, backed):
        world.step(0.2)
    assert [act.stage for act in acts] == ["cancelled", "uninterruptible"]


def test_a_changed_situation_calls_an_act_off():
    world = pair()
    act = world.begin("Ann", kick(90))
    world.reconsider(act, 20, "the receiver is marked")
    (cancelled,) = (e for e in world.step(0) if e.name == "cancelled")
    assert world.explain(cancelled)[-2].why == "the receiver is marked"


def test_a_player_is_never_overruled_and_never_answered_for():
    world = pair(request="kick")
    act = world.begin("You", kick(10))
    events = world.step(3)
    assert act.stage == "uninterruptible"
    assert beats(events, "signal") == [("Ann", "wave")]
    world.resolve(act, False)
    assert ("Ann", "anger") in beats(world.step(2), "feel")
    assert beats(played(world, kick(90, "You"), True), "signal", "confidence") == []


def test_a_players_ignored_call_ends_in_anger():
    world = pair(personality="stubborn")
    world.signal("You", "wave")
    world.step(0.5)
    assert ("You", "anger") in beats(played(world, kick(), False), "feel")


def test_an_agent_having_a_bad_day_defers_more():
    def gives_way(misses):
        world = pair()
        for _ in range(misses):
            played(world, kick(95), False)
        act = world.begin("Ann", kick(75))
        world.signal("You", "wave")
        world.step(1)
        return act.stage == "cancelled"

    assert [gives_way(0), gives_way(2)] == [False, True]


def test_emotions_and_form_fade_by_their_half_lives():
    world = pair()
    played(world, kick(), False)
    ann = world.agents["Ann"]
    felt, form = ann.emotions["frustration"], ann.form
    assert form < 0 > ann.mood
    world.step(3)
    assert ann.emotions["frustration"] == pytest.approx(felt / 2)
    world.step(117)
    assert (ann.emotions, ann.form) == ({}, pytest.approx(form / 2))


@pytest.mark.parametrize(
    ("confidence", "success", "quality", "sensed"),
    [
        (65, True, 1.0, "stronger_reward"),
        (95, True, 1.0, "expected_reward"),
        (95, True, 0.2, "weaker_reward"),
        (10, True, 1.0, "unexpected_reward"),
        (35, False, 1.0, "stronger_punishment"),
        (5, False, 1.0, "expected_punishment"),
        (5, False, 0.2, "weaker_punishment"),
        (90, False, 1.0, "unexpected_punishment"),
    ],
)
def test_the_emotivector(confidence, success, quality, sensed):
    events = played(pair(), kick(confidence), success, quality)
    assert beats(events, "sense")[0] == ("Ann", sensed)
    assert (("Ann", "surprise") in beats(events, "feel")) == sensed.startswith("unexpected")


def test_onlookers_learn_what_to_expect():
    world = pair()
    first = beats(played(world, kick(), False), "feel")
    played(world, kick(), False)
    later = beats(played(world, kick(75), False), "feel")
    assert [dict(felt[::-1])["You"] for felt in (first, later)] == ["hope", "fear"]


@pytest.mark.parametrize(
    ("personality", "ending"),
    [
        ("obliging", [("Al", "frustration"), ("Vic", "relief"), ("Fay", "relief")]),
        ("stubborn", [("Al", "joy"), ("Vic", "anger"), ("Fay", "anger"), ("Al", "sorry_for")]),
    ],
)
def test_a_friend_objects_to_harm_for_the_victims_sake(personality, ending):
    world = World([Action("shove")])
    shove = Intention("shove", "Vic", 70, achieves="shoved", chance=1)
    world.add("Al", Scripted([shove]), personality=personality, desires={"shoved": 0.6})
    world.add("Vic", desires={"shoved": -1})
    world.add("Fay", liking={"Vic": 0.9})
    world.relate("Al", "Vic", -0.5)
    world.relate("Al", "Fay", 0.6)
    events = world.step(10)
    assert beats(events, "signal") == [("Vic", "reject"), ("Fay", "reject")]
    assert beats(events, "feel")[-len(ending) :] == ending


def test_news_is_felt_by_desire_and_blame():
    world = pair()
    world.add("Rival", desires={"goal": -1})
    world.happen("goal")
    assert beats(world.step(1), "feel") == [
        ("Ann", "joy"),
        ("You", "joy"),
        ("Rival", "frustration"),
    ]
    world.happen("goal", blame="Ann")
    assert beats(world.step(1), "feel")[-1] == ("Rival", "anger")
    assert world.agents["Rival"].beliefs == {"goal": True}


def test_a_faint_emotion_does_not_wipe_a_strong_one_off_the_face():
    world = pair(desires={"goal": 1, "rain": -0.2})
    for fact in ("goal", "rain"):
        world.happen(fact)
        world.step(0.5)
    ann = world.agents["Ann"]
    assert (list(ann.emotions), ann.shown.emotion) == (["joy", "frustration"], "joy")


def test_stages_of_two_acts_overlap():
    world = pair(mind=Scripted([kick(), Intention("walk"), kick()]))
    world.step(2.5)
    ann = world.agents["Ann"]
    assert [act.stage for act in ann.acts] == ["uninterruptible", "moving"]
    world.step(1)
    assert [act.stage for act in ann.acts] == ["uninterruptible", "interruptible"]


@pytest.mark.parametrize(("personality", "chosen"), [("obliging", "You"), ("stubborn", "goal")])
def test_a_utility_mind_weighs_a_call_by_personality(personality, chosen):
    options = [kick(80, needs="ball"), kick(60, "You", needs="ball")]
    world = pair(mind=Utility(options), personality=personality)
    world.signal("You", "wave")
    assert beats(world.step(0.5), "decide") == []
    world.agents["Ann"].beliefs["ball"] = True
    (decided,) = (e for e in world.step(0.3) if e.kind == "decide")
    assert decided.target == chosen
    assert "against" in decided.why


def test_a_utility_mind_decides_again_after_giving_way_and_stops_when_satisfied():
    times = {"uninterruptible_s": 0.1}
    options = [kick(64), kick(55, "You", chance=1, times=times)]
    world = pair(mind=Utility(options), personality=Personality(heed=0))
    world.define(replace(KICK, frees_at="done"))
    world.step(0.1)
    world.signal("You", "reject")
    world.step(30)
    assert [e.target for e in world.trace if e.kind == "decide"] == ["goal", "You"]


def test_a_mind_can_answer_a_call():
    class Friendly(Mind):
        def hear(self, agent, signal):
            world.signal(agent, "thumbs_up", signal.agent)

    world = pair(mind=Friendly())
    world.signal("You", "wave")
    assert beats(world.step(5), "signal") == [("You", "wave"), ("Ann", "thumbs_up")]


def test_a_minds_own_error_reaches_the_game_and_the_run_goes_on():
    class Flaky(Mind):
        def decide(self, agent):
            return kick() if 1 / agent.time_s else None

    world = pair(mind=Flaky())
    with pytest.raises(ZeroDivisionError):
        world.step(1)
    assert beats(world.step(1), "decide") == [("Ann", "kick")]


def test_a_judge_gives_the_outcome():
    world = World([Action("kick")], judge=lambda act: (act.target == "near", 0.5))
    world.add("Ann", Scripted([kick(target="near"), kick(target="far")]))
    outcomes = [(e.success, e.value) for e in world.step(9) if e.name == "resolution"]
    assert outcomes == [(True, 0.5), (False, 0.5)]


def test_an_agent_may_leave_in_the_middle_of_an_act():
    world = pair()
    world.begin("Ann", kick())
    world.remove("Ann")
    world.signal("You", "reject")
    assert beats(world.step(9), "confidence") == []
    assert not world.acts


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w: w.begin("Anne", kick()), "no agent 'Anne'; choose from: Ann, You"),
        (lambda w: w.begin("Ann", Intention("kik")), "'kik'; choose from: kick, walk"),
        (lambda w: [w.begin("Ann", kick()) for _ in "12"], "still announcing kick"),
        (lambda w: w.cancel(w.begin("Ann", Intention("walk"))), "cancelled in its moving stage"),
        (lambda w: w.resolve(w.begin("Ann", kick()), True), "resolved in its interruptible stage"),
        (lambda w: w.commit(pair().begin("Ann", kick())), "not of this world"),
        (lambda w: w.commit(7), "no act 7 is under way"),
        (lambda w: w.signal("You", "shout"), "choose from: point, wave, reject, thumbs_up"),
        (lambda w: w.step(float("nan")), "dt_s is nan"),
        (lambda w: w.add("Ann"), "already an agent"),
        (lambda w: w.add("Bo", desires={"goal": 5}), "from -1 to 1"),
        (lambda w: w.add("Bo", personality="brave"), "choose from: steady, stubborn"),
        (lambda w: kick(120), "from 0 to 100"),
        (lambda w: Action("kick", -1), "kick's interruptible_s is -1"),
        (lambda w: Personality(optimism=2), "optimism is 2"),
        (lambda w: World(condition="all"), "choose from: full, classic"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(mistake, message):
    with pytest.raises(JostleError, match=message):
        mistake(pair())


def test_the_library_imports_nothing_but_pythons_own():
    code = (
        "import sys; before = set(sys.modules); import jostle.agents; "
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'jostle'}"
