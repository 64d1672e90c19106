"""`jostle study anova`: an ANOVA of anyone's CSV."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import show
from jostle._core.errors import JostleError, warn


@command()
@argument("data", type=Path, metavar="DATA.csv", help="One row for each answer.")
@option("--subject", required=True, metavar="COL", help="Whose answer it is.")
@option("--response", required=True, metavar="COL", help="A number, or yes or no.")
@option("--within", multiple=True, metavar="A,B", help="Factors of which everyone saw every level.")
@option(
    "--between", multiple=True, metavar="G", help="Factors that divide participants into groups."
)
@option(
    "--where", multiple=True, metavar="COL=VALUE", help="Use only these rows; repeat it for more."
)
@option("--drop-incomplete", is_flag=True, help="Name and leave out those with an empty cell.")
@option("--keep-excluded", is_flag=True, help="In a study's export, count what its rules exclude.")
@option("--decimal", metavar="MARK", help="A point or a comma; found by default.")
@option(
    "--type",
    "ss_type",
    type=click.IntRange(2, 3),
    default=3,
    metavar="2|3",
    help="Of the sums of squares.",
)
@option("--post-hoc", is_flag=True, help="Compare each factor's levels in pairs.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def anova_command(
    data: Path,
    subject: str,
    response: str,
    within: list[str],
    between: list[str],
    where: list[str],
    drop_incomplete: bool,
    keep_excluded: bool,
    decimal: str | None,
    ss_type: int,
    post_hoc: bool,
    as_json: bool,
) -> None:
    """Repeated-measures, mixed or between-participants ANOVA of a CSV file."""
    from jostle._apps.study.analysis.apa import anova_table, counted, who
    from jostle._apps.study.analysis.long_table import read_cells
    from jostle._apps.study.analysis.tables import SIMULATED, table_lines
    from jostle._apps.study.stats.anova import anova
    from jostle._apps.study.stats.cells import DesignError

    if not within and not between:
        raise JostleError("there is no factor to compare; give --within A,B or --between G")
    if decimal not in (None, ".", ","):
        raise JostleError(f"--decimal {decimal}: it is no decimal mark; give . or ,")
    read = read_cells(
        data,
        subject,
        response,
        _names(within),
        _names(between),
        where=_conditions(where),
        decimal=decimal,
        drop_incomplete=drop_incomplete,
        keep_excluded=keep_excluded,
    )
    cells = read.cells
    try:
        effects = anova(cells, 2 if ss_type == 2 else 3)
    except DesignError as error:
        raise DesignError(f"{data}: {error}") from None
    if still := [name for name, effect in effects.items() if effect.F is None]:
        warn(f"{data}: F is not defined for {', '.join(still)}: participants do not vary in it")

    levels = {name: cells.levels(name) for name in (*cells.between, *cells.within)}
    values: dict[str, object] = {
        "effects": {name: asdict(effect) for name, effect in effects.items()},
        "participants": len(cells.people),
        "levels": levels,
        "dropped": read.dropped,
        "excluded": read.excluded.people,
        "excluded_trials": read.excluded.trials,
        "type": ss_type,
        "simulated": read.simulated,
    }
    sizes = " × ".join(f"{len(each)} {name}" for name, each in levels.items())
    people = counted(len(cells.people), who(read.simulated))
    tables = [anova_table(effects, 0.05, f"{response}: {sizes}, {people}, type {'I' * ss_type}")]
    if post_hoc:
        from jostle._apps.study.analysis.pairs import compare, pairs_table

        pairs = {name: compare(cells, effects, (name,)) for name in levels}
        values["post_hoc"] = {name: list(map(asdict, each)) for name, each in pairs.items()}
        tables += [pairs_table(name, each, 0.05, "newman-keuls") for name, each in pairs.items()]
    if as_json:
        print(json.dumps(values, allow_nan=False))
        return
    lines = [SIMULATED] * read.simulated
    for table in tables:
        lines += [table.caption, "", *table_lines(table), ""]
    notes = " ".join(dict.fromkeys(table.note for table in tables))
    show([*lines, *textwrap.wrap(notes, 90)])


def _names(options: list[str] | None) -> list[str]:
    return [name.strip() for each in options or [] for name in each.split(",") if name.strip()]


def _conditions(options: list[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for each in options:
        name, sign, value = each.partition("=")
        if not sign:
            raise JostleError(f"--where {each}: it has no =; write it like phase=main")
        wanted.setdefault(name.strip(), []).append(value.strip())
    return wanted
