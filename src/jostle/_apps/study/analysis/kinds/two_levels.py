"""t tests of two levels, overall and at each level of other factors."""

from dataclasses import asdict

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.answers import Answers
from jostle._apps.study.analysis.plots import Samples, box_plot
from jostle._apps.study.analysis.sections import (
    TOO_FEW,
    Block,
    Part,
    Result,
    Section,
    complete_cells,
)
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.stats.cells import DesignError, Floats
from jostle._apps.study.stats.means import TTest, paired_t, shapiro_wilk, welch_t
from jostle._apps.study.stats.posthoc import holm


def two_levels(part: Part) -> tuple[str, str]:
    """The one that is expected to be higher comes first."""
    (factor,) = part.test.factors
    levels = part.answers.factors[factor].compact().levels
    if len(levels) != 2:
        raise DesignError(f"{factor} has answers at {len(levels)} levels, and a t test needs two")
    return (levels[1], levels[0]) if levels[1] == part.test.higher else (levels[0], levels[1])


def t_test(part: Part, answers: Answers) -> tuple[TTest | None, Floats, Floats, list[str]]:
    """The test, the scores at each level, and a sentence on who was left out."""
    (factor,) = part.test.factors
    cells, left_out = complete_cells(answers, [factor])
    if len(cells.levels(factor)) < 2:
        raise DesignError(f"some of these trials have only one level of {factor}")
    a, b = (cells.scores({factor: level}) for level in two_levels(part))
    return (paired_t if factor in cells.within else welch_t)(a, b), a, b, left_out


def t_section(part: Part) -> Section:
    (factor,), levels = part.test.factors, two_levels(part)
    paired, sided = factor not in part.answers.between, part.test.higher is not None
    results: list[Block] = []
    rows: list[tuple[str, ...]] = []
    figures, values, strong, notes = [], [], set(), dict[str, None]()
    for by in ((), *((name,) for name in part.test.each)):
        runs = [(at, *t_test(part, answers)) for at, answers in part.answers.split(by)]
        adjusted = holm([run[1].p if run[1] else None for run in runs])
        for (at, test, a, b, left_out), p in zip(runs, adjusted, strict=True):
            notes |= dict.fromkeys(left_out)
            name, found = apa.named(at) or "All trials", apa.is_significant(p, part.alpha)
            normal = shapiro_wilk(a - b) if paired else None
            means = {levels[0]: float(a.mean()), levels[1]: float(b.mean())}
            more = {"p_holm": p, "shapiro": normal and asdict(normal)}
            values.append({"at": at, "means": means, **(asdict(test) if test else {}), **more})
            if test is None:
                alike = "no test, since the scores do not vary"
                results.append(Result(name, TOO_FEW if min(len(a), len(b)) < 2 else alike))
                continue
            order = " > ".join(levels if test.diff > 0 else levels[::-1])
            remarks = [order] * found + [f"Holm {apa.p_is(p)}"] * bool(by)
            results.append(Result(name, apa.t_line(test), found, "; ".join(remarks)))
            strong |= {len(rows)} if found else set()
            ps = (test.p, p, *[test.p_greater] * sided, *[normal.p if normal else None] * paired)
            t = apa.interval(test.ci95), apa.number(test.t), f"{round(test.df, 1):g}"
            sizes = map(apa.number, (*[test.d_z] * paired, test.d_pooled_sd))
            rows.append((name, *map(apa.number, means.values()), *t, *map(apa.p_value, ps), *sizes))
        xs = [at[by[0]] if by else "All trials" for at, *_ in runs]
        series = {levels[0]: [run[2] for run in runs], levels[1]: [run[3] for run in runs]}
        in_order = part.answers.factors[factor].compact().levels  # so colours match other plots
        series = {level: series[level] for level in in_order}
        samples = Samples("".join(map(part.label, by)), xs, part.y, series, factor)
        figures.append(
            box_plot(f"Each participant's mean by {' and '.join((factor, *by))}", samples)
        )

    about = (
        f"{'Paired' if paired else 'Welch'} t tests of {levels[0]} minus {levels[1]}, two-sided."
    )
    header = (
        *("Trials", *levels, "95% CI", "t", "df", "p", "Holm p"),
        *["One-sided p"] * sided,
        *["Normality p", "dz"] * paired,
        "d",
    )
    note = "The interval is of the difference, and d uses the pooled SD."
    note += " dz uses the SD of the differences, whose normality is by Shapiro-Wilk." * paired
    note += f" The one-sided test is that {levels[0]} is higher." * sided
    table = Table(f"t tests: {part.title}", header, rows, note, frozenset(strong))
    blocks = [*part.preamble(), about, *notes, *results, *figures, *[table] * bool(rows)]
    return Section(part.title, blocks, {"tests": values})
