"""Laws, and data on which statistics tend to break."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from jostle._apps.study.analysis.pairs import compare
from jostle._apps.study.stats.anova import anova
from jostle._apps.study.stats.cells import Cells, DesignError, factor_of
from jostle._apps.study.stats.means import cronbach, paired_t, shapiro_wilk, welch_t
from jostle._apps.study.stats.posthoc import holm, range_tail
from jostle._apps.study.stats.psychometric import fit_logistic, fit_threshold
from jostle._apps.study.stats.ranks import friedman, kruskal_wallis, mann_whitney, wilcoxon

pytestmark = pytest.mark.filterwarnings("error")
TIMES = np.array([0.0, 50, 100, 150, 200, 250, 350, 450])


def cells(means, **groups):
    within = {"ABCDE"[i]: tuple(map(str, range(n))) for i, n in enumerate(means.shape[1:])}
    between = {name: factor_of(list(labels)) for name, labels in groups.items()}
    return Cells(tuple(map(str, range(len(means)))), within, between, means, np.ones(means.shape))


def noise(*shape):
    return np.random.default_rng(3).normal(size=shape)


def test_two_levels_are_a_paired_t_and_need_no_correction():
    values = noise(9, 2)
    effect, test = anova(cells(values))["A"], paired_t(*values.T)
    assert (effect.F, effect.p) == pytest.approx((test.t**2, test.p))
    assert (effect.gg_epsilon, effect.p_gg, effect.mauchly_p) == (None, None, None)


def test_unequal_groups_alone_agree_with_scipy():
    values, labels = noise(14), "aaabbbbbbccccc"
    made = cells(values, G=labels)
    groups = values[:3], values[3:9], values[9:]
    effects = anova(made)
    assert (effects["G"].F, effects["G"].p) == pytest.approx(tuple(stats.f_oneway(*groups)))
    widest = max(compare(made, effects, ["G"]), key=lambda pair: pair.diff)
    mse = effects["G"].ss_error / 11
    assert widest.q == pytest.approx(widest.diff / math.sqrt(mse / stats.hmean([3, 6, 5])))
    welch = welch_t(*groups[:2])
    assert (welch.t, welch.p) == pytest.approx(tuple(stats.ttest_ind(*groups[:2], equal_var=False)))


def test_type_three_with_two_unequal_factors_tests_the_unweighted_means():
    values, g, h = noise(13, 2), "aaaaaabbbbbbb", "xxyyyyxxxxxyy"
    effects = anova(cells(values, G=g, H=h))
    groups = np.split(values[:, 1] - values[:, 0], [2, 6, 11])
    mse = sum(len(each) * each.var() for each in groups) / 9
    contrasts = {"A": "++++", "G:A": "++--", "H:A": "+-+-", "G:H:A": "+--+"}
    for name, signs in contrasts.items():
        contrast = sum(float(f"{s}1") * each.mean() for s, each in zip(signs, groups, strict=True))
        expected = contrast**2 / (mse * sum(1 / len(each) for each in groups))
        assert (effects[name].F, effects[name].df2) == (pytest.approx(expected), 9)


def test_five_factors_share_out_all_the_variance():
    values = noise(4, 2, 3, 2, 2, 3)
    effects = anova(cells(values))
    about_own_mean = values - values.mean(axis=(1, 2, 3, 4, 5), keepdims=True)
    assert len(effects) == 31
    assert sum(e.ss + e.ss_error for e in effects.values()) == pytest.approx(
        (about_own_mean**2).sum()
    )


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_units_do_not_matter(scale, offset):
    values = noise(8, 3)
    plain, moved = (anova(cells(each))["A"] for each in (values, values * scale + offset))
    assert (moved.F, moved.mauchly_p) == pytest.approx((plain.F, plain.mauchly_p), rel=1e-6)


def test_a_singular_covariance_is_corrected_without_mauchly():
    effect = anova(cells(noise(4, 8)))["A"]
    assert effect.mauchly_w is None
    assert 1 / 7 <= effect.gg_epsilon <= 3 / 7
    assert effect.reported_p() == effect.p_gg


@pytest.mark.parametrize("row", [[0.1, 0.1, 0.1], [0.1, 0.2, 0.7]])
def test_no_variance_gives_no_f(row):
    effect = anova(cells(np.tile(row, (6, 1)) + 0.1 * np.arange(6)[:, None]))["A"]
    assert (effect.F, effect.p, effect.gg_epsilon, effect.ss_error) == (None, None, None, 0)


@pytest.mark.parametrize(
    ("made", "words"),
    [
        (cells(noise(1, 3)), "one participant"),
        (cells(noise(5, 1)), "A has the one level"),
        (cells(noise(2, 3), G="ab"), "each group has one"),
        (cells(noise(6, 2), G="aaaabb", H="xxyyxx"), "nobody is in the group G=b, H=y"),
    ],
)
def test_impossible_designs_say_why(made, words):
    with pytest.raises(DesignError, match=words):
        anova(made)


def test_tests_of_equal_values_are_undefined():
    same = np.full(6, 3.0)
    table = np.stack([same] * 3, axis=1)
    pairs = [test(same, same) for test in (wilcoxon, mann_whitney, paired_t, welch_t)]
    others = [friedman(table), kruskal_wallis([same, same]), shapiro_wilk(same), cronbach(table)]
    assert pairs + others == [None] * 8
    assert paired_t(same[:1], same[:1] + 1) is None


def test_means_that_are_equal_on_paper_tie():
    a, b = np.array([[3, 2, 1, 2, 0, 3, 1], [2, 1, 0, 3, 2, 3, 0]], float)
    assert wilcoxon(a / 3, b / 3) == wilcoxon(a, b)


def test_holm_steps_down_and_passes_over_what_was_not_tested():
    assert holm([0.04, None, 0.01, 0.03, 0.5]) == pytest.approx([0.09, None, 0.04, 0.09, 0.5])


@pytest.mark.parametrize(("q", "means", "df"), [(18, 2, 1), (5, 30, 3), (4, 8, 98), (3, 3, 5000)])
def test_the_studentized_range_agrees_with_scipy(q, means, df):
    expected = stats.studentized_range.sf(q, means, df)
    assert range_tail(q, means, df) == pytest.approx(expected, abs=1e-9)


def test_perfect_separation_puts_the_threshold_in_the_gap():
    yes = np.tile(3.0 * (TIMES < 170), (8, 1))
    found = fit_threshold(TIMES, yes, np.full(yes.shape, 3.0))
    assert found.curve.separated
    assert 150 < found.curve.threshold < 200
    assert found.interval == (150, 200)


@pytest.mark.parametrize("yes", [0.0, 2.0, 4.0])
def test_a_level_curve_has_no_threshold(yes):
    assert fit_logistic(TIMES, np.full(8, yes), np.full(8, 4.0)) is None


def test_guessing_leaves_the_threshold_unbounded():
    yes = np.random.default_rng(1).binomial(3, 0.6, (8, 8)).astype(float)
    assert np.isinf(fit_threshold(TIMES, yes, np.full(yes.shape, 3.0)).interval).any()


def test_lapses_do_not_move_a_steep_curve():
    total = np.full((2, 8), 1000.0)
    yes = np.round(total * (0.05 + 0.9 * expit((150 - TIMES) / 30)))
    assert fit_logistic(TIMES, yes[0], total[0]).threshold > 153
    curve = fit_threshold(TIMES, yes, total, resamples=10).curve
    assert (curve.threshold, -1 / curve.slope, curve.lapses) == pytest.approx(
        (150, 30, 0.1), rel=0.01
    )


def test_people_are_resampled_and_not_trials():
    halves = np.linspace(50, 250, 10)[:, None]
    yes, total = np.round(1000 * expit((halves - TIMES) / 50)), np.full((10, 8), 1000.0)
    low, high = fit_threshold(TIMES, yes, total).interval
    assert (high - low) / 2 == pytest.approx(2.26 * halves.std(ddof=1) / 10**0.5, rel=0.15)
    alone = fit_threshold(TIMES, yes[:1], total[:1])
    assert alone.resampled == "trials"
    assert alone.interval[0] < 50 < alone.interval[1] < 60
