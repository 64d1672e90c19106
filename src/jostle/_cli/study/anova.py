"""`jostle study anova`: an ANOVA of anyone's CSV."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from jostle._cli.terminal import show
from jostle._core.errors import JostleError, warn


def anova_command(
    data: Annotated[Path, typer.Argument(metavar="DATA.csv", help="One row for each answer.")],
    subject: Annotated[str, typer.Option(metavar="COL", help="Whose answer it is.")],
    response: Annotated[str, typer.Option(metavar="COL", help="A number, or yes or no.")],
    within: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Factors of which everyone saw every level."),
    ] = None,
    between: Annotated[
        list[str] | None,
        typer.Option(metavar="G", help="Factors that divide participants into groups."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="Use only these rows; repeat it for more."),
    ] = None,
    drop_incomplete: Annotated[
        bool,
        typer.Option("--drop-incomplete", help="Name and leave out those with an empty cell."),
    ] = False,
    keep_excluded: Annotated[
        bool,
        typer.Option("--keep-excluded", help="In a study's export, count what its rules exclude."),
    ] = False,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="A point or a comma; found by default.")
    ] = None,
    ss_type: Annotated[
        int, typer.Option("--type", min=2, max=3, metavar="2|3", help="Of the sums of squares.")
    ] = 3,
    post_hoc: Annotated[
        bool, typer.Option("--post-hoc", help="Compare each factor's levels in pairs.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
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
        where=_conditions(where or []),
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
    return [name.strip() for option in options or [] for name in option.split(",") if name.strip()]


def _conditions(options: list[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for option in options:
        name, sign, value = option.partition("=")
        if not sign:
            raise JostleError(f"--where {option}: it has no =; write it like phase=main")
        wanted.setdefault(name.strip(), []).append(value.strip())
    return wanted
