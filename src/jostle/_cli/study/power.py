"""`jostle study power`: the participants that a study needs, and a dry run of its analysis."""

from pathlib import Path

import click

from jostle._cli.declare import command, option
from jostle._cli.study.analyse import (
    check_outputs,
    deliver,
    files_option,
    json_option,
    model_option,
    page_option,
    study_argument,
)
from jostle._cli.terminal import progress, say

_LEAST_FOR_A_DRY_RUN = 12  # in each group, so that a few exclusions leave enough


@command(writes=True)
@study_argument
@option(
    "--power",
    "target",
    type=click.FloatRange(0.5, 0.99),
    default=0.8,
    metavar="P",
    help="The power to reach.",
)
@option(
    "--participants",
    type=click.IntRange(2, 2000),
    metavar="N",
    help="Also try so many, and use them in the dry run.",
)
@option("--most", type=click.IntRange(4, 5000), default=200, metavar="N", help="The most to try.")
@option("--runs", type=click.IntRange(10), default=200, metavar="N", help="Studies of each size.")
@option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For the observers.")
@page_option
@files_option
@option("--write-data", type=Path, metavar="OUT.csv", help="Write the dry run's simulated answers.")
@model_option
@json_option
def power_command(
    study: Path,
    target: float,
    participants: int | None,
    most: int,
    runs: int,
    seed: int,
    output: Path | None,
    files: Path | None,
    write_data: Path | None,
    write_model: Path | None,
    as_json: bool,
) -> None:
    """Find the participants needed, and rehearse the analysis, with simulated observers."""
    from jostle._apps.study.analysis.annotating import annotated
    from jostle._apps.study.analysis.derived import with_derived
    from jostle._apps.study.analysis.power import estimate_power
    from jostle._apps.study.analysis.reading import sample_of
    from jostle._apps.study.analysis.rehearsal import simulate, with_power
    from jostle._apps.study.analysis.report import analyse
    from jostle._apps.study.analysis.validation import check_observers
    from jostle._apps.study.design.folder import open_study
    from jostle._apps.study.store.export import answers_csv
    from jostle._io.atomic import write_whole
    from jostle._io.preflight import check_output

    opened = open_study(study)
    design = opened.design
    check_observers(design, opened.lines)
    page = output or opened.folder / "simulated-power.html"
    check_outputs(page, write_model, [opened.path])
    if write_data is not None:
        check_output(write_data, [opened.path], "simulated answers")

    with progress("simulating") as advance:
        power = estimate_power(
            design,
            target=target,
            runs=runs,
            most=most,
            seed=seed,
            also=participants,
            progress=advance,
        )
    people = participants or max(power.participants or 0, _LEAST_FOR_A_DRY_RUN * power.groups)
    table = simulate(design, people, seed)
    sample = sample_of(design, table.rows, "the dry run")
    report = with_power(design, power, analyse(design, sample))
    if write_data is not None:
        answers = answers_csv(annotated(with_derived(table, design), design))
        write_whole(write_data, answers.data, "simulated answers")
        say(f"{write_data}: simulated answers")
    deliver(opened, sample, report, page, files, write_model, as_json)
