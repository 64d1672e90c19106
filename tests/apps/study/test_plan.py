"""Counterbalancing, counted over whole rounds of participants."""

from collections import Counter
from itertools import pairwise

import pytest

from jostle._apps.study.design.model import Design
from jostle._apps.study.design.plan import latin_row, latin_rows, plan_for

QUESTION = {"name": "good", "type": "yes_no", "prompt": "Good?"}


def design_of(within, between=None, seed=1, attention=(), **task):
    factors = {name: {"levels": list(levels)} for name, levels in within.items()}
    factors |= {n: {"levels": list(each), "between": True} for n, each in (between or {}).items()}
    return Design(
        version="1",
        title="A study",
        consent="Agreed?",
        seed=seed,
        factors=factors,
        stimuli={"make": "video", "file": "a.mp4"},
        tasks=[{"name": "main", "questions": [QUESTION], **task}],
        attention=attention,
    )


def conditions(plan):
    return ["".join(trial.levels.values()) for trial in plan.trials]


@pytest.mark.parametrize("count", range(1, 8))
def test_a_latin_square_balances_places_and_neighbours(count):
    rows = [latin_row(range(count), row) for row in range(latin_rows(count))]
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert len(places) == count**2
    assert len(neighbours) == count * (count - 1)
    assert {*places.values(), *neighbours.values()} == {len(rows) // count}


def test_a_plan_is_the_same_in_every_release():
    """Someone who resumes after an upgrade must get the trials that they began."""
    plan = plan_for(design_of({"a": "12", "b": "xy"}, {"g": "PQ"}, repetitions=2), 5)
    assert " ".join(conditions(plan)) == "2xP 2yP 1yP 2xP 2yP 1xP 1xP 1yP"


def test_everyone_sees_each_condition_equally_often_in_an_order_of_their_own():
    design = design_of({"a": "123", "b": "wxyz"}, repetitions=3)
    plans = [plan_for(design, number) for number in range(20)]
    assert len({tuple(conditions(plan)) for plan in plans}) == 20
    for plan in plans:
        seen = Counter(zip(conditions(plan), (t.repetition for t in plan.trials), strict=True))
        assert (len(seen), max(seen.values())) == (36, 1)
    reseeded = design_of({"a": "123", "b": "wxyz"}, repetitions=3, seed=2)
    assert conditions(plan_for(reseeded, 0)) != conditions(plans[0])


def test_groups_never_differ_by_more_than_one_person():
    design, sizes = design_of({"a": "12"}, {"g": "PQR", "h": "ST"}), Counter()
    for number in range(60):
        plan = plan_for(design, number)
        sizes["".join(plan.group.values())] += 1
        assert all(plan.group.items() <= trial.levels.items() for trial in plan.trials)
        assert max(sizes.values()) == number // 6 + 1


def test_nested_blocks_come_in_every_order_within_each_group():
    within = {"a": "12", "b": "xy", "c": "klmn"}
    design, orders = design_of(within, {"g": "PQ"}, blocks=["a", "b"], repetitions=2), Counter()
    for plan in (plan_for(design, number) for number in range(8)):
        blocks = {(t.block, t.levels["a"] + t.levels["b"]) for t in plan.trials}
        assert [trial.block for trial in plan.trials] == sorted([1, 2, 3, 4] * 8)
        orders[plan.group["g"], " ".join(name for _, name in sorted(blocks))] += 1
    expected = ("1x 1y 2x 2y", "2x 2y 1x 1y", "1y 1x 2y 2x", "2y 2x 1y 1x")
    assert orders == Counter((group, order) for group in "PQ" for order in expected)


def test_a_few_videos_seen_once_take_every_place_in_turn():
    design = design_of({"a": "1234"})
    orders = [conditions(plan_for(design, number)) for number in range(4)]
    assert all(sorted(place) == list("1234") for place in zip(*orders, strict=True))


def test_sides_are_balanced_for_each_person_and_for_each_condition():
    reference = {"label": "Source", "set": {"file": "source.mp4"}}
    design = design_of({"m": "AB", "a": "123", "b": "xyzw"}, compare="m", reference=reference)
    on_left = Counter()
    for plan in (plan_for(design, number) for number in range(4)):
        assert {trial.videos[0].label for trial in plan.trials} == {"Source"}
        lefts = [trial.videos[1].level for trial in plan.trials]
        assert Counter(lefts) == {"A": 6, "B": 6}
        on_left.update(zip(conditions(plan), lefts, strict=True))
    assert (len(on_left), set(on_left.values())) == (24, {2})


def test_practice_comes_first_and_checks_are_spread_out():
    checks = [QUESTION | {"name": f"check{n}", "correct": "yes"} for n in range(3)]
    checks[0]["show"] = {"a": "3"}
    practice = [{"show": {"a": "2"}, "ask": False}, {"set": {"file": "easy.mp4"}}]
    design = design_of({"a": "123"}, repetitions=10, practice=practice, attention=checks)
    for plan in (plan_for(design, number) for number in range(10)):
        example, tried, *rest = plan.trials
        assert (example.kind, example.levels, example.questions) == ("practice", {"a": "2"}, ())
        assert tried.videos[0].stimulus.extra == {"file": "easy.mp4"}
        places = [index for index, trial in enumerate(rest) if trial.kind == "attention"]
        assert [(place - 1 - before) // 10 for before, place in enumerate(places)] == [0, 1, 2]
        shown = {rest[place].questions[0].name: len(rest[place].videos) for place in places}
        assert shown == {"check0": 1, "check1": 0, "check2": 0}


def test_a_task_can_keep_some_levels_and_shuffle_its_questions():
    questions = [QUESTION | {"name": name} for name in "pqrst"]
    design = design_of(
        {"a": "123"}, only={"a": ["1", "3"]}, questions=questions, shuffle_questions=True
    )
    plans = [plan_for(design, number) for number in range(6)]
    assert sorted(conditions(plans[0])) == ["1", "3"]
    orders = [{"".join(q.name for q in trial.questions) for trial in plan.trials} for plan in plans]
    assert all(len(order) == 1 for order in orders)
    assert len(set.union(*orders)) > 3
