"""Every number that R and psignifit gave for the synthetic data in reference/."""

from dataclasses import asdict

import numpy as np
import pytest

from jostle._apps.study.analysis.pairs import compare
from jostle._apps.study.stats.anova import anova
from jostle._apps.study.stats.means import cronbach, paired_t, shapiro_wilk
from jostle._apps.study.stats.posthoc import newman_keuls
from jostle._apps.study.stats.psychometric import fit_logistic
from jostle._apps.study.stats.ranks import friedman, kruskal_wallis, mann_whitney, wilcoxon
from tests.apps.study.analysis.support import answers, assert_same, cells_from, columns

DESIGNS = {
    "within4": (["direction", "level", "reaction", "time"], []),
    "mixed": (["level", "direction"], ["group"]),
    "nk_stepdown": (["condition"], []),
}


@pytest.mark.parametrize(
    ("name", "key", "ss_type"),
    [*((name, "anova", 3) for name in DESIGNS), ("mixed", "anova_type2", 2)],
)
def test_anova(name, key, ss_type):
    effects, expected = (
        anova(cells_from(columns(name), *DESIGNS[name]), ss_type),
        answers(name)[key],
    )
    assert effects.keys() == expected.keys()
    for effect, values in expected.items():
        assert_same(asdict(effects[effect]), values)


@pytest.mark.parametrize("name", ["within4", "nk_stepdown"])
def test_newman_keuls(name):
    cells = cells_from(columns(name), *DESIGNS[name])
    for factor, given in answers(name)["newman_keuls"].items():
        ranges = newman_keuls(given["means"], given["mse"], given["df"], given["n_per_mean"])
        ranges = {(each.high, each.low): each for each in ranges}
        pairs = {(each.high, each.low): each for each in compare(cells, anova(cells), [factor])}
        assert len(pairs) == len(given["pairs"])
        for expected in given["pairs"]:
            found, pair = (each[expected["high"], expected["low"]] for each in (ranges, pairs))
            assert found.span == expected["span"]
            assert found.p_range == pytest.approx(expected["p_range"], abs=1e-8)
            assert_same(asdict(pair), {key: expected[key] for key in ("diff", "q")})
            assert (pair.p_newman_keuls < 0.05) == expected["significant"]


@pytest.fixture(scope="module")
def likert():
    return cells_from(columns("likert"), ["condition", "item"])


@pytest.mark.parametrize("item", ["q1", "q2", "q3", "q4", "q5", "q6", "sum"])
def test_friedman_wilcoxon_and_shapiro(likert, item):
    given = answers("likert")
    expected = given["item_sum"] if item == "sum" else given["items"][item]
    scores = likert.means.sum(axis=2) if item == "sum" else likert.means[..., int(item[1]) - 1]
    of = dict(zip(likert.levels("condition"), scores.T, strict=True))
    assert_same(asdict(friedman(scores)), expected["friedman"])
    for pair in expected["wilcoxon"]:
        a, b = of[pair["a"]], of[pair["b"]]
        found = wilcoxon(a, b)
        extra = {"V": found.statistic, "n_nonzero": found.n}
        assert_same(asdict(found) | extra | {"Z_pratt": wilcoxon(a, b, pratt=True).Z}, pair)
    for condition, normality in expected["shapiro"].items():
        found = shapiro_wilk(of[condition])
        assert_same(asdict(found), {"W": normality["W"]})
        assert_same(asdict(found), {"p": normality["p"]}, rel=1e-6)


def test_paired_t_and_cohens_d(likert):
    of = dict(zip(likert.levels("condition"), likert.means.sum(axis=2).T, strict=True))
    for pair in answers("likert")["paired_t_item_sum"]:
        assert_same(asdict(paired_t(of[pair["a"]], of[pair["b"]])), pair)


def test_cronbach(likert):
    given = answers("likert")["cronbach"]
    cases = [(likert.means.reshape(-1, 6), given["pooled"])]
    for index, condition in enumerate(likert.levels("condition")):
        cases.append((likert.means[:, index], given["by_condition"][condition]))
    for scores, expected in cases:
        dropped = list(expected["if_dropped"].values())
        assert_same(asdict(cronbach(scores)), expected | {"if_dropped": dropped})


def test_kruskal_wallis_and_mann_whitney():
    cells, given = cells_from(columns("between"), [], ["condition"]), answers("between")
    of = {level: cells.scores({"condition": level}) for level in cells.levels("condition")}
    found = kruskal_wallis(list(of.values()))
    assert_same(asdict(found) | {"H": found.chi2}, given["kruskal"])
    for pair in given["mann_whitney"]:
        found = mann_whitney(of[pair["a"]], of[pair["b"]])
        assert_same(asdict(found) | {"U": found.statistic}, pair)


def test_psychometric_curve():
    found = fit_logistic(*np.array(list(columns("psychometric").values()), float))
    expected = answers("psychometric.glm")
    del expected["versions"]
    names = {"x50": found.threshold, "x50_se": found.threshold_se}
    assert_same(asdict(found) | names, expected, rel=1e-6)
    low, high = answers("psychometric")["credible_intervals"]["threshold"]["0.95"]
    assert low < found.threshold < high
