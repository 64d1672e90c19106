"""`jostle push library`: what a folder of reactions covers, and what it lacks."""

from pathlib import Path
from typing import Any

from jostle._cli.declare import (
    argument,
    command,
    json_option,
    option,
)
from jostle._cli.terminal import progress, report
from jostle._core.errors import JostleError


@command(reads=True, writes=True, motions=True)
@argument("folder", type=Path, metavar="DIR", help="A folder of reactions, or an index of one.")
@option("--output", "-o", type=Path, metavar="OUT.json", help="Write the index, for an engine.")
@option("--plot", type=Path, metavar="OUT.png", help="Draw the coverage as a picture.")
@option(
    "--clip",
    "clips",
    multiple=True,
    metavar="NAME",
    help="Only this clip, or a pattern such as 'Hit*'.",
)
@option("--within-deg", default=22, metavar="DEG", help="How far a push may be from its reaction.")
@option("--model", type=Path, metavar="FILE", help="Your own model of what viewers accept.")
@option("--map", type=Path, metavar="FILE", help="A map for each file that it fits.")
@json_option("Print the reactions and takes as one JSON object.")
def library_command(
    folder: Path,
    output: Path | None,
    plot: Path | None,
    within_deg: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Index a folder of reactions, draw its coverage, and list the fewest takes to complete it."""
    from jostle._api.push_coverage import check_plot_name
    from jostle._io.preflight import check_output
    from jostle._motion.reaction_library.coverage import check_within
    from jostle._motion.reaction_library.index_file import check_index_name
    from jostle.push import coverage, index_reactions, load_reactions

    check_within(within_deg)
    for path, check_name, kind in (
        (output, check_index_name, "index"),
        (plot, check_plot_name, ""),
    ):
        if path is not None:
            check_name(path)
            check_output(path, [folder, choices["model"], choices["map"]], kind)
    if folder.suffix.lower() == ".json" and not folder.is_dir():
        if any(choices.values()):
            raise JostleError(f"{folder}: --clip, --model and --map need the folder; give that")
        library = load_reactions(folder)
    else:
        with progress("indexing") as advance:
            library = index_reactions(folder, progress=advance, **choices)
    if output is not None:
        library.save(output)
    report(coverage(library, within_deg=within_deg, plot=plot), as_json)
