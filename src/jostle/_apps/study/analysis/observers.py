"""Simulated observers, who answer as a design's `observers` section assumes.

An answer is a tendency, plus the person's own bias, plus noise. Each effect is a little larger or
smaller in each person, and on a lapse the answer is drawn at random.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy.special import expit, logit

from jostle._apps.study.analysis.answers import Answers, answers_of, numbers_of, scale_of
from jostle._apps.study.analysis.spec import Observers, Shift, Tendency
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.plan import Trial
from jostle._apps.study.design.questions import COMPARISONS, RATINGS, Check, Question
from jostle._apps.study.stats.cells import Floats

Value: TypeAlias = float | str | dict[str, float]
"""As `Question` describes it. A rating of compared videos has one for each level."""

SIMULATED_TEXT = "Simulated answer: nobody wrote this."
_DEFAULT_EFFECT = 0.5  # from a factor's first level to its last, in units of the noise


class Observer:
    """One simulated participant. The same seed and index give the same person."""

    def __init__(self, design: Design, seed: int, index: int) -> None:
        self._design = design
        self._random = np.random.default_rng([seed, index])
        self._traits = draw_traits(design, 1, self._random)

    def answer(self, trial: Trial) -> dict[str, Value]:
        """By each question's name."""
        return self.answer_all([trial])[0]

    def answer_all(self, trials: Sequence[Trial]) -> list[dict[str, Value]]:
        asked = list(_asked(trials))
        values = respond(self._design, rows_for(self._design, trials), self._traits, self._random)
        given: list[dict[str, Value]] = [{} for _ in trials]
        for (screen, question, level), value in zip(asked, values.tolist(), strict=True):
            answers = given[screen]
            if question.type == "side_by_side":
                if value and level is not None:
                    answers[question.name] = level
            elif level is None:
                answers[question.name] = _spelt(question, value)
            else:
                by_level = answers.setdefault(question.name, {})
                assert isinstance(by_level, dict)
                by_level[level] = value
        return given

    def answer_form(self, questions: Sequence[Question]) -> dict[str, Value]:
        """Questions about no video, such as age, are answered at random."""
        return {q.name: _spelt(q, float(_guesses(q, 1, self._random)[0])) for q in questions}


def rows_for(design: Design, trials: Sequence[Trial]) -> Answers:
    """One person's rows, not yet answered."""
    asked = list(_asked(trials))
    levels = {
        name: [trials[screen].levels.get(name, level or "") for screen, _, level in asked]
        for name in design.factors
    }
    screens, names = [row[0] for row in asked], [row[1].name for row in asked]
    return answers_of(design, ["1"] * len(asked), screens, names, levels, [math.nan] * len(asked))


def assumed(design: Design) -> Observers:
    """With no `answers` given, every factor has a moderate effect on every question."""
    if design.observers.answers:
        return design.observers
    tendencies = []
    for question in (question for task in design.tasks for question in task.questions):
        low, high = scale_of(question)
        is_rating = question.type in ("likert", "slider", "number")
        size = _DEFAULT_EFFECT * (design.observers.noise * (high - low) if is_rating else 1.8)
        option = question.options[0] if question.type == "choice" else None
        shifts = tuple(
            Shift(when={name: (level,)}, add=round(size * float(place), 3), option=option)
            for name, factor in design.factors.items()
            if len(factor.levels) > 1
            for level, place in zip(
                factor.levels, np.linspace(-0.5, 0.5, len(factor.levels)), strict=True
            )
            if place
        )
        if question.type != "text":
            tendencies.append(Tendency(questions=(question.name,), shifts=shifts))
    return design.observers.model_copy(update={"answers": tuple(tendencies)})


def draw_traits(design: Design, people: int, random: np.random.Generator) -> Floats:
    """(people, tendencies + 1, shifts + 1) standard scores: each shift's size, and last a bias."""
    tendencies = assumed(design).answers
    most = max((len(each.shifts) for each in tendencies), default=0)
    return random.standard_normal((people, len(tendencies) + 1, most + 1))


def respond(design: Design, rows: Answers, traits: Floats, random: np.random.Generator) -> Floats:
    """A value for each row. `traits` has a row for each level of `rows.people`."""
    observers, values = assumed(design), np.zeros(len(rows))
    views = rows.people.codes * (int(rows.screens.max(initial=0)) + 1) + rows.screens
    rows = replace(rows, screens=views)
    for name in {task.compare for task in design.tasks} - {None}:
        factor = rows.factors[str(name)]
        views = views * (len(factor.levels) + 1) + factor.codes + 1
    impressions = random.standard_normal(int(views.max(initial=0)) + 1)[views]
    for code in np.unique(rows.questions.codes):
        question = design.questions[rows.questions.levels[code]]
        asked = rows.questions.codes == code
        count = int(asked.sum())
        if isinstance(question, Check):
            expected = question.expected
            given = np.full(count, expected if isinstance(expected, float) else 0.0)
            if isinstance(expected, str):
                given[:] = question.options.index(expected)
        elif question.type == "text":
            continue
        else:
            part = rows if count == len(rows) else rows[asked]
            given = _attentive(observers, question, part, traits, impressions[asked], random)
        if question.type not in COMPARISONS:
            lapsed = random.random(count) < observers.lapses
            given[lapsed] = _guesses(question, int(lapsed.sum()), random)
        values[asked] = given
    return values


def _attentive(
    observers: Observers,
    question: Question,
    rows: Answers,
    traits: Floats,
    impressions: Floats,
    random: np.random.Generator,
) -> Floats:
    index, tendency = _tendency_for(observers, question)
    own, count = traits[:, index], len(rows)
    bias = observers.spread * own[rows.people.codes, -1]
    added, half = np.zeros((count, max(len(question.options), 1))), np.zeros(count)
    for place, shift in enumerate(tendency.shifts):
        sizes = 1 + observers.effect_spread * own[:, place]
        size = rows.match(shift.when) * sizes[rows.people.codes]
        added[:, question.options.index(shift.option) if shift.option else 0] += shift.add * size
        half += shift.half * size

    if question.type == "choice":
        return np.asarray((added + random.gumbel(size=added.shape)).argmax(axis=1), dtype=float)
    if question.type in COMPARISONS:
        lapsed = random.random(int(rows.screens.max()) + 1)[rows.screens] < observers.lapses
        order = np.lexsort((-(added[:, 0] * ~lapsed + random.gumbel(size=count)), rows.screens))
        screens, ranks = rows.screens[order], np.empty(count)
        ranks[order] = np.arange(count) - np.searchsorted(screens, screens) + 1
        return ranks if question.type == "ranking" else (ranks == 1).astype(float)
    if question.type == "yes_no":
        odds = added[:, 0] + bias + (0.0 if tendency.mean is None else logit(tendency.mean))
        if curve := tendency.curve:
            along = rows.factors[curve.along]
            odds -= (numbers_of(along.levels)[along.codes] - curve.half - half) / curve.width
        return np.asarray(random.random(count) < expit(odds), dtype=float)

    low, high = scale_of(question)
    shared = observers.shared_noise
    noise = shared**0.5 * impressions + (1 - shared) ** 0.5 * random.standard_normal(count)
    mean = (low + high) / 2 if tendency.mean is None else tendency.mean
    return _on_scale(question, mean + added[:, 0] + observers.noise * (high - low) * (bias + noise))


def _tendency_for(observers: Observers, question: Question) -> tuple[int, Tendency]:
    """The first that names the question, or else the first that names none."""
    listed = list(enumerate(observers.answers))
    named = [each for each in listed if question.name in each[1].questions]
    general = [each for each in listed if not each[1].questions and question.type != "choice"]
    return (*named, *general, (len(listed), Tendency()))[0]


def _guesses(question: Question, count: int, random: np.random.Generator) -> Floats:
    if question.type == "choice":
        return random.integers(len(question.options), size=count).astype(float)
    low, high = scale_of(question)
    step = question.step if question.type in ("slider", "number") else 1.0
    return _on_scale(question, random.uniform(low - step / 2, high + step / 2, count))


def _on_scale(question: Question, values: Floats) -> Floats:
    low, high = scale_of(question)
    step = question.step if question.type in ("slider", "number") else 1.0
    steps = np.clip(np.round((values - low) / step), 0, math.floor((high - low) / step + 1e-9))
    return np.asarray(np.round(low + step * steps, 10))


def _spelt(question: Question, value: float) -> Value:
    if question.type == "text":
        return SIMULATED_TEXT
    return question.options[int(value)] if question.type == "choice" else value


def _asked(trials: Sequence[Trial]) -> Iterator[tuple[int, Question, str | None]]:
    """Each row's trial and question, and the level of the video that it is about if compared."""
    for screen, trial in enumerate(trials):
        compared = [video.level for video in trial.videos if video.level is not None]
        for question in trial.questions:
            of_each = compared and question.type in (*RATINGS, *COMPARISONS)
            yield from ((screen, question, level) for level in (compared if of_each else [None]))
