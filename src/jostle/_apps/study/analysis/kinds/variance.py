"""An ANOVA with its post hoc tests, means and interaction plots."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import product

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.pairs import compare, ordering, pairs_table
from jostle._apps.study.analysis.plots import Figure, Samples, means_plot, standard_error
from jostle._apps.study.analysis.sections import Block, Part, Result, Section, complete_cells
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.stats.anova import anova
from jostle._apps.study.stats.cells import Cells
from jostle._core.names import counted

_FEW_FACTORS = 3  # up to here every pair of factors is plotted, and beyond, only what interacts


def anova_section(part: Part) -> Section:
    cells, left_out = complete_cells(part.answers, part.test.factors)
    effects, alpha, method = anova(cells), part.alpha, part.test.post_hoc
    results: list[Block] = []
    figures, tables, means, post_hoc = [], [], {}, {}
    for key, effect in effects.items():
        names = key.split(":")
        found, remark = apa.is_significant(effect.reported_p(alpha), alpha), ""
        if len(names) == 1 or (
            len(names) == 2 and (found or len(part.test.factors) <= _FEW_FACTORS)
        ):
            figures.append(_plot(part, cells, names))
            means[key] = _means(cells, names)
        if found and len(names) <= 2:
            pairs = compare(cells, effects, names)
            post_hoc[key] = list(map(asdict, pairs))
            tables.append(pairs_table(key, pairs, alpha, method))
            if len(names) == 1:
                differing = {
                    (p.high, p.low) for p in pairs if apa.is_significant(p.p(method), alpha)
                }
                of_level = {at: each["mean"] or 0.0 for at, each in means[key].items()}
                remark = ordering(of_level, differing)
        if found or len(names) == 1:
            results.append(Result(apa.crossed(key), apa.f_line(effect, alpha), found, remark))

    kind = (
        "Repeated-measures" if not cells.between else "Mixed" if cells.within else "Between-groups"
    )
    sizes = " × ".join(
        f"{len(cells.levels(name))} {name}" + " (between)" * (name in cells.between)
        for name in part.test.factors
    )
    about = (
        f"{kind} ANOVA, type III, of each participant's mean in each cell: {sizes}; "
        f"{counted(len(cells.people), part.who)}. Listed are the main effects, with the "
        f"pairs that differ by {method.title()}, and any significant interactions."
    )
    rows = [
        (apa.crossed(key), at, str(each["n"]), *(apa.number(each[k]) for k in ("mean", "sd", "se")))
        for key, table in means.items()
        for at, each in table.items()
    ]
    blocks = [
        *part.preamble(),
        about,
        *left_out,
        *results,
        *figures,
        apa.anova_table(effects, alpha, f"ANOVA: {part.title}"),
        Table("Means", ("Effect", "Level", "n", "M", "SD", "SE"), rows, folded=True),
        *tables,
    ]
    values = {
        "participants": len(cells.people),
        "left_out": sorted(set(part.answers.people.compact().levels) - set(cells.people)),
        "effects": {key: asdict(effect) for key, effect in effects.items()},
        "means": means,
        "post_hoc": post_hoc,
    }
    return Section(part.title, blocks, values)


def _means(cells: Cells, names: Sequence[str]) -> dict[str, dict[str, float | None]]:
    found = {}
    for place in product(*map(cells.levels, names)):
        scores = cells.scores(dict(zip(names, place, strict=True)))
        error = standard_error(scores)
        found[" / ".join(place)] = {
            "n": len(scores),
            "mean": float(scores.mean()),
            "sd": None if error is None else error * len(scores) ** 0.5,
            "se": error,
        }
    return found


def _plot(part: Part, cells: Cells, names: Sequence[str]) -> Figure:
    """The factor with more levels runs along the axis."""
    x, *other = sorted(names, key=lambda name: -len(cells.levels(name)))
    splits = {level: {other[0]: level} for level in cells.levels(other[0])} if other else {"": {}}
    series = {
        name: [cells.scores({x: level, **at}) for level in cells.levels(x)]
        for name, at in splits.items()
    }
    samples = Samples(
        part.label(x), cells.levels(x), part.y, series, "".join(map(part.label, other))
    )
    return means_plot(f"Mean by {' and '.join([x, *other])}", samples)
