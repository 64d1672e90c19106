"""`jostle study analyse`: from a study's answers to a report, and a model for `check`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say, show
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._apps.study.analysis.reading import Sample
    from jostle._apps.study.analysis.sections import Report
    from jostle._apps.study.design.folder import Study

study_argument = argument("study", type=Path, default=Path(), help="Its folder or design file.")
page_option = option(
    "--output", "-o", type=Path, metavar="OUT.html", help="By default, in the study's folder."
)
files_option = option(
    "--files", type=Path, metavar="DIR", help="Also write each plot and table as a file."
)
model_option = option(
    "--write-model",
    type=Path,
    metavar="FILE",
    help="Write the results as a model for check --model.",
)
json_option = option(
    "--json", "as_json", is_flag=True, help="Print the results as one JSON object."
)


@command(writes=True)
@study_argument
@option(
    "--data", type=Path, metavar="FILE", help="A database or an exported CSV, in place of its own."
)
@page_option
@files_option
@model_option
@option("--draft", is_flag=True, help="The answers from serve --draft.")
@option("--simulated", is_flag=True, help="The answers from serve --simulated.")
@option("--previews", is_flag=True, help="Count previews too.")
@option(
    "--revision",
    type=int,
    multiple=True,
    metavar="N",
    help="Only the answers to this revision; repeat it for more.",
)
@option("--pool-revisions", is_flag=True, help="Pool answers to revised wordings or videos.")
@json_option
def analyse_command(
    study: Path,
    data: Path | None,
    output: Path | None,
    files: Path | None,
    write_model: Path | None,
    draft: bool,
    simulated: bool,
    previews: bool,
    revision: list[int],
    pool_revisions: bool,
    as_json: bool,
) -> None:
    """Write a study's report: exclusions, statistics, plots, and tables for a paper."""
    from jostle._apps.study.analysis.reading import sample_of
    from jostle._apps.study.analysis.recorded import read_recorded
    from jostle._apps.study.analysis.report import analyse
    from jostle._apps.study.design.folder import read_study

    if study.suffix.lower() in (".csv", ".sqlite"):
        raise JostleError(f"{study}: it holds answers; give the study's folder, and --data {study}")
    opened = read_study(study)
    data = data or _database(opened.folder, draft, simulated)
    recorded = read_recorded(data, opened)
    opened = recorded.study
    sample = sample_of(
        opened.design,
        recorded.rows,
        str(data),
        recorded.started,
        previews=previews,
        history=recorded.history,
        revisions=revision,
        pool=pool_revisions,
    )
    name = f"{'simulated-' * sample.simulated}{'draft-' * sample.draft}report.html"
    page = output or opened.folder / name
    check_outputs(page, write_model, [opened.path, data])
    report = analyse(opened.design, sample)
    deliver(opened, sample, report, page, files, write_model, as_json)


def _database(folder: Path, draft: bool, simulated: bool) -> Path:
    from jostle._apps.study.store.places import database_in, databases_in

    path = database_in(folder, draft=draft, simulated=simulated)
    if not path.is_file():
        others = " or ".join(f"--data {each}" for each in databases_in(folder))
        remedy = f"give {others}" if others else "collect them with `jostle study serve`"
        raise JostleError(f"{path}: there are no answers here yet; {remedy}")
    return path


def check_outputs(page: Path | None, model: Path | None, inputs: Sequence[Path]) -> None:
    from jostle._io.preflight import check_output

    if page is not None and page.suffix.lower() not in (".html", ".htm"):
        raise JostleError(f"{page}: a report is a web page; give a name that ends in .html")
    if model is not None and model.suffix.lower() not in (".yaml", ".yml"):
        raise JostleError(f"{model}: a model is YAML; give a name that ends in .yaml")
    for path, kind in ((page, ""), (model, "study model")):
        if path is not None:
            check_output(path, inputs, kind)


def deliver(
    study: "Study",
    sample: "Sample",
    report: "Report",
    page: Path,
    files: Path | None,
    model: Path | None,
    as_json: bool,
) -> None:
    """The page comes first, since it shows why if the data make no model."""
    from jostle._apps.study.analysis.model_export import model_file
    from jostle._apps.study.analysis.page import report_files, report_lines, report_page
    from jostle._io.atomic import write_whole
    from jostle._io.preflight import check_output

    tables = {} if files is None else {files / n: data for n, data in report_files(report).items()}
    for path in filter(Path.exists, tables):
        check_output(path)
    write_whole(page, report_page(report).encode())
    say(f"{page}: the report")
    if files is not None:
        try:
            files.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise JostleError(
                f"{files}: it cannot be made ({error.strerror}); give another"
            ) from None
        for path, content in tables.items():
            write_whole(path, content)
    if model is not None:
        write_whole(model, model_file(study, sample).encode(), "study model")
        say(
            f"{model}: a {'simulated' if sample.simulated else 'measured'} model, for check --model"
        )
    if as_json:
        print(json.dumps({**report.values, "report": str(page)}, allow_nan=False))
    else:
        show(report_lines(report))
