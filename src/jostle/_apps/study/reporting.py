"""From answers, real or simulated, to a report. The statistics load only when they are run."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._api.records import Record
from jostle._api.subjects import listed
from jostle._apps.study.design.folder import Study, open_study, read_study
from jostle._apps.study.store.places import database_in, databases_in
from jostle._core.arguments import Progress, check_range, checked, reporter
from jostle._core.errors import JostleError, arg, warn
from jostle._io.atomic import FilePath, guarding, make_folder, write_whole
from jostle._io.preflight import check_output

if TYPE_CHECKING:
    from jostle._apps.study.analysis import sections
    from jostle._apps.study.analysis.reading import Sample

_LEAST_FOR_A_DRY_RUN = 12  # in each group, so that a few exclusions leave enough


@checked
def analyse(
    study: FilePath = ".",
    output: FilePath | None = None,
    *,
    data: FilePath | None = None,
    files: FilePath | None = None,
    write_model: FilePath | None = None,
    draft: bool = False,
    simulated: bool = False,
    previews: bool = False,
    revision: int | Sequence[int] = (),
    pool_revisions: bool = False,
    overwrite: bool = False,
) -> Record:
    """Write a study's report: exclusions, statistics, plots, and tables for a paper.

    Args:
        study: Its folder or design file.
        output: The .html to write. By default, in the study's folder.
        data: A database or an exported CSV, in place of its own.
        files: A folder in which to write each plot and table as a file too.
        write_model: A .yaml in which to write the results as a `model` for `jostle.check`.
        draft: The answers to the draft stimuli.
        simulated: The answers that were served as simulated.
        previews: Count previews too.
        revision: Only the answers to these revisions.
        pool_revisions: Pool answers to revised wordings or videos.
        overwrite: As for `jostle.save`.

    Returns:
        Every figure of the page, and its path as `report`.

    Raises:
        JostleError: There are no answers, they do not fit the design, or they make no model.
    """
    from jostle._apps.study.analysis.reading import sample_of
    from jostle._apps.study.analysis.recorded import read_recorded
    from jostle._apps.study.analysis.report import analyse as report_of

    if Path(study).suffix.lower() in (".csv", ".sqlite"):
        raise JostleError(
            f"{study}: it holds answers; give the study's folder, and {arg('data', study)}"
        )
    with guarding(overwrite=overwrite):
        opened = read_study(study)
        data = Path(data or _database(opened.folder, draft, simulated))
        recorded = read_recorded(data, opened)
        opened = recorded.study
        sample = sample_of(
            opened.design,
            recorded.rows,
            str(data),
            recorded.started,
            previews=previews,
            history=recorded.history,
            revisions=listed(revision),
            pool=pool_revisions,
        )
        name = f"{'simulated-' * sample.simulated}{'draft-' * sample.draft}report.html"
        outputs = _Outputs(output or opened.folder / name, files, write_model)
        outputs.check([opened.path, data])
        return outputs.write(opened, sample, report_of(opened.design, sample))


@checked
def power(
    study: FilePath = ".",
    output: FilePath | None = None,
    *,
    power: float = 0.8,
    participants: int | None = None,
    most: int = 200,
    runs: int = 200,
    seed: int = 0,
    files: FilePath | None = None,
    write_data: FilePath | None = None,
    write_model: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    status: Callable[[str], None] | None = None,
) -> Record:
    """Find the participants needed, and rehearse the analysis, with simulated observers.

    Args:
        study: Its folder or design file.
        output: The .html to write. By default, in the study's folder.
        power: The power to reach, from 0.5 to 0.99.
        participants: Also try so many, and use them in the dry run.
        most: The most participants to try.
        runs: How many studies of each size to simulate.
        seed: For the observers.
        files: As for `analyse`, and so are `write_model` and `overwrite`.
        write_data: A .csv in which to write the dry run's simulated answers.
        progress: Called now and then with the share done, from 0 to 1.
        status: Called just before it with a few words, such as "24 observers".

    Returns:
        What `analyse` does, for the dry run, and `power`.

    Raises:
        JostleError: The design has a mistake, or a number is out of range.
    """
    from jostle._apps.study.analysis.annotating import annotated, with_derived
    from jostle._apps.study.analysis.power import estimate_power
    from jostle._apps.study.analysis.reading import sample_of
    from jostle._apps.study.analysis.rehearsal import simulate, with_power
    from jostle._apps.study.analysis.report import analyse as report_of
    from jostle._apps.study.analysis.validation import check_observers
    from jostle._apps.study.store.export import answers_csv

    check_range("power", power, 0.5, 0.99)
    check_range("participants", participants, 2, 2000)
    check_range("most", most, 4, 5000)
    check_range("runs", runs, 10)
    check_range("seed", seed, 0)
    with guarding(overwrite=overwrite):
        opened = open_study(study)
        design = opened.design
        check_observers(design, opened.lines)
        outputs = _Outputs(output or opened.folder / "simulated-power.html", files, write_model)
        outputs.check([opened.path])
        if write_data is not None:
            check_output(write_data, [opened.path], "simulated answers")

        found = estimate_power(
            design,
            target=power,
            runs=runs,
            most=most,
            seed=seed,
            also=participants,
            progress=reporter(progress, status),
        )
        people = participants or max(found.participants or 0, _LEAST_FOR_A_DRY_RUN * found.groups)
        table = simulate(design, people, seed)
        sample = sample_of(design, table.rows, "the dry run")
        report = with_power(design, found, report_of(design, sample))
        if write_data is not None:
            answers = answers_csv(annotated(with_derived(table, design), design))
            write_whole(write_data, answers.data, "simulated answers")
        return outputs.write(opened, sample, report)


@checked
def anova(
    data: FilePath,
    *,
    subject: str,
    response: str,
    within: str | Sequence[str] = (),
    between: str | Sequence[str] = (),
    where: Mapping[str, str | Sequence[str]] | None = None,
    drop_incomplete: bool = False,
    keep_excluded: bool = False,
    decimal: str | None = None,
    type: int = 3,
    post_hoc: bool = False,
) -> Record:
    """Repeated-measures, mixed or between-participants ANOVA of anyone's CSV file.

    Args:
        data: The file, with one row for each answer.
        subject: The column that says whose answer it is.
        response: The column of numbers, or of yes and no.
        within: The factors of which everyone saw every level.
        between: The factors that divide participants into groups.
        where: Use only the rows that have one of these values in each of these columns.
        drop_incomplete: Leave out those with an empty cell, and name them.
        keep_excluded: In a study's export, count what its rules exclude.
        decimal: "." or ","; found by default.
        type: Of the sums of squares: 2 or 3.
        post_hoc: Compare each factor's levels in pairs.

    Returns:
        The `effects` by name, `participants`, `levels`, `dropped`, `excluded`,
        `excluded_trials`, `type`, `simulated` and, if asked for, `post_hoc`.

    Raises:
        JostleError: A column is missing, or the rows do not make such a design.
    """
    from jostle._apps.study.analysis.apa import anova_table, who
    from jostle._apps.study.analysis.long_table import read_cells
    from jostle._apps.study.analysis.pairs import compare, pairs_table
    from jostle._apps.study.analysis.tables import SIMULATED, table_lines
    from jostle._apps.study.stats.anova import anova as effects_of
    from jostle._apps.study.stats.cells import DesignError
    from jostle._core.names import counted

    if not within and not between:
        raise JostleError(
            f"there is no factor to compare; give {arg('within')} or {arg('between')}"
        )
    if decimal not in (None, ".", ","):
        raise JostleError(f"{arg('decimal', decimal)}: it is no decimal mark; give . or ,")
    check_range("type", type, 2, 3)
    read = read_cells(
        Path(data),
        subject,
        response,
        listed(within),
        listed(between),
        where={column: listed(values) for column, values in (where or {}).items()},
        decimal=decimal,
        drop_incomplete=drop_incomplete,
        keep_excluded=keep_excluded,
    )
    cells = read.cells
    try:
        effects = effects_of(cells, 2 if type == 2 else 3)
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
        "type": type,
        "simulated": read.simulated,
    }
    sizes = " × ".join(f"{len(each)} {name}" for name, each in levels.items())
    people = counted(len(cells.people), who(read.simulated))
    tables = [anova_table(effects, 0.05, f"{response}: {sizes}, {people}, type {'I' * type}")]
    if post_hoc:
        pairs = {name: compare(cells, effects, (name,)) for name in levels}
        values["post_hoc"] = {name: list(map(asdict, each)) for name, each in pairs.items()}
        tables += [pairs_table(name, each, 0.05, "newman-keuls") for name, each in pairs.items()]
    lines = [SIMULATED] * read.simulated
    for table in tables:
        lines += [table.caption, "", *table_lines(table), ""]
    notes = " ".join(dict.fromkeys(table.note for table in tables))
    return Record(values, [*lines, *textwrap.wrap(notes, 90)])


def _database(folder: Path, draft: bool, simulated: bool) -> Path:
    path = database_in(folder, draft=draft, simulated=simulated)
    if not path.is_file():
        others = " or ".join(arg("data", each) for each in databases_in(folder))
        remedy = f"give {others}" if others else "collect them with `jostle study serve`"
        raise JostleError(f"{path}: there are no answers here yet; {remedy}")
    return path


@dataclass(frozen=True)
class _Outputs:
    page: FilePath
    files: FilePath | None
    model: FilePath | None

    def check(self, inputs: Sequence[Path]) -> None:
        page, model = self.page, self.model
        if Path(page).suffix.lower() not in (".html", ".htm"):
            raise JostleError(f"{page}: a report is a web page; give a name that ends in .html")
        if model is not None and Path(model).suffix.lower() not in (".yaml", ".yml"):
            raise JostleError(f"{model}: a model is YAML; give a name that ends in .yaml")
        check_output(page, inputs)
        if model is not None:
            check_output(model, inputs, "study model")

    def write(self, study: Study, sample: "Sample", report: "sections.Report") -> Record:
        """The page comes first, since it shows why if the data make no model."""
        from jostle._apps.study.analysis.model_export import model_file
        from jostle._apps.study.analysis.page import report_files, report_lines, report_page

        tables = {}
        if self.files is not None:
            tables = {Path(self.files, name): data for name, data in report_files(report).items()}
        for path in filter(Path.exists, tables):
            check_output(path)
        write_whole(self.page, report_page(report).encode())
        if self.files is not None:
            make_folder(self.files)
        for path, content in tables.items():
            write_whole(path, content)
        if self.model is not None:
            try:
                model = model_file(study, sample)
            except JostleError as error:
                raise type(error)(f"{error} (the report is in {self.page})") from None
            write_whole(self.model, model.encode(), "study model")
        return Record({**report.values, "report": str(self.page)}, report_lines(report))
