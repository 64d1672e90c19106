"""Small samples' p values, against every arrangement listed one by one, and against R."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from jostle._apps.study.analysis.page import report_page
from jostle._apps.study.analysis.power import estimate_power
from jostle._apps.study.analysis.reading import sample_of
from jostle._apps.study.analysis.report import analyse
from jostle._apps.study.stats.permutation import (
    friedman_p,
    kruskal_wallis_p,
    mann_whitney_p,
    wilcoxon_p,
)
from jostle._apps.study.stats.ranked import Ranked
from tests.apps.study.analysis.support import study_in

A = np.array([5, 4, 4, 3, 5, 2, 4, 5, 3, 4, 5, 3, 4, 2, 5], float)
B = np.array([3, 4, 2, 3, 4, 3, 1, 2, 3, 2, 4, 4, 2, 1, 3], float)
C = np.array([4, 4, 3, 2, 5, 3, 3, 3, 4, 2, 4, 3, 3, 3, 3], float)
PILOT = """
version: 1
title: Pilot
consent: A test.
factors: {method: {levels: [old, new]}}
stimuli: {make: video, file: $method.mp4}
tasks: [{name: t, questions: [{name: score, type: likert, prompt: Score}]}]
observers: {noise: 0.05, lapses: 0, answers: [{shifts: [{when: {method: new}, add: 2}]}]}
"""


def exactly(sizes):
    """The first arrangement is the one that was seen."""
    sizes = np.array(sizes)
    return pytest.approx(np.mean(sizes >= sizes[0] - 1e-9), rel=1e-12), "exact"


def told(found):
    return found.p, found.method


@pytest.mark.parametrize("seed", range(6))
def test_exact_p_is_the_share_of_arrangements_that_are_as_extreme(seed):
    scores = np.random.default_rng(seed).integers(1, 4 + 20 * (seed == 0), (9, 3)) / 3
    a, b, _ = scores.T
    moved = np.rint(3 * (a - b))[a != b]
    signed = stats.rankdata(abs(moved)) * np.sign(moved)
    flips = np.array(list(product((1, -1), repeat=len(signed))))
    assert told(wilcoxon_p(a, b)) == exactly(abs(flips @ signed))

    tables = np.array(list(product(*map(permutations, stats.rankdata(scores[:4], axis=1)))))
    assert told(friedman_p(scores[:4])) == exactly(tables.sum(axis=1).var(axis=1))

    orders = np.array(list(permutations(stats.rankdata(a[:7]))))
    assert told(mann_whitney_p(a[:5], a[5:7])) == exactly(abs(orders[:, :5].mean(axis=1) - 4))
    h = sum(g.shape[1] * (g.mean(axis=1) - 4) ** 2 for g in np.split(orders, [2, 5], axis=1))
    assert told(kruskal_wallis_p(np.split(a[:7], [2, 5]))) == exactly(h)


def test_tied_ratings_agree_with_r():
    """From coin 1.4.2 in R 4.2.2: exact for two levels, and of two million resamples for three."""
    assert told(wilcoxon_p(A, B)) == (pytest.approx(0.0078125), "exact")
    assert told(mann_whitney_p(A, B[:11])) == (pytest.approx(0.0175331600691676), "exact")
    table = np.column_stack([A, B, C])
    assert told(friedman_p(table)) == (pytest.approx(0.01483, abs=2.5e-4), "exact")
    assert told(kruskal_wallis_p([A, B, C])) == (pytest.approx(0.01724, abs=1.3e-3), "monte_carlo")


def test_random_permutations_are_near_the_exact_p_in_any_order_of_the_data():
    table = np.column_stack([A, B, C, C[::-1], A[::-1]])[:7]
    exact, drawn = friedman_p(table), friedman_p(table, 5000)
    assert exact.method == "exact"
    assert told(drawn) == (pytest.approx(exact.p, abs=0.02), "monte_carlo")
    assert friedman_p(table[::-1, ::-1], 5000) == drawn
    assert kruskal_wallis_p([A, B[:9], C], 500) == kruskal_wallis_p([C[::-1], A, B[:9]], 500)


def test_a_few_beside_very_many_are_permuted_at_random():
    found = mann_whitney_p(np.arange(1000.0), np.arange(20.0) + 1000, draws=99)
    assert told(found) == (0.01, "monte_carlo")


@pytest.mark.parametrize(("people", "method"), [(20, "exact"), (21, "large_sample")])
def test_the_sample_size_chooses_the_method(people, method):
    found = Ranked(True, {"a": np.resize(A, people), "b": np.resize(B, people)})
    assert found.pair_ps["a", "b"].method == found.omnibus_p.method == method


def test_five_who_all_agree_are_not_significant_in_the_report_or_for_power(tmp_path):
    design, marks = study_in(tmp_path, PILOT).design, {"source": "simulated", "status": "complete"}
    rows = [
        {"participant": f"s{who}", "phase": "main", "trial": 1, "method": level, **marks}
        | {"question": "score", "response": str(value), "value": value}
        for who in range(5)
        for level, value in (("old", 2.0), ("new", 4.0))
    ]
    report = analyse(design, sample_of(design, rows, ""))
    (pair,) = report.values["analyses"][0]["items"]["score"]["wilcoxon"]
    assert pair["p"] == pair["p_holm"] == pytest.approx(2 * stats.norm.sf(5**0.5))
    assert (pair["p_reported"], pair["p_reported_holm"]) == (1 / 16, 1 / 16)
    page = report_page(report)
    assert "exact <i>p</i> = .062" in page
    assert "no pair can differ significantly" in page
    assert 'class="found"' not in page
    assert estimate_power(design, runs=10).participants == 6
