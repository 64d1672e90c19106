"""Numbers and results, spelt as the APA's manual has them. A dash is not defined."""

import math
from collections.abc import Mapping

from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.stats.anova import Effect
from jostle._apps.study.stats.means import TTest


def number(value: float | None, digits: int = 2) -> str:
    if value is None or not math.isfinite(value):
        return "–"
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def bounded(value: float | None, digits: int = 2) -> str:
    """Without the leading zero, for what cannot pass 1."""
    text = number(value, digits)
    return text.replace("0.", ".", 1) if text.lstrip("−").startswith("0.") else text


def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def p_value(p: float | None) -> str:
    if p is not None and not 0.001 <= p <= 0.999:
        return "< .001" if p < 0.5 else "> .999"
    return bounded(p, 3)


def p_is(p: float | None) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def interval(ends: tuple[float, float], digits: int = 2) -> str:
    low, high = (number(end, digits) if math.isfinite(end) else "unbounded" for end in ends)
    return f"[{low}, {high}]"


def who(simulated: bool) -> str:
    return "simulated observer" if simulated else "participant"


def named(at: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {level}" for name, level in at.items())


def crossed(effect: str) -> str:
    return effect.replace(":", " × ")


def f_line(effect: Effect, alpha: float) -> str:
    if effect.F is None:
        return "F is not defined, since participants do not vary in it"
    df1, df2 = _freedom(effect, alpha)
    epsilon = f", ε = {bounded(effect.gg_epsilon)}" * effect.is_corrected(alpha)
    p, size = p_is(effect.reported_p(alpha)), bounded(effect.partial_eta_sq)
    return f"F({df1}, {df2}) = {number(effect.F)}, {p}{epsilon}, ηp² = {size}"


def t_line(test: TTest) -> str:
    size = f"dz = {number(test.d_z)}, " * (test.d_z is not None) + f"d = {number(test.d_pooled_sd)}"
    return f"t({round(test.df, 2):g}) = {number(test.t)}, {p_is(test.p)}, {size}"


def is_significant(p: float | None, alpha: float) -> bool:
    return p is not None and p < alpha


def anova_table(effects: Mapping[str, Effect], alpha: float, caption: str) -> Table:
    header = ("Effect", "df1", "df2", "F", "p", "Mauchly p", "GG ε", "GG p", "ηp²", "ηG²")
    rows = [
        (
            crossed(name),
            str(each.df1),
            str(each.df2),
            number(each.F),
            p_value(each.p),
            p_value(each.mauchly_p),
            bounded(each.gg_epsilon),
            p_value(each.p_gg),
            bounded(each.partial_eta_sq),
            bounded(each.generalized_eta_sq),
        )
        for name, each in effects.items()
    ]
    found = [is_significant(each.reported_p(alpha), alpha) for each in effects.values()]
    note = (
        "GG is the Greenhouse-Geisser correction, which applies where Mauchly's test rejects "
        "sphericity or cannot be made. A dash is not defined."
    )
    return Table(caption, header, rows, note, frozenset(i for i, is_ in enumerate(found) if is_))


def _freedom(effect: Effect, alpha: float) -> tuple[str, str]:
    if effect.gg_epsilon is None or not effect.is_corrected(alpha):
        return str(effect.df1), str(effect.df2)
    return number(effect.df1 * effect.gg_epsilon), number(effect.df2 * effect.gg_epsilon)
