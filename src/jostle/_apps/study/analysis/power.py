"""How many participants a study needs, by running its own tests on simulated observers."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.answers import Answers
from jostle._apps.study.analysis.default_tests import planned_tests
from jostle._apps.study.analysis.kinds.curves import threshold_of
from jostle._apps.study.analysis.kinds.ordinal import ranked
from jostle._apps.study.analysis.kinds.two_levels import t_test
from jostle._apps.study.analysis.observers import assumed, draw_traits, respond, rows_for
from jostle._apps.study.analysis.sections import Part, complete_cells, parts_of
from jostle._apps.study.analysis.spec import Planned
from jostle._apps.study.analysis.validation import effect_parts
from jostle._apps.study.design.conditions import groups
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.plan import plan_for
from jostle._apps.study.stats.anova import anova
from jostle._apps.study.stats.cells import DesignError, Factor, Ints

_SMALLEST_GROUP = 4
_GROWTH = 1.5
_RESAMPLES = 400  # enough for an interval's width, which is all that is asked here
_DRAWS = 500  # permutations: enough to tell p from alpha, over many runs


@dataclass(frozen=True)
class Power:
    target: float
    runs: int
    groups: int
    curves: Mapping[str, Mapping[int, float]]
    """For each goal, the share of runs that met it, by the number of participants in all."""

    def needed(self, goal: str) -> int | None:
        """The fewest from which on every size that was tried is enough."""
        curve = self.curves[goal]
        too_few = max((size for size, share in curve.items() if share < self.target), default=0)
        return min((size for size in curve if size > too_few), default=None)

    @property
    def participants(self) -> int | None:
        """Enough for each goal. None if one of them is out of reach."""
        counts = [self.needed(goal) for goal in self.curves]
        return None if None in counts else max(filter(None, counts), default=None)


@dataclass(frozen=True)
class Population:
    """Observers without end, who answer many at a time."""

    design: Design

    @cached_property
    def groups(self) -> int:
        return len(groups(self.design))

    @cached_property
    def _round(self) -> tuple[Answers, Ints]:
        """The rows of one person from each group, and whose each is. Order changes no answer."""
        plans = [plan_for(self.design, index).trials for index in range(self.groups)]
        plans = [tuple(trial for trial in plan if trial.kind == "main") for plan in plans]
        rows = rows_for(self.design, [trial for plan in plans for trial in plan])
        return rows, rows.screens // len(plans[0])

    def draw(self, per_group: int, random: np.random.Generator) -> Answers:
        rows, owners = self._round
        codes = (owners + self.groups * np.arange(per_group)[:, None]).ravel()
        people = Factor(tuple(map(str, range(per_group * self.groups))), codes)
        rows = replace(rows[np.tile(np.arange(len(rows)), per_group)], people=people)
        traits = draw_traits(self.design, len(people.levels), random)
        return replace(rows, values=respond(self.design, rows, traits, random))


def goals_of(design: Design) -> list[Planned]:
    """The tests with `expect` or `precision`; failing those, each main effect that is assumed."""
    tests = planned_tests(design)
    if stated := [test for test in tests if test.expect or test.precision]:
        return stated
    tendencies = assumed(design).answers
    found = []
    for test in (test for test in tests if test.kind in ("anova", "ranks", "t")):
        own = [t for t in tendencies if not t.questions or set(t.questions) & set(test.questions)]
        acting = {name for each in own for shift in each.shifts for name in shift.when}
        acting |= {each.curve.along for each in own if each.curve}
        if expect := tuple(name for name in test.factors if name in acting):
            found.append(test.model_copy(update={"expect": expect}))
    return found


def estimate_power(
    design: Design,
    *,
    target: float = 0.8,
    runs: int = 200,
    most: int = 200,
    seed: int = 0,
    also: int | None = None,
    progress: Callable[[float, str], None] = lambda share, detail: None,
) -> Power:
    """Groups grow by half until every goal is met, and the gap for the hardest is then halved away.

    `also` is a number of participants to try in any case.
    """
    population, tests = Population(design), goals_of(design)
    largest = max(most // population.groups, _SMALLEST_GROUP)
    curves: dict[str, dict[int, float]] = {}
    steps = math.log(largest / _SMALLEST_GROUP, _GROWTH) + 5
    tried: dict[int, bool] = {}

    def is_enough(per_group: int) -> bool:
        if per_group in tried:
            return tried[per_group]
        size, met = per_group * population.groups, dict[str, int]()
        for run in range(runs):
            answers = population.draw(per_group, np.random.default_rng([seed, per_group, run]))
            outcomes = list(_outcomes(design, tests, answers))
            missed = {goal for goal, found in outcomes if not found}
            for goal in dict(outcomes):  # two tests may share a goal, and then both must meet it
                met[goal] = met.get(goal, 0) + (goal not in missed)
            progress(min((len(tried) + run / runs) / steps, 0.99), f"{size} observers")
        for goal, count in met.items():
            curves.setdefault(goal, {})[size] = count / runs
        tried[per_group] = all(count / runs >= target for count in met.values())
        return tried[per_group]

    low, high = _SMALLEST_GROUP - 1, _SMALLEST_GROUP
    while not is_enough(high) and high < largest:
        low, high = high, min(round(high * _GROWTH), largest)
    while tried[high] and high - low > max(1, high // 20):
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    if also is not None:
        is_enough(max(also // population.groups, 2))
    ordered = {goal: dict(sorted(curve.items())) for goal, curve in curves.items()}
    return Power(target, runs, population.groups, ordered)


def _outcomes(
    design: Design, tests: Sequence[Planned], answers: Answers
) -> Iterator[tuple[str, bool]]:
    several = len({test.questions for test in tests}) > 1
    for test in tests:
        for part in parts_of(design, test, answers):
            of = f" in {part.subject}" * several + f" ({apa.named(part.at)})" * bool(part.at)
            if test.precision is not None:
                fit = threshold_of(part.answers, test.factors[0], _RESAMPLES)
                width = math.inf if fit is None else fit.interval[1] - fit.interval[0]
                within = f"{test.precision:g} {part.unit(test.factors[0])}".strip()
                yield f"threshold to ±{within}{of}", width <= 2 * test.precision
                continue
            try:
                ps = _p_values(part)
            except DesignError as error:
                raise DesignError(f"{part.title} cannot be tested: {error}") from None
            for effect, p in ps.items():
                yield (
                    f"{'effect of ' * ('>' not in effect)}{apa.crossed(effect)}{of}",
                    apa.is_significant(p, part.alpha),
                )


def _p_values(part: Part) -> dict[str, float | None]:
    """As the report has them. An effect of a factor or a level that is gone is passed over."""
    test = part.test
    if test.kind == "t":
        found = t_test(part, part.answers)[0]
        return {test.factors[0]: found.p if found else None}
    if test.kind == "anova":
        effects = anova(complete_cells(part.answers, test.factors)[0])
        by_factors = {frozenset(key.split(":")): each for key, each in effects.items()}
        wanted = {name: by_factors.get(frozenset(effect_parts(name))) for name in test.expect}
        return {name: each.reported_p(part.alpha) for name, each in wanted.items() if each}
    result, _ = ranked(part.answers, test.factors[0], _DRAWS)
    sign = -1 if part.design.questions[test.questions[0]].type == "ranking" else 1
    ps = {}
    for effect in test.expect:
        if ">" not in effect:
            ps[effect] = result.omnibus_p.p if result.omnibus_p else None
        for two, pair in result.pairs.items():
            if ">" in effect and set(two) == set(wanted_order := effect_parts(effect)):
                way = 1 if two[0] == wanted_order[0] else -1
                ps[effect] = result.holm[two] if pair and pair.Z * sign * way > 0 else None
    return ps
